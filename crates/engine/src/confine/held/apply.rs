//! Letting a set land.

use std::path::PathBuf;

use shepherd_policy::{Refusable, Refusal, Rule, ensure};
use shepherd_project::Project;
use shepherd_sandbox::{Kind, Shield};

use super::{Held, Item, find, is_only_a_folder, new_ids, real_stamp};
use crate::confine::journal::{Journal, store};
use crate::confine::judge::Fate;
use crate::confine::shared::{in_use, is_in_use};

/// What came of applying a set.
#[derive(Debug)]
pub struct Applied {
    /// The files that were written or deleted.
    pub paths: Vec<PathBuf>,
    /// What could not land, and is still held.
    pub held: Option<Held>,
    /// Others' versions that were overwritten, which are kept in turn.
    pub replaced: Option<Held>,
}

/// Lands a set. Without `force`, it is refused whole if any of its paths has changed since.
pub fn apply(project: &Project, id: &str, force: bool) -> Refusable<Applied> {
    let (_shield, _lock) = (Shield::raise(), store(project).lock()?);
    let held = find(project, id)?;
    ensure!(
        project.work_tree(&held.tree).is_ok(),
        "its work tree, {}, is gone; `shepherd held show {id}` prints the changes",
        held.tree.display()
    );
    let mut steps = Vec::new();
    for Item { mut change, refusal, .. } in held.items {
        let was_in_use = refusal.is_some_and(|refusal| refusal.rule() == in_use(&change).rule());
        if was_in_use && !force && is_in_use(&held.tree, &change) {
            let remedy = format!("Stop that process, or run `shepherd held apply {id} --force`.");
            return Err(in_use(&change).with_remedy(remedy).into());
        }
        let now = real_stamp(&held.tree, &change.path)?;
        let moved_on = now != change.before
            && now.map_or(change.after.is_some(), |now| {
                now.kind != Kind::Folder || !is_only_a_folder(&change)
            });
        if moved_on && !force {
            let (reason, forced) = match now {
                Some(_) => ("it has changed since this was held", "overwrites it and keeps a copy"),
                None => ("it has been deleted since this was held", "brings it back"),
            };
            let remedy = format!(
                "Compare with `shepherd held show {id}`; `shepherd held apply {id} --force` \
                 {forced}."
            );
            return Err(Refusal::new(
                Rule::ChangedMeanwhile,
                change.path.display(),
                reason,
                remedy,
            )
            .into());
        }
        let fate = if moved_on || change.raced { Fate::Replace } else { Fate::Land };
        change.before = now;
        steps.push((change, fate));
    }
    let journal = Journal {
        tree: held.tree,
        actor: project.caller()?,
        command: format!("shepherd held apply {id}"),
        steps,
        live: false,
        applies: Some(held.id),
        ids: new_ids()?,
        days: project.config()?.shell.held_days,
    };
    let settled = journal.commit(project, store(project).create()?)?;
    Ok(Applied { paths: settled.landed, held: settled.held, replaced: settled.replaced })
}
