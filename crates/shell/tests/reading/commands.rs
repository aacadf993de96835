//! The details of each command.

use shepherd_shell::{Command, GitCall, Worktree, read};

fn last(text: &str) -> Command {
    read(text).commands.pop().unwrap()
}

fn call(text: &str) -> GitCall {
    last(text).git_call.unwrap()
}

fn strings(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|text| (*text).to_owned()).collect()
}

#[test]
fn words_are_unquoted_and_wrappers_are_seen_through() {
    let reading = read(r#"timeout 5 sh -c 'shepherd task "a b"\ c $id "" *.rs'"#);
    let [command] = reading.commands.as_slice() else { panic!("{reading:?}") };
    let words: Vec<_> = command.words.iter().map(Option::as_deref).collect();
    assert_eq!(words, [Some("shepherd"), Some("task"), Some("a b c"), None, Some(""), None]);
    assert!(command.plain && !command.read_only);
}

#[test]
fn a_commit_with_a_heredoc_message_is_plain_beside_a_reader() {
    let reading = read("git commit -m \"$(cat <<'EOF'\nFix a) and `b`\nEOF\n)\" 2>&1 | tail -3");
    let facts: Vec<_> =
        reading.commands.iter().map(|command| (command.read_only, command.plain)).collect();
    assert_eq!(facts, [(true, true), (false, true), (true, true)]);
}

#[test]
fn plain_means_that_the_words_decide() {
    for text in [
        "GIT_AUTHOR_NAME=a git -c user.name=a commit",
        "GIT_EDITOR=true git rebase --continue",
        "target/shepherd run",
    ] {
        assert!(last(text).plain, "{text}");
    }
    for text in [
        "git commit > log",
        "GIT_DIR=a git commit",
        "GIT_EDITOR=./x git commit",
        "git -c core.hooksPath=a commit",
        "git --work-tree=a checkout .",
        "git rebase -x make main",
        "git push --receive-pack=./x",
        "./git commit",
        "sudo git commit",
        "env -u SHEPHERD_AGENT shepherd accept",
        "PATH=.; shepherd accept",
        "git() { ls; }; git commit",
    ] {
        assert!(!last(text).plain, "{text}");
    }
}

#[test]
fn the_folder_follows_cd() {
    for (text, dir) in [
        ("git add .", Some("")),
        ("cd a/b && cd ../c && git -C ./d add .", Some("a/c/d")),
        ("cd a; cd /b/; git add .", Some("/b")),
        ("cd a || exit; git add .", Some("a")),
        ("cd a && ls; git add .", Some("a")),
        ("(cd a); echo $(cd b); cd c | cat; cd d & bash -c 'cd e'; git add .", Some("")),
        ("eval cd a; command cd b; env -C c git add .", Some("a/b/c")),
        ("git -C a -C ../b add .", Some("a/../b")),
        ("cd a || git add .", None),
        ("cd a || cd b; git add .", None),
        ("test -d a && cd a; git add .", None),
        ("if true; then cd a; fi; git add .", None),
        ("cd \"$a\" && git add .", None),
        ("cd; git add .", None),
        ("cd -; git add .", None),
        ("up() { cd ..; }; up; git add .", None),
        ("git --git-dir=a add .", None),
        ("find . -execdir git add {} +", None),
    ] {
        assert_eq!(last(text).dir.as_deref(), dir, "{text}");
    }
    assert_eq!(read("for a in b c; do git add .; cd d; done").commands[0].dir, None);
}

#[test]
fn each_verb_says_what_it_does_to_the_work_tree() {
    let paths = |paths| Worktree::Paths(strings(paths));
    for (expected, texts) in [
        (
            Worktree::Untouched,
            "add .|commit -a|restore --staged a|rm --cached a|reset --soft HEAD~|stash drop|apply \
             --cached p",
        ),
        (
            Worktree::Follows,
            "switch a|checkout -b a b|checkout v1.2.0|merge a|revert HEAD|reset --keep a",
        ),
        (
            paths(&["a"]),
            "rm -rf a|restore -s HEAD a|restore -SW a|checkout main -- a|checkout main a|checkout \
             --ours a",
        ),
        (paths(&["src/a.rs"]), "checkout src/a.rs"),
        (paths(&["a", "b"]), "mv a b"),
        (Worktree::Patches(strings(&["p"])), "apply --3way p"),
        (
            Worktree::Untold,
            "rm $a|rm *.rs|rm :/a|restore --pathspec-from-file=a|apply|apply -|apply -p2 \
             p|checkout $a|reset $a",
        ),
        (
            Worktree::Rewrites,
            "stash|stash pop|reset --hard|checkout .|checkout -- ./|checkout -f a|restore \
             :/|clean -fd|switch -f a",
        ),
    ] {
        for text in texts.split('|') {
            assert_eq!(call(&format!("git {text}")).worktree, expected, "{text}");
        }
    }
    assert_eq!(call("git checkout src").ref_or_path.as_deref(), Some("src"));
}

#[test]
fn a_command_stays_on_its_branch_unless_it_can_touch_another() {
    for text in "add .|commit -m a|fetch origin main|push|push -u origin HEAD|rm a|reset|reset -- \
        a|checkout -- a"
        .split('|')
    {
        assert!(call(&format!("git {text}")).stays_on_branch, "{text}");
    }
    let leaves = "push --force origin main|push --force-with-lease|push origin +a|push origin \
        :a|push -d origin a|push --all|push --tags|push origin $a|fetch origin a:b|checkout \
        other-lane|switch a|branch -D a|reset --hard HEAD~|tag a|stash";
    for text in leaves.split('|') {
        assert!(!call(&format!("git {text}")).stays_on_branch, "{text}");
    }
    assert_eq!(call("git push -o ci origin HEAD:refs/heads/a b:c").pushes, ["a", "b", "c"]);
}
