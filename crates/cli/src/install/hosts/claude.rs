//! Claude Code: the shell prefix beside its hooks, and the settings that turn hooks off.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use serde_json::{Value, json};
use shepherd_hosts::PROJECT_VARIABLE as PROJECT;
use shepherd_hosts::known::claude::prefix::{NEXT, PREFIX, program_in, setting_for};
use shepherd_policy::Harness;

use super::Installer;
use crate::install::doctor::{Check, Checks, hook_checks, probe, run_init};
use crate::install::init::HostSetup;
use crate::install::record::Record;
use crate::install::settings::Settings;
use crate::install::shared::Shared;
use crate::install::site::Site;
use crate::install::wiring::Wiring;

/// Repeats [`NEXT`] when that came from another settings file, so that `init` knows to look there
/// again.
const INHERITED: &str = "SHEPHERD_SHELL_INHERITED";
/// The folder of the settings that an organisation imposes.
const MANAGED: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode"
} else {
    "/etc/claude-code"
};

pub(super) struct Claude;

fn wiring(site: &Site) -> Wiring<'_> {
    Wiring { site, harness: Harness::Claude, name: ".claude/settings.local.json" }
}

/// Its settings files other than ours, the strongest first.
fn shared_settings(site: &Site) -> impl Iterator<Item = PathBuf> {
    site.host_files(Harness::Claude, "settings.json")
}

impl Installer for Claude {
    fn wiring<'a>(&self, site: &'a Site) -> Option<Wiring<'a>> {
        Some(wiring(site))
    }

    fn shared<'a>(&self, site: &'a Site) -> Option<Shared<'a>> {
        Some(Shared::hooks(Wiring { name: ".claude/settings.json", ..wiring(site) }))
    }

    fn tested_version(&self) -> Option<&'static str> {
        Some("2.1.358")
    }

    fn allow_rules(&self, commands: &[String]) -> Option<super::AllowRules> {
        let rules = commands.iter().map(|command| format!("Bash(shepherd {command} *)"));
        let place = "`permissions.allow` in .claude/settings.json";
        Some(super::AllowRules { place, rules: rules.collect() })
    }

    fn finish(&self, site: &Site, _: &mut Record, setup: &mut HostSetup) -> Result<()> {
        let mut folders = ["tests", "test", "spec", "__tests__"].into_iter();
        let tests = folders.find(|name| site.tree.join(name).is_dir()).unwrap_or("tests");
        setup.tip =
            Some(format!("Try this prompt:\nHave shepherd-coder add a test.\nScope: {tests}/**"));
        Ok(())
    }

    fn checks(&self, site: &Site) -> Checks {
        let (wiring, file) = (wiring(site), site.tree.join(probe::FILE).display().to_string());
        let write = ("Write", json!({ "file_path": file, "content": "probe\n" }));
        hook_checks(&wiring, write, ("Read", json!({ "file_path": file })), |settings, program| {
            let unset = || {
                let found = "shared wiring sets no shell prefix, so your allow rules do not match \
                    the commands of agents that have a scope";
                Check::warn(found, run_init(Harness::Claude))
            };
            let prefix = program.map(|program| prefix(&wiring, settings, program));
            let prefix = prefix.or_else(|| (!wiring.is_present()).then(unset));
            let prefix = prefix.map(|check| ("prefix", check));
            prefix.into_iter().chain([("switches", Check::or_unreadable(switches(site)))]).collect()
        })
    }

    fn add_settings(&self, wiring: &Wiring, settings: &Settings) {
        let next = next_prefix(wiring, settings);
        let is_shared = own_prefix(wiring, settings).is_none() && shared_prefix(wiring).is_some();
        settings.set_env(PREFIX, Some(&setting_for(&wiring.site.binary)));
        settings.set_env(PROJECT, Some(&wiring.site.main.to_string_lossy()));
        settings.set_env(NEXT, next.as_deref());
        settings.set_env(INHERITED, next.as_deref().filter(|_| is_shared));
    }

    fn subtract_settings(&self, wiring: &Wiring, now: &Settings, original: Option<&Settings>) {
        if now.env(PREFIX).is_some_and(|prefix| is_ours(wiring, &prefix)) {
            let own = match original {
                Some(original) => original.env(PREFIX),
                None => own_prefix(wiring, now)
                    .filter(|own| Some(own) != inherited_prefix(wiring).as_ref()),
            };
            now.set_env(PREFIX, own.as_deref());
        }
        [PROJECT, NEXT, INHERITED].into_iter().for_each(|name| now.set_env(name, None));
    }

    /// It does so until the linked tree has a folder of its own. Making one would hide the user's
    /// agents and skills in the main tree.
    fn reads_main_content(&self, site: &Site) -> bool {
        [".claude/agents", ".claude/skills"].iter().all(|folder| !site.tree.join(folder).is_dir())
    }

    fn other_setup(&self, site: &Site) -> Option<Check> {
        let found = "only the Claude plugin is enabled, whose hooks cannot be checked from here";
        let fix = "For proof, disable the plugin and run `shepherd init`.";
        has_plugin(site).then(|| Check::warn(found, fix))
    }
}

fn is_ours(wiring: &Wiring, prefix: &str) -> bool {
    program_in(prefix).is_some_and(|program| wiring.is_shepherd(&program))
}

/// The prefix that the other settings files name.
fn shared_prefix(wiring: &Wiring) -> Option<String> {
    let named = |path: PathBuf| Settings::read(&path).ok()?.env(PREFIX);
    shared_settings(wiring.site).filter_map(named).find(|prefix| !is_ours(wiring, prefix))
}

/// The prefix that Claude Code would use if our settings file named none.
fn inherited_prefix(wiring: &Wiring) -> Option<String> {
    let exported = || std::env::var(PREFIX).ok().filter(|prefix| !is_ours(wiring, prefix));
    shared_prefix(wiring).or_else(exported)
}

/// The user's prefix in our settings file.
fn own_prefix(wiring: &Wiring, settings: &Settings) -> Option<String> {
    let kept = || settings.env(NEXT).filter(|next| settings.env(INHERITED).as_ref() != Some(next));
    settings.env(PREFIX).filter(|prefix| !is_ours(wiring, prefix)).or_else(kept)
}

/// The prefix that ours should run.
fn next_prefix(wiring: &Wiring, settings: &Settings) -> Option<String> {
    own_prefix(wiring, settings)
        .or_else(|| inherited_prefix(wiring))
        .filter(|next| !next.is_empty())
}

fn prefix(wiring: &Wiring, settings: &Settings, program: &str) -> Check {
    let (site, fix) = (wiring.site, run_init(Harness::Claude));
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
    let is_current = next == next_prefix(wiring, settings);
    let fix = match next.filter(|_| is_current) {
        Some(next) => {
            format!("Mend or remove your own prefix, `{next}` ({NEXT} in {}).", wiring.name)
        }
        None => fix,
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
fn switches(site: &Site) -> Result<Check> {
    let wiring = wiring(site);
    let managed = managed_files(Path::new(MANAGED));
    if let Some(found) = managed_lock(&managed)? {
        return Ok(Check::fail(found, "Ask whoever manages this machine."));
    }
    let own = managed.into_iter().chain([wiring.path(), site.tree.join(wiring.name)]);
    for path in own.chain(shared_settings(site)) {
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

/// The managed settings in `folder`, the strongest first: the drop-in files, last name first, and
/// then the main file.
fn managed_files(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.join("managed-settings.d").read_dir().into_iter().flatten().flatten();
    let is_read = |name: &str| name.ends_with(".json") && !name.starts_with('.');
    let read = entries.filter(|entry| is_read(&entry.file_name().to_string_lossy()));
    let mut files: Vec<_> = read.map(|entry| entry.path()).collect();
    files.sort_by(|a, b| b.cmp(a));
    files.push(folder.join("managed-settings.json"));
    files
}

/// Names the managed setting that keeps a project's hooks from running, if there is one.
fn managed_lock(files: &[PathBuf]) -> Result<Option<String>> {
    for key in ["allowManagedHooksOnly", "strictPluginOnlyCustomization"] {
        for path in files {
            // Lists from several files are joined, and a stronger file's flag replaces them.
            match Settings::read(path)?.get(key) {
                Some(Value::Bool(false)) => break,
                Some(Value::Array(locked)) if !locked.contains(&json!("hooks")) => {}
                Some(Value::Bool(true) | Value::Array(_)) => {
                    let file = path.display();
                    return Ok(Some(format!("\"{key}\" in {file} turns a project's hooks off")));
                }
                _ => {}
            }
        }
    }
    Ok(None)
}

/// Whether Claude's settings enable Shepherd's plugin, from any marketplace.
fn has_plugin(site: &Site) -> bool {
    let enabled = [wiring(site).path()].into_iter().chain(shared_settings(site)).find_map(|path| {
        let plugins = Settings::read(&path).ok()?.get("enabledPlugins")?;
        plugins.as_object()?.iter().find(|(name, _)| name.starts_with("shepherd@"))?.1.as_bool()
    });
    enabled == Some(true)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lock_on_hooks_is_found_in_any_managed_file() {
        let (only, strict) = ("allowManagedHooksOnly", "strictPluginOnlyCustomization");
        for (main, drop_in, is_locked) in [
            (json!({}), json!({}), false),
            (json!({ strict: true }), json!({}), true),
            (json!({ strict: ["hooks"] }), json!({ strict: ["mcp"] }), true),
            (json!({}), json!({ strict: ["skills"] }), false),
            (json!({ only: false }), json!({ only: true }), true),
            (json!({ only: true }), json!({ only: false }), false),
        ] {
            let folder = tempfile::tempdir().unwrap();
            let write = |name, settings: &Value| {
                crate::install::files::write(&folder.path().join(name), &settings.to_string())
            };
            write("managed-settings.json", &main).unwrap();
            write("managed-settings.d/10-team.json", &drop_in).unwrap();
            write("managed-settings.d/20-old.json.bak", &json!({ only: true })).unwrap();
            let found = managed_lock(&managed_files(folder.path())).unwrap();
            assert_eq!(found.is_some(), is_locked, "{main} and {drop_in}");
        }
    }
}
