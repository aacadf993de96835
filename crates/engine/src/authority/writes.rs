//! Gathers the facts of an agent's writes, and puts each to the judge.

use std::cell::OnceCell;
use std::path::Path;

use anyhow::Result;
use shepherd_dups::Writer;
use shepherd_policy::judge::{self, Claim, WriteFacts};
use shepherd_policy::{Policy, Refusable, RepoPath, Role, Scope};
use shepherd_project::{Boundary, Project, cached};

use super::claims::Holders;
use super::{Agent, Claims};

/// One agent's writes, judged by its authority and others' claims as they are now. Make a new one
/// when time has passed.
pub(crate) struct Writes {
    agent: Agent,
    /// None for an agent that may write in any work tree.
    boundary: Option<Boundary>,
    holders: OnceCell<Holders>,
}

impl Writes {
    pub(crate) fn new(project: &Project, agent: Agent) -> Result<Self> {
        let whole_tree =
            (agent.grant.isolated && agent.authority.is_free()).then(Scope::everything);
        let scope = agent.authority.scope().ok().flatten().or(whole_tree.as_ref());
        let boundary = scope.map(|scope| agent.boundary(project, scope)).transpose()?;
        Ok(Self { agent, boundary, holders: OnceCell::new() })
    }

    /// Judges a write to an absolute path, spelled as for [`Boundary::place`].
    pub(crate) fn check(&self, project: &Project, policy: &Policy, path: &Path) -> Refusable<()> {
        let shown = self.agent.shown(path);
        let own_copy = self.boundary.as_ref().and_then(|boundary| boundary.own_copy(path));
        let claim = self.claim_on(project, path)?;
        let facts = WriteFacts {
            path: &shown,
            place: self.boundary.as_ref().map(|boundary| boundary.place(path)),
            own_copy: own_copy.as_deref(),
            claim: claim.as_ref(),
        };
        Ok(judge::require_write(policy, &self.agent.authority, &facts)?)
    }

    /// Whether [`Writes::check`] gives one answer for all the paths beside `path` that are in the scope
    /// of `boundary`. It does if that is the agent's own, and no claim can hold just some of them.
    pub(crate) fn goes_by_folder(&self, boundary: &Boundary, path: &Path) -> bool {
        self.boundary.as_ref().is_some_and(|own| own.has_the_scope_of(boundary))
            && (self.is_in_own_claim(path) || self.holders.get().is_some_and(Holders::is_empty))
    }

    /// The scopes of the claims that keep the agent out.
    pub(crate) fn others_claims(&self, project: &Project) -> Result<Vec<Scope>> {
        Claims::of(project).against(&self.agent)?.scopes(project, &self.agent)
    }

    /// The agent as the duplicate gate sees it, if it has a coder's authority.
    pub(crate) fn coder(&self) -> Option<Writer<'_>> {
        let Agent { actor, authority, grant, .. } = &self.agent;
        let scope = authority.scope().ok()?.filter(|_| actor.role == Some(Role::Coder))?;
        Some(Writer { actor, scope, justified: grant.justify_new.is_some() })
    }

    fn claim_on(&self, project: &Project, path: &Path) -> Result<Option<Claim>> {
        if self.is_in_own_claim(path) { Ok(None) } else { self.holder(project, path) }
    }

    /// Whether no other claim can hold `path` if the agent's scope does, since overlaps were refused
    /// at its dispatch. That goes by the path's folders alone.
    fn is_in_own_claim(&self, path: &Path) -> bool {
        let own = self.agent.grant.scope.as_ref().filter(|_| !self.agent.grant.explores);
        own.is_some_and(|own| !may_be_claimed_twice(own, &self.agent.shown(path)))
    }

    /// Whether the agent has a job at all.
    pub(crate) fn has_job(&self) -> bool {
        self.agent.authority.scope().is_ok()
    }

    /// Another's claim that holds an absolute path, which may lie outside the agent's own scope.
    pub(crate) fn holder(&self, project: &Project, path: &Path) -> Result<Option<Claim>> {
        let sharing = &project.config()?.guard.shared;
        if RepoPath::new(self.agent.shown(path)).is_ok_and(|path| sharing.has(&path)) {
            return Ok(None);
        }
        let read = || Claims::of(project).against(&self.agent);
        cached(&self.holders, read)?.holder(project, &self.agent, path)
    }
}

/// When claims are compared, a missing path with an extension is taken for a file. If it is then
/// made as a folder, as `packages/chart.js` may be, another claim's wildcard can reach into it. The
/// claim that spells the folder out keeps it.
fn may_be_claimed_twice(own: &Scope, path: &str) -> bool {
    let mut folders = Path::new(path).ancestors().skip(1);
    let is_spelled = |folder: &Path| own.spelled_paths().any(|it| Path::new(it) == folder);
    folders.clone().any(|folder| folder.extension().is_some()) && !folders.any(is_spelled)
}

impl Agent {
    /// `scope`, set in the agent's work tree.
    pub(crate) fn boundary(&self, project: &Project, scope: &Scope) -> Result<Boundary> {
        let boundary =
            project.in_tree(&self.grant.tree, |tree| Boundary::new(tree, scope.clone()))?;
        Ok(match &self.actor.session {
            Some(session) if self.authority.is_main => boundary.for_main_agent(session.harness),
            Some(session) if let Some(name) = &self.name => {
                boundary.for_child(session.harness, name)
            }
            _ => boundary,
        })
    }
}
