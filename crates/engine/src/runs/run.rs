//! Opening a run, finding the open one, and ending it.

use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use shepherd_contract::layout::Location;
use shepherd_policy::{Refusable, TaskRef, ensure, refuse};
use shepherd_project::Project;
use shepherd_project::ledger::{
    Decision, Dispatch, LaneRecord, Lead, RunBody, RunHead, RunState, State, Timestamp,
};

use crate::jobs::{Layout, binds, plans, reaches};

const MAX_NAME_BYTES: usize = 100;

pub(crate) const FOLLOW_NEXT: &str = "`shepherd run step` says what to do now.";
pub(crate) const NONE_IS_OPEN: &str =
    "no run is open in this work tree; open one with `shepherd run open CHANGE`";
pub(crate) const WAIT: &str = "Wait until it has returned.";

/// One run, as the ledger last told of it.
#[derive(Debug)]
pub struct Run<'p> {
    /// The caller's work tree.
    pub(crate) project: &'p Project,
    pub(crate) root: Project,
    pub(crate) head: RunHead,
    pub(crate) body: Arc<RunBody>,
    /// Where its plan lies, or will.
    pub(crate) location: Location,
    /// Whether the command has promised to run none of the project's code.
    pub(crate) is_outside_sandbox: bool,
}

impl<'p> Run<'p> {
    /// Refuses a name that no branch or folder of a run could have.
    pub(crate) fn require_name(project: &Project, name: &str) -> Result<()> {
        let plain = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_' | '.');
        anyhow::ensure!(
            name.len() <= MAX_NAME_BYTES
                && name.starts_with(char::is_alphanumeric)
                && name.chars().all(plain)
                && project.git().bytes(["check-ref-format", &format!("refs/{name}")]).is_ok(),
            "`{name}` cannot name a run; use up to {MAX_NAME_BYTES} letters, digits and hyphens, \
             as in csv-export"
        );
        Ok(())
    }

    /// Opens a run on the change `name`, or takes over the one that is open.
    pub fn open(project: &'p Project, name: &str, lead: Option<Lead>) -> Refusable<Self> {
        Self::require_name(project, name)?;
        ensure!(project.is_initialised(), "Shepherd is not set up here; run `shepherd init` first");
        plans::require_plain(project, name)?;
        let location = plans::find_or_new(project, name)?;
        let (ledger, session) = (project.ledger()?, project.caller()?.session);
        let (head, body) = ledger.transaction(|| -> Refusable<_> {
            refuse_a_second(project, name)?;
            let earlier = ledger.run(name)?.map(|(head, body)| (head, Arc::unwrap_or_clone(body)));
            let (head, mut body) = match earlier.clone().filter(|(head, _)| head.state.is_open()) {
                // A run that a person opened binds every session, and still does after this.
                Some((head, body)) => {
                    (RunHead { session: head.session.and(session), ..head }, body)
                }
                None => {
                    let (name, tree) = (name.to_owned(), project.root().to_owned());
                    (RunHead { name, state: RunState::Planted, tree, session }, beginning(project)?)
                }
            };
            if let Some((RunHead { state: RunState::Abandoned, .. }, kept)) = earlier {
                (body.lanes, body.reviews) = (kept.lanes, kept.reviews);
            }
            body.lead = lead.or(body.lead);
            plans::store(project, &location)?;
            ledger.save_run(&head, &body)?;
            Ok((head, body))
        })?;
        let run = Self::new(project, head, Arc::new(body))?;
        run.follow_move()?;
        run.mark_records()?;
        project.bury_orphans()?;
        run.log(&format!("run open {name}"))?;
        Ok(run)
    }

    /// The run that is open in this work tree, or that this lane belongs to.
    pub fn here(project: &'p Project) -> Result<Option<Self>> {
        let mut runs = project.ledger()?.open_runs()?.into_iter();
        let head = runs.find(|head| reaches(head, project.root()));
        head.map(|head| Self::named(project, &head.name)).transpose()
    }

    /// [`Run::here`], which must exist.
    pub fn current(project: &'p Project) -> Result<Self> {
        let run = Self::here(project)?.context(NONE_IS_OPEN)?;
        anyhow::ensure!(
            run.moved_lanes().is_empty(),
            "the run `{0}` has moved; run `shepherd run open {0}` to carry it on here",
            run.name()
        );
        Ok(run)
    }

    pub(crate) fn named(project: &'p Project, name: &str) -> Result<Self> {
        let (head, body) = stored(project, name)?;
        Self::new(project, head, body)
    }

    pub(crate) fn new(project: &'p Project, head: RunHead, body: Arc<RunBody>) -> Result<Self> {
        let root = project.work_tree(&head.tree).ok().with_context(|| {
            format!("the work tree of the run `{}`, {}, is gone", head.name, head.tree.display())
        })?;
        Ok(Self {
            location: plans::worked_on(project, &head.name)?,
            project,
            root,
            head,
            body,
            is_outside_sandbox: false,
        })
    }

    /// The name of the run and of its change.
    pub fn name(&self) -> &str {
        &self.head.name
    }

    /// Its state.
    pub fn state(&self) -> RunState {
        self.head.state
    }

    /// Ends the run and takes back its agents' jobs. Every file, branch and work tree stays.
    pub fn abandon(&mut self) -> Refusable<()> {
        for tree in self.body.lanes.keys().filter_map(|name| self.lane_tree(name)) {
            crate::runs::contracts::abandon_all(&tree)?;
        }
        Ok(self.enter(RunState::Abandoned)?)
    }

    pub(crate) fn enter(&mut self, state: RunState) -> Result<()> {
        let ledger = self.project.ledger()?;
        ledger.transaction(|| {
            self.update(|head, body| {
                head.state = state;
                body.ended = (!state.is_open()).then(Timestamp::now);
            })?;
            self.release(|_| !state.is_open())
        })?;
        self.log(&format!("run {} is {state}", self.name()))
    }

    /// Takes their jobs from the dispatches that `wanted` picks, for good.
    pub(crate) fn release(&self, wanted: impl Fn(&Dispatch) -> bool) -> Result<()> {
        for mut dispatch in self.dispatches()?.into_iter().filter(wanted) {
            let ended = dispatch.ended;
            dispatch.had_stopped |= dispatch.state == State::Stopped;
            dispatch.enter(State::Released);
            dispatch.ended = ended.or(dispatch.ended);
            self.project.ledger()?.save_dispatch(&mut dispatch)?;
        }
        Ok(())
    }

    /// [`Run::update`], of one lane's record.
    pub(crate) fn update_lane(
        &mut self,
        name: &str,
        change: impl FnOnce(&mut LaneRecord),
    ) -> Result<()> {
        self.update(|_, body| change(body.lanes.entry(name.to_owned()).or_default()))
    }

    /// Changes the stored run as it is now, since others may have changed it meanwhile.
    pub(crate) fn update<T>(
        &mut self,
        change: impl FnOnce(&mut RunHead, &mut RunBody) -> T,
    ) -> Result<T> {
        let ledger = self.project.ledger()?;
        ledger.transaction(|| {
            (self.head, self.body) = stored(self.project, self.name())?;
            let value = change(&mut self.head, Arc::make_mut(&mut self.body));
            ledger.save_run(&self.head, &self.body)?;
            Ok(value)
        })
    }

    pub(crate) fn layout(&self) -> Layout<'_> {
        Layout(&self.location)
    }

    pub(crate) fn task_ref(&self, id: &str) -> TaskRef {
        TaskRef { change: self.name().to_owned(), id: id.to_owned() }
    }

    /// The target branch, spelled so that no tag or file can stand for it.
    pub(crate) fn target_ref(&self) -> String {
        format!("refs/heads/{}", self.body.target)
    }

    /// Every dispatch of the run, oldest first.
    pub(crate) fn dispatches(&self) -> Result<Vec<Dispatch>> {
        Ok(self.own(self.project.ledger()?.all_dispatches()?))
    }

    /// The run's agents that are at work.
    pub(crate) fn live(&self) -> Result<Vec<Dispatch>> {
        Ok(self.own(self.project.live_dispatches()?))
    }

    fn own(&self, mut dispatches: Vec<Dispatch>) -> Vec<Dispatch> {
        dispatches.retain(|dispatch| dispatch.grant.run.as_deref() == Some(self.name()));
        dispatches
    }

    /// How many more writers may start.
    pub(crate) fn free_places(&self) -> Result<usize> {
        let writers = self.live()?.iter().filter(|live| live.grant.is_writer()).count();
        Ok(self.root.config()?.spawn.max_parallel.max(1).saturating_sub(writers))
    }

    /// The dispatch of the child that runs this command, if a child does.
    pub(crate) fn calling_child(&self) -> Result<Option<Dispatch>> {
        if let Some(ticket) = self.project.own_ticket()? {
            let Some(id) = ticket.actor.dispatch else { return Ok(None) };
            return Ok(self.project.ledger()?.dispatch(id)?);
        }
        // A host that runs the commands that write to git with no ticket names the agent itself.
        let named =
            |harness| std::env::var(shepherd_hosts::host(harness).shell.bare_agent_variable?).ok();
        let is_caller =
            |live: &Dispatch| live.agent.is_some() && live.agent == named(live.session.harness);
        Ok(self.live()?.into_iter().find(is_caller))
    }

    /// Whether the caller is an agent of a session that the run does not bind.
    pub(crate) fn caller_is_stranger(&self) -> Result<bool> {
        let session = self.project.caller()?.session;
        Ok(session.is_some_and(|session| !binds(&self.head, self.project.root(), &session)))
    }

    pub(crate) fn log(&self, what: &str) -> Result<()> {
        let actor =
            self.calling_child()?.map_or_else(|| self.project.caller(), |it| Ok(it.actor()))?;
        let entry = Decision::command(actor, &self.head.tree, what);
        Ok(self.project.ledger()?.log(&[entry])?)
    }
}

fn stored(project: &Project, name: &str) -> Result<(RunHead, Arc<RunBody>)> {
    project.ledger()?.run(name)?.with_context(|| format!("there is no run called `{name}`"))
}

/// Allows one open run for each work tree and each session, so that no command has to name its run.
fn refuse_a_second(project: &Project, name: &str) -> Refusable<()> {
    let session = project.caller()?.session;
    for other in project.ledger()?.open_runs()? {
        let is_here = reaches(&other, project.root());
        let is_mine = session.is_some() && other.session == session;
        let clashes = if other.name == name { !is_here } else { is_here || is_mine };
        if clashes && other.tree.exists() {
            refuse!(
                OneOpenRun,
                "opening the run `{name}`",
                format!("the run `{}` is {} in {}", other.name, other.state, other.tree.display()),
                "Finish it there with `shepherd run step`, or end it with `shepherd run abandon`.",
            );
        } else if clashes && let Some((head, body)) = project.ledger()?.run(&other.name)? {
            project.ledger()?.save_run(&RunHead { state: RunState::Abandoned, ..head }, &body)?;
        }
    }
    Ok(())
}

fn beginning(project: &Project) -> Result<RunBody> {
    let target = project.branch().context(
        "lanes need a branch to land on, and none is checked out; run `git switch -c NAME` first",
    )?;
    let base = project.git().head().map_err(|_| {
        anyhow!("lanes start from a commit, and `{target}` has none; commit something first")
    })?;
    Ok(RunBody { target, base, opened: Timestamp::now(), ..RunBody::default() })
}
