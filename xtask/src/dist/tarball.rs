//! The plain tarball, and the script that installs it.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use anyhow::{Result, ensure};

use super::platform::Platform;
use super::staging::{copy_program, dist_folder, stage};
use super::{VERSION, extension};
use crate::cargo::{root, run};

pub(super) const SCRIPT: &str = "install.sh";

/// Each shell, and the name under which it looks for completions.
const COMPLETIONS: [(&str, &str); 3] =
    [("bash", "shepherd.bash"), ("zsh", "_shepherd"), ("fish", "shepherd.fish")];

pub(super) fn pack(binary: &Path, Platform { rust: (os, arch), .. }: &Platform) -> Result<()> {
    let name = format!("shepherd-{VERSION}-{os}-{arch}");
    let folder = stage(&name)?;
    copy_program(binary, &folder.join("shepherd"))?;
    extension::ship_in(&folder)?;
    fs::create_dir(folder.join("completions"))?;
    for (shell, file) in COMPLETIONS {
        // With the packer's own home folder, it might upgrade the copy that their hooks run.
        let mut command = Command::new(binary);
        let output =
            command.args(["completions", shell]).env_clear().env("HOME", &folder).output()?;
        ensure!(output.status.success(), "`shepherd completions {shell}` failed");
        fs::write(folder.join("completions").join(file), output.stdout)?;
    }
    let mut tar = Command::new("tar");
    tar.arg("-czf").arg(dist_folder()?.join(format!("{name}.tar.gz"))).arg(name);
    run(tar.current_dir(folder.with_file_name("")))
}

/// Writes the script with its version and, if GitHub is building it, the address of its release.
pub(super) fn install_script() -> Result<()> {
    let release = match (env::var("GITHUB_SERVER_URL"), env::var("GITHUB_REPOSITORY")) {
        (Ok(server), Ok(repository)) => {
            format!("{server}/{repository}/releases/download/v{VERSION}")
        }
        _ => String::new(),
    };
    let script = fs::read_to_string(root().join("packages").join(SCRIPT))?;
    let script = script.replace("@VERSION@", VERSION).replace("@RELEASE@", &release);
    Ok(fs::write(dist_folder()?.join(SCRIPT), script)?)
}
