//! Keeps a real host off the network, and the machine from running too many.
//!
//! A process with threads cannot enter a user namespace, so the test binary starts itself again
//! under `unshare` and runs the one test there, model server included.

use std::fs::File;
use std::io::Write;
use std::process::Command;
use std::time::Duration;

use crate::{cannot_run, npm};

/// Set in the process that runs inside the namespace.
const INSIDE: &str = "SHEPHERD_TEST_ISOLATED";

/// Who the host runs as. A user namespace makes either possible, whoever runs the tests.
#[derive(Debug, Clone, Copy)]
pub enum Account {
    /// A user with no privileges.
    Ordinary,
    /// Root, as in most containers.
    Root,
}

/// Runs `prepare` with the network and then `test` with loopback alone.
pub(super) fn isolate(
    account: Account,
    prepare: impl FnOnce() -> Result<(), String>,
    test: impl FnOnce(),
) {
    if std::env::var_os(INSIDE).is_some() {
        #[cfg(target_os = "linux")]
        settle_in().expect("loopback comes up in the test's own namespace");
        return test();
    }
    if let Err(reason) = prepare() {
        return cannot_run(&reason);
    }
    let _slot = take_slot();
    if !cfg!(target_os = "linux") {
        return test();
    }
    if !unshare(account).arg("true").output().is_ok_and(|probe| probe.status.success()) {
        return cannot_run("`unshare --user --net` fails; allow unprivileged user namespaces");
    }
    rerun(account);
}

fn unshare(account: Account) -> Command {
    let id = match account {
        Account::Ordinary => 1000,
        Account::Root => 0,
    };
    let mut command = Command::new("unshare");
    command.args([format!("--map-user={id}"), format!("--map-group={id}")]);
    command.args(["--user", "--net", "--keep-caps"]);
    command
}

fn rerun(account: Account) {
    let thread = std::thread::current();
    let name = thread.name().expect("the test harness names each test's thread");
    let output = unshare(account)
        .arg(std::env::current_exe().expect("the test binary has a path"))
        .args([name, "--exact", "--include-ignored", "--nocapture", "--color=never"])
        .env(INSIDE, "1")
        .output()
        .expect("unshare runs");
    let transcript = String::from_utf8_lossy(&output.stderr);
    eprint!("{transcript}");
    for skip in transcript.lines().filter(|line| line.starts_with("*** SKIPPED")) {
        let _ = writeln!(std::io::stderr(), "\n{skip}");
    }
    let passed = String::from_utf8_lossy(&output.stdout).contains("test result: ok. 1 passed");
    assert!(passed, "{name} failed in its namespace; the transcript is above");
}

/// Raises loopback, then gives up the capabilities that `unshare` passed on for doing so.
#[cfg(target_os = "linux")]
fn settle_in() -> rustix::io::Result<()> {
    use rustix::net::{AddressFamily, SocketType, socket};
    const RTM_NEWLINK: u16 = 16;
    const NLM_F_REQUEST: u16 = 1;
    const LOOPBACK_INDEX: u32 = 1;
    const IFF_UP: u32 = 1;

    // An `nlmsghdr` and an `ifinfomsg`, as in rtnetlink(7).
    let message = [
        &32u32.to_ne_bytes()[..],
        &RTM_NEWLINK.to_ne_bytes(),
        &NLM_F_REQUEST.to_ne_bytes(),
        &[0; 12],
        &LOOPBACK_INDEX.to_ne_bytes(),
        &IFF_UP.to_ne_bytes(),
        &IFF_UP.to_ne_bytes(),
    ];
    rustix::io::write(socket(AddressFamily::NETLINK, SocketType::RAW, None)?, &message.concat())?;
    rustix::thread::clear_ambient_capability_set()
}

/// Waits for one of as many slots as there are cores, shared by all test processes.
fn take_slot() -> File {
    let slots = std::thread::available_parallelism().map_or(2, usize::from);
    let dir = npm::hosts_dir();
    let open = |name: &str| File::create(dir.join(name)).expect("the hosts' folder is writable");
    // Only the head of the queue looks for a slot, so that nobody starves.
    let queue = open("queue.lock");
    queue.lock().expect("the hosts' folder supports locks");
    loop {
        let mut files = (0..slots).map(|slot| open(&format!("slot-{slot}.lock")));
        if let Some(file) = files.find(|file| file.try_lock().is_ok()) {
            return file;
        }
        std::thread::sleep(Duration::from_millis(50));
    }
}
