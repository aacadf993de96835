//! Nobody removes a stranger's uncommitted lines, and each refusal's advice loses nothing.

use serde_json::json;

use crate::host::{Agent, CONFIG, Repo};

pub(crate) const FILE: &str = "a/list.txt";
pub(crate) const START: &str = "first\nsecond\nthird\n";

/// A repository in which the session `s1` has added the line `by one`, and `s2` has just started.
pub(crate) fn with_work() -> Repo {
    let repo = Repo::new();
    repo.write(FILE, START).commit("Add a list");
    for session in ["one", "two"] {
        repo.session(session).notify("SessionStart");
    }
    repo.main().edit(FILE, "first\n", "first\nby one\n");
    repo
}

fn removal(agent: &Agent) -> crate::host::Reply {
    agent.send(&agent.editing(FILE, "by one\n", ""))
}

#[test]
fn other_lines_white_space_and_moves_go_through() {
    let repo = with_work();
    let two = repo.session("two");
    two.edit(FILE, "second", "by two").edit(FILE, "by one", "    by\n  one");
    two.edit(FILE, "    by\n  one", "by  one");
    two.edit(FILE, "first\nby  one\nby two\nthird\n", "first\nby two\nthird\nby one\n");
    repo.cmd("blame a/list.txt").ok().stdout_has("s2        2  by two\ns1        4  by one\n");
    removal(&two).asks();
    repo.cmd("undo s1").ok();
    assert_eq!(repo.read(FILE), "first\nby two\nthird\n");
}

#[test]
fn the_user_is_asked_once_for_a_file_and_a_child_is_refused() {
    let repo = with_work();
    repo.main().edit(FILE, "third\n", "third\nalso by one\n");
    let two = repo.session("two");
    two.write(FILE).says("lines 2, 5, which session s1 wrote").asks();
    let child = two.spawn("general-purpose", "Help.");
    removal(&child).refused("others-work").says("line 2");
    child.call("NotebookEdit", json!({"notebook_path": repo.path(FILE)})).refused("others-work");
    let agreed = two.editing(FILE, "by one\n", "");
    two.send(&agreed).asks();
    two.carry_out(&agreed).edit(FILE, "also by one\n", "");
    repo.cmd("undo s2").ok();
    assert_eq!(repo.read(FILE), "first\nby one\nsecond\nthird\nalso by one\n");
}

#[test]
fn lines_are_free_once_committed_released_or_left_behind() {
    let ways: [&dyn Fn(&Repo); 4] = [
        &|repo| _ = repo.commit("By a person"),
        &|repo| drop(repo.cmd("release s1").ok()),
        &|repo| drop(repo.main().notify("SessionEnd")),
        &|repo| _ = repo.write(CONFIG, "[log]\nchanges = false\n"),
    ];
    for way in ways {
        let repo = with_work();
        let child = repo.session("two").spawn("general-purpose", "Help.");
        assert_eq!(removal(&child).refused("others-work").advice(), "shepherd release s1");
        way(&repo);
        removal(&child).silent();
        assert!(repo.read(FILE).contains("by one"));
    }
}

#[test]
fn a_commit_of_something_else_and_a_stash_leave_lines_with_their_owner() {
    let repo = with_work();
    repo.write("b/two.txt", "changed\n").git(&["commit", "-qm", "Another file", "b"]);
    repo.git(&["pack-refs", "--all"]);
    removal(&repo.session("two")).asks();
    repo.git(&["stash", "-q"]);
    repo.session("two").edit(FILE, "third", "by two");
    repo.git(&["commit", "-qam", "The same file"]);
    repo.git(&["stash", "pop", "-q"]);
    removal(&repo.session("two")).asks();
}

#[test]
fn siblings_are_strangers_while_they_work_and_kin_never_are() {
    let repo = with_work();
    let main = repo.main();
    let [elder, younger] = [(); 2].map(|()| main.spawn("general-purpose", "Help."));
    removal(&elder).silent();
    elder.edit(FILE, "third\n", "third\nby elder\n");
    let overwrite = |agent: &Agent| agent.send(&agent.editing(FILE, "by elder", "gone"));
    overwrite(&younger).refused("others-work").says("agent 1");
    overwrite(&main).silent();
    overwrite(&elder.spawn("general-purpose", "Help too.")).silent();
    elder.notify("SubagentStop");
    overwrite(&younger).silent();
    overwrite(&repo.session("two")).says("session s1").asks();
}

#[test]
fn a_commands_version_is_held_and_lands_only_with_consent() {
    let repo = with_work();
    let two = repo.session("two");
    let coder = two.coder("a/**");
    assert_eq!(coder.run("sed -i s/third/by-coder/ a/list.txt").code, Some(0));
    let before = repo.read(FILE);
    for command in
        ["echo gone > a/list.txt", "rm -r a", "mv a/list.txt a/moved", "sed -i /one/d a/list.txt"]
    {
        let ran = coder.run(command);
        assert_eq!(ran.stderr_has("others-work").stderr_has("session s1").code, Some(77), "{ran}");
        assert_eq!(repo.read(FILE), before, "{command}");
    }
    coder.notify("SubagentStop");
    let sets = repo.cmd("held list --json").json();
    let last = sets.as_array().unwrap().iter().rfind(|set| set["kind"] == "held").unwrap();
    let apply =
        two.running(&format!("shepherd held apply {} --force", last["id"].as_str().unwrap()));
    let reply = two.send(&apply);
    reply.says("others-work").asks();
    assert_eq!(two.run_after(&apply, &reply).code, Some(0));
    assert_eq!(repo.read(FILE), "first\nsecond\nby-coder\n");
}

#[test]
fn an_audit_finds_lost_lines_and_its_undo_brings_them_back() {
    let repo = with_work();
    repo.write(CONFIG, "[shell]\nmode = \"audited\"\n");
    let coder = repo.session("two").coder("a/**");
    let ran = coder.run("git show HEAD:a/list.txt > a/list.txt");
    assert_eq!((ran.stderr_has("others-work").code, repo.read(FILE)), (Some(77), START.into()));
    let advice = ran.stderr.split('`').find(|part| part.starts_with("shepherd undo")).unwrap();
    assert_eq!(coder.run(advice).code, Some(0));
    repo.cmd("blame a/list.txt").ok().stdout_has("s1        2  by one\n");
}

#[test]
fn an_agent_undoes_commits_and_releases_only_its_own_unasked() {
    let repo = with_work();
    let two = repo.session("two");
    for command in ["shepherd undo s1", "shepherd commit s1 -m Theirs", "shepherd release s1"] {
        two.bash(command).says("not-own-work").asks();
        let hidden = two.run(&command.replace("s1", "$(echo s1)"));
        assert_eq!(hidden.stderr_has("not-own-work").code, Some(3), "{hidden}");
    }
    let coder = two.coder("a/**");
    coder.edit(FILE, "third", "by coder").bash("shepherd undo s2").refused("not-own-work");
    coder.bash("shepherd commit --mine -m Mine").refused("command-by-role");
    coder.within("a").run("shepherd undo --mine list.txt").stdout_has("shepherd undo u1");
    assert_eq!(repo.read(FILE), "first\nby one\nsecond\nthird\n");
    let theirs = two.running("shepherd undo s1");
    assert_eq!(two.run_after(&theirs, &two.send(&theirs)).code, Some(0));
    assert_eq!(repo.read(FILE), START);
}
