//! Codex's named children: their labels, and the ends that no hook reports.

use serde_json::{Value, json};

use crate::host::{Reply, Repo, fresh_id};

const CODER: Option<&str> = Some("shepherd:coder");
const TAKEN: &str = "claim-overlap";

/// The main agent, or a child with its id and agent type.
pub(crate) struct Thread<'a>(&'a Repo, Option<(String, &'a str)>);

impl<'a> Thread<'a> {
    pub(crate) fn main(repo: &'a Repo) -> Self {
        Self(repo, None)
    }

    fn rollout(&self) -> std::path::PathBuf {
        self.0.home().join(self.1.as_ref().map_or("main", |(id, _)| id))
    }

    fn send(&self, event: &str, fields: Value) -> Reply {
        let mut payload = json!({
            "session_id": "s", "cwd": self.0.repo(), "hook_event_name": event,
            "transcript_path": self.rollout(), "tool_use_id": fresh_id(),
        });
        if let Some((id, agent_type)) = &self.1 {
            (payload["agent_id"], payload["agent_type"]) = (json!(id), json!(agent_type));
        }
        payload.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        Reply::of(self.0.cmd("hook --harness codex").stdin(payload.to_string()))
    }

    fn call(&self, tool: &str, input: Value) -> Reply {
        self.send("PreToolUse", json!({"tool_name": tool, "tool_input": input}))
    }

    pub(crate) fn write(&self, path: &str) -> Reply {
        let patch = format!("*** Begin Patch\n*** Add File: {path}\n+x\n*** End Patch");
        self.call("apply_patch", json!({"command": patch}))
    }

    fn dispatch(&self, agent_type: Option<&str>, name: &str) -> Reply {
        self.call("collaborationspawn_agent", json!({"agent_type": agent_type, "task_name": name}))
    }

    pub(crate) fn spawn(&self, agent_type: Option<&'a str>, name: &str) -> Self {
        self.dispatch(agent_type, name).passes();
        let child = Self(self.0, Some((fresh_id(), agent_type.unwrap_or("default"))));
        let parent = self.1.as_ref().map(|(id, _)| id);
        let meta = json!({"agent_path": format!("/root/{name}"), "parent_thread_id": parent});
        self.0.write(child.rollout(), format!("{}\n", json!({"payload": meta})));
        child.record("task_started");
        child.send("SubagentStart", json!({}));
        child
    }

    /// Adds these events, which spaces separate, to its rollout.
    fn record(&self, events: &str) {
        for event in events.split(' ') {
            let line = json!({"type": "event_msg", "payload": {"type": event}});
            self.0.write(self.rollout(), format!("{}{line}\n", self.0.read(self.rollout())));
        }
    }
}

fn label(repo: &Repo, job: &str) -> String {
    repo.cmd(&format!("brief --json --role {job}")).json()["label"].as_str().unwrap().to_owned()
}

#[test]
fn what_needs_consent_is_left_to_the_user_since_the_host_cannot_ask() {
    let repo = Repo::new();
    let accept = json!({"command": "shepherd accept --task 1.1"});
    Thread(&repo, None).call("Bash", accept).refused("user-decides").says("in a terminal");
}

#[test]
fn a_labels_role_is_not_lost_with_the_agent_type() {
    let repo = Repo::new();
    let main = Thread(&repo, None);
    for (job, agent_type, wanted) in [
        ("critic", None, "`shepherd:critic`"),
        ("auditor", Some("explorer"), "`shepherd:auditor`"),
        ("worker --scope a", Some("worker"), "`shepherd:worker`"),
        ("coder --scope a", None, "`shepherd:coder`"),
    ] {
        main.dispatch(agent_type, &label(&repo, job)).refused("unknown-label").says(wanted);
    }
    let narrowed = main.spawn(Some("worker"), &label(&repo, "coder --scope a"));
    narrowed.write("a/x").passes();
    narrowed.write("b/x").refused("path-in-declared-scope");
}

#[test]
fn a_claim_ends_with_a_turn_that_only_the_rollout_shows_to_be_over() {
    let repo = Repo::new();
    let (main, job) = (Thread(&repo, None), || label(&repo, "coder --scope a"));
    let failed = main.spawn(CODER, &job());
    failed.record("task_complete task_started token_count");
    main.dispatch(CODER, &job()).refused(TAKEN);
    failed.record("task_complete token_count");
    repo.session("two").may_write("a/x").bash("git stash").passes();

    let next = main.spawn(CODER, &job());
    failed.record("task_started");
    failed.write("a/x").refused(TAKEN);
    next.record("turn_aborted");
    failed.write("a/x").passes();
}

#[test]
fn an_interrupt_frees_the_claim_of_the_child_at_that_path_alone() {
    let repo = Repo::new();
    let (main, job) = (Thread(&repo, None), || label(&repo, "coder --scope a"));
    let lead = main.spawn(None, "lead");
    let interrupt = |by: &Thread<'_>, target: &str| {
        by.call("collaborationinterrupt_agent", json!({"target": target})).passes();
    };
    for (by, path) in [(&lead, ""), (&main, "lead/"), (&lead, "/root/lead/")] {
        let name = job();
        lead.spawn(CODER, &name);
        interrupt(&main, &name);
        main.dispatch(CODER, &job()).refused(TAKEN);
        interrupt(by, &format!("{path}{name}"));
    }
    main.dispatch(CODER, &job()).passes();
}

#[test]
fn a_spawn_that_codex_rejects_stands_in_no_childs_way() {
    let repo = Repo::new();
    let (main, name) = (Thread(&repo, None), label(&repo, "coder --scope a"));
    main.dispatch(CODER, &name).passes();
    let retried = main.spawn(CODER, &name);
    retried.write("a/x").passes();
    retried.send("SubagentStop", json!({}));
    main.dispatch(CODER, &name).passes();
    retried.write("a/x").passes();
}

#[test]
fn a_session_with_no_transcripts_dispatches_only_readers() {
    let repo = Repo::new();
    let dispatch = |role: &str, job: &str| {
        let input =
            json!({"agent_type": format!("shepherd:{role}"), "task_name": label(&repo, job)});
        let call = json!({
            "tool_name": "collaborationspawn_agent", "tool_input": input, "transcript_path": null,
        });
        Thread(&repo, None).send("PreToolUse", call)
    };
    dispatch("coder", "coder --scope a").refused("untraceable-child").says("--ephemeral");
    dispatch("critic", "critic").passes();
}
