//! The policy crate, through its public interface.
#![cfg(test)]

mod commands;
mod jobs;
mod judge;
mod loading;
mod scopes;
mod wire;

use proptest::test_runner::{Config, RngSeed};

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Config::default() }
}
