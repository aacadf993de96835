//! The fence under the limits of containers and of hosts' sandboxes.

use std::fs;

use rustix::thread::{CapabilitySet, capabilities, set_capabilities};
use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};
use shepherd_sandbox::{Launch, RunError};

use crate::tree::Tree;

/// Runs `test` on a thread, and so in processes, to which `calls` are denied.
fn without(calls: &[libc::c_long], test: impl FnOnce() + Send) {
    let rules = calls.iter().map(|call| (*call, Vec::new())).collect();
    let (denied, arch) = (SeccompAction::Errno(libc::EPERM as u32), std::env::consts::ARCH);
    let filter = SeccompFilter::new(rules, SeccompAction::Allow, denied, arch.try_into().unwrap());
    let program = BpfProgram::try_from(filter.unwrap()).unwrap();
    std::thread::scope(|scope| {
        scope.spawn(|| {
            let mut sets = capabilities(None).unwrap();
            sets.effective -= CapabilitySet::SYS_PTRACE;
            sets.permitted -= CapabilitySet::SYS_PTRACE;
            set_capabilities(None, sets).unwrap();
            seccompiler::apply_filter(&program).unwrap();
            test();
        });
    });
}

const DOCKER: [libc::c_long; 4] =
    [libc::SYS_unshare, libc::SYS_mount, libc::SYS_setns, libc::SYS_pidfd_getfd];

#[test]
fn it_works_with_what_docker_and_codex_deny() {
    let codex = [libc::SYS_ptrace, libc::SYS_process_vm_readv, libc::SYS_sendmsg, libc::SYS_sendto];
    for calls in [&DOCKER[..], &[DOCKER, codex].concat(), &[libc::SYS_openat2]] {
        without(calls, || {
            let script = "sed -i s/a/A/ src/a.rs; echo 1 > Cargo.lock; echo x > lib/a.txt";
            Tree::new().expect("src", script, "1 src/a.rs=A refused:lib/a.txt held:Cargo.lock=1");
        });
    }
}

fn assert_unavailable(expected: &str) {
    let tree = Tree::new();
    let (_, ran) = tree.start("src", &tree.launch("touch ../ran"));
    assert!(matches!(&ran, Err(RunError::Unavailable(it)) if it.contains(expected)), "{ran:?}");
    assert!(!tree.outside.join("ran").exists());
}

#[test]
fn where_it_cannot_work_the_command_is_not_started() {
    for (calls, cause) in [
        (&[libc::SYS_seccomp][..], "cannot install a seccomp filter"),
        (&[libc::SYS_close_range], "Linux 5.14"),
        (&[libc::SYS_ioctl], "Linux 5.14"),
        (&[libc::SYS_process_vm_readv, libc::SYS_pread64], "read its own child's memory"),
    ] {
        without(calls, || assert_unavailable(cause));
    }
}

#[test]
fn under_another_listener_the_command_is_not_started() {
    if std::env::var_os("INSIDE_A_FENCE").is_some() {
        return assert_unavailable("another program answering");
    }
    let tree = Tree::new();
    let name = "places::under_another_listener_the_command_is_not_started";
    let launch = Launch {
        program: std::env::current_exe().unwrap().into(),
        args: vec!["--exact".into(), name.into()],
        env: vec![("INSIDE_A_FENCE".into(), "1".into())],
        ..tree.launch("")
    };
    let output = String::from_utf8(tree.start("src", &launch).1.unwrap().exit.tail).unwrap();
    assert!(output.contains("ok. 1 passed"), "{output}");
}

#[test]
fn a_process_that_cannot_be_read_goes_on_once_the_judge_is_ready_to_audit() {
    without(&DOCKER, || {
        let (tree, prctl, dumpable) = (Tree::new(), libc::SYS_prctl, libc::PR_SET_DUMPABLE);
        let script = format!(
            "perl -e 'syscall({prctl}, {dumpable}, 0); open F, q(>), q(lib/a.txt); print F 1'; \
             echo 2 > lib/z.txt"
        );
        tree.expect("src", &script, "1 lib/a.txt=1 refused:lib/z.txt unread:perl");
        assert_eq!(fs::read_to_string(tree.outside.join("snapshot")).unwrap(), "a\n");
    });
}
