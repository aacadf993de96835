//! A shell prefix: a host's way to hand every shell command to Shepherd, with its text unchanged.

use std::ffi::OsString;

/// The variable that names the project to a shell prefix.
pub const PROJECT_VARIABLE: &str = "SHEPHERD_SHELL_PROJECT";

/// Gives the value of one of this process's environment variables.
pub type Variables = fn(&str) -> Option<String>;

/// One host's shell prefix.
pub trait ShellPrefix: Sync {
    /// Whether the host that started this process runs its commands through Shepherd.
    fn is_on(&self, variable: Variables) -> bool;

    /// What tells this run of the host from any other, and is the same in its hooks and its commands.
    fn instance(&self, variable: Variables) -> Option<String>;

    /// If `args`, the program first, are a call of the prefix: what it is handed, and the arguments
    /// with which a shell runs that as the host would have.
    fn read(&self, args: &[OsString], variable: Variables) -> Option<(Script, Vec<OsString>)>;
}

/// What a shell prefix is handed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Script {
    /// A hook, an MCP server or anything else that is no tool call.
    Other,
    /// A command with which the host itself looks into the user's shell.
    HostsOwn,
    /// A command with no command ticket: the user's own, a skill's, or one that another hook rewrote.
    Unticketed(String),
    /// A tool call with a command ticket.
    Ticketed {
        /// The ticket's id, as written.
        id: String,
        /// The command that the agent wrote.
        command: String,
    },
    /// It holds a command ticket, in a form that Shepherd does not know.
    Unreadable,
}
