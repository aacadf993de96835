//! The two mechanisms that confine a command. This crate decides nothing about who may write where.
//!
//! The [`fence`] runs a command on the real tree, and asks the caller's judge before each write.
//!
//! A [`Stage`] runs it on a copy-on-write view; the caller then reads the [`Change`]s, and lands the
//! ones that it allows. Only the `linux` modules need Linux. Elsewhere running a command reports
//! [`RunError::Unavailable`], and all the rest works.
//!
//! A [`tether`] confines nothing. It ends a program when the process that wanted it has ended.

mod change;
pub mod fence;
mod files;
#[cfg(target_os = "linux")]
mod fork;
mod land;
mod layer;
#[cfg(target_os = "linux")]
mod linux;
mod marks;
mod parallel;
mod process;
#[cfg(target_os = "linux")]
mod relay;
mod signals;
mod store;
pub mod tether;
mod view;
mod writers;

pub use change::{Change, Entry, Kind, Stamp, Time, if_present, path_format};
pub use files::{
    AtomicWrite, copy_entry, move_entry, read_small, remove_tree, set_modified_now, user_id,
    write_atomically,
};
pub use land::{Landing, Transfer, copy_through};
pub use marks::is_copy;
pub use parallel::in_parallel;
pub use process::{Exit, Launch, RunError, run_in_place};
pub use signals::{SignalGuard, die_by};
pub use store::{KEEPER_NAME, Lingering, Stage, Store};
pub use view::View;
pub use writers::has_writer;
