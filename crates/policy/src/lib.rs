//! Roles, predicates, scopes and verdicts: who may do what, given facts that others work out.

mod commands;
mod condition;
mod engine;
mod facts;
mod identity;
mod job;
mod path;
mod predicate;
mod role;
mod scope;
mod verdict;
mod wire;

pub use commands::{Clearance, GIT_WRITING_LANE_COMMANDS, Rank, clearance};
pub use engine::{Policy, ShellFacts};
pub use facts::Target;
pub use identity::{Actor, DispatchId, Harness, Session};
pub use job::{Job, JobError, Label, TaskRef};
pub use path::{PathError, RepoPath, without_dots};
pub use predicate::{LoadError, Predicate, Rule};
pub use role::{Capability, ModelHint, Role, RoleSpec, Roles, TIERS, Tier};
pub use scope::{Scope, ScopeError};
pub use verdict::{Denial, Refusal, Verdict};
pub use wire::{MAX_REQUEST_BYTES, READY_LINE, RequestError, Step};
