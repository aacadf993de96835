//! Runs a command on a copy-on-write view of a work tree, and moves what it changed into the tree.
//!
//! This crate decides nothing about who may write where. A caller makes a [`Stage`], runs a command
//! on it, reads the [`Change`]s, and lands the ones that it allows. Only the `linux` module needs
//! Linux; elsewhere [`Stage::run`] reports [`RunError::Unavailable`] and all the rest works.

mod change;
mod files;
#[cfg(target_os = "linux")]
mod fork;
mod land;
mod layer;
#[cfg(target_os = "linux")]
mod linux;
mod marks;
mod process;
#[cfg(target_os = "linux")]
mod relay;
mod signals;
mod store;
mod view;
mod writers;

pub use change::{Change, Entry, Kind, Stamp, Time, if_present, path_format};
pub use files::{AtomicWrite, copy_entry, remove_tree, write_atomically};
pub use land::{Landing, Transfer, copy_through};
pub use marks::is_copy;
pub use process::{Exit, Launch, RunError, run_in_place};
pub use signals::{SignalGuard, die_by};
pub use store::{Stage, Store};
pub use view::View;
pub use writers::has_writer;
