//! Claude Code's hook payloads, and the replies that it takes.

use shepherd_policy::{Harness, Refusal, Role, Rule, Target};

use crate::payload::Fields;
use crate::reply::{context, decision, envelope, rewritten, sent_back};
use crate::{
    Adapter, Audience, Call, Change, Child, Edit, Event, Kind, Launch, Link, MAIN_IN_ROLE,
    PROJECT_VARIABLE, PayloadError, Replacement, Reply, Tool, Variables,
};

const SKILL_COMMAND: &str = "PreSkillShellCommand";
const DEFAULT_AGENT: &str = "general-purpose";
/// Its own agents that only look around.
const EXPLORERS: [&str; 3] = ["Explore", "Plan", "claude-code-guide"];

pub(super) struct Claude;

impl Adapter for Claude {
    fn event(&self, payload: &[u8]) -> Result<Option<Event>, PayloadError> {
        let payload = Fields::parse(payload)?;
        if is_from_another_program(&payload) {
            return Ok(None);
        }
        let Some(kind) = kind(&payload)? else { return Ok(None) };
        // The record is written only after the start hook has returned.
        let transcript = payload.text("transcript_path").filter(|_| kind != Kind::ChildStart);
        let describe = |id: &str, agent_type: &str| {
            let record = |path: String| {
                format!("{}/subagents/agent-{id}.meta.json", path.trim_end_matches(".jsonl"))
            };
            (Target::of_agent(agent_type), transcript.map(record))
        };
        let event = payload.event(Harness::Claude, kind, describe)?;
        Ok(event.map(|mut event| {
            event.child = event.child.or_else(|| main_in_role(&payload, &event.kind));
            event
        }))
    }

    fn link(&self, record: &[u8]) -> Option<Link> {
        let record = Fields::parse(record).ok()?;
        let call = record.text("toolUseId");
        // A teammate's record names no call either, and has the depth 0.
        let has_no_call = call.is_none() && record.get("spawnDepth").is_some_and(|it: u32| it > 0);
        let tree = record.text("worktreePath").map(Into::into);
        Some(Link { call, name: None, parent: record.text("parentAgentId"), has_no_call, tree })
    }

    fn address(&self, dispatch: &Call) -> Option<String> {
        dispatch.input.get("name")?.as_str().map(str::to_owned)
    }

    fn chosen_model(&self, dispatch: &Call) -> Option<String> {
        dispatch.input.get("model")?.as_str().filter(|it| !it.is_empty()).map(str::to_owned)
    }

    /// A teammate in a pane of its own. Its payloads do not say whose it is.
    fn detached_child(&self, arguments: &[String]) -> Option<(String, Child)> {
        let value = |flag: &str| arguments.iter().skip_while(|it| *it != flag).nth(1).cloned();
        let agent_type = value("--agent-type").unwrap_or_else(|| DEFAULT_AGENT.to_owned());
        Some((value("--parent-session-id")?, unlinked(value("--agent-id")?, agent_type)))
    }

    /// The settings file that holds the personal hooks also sets this variable.
    fn personal_setup(&self, variable: Variables) -> Option<String> {
        variable(PROJECT_VARIABLE)
    }

    fn built_in_agents(&self) -> Vec<&'static str> {
        EXPLORERS.into_iter().chain([DEFAULT_AGENT, "fork"]).collect()
    }

    fn audience(&self, payload: &[u8], output: Option<&str>) -> Audience {
        let heard =
            ["PreToolUse", "PostToolUse", "PostToolBatch", "UserPromptSubmit", "SubagentStart"];
        crate::notices::audience(payload, output, &heard)
    }

    /// Where `memory: project`, `user` and `local` in an agent's definition lead.
    fn memory_folders(&self, name: &str) -> Vec<String> {
        let name = name.replace([':', '/'], "-");
        let folders = ["agent-memory", "agent-memory-local"].into_iter();
        folders.filter(|_| !name.is_empty()).map(|folder| format!("{folder}/{name}")).collect()
    }

    fn records_turns(&self) -> bool {
        true
    }

    /// No hook fires when the user kills a background child.
    fn is_turn_over(&self, tail: &[u8]) -> bool {
        Fields::parse(tail).is_ok_and(|record| record.get("stoppedByUser") == Some(true))
    }

    /// A rewrite carries no decision: `allow` would skip the user's own prompt.
    fn reply(&self, event: Option<&Event>, reply: &Reply) -> Option<String> {
        // A skill's command cannot be rewritten, and nobody can be asked about it.
        if let Some(Event { kind: Kind::Call(call), .. }) = event
            && call.is_fixed_command()
        {
            let (Reply::Refuse(reason) | Reply::Ask { refusal: reason, .. }) = reply else {
                return None;
            };
            return Some(envelope(SKILL_COMMAND, decision("deny", reason)));
        }
        let updated = rewritten(event, reply, "prompt").map(|input| ("updatedInput", input));
        Some(match reply {
            Reply::Silent => return None,
            Reply::Refuse(reason) => envelope("PreToolUse", decision("deny", reason)),
            Reply::Ask { question, .. } => {
                envelope("PreToolUse", decision("ask", question).into_iter().chain(updated))
            }
            Reply::Route(_) | Reply::Dispatch { .. } => envelope("PreToolUse", [updated?]),
            Reply::Context(text) => context(event, text),
            Reply::SendBack(reason) => sent_back(reason),
        })
    }
}

fn kind(payload: &Fields<'_>) -> Result<Option<Kind>, PayloadError> {
    let is_dispatch = || matches!(payload.text("tool_name").as_deref(), Some("Agent" | "Task"));
    Ok(Some(match payload.required("hook_event_name")?.as_str() {
        "PostToolUse" | "PostToolUseFailure" if is_dispatch() => {
            let response = payload.object("tool_response");
            let agent = response.text("agentId");
            let running =
                agent.is_some() && response.text("status").as_deref() != Some("completed");
            Kind::Launched { call: payload.required("tool_use_id")?, agent, running }
        }
        // An error of the API has ended a turn, and neither of the other stops follows.
        "StopFailure" if payload.raw("agent_id").is_some() => Kind::ChildFailed,
        "StopFailure" | "PostToolBatch" => Kind::Settled,
        "Interrupt" => Kind::Interrupted,
        "Stop" => {
            // A teammate is listed under an id that no other payload has.
            let name = |task: &Fields<'_>| match task.text("type")?.as_str() {
                "teammate" => task.get("description"),
                _ => task.text("id"),
            };
            Kind::TurnEnded { background: payload.list("background_tasks", name) }
        }
        // `/branch` gives the reason `resume`.
        "SessionEnd" if matches!(payload.text("reason").as_deref(), Some("clear" | "resume")) => {
            Kind::SessionLeft
        }
        "UserPromptSubmit" => users_prompt(payload).map_or(Kind::Woken, Kind::Prompted),
        SKILL_COMMAND => {
            let name = payload.required("tool_name")?;
            let (id, tool) =
                (payload.text("tool_use_id").unwrap_or_default(), tool(&name, payload)?);
            Kind::Call(Call { id, name, tool, input: Default::default() })
        }
        other => return payload.common_kind(other, tool),
    }))
}

/// The prompt, unless Claude Code sent it itself, as it does a child's report.
fn users_prompt(payload: &Fields<'_>) -> Option<String> {
    let own_sources = ["system", "loop_wakeup", "schedule_wakeup", "poll_event"];
    let is_typed = payload.text("source").is_none_or(|source| !own_sources.contains(&&*source));
    payload.text("prompt").filter(|prompt| is_typed && !prompt.starts_with("<task-notification>"))
}

/// The main agent of `claude --agent shepherd-ROLE`, whose payloads have an agent type and no id.
fn main_in_role(payload: &Fields<'_>, kind: &Kind) -> Option<Child> {
    let is_of_session = matches!(kind, Kind::SessionStart | Kind::SessionEnd | Kind::SessionLeft);
    let agent_type = payload.text("agent_type").filter(|it| it.starts_with("shepherd"))?;
    let child = unlinked(MAIN_IN_ROLE.to_owned(), agent_type);
    let is_role = matches!(child.target, Target::Role(role) if !role.is_root_profile());
    (is_role && !is_of_session).then_some(child)
}

fn unlinked(id: String, agent_type: String) -> Child {
    let agent_type = as_defined(agent_type);
    Child { id, target: Target::of_agent(&agent_type), agent_type, link: None, record: None }
}

/// The agent that Claude Code starts for a name. It ignores case, spaces, hyphens and underscores.
fn as_defined(asked: String) -> String {
    let bare = |name: &str| {
        name.replace(|c: char| c.is_whitespace() || c == '-' || c == '_', "").to_lowercase()
    };
    let roles =
        Role::ALL.iter().flat_map(|role| [format!("shepherd-{role}"), format!("shepherd:{role}")]);
    let mut known = roles.chain(EXPLORERS.into_iter().chain([DEFAULT_AGENT]).map(str::to_owned));
    let wanted = bare(&asked);
    known.find(|name| bare(name) == wanted).unwrap_or(asked)
}

/// Cursor and Copilot CLI run the hooks in Claude Code's settings too, with payloads that only
/// resemble its own. Copilot's have a `timestamp`, and no transcript or one named `events.jsonl`.
fn is_from_another_program(payload: &Fields<'_>) -> bool {
    let lacks_own_transcript =
        || payload.text("transcript_path").is_none_or(|path| path.ends_with("/events.jsonl"));
    payload.raw("cursor_version").is_some()
        || (payload.raw("timestamp").is_some() && lacks_own_transcript())
}

fn tool(name: &str, payload: &Fields<'_>) -> Result<Tool, PayloadError> {
    let input = payload.object("tool_input");
    let edit = |key, change: Option<Change>| {
        Ok(Tool::Edit(vec![Edit {
            path: input.required(key)?.into(),
            change: change.unwrap_or(Change::Unread),
        }]))
    };
    let replacement = |edit: &Fields<'_>| {
        let all = edit.get("replace_all").unwrap_or(false);
        Some(Replacement { old: edit.get("old_string")?, new: edit.get("new_string")?, all })
    };
    match name {
        "Write" => edit("file_path", input.get("content").map(Change::Write)),
        "Edit" => edit("file_path", replacement(&input).map(|one| Change::Replace(vec![one]))),
        "MultiEdit" => edit("file_path", input.list("edits", replacement).map(Change::Replace)),
        "NotebookEdit" => edit("notebook_path", None),
        // Monitor can also watch a socket, and then runs nothing.
        "Monitor" if input.raw("command").is_none() => Ok(Tool::Opaque),
        "Bash" | "Monitor" => input.required("command").map(Tool::Shell),
        "Agent" | "Task" => {
            let agent_type = input.text("subagent_type").map_or(DEFAULT_AGENT.into(), as_defined);
            Ok(Tool::Dispatch(Launch {
                target: Target::of_agent(&agent_type),
                is_default: input.text("subagent_type").is_none(),
                untraceable: None,
                explores: EXPLORERS.contains(&agent_type.as_str()),
                agent_type,
                name: input.text("description"),
                prompt: Some(input.get("prompt").ok_or(PayloadError::Field("prompt"))?),
                isolated: input.text("isolation").as_deref() == Some("worktree"),
                serial: false,
            }))
        }
        "PowerShell" => Ok(Tool::Unguarded(Refusal::new(
            Rule::UnguardedTool,
            "the PowerShell command",
            "Shepherd can neither read nor confine PowerShell's text",
            "Use the Bash tool, which can also run `pwsh -Command`.",
        ))),
        "EnterWorktree" | "ExitWorktree" => Ok(Tool::ChangeTree),
        "SendMessage" => {
            let message = input.text("to").zip(input.text("message"));
            Ok(message.map_or(Tool::Opaque, |(to, text)| Tool::Message { to, text }))
        }
        "Workflow" => Ok(Tool::Workflow),
        "TaskStop" => Ok(input.text("task_id").map_or(Tool::Opaque, Tool::Stop)),
        _ => Ok(Tool::Opaque),
    }
}
