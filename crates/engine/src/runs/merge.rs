//! What git's files say of a merge that is under way.

use std::fs;
use std::time::UNIX_EPOCH;

use anyhow::Result;
use itertools::Itertools;
use shepherd_project::Project;
use shepherd_project::ledger::Timestamp;

/// When the merge that is under way in `tree` began.
pub(crate) fn merge_began(tree: &Project) -> Option<Timestamp> {
    let began = fs::metadata(tree.git_dir().join("MERGE_HEAD")).ok()?.modified().ok()?;
    Some(Timestamp(began.duration_since(UNIX_EPOCH).ok()?.as_micros().try_into().ok()?))
}

/// The files that git could not merge. They stay listed until the merge is committed.
pub(crate) fn conflicts(tree: &Project) -> Result<Vec<String>> {
    let entries = tree.git().items(["ls-files", "--unmerged", "-z"])?;
    Ok(entries.iter().filter_map(|it| Some(it.split_once('\t')?.1.to_owned())).dedup().collect())
}

/// Those of `paths` that still hold a conflict marker.
pub(crate) fn marked<'a>(tree: &Project, paths: &'a [String]) -> Vec<&'a String> {
    let has_marker = |path: &&String| {
        let bytes =
            tree.git().files_called(path).iter().flat_map(fs::read).collect_vec().join(&b'\n');
        let mut lines = bytes.split(|byte| *byte == b'\n');
        lines.any(|line| line.starts_with(b"<<<<<<< ") || line.starts_with(b">>>>>>> "))
    };
    paths.iter().filter(has_marker).collect()
}
