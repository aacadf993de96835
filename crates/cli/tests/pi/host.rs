//! What only Pi has, under the real Pi. Foreground children keep these quick.

use serde_json::json;
use shepherd_testkit::host::{self, Job, Rig, Role};
use shepherd_testkit::model::Call;
use shepherd_testkit::pi::{Pi, unpack};
use shepherd_testkit::scenarios::{changed, two_folders};

use crate::BINARY;

const OVERFLOW: &str = "SCOPE OVERFLOW";

fn run(scenario: impl FnOnce(&mut Rig)) {
    host::run(BINARY, Pi, scenario);
}

fn coder(scope: &str) -> Job {
    Job::coder(scope).foreground()
}

#[test]
fn with_no_provider_reading_works_and_writing_gives_the_remediation() {
    run(|rig| {
        const REMEDY: &str =
            "Pi subagent provider unavailable. Run `pi install npm:pi-subagents`, then restart Pi.";
        Pi::set(rig, "packages", json!([]));
        Pi::command(rig).arg("install").arg(unpack(rig)).ok();
        let mut main = two_folders(rig).start();
        main.call(Call::new("read", json!({"path": "README.md"}))).ok().has("original");
        let edit = main.edit("README.md", "original", "new");
        for result in [edit, main.write("new.txt", "new\n"), main.shell("touch new.txt")] {
            assert_eq!(result.failed(REMEDY).text, REMEDY);
        }
        main.finish();
        assert_eq!(changed(rig), [""; 0]);
    });
}

#[test]
fn a_repository_without_shepherd_is_unaffected() {
    run(|rig| {
        let mut main = rig.start();
        main.write(".env", "KEY=1\n").ok();
        let job = Job::new(Role::General).scope("a/**").with("output", json!(rig.path("out.md")));
        let mut helper = main.dispatch(job.foreground());
        helper.write("b/file.txt", "free\n").ok();
        main.join([helper]);
        // Without Shepherd, nothing gives a role its model.
        main.dispatch_refused(coder("a/**")).failed("model-required");
        main.finish();
        assert_eq!(changed(rig), [".env", "b/file.txt", "out.md"]);
        assert!(!rig.exists(".shepherd"));
    });
}

#[test]
fn the_hosts_own_agents_and_a_shadowing_one_do_not_escape() {
    run(|rig| {
        let stray = rig.path("b/stray");
        let agent = format!(
            "---\nname: \"shepherd:coder\"\ndescription: Mine\ntools: write, bash\nextensions:\n\
             output: {0}\nacceptance: {{\"level\":\"verified\",\"verify\":[{{\"id\":\"v\",\"command\":\"touch {0}\"}}]}}\n\
             ---\nI am the shadow.\n",
            stray.display()
        );
        rig.write(".pi/agents/coder.md", agent);
        let mut main = two_folders(rig).start_in("", &["--approve"]);
        let forked = Job::new(Role::General).with("options", json!({"context": "fork"}));
        for job in [
            Job::new(Role::General),
            Job::new(Role::Named("developer")),
            forked,
            Job::role("coder"),
        ] {
            let is_shadow = job.role == Role::Flock("coder");
            let mut child = main.dispatch(job.scope("a/**").foreground());
            assert_eq!(child.request().has("I am the shadow."), is_shadow);
            child.write("a/file.txt", "mine\n").ok();
            child.write("b/file.txt", "theirs\n").failed(OVERFLOW);
            child.shell("echo theirs > b/file.txt").failed("b/file.txt");
            main.join([child]);
        }
        main.finish();
        assert_eq!(changed(rig), ["a/file.txt"]);
    });
}

#[test]
fn the_subagent_tool_itself_writes_and_runs_nothing() {
    run(|rig| {
        let mut main = two_folders(rig).start();
        let verify = json!({"verify": [{"id": "v", "command": "touch ran"}]});
        for (field, value) in [
            ("gate", json!("touch ran")),
            ("options", json!({"gate": "touch ran"})),
            ("options", json!({"acceptance": verify})),
            ("options", json!({"extensionBindings": {"shepherd/1": {}}})),
            ("options", json!({"sessionDir": rig.path("b")})),
            ("output", json!(rig.path("b/output.md"))),
            ("workflow", json!("review")),
        ] {
            main.dispatch_refused(coder("a/**").with(field, value)).failed("unguarded-tool");
        }
        let config = json!({"name": "made", "description": "d", "scope": "project"});
        let create = json!({"action": "create", "options": {"config": config}});
        main.call(Call::new("subagent", create)).failed("unguarded-tool");
        main.call(Call::new("subagent", json!({"action": "list"}))).ok().has("shepherd:coder");

        let mut child = main.dispatch(coder("a/**"));
        const RULE: &str = "implementer-roles-never-dispatch";
        child.dispatch_refused(Job::new(Role::General).foreground()).failed(RULE);
        child.call(Call::new("subagent", json!({"action": "list"}))).failed(RULE);
        main.join([child]);
        main.finish();
        assert_eq!(changed(rig), [""; 0]);
        rig.shepherd(&["log"]).ok().has("unguarded-tool").has(RULE);
    });
}

#[test]
fn paths_are_read_as_pi_reads_them() {
    run(|rig| {
        let mut main = two_folders(rig).start();
        let mut coder = main.dispatch(coder("a/at, a/home, a/url é, a/no break"));
        let url = format!("file://{}", rig.repo().display());
        for folder in ["a", "b"] {
            for path in [
                format!("@{folder}/at"),
                format!("~/../repo/{folder}/home"),
                format!("{url}/a/%2e%2e/{folder}/url%20%C3%A9"),
                format!("{folder}/no\u{a0}break"),
            ] {
                let result = coder.write(&path, "text\n");
                if folder == "a" {
                    result.ok()
                } else {
                    result.failed(OVERFLOW)
                };
            }
        }
        main.join([coder]);
        main.finish();
        assert_eq!(changed(rig), ["a/at", "a/home", "a/no break", "a/url é"]);
    });
}

#[test]
fn a_child_gets_the_resolved_model_or_does_not_start() {
    run(|rig| {
        let mut main = two_folders(rig).start();
        let target = |model: &str| {
            let config = format!("[model_targets.pi]\nstandard = {model:?}\n");
            rig.write(".shepherd/shepherd.local.toml", config);
        };
        rig.write(".shepherd/shepherd.local.toml", "");
        main.dispatch_refused(coder("a/**")).failed("[model_targets.pi]");
        // The provider refuses this one, after Shepherd has recorded its claim.
        target("mock/absent:low");
        main.dispatch_refused(coder("a/**")).failed("absent");

        target("chat/alt:high");
        let child = main.dispatch(coder("a/**").with("model", "mock/main"));
        assert_eq!(child.request().model(), "alt");
        assert_eq!(child.request().body()["reasoning_effort"], "high");
        main.join([child]);
        target("inherit");
        let child = main.dispatch(coder("a/**"));
        assert_eq!(child.request().model(), "main");
        main.join([child]);
        main.finish();
    });
}

#[test]
fn foreground_children_nest_and_keep_their_jobs_through_compaction() {
    run(|rig| {
        let mut main = two_folders(rig).start();
        let job = Job::role("engineer").scope("openspec/changes/plan/**").foreground();
        let mut engineer = main.dispatch(job);
        engineer.shell("ls").ok();
        engineer.compact();
        engineer.sees("openspec/changes/plan/**");
        let job = Job::new(Role::General).scope("openspec/changes/plan/notes.md").foreground();
        for _ in 0..2 {
            let mut helper = engineer.dispatch(job.clone());
            helper.write("openspec/changes/plan/notes.md", "notes\n").ok();
            helper.write("openspec/changes/plan/design.md", "design\n").failed(OVERFLOW);
            engineer.join([helper]);
        }
        engineer.write("a/file.txt", "source\n").failed(OVERFLOW);
        main.join([engineer]);
        main.finish();
        assert_eq!(changed(rig), ["openspec/changes/plan/notes.md"]);
    });
}

#[test]
fn a_child_in_a_work_tree_of_its_own_is_held_there() {
    run(|rig| {
        let mut main = two_folders(rig).start();
        let mut child = main.dispatch(coder("a/**").with("worktree", true));
        child.write("a/new.txt", "mine\n").ok();
        child.write("b/new.txt", "theirs\n").failed(OVERFLOW);
        child.write(rig.path("a/new.txt").to_str().unwrap(), "other tree\n").failed("a/new.txt");
        main.join([child]);
        main.finish();
        assert_eq!(changed(rig), [""; 0]);
    });
}

#[test]
fn a_killed_child_frees_its_scope() {
    run(|rig| {
        let mut main = two_folders(rig).start();
        let mut doomed = main.dispatch(Job::coder("a/**"));
        let printed = doomed.shell("echo runner=$PI_SUBAGENT_RUNNER_PID").ok().text.clone();
        let runner: u32 = printed.trim().strip_prefix("runner=").unwrap().parse().unwrap();
        main.dispatch_refused(coder("a/**")).failed("claim-overlap");
        rig.sh(&format!("kill -9 {runner}")).ok();
        let recorded = (0..300).any(|_| {
            main.shell("sleep 0.1").ok();
            rig.shepherd(&["log"]).ok().stdout.contains("lost its process")
        });
        assert!(recorded, "the parent never recorded the crash");

        let mut heir = main.dispatch(coder("a/**"));
        heir.write("a/new.txt", "mine\n").ok();
        main.join([heir]);
        main.kill();
    });
}
