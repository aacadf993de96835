//! Puts a new process into its view.
//!
//! All that takes `&self` runs between `fork` and `exec`, perhaps in a copy of a threaded process,
//! so it makes system calls only: it allocates nothing and takes no lock.
#![expect(unsafe_code, reason = "`unshare`, `dup3` and `mount_setattr` have no safe form")]

use std::ffi::{CStr, CString};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::path::Path;
use std::{fs, io};

use libc::O_CLOEXEC;
use rustix::fs::{CWD, Mode, OFlags, openat};
use rustix::io::{Errno, Result};
use rustix::mount::{MountFlags, MoveMountFlags, OpenTreeFlags, mount, move_mount, open_tree};
use rustix::process::{chdir, getegid, geteuid};
use rustix::thread::{CapabilitySet, UnshareFlags};

use super::plan::{Mount, Plan, c_path};

/// The step at which entering a view failed: one of these, or the index of a mount.
pub(super) type Step = i32;
pub(super) const UNSHARE: Step = -1;
pub(super) const MAP_IDS: Step = -2;
pub(super) const ENTER: Step = -3;

/// All that the new process needs, made ready beforehand.
pub(super) struct Entrance {
    plan: Plan,
    stage: CString,
    start_in: CString,
    users: IdMap,
    groups: IdMap,
}

/// Maps ids to themselves.
struct IdMap {
    /// Every id, so that root keeps its power over others' files.
    all: Option<String>,
    /// The caller's own, which is all that anyone else may map.
    own: String,
}

impl IdMap {
    fn new(id: u32, table: &str) -> Self {
        let range = |line: &str| {
            let mut fields = line.split_whitespace();
            let first = fields.next()?;
            Some(format!("{first} {first} {}\n", fields.nth(1)?))
        };
        let table = geteuid().is_root().then(|| fs::read_to_string(table).ok()).flatten();
        let all = table.map(|table| table.lines().filter_map(range).collect());
        Self { all, own: format!("{id} {id} 1\n") }
    }

    fn write_all(&self, process: BorrowedFd, file: &CStr) -> Result<()> {
        write(process, file, self.all.as_ref().ok_or(Errno::PERM)?)
    }
}

fn write(folder: BorrowedFd, file: &CStr, text: &str) -> Result<()> {
    let file = openat(folder, file, OFlags::WRONLY | OFlags::CLOEXEC, Mode::empty())?;
    rustix::io::write(file, text.as_bytes()).map(drop)
}

pub(super) fn open_folder(base: impl AsFd, path: &CStr) -> Result<OwnedFd> {
    openat(base, path, OFlags::PATH | OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty())
}

impl Entrance {
    pub(super) fn new(stage: &Path, plan: Plan, start_in: &Path) -> io::Result<Self> {
        Ok(Self {
            plan,
            stage: c_path(stage)?,
            start_in: c_path(start_in)?,
            users: IdMap::new(geteuid().as_raw(), "/proc/self/uid_map"),
            groups: IdMap::new(getegid().as_raw(), "/proc/self/gid_map"),
        })
    }

    /// Says, for a person, what a step was doing.
    pub(super) fn describe(&self, step: Step) -> String {
        match usize::try_from(step).ok().and_then(|index| self.plan.mounts.get(index)) {
            Some((to, Mount::Overlay { .. })) => {
                format!("mount an overlay on {}", to.to_string_lossy())
            }
            Some((_, Mount::Skeleton)) => "copy the top of the work tree".to_owned(),
            Some((to, _)) => format!("mount {}", to.to_string_lossy()),
            None if step == UNSHARE => "make a user namespace".to_owned(),
            None if step == MAP_IDS => "map ids in a user namespace".to_owned(),
            None => "enter the staged view".to_owned(),
        }
    }

    /// Gives this process namespaces of its own.
    pub(super) fn unshare(&self) -> Result<()> {
        // SAFETY: the descriptor table, whose unsharing is the hazard, is not among the flags.
        unsafe { rustix::thread::unshare_unsafe(UnshareFlags::NEWUSER | UnshareFlags::NEWNS) }
    }

    /// Maps the ids of the process with this `/proc` folder. Only one outside may map them all.
    pub(super) fn map_ids(&self, process: BorrowedFd) -> Result<()> {
        if self.users.write_all(process, c"uid_map").is_err() {
            write(process, c"uid_map", &self.users.own)?;
        }
        if self.groups.write_all(process, c"gid_map").is_err() {
            write(process, c"setgroups", "deny")?;
            write(process, c"gid_map", &self.groups.own)?;
        }
        Ok(())
    }

    /// Makes the mounts and steps into them.
    pub(super) fn enter(&self) -> std::result::Result<(), (Step, Errno)> {
        let entering = |error| (ENTER, error);
        let real_root = open_folder(CWD, &self.plan.root).map_err(entering)?;
        chdir(&*self.stage).map_err(entering)?;
        for (step, (to, mount)) in (0..).zip(&self.plan.mounts) {
            self.mount(real_root.as_fd(), to, mount).map_err(|error| (step, error))?;
        }
        // Any other user loses every capability at `exec`. Root could otherwise undo the mounts.
        rustix::thread::remove_capability_from_bounding_set(CapabilitySet::SYS_ADMIN)
            .map_err(entering)?;
        chdir(&*self.start_in).map_err(entering)
    }

    fn mount(&self, real_root: BorrowedFd, to: &CStr, what: &Mount) -> Result<()> {
        let Plan { root, skeleton, lower, .. } = &self.plan;
        match what {
            Mount::Overlay { from, options, work } => {
                let from = open_folder(real_root, from)?;
                // SAFETY: both descriptors are open, and `lower` exists only to be replaced.
                check(unsafe {
                    libc::dup3(from.as_raw_fd(), lower.as_raw_fd(), O_CLOEXEC).into()
                })?;
                mount(c"shepherd", to, c"overlay", MountFlags::empty(), options.as_c_str())?;
                open_folder(CWD, work).map(open_up)
            }
            Mount::Bind { from, read_only } => match copy_mounts(real_root, from, *read_only) {
                // It was removed after the plan was made.
                Err(Errno::NOENT) => Ok(()),
                tree => attach(tree?, to),
            },
            Mount::Skeleton => {
                mount(c"shepherd", to, c"tmpfs", MountFlags::empty(), None)?;
                let top = open_folder(CWD, to)?;
                skeleton.iter().try_for_each(|piece| piece.build(real_root, top.as_fd()))
            }
            Mount::Hide => mount(c"shepherd", to, c"tmpfs", MountFlags::RDONLY, None),
            Mount::Surround => {
                let view = copy_mounts(CWD, root, false)?;
                attach(copy_mounts(CWD, to, true)?, to)?;
                attach(view, root)
            }
        }
    }
}

/// The kernel gives an overlay's own files no permissions, which would make `find` and `grep -r`
/// fail for anyone at work in the real tree meanwhile.
fn open_up(work: OwnedFd) {
    for path in
        [c"work", c"work/incompat", c"work/incompat/volatile", c"work/incompat/volatile/dirty"]
    {
        let _ = rustix::fs::chmodat(&work, path, Mode::RWXU, rustix::fs::AtFlags::empty());
    }
}

fn copy_mounts(base: BorrowedFd, path: &CStr, read_only: bool) -> Result<OwnedFd> {
    let flags = OpenTreeFlags::OPEN_TREE_CLONE
        | OpenTreeFlags::OPEN_TREE_CLOEXEC
        | OpenTreeFlags::AT_RECURSIVE;
    let tree = open_tree(base, path, flags)?;
    if read_only {
        // `struct mount_attr`: flags to set (`MOUNT_ATTR_RDONLY`), flags to clear, propagation, id
        // map.
        let attributes: [u64; 4] = [1, 0, 0, 0];
        // SAFETY: the path and the attributes outlive the call, and the size is theirs.
        check(unsafe {
            libc::syscall(
                libc::SYS_mount_setattr,
                tree.as_raw_fd(),
                c"".as_ptr(),
                libc::AT_EMPTY_PATH | libc::AT_RECURSIVE,
                attributes.as_ptr(),
                size_of_val(&attributes),
            )
        })?;
    }
    Ok(tree)
}

fn attach(tree: OwnedFd, at: &CStr) -> Result<()> {
    move_mount(tree, c"", CWD, at, MoveMountFlags::MOVE_MOUNT_F_EMPTY_PATH)
}

fn check(result: libc::c_long) -> Result<()> {
    if result >= 0 {
        return Ok(());
    }
    Err(Errno::from_io_error(&io::Error::last_os_error()).unwrap_or(Errno::IO))
}
