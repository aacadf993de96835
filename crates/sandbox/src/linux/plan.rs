//! Works out the mounts that make a view, and makes the folders that they need.
//!
//! Usually one overlay covers the root. The kernel refuses that when the host has a mount beneath
//! it, since the overlay would show what the mount hides. Then the folders on the way to such
//! mounts are rebuilt in a skeleton, with their files copied, and each of their other subfolders
//! gets an overlay of its own.

use std::collections::BTreeMap;
use std::ffi::CString;
use std::fs::{self, File, Metadata};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rustix::fs::{Access, access};
use walkdir::WalkDir;

use super::mounts;
use super::skeleton::{Piece, Shape};
use crate::change::{Kind, Stamp, Time, look};
use crate::files::{copy_owner, set_mode, set_modified};
use crate::layer::{Layer, additions_name, upper_name};
use crate::view::View;

/// A larger file in a skeleton is shown read-only, since it would be copied for every command.
const LARGEST_COPY: u64 = 16 << 20;

/// The most entries that a folder may hold and still be copied so that it can be removed.
const MOST_COPIES: usize = 2000;

/// What is mounted. A relative `from` starts at the real root, however that has been covered since.
#[derive(Debug)]
pub(super) enum Mount {
    /// The skeleton, built in memory.
    Skeleton,
    /// `from`, with writes going to a layer.
    Overlay {
        from: CString,
        options: CString,
        work: CString,
    },
    /// `from`, with the mounts beneath it.
    Bind {
        from: CString,
        read_only: bool,
    },
    /// A folder that contains the root, made read-only. The view stays as it is.
    Surround,
    Hide,
}

/// The mounts of a view, in order.
#[derive(Debug)]
pub(crate) struct Plan {
    pub(crate) layers: Vec<Layer>,
    pub(super) root: CString,
    /// Each with its mount point.
    pub(super) mounts: Vec<(CString, Mount)>,
    pub(super) skeleton: Vec<Piece>,
    /// A descriptor whose number names each lower folder in turn. Options then hold no path, so
    /// nothing in them needs escaping.
    pub(super) lower: File,
}

pub(super) fn c_path(path: &Path) -> io::Result<CString> {
    Ok(CString::new(path.as_os_str().as_bytes())?)
}

pub(crate) fn prepare(stage: &Path, view: &View) -> io::Result<Plan> {
    let root = view.root.as_path();
    let (layers, mounts, skeleton, bound) = Default::default();
    let plan = Plan { layers, root: c_path(root)?, mounts, skeleton, lower: File::open(stage)? };
    let host = mounts::beneath(root)?;
    let mut builder = Builder { stage, root, host, bound, removable: &view.removable, plan };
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
    for path in outside {
        let bind = Mount::Bind { from: c_path(path)?, read_only: true };
        let mount = if root.starts_with(path) { Mount::Surround } else { bind };
        builder.plan.mounts.push((c_path(path)?, mount));
    }
    for folder in &view.also_staged {
        builder.overlay(folder, folder, &fs::metadata(folder)?)?;
    }
    for (index, folder) in view.additive.iter().enumerate() {
        if let Some(metadata) = look(folder)?.filter(Metadata::is_dir) {
            builder.mount_overlay(folder, folder, &additions_name(index), &metadata)?;
        }
    }
    let mut plan = builder.plan;
    // Test runners and searches walk the tree, and would find every command's unlanded files.
    plan.mounts.push((c_path(&fs::canonicalize(stage.join(".."))?)?, Mount::Hide));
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
        self.plan.mounts.push((c_path(&skeleton)?, Mount::Skeleton));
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
        let upper = upper_name(self.plan.layers.len());
        self.plan.layers.push(Layer { at: at.into(), mode: Stamp::of(like).mode });
        self.mount_overlay(from, at, &upper, like)
    }

    fn mount_overlay(
        &mut self,
        from: &Path,
        at: &Path,
        upper: &str,
        like: &Metadata,
    ) -> io::Result<()> {
        let (lower, work) = (self.plan.lower.as_raw_fd(), format!("w{upper}"));
        let top = self.stage.join(upper);
        fs::create_dir(&top)?;
        fs::create_dir(self.stage.join(&work))?;
        // An overlay's top folder shows the upper one's attributes. The time matters too: build
        // tools take a folder that is newer than their output for a change.
        copy_owner(like, &top);
        set_modified(&top, Time::modified(like))?;
        set_mode(&top, Stamp::of(like).mode)?;
        // Without `volatile`, unmounting would flush the whole file system that holds the stage.
        let options = CString::new(format!(
            "lowerdir=/proc/self/fd/{lower},upperdir={upper},workdir={work},\
             userxattr,volatile,index=off,xino=off"
        ))?;
        let mount = Mount::Overlay { from: c_path(from)?, options, work: CString::new(work)? };
        self.plan.mounts.push((c_path(&self.root.join(at))?, mount));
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
            self.plan.mounts.push((to, Mount::Bind { from, read_only }));
        }
        Ok(())
    }
}

fn is_small(folder: &Path) -> bool {
    let mut bytes = 0;
    WalkDir::new(folder).into_iter().enumerate().all(|(count, entry)| {
        let Ok(metadata) = entry.and_then(|entry| entry.metadata()) else { return false };
        bytes += Stamp::of(&metadata).size;
        count <= MOST_COPIES && bytes <= LARGEST_COPY
    })
}
