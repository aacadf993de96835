//! Agents with no scope, beside others: git, claims and work trees, by any tool or wrapper.

use crate::host::{CONFIG, Repo};
use crate::others_work::{FILE, START, with_work};

const WORK: &str = "first\nby one\nsecond\nthird\n";
const TAKES: [&str; 12] = [
    "git checkout .",
    "git checkout a/list.txt",
    "git restore a",
    "git restore '*.txt'",
    "git stash",
    "git reset --hard",
    "git clean -fd",
    "git switch -c other",
    "git add -A && git commit -m all",
    "git commit -am all",
    "cd a && git add .",
    "git mv a/list.txt moved",
];

#[test]
fn git_that_reaches_a_strangers_work_needs_consent_and_other_git_does_not() {
    let repo = with_work();
    let two = repo.session("two");
    let child = two.spawn("general-purpose", "Tidy up.");
    for text in TAKES {
        child.bash(text).refused("others-work").says("session s1 in a/list.txt");
    }
    child.notify("SubagentStop");
    for text in TAKES {
        two.bash(text).says("others-work").asks();
        repo.main().bash(text).passes();
    }
    for text in ["git add b", "git restore '*.md'", "git stash -- b", "git commit -m x", "git pull"]
    {
        two.bash(text).passes();
    }
    repo.git(&["add", FILE]);
    two.bash("git commit -m x").asks();
}

#[test]
fn a_script_or_an_alias_takes_no_strangers_work_either() {
    let repo = with_work();
    let (two, head) = (repo.session("two"), repo.git(&["rev-parse", "HEAD"]));
    repo.git(&["config", "alias.wipe", "reset --hard"]);
    let hidden = TAKES.map(|text| {
        let script = repo.tmp().join(text.replace(|c: char| !c.is_alphanumeric(), "_"));
        repo.write(&script, text);
        format!("sh -e {}", script.display())
    });
    let overwrites = ["git wipe", "git show HEAD:a/list.txt > a/list.txt", "rm -r a"];
    // Git takes no lock in order to clean, and there is no untracked file to take.
    for text in
        hidden.iter().map(String::as_str).chain(overwrites).filter(|it| !it.contains("clean"))
    {
        let ran = two.sh(text).run();
        assert!(
            ran.code != Some(0) && ran.stderr.contains("others-work"),
            "{text}: {}",
            ran.stderr
        );
        assert_eq!(
            (repo.read(FILE), repo.git(&["rev-parse", "HEAD"])),
            (WORK.into(), head.clone())
        );
        assert_eq!(repo.git(&["status", "--porcelain", "-b"]), "## main\n M a/list.txt", "{text}");
    }
}

#[test]
fn git_and_the_machine_stay_open_to_a_free_agent_in_company() {
    let repo = with_work();
    let text = "echo two > b/two.txt && echo x > .env && echo x > ~/.bashrc && git config a.b c \
        && git add b && git commit -qm mine && sed -i s/third/3rd/ a/list.txt && shepherd status";
    repo.write("b/two.txt", "old\n").git(&["commit", "-qm", "Older", "b"]);
    assert_eq!(repo.session("two").sh(text).ok().stderr, "");
    assert_eq!(repo.git(&["show", "--name-only", "--format=%s"]), "mine\n\nb/two.txt");
    repo.cmd("blame a/list.txt").ok().stdout_has("s2        4  3rd");
}

#[test]
fn the_advice_of_a_refused_git_command_loses_nothing() {
    let repo = with_work();
    let child = repo.session("two").spawn("general-purpose", "Work.");
    child.edit(FILE, "third", "by two");
    let advice = child.bash("git commit -am x").advice().to_owned();
    child.sh(&advice).ok();
    assert_eq!(repo.git(&["show", "HEAD:a/list.txt"]), "first\nsecond\nby two");
    child.edit(FILE, "second", "again");
    child.sh(child.bash("git checkout .").advice()).ok();
    assert_eq!(repo.read(FILE), WORK.replace("third", "by two"));
}

#[test]
fn a_claim_holds_against_a_free_session_and_an_unscoped_sibling_by_every_tool() {
    let repo = Repo::new();
    let coder = repo.main().coder("a/**");
    for stranger in [repo.session("two"), repo.main().spawn("general-purpose", "Help.")] {
        stranger.may_not_write("a/one.txt", "claim-overlap");
        for text in ["sed -i s/one/x/ a/one.txt", "echo x > a/one.txt", "rm -rf a", "touch a/new"] {
            stranger.sh(text).run().stderr_has("claim-overlap");
        }
        stranger.sh("touch b/free").ok();
    }
    assert_eq!(repo.git(&["status", "--porcelain"]), "?? b/free");
    coder.may_write("a/one.txt");
    repo.main().may_write("a/one.txt");
}

#[test]
fn where_only_the_audit_works_a_free_agent_hears_of_nothing_but_others_work() {
    let repo = with_work();
    repo.write(CONFIG, "[shell]\nmode = \"audited\"\n");
    let two = repo.session("two");
    assert_eq!(two.sh("touch b/x .env && git add b && git commit -qm x").ok().stderr, "");
    two.sh("git show HEAD:a/list.txt > a/list.txt").code(77).stderr_has("others-work");
}

#[test]
fn an_agent_with_its_own_work_tree_stays_out_of_the_others() {
    let repo = Repo::new();
    let (main, side) = (repo.main(), repo.linked_tree());
    let mut call = main.dispatching("general-purpose", "Work apart.");
    call["tool_input"]["isolation"] = "worktree".into();
    main.send(&call).passes();
    let child = main.child_of(&call).within(&side);
    child.may_write("a/one.txt .env").sh("echo own > a/one.txt && git commit -qam own").ok();
    let theirs = repo.path("a/one.txt");
    child.write(&theirs).refused("sealed-path");
    child.sh(&format!("echo x > {}", theirs.display())).run().stderr_has("sealed-path");
    assert_eq!(repo.read(theirs), "one\n");
}

#[test]
fn nobody_pops_a_stash_or_removes_a_tree_of_a_strangers_unasked() {
    let repo = Repo::new();
    repo.write(FILE, START).commit("Add a list");
    let (one, two) = (repo.main(), repo.session("two").within(repo.linked_tree()));
    for (agent, text) in [(&one, "one"), (&two, "two")] {
        agent.notify("SessionStart");
        agent.edit(FILE, "first", text).sh("git stash -q").ok();
    }
    one.bash("git stash pop").says("session s2 in stash@{0}").asks();
    one.bash("git stash clear").asks();
    one.bash("git stash pop stash@{1}").passes();
    two.sh("git stash pop").ok();
    two.edit(FILE, "third", "more");
    one.bash("git worktree remove --force side").says("others-work").asks();
}
