//! Programs that only some tests need: the machine's own, or else conda-forge's.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{npm, which};

/// conda-forge has no WebAssembly standard library for the workspace's oldest Rust.
const RUST: &str = "1.96.0";
const NODE_MAJOR: u32 = 22;

/// A compiler that has the standard library of `target`, or none if the machine's own does.
pub fn wasm_rustc(target: &str) -> Result<Option<PathBuf>, String> {
    let libraries = printed("rustc", &["--print", "target-libdir", "--target", target]);
    if libraries.is_some_and(|folder| Path::new(&folder).is_dir()) {
        return Ok(None);
    }
    let packages = [format!("rust={RUST}"), format!("rust-std-{target}={RUST}")];
    let advice = format!("run `rustup target add {target}`");
    Ok(Some(conda(&format!("rust-wasm32-{RUST}"), &packages, &advice)?.join("bin/rustc")))
}

/// A Node.js that is new enough for Pi.
pub fn node_for_pi() -> Result<PathBuf, String> {
    // A version manager's shim would need the real `HOME`.
    let script = format!("parseInt(process.versions.node) >= {NODE_MAJOR} ? process.execPath : ''");
    if let Some(node) = printed("node", &["-p", &script]).filter(|path| !path.is_empty()) {
        return Ok(node.into());
    }
    let advice = format!("put Node.js {NODE_MAJOR} or later on PATH");
    let packages = [format!("nodejs={NODE_MAJOR}")];
    Ok(conda(&format!("nodejs-{NODE_MAJOR}"), &packages, &advice)?.join("bin/node"))
}

/// The programs that Claude Code's own sandbox needs.
pub fn sandbox_tools() -> Result<Vec<PathBuf>, String> {
    if !cfg!(target_os = "linux") {
        return Ok(Vec::new());
    }
    let programs = ["bwrap", "socat"];
    if let Some(present) = programs.iter().map(|name| which(name)).collect() {
        return Ok(present);
    }
    let packages = ["bubblewrap", "socat"].map(String::from);
    let folder = conda("sandbox-tools", &packages, "install bubblewrap and socat")?;
    Ok(programs.map(|name| folder.join("bin").join(name)).into())
}

/// A git that is new enough for the reftable format.
pub fn git_with_reftable() -> Result<PathBuf, String> {
    let version = printed("git", &["--version"]).unwrap_or_default();
    let numbers: Vec<u32> = version.split([' ', '.']).flat_map(str::parse).collect();
    let installed = || conda("git", &["git>=2.45".into()], "install Git 2.45 or later");
    let own = which("git").filter(|_| numbers >= vec![2, 45]);
    own.map_or_else(|| Ok(installed()?.join("bin/git")), Ok)
}

/// The Z shell.
pub fn zsh() -> Result<PathBuf, String> {
    let installed = || Ok(conda("zsh", &["zsh".into()], "install zsh")?.join("bin/zsh"));
    which("zsh").map_or_else(installed, Ok)
}

/// The Node.js on `PATH`, whatever its version.
pub fn node() -> Result<PathBuf, String> {
    let path = printed("node", &["-p", "process.execPath"]);
    path.map(Into::into).ok_or_else(|| "put Node.js 20 or later on PATH".to_owned())
}

fn printed(program: &str, args: &[&str]) -> Option<String> {
    let output = Command::new(program).args(args).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

/// Installs `packages` from conda-forge in a folder called `name`, and gives that. `advice` is what
/// to do instead.
pub fn conda(name: &str, packages: &[String], advice: &str) -> Result<PathBuf, String> {
    npm::install_once(name, |dir| {
        let micromamba =
            which("micromamba").ok_or_else(|| format!("{advice}, or install micromamba"))?;
        // micromamba insists on making the folder itself.
        std::fs::remove_dir(dir).map_err(|error| error.to_string())?;
        let mut create = Command::new(micromamba);
        create.args(["create", "--quiet", "--yes", "--channel", "conda-forge", "--prefix"]);
        let output = create.arg(dir).args(packages).output().map_err(|error| error.to_string())?;
        let problem = String::from_utf8_lossy(&output.stderr);
        let failure = || format!("micromamba cannot install {packages:?}, so {advice}: {problem}");
        output.status.success().then_some(()).ok_or_else(failure)
    })
}
