//! `[lanes] setup`. It is the project's code, so it runs as a check does and never in `lane open`.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use shepherd_contract::few;
use shepherd_policy::{Refusable, RepoPath, Rule, Scope, Sharing};
use shepherd_project::ledger::Timestamp;
use shepherd_project::{Boundary, Project};

use super::refuse_to;
use crate::runs::checks::{FailedCommand, Ran, run_confined};
use crate::runs::content::{self, Content};
use crate::runs::progress::View;
use crate::runs::run::{Run, WAIT};

/// A file's times come from a coarser clock than this process reads.
const CLOCK_LAG_MICROS: i64 = 20_000;

/// What came of preparing a lane.
#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Prepared {
    /// The lane's name.
    pub lane: String,
    /// The commands that passed, in order.
    pub passed: Vec<String>,
    /// The one that then failed.
    pub failure: Option<FailedCommand>,
    /// What they wrote, or tried to, that git does not ignore.
    pub warnings: Vec<String>,
}

/// The latest run of a lane's set-up.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Preparation {
    /// The digest of the commands and the lock files that it ran on.
    inputs: String,
    pub(super) failure: Option<FailedCommand>,
    /// When each run so far began and ended.
    spans: Vec<(Timestamp, Timestamp)>,
}

impl Preparation {
    /// Whether it has run since `time`.
    pub(super) fn is_after(&self, time: Timestamp) -> bool {
        self.spans.last().is_some_and(|(_, ended)| *ended > time)
    }

    /// Whether it was running at `time`.
    pub(super) fn was_running(&self, time: Timestamp) -> bool {
        self.spans.iter().any(|(from, to)| (from.0 - CLOCK_LAG_MICROS..=to.0).contains(&time.0))
    }

    pub(super) fn of(tree: &Project) -> Result<Self> {
        Ok(tree.ledger()?.kv(&key(tree))?.unwrap_or_default())
    }

    /// A new work tree starts unprepared, whatever had its place before.
    pub(super) fn forget(tree: &Project) -> Result<()> {
        Ok(tree.ledger()?.set_kv(&key(tree), &Self::default())?)
    }
}

fn key(tree: &Project) -> String {
    format!("setup/{}", tree.tree_id(tree.root()).display())
}

/// Whether the lane `tree` has been prepared since `time`, so that what failed then may pass now.
pub(crate) fn is_prepared_since(tree: &Project, time: Timestamp) -> Result<bool> {
    Ok(Preparation::of(tree)?.is_after(time))
}

impl Run<'_> {
    /// Runs what a lane waits for: its set-up, or else the hooks of a commit that was put off. If
    /// neither is due, the set-up runs again, and what failed for its sake gets another try.
    pub fn prepare_lane(&mut self, name: &str, watcher: &dyn Fn(&str)) -> Refusable<Prepared> {
        let plan = self.plan()?;
        let view = self.view(&plan, name)?;
        let mut prepared = Prepared { lane: name.to_owned(), ..Prepared::default() };
        let mut stored = Preparation::of(&view.tree)?;
        let is_wanting = view.is_setup_due(&stored)? || stored.failure.is_some();
        if (!is_wanting || view.is_in_use()) && view.run_waiting_hooks(watcher, &mut prepared)? {
            return Ok(prepared);
        }
        if view.is_in_use() {
            return refuse_to(Rule::LanePrepare, name, "an agent is at work in it", WAIT);
        }
        // A lane that an earlier release opened has no mark yet. Writing one fails in a sandbox that
        // keeps `.git` read-only, and the set-up runs all the same.
        view.tree.mark_lane(self.name(), name).ok();
        let began = Timestamp::now();
        // Until it has ended, nothing is known of what is installed.
        (stored.inputs, stored.failure) = (String::new(), None);
        view.tree.ledger()?.set_kv(&key(&view.tree), &stored)?;
        for command in &self.root.config()?.lanes.setup {
            watcher(command);
            let scope = settings_files(&view.tree, command)?;
            // An installer would put the lane's packages in whichever environment is active.
            let Ran { failure, strays } =
                run_confined(&view.tree, scope, "unset VIRTUAL_ENV; ", command)?;
            if !strays.is_empty() {
                let warning =
                    format!("the set-up may change only ignored files, not {}", few(strays));
                prepared.warnings.push(warning);
            }
            if failure.is_some() {
                prepared.failure = failure;
                break;
            }
            prepared.passed.push(command.clone());
        }
        stored.spans.push((began, Timestamp::now()));
        (stored.inputs, stored.failure) = (view.setup_inputs()?, prepared.failure.clone());
        view.tree.ledger()?.set_kv(&key(&view.tree), &stored)?;
        self.update_lane(name, |lane| drop(lane.checked.take_if(|it| it.failures().count() > 0)))?;
        self.log(&format!("lane prepare {name}"))?;
        Ok(prepared)
    }
}

impl View<'_> {
    /// Whether the set-up has yet to run as it is now, on these lock files.
    pub(super) fn is_setup_due(&self, last: &Preparation) -> Result<bool> {
        Ok(!self.run.root.config()?.lanes.setup.is_empty() && last.inputs != self.setup_inputs()?)
    }

    fn setup_inputs(&self) -> Result<String> {
        let list = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
        let locks = self.tree.git().items(list)?.into_iter().filter(|path| is_lock_file(path));
        let commands = self.run.root.config()?.lanes.setup.join("\0");
        Ok(Content::new(&commands, None, content::hashed(self.tree.root(), locks)?).digest)
    }
}

fn is_lock_file(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    (path.contains("requirements") && name.ends_with(".txt"))
        || RepoPath::new(name).is_ok_and(|name| Sharing::default().has(&name))
}

/// The ignored files that `command` may write although they are protected: `.env`, where a lane's
/// port usually goes, and any that it names.
fn settings_files(tree: &Project, command: &str) -> Result<Scope> {
    let boundary = Boundary::new(tree, Scope::default())?;
    let words = command.split(|c: char| c.is_whitespace() || "=;&|()<>'\"".contains(c));
    let paths = words.chain([".env", ".env.local"]).flat_map(RepoPath::new);
    let is_ignored = |path: &RepoPath| tree.git().would_ignore(path.as_ref()).unwrap_or(false);
    let is_file = |path: &RepoPath| !tree.root().join(path).is_dir();
    let paths = paths.filter(|path| boundary.protects(path) && is_file(path) && is_ignored(path));
    Ok(Scope::new(paths.map(|path| format!("./{}", Scope::escape(path.as_str()))))?)
}
