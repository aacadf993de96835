//! The guard through the binary: the test sends the hook what a host would, and obeys its replies.
#![cfg(test)]

mod audits;
mod borrowed;
mod changes;
mod claims;
mod codex;
mod company;
mod delegates;
mod engine;
mod faults;
mod git;
mod host;
mod lifecycle;
mod limits;
mod load;
mod lost_tickets;
mod many_files;
mod observing;
mod one_judge;
mod one_more_file;
mod others_work;
mod oversight;
mod paths;
mod pruning;
mod readers;
mod roles;
mod standing;
mod strangers;
mod typed;
