//! The adapters, on payloads that the real hosts sent and on made-up ones.
#![cfg(test)]

mod copilot;
mod drift;
mod headless;
mod patches;
mod recorded;

use std::path::Path;

use proptest::test_runner::{Config, RngSeed};
use shepherd_policy::Harness;

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Config::default() }
}

fn folder(harness: Harness) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data").join(harness.as_str())
}

fn fixture(harness: Harness, name: &str) -> serde_json::Value {
    let file = folder(harness).join(format!("{name}.json"));
    serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap()
}

/// The names of a host's recorded payloads, without the files that it writes.
fn payloads(harness: Harness) -> Vec<String> {
    let files = folder(harness).read_dir().unwrap().map(|entry| entry.unwrap().path());
    let names = files.map(|file| file.file_stem().unwrap().to_str().unwrap().to_owned());
    let mut names: Vec<_> = names.filter(|name| !name.starts_with("file-")).collect();
    names.sort();
    names
}

fn read(
    harness: Harness,
    payload: &serde_json::Value,
) -> Result<Option<shepherd_hosts::Event>, String> {
    let event = shepherd_hosts::adapter(harness).event(payload.to_string().as_bytes());
    event.map_err(|error| error.to_string())
}
