//! The wheel. It holds no Python: installers put its binary on `PATH` as it is.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::platform::Platform;
use super::staging::{copy_program, dist_folder, stage};
use super::{NAME, SUMMARY, VERSION, extension};
use crate::cargo::{root, run};

/// Gives the wheel's path.
pub(super) fn pack(binary: &Path, platform: &Platform) -> Result<PathBuf> {
    let (stem, folder) = (format!("{}-{VERSION}", NAME.replace('-', "_")), stage("wheel")?);
    let [data, info] = ["data", "dist-info"].map(|kind| folder.join(format!("{stem}.{kind}")));
    copy_program(binary, &data.join("scripts/shepherd"))?;
    copy_program(&root().join("packages/launchers/wheel"), &data.join("scripts").join(NAME))?;
    extension::ship_in(&data.join("data"))?;

    fs::create_dir_all(info.join("licenses"))?;
    fs::rename(folder.join("LICENSE"), info.join("licenses/LICENSE"))?;
    let (license, readme) =
        (env!("CARGO_PKG_LICENSE"), fs::read_to_string(root().join("README.md"))?);
    let metadata = format!(
        "Metadata-Version: 2.4\nName: {NAME}\nVersion: {VERSION}\nSummary: {SUMMARY}\n\
         License-Expression: {license}\nLicense-File: LICENSE\n\
         Description-Content-Type: text/markdown\n\n{readme}"
    );
    fs::write(info.join("METADATA"), metadata)?;
    let tags: String = platform.wheel.iter().map(|tag| format!("Tag: py3-none-{tag}\n")).collect();
    let header = "Wheel-Version: 1.0\nGenerator: xtask\nRoot-Is-Purelib: false\n";
    fs::write(info.join("WHEEL"), format!("{header}{tags}"))?;

    let wheel = dist_folder()?.join(format!("{stem}-py3-none-{}.whl", platform.wheel.join(".")));
    run(Command::new("python3").arg(root().join("xtask/py/zip_wheel.py")).args([&folder, &wheel]))?;
    Ok(wheel)
}
