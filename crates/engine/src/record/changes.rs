//! Adding an agent's changes to the record, apart from what others recorded in the meantime.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use shepherd_policy::{Actor, Refusable, Refusal};
use shepherd_project::Project;
use shepherd_project::layout::STATE;
use shepherd_project::ledger::Timestamp;

use super::archive::{Archive, Content};
use super::bulk;
use super::committed::head_of;
use super::history::{Census, Entry, History, Step, author_of};
use super::patch::Patch;
use super::replay::{Depth, replay_to_now};
use super::strangers::Strangers;
use super::undo::write_draft;
use super::upkeep;
use super::version::Version;

/// A history that has grown past this many bytes is woven into a checkpoint, since every edit of
/// its file reads it.
const LONGEST_HISTORY: u64 = 32 << 10;

/// A file that a command changed, with where each version can be read. None means that it is absent.
#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
pub(crate) struct Versions {
    /// Relative to the work tree.
    #[serde(with = "shepherd_sandbox::path_format")]
    pub(crate) path: PathBuf,
    pub(crate) before: Option<PathBuf>,
    pub(crate) after: Option<PathBuf>,
}

/// A file at the start and at the end of a tool call.
pub(super) struct Observed {
    pub(super) path: PathBuf,
    pub(super) head: Option<String>,
    pub(super) before: Content,
    pub(super) after: Content,
    pub(super) uncertain: bool,
}

/// Whether the record covers `path`, which is relative to a work tree.
pub(super) fn is_recordable(path: &Path) -> bool {
    path.is_relative() && !path.starts_with(STATE) && !path.iter().any(|name| name == ".git")
}

/// Where the file stood at the start and the end of each change that was recorded after `since`.
/// A checkpoint no longer has the start.
pub(super) fn recorded_since(
    history: &History,
    since: Timestamp,
) -> Vec<(Option<Content>, Content)> {
    let later = history.entries().rev().take_while(|entry| entry.at > since);
    let mut found: Vec<_> = later
        .filter_map(|entry| match entry.step {
            Step::Left(after) => Some((None, after)),
            step => step.contents().map(|[before, after]| (Some(before.clone()), after.clone())),
        })
        .collect();
    found.reverse();
    found
}

/// When `path` was last seen to change, if that change and every other after `since` is certainly
/// the work of an author whom `is_other` accepts.
pub(crate) fn last_change_by_others(
    tree: &Project,
    path: &Path,
    since: Timestamp,
    is_other: impl Fn(&Actor) -> bool,
) -> Option<Timestamp> {
    let history = History::of(&Archive::read(tree), tree, path).ok()?;
    let mut entries = history.entries().rev();
    let last = entries.next()?;
    let is_theirs = |entry: &Entry| {
        matches!(entry.step, Step::Change { uncertain: false, .. }) && is_other(&entry.author)
    };
    let mut earlier = entries.take_while(|entry| entry.at > since);
    (is_theirs(&last) && earlier.all(|entry| is_theirs(&entry))).then_some(last.at)
}

/// How many lines differ between two versions.
fn distance(archive: &Archive, one: &Content, other: &Content) -> usize {
    let sides = [one, other].map(|content| archive.load(content).unwrap_or(Version::Absent));
    let (added, removed) = Patch::new(sides, 0).counts();
    added + removed
}

/// Writes to `copy` what the last change to `path` since `since` left there, and says whether there
/// is such a file.
pub(crate) fn copy_latest(
    tree: &Project,
    path: &Path,
    since: Timestamp,
    copy: &Path,
) -> Result<bool> {
    let archive = Archive::read(tree);
    let latest = recorded_since(&History::of(&archive, tree, path)?, since).pop();
    match latest.and_then(|(_, after)| archive.load(&after)) {
        Some(version @ (Version::File { .. } | Version::Link(_))) => {
            Ok(write_draft(copy, &version, &tree.root().join(path)).map(|()| true)?)
        }
        _ => Ok(false),
    }
}

impl Observed {
    /// The part of this change that no entry since `since` accounts for, if there is one.
    pub(super) fn unaccounted(
        self,
        archive: &Archive,
        history: &History,
        since: Timestamp,
    ) -> Option<Self> {
        let (mut gaps, mut from) = (Vec::new(), self.before);
        for (before, after) in recorded_since(history, since) {
            if let Some(before) = before.filter(|before| *before != from) {
                // A command that began earlier and saw this change made has recorded both as its own.
                let is_within =
                    distance(archive, &from, &after) < distance(archive, &before, &after);
                gaps.push((from, if is_within { after.clone() } else { before }));
            }
            from = after;
        }
        gaps.push((from, self.after));
        gaps.retain(|(before, after)| before != after);
        let (before, after) = gaps.pop()?;
        Some(Self { before, after, uncertain: self.uncertain || !gaps.is_empty(), ..self })
    }

    /// Adds it to `history` as `author`'s change. An entry that comes out of order does no harm,
    /// since a replay takes what lies between entries for nobody's, and such marks cancel out.
    pub(super) fn push(
        self,
        archive: &Archive,
        tree: &Project,
        history: History,
        author: &Actor,
    ) -> Result<()> {
        let Self { path, head, before, after, uncertain } = self;
        let (author, step) = (author_of(author), Step::Change { before, after, uncertain });
        let entry = Entry {
            author,
            tree: tree.tree_id(tree.root()),
            path,
            at: Timestamp::now(),
            head,
            step,
        };
        if history.push(archive, &entry)? > LONGEST_HISTORY.max(2 * history.checkpoint_length()) {
            let history = History::named(archive, history.name)?;
            for file in replay_to_now(archive, tree, vec![history], Depth::Marks)? {
                file.checkpoint(archive, tree)?;
            }
        }
        Ok(())
    }
}

/// Records the changes of a command that started at `since`. A person's are not recorded. It does no
/// harm to record a change that then fails to land: the next replay sees it taken back.
pub(crate) fn record<'f>(
    tree: &Project,
    actor: &Actor,
    since: Timestamp,
    files: impl IntoIterator<Item = &'f Versions>,
) -> Result<()> {
    let mut files: Vec<_> = files.into_iter().filter(|it| is_recordable(&it.path)).collect();
    if files.is_empty() || actor.session.is_none() || !tree.config()?.log.changes {
        return Ok(());
    }
    let mut archive = Archive::write(tree)?;
    if files.len() >= bulk::MANY {
        files = bulk::record(&mut archive, tree, actor, since, files)?;
    }
    let keep = |file: &Option<PathBuf>| {
        file.as_ref().map_or(Ok(Content::Absent), |it| archive.keep_file(it))
    };
    let mut heads = HashMap::new();
    for Versions { path, before, after } in files {
        let head = heads.entry(path.parent()).or_insert_with(|| head_of(tree, path)).clone();
        let (before, after) = (keep(before)?, keep(after)?);
        let history = History::of(&archive, tree, path)?;
        let change = Observed { path: path.clone(), head, before, after, uncertain: false };
        if let Some(change) = change.unaccounted(&archive, &history, since) {
            change.push(&archive, tree, history, actor)?;
        }
    }
    upkeep::trim_if_due(&mut archive, tree)
}

impl Strangers<'_> {
    /// Those of `files` in whose history a stranger may be, so that they need to be judged.
    pub(crate) fn may_be_in<'f>(&self, tree: &Project, files: &'f [Versions]) -> Vec<&'f Versions> {
        let take = || Census::take(&Archive::read(tree), tree, |pack| self.made(pack)).ok();
        let census = (files.len() >= bulk::MANY).then(take).flatten();
        files.iter().filter(|file| census.as_ref().is_none_or(|it| it.has(&file.path))).collect()
    }

    /// Judges what a command that started at `since` has done, or is about to do, to one file.
    pub(crate) fn check_change(
        &self,
        tree: &Project,
        since: Timestamp,
        file: &Versions,
    ) -> Refusable<Option<Refusal>> {
        let read =
            |file: &Option<PathBuf>| file.as_deref().map_or(Ok(Version::Absent), Version::at);
        self.check(tree, &file.path, |archive, history| {
            let latest =
                recorded_since(history, since).pop().and_then(|(_, after)| archive.load(&after));
            Ok([latest.map_or_else(|| read(&file.before), Ok)?, read(&file.after)?])
        })
    }
}
