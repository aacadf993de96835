//! The uncommitted changes in a work tree, by agent.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;
use shepherd_policy::{Actor, RepoPath};
use shepherd_project::Project;

use super::archive::Archive;
use super::committed::{Committed, head_of};
use super::history::History;
use super::patch::Patch;
use super::replay::{Depth, Woven, replay_to_now};
use super::roster::{Roster, Who};
use super::version::Version;
use super::weave::{Choice, Weave};

/// The recorded files of one work tree. Reading them changes nothing.
pub struct Work<'a> {
    pub(super) tree: &'a Project,
    pub(super) roster: &'a Roster,
    pub(super) files: Vec<Woven>,
}

/// One agent's own changes, without its children's.
#[derive(Serialize)]
pub struct AgentWork {
    /// Its id.
    pub agent: String,
    /// Its host or type, and its first prompt or description.
    pub description: String,
    /// The files that it has changed.
    pub files: Vec<FileChange>,
}

/// What some agents have done to one file.
#[derive(Serialize)]
pub struct FileChange {
    /// Relative to the work tree.
    #[serde(serialize_with = "as_text")]
    pub path: PathBuf,
    /// `create`, `modify` or `delete`.
    pub action: &'static str,
    /// How many lines it adds.
    pub added: usize,
    /// How many it removes.
    pub removed: usize,
    /// Whether it has no lines.
    pub binary: bool,
    /// False if it is too large for its content to have been kept.
    pub kept: bool,
    /// Whether another's work overlapped, so that part of it may be theirs.
    pub uncertain: bool,
    /// Whether `[guard] protect` covers it.
    pub protected: bool,
    #[serde(skip)]
    patch: Patch,
}

/// One uncommitted line.
#[derive(Serialize)]
pub struct Blamed {
    /// Its number.
    pub line: usize,
    /// The agent that wrote it; none for a person.
    pub agent: Option<String>,
    /// Whether it may be another's.
    pub uncertain: bool,
    /// Its text; none for a file that has no lines.
    pub text: Option<String>,
}

fn as_text<S: serde::Serializer>(path: &Path, to: S) -> Result<S::Ok, S::Error> {
    to.collect_str(&path.display())
}

impl FileChange {
    /// The change as `git apply` takes it.
    pub fn patch(&self, tree: &Project) -> Result<Vec<u8>> {
        self.patch.write(tree, &self.path)
    }

    /// Only its hunks, as text to show.
    pub fn hunks(&self) -> String {
        String::from_utf8_lossy(&self.patch.hunks()).into_owned()
    }
}

impl<'a> Work<'a> {
    /// The files that `who`, or else anybody, has changed at or beneath `paths`, or else anywhere.
    pub fn read(
        tree: &'a Project,
        roster: &'a Roster,
        who: Option<&Who>,
        paths: &[PathBuf],
    ) -> Result<Self> {
        Self::from_archive(&Archive::read(tree), tree, roster, who, paths)
    }

    pub(super) fn from_archive(
        archive: &Archive,
        tree: &'a Project,
        roster: &'a Roster,
        who: Option<&Who>,
        paths: &[PathBuf],
    ) -> Result<Self> {
        let mut histories = History::all(archive, tree)?;
        histories.retain(|history| {
            let is_by = |who| {
                matches!(who, &Who::Undo(_))
                    || history.authors().iter().any(|it| roster.covers(who, it))
            };
            let is_within = || {
                history
                    .entries()
                    .next()
                    .is_some_and(|it| paths.iter().any(|path| it.path.starts_with(path)))
            };
            who.is_none_or(is_by) && (paths.is_empty() || is_within())
        });
        Ok(Self { tree, roster, files: replay_to_now(archive, tree, histories, Depth::Commit)? })
    }

    pub(super) fn choice(&self, file: &Woven, agents: &[Who]) -> Choice {
        if let [Who::Undo(number)] = agents {
            return Choice::Undo(*number);
        }
        let is_chosen = |author: &&Actor| agents.iter().any(|who| self.roster.covers(who, author));
        Choice::Authors(file.weave.authors().into_iter().filter(is_chosen).cloned().collect())
    }

    /// The changes of `who` and its descendants.
    pub fn changes(&self, who: &Who) -> Result<Vec<FileChange>> {
        let change =
            |file| self.change(file, &self.choice(file, std::slice::from_ref(who))).transpose();
        self.files.iter().filter_map(change).collect()
    }

    /// Each agent's own changes, sessions first.
    pub fn by_agent(&self) -> Result<Vec<AgentWork>> {
        let mut found = BTreeMap::new();
        for file in &self.files {
            let mut groups: BTreeMap<_, Vec<Actor>> = BTreeMap::new();
            for author in file.weave.authors() {
                groups
                    .entry(self.roster.id(author).unwrap_or_default())
                    .or_default()
                    .push(author.clone());
            }
            for (agent, authors) in groups {
                let description = self.roster.describe(&authors[0]);
                let Some(change) = self.change(file, &Choice::Authors(authors))? else { continue };
                let order =
                    (agent.starts_with(|it: char| it.is_ascii_digit()), agent.len(), agent.clone());
                found
                    .entry(order)
                    .or_insert(AgentWork { agent, description, files: Vec::new() })
                    .files
                    .push(change);
            }
        }
        Ok(found.into_values().collect())
    }

    pub(super) fn change(&self, file: &Woven, choice: &Choice) -> Result<Option<FileChange>> {
        let chosen = file.weave.choose(choice);
        if !chosen.has_changes() {
            return Ok(None);
        }
        let (sides, context) = chosen.sides();
        let action = match &sides {
            [old, new] if old == new => return Ok(None),
            [Version::Absent, _] => "create",
            [_, Version::Absent] => "delete",
            _ => "modify",
        };
        let patch = Patch::new(sides, context);
        let ((added, removed), path) = (patch.counts(), file.path.clone());
        Ok(Some(FileChange {
            protected: self.tree.config()?.guard.protect.encloses(&RepoPath::new(&path)?),
            path,
            action,
            added,
            removed,
            binary: patch.is_binary(),
            kept: patch.is_kept(),
            uncertain: chosen.is_uncertain(),
            patch,
        }))
    }
}

/// The uncommitted lines of `path`, which is relative to `tree`.
pub fn blame(tree: &Project, roster: &Roster, path: &Path) -> Result<Vec<Blamed>> {
    let archive = Archive::read(tree);
    let history = History::of(&archive, tree, path)?;
    let weave = match replay_to_now(&archive, tree, vec![history], Depth::Commit)?.pop() {
        Some(file) => file.weave,
        None => {
            let (head, mut weave) =
                (head_of(tree, path), Weave::new(&Version::in_tree(tree.root(), path)?));
            let committed = Committed::read(tree, head.as_deref().map(|head| (head, path)))?;
            weave.underlay(committed.get(head.as_deref(), path).unwrap_or(&Version::Absent));
            weave
        }
    };
    let lines = weave.blame().into_iter().zip(1..).filter_map(|((text, layer), line)| {
        let text = (text.first() != Some(&0)).then(|| String::from_utf8_lossy(text).into_owned());
        layer.map(|layer| Blamed {
            line,
            agent: roster.id(&layer.author),
            uncertain: layer.uncertain,
            text,
        })
    });
    Ok(lines.collect())
}
