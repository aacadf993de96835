//! The names of a run's files and branches.

use shepherd_contract::layout::Location;
use shepherd_project::layout::RUNS;

/// A run's places, which all follow from its plan's. Text paths are relative to a work tree.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Layout<'a>(pub(crate) &'a Location);

impl Layout<'_> {
    /// The change's folder or, if it has none, its plan.
    pub(crate) fn change(self) -> String {
        self.0.records().into()
    }

    pub(crate) fn plan(self) -> String {
        self.0.file().into()
    }

    pub(crate) fn folder(self) -> String {
        format!("{RUNS}/{}", self.0.name())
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
        format!("shepherd/{}/{lane}", self.0.name())
    }
}
