//! Copilot CLI: what makes it skip hooks without a word, which is missing trust or a switch.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::{Value, json};
use shepherd_hosts::known::copilot::{SETTINGS, SHARED_SETTINGS};
use shepherd_policy::Harness;
use shepherd_project::{host_home, resolve};

use super::Installer;
use crate::install::doctor::{Check, Checks, Status, hook_checks, probe};
use crate::install::files;
use crate::install::init::HostSetup;
use crate::install::record::Record;
use crate::install::shared::Shared;
use crate::install::site::Site;
use crate::install::wiring::Wiring;

const TRUST_STEP: &str = "Start `copilot` at the root of this work tree, and have it remember that you trust the folder.";

pub(super) struct Copilot;

fn wiring(site: &Site) -> Wiring<'_> {
    Wiring { site, harness: Harness::Copilot, name: SETTINGS }
}

impl Installer for Copilot {
    fn wiring<'a>(&self, site: &'a Site) -> Option<Wiring<'a>> {
        Some(wiring(site))
    }

    fn shared<'a>(&self, site: &'a Site) -> Option<Shared<'a>> {
        Some(Shared::hooks(Wiring { name: SHARED_SETTINGS, ..wiring(site) }))
    }

    fn tested_version(&self) -> Option<&'static str> {
        Some("1.0.102")
    }

    fn reads_main_settings(&self) -> bool {
        false
    }

    fn finish(&self, site: &Site, _: &mut Record, setup: &mut HostSetup) -> Result<()> {
        if !trust(site).is_ok_and(|check| check.status == Status::Ok) {
            setup.next.push(format!("{TRUST_STEP} Until then `copilot -p` skips the hooks."));
        }
        setup.tip = Some(
            "If you allow commands one by one, allow `shell(shepherd)` and `shell(exit)` too."
                .into(),
        );
        Ok(())
    }

    fn checks(&self, site: &Site) -> Checks {
        let path = site.tree.join(probe::FILE).display().to_string();
        let write = ("Write", json!({ "path": path, "file_text": "probe\n" }));
        hook_checks(&wiring(site), write, ("Read", json!({ "path": path })), |_, _| {
            let checks = [("switches", switches(site)), ("trust", trust(site))];
            checks.map(|(id, check)| (id, Check::or_unreadable(check))).into()
        })
    }
}

/// One of Copilot's own files, which may have comments. A missing one is null.
fn read(path: &Path) -> Result<Value> {
    let text = files::read(path)?.unwrap_or_default();
    let root = jsonc_parser::cst::CstRootNode::parse(&text, &Default::default())
        .with_context(|| format!("{} is not valid JSON", path.display()))?;
    Ok(root.value().and_then(|value| value.to_serde_value()).unwrap_or_default())
}

fn in_home(name: &str) -> Option<PathBuf> {
    Some(host_home(Harness::Copilot)?.join(name))
}

/// Fails if a setting turns the hooks off. The strongest file that has the setting decides it.
fn switches(site: &Site) -> Result<Check> {
    let in_tree = [wiring(site).path(), site.tree.join(SHARED_SETTINGS)];
    for path in in_tree.into_iter().chain(in_home("settings.json")).chain(in_home("config.json")) {
        match read(&path)?["disableAllHooks"].as_bool() {
            Some(true) => {
                let found = format!("{} turns every hook off", path.display());
                return Ok(Check::fail(found, "Remove \"disableAllHooks\" from it."));
            }
            Some(false) => break,
            None => {}
        }
    }
    Ok(Check::ok("no setting turns hooks off"))
}

/// Only warns, since a person may trust the folder for one session at a time.
fn trust(site: &Site) -> Result<Check> {
    let config = in_home("config.json").map(|path| read(&path)).transpose()?.unwrap_or_default();
    let mut folders =
        config["trustedFolders"].as_array().into_iter().flatten().flat_map(Value::as_str);
    Ok(if folders.any(|folder| site.tree.starts_with(resolve(Path::new(folder)))) {
        Check::ok("the folder is trusted")
    } else {
        Check::warn(
            "Copilot CLI skips the hooks in a session that does not trust this folder",
            TRUST_STEP,
        )
    })
}
