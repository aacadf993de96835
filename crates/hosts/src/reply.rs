//! What Shepherd answers.

use serde_json::{Map, Value, json};

use crate::{Call, Event, Kind, Tool};

/// What starts the first line of a command that is routed to the shell prefix. The id of its
/// command ticket follows.
pub const TICKET_MARK: &str = "# shepherd-ticket=";

/// The answer to one event.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Reply {
    /// Shepherd has nothing to say, and the host's own rules decide.
    Silent,
    /// The call must not run. The agent reads the text.
    Refuse(String),
    /// The call may run only if the user agrees.
    Ask {
        /// What the user reads, where the host can ask.
        question: String,
        /// What the agent reads, where it cannot.
        refusal: String,
        /// How the command runs if the user agrees.
        routing: Option<Routing>,
    },
    /// The shell command runs through Shepherd.
    Route(Routing),
    /// The dispatch goes ahead.
    Dispatch {
        /// What the child should be told.
        brief: Option<String>,
        /// The model that it should use.
        model: Option<String>,
    },
    /// The agent should be told this.
    Context(String),
    /// The agent must not stop yet, and is told this. Only a host that holds a stop is given it.
    SendBack(String),
}

/// How a shell command reaches Shepherd.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Routing {
    /// The id of its command ticket.
    pub ticket: String,
    /// The `shepherd` program, or none if the host's shell prefix already leads there.
    pub program: Option<String>,
}

impl Reply {
    /// The command to run in place of the agent's. It keeps the original on lines of its own, where
    /// the user's permission rules still match it.
    pub(crate) fn command(&self, call: &Call) -> Option<String> {
        let (
            Self::Route(routing) | Self::Ask { routing: Some(routing), .. },
            Tool::Shell(original),
        ) = (self, &call.tool)
        else {
            return None;
        };
        Some(match &routing.program {
            None => format!("{TICKET_MARK}{}\n{original}", routing.ticket),
            Some(program) => {
                let program = shlex::try_quote(program).unwrap_or_default();
                format!("exec {program} exec --ticket {}\n{original}", routing.ticket)
            }
        })
    }

    /// The prompt to give a child in place of the agent's, if that is in the input's `field`.
    pub(crate) fn prompt(&self, call: &Call, field: &str) -> Option<String> {
        let (Self::Dispatch { brief, .. }, Tool::Dispatch(launch)) = (self, &call.tool) else {
            return None;
        };
        let asked = launch.prompt.as_ref().filter(|_| call.input.contains_key(field))?;
        Some(format!("{asked}\n\n{}", brief.as_ref()?))
    }
}

/// The end of a routing line under a host that [vets it](crate::Shell::vets_routing). The line
/// avoids the shell's `exec`: allowing that would allow any program, whereas allowing `exit` is
/// harmless.
const THEN_EXIT: &str = "; exit";
const EXEC_TICKET: &str = " exec --ticket ";

/// The input with which a shell call runs under such a host, if that differs from the agent's.
pub(crate) fn rerouted(call: &Call, reply: &Reply) -> Option<Value> {
    let Tool::Shell(original) = &call.tool else { return None };
    let command = match reply {
        Reply::Route(routing) | Reply::Ask { routing: Some(routing), .. } => {
            let program = shlex::try_quote(routing.program.as_ref()?).unwrap_or_default();
            format!("{program}{EXEC_TICKET}{}{THEN_EXIT}\n{original}", routing.ticket)
        }
        _ => original.clone(),
    };
    let mut input = call.input.clone();
    input.insert("command".into(), command.into());
    (input != call.input).then_some(input.into())
}

/// `command` without the line that [`rerouted`] adds. These hosts show the model its calls as they
/// were rewritten, so it may copy that line into a new one.
pub(crate) fn without_routing(command: &str) -> &str {
    let routed = command.split_once('\n').filter(|(first, _)| {
        let parts = first.strip_suffix(THEN_EXIT).and_then(|it| it.rsplit_once(EXEC_TICKET));
        parts.is_some_and(|(program, ticket)| {
            shlex::split(program).is_some_and(|words| words.len() == 1)
                && ticket.bytes().all(|byte| byte.is_ascii_alphanumeric())
        })
    });
    routed.map_or(command, |(_, rest)| rest)
}

/// The envelope that Claude Code and Codex share.
pub(crate) fn envelope(
    event: &str,
    fields: impl IntoIterator<Item = (&'static str, Value)>,
) -> String {
    let mut output = Map::from_iter([("hookEventName".to_owned(), event.into())]);
    output.extend(fields.into_iter().map(|(key, value)| (key.to_owned(), value)));
    json!({ "hookSpecificOutput": output }).to_string()
}

pub(crate) fn sent_back(reason: &str) -> String {
    json!({ "decision": "block", "reason": reason }).to_string()
}

pub(crate) fn decision(verdict: &str, reason: &str) -> [(&'static str, Value); 2] {
    [("permissionDecision", verdict.into()), ("permissionDecisionReason", reason.into())]
}

pub(crate) fn context(event: Option<&Event>, text: &str) -> String {
    let name = match event.map(|event| &event.kind) {
        Some(Kind::ChildStart) => "SubagentStart",
        Some(Kind::Prompted(_)) => "UserPromptSubmit",
        _ => "SessionStart",
    };
    envelope(name, [("additionalContext", text.into())])
}

/// The call's input with the reply's changes, if it makes any. `prompt` names the field that takes
/// a brief.
pub(crate) fn rewritten(event: Option<&Event>, reply: &Reply, prompt: &str) -> Option<Value> {
    let call = event?.call()?;
    let model = if let Reply::Dispatch { model, .. } = reply { model.clone() } else { None };
    let changes =
        [("command", reply.command(call)), (prompt, reply.prompt(call, prompt)), ("model", model)];
    let mut input = call.input.clone();
    input.extend(changes.into_iter().filter_map(|(key, text)| Some((key.into(), text?.into()))));
    (input != call.input).then_some(Value::Object(input))
}
