//! An agent needs a file that its scope lacks: its edit is kept, its parent is told, and either lands
//! the edit or widens the scope.

use serde_json::{Value, json};

use crate::host::{Agent, CONFIG, Reply, Repo, TASKS};

const OUTSIDE: &str = "path-in-declared-scope";

/// The first command in backticks in `text` that starts with `start`.
fn command<'a>(text: &'a str, start: &str) -> &'a str {
    let found = text.split('`').find(|part| part.starts_with(start));
    found.unwrap_or_else(|| panic!("no `{start}` in {text}"))
}

fn told(reply: &Reply) -> &str {
    reply.0["additionalContext"].as_str().unwrap_or_default()
}

fn edit(repo: &Repo, agent: &Agent<'_>, path: &str, old: &str, new: &str) -> Reply {
    agent.call("Edit", json!({"file_path": repo.path(path), "old_string": old, "new_string": new}))
}

fn send(from: &Agent<'_>, to: &Agent<'_>, message: &str) -> Reply {
    from.call("SendMessage", json!({"to": to.id(), "message": message}))
}

#[test]
fn a_parent_is_told_what_was_held_and_lands_it() {
    let repo = Repo::new();
    repo.script("b/run.sh", "one\r\ntwo\r\nthree\r\n").commit("Add a script");
    let main = repo.main();
    let coder = main.coder("a/**");
    edit(&repo, &coder, "b/run.sh", "one\ntwo", "1\n2").refused(OUTSIDE).says("it is held as");
    edit(&repo, &coder, "b/run.sh", "three", "3").refused(OUTSIDE);
    coder.may_not_write("new/deep/__init__.py", OUTSIDE);
    coder.may_not_write(CONFIG, "sealed-path");
    coder.notify("SubagentStop");

    let reply = main.notify("PostToolBatch");
    reply.says("shepherd-coder #1 has ended").says(&format!("Refused: {CONFIG}"));
    main.notify("PostToolBatch").silent();
    let stop = || main.hook().stdin(main.event("Stop").to_string()).ok();
    assert!(stop().json()["systemMessage"].as_str().unwrap().contains("Held: b/run.sh"));
    stop().silent();

    let held: Vec<_> = told(&reply).lines().filter(|line| line.starts_with("- Held")).collect();
    assert_eq!(held.len(), 2, "{reply:?}");
    for line in held {
        main.sh(command(line, "shepherd held show")).ok().has("+");
        main.sh(command(line, "shepherd held apply")).ok();
    }
    assert_eq!(repo.read("b/run.sh"), "1\r\n2\r\n3\r\n");
    assert_eq!(repo.read("new/deep/__init__.py"), "new\n");
    repo.sh("test -x b/run.sh && test -x new/deep").ok();
}

#[test]
fn a_parent_hears_nothing_of_a_child_that_got_its_file_after_all() {
    let repo = Repo::new();
    let main = repo.main();
    let coder = main.coder("a/**");
    coder.may_not_write("b/x", OUTSIDE);
    main.sh("shepherd scope add 1 b/x").ok().has("a/**, b/x");
    coder.write("b/x").passes().says("Your scope has changed");
    coder.put("b/x", "mine\n").notify("SubagentStop");
    main.notify("PostToolBatch").silent();
}

#[test]
fn scope_add_and_remove_follow_the_rules_for_a_dispatch() {
    let repo = Repo::new();
    let main = repo.main();
    let (a, b) = (main.coder("a/**"), main.coder("b/**"));
    repo.cmd("scope add 1 b/two.txt").code(3).has("claim-overlap");
    a.sh("shepherd scope add 1 README.md").code(3).has("command-by-role");
    b.sh("shepherd scope remove 1 a").code(3).has("command-by-role");
    repo.session("two").sh("shepherd scope add 1 c/").code(3).has("command-by-role");
    repo.cmd("scope add 9 c/").code(1).has("no subagent 9");
    repo.cmd("scope add 1 ../c").code(3).has("unclear-job");

    repo.cmd("scope remove 2 b/two.txt").ok().has("b/**, !b/two.txt");
    b.may_write("b/x").may_not_write("b/two.txt", OUTSIDE);
    repo.cmd("scope add 1 b/two.txt a/.env").ok();
    a.may_write("a/x b/two.txt a/.env");
    a.sh("echo mine > b/two.txt").ok();
    repo.cmd("scope remove 1 a").ok().has("may change: b/two.txt");
    a.may_not_write("a/x", OUTSIDE);

    main.spawn("shepherd-critic", "Look.");
    repo.cmd("scope add 3 c/").code(3).has("role-write-eligibility");
    repo.cmd("release 2").ok();
    repo.cmd("scope add 2 c/").code(3).has("job-released");
}

#[test]
fn the_advice_of_each_refused_change_of_scope_works() {
    let repo = Repo::new();
    repo.write(CONFIG, "[agents.tester]\nscope = ['b/**']\n").commit("Configure");
    let main = repo.main();

    let tester = main.spawn("tester", "Scope: b/two.txt");
    repo.cmd("scope add 1 c/x").code(3).has("under `[agents]`");
    repo.write(CONFIG, "[agents.tester]\nscope = ['b/**', 'c/**']\n").commit("Widen");
    repo.cmd("scope add 1 c/x").ok();
    tester.may_write("c/x");

    let helper = main.spawn("general-purpose", "Help.");
    repo.cmd("scope add 2 d/").code(3).has("a message with a `Scope:` line");
    send(&main, &helper, "Scope: d/**").passes();
    let inner = helper.spawn("general-purpose", "Scope: d/x.txt");
    helper.sh("shepherd scope add 3 e/").code(3).has("child-within-parent");
    let refused = repo.cmd("scope remove 2 d/x.txt").code(3);
    repo.sh(command(&refused.stderr, "shepherd scope remove")).ok();
    repo.cmd("scope remove 2 d/x.txt").ok();
    inner.may_not_write("d/x.txt", OUTSIDE);

    let delegate = main.spawn("shepherd-coder", "Task: csv#1.1");
    let refused = repo.cmd("scope add 4 README.md").code(3);
    repo.write(TASKS, repo.read(TASKS).replace("a/**", "a/**, README.md"));
    repo.sh(command(&refused.stderr, "shepherd task amend")).ok();
    delegate.may_write("README.md");
}

#[test]
fn a_resumed_child_takes_the_scope_line_of_its_new_message() {
    let repo = Repo::new();
    let main = repo.main();
    let (coder, other) = (main.coder("a/**"), main.coder("b/**"));
    coder.may_not_write("pkg/__init__.py", OUTSIDE).notify("SubagentStop");
    send(&main, &coder, "Go on.\nScope: a/**, b/two.txt").refused("claim-overlap");
    send(&main, &coder, "Scope: a/**, not a/gen").refused("unclear-job");
    send(&other, &coder, "Scope: **").passes().says("you did not dispatch that agent");
    send(&main, &coder, "The scope is fine, go on.").passes();
    coder.may_write("a/x").may_not_write("pkg/__init__.py", OUTSIDE).notify("SubagentStop");

    send(&main, &coder, "Go on.\nScope: a/**, pkg/__init__.py").passes();
    coder.notify("SubagentStart").says("a/**, pkg/__init__.py");
    coder.may_write("a/x pkg/__init__.py").may_not_write("pkg/x.py", OUTSIDE);
}

#[test]
fn held_changes_of_a_work_tree_that_is_gone_are_not_counted() {
    let repo = Repo::new();
    let side = repo.linked_tree();
    repo.main().within(&side).coder("a/**").may_not_write("b/x", OUTSIDE);
    let held = || -> Value { repo.cmd("status --json").json()["held"].take() };
    assert_eq!(held(), 1);
    repo.git(&["worktree", "remove", "--force", "../side"]);
    assert_eq!(held(), 0);
    repo.cmd("held list").ok().has("b/x");
}

#[test]
fn the_report_leaves_out_the_probe_of_doctor() {
    let repo = Repo::new();
    repo.cmd("doctor").run().has("refused a critic's write");
    repo.main().coder("a/**").may_not_write("b/x", OUTSIDE);
    repo.cmd("report --out ../page.html").ok();
    let page = repo.read("../page.html");
    assert!(page.contains("b/x") && !page.contains("shepherd-doctor-probe"));
}
