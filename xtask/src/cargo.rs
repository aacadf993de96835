//! Running Cargo and other programs from the workspace's root.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

/// The workspace's root.
pub(crate) fn root() -> &'static Path {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.parent().unwrap_or(xtask)
}

/// The Cargo that started this program, in the workspace's root.
pub(crate) fn cargo() -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.current_dir(root());
    // `cargo run` describes this package in variables that build scripts would take as changes.
    for (name, _) in std::env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            command.env_remove(&name);
        }
    }
    command
}

/// Runs a command with the terminal's streams, and requires success.
pub(crate) fn run(command: &mut Command) -> Result<()> {
    let words = std::iter::once(command.get_program()).chain(command.get_args());
    let line = words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ");
    eprintln!("$ {line}");
    let status = command.status().with_context(|| format!("cannot start `{line}`"))?;
    ensure!(status.success(), "`{line}` failed: {status}");
    Ok(())
}

/// A program that Cargo has built.
pub(crate) struct Built {
    pub(crate) name: String,
    pub(crate) program: PathBuf,
    pub(crate) manifest: PathBuf,
    pub(crate) is_test: bool,
}

/// Has Cargo say what it has built, for [`build`].
pub(crate) const LISTING: &str = "--message-format=json-render-diagnostics";

/// Runs a Cargo command that builds with [`LISTING`], and gives the programs that it names.
pub(crate) fn build(command: &mut Command) -> Result<Vec<Built>> {
    command.stderr(Stdio::inherit());
    let output = command.output().context("cannot start Cargo")?;
    ensure!(output.status.success(), "the build failed");
    let built = |message: Value| {
        Some(Built {
            name: message["target"]["name"].as_str()?.into(),
            program: message["executable"].as_str()?.into(),
            manifest: message["manifest_path"].as_str()?.into(),
            is_test: message["profile"]["test"] == true,
        })
    };
    let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter();
    Ok(messages.flatten().filter_map(built).collect())
}
