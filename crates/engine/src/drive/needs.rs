//! The process that takes the chores in each round, and says what is needed after them.
//!
//! The chores run the project's checks, which can take minutes or hang. So they have a process of
//! their own, which tells the driver its [`News`] in lines of JSON. It stays for the next round,
//! which then need not compile the plan again. But unless it is sure that no check has left a
//! process behind, it ends, so that its tether ends those too.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use shepherd_policy::{Failure, Job, Refusable, Role};
use shepherd_project::Project;
use shepherd_project::ledger::{RunState, Subject, Timestamp};
use shepherd_sandbox::tether::is_alone;

use crate::runs::{self, Done, Run, Step};

/// The hidden flag of `run drive` that makes it that process.
pub const STEP_FLAG: &str = "one-step";

/// One line from the process that takes the chores.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum News {
    /// This check starts.
    Check(String),
    Did {
        ok: bool,
        said: String,
    },
    /// The round's answer, if all went well.
    Left(Needs),
    /// Its answer, if not.
    Fault(String),
    /// The round is over, and a line on the process's standard input begins the next.
    Waiting,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Needs {
    pub(super) state: RunState,
    pub(super) agents: Vec<Assignment>,
    /// What only the user can settle.
    pub(super) questions: Vec<String>,
    /// What the run waits for.
    pub(super) waits: Vec<String>,
}

/// An agent that the run needs.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Assignment {
    pub(super) role: Role,
    pub(super) job: Job,
    /// What it writes or reviews. One agent at a time does either.
    pub(super) subject: Subject,
    pub(super) why: String,
    pub(super) brief: String,
    /// Rises whenever the run has moved on in a way that could call for the same job again.
    pub(super) round: usize,
    /// When the writer before it was revoked, if it was.
    pub(super) after_revocation: Option<Timestamp>,
}

/// Takes the chores that are due in each round, and gives `print` each line for the driver. `taken`
/// hears of the chores before the driver does.
pub fn take_steps(
    project: &Project,
    print: &dyn Fn(&str),
    taken: &dyn Fn(&Project, &[Done]) -> Result<()>,
) {
    let tell = |news: News| print(&serde_json::to_string(&news).unwrap_or_default());
    let needs = || -> Refusable<Needs> {
        // The config is read again for each round.
        let project = &project.work_tree(project.root())?;
        let stepped = runs::step(project, &|command| tell(News::Check(command.to_owned())))?;
        taken(project, &stepped.did)?;
        for Done { ok, said, .. } in stepped.did {
            tell(News::Did { ok, said });
        }
        Ok(needs_of(&Run::named(project, &stepped.next.run)?, stepped.next.steps)?)
    };
    loop {
        tell(match needs() {
            Ok(needs) => News::Left(needs),
            Err(Failure::Refused(refusal)) => News::Fault(refusal.to_string()),
            Err(Failure::Fault(fault)) => News::Fault(format!("{fault:#}")),
        });
        if !is_alone() {
            return;
        }
        tell(News::Waiting);
        if !matches!(std::io::stdin().lines().next(), Some(Ok(_))) {
            return;
        }
    }
}

fn needs_of(run: &Run<'_>, steps: Vec<Step>) -> Result<Needs> {
    let (mut agents, mut questions, mut waits) = (Vec::new(), Vec::new(), Vec::new());
    let seed = run.layout().seed();
    for step in steps {
        match step {
            Step::Dispatch { why, role, job, brief, .. } => {
                agents.push(assignment(run, role, job, why, brief)?);
            }
            Step::Write { paths, .. } if paths.contains(&seed) => {
                let lacks = crate::jobs::seed::missing(&run.head, run.layout()).join(", and ");
                let brief = format!("Turn the wish into a seed: {lacks}.");
                let why = "The wish needs a seed.".to_owned();
                agents.push(assignment(run, Role::Planter, Job::default(), why, brief)?);
            }
            Step::Write { why, paths } => {
                questions.push(format!("{why}\nMend that in {}.", paths.join(", ")));
            }
            Step::Run { why, command, .. } => questions.push(format!("{why}\nRun `{command}`.")),
            Step::Ask { why } => questions.push(why),
            Step::Wait { why } => waits.push(why),
            Step::Finish { .. } => {}
        }
    }
    // A review frees the tasks that come after it, so it is first in line for a place.
    agents.sort_by_key(|assignment| assignment.job.review.is_none());
    Ok(Needs { state: run.state(), agents, questions, waits })
}

fn assignment(
    run: &Run<'_>,
    role: Role,
    job: Job,
    why: String,
    brief: String,
) -> Result<Assignment> {
    let subject = match (&job.review, &job.task, &job.lane) {
        (Some(review), ..) => Subject::parse(review),
        (None, Some(task), _) => Subject::Task(task.id.clone()),
        (None, None, Some(lane)) => Subject::Lane(lane.clone()),
        _ if run.state() == RunState::Closing => Subject::Whole,
        _ => Subject::Plan,
    };
    let reviews = run.body.reviews.iter().filter(|review| review.subject == subject).count();
    // Each landing can bring a lane a new conflict, and the whole run a new failure.
    let landed = if matches!(subject, Subject::Task(_)) { 0 } else { run.body.done.len() };
    let is_revoked = job.review.is_none() && run.is_revoked(&subject)?;
    let after_revocation = run.last_review(&subject).filter(|_| is_revoked).map(|it| it.at);
    Ok(Assignment { role, job, subject, why, brief, round: reviews + landed, after_revocation })
}
