//! Keeping agents out of what others have claimed.

use std::path::{Path, PathBuf};

use shepherd_hosts::adapter;
use shepherd_policy::{DispatchId, Job, Refusable, Refusal, RepoPath, Rule, TaskRef};
use shepherd_project::has_ended_its_turn;
use shepherd_project::layout::REPORTS;
use shepherd_project::ledger::{Dispatch, State};

use crate::hook::Hook;
use crate::hook::agent::Agent;
use crate::hook::edit::shown;

impl Hook<'_> {
    /// Refuses if the dispatch's claim overlaps a live one, other than those of `lineage` or its
    /// descendants.
    pub(crate) fn require_unclaimed(
        &self,
        dispatch: &Dispatch,
        lineage: &[DispatchId],
    ) -> Refusable<()> {
        let Some(claim) = dispatch.claim() else { return Ok(()) };
        let mut except = lineage.to_vec();
        while let Some((rival, entry)) =
            self.project.rival_claim(&dispatch.grant.tree, claim, &except)?
        {
            if is_stillborn_twin(&rival, dispatch) {
                self.stop(&rival, "never started")?;
            } else if !self.lineage(&rival)?.contains(&dispatch.id) {
                let reason = format!("its scope overlaps `{entry}`, which {} holds", rival.actor());
                let remedy = format!("Narrow the scope. {}", wait_or_release(&rival));
                return Err(Refusal::new(Rule::ClaimOverlap, "the dispatch", reason, remedy).into());
            }
            except.push(rival.id);
        }
        Ok(())
    }

    /// Refuses if a claim that was given up has since become another agent's, or a task's.
    pub(crate) fn require_still_free(&self, dispatch: &Dispatch) -> Refusable<()> {
        self.require_unclaimed(dispatch, &self.lineage(dispatch)?)
            .and_then(|()| self.require_no_new_task(dispatch))
            .map_err(|failure| failure.reword(give_up))
    }

    fn require_no_new_task(&self, dispatch: &Dispatch) -> Refusable<()> {
        let report = dispatch.claim().and_then(|claim| claim.single_path());
        let is_report = report.is_some_and(|path| Path::new(path.as_str()).starts_with(REPORTS));
        // A delegate's files are kept for it by its own task.
        if dispatch.claim().is_none() || dispatch.grant.task.is_some() || is_report {
            return Ok(());
        }
        self.require_no_task_but(dispatch, &self.parent_of(dispatch)?.tasks)
    }

    pub(crate) fn require_no_rival_task(
        &self,
        dispatch: &Dispatch,
        parent: &Agent,
        job: &Job,
    ) -> Refusable<()> {
        // Naming a task opens its files only to its writer, and to a report that Shepherd places.
        let named =
            job.task.iter().filter(|_| dispatch.grant.task.is_some() || job.scope.is_none());
        let own: Vec<_> = parent.tasks.iter().chain(named).cloned().collect();
        self.require_no_task_but(dispatch, &own)
    }

    /// A started task keeps its `Touch` even while nobody is at work on it.
    fn require_no_task_but(&self, dispatch: &Dispatch, own: &[TaskRef]) -> Refusable<()> {
        let Some(claim) = dispatch.claim().filter(|_| dispatch.grant.run.is_none()) else {
            return Ok(());
        };
        let rival =
            self.in_tree(&dispatch.grant.tree, |tree| crate::tasks::rival_task(tree, claim, own))?;
        rival.map_or(Ok(()), |refusal| Err(refusal.into()))
    }

    /// A session's own children work for it, so only other sessions' claims keep it out.
    pub(crate) fn require_no_stranger_claims(
        &self,
        agent: &Agent,
        paths: &[PathBuf],
    ) -> Refusable<()> {
        let claimed_by = |other: &Dispatch| {
            let claim = other.claim()?;
            paths.iter().find(|path| {
                within(&other.grant.tree, path).is_some_and(|path| claim.contains(&path))
            })
        };
        let stranger = self.project.find_live(Some(&self.event.session), |other| {
            claimed_by(other).is_some() && !has_ended_its_turn(other)
        })?;
        let Some((other, path)) =
            stranger.and_then(|other| claimed_by(&other).map(|path| (other, path)))
        else {
            return Ok(());
        };
        let subject = format!("a write to {}", shown(agent, path));
        let reason = format!("{} of another session is working on it", other.actor());
        Err(Refusal::new(Rule::ClaimOverlap, subject, reason, wait_or_release(&other)).into())
    }

    pub(crate) fn require_no_stranger_tasks(
        &self,
        agent: &Agent,
        paths: &[PathBuf],
    ) -> Refusable<()> {
        let tree = &agent.grant.tree;
        let mut claims = self.in_tree(tree, crate::tasks::claims)?;
        claims.retain(|claim| claim.session.as_ref().is_some_and(|own| *own != self.event.session));
        for path in paths.iter().filter_map(|path| within(tree, path)) {
            if let Some(claim) = claims.iter().find(|claim| claim.scope.contains(&path)) {
                return Err(claim
                    .refusal(&path)
                    .with_subject(format_args!("a write to {path}"))
                    .into());
            }
        }
        Ok(())
    }
}

/// Whether `rival` asked for the name that a started child has, which its host refuses with no word
/// to the hook.
fn is_stillborn_twin(rival: &Dispatch, child: &Dispatch) -> bool {
    adapter(child.session.harness).names_children()
        && rival.state == State::Pending
        && child.agent.is_some()
        && child.name.is_some()
        && (&rival.session, rival.parent, &rival.name)
            == (&child.session, child.parent, &child.name)
}

/// A refusal of a dispatch, as it is put to a child that has lost its job and can do nothing about
/// it.
pub(crate) fn give_up(refusal: Refusal) -> Refusal {
    refusal.with_subject("this call").with_remedy("Stop, and report this.")
}

pub(crate) fn wait_or_release(holder: &Dispatch) -> String {
    format!(
        "Wait until that agent has finished, or if it is dead, run `shepherd release {}`.",
        holder.id
    )
}

fn within(tree: &Path, path: &Path) -> Option<RepoPath> {
    RepoPath::new(path.strip_prefix(tree).ok()?).ok()
}
