//! The policy engine and the shell reader, directly.

pub(super) mod guard;
pub(super) mod shell;
