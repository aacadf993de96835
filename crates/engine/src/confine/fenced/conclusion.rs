//! Deals with a fenced command's journal: holds what may not stay, keeps what was replaced, and logs.
//!
//! The journal is removed last, so whichever process finds one can do all of this again.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use sha2::{Digest, Sha256};
use shepherd_policy::{Refusal, RepoPath, Rule};
use shepherd_project::ledger::{Action, Decision, Outcome};
use shepherd_project::{Guarantee, Place, Seal, beneath};
use shepherd_sandbox::fence::{
    Basis, Changed, Journal, Question, Record, Standing, Swept, Touch, Trace,
};
use shepherd_sandbox::{Change, Kind, Stamp, Transfer};

use super::supervision::FINDINGS;
use super::warden::{IGNORE_FILE, Warden};
use super::{Case, git_folder, kept, others};
use crate::confine::audited::Found;
use crate::confine::backend::Finding;
use crate::confine::desk::Desk;
use crate::confine::fate::held_together;
use crate::confine::held::{Draft, Held, Origin, Purpose};
use crate::confine::terms::Bounds;
use crate::record::written_path;

/// What came of a journal.
#[derive(Debug, Default)]
pub(super) struct Concluded {
    /// The files in the scope that stay changed.
    pub(super) landed: Vec<PathBuf>,
    pub(super) held: Option<Held>,
    pub(super) refused: Vec<Finding>,
    pub(super) findings: Vec<Finding>,
    pub(super) notices: Vec<String>,
    /// Less than usual, if some process wrote unjudged.
    pub(super) guarantee: Option<Guarantee>,
}

/// `has_failed` says that the command ended with an error.
pub(super) fn conclude(
    bounds: &Bounds,
    journal: Journal,
    desk: &Desk,
    has_failed: bool,
) -> Result<Concluded> {
    let Some(case) = journal.case::<Case>()? else {
        return Ok(journal.remove().map(|()| Concluded::default())?);
    };
    let (record, mut warden) = (journal.read()?, Warden::new(bounds, desk.dir())?);
    warden.is_final = true;
    let mut clearing = Clearing { bounds, warden, journal: &journal, reasons: HashMap::new() };
    let mut swept = clearing.take_out_strays(&record, &case)?;
    clearing.undo_a_readers_deletions(&mut swept);
    clearing.undo_duplicates(&mut swept);
    clearing.reasons.extend(others::undo_others_work(bounds, &journal, &mut swept, case.started)?);
    let was_refused = record.refused.iter().any(|refused| refused.counts);
    if was_refused || !swept.withheld.is_empty() {
        swept.undo_deletions(&journal);
    }

    let digest = Sha256::digest(journal.path().as_os_str().as_encoded_bytes());
    let [held_id, kept_id] = [&digest[..4], &digest[4..8]].map(hex::encode);
    let (project, terms) = (bounds.project, bounds.terms);
    let days = project.config()?.shell.held_days;
    let origin = Origin { tree: bounds.root(), actor: &terms.actor, command: &terms.text, days };
    let draft = Draft::anew(desk.dir(), &kept_id)?;
    let notices =
        kept::keep(&mut clearing.warden, &swept.changed, was_refused, draft, project, &origin)?;
    let held = clearing.draft(&swept, Draft::anew(desk.dir(), &held_id)?)?;
    let held = held.publish(project, Purpose::Held, &origin)?;
    let mut concluded = Concluded { held, notices, ..Concluded::default() };
    let work = swept.changed.iter().filter(|changed| is_work(changed));
    concluded.landed = work.map(|changed| clearing.shown(&changed.path).to_owned()).collect();
    let versions = others::versions(bounds.root(), &swept.changed);
    concluded.notices.extend(desk.record(project, &terms.actor, case.started, versions));
    clearing.tell_of_refusals(&record, has_failed, &mut concluded)?;

    let entry =
        |path: &Path, outcome| bounds.decision(Action::Change, &path.to_string_lossy(), outcome);
    let mut entries = Decision::landed(&terms.actor, bounds.root(), &concluded.landed);
    for item in concluded.held.iter().flat_map(Held::shown) {
        entries
            .extend(item.refusal.iter().map(|it| entry(item.path(), Outcome::Held).refused_by(it)));
    }
    for Finding { subject, refusal } in &concluded.refused {
        entries.push(entry(subject.as_ref(), Outcome::Refused).refused_by(refusal));
    }
    desk.log(project, entries)?;
    add_audit(&record, &journal, &mut concluded)?;
    journal.remove()?;
    Ok(concluded)
}

/// Git knows only files, and so does the log.
pub(super) fn is_work(changed: &Changed) -> bool {
    let is_file = |stamp: Option<Stamp>| stamp.is_some_and(|it| it.kind != Kind::Folder);
    changed.basis == Basis::InScope
        && !changed.is_only_touched
        && (is_file(changed.before) || is_file(changed.after))
}

/// Adds what the supervisor's audit found, if some process could not be read.
fn add_audit(record: &Record, journal: &Journal, concluded: &mut Concluded) -> Result<()> {
    if record.unreadable.is_empty() {
        return Ok(());
    }
    let programs = record.unreadable.join("`, `");
    let outcome = match fs::read(journal.folder()?.join(FINDINGS)) {
        Ok(bytes) => {
            let Found { landed, findings, notices } = serde_json::from_slice(&bytes)?;
            concluded.landed.extend(landed);
            concluded.findings = findings;
            concluded.notices.extend(notices);
            "so its writes were audited, not fenced"
        }
        Err(_) => "and the audit of its writes failed, so look at `git status`",
    };
    concluded.notices.push(format!("Shepherd may not look into `{programs}`, {outcome}"));
    concluded.guarantee = Some(Guarantee::Reported);
    Ok(())
}

struct Clearing<'a> {
    bounds: &'a Bounds<'a>,
    warden: Warden<'a>,
    journal: &'a Journal,
    /// Why each path that has been taken out may not stay.
    reasons: HashMap<PathBuf, Refusal>,
}

impl Clearing<'_> {
    fn shown<'p>(&self, path: &'p Path) -> &'p Path {
        beneath(path, self.bounds.root()).unwrap_or(path)
    }

    fn take_out_strays(&mut self, record: &Record, case: &Case) -> Result<Swept> {
        let root = self.bounds.root();
        let is_new = |trace: &&Trace| trace.is_unscoped_creation() && trace.path.starts_with(root);
        let left = |trace: &'_ Trace| Some(trace.path.symlink_metadata().ok()?.is_dir());
        let new = record.traces.iter().filter(is_new);
        let new: Vec<_> = new.filter_map(|it| Some((self.shown(&it.path), left(it)?))).collect();
        let mut by_others = HashSet::new();
        if !new.is_empty() {
            let log = self.bounds.project.ledger()?.decisions_since(case.started)?;
            let others = log.iter().filter(|entry| entry.actor != self.bounds.terms.actor);
            by_others.extend(others.filter_map(written_path));
        }
        let sweep = |clearing: &mut Self, is_due: &dyn Fn(&Path) -> bool| {
            clearing.warden.survey.forget();
            clearing.warden.survey.learn(new.iter().copied().filter(|it| is_due(it.0)));
            record.sweep(clearing.journal, &mut |trace, kind| {
                let path = &trace.path;
                path.starts_with(root)
                    && is_due(path)
                    && !by_others.contains(path)
                    && clearing.is_stray(path, kind == Kind::Folder)
            })
        };
        // A stray ignore file goes first, so that its rules excuse nothing.
        if new.iter().any(|(path, _)| path.ends_with(IGNORE_FILE)) {
            sweep(self, &|path| path.ends_with(IGNORE_FILE))?;
        }
        Ok(sweep(self, &|_| true)?)
    }

    fn is_stray(&mut self, path: &Path, is_folder: bool) -> bool {
        let (touch, is_own, is_in_own_folder) = (Touch::Create, true, true);
        let question = Question { path, touch, is_folder, is_own, is_in_own_folder, thread: None };
        match self.warden.assess(&question) {
            Ok((Standing::Free | Standing::InScope | Standing::Ignored, _)) => false,
            assessed => {
                let refusal = assessed.ok().and_then(|(_, refusal)| refusal);
                self.reasons.extend(refusal.map(|refusal| (path.to_owned(), refusal)));
                true
            }
        }
    }

    /// A build tidies its cache. A command that only deletes there is no build.
    fn undo_a_readers_deletions(&mut self, swept: &mut Swept) {
        if !self.warden.survey.caches.is_for_reader {
            return;
        }
        let (mut built, mut deleted) = (HashSet::new(), HashMap::new());
        for changed in &swept.changed {
            let cache = kept::cache_of(&mut self.warden, self.bounds.root(), changed);
            match changed.after {
                None => deleted.extend(cache.map(|cache| (changed.path.clone(), cache))),
                Some(after) => built.extend(cache.filter(|_| after.kind != Kind::Folder)),
            }
        }
        deleted.retain(|_, cache| !built.contains(cache));
        swept.undo(self.journal, &|changed| deleted.contains_key(&changed.path));
    }

    /// The duplicate gate needs all of a command's files, so it can only be asked afterwards.
    fn undo_duplicates(&mut self, swept: &mut Swept) {
        let is_file =
            |it: &&Changed| it.after.or(it.before).is_some_and(|it| it.kind == Kind::File);
        let files = swept.changed.iter().filter(|it| is_work(it)).filter(is_file);
        let files: Vec<_> = files
            .filter(|it| it.before.is_none() || it.kept.is_some())
            .filter_map(|it| Some((RepoPath::new(self.shown(&it.path)).ok()?, it)))
            .collect();
        let versions = files.iter().map(|(path, changed)| {
            (path, [changed.kept.clone(), changed.after.map(|_| changed.path.clone())])
        });
        let duplicates =
            if files.is_empty() { Vec::new() } else { self.bounds.duplicates(versions) };
        let Some((first, _)) = duplicates.first() else { return };
        let reason = format!("it may be half of a move or a rename, and {first} was held");
        let mut undone = HashMap::new();
        for (path, changed) in &files {
            let refusal = match duplicates.iter().find(|(duplicate, _)| duplicate == path) {
                Some((_, refusal)) => refusal.clone(),
                // A new file takes nothing from another.
                None if changed.before.is_none() => continue,
                None => held_together(&Change::new(path.as_str().into(), None, None), &reason),
            };
            undone.insert(changed.path.clone(), refusal);
        }
        swept.undo(self.journal, &|changed| undone.contains_key(&changed.path));
        self.reasons.extend(undone);
    }

    fn draft(&self, swept: &Swept, mut draft: Draft) -> Result<Draft> {
        let withheld = swept.withheld.iter().map(|change| (change, false));
        let mut all: Vec<_> = withheld.chain(swept.put_back.iter().map(|it| (it, true))).collect();
        all.sort_by_key(|(change, _)| &change.path);
        for (number, (full, is_put_back)) in all.into_iter().enumerate() {
            let change = Change { path: self.shown(&full.path).to_owned(), ..full.clone() };
            let refusal = if is_put_back {
                held_together(
                    &change,
                    "it is a deletion, and may be half of a move whose other half was refused or held",
                )
            } else {
                let known = self.reasons.get(&full.path).cloned();
                known.or_else(|| self.bounds.check(&change.path).err()).unwrap_or_else(|| {
                    let reason = "it was outside the scope when the command wrote it";
                    Refusal::new(
                        Rule::CutShort,
                        change.path.display(),
                        reason,
                        "Run the command again.",
                    )
                })
            };
            draft.hold(number, &change, &refusal, Transfer::Move)?;
        }
        Ok(draft)
    }

    /// A refused write to git's own files is not counted, since reading tries some. But a command
    /// that meant it, such as one that installs a hook, should not seem to have worked.
    fn tell_of_refusals(
        &self,
        record: &Record,
        has_failed: bool,
        into: &mut Concluded,
    ) -> Result<()> {
        let mut in_git = None;
        for refused in record.refused.iter().filter(|refused| !refused.detail.is_null()) {
            let subject = self.shown(&refused.path).to_string_lossy().into_owned();
            if refused.counts {
                let refusal = serde_json::from_value(refused.detail.clone())?;
                into.refused.push(Finding { subject, refusal });
            } else if self.bounds.boundary.place(&refused.path) == Place::Sealed(Seal::Git)
                && (has_failed || !git_folder::is_optional(&refused.path))
            {
                in_git.get_or_insert(subject);
            }
        }
        into.notices.extend(in_git.map(|path| {
            format!(
                "the command could not write {}, since no scope reaches git's own files [{}]. If \
                 git must change, run that git command by itself, or say in your reply what the \
                 user should run",
                path.escape_debug(),
                Rule::SealedPath
            )
        }));
        Ok(())
    }
}
