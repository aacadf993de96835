//! A running host.

use std::cell::RefCell;
use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

/// A host in a process group of its own, which is killed if the host outlives this value.
pub(super) struct Process {
    child: RefCell<Child>,
    log: PathBuf,
    /// Whether its children leave the group, and must be killed one by one.
    detaches: bool,
}

impl Process {
    pub(super) fn spawn(command: Command, log: PathBuf, detaches: bool) -> Self {
        Self::reading(Stdio::null(), command, log, detaches)
    }

    pub(super) fn reading(
        input: Stdio,
        mut command: Command,
        log: PathBuf,
        detaches: bool,
    ) -> Self {
        let file = File::create(&log).expect("the sandbox is writable");
        command.stdin(input).stdout(file.try_clone().expect("a free descriptor"));
        let child = command.stderr(file).process_group(0).spawn().expect("the host starts");
        Self { child: RefCell::new(child), log, detaches }
    }

    pub(super) fn status(&self) -> Option<ExitStatus> {
        self.child.borrow_mut().try_wait().expect("the host is our child")
    }

    pub(super) fn kill(&self) {
        // Once the host is reaped, its id may be someone else's.
        if self.status().is_none() {
            let mut child = self.child.borrow_mut();
            let host = Pid::from_child(&child);
            if self.detaches {
                kill_descendants(host);
            }
            let _ = kill_process_group(host, Signal::KILL);
            let _ = child.wait();
        }
    }

    /// Everything the host has printed.
    pub(super) fn output(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.log).unwrap_or_default()).into_owned()
    }
}

/// Each parent is frozen first, so that it neither sees its children die nor frees their ids.
fn kill_descendants(parent: Pid) {
    let _ = kill_process(parent, Signal::STOP);
    let id = parent.as_raw_nonzero().to_string();
    let listed = Command::new("pgrep").args(["-P", &id]).output().expect("pgrep is installed");
    let ids = String::from_utf8_lossy(&listed.stdout);
    for child in ids.lines().filter_map(|id| Pid::from_raw(id.parse().ok()?)) {
        kill_descendants(child);
        let _ = kill_process(child, Signal::KILL);
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
        if std::thread::panicking() {
            let output = self.output();
            let lines: Vec<&str> = output.lines().collect();
            eprintln!("--- the host's last output");
            for line in &lines[lines.len().saturating_sub(4)..] {
                eprintln!("{line:.400}");
            }
        }
    }
}
