//! Requests that give a tool call and the dispatch record of whoever makes it.

use serde_json_borrow::Value;

use super::{field, optional_object, required_text, text};
use crate::judge::{self, Authority, CommandFacts, Limit, Place, WriteFacts};
use crate::{Policy, Role, Scope, Target, Verdict};

const SCHEMA: &str = "shepherd.identity-resolution/1";

pub(super) fn eval(policy: &Policy, request: &Value<'_>) -> Result<Verdict, Verdict> {
    let tool = required_text(request, "tool_name")?;
    let input = optional_object(request, "tool_input")?;
    match tool {
        "Write" | "Edit" | "MultiEdit" | "NotebookEdit" | "apply_patch" => {
            write(policy, request, input)
        }
        "Bash" => shell(policy, request, input),
        "Agent" | "Task" => dispatch(policy, request, input, None),
        "Workflow" => dispatch(policy, request, input, Some(Target::Unnamed)),
        _ => Err(Verdict::unresolved(
            format!("the guard has no rule for the tool `{tool}`"),
            &["tool_name mapping"],
        )),
    }
}

fn require(holds: bool, reason: &str, missing: &[&'static str]) -> Result<(), Verdict> {
    if holds { Ok(()) } else { Err(Verdict::unresolved(reason, missing)) }
}

/// A record gives its role bare, so the request that goes with it must too.
fn bare_role(request: &Value<'_>) -> Result<Role, Verdict> {
    let name = required_text(request, "role")?;
    name.parse().map_err(|_| no_role(name))
}

fn no_role(name: impl std::fmt::Display) -> Verdict {
    Verdict::unresolved(format!("`{name}` is not a role"), &["role_facts"])
}

/// A request says itself whether a path is in scope, so the scope is never looked at.
fn authority(role: Role) -> Authority {
    Authority::of_role(role, Limit::Scope(Scope::default()))
}

fn require_own_record(record: &Value<'_>, role: Role) -> Result<(), Verdict> {
    let is_own =
        text(record, "schema") == Some(SCHEMA) && text(record, "role") == Some(role.as_str());
    require(
        is_own,
        "the dispatch record has another schema or role",
        &["dispatch.schema", "dispatch.role"],
    )
}

/// The value of a key, if it is a list of texts, none of them empty.
fn texts<'a>(record: &'a Value<'a>, key: &str) -> Option<Vec<&'a str>> {
    field(record, key)?
        .as_array()?
        .iter()
        .map(|item| item.as_str().filter(|item| !item.is_empty()))
        .collect()
}

fn dispatch(
    policy: &Policy,
    request: &Value<'_>,
    input: &Value<'_>,
    default: Option<Target>,
) -> Result<Verdict, Verdict> {
    let role = Role::from_address(required_text(request, "role")?)
        .ok_or_else(|| Verdict::unresolved("the dispatcher is not a role", &["role"]))?;
    let given = |key| field(input, key).filter(|name| !name.is_null() && name.as_str() != Some(""));
    let named = ["subagent_type", "target_role", "role"].into_iter().find_map(given);
    let not_text =
        || Verdict::unresolved("the agent's name must be text", &["tool_input.subagent_type"]);
    let named = named.map(|name| name.as_str().ok_or_else(not_text)).transpose()?;
    // A prefix alone is no name.
    let named = named.filter(|name| *name != "shepherd:");
    let target = named.map(Target::from_address).or(default).ok_or_else(|| {
        Verdict::unresolved("the dispatch names no agent", &["tool_input.subagent_type"])
    })?;
    Ok(judge::dispatch(policy, &authority(role), target, policy.open_flock))
}

fn write(policy: &Policy, request: &Value<'_>, input: &Value<'_>) -> Result<Verdict, Verdict> {
    let role = match field(request, "role") {
        Some(given) if text(request, "role").is_none() => return Err(no_role(given)),
        _ => bare_role(request)?,
    };
    let judge = |place| {
        judge::write(policy, &authority(role), &WriteFacts { place, ..WriteFacts::default() })
    };
    if !policy.writes_files(role) {
        return Ok(judge(None));
    }
    let no_fact = || {
        Verdict::unresolved(
            "nothing says whether the path is in scope",
            &["dispatch.path_in_write_scope"],
        )
    };
    let record = field(request, "dispatch").filter(|it| it.is_object()).ok_or_else(no_fact)?;
    require_own_record(record, role)?;
    let paths = texts(record, "write_paths").unwrap_or_default();
    let mut named =
        ["file_path", "path", "notebook_path"].iter().filter_map(|key| text(input, key));
    let agree = !paths.is_empty() && named.all(|path| paths.contains(&path));
    require(agree, "the record's paths are not those of the tool call", &["dispatch.write_paths"])?;
    let in_scope =
        field(record, "path_in_write_scope").and_then(Value::as_bool).ok_or_else(no_fact)?;
    if policy.spec(role).writes_only_a_report() {
        let scope = texts(record, "write_scope").unwrap_or_default();
        let is_one_path =
            matches!(scope[..], [report] if !report.contains(['*', '?', '[', ']', '{', '}']));
        require(
            is_one_path,
            "a report writer's scope must be one exact path",
            &["dispatch.write_scope"],
        )?;
        let missing = ["dispatch.write_scope", "dispatch.write_paths"];
        require(paths == scope, "a report writer's target must be its report", &missing)?;
    }
    Ok(judge(Some(if in_scope { Place::InScope } else { Place::OutOfScope })))
}

fn shell(policy: &Policy, request: &Value<'_>, input: &Value<'_>) -> Result<Verdict, Verdict> {
    let command = text(input, "command")
        .ok_or_else(|| Verdict::unresolved("the call has no command", &["tool_input.command"]))?;
    let role = bare_role(request)?;
    let record = optional_object(request, "dispatch")?;
    if record.is_null() {
        return Ok(policy.identity(role, false));
    }
    require_own_record(record, role)?;
    require_place(record, role)?;
    let mode = field(record, "confinement").filter(|value| !value.is_null());
    let confined = mode.and_then(Value::as_str).is_some_and(|it| it.parse::<crate::Mode>().is_ok());
    let reason = "confinement is staged or audited";
    require(confined || mode.is_none(), reason, &["dispatch.confinement"])?;
    let reading = shepherd_shell::read(command);
    let stays = reading.commands.iter().all(|command| {
        command.git < shepherd_shell::GitEffect::Write
            || command.git_call.as_ref().is_some_and(|call| call.stays_on_branch)
    });
    let own_lane_branch =
        field(record, "is_own_lane_branch").and_then(Value::as_bool).map(|own| own && stays);
    Ok(judge::command(
        policy,
        &authority(role),
        &reading,
        CommandFacts { confined, own_lane_branch },
    ))
}

/// A child has an agent id; the main agent has a mode and its profile's scope instead.
fn require_place(record: &Value<'_>, role: Role) -> Result<(), Verdict> {
    let id = |key, name| match field(record, key) {
        Some(Value::Null) => Ok(None),
        _ => text(record, key)
            .map(Some)
            .ok_or_else(|| Verdict::unresolved(format!("`{name}` must be text or null"), &[name])),
    };
    let (agent, lane) = (id("agent_id", "dispatch.agent_id")?, id("lane", "dispatch.lane")?);
    require(
        agent.is_some() || lane.is_none(),
        "a lane needs an agent",
        &["dispatch.agent_id", "dispatch.lane"],
    )?;
    let missing = ["dispatch.role", "dispatch.agent_id", "dispatch.lane"];
    require(
        agent.is_none() == role.is_root_profile(),
        "exactly the root profiles have no agent id",
        &missing,
    )?;
    if !role.is_root_profile() {
        return Ok(());
    }
    let scope_fits = match texts(record, "write_scope").unwrap_or_default()[..] {
        ["*.md"] => role == Role::Shepherd,
        [mesh, seed] => {
            role == Role::Planter
                && run_of(mesh, "/mesh.md").is_some_and(|run| run_of(seed, "/seed.md") == Some(run))
        }
        _ => false,
    };
    let has_mode = matches!(text(record, "mode"), Some("planting" | "planning" | "execution"));
    require(
        has_mode && scope_fits,
        "a root profile needs a mode and its own scope",
        &["dispatch.mode", "dispatch.write_scope"],
    )
}

fn run_of<'a>(path: &'a str, file: &str) -> Option<&'a str> {
    let run = path.strip_prefix(".shepherd/runs/")?.strip_suffix(file)?;
    (!run.contains('/') && !matches!(run, "" | "." | "..")).then_some(run)
}
