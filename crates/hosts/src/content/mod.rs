//! The role prompts and skills, and the compiler that turns them into a host's files.
//!
//! Everything here is pure: the same [`Library`] always compiles to the same bytes.

mod compile;
mod document;
mod hooks;
mod library;
mod tree;

pub(crate) use compile::{Agent, Compiled, Tools, markdown, quoted, tools};
pub use document::{ContentError, Measure, measure};
pub(crate) use hooks::hooks_file;
pub use hooks::{Hook, hook_arguments, hooks};
pub use library::Library;
pub use tree::{Entry, File, MANIFEST_NAME, Manifest, Tree, sha256};
