//! The staged back end: the command runs on a copy-on-write view, and only what is allowed lands.

mod late;
mod probe;
mod removals;
mod seals;
mod settle;
mod vanished;

use std::io::ErrorKind;
use std::os::unix::process::ExitStatusExt;

use anyhow::{Context, Result};
use shepherd_project::{Guarantee, Mode, Project};
use shepherd_sandbox::{Launch, RunError, SignalGuard, Stage, View};

use self::removals::Removals;
use self::seals::AbsentSeals;
pub use self::settle::settle_late;
use self::settle::{Case, DISK_FULL, ENDED, STARTED, settle, watch};
pub(crate) use self::settle::{recover, require_none_lingering};
use crate::confine::backend::{Backend, Report, Unavailable};
use crate::confine::caches::Caches;
use crate::confine::fenced::git_folder;
use crate::confine::journal::{Settled, store};
use crate::confine::terms::Bounds;

const LEFT_RUNNING: &str = "the command left a process running, and what that writes in the work \
    tree appears only when it ends; to read its log meanwhile, send that to the temp folder";

pub(crate) struct Staged;

impl Backend for Staged {
    fn mode(&self) -> Mode {
        Mode::Staged
    }

    fn guarantee(&self) -> Guarantee {
        Guarantee::Prevented
    }

    fn probe(&self, project: &Project) -> Result<Result<(), Unavailable>> {
        probe::probe(project)
    }

    fn run(
        &self,
        bounds: &Bounds,
        launch: &Launch,
        guard: &SignalGuard,
    ) -> Result<Result<Report, Unavailable>> {
        let (project, mut caches) = (bounds.project, Caches::new(bounds)?);
        let (root, removals) = (bounds.root(), Removals::of(&bounds.terms.text));
        let mounted = caches.open(&launch.dir)?.into_iter().filter(|it| !removals.has_cache(it));
        let top = std::fs::read_dir(root)?.flatten().map(|entry| entry.file_name());
        let removable = top.filter(|name| removals.has_top_folder(name.as_ref()));
        let absent = AbsentSeals::list(bounds);
        let view = View {
            root: bounds.root().into(),
            read_only: bounds.boundary.sealed().iter().map(|(path, _)| path.clone()).collect(),
            also_staged: Vec::new(),
            pass_through: mounted.map(|cache| root.join(cache)).collect(),
            removable: removable.map(|name| root.join(name)).collect(),
            additive: git_folder::ADDITIVE.map(|name| project.common_dir().join(name)).into(),
        };
        let stage = match store(project).create() {
            Err(error) if is_read_only(&error) && !bounds.terms.is_exec => {
                let (cause, fix) = ("keeps the state folder read-only", "Make it writable.");
                return Ok(Err(Unavailable { cause: cause.into(), fix: fix.into() }));
            }
            made => made.map_err(|error| no_stage(project, error))?,
        };
        let case = Case { tree: project.tree_id(bounds.root()), terms: bounds.terms.clone() };
        let ran = stage
            .write_sidecar(STARTED, &case)
            .map_err(RunError::Io)
            .and_then(|()| stage.run(&view, launch));
        let exit = match ran {
            Ok(exit) => exit,
            Err(error) => {
                if !stage.is_live()? && stage.is_blank()? {
                    stage.remove()?;
                }
                return match error {
                    RunError::Unavailable(cause) => Ok(Err(probe::unavailable(cause))),
                    RunError::Io(error) => Err(no_stage(project, error)),
                    error @ RunError::Start(_) => Err(error.into()),
                };
            }
        };
        stage.add_new_files(&view, |file| {
            file.strip_prefix(project.common_dir()).is_ok_and(git_folder::is_lasting)
        });
        let (id, dir) = (stage.id(), stage.dir().display().to_string());
        // A command that handles the signal and exits in its own way has finished what it was writing.
        let killed =
            |signal| exit.status.signal().is_some() || exit.status.code() == Some(128 + signal);
        let interrupted = exit.timed_out || guard.received().is_some_and(killed);
        let settled = conclude(stage, bounds, exit.lingering, interrupted);
        if exit.lingering {
            watch(project, &id);
        }
        let settled = settled.with_context(|| {
            format!("the command ran, but its changes are still in {dir}; the next command lands or holds them")
        })?;
        let mut notices = settled.notices;
        notices.extend(exit.lingering.then(|| LEFT_RUNNING.to_owned()));
        let mut report = Report {
            landed: settled.landed,
            held: settled.held,
            notices,
            ..Report::of(self.mode(), exit)
        };
        absent.undo(bounds, &mut report)?;
        Ok(Ok(report))
    }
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
        stage.rename_sidecar(STARTED, ENDED)?;
    }
    settle(stage, bounds, live, doubt)
}

fn is_read_only(error: &std::io::Error) -> bool {
    matches!(error.kind(), ErrorKind::ReadOnlyFilesystem | ErrorKind::PermissionDenied)
}

fn no_stage(project: &Project, error: std::io::Error) -> anyhow::Error {
    let advice = match error.kind() {
        _ if is_read_only(&error) => {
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
