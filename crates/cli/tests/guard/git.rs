//! Git: what anyone may read, who may write, and work that a command could sweep away.

use serde_json::Value;
use shepherd_testkit::scenarios::shell::can_stage;

use crate::host::Repo;

const SHARED: &str = "shared-work-tree";

#[test]
fn a_coder_is_refused_exactly_the_recorded_commands_that_write_git() {
    let repo = Repo::new();
    let coder = repo.main().coder("a/**");
    for line in include_str!("../../../shell/tests/data/git-commands.jsonl").lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let command = case["command"].as_str().unwrap();
        let reading = repo.shepherd(&["shell", "explain", "--json", "--", command]).json();
        assert_eq!(reading["git"], case["git"], "{line}");
        let reply = coder.bash(command);
        match case["git"].as_str().unwrap() {
            "write" => reply.refused("CODER-GIT-WRITE"),
            "integrate" => reply.refused("TEAMMATE-GIT-WRITE"),
            _ => reply.passes(),
        };
        if case["git"] == "unknown" {
            assert_eq!(repo.log("-n 1")[0]["outcome"], "routed", "{line}");
        }
    }
}

#[test]
fn a_coder_reads_git_and_may_mention_it() {
    let repo = Repo::new();
    let coder = repo.main().coder("a/**");
    for command in [
        "git merge-base HEAD main",
        "git stash list",
        "git -C b status --short && git branch --show-current && git diff --stat",
        "cat <<'EOF'\nNever run git merge or git stash (really).\nEOF",
    ] {
        coder.sh(command).ok();
    }
    for command in ["git -C b commit -am x", "git -c a.b=c add .", "cd ../side && git commit"] {
        coder.bash(command).refused("CODER-GIT-WRITE");
    }
}

#[test]
fn an_engineer_only_reads_git() {
    let repo = Repo::new();
    let engineer = repo.main().spawn("shepherd-engineer", "Plan it.\nScope: openspec/**");
    engineer.bash("git log -1").passes();
    engineer.bash("git commit -am Plan").refused("engineer-never-writes-git");
}

#[test]
fn a_coder_may_keep_a_throwaway_repository_in_the_temp_folder() {
    let repo = Repo::new();
    let coder = repo.main().coder("a/**");
    repo.git(&["worktree", "add", "-q", "../tmp/linked"]);
    let tmp = repo.tmp().display().to_string();
    let play = "git clone -q ../repo copy && cd copy && git commit --allow-empty -qm Try && git \
        reset -q --hard";
    coder.sh(&format!("cd {tmp} && {play}")).ok();
    assert_eq!(repo.git(&["-C", "../tmp/copy", "log", "-1", "--format=%s"]), "Try");
    for command in [
        "cd copy && git push",
        "git config --global user.name X",
        "git -C linked commit -am x",
        "git init new && git -C ../repo commit -am x",
        "git --git-dir=../repo/.git commit",
        "GIT_DIR=../repo/.git git commit",
    ] {
        coder.bash(&format!("cd {tmp} && {command}")).refused("CODER-GIT-WRITE");
    }
}

#[test]
fn a_refused_edit_fares_no_better_in_the_shell_and_the_advised_undo_works() {
    if !can_stage() {
        return;
    }
    let repo = Repo::new();
    let coder = repo.main().coder("a/**");
    for command in ["sed -i s/two/2/ b/two.txt", "python3 -c \"open('b/two.txt', 'w')\""] {
        coder.sh(&format!("{command}; true")).code(77).stderr_has("b/two.txt");
    }
    repo.write("a/one.txt", "one\nby an earlier writer\n");
    coder.sh("sed -i s/one/1/ a/one.txt").ok();
    let refusal = coder.bash("git checkout -- a/one.txt");
    coder.sh(&refusal.refused("CODER-GIT-WRITE").advice().replace("PATH", "a/one.txt")).ok();
    assert_eq!(repo.read("a/one.txt"), "one\nby an earlier writer\n");
}

#[test]
fn nobody_sweeps_a_tree_while_another_writes_in_it() {
    let repo = Repo::new();
    let (main, side) = (repo.main(), repo.linked_tree());
    let sweeps = [
        "git stash",
        "git stash push -u -m wip",
        "git reset --hard HEAD",
        "git checkout .",
        "git checkout -f main",
        "git clean -fd",
        "git restore .",
        "git restore :/",
        "git restore a",
        "git checkout HEAD -- '*.txt'",
        "git checkout -- *",
        "cd b && git stash",
        "make; git -C a reset --hard",
    ];
    main.spawn("shepherd-critic", "Judge.");
    main.spawn("Explore", "Look.");
    sweeps.iter().for_each(|command| _ = main.bash(command).passes());

    let coder = main.coder("a/**");
    for command in sweeps {
        main.bash(command).refused(SHARED);
        main.within(&side).bash(command).passes();
    }
    repo.session("two").bash("git stash").refused(SHARED);
    main.within(&side).bash("git -C ../repo stash").refused(SHARED);
    for command in [
        "git stash list",
        "git clean -n",
        "git reset",
        "git restore --staged .",
        "git restore b",
        "git restore 'b/*'",
        "git restore a/one.txt",
        "git mv README.md a",
        "git checkout \"$BRANCH\"",
        "git add -A && git commit -m x",
        "git switch -c topic",
        "git -C ../side reset --hard",
    ] {
        main.bash(command).passes();
    }
    repo.write("b/two.txt", "spoilt\n");
    main.sh("git restore -- b/two.txt").ok();
    assert_eq!(repo.read("b/two.txt"), "two\n");
    coder.notify("SubagentStop");
    main.bash("git stash").passes();
}

#[test]
fn a_bounded_main_agent_commits_as_agents_do() {
    let repo = Repo::new();
    let main = repo.main().within(repo.linked_tree());
    main.sh("shepherd gate task-start --task 1.1").ok();
    main.sh("echo 1 > a/one.txt").ok();
    main.bash("make && git restore a/one.txt").refused("run-it-alone");
    let message = "Fix it :) and don't `git push`";
    main.sh(&format!(
        "git add -A && git commit -q -m \"$(cat <<'EOF'\n{message}\nEOF\n)\" && git status"
    ))
    .ok();
    assert_eq!(repo.git(&["log", "-1", "--format=%s", "side"]), message);
}

#[test]
fn git_writes_named_paths_only_within_the_scope() {
    let repo = Repo::new();
    let main = repo.main();
    for (name, file) in [("mine", "a/one.txt"), ("theirs", "b/two.txt")] {
        repo.write(
            repo.tmp().join(name),
            format!("--- a/{file}\n+++ b/{file}\n@@ -1,0 +2 @@\n+x\n"),
        );
    }
    main.sh("shepherd gate task-start --task 1.1").ok();
    for command in [
        "git rm a/one.txt",
        "git mv a/one.txt a/uno",
        "git restore a",
        "cd a && git restore one.txt",
        "git checkout main -- 'a/*.txt'",
        "git apply ../tmp/mine",
        "git restore --staged b/two.txt",
        "git apply --check ../tmp/theirs",
        "git checkout -b topic",
        "git rm --cached b/two.txt",
    ] {
        main.bash(command).passes();
    }
    for command in [
        "git rm b/two.txt",
        "git mv a/one.txt b/one.txt",
        "git mv b/two.txt a/two.txt",
        "git -C b restore two.txt",
        "git checkout b/two.txt",
        "git checkout main -- a b/two.txt",
        "git apply ../tmp/theirs",
        "git restore --source=main README.md",
    ] {
        main.bash(command).refused("path-in-declared-scope");
    }
    for command in [
        "git restore b",
        "git restore '*.txt'",
        "git rm $FILES",
        "cat ../tmp/mine | git apply",
        "git apply ../tmp/none",
        "git restore --pathspec-from-file=list",
        "cd $DIR && git rm x.txt",
        "git apply --directory=b ../tmp/mine",
        "git apply -p0 ../tmp/mine",
    ] {
        main.bash(command).refused("git-paths-unknown");
    }
    main.bash("git reset --hard").asks();
}

#[test]
fn a_hosts_own_agent_with_a_job_of_its_own_only_reads_git() {
    let repo = Repo::new();
    let main = repo.main();
    let narrow = main.spawn("general-purpose", "Scope: a/**");
    let heir = narrow.spawn("fork", "Go on.");
    for agent in [narrow, heir, main.spawn("Explore", "Scope: b/**")] {
        for command in ["git commit -am x", "git reset HEAD~1", "git checkout -b x", "git add ."] {
            agent.bash(command).refused("CODER-GIT-WRITE");
        }
        agent.bash("git merge side").refused("TEAMMATE-GIT-WRITE");
        agent.bash("git log -1").passes();
    }
}

#[test]
fn files_that_are_not_named_one_by_one_are_not_discarded_under_a_writer() {
    let repo = Repo::new();
    let main = repo.main();
    for (name, file) in [("coders", "a/one.txt"), ("free", "b/two.txt")] {
        let patch = format!("--- a/{file}\n+++ b/{file}\n@@ -1,0 +2 @@\n+x\n");
        repo.write(repo.tmp().join(name), patch);
    }
    let sweeps = [
        "git checkout $(git diff --name-only)",
        "git checkout \"$(git diff --name-only)\"",
        "git checkout HEAD $FILES",
        "git checkout $FILES README.md",
        "git checkout a README.md",
        "git diff --name-only | xargs git checkout",
        "git diff --name-only | xargs -I{} git checkout {}",
        "for f in $(git diff --name-only); do git checkout \"$f\"; done",
        "git rm -rf a",
        "git rm -rf $(git diff --name-only)",
        "git diff | git apply -R",
        "git apply --reverse ../tmp/coders",
        "git diff > ../tmp/free && git apply -R ../tmp/free",
    ];
    sweeps.iter().for_each(|command| _ = main.bash(command).passes());
    main.coder("a/**");
    sweeps.iter().for_each(|command| _ = main.bash(command).refused(SHARED));
    for command in [
        "git checkout -b topic \"$BASE\"",
        "git checkout main b/two.txt",
        "git switch $(cat branch)",
        "git rm -rf b",
        "git rm $FILES",
        "git rm -rf --cached $FILES",
        "git apply -R ../tmp/free",
        "git apply ../tmp/coders",
        "cd \"$(mktemp -d)\" && git init && git rm -rf x",
    ] {
        main.bash(command).passes();
    }
}

#[test]
fn a_throwaway_repository_may_be_at_a_computed_path() {
    let repo = Repo::new();
    let coder = repo.main().coder("a/**");
    let commit = "commit -q --allow-empty -m Try";
    for command in [
        format!("TMP=$(mktemp -d); git clone -q . \"$TMP/x\" && git -C \"$TMP/x\" {commit}"),
        format!("d=\"$(mktemp -d)\" && git init -q $d/x && cd $d/x && git {commit}"),
        format!("cd \"$(mktemp -d -t try.XXXX)\" && git init -q && git {commit}"),
        format!("git init -q \"$TMPDIR/y\" && git -C $TMPDIR/y {commit}"),
        format!("git clone -q --depth 1 . {}/z", repo.tmp().display()),
    ] {
        coder.sh(&command).ok();
    }
    for command in [
        "git init",
        "git clone URL a/x",
        "git clone \"$URL\"",
        "git init \"$TMP/x\" && git commit",
        "cd \"$DIR\" && git commit",
        "cd \"$TMPDIR\" && git commit",
        "d=$(mktemp -d); cd \"$d/../repo\" && git commit",
        "d=$(mktemp -d); d=.; cd \"$d\" && git commit",
        "d=$(mktemp -d here.XXXX); cd \"$d\" && git commit",
        "d=$(mktemp -d -p .); cd \"$d\" && git commit",
        "d=$(mktemp -d); git -C \"$d\" push",
    ] {
        coder.bash(command).refused("CODER-GIT-WRITE");
    }
}
