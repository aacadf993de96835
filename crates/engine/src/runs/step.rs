//! Taking every chore that is due, so that a lead is left only what needs an agent or the user.

use serde::Serialize;
use shepherd_policy::{Failure, Refusable};
use shepherd_project::Project;

use crate::runs::chore::{Chore, Done};
use crate::runs::next::{Next, Step, upcoming};
use crate::runs::run::Run;
use crate::runs::text::quoted;

/// A chore that comes up more often than this, while no task completes and no lane lands, is not
/// having its effect.
const MOST_REPEATS: usize = 4;

/// The answer of `run step`.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Stepped {
    /// The chores that were done, in order.
    pub did: Vec<Done>,
    /// What is left. A chore that could not be done is a question for the user here.
    #[serde(flatten)]
    pub next: Next,
}

/// Takes every chore that is due for the caller, and says what to do then. `progress` hears of each
/// check as it starts. Where `.git` is read-only, the chores that write to it are left as commands.
pub fn step(project: &Project, progress: &dyn Fn(&str)) -> Refusable<Stepped> {
    let may_write_git = tempfile::tempfile_in(project.common_dir()).is_ok();
    let mut attempts = Attempts::default();
    loop {
        let mut next = upcoming(project)?;
        let chores = next.steps.iter().filter_map(Step::chore);
        let due: Vec<_> = chores
            .filter(|chore| may_write_git || !chore.writes_git())
            .filter(|chore| attempts.obstacle(chore).is_none())
            .cloned()
            .collect();
        if due.is_empty() {
            next.steps.iter_mut().for_each(|step| attempts.ask_instead(step));
            return Ok(Stepped { did: attempts.did, next: next.issued(project)? });
        }
        for chore in due {
            let outcome = Run::current(project)?.take(&chore, progress);
            let is_completion = matches!(chore, Chore::Complete(_));
            attempts.note(chore, outcome);
            // A completed task is committed before the next one is ticked, in a commit of its own.
            if is_completion {
                break;
            }
        }
    }
}

/// What one call has tried. Nothing of it is stored, so the next call tries everything again.
#[derive(Default)]
struct Attempts {
    did: Vec<Done>,
    /// The chores since a task last completed or a lane landed.
    recent: Vec<Chore>,
    /// The chores not to try again, each with what stood in its way.
    failed: Vec<(Chore, String)>,
}

impl Attempts {
    fn note(&mut self, chore: Chore, outcome: Refusable<Done>) {
        let done = match outcome {
            Ok(done) => done,
            Err(Failure::Refused(refusal)) => {
                return self.failed.push((chore, refusal.to_string()));
            }
            Err(Failure::Fault(fault)) => return self.failed.push((chore, format!("{fault:#}"))),
        };
        if done.ok && matches!(chore, Chore::Complete(_) | Chore::Land(_)) {
            self.recent.clear();
        }
        self.recent.push(chore.clone());
        if !done.ok {
            self.failed.push((chore, done.said.clone()));
        } else if self.recent.iter().filter(|it| **it == chore).count() > MOST_REPEATS {
            self.failed.push((chore, "It succeeds, and is then due again.".to_owned()));
        }
        self.did.push(done);
    }

    fn obstacle(&self, chore: &Chore) -> Option<&str> {
        self.failed.iter().find(|(failed, _)| failed == chore).map(|(_, why)| why.as_str())
    }

    /// A chore that failed and is still due would fail again, and no agent's job would mend it.
    fn ask_instead(&self, step: &mut Step) {
        if let Step::Run { command, chore: Some(chore), .. } = step
            && let Some(obstacle) = self.obstacle(chore)
        {
            let why = format!(
                "`{command}` is due, and cannot be done:\n{}\nOnce that is mended, \
                 `shepherd run step` tries again.",
                quoted(obstacle)
            );
            *step = Step::Ask { why };
        }
    }
}
