//! Tool calls that run in place. What each may change is kept when it begins, and compared when it
//! returns. A call that never returns, as when the user declines it, has changed nothing, unless its
//! file holds exactly what it meant to write: then only the hook after it was lost.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use shepherd_policy::{Actor, Session};
use shepherd_project::Project;
use shepherd_project::ledger::Timestamp;
use shepherd_sandbox::path_format;

use super::archive::{Archive, CALLS, Content, hash, in_folder, key};
use super::changes::{Observed, is_recordable, recorded_since};
use super::committed::head_of;
use super::comparison::{Baseline, Overwrite};
use super::history::{Entry, History, Step, author_of};
use super::strangers::Strangers;
use super::upkeep;
use super::version::Version;

/// The name of one call: its agent's key, a hyphen, and its own.
pub(crate) struct CallId(String);

impl CallId {
    /// `child` and `call` are the host's ids.
    pub(crate) fn new(session: &Session, child: Option<&str>, call: &str) -> Self {
        Self(format!("{}-{}", agent_key(session, child), key(&[call.as_bytes()])))
    }
}

fn agent_key(session: &Session, child: Option<&str>) -> String {
    key(&[session.harness.as_str(), &session.id, child.unwrap_or_default()].map(str::as_bytes))
}

/// A file that an editing tool is about to write.
pub(crate) struct Target<'a> {
    pub(crate) tree: &'a Project,
    pub(crate) path: &'a Path,
    /// The text that it will find once, and the text to put there, if the edit is of that kind.
    pub(crate) replacements: Vec<[String; 2]>,
    /// The whole text that it will write, if the edit is of that kind.
    pub(crate) text: Option<&'a str>,
    /// The user is being asked whether it may overwrite others' lines.
    pub(crate) is_asked: bool,
}

/// A call that has begun.
#[derive(Serialize, Deserialize)]
pub(super) struct Begun {
    pub(super) author: Actor,
    pub(super) since: Timestamp,
    pub(super) files: Vec<Awaited>,
    /// For a command, its work tree as it was.
    pub(super) baseline: Option<Baseline>,
}

/// A work tree, as [`Project::tree_id`] names it.
#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct Tree(#[serde(with = "path_format")] PathBuf);

#[derive(Serialize, Deserialize)]
pub(super) struct Awaited {
    pub(super) tree: Tree,
    #[serde(with = "path_format")]
    pub(super) path: PathBuf,
    pub(super) before: Content,
    replacements: Vec<[String; 2]>,
    /// The hash of [`Target::text`].
    text: Option<String>,
    is_asked: bool,
}

impl Tree {
    pub(super) fn of(tree: &Project) -> Self {
        Self(tree.tree_id(tree.root()))
    }

    fn with<T>(&self, project: &Project, work: impl FnOnce(&Project) -> Result<T>) -> Result<T> {
        project.in_tree(&project.locate_tree(&self.0), work)
    }
}

/// Keeps the files that an editing tool is about to write.
pub(crate) fn begin_edit(
    project: &Project,
    id: &CallId,
    actor: &Actor,
    targets: Vec<Target>,
) -> Result<()> {
    let (archive, mut files) = (Archive::write(project)?, Vec::new());
    let since = Timestamp::now();
    for Target { tree, path, replacements, text, is_asked } in
        targets.into_iter().filter(|it| is_recordable(it.path))
    {
        let before = archive.keep_file(&tree.root().join(path))?;
        files.push(Awaited {
            tree: Tree::of(tree),
            path: path.into(),
            before,
            replacements,
            text: text.map(|text| hash(text.as_bytes())),
            is_asked,
        });
    }
    Begun { author: author_of(actor), since, files, baseline: None }.store(&archive, id)
}

/// Records what a call has changed. `took` is how long it ran, if the host says, which leaves out
/// the wait for the user's consent. With `strangers`, this also gives the lines of theirs that a
/// command took.
pub(crate) fn finish(
    project: &Project,
    id: &CallId,
    took: Option<Duration>,
    strangers: Option<&Strangers>,
) -> Result<Vec<Overwrite>> {
    let file = Archive::read(project).path(CALLS).join(&id.0);
    let Some(begun) = Begun::read(&file) else { return Ok(Vec::new()) };
    let finished = match &begun.baseline {
        Some(baseline) => baseline
            .tree
            .with(project, |tree| begun.finish_command(tree, baseline, took, strangers)),
        None => begun.finish_edit(project).map(|()| Vec::new()),
    };
    fs::remove_file(file).ok();
    finished
}

/// Does what [`finish`] does if an edit has begun under this name, and otherwise gives none.
pub(crate) fn finish_edit(project: &Project, id: &CallId) -> Option<Result<()>> {
    let file = Archive::read(project).path(CALLS).join(&id.0);
    let finished = Begun::read(&file).filter(|it| it.baseline.is_none())?.finish_edit(project);
    fs::remove_file(file).ok();
    Some(finished)
}

/// Closes an agent's calls that never returned, once it has none outstanding.
pub(crate) fn close_calls(project: &Project, session: &Session, child: Option<&str>) -> Result<()> {
    let (archive, agent) = (Archive::read(project), agent_key(session, child));
    let mut closed = Ok(());
    for name in archive.names(CALLS).iter().filter(|name| name.starts_with(&agent)) {
        let file = archive.path(CALLS).join(name);
        closed = closed.and(Begun::read(&file).map_or(Ok(()), |begun| begun.close(project)));
        fs::remove_file(file).ok();
    }
    closed
}

impl Begun {
    pub(super) fn store(&self, archive: &Archive, id: &CallId) -> Result<()> {
        let (file, json) = (archive.path(CALLS).join(&id.0), serde_json::to_vec(self)?);
        Ok(in_folder(&file, || fs::write(&file, &json))?)
    }

    pub(super) fn read(file: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(file).ok()?).ok()
    }

    pub(super) fn objects(&self) -> impl Iterator<Item = &str> {
        let listed = self.baseline.iter().flat_map(|it| it.listing.objects());
        self.files.iter().filter_map(|file| file.before.object()).chain(listed)
    }

    fn finish_edit(&self, project: &Project) -> Result<()> {
        let mut archive = Archive::write(project)?;
        for file in &self.files {
            file.tree.with(project, |tree| self.finish_file(&archive, tree, file))?;
        }
        upkeep::trim_if_due(&mut archive, project)
    }

    fn finish_file(&self, archive: &Archive, tree: &Project, file: &Awaited) -> Result<()> {
        let after = archive.keep_file(&tree.root().join(&file.path))?;
        if after == file.before {
            return Ok(());
        }
        let (history, head) = (History::of(archive, tree, &file.path)?, head_of(tree, &file.path));
        let observed = |after| {
            let (path, head, before) = (file.path.clone(), head.clone(), file.before.clone());
            Observed { path, head, before, after, uncertain: false }
        };
        // If nothing is left to record, another agent's simultaneous edit was recorded with this
        // one's text in it. Then work out this edit's own result.
        let separated = || archive.keep(&file.expected(archive, &after)?).ok().map(observed);
        let Some(change) =
            observed(after.clone()).unaccounted(archive, &history, self.since).or_else(separated)
        else {
            return Ok(());
        };
        self.push(archive, tree, history, file, change)
    }

    /// Records those of its edits that were made though nothing said so.
    fn close(&self, project: &Project) -> Result<()> {
        for file in &self.files {
            // Most were declined or have failed, and need no lock.
            let is_untouched = |tree: &Project| {
                Ok(Content::of(&Version::at(&tree.root().join(&file.path))?) == file.before)
            };
            if !file.tree.with(project, is_untouched).unwrap_or(true) {
                file.tree.with(project, |tree| self.close_file(tree, file))?;
            }
        }
        Ok(())
    }

    fn close_file(&self, tree: &Project, file: &Awaited) -> Result<()> {
        let archive = Archive::write(tree)?;
        let history = History::of(&archive, tree, &file.path)?;
        let later = recorded_since(&history, self.since);
        let now = archive.keep_file(&tree.root().join(&file.path))?;
        let mut seen = later.iter().filter_map(|(before, _)| before.clone()).chain([now]);
        let is_news = |it: &Content| *it != file.before && later.iter().all(|(_, left)| left != it);
        let Some(after) = seen.find(|it| is_news(it) && file.has_left(&archive, it)) else {
            return Ok(());
        };
        let (path, head, before) =
            (file.path.clone(), head_of(tree, &file.path), file.before.clone());
        let change = Observed { path, head, before, after, uncertain: false };
        self.push(&archive, tree, history, file, change)
    }

    fn push(
        &self,
        archive: &Archive,
        tree: &Project,
        history: History,
        file: &Awaited,
        change: Observed,
    ) -> Result<()> {
        if file.is_asked {
            let (author, tree, path) =
                (self.author.clone(), file.tree.0.clone(), file.path.clone());
            let (at, head) = (Timestamp::now(), change.head.clone());
            history.push(archive, &Entry { author, tree, path, at, head, step: Step::Consent })?;
        }
        change.push(archive, tree, history, &self.author)
    }
}

impl Awaited {
    /// Whether `content` is exactly what this edit would leave.
    fn has_left(&self, archive: &Archive, content: &Content) -> bool {
        match &self.text {
            Some(text) => content.object() == Some(text),
            None => self.expected(archive, content).is_some_and(|it| Content::of(&it) == *content),
        }
    }

    /// The file with this edit alone, if `after` shows that it was made.
    fn expected(&self, archive: &Archive, after: &Content) -> Option<Version> {
        let Version::File { bytes, executable } = archive.load(&self.before)? else { return None };
        let (mut text, after) = (String::from_utf8(bytes).ok()?, archive.load(after)?);
        let after = str::from_utf8(after.bytes()).ok().filter(|_| !self.replacements.is_empty())?;
        for [old, new] in &self.replacements {
            (text.matches(old).count() == 1 && after.contains(new)).then_some(())?;
            text = text.replacen(old, new, 1);
        }
        Some(Version::File { bytes: text.into_bytes(), executable })
    }
}
