//! Node.js tools, which the root `package-lock.json` pins.

use std::fs::{self, File};
use std::process::Command;

use anyhow::{Context, Result};

use crate::cargo::{root, run};

/// Runs eslint and tsc. They need the component's declarations, but not its toolchain.
pub(crate) fn lint() -> Result<()> {
    install()?;
    run(npm().args(["run", "--silent", "lint"]))
}

/// npm, in the workspace's root.
pub(crate) fn npm() -> Command {
    let mut command = Command::new("npm");
    command.current_dir(root()).env("npm_config_update_notifier", "false");
    command
}

/// One of the scripts in `xtask/js`.
pub(crate) fn script(name: &str) -> Command {
    let mut command = Command::new("node");
    command.arg(root().join("xtask/js").join(name));
    command
}

/// Fills `node_modules`, unless it was filled from the same lock file.
pub(crate) fn install() -> Result<()> {
    let lock_file = File::open(root().join("package-lock.json"))?;
    lock_file.lock()?;
    let wanted = std::io::read_to_string(&lock_file)?;
    let stamp = root().join("node_modules/.installed");
    if fs::read_to_string(&stamp).is_ok_and(|installed| installed == wanted) {
        return Ok(());
    }
    run(npm().args(["ci", "--ignore-scripts", "--no-audit", "--no-fund"]))
        .context("the JavaScript tools need Node.js 20 or later, with npm")?;
    Ok(fs::write(stamp, wanted)?)
}
