//! The browser in which the HTML report is tested.

use std::process::Command;

use anyhow::Result;
use shepherd_testkit::which;

use crate::cargo::run;

/// Installs Debian's Chromium if there is no browser and this is root, as in a fresh container.
/// Anywhere else the report's test says what to install.
pub(crate) fn install() -> Result<()> {
    let present = ["chromium", "chromium-browser", "google-chrome"].map(which);
    if present.iter().any(Option::is_some)
        || which("apt-get").is_none()
        || Command::new("id").arg("-u").output()?.stdout != b"0\n"
    {
        return Ok(());
    }
    run(Command::new("apt-get").args(["update", "-qq"]))?;
    run(Command::new("apt-get")
        .args(["install", "-qq", "--yes", "--no-install-recommends", "chromium"])
        .env("DEBIAN_FRONTEND", "noninteractive"))
}
