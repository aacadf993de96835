//! The repository's pre-commit and commit-msg hooks, before a lane's commit.

use shepherd_testkit::Sandbox;

use crate::prepared::{finish_a_file, project, root};
use crate::words::{LEFT, ONE_LANE, ONE_TASK};

fn hooked(plan: &str, hook: &str, script: &str) -> Sandbox {
    let sandbox = project(plan, "");
    sandbox.script(format!(".git/hooks/{hook}"), &format!("#!/bin/sh\n{script}\n"));
    sandbox
}

#[test]
fn a_hook_sees_only_the_finished_work_and_a_coder_mends_what_it_refuses() {
    let script = "echo $(git diff --cached --name-only) / $(git diff --name-only) >> ~/log
                  unset GIT_DIR; git branch made-by-the-hook || exit
                  ! git diff --cached | grep '^+.*TODO'";
    let sandbox = hooked(ONE_LANE, "pre-commit", script);
    let rest = root(&sandbox).lead(&|brief| match brief {
        _ if brief.contains("+done TODO") => "echo done > a.txt".into(),
        _ if brief.contains("#1.1") => "echo done TODO > a.txt".into(),
        _ => finish_a_file(brief),
    });
    assert_eq!(rest.closed().writers.len(), 3);
    assert_eq!(sandbox.read(sandbox.home().join("log")), "a.txt /\na.txt /\nb.txt /\n");
    sandbox.sh("git log -p main").ok().lacks("+done TODO");
    assert_eq!(sandbox.git(&["branch", "--list", "made-*"]), "");
}

#[test]
fn a_hook_may_format_the_commits_files_and_add_to_its_message() {
    let script = "grep -q tidy a.txt || { echo tidy >> a.txt; exit 1; }";
    let sandbox = hooked(ONE_TASK, "pre-commit", script);
    sandbox.script(".git/hooks/commit-msg", "#!/bin/sh\necho 'Change-Id: I1' >> \"$1\"\n");
    root(&sandbox).lead(&finish_a_file).closed();
    assert_eq!(sandbox.read("a.txt"), "done\ntidy\n");
    sandbox.sh("git log -1 -- a.txt").ok().has("Finish a").has("Change-Id: I1");
}

#[test]
fn what_no_coder_mends_goes_to_the_user() {
    let sandbox = hooked(ONE_TASK, "pre-commit", "echo never; exit 1");
    let root = root(&sandbox);
    let rest = root.lead(&|_| "echo done > a.txt".into()).asks(&["never", "nothing to change"]);
    assert_eq!(rest.writers.len(), 2);
    root.sh("shepherd lane commit left").code(3).has("[commit-hook]");

    sandbox.remove(".git/hooks/pre-commit");
    sandbox.script(".git/hooks/commit-msg", "#!/bin/sh\ngrep -q '^feat: ' \"$1\"\n");
    root.lead(&finish_a_file).asks(&["commit-msg", "lane commit left --message"]);
    root.sh("shepherd lane commit left --message 'feat: finish a'").ok();
    root.lead(&finish_a_file).closed();
    assert_eq!(sandbox.git(&["log", "-1", "--format=%s", "--", "a.txt"]), "feat: finish a");
}

#[test]
fn a_commit_that_may_have_left_its_sandbox_runs_no_hook() {
    let sandbox = hooked(ONE_TASK, "pre-commit", "touch ~/ran; test -e ~/mended");
    root(&sandbox).lead(&|_| "echo done > a.txt".into()).asks(&["pre-commit"]);
    let (ran, mended) = (sandbox.home().join("ran"), sandbox.home().join("mended"));
    sandbox.remove(&ran).write(mended, "");
    let commit = || sandbox.shepherd(&["lane", "commit", "left"]).env("CODEX_THREAD_ID", "1");
    commit().code(3).has("shepherd lane prepare left");
    assert!(!sandbox.exists(&ran));
    sandbox.shepherd(&["run", "next"]).ok().has("Run: shepherd lane prepare left");
    sandbox.shepherd(&["lane", "prepare"]).ok().has("pass pre-commit");
    sandbox.remove(&ran);
    commit().ok();
    assert!(!sandbox.exists(&ran));
    assert_eq!(sandbox.git(&["-C", LEFT, "show", "HEAD:a.txt"]), "done");
}
