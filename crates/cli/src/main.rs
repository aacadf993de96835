//! The `shepherd` command.

fn main() {}
