//! Shepherd under the real hosts, apart from Pi.
#![cfg(test)]

mod both;
mod claude;
mod codex;
mod copilot;
mod opencode;
mod places;
mod team;
mod terminal;

const BINARY: &str = env!("CARGO_BIN_EXE_shepherd");
