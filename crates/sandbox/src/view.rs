//! What a caller asks of a copy-on-write view.

use std::path::PathBuf;

/// How a command sees the file system. All paths are absolute and hold no symlink.
#[derive(Debug, Clone, Default)]
pub struct View {
    /// The work tree. Writes beneath it go to the stage.
    pub root: PathBuf,
    /// Files and folders that cannot be written: in the root, round it or elsewhere. Any that do
    /// not exist are skipped.
    pub read_only: Vec<PathBuf>,
    /// Folders in the root whose writes go straight to the real tree.
    pub pass_through: Vec<PathBuf>,
    /// Folders that the command may well remove. Where the view has to be pieced together, these
    /// are copied if they are small, since a folder with an overlay of its own cannot be removed.
    pub removable: Vec<PathBuf>,
    /// Folders outside the root whose writes go to the stage too. Only for a stage that is never
    /// landed.
    pub also_staged: Vec<PathBuf>,
    /// Folders within read-only ones that the command may write in. None of that is among the
    /// stage's changes, but [`Stage::add_new_files`](crate::Stage::add_new_files) can keep some.
    pub additive: Vec<PathBuf>,
}
