//! A coder runs anything, and only its own changes land.

use super::{ORIGINAL, changed, two_folders};
use crate::cannot_run;
use crate::host::{Job, Rig};

/// The exit code of a command that succeeded, but changed something outside its scope.
const HELD: i32 = 77;

/// Says so if this system has no staged shell.
pub fn can_stage() -> bool {
    if !cfg!(target_os = "linux") {
        cannot_run("the staged shell needs Linux");
    }
    cfg!(target_os = "linux")
}

/// Two coders in one checkout fix a module each and run Cargo at the same time.
pub fn coders_build_and_test_side_by_side(rig: &mut Rig) {
    if can_stage() {
        build_side_by_side(rig, &[]);
    }
}

/// The same where namespaces and mounts are denied, as they are in Docker.
#[cfg(target_os = "linux")]
pub fn coders_are_fenced_in_a_container(rig: &mut Rig) {
    crate::host::limits::deny_as_docker_does();
    rig.sh("unshare --user true").code(1);
    build_side_by_side(rig, rig.driver().container_args());
}

/// The same inside Codex's own sandbox. That needs namespaces to start, so they are denied to all that
/// runs in it, Shepherd included.
#[cfg(target_os = "linux")]
pub fn coders_are_fenced_in_codexs_sandbox_with_no_namespaces(rig: &mut Rig) {
    crate::host::limits::deny_inside_bubblewrap(rig, &crate::codex::Codex::bubblewrap());
    let mut main = rig.start();
    main.shell("unshare --user true").code(1).has("Operation not permitted");
    main.shell("touch .git/closed").code(1).has("Read-only file system");
    main.finish();
    build_side_by_side(rig, &[]);
}

/// A process can be under only one seccomp listener, so under another's there is no fence.
#[cfg(target_os = "linux")]
pub fn under_another_listener_the_next_mode_takes_over(rig: &mut Rig) {
    let _listener = crate::host::limits::listen();
    let mut main = two_folders(rig).start();
    let mut coder = main.dispatch(Job::coder("a/**"));
    let both = coder.shell("sed -i s/original/new/ a/file.txt b/file.txt");
    both.code(HELD).has("staged, not fenced").has("another program answering");
    main.join([coder]);
    main.finish();
    assert_eq!(changed(rig), ["a/file.txt"]);
}

fn build_side_by_side(rig: &Rig, host_args: &[&str]) {
    let module = "pub fn value() -> u8 { 0 }\n#[test]\nfn is_one() { assert_eq!(value(), 1); }\n";
    rig.add_rust()
        .write(
            "Cargo.toml",
            "[package]\nname = \"demo\"\nedition = \"2021\"\n[lib]\ndoctest = false\n",
        )
        .write(".gitignore", "/target\n")
        .write("src/lib.rs", "pub mod left;\npub mod right;\n")
        .write("src/left.rs", module)
        .write("src/right.rs", module);
    rig.sh("cargo generate-lockfile --offline").ok();
    let mut main = rig.init().start_in("", host_args);
    let [mut left, mut right] =
        main.dispatch_all([Job::coder("src/left.rs"), Job::coder("src/right.rs")]);

    left.shell("cargo test --offline left").code(101).has("1 failed");
    left.shell("sed -i 's/{ 0 }/{ 1 }/' src/left.rs").ok();
    right.edit("src/right.rs", "pub fn value() -> u8 { 0 }", "pub fn value() -> u8 { 1 }").ok();
    left.write("src/right.rs", "").failed("src/right.rs");
    let tricks =
        "sed -i d src/left.rs; : > src/left.rs; rm src/left.rs; mv src/right.rs src/left.rs";
    right.shell(tricks).failed("refused a write to src/left.rs");
    // Neither command can end before the other has begun.
    let together = |me: &str, other: &str| {
        let flags = rig.tmp();
        let flags = flags.display();
        format!(
            "touch {flags}/{me}; until test -e {flags}/{other}; do sleep 0.1; done; \
             cargo test --offline {me}"
        )
    };
    left.begin_shell(&together("left", "right"));
    right.begin_shell(&together("right", "left"));
    left.result().ok().has("1 passed").lacks("audited");
    right.result().ok().has("1 passed").lacks("audited");
    main.join([left, right]);
    main.finish();

    assert_eq!(changed(rig), ["src/left.rs", "src/right.rs"]);
    rig.sh("cargo test --offline").ok().has("2 passed").lacks("Compiling");
    rig.shepherd(&["log", "--json"]).ok().has("\"fenced\"").lacks("\"staged\"");
}

/// `sed -i`, a heredoc and Python meet the same scope as the edit tool, and a script cannot commit.
pub fn shell_tricks_land_in_scope_only(rig: &mut Rig) {
    if !can_stage() {
        return;
    }
    let tricks = |file: &str| {
        [
            format!("sed -i s/original/sed/ {file}"),
            format!("cat >> {file} <<'EOF'\nit's $here\nEOF"),
            format!("python3 -c \"open('{file}', 'a').write('python\\n')\""),
        ]
    };
    rig.script("ship.sh", "#!/bin/sh\ngit commit --allow-empty -m hidden\n");
    let mut main = two_folders(rig).start();
    let head = rig.git(&["rev-parse", "HEAD"]);
    let [mut a, mut b] = main.dispatch_all([Job::coder("a/**"), Job::coder("b/**")]);

    for trick in tricks("b/file.txt") {
        a.shell(&trick).failed("refused a write to b/");
    }
    assert_eq!(rig.read("b/file.txt"), ORIGINAL);
    for (mine, theirs) in tricks("a/file.txt").iter().zip(tricks("b/file.txt")) {
        a.shell(mine).ok();
        b.shell(&theirs).ok();
    }
    b.shell("python3 -c \"[open(f, 'w') for f in ('b/top', 'top')]\"").code(HELD).has("top");
    a.shell("./ship.sh").failed("Read-only file system");
    a.shell("cd a && pwd && exit 5").code(5).has("/repo/a");
    main.shell("echo main > README.md").ok();
    main.join([a, b]);
    main.finish();

    assert_eq!(changed(rig), ["README.md", "a/file.txt", "b/file.txt", "b/top"]);
    for file in ["a/file.txt", "b/file.txt"] {
        assert_eq!(rig.read(file), "sed\nit's $here\npython\n");
    }
    assert_eq!(rig.git(&["rev-parse", "HEAD"]), head);
    rig.shepherd(&["held", "list"]).ok().has("top");
}

/// In the audited mode a stray change stays in place, and the agent hears of it at once.
pub fn an_audited_stray_change_is_reported_at_once(rig: &mut Rig) {
    two_folders(rig).write(".shepherd/shepherd.toml", "[shell]\nmode = \"audited\"\n");
    let mut main = rig.start();
    let mut coder = main.dispatch(Job::coder("a/**"));
    coder.shell("sed -i s/original/mine/ a/file.txt").ok();
    let stray = coder.shell("python3 -c \"open('b/file.txt', 'w').write('stray')\"");
    stray.code(HELD).has("b/file.txt").has("could not hold back");
    main.join([coder]);
    main.finish();
    assert_eq!([rig.read("a/file.txt"), rig.read("b/file.txt")], ["mine\n", "stray"]);
}
