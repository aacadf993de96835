//! One table of writes, made by edit, by patch, by command and by `held apply`.

use serde_json::json;

use crate::codex::Thread;
use crate::host::{Agent, CONFIG, Reply, Repo, TASKS};

const ALLOWED: &str = "";
const OUTSIDE: &str = "path-in-declared-scope";

/// What every bounded writer is told of these paths, whatever its job.
const GUARDED: [(&str, &str); 2] =
    [(".env", "protected-path"), (".claude/settings.json", "sealed-path")];

/// A repository in which another session has a coder on `docs`, and a started task on `plan`.
fn with_a_stranger() -> Repo {
    let repo = Repo::new();
    let task = "- [ ] 1.1 Plan\n  - Touch: plan/**\n  - Run: true\n";
    repo.write("openspec/changes/other/tasks.md", task).write("docs/x.md", "x\n");
    repo.write("plan/x.md", "x\n").commit("Add more");
    let stranger = repo.session("two");
    stranger.coder("docs/**");
    stranger.sh("shepherd gate task-start --change other --task 1.1").ok();
    repo
}

/// The id of the rule in a refusal or a question, or nothing if the text has none.
fn rule_in(text: &str) -> &str {
    let brackets = text.split('[').skip(1).filter_map(|rest| Some(rest.split_once(']')?.0));
    let rules = brackets.filter_map(|inside| inside.rsplit(' ').next());
    rules.filter(|rule| rule.contains('-')).last().unwrap_or_default()
}

/// Makes each write in every way, and requires `rule` each time. `claude` and `codex` have one job.
#[track_caller]
fn agree(repo: &Repo, claude: &Agent<'_>, codex: &Thread<'_>, rows: &[(&str, &str)]) {
    for (path, rule) in rows {
        let text = |way: &str| format!("{way} {}\n", shepherd_testkit::stand_in::fresh_id());
        let holds = |text: &str| repo.exists(path) && repo.read(path) == text;
        let (edit, patch) = (claude.write(path), codex.write(path));
        assert_eq!([rule_in(edit.reason()), rule_in(patch.reason())], [*rule; 2], "{path}");

        let written = text("command");
        let ran = claude.sh(&format!("printf %s '{written}' > {path}")).run();
        assert_eq!((rule_in(&ran.stderr), holds(&written)), (*rule, rule.is_empty()), "{path}");
    }
}

/// Has a person's command leave a write to `path` held, and gives the set's id.
fn hold(repo: &Repo, path: &str) -> String {
    repo.cmd("held drop --all").ok();
    repo.shepherd(&["exec", "--", "sh", "-c", &format!("echo held > {path}")]).code(77);
    only_set(repo)
}

fn only_set(repo: &Repo) -> String {
    let sets = repo.cmd("held list --json").json();
    assert_eq!(sets.as_array().map(Vec::len), Some(1), "{sets}");
    sets[0]["id"].as_str().unwrap().to_owned()
}

fn apply(agent: &Agent<'_>, id: &str) -> Reply {
    agent.bash(&format!("shepherd held apply {id}"))
}

#[test]
fn a_runs_root_gets_one_verdict_by_every_way_to_write() {
    let repo = with_a_stranger();
    repo.cmd("run open csv").ok();
    let own = [
        ("README.md", ALLOWED),
        ("b/two.txt", OUTSIDE),
        ("docs/x.md", "claim-overlap"),
        ("plan/x.md", "scope-overlap"),
    ];
    let (root, rows) = (repo.main(), [&own[..], &GUARDED].concat());
    agree(&repo, &root, &Thread::main(&repo), &rows);
    for (path, rule) in rows {
        let id = hold(&repo, path);
        assert_eq!(rule_in(apply(&root, &id).reason()), rule, "{path}");
        // The hook cannot see a computed id, so here the command itself has to refuse.
        let ran = root.sh(&format!("shepherd held apply \"$(echo {id})\"")).run();
        let landed = repo.exists(path) && repo.read(path) == "held\n";
        assert_eq!((rule_in(&ran.stderr), landed), (rule, rule.is_empty()), "{path}");
    }
}

#[test]
fn a_main_agent_on_a_task_gets_one_verdict_by_every_way_to_write() {
    let repo = with_a_stranger();
    repo.cmd("gate task-start --change csv --task 1.1").ok();
    let (main, codex) = (repo.main(), Thread::main(&repo));
    agree(&repo, &main, &codex, &[("a/one.txt", ALLOWED), ("b/two.txt", OUTSIDE)]);
    agree(&repo, &main, &codex, &GUARDED);
    apply(&main, &hold(&repo, "b/two.txt")).asks();

    repo.write(TASKS, "- [ ] 1.1 Export\n  - Touch: a/**, b/**\n  - Run: true\n");
    agree(&repo, &main, &codex, &[("a/one.txt", "contract-drift"), (TASKS, ALLOWED)]);
}

#[test]
fn a_child_gets_one_verdict_by_every_way_to_write() {
    let roles = [
        ("coder", vec![("a/x.md", ALLOWED), ("a/one.txt", ALLOWED), ("b/two.txt", OUTSIDE)]),
        ("worker", vec![("a/x.md", ALLOWED), ("a/one.txt", OUTSIDE)]),
        ("critic", vec![("a/x.md", "role-write-eligibility")]),
    ];
    for (role, mut rows) in roles {
        rows.extend(GUARDED.iter().filter(|_| role != "critic"));
        // Two children cannot claim one scope, so each host has a repository of its own.
        let (repo, twin) = (Repo::new(), Repo::new());
        let claude = repo.main().spawn(&format!("shepherd-{role}"), "Scope: a/**");
        let brief = twin.cmd(&format!("brief --role {role} --scope a/** --json")).json();
        let agent_type = format!("shepherd:{role}");
        let codex = Thread::main(&twin).spawn(Some(&agent_type), brief["label"].as_str().unwrap());
        agree(&repo, &claude, &codex, &rows);
        apply(&claude, &hold(&repo, "b/two.txt")).refused("command-by-role");
    }
}

#[test]
fn a_root_applies_its_own_or_a_helpers_stray_change_only_if_the_user_agrees() {
    let repo = Repo::new();
    repo.cmd("run open csv").ok();
    let root = repo.main();
    for writer in [root.clone(), root.spawn("general-purpose", "Write it for me.")] {
        writer.sh("shepherd exec -- sh -c 'echo stray >> b/two.txt'").code(77);
        let asked = apply(&root, &only_set(&repo));
        asked.says(OUTSIDE).asks();
        let agreed = asked.0["updatedInput"]["command"].as_str().unwrap();
        repo.shepherd(&["--shell", &shepherd_stand_in::script(agreed, "/dev/null")]).ok();
    }
    assert_eq!(repo.read("b/two.txt"), "two\nstray\nstray\n");
}

#[test]
fn a_free_agent_gives_a_coder_one_more_file_but_no_guarded_one_unasked() {
    let repo = with_a_stranger();
    let (main, coder) = (repo.main(), repo.main().coder("a/**"));
    let rows = [("b/two.txt", ALLOWED), ("docs/x.md", "claim-overlap")];
    for (path, rule) in [&rows[..], &GUARDED].concat() {
        repo.cmd("held drop --all").ok();
        coder.sh(&format!("shepherd exec -- sh -c 'echo more > {path}'")).code(77);
        assert_eq!(rule_in(apply(&main, &only_set(&repo)).reason()), rule, "{path}");
    }
}

#[test]
fn what_a_stopped_agents_process_writes_does_not_reach_the_tree() {
    let jobs = [("Task: csv#1.1", "task-completed"), ("Scope: a/**", "job-ended")];
    for (mode, (job, rule)) in
        ["staged", "fenced"].into_iter().flat_map(|it| jobs.map(|job| (it, job)))
    {
        let repo = Repo::new();
        let config = format!("[shell]\nmode = \"{mode}\"\n[verify]\nchallenge = \"off\"\n");
        repo.write(".shepherd/shepherd.local.toml", config);
        let (main, go) = (repo.main(), repo.tmp().join("go"));
        let coder = main.spawn("shepherd-coder", job);
        repo.command("mkfifo").arg(&go).ok();
        let late = format!("(cat {}; echo broken > a/one.txt) >/dev/null 2>&1 &", go.display());
        if rule == "task-completed" {
            coder.sh("shepherd verify").ok();
        }
        coder.sh(&late).ok();
        coder.notify("SubagentStop");
        if rule == "task-completed" {
            main.sh("shepherd gate task-complete --change csv --task 1.1").ok();
        }
        main.coder("a/**");
        repo.write(&go, "");
        let deadline = std::time::Instant::now() + std::time::Duration::from_secs(120);
        let last =
            || repo.cmd("log --json").json()["decisions"].as_array().unwrap().last().cloned();
        while last().unwrap()["action"] != "change" {
            assert_eq!(repo.read("a/one.txt"), "one\n");
            assert!(std::time::Instant::now() < deadline, "the write was not logged");
        }
        assert_eq!(last().unwrap()["rule"], rule);
        assert_eq!(repo.read("a/one.txt"), "one\n");
    }
}

#[test]
fn one_tasks_exclusion_takes_nothing_from_another_task() {
    let repo = Repo::new();
    let task = |id, touch| format!("- [ ] {id} Do\n  - Touch: {touch}\n  - Run: true\n");
    repo.write(TASKS, task("1.1", "a/gen/**") + &task("1.2", "a/**, !a/gen/**"));
    for id in ["1.1", "1.2"] {
        repo.cmd(&format!("gate task-start --change csv --task {id}")).ok();
    }
    let main = repo.main();
    main.may_write("a/gen/x a/x").may_not_write("b/x", OUTSIDE);
    main.sh("mkdir a/gen && touch a/gen/x a/x").ok();
}

#[test]
fn a_folder_that_looked_like_a_file_has_one_owner() {
    let repo = Repo::new();
    let coder = repo.main().coder("packages/chart.js");
    let worker = repo.main().spawn("shepherd-worker", "Scope: **/*.md");
    coder.may_write("packages/chart.js/README.md");
    worker.may_not_write("packages/chart.js/README.md", "claim-overlap");
    worker.may_write("README.md packages/other.js/README.md");
}

#[test]
fn a_denied_tool_stays_denied_while_the_ledger_is_damaged() {
    let repo = Repo::new();
    repo.write(CONFIG, "[guard.deny_tools]\ncoder = [\"WebSearch\"]\n");
    let (main, coder) = (repo.main(), repo.main().coder("a/**"));
    repo.write(".shepherd/state/ledger.db", "not a database, and long enough".repeat(40));
    coder.call("WebSearch", json!({})).refused("tool-denied");
    coder.call("WebFetch", json!({})).passes();
    main.call("WebSearch", json!({})).passes();
}

#[test]
fn guard_eval_answers_a_dispatch_as_the_hook_does() {
    let repo = Repo::new();
    let input = json!({"subagent_type": "shepherd:reviewer"});
    let request = json!({"tool_name": "Agent", "role": "shepherd", "tool_input": input});
    for (config, rule) in [("", ALLOWED), ("[guard]\nopen_flock = false\n", "closed-flock-only")] {
        repo.write(CONFIG, config);
        let verdict = repo.cmd("guard eval").stdin(request.to_string()).json();
        let hook = repo.main().dispatch("shepherd:reviewer", "Look.");
        assert_eq!(
            [verdict["rule"].as_str().unwrap_or_default(), rule_in(hook.reason())],
            [rule; 2]
        );
    }
}

#[test]
fn an_absolute_scope_is_read_alike_inside_a_run() {
    let repo = Repo::new();
    repo.cmd("run open csv").ok();
    let prompt = format!("Scope: {}", repo.path(TASKS).display());
    let engineer = repo.main().spawn("shepherd-engineer", &prompt);
    engineer.may_write(TASKS).may_not_write("openspec/changes/csv/design.md", OUTSIDE);
}

#[test]
fn an_unclear_scope_in_a_fence_does_not_free_the_child_in_silence() {
    let prompt = "Do this:\n```\nScope: a/** except a/gen\n```\n";
    let repo = Repo::new();
    repo.main().dispatch("general-purpose", prompt).passes().says("may change any file");
    repo.main().dispatch("shepherd-coder", prompt).refused("unclear-job");
}
