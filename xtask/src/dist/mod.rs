//! What a release ships, packed into `target/dist` for the platform that this runs on.
//!
//! The npm package, the wheel and the tarball each hold the binary and Pi's extension. None runs a
//! script when it is installed.

mod extension;
mod npm;
mod platform;
mod staging;
mod tarball;
mod wheel;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

pub(crate) use self::extension::npm_packages;
use self::platform::Platform;

const NAME: &str = "shepherd-guard";
const VERSION: &str = env!("CARGO_PKG_VERSION");
const SUMMARY: &str = "Keeps a team of AI coding agents inside the jobs they were given";
/// A release's binary must be smaller than this.
const MAX_BYTES: u64 = 15_000_000;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Pack only Pi's extension and its runtime
    #[arg(long)]
    npm_only: bool,
    /// Pack this binary instead of building a release
    #[arg(long, value_name = "PATH", conflicts_with = "npm_only")]
    binary: Option<PathBuf>,
}

/// Where the packages that hold the binary are.
pub(crate) struct Packed {
    pub(crate) folder: PathBuf,
    pub(crate) wheel: PathBuf,
}

pub(crate) fn pack(Options { npm_only, binary }: Options) -> Result<()> {
    if npm_only {
        return npm_packages();
    }
    let binary = binary.map_or_else(small_release, Ok)?;
    let binary = binary.canonicalize().with_context(|| binary.display().to_string())?;
    eprintln!("The packages are in {}", pack_all(&binary)?.folder.display());
    Ok(())
}

fn small_release() -> Result<PathBuf> {
    let binary = crate::bench::release()?;
    let size = binary.metadata()?.len();
    ensure!(size < MAX_BYTES, "the binary has {size} bytes, and must be under {MAX_BYTES}");
    Ok(binary)
}

pub(crate) fn pack_all(binary: &Path) -> Result<Packed> {
    let (folder, platform) = (staging::dist_folder()?, Platform::here()?);
    npm_packages()?;
    npm::pack(binary, platform)?;
    let wheel = wheel::pack(binary, platform)?;
    tarball::pack(binary, platform)?;
    tarball::install_script()?;
    checksums(&folder)?;
    Ok(Packed { folder, wheel })
}

/// Lists this version's files in `SHA256SUMS`.
fn checksums(folder: &Path) -> Result<()> {
    let files = staging::files(folder)?;
    let names = files.iter().filter_map(|file| file.file_name()?.to_str());
    let names = names.filter(|name| name.contains(VERSION) || *name == tarball::SCRIPT);
    let (program, flags) =
        if cfg!(target_os = "macos") { ("shasum", &["-a256"][..]) } else { ("sha256sum", &[][..]) };
    let output = Command::new(program).args(flags).args(names).current_dir(folder).output();
    let output = output.with_context(|| format!("cannot start {program}"))?;
    ensure!(output.status.success(), "{program} failed");
    Ok(fs::write(folder.join("SHA256SUMS"), output.stdout)?)
}
