//! Codex: its sandbox, and what makes it skip hooks without a word, which is missing trust or a
//! switch of its own.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::json;
use shepherd_hosts::content::sha256;
use shepherd_policy::{GIT_WRITING_LANE_COMMANDS, Harness};
use shepherd_project::host_home;
use toml::{Table, Value};

use super::Installer;
use crate::install::doctor::{Check, Checks, Status, hook_checks, probe, run_init};
use crate::install::files;
use crate::install::init::HostSetup;
use crate::install::record::Record;
use crate::install::settings::{Handler, Settings};
use crate::install::shared::{Shared, all_handlers};
use crate::install::site::Site;
use crate::install::wiring::Wiring;

const TRUST_STEP: &str = "Start `codex` in this repository, trust the folder if it asks, then \
    enter /hooks and trust Shepherd's hooks.";

/// Codex's time limit for a hook that names none.
const DEFAULT_TIMEOUT_SECONDS: u64 = 600;

pub(super) struct Codex;

fn wiring(site: &Site) -> Wiring<'_> {
    Wiring { site, harness: Harness::Codex, name: ".codex/hooks.json" }
}

impl Installer for Codex {
    /// A project has one hooks file, so where that is shared there is no personal wiring.
    fn wiring<'a>(&self, site: &'a Site) -> Option<Wiring<'a>> {
        site.shared(Harness::Codex).is_none().then(|| wiring(site))
    }

    fn shared<'a>(&self, site: &'a Site) -> Option<Shared<'a>> {
        Some(Shared::hooks(wiring(site)))
    }

    fn tested_version(&self) -> Option<&'static str> {
        Some("0.177.3")
    }

    fn finish(&self, site: &Site, _: &mut Record, setup: &mut HostSetup) -> Result<()> {
        let trust = Settings::read(&wiring(site).path()).and_then(|hooks| trust(site, &hooks));
        if !trust.is_ok_and(|check| check.status == Status::Ok) {
            setup
                .next
                .push(format!("{TRUST_STEP} Until then Codex skips them, and nothing is guarded."));
        }
        setup.next.extend(state_step(site));
        if site.shared(Harness::Codex).is_none() {
            let step = "If you use `codex --worktree`, run `shepherd init --shared`: a new work \
                tree is guarded only by wiring that is committed.";
            setup.tip = Some(format!("{step}\n"));
        }
        let verbs = GIT_WRITING_LANE_COMMANDS;
        let rule = format!(
            r#"prefix_rule(pattern = ["shepherd", "lane", {verbs:?}], decision = "allow")"#
        );
        setup.tip.get_or_insert_default().push_str(&format!(
            "Optional: so that a run's lane commands need no approval, add to \
             ~/.codex/rules/default.rules:\n{rule}"
        ));
        setup.allow_rule = Some(rule);
        Ok(())
    }

    fn checks(&self, site: &Site) -> Checks {
        let file = site.tree.join(probe::FILE).display().to_string();
        let patch = format!("*** Begin Patch\n*** Add File: {file}\n+probe\n*** End Patch\n");
        let write = ("apply_patch", json!({ "command": patch }));
        hook_checks(&wiring(site), write, ("Bash", json!({ "command": "pwd" })), |hooks, _| {
            let sandbox = state_step(site).map(|step| ("sandbox", state_access(site, &step)));
            let checks = [("switches", switches(site)), ("trust", trust(site, hooks))];
            checks
                .into_iter()
                .chain(sandbox)
                .map(|(id, it)| (id, Check::or_unreadable(it)))
                .collect()
        })
    }
}

/// What the user must do if Shepherd's state is outside this work tree, and so outside the sandbox.
fn state_step(site: &Site) -> Option<String> {
    (!site.state.starts_with(&site.tree)).then(|| {
        format!(
            "Let Codex's sandbox write Shepherd's state: in ~/.codex/config.toml, under \
             [sandbox_workspace_write], add {} to writable_roots.",
            Value::from(site.state.to_string_lossy().as_ref())
        )
    })
}

fn read(path: &Path) -> Result<Table> {
    let text = files::read(path)?.unwrap_or_default();
    text.parse().with_context(|| format!("{} is not valid TOML", path.display()))
}

fn user_config() -> Result<Table> {
    host_home(Harness::Codex).map_or(Ok(Table::new()), |home| read(&home.join("config.toml")))
}

fn at<'a>(table: &'a Table, keys: &[&str]) -> Option<&'a Value> {
    let (first, rest) = keys.split_first()?;
    rest.iter().try_fold(table.get(*first)?, |value, key| value.get(key))
}

/// Fails if Codex would load no hooks at all.
fn switches(site: &Site) -> Result<Check> {
    if !site.tree.join(".codex").is_dir() {
        let found = "Codex loads no hooks in a work tree that has no .codex folder";
        return Ok(Check::fail(found, run_init(Harness::Codex)));
    }
    for path in site.host_files(Harness::Codex, "config.toml") {
        let config = read(&path)?;
        let setting = ["hooks", "codex_hooks"]
            .iter()
            .find_map(|key| Some((key, at(&config, &["features", key])?.as_bool()?)));
        match setting {
            Some((key, false)) => {
                let found = format!("{} turns every hook off", path.display());
                return Ok(Check::fail(
                    found,
                    format!("Remove `{key} = false` from its [features]."),
                ));
            }
            Some((_, true)) => break,
            None => {}
        }
    }
    Ok(Check::ok("no setting turns hooks off"))
}

/// Fails until the user has trusted the project and each hook as it now stands.
fn trust(site: &Site, hooks: &Settings) -> Result<Check> {
    let (config, hooks_file) = (user_config()?, &wiring(site).path());
    let handlers = all_handlers(&wiring(site), hooks);
    let projects = config.get("projects").and_then(Value::as_table);
    let level = |root: &PathBuf| {
        let (_, project) = projects?.iter().find(|(path, _)| same_file(path, root))?;
        project.get("trust_level")?.as_str()
    };
    if [&site.tree, &site.main].into_iter().find_map(level) != Some("trusted") {
        return Ok(Check::fail(
            "Codex does not trust this project, so it skips the hooks",
            TRUST_STEP,
        ));
    }

    let states = at(&config, &["hooks", "state"]).and_then(Value::as_table);
    let mut skipped = Vec::new();
    for handler in &handlers {
        let position =
            format!(":{}:{}:{}", snake_case(&handler.event), handler.group, handler.index);
        let is_this =
            |key: &str| key.strip_suffix(&position).is_some_and(|file| same_file(file, hooks_file));
        let state = states
            .and_then(|states| states.iter().find(|(key, _)| is_this(key)))
            .map(|(_, state)| state);
        let field = |name| state.and_then(|state| state.get(name));
        let why = match field("trusted_hash").and_then(Value::as_str) {
            _ if field("enabled").and_then(Value::as_bool) == Some(false) => "turned off",
            None => "not trusted",
            Some(hash) if hash != identity(handler) => "changed since it was trusted",
            Some(_) => continue,
        };
        skipped.push((why, handler.event.as_str()));
    }
    if skipped.is_empty() {
        return Ok(Check::ok("the project and its hooks are trusted"));
    }
    skipped.sort();
    skipped.dedup();
    let groups = skipped.chunk_by(|a, b| a.0 == b.0).map(|group| {
        let events: Vec<_> = group.iter().map(|(_, event)| *event).collect();
        format!("{} ({})", events.join(", "), group[0].0)
    });
    Ok(Check::fail(
        format!("Codex skips these hooks: {}", groups.collect::<Vec<_>>().join("; ")),
        TRUST_STEP,
    ))
}

/// Warns if Codex's sandbox would keep the commands of a linked work tree from the shared state.
fn state_access(site: &Site, step: &str) -> Result<Check> {
    let configs = [read(&site.tree.join(".codex/config.toml"))?, user_config()?];
    let roots = configs.iter().filter_map(|config| {
        at(config, &["sandbox_workspace_write", "writable_roots"])?.as_array()
    });
    let mut roots =
        roots.flatten().filter_map(|root| Path::new(root.as_str()?).canonicalize().ok());
    Ok(if roots.any(|root| site.state.starts_with(root)) {
        Check::ok("the sandbox can write the shared state folder")
    } else {
        Check::warn("the shared state folder is outside this work tree's sandbox", step)
    })
}

fn same_file(written: &str, path: &Path) -> bool {
    Path::new(written) == path
        || Path::new(written)
            .canonicalize()
            .is_ok_and(|real| path.canonicalize().is_ok_and(|p| p == real))
}

/// The hash under which Codex records its trust: compact JSON of the hook, with sorted keys.
fn identity(handler: &Handler) -> String {
    let mut command = json!({ "async": false, "timeout": DEFAULT_TIMEOUT_SECONDS });
    for (name, value) in handler.value.as_object().into_iter().flatten() {
        command[name] = value.clone();
    }
    let mut hook = json!({ "event_name": snake_case(&handler.event), "hooks": [command] });
    if let Some(matcher) = &handler.matcher {
        hook["matcher"] = json!(matcher);
    }
    hook.sort_all_objects();
    format!("sha256:{}", sha256(hook.to_string()))
}

fn snake_case(event: &str) -> String {
    let mut name = String::new();
    for letter in event.chars() {
        if letter.is_uppercase() && !name.is_empty() {
            name.push('_');
        }
        name.push(letter.to_ascii_lowercase());
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The values are what `hooks/list` of Codex 0.177.3 gave for these hooks.
    #[test]
    fn hashes_are_those_of_codex() {
        let settings = Settings::parse(Path::new("hooks.json"), None).unwrap();
        for hook in (shepherd_hosts::host(Harness::Codex).hooks)("/x/shepherd") {
            settings.append_group(hook.event, &hook.group()).unwrap();
        }
        for (event, hash) in [
            ("PreToolUse", "93439461546da393de53b100a2529383d6f30696ae59b5443adadf4aa9210f48"),
            ("PostToolUse", "76aed247d67ace995955cc960c24a07d69a76a09e785b3d8b28e0746bac2d5a3"),
            ("SessionEnd", "5bac38028b474145def7ec59a91e6295c2a2d35685485e309220e96f24a94c9b"),
        ] {
            let handler =
                settings.handlers().into_iter().find(|handler| handler.event == event).unwrap();
            assert_eq!(identity(&handler), format!("sha256:{hash}"), "{event}");
        }
    }
}
