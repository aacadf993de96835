//! The audited mode: the command runs in place, and the tree is compared before and after.
//!
//! Nothing is reverted, since a person may have made the change.

use std::fs::{self};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use shepherd_ledger::{Action, Decision, Outcome, Timestamp};
use shepherd_policy::{Refusal, RepoPath, Scope};
use shepherd_project::{Place, Seal};
use shepherd_shell::GitEffect;
use shepherd_stage::{Launch, run_in_place};

use crate::presence::Presence;
use crate::snapshot::Snapshot;
use crate::terms::Bounds;
use crate::{Finding, Mode, Report};

/// The hook logs an edit or a git command before the host carries it out.
const LEAD_TIME: Duration = Duration::from_secs(2);
const REMEDY: &str =
    "Undo it if this command did it; otherwise the user can run `shepherd accept`.";

/// `fallback` says why the command could not be staged, if it was meant to be.
pub(crate) fn run(bounds: &Bounds, launch: &Launch, fallback: Option<&str>) -> Result<Report> {
    let (root, ledger) = (bounds.root(), bounds.project.ledger()?);
    let presence = Presence::announce(bounds)?;
    let (since, started) = (Timestamp::ago(LEAD_TIME), Timestamp::now());
    // Shepherd's state and the other work trees change all the time, by others' doing.
    let is_others = |path: &Path| {
        matches!(
            bounds.boundary.place(&root.join(path)),
            Place::Sealed(Seal::State | Seal::OtherTree)
        )
    };
    let snapshot = || {
        Snapshot::take(root, &watched(bounds), &|path| {
            bounds.is_protected(path) && !is_others(path)
        })
    };
    let before = snapshot()?;
    let exit = run_in_place(launch)?;
    let after = snapshot()?;
    // A command logs its changes before it withdraws, so in this order none is missed.
    let others = Others {
        running: presence.others(root),
        logged: ledger.decisions_since(since)?,
        started,
        bounds,
    };

    let (mut landed, mut findings) = (Vec::new(), Vec::new());
    let git_was_used = others.wrote_git();
    for difference in after.files_since(&before, root)? {
        let subject = difference.path.to_string_lossy().into_owned();
        match bounds.check(&difference.path) {
            Ok(()) => landed.push(difference.path),
            Err(_) if is_others(&difference.path) || others.wrote(&difference.path) => {}
            Err(_) if git_was_used && (difference.committed || difference.restored) => {}
            Err(_) if difference.restored && was_found(bounds, &subject)? => {}
            Err(refusal) => {
                findings.push(Finding { subject, refusal: refusal.with_remedy(REMEDY) })
            }
        }
    }
    for name in after.refs_since(&before).into_iter().filter(|_| !git_was_used) {
        let refusal = Refusal::new("sealed-path", name, "no scope reaches git's refs", REMEDY);
        findings.push(Finding { subject: name.to_owned(), refusal });
    }

    let shell = bounds.decision(Action::Shell, &bounds.terms.text, Outcome::Audited);
    let mut entries = vec![Decision { reason: fallback.map(str::to_owned), ..shell }];
    entries.extend(
        landed
            .iter()
            .map(|path| bounds.decision(Action::Change, &path.to_string_lossy(), Outcome::Landed)),
    );
    entries.extend(findings.iter().map(|found| {
        bounds.decision(Action::Change, &found.subject, Outcome::Found).refused_by(&found.refusal)
    }));
    ledger.log(&entries)?;
    let notice =
        |cause| format!("audited, not staged ({cause}); `shepherd doctor` says how to get staging");
    Ok(Report {
        mode: Mode::Audited,
        exit,
        landed,
        held: None,
        findings,
        notices: fallback.map(notice).into_iter().collect(),
    })
}

/// The sealed files that `git status` would not show.
fn watched(bounds: &Bounds) -> Vec<PathBuf> {
    let git = bounds.project.common_dir();
    let hooks =
        fs::read_dir(git.join("hooks")).into_iter().flatten().flatten().map(|entry| entry.path());
    let hooks = hooks.filter(|hook| hook.extension().is_none());
    let settings = bounds
        .boundary
        .sealed()
        .iter()
        .filter(|(_, seal)| matches!(seal, Seal::Config | Seal::HookSettings));
    let all = settings
        .map(|(path, _)| path.clone())
        .chain(hooks)
        .chain([git.join("config"), git.join("info/exclude")]);
    all.map(|path| path.strip_prefix(bounds.root()).map_or_else(|_| path.clone(), PathBuf::from))
        .collect()
}

/// Whether an earlier audit charged this actor with the path, so that restoring it is the undoing.
fn was_found(bounds: &Bounds, subject: &str) -> Result<bool> {
    let wanted = |entry: &Decision| {
        entry.outcome == Outcome::Found
            && entry.subject == subject
            && entry.actor == bounds.terms.actor
            && entry.tree == bounds.root()
    };
    Ok(!bounds.project.ledger()?.last_decisions(Timestamp::default(), 1, wanted)?.is_empty())
}

/// What others were doing while the command ran.
struct Others<'a> {
    bounds: &'a Bounds<'a>,
    /// The scopes of the audited commands that are still running in this tree.
    running: Vec<Scope>,
    logged: Vec<Decision>,
    started: Timestamp,
}

impl Others<'_> {
    /// Commands from a terminal all have the same actor, so there another command is another actor.
    fn entries(&self) -> impl Iterator<Item = &Decision> {
        let own = &self.bounds.terms.actor;
        self.logged.iter().filter(move |entry| entry.actor != *own || own.session.is_none())
    }

    fn wrote(&self, path: &Path) -> bool {
        let wrote = |entry: &&Decision| match (entry.action, entry.outcome) {
            (Action::Edit, Outcome::Allowed) => true,
            (Action::Change, Outcome::Landed) => entry.at >= self.started,
            _ => false,
        };
        let here =
            |entry: &Decision| entry.tree.join(&entry.subject) == self.bounds.root().join(path);
        self.entries().filter(wrote).any(here)
            || RepoPath::new(path)
                .is_ok_and(|path| self.running.iter().any(|scope| scope.contains(&path)))
    }

    /// Refs are shared by all work trees.
    fn wrote_git(&self) -> bool {
        let writes = |text: &str| {
            let reading = shepherd_shell::read(text);
            let is_lane = |words: &[Option<String>]| match words {
                [Some(program), Some(verb), ..] => program.ends_with("shepherd") && verb == "lane",
                _ => false,
            };
            reading.git >= GitEffect::Write
                || reading.commands.iter().any(|command| is_lane(&command.words))
        };
        self.entries().any(|entry| {
            (entry.action, entry.outcome) == (Action::Shell, Outcome::Allowed)
                && writes(&entry.subject)
        })
    }
}
