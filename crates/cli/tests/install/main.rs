//! The compiler, `init`, `uninstall`, `doctor`, the manual and the packages.
#![cfg(test)]

mod compile;
mod completions;
mod docs;
mod doctor;
mod every_host;
mod guide;
mod host_names;
mod init;
mod kept;
mod layers;
mod models;
mod packaging;
mod quoted_commands;
mod reference;
mod shared;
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

/// The root of this checkout.
fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}

/// The text of each crate's source files, by their paths from `crates/`, without comments and unit
/// tests, and with continued strings joined. The TOML files of its data are there as they stand.
fn sources() -> BTreeMap<String, String> {
    let source = |(file, text): (String, Option<String>)| {
        let text = match file.split('/').nth(1)? {
            "src" if file.ends_with(".rs") && !file.ends_with("tests.rs") => code(&text?),
            "data" if file.ends_with(".toml") => text?,
            _ => return None,
        };
        Some((file, text))
    };
    snapshot(&checkout().join("crates")).into_iter().filter_map(source).collect()
}

fn code(source: &str) -> String {
    let source = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let lines = source.lines().map(str::trim_start).filter(|line| !line.starts_with("//"));
    lines.collect::<Vec<_>>().join("\n").replace("\\\n", "").replace("\\\"", "\"")
}

/// The README, the code map and the manual, by their paths.
fn pages() -> BTreeMap<String, String> {
    let manual = snapshot(&checkout().join("docs")).into_keys().map(|name| format!("docs/{name}"));
    let files = manual.chain(["README.md", "ARCHITECTURE.md"].map(String::from));
    let read = |file: String| (file.clone(), fs::read_to_string(checkout().join(file)).unwrap());
    files.filter(|file| file.ends_with(".md")).map(read).collect()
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
