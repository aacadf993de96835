//! What the fence asks its caller.

use std::io;
use std::path::Path;

use super::Journal;

/// Says how paths stand. It lives in the supervisor and may do I/O, while the caller of the system
/// call waits. It must collect every process that it starts before it returns, and should do slow
/// work [`while_receiving`](super::while_receiving).
pub trait Judge {
    /// How a path stands at this moment. A judge that cannot tell says [`Standing::Closed`].
    fn standing(&mut self, question: &Question) -> Standing;

    /// Whether `folder` and all that is or may be put in it are [`Standing::Free`], so that it need
    /// not be looked into.
    fn is_free_throughout(&mut self, folder: &Path) -> bool;

    /// Why the fence has just refused this. It is asked once for each path.
    fn explain(&mut self, question: &Question) -> Reason;

    /// The first process whose calls cannot be read is waiting to write. On success it goes on, and
    /// so does every later one, unjudged; the judge has this chance to prepare an audit, and may keep
    /// files for it in the journal's [folder](Journal::folder).
    fn admit_unreadable(&mut self, journal: &Journal) -> io::Result<()>;

    /// Nothing more will be added to this journal, and it is about to be swept.
    fn close(&mut self, journal: &Journal);

    /// Sweeps a journal that has no front to do so: that of the processes which the command left
    /// running, once they have ended, or the command's own if the front was killed.
    fn conclude(&mut self, journal: Journal);
}

/// One path that a system call is about to change.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Question<'a> {
    /// The absolute path, with no symlink among its folders.
    pub path: &'a Path,
    /// What the call does to it.
    pub touch: Touch,
    /// It is a folder, or the call makes it one.
    pub is_folder: bool,
    /// Nothing was there until the command made it.
    pub is_own: bool,
    /// The command made the folder that it is in.
    pub is_in_own_folder: bool,
    /// The thread that makes the call, if one does.
    pub thread: Option<u32>,
}

impl Question<'_> {
    /// The words that the calling program was started with.
    pub fn command_line(&self) -> Vec<String> {
        let read = |thread| std::fs::read(format!("/proc/{thread}/cmdline")).ok();
        let words = self.thread.and_then(read).unwrap_or_default();
        String::from_utf8_lossy(&words).split_terminator('\0').map(str::to_owned).collect()
    }

    /// The folder that the calling program is in now.
    pub fn folder(&self) -> Option<std::path::PathBuf> {
        std::fs::read_link(format!("/proc/{}/cwd", self.thread?)).ok()
    }

    /// A variable that the calling program was started with.
    pub fn variable(&self, name: &str) -> Option<String> {
        let all = std::fs::read(format!("/proc/{}/environ", self.thread?)).ok()?;
        let value = |entry: &str| Some(entry.strip_prefix(name)?.strip_prefix('=')?.to_owned());
        String::from_utf8_lossy(&all).split('\0').find_map(value)
    }
}

/// What a call does to a path.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Touch {
    /// Puts something where there is nothing.
    Create,
    /// Opens the file for writing, with its content in place.
    Write,
    /// Cuts the file's content off.
    Truncate,
    /// Changes its mode, owner or attributes.
    Adjust,
    /// Changes its times.
    Retime,
    /// Renames another file over it.
    Replace,
    /// Deletes it.
    Remove,
    /// Gives it another name in place of this one.
    Move,
}

/// How a path stands with whoever runs the command.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    /// It may be changed, and no record is kept: a cache, or the temp folder.
    Free,
    /// It may be changed. That is recorded, with a copy of what was there.
    InScope,
    /// It may be changed, and a copy is kept if its content is thrown away.
    Ignored,
    /// It is out of scope, and nobody else's: it may be created until the command ends.
    Unclaimed,
    /// It is out of scope, and in another's claim.
    Claimed,
    /// It may not be changed or created, as with a protected path.
    Closed,
    /// As [`Closed`](Self::Closed), but the error is that of a read-only file system.
    Sealed,
}

/// Why a change was refused.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Reason {
    /// A line for the command's standard error. With none, the refusal does not count against the
    /// command: `git status` tries to lock the index, and does without.
    pub line: Option<String>,
    /// Anything that the caller wants back from the journal.
    pub detail: serde_json::Value,
}
