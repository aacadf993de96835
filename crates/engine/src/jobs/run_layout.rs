//! The names of a run's files and branches.

use shepherd_project::layout::RUNS;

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
}
