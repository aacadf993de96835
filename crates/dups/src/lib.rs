//! Refuses a public symbol that its package already has, and indexes symbols.
//!
//! The index only says where to look. `gate` refuses on nothing but the text of files as they are
//! now, so an index that is stale, damaged or missing can cost a hit but never cause one. `sweep`
//! finds the files that the index may be wrong about, and `trail` remembers what coders added and
//! removed. Only [`Index::update`] writes the index.

mod edits;
mod excludes;
mod gate;
mod index;
mod likeness;
mod listing;
mod outline;
mod sweep;
pub mod symbols;
mod trail;
mod tree;
mod update;

pub use edits::replaced;
pub use gate::{Writer, check_command, check_edits};
pub use index::Index;
pub use listing::{Duplicate, Found};
pub use update::Progress;
