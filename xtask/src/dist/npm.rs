//! The npm package, which holds a launcher, and the one for this platform, which holds the binary.
//!
//! The first depends on every platform's as optional, and npm installs the one that fits.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Map, Value, json};

use super::platform::{PLATFORMS, Platform};
use super::staging::{copy_program, npm_pack, stage};
use super::{NAME, SUMMARY, VERSION, extension};
use crate::cargo::root;

const PROGRAM: &str = "bin/shepherd";

pub(super) fn pack(binary: &Path, platform: &Platform) -> Result<()> {
    let (os, cpu) = platform.npm;
    let native = package(&name_for(platform), json!({ "os": [os], "cpu": [cpu] }))?;
    copy_program(binary, &native.join(PROGRAM))?;
    extension::ship_in(&native)?;

    let optional: Map<_, _> = PLATFORMS.iter().map(|it| (name_for(it), json!(VERSION))).collect();
    let fields = json!({ "bin": { "shepherd": PROGRAM }, "optionalDependencies": optional });
    let launcher = package(NAME, fields)?;
    copy_program(&root().join("packages/launchers/npm"), &launcher.join(PROGRAM))?;
    fs::copy(root().join("README.md"), launcher.join("README.md"))?;
    npm_pack(&[native, launcher])
}

fn name_for(Platform { npm: (os, cpu), .. }: &Platform) -> String {
    format!("{NAME}-{os}-{cpu}")
}

/// Stages a package whose manifest has these `fields` beside the usual ones.
fn package(name: &str, mut fields: Value) -> Result<PathBuf> {
    let license = env!("CARGO_PKG_LICENSE");
    let usual =
        [("name", name), ("version", VERSION), ("description", SUMMARY), ("license", license)];
    for (field, value) in usual {
        fields[field] = value.into();
    }
    let folder = stage(name)?;
    fs::write(folder.join("package.json"), format!("{fields:#}\n"))?;
    Ok(folder)
}
