//! A running host.

use std::cell::RefCell;
use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};

use rustix::process::{Pid, Signal, kill_process_group};

/// A host in a process group of its own, which is killed if the host outlives this value.
pub(super) struct Process {
    child: RefCell<Child>,
    log: PathBuf,
}

impl Process {
    pub(super) fn spawn(mut command: Command, log: PathBuf) -> Self {
        let file = File::create(&log).expect("the sandbox is writable");
        command.stdin(Stdio::null()).stdout(file.try_clone().expect("a free descriptor"));
        let child = command.stderr(file).process_group(0).spawn().expect("the host starts");
        Self { child: RefCell::new(child), log }
    }

    pub(super) fn status(&self) -> Option<ExitStatus> {
        self.child.borrow_mut().try_wait().expect("the host is our child")
    }

    pub(super) fn kill(&self) {
        // Once the host is reaped, its id may be someone else's.
        if self.status().is_none() {
            let mut child = self.child.borrow_mut();
            let _ = kill_process_group(Pid::from_child(&child), Signal::KILL);
            let _ = child.wait();
        }
    }

    /// Everything the host has printed.
    pub(super) fn output(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.log).unwrap_or_default()).into_owned()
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
