//! What an agent may do at one moment.

use crate::{Rank, Refusal, Role, Scope};

/// How far an agent's writes may reach.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Limit {
    /// Anywhere but into another's claim.
    Free,
    /// These files.
    Scope(Scope),
    /// Nowhere, for this reason.
    Blocked(Refusal),
}

/// What an agent may do now, with all that it has inherited worked out.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Authority {
    /// Whether it is a session's main agent, for whom the user can be asked.
    pub is_main: bool,
    /// The role whose rights it has.
    pub role: Role,
    /// The role whose rights to git it has.
    pub custody: Role,
    /// Its place in the table of `shepherd` commands.
    pub rank: Rank,
    /// What it may write.
    pub limit: Limit,
    /// Why its scope has shrunk, if it has. This is then the answer to a write outside the scope.
    pub obstacle: Option<Refusal>,
}

impl Authority {
    /// A main agent that no task or run binds.
    pub fn free() -> Self {
        Self { rank: Rank::Free, ..Self::of_role(Role::Shepherd, Limit::Free) }
    }

    /// An agent that has `role` as its own.
    pub fn of_role(role: Role, limit: Limit) -> Self {
        let (is_main, rank) = (role.is_root_profile(), Rank::Role(role));
        Self { is_main, role, custody: role, rank, limit, obstacle: None }
    }

    /// One of the host's own agents, started by this one. It has `own` as its limit if it was given
    /// one, and otherwise its parent's.
    #[must_use]
    pub fn helper(self, own: Option<Limit>) -> Self {
        // A commit or a reset cannot be held to a scope, so a helper that has one gets no git.
        let custody = if own.is_some() { Role::Coder } else { self.custody };
        let limit = match (self.limit, own) {
            (blocked @ Limit::Blocked(_), _) => blocked,
            (inherited, own) => own.unwrap_or(inherited),
        };
        // The `shepherd` commands that steer a job stay with the parent.
        let rank = if limit == Limit::Free { Rank::Free } else { Rank::Role(Role::Coder) };
        Self { is_main: false, custody, rank, limit, ..self }
    }

    /// The same agent, held to a standing scope too.
    #[must_use]
    pub fn held_to(self, standing: &Scope) -> Self {
        let limit = match self.limit {
            Limit::Free => Limit::Scope(standing.clone()),
            Limit::Scope(own) => Limit::Scope(own.within(standing)),
            blocked @ Limit::Blocked(_) => blocked,
        };
        // A scope also lowers the agent's rank, so that it cannot run the commands that would widen
        // it.
        let rank = match self.rank {
            Rank::Free if self.is_main => Rank::OnTask,
            Rank::Free => Rank::Role(Role::Coder),
            bounded => bounded,
        };
        Self { limit, rank, ..self }
    }

    /// The same agent with no job. It may not change Shepherd's state either, so it gets the rank
    /// of discovery, which has no such commands.
    #[must_use]
    pub fn blocked(self, why: Refusal) -> Self {
        Self { limit: Limit::Blocked(why), rank: Rank::Role(Role::Discovery), ..self }
    }

    /// Whether no scope bounds it.
    pub fn is_free(&self) -> bool {
        self.limit == Limit::Free
    }

    /// Its scope, or none if it is free.
    pub fn scope(&self) -> Result<Option<&Scope>, Refusal> {
        match &self.limit {
            Limit::Free => Ok(None),
            Limit::Scope(scope) => Ok(Some(scope)),
            Limit::Blocked(refusal) => Err(refusal.clone()),
        }
    }
}
