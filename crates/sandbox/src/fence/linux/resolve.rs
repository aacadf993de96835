//! Finds the file that a call's path leads to, as the kernel will for the caller.
//!
//! Most paths hold no symlink and no `..`, and one `openat2` proves that. The others are walked part
//! by part from the caller's own root and folder.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File, Metadata};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rustix::fs::{
    CWD, Mode, OFlags, PROC_SUPER_MAGIC, ResolveFlags, fstatfs, openat, openat2, readlinkat,
};
use rustix::io::Errno;

use super::caller::{Caller, Miss, USUAL_PATH};
use super::calls::{Last, Name};
use super::mounts;

/// The kernel gives up after this many symlinks.
const MOST_LINKS: usize = 40;
const LOOK: OFlags = OFlags::PATH.union(OFlags::NOFOLLOW).union(OFlags::CLOEXEC);

/// What a path leads to.
#[derive(Debug, Clone)]
pub(super) struct Target {
    /// The supervisor's name for it: absolute, with no symlink among its folders. If nothing is
    /// there, those folders may be missing too.
    pub(super) path: PathBuf,
    pub(super) found: Option<Metadata>,
}

/// `is_rearranged` says that some process has changed its root or its mounts.
pub(super) fn resolve(
    caller: &mut Caller,
    name: Name,
    is_rearranged: bool,
) -> Result<Target, Miss> {
    let text = caller.read_text(name.address)?;
    let trimmed = text.iter().rposition(|byte| *byte != b'/').map_or(&text[..0], |at| &text[..=at]);
    let last_part = trimmed.rsplit(|byte| *byte == b'/').next().unwrap_or_default();
    let follows = match name.last {
        _ if text.is_empty() && !name.may_be_empty => return Err(Miss::Harmless),
        Last::Entry if matches!(last_part, b"" | b"." | b"..") => return Err(Miss::Harmless),
        Last::Entry => false,
        Last::Link => trimmed.len() < text.len() || last_part == b".",
        Last::Follow => true,
    };
    let base = match name.folder {
        libc::AT_FDCWD => Cow::Borrowed("cwd"),
        descriptor => format!("fd/{descriptor}").into(),
    };
    if !(is_rearranged || name.is_rooted || text.is_empty())
        && let Some(target) = plain(caller, &base, &text, follows)
    {
        return Ok(target);
    }
    let root = Node::of(caller.follow(if name.is_rooted { &base } else { "root" })?)?;
    let start =
        if text.starts_with(b"/") { root.again()? } else { Node::of(caller.follow(&base)?)? };
    let (node, missing) = walk(caller, &root, start, &text, follows)?;
    let mut path = node.name()?;
    if is_rearranged {
        path = mounts::translate(caller, &node.file, &node.metadata, &path)?;
    }
    Ok(match missing {
        Some(part) => Target { path: path.join(part), found: None },
        None => Target { path, found: Some(node.metadata) },
    })
}

/// The target, if the text with its folder in front is already the target's name.
fn plain(caller: &mut Caller, base: &str, text: &[u8], follows: bool) -> Option<Target> {
    let mut path = Vec::with_capacity(USUAL_PATH);
    if !text.starts_with(b"/") {
        caller.read_link(base, &mut path).ok()?;
        if !path.starts_with(b"/") || path.ends_with(b" (deleted)") {
            return None;
        }
        path.pop_if(|last| *last == b'/');
    }
    for part in parts(text) {
        if part == b".." {
            return None;
        }
        path.push(b'/');
        path.extend(part);
    }
    let path = PathBuf::from(OsString::from_vec(path));
    // A process in `/proc` is known to the supervisor, and to no other reader of the journal.
    if path.as_os_str().is_empty() || path.as_os_str().as_bytes().starts_with(b"/proc/") {
        return None;
    }
    let found = match openat2(CWD, &path, LOOK, Mode::empty(), ResolveFlags::NO_SYMLINKS) {
        Ok(file) => Some(File::from(file).metadata().ok()?),
        Err(Errno::NOENT) => None,
        Err(_) => return None,
    };
    let leads_on = follows && found.as_ref().is_some_and(Metadata::is_symlink);
    (!leads_on).then_some(Target { path, found })
}

fn parts(text: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    text.split(|byte| *byte == b'/').filter(|part| !matches!(*part, b"" | b"."))
}

/// Where the text leads from `at`; or the folder, and the last part, if only that is missing.
fn walk(
    caller: &mut Caller,
    root: &Node,
    mut at: Node,
    text: &[u8],
    follows: bool,
) -> Result<(Node, Option<OsString>), Miss> {
    let mut ahead: Vec<Vec<u8>> = parts(text).rev().map(Vec::from).collect();
    let mut links = 0;
    while let Some(part) = ahead.pop() {
        let part = OsStr::from_bytes(&part);
        if part == ".." && is_same(&at.metadata, &root.metadata) {
            continue;
        }
        let next = match openat(&at.file, part, LOOK, Mode::empty()) {
            Err(Errno::NOENT) if ahead.is_empty() => return Ok((at, Some(part.to_owned()))),
            next => Node::of(next.map_err(miss)?)?,
        };
        if !next.metadata.is_symlink() || (ahead.is_empty() && !follows) {
            at = next;
            continue;
        }
        links += 1;
        if links > MOST_LINKS {
            return Err(Miss::Failed(Errno::LOOP));
        }
        if fstatfs(&next.file).is_ok_and(|found| found.f_type == PROC_SUPER_MAGIC) {
            // `self` would be the supervisor. The others, such as `fd/3`, lead to open files
            // whatever their text says, so the kernel has to follow them.
            at = Node::of(if part == "self" || part == "thread-self" {
                caller.follow(".")?
            } else {
                openat(&at.file, part, LOOK - OFlags::NOFOLLOW, Mode::empty()).map_err(miss)?
            })?;
            continue;
        }
        let link = readlinkat(&next.file, c"", Vec::new()).map_err(miss)?.into_bytes();
        if link.starts_with(b"/") {
            at = root.again()?;
        }
        ahead.extend(parts(&link).rev().map(Vec::from));
    }
    Ok((at, None))
}

fn miss(errno: Errno) -> Miss {
    match errno {
        Errno::NOENT | Errno::NOTDIR => Miss::Harmless,
        errno => Miss::Failed(errno),
    }
}

pub(super) fn is_same(a: &Metadata, b: &Metadata) -> bool {
    (a.dev(), a.ino()) == (b.dev(), b.ino())
}

/// A file or folder on the way, opened only to be looked at.
struct Node {
    file: File,
    metadata: Metadata,
}

impl Node {
    fn of(file: OwnedFd) -> Result<Self, Miss> {
        let file = File::from(file);
        let metadata = file.metadata().map_err(|_| Miss::Failed(Errno::IO))?;
        Ok(Self { file, metadata })
    }

    fn again(&self) -> Result<Self, Miss> {
        let file = self.file.try_clone().map_err(|_| Miss::Failed(Errno::MFILE))?;
        Ok(Self { file, metadata: self.metadata.clone() })
    }

    /// Its path, among the mounts that it was reached through.
    fn name(&self) -> Result<PathBuf, Miss> {
        // This fails for a path that is longer than the kernel prints.
        let name = fs::read_link(format!("/proc/self/fd/{}", self.file.as_raw_fd()))
            .map_err(|_| Miss::Unreadable)?;
        let is_named = name.is_absolute() && self.metadata.nlink() > 0;
        (is_named && !name.starts_with(Path::new("/proc"))).then_some(name).ok_or(Miss::Harmless)
    }
}
