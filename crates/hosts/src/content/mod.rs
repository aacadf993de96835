//! The role prompts and skills, and the compiler that turns them into a host's files.
//!
//! Everything here is pure: the same [`Library`] always compiles to the same bytes.

mod compile;
mod document;
mod library;
mod neighbours;
mod project;
mod tree;

pub(crate) use compile::{Agent, Compiled, Tools, markdown, quoted, tools};
pub use document::{ContentError, Measure, measure};
pub use library::Library;
pub(crate) use project::DISPATCH_BY_PROMPT;
pub use tree::{Entry, File, MANIFEST_NAME, Manifest, Tree, sha256};
