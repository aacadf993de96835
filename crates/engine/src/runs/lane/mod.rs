//! The commands that write to git. They may run outside a host's sandbox, so they run nothing that
//! the project supplies: no check, and no git hook. `prepare` and `hooks` run those, confined.

mod commit;
mod hindrance;
mod hooks;
mod ignored;
mod prepare;
mod rehearsal;
mod straighten;
mod submodules;
mod sync;
mod ticks;
mod tree;

use std::ffi::OsStr;
use std::io::ErrorKind;
use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;
use shepherd_policy::{Refusable, Refusal, Rule, refuse};
use shepherd_project::Project;
use shepherd_project::ledger::{LaneRecord, RunState, Subject, Timestamp};
use shepherd_sandbox::tether::Uncut;

pub(crate) use self::hindrance::Hindrance;
pub(crate) use self::ignored::{INCLUDE_FILE, included};
use self::prepare::Preparation;
pub use self::prepare::Prepared;
pub(crate) use self::prepare::is_prepared_since;
pub use self::sync::Synced;
use crate::runs::contracts;
use crate::runs::plan::Plan;
use crate::runs::progress::{LaneProgress, View};
use crate::runs::run::{FOLLOW_NEXT, Run};

pub(crate) const GIT_IS_READ_ONLY: &str = "the sandbox keeps .git read-only; run this command by \
    itself, with the user's approval to leave the sandbox";

/// What came of landing a lane.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Landing {
    /// The lane's name.
    pub lane: String,
    /// The commit that the target branch is at.
    pub commit: String,
    /// The folder of those of its ignored files that have no place in the root's work tree.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kept: Option<PathBuf>,
    /// Why its work tree or branch could not be removed, as a sentence.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub left: Option<String>,
}

/// Whether this process can write in `.git`, which a host's sandbox may keep read-only.
pub(crate) fn may_write_git(project: &Project) -> bool {
    tempfile::tempfile_in(project.common_dir()).is_ok()
}

/// Runs a git command that writes.
pub(crate) fn git(
    tree: &Project,
    args: impl IntoIterator<Item = impl AsRef<OsStr>>,
) -> Result<String> {
    // A driver that ends lets git finish, since a half-done merge would need the user.
    let _whole = Uncut::begin();
    shepherd_project::end_glance();
    let quiet = ["-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false"];
    let args = args.into_iter().map(|arg| arg.as_ref().to_owned());
    tree.git().text(quiet.into_iter().map(Into::into).chain(args)).map_err(|error| {
        let probe = tempfile::tempfile_in(tree.common_dir());
        if probe.is_err_and(|error| error.kind() == ErrorKind::ReadOnlyFilesystem) {
            error.context(GIT_IS_READ_ONLY)
        } else {
            error
        }
    })
}

pub(crate) fn refuse_to<T>(
    rule: Rule,
    lane: &str,
    reason: impl Into<String>,
    remedy: &str,
) -> Refusable<T> {
    let verb = rule.id().trim_start_matches("lane-");
    Err(Refusal::new(rule, format_args!("to {verb} lane {lane}"), reason, remedy).into())
}

impl Run<'_> {
    /// The work tree of a lane that is open.
    pub fn lane_tree(&self, name: &str) -> Option<Project> {
        self.body.lanes.get(name).filter(|lane| lane.landed.is_none())?;
        self.root.work_tree(&self.lane_root(name)).ok()
    }

    /// The lane that a command means: the one named, else the caller's own, else the only open one.
    /// A child reaches no lane but its own.
    pub fn choose_lane(&self, named: Option<&str>) -> Refusable<String> {
        let child = self.calling_child()?;
        let own = child.as_ref().and_then(|child| child.grant.lane.as_deref());
        let open: Vec<_> =
            self.body.lanes.keys().filter(|name| self.lane_tree(name).is_some()).collect();
        let stood_in = open.iter().find(|name| self.project.root() == self.lane_root(name));
        match (named.or(own), stood_in, &open[..]) {
            (Some(name), ..) if child.is_some() && own != Some(name) => {
                not_yours(&format!("lane {name}"))
            }
            (Some(name), ..) => Ok(name.to_owned()),
            (None, Some(name), _) | (None, None, [name]) => Ok((*name).clone()),
            _ => Err(anyhow::anyhow!("name the lane; `shepherd lane list` shows them").into()),
        }
    }

    /// Gives a lane its branch and work tree, and returns the tree. What an earlier attempt or an
    /// abandoned run left there is taken up as it is.
    pub fn open_lane(&mut self, name: &str) -> Refusable<PathBuf> {
        let plan = self.plan()?;
        let lane = plan.lane(name)?;
        let tree = self.lane_root(name);
        if self.state() == RunState::Planted {
            return refuse_to(Rule::LaneOpen, name, "the run is still planted", FOLLOW_NEXT);
        }
        if let Some(obstacle) = self.plan_obstacles(&plan)?.first() {
            return refuse_to(Rule::LaneOpen, name, &obstacle.message, FOLLOW_NEXT);
        }
        match self.lane_progress(&plan, lane)? {
            LaneProgress::Unopened => {}
            progress @ (LaneProgress::Landed | LaneProgress::Waiting) => {
                return refuse_to(Rule::LaneOpen, name, progress.in_words(lane), FOLLOW_NEXT);
            }
            _ => return Ok(tree),
        }
        let made = self.make_tree(name)?;
        Preparation::forget(&made)?;
        self.furnish(&made)?;
        self.update(|_, body| {
            let kept = body.lanes.remove(name).filter(|lane| lane.landed.is_none());
            let fresh = || LaneRecord { opened: Timestamp::now(), ..LaneRecord::default() };
            body.lanes.insert(name.to_owned(), kept.unwrap_or_else(fresh));
        })?;
        self.log(&format!("lane open {name}"))?;
        Ok(tree)
    }

    /// Fast-forwards the target branch to the lane, and removes the lane.
    pub fn land_lane(&mut self, name: &str) -> Refusable<Landing> {
        let plan = self.plan()?;
        let lane = plan.lane(name)?;
        if let Some(obstacle) = self.plan_obstacles(&plan)?.first() {
            return refuse_to(Rule::LaneLand, name, &obstacle.message, FOLLOW_NEXT);
        }
        let commit = match self.lane_progress(&plan, lane)? {
            LaneProgress::Ready(commit) => commit,
            progress => {
                return refuse_to(Rule::LaneLand, name, progress.in_words(lane), FOLLOW_NEXT);
            }
        };
        let _whole = Uncut::begin();
        let commit = self.view(&plan, name)?.straighten(&commit)?;
        let merge = ["merge", "--ff-only", "--quiet", "--no-autostash", "--no-overwrite-ignore"];
        if let Err(error) = git(&self.root, merge.into_iter().chain([&*commit])) {
            let remedy = "Nothing was changed. Have the user commit or move what is in the way, \
                          then follow `shepherd run step`.";
            return refuse_to(Rule::LaneLand, name, format!("{error:#}"), remedy);
        }
        let view = self.view(&plan, name)?;
        view.hand_over_records()?;
        let kept = view.rescue_ignored()?;
        let tree = view.tree;
        contracts::abandon_all(&tree)?;
        self.update(|_, body| {
            body.done.extend(lane.tasks.iter().cloned());
            let record = body.lanes.entry(name.to_owned()).or_default();
            record.landed = Some(Timestamp::now());
            // Every step reads the run whole, and nothing asks for these once the lane has landed.
            record.approved.clear();
            for id in &lane.tasks {
                body.shown.remove(&Subject::Task(id.clone()).to_string());
            }
        })?;
        self.release(|dispatch| dispatch.grant.lane.as_deref() == Some(name))?;
        self.log(&format!("lane land {name}"))?;
        let left = self.remove_tree(&tree, name).err().map(|cause| {
            format!(
                "The lane's work tree {} or its branch stays: {cause:#}.",
                tree.root().display()
            )
        });
        // With no commit of the records to come, the last landing tidies the history.
        let is_last = plan.lanes.iter().all(|it| it.name == name || plan.has_landed(it));
        if is_last && self.keeps_records_local()? {
            self.fold_own_commits()?;
        }
        Ok(Landing { lane: name.to_owned(), commit: self.root.git().head()?, kept, left })
    }

    /// Gives a lane what its commit does not hold: its submodules' files, and ignored ones.
    fn furnish(&self, tree: &Project) -> Result<()> {
        submodules::bring(&self.root, tree)?;
        self.supply_ignored(tree)
    }

    /// An open lane that is on its own branch.
    fn view_to<'a>(&'a self, rule: Rule, plan: &'a Plan, name: &str) -> Refusable<View<'a>> {
        let view = self.view(plan, name)?;
        if let Some(command) = view.way_back_to_branch() {
            let reason = "its work tree is not on its branch";
            return refuse_to(rule, name, reason, &format!("Run `{command}`."));
        }
        Ok(view)
    }
}

fn not_yours<T>(what: &str) -> Refusable<T> {
    let reason = "a conductor has custody of its own lane and nothing else";
    let remedy = "Leave it to the root; `shepherd run step` gives your own lane's steps.";
    refuse!(LaneLeadOwnsItsOwnBranchOnly, "a command on {what}", reason, remedy)
}
