//! Which system calls change a path, and what each one's arguments mean.
//!
//! Calls that change a file through a descriptor are left alone, since the `open` was judged. That
//! lets `fchmod` through on a read-only descriptor, but trapping it would double `tar`'s cost.

use libc::{AT_EMPTY_PATH, AT_FDCWD, AT_SYMLINK_FOLLOW, AT_SYMLINK_NOFOLLOW};

/// The flags with which `open` can change something.
pub(super) const WRITING: u32 =
    (libc::O_WRONLY | libc::O_RDWR | libc::O_CREAT | libc::O_TRUNC).cast_unsigned();
/// The highest call that has been classified. A later one may take a path, so it gets `ENOSYS`, as
/// it would from an older kernel.
pub(super) const NEWEST: u32 = 469;

/// A convention by which a process calls the kernel. Each has its own numbers.
#[derive(Clone, Copy)]
pub(super) struct Abi {
    /// Its `AUDIT_ARCH_*` value.
    pub(super) arch: u32,
    pub(super) number: fn(&str) -> Option<u32>,
    /// The bits of a register that hold an address.
    address: u64,
    /// Calls beyond [`NEWEST`] that are the architecture's own, and take no path.
    pub(super) private: Option<(u32, u32)>,
}

macro_rules! abi {
    ($table:ident, $arch:expr, $address:expr, $private:expr) => {
        Abi {
            arch: $arch,
            number: |name| Some(name.parse::<syscalls::$table::Sysno>().ok()?.id().cast_unsigned()),
            address: $address,
            private: $private,
        }
    };
}

#[cfg(any(test, target_arch = "x86_64"))]
pub(super) const X86: [Abi; 2] =
    [abi!(x86_64, 0xc000_003e, u64::MAX, None), abi!(x86, 0x4000_0003, 0xffff_ffff, None)];
#[cfg(any(test, target_arch = "aarch64"))]
pub(super) const ARM: [Abi; 2] = [
    abi!(aarch64, 0xc000_00b7, u64::MAX, None),
    abi!(arm, 0x4000_0028, 0xffff_ffff, Some((0xf_0000, 0xf_0800))),
];
/// This machine's own convention, and that of its 32-bit programs.
#[cfg(target_arch = "x86_64")]
pub(super) const ABIS: [Abi; 2] = X86;
#[cfg(target_arch = "aarch64")]
pub(super) const ABIS: [Abi; 2] = ARM;

/// When the filter stops a call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Trap {
    Always,
    /// If the argument at this place has one of the [`WRITING`] flags.
    IfWriting(u32),
    /// If the argument at this place is not null. With no path, the call is about a descriptor.
    IfNamed(u32),
    /// It fails with `ENOSYS`, because it writes without a call that could be judged.
    Absent,
}

/// A path as a call gives it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Name {
    /// The descriptor of the folder that it is relative to.
    pub(super) folder: i32,
    /// Where its text is in the caller's memory.
    pub(super) address: u64,
    pub(super) last: Last,
    /// An empty text means the descriptor itself.
    pub(super) may_be_empty: bool,
    /// The folder also serves as the root.
    pub(super) is_rooted: bool,
}

/// How the last part of a path is taken.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Last {
    /// As an entry of its folder, which is to be made, removed or renamed.
    Entry,
    /// A symlink is followed only if a slash comes after it.
    Link,
    Follow,
}

/// What a call sets, other than content.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Setting {
    Mode(u32),
    Owner(u32, u32),
    Times,
    Attribute,
}

/// What a trapped call does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Call {
    Open(Name, i32),
    /// `openat2`, whose flags are at this address.
    OpenHow(Name, u64),
    Truncate(Name),
    Create {
        name: Name,
        folder: bool,
    },
    Remove {
        name: Name,
        folder: bool,
    },
    Set(Name, Setting),
    Link {
        from: Name,
        to: Name,
    },
    Rename {
        from: Name,
        to: Name,
        flags: u32,
    },
    /// After this, a path may mean one file to the caller and another to the supervisor.
    Rearrange,
}

type Args = [u64; 6];
type Decode = fn(&Args) -> Call;

const fn at(folder: u64, address: u64, last: Last) -> Name {
    Name { folder: folder as i32, address, last, may_be_empty: false, is_rooted: false }
}

const fn cwd(address: u64, last: Last) -> Name {
    at(AT_FDCWD as u64, address, last)
}

/// The path in the first two arguments of a call that takes `AT_*` flags.
fn flagged(args: &Args, flags: u64) -> Name {
    let has = |flag: i32| flags as i32 & flag != 0;
    let last = if has(AT_SYMLINK_NOFOLLOW) { Last::Link } else { Last::Follow };
    Name { may_be_empty: has(AT_EMPTY_PATH), ..at(args[0], args[1], last) }
}

/// An `open` of `name`, which follows a last symlink unless the flags say otherwise.
pub(super) fn open(name: Name, flags: u64) -> Call {
    let (flags, exclusive) = (flags as i32, libc::O_CREAT | libc::O_EXCL);
    let stops = flags & libc::O_NOFOLLOW != 0 || flags & exclusive == exclusive;
    Call::Open(Name { last: if stops { Last::Link } else { Last::Follow }, ..name }, flags)
}

/// Every call that the filter does not simply allow. An ABI has those that it has a number for.
#[rustfmt::skip]
pub(super) const TABLE: &[(&[&str], Trap, Decode)] = {
    use Call::{Create, Link, OpenHow, Rearrange, Remove, Rename, Set, Truncate};
    use Last::{Entry, Follow};
    use Setting::{Attribute, Mode, Owner, Times};
    use Trap::{Absent, Always, IfNamed, IfWriting};
    const CREAT: u64 = (libc::O_CREAT | libc::O_WRONLY | libc::O_TRUNC) as u64;
    &[
        (&["openat"], IfWriting(2), |a| open(at(a[0], a[1], Follow), a[2])),
        (&["open"], IfWriting(1), |a| open(cwd(a[0], Follow), a[1])),
        (&["creat"], Always, |a| open(cwd(a[0], Follow), CREAT)),
        (&["openat2"], Always, |a| OpenHow(at(a[0], a[1], Follow), a[2])),
        (&["truncate", "truncate64"], Always, |a| Truncate(cwd(a[0], Follow))),

        (&["mkdir"], Always, |a| Create { name: cwd(a[0], Entry), folder: true }),
        (&["mkdirat"], Always, |a| Create { name: at(a[0], a[1], Entry), folder: true }),
        (&["mknod"], Always, |a| Create { name: cwd(a[0], Entry), folder: false }),
        (&["mknodat"], Always, |a| Create { name: at(a[0], a[1], Entry), folder: false }),
        (&["symlink"], Always, |a| Create { name: cwd(a[1], Entry), folder: false }),
        (&["symlinkat"], Always, |a| Create { name: at(a[1], a[2], Entry), folder: false }),

        (&["unlink"], Always, |a| Remove { name: cwd(a[0], Entry), folder: false }),
        (&["rmdir"], Always, |a| Remove { name: cwd(a[0], Entry), folder: true }),
        (&["unlinkat"], Always, |a| {
            Remove { name: at(a[0], a[1], Entry), folder: a[2] as i32 & libc::AT_REMOVEDIR != 0 }
        }),

        (&["link"], Always, |a| Link { from: cwd(a[0], Last::Link), to: cwd(a[1], Entry) }),
        (&["linkat"], Always, |a| {
            let last = if a[4] as i32 & AT_SYMLINK_FOLLOW != 0 { Follow } else { Last::Link };
            Link { from: Name { last, ..flagged(a, a[4]) }, to: at(a[2], a[3], Entry) }
        }),
        (&["rename"], Always, |a| Rename { from: cwd(a[0], Entry), to: cwd(a[1], Entry), flags: 0 }),
        (&["renameat"], Always, |a| {
            Rename { from: at(a[0], a[1], Entry), to: at(a[2], a[3], Entry), flags: 0 }
        }),
        (&["renameat2"], Always, |a| {
            Rename { from: at(a[0], a[1], Entry), to: at(a[2], a[3], Entry), flags: a[4] as u32 }
        }),

        (&["chmod"], Always, |a| Set(cwd(a[0], Follow), Mode(a[1] as u32))),
        (&["fchmodat"], Always, |a| Set(at(a[0], a[1], Follow), Mode(a[2] as u32))),
        (&["fchmodat2"], Always, |a| Set(flagged(a, a[3]), Mode(a[2] as u32))),
        (&["chown", "chown32"], Always, |a| Set(cwd(a[0], Follow), Owner(a[1] as u32, a[2] as u32))),
        (&["lchown", "lchown32"], Always, |a| {
            Set(cwd(a[0], Last::Link), Owner(a[1] as u32, a[2] as u32))
        }),
        (&["fchownat"], Always, |a| Set(flagged(a, a[4]), Owner(a[2] as u32, a[3] as u32))),
        (&["utime", "utimes"], Always, |a| Set(cwd(a[0], Follow), Times)),
        (&["futimesat"], IfNamed(1), |a| Set(at(a[0], a[1], Follow), Times)),
        (&["utimensat", "utimensat_time64"], IfNamed(1), |a| Set(flagged(a, a[3]), Times)),
        (&["setxattr", "removexattr"], Always, |a| Set(cwd(a[0], Follow), Attribute)),
        (&["lsetxattr", "lremovexattr"], Always, |a| Set(cwd(a[0], Last::Link), Attribute)),
        (&["setxattrat", "removexattrat"], IfNamed(1), |a| Set(flagged(a, a[2]), Attribute)),
        (&["file_setattr"], IfNamed(1), |a| Set(flagged(a, a[4]), Attribute)),

        (&["chroot", "pivot_root", "setns"], Always, |_| Rearrange),
        (&["mount", "move_mount", "umount", "umount2"], Always, |_| Rearrange),
        (&["io_uring_setup", "open_by_handle_at"], Absent, |_| Rearrange),
    ]
};

/// The table, with the numbers of one ABI.
pub(super) struct Calls {
    pub(super) abi: Abi,
    /// Sorted by number.
    pub(super) rows: Vec<(u32, Trap, Decode)>,
}

impl Calls {
    pub(super) fn of(abi: Abi) -> Self {
        let mut rows = Vec::with_capacity(64);
        for (names, trap, decode) in TABLE {
            let numbers = names.iter().filter_map(|name| (abi.number)(name));
            rows.extend(numbers.map(|number| (number, *trap, *decode)));
        }
        rows.sort_unstable_by_key(|row| row.0);
        Self { abi, rows }
    }

    pub(super) fn decode(&self, data: &libc::seccomp_data) -> Option<Call> {
        let rows = (data.arch == self.abi.arch).then_some(&self.rows)?;
        let at = rows.binary_search_by_key(&data.nr.cast_unsigned(), |row| row.0).ok()?;
        Some(rows[at].2(&data.args.map(|arg| arg & self.abi.address)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_call_of_every_abi_has_been_classified() {
        macro_rules! extent {
            ($table:ident) => {{
                use syscalls::$table::Sysno;
                (Sysno::count(), Sysno::last().id().cast_unsigned())
            }};
        }
        assert_eq!(
            [extent!(x86_64), extent!(x86), extent!(aarch64), extent!(arm)],
            [(383, NEWEST), (459, NEWEST), (345, NEWEST), (422, NEWEST)],
            "Linux has new calls. Put each that can change a path in `TABLE`, and then raise \
             `NEWEST` and these counts."
        );
    }

    #[test]
    fn every_name_in_the_table_is_a_call() {
        for name in TABLE.iter().flat_map(|row| row.0) {
            assert!(X86.iter().chain(&ARM).any(|abi| (abi.number)(name).is_some()), "{name}");
        }
    }
}
