//! What a release ships: the two npm packages and the binary, as tarballs in `target/dist`.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use shepherd_testkit::{pi, toolchain};

use crate::bench::release;
use crate::cargo::{cargo, root, run};
use crate::js;

const WASM: &str = "wasm32-unknown-unknown";

/// Each shell, and the name under which it looks for completions.
const COMPLETIONS: [(&str, &str); 3] =
    [("bash", "shepherd.bash"), ("zsh", "_shepherd"), ("fish", "shepherd.fish")];

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Pack only the npm packages
    #[arg(long)]
    npm_only: bool,
    /// Pack only the binary, which needs neither Node.js nor the WebAssembly target
    #[arg(long, conflicts_with = "npm_only")]
    binary_only: bool,
}

pub(crate) fn pack(Options { npm_only, binary_only }: Options) -> Result<()> {
    let dist = dist_folder()?;
    if !binary_only {
        npm_packages()?;
    }
    if !npm_only {
        binary(&dist)?;
    }
    eprintln!("The tarballs are in {}", dist.display());
    Ok(())
}

fn dist_folder() -> Result<PathBuf> {
    let dist = root().join("target/dist");
    fs::create_dir_all(&dist)?;
    Ok(dist)
}

/// Packs both packages unless nothing has changed, and gives the folder of the tarballs.
pub(crate) fn npm_packages() -> Result<PathBuf> {
    let dist = dist_folder()?;
    // Test processes may ask at the same time.
    let lock = File::create(root().join("target/dist.lock"))?;
    lock.lock()?;

    let core = component()?;
    let sources =
        ["packages", "xtask/js", "package-lock.json", "LICENSE"].map(|it| root().join(it));
    let mut hasher = DefaultHasher::new();
    for file in
        sources.iter().chain([&core]).map(|path| files(path)).collect::<Result<Vec<_>>>()?.concat()
    {
        (&file, fs::read(&file)?).hash(&mut hasher);
    }
    let (stamp, inputs) = (dist.join(".inputs"), format!("{:016x}", hasher.finish()));
    if fs::read_to_string(&stamp).is_ok_and(|packed| packed == inputs)
        && pi::tarballs().iter().all(|(_, file)| file.exists())
    {
        return Ok(dist);
    }

    js::install()?;
    let (runtime, extension) = (stage_package("component-runtime")?, stage_package("pi")?);
    run(js::script("transpile.mjs").arg(runtime.join("runtime")).arg(core))?;
    copy(&root().join("crates/component/wit"), &runtime.join("runtime"))?;
    run(js::script("content.mjs").args([&runtime, &extension]))?;
    run(js::npm()
        .args(["pack", "--silent", "--pack-destination"])
        .args([&dist, &runtime, &extension]))?;
    fs::write(stamp, inputs)?;
    Ok(dist)
}

/// Builds the component's core module, and gives its path.
fn component() -> Result<PathBuf> {
    let target_dir = root().join("target/wasm");
    let mut build = cargo();
    if let Some(rustc) = toolchain::wasm_rustc(WASM).map_err(anyhow::Error::msg)? {
        build.env("RUSTC", rustc);
    }
    build.args(["build", "--release", "--package", "shepherd-component", "--target", WASM]);
    for setting in ["opt-level='s'", "lto=true", "panic='abort'", "strip=true"] {
        build.arg("--config").arg(format!("profile.release.{setting}"));
    }
    // Panic messages would otherwise hold the builder's home folder.
    let home = std::env::home_dir().context("there is no home folder")?;
    build.env("CARGO_ENCODED_RUSTFLAGS", format!("--remap-path-prefix={}=~", home.display()));
    run(build.arg("--target-dir").arg(&target_dir))?;
    Ok(target_dir.join(WASM).join("release/shepherd_component.wasm"))
}

fn binary(dist: &Path) -> Result<()> {
    let (os, arch) = (std::env::consts::OS, std::env::consts::ARCH);
    let name = format!("shepherd-{}-{os}-{arch}", env!("CARGO_PKG_VERSION"));
    let (built, folder) = (release()?, stage(&name)?);
    fs::copy(&built, folder.join("shepherd"))?;
    fs::create_dir(folder.join("completions"))?;
    for (shell, file) in COMPLETIONS {
        let output = Command::new(&built).args(["completions", shell]).output()?;
        ensure!(output.status.success(), "`shepherd completions {shell}` failed");
        fs::write(folder.join("completions").join(file), output.stdout)?;
    }
    let mut tar = Command::new("tar");
    tar.arg("-czf").arg(dist.join(format!("{name}.tar.gz")));
    run(tar.args([OsStr::new("-C"), folder.with_file_name("").as_os_str(), name.as_ref()]))
}

/// A staging folder that holds only the licence.
fn stage(name: &str) -> Result<PathBuf> {
    let folder = root().join("target/staging").join(name);
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    fs::create_dir_all(&folder)?;
    fs::copy(root().join("LICENSE"), folder.join("LICENSE"))?;
    Ok(folder)
}

/// Staged side by side as npm would install them, the packages can be run where they are.
fn stage_package(name: &str) -> Result<PathBuf> {
    let folder = stage(&format!("node_modules/shepherd-guard-{name}"))?;
    copy(&root().join("packages").join(name), &folder)?;
    Ok(folder)
}

fn copy(from: &Path, to: &Path) -> Result<()> {
    for file in files(from)? {
        let copy = to.join(file.strip_prefix(from)?);
        fs::create_dir_all(copy.parent().unwrap_or(to))?;
        fs::copy(file, copy)?;
    }
    Ok(())
}

/// The files at or beneath `path`, in order.
fn files(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut found = Vec::new();
    for entry in fs::read_dir(path)? {
        found.extend(files(&entry?.path())?);
    }
    found.sort();
    Ok(found)
}
