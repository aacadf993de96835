//! The limits that users' machines put on a host. Each lasts for the calling thread's life, and holds
//! for every process that the thread starts.

use std::os::fd::{FromRawFd, OwnedFd};
use std::path::Path;

use seccompiler::SeccompCmpArgLen::Qword;
use seccompiler::SeccompCmpOp::MaskedEq;
use seccompiler::{BpfProgram, SeccompAction, SeccompCondition, SeccompFilter, SeccompRule};

use crate::Sandbox;

/// Denies namespaces, mounts and `pidfd_getfd`, as Docker's default seccomp profile does.
pub fn deny_as_docker_does() {
    for program in docker_filters() {
        seccompiler::apply_filter(&program).expect("the kernel has seccomp");
    }
}

/// Puts a `bwrap` on `PATH` that makes a sandbox as `real` does, and then denies in it what Docker
/// does. On Ubuntu 24.04 too, `bwrap` may make namespaces and what it starts may not.
pub fn deny_inside_bubblewrap(sandbox: &Sandbox, real: &Path) {
    let (mut files, mut options) = (String::new(), String::new());
    for (program, descriptor) in docker_filters().iter().zip(200..) {
        let bytes = program.iter().flat_map(|step| {
            [&step.code.to_ne_bytes()[..], &[step.jt, step.jf], &step.k.to_ne_bytes()].concat()
        });
        let file = sandbox.root().join(format!("filter-{descriptor}"));
        sandbox.write(&file, bytes.collect::<Vec<_>>());
        files += &format!(" {descriptor}<'{}'", file.display());
        options += &format!(" --add-seccomp-fd {descriptor}");
    }
    let script = format!("#!/bin/bash\nexec '{}'{options} \"$@\"{files}\n", real.display());
    sandbox.script(sandbox.bin().join("bwrap"), &script);
}

fn docker_filters() -> [BpfProgram; 2] {
    let deny = |rules: Vec<(libc::c_long, Vec<SeccompRule>)>, errno: i32| {
        let arch = std::env::consts::ARCH.try_into().expect("a known architecture");
        let (rules, denied) = (rules.into_iter().collect(), SeccompAction::Errno(errno as u32));
        let filter = SeccompFilter::new(rules, SeccompAction::Allow, denied, arch);
        filter.and_then(BpfProgram::try_from).expect("the filter compiles")
    };
    let with_flag = |flag: i32| {
        let condition = SeccompCondition::new(0, Qword, MaskedEq(flag as u64), flag as u64);
        condition.and_then(|it| SeccompRule::new(vec![it])).expect("the rule is valid")
    };
    let calls = [
        libc::SYS_unshare,
        libc::SYS_setns,
        libc::SYS_mount,
        libc::SYS_fsopen,
        libc::SYS_pidfd_getfd,
    ];
    let mut rules: Vec<_> = calls.map(|call| (call, Vec::new())).into();
    rules.push((libc::SYS_clone, [libc::CLONE_NEWUSER, libc::CLONE_NEWNS].map(with_flag).into()));
    // A filter cannot read the flags of `clone3`, so programs are made to fall back on `clone`.
    [deny(rules, libc::EPERM), deny(vec![(libc::SYS_clone3, Vec::new())], libc::ENOSYS)]
}

/// Takes the one seccomp listener that a process may be under, until the result is dropped. Its
/// filter lets every call through.
#[expect(unsafe_code, reason = "seccompiler cannot ask for a listener")]
pub fn listen() -> OwnedFd {
    let code = (libc::BPF_RET | libc::BPF_K) as u16;
    let mut allow = libc::sock_filter { code, jt: 0, jf: 0, k: libc::SECCOMP_RET_ALLOW };
    let program = libc::sock_fprog { len: 1, filter: &raw mut allow };
    rustix::thread::set_no_new_privs(true).expect("any thread may give up privileges");
    let (mode, flags) = (libc::SECCOMP_SET_MODE_FILTER, libc::SECCOMP_FILTER_FLAG_NEW_LISTENER);
    // SAFETY: the program outlives the call, whose result is a descriptor that nothing else owns.
    unsafe {
        let listener = libc::syscall(libc::SYS_seccomp, mode, flags, &raw const program);
        assert!(listener >= 0, "no listener: {}", std::io::Error::last_os_error());
        OwnedFd::from_raw_fd(listener as i32)
    }
}
