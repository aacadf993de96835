//! Whose uncommitted lines an agent must leave alone.
//!
//! Lines belong to the child that wrote them while it is at work, and then to its session while that
//! host runs. An agent's own ancestors and descendants are not strangers to it.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::Result;
use shepherd_policy::judge::{self, OverwriteFacts, Owner};
use shepherd_policy::{Actor, Refusable, Refusal};
use shepherd_project::Project;
use shepherd_project::ledger::Timestamp;

use super::archive::{Archive, tree_key};
use super::history::{History, author_of, names_in, session_folder};
use super::pack::Pack;
use super::replay::{Depth, replay, replay_to_now};
use super::version::Version;
use super::weave::Choice;
use crate::authority::Agent;

/// A file in which a stranger has an uncommitted change: lines, a mode, or the file's being there.
#[derive(Debug, Clone)]
pub(crate) struct Uncommitted {
    /// Relative to the work tree.
    pub(crate) path: PathBuf,
    pub(crate) owner: Owner,
}

/// The owner of an author's lines, for those that were written after some moment.
pub(super) type Ownership = Option<(Owner, Timestamp)>;

/// The strangers of one agent, as they are now. A person has none.
///
/// Asking starts no process, unless HEAD has moved since a stranger's lines were last looked at.
pub(crate) struct Strangers<'a> {
    pub(super) project: &'a Project,
    pub(super) agent: &'a Agent,
    known: RefCell<Vec<(Actor, Ownership)>>,
}

impl<'a> Strangers<'a> {
    pub(crate) fn of(project: &'a Project, agent: &'a Agent) -> Self {
        Self { project, agent, known: RefCell::default() }
    }

    /// Whether any has an uncommitted change in `tree`.
    pub(crate) fn have_work(&self, tree: &Project) -> Result<bool> {
        Ok(self.visit(tree, |_| ControlFlow::Break(()))?.is_break())
    }

    /// Each file of `tree` in which any has an uncommitted change, once for each owner.
    pub(crate) fn work(&self, tree: &Project) -> Result<Vec<Uncommitted>> {
        let mut found = Vec::new();
        let _ = self.visit(tree, |work| {
            found.push(work);
            ControlFlow::Continue(())
        })?;
        found.sort_by(|a, b| (&a.path, &a.owner.name).cmp(&(&b.path, &b.owner.name)));
        found.dedup_by(|a, b| a.path == b.path && a.owner == b.owner);
        Ok(found)
    }

    fn visit(
        &self,
        tree: &Project,
        mut visit: impl FnMut(Uncommitted) -> ControlFlow<()>,
    ) -> Result<ControlFlow<()>> {
        let mut names = self.histories_to_look_at(tree)?.into_iter().peekable();
        // Start with a batch of one, which usually settles `have_work`. Later batches are larger,
        // to save calls of git.
        let mut batch = 1;
        while names.peek().is_some() {
            let (archive, mut histories) = (Archive::write(tree)?, Vec::new());
            for name in names.by_ref() {
                let history = History::named(&archive, name)?;
                if self.are_in(&history)? {
                    histories.push(history);
                }
                if histories.len() == batch {
                    break;
                }
            }
            let files = replay_to_now(&archive, tree, histories, Depth::Marks)?;
            files.iter().for_each(|file| file.checkpoint_if_slow(&archive, tree));
            for file in &files {
                for author in file.weave.authors() {
                    let Some((owner, since)) = self.owner(author)? else { continue };
                    let last = file
                        .weave
                        .choose(&Choice::Authors(vec![author.clone()]))
                        .last_uncommitted();
                    if last > Some(since)
                        && visit(Uncommitted { path: file.path.clone(), owner }).is_break()
                    {
                        return Ok(ControlFlow::Break(()));
                    }
                }
            }
            batch = 1000;
        }
        Ok(ControlFlow::Continue(()))
    }

    /// The histories of the other open sessions and, for a child, those of its own; and those in
    /// strangers' packs.
    fn histories_to_look_at(&self, tree: &Project) -> Result<Vec<String>> {
        let actor = &self.agent.actor;
        if actor.session.is_none() || !self.project.config()?.log.changes {
            return Ok(Vec::new());
        }
        let mut sessions = self.project.ledger()?.open_sessions()?;
        sessions.retain(|it| {
            Some(&it.session) != actor.session.as_ref() || !self.agent.authority.is_main
        });
        let (archive, tree, mut names) = (Archive::read(tree), tree_key(tree), Vec::new());
        for pack in archive.packs_of(&tree)? {
            if self.made(pack)? {
                names.extend(names_in(pack)?);
            }
        }
        let listed = sessions.iter().map(|it| archive.names(session_folder(&tree, &it.session)));
        names.extend(listed.flatten());
        names.sort_unstable();
        names.dedup();
        Ok(names)
    }

    /// Whether a stranger made the changes in `pack`.
    pub(super) fn made(&self, pack: &Pack) -> Result<bool> {
        pack.author()?.map_or(Ok(false), |author| Ok(self.owner(&author)?.is_some()))
    }

    fn are_in(&self, history: &History) -> Result<bool> {
        for author in history.authors() {
            if self.owner(&author)?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(super) fn owner(&self, author: &Actor) -> Result<Ownership> {
        if let Some((_, known)) = self.known.borrow().iter().find(|(known, _)| known == author) {
            return Ok(known.clone());
        }
        let owner = self.look_up_owner(author)?;
        self.known.borrow_mut().push((author.clone(), owner.clone()));
        Ok(owner)
    }

    fn look_up_owner(&self, author: &Actor) -> Result<Ownership> {
        let (Some(session), Some(own)) = (&author.session, &self.agent.actor.session) else {
            return Ok(None);
        };
        let is_ancestor = author.dispatch.is_none_or(|id| self.agent.lineage.contains(&id));
        if session == own && (self.agent.authority.is_main || is_ancestor) {
            return Ok(None);
        }
        let ledger = self.project.ledger()?;
        let record = ledger.open_session(session)?;
        let since = record.as_ref().and_then(|record| record.released).unwrap_or_default();
        let child = author.dispatch.map(|id| ledger.dispatch(id)).transpose()?.flatten();
        if let Some(child) = child.filter(|child| ledger.is_at_work(child)) {
            let lineage = crate::authority::lineage(self.project, &child)?;
            let is_descendant = self.agent.actor.dispatch.is_some_and(|own| lineage.contains(&own));
            let owner = Owner { name: child.id.to_string(), actor: child.actor() };
            return Ok((!is_descendant).then_some((owner, since)));
        }
        let running = record.filter(|record| session != own && ledger.is_running(record));
        let actor = Actor { session: Some(session.clone()), ..Actor::default() };
        Ok(running.map(|record| (Owner { name: record.id(), actor }, since)))
    }

    /// Judges a write that is about to turn `path` of `tree` into what `after` makes of it.
    pub(crate) fn check_write(
        &self,
        tree: &Project,
        path: &Path,
        after: impl FnOnce(&Version) -> std::io::Result<Version>,
    ) -> Refusable<Option<Refusal>> {
        self.check(tree, path, |_, _| {
            let before = Version::in_tree(tree.root(), path)?;
            Ok(after(&before).map(|after| [before, after])?)
        })
    }

    /// Judges a write to `path` of `tree` by whose lines it takes; see [`judge::overwrite`].
    ///
    /// `versions` gives the file before and after, and is called only if a stranger is in its history.
    pub(super) fn check(
        &self,
        tree: &Project,
        path: &Path,
        versions: impl FnOnce(&Archive, &History) -> Result<[Version; 2]>,
    ) -> Refusable<Option<Refusal>> {
        let is_recorded = self.project.config()?.log.changes;
        if !is_recorded || !self.are_in(&History::of(&Archive::read(tree), tree, path)?)? {
            return Ok(None);
        }
        let archive = Archive::write(tree)?;
        let history = History::of(&archive, tree, path)?;
        let [before, after] = versions(&archive, &history)?;
        let woven = replay(&archive, tree, vec![history], Depth::Marks, |_| Ok(before.clone()))?;
        let Some(file) = woven.first() else { return Ok(None) };
        file.checkpoint_if_slow(&archive, tree);
        let (author, mut lost) = (author_of(&self.agent.actor), Vec::new());
        for (line, writer, at) in file.weave.overwritten(&after, &author) {
            lost.extend(
                self.owner(writer)?.filter(|(_, since)| at > *since).map(|it| (line, it.0)),
            );
        }
        let (path, has_consent) =
            (self.agent.shown(&tree.root().join(path)), file.has_consent(&author));
        Ok(judge::overwrite(
            &self.agent.authority,
            &OverwriteFacts { path: &path, lost: &lost, has_consent },
        )?)
    }
}
