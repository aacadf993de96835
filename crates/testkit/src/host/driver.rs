//! What differs from host to host.

use std::path::Path;

use super::{Job, ToolResult};
use crate::model::{Call, Output, Reply};
use crate::{Cmd, Sandbox};

/// How a session starts.
#[derive(Debug)]
pub struct Launch<'a> {
    /// The model server, without `/v1`.
    pub url: &'a str,
    /// The user's prompt.
    pub prompt: &'a str,
    /// Whether to continue the latest session.
    pub resume: bool,
    /// Further arguments for the host.
    pub args: &'a [&'a str],
}

/// One child to start.
#[derive(Debug)]
pub struct Dispatch<'a> {
    /// What the test asked for.
    pub job: &'a Job,
    /// The prompt, which names the job and marks the conversation.
    pub prompt: &'a str,
    /// A name for the child: the label from `shepherd brief` if there is one.
    pub name: &'a str,
}

/// What a tool's output means.
#[derive(Debug)]
pub enum Progress {
    /// The tool has ended.
    Done(ToolResult),
    /// It has printed this much, and the call waits for more.
    Running(String, Call),
}

/// One of the user's own rules about a shell command.
#[derive(Debug, Clone, Copy)]
pub enum Rule {
    /// Never run it.
    Deny,
    /// Ask first, which a headless host takes as no.
    Ask,
}

/// A host's installation, command line and tool calls. It holds no expectations.
pub trait Driver {
    /// The name that `--harness` takes.
    fn harness(&self) -> &'static str;

    /// Installs the pinned host unless that is done. It runs while there is still a network.
    fn install(&self) -> Result<(), String>;

    /// Sets up the scratch `HOME` as that of someone who already uses the host.
    fn configure(&self, sandbox: &mut Sandbox, url: &str);

    /// Takes the steps that `shepherd init` leaves to the user, such as trusting hooks.
    fn after_init(&self, _sandbox: &Sandbox) {}

    /// Adds a rule of the user's about commands that start with `words`, if the host has rules.
    fn add_rule(&self, _sandbox: &Sandbox, _rule: Rule, _words: &str) -> bool {
        false
    }

    /// The arguments with which the host can run commands where namespaces are denied.
    fn container_args(&self) -> &'static [&'static str] {
        &[]
    }

    /// The pinned host with no arguments, set to use the model server at `url`.
    fn program(&self, sandbox: &Sandbox, url: &str) -> Cmd;

    /// The command for one headless session.
    fn launch(&self, sandbox: &Sandbox, launch: &Launch) -> Cmd;

    /// The command for the interactive interface, if tests drive that, and words that show it is ready.
    fn interactive(&self, _sandbox: &Sandbox, _url: &str) -> Option<(Cmd, &'static str)> {
        None
    }

    /// Calls, made one after another, that write `path`, which may be relative to `dir`.
    fn write(&self, dir: &Path, path: &str, content: &str) -> Vec<Call>;

    /// Calls that replace the line `old` by `new`.
    fn edit(&self, dir: &Path, path: &str, old: &str, new: &str) -> Vec<Call>;

    /// The call that runs a shell command.
    fn shell(&self, command: &str) -> Call;

    /// Whether a job reaches Shepherd only through a label from `shepherd brief`.
    fn needs_label(&self) -> bool {
        false
    }

    /// Whether a dispatch can block its caller until the child ends.
    fn has_foreground(&self) -> bool {
        false
    }

    /// Whether background children are processes that outlive the host. Such a host runs several
    /// children at once only in the background.
    fn detaches_children(&self) -> bool {
        false
    }

    /// Whether a child always waits for the children that it starts.
    fn nests_only_in_foreground(&self) -> bool {
        false
    }

    /// Whether Shepherd can add to a child's report as its parent gets it. Otherwise the parent hears
    /// from Shepherd with its next call.
    fn hears_with_a_report(&self) -> bool {
        false
    }

    /// The path and text of the file that defines an agent of the user's own.
    fn agent_definition(&self, name: &str) -> (String, String) {
        let text =
            format!("---\nname: {name}\ndescription: The user's own.\n---\n\nDo as asked.\n");
        (format!(".{}/agents/{name}.md", self.harness()), text)
    }

    /// Whether Shepherd can send an agent that is stopping back to work.
    fn holds_stop(&self) -> bool {
        false
    }

    /// The call that starts a child.
    fn dispatch(&self, dispatch: &Dispatch) -> Call;

    /// Calls that wake a stopped child, given its dispatch's result.
    fn resume(&self, dispatched: &ToolResult, prompt: &str) -> Vec<Call>;

    /// An answer that passes time until a background child reports. `children` holds the results
    /// of their dispatches.
    fn wait(&self, is_main: bool, children: &[ToolResult]) -> Reply;

    /// Reads what the host told the model about `call`.
    fn interpret(&self, call: &Call, output: Output) -> Progress;

    /// A conversation size, in tokens, at which the host compacts.
    fn full_context(&self) -> u64;

    /// Whether the agent goes on while the host compacts, and gets the summary a step later.
    fn compacts_in_background(&self) -> bool {
        false
    }
}
