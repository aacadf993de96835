//! Translates each host's payloads to one [`Event`], and a [`Reply`] back. There is no policy here.
//!
//! `claude`, `codex` and `pi` are the adapters. `payload` bounds what they decode, and `patch` and
//! `diff` find the paths in Codex's patches and in git's.

mod claude;
mod codex;
pub mod content;
mod diff;
mod event;
pub mod exchange;
mod patch;
mod payload;
mod pi;
mod reply;

pub use diff::diff_paths;
pub use event::{Call, Change, Child, Edit, Event, Kind, Launch, Link, Replacement, Tool};
pub use patch::{PatchError, parse_patch};
pub use payload::{MAX_PAYLOAD_BYTES, PayloadError};
pub use reply::{Reply, Routing, TICKET_MARK};
use shepherd_policy::Harness;

/// What Shepherd needs to know of one host.
pub trait Adapter {
    /// Reads one payload. Gives nothing for an event that needs no decision, such as a read.
    fn event(&self, payload: &[u8]) -> Result<Option<Event>, PayloadError>;

    /// Reads the start of [`Child::record`]. Gives nothing if it is not yet whole.
    fn link(&self, record: &[u8]) -> Option<Link>;

    /// Whether a child's [`Launch::name`] is its address, which no sibling can share.
    fn names_children(&self) -> bool {
        false
    }

    /// Whether [`Child::record`] goes on to tell of the child's turns.
    fn records_turns(&self) -> bool {
        false
    }

    /// Whether the end of such a record shows that the child's last turn is over. `tail` may start
    /// and end within a line.
    fn is_turn_over(&self, _tail: &[u8]) -> bool {
        false
    }

    /// What to print in answer. `event` is none when the payload could not be read.
    fn reply(&self, event: Option<&Event>, reply: &Reply) -> Option<String>;
}

/// The adapter of `harness`.
pub fn adapter(harness: Harness) -> &'static dyn Adapter {
    match harness {
        Harness::Claude => &claude::Claude,
        Harness::Codex => &codex::Codex,
        Harness::Pi => &pi::Pi,
    }
}
