//! Pi.

pub(crate) use crate::codex::Codex as Pi;
