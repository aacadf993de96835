//! Pi's extension and the runtime of its component, which are the same on every platform.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use shepherd_testkit::{pi, toolchain};

use super::staging::{copy, dist_folder, files, npm_pack, stage};
use crate::cargo::{cargo, root, run};
use crate::js;

const WASM: &str = "wasm32-unknown-unknown";

/// Packs both packages unless nothing has changed.
pub(crate) fn npm_packages() -> Result<()> {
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
        return Ok(());
    }

    js::install()?;
    let (runtime, extension) = (stage_package("component-runtime")?, stage_package("pi")?);
    run(js::script("transpile.mjs").arg(runtime.join("runtime")).arg(core))?;
    copy(&root().join("crates/component/wit"), &runtime.join("runtime"))?;
    run(js::script("content.mjs").args([&runtime, &extension]))?;
    npm_pack(&[runtime, extension])?;
    Ok(fs::write(stamp, inputs)?)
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

/// Unpacks both packages under `prefix`, where `shepherd init` looks for them.
pub(super) fn ship_in(prefix: &Path) -> Result<()> {
    for (name, tarball) in pi::tarballs() {
        let folder = prefix.join("share/shepherd/packages").join(name);
        fs::create_dir_all(&folder)?;
        let unpack = ["--strip-components=1", "--no-same-owner", "-xzf"];
        run(Command::new("tar").args(unpack).arg(tarball).current_dir(folder))?;
    }
    Ok(())
}

/// Staged side by side as npm would install them, the packages can be run where they are.
fn stage_package(name: &str) -> Result<PathBuf> {
    let folder = stage(&format!("node_modules/shepherd-guard-{name}"))?;
    copy(&root().join("packages").join(name), &folder)?;
    Ok(folder)
}
