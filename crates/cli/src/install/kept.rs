//! What `init` keeps in the user's data folder, because a package manager may take the original away.
//!
//! The hooks name the binary by its path. `npx` and `uvx` run it from a cache, and other installers
//! move it at each upgrade. Such a binary is copied to one lasting place, which the hooks then name.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};
use semver::Version;
use shepherd_project::is_program;
use shepherd_sandbox::AtomicWrite;
use walkdir::WalkDir;

use crate::install::files;

const NAME: &str = "shepherd";
const VERSION: &str = env!("CARGO_PKG_VERSION");
/// Where a release holds the hosts' npm packages, from the binary's folder or the one above it.
const SHIPPED: &str = "share/shepherd/packages";

/// The folder of the copies. It may not exist yet.
pub(crate) struct Kept(PathBuf);

impl Kept {
    /// None for a user who has no home folder.
    pub(crate) fn locate() -> Option<Self> {
        let chosen = env::var_os("XDG_DATA_HOME").map(PathBuf::from).filter(|it| it.is_absolute());
        let data = chosen.or_else(|| Some(env::home_dir()?.join(".local/share")))?;
        Some(Self(data.join(NAME)))
    }

    /// The copy of the binary, with symlinks resolved.
    pub(crate) fn binary(&self) -> PathBuf {
        shepherd_project::resolve(&self.0.join("bin")).join(NAME)
    }

    /// The copy of one of the npm packages, which lie side by side as npm would install them.
    pub(crate) fn package(&self, name: &str) -> PathBuf {
        self.0.join("node_modules").join(name)
    }

    fn version_file(&self) -> PathBuf {
        self.0.join("version")
    }

    fn version(&self) -> Option<Version> {
        fs::read_to_string(self.version_file()).ok()?.trim().parse().ok()
    }

    /// Every repository shares the copy, and an earlier version refuses a later one's ledger.
    fn is_later(&self) -> bool {
        self.version() > VERSION.parse().ok() && is_program(&self.binary())
    }

    /// Makes the copy the same as the binary `own`, unless it is of a later version. The packages come
    /// along, since the copy may later be asked to set up a host that needs them.
    pub(crate) fn keep_binary(&self, own: &Path) -> Result<()> {
        if self.is_later() {
            return Ok(());
        }
        self.keep_packages(own)?;
        copy(own, &self.binary(), 0o777)?;
        files::write(&self.version_file(), &format!("{VERSION}\n"))
    }

    /// Copies the npm packages that came with `own`, if any did, unless those kept are later.
    pub(crate) fn keep_packages(&self, own: &Path) -> Result<()> {
        let mut places = own.ancestors().skip(1).take(2).map(|folder| folder.join(SHIPPED));
        let Some(shipped) = places.find(|it| it.is_dir() && !self.is_later()) else {
            return Ok(());
        };
        let (kept, wanted) = (self.package(""), files_under(&shipped)?);
        wanted.iter().try_for_each(|file| copy(&shipped.join(file), &kept.join(file), 0o666))?;
        files_under(&kept)?.difference(&wanted).try_for_each(|file| files::remove(&kept.join(file)))
    }

    /// Gives agents a `shepherd` to run by name, in the user's own folder of programs.
    pub(crate) fn link(&self) -> Result<()> {
        let Some(link) = users_program().filter(|link| !link.exists()) else { return Ok(()) };
        files::remove(&link)?;
        fs::create_dir_all(link.with_file_name(""))
            .and_then(|()| std::os::unix::fs::symlink(self.binary(), &link))
            .with_context(|| format!("cannot link {}", link.display()))
    }
}

/// Where a user's own `shepherd` goes.
pub(crate) fn users_program() -> Option<PathBuf> {
    Some(env::home_dir()?.join(".local/bin").join(NAME))
}

/// Brings the copies up to date if this binary is of a later version. Otherwise it would migrate a
/// ledger that the hooks then could not open.
pub(crate) fn follow_upgrade() -> Result<()> {
    let is_earlier = |kept: &Kept| kept.version().is_some_and(|it| Some(it) < VERSION.parse().ok());
    let Some(kept) = Kept::locate().filter(is_earlier) else { return Ok(()) };
    kept.keep_binary(&own_path()?)
}

/// This binary, with symlinks resolved.
pub(crate) fn own_path() -> Result<PathBuf> {
    let path = env::current_exe().and_then(|path| path.canonicalize());
    path.context("cannot find this program's own path")
}

/// Whether the binary at `path` may be gone after an upgrade, or once a cache is cleared.
pub(crate) fn may_vanish(path: &Path) -> bool {
    let tag = |folder: &Path| fs::read_to_string(folder.join("CACHEDIR.TAG")).ok();
    match path.ancestors().find_map(tag) {
        // Someone who runs their own build wants the hooks to follow it.
        Some(tag) => !tag.contains("cargo"),
        None => is_in_environment(path) || path.to_string_lossy().contains(VERSION),
    }
}

/// Whether `path` is among one project's or one command's Node.js or Python packages.
fn is_in_environment(path: &Path) -> bool {
    path.ancestors().any(|it| it.ends_with("node_modules") || it.join("pyvenv.cfg").exists())
}

/// The `shepherd` that a host would find. It leaves out what `npx` and the like add to `PATH` for
/// one command.
pub(crate) fn lasting_on_path() -> Option<PathBuf> {
    let path = env::var_os("PATH")?;
    let folders = env::split_paths(&path).filter(|folder| !is_in_environment(folder));
    folders.map(|folder| folder.join(NAME)).find(|path| is_program(path))
}

/// Whether `program`, which may be a package manager's launcher, starts this version.
pub(crate) fn is_this_version(program: &Path) -> bool {
    let output = Command::new(program).arg("--version").output();
    output.is_ok_and(|output| output.stdout.trim_ascii() == format!("{NAME} {VERSION}").as_bytes())
}

/// One rename puts the copy in place, so a hook that starts meanwhile runs the old or the new.
fn copy(from: &Path, to: &Path, new_mode: u32) -> Result<()> {
    let attempt = || {
        let content = fs::read(from)?;
        if fs::read(to).is_ok_and(|present| present == content) {
            return Ok(());
        }
        fs::create_dir_all(to.with_file_name(""))?;
        AtomicWrite { new_mode, sync: new_mode & 0o100 != 0 }.write(to, &content)
    };
    attempt().with_context(|| format!("cannot copy {} to {}", from.display(), to.display()))
}

fn files_under(folder: &Path) -> Result<BTreeSet<PathBuf>> {
    let mut found = BTreeSet::new();
    for entry in WalkDir::new(folder) {
        let entry = entry?;
        if !entry.file_type().is_dir() {
            found.insert(entry.path().strip_prefix(folder)?.to_owned());
        }
    }
    Ok(found)
}
