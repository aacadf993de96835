//! Following a run whose work tree has been moved. The ledger and git both hold its old path.

use std::ffi::OsStr;

use anyhow::Result;
use shepherd_project::layout::LANES;
use shepherd_project::ledger::runs::RunHead;
use shepherd_project::{Project, resolve};

use crate::runs::lane::git;
use crate::runs::layout::Layout;
use crate::runs::run::Run;

/// The open run whose own work tree is gone, and whose lanes or target branch this one has.
pub(crate) fn moved_here(project: &Project) -> Result<Option<RunHead>> {
    let ledger = project.ledger()?;
    // A link may have been left at the old path.
    let has_left =
        |head: &RunHead| Project::at(&head.tree).is_none() || resolve(&head.tree) != head.tree;
    for head in ledger.open_runs()?.into_iter().filter(has_left) {
        let target = ledger.run(&head.name)?.map(|(_, body)| body.target);
        if project.root().join(LANES).join(&head.name).exists() || project.branch() == target {
            return Ok(Some(head));
        }
    }
    Ok(None)
}

/// Points git and the ledger at this work tree, if the run `name` has moved to it.
pub(crate) fn follow(project: &Project, name: &str) -> Result<()> {
    let ledger = project.ledger()?;
    let moved = moved_here(project)?.filter(|head| head.name == name);
    let (Some(old), Some((_, body))) = (moved, ledger.run(name)?) else { return Ok(()) };
    let root = project.root();
    for tree in body.lanes.keys().map(|lane| Layout(name).tree(root, lane)) {
        if tree.join(".git").is_file() {
            git(project, [OsStr::new("worktree"), "repair".as_ref(), tree.as_ref()])?;
        }
    }
    ledger.transaction(|| {
        for mut attempt in ledger.all_attempts()? {
            if let Ok(rest) = attempt.tree.strip_prefix(&old.tree) {
                attempt.tree = root.iter().chain(rest).collect();
                ledger.save_attempt(&mut attempt)?;
            }
        }
        let mut run = Run::new(project, RunHead { tree: root.to_owned(), ..old }, body)?;
        run.update(|head, _| head.tree = root.to_owned())?;
        // Its agents were given the old paths.
        run.release(|_| true)
    })
}
