//! Runs checks on variants of a work tree, and keeps nothing that they write.
//!
//! A variant is a staged view where the system has those, and otherwise a copy of the tree. The
//! view's stage has no sidecar, so a stage that a kill leaves behind is removed, never landed.

mod copy;
mod files;
mod outside;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use shepherd_contract::challenge::Edits;
use shepherd_policy::{Actor, Scope};
use shepherd_project::Project;
use shepherd_sandbox::{Exit, Launch, SignalGuard, Store, View, die_by, remove_tree, run_in_place};
use tempfile::TempDir;

use self::copy::TreeCopy;
pub(crate) use self::files::read_version;
use self::outside::Outside;
use crate::confine::audited::Audited;
use crate::confine::backend::Backend;
use crate::confine::fenced::git_folder::ADDITIVE;
use crate::confine::journal::store;
use crate::confine::lane_variables;
use crate::confine::live::{self, Need};
use crate::confine::shells::{bash_or_sh, check_text};
use crate::confine::staged::Staged;
use crate::confine::terms::{Bounds, Terms};

const DRIVER: &str = include_str!("driver.sh");
const TAIL_BYTES: usize = 2048;
/// How long processes that were killed are given to go.
const GRACE: Duration = Duration::from_secs(2);

/// A build server that is already running would work on the real tree.
const NO_SERVERS: [(&str, &str); 3] =
    [("RUSTC_WRAPPER", ""), ("NX_DAEMON", "false"), ("MSBUILDDISABLENODEREUSE", "1")];

enum Place {
    View(View),
    Copy(TreeCopy),
}

/// A place in which to try a task's checks.
pub(crate) struct Trial<'a> {
    project: &'a Project,
    /// The work tree in which the checks run, which is `project` but for [`Trial::over`].
    checked: &'a Project,
    commands: &'a [String],
    place: Place,
    scratch: TempDir,
    guard: SignalGuard,
}

impl<'a> Trial<'a> {
    /// An error says why the checks cannot be isolated.
    pub(crate) fn open(project: &'a Project, commands: &'a [String]) -> Result<Self> {
        let (guard, scratch) = (SignalGuard::raise(), scratch_folder()?);
        let outside = Outside::find(project.root(), scratch.path(), commands);
        let place = match view_of(project, commands, outside.all())? {
            Some(view) => Place::View(view),
            None => Place::Copy(TreeCopy::make(project, scratch.path(), &outside, commands)?),
        };
        Ok(Self { project, checked: project, commands, place, scratch, guard })
    }

    /// A trial whose edits are made to `main` while the checks run in `lane`. None where there is no
    /// view, since the lane would not read a copy.
    pub(crate) fn over(
        main: &'a Project,
        lane: &'a Project,
        commands: &'a [String],
    ) -> Result<Option<Self>> {
        let (guard, scratch) = (SignalGuard::raise(), scratch_folder()?);
        let mut beyond = Outside::find(lane.root(), scratch.path(), commands).all();
        beyond.push(lane.root().into());
        beyond
            .retain(|folder| !folder.starts_with(main.root()) && !main.root().starts_with(folder));
        let Some(mut view) = view_of(main, commands, beyond)? else { return Ok(None) };
        view.read_only.retain(|sealed| !lane.root().starts_with(sealed));
        let place = Place::View(view);
        Ok(Some(Self { project: main, checked: lane, commands, place, scratch, guard }))
    }

    pub(crate) fn commands(&self) -> &[String] {
        self.commands
    }

    /// Whether the variants lie at another path than the work tree.
    pub(crate) fn is_copy(&self) -> bool {
        matches!(self.place, Place::Copy(_))
    }

    /// Runs the checks, in order and until one fails, on the work with `edits` made. Gives the end
    /// of the output of a failure. An error is a run that shows nothing.
    pub(crate) fn run(&mut self, edits: &Edits, limit: Duration) -> Result<Option<String>> {
        shepherd_project::end_glance();
        let (scratch, root) = (self.scratch.path().to_owned(), self.project.root());
        fs::write(scratch.join("status"), "")?;
        let mut launch = self.launch(limit);
        let exit = match &mut self.place {
            Place::Copy(copy) => {
                copy.prepare(edits, &mut launch).and_then(|()| Ok(run_in_place(&launch)?))
            }
            Place::View(view) => files::lay_out(root, edits, &scratch.join("edits"))
                .and_then(|()| run_on_view(self.project, &scratch, view, &launch)),
        };
        if let Some(signal) = self.guard.received() {
            drop(remove_tree(&scratch));
            die_by(signal);
        }
        let exit = exit?;
        let output = String::from_utf8_lossy(&exit.tail).into_owned();
        ensure!(!exit.timed_out, "they were stopped after {} s", limit.as_secs());
        match fs::read_to_string(scratch.join("status"))?.trim() {
            "0" => Ok(None),
            "" => bail!("it could not be set up: {}", output.trim()),
            "137" => bail!("something killed them"),
            _ => Ok(Some(output)),
        }
    }

    fn launch(&self, limit: Duration) -> Launch {
        let (shell, root) = (bash_or_sh(), self.project.root());
        let mut args = vec!["-c".into(), DRIVER.into(), shell.clone().into()];
        args.extend([self.scratch.path().into(), std::process::id().to_string().into()]);
        args.push(if self.checked.root() == root {
            ".".into()
        } else {
            self.checked.root().into()
        });
        args.extend(self.commands.iter().map(|command| check_text(command).into()));
        let gradle =
            std::env::var("GRADLE_OPTS").unwrap_or_default() + " -Dorg.gradle.daemon=false";
        let mut env = vec![("PWD".into(), root.into()), ("GRADLE_OPTS".into(), gradle.into())];
        env.extend(lane_variables(self.checked));
        env.extend(NO_SERVERS.map(|(name, value)| (name.into(), value.into())));
        let (limit, capture) = (Some(limit), Some(TAIL_BYTES));
        Launch { program: shell.into(), args, dir: root.into(), env, limit, capture }
    }
}

fn scratch_folder() -> Result<TempDir> {
    Ok(tempfile::Builder::new().prefix("shepherd-challenge-").tempdir()?)
}

/// A view of `project` for `commands`, if this system and the config allow one.
fn view_of(
    project: &Project,
    commands: &[String],
    also_staged: Vec<PathBuf>,
) -> Result<Option<View>> {
    let terms = Terms::check(Actor::default(), Scope::default(), &commands.join("\n"));
    let bounds = Bounds::new(project, &terms)?;
    let may_stage = project.config()?.shell.mode != Some(Audited.mode())
        && live::need(&bounds, project.root())? == Need::No;
    Ok((may_stage && Staged.probe(project)?.is_ok()).then(|| View {
        root: project.root().into(),
        read_only: bounds.boundary.sealed().iter().map(|(path, _)| path.clone()).collect(),
        also_staged,
        additive: ADDITIVE.map(|name| project.common_dir().join(name)).into(),
        ..View::default()
    }))
}

fn run_on_view(project: &Project, scratch: &Path, view: &View, launch: &Launch) -> Result<Exit> {
    // CI's `check` has no state folder, and makes none.
    let store = if project.state_dir().is_dir() {
        store(project)
    } else {
        Store::at(scratch.join("stages"))
    };
    let stage = store.create().context("there is no room for a staged view")?;
    let (exit, ended) = (stage.run(view, launch), Instant::now());
    while stage.is_live()? && ended.elapsed() < GRACE {
        std::thread::sleep(Duration::from_millis(2));
    }
    let was_full = stage.release_reserve()?;
    if !stage.is_live()? {
        stage.remove()?;
    }
    ensure!(!was_full, "the disk filled up");
    Ok(exit?)
}
