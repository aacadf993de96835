//! Works out the mounts that make a view, and makes the folders that they need.
//!
//! Usually one overlay covers the root. The kernel refuses that when the host has a mount beneath
//! it, since the overlay would show what the mount hides. Then the folders on the way to such
//! mounts are rebuilt in a skeleton, with their files copied, and each of their other subfolders
//! gets an overlay of its own.

use std::collections::BTreeMap;
use std::ffi::CString;
use std::fs::{self, Metadata};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rustix::fs::{Access, access};

use super::mounts;
use super::skeleton::{Piece, Shape};
use crate::change::{Kind, Stamp, Time, look};
use crate::files::{copy_owner, set_mode, set_modified};
use crate::layer::{Layer, upper_name};
use crate::view::View;

/// A larger file in a skeleton is shown read-only, since it would be copied for every command.
const LARGEST_COPY: u64 = 16 << 20;

/// The most entries that a folder may hold and still be copied so that it can be removed.
const MOST_COPIES: usize = 2000;

/// One mount. A relative `from` starts at the real root, however that has been covered since.
#[derive(Debug)]
pub(super) enum Mount {
    /// Builds the skeleton in memory.
    Skeleton { at: CString },
    /// Shows `from` at `to`, with writes going to the layer of this number.
    Overlay { from: CString, to: CString, layer: usize },
    /// Shows `from` at `to`, with the mounts beneath it.
    Bind { from: CString, to: CString, read_only: bool },
    /// Makes a folder that contains the root read-only, and leaves the view as it is.
    Surround { folder: CString },
    /// Shows a folder as empty.
    Hide { folder: CString },
}

/// The mounts of a view, in order.
#[derive(Debug)]
pub(crate) struct Plan {
    pub(crate) layers: Vec<Layer>,
    pub(super) root: CString,
    pub(super) mounts: Vec<Mount>,
    pub(super) skeleton: Vec<Piece>,
}

pub(super) fn c_path(path: &Path) -> io::Result<CString> {
    Ok(CString::new(path.as_os_str().as_bytes())?)
}

pub(super) fn work_name(index: usize) -> String {
    format!("w{index}")
}

pub(crate) fn prepare(stage: &Path, view: &View) -> io::Result<Plan> {
    let root = view.root.as_path();
    let mut builder = Builder {
        stage,
        root,
        host: mounts::beneath(root)?,
        bound: BTreeMap::new(),
        removable: &view.removable,
        plan: Plan {
            layers: Vec::new(),
            root: c_path(root)?,
            mounts: Vec::new(),
            skeleton: Vec::new(),
        },
    };
    let mut outside = Vec::new();
    for (paths, read_only) in [(&view.pass_through, false), (&view.read_only, true)] {
        for path in paths.iter().filter(|path| *path != root) {
            // A path that this user cannot look at is one that the command cannot write.
            if !path.symlink_metadata().is_ok_and(|found| !found.is_symlink()) {
                continue;
            }
            match path.strip_prefix(root) {
                Ok(inside) => drop(builder.bound.insert(inside.to_path_buf(), read_only)),
                Err(_) if read_only => outside.push(path),
                Err(_) => {}
            }
        }
    }
    builder.cover_root()?;
    builder.bind_inside()?;
    outside.sort();
    outside.dedup_by(|inner, outer| inner.starts_with(outer));
    let mut plan = builder.plan;
    for path in outside {
        let (from, to) = (c_path(path)?, c_path(path)?);
        plan.mounts.push(if root.starts_with(path) {
            Mount::Surround { folder: to }
        } else {
            Mount::Bind { from, to, read_only: true }
        });
    }
    // Test runners and searches walk the tree, and would find every command's unlanded files.
    plan.mounts.push(Mount::Hide { folder: c_path(&fs::canonicalize(stage.join(".."))?)? });
    Ok(plan)
}

struct Builder<'a> {
    stage: &'a Path,
    root: &'a Path,
    /// The host's mounts beneath the root, and whether each is read-only.
    host: BTreeMap<PathBuf, bool>,
    /// Paths in the root that show the real thing, and whether each is made read-only.
    bound: BTreeMap<PathBuf, bool>,
    removable: &'a [PathBuf],
    plan: Plan,
}

impl Builder<'_> {
    fn cover_root(&mut self) -> io::Result<()> {
        let top = Path::new("");
        let metadata = fs::metadata(self.root)?;
        if self.host.is_empty() {
            return self.overlay(Path::new("."), top, &metadata);
        }
        let skeleton = self.stage.join("skeleton");
        fs::create_dir(&skeleton)?;
        self.plan.mounts.push(Mount::Skeleton { at: c_path(&skeleton)? });
        self.overlay(&skeleton, top, &metadata)?;
        self.rebuild(top, false)
    }

    /// With `deep`, subfolders are copied too.
    fn rebuild(&mut self, folder: &Path, deep: bool) -> io::Result<()> {
        for entry in fs::read_dir(self.root.join(folder))? {
            let entry = entry?;
            let Some(metadata) = look(&entry.path())? else { continue };
            let path = folder.join(entry.file_name());
            if self.host.get(&path).is_some_and(|read_only| *read_only || !metadata.is_dir()) {
                self.bound.entry(path.clone()).or_insert(false);
            }
            let bound = self.bound.contains_key(&path);
            let shape = match Stamp::of(&metadata).kind {
                Kind::Folder => Shape::Folder,
                _ if bound => Shape::Placeholder,
                Kind::Symlink => Shape::Link(c_path(&fs::read_link(entry.path())?)?),
                Kind::File
                    if metadata.len() <= LARGEST_COPY
                        && access(entry.path(), Access::READ_OK).is_ok() =>
                {
                    Shape::Copy
                }
                kind => {
                    self.bound.insert(path.clone(), kind == Kind::File);
                    Shape::Placeholder
                }
            };
            self.plan.skeleton.push(Piece(c_path(&path)?, shape));
            if metadata.is_dir() && !bound {
                self.subfolder(&path, &metadata, deep)?;
            }
        }
        Ok(())
    }

    fn subfolder(&mut self, path: &Path, metadata: &Metadata, deep: bool) -> io::Result<()> {
        let real = self.root.join(path);
        let deep = deep || (self.removable.contains(&real) && is_small(&real));
        if !deep && !self.host.keys().any(|point| point != path && point.starts_with(path)) {
            return self.overlay(path, path, metadata);
        }
        self.rebuild(path, deep)?;
        self.plan.skeleton.push(Piece(c_path(path)?, Shape::Filled));
        Ok(())
    }

    fn overlay(&mut self, from: &Path, at: &Path, like: &Metadata) -> io::Result<()> {
        let layer = self.plan.layers.len();
        let upper = self.stage.join(upper_name(layer));
        fs::create_dir(&upper)?;
        fs::create_dir(self.stage.join(work_name(layer)))?;
        // An overlay's top folder shows the upper one's attributes.
        make_like(like, &upper)?;
        self.plan.layers.push(Layer { at: at.into(), mode: Stamp::of(like).mode });
        let (from, to) = (c_path(from)?, c_path(&self.root.join(at))?);
        self.plan.mounts.push(Mount::Overlay { from, to, layer });
        Ok(())
    }

    /// Outer paths come first, and nothing inside a read-only one is opened up again.
    fn bind_inside(&mut self) -> io::Result<()> {
        let mut sealed: Option<&Path> = None;
        for (path, &read_only) in &self.bound {
            if sealed.is_some_and(|outer| path.starts_with(outer)) {
                continue;
            }
            sealed = read_only.then_some(path);
            let (from, to) = (c_path(path)?, c_path(&self.root.join(path))?);
            self.plan.mounts.push(Mount::Bind { from, to, read_only });
        }
        Ok(())
    }
}

/// The time matters too: build tools take a folder that is newer than their output for a change.
fn make_like(real: &Metadata, folder: &Path) -> io::Result<()> {
    copy_owner(real, folder);
    set_modified(folder, Time(real.mtime(), real.mtime_nsec()))?;
    set_mode(folder, Stamp::of(real).mode)
}

fn is_small(folder: &Path) -> bool {
    let (mut folders, mut count, mut bytes) = (vec![folder.to_path_buf()], 0, 0);
    while let Some(folder) = folders.pop() {
        let Ok(entries) = fs::read_dir(folder) else { return false };
        for entry in entries.flatten() {
            let Ok(metadata) = entry.metadata() else { return false };
            (count, bytes) = (count + 1, bytes + Stamp::of(&metadata).size);
            if count > MOST_COPIES || bytes > LARGEST_COPY {
                return false;
            }
            folders.extend(metadata.is_dir().then(|| entry.path()));
        }
    }
    true
}
