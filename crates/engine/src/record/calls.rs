//! Tool calls that run in place. What each may change is kept when it begins, and compared when it
//! returns. A call that never returns, as when the user declines it, has changed nothing.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use shepherd_policy::{Actor, Refusal, Session};
use shepherd_project::Project;
use shepherd_project::ledger::Timestamp;
use shepherd_sandbox::path_format;

use super::archive::{Archive, CALLS, Content, in_folder, key};
use super::changes::{Observed, is_recordable};
use super::committed::head_of;
use super::history::{Entry, History, Step, author_of};
use super::listing::{Listing, uncommitted_paths};
use super::strangers::Strangers;
use super::upkeep;
use super::version::Version;

/// A command that has run longer than this is assumed to be a server. Otherwise it would make every
/// other command's changes uncertain.
const LONGEST_COMMAND: Duration = Duration::from_secs(10 * 60);
/// The most that may pass between a command's end and the hook after it.
const HOOK_DELAY: Duration = Duration::from_secs(2);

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
    /// The user is being asked whether it may overwrite others' lines.
    pub(crate) is_asked: bool,
}

/// A call that has begun.
#[derive(Serialize, Deserialize)]
pub(super) struct Begun {
    author: Actor,
    since: Timestamp,
    files: Vec<Awaited>,
    /// For a command, its work tree and what that held.
    listing: Option<(Tree, Listing)>,
}

/// A work tree, as [`Project::tree_id`] names it.
#[derive(PartialEq, Serialize, Deserialize)]
struct Tree(#[serde(with = "path_format")] PathBuf);

#[derive(Serialize, Deserialize)]
struct Awaited {
    tree: Tree,
    #[serde(with = "path_format")]
    path: PathBuf,
    before: Content,
    replacements: Vec<[String; 2]>,
    is_asked: bool,
}

/// A command's change that took a stranger's lines.
pub(crate) struct Overwrite {
    pub(crate) path: PathBuf,
    pub(crate) refusal: Refusal,
    /// Another's command ran meanwhile, and may have made it.
    pub(crate) uncertain: bool,
}

impl Tree {
    fn of(tree: &Project) -> Self {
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
    for Target { tree, path, replacements, is_asked } in
        targets.into_iter().filter(|it| is_recordable(it.path))
    {
        let before = archive.keep_file(&tree.root().join(path))?;
        files.push(Awaited {
            tree: Tree::of(tree),
            path: path.into(),
            before,
            replacements,
            is_asked,
        });
    }
    Begun { author: author_of(actor), since, files, listing: None }.store(&archive, id)
}

/// Keeps the uncommitted files of the work tree in which a command is about to run.
pub(crate) fn begin_command(tree: &Project, id: &CallId, actor: &Actor) -> Result<()> {
    let paths = uncommitted_paths(tree)?;
    let archive = Archive::write(tree)?;
    let since = Timestamp::now();
    let Some(listing) = Listing::take(&archive, tree, paths)? else { return Ok(()) };
    let listing = Some((Tree::of(tree), listing));
    Begun { author: author_of(actor), since, files: Vec::new(), listing }.store(&archive, id)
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
    let finished = match &begun.listing {
        Some((tree, listing)) => {
            tree.with(project, |tree| begun.finish_command(tree, listing, took, strangers))
        }
        None => begun.finish_edit(project).map(|()| Vec::new()),
    };
    fs::remove_file(file).ok();
    finished
}

/// Forgets an agent's calls, once it has none outstanding.
pub(crate) fn forget_calls(project: &Project, session: &Session, child: Option<&str>) {
    let (archive, agent) = (Archive::read(project), agent_key(session, child));
    for name in archive.names(CALLS).iter().filter(|name| name.starts_with(&agent)) {
        fs::remove_file(archive.path(CALLS).join(name)).ok();
    }
}

impl Begun {
    fn store(&self, archive: &Archive, id: &CallId) -> Result<()> {
        let (file, json) = (archive.path(CALLS).join(&id.0), serde_json::to_vec(self)?);
        Ok(in_folder(&file, || fs::write(&file, &json))?)
    }

    pub(super) fn read(file: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(file).ok()?).ok()
    }

    pub(super) fn objects(&self) -> impl Iterator<Item = &str> {
        let listed = self.listing.iter().flat_map(|(_, listing)| listing.objects());
        self.files.iter().filter_map(|file| file.before.object()).chain(listed)
    }

    fn finish_edit(&self, project: &Project) -> Result<()> {
        let archive = Archive::write(project)?;
        for file in &self.files {
            file.tree.with(project, |tree| self.finish_file(&archive, tree, file))?;
        }
        upkeep::trim_if_due(&archive, project)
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
        if file.is_asked {
            let (author, tree, path) =
                (self.author.clone(), file.tree.0.clone(), file.path.clone());
            let (at, head) = (Timestamp::now(), head.clone());
            history.push(archive, &Entry { author, tree, path, at, head, step: Step::Consent })?;
        }
        change.push(archive, tree, history, &self.author)
    }

    fn finish_command(
        &self,
        tree: &Project,
        listing: &Listing,
        took: Option<Duration>,
        strangers: Option<&Strangers>,
    ) -> Result<Vec<Overwrite>> {
        let begun = UNIX_EPOCH + Duration::from_micros(self.since.0.unsigned_abs());
        let started =
            took.and_then(|took| SystemTime::now().checked_sub(took.saturating_add(HOOK_DELAY)));
        let paths = uncommitted_paths(tree)?;
        let changes = listing.changes(
            &Archive::write(tree)?,
            tree,
            paths,
            begun.max(started.unwrap_or(begun)),
        )?;
        if changes.is_empty() {
            return Ok(Vec::new());
        }
        let (others, mut overwrites) = (self.others_calls(tree), Vec::new());
        let uncertain = self.has_overlapped(tree, &others);
        for change in changes {
            let edits = others.iter().flat_map(|call| &call.files);
            let path = change.path.clone();
            let mut edits = edits.filter(|it| it.path == path && it.tree == Tree::of(tree));
            let history = History::of(&Archive::read(tree), tree, &change.path)?;
            // Leave out a change that an unfinished edit made: that edit's hook will record it.
            let change = Observed { uncertain, ..change }.unaccounted(
                &Archive::read(tree),
                &history,
                self.since,
            );
            let Some(change) = change.filter(|change| !edits.any(|it| it.before == change.before))
            else {
                continue;
            };
            let judged = strangers.map(|strangers| {
                strangers.check(tree, &change.path, |archive, _| {
                    Ok([&change.before, &change.after]
                        .map(|it| archive.load(it).unwrap_or(Version::Absent)))
                })
            });
            let refusal =
                judged.map(|it| it.or_else(|failure| failure.refusal().map(Some))).transpose()?;
            let uncertain = change.uncertain;
            overwrites.extend(refusal.flatten().map(|refusal| Overwrite {
                path,
                refusal,
                uncertain,
            }));
            let archive = Archive::write(tree)?;
            let history = History::named(&archive, history.name)?;
            change.push(&archive, tree, history, &self.author)?;
        }
        upkeep::trim_if_due(&Archive::write(tree)?, tree)?;
        Ok(overwrites)
    }

    /// Other agents' calls that are under way.
    fn others_calls(&self, project: &Project) -> Vec<Self> {
        let archive = Archive::read(project);
        let calls = archive
            .names(CALLS)
            .into_iter()
            .filter_map(|it| Self::read(&archive.path(CALLS).join(it)));
        calls
            .filter(|it| it.author != self.author && it.since > Timestamp::ago(LONGEST_COMMAND))
            .collect()
    }

    /// Whether another's command is under way in `tree`. One that has ended has recorded its changes.
    fn has_overlapped(&self, tree: &Project, others: &[Self]) -> bool {
        let mut listings = others.iter().filter_map(|call| call.listing.as_ref());
        listings.any(|(other, _)| *other == Tree::of(tree))
            || tree.open_tickets(LONGEST_COMMAND).iter().any(|open| {
                let is_confined =
                    open.is_running && open.ticket.route != shepherd_project::Route::Pass;
                is_confined
                    && open.ticket.tree == tree.root()
                    && author_of(&open.ticket.actor) != self.author
            })
    }
}

impl Awaited {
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
