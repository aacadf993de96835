//! Running a host with nobody at its keyboard: its command line, what it needs, and what it prints.

use std::ops::AddAssign;

use serde::Serialize;
use serde_json::Value;

/// One host, as `run drive` starts it. Its program has the host's name, and reads the prompt from
/// standard input.
pub trait Headless: Sync {
    /// The arguments for one agent, the user's own among them. It adds none that allows a tool.
    fn arguments(&self, start: &Start<'_>) -> Vec<String>;

    /// The settings files that [`obstacle`](Self::obstacle) needs, the strongest first.
    fn settings(&self) -> &'static [SettingsFile] {
        &[]
    }

    /// Why an agent could not edit files and run commands, given the user's arguments and the
    /// content of those settings files that exist.
    fn obstacle(&self, arguments: &[String], settings: &[Value]) -> Option<Obstacle>;

    /// What a lane must have of the main work tree's personal wiring for the host to call Shepherd
    /// there. A path that ends in `/` is a folder, which may stay empty.
    fn lane_wiring(&self) -> &'static [&'static str] {
        &[]
    }

    /// What one line of its output tells. A line that it does not know tells nothing.
    fn read(&self, line: &Value) -> Vec<Told>;
}

/// What differs from one agent's start to the next.
#[derive(Debug, Clone, Copy)]
pub struct Start<'a> {
    /// The user's `[drive.args]`.
    pub own: &'a [String],
    /// The role's model, unless it is the host's default.
    pub model: Option<&'a str>,
    /// A few words that name the agent.
    pub title: &'a str,
    /// Shepherd's state folder, if that lies outside the agent's work tree.
    pub state: Option<&'a str>,
    /// A file in which the host may leave one JSON value, to be read as the last line of its output.
    pub summary: &'a str,
}

/// One of a host's settings files, in JSON or TOML.
#[derive(Debug, Clone, Copy)]
pub enum SettingsFile {
    /// Relative to the work tree.
    InTree(&'static str),
    /// Relative to the host's folder in the user's home.
    InHome(&'static str),
}

/// Why a host cannot work unattended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Obstacle {
    /// A clause about the host.
    pub reason: &'static str,
    /// Arguments with which it could.
    pub remedy: &'static [&'static str],
}

/// One thing in a host's output.
#[derive(Debug, Clone, PartialEq)]
pub enum Told {
    /// The model said this.
    Said(String),
    /// It called a tool.
    Called {
        /// The tool's name.
        tool: String,
        /// The command or path that it was called on, or else its whole input.
        input: String,
    },
    /// A tool gave this back.
    Returned(String),
    /// A request to the model failed. The host may try it again.
    Failed {
        /// The host's words.
        message: String,
        /// Whether the provider's limit was the cause.
        is_rate_limit: bool,
        /// Whether the host has no credentials that the provider accepts.
        needs_login: bool,
    },
    /// This much was used, beyond what was told before.
    Used(Usage),
}

/// What an agent has used, as its host reports it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct Usage {
    /// The tokens sent to the model, cached ones included.
    pub input_tokens: u64,
    /// The tokens that it wrote.
    pub output_tokens: u64,
    /// The cost in US dollars, if the host tells one.
    pub cost_usd: Option<f64>,
}

impl AddAssign for Usage {
    fn add_assign(&mut self, more: Self) {
        self.input_tokens = self.input_tokens.saturating_add(more.input_tokens);
        self.output_tokens = self.output_tokens.saturating_add(more.output_tokens);
        self.cost_usd = self.cost_usd.into_iter().chain(more.cost_usd).reduce(|a, b| a + b);
    }
}

impl Start<'_> {
    /// `fixed`, the model under `model_flag` unless the user names one, and the user's arguments.
    pub(crate) fn line(&self, fixed: &[&str], model_flags: &[&str]) -> Vec<String> {
        let model = self.model.filter(|_| values(self.own, model_flags).next().is_none());
        let model = model_flags.first().zip(model).map(|(flag, model)| [*flag, model]);
        let words = fixed.iter().copied().chain(model.into_iter().flatten());
        words.map(str::to_owned).chain(self.own.iter().cloned()).collect()
    }
}

impl Told {
    pub(crate) fn said(text: &Value) -> Option<Self> {
        text.as_str().filter(|text| !text.trim().is_empty()).map(|text| Self::Said(text.into()))
    }

    pub(crate) fn called(tool: &Value, input: &Value) -> Self {
        let keys = ["command", "file_path", "filePath", "path", "pattern"];
        let main = keys.iter().find_map(|key| input[key].as_str()).or(input.as_str());
        let input = main.map_or_else(|| input.to_string(), |it| without_ticket(it).to_owned());
        Self::Called { tool: text(tool), input }
    }

    pub(crate) fn returned(content: &Value) -> Self {
        Self::Returned(text(content))
    }

    /// A failure with this message, and this HTTP status if the host tells it.
    pub(crate) fn failed(message: &Value, status: &Value) -> Self {
        let (message, signs) = (text(message), ["rate limit", "usage limit", "too many requests"]);
        let words = message.to_lowercase().replace(['_', '-'], " ");
        let is_rate_limit = *status == 429 || signs.iter().any(|sign| words.contains(sign));
        let signs =
            ["not logged in", "/login", "401 unauthorized", "invalid api key", "no api key"];
        let needs_login = *status == 401 || signs.iter().any(|sign| words.contains(sign));
        Self::Failed { message, is_rate_limit, needs_login }
    }

    /// The sums of the counts at these JSON pointers.
    pub(crate) fn used(usage: &Value, input: &[&str], output: &[&str], cost: &Value) -> Self {
        let sum = |pointers: &[&str]| {
            let counts = pointers.iter().filter_map(|pointer| usage.pointer(pointer)?.as_u64());
            counts.fold(0, u64::saturating_add)
        };
        // A host that has no price for a model says 0.
        let cost_usd = cost.as_f64().filter(|cost| *cost > 0.0);
        Self::Used(Usage { input_tokens: sum(input), output_tokens: sum(output), cost_usd })
    }
}

/// A command as the agent wrote it, where the host prints it with the line that routed it.
fn without_ticket(command: &str) -> &str {
    let is_routing =
        |line: &str| line.starts_with(crate::TICKET_MARK) || line.contains(" exec --ticket ");
    command.split_once('\n').filter(|(first, _)| is_routing(first)).map_or(command, |it| it.1)
}

/// A string, or the texts in a list of content blocks.
fn text(value: &Value) -> String {
    let parts = list(value).iter().filter_map(|block| block["text"].as_str());
    value.as_str().map_or_else(|| parts.collect::<Vec<_>>().join("\n"), str::to_owned)
}

pub(crate) fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub(crate) fn has_any(arguments: &[String], flags: &[&str]) -> bool {
    arguments.iter().any(|argument| flags.contains(&argument.as_str()))
}

/// What is given to any of `flags`, as `--flag=value` or as the words up to the next flag.
pub(crate) fn values<'a>(
    arguments: &'a [String],
    flags: &'a [&str],
) -> impl Iterator<Item = &'a str> {
    let mut follows = false;
    arguments.iter().filter_map(move |argument| {
        if !argument.starts_with('-') {
            return follows.then_some(argument.as_str());
        }
        follows = flags.contains(&argument.as_str());
        argument.split_once('=').filter(|(flag, _)| flags.contains(flag)).map(|(_, value)| value)
    })
}
