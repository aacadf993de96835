//! Finds the repository and reads its config, git state and paths.
//!
//! A [`Project`] is one work tree, and the way to its config, ledger, claims and tickets.
//! [`Boundary`] says where a path stands for a scope, with `seals` for what no scope reaches.
//! [`Git`] is the only way in which a library crate starts git.

mod boundary;
mod config;
mod definitions;
mod file_stamp;
mod git;
mod git_files;
mod glance;
mod head;
mod lane_mark;
pub mod layout;
pub mod ledger;
mod live;
mod paths;
mod process;
mod project;
mod proof;
mod random;
mod resolved;
mod seals;
mod ticket;
mod tree_id;
mod typed_scope;

pub use boundary::Boundary;
pub use config::{
    AgentConfig, ChallengeMode, Config, ConfigError, DelegationConfig, DriveConfig, GuardConfig,
    GuardMode, HostArguments, LanesConfig, LogConfig, MAIN_AGENT, Records, ShellConfig,
    SpawnConfig, TasksConfig, VerifyConfig, is_same_agent,
};
pub use file_stamp::FileStamp;
pub use git::Git;
pub use glance::{at_a_glance, end_glance};
pub use lane_mark::LaneMark;
pub use live::has_ended_its_turn;
pub use paths::{
    beyond_in, folding_in, host_home, is_file_in, is_program, is_within, on_path, overlap_in,
    program_in, resolve, resolve_entry,
};
pub use process::{
    NamedProcess, ancestors, arguments_of, children_of, host_process, process_of, seen_running,
};
pub use project::{Project, cached};
pub use random::random;
pub use resolved::{beneath, folder_of, is_called};
pub use shepherd_policy::judge::{Place, Seal};
pub use shepherd_policy::{Guarantee, Mode};
pub use ticket::{OpenTicket, Route, TICKET_VARIABLE, Ticket, TicketId};
pub use typed_scope::{job_in, require_meant, scope_in};
