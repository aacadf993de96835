//! The names of a run's files, work trees and branches.

use std::path::{Path, PathBuf};

use shepherd_project::layout::{LANES, RUNS};

use crate::runs::content::within;
use crate::runs::schedule::Item;

/// A run's places, which all follow from its name. Text paths are relative to a work tree.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Layout<'a>(pub(crate) &'a str);

impl Layout<'_> {
    pub(crate) fn change(self) -> String {
        shepherd_contract::layout::folder(self.0)
    }

    pub(crate) fn plan(self) -> String {
        shepherd_contract::layout::tasks_file(self.0)
    }

    pub(crate) fn folder(self) -> String {
        format!("{RUNS}/{}", self.0)
    }

    pub(crate) fn mesh(self) -> String {
        format!("{}/mesh.md", self.folder())
    }

    pub(crate) fn seed(self) -> String {
        format!("{}/seed.md", self.folder())
    }

    pub(crate) fn reports(self) -> String {
        format!("{}/reports", self.folder())
    }

    pub(crate) fn branch(self, lane: &str) -> String {
        format!("shepherd/{}/{lane}", self.0)
    }

    pub(crate) fn tree(self, root: &Path, lane: &str) -> PathBuf {
        root.join(LANES).join(self.0).join(lane)
    }

    /// Whether `path` is a record, such as the plan or a report, which reviews and checks ignore.
    /// Another file of the change is no record if one of `items` may write it.
    pub(crate) fn is_record(self, path: &str, items: &[Item]) -> bool {
        let under = |folder: String| Path::new(path).starts_with(folder);
        let is_work = || path != self.plan() && items.iter().any(|item| within(&item.scope, path));
        under(self.folder()) || (under(self.change()) && !is_work())
    }
}
