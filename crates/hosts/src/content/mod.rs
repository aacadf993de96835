//! The role prompts and skills, the compiler that turns them into each host's files, and the
//! choice of a model for a role.
//!
//! Everything here is pure: the same [`Library`] always compiles to the same bytes.

mod compile;
mod document;
mod hooks;
mod library;
mod models;
mod tools;
mod tree;

pub use compile::{compile, project_files};
pub use document::{ContentError, Measure, measure};
pub use hooks::{Hook, hook_arguments, hooks};
pub use library::Library;
pub use models::{Model, ModelError, Models, Resolution, Source, resolve};
pub use tree::{Entry, File, MANIFEST_NAME, Manifest, Tree, sha256};
