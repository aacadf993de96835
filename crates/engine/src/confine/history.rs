//! What earlier landings did to real files, which a later one has to tell from others' work.
//!
//! It is changed only under the store's lock. If it is lost, more changes are held as raced.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use shepherd_project::Project;
use shepherd_sandbox::{Change, Kind, Stamp, Time, set_modified_now, write_atomically};

/// How many steps are remembered for one file.
const MOST_STEPS: usize = 200;

/// Both maps go by absolute path.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct History {
    renewals: BTreeMap<String, Renewal>,
    /// For each log, when a change to it landed and how long it was before that, oldest first.
    logs: BTreeMap<String, Vec<(Time, u64)>>,
}

/// A file to which nothing has happened lately but that it was given new times.
#[derive(Serialize, Deserialize)]
struct Renewal {
    /// When it last really changed.
    changed: Time,
    /// Its stamps since then.
    earlier: Vec<Stamp>,
    /// Its stamp now, and when that was set.
    now: (Stamp, Time),
}

impl History {
    pub(crate) fn read(project: &Project) -> Self {
        let bytes = fs::read(file(project)).ok();
        bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
    }

    pub(crate) fn save(mut self, project: &Project) {
        self.renewals.retain(|path, renewal| state(path.as_ref()) == Some(renewal.now));
        self.logs.retain(|path, _| Path::new(path).exists());
        if let Ok(bytes) = serde_json::to_vec(&self) {
            let _ = write_atomically(&file(project), &bytes);
        }
    }

    /// Gives a real file a new time, so that no build takes what it made of a held version for
    /// current.
    pub(crate) fn renew(&mut self, path: &Path) {
        let Some(was) = state(path).filter(|(stamp, _)| stamp.kind == Kind::File) else { return };
        let Some(now) = set_modified_now(path).ok().and_then(|()| state(path)) else { return };
        let known = self.renewals.remove(&key(path)).filter(|renewal| renewal.now == was);
        let (changed, mut earlier) =
            known.map_or((was.1, Vec::new()), |it| (it.changed, it.earlier));
        push_bounded(&mut earlier, was.0);
        self.renewals.insert(key(path), Renewal { changed, earlier, now });
    }

    fn renewal(&self, path: &Path) -> Option<&Renewal> {
        self.renewals.get(&key(path)).filter(|renewal| state(path) == Some(renewal.now))
    }

    /// Clears the mark of a race from each change whose file has only been renewed since `started`.
    pub(crate) fn excuse_renewals(&self, root: &Path, started: Time, changes: &mut [Change]) {
        for change in changes.iter_mut().filter(|change| change.raced && !change.touched) {
            change.raced =
                self.renewal(&root.join(&change.path)).is_none_or(|it| it.changed > started);
        }
    }

    /// `stamp`, or the present one if the file has only been renewed since.
    pub(crate) fn renewed(&self, path: &Path, stamp: Stamp) -> Stamp {
        self.renewal(path).filter(|it| it.earlier.contains(&stamp)).map_or(stamp, |it| it.now.0)
    }

    /// Notes that a change to a log has just landed.
    pub(crate) fn note_log(&mut self, path: &Path, length_before: u64) {
        if let Some((_, landed)) = state(path) {
            push_bounded(self.logs.entry(key(path)).or_default(), (landed, length_before));
        }
    }

    /// How long a log was at `time`, if a change to it has landed since.
    pub(crate) fn length_at(&self, path: &Path, time: Time) -> Option<u64> {
        Some(self.logs.get(&key(path))?.iter().find(|(landed, _)| *landed > time)?.1)
    }
}

fn push_bounded<T>(steps: &mut Vec<T>, step: T) {
    steps.drain(..steps.len().saturating_sub(MOST_STEPS - 1));
    steps.push(step);
}

fn state(path: &Path) -> Option<(Stamp, Time)> {
    path.symlink_metadata().ok().map(|found| (Stamp::of(&found), Time::changed(&found)))
}

fn key(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

fn file(project: &Project) -> PathBuf {
    project.state_dir().join("landings.json")
}
