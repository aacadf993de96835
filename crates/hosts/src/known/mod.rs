//! The hosts that Shepherd knows, one module each. No code outside this folder names one.

pub mod claude;
mod codex;
pub mod copilot;
pub mod opencode;
mod pi;

use shepherd_policy::Harness;

use crate::exchange::Vocabulary;
use crate::{Adapter, Host};

/// The host that is assumed when nothing shows which one is meant.
pub const DEFAULT_HOST: Harness = Harness::Claude;

/// A program that runs agents and reads the skills that `init` writes, but that Shepherd cannot guard.
pub struct UnguardedHost {
    /// Its name, as its users know it.
    pub title: &'static str,
    /// The names that it may have on `PATH`.
    pub programs: &'static [&'static str],
    /// As [`Files::skills`](crate::Files::skills).
    pub skills: &'static [&'static str],
}

/// Those that `doctor` warns of.
pub const UNGUARDED_HOSTS: &[UnguardedHost] = &[UnguardedHost {
    title: "Cursor",
    programs: &["cursor", "cursor-agent"],
    skills: &[".agents/skills", ".claude/skills"],
}];

/// The description of a host.
pub fn host(harness: Harness) -> &'static Host {
    match harness {
        Harness::Claude => &claude::HOST,
        Harness::Codex => &codex::HOST,
        Harness::Pi => &pi::HOST,
        Harness::Opencode => &opencode::HOST,
        Harness::Copilot => &copilot::HOST,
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
