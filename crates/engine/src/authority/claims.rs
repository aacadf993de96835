//! Who holds which files: live agents their scopes, and started tasks their `Touch`.

use std::path::Path;

use anyhow::Result;
use shepherd_policy::judge::{Claim, Claimant};
use shepherd_policy::{DispatchId, Folding, Refusable, Refusal, RepoPath, Scope, TaskRef};
use shepherd_project::layout::REPORTS;
use shepherd_project::ledger::{Decision, Dispatch, Holder, Notice, Scoped, State};
use shepherd_project::{Project, folding_in, has_ended_its_turn};

use super::Agent;
use super::agent::{lineage, stored};

/// A repository's claims. All that takes, gives up or looks up a claim goes through here.
#[derive(Clone, Copy)]
pub struct Claims<'a> {
    project: &'a Project,
}

impl<'a> Claims<'a> {
    /// The claims of `project`'s repository.
    pub fn of(project: &'a Project) -> Self {
        Self { project }
    }

    /// Stores a new dispatch, unless its scope overlaps a claim. Those of its ancestors and of
    /// `own_tasks` do not count.
    pub(crate) fn acquire(&self, dispatch: &mut Dispatch, own_tasks: &[TaskRef]) -> Refusable<()> {
        let ledger = self.project.ledger()?;
        ledger.transaction(|| {
            self.require_free(dispatch, Some(own_tasks))?;
            Ok(ledger.save_dispatch(dispatch)?)
        })
    }

    /// Refuses if a claim that was given up has since become another agent's, or a task's.
    pub(crate) fn require_still_free(&self, dispatch: &Dispatch) -> Refusable<()> {
        let Some(claim) = dispatch.claim() else { return Ok(()) };
        let is_report =
            claim.single_path().is_some_and(|path| Path::new(path.as_str()).starts_with(REPORTS));
        // A delegate is not compared with started tasks: its own task's claim has kept its files
        // free.
        let meets_tasks = dispatch.grant.task.is_none() && !is_report;
        let parent = meets_tasks.then(|| Agent::parent(self.project, dispatch)).transpose()?;
        self.require_free(dispatch, parent.as_ref().map(|parent| &*parent.tasks))
            .map_err(|failure| failure.reword(give_up))
    }

    /// With no `own_tasks`, only agents' claims count.
    fn require_free(&self, dispatch: &Dispatch, own_tasks: Option<&[TaskRef]>) -> Refusable<()> {
        let Some(scope) = dispatch.claim() else { return Ok(()) };
        let (tree, kin) = (&dispatch.grant.tree, lineage(self.project, dispatch)?);
        let mut rival = self.rival_agent(tree, scope, |other| {
            if is_failed_twin(other, dispatch) {
                self.stop(other, "never started")?;
                return Ok(true);
            }
            Ok(kin.contains(&other.id) || lineage(self.project, other)?.contains(&dispatch.id))
        })?;
        // A dispatch in a run is not compared with started tasks: the plan has been checked for
        // overlaps.
        if let (None, Some(own), None) = (&rival, own_tasks, &dispatch.grant.run) {
            rival = self.rival_task(tree, scope, own)?;
        }
        rival.map_or(Ok(()), |refusal| Err(refusal.into()))
    }

    /// The refusal of `scope`, if it overlaps the claim of a live agent that is not `excused`.
    pub(crate) fn rival_agent(
        &self,
        tree: &Path,
        scope: &Scope,
        mut excused: impl FnMut(&Dispatch) -> Result<bool>,
    ) -> Result<Option<Refusal>> {
        let config = self.project.config()?;
        for other in self.project.ledger()?.holding_dispatches()? {
            let Some(claim) = claim_of(&other).filter(|_| other.grant.tree == tree) else {
                continue;
            };
            let Some((ours, theirs)) = config.clash(tree, scope, &claim.scope) else { continue };
            if has_ended_its_turn(&other) {
                // The host's transcript shows a stop that no hook reported. Record it, so that the
                // child has to claim its scope again if it is resumed.
                self.stop(&other, "ended with its turn")?;
            } else if self.project.ledger()?.is_at_work(&other) && !excused(&other)? {
                return Ok(Some(claim.refusal(ours, Some(&theirs))));
            }
        }
        Ok(None)
    }

    /// The refusal of `scope`, if it overlaps a started task other than those in `own`.
    pub(crate) fn rival_task(
        &self,
        tree: &Path,
        scope: &Scope,
        own: &[TaskRef],
    ) -> Result<Option<Refusal>> {
        let mut others = self.tasks(tree)?.into_iter().filter(|claim| !is_for(claim, own));
        let config = self.project.config()?;
        Ok(others.find_map(|it| Some(it.refusal(config.clash(tree, scope, &it.scope)?.0, None))))
    }

    /// The claims of the tasks that are started in `tree`.
    pub fn tasks(&self, tree: &Path) -> Result<Vec<Claim>> {
        let started = self.project.in_tree(tree, crate::jobs::active_attempts)?;
        let claims = started.into_iter().map(|attempt| {
            let session = match attempt.holder {
                Holder::Agent(session) | Holder::Dispatcher(session) => Some(session),
                Holder::Terminal => None,
            };
            Claim { scope: attempt.scope, by: Claimant::Task(attempt.task, session) }
        });
        Ok(claims.collect())
    }

    /// Records that a child no longer holds its job. It may be resumed.
    pub(crate) fn stop(&self, seen: &Dispatch, how: &str) -> Result<()> {
        if seen.holds() { self.stop_if(seen, Dispatch::holds, how) } else { Ok(()) }
    }

    /// `is_due` is asked under the lock, since the child may have started or stopped meanwhile.
    pub(crate) fn stop_if(
        &self,
        seen: &Dispatch,
        is_due: impl Fn(&Dispatch) -> bool,
        how: &str,
    ) -> Result<()> {
        let ledger = self.project.ledger()?;
        ledger.transaction(|| {
            let mut dispatch = stored(self.project, seen.id)?;
            if is_due(&dispatch) {
                if dispatch.state == State::Live {
                    ledger.tell_parent(&dispatch, Notice::ChildEnded(dispatch.id))?;
                }
                dispatch.enter(State::Stopped);
                ledger.save_dispatch(&mut dispatch)?;
                ledger.log(&[Decision::lifecycle(dispatch.actor(), &dispatch.grant.tree, how)])?;
            }
            Ok(())
        })
    }

    /// Takes the jobs of these dispatches and their descendants away for good, and gives those that
    /// held one.
    pub fn release(&self, ids: &[DispatchId]) -> Result<Vec<Dispatch>> {
        let (ledger, caller) = (self.project.ledger()?, self.project.caller()?);
        ledger.transaction(|| {
            let (mut ids, mut released) = (ids.to_vec(), Vec::new());
            // A child is always numbered after its parent.
            for mut dispatch in ledger.all_dispatches()? {
                if ids.iter().any(|id| *id == dispatch.id || Some(*id) == dispatch.parent) {
                    ids.push(dispatch.id);
                    let held = dispatch.holds();
                    dispatch.enter(State::Released);
                    ledger.save_dispatch(&mut dispatch)?;
                    let (subject, tree) =
                        (format!("release {}", dispatch.actor()), self.project.root());
                    ledger.log(&[Decision::command(caller.clone(), tree, &subject)])?;
                    released.extend(held.then_some(dispatch));
                }
            }
            Ok(released)
        })
    }

    /// Whether any claim in the agent's work tree keeps it out.
    pub(crate) fn any_against(&self, agent: &Agent) -> Result<bool> {
        let holders = self.agents_against(agent)?;
        let mut near = holders.rivals(self.project, agent, |it| it.tree == holders.tree);
        Ok(near.next().transpose()?.is_some() || !self.tasks_against(agent)?.is_empty())
    }

    /// The claims that may keep `agent` out. No claim keeps a person out.
    pub(super) fn against(&self, agent: &Agent) -> Result<Holders> {
        let (tasks, folding) = (self.tasks_against(agent)?, folding_in(&agent.grant.tree));
        Ok(Holders { tasks, folding, ..self.agents_against(agent)? })
    }

    fn agents_against(&self, agent: &Agent) -> Result<Holders> {
        let Some(session) = &agent.actor.session else { return Ok(Holders::default()) };
        // All the children in a session descend from its main agent.
        let own_session = agent.actor.agent.is_none().then_some(session);
        let agents = self.project.ledger()?.scoped_outside(own_session)?;
        Ok(Holders { agents, tree: agent.grant.tree.clone(), ..Holders::default() })
    }

    fn tasks_against(&self, agent: &Agent) -> Result<Vec<Claim>> {
        let Some(session) = &agent.actor.session else { return Ok(Vec::new()) };
        let mut tasks = self.tasks(&agent.grant.tree)?;
        tasks.retain(|claim| {
            matches!(&claim.by, Claimant::Task(_, Some(other)) if other != session)
                && !is_for(claim, &agent.tasks)
        });
        Ok(tasks)
    }
}

/// The claims that may keep one agent out, as they stood when they were read. Whether another agent
/// is still at work is looked up each time that its scope matters.
#[derive(Default)]
pub(super) struct Holders {
    agents: Vec<Scoped>,
    tasks: Vec<Claim>,
    /// The work tree of `tasks`.
    tree: std::path::PathBuf,
    folding: Folding,
}

impl Holders {
    pub(super) fn is_empty(&self) -> bool {
        self.agents.is_empty() && self.tasks.is_empty()
    }

    /// Those of the `wanted` agents that keep `agent` out: all that are at work, but for its
    /// ancestors, its descendants and its own task's.
    fn rivals(
        &self,
        project: &Project,
        agent: &Agent,
        wanted: impl Fn(&Scoped) -> bool,
    ) -> impl Iterator<Item = Result<Dispatch>> {
        let rival = move |scoped: &Scoped| {
            let other = stored(project, scoped.id)?;
            let ancestors = lineage(project, &other)?;
            let is_kin = agent.actor.dispatch.is_some_and(|own| ancestors.contains(&own))
                || other.grant.task.as_ref().is_some_and(|task| agent.tasks.contains(task));
            let is_rival =
                !is_kin && other.claim().is_some() && project.ledger()?.is_at_work(&other);
            Ok(is_rival.then_some(other))
        };
        let others = self.agents.iter().filter(|it| !agent.lineage.contains(&it.id));
        others.filter(move |it| wanted(it)).filter_map(move |it| rival(it).transpose())
    }

    /// The scopes of the claims that keep `agent` out of its own work tree.
    pub(super) fn scopes(&self, project: &Project, agent: &Agent) -> Result<Vec<Scope>> {
        let rivals = self.rivals(project, agent, |it| it.tree == self.tree);
        let rivals = rivals.collect::<Result<Vec<_>>>()?;
        let all = rivals.iter().filter_map(Dispatch::claim);
        let all = all.chain(self.tasks.iter().map(|it| &it.scope));
        Ok(all.map(|scope| scope.folded(self.folding).into_owned()).collect())
    }

    /// The claim that keeps `agent` out of an absolute path.
    pub(super) fn holder(
        &self,
        project: &Project,
        agent: &Agent,
        path: &Path,
    ) -> Result<Option<Claim>> {
        let within = |tree: &Path| RepoPath::new(self.folding.beneath(path, tree)?).ok();
        let in_own_tree = within(&self.tree);
        let holds = |tree: &Path, scope: &Scope| {
            let has = |path: &RepoPath| scope.folded(self.folding).contains(path);
            if tree == self.tree {
                in_own_tree.as_ref().is_some_and(has)
            } else {
                within(tree).as_ref().is_some_and(has)
            }
        };
        let rival =
            self.rivals(project, agent, |it| holds(&it.tree, &it.scope)).next().transpose()?;
        let task = || self.tasks.iter().find(|claim| holds(&self.tree, &claim.scope)).cloned();
        Ok(rival.as_ref().and_then(claim_of).or_else(task))
    }
}

fn claim_of(dispatch: &Dispatch) -> Option<Claim> {
    Some(Claim { scope: dispatch.claim()?.clone(), by: Claimant::Agent(dispatch.actor()) })
}

fn is_for(claim: &Claim, tasks: &[TaskRef]) -> bool {
    matches!(&claim.by, Claimant::Task(task, _) if tasks.contains(task))
}

/// Whether `rival` asked for the name that a started child already has. Its host refuses such a
/// dispatch without telling the hook, so it would hold its claim for ever.
fn is_failed_twin(rival: &Dispatch, child: &Dispatch) -> bool {
    shepherd_hosts::adapter(child.session.harness).names_children()
        && rival.state == State::Pending
        && child.agent.is_some()
        && child.name.is_some()
        && rival.id != child.id
        && (&rival.session, rival.parent, &rival.name)
            == (&child.session, child.parent, &child.name)
}

/// Rewords the refusal of a dispatch for a child that has lost its job. The child cannot change its
/// dispatch, so it is told to stop.
pub(crate) fn give_up(refusal: Refusal) -> Refusal {
    refusal.with_subject("this call").with_remedy("Stop, and report this.")
}
