//! The hosts that Shepherd knows, one module each. No code outside this folder names one.

pub mod claude;
mod codex;
mod pi;

use shepherd_policy::Harness;

use crate::exchange::Vocabulary;
use crate::{Adapter, Host};

/// The host that is assumed when nothing shows which one is meant.
pub const DEFAULT_HOST: Harness = Harness::Claude;

/// Hosts that Shepherd cannot guard, and that Keel's `--target` flag accepts all the same.
pub const UNGUARDED_TARGETS: &[&str] = &["opencode"];

/// The description of a host.
pub fn host(harness: Harness) -> &'static Host {
    match harness {
        Harness::Claude => &claude::HOST,
        Harness::Codex => &codex::HOST,
        Harness::Pi => &pi::HOST,
    }
}

/// The adapter of a host.
pub fn adapter(harness: Harness) -> &'static dyn Adapter {
    host(harness).adapter
}

/// How to read the tool calls that a host sends to `shepherd dispatch`. One that has no extension
/// of ours may still be put behind somebody's adapter, which must then use Pi's tools.
pub fn vocabulary(harness: Harness) -> &'static dyn Vocabulary {
    host(harness).vocabulary.unwrap_or(&pi::Pi)
}
