//! Wires hosts to Shepherd, undoes that, and checks it.
//!
//! The user's files come first: nothing here overwrites text that Shepherd did not write.
//! `wiring`, `shared` and `block` add to a user's file, `generated` keeps whole files in line, and `record`
//! remembers both for `uninstall`. `hosts` holds what differs from one host to the next, and
//! `kept` gives the hooks a binary that outlasts a package manager's cache.

mod block;
mod compile;
mod doctor;
mod files;
mod generated;
mod hosts;
mod init;
mod kept;
mod record;
mod settings;
mod shared;
mod site;
mod unattended;
mod uninstall;
mod wiring;

pub(crate) use compile::{check_tree, load_content, write_tree};
pub(crate) use doctor::{Diagnosis, Status, doctor};
pub(crate) use generated::Difference;
pub(crate) use init::{Setup, init};
pub(crate) use kept::follow_upgrade;
pub(crate) use unattended::{Unready, cast};
pub(crate) use uninstall::uninstall;

pub(crate) use self::doctor::is_probe;
