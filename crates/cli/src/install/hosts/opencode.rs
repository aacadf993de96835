//! OpenCode: whether it loads the plugin. If that fails it says nothing, and runs every tool.

use std::process::Command;

use anyhow::Result;
use serde_json::json;
use shepherd_hosts::known::opencode::{PLUGIN, PROBE_VARIABLE, SETTINGS, SHARED_SETTINGS};
use shepherd_policy::Harness;
use shepherd_project::on_path;

use super::Installer;
use crate::install::doctor::{Check, Checks, hook_checks, probe};
use crate::install::init::HostSetup;
use crate::install::record::Record;
use crate::install::shared::Shared;
use crate::install::site::Site;
use crate::install::wiring::Wiring;

/// What the plugin is asked to print. It cannot be part of OpenCode's own output, which is JSON.
const LOADED: &str = "<Shepherd's plugin is loaded>";

pub(super) struct Opencode;

fn wiring(site: &Site) -> Wiring<'_> {
    Wiring { site, harness: Harness::Opencode, name: SETTINGS }
}

impl Installer for Opencode {
    fn wiring<'a>(&self, site: &'a Site) -> Option<Wiring<'a>> {
        Some(wiring(site))
    }

    fn shared<'a>(&self, site: &'a Site) -> Option<Shared<'a>> {
        Some(Shared::hooks(Wiring { name: SHARED_SETTINGS, ..wiring(site) }))
    }

    fn tested_version(&self) -> Option<&'static str> {
        Some("1.19.5")
    }

    fn reads_main_settings(&self) -> bool {
        false
    }

    fn finish(&self, _: &Site, _: &mut Record, setup: &mut HostSetup) -> Result<()> {
        setup.tip = Some(
            "If you allow commands one by one, allow the programs shepherd and exit too.".into(),
        );
        Ok(())
    }

    fn checks(&self, site: &Site) -> Checks {
        let file = site.tree.join(probe::FILE).display().to_string();
        let write = ("write", json!({ "filePath": file, "content": "probe\n" }));
        let read = ("read", json!({ "filePath": file }));
        hook_checks(&wiring(site), write, read, |_, _| vec![("plugin", plugin(site))])
    }
}

/// Has OpenCode load its config, and with that its plugins.
fn plugin(site: &Site) -> Check {
    let Some(program) = on_path("opencode") else {
        let found = "`opencode` is not on PATH, so whether it loads the plugin is unknown";
        return Check::warn(found, "Put it on PATH, and run `shepherd doctor` again.");
    };
    let mut command = Command::new(program);
    command.args(["debug", "config"]).env(PROBE_VARIABLE, LOADED);
    match probe::run(site, command, "", &[0]) {
        Ok(output) if output.lines().any(|line| line == LOADED) => {
            Check::ok("OpenCode loads the plugin")
        }
        Ok(_) => Check::fail(
            format_args!("OpenCode does not load {PLUGIN}, so nothing is guarded"),
            "Unset OPENCODE_PURE if it is set. Otherwise delete that file and run `shepherd init`; \
             `opencode debug config --print-logs` shows the error.",
        ),
        Err(error) => Check::warn(
            format_args!("whether OpenCode loads the plugin is unknown: {error:#}"),
            "Make `opencode debug config` work here, and run `shepherd doctor` again.",
        ),
    }
}
