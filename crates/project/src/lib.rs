//! Finds the repository and reads its config, git state and paths.

mod boundary;
mod claims;
mod config;
mod git;
mod paths;
mod process;
mod project;
mod seals;
mod ticket;

pub use boundary::{Boundary, Place};
pub use claims::overlap_in;
pub use config::{
    Config, ConfigError, DelegationConfig, GuardConfig, LogConfig, ShellConfig, ShellMode,
    SpawnConfig, VerifyConfig,
};
pub use git::Git;
pub use paths::{host_home, resolve};
pub use process::{host_process, is_running, process};
pub use project::Project;
pub use seals::Seal;
pub use ticket::{Route, TICKET_VARIABLE, Ticket, TicketId, random};
