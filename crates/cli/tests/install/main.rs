//! The compiler, `init`, `uninstall` and `doctor`, through the binary.
#![cfg(test)]

mod compile;
mod doctor;
mod init;
mod models;
mod quoted_commands;
mod uninstall;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use shepherd_testkit::{Cmd, Sandbox};

const BINARY: &str = env!("CARGO_BIN_EXE_shepherd");
const CLAUDE: &str = ".claude/settings.local.json";
const CODEX: &str = ".codex/hooks.json";

fn sandbox() -> Sandbox {
    Sandbox::new(BINARY)
}

/// The binary's path, as `init` writes it.
fn binary() -> String {
    fs::canonicalize(BINARY).unwrap().to_str().unwrap().to_owned()
}

/// `shepherd` with the words of `line`.
fn shepherd(sandbox: &Sandbox, line: &str) -> Cmd {
    sandbox.shepherd(&line.split(' ').collect::<Vec<_>>())
}

/// The binary under another path. A symlink would not do, since `init` resolves it.
fn second_binary(sandbox: &Sandbox, folder: &str) -> PathBuf {
    let path = sandbox.root().join(folder).join("shepherd");
    sandbox.mkdir(path.parent().unwrap());
    // Copied by another process: a file that this one has open for writing cannot be run.
    sandbox.command("cp").arg(BINARY).arg(&path).ok();
    path
}

/// Every file and folder under `root`, apart from Shepherd's state. A folder has no text.
fn snapshot(root: &Path) -> BTreeMap<String, Option<String>> {
    let mut found = BTreeMap::new();
    let mut folders = vec![root.to_owned()];
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            let name = path.strip_prefix(root).unwrap().to_str().unwrap().to_owned();
            if name == ".shepherd/state"
                || (name.starts_with(".git/") && !name.starts_with(".git/info"))
            {
                continue;
            }
            let text = path
                .is_file()
                .then(|| String::from_utf8_lossy(&fs::read(&path).unwrap()).into_owned());
            folders.extend(path.is_dir().then_some(path));
            found.insert(name, text);
        }
    }
    found
}
