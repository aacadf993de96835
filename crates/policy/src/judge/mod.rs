//! The judge: whether an agent may write a path, run a command or dispatch another agent.
//!
//! Every function here is pure. Its caller gathers the facts, and gives the actor's [`Authority`] as
//! it stands at that moment. Edits, patches, a command's changes, checks, `held apply` and
//! `guard eval` all ask here, so they cannot disagree.

mod authority;
mod claim;
mod command;
mod dispatch;
mod git_work;
mod work;
mod write;

pub use self::authority::{Authority, Limit};
pub use self::claim::{Claim, Claimant};
pub use self::command::{
    CommandFacts, GitFacts, GitReach, OwnCall, Passage, command, denied_tool, git_write, own_call,
    passage, passage_in_company, run_it_alone,
};
pub use self::dispatch::{
    ChildScope, Giver, ScopeRequest, child_scope, dispatch, require_undriven, within, workflow,
};
pub use self::git_work::{Deed, WorkAtStake, git_work};
pub use self::work::{OverwriteFacts, Owner, line_numbers, overwrite};
pub use self::write::{Place, Seal, WriteFacts, require_write, write};
