//! The shell's behaviour that Linux and macOS share. The workflow runs these on both.
#![cfg(test)]

use shepherd_testkit::{Cmd, Sandbox};

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new(env!("CARGO_BIN_EXE_shepherd"));
    for file in ["mine/a", "mine/b", "theirs/a", "top", ".env"] {
        sandbox.write(file, "old\n");
    }
    sandbox.write(".gitignore", "target/\n*.log\n.env\n.claude/\n").commit("Add files");
    sandbox
}

/// Runs a script whose text Shepherd cannot see, as with `make`.
fn unseen(sandbox: &Sandbox, mode: &str, scope: &str, script: &str) -> Cmd {
    let exec = sandbox.shepherd(&["exec", "--mode", mode, "--scope"]).args(scope.split(' '));
    exec.args(["--", "sh", "-c", "sh -c \"$SCRIPT\""]).env("SCRIPT", script)
}

fn apply_last_set(sandbox: &Sandbox) {
    let sets = sandbox.shepherd(&["held", "list", "--json"]).json();
    let id = sets.as_array().unwrap().last().unwrap()["id"].as_str().unwrap();
    sandbox.shepherd(&["held", "apply", id]).ok();
}

#[test]
fn a_fenced_command_edits_its_own_files_and_fills_caches() {
    let s = sandbox();
    let script = "sed -i.bak s/old/new/ mine/a && rm mine/a.bak && mkdir -p target/x && : > target/x/out \
        && echo x > run.log && git status -s > /dev/null";
    unseen(&s, "fenced", "mine/a", script).ok();
    assert_eq!(s.git(&["status", "--porcelain"]).trim(), "M mine/a");
}

#[test]
fn a_fenced_command_changes_no_other_file() {
    let s = sandbox();
    for script in [
        "echo x > top",
        "echo x >> mine/b",
        "echo x > .env",
        "rm theirs/a",
        "mv theirs moved",
        "mv -f mine/a top",
        "chmod +x top",
        "git commit -q --allow-empty -m Hidden",
    ] {
        let exec = unseen(&s, "fenced", "mine/a", script).into_command().output().unwrap();
        // Status 3 would mean that there is no fence here.
        assert!(!matches!(exec.status.code(), Some(0 | 3)), "{script}: {exec:?}");
        assert_eq!(
            (s.git(&["status", "--porcelain"]), s.read(".env")),
            (String::new(), "old\n".into()),
            "{script}"
        );
    }
    assert_eq!(s.git(&["log", "-1", "--format=%s"]), "Add files");
    unseen(&s, "fenced", "mine/a", "echo x > stray").code(77).stderr_has("stray");
}

#[test]
fn an_audit_does_not_blame_a_command_for_the_hosts_settings_or_finders_files() {
    let s = sandbox();
    let allow = r#"echo '{"permissions":{"allow":["Bash(ls)"]}}' > .claude/settings.local.json"#;
    unseen(&s, "audited", "mine", &format!("mkdir .claude; {allow}; : > theirs/.DS_Store"))
        .ok()
        .silent();
    let disable = r#"echo '{"disableAllHooks":true}' > .claude/settings.local.json"#;
    unseen(&s, "audited", "mine", disable).code(77).stderr_has("settings.local.json");
    s.remove(".claude/settings.local.json");
    s.shepherd(&["exec", "--mode", "audited", "--", "sh", "-c", allow]).code(77);
}

#[test]
fn an_audit_does_not_blame_a_command_for_a_siblings_temp_file() {
    let s = sandbox();
    let wait = |name: &str| {
        format!(
            "i=0; until [ -e $TMPDIR/{name} ] || [ $i = 6000 ]; do i=$((i+1)); sleep 0.01; done"
        )
    };
    // The sibling has one temp file when the command starts, and another when it ends.
    let sibling = format!(
        ": > theirs/Xk3v9Qa1; : > $TMPDIR/ready; {}; mv theirs/Xk3v9Qa1 theirs/sedAb12Cd; : > $TMPDIR/moved; {}; mv theirs/sedAb12Cd theirs/a",
        wait("started"),
        wait("ended")
    );
    std::thread::scope(|scope| {
        let sibling = unseen(&s, "audited", "theirs/a", &sibling);
        scope.spawn(|| sibling.ok());
        s.sh(&wait("ready")).ok();
        let run =
            unseen(&s, "audited", "mine", &format!(": > $TMPDIR/started; {}", wait("moved"))).run();
        s.write(s.tmp().join("ended"), "");
        assert_eq!(run.silent().code, Some(0));
    });
    unseen(&s, "audited", "mine", ": > theirs/sedAb12Cd").code(77);
}

#[test]
fn an_audit_sees_what_git_is_told_to_overlook() {
    let s = sandbox();
    s.git(&["update-index", "--skip-worktree", "top"]);
    s.git(&["update-index", "--assume-unchanged", "theirs/a"]);
    s.write(".claude/agents/coder.md", "Keep to the job.");
    unseen(&s, "audited", "mine", "true").ok().silent();
    let run =
        unseen(&s, "audited", "mine", "echo x | tee top .claude/agents/coder.md; rm theirs/a")
            .code(77);
    run.stderr_has("  top\n").stderr_has("  theirs/a\n").stderr_has("coder.md");
}

#[test]
fn an_audits_findings_can_be_undone() {
    let s = sandbox();
    s.write("top", "not committed\n").write("notes", "untracked\n").write("run.log", "ignored\n");
    let before = s.git(&["status", "--porcelain"]);
    let script = "echo x | tee top new .env mine/a; rm -r notes theirs; : > .gitignore";
    unseen(&s, "audited", "mine", script).code(77).stderr_has("shepherd held apply");
    apply_last_set(&s);
    let kept = ["top", "notes", "theirs/a", ".env", "run.log", "mine/a"].map(|file| s.read(file));
    assert_eq!(kept, ["not committed\n", "untracked\n", "old\n", "old\n", "ignored\n", "x\n"]);
    s.write("mine/a", "old\n");
    assert_eq!(s.git(&["status", "--porcelain"]), before);
}

#[test]
fn where_the_file_system_folds_names_so_do_scopes_and_protect() {
    let s = sandbox();
    let is_folding = s.exists(".GIT");
    let stray = ["sh", "-c", "mkdir -p src/Gen; echo x | tee .ENV.local src/Gen/x"];
    let exec = || {
        s.shepherd(&["exec", "--mode", "audited", "--scope", "**", "!src/gen", "--"]).args(stray)
    };
    if !is_folding {
        exec().ok();
        // This is the sign that Shepherd goes by.
        s.write(".git/info/exclude", ".GIT\n").sh("rm -r src .ENV.local; ln -s .git .GIT").ok();
    }
    exec().code(77).stderr_has(".ENV.local").stderr_has("src/Gen/x");
}
