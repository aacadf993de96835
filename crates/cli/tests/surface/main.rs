//! What a release promised: each command's help and JSON, and the state that it stored.
//!
//! The files under `released/` were written by a released binary. With `SHEPHERD_FREEZE` naming a
//! binary, the tests run that one, and write whichever of those files are missing.
#![cfg(test)]

mod compare;
mod help;
mod json;
mod relocate;
mod scenes;
mod state;
mod upgrade;

use std::path::{Path, PathBuf};

/// The binary that is being frozen, if any.
fn frozen_binary() -> Option<PathBuf> {
    std::env::var_os("SHEPHERD_FREEZE").map(PathBuf::from)
}

fn binary() -> PathBuf {
    frozen_binary().unwrap_or_else(|| env!("CARGO_BIN_EXE_shepherd").into()).canonicalize().unwrap()
}

fn released(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/surface/released").join(name)
}

/// The text of a snapshot. While a binary is being frozen, a missing one is written from `current`.
fn snapshot(name: &str, current: &str) -> Result<String, String> {
    let file = released(name);
    if frozen_binary().is_some() && !file.exists() {
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(&file, current).unwrap();
    }
    std::fs::read_to_string(file)
        .map_err(|_| format!("{name} has no snapshot; see SHEPHERD_FREEZE in docs/development.md"))
}

/// The names of the snapshots in a folder, without their extensions.
fn snapshots_in(folder: &str) -> Vec<String> {
    let files = std::fs::read_dir(released(folder)).unwrap();
    files.map(|file| file.unwrap().path().file_stem().unwrap().to_str().unwrap().into()).collect()
}
