//! Takes a stage from a command's end to its removal, in this process or in whichever comes next.

use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use shepherd_policy::{Refusable, Refusal, Rule};
use shepherd_project::{Project, children_of};
use shepherd_sandbox::{Change, KEEPER_NAME, Lingering, SignalGuard, Stage, path_format};

use super::{late, vanished};
use crate::confine::caches::Caches;
use crate::confine::fate::PathClass::{InScope, Refused};
use crate::confine::fate::fates;
use crate::confine::held::Held;
use crate::confine::history::History;
use crate::confine::journal::{JOURNAL, Journal, SEEN, Settled, store};
use crate::confine::terms::{Bounds, Terms};
use crate::confine::{classify, shared};

/// The sidecar of a stage whose command has not been seen to run to its end.
pub(crate) const STARTED: &str = "started";
/// The same sidecar, once it has.
pub(crate) const ENDED: &str = "ended";

/// What another process needs in order to judge a stage.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Case {
    /// The work tree, as [`Project::tree_id`] names it.
    #[serde(with = "path_format")]
    pub(crate) tree: PathBuf,
    pub(crate) terms: Terms,
}

/// Judges a stage and lands what may land. With a `doubt`, which says what went wrong, even what is
/// in the scope is held.
pub(crate) fn settle(
    stage: Stage,
    bounds: &Bounds,
    live: bool,
    doubt: Option<&str>,
) -> Result<Settled> {
    let (project, root) = (bounds.project, bounds.root());
    let seen: Option<Vec<_>> = stage.sidecar(SEEN)?;
    let caches = Caches::new(bounds)?;
    let _lock = store(project).lock()?;
    // While a process still runs, list a new cache file by file, not as one change. The later
    // settlement can then tell which files are new.
    let is_late = seen.is_some();
    let mut changes = if live || is_late {
        stage.changes(root, &mut |_, _| false)?
    } else {
        classify::read_changes(&stage, bounds, &caches)?
    };
    let (started, history) = (stage.started()?, History::read(project));
    history.excuse_renewals(root, started, &mut changes);
    vanished::mark(project, started, &mut changes)?;
    let mut changes = late::since(&seen.unwrap_or_default(), root, changes);
    let (mut classes, written) = classify::classify(&changes, bounds, &caches)?;
    if let Some(cause) = doubt {
        let in_scope = classes.iter_mut().zip(&changes).filter(|it| matches!(it.0, InScope));
        in_scope.for_each(|(class, change)| *class = Refused(cut_short(change, cause)));
    } else {
        classify::hold_duplicates(&changes, &mut classes, bounds);
        crate::confine::recording::hold_others_work(&changes, &mut classes, bounds);
    }
    // A stage that is settled twice would have its lines appended twice.
    if !live && !is_late {
        shared::merge_logs(root, &mut changes, &classes, |log| history.length_at(log, started));
    }
    shared::protect(root, &mut changes, &mut classes, is_late);
    let mut fates = fates(&changes, classes);
    classify::keep_ignored(root, &changes, &mut fates)?;
    let (terms, steps) = (bounds.terms, changes.into_iter().zip(fates).collect());
    let journal = Journal::new(project, root, terms.actor.clone(), terms.text.clone(), steps)?;
    let settled = Journal { live, ..journal }.commit(project, stage)?;
    caches.learn(&written);
    Ok(settled)
}

fn cut_short(change: &Change, cause: &str) -> Refusal {
    let reason = format!("{cause}, so it may be half-written");
    Refusal::new(Rule::CutShort, change.path.display(), reason, "Run the command again.")
}

/// Finishes what earlier calls left undone, and says what a person should know of that. A stage
/// that cannot be finished stays for the next call, and stands in nobody's way.
pub(crate) fn recover(project: &Project) -> Vec<String> {
    let stages = match store(project).unattended() {
        Ok(stages) => stages,
        Err(error) => {
            return vec![format!("earlier commands' changes cannot be looked at: {error}")];
        }
    };
    let notice = |stage: Stage| {
        let dir = stage.dir().to_owned();
        match take_over(project, stage) {
            Ok(settled) => settled.held.map(|Held { id, .. }| {
                format!(
                    "an earlier command left changes that were held; see `shepherd held show {id}`"
                )
            }),
            Err(error) => Some(format!(
                "an earlier command's changes are still waiting in {}: {error:#}; clear the \
                 cause, or remove that folder to give them up",
                dir.display()
            )),
        }
    };
    stages.into_iter().filter_map(notice).collect()
}

fn take_over(project: &Project, stage: Stage) -> Result<Settled> {
    let _guard = SignalGuard::raise();
    shepherd_project::end_glance();
    if let Some(journal) = stage.sidecar::<Journal>(JOURNAL)? {
        let _lock = store(project).lock()?;
        return journal.resume(project, stage);
    }
    if stage.is_live()? {
        return Ok(Settled::default());
    }
    let (case, doubt) = match stage.sidecar::<Case>(ENDED)? {
        None => (stage.sidecar(STARTED)?, Some("the command did not run to its end")),
        ended => (ended, None),
    };
    // The case is written before the command starts, so without one nothing ran.
    let Some(case) = case else { return Ok(stage.remove().map(|()| Settled::default())?) };
    let tree = match project.work_tree(&project.locate_tree(&case.tree)) {
        Err(_) if stage.is_blank()? => return Ok(stage.remove().map(|()| Settled::default())?),
        tree => tree?,
    };
    let doubt = doubt.or(stage.release_reserve()?.then_some(DISK_FULL));
    settle(stage, &Bounds::new(&tree, &case.terms)?, false, doubt)
}

pub(crate) const DISK_FULL: &str = "the disk filled up";

/// Refuses a check while a process that a staged command left runs in this work tree. That process
/// still sees the command's view, and a build daemon would answer the check from there.
pub(crate) fn require_none_lingering(project: &Project) -> Refusable<()> {
    let stages = store(project).lingering::<Case>(&[ENDED, STARTED]);
    let mut here =
        stages.iter().filter(|it| project.locate_tree(&it.sidecar.tree) == project.root());
    let Some(Lingering { sidecar: Case { terms, .. }, keeper }) = here.next() else {
        return Ok(());
    };
    let processes = children_of(*keeper, &KEEPER_NAME.to_string_lossy());
    let named: Vec<_> =
        processes.iter().map(|it| format!("{} (process {})", it.name, it.pid)).collect();
    let what = if named.is_empty() { "a process".to_owned() } else { named.join(", ") };
    let command: String = terms.text.lines().next().unwrap_or_default().chars().take(200).collect();
    let reason = format!(
        "the staged command `{command}` left {what} running, which still sees the files as that \
         command did"
    );
    let remedy = "Stop it, and ask for the check again. To keep a server running, the user can list \
        its command in `[shell] audit_only`.";
    Err(Refusal::new(Rule::StagedProcessRunning, "the check", reason, remedy).into())
}

/// Starts a process that calls [`settle_late`]. If it fails or is killed, the next call does its
/// work.
pub(crate) fn watch(project: &Project, id: &str) {
    let Ok(program) = std::env::current_exe() else { return };
    let mut watcher = Command::new(program);
    watcher.args(["exec", "--settle", id]).current_dir(project.root()).process_group(0);
    let _ = watcher.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
}

/// Waits for the processes that a command left running, and judges what they wrote.
pub fn settle_late(project: &Project, id: &str) -> Result<()> {
    let stage = store(project).wait_for(id).context("cannot wait for the stage")?;
    stage.map_or(Ok(()), |stage| take_over(project, stage).map(drop))
}
