//! The staged and audited shell, through the binary.
#![cfg(test)]
#![cfg(target_os = "linux")]

mod audited;
mod builds;
mod everyday;
mod faults;
mod fenced;
mod fenced_jobs;
mod held;
mod library;
mod losses;
mod machine;
mod meanwhile;
mod outcomes;
mod process;
mod projects;
mod property;
mod routing;
mod sources;
mod undo;
