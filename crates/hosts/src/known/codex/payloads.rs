//! Codex's hook payloads and replies, with both generations of its dispatch tool.

use shepherd_policy::{Harness, Refusal, Rule, Target};

use crate::patch::{parse_patch, patch_in_shell};
use crate::payload::Fields;
use crate::reply::{context, decision, envelope, rewritten, sent_back};
use crate::{Adapter, Audience, Event, Kind, Launch, Link, PayloadError, Reply, Tool, Variables};

fn ephemeral() -> Refusal {
    let reason = "this session keeps no transcripts, as under `codex exec --ephemeral`, so the child \
        could not be tied to its job";
    let remedy = "Do the work yourself, or ask the user to run Codex without `--ephemeral`.";
    Refusal::new(Rule::UntraceableChild, "the dispatch", reason, remedy)
}

pub(super) struct Codex;

impl Adapter for Codex {
    fn event(&self, payload: &[u8]) -> Result<Option<Event>, PayloadError> {
        let payload = Fields::parse(payload)?;
        let name = payload.required("hook_event_name")?;
        let kind = match name.as_str() {
            "PostToolUse"
                if payload.text("tool_name").is_some_and(|name| is_own(&name, "wait_agent")) =>
            {
                Kind::Woken
            }
            "PostToolUse"
                if payload.text("tool_name").is_some_and(|name| is_own(&name, "spawn_agent")) =>
            {
                let response = payload.text("tool_response").unwrap_or_default();
                let agent = Fields::parse(response.as_bytes())
                    .ok()
                    .and_then(|response| response.text("agent_id"));
                Kind::Launched { call: payload.required("tool_use_id")?, agent, running: true }
            }
            "SessionStart" if payload.text("source").as_deref() == Some("clear") => Kind::Cleared,
            "UserPromptSubmit" => Kind::Prompted(payload.text("prompt").unwrap_or_default()),
            other => match payload.common_kind(other, tool)? {
                Some(kind) => kind,
                None => return Ok(None),
            },
        };
        let record = payload.text(if kind == Kind::ChildStop {
            "agent_transcript_path"
        } else {
            "transcript_path"
        });
        payload.event(Harness::Codex, kind, |_, agent_type| (Target::of_agent(agent_type), record))
    }

    fn link(&self, record: &[u8]) -> Option<Link> {
        let meta =
            Fields::parse(record.split(|byte| *byte == b'\n').next()?).ok()?.object("payload");
        let name =
            meta.text("agent_path").and_then(|path| path.rsplit('/').next().map(str::to_owned));
        let parent = meta
            .text("parent_thread_id")
            .filter(|parent| Some(parent) != meta.text("session_id").as_ref());
        Some(Link { name, parent, ..Link::default() })
    }

    /// A call's `shell` is in no payload. But on `exec`, zsh sets `_` to the program that replaces
    /// it, while bash and sh do not.
    fn calling_shell(&self, variable: Variables, is_this: fn(&str) -> bool) -> Option<&str> {
        variable("CODEX_TOOL_CALL_ID")?;
        Some(if variable("_").is_some_and(|program| is_this(&program)) { "zsh" } else { "bash" })
    }

    fn built_in_agents(&self) -> Vec<&'static str> {
        vec!["default", "explorer", "worker"]
    }

    fn audience(&self, payload: &[u8], output: Option<&str>) -> Audience {
        let heard = ["PreToolUse", "PostToolUse", "UserPromptSubmit", "SubagentStart"];
        crate::notices::audience(payload, output, &heard)
    }

    fn names_children(&self) -> bool {
        true
    }

    fn records_turns(&self) -> bool {
        true
    }

    /// No hook fires when a turn fails or is interrupted.
    fn is_turn_over(&self, tail: &[u8]) -> bool {
        let entries = tail.rsplit(|byte| *byte == b'\n').filter_map(|it| Fields::parse(it).ok());
        entries
            .filter(|entry| entry.text("type").as_deref() == Some("event_msg"))
            .find_map(|entry| match entry.object("payload").text("type")?.as_str() {
                "task_complete" | "turn_aborted" => Some(true),
                "task_started" => Some(false),
                _ => None,
            })
            .unwrap_or(false)
    }

    /// Codex runs the tool on `ask`, and applies a rewrite only beside `allow`, which skips no
    /// prompt here.
    fn reply(&self, event: Option<&Event>, reply: &Reply) -> Option<String> {
        Some(match reply {
            Reply::Silent => return None,
            Reply::Refuse(reason) | Reply::Ask { refusal: reason, .. } => {
                envelope("PreToolUse", decision("deny", reason))
            }
            Reply::Route(_) | Reply::Dispatch { .. } => {
                let input = rewritten(event, reply, "message")?;
                envelope(
                    "PreToolUse",
                    [("permissionDecision", "allow".into()), ("updatedInput", input)],
                )
            }
            Reply::Context(text) => context(event, text),
            Reply::SendBack(reason) => sent_back(reason),
        })
    }
}

/// A tool's namespace is joined to its name with nothing between.
pub(super) fn is_own(name: &str, tool: &str) -> bool {
    name.ends_with(tool) && !name.starts_with("mcp__")
}

fn tool(name: &str, payload: &Fields<'_>) -> Result<Tool, PayloadError> {
    let input = &payload.object("tool_input");
    Ok(match name {
        "apply_patch" => {
            let patch =
                input.raw("command").and_then(|raw| serde_json::from_str::<String>(raw).ok());
            Tool::Edit(parse_patch(&patch.ok_or(PayloadError::Field("command"))?)?)
        }
        "Bash" => {
            let command = input.required("command")?;
            // Codex takes such a command for a patch and runs no shell, unless it is rewritten.
            patch_in_shell(&command)
                .map_or(Ok(Tool::Shell(command)), |edits| edits.map(Tool::Edit))?
        }
        _ if is_own(name, "spawn_agent") => {
            let agent_type = input.text("agent_type").unwrap_or_else(|| "default".to_owned());
            let name = input.text("task_name");
            // Where there are task names, the message is encrypted.
            let prompt = if name.is_none() {
                input.text("message").or_else(|| text_items(input))
            } else {
                None
            };
            let (target, explores) = (Target::of_agent(&agent_type), agent_type == "explorer");
            Tool::Dispatch(Launch {
                agent_type,
                target,
                is_default: input.text("agent_type").is_none(),
                // Only its rollout gives a named child's name, and `--ephemeral` writes none.
                untraceable: (name.is_some() && payload.raw("transcript_path").is_none())
                    .then(ephemeral),
                explores,
                name,
                prompt,
                isolated: false,
                serial: true,
            })
        }
        // The second generation's `followup_task` has its message encrypted.
        _ if is_own(name, "send_input") => {
            let to = input.text("target").or_else(|| input.text("id"));
            let message = to.zip(input.text("message").or_else(|| text_items(input)));
            message.map_or(Tool::Opaque, |(to, text)| Tool::Message { to, text })
        }
        _ if is_own(name, "close_agent") || is_own(name, "interrupt_agent") => {
            input.text("target").or_else(|| input.text("id")).map_or(Tool::Opaque, Tool::Stop)
        }
        _ => Tool::Opaque,
    })
}

fn text_items(input: &Fields<'_>) -> Option<String> {
    let texts = input.list("items", |item| Some(item.get::<String>("text")))?;
    Some(texts.into_iter().flatten().collect::<Vec<_>>().join("\n"))
}
