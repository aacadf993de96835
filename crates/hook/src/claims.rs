//! Keeping agents out of what others have claimed.

use std::path::{Path, PathBuf};

use anyhow::Result;
use shepherd_ledger::Dispatch;
use shepherd_policy::{DispatchId, Job, Refusal, RepoPath};

use crate::Hook;
use crate::agent::Agent;
use crate::edit::shown;

impl Hook<'_> {
    /// Refuses if the dispatch's claim overlaps a live one, other than those of `lineage` or its
    /// descendants.
    pub(crate) fn require_unclaimed(
        &self,
        dispatch: &Dispatch,
        lineage: &[DispatchId],
    ) -> Result<()> {
        let Some(claim) = dispatch.claim() else { return Ok(()) };
        let mut except = lineage.to_vec();
        while let Some((rival, entry)) =
            self.project.rival_claim(&dispatch.grant.tree, claim, &except)?
        {
            if !self.lineage(&rival)?.contains(&dispatch.id) {
                let reason = format!("its scope overlaps `{entry}`, which {} holds", rival.actor());
                let remedy = format!("Narrow the scope. {}", wait_or_release(&rival));
                return Err(Refusal::new("claim-overlap", "the dispatch", reason, remedy).into());
            }
            except.push(rival.id);
        }
        Ok(())
    }

    /// A started task keeps its `Touch` even while nobody is at work on it.
    pub(crate) fn require_no_rival_task(
        &self,
        dispatch: &Dispatch,
        parent: &Agent,
        job: &Job,
    ) -> Result<()> {
        let Some(claim) = dispatch.claim().filter(|_| dispatch.grant.run.is_none()) else {
            return Ok(());
        };
        // Naming a task opens its files only to its writer, and to a report that Shepherd places.
        let named =
            job.task.iter().filter(|_| dispatch.grant.task.is_some() || job.scope.is_none());
        let own: Vec<_> = parent.tasks.iter().chain(named).cloned().collect();
        let rival = self
            .in_tree(&dispatch.grant.tree, |tree| shepherd_tasks::rival_task(tree, claim, &own))?;
        rival.map_or(Ok(()), |refusal| Err(refusal.into()))
    }

    /// A session's own children work for it, so only other sessions' claims keep it out.
    pub(crate) fn require_no_stranger_claims(
        &self,
        agent: &Agent,
        paths: &[PathBuf],
    ) -> Result<()> {
        let claimed_by = |other: &Dispatch| {
            let claim = other.claim()?;
            paths.iter().find(|path| {
                within(&other.grant.tree, path).is_some_and(|path| claim.contains(&path))
            })
        };
        let stranger = self
            .project
            .find_live(Some(&self.event.session), |other| claimed_by(other).is_some())?;
        let Some((other, path)) =
            stranger.and_then(|other| claimed_by(&other).map(|path| (other, path)))
        else {
            return Ok(());
        };
        let subject = format!("a write to {}", shown(agent, path));
        let reason = format!("{} of another session is working on it", other.actor());
        Err(Refusal::new("claim-overlap", subject, reason, wait_or_release(&other)).into())
    }

    pub(crate) fn require_no_stranger_tasks(&self, agent: &Agent, paths: &[PathBuf]) -> Result<()> {
        let tree = &agent.grant.tree;
        let mut claims = self.in_tree(tree, shepherd_tasks::claims)?;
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

pub(crate) fn wait_or_release(holder: &Dispatch) -> String {
    format!(
        "Wait until that agent has finished, or if it is dead, run `shepherd release {}`.",
        holder.id
    )
}

fn within(tree: &Path, path: &Path) -> Option<RepoPath> {
    RepoPath::new(path.strip_prefix(tree).ok()?).ok()
}
