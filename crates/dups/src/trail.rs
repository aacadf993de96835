//! The symbols that coders lately added to a work tree or took from it.
//!
//! A step is noted before its write happens, and the write may never happen. So a step only says
//! which file to look at.

use std::collections::HashSet;
use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use shepherd_policy::DispatchId;
use shepherd_project::Project;

use crate::index;
use crate::outline::mentions;
use crate::symbols::Kind;

pub(crate) const EXTENSION: &str = "trail";
/// How much of the file's end is read: about 500 writes.
const RECENT_BYTES: u64 = 64 << 10;

pub(crate) type Key = (String, Kind);

/// What one write did to one file's symbols.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Step {
    pub(crate) by: Option<DispatchId>,
    pub(crate) path: String,
    pub(crate) added: Vec<Key>,
    pub(crate) removed: Vec<Key>,
}

pub(crate) fn file(project: &Project, root: &Path) -> PathBuf {
    index::folder(project).join(format!("{:016x}.{EXTENSION}", index::tree_id(root)))
}

fn tail(path: &Path) -> io::Result<Vec<u8>> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(RECENT_BYTES)))?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The recent steps that mention one of `names`, oldest first and each once.
pub(crate) fn recent(project: &Project, names: &HashSet<&str>) -> Vec<Step> {
    let bytes = tail(&file(project, project.root())).unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    let lines = text.lines().filter(|line| mentions(line, names));
    let mut seen = HashSet::new();
    lines
        .filter(|line| seen.insert(*line))
        .filter_map(|line| serde_json::from_str(line).ok())
        .collect()
}

pub(crate) fn append(project: &Project, steps: &[Step]) -> io::Result<()> {
    let (path, mut lines) = (file(project, project.root()), Vec::new());
    for step in steps {
        // The newline comes first, so that a torn line cannot spoil the next.
        lines.push(b'\n');
        serde_json::to_writer(&mut lines, step)?;
    }
    let open = || OpenOptions::new().append(true).create(true).open(&path);
    let mut file =
        open().or_else(|_| fs::create_dir(index::folder(project)).and_then(|()| open()))?;
    file.lock()?;
    if file.metadata()?.len() > 4 * RECENT_BYTES {
        lines.splice(..0, tail(&path)?);
        file.set_len(0)?;
    }
    file.write_all(&lines)
}
