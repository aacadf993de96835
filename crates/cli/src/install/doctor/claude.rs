//! What Claude Code needs besides its hooks: the shell prefix, and no switch turned off.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use shepherd_hosts::{PROJECT_VARIABLE as PROJECT, setting_for};
use shepherd_policy::Harness;

use super::host::run_init;
use super::{Check, probe};
use crate::install::settings::Settings;
use crate::install::site::Site;
use crate::install::wiring::Wiring;

const PREFIX: &str = "CLAUDE_CODE_SHELL_PREFIX";
const NEXT: &str = "SHEPHERD_SHELL_NEXT";
const MANAGED: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode/managed-settings.json"
} else {
    "/etc/claude-code/managed-settings.json"
};

pub(super) fn prefix(site: &Site, wiring: &Wiring, settings: &Settings, program: &str) -> Check {
    let fix = run_init(Harness::Claude);
    if settings.env(PREFIX) != Some(setting_for(program)) {
        return Check::fail(format_args!("{PREFIX} does not run Shepherd"), fix);
    }
    if settings.env(PROJECT).is_none_or(|root| Path::new(&root) != site.main) {
        return Check::fail(
            format_args!("{PROJECT} does not name this repository; has it moved?"),
            fix,
        );
    }
    let mut command = Command::new(program);
    command.args(["--shell", "echo \"$((6 * 7))\""]).env(PROJECT, &site.main);
    let next = settings.env(NEXT).filter(|next| !next.is_empty());
    command.env(NEXT, next.as_deref().unwrap_or_default());
    let is_current = next == wiring.next_prefix(settings);
    let fix = match next.filter(|_| is_current) {
        Some(next) => {
            format!("Mend or remove your own prefix, `{next}` ({NEXT} in {}).", wiring.name)
        }
        None => fix.into(),
    };
    // The user's own prefix may print lines of its own.
    match probe::run(site, command, "", &[0])
        .map(|output| output.lines().any(|line| line.ends_with("42")))
    {
        Ok(true) if is_current => Check::ok("shell commands pass through Shepherd"),
        Ok(true) => Check::warn("your own shell prefix has changed since `init`", fix),
        Ok(false) => Check::fail("the shell prefix does not run its command", fix),
        Err(error) => Check::fail(format_args!("the shell prefix fails: {error:#}"), fix),
    }
}

/// Fails if a setting turns the hooks off. The strongest file that has a setting decides it.
pub(super) fn switches(site: &Site, wiring: &Wiring) -> Result<Check> {
    let managed = Settings::read(Path::new(MANAGED))?;
    if managed.get("allowManagedHooksOnly").is_some_and(|value| value == true) {
        return Ok(Check::fail(
            format_args!("{MANAGED} allows only managed hooks"),
            "Ask whoever manages this machine.",
        ));
    }
    let own = [PathBuf::from(MANAGED), wiring.path(), site.tree.join(wiring.name)];
    for path in own.into_iter().chain(site.claude_shared_settings()) {
        match Settings::read(&path)?.get("disableAllHooks").and_then(|value| value.as_bool()) {
            Some(true) => {
                let found = format!("{} turns every hook off", path.display());
                return Ok(Check::fail(found, "Remove \"disableAllHooks\" from it."));
            }
            Some(false) => break,
            None => {}
        }
    }
    if has_plugin(site) {
        let found = "Shepherd's plugin is enabled as well, so every hook runs twice";
        return Ok(Check::warn(found, "Run `claude plugin disable shepherd`."));
    }
    Ok(Check::ok("no setting turns hooks off"))
}

/// Whether Claude's settings enable Shepherd's plugin, from any marketplace.
pub(super) fn has_plugin(site: &Site) -> bool {
    let own = Wiring::of(site, Harness::Claude).map(|wiring| wiring.path());
    let enabled = own.into_iter().chain(site.claude_shared_settings()).find_map(|path| {
        let plugins = Settings::read(&path).ok()?.get("enabledPlugins")?;
        plugins.as_object()?.iter().find(|(name, _)| name.starts_with("shepherd@"))?.1.as_bool()
    });
    enabled == Some(true)
}
