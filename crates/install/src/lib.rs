//! Wires hosts to Shepherd, undoes that, and checks it.
//!
//! The user's files come first: nothing here overwrites text that Shepherd did not write.
//! `wiring` and `block` add to a user's file, `generated` keeps whole files in line, and `record`
//! remembers both for `uninstall`.

mod block;
mod compile;
mod doctor;
mod files;
mod generated;
mod init;
mod pi;
mod record;
mod settings;
mod site;
mod uninstall;
mod wiring;

pub use compile::{check_tree, load_content, write_tree};
pub use doctor::{Check, Diagnosis, Finding, Status, doctor};
pub use generated::{Difference, Drift};
pub use init::{HostSetup, Setup, init};
pub use uninstall::{Removal, uninstall};
