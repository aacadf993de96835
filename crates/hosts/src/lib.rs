//! All that is particular to a host. There is no policy here, and no I/O. A host is a program that
//! runs agents; flags, JSON and the type `Harness` call the same thing a harness.
//!
//! `known` has one module for each host, which fills in a [`Host`]. The rest is what they share:
//! one [`Event`] for every payload and a [`Reply`] back, the `content` that they are given, and the
//! `exchange` for a host that loads an extension. `headless` is how `run drive` starts one. `patch` and
//! `diff` find the paths in patches.

pub mod content;
mod diff;
mod event;
pub mod exchange;
pub mod headless;
mod hooks;
mod host;
pub mod known;
pub mod models;
mod notices;
mod patch;
mod payload;
mod prefix;
mod reply;

pub use diff::diff_paths;
pub use event::{
    Call, Change, Child, Edit, Event, Kind, Launch, Link, MAIN_IN_ROLE, Replacement, Tool,
};
pub use hooks::{Hook, SHARED_VARIABLE, shared_command};
pub use host::{Adapter, Children, Files, Host, INHERIT, Shell};
pub use known::{DEFAULT_HOST, UNGUARDED_HOSTS, adapter, host, vocabulary};
pub use notices::{Audience, Notices};
pub use patch::{PatchError, parse_patch};
pub use payload::{MAX_PAYLOAD_BYTES, PayloadError};
pub use prefix::{PROJECT_VARIABLE, Script, ShellPrefix, Variables};
pub use reply::{Reply, Routing, TICKET_MARK};
