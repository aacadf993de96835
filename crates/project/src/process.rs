//! Telling whether a host is still running. Hosts report no crashes.

use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::MetadataExt;

use rustix::process::{Pid, test_kill_process};

use crate::ledger::Process;

/// Programs that may stand between a host and its hook, and end with the hook.
const GO_BETWEENS: [&str; 8] = ["sh", "bash", "dash", "zsh", "fish", "ksh", "env", "timeout"];

struct Stat {
    name: String,
    is_dead: bool,
    parent: u32,
    started: u64,
}

/// Reads `/proc/PID/stat`, where the system has it.
fn stat(pid: u32) -> Option<Stat> {
    // The file claims to be empty, so without room set aside it would be read in small pieces.
    let mut text = String::with_capacity(1024);
    File::open(format!("/proc/{pid}/stat")).ok()?.read_to_string(&mut text).ok()?;
    let (name, rest) = text.split_once('(')?.1.rsplit_once(") ")?;
    let mut fields = rest.split(' ');
    Some(Stat {
        name: name.to_owned(),
        is_dead: matches!(fields.next()?, "Z" | "X"),
        parent: fields.next()?.parse().ok()?,
        started: fields.nth(17)?.parse().ok()?,
    })
}

fn namespace() -> u64 {
    fs::metadata("/proc/self/ns/pid").map_or(0, |metadata| metadata.ino())
}

/// The process that has this id now.
pub fn process(pid: u32) -> Process {
    described(pid, stat(pid))
}

fn described(pid: u32, stat: Option<Stat>) -> Process {
    Process { pid, started: stat.map_or(0, |stat| stat.started), namespace: namespace() }
}

/// The host that started this process: the nearest ancestor that is not a shell.
pub fn host_process() -> Process {
    let mut pid = std::os::unix::process::parent_id();
    loop {
        match stat(pid) {
            Some(stat) if GO_BETWEENS.contains(&stat.name.as_str()) && stat.parent > 1 => {
                pid = stat.parent;
            }
            stat => return described(pid, stat),
        }
    }
}

/// Whether it still runs. One in another process namespace cannot be seen, and is taken to.
pub fn is_running(process: Process) -> bool {
    if process.namespace != namespace() {
        return true;
    }
    match stat(process.pid) {
        Some(stat) => !stat.is_dead && stat.started == process.started,
        None => {
            let pid = process.pid.try_into().ok().and_then(Pid::from_raw);
            pid.is_some_and(|pid| test_kill_process(pid) != Err(rustix::io::Errno::SRCH))
        }
    }
}
