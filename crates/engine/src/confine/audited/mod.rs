//! The audited back end: the command runs in place, and the tree is compared before and after.
//!
//! Nothing is reverted, since a person may have made the change. A set that undoes it is offered.

mod bystanders;
mod others;
mod presence;
mod restore;
mod snapshot;
mod undo;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use shepherd_policy::{Refusal, Rule};
use shepherd_project::ledger::{Action, Decision, Outcome, Reach};
use shepherd_project::{Guarantee, Mode, Place, Project, Seal};
use shepherd_sandbox::{Launch, SignalGuard, run_in_place};

use self::bystanders::{HookSettings, await_removal, is_draft};
use self::others::Watch;
use self::snapshot::Snapshot;
use self::undo::Trail;
use crate::confine::backend::{Backend, Finding, Report, Unavailable};
use crate::confine::desk::Desk;
use crate::confine::recording::Comparison;
use crate::confine::terms::Bounds;
use crate::record::{Author, Evidence, GitSigns, could_move};

/// An agent reads the notice, so a long list is cut.
const MOST_NAMED: usize = 20;

pub(crate) struct Audited;

impl Backend for Audited {
    fn mode(&self) -> Mode {
        Mode::Audited
    }

    fn guarantee(&self) -> Guarantee {
        Guarantee::Reported
    }

    fn probe(&self, _: &Project) -> Result<Result<(), Unavailable>> {
        Ok(Ok(()))
    }

    fn run(
        &self,
        bounds: &Bounds,
        launch: &Launch,
        _: &SignalGuard,
    ) -> Result<Result<Report, Unavailable>> {
        let audit = Audit::start(bounds)?;
        let comparison = Comparison::begin(bounds);
        let exit = run_in_place(launch);
        let (overwritten, exit) = (comparison.finish(bounds), exit?);
        let Found { landed, mut findings, mut notices } = audit.finish(&|_| false)?;
        findings.extend(overwritten.findings);
        notices.extend(overwritten.notices);
        Ok(Ok(Report { landed, findings, notices, ..Report::of(self.mode(), exit) }))
    }
}

/// An audit that is under way.
pub(crate) struct Audit<'a> {
    bounds: &'a Bounds<'a>,
    watch: Watch<'a>,
    before: Snapshot,
    settings: HookSettings,
}

/// What an audit found, as in a [`Report`].
#[derive(Serialize, Deserialize)]
pub(crate) struct Found {
    pub(crate) landed: Vec<PathBuf>,
    pub(crate) findings: Vec<Finding>,
    pub(crate) notices: Vec<String>,
}

impl<'a> Audit<'a> {
    pub(crate) fn start(bounds: &'a Bounds<'a>) -> Result<Self> {
        let (watch, settings) = (Watch::start(bounds)?, HookSettings::read(bounds.root()));
        let mut before = snapshot(bounds, &watch, None)?;
        before.keep(bounds.root(), &|path| {
            bounds.boundary.place(&bounds.root().join(path)) != Place::InScope
        });
        Ok(Self { bounds, watch, before, settings })
    }

    /// Logs what has changed since the start, but for the paths that are `known` some other way.
    pub(crate) fn finish(self, known: &dyn Fn(&Path) -> bool) -> Result<Found> {
        // The actor's authority is read anew, since time has passed.
        let bounds = Bounds::new(self.bounds.project, self.bounds.terms)?;
        compare(&bounds, &self, known)
    }
}

/// Shepherd's state and the other work trees change all the time, by others' doing.
fn is_others(bounds: &Bounds, path: &Path) -> bool {
    let place = bounds.boundary.place(&bounds.root().join(path));
    matches!(place, Place::Sealed(Seal::State | Seal::OtherTree))
}

fn snapshot(bounds: &Bounds, watch: &Watch, earlier: Option<&Snapshot>) -> Result<Snapshot> {
    Snapshot::take(bounds.root(), watch.began, earlier, &watched(bounds), &|path| {
        bounds.is_protected(path) && !is_others(bounds, path)
    })
}

fn compare(bounds: &Bounds, audit: &Audit, known: &dyn Fn(&Path) -> bool) -> Result<Found> {
    let Audit { watch, before, settings, .. } = audit;
    let root = bounds.root();
    let after = snapshot(bounds, watch, Some(before))?;
    let record = watch.record()?;
    let config = bounds.project.common_dir().join("config");

    let (mut landed, mut doubtful, mut charges) = (Vec::new(), Vec::new(), Vec::new());
    let mut differences = after.files_since(before, root)?;
    differences.retain(|it| !known(&it.path));
    let is_unexplained = |path: &Path| {
        let author = record.author_of(path, GitSigns::default());
        matches!(author, Author::Own(Evidence::Possible) | Author::Either(Evidence::Possible))
    };
    let is_new = |path: &Path| {
        after.untracked_since(path).is_some() && before.untracked_since(path).is_none()
    };
    let has_company = watch.has_company();
    if has_company {
        let strays = differences
            .iter()
            .map(|it| &it.path)
            .filter(|it| is_new(it) && is_unexplained(it) && bounds.check(it).is_err());
        await_removal(&strays.map(|path| root.join(path)).collect::<Vec<_>>());
    }
    // Ignore temp files: those that came and went while commands overlapped. A sibling's temp file
    // that is left behind is reported by that sibling's own audit.
    let is_temporary = |path: &Path| {
        let is_young = |made| made > watch.busy_since || is_draft(path);
        match root.join(path).symlink_metadata() {
            Ok(_) => has_company && is_new(path) && is_draft(path),
            Err(_) => is_new(path) || before.untracked_since(path).is_some_and(is_young),
        }
    };
    let mut undoable = Vec::new();
    for difference in differences {
        let subject = difference.path.to_string_lossy().into_owned();
        let Err(refusal) = bounds.check(&difference.path) else {
            landed.push(difference.path);
            continue;
        };
        if is_others(bounds, &difference.path) {
            continue;
        }
        let is_configured = root.join(&difference.path) == config
            && record.git_writes().any(|write| write.reaches(Reach::Config));
        let (path, author) =
            (&difference.path, record.author_of(&difference.path, difference.signs));
        let is_named =
            matches!(author, Author::Own(how) | Author::Either(how) if how >= Evidence::Named);
        let is_in_passing =
            !is_named && (settings.are_alike_in(&root.join(path)) || is_temporary(path));
        let trail = Trail::of(bounds.project, &subject, difference.states);
        match author {
            _ if trail.is_undone() => trail.forget(),
            _ if is_configured || is_in_passing => {}
            Author::Other(_) => {}
            Author::Either(_) => doubtful.push(Finding { subject, refusal }),
            Author::Own(_) | Author::Nobody => {
                undoable.push(difference.path);
                charges.push((subject, refusal, trail));
            }
        }
    }
    for (moved, states) in after.refs_since(before, bounds.project) {
        let trail = Trail::of(bounds.project, &moved.name, states);
        if trail.is_undone() {
            trail.forget();
        } else if !bounds.terms.is_free && !could_move(record.git_writes(), root, &moved) {
            let reason = "no scope reaches git's refs";
            let refusal = Refusal::new(Rule::SealedPath, &moved.name, reason, remedy(bounds));
            charges.push((moved.name, refusal, trail));
        }
    }
    if !charges.is_empty() {
        undo::expire(bounds.project);
    }
    let mut findings = Vec::new();
    for (subject, refusal, trail) in charges {
        // If the trail cannot be stored, undoing this change will count as a new finding.
        let _ = trail.keep();
        findings.push(Finding { subject, refusal: refusal.with_remedy(remedy(bounds)) });
    }

    let mut entries = Decision::landed(&bounds.terms.actor, bounds.root(), &landed);
    for (list, outcome) in [(&findings, Outcome::Found), (&doubtful, Outcome::Suspected)] {
        entries.extend(list.iter().map(|found| {
            bounds.decision(Action::Change, &found.subject, outcome).refused_by(&found.refusal)
        }));
    }
    Desk::log_or_post(bounds.project, entries)?;
    let undoable: Vec<_> = undoable.iter().map(PathBuf::as_path).collect();
    let offer = restore::offer(bounds, before, &undoable).unwrap_or_else(|error| {
        Some(format!("no way to undo the changes below could be kept: {error:#}"))
    });
    Ok(Found { landed, findings, notices: doubt(&doubtful).into_iter().chain(offer).collect() })
}

/// Only a task has something for `shepherd accept` to unblock.
fn remedy(bounds: &Bounds) -> &'static str {
    if bounds.terms.actor.task.is_some() {
        "If this command did it, take it back, for a file with `shepherd undo --mine PATH`; otherwise the user can run `shepherd accept`."
    } else {
        "If this command did it, take it back, for a file with `shepherd undo --mine PATH`; otherwise leave it as it is."
    }
}

fn doubt(paths: &[Finding]) -> Option<String> {
    let named: Vec<_> =
        paths.iter().take(MOST_NAMED).map(|it| it.subject.escape_debug().to_string()).collect();
    let more = if paths.len() > named.len() { ", and more" } else { "" };
    (!named.is_empty()).then(|| {
        format!(
            "another agent's unconfined command ran meanwhile, so either may have changed these \
             outside the scope; undo any that this one did: {}{more}",
            named.join(", ")
        )
    })
}

/// The sealed files that `git status` would not show.
fn watched(bounds: &Bounds) -> Vec<PathBuf> {
    let git = bounds.project.common_dir();
    let hooks = fs::read_dir(git.join("hooks")).into_iter().flatten().flatten();
    let hooks = hooks.map(|entry| entry.path()).filter(|hook| hook.extension().is_none());
    let all = bounds.settings().cloned().chain(hooks);
    let all = all.chain([git.join("config"), git.join("info/exclude")]);
    all.map(|path| path.strip_prefix(bounds.root()).map_or_else(|_| path.clone(), PathBuf::from))
        .collect()
}
