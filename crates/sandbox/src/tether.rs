//! Ties a program, and all that it starts, to the life of the process that wanted it.
//!
//! A tether is a process between the two. It holds one end of a pipe whose other end only its owner
//! has, so it learns of the owner's death even by `SIGKILL`. On Linux every orphan beneath it
//! becomes its child, so none slips away by leaving its process group.

use std::fs::{File, OpenOptions};
use std::io::{self, BufRead, Read, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{WaitOptions, wait};
use serde::{Deserialize, Serialize};

pub use crate::signals::Uncut;
use crate::signals::{CUT, SignalGuard, send};

/// How long processes are given to end, before they are made to.
const GRACE: Duration = Duration::from_secs(2);
/// How long an [`Uncut`] may put off a cut.
const UNCUT_GRACE: Duration = Duration::from_secs(30);
/// How long the rest is given once the program has ended. Usually there is none, which shows at once.
const LAST_MOMENT: Duration = Duration::from_millis(100);
/// What a shell gives for a program that cannot be started.
const NOT_STARTED: u8 = 127;

/// What a tether is to run.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Order {
    /// The program, looked up in `PATH`.
    pub program: PathBuf,
    /// Its arguments.
    pub args: Vec<String>,
    /// The folder that it starts in.
    pub dir: PathBuf,
    /// Variables to set or, with no value, to remove.
    pub env: Vec<(String, Option<String>)>,
    /// Where its standard input and output lead.
    pub talk: Talk,
    /// The file that its standard error is added to.
    pub errors: PathBuf,
    /// A file on which the tether holds a shared lock until nothing is left of the program.
    pub lock: PathBuf,
}

/// Whom a program talks to.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub enum Talk {
    /// The tether's owner, through [`Tether::say`] and [`Tether::hear`]. Such a program is Shepherd,
    /// which a cut ends on the spot unless it holds an [`Uncut`].
    #[default]
    Owner,
    /// Nobody.
    Files {
        /// The file that it reads.
        input: PathBuf,
        /// The file that its output is added to.
        output: PathBuf,
    },
}

/// The owner's end. Dropping it ends the program, and waits for that.
#[derive(Debug)]
pub struct Tether(Child);

impl Tether {
    /// Starts `command`, which must call [`serve`]. It runs nothing until it has its order.
    pub fn start(mut command: Command) -> io::Result<Self> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        command.spawn().map(Self)
    }

    /// The tether's process id. The program and all that it starts descend from it.
    pub fn pid(&self) -> u32 {
        self.0.id()
    }

    /// Has it run the program.
    pub fn give(&mut self, order: &Order) -> io::Result<()> {
        self.say(&serde_json::to_string(order)?)
    }

    /// Sends a line to the tether, which passes those after the order on to its program.
    pub fn say(&mut self, line: &str) -> io::Result<()> {
        let line = format!("{line}\n");
        let sent = self.0.stdin.as_mut().and_then(|pipe| pipe.write_all(line.as_bytes()).ok());
        sent.ok_or_else(|| io::Error::other("a tether has ended before its time"))
    }

    /// Adds to `heard` what the program has printed since, without waiting for more.
    pub fn hear(&mut self, heard: &mut Vec<u8>) -> io::Result<()> {
        let Some(pipe) = &mut self.0.stdout else { return Ok(()) };
        rustix::io::ioctl_fionbio(&*pipe, true)?;
        match pipe.read_to_end(heard) {
            Err(error) if error.kind() != io::ErrorKind::WouldBlock => Err(error),
            _ => Ok(()),
        }
    }

    /// Has it end the program, without waiting for that.
    pub fn cut(&mut self) {
        self.0.stdin = None;
    }

    /// The program's status as a shell gives it, once nothing is left of it.
    pub fn status(&mut self) -> io::Result<Option<i32>> {
        let status = self.0.try_wait()?;
        Ok(status.and_then(|it| it.code().or(it.signal().map(|signal| 128 + signal))))
    }

    /// Sleeps until one of `tethers` ends or has something to be heard, a signal comes, or `most` has passed.
    pub fn await_any<'a>(tethers: impl IntoIterator<Item = &'a Self>, most: Duration) {
        let pipes = tethers.into_iter().filter_map(|tether| tether.0.stdout.as_ref());
        let mut pipes: Vec<_> = pipes.map(|pipe| PollFd::new(pipe, PollFlags::IN)).collect();
        poll(&mut pipes, Timespec::try_from(most).ok().as_ref()).ok();
    }
}

impl Drop for Tether {
    fn drop(&mut self) {
        self.cut();
        self.0.wait().ok();
    }
}

enum News {
    /// The owner has let go, or died.
    Cut,
    /// The program has ended with this status.
    Ended(u8),
    /// The tether has no child left.
    AllGone,
}

/// The main function of a tether's process. Gives its exit code.
pub fn serve() -> u8 {
    // Neither the terminal nor a signal to the owner's group reaches a session of its own.
    rustix::process::setsid().ok();
    let mut line = String::new();
    io::stdin().lock().read_line(&mut line).ok();
    let Ok(order) = serde_json::from_str::<Order>(&line) else { return NOT_STARTED };
    hold(&order).unwrap_or_else(|error| {
        let told = format!("{} cannot be started: {error}\n", order.program.display());
        appending(&order.errors).and_then(|mut file| file.write_all(told.as_bytes())).ok();
        NOT_STARTED
    })
}

/// For a tether's program: whether nothing that it started still runs, which only Linux can tell.
/// It collects every child that has ended, so no other code may be about to wait for one.
pub fn is_alone() -> bool {
    while let Ok(Some(_)) = wait(WaitOptions::NOHANG) {}
    #[cfg(target_os = "linux")]
    return linux::descendants(std::os::unix::process::parent_id())
        == [std::process::id().cast_signed()];
    #[cfg(not(target_os = "linux"))]
    false
}

fn appending(path: &Path) -> io::Result<File> {
    OpenOptions::new().create(true).append(true).open(path)
}

fn hold(order: &Order) -> io::Result<u8> {
    let lock = appending(&order.lock)?;
    lock.lock_shared()?;
    let guard = SignalGuard::raise();
    let mut program = spawn(order)?;
    let (leader, listener) = (program.id().cast_signed(), program.stdin.take());
    guard.forward_to(-leader);

    let (tell, news) = mpsc::channel();
    let tell_cut = tell.clone();
    std::thread::spawn(move || {
        for line in io::stdin().lines().map_while(Result::ok) {
            listener.as_ref().map(|mut pipe| writeln!(pipe, "{line}"));
        }
        tell_cut.send(News::Cut).ok();
    });
    std::thread::spawn(move || {
        while let Ok(Some((pid, status))) = rustix::io::retry_on_intr(|| wait(WaitOptions::empty()))
        {
            if pid.as_raw_nonzero().get() == leader {
                let code = status.exit_status().or(status.terminating_signal().map(|it| 128 + it));
                tell.send(News::Ended(code.and_then(|it| it.try_into().ok()).unwrap_or(1))).ok();
            }
        }
        tell.send(News::AllGone).ok();
    });

    let code = match news.recv() {
        Ok(News::Ended(code)) => code,
        _ => {
            let (signal, most) = match order.talk {
                Talk::Owner => (CUT, UNCUT_GRACE),
                Talk::Files { .. } => (libc::SIGTERM, GRACE),
            };
            send(leader, signal);
            news.recv_timeout(most).ok();
            128 + signal as u8
        }
    };
    end_all(leader, &news);
    Ok(code)
}

fn spawn(order: &Order) -> io::Result<Child> {
    let mut command = Command::new(&order.program);
    command.args(&order.args).current_dir(&order.dir).process_group(0);
    for (name, value) in &order.env {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    match &order.talk {
        Talk::Owner => command.stdin(Stdio::piped()),
        Talk::Files { input, output } => {
            command.stdin(File::open(input)?).stdout(appending(output)?)
        }
    };
    command.stderr(appending(&order.errors)?);
    #[cfg(target_os = "linux")]
    linux::adopt_orphans_and_bind(&mut command)?;
    command.spawn()
}

/// Waits for what is left, then asks it to end, then kills it.
fn end_all(leader: i32, news: &Receiver<News>) {
    let all_gone_within = |most: Duration| {
        let deadline = Instant::now() + most;
        loop {
            match news.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
                Ok(News::AllGone) | Err(RecvTimeoutError::Disconnected) => return true,
                Ok(_) => {}
                Err(RecvTimeoutError::Timeout) => return false,
            }
        }
    };
    let signal_all = |signal| {
        #[cfg(target_os = "linux")]
        linux::descendants(std::process::id()).into_iter().for_each(|pid| send(pid, signal));
        send(-leader, signal);
    };
    // A process may fork between the listing and the signal, so the killing is repeated.
    let kills = std::iter::repeat_n((libc::SIGKILL, Duration::from_millis(100)), 50);
    let mut is_over = all_gone_within(LAST_MOMENT);
    for (signal, most) in [(libc::SIGTERM, GRACE)].into_iter().chain(kills) {
        if !is_over {
            signal_all(signal);
            is_over = all_gone_within(most);
        }
    }
    // Where orphans go to init, the program's group is all that still leads to them.
    if !cfg!(target_os = "linux") {
        signal_all(libc::SIGKILL);
    }
}

#[cfg(target_os = "linux")]
mod linux {
    #![expect(unsafe_code, reason = "only code between fork and exec can set a death signal")]

    use std::os::unix::process::CommandExt;
    use std::process::Command;
    use std::{fs, io};

    use rustix::process::{Signal, getpid, set_child_subreaper, set_parent_process_death_signal};

    /// Makes this process the parent of every orphan beneath it, and has the kernel kill `command`
    /// should this process itself be killed.
    pub(super) fn adopt_orphans_and_bind(command: &mut Command) -> io::Result<()> {
        set_child_subreaper(Some(getpid()))?;
        // SAFETY: the closure makes one system call, and allocates nothing.
        unsafe { command.pre_exec(|| Ok(set_parent_process_death_signal(Some(Signal::KILL))?)) };
        Ok(())
    }

    pub(super) fn descendants(ancestor: u32) -> Vec<i32> {
        let with_parent = |entry: fs::DirEntry| {
            let pid: i32 = entry.file_name().to_str()?.parse().ok()?;
            let stat = fs::read(entry.path().join("stat")).ok()?;
            let stat = String::from_utf8_lossy(&stat);
            Some((pid, stat.rsplit_once(") ")?.1.split(' ').nth(1)?.parse::<i32>().ok()?))
        };
        let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
        let all: Vec<_> = entries.filter_map(with_parent).collect();
        let (mut found, mut parents) = (Vec::new(), vec![ancestor.cast_signed()]);
        while let Some(parent) = parents.pop() {
            for (child, _) in all.iter().filter(|(_, its)| *its == parent) {
                found.push(*child);
                parents.push(*child);
            }
        }
        found
    }
}
