//! Telling whether a host is still running. Hosts report no crashes.

use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::sync::LazyLock;
use std::time::Duration;

use rustix::process::{Pid, test_kill_process};
use shepherd_policy::Session;

use crate::ledger::{Activity, Dispatch, Ledger, Process, SessionRecord, Timestamp};

/// A host that cannot be seen from here is taken to have ended once its session is silent this long.
const SILENCE: Duration = Duration::from_secs(60 * 60);

/// Programs that may stand between a host and its hook, and end with the hook.
const GO_BETWEENS: [&str; 8] = ["sh", "bash", "dash", "zsh", "fish", "ksh", "env", "timeout"];

static BOOT: LazyLock<Option<u32>> = LazyLock::new(|| id_in("/proc/sys/kernel/random/boot_id"));
static MACHINE: LazyLock<Option<u32>> = LazyLock::new(|| id_in("/etc/machine-id"));

fn id_in(file: &str) -> Option<u32> {
    u32::from_str_radix(fs::read_to_string(file).ok()?.get(..8)?, 16).ok()
}

struct Stat {
    name: String,
    is_dead: bool,
    parent: u32,
    started: u64,
}

/// Reads `/proc/PID/stat`, where the system has it.
fn stat(pid: u32) -> Option<Stat> {
    // Files in `/proc` report a size of 0, so without a buffer of some size they are read in many
    // small pieces.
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

/// A process, as a person would look for it.
#[derive(Debug, Clone, serde::Serialize)]
pub struct NamedProcess {
    /// Its id.
    pub pid: u32,
    /// Its program's name.
    pub name: String,
}

/// The children of the process `parent`, provided that it has this name.
pub fn children_of(parent: u32, name: &str) -> Vec<NamedProcess> {
    let listing =
        stat(parent).filter(|it| it.name == name).and_then(|_| fs::read_dir("/proc").ok());
    let child = |entry: fs::DirEntry| {
        let pid = entry.file_name().to_str()?.parse().ok()?;
        let found = stat(pid).filter(|it| it.parent == parent && !it.is_dead)?;
        Some(NamedProcess { pid, name: found.name })
    };
    listing.into_iter().flatten().flatten().filter_map(child).collect()
}

fn namespace() -> u64 {
    fs::metadata("/proc/self/ns/pid").map_or(0, |metadata| metadata.ino())
}

/// The host that started this process: the nearest ancestor that is not a shell.
pub fn host_process() -> Process {
    let mut pid = std::os::unix::process::parent_id();
    loop {
        match stat(pid) {
            Some(stat) if GO_BETWEENS.contains(&stat.name.as_str()) && stat.parent > 1 => {
                pid = stat.parent;
            }
            stat => {
                let (started, namespace) = (stat.map_or(0, |stat| stat.started), namespace());
                return Process { pid, started, namespace, boot: *BOOT, machine: *MACHINE };
            }
        }
    }
}

/// The running process with this id.
pub fn process_of(pid: u32) -> Process {
    let (started, namespace) = (stat(pid).map_or(0, |stat| stat.started), namespace());
    Process { pid, started, namespace, boot: *BOOT, machine: *MACHINE }
}

/// This process's parent, that one's parent, and so on.
pub fn ancestors() -> Vec<Process> {
    let parent_of = |pid: &u32| {
        if cfg!(target_os = "linux") {
            return stat(*pid).map(|stat| stat.parent);
        }
        let mut ps = std::process::Command::new("/bin/ps");
        let output = ps.args(["-o", "ppid=", "-p", &pid.to_string()]).output().ok()?;
        String::from_utf8_lossy(&output.stdout).trim().parse().ok()
    };
    let first = Some(std::os::unix::process::parent_id());
    std::iter::successors(first, parent_of).take_while(|pid| *pid > 1).map(process_of).collect()
}

/// The arguments that a process was started with, or none if they cannot be read.
pub fn arguments_of(process: Process) -> Vec<String> {
    if cfg!(target_os = "linux") {
        let line = fs::read(format!("/proc/{}/cmdline", process.pid)).unwrap_or_default();
        return String::from_utf8_lossy(&line).split('\0').map(str::to_owned).collect();
    }
    let mut ps = std::process::Command::new("/bin/ps");
    let output = ps.args(["-ww", "-o", "args=", "-p", &process.pid.to_string()]).output();
    let line = output.map(|output| output.stdout).unwrap_or_default();
    String::from_utf8_lossy(&line).split_whitespace().map(str::to_owned).collect()
}

/// Whether it still runs, or `None` if it is on another machine or in another process namespace.
pub fn seen_running(process: Process) -> Option<bool> {
    if process.boot.is_some_and(|boot| BOOT.is_some_and(|now| now != boot)) {
        let has_rebooted = process.machine.is_some() && process.machine == *MACHINE;
        return has_rebooted.then_some(false);
    }
    (process.namespace == namespace()).then(|| match stat(process.pid) {
        Some(stat) => !stat.is_dead && stat.started == process.started,
        None => {
            let pid = process.pid.try_into().ok().and_then(Pid::from_raw);
            pid.is_some_and(|pid| test_kill_process(pid) != Err(rustix::io::Errno::SRCH))
        }
    })
}

impl Ledger {
    /// Whether a dispatch's host still runs. One that cannot be seen, as in another container, is
    /// taken to run for as long as its session keeps adding to the log.
    pub fn is_hosted(&self, dispatch: &Dispatch) -> bool {
        self.host_runs(dispatch.host, &dispatch.session, dispatch.created)
    }

    /// Whether a session has not ended, and its host [still runs](Self::is_hosted).
    pub fn is_running(&self, record: &SessionRecord) -> bool {
        let host = record.host.map_or(record.heard > Timestamp::ago(SILENCE), |_| true);
        record.activity != Activity::Ended
            && host
            && self.host_runs(record.host, &record.session, record.heard)
    }

    fn host_runs(&self, host: Option<Process>, session: &Session, heard: Timestamp) -> bool {
        host.map_or(Some(true), seen_running).unwrap_or_else(|| {
            let (since, session) = (Timestamp::ago(SILENCE), Some(session));
            let last = || self.last_decisions(since, 1, |it| it.actor.session.as_ref() == session);
            heard > since || !last().is_ok_and(|found| found.is_empty())
        })
    }
}
