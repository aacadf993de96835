//! Decides what becomes of each call. This is the only place that does, and it does no I/O.
//!
//! | # | Call | Answer |
//! |--:|---|---|
//! | 1 | One that fails by itself, or changes nothing | It runs, so that the error is the natural one |
//! | 2 | On a sealed path | `EROFS` |
//! | 3 | On a closed path, creation included | `EACCES` |
//! | 4 | On a free, ignored or in-scope path | It runs |
//! | 5 | Creates a path in another's claim | `EACCES` |
//! | 6 | Creates any other path, or changes one so created | It runs, provisionally |
//! | 7 | Renames a new file over a refused one that is identical | The new file is deleted |
//! | 8 | Writes an out-of-scope lock file | It goes to a private copy |
//! | 9 | Makes a hard link to a refused file | `EXDEV`, on which programs copy |
//! | 10 | Renames a folder | Each entry beneath it is judged, at both ends |
//! | 11 | Any other change | `EACCES` |

use std::path::Path;

use rustix::io::Errno;

use crate::fence::{Basis, Standing, Touch};

/// Package managers rewrite these even when nothing has changed. A later read sees the real file
/// and not the private copy, which is why no other file is diverted.
const LOCK_FILES: [&str; 12] = [
    "Cargo.lock",
    "package-lock.json",
    "npm-shrinkwrap.json",
    "pnpm-lock.yaml",
    "yarn.lock",
    "bun.lock",
    "uv.lock",
    "poetry.lock",
    "go.sum",
    "go.work.sum",
    "Gemfile.lock",
    "composer.lock",
];

pub(super) fn is_lock_file(path: &Path) -> bool {
    path.file_name().is_some_and(|name| LOCK_FILES.iter().any(|lock| name == *lock))
}

/// What is at a path.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Found {
    Nothing,
    File,
    Folder,
    Symlink,
    Socket,
    /// A named pipe or a device. Writing to one leaves it as it is.
    Channel,
}

/// What a call asks for one path.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Act {
    Open(i32),
    Truncate,
    Create,
    Remove { folder: bool },
    Adjust { differs: bool },
    Retime,
}

/// Rule 1: what the call does to the path, or none if it can be left to run.
pub(super) fn touch(act: Act, found: Found) -> Option<Touch> {
    use libc::{O_ACCMODE, O_CREAT, O_DIRECTORY, O_EXCL, O_PATH, O_TRUNC};
    match (act, found) {
        (Act::Open(flags), _) if flags & (O_PATH | O_DIRECTORY) != 0 => None,
        (Act::Open(flags), Found::Nothing) => (flags & O_CREAT != 0).then_some(Touch::Create),
        (Act::Open(flags), _) if flags & O_CREAT != 0 && flags & O_EXCL != 0 => None,
        (Act::Open(flags), Found::File) if flags & O_TRUNC != 0 => Some(Touch::Truncate),
        (Act::Open(flags), Found::File) => (flags & O_ACCMODE != 0).then_some(Touch::Write),
        (Act::Truncate, Found::File) => Some(Touch::Truncate),
        (Act::Create, Found::Nothing) => Some(Touch::Create),
        (Act::Open(_) | Act::Truncate | Act::Create, _) | (_, Found::Nothing) => None,
        (Act::Remove { folder }, _) => {
            (folder == (found == Found::Folder)).then_some(Touch::Remove)
        }
        (Act::Adjust { differs }, _) => differs.then_some(Touch::Adjust),
        (Act::Retime, _) => Some(Touch::Retime),
    }
}

/// Rule 1 for a rename: what it does to its destination, or none if it can be left to run.
pub(super) fn arrival(from: Found, to: Found, flags: u32) -> Option<Touch> {
    let exchanges = flags & libc::RENAME_EXCHANGE != 0;
    match (from, to) {
        (Found::Nothing, _) => None,
        (_, Found::Nothing) => (!exchanges).then_some(Touch::Create),
        _ if flags & libc::RENAME_NOREPLACE != 0 => None,
        _ if exchanges => Some(Touch::Replace),
        _ => ((from == Found::Folder) == (to == Found::Folder)).then_some(Touch::Replace),
    }
}

/// All that the rules know of one path.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Facts {
    pub(super) touch: Touch,
    pub(super) found: Found,
    pub(super) standing: Standing,
    /// The command made it provisionally.
    pub(super) is_provisional: bool,
    /// The command has taken something out of this folder.
    pub(super) is_emptied: bool,
    pub(super) is_lock_file: bool,
}

/// What becomes of a change to one path.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Verdict {
    /// It goes on, and is journalled if there is a basis.
    Allow(Option<Basis>),
    /// It goes to a private copy if it can, and is otherwise refused.
    Divert,
    Refuse(Errno),
}

impl Verdict {
    pub(super) fn allows(self) -> bool {
        matches!(self, Self::Allow(_))
    }

    /// The error of a call that can be neither allowed nor diverted.
    pub(super) fn errno(self) -> Errno {
        match self {
            Self::Refuse(errno) => errno,
            Self::Allow(_) | Self::Divert => Errno::ACCESS,
        }
    }
}

/// Rules 2 to 6, 8 and 11.
pub(super) fn decide(facts: Facts) -> Verdict {
    use Standing::{Claimed, Closed, Free, Ignored, InScope, Sealed, Unclaimed};
    use Touch::{Create, Move, Remove, Replace, Retime, Truncate, Write};
    let provisional = Verdict::Allow(Some(Basis::Provisional));
    match (facts.standing, facts.touch, facts.found) {
        (Sealed, ..) => Verdict::Refuse(Errno::ROFS),
        (Closed, ..) => Verdict::Refuse(Errno::ACCESS),
        (Free, ..) => Verdict::Allow(None),
        (InScope, ..) => Verdict::Allow(Some(Basis::InScope)),
        (Ignored, ..) => Verdict::Allow(Some(Basis::Ignored)),
        (Unclaimed, Create, _) => provisional,
        (Unclaimed, ..) if facts.is_provisional => provisional,
        // Scopes name files, so a folder goes with the files in it, and its time follows theirs.
        (Unclaimed, Remove | Move, Found::Folder) if facts.is_emptied => {
            Verdict::Allow(Some(Basis::InScope))
        }
        (_, Retime, Found::Folder) => Verdict::Allow(None),
        // A socket holds nothing, and `bind` makes one without asking.
        (Unclaimed, _, Found::Socket) if facts.touch != Replace => Verdict::Allow(None),
        (_, Write | Truncate | Replace, Found::File) if facts.is_lock_file => Verdict::Divert,
        (Unclaimed | Claimed, ..) => Verdict::Refuse(Errno::ACCESS),
    }
}

/// What becomes of the rename of one file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Renaming {
    Run,
    RefuseSource,
    RefuseDestination,
    /// The source is deleted, and the call succeeds. This is `sed -i` with no match.
    DropSource,
    /// The source becomes the destination's private copy, and the call succeeds.
    Divert,
}

/// All that the rules know of the rename of one file.
#[derive(Debug, Clone, Copy)]
pub(super) struct Rename {
    pub(super) from: Verdict,
    pub(super) to: Verdict,
    /// The source is a regular file that is free or the command's own, and the call has no flags.
    pub(super) is_draft: bool,
    /// The two files have the same mode and content.
    pub(super) is_identical: bool,
}

/// Rules 7 and 8.
pub(super) fn decide_rename(rename: Rename) -> Renaming {
    match (rename.from, rename.to) {
        (Verdict::Refuse(_) | Verdict::Divert, _) => Renaming::RefuseSource,
        (_, Verdict::Allow(_)) => Renaming::Run,
        (_, Verdict::Divert) if rename.is_draft => Renaming::Divert,
        _ if rename.is_draft && rename.is_identical => Renaming::DropSource,
        _ => Renaming::RefuseDestination,
    }
}

/// Rule 9, given the verdict on writing the file. A second name would be a way to write it.
pub(super) fn decide_link(writing: Verdict) -> Result<(), Errno> {
    writing.allows().then_some(()).ok_or(Errno::XDEV)
}

/// How what is at a path is kept before a change.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Keep {
    Nothing,
    /// By a hard link, which takes no time or room. Only for a file that is going away.
    Link,
    Copy,
    /// Opening a file for writing, or changing its mode, throws nothing away, and a large one is apt to be a database.
    CopyIfSmall,
}

/// What to keep of a file that was there before the command.
pub(super) fn keep(basis: Basis, touch: Touch, found: Found) -> Keep {
    match (basis, touch) {
        _ if !matches!(found, Found::File | Found::Symlink) => Keep::Nothing,
        (Basis::InScope | Basis::Ignored, Touch::Remove | Touch::Replace) => Keep::Link,
        (Basis::InScope | Basis::Ignored, Touch::Truncate | Touch::Move) => Keep::Copy,
        // An ignored file that is written in place is a database or a log, and may be huge.
        (Basis::InScope, Touch::Write | Touch::Adjust) => Keep::CopyIfSmall,
        _ => Keep::Nothing,
    }
}

#[cfg(test)]
mod tests;
