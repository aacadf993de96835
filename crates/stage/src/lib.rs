//! Runs a command on a copy-on-write view of a work tree.
