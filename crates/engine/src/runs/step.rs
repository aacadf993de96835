//! Taking every chore that is due, so that a lead is left only what needs an agent or the user.

use serde::Serialize;
use shepherd_policy::{Failure, Refusable, Role, ensure};
use shepherd_project::{Project, at_a_glance, end_glance};

use crate::runs::chore::{Chore, Done};
use crate::runs::lane::{GIT_IS_READ_ONLY, may_write_git};
use crate::runs::next::{Next, Step, upcoming};
use crate::runs::run::Run;
use crate::runs::text::quoted;

const RUN_STEP: &str = "shepherd run step";
const LANE_STEP: &str = "shepherd lane step";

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
    /// The command to go on with, once the steps are taken.
    pub then: &'static str,
}

/// Which chores a call may take, as a host's sandbox divides them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Reach {
    Everything,
    /// Inside a sandbox that keeps `.git` read-only.
    NoGit,
    /// Outside that sandbox, where none of the project's code may run.
    NoCode,
}

/// Takes every chore that is due for the caller, and says what to do then. `progress` hears of each
/// check as it starts. Where `.git` is read-only, it leaves to [`step_lanes`] what writes there.
pub fn step(project: &Project, progress: &dyn Fn(&str)) -> Refusable<Stepped> {
    take_all(
        project,
        if may_write_git(project) { Reach::Everything } else { Reach::NoGit },
        progress,
    )
}

/// [`step()`] for outside a sandbox. It leaves to that every chore that runs the project's code.
pub fn step_lanes(project: &Project) -> Refusable<Stepped> {
    ensure!(may_write_git(project), "{GIT_IS_READ_ONLY}");
    take_all(project, Reach::NoCode, &|_| ())
}

/// The command with which the root can best go on from here.
pub fn step_command(project: &Project) -> &'static str {
    if may_write_git(project) { RUN_STEP } else { LANE_STEP }
}

impl Reach {
    fn covers(self, project: &Project, chore: &Chore) -> Refusable<bool> {
        match self {
            Self::Everything => Ok(true),
            Self::NoGit => Ok(!chore.writes_git()),
            Self::NoCode => Run::current(project)?.runs_no_code(chore),
        }
    }

    /// Puts one command in the place of the chores that are out of reach. The other steps wait for
    /// its answer, which has them too, but a question for the user does not.
    fn hand_over(self, next: &mut Next) -> &'static str {
        let (command, why) = match self {
            Self::NoGit if next.role != Role::Conductor => (
                LANE_STEP,
                "The next steps write to .git, which the sandbox keeps read-only. They run none of \
                 the project's code.",
            ),
            Self::NoCode => (RUN_STEP, "The next steps run checks, which belong in the sandbox."),
            _ => return RUN_STEP,
        };
        if next.steps.iter().any(|step| matches!(step, Step::Ask { .. })) {
            next.steps.retain(|step| step.chore().is_none());
        } else if next.steps.iter().any(|step| step.chore().is_some()) {
            next.steps = vec![Step::Run { why: why.into(), command: command.into(), chore: None }];
            return command;
        }
        // Most chores run no code, so starting outside the sandbox takes the fewest commands.
        LANE_STEP
    }
}

fn take_all(project: &Project, reach: Reach, progress: &dyn Fn(&str)) -> Refusable<Stepped> {
    let mut tried = Tried::default();
    loop {
        // The first chore may judge itself by the same glance that found it due.
        if let Some(mut next) = at_a_glance(|| take_due(project, reach, progress, &mut tried))? {
            let again = if reach == Reach::NoCode { LANE_STEP } else { RUN_STEP };
            next.steps.iter_mut().for_each(|step| tried.ask_instead(step, again));
            let then = reach.hand_over(&mut next);
            return Ok(Stepped { did: tried.did, next: next.issued(project)?, then });
        }
    }
}

/// Takes the chores that are due now or, if there are none, gives the steps that are left.
fn take_due(
    project: &Project,
    reach: Reach,
    progress: &dyn Fn(&str),
    tried: &mut Tried,
) -> Refusable<Option<Next>> {
    let (next, mut due) = (upcoming(project)?, Vec::new());
    for chore in next.steps.iter().filter_map(Step::chore) {
        if tried.obstacle(chore).is_none() && reach.covers(project, chore)? {
            due.push(chore.clone());
        }
    }
    if due.is_empty() {
        return Ok(Some(next));
    }
    for chore in due {
        let mut run = Run { is_outside_sandbox: reach == Reach::NoCode, ..Run::current(project)? };
        let outcome = run.take(&chore, progress);
        let is_completion = matches!(chore, Chore::Complete(_));
        tried.note(chore, outcome);
        end_glance();
        // A completed task is committed before the next one is ticked, in a commit of its own.
        if is_completion && reach != Reach::NoGit {
            break;
        }
    }
    Ok(None)
}

/// What one call has tried. Nothing of it is stored, so the next call tries everything again.
#[derive(Default)]
struct Tried {
    did: Vec<Done>,
    /// The chores since a task last completed or a lane landed.
    recent: Vec<Chore>,
    /// The chores not to try again, each with what stood in its way.
    failed: Vec<(Chore, String)>,
}

impl Tried {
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
    fn ask_instead(&self, step: &mut Step, again: &str) {
        if let Step::Run { command, chore: Some(chore), .. } = step
            && let Some(obstacle) = self.obstacle(chore)
        {
            let why = format!(
                "`{command}` is due, and cannot be done:\n{}\nOnce that is mended, \
                 `{again}` tries again.",
                quoted(obstacle)
            );
            *step = Step::Ask { why };
        }
    }
}
