//! Runs one command under its terms.

use std::io::ErrorKind;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use shepherd_policy::{Refusable, Refusal, Rule};
use shepherd_project::ledger::{Action, Decision, Outcome};
use shepherd_project::{Guarantee, Project};
use shepherd_sandbox::{Exit, Launch, RunError, Shield, Stage, View, die_by};

use crate::confine::caches::Caches;
use crate::confine::held::{self, Held};
use crate::confine::journal::{Settled, store};
use crate::confine::live::{self, Need};
use crate::confine::removals::Removals;
use crate::confine::seals::AbsentSeals;
use crate::confine::settle::{Case, DISK_FULL, ENDED, STARTED, recover, settle, watch};
use crate::confine::terms::{Bounds, Terms};
use crate::confine::{Mode, audit, mode};

/// The exit status of a command that succeeded, but had a change held or found.
const HELD_STATUS: u8 = 77;

const LEFT_RUNNING: &str = "the command left a process running, and what that writes in the work \
    tree appears only when it ends; to read its log meanwhile, send that to the temp folder";

/// What came of a command.
#[derive(Debug)]
pub struct Report {
    /// The mode that it ran in.
    pub mode: Mode,
    /// How it ended.
    pub exit: Exit,
    /// The files in its scope that it changed.
    pub landed: Vec<PathBuf>,
    /// Staged: what was kept back.
    pub held: Option<Held>,
    /// Audited: the files and refs that it changed and should not have.
    pub findings: Vec<Finding>,
    /// What else a person should know, such as why it was not staged.
    pub notices: Vec<String>,
}

/// A change outside the scope that an audit found in place.
#[derive(Debug, Clone)]
pub struct Finding {
    /// The path, or the ref's full name.
    pub subject: String,
    /// The rule that it breaks.
    pub refusal: Refusal,
}

impl Report {
    /// Whether anything was held or found.
    fn overstepped(&self) -> bool {
        self.held.is_some() || !self.findings.is_empty()
    }

    /// The status as a shell gives it, or 77 in place of a success that overstepped.
    pub fn code(&self) -> u8 {
        match self.exit.code() {
            0 if self.overstepped() => HELD_STATUS,
            code => code,
        }
    }
}

/// Runs a command in `project`'s work tree. A program that cannot be started is a
/// [`RunError::Start`], and a required mode that cannot be had is a [`Refusal`].
pub fn run(project: &Project, terms: &Terms, launch: &Launch) -> Refusable<Report> {
    let bounds = Bounds::new(project, terms)?;
    let need = live::need(&bounds, &launch.dir)?;
    let required = mode::required(project, terms, need)?;
    project.ensure_state_dir()?;
    // A ledger that cannot take the record stops the command before it has changed anything.
    project.ledger()?;
    let mut notices = recover(project);
    notices.extend(held::expire(project).err().map(|error| format!("{error:#}")));
    let shield = Shield::raise();
    let mut report = match required {
        Some(Mode::Audited) => audit::run(&bounds, launch, None)?,
        _ => match staged(&bounds, launch, &shield)? {
            Ok(report) => report,
            Err(cause) if required.is_none() => audit::run(&bounds, launch, Some(&cause))?,
            Err(cause) => {
                let reason = format!("it has to be staged, and this system {cause}");
                return Err(Refusal::new(
                    Rule::StagingRequired,
                    "the command",
                    reason,
                    "`shepherd doctor` says how to get staging.",
                )
                .into());
            }
        },
    };
    if need == Need::InPart && report.mode == Mode::Staged && terms.mode.is_none() {
        notices.push(live::STAGED_ANYWAY.to_owned());
    }
    report.notices.splice(..0, notices);
    Ok(report)
}

/// How a check runs: with bash at the root of the work tree, with no input, for at most `limit`,
/// keeping the last `tail` bytes of its output.
pub fn check_launch(project: &Project, text: &str, limit: Duration, tail: usize) -> Launch {
    Launch {
        program: crate::confine::bash_or_sh().into(),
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
    let shield = Shield::raise();
    let report = run(project, terms, &launch);
    shield.received().map_or(report, |signal| die_by(signal))
}

/// The inner error says why this system cannot stage; the command has then not been started.
fn staged(bounds: &Bounds, launch: &Launch, shield: &Shield) -> Result<Result<Report, String>> {
    let (project, mut caches) = (bounds.project, Caches::new(bounds)?);
    let (root, removals) = (bounds.root(), Removals::of(&bounds.terms.text));
    let mounted = caches.open(&launch.dir)?.into_iter().filter(|it| !removals.has_cache(it));
    let top = std::fs::read_dir(root)?.flatten().map(|entry| PathBuf::from(entry.file_name()));
    let absent = AbsentSeals::list(bounds);
    let view = View {
        root: bounds.root().into(),
        read_only: bounds.boundary.sealed().iter().map(|(path, _)| path.clone()).collect(),
        pass_through: mounted.map(|cache| root.join(cache)).collect(),
        removable: top.filter(|it| removals.has_top_folder(it)).map(|it| root.join(it)).collect(),
    };
    let stage = store(project).create().map_err(|error| no_stage(project, error))?;
    let case = Case { tree: project.tree_id(bounds.root()), terms: bounds.terms.clone() };
    let ran = stage
        .write_note(STARTED, &case)
        .map_err(RunError::Io)
        .and_then(|()| stage.run(&view, launch));
    let exit = match ran {
        Ok(exit) => exit,
        Err(error) => {
            if !stage.is_live()? && stage.is_blank()? {
                stage.remove()?;
            }
            return match error {
                RunError::Unavailable(cause) => Ok(Err(cause)),
                RunError::Io(error) => Err(no_stage(project, error)),
                error @ RunError::Start(_) => Err(error.into()),
            };
        }
    };
    let (id, dir) = (stage.id(), stage.dir().to_owned());
    // A command that handles the signal and exits in its own way has finished what it was writing.
    let killed =
        |signal| exit.status.signal().is_some() || exit.status.code() == Some(128 + signal);
    let interrupted = exit.timed_out || shield.received().is_some_and(killed);
    let settled = conclude(stage, bounds, exit.lingering, interrupted);
    if exit.lingering {
        watch(project, &id);
    }
    let settled = settled.with_context(|| {
        format!(
            "the command ran, but its changes are still in {}; the next command lands or holds \
             them",
            dir.display()
        )
    })?;
    let entry = bounds.decision(Action::Shell, &bounds.terms.text, Outcome::Ran(Mode::Staged));
    let logged =
        project.ledger()?.log(&[Decision { guarantee: Some(Guarantee::Prevented), ..entry }]);
    let mut notices = settled.notices;
    notices.extend(logged.err().map(|error| format!("the command was not logged: {error}")));
    notices.extend(exit.lingering.then(|| LEFT_RUNNING.to_owned()));
    let mut report = Report {
        mode: Mode::Staged,
        exit,
        landed: settled.landed,
        held: settled.held,
        findings: Vec::new(),
        notices,
    };
    absent.undo(bounds, &mut report)?;
    Ok(Ok(report))
}

fn conclude(stage: Stage, bounds: &Bounds, live: bool, interrupted: bool) -> Result<Settled> {
    if !live && stage.is_blank()? {
        stage.retire()?;
        return Ok(Settled::default());
    }
    let doubt = stage
        .release_reserve()?
        .then_some(DISK_FULL)
        .or(interrupted.then_some("the command was interrupted"));
    if doubt.is_none() {
        stage.rename_note(STARTED, ENDED)?;
    }
    settle(stage, bounds, live, doubt)
}

fn no_stage(project: &Project, error: std::io::Error) -> anyhow::Error {
    let advice = match error.kind() {
        ErrorKind::ReadOnlyFilesystem | ErrorKind::PermissionDenied => {
            "; make that folder writable, or if this is inside a staged command, leave out \
             `shepherd exec`"
        }
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => {
            "; free some room, for instance with `shepherd held drop --all`"
        }
        _ => "",
    };
    anyhow::anyhow!(
        "cannot stage the command in {}: {error}{advice}",
        project.state_dir().display()
    )
}
