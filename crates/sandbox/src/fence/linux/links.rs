//! Finds the other names of a file that has several. pnpm links a workspace's tracked files into
//! `node_modules`, where a write would change them unjudged.

use std::collections::HashMap;
use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::inbox::while_receiving;
use super::resolve::{Target, is_same};
use crate::fence::Judge;

/// How long a listing is trusted. Links that the command makes itself are added as they are made.
const FRESH: Duration = Duration::from_secs(30);

/// The files of the work tree that have more than one name, other than the free ones.
pub(super) struct Links<'a> {
    root: &'a Path,
    listed: Option<Instant>,
    names: HashMap<u64, Vec<PathBuf>>,
}

impl<'a> Links<'a> {
    pub(super) fn new(root: &'a Path) -> Self {
        Self { root, listed: None, names: HashMap::new() }
    }

    /// The names of `file` other than `path`. The tree is listed when that is first asked.
    pub(super) fn others(
        &mut self,
        judge: &mut dyn Judge,
        path: &Path,
        file: &Metadata,
    ) -> Vec<Target> {
        if self.listed.is_none_or(|listed| listed.elapsed() > FRESH) {
            while_receiving(|| self.list(judge));
        }
        let names = self.names.get(&file.ino()).into_iter().flatten();
        let still_it = |name: &PathBuf| {
            let found = name.symlink_metadata().ok().filter(|found| is_same(found, file))?;
            Some(Target { path: name.clone(), found: Some(found) })
        };
        names.filter(|name| *name != path).filter_map(still_it).collect()
    }

    /// Notes a name that `file` has, or is about to have.
    pub(super) fn add(&mut self, name: &Path, file: &Metadata) {
        if self.listed.is_some() {
            self.names.entry(file.ino()).or_default().push(name.to_owned());
        }
    }

    fn list(&mut self, judge: &mut dyn Judge) {
        self.names.clear();
        self.listed = Some(Instant::now());
        let mut folders = vec![self.root.to_owned()];
        while let Some(folder) = folders.pop() {
            for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
                let path = entry.path();
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    // Git never changes an object in place, so nothing writes through its links.
                    if entry.file_name() != ".git" && !judge.is_free_throughout(&path) {
                        folders.push(path);
                    }
                } else if let Some(file) = entry.metadata().ok().filter(|file| file.nlink() > 1) {
                    self.add(&path, &file);
                }
            }
        }
    }
}
