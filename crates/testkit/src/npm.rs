//! Pinned programs from npm, installed on demand.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

/// Where hosts are installed: `SHEPHERD_HOSTS_DIR`, or else `target/hosts`.
pub fn hosts_dir() -> PathBuf {
    let default = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/hosts");
    let dir = std::env::var_os("SHEPHERD_HOSTS_DIR").map_or_else(default, PathBuf::from);
    fs::create_dir_all(&dir).expect("the hosts' folder can be made");
    dir.canonicalize().expect("the hosts' folder exists")
}

/// Fills the folder `name` under [`hosts_dir`] unless that is done, however many processes ask.
pub fn install_once(
    name: &str,
    fill: impl FnOnce(&Path) -> Result<(), String>,
) -> Result<PathBuf, String> {
    let dir = hosts_dir().join(name);
    let done = dir.join(".installed");
    let describe = |error| format!("{}: {error}", dir.display());
    let lock = File::create(hosts_dir().join(format!("{name}.lock"))).map_err(describe)?;
    lock.lock().map_err(describe)?;
    if !done.exists() {
        if dir.exists() {
            fs::remove_dir_all(&dir).map_err(describe)?;
        }
        fs::create_dir(&dir).map_err(describe)?;
        fill(&dir)?;
        fs::write(done, "").map_err(describe)?;
    }
    Ok(dir)
}

/// Installs `packages`, each as `name@version`, and gives their `node_modules` folder.
pub fn install(packages: &[&str]) -> Result<PathBuf, String> {
    let name = packages.join("+").replace(['@', '/'], "-");
    let dir = install_once(name.trim_start_matches('-'), |dir| {
        let output = Command::new("npm")
            .args(["install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix"])
            .arg(dir)
            .args(packages)
            .output()
            .map_err(|error| format!("cannot run npm ({error}); install Node.js 20 or later"))?;
        if output.status.success() {
            return Ok(());
        }
        Err(format!("npm cannot install {packages:?}: {}", String::from_utf8_lossy(&output.stderr)))
    })?;
    Ok(dir.join("node_modules"))
}

/// This machine as npm's packages of binaries name it, such as `linux-x64`.
pub fn platform() -> String {
    let os = if cfg!(target_os = "macos") { "darwin" } else { "linux" };
    let arch = if cfg!(target_arch = "aarch64") { "arm64" } else { "x64" };
    format!("{os}-{arch}")
}
