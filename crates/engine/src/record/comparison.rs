//! A command that runs in place. Its changes are those between two listings of its work tree, less
//! what other agents did meanwhile.
//!
//! Others' writes reach the file before they reach the record. So each listing is read together with
//! the writes that are under way, while the archive's lock keeps any of them from being recorded.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use shepherd_policy::{Actor, Refusal};
use shepherd_project::Project;
use shepherd_project::ledger::Timestamp;
use shepherd_sandbox::fence::Journals;

use super::archive::{Archive, CALLS, key};
use super::calls::{Begun, CallId, Tree};
use super::changes::{Observed, recorded_since};
use super::history::{History, Step, author_of};
use super::listing::{Listing, uncommitted_paths};
use super::strangers::Strangers;
use super::upkeep;
use super::version::Version;

/// A command that has run longer than this is assumed to be a server. Otherwise it would make every
/// other command's changes uncertain.
const LONGEST_COMMAND: Duration = Duration::from_secs(10 * 60);
/// The most that may pass between a command's end and the hook after it.
const HOOK_DELAY: Duration = Duration::from_secs(2);

/// A work tree at the start of a command.
#[derive(Serialize, Deserialize)]
pub(super) struct Baseline {
    pub(super) tree: Tree,
    pub(super) listing: Listing,
    /// When the listing was complete.
    at: Timestamp,
    /// The keys of the paths that others were writing then.
    busy: HashSet<String>,
}

/// A command's change that took a stranger's lines.
pub(crate) struct Overwrite {
    pub(crate) path: PathBuf,
    pub(crate) refusal: Refusal,
    /// Another's command ran meanwhile, and may have made it.
    pub(crate) uncertain: bool,
}

/// The journals of fenced commands in `folder`, which is the state folder or stands in for it.
pub(crate) fn journals_in(folder: &Path) -> Journals {
    Journals::at(folder.join("journals"))
}

/// The files of `tree` that fenced commands have set out to change, and will record themselves.
fn fenced_paths(tree: &Project) -> HashSet<PathBuf> {
    let paths = journals_in(&tree.state_dir()).paths_under_way().unwrap_or_default();
    paths.iter().filter_map(|path| Some(path.strip_prefix(tree.root()).ok()?.into())).collect()
}

fn path_key(path: &Path) -> String {
    key(&[path.as_os_str().as_encoded_bytes()])
}

/// Keeps the uncommitted files of the work tree in which a command is about to run.
pub(crate) fn begin_command(tree: &Project, id: &CallId, actor: &Actor) -> Result<()> {
    let (author, since) = (author_of(actor), Timestamp::now());
    let mut begun = Begun { author, since, files: Vec::new(), baseline: None };
    let paths = uncommitted_paths(tree)?;
    let archive = Archive::write(tree)?;
    let Some(listing) = Listing::take(&archive, tree, paths)? else { return Ok(()) };
    let edits = begun.others_calls(tree).into_iter().flat_map(|call| call.files);
    let edited = edits.filter(|it| it.tree == Tree::of(tree)).map(|it| it.path);
    let busy = edited.chain(fenced_paths(tree)).map(|path| path_key(&path)).collect();
    begun.baseline = Some(Baseline { tree: Tree::of(tree), listing, at: Timestamp::now(), busy });
    begun.store(&archive, id)
}

impl Begun {
    pub(super) fn finish_command(
        &self,
        tree: &Project,
        baseline: &Baseline,
        took: Option<Duration>,
        strangers: Option<&Strangers>,
    ) -> Result<Vec<Overwrite>> {
        let changes = self.own_changes(tree, baseline, took)?;
        if changes.is_empty() {
            return Ok(Vec::new());
        }
        let mut overwrites = Vec::new();
        for change in changes {
            let judged = strangers.map(|strangers| {
                strangers.check(tree, &change.path, |archive, _| {
                    Ok([&change.before, &change.after]
                        .map(|it| archive.load(it).unwrap_or(Version::Absent)))
                })
            });
            let refusal =
                judged.map(|it| it.or_else(|failure| failure.refusal().map(Some))).transpose()?;
            let (path, uncertain) = (change.path.clone(), change.uncertain);
            let archive = Archive::write(tree)?;
            change.push(&archive, tree, History::of(&archive, tree, &path)?, &self.author)?;
            overwrites.extend(refusal.flatten().map(|refusal| Overwrite {
                path,
                refusal,
                uncertain,
            }));
        }
        upkeep::trim_if_due(&mut Archive::write(tree)?, tree)?;
        Ok(overwrites)
    }

    /// The changes since `baseline` that nobody else has recorded, or is going to.
    fn own_changes(
        &self,
        tree: &Project,
        baseline: &Baseline,
        took: Option<Duration>,
    ) -> Result<Vec<Observed>> {
        let begun = UNIX_EPOCH + Duration::from_micros(self.since.0.unsigned_abs());
        let started =
            took.and_then(|took| SystemTime::now().checked_sub(took.saturating_add(HOOK_DELAY)));
        let paths = uncommitted_paths(tree)?;
        let archive = Archive::write(tree)?;
        let changes =
            baseline.listing.changes(&archive, tree, paths, begun.max(started.unwrap_or(begun)))?;
        if changes.is_empty() {
            return Ok(changes);
        }
        let (others, fenced) = (self.others_calls(tree), fenced_paths(tree));
        let (uncertain, mut own) = (self.has_overlapped(tree, &others), Vec::new());
        for mut change in changes.into_iter().filter(|it| !fenced.contains(&it.path)) {
            let history = History::of(&archive, tree, &change.path)?;
            let later = recorded_since(&history, self.since);
            // The baseline may have caught another's change half made, or made and not recorded.
            if let Some((Some(first), _)) = later.first()
                && (baseline.busy.contains(&path_key(&change.path))
                    || recorded_since(&history, baseline.at).len() < later.len())
            {
                change.before = first.clone();
            }
            // An undo that was killed is on record, though its file is as it was.
            if let Some(entry) = history.entries().next_back().filter(|it| it.at > self.since)
                && let Step::Undo { before, after, .. } = entry.step
                && before == change.after
            {
                change.after = after;
            }
            // Leave out a change that an unfinished edit made: that edit's hook will record it.
            let is_anothers = |change: &Observed| {
                let mut edits = others.iter().flat_map(|call| &call.files);
                edits.any(|it| {
                    it.path == change.path && it.before == change.before && it.tree == baseline.tree
                })
            };
            let change =
                Observed { uncertain, ..change }.unaccounted(&archive, &history, self.since);
            own.extend(change.filter(|change| !is_anothers(change)));
        }
        Ok(own)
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
        let mut baselines = others.iter().filter_map(|call| call.baseline.as_ref());
        baselines.any(|other| other.tree == Tree::of(tree))
            || tree.open_tickets(LONGEST_COMMAND).iter().any(|open| {
                let is_confined =
                    open.is_running && open.ticket.route != shepherd_project::Route::Pass;
                is_confined
                    && open.ticket.tree == tree.root()
                    && author_of(&open.ticket.actor) != self.author
            })
    }
}
