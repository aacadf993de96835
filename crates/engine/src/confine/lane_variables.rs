//! The variables with which checks and set-up run in a lane.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use shepherd_project::{Project, resolve};

/// Names the lane, and points it at its own tools. A shell in which the main tree's Python
/// environment is active would otherwise test the main tree's code. None outside a lane.
pub(crate) fn lane_variables(tree: &Project) -> Vec<(OsString, OsString)> {
    let Some(mark) = tree.lane_mark() else { return Vec::new() };
    let trees = tree.work_trees();
    let own_copy = |folder: &Path| -> Option<PathBuf> {
        let folder = Some(folder).filter(|folder| folder.is_absolute()).map(resolve)?;
        let within = trees.iter().filter_map(|other| folder.strip_prefix(other).ok());
        let own = tree.root().join(within.min_by_key(|rest| rest.as_os_str().len())?);
        own.is_dir().then_some(own)
    };
    let path = env::var_os("PATH").and_then(|path| {
        let folders = env::split_paths(&path).flat_map(|folder| [own_copy(&folder), Some(folder)]);
        env::join_paths(folders.flatten()).ok()
    });
    let python = env::var_os("VIRTUAL_ENV").and_then(|folder| own_copy(folder.as_ref()));
    let all = [
        ("SHEPHERD_LANE", Some(mark.lane.into())),
        ("SHEPHERD_LANE_INDEX", Some(mark.index.to_string().into())),
        ("PATH", path),
        ("VIRTUAL_ENV", python.map(OsString::from)),
    ];
    all.into_iter().filter_map(|(name, value)| Some((name.into(), value?))).collect()
}
