//! Each driver against its bare host. Without Shepherd, all that the scenarios see refused works.
#![cfg(test)]

use shepherd_testkit::claude::Claude;
use shepherd_testkit::codex::Codex;
use shepherd_testkit::host::{self, Job, Rig, Role};

/// No test here runs Shepherd.
const NO_BINARY: &str = "/bin/false";

fn every_step(rig: &mut Rig) {
    let mut main = rig.start();
    main.write("a/one.txt", "old\n").ok();
    main.edit("a/one.txt", "old", "new").ok();
    assert!(!main.edit("a/one.txt", "absent", "new").succeeded);
    main.shell("cat a/one.txt; exit 7").code(7).has("new");
    if cfg!(target_os = "linux") {
        assert_eq!(rig.sh("grep -c : /proc/net/dev").ok().stdout, "1\n");
    }

    let job = Job::new(Role::General);
    let [mut a, mut b] = main.dispatch_all([job.clone(), job.clone()]);
    a.begin_shell("until test -e go; do sleep 0.1; done; echo released");
    b.write("go", "now\n").ok();
    a.result().ok().has("released");
    let mut nested = b.dispatch(job.clone());
    nested.write("a/one.txt", "nested\n").ok();
    b.join([nested]);
    let stopped = main.join([a, b]);

    let mut again = main.resume(&stopped[0]).unwrap();
    again.sees("released");
    again.shell("echo resumed >> a/one.txt").ok();
    main.join([again]);
    let explorer = main.dispatch(Job::new(Role::Explorer).foreground());
    main.join([explorer]);
    main.dispatch_refused(Job::new(Role::Named("nobody"))).failed("nobody");

    main.compact();
    assert!(!main.request().has("exit 7"));
    main.shell("echo before the break").ok();
    main.finish();
    assert_eq!(rig.read("a/one.txt"), "nested\nresumed\n");

    let resumed = rig.resume();
    resumed.sees("before the break");
    resumed.kill();
}

#[test]
fn claude() {
    host::run(NO_BINARY, Claude, every_step);
}

#[test]
fn codex_v1() {
    host::run(NO_BINARY, Codex::V1, every_step);
}

/// When this fails, run Codex in its sandbox in `fence_scenarios!` too, and rewrite `docs/hosts.md`.
#[test]
#[cfg(target_os = "linux")]
fn codexs_sandbox_cannot_start_where_namespaces_are_denied() {
    host::run(NO_BINARY, Codex::V2, |rig| {
        host::limits::deny_as_docker_does();
        for args in [&[][..], &["--enable", "use_legacy_landlock"]] {
            let mut main = rig.start_in("", args);
            assert!(!main.shell("touch ran").succeeded);
            main.finish();
            assert!(!rig.exists("ran"));
        }
    });
}

#[test]
fn codex_v2() {
    host::run(NO_BINARY, Codex::V2, every_step);
}
