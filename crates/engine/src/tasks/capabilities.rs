//! What Shepherd does on a host, and how firmly.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;
use shepherd_project::Project;

const ENFORCED: (&str, &str) =
    ("enforced", "`shepherd doctor` saw the installed hook refuse a write");
const ADVISORY: (&str, &str) =
    ("advisory", "the hook is installed; whether the model is shown its text is not proved");

/// One thing that Shepherd does for a host.
#[derive(Debug, Serialize)]
pub struct Capability {
    /// `enforced` where `doctor` has proved it, `advisory` where it rests on a hook whose effect
    /// `doctor` cannot see, and `manual` where somebody has to run `command`.
    pub level: &'static str,
    surface: &'static str,
    /// Why it has that level.
    pub evidence: String,
    /// The command that does it by hand.
    pub command: String,
}

/// The capability report for one host.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Capabilities {
    schema_version: u32,
    /// The host.
    pub target: String,
    /// Keel's capabilities, by name.
    pub capabilities: BTreeMap<&'static str, Capability>,
    /// Keeping a helper from writing.
    pub helper: Capability,
    /// Holding writes to a task's `Touch`.
    pub guard: Capability,
    /// Restoring the task after compaction.
    pub compaction: Capability,
}

/// The capability report for the host called `target`.
pub fn capabilities(project: &Project, target: &str) -> Result<Capabilities> {
    let proved = project.is_proved(target)?;
    let manual = |evidence: &str, command: &str| Capability {
        level: "manual",
        surface: "cli",
        evidence: evidence.into(),
        command: format!("shepherd {command}"),
    };
    let unproved = format!("`shepherd doctor` has not proved the hooks on {target}");
    let hooked = |(level, evidence), command: &str| match proved {
        true => Capability { level, surface: "hook", ..manual(evidence, command) },
        false => manual(&unproved, command),
    };
    let event = |event: &str| format!("project --target {target} --event {event}");
    let injects = |name: &str| hooked(ADVISORY, &event(name));
    let gate = |name: &str| manual("a gate judges when it is run", &format!("gate {name}"));
    let view = |name: &str| manual("a one-way view, made on request", &event(name));
    let capabilities = BTreeMap::from([
        ("continuity.start", injects("startup")),
        ("continuity.reinject", injects("resume")),
        ("gate.task-start", gate("task-start")),
        ("gate.task-complete", gate("task-complete")),
        ("gate.change-close", gate("change-close")),
        ("execution.goal", view("goal --authorize goal")),
        ("execution.task-view", view("task-view --authorize task-view")),
        ("execution.worktree", view("worktree --expected-owner OWNER")),
        ("delegation.context", injects("subagent-start --authorize subagent")),
        ("delegation.return", view("subagent-stop --authorize subagent")),
    ]);
    Ok(Capabilities {
        schema_version: 1,
        target: target.into(),
        capabilities,
        helper: hooked(ENFORCED, "doctor"),
        guard: hooked(ENFORCED, "guard status"),
        compaction: injects("compaction"),
    })
}
