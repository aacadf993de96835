//! Chooses a back end, and runs one command on it.

use std::time::Duration;

use anyhow::Result;
use serde::Serialize;
use shepherd_policy::{Refusable, Refusal, Rule};
use shepherd_project::ledger::{Action, Decision, Outcome};
use shepherd_project::{Guarantee, Mode, Project};
use shepherd_sandbox::{Launch, SignalGuard, die_by};

use crate::confine::audited::Audited;
use crate::confine::backend::{Backend, Report, Unavailable};
use crate::confine::held;
use crate::confine::live::{self, Need};
use crate::confine::shells::bash_or_sh;
use crate::confine::staged::{Staged, recover};
use crate::confine::terms::{Bounds, Terms};

/// Every back end, in the order in which they are tried.
const BACKENDS: [&dyn Backend; 2] = [&Staged, &Audited];

/// The back ends that a command may have, best first.
fn candidates(mode: Option<Mode>) -> Vec<&'static dyn Backend> {
    BACKENDS.into_iter().filter(|it| mode.is_none_or(|mode| it.mode() == mode)).collect()
}

/// Runs a command in `project`'s work tree. A program that cannot be started is a
/// [`RunError::Start`](shepherd_sandbox::RunError::Start), and a required mode that cannot be had
/// is a [`Refusal`].
pub fn run(project: &Project, terms: &Terms, launch: &Launch) -> Refusable<Report> {
    let bounds = Bounds::new(project, terms)?;
    let need = if terms.mode.is_some() { Need::No } else { live::need(&bounds, &launch.dir)? };
    let backends = if need == Need::Yes {
        BACKENDS.into_iter().filter(|it| it.guarantee() == Guarantee::Reported).collect()
    } else {
        candidates(terms.mode.or(project.config()?.shell.mode))
    };
    project.ensure_state_dir()?;
    // A ledger that cannot take the record stops the command before it has changed anything.
    let ledger = project.ledger()?;
    let mut notices = recover(project);
    notices.extend(held::expire(project).err().map(|error| format!("{error:#}")));
    let guard = SignalGuard::raise();
    let mut missed = None;
    for backend in backends {
        let (mode, guarantee) = (backend.mode(), backend.guarantee());
        let mut report = match backend.run(&bounds, launch, &guard)? {
            Ok(report) => report,
            Err(Unavailable { cause, .. }) => {
                missed.get_or_insert((mode, cause));
                continue;
            }
        };
        if need == Need::InPart && guarantee == Guarantee::Prevented {
            notices.push(format!("{mode} {}", live::CONFINED_ANYWAY));
        }
        notices.extend(missed.as_ref().map(|(best, cause)| {
            format!("{mode}, not {best} ({cause}); `shepherd doctor` says how to get that")
        }));
        let entry = Decision {
            reason: missed.map(|(_, cause)| cause),
            guarantee: Some(guarantee),
            ..bounds.decision(Action::Shell, &terms.text, Outcome::Ran(mode))
        };
        let unlogged = ledger.log(&[entry]).err();
        notices.extend(unlogged.map(|error| format!("the command was not logged: {error}")));
        report.notices.splice(..0, notices);
        return Ok(report);
    }
    let reason =
        missed.map(|(mode, cause)| format!("it has to be {mode}, and this system {cause}"));
    let remedy = "`shepherd doctor` says how to get that.";
    Err(Refusal::new(Rule::StagingRequired, "the command", reason.unwrap_or_default(), remedy)
        .into())
}

/// What commands get here.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Probe {
    /// The mode in force. None if `[shell] mode` insists on one that is unavailable, so that
    /// commands are refused.
    pub mode: Option<Mode>,
    /// What that mode promises.
    pub guarantee: Option<Guarantee>,
    /// Why there is no better one.
    pub cause: Option<String>,
    /// How to get a better one, perhaps on several lines.
    pub fix: Option<String>,
}

/// Finds the mode in force by trying each back end in turn.
pub fn probe(project: &Project) -> Result<Probe> {
    let (wanted, mut probe) = (project.config()?.shell.mode, Probe::default());
    for backend in candidates(wanted) {
        if let Err(Unavailable { cause, fix }) = backend.probe(project)? {
            (probe.cause, probe.fix) = (Some(cause), Some(fix));
            continue;
        }
        if wanted.is_some() && backend.guarantee() != Guarantee::Prevented {
            probe.cause = Some(format!("`[shell] mode` is \"{}\"", backend.mode()));
            probe.fix = Some("Remove `mode` from `[shell]` in Shepherd's config.".to_owned());
        }
        (probe.mode, probe.guarantee) = (Some(backend.mode()), Some(backend.guarantee()));
        break;
    }
    Ok(probe)
}

/// How a check runs: with bash at the root of the work tree, with no input, for at most `limit`,
/// keeping the last `tail` bytes of its output.
pub fn check_launch(project: &Project, text: &str, limit: Duration, tail: usize) -> Launch {
    Launch {
        program: bash_or_sh().into(),
        args: vec!["-c".into(), text.into()],
        dir: project.root().into(),
        env: vec![("PWD".into(), project.root().into())],
        limit: Some(limit),
        capture: Some(tail),
    }
}

/// Runs `terms.text` as a [`check_launch`]. A signal that interrupts it ends this process too.
pub fn run_check(
    project: &Project,
    terms: &Terms,
    limit: Duration,
    tail: usize,
) -> Refusable<Report> {
    let launch = check_launch(project, &terms.text, limit, tail);
    let guard = SignalGuard::raise();
    let report = run(project, terms, &launch);
    guard.received().map_or(report, |signal| die_by(signal))
}
