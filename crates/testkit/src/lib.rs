//! Scratch repositories, a scripted model server and drivers for real hosts.
#![expect(
    clippy::expect_used,
    clippy::panic,
    reason = "test support reports a failure by panicking"
)]

pub mod claude;
pub mod codex;
mod command;
pub mod copilot;
pub mod fired;
pub mod host;
pub mod model;
pub mod npm;
pub mod opencode;
pub mod pi;
mod sandbox;
pub mod scenarios;
pub mod stand_in;
pub mod toolchain;

use std::io::Write;

pub use command::{Cmd, Outcome};
pub use sandbox::{Sandbox, which};

/// Reports that the calling test cannot run on this machine, which is a failure when `CI` is set.
#[track_caller]
pub fn cannot_run(reason: &str) {
    let thread = std::thread::current();
    let test = thread.name().unwrap_or("a test");
    assert!(std::env::var_os("CI").is_none(), "{test} cannot run, and CI never skips: {reason}");
    // The test harness captures `eprintln!` and hides it when the test passes.
    let _ = writeln!(std::io::stderr(), "\n*** SKIPPED {test}: {reason} ***");
}
