//! Shepherd under the real Claude Code and the real Codex.
#![cfg(test)]

mod both;
mod claude;
mod codex;
mod places;
mod terminal;

const BINARY: &str = env!("CARGO_BIN_EXE_shepherd");
