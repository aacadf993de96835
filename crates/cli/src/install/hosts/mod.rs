//! What `init`, `uninstall` and `doctor` do differently for each host: one module each.

mod claude;
mod codex;
mod copilot;
mod opencode;
mod pi;

use anyhow::Result;
use shepherd_policy::Harness;

use crate::install::doctor::{Check, Checks};
use crate::install::init::HostSetup;
use crate::install::record::Record;
use crate::install::settings::Settings;
use crate::install::shared::Shared;
use crate::install::site::Site;
use crate::install::wiring::Wiring;

pub(crate) fn installer(harness: Harness) -> &'static dyn Installer {
    match harness {
        Harness::Claude => &claude::Claude,
        Harness::Codex => &codex::Codex,
        Harness::Pi => &pi::Pi,
        Harness::Opencode => &opencode::Opencode,
        Harness::Copilot => &copilot::Copilot,
    }
}

/// Rules in a host's own format that spare some commands the user's approval.
#[derive(Debug, serde::Serialize)]
pub(crate) struct AllowRules {
    /// Where they go.
    pub place: &'static str,
    pub rules: Vec<String>,
}

/// One host's own steps. The hooks, agents and skills that its description lists are written,
/// removed and compared by the callers.
pub(crate) trait Installer {
    /// The settings file that holds its hooks, if it has one.
    fn wiring<'a>(&self, site: &'a Site) -> Option<Wiring<'a>>;

    /// The wiring that `init --shared` writes, if a repository can hold any for this host.
    fn shared<'a>(&self, _site: &'a Site) -> Option<Shared<'a>> {
        None
    }

    /// The version that the tests run, as the host's `--version` gives it.
    fn tested_version(&self) -> Option<&'static str> {
        None
    }

    /// The rules that allow these `shepherd` commands, if the host has such rules. They are only ever
    /// printed: Shepherd never widens what a host allows.
    fn allow_rules(&self, _commands: &[String]) -> Option<AllowRules> {
        None
    }

    /// Does the rest of `init`, and notes in `setup` what is left for the user.
    fn finish(&self, site: &Site, record: &mut Record, setup: &mut HostSetup) -> Result<()>;

    /// Whether the host will call Shepherd, and is then obeyed.
    fn checks(&self, site: &Site) -> Checks;

    /// Undoes [`finish`](Self::finish).
    fn undo(&self, _site: &Site, _record: &mut Record) -> Result<()> {
        Ok(())
    }

    /// Adds what else belongs beside the hooks.
    fn add_settings(&self, _wiring: &Wiring, _settings: &Settings) {}

    /// Takes that out again. `original` is none when the record no longer says what the file held.
    fn subtract_settings(&self, _wiring: &Wiring, _now: &Settings, _original: Option<&Settings>) {}

    /// Whether the host, in a linked work tree, reads its hooks from the main one.
    fn reads_main_settings(&self) -> bool {
        true
    }

    /// Whether the host, in this linked work tree, reads the main tree's agents and skills.
    fn reads_main_content(&self, _site: &Site) -> bool {
        false
    }

    /// What to report if the host is set up in some other way than by `init`.
    fn other_setup(&self, _site: &Site) -> Option<Check> {
        None
    }

    /// Set if the host loads an extension of ours, which the probe goes round and `uninstall` cannot
    /// remove. It is the warning that `uninstall` then gives.
    fn extension_warning(&self) -> Option<String> {
        None
    }
}
