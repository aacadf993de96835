//! Who is doing what, and what was decided.

pub(crate) mod dups;
pub(super) mod log;
pub(super) mod release;
pub(super) mod report;
pub(super) mod scope;
pub(super) mod status;
