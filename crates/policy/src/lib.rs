//! Roles, predicates, scopes and verdicts: who may do what, given facts that others work out.
//!
//! [`judge`] is the way in. For the rules between roles it asks `engine`, which picks a `predicate`
//! whose rules are `condition`s over `facts` and the `role` table. `scope` is the algebra of globs,
//! `job` reads a prompt's job lines, `commands` says who may run which `shepherd` command, and
//! `wire` is the JSON of `shepherd guard`.

#[macro_use]
mod text;

mod commands;
mod condition;
mod engine;
mod facts;
mod flags;
mod identity;
mod job;
pub mod judge;
mod label;
mod mode;
mod path;
mod predicate;
mod refusal;
mod role;
mod rule;
mod scope;
mod task_ref;
mod verdict;
mod wire;

pub use commands::{
    Clearance, GIT_WRITING_LANE_COMMANDS, REPAIR_COMMAND, Rank, clearance, reporting_commands,
};
pub use engine::Policy;
pub use facts::Target;
pub use flags::{change_flag, flags};
pub use identity::{Actor, DispatchId, Harness, Session};
pub use job::{Job, JobError, Reader, Reading, Unread};
pub use label::Label;
pub use mode::{Guarantee, Mode};
pub use path::{PathError, RepoPath, without_dots};
pub use predicate::{LoadError, Predicate, PredicateRule};
pub use refusal::{Failure, Refusable, Refusal};
pub use role::{Capability, DelegationTier, ModelHint, Role, RoleSpec, Roles, TIERS, Tier};
pub use rule::{Description, Rule, Topic};
pub use scope::{Folding, Pattern, Scope, ScopeError, Sharing};
pub use task_ref::TaskRef;
pub use verdict::{Denial, Verdict};
pub use wire::{MAX_REQUEST_BYTES, READY_LINE, RequestError, Step};
