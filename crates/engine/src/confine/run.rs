//! Chooses a back end, and runs one command on it.

use std::time::Duration;

use anyhow::{Context, Result};
use serde::Serialize;
use shepherd_policy::{Refusable, Refusal, judge};
use shepherd_project::ledger::{Action, Decision, Outcome};
use shepherd_project::{Guarantee, Mode, Project};
use shepherd_sandbox::{Launch, SignalGuard, die_by};

use crate::confine::audited::Audited;
use crate::confine::backend::{Backend, Report, Unavailable};
use crate::confine::desk::Desk;
use crate::confine::fenced::seatbelt::{self, Seatbelt};
use crate::confine::fenced::{self, Fenced};
use crate::confine::held;
use crate::confine::live::{self, Calls, Need};
use crate::confine::shells::{bash_or_sh, check_text};
use crate::confine::staged::{self, Staged};
use crate::confine::terms::{Bounds, Terms};

const IS_MAC: bool = cfg!(target_os = "macos");
/// This system's back end for each mode.
const ALL: [&dyn Backend; 3] = [if IS_MAC { &Seatbelt } else { &Fenced }, &Staged, &Audited];
/// The order in which an agent's command tries them.
const FOR_AGENTS: &[&dyn Backend] = &[&Fenced, &Staged, &Audited];
/// Never staged. A build could cache what a check saw in a view, and then pass on files that are
/// not real. A free agent's commands use this list too, since they must be able to write `.git`.
const FOR_CHECKS: &[&dyn Backend] = &[&Fenced, &Audited];
const FOR_EXEC: &[&dyn Backend] = &[&Staged, &Fenced, &Audited];
/// `sudo` cannot gain privileges under the fence, nor in an agent's staged view.
const FOR_SUDO: &[&dyn Backend] = &[&Audited];
const FOR_EXEC_OF_SUDO: &[&dyn Backend] = &[&Staged, &Audited];

/// The back ends that a command may have, best first.
fn candidates(mode: Option<Mode>, order: &[&'static dyn Backend]) -> Vec<&'static dyn Backend> {
    match mode {
        Some(mode) => ALL.into_iter().filter(|it| it.mode() == mode).collect(),
        // On macOS the fence is used only if the config asks for it, so auditing is the normal mode
        // and needs no notice.
        None if IS_MAC => vec![&Audited],
        None => order.to_vec(),
    }
}

/// Finishes what earlier calls left undone, and says what a person should know of that.
pub fn recover(project: &Project) -> Vec<String> {
    [staged::recover(project), fenced::recover(project)].concat()
}

/// Runs a command in `project`'s work tree. A program that cannot be started is a
/// [`RunError::Start`](shepherd_sandbox::RunError::Start), and a required mode that cannot be had
/// is a [`Refusal`].
pub fn run(project: &Project, terms: &Terms, launch: &Launch) -> Refusable<Report> {
    shepherd_project::end_glance();
    if terms.is_check {
        staged::require_none_lingering(project)?;
    }
    let bounds = Bounds::new(project, terms)?;
    let need = if terms.mode.is_some() { Need::No } else { live::need(&bounds, &launch.dir)? };
    let (wanted, calls) = (terms.mode.or(project.config()?.shell.mode), live::calls(&terms.text));
    let order = match calls {
        Calls { sudo: true, .. } if terms.is_exec => FOR_EXEC_OF_SUDO,
        Calls { sudo: true, .. } => FOR_SUDO,
        _ if terms.is_check || terms.is_free => FOR_CHECKS,
        _ if terms.is_exec || calls.exec => FOR_EXEC,
        _ => FOR_AGENTS,
    };
    let wanted = wanted.filter(|mode| !terms.is_free || order.iter().any(|it| it.mode() == *mode));
    // Observe mode needs the audit, the only back end that lets every write through and still logs
    // those that break a rule.
    let observes = terms.actor.session.is_some() && project.config()?.observes();
    let mut backends = if need == Need::Yes || observes {
        FOR_AGENTS.iter().copied().filter(|it| it.guarantee() == Guarantee::Reported).collect()
    } else {
        candidates(wanted, order)
    };
    backends.retain(|backend| observes || !terms.opens_git || backend.can_open_git());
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
                missed.get_or_insert((backend, cause));
                continue;
            }
        };
        if need == Need::InPart && guarantee == Guarantee::Prevented {
            notices.push(format!("{mode} {}", live::CONFINED_ANYWAY));
        }
        if calls.sudo && wanted.is_none() && guarantee == Guarantee::Reported {
            notices.push(format!("{mode}, since `sudo` and the like work in no other mode"));
        }
        notices.extend(missed.as_ref().map(|(best, cause)| {
            let best = best.mode();
            format!("{mode}, not {best} ({cause}); `shepherd doctor` says how to get that")
        }));
        let entry = Decision {
            reason: missed.map(|(_, cause)| cause),
            guarantee: report.guarantee.or(Some(guarantee)),
            ..bounds.decision(Action::Shell, &terms.text, Outcome::Ran(mode))
        };
        let unlogged = match ledger.log(std::slice::from_ref(&entry)) {
            Err(error) if error.is_read_only() => Desk::post(project, entry, launch).err(),
            logged => logged.err().map(Into::into),
        };
        notices.extend(unlogged.map(|error| format!("the command was not logged: {error}")));
        // An agent with no scope is not told which back ends were unavailable.
        notices.retain(|_| !terms.is_free);
        report.notices.splice(..0, notices);
        if report.exit.code() != 0 && !terms.is_check {
            report
                .notices
                .extend(super::company::after_failure(project, &terms.actor).ok().flatten());
        }
        if observes {
            (report.findings, report.notices) = (Vec::new(), Vec::new());
        }
        return Ok(report);
    }
    if terms.opens_git {
        return Err(judge::run_it_alone().into());
    }
    let (backend, cause) = missed.context("no back end fits the command")?;
    let reason = format!("it has to be {}, and this system {cause}", backend.mode());
    let remedy = "`shepherd doctor` says how to get that.";
    Err(Refusal::new(backend.rule_if_missing(), "the command", reason, remedy).into())
}

/// What agents' commands get here.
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
    for backend in candidates(wanted, FOR_AGENTS) {
        if let Err(Unavailable { cause, fix }) = backend.probe(project)? {
            add_once(&mut probe.cause, ", and ", cause);
            add_once(&mut probe.fix, "\n", fix);
            continue;
        }
        if wanted.is_some() && backend.guarantee() != Guarantee::Prevented {
            probe.cause = Some(format!("`[shell] mode` is \"{}\"", backend.mode()));
            probe.fix = Some("Remove `mode` from `[shell]` in Shepherd's config.".to_owned());
        }
        (probe.mode, probe.guarantee) = (Some(backend.mode()), Some(backend.guarantee()));
        break;
    }
    if IS_MAC && wanted.is_none() {
        (probe.cause, probe.fix) =
            (Some("the default on macOS".to_owned()), Some(seatbelt::offer()));
    }
    Ok(probe)
}

fn add_once(text: &mut Option<String>, joint: &str, more: String) {
    *text = Some(match text.take() {
        Some(first) if first != more => format!("{first}{joint}{more}"),
        _ => more,
    });
}

/// How a check runs: with bash at the root of the work tree, with no input, for at most `limit`,
/// keeping the last `tail` bytes of its output.
pub fn check_launch(project: &Project, text: &str, limit: Duration, tail: usize) -> Launch {
    Launch {
        program: bash_or_sh().into(),
        args: vec!["-c".into(), check_text(text).into()],
        dir: project.root().into(),
        env: [vec![("PWD".into(), project.root().into())], super::lane_variables(project)].concat(),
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
