//! The audited mode.

use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};
use shepherd_testkit::Cmd;

use crate::machine::{Layout, Machine, Who};

/// `shepherd`, in a user namespace of its own within which no other can be made.
fn without_namespaces(m: &Machine, args: &[&str]) -> Cmd {
    let script = "echo 0 > /proc/sys/user/max_user_namespaces; exec shepherd \"$@\"";
    m.run(&["unshare", "--map-root-user", "sh", "-ec", script, "sh"]).args(args)
}

/// Runs `test` on a thread, and so in processes, in which no fence can be set up.
fn without_seccomp(test: impl FnOnce() + Send) {
    let (rules, denied) = ([(libc::SYS_seccomp, Vec::new())].into(), SeccompAction::Errno(1));
    let arch = std::env::consts::ARCH.try_into().unwrap();
    let filter = SeccompFilter::new(rules, SeccompAction::Allow, denied, arch).unwrap();
    std::thread::scope(|scope| {
        scope.spawn(|| {
            seccompiler::apply_filter(&BpfProgram::try_from(filter).unwrap()).unwrap();
            test();
        });
    });
}

fn audited(m: &Machine, scope: &str, script: &str) -> Cmd {
    m.run(&["shepherd", "exec", "--mode", "audited", "--scope", scope, "--", "bash", "-ec", script])
}

/// The paths that a run names on standard error.
fn named(stderr: &str) -> Vec<&str> {
    stderr
        .lines()
        .filter_map(|line| line.strip_prefix("  "))
        .filter(|line| !line.starts_with(' '))
        .collect()
}

#[test]
fn it_takes_over_says_so_and_reports_what_staging_would_have_held() {
    let script = "echo x | tee mine/a dirty run.log .env 'new café'; rm theirs/a; chmod +x top; ln -s top link
        touch mine/b untouched; sed -i s/absent// untouched; mkdir -p target; : > target/out";
    let test = |who| {
        let m = Machine::new(who, Layout::Plain).with_files();
        m.write("dirty", "before").write("untouched", "before");
        let staged = m.exec("mine/a", script).code(77);
        let run =
            without_namespaces(&m, &["exec", "--scope", "mine/a", "--", "bash", "-ec", script])
                .code(77);
        run.stderr_has("audited, not staged").stderr_has("shepherd doctor");
        assert_eq!(named(&run.stderr), [".env", "dirty", "link", "new café", "theirs/a", "top"]);
        assert_eq!(named(&run.stderr), named(&staged.stderr));
        assert_eq!(m.read("dirty"), "x\n");
    };
    without_seccomp(|| [Who::Root, Who::User].into_iter().for_each(test));
}

#[test]
fn with_no_namespaces_exec_is_fenced_and_says_so() {
    let m = Machine::plain();
    without_namespaces(&m, &["exec", "--", "rm", "top"]).code(1).stderr_has("fenced, not staged");
    assert!(m.exists("top"));
}

#[test]
fn insisting_on_staging_refuses_instead() {
    let m = Machine::plain();
    without_namespaces(&m, &["exec", "--mode", "staged", "--", "touch", "new"])
        .code(3)
        .stderr_has("staging-required");
    m.write(".shepherd/shepherd.toml", "[shell]\nmode = \"staged\"\n");
    without_namespaces(&m, &["exec", "--", "touch", "new"]).code(3);
    assert!(!m.exists("new"));
}

#[test]
fn doctor_prints_the_fix() {
    let m = Machine::plain();
    m.run(&["shepherd", "init", "--harness", "claude"]).ok();
    without_namespaces(&m, &["doctor"]).run().has("fenced").lacks("apparmor_parser");
    without_seccomp(|| {
        m.run(&["shepherd", "doctor"]).run().has("staged").lacks("apparmor_parser");
        let run = without_namespaces(&m, &["doctor"]).run();
        run.has("audited").has("seccomp").has("max_user_namespaces").has("apparmor_parser");
    });
}

#[test]
fn audit_only_commands_get_the_live_tree() {
    let m = Machine::plain();
    m.write(".shepherd/shepherd.toml", "[shell]\naudit_only = [\"touch live\"]\n");
    m.exec("", "touch staged").code(77);
    m.exec("", "touch live").code(77);
    assert_eq!((m.exists("staged"), m.exists("live")), (false, true));
}

#[test]
fn a_hidden_commit_and_changes_to_git_are_found() {
    let m = Machine::plain();
    let run = audited(
        &m,
        "mine",
        "echo x | tee mine/a top; git commit -qam hidden; : > .git/hooks/pre-push",
    )
    .code(77);
    assert_eq!(named(&run.stderr), [".git/hooks/pre-push", "top", "refs/heads/main"]);
}

#[test]
fn undoing_a_finding_is_not_another_but_discarding_someones_work_is() {
    let m = Machine::plain();
    audited(&m, "mine", "echo x | tee top new").code(77);
    audited(&m, "mine", "echo old > top; rm new").ok().silent();
    m.write("theirs/a", "a person's work");
    audited(&m, "mine", "echo old > theirs/a").code(77);
}

#[test]
fn a_concurrent_commands_changes_are_its_own_whichever_ends_first() {
    let m = Machine::plain();
    let script = format!(
        "{}; echo x > mine/a; : > $TMPDIR/written; until [ -e $TMPDIR/done ]; do sleep 0.01; done",
        m.pause("started")
    );
    let mut slow = audited(&m, "mine", &script).into_command().spawn().unwrap();
    m.await_pause("started");
    audited(
        &m,
        "theirs",
        "echo x > theirs/a; : > $TMPDIR/go; until [ -e $TMPDIR/written ]; do sleep 0.01; done",
    )
    .ok()
    .silent();
    m.write(m.tmp().join("done"), "");
    assert!(slow.wait().unwrap().success());
}

#[test]
fn an_audit_only_command_unstages_nothing_beside_it() {
    let m = Machine::plain();
    m.write(".shepherd/shepherd.toml", "[shell]\naudit_only = [\"touch live\"]\n");
    for script in [
        "touch live; echo x > top",
        "touch live > top",
        "touch live >& top",
        "touch live; echo x | tee -a run.log top",
        "{ touch live; } > top",
    ] {
        m.exec("", script).code(77).stderr_has("audit_only");
        assert_eq!((m.exists("live"), m.read("top")), (false, "old\n".into()));
    }
    m.exec("", "export PORT=1; cd mine && touch live > run.log 2> $TMPDIR/x | tee -a b.log")
        .code(77);
    assert!(m.exists("mine/live"));
}

#[test]
fn putting_back_what_a_finding_replaced_is_no_finding() {
    let m = Machine::plain();
    m.write("top", "a person's work\n").write(".env", "secret\n");
    audited(&m, "mine", "echo x | tee top .env .git/hooks/pre-push; git tag v1").code(77);
    audited(&m, "mine", "echo y > top").code(77);
    let undo = "echo \"a person's work\" > top; echo secret > .env; rm .git/hooks/pre-push";
    audited(&m, "mine", &format!("{undo}; git tag -d v1 > /dev/null")).ok().silent();
    audited(&m, "mine", "echo old > top").code(77);
    m.run(&["shepherd", "accept"]).ok().stdout_has("No task is started");
}

#[test]
fn a_submodule_is_judged_file_by_file() {
    let m = Machine::plain();
    m.write("sub/mine/a", "old\n").write("sub/theirs", "old\n");
    m.sh("cd sub && git init -q && git add . && git commit -qm Start && cd .. && git add sub").ok();
    audited(&m, "sub/mine", "echo x > sub/mine/a").ok().silent();
    let run = audited(&m, "sub/mine", "echo y | tee sub/mine/a sub/theirs sub/new").code(77);
    assert_eq!(named(&run.stderr), ["sub/new", "sub/theirs"]);
    let run = audited(&m, "sub/mine", "git -C sub commit -qam hidden").code(77);
    assert_eq!(named(&run.stderr), ["sub"]);
}
