//! Pi: its extension is installed for each user, so a project needs only its models.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use shepherd_policy::{Harness, ModelHint, Role};
use shepherd_project::host_home;
use toml_edit::{DocumentMut, Item, Table};

use super::Installer;
use crate::install::doctor::probe::{self, FILE, FIX_FAULT, SESSION};
use crate::install::doctor::{Check, Checks};
use crate::install::init::HostSetup;
use crate::install::kept::{Kept, lasting_on_path};
use crate::install::record::{Addition, Record};
use crate::install::settings::{BOM, Settings};
use crate::install::site::Site;
use crate::install::wiring::Wiring;

/// Shepherd's extension, and the provider of the `subagent` tool that it needs.
const EXTENSION: &str = "shepherd-guard-pi";
const PROVIDER: &str = "pi-subagents";

/// One model serves every hint, thinking harder for the more demanding ones.
const THINKING: [(ModelHint, &str); 3] = [
    (ModelHint::Economy, "low"),
    (ModelHint::Standard, "medium"),
    (ModelHint::ReasoningHigh, "high"),
];

pub(super) struct Pi;

impl Installer for Pi {
    fn wiring<'a>(&self, _: &'a Site) -> Option<Wiring<'a>> {
        None
    }

    fn finish(&self, site: &Site, record: &mut Record, setup: &mut HostSetup) -> Result<()> {
        let configured = site.project.config()?.model_targets.get(&Harness::Pi);
        let missing = THINKING
            .into_iter()
            .filter(|(hint, _)| configured.is_none_or(|targets| !targets.contains_key(hint)));
        let missing: Vec<_> = missing.collect();
        let [_, local] = site.project.config_files();
        let default = if missing.is_empty() { None } else { default_model(site)? };
        match default {
            None if missing.is_empty() => {}
            Some(model) => {
                let targets = missing
                    .into_iter()
                    .map(|(hint, thinking)| (hint, format!("{model}:{thinking}")));
                record
                    .add(site, &local, &Targets(targets.collect()))
                    .with_context(|| local.display().to_string())?;
            }
            None => {
                let lines: String = missing
                    .iter()
                    .map(|(hint, thinking)| format!("\n{hint} = \"provider/model:{thinking}\""))
                    .collect();
                setup.next.push(format!(
                    "Pi has no default model. Choose one in Pi and run `shepherd init` again, or \
                     add yours to {}:\n[model_targets.pi]{lines}",
                    local.display()
                ));
            }
        }
        setup.settings = Some(local).filter(|local| local.exists());
        Kept::locate().map_or(Ok(()), |kept| kept.keep_packages(&site.own))?;
        let absent = [PROVIDER, EXTENSION].into_iter().filter(|it| !for_user(it).unwrap_or(false));
        setup.next.extend(absent.map(install_step));
        Ok(())
    }

    fn checks(&self, site: &Site) -> Checks {
        let checks = [("packages", Check::or_unreadable(packages(site))), ("probe", probe(site))];
        checks.into_iter().chain(denied_readers(site).map(|check| ("tools", check))).collect()
    }

    fn undo(&self, site: &Site, record: &mut Record) -> Result<()> {
        let [_, local] = site.project.config_files();
        record.subtract(site, &local, &Targets(Vec::new()))
    }

    fn extension_warning(&self) -> Option<String> {
        Some(format!(
            "Pi's extension acts wherever there is a .shepherd folder; delete that, or run \
             `pi remove` on the {EXTENSION} that `pi list` shows"
        ))
    }
}

fn packages(site: &Site) -> Result<Check> {
    let for_project = |package| has_package(&site.tree.join(".pi"), package);
    Ok(if !for_user(EXTENSION)? && !for_project(EXTENSION)? {
        Check::fail("Pi does not have Shepherd's extension", install_step(EXTENSION))
    } else if !for_user(PROVIDER)? && !for_project(PROVIDER)? {
        Check::warn(
            "Pi does not have pi-subagents; with no `subagent` tool, writing is blocked",
            install_step(PROVIDER),
        )
    } else if !for_user(EXTENSION)? {
        Check::warn(
            "Pi skips a project's own extension in a subfolder, or until it is trusted",
            install_step(EXTENSION),
        )
    } else {
        Check::ok("the extension and pi-subagents are installed")
    })
}

/// Probes the binary that Pi's extension would start, with the request that it would send.
fn probe(site: &Site) -> Check {
    let named = std::env::var_os("SHEPHERD_NATIVE_BIN").filter(|name| !name.is_empty());
    let Some(program) = named.map(PathBuf::from).or_else(lasting_on_path) else {
        let fix = format!("Put {} on PATH, or name it in SHEPHERD_NATIVE_BIN.", site.binary);
        return Check::fail("Pi's extension will not find `shepherd`", fix);
    };
    let request = |tool: &str, agent: Option<&str>, role: Option<Role>| {
        json!({
            "actor": { "harness": Harness::Pi, "session": SESSION, "agent": agent, "role": role },
            "call": SESSION,
            "cwd": site.tree.to_string_lossy(),
            "operation": {
                "resolve": { "name": tool, "input": { "path": FILE, "content": "probe\n" } },
            },
        })
    };
    let refuses = |request: &Value| -> Result<bool> {
        let mut command = Command::new(&program);
        command.args(["dispatch", "resolve"]);
        let output = probe::run(site, command, &request.to_string(), &[0, 1, 3])?;
        let reply: Value = serde_json::from_str(&output).context("its reply is not JSON")?;
        ensure!(reply["outcome"] != "failed", "{}", reply["reason"]);
        Ok(reply["outcome"] == "refused")
    };
    probe::judge(
        refuses,
        &request("write", Some(SESSION), Some(Role::Critic)),
        &request("read", None, None),
        FIX_FAULT,
    )
}

/// The extension runs Pi's reading tools without asking, so they cannot be denied.
fn denied_readers(site: &Site) -> Option<Check> {
    let (guard, readers) =
        (&site.project.config().ok()?.guard, shepherd_hosts::host(Harness::Pi).readers);
    let tool = readers.iter().find(|tool| guard.ever_denies_tool(tool))?;
    Some(Check::warn(
        format_args!("`[guard.deny_tools]` lists `{tool}`, but Pi's reading tools always run"),
        "Take the tool out of that agent's `tools` in Pi instead.",
    ))
}

fn for_user(package: &str) -> Result<bool> {
    host_home(Harness::Pi).map_or(Ok(false), |home| has_package(&home, package))
}

/// The extension that came with the binary is of its version, and is upgraded with it.
fn install_step(package: &str) -> String {
    let kept = Kept::locate().map(|kept| kept.package(package)).filter(|folder| folder.is_dir());
    match kept.and_then(|folder| Some(shlex::try_quote(folder.to_str()?).ok()?.into_owned())) {
        Some(folder) => format!("Run `pi install {folder}`."),
        None if package == EXTENSION => format!(
            "A binary that Cargo built lacks the extension. Run `shepherd init` from Shepherd's \
             npm package, wheel or tarball, or else in a clone:\n\
             cargo xtask dist --npm-only\n\
             npm install --prefix ~/.pi/shepherd target/dist/{EXTENSION}-*.tgz target/dist/*-runtime-*.tgz\n\
             pi install ~/.pi/shepherd/node_modules/{package}"
        ),
        None => format!("Run `pi install npm:{package}`."),
    }
}

/// Pi's own default model, as `provider/model`.
fn default_model(site: &Site) -> Result<Option<String>> {
    let all = site
        .host_files(Harness::Pi, "settings.json")
        .map(|path| Settings::read(&path))
        .collect::<Result<Vec<_>>>()?;
    let value =
        |name| all.iter().find_map(|settings| Some(settings.get(name)?.as_str()?.to_owned()));
    Ok(match (value("defaultProvider"), value("defaultModel")) {
        (Some(provider), Some(model)) => Some(format!("{provider}/{model}")),
        (None, Some(model)) if model.contains('/') => Some(model),
        _ => None,
    })
}

/// Whether the settings in `folder` list `package`, from npm or from a folder.
fn has_package(folder: &Path, package: &str) -> Result<bool> {
    let listed = Settings::read(&folder.join("settings.json"))?.get("packages").unwrap_or_default();
    let is_it = |source: &str| match source.strip_prefix("npm:") {
        Some(spec) => spec.split('@').next() == Some(package),
        None => Settings::read(&folder.join(source).join("package.json"))
            .is_ok_and(|manifest| manifest.get("name").is_some_and(|name| name == package)),
    };
    let sources =
        listed.as_array().into_iter().flatten().map(|entry| entry.get("source").unwrap_or(entry));
    Ok(sources.filter_map(Value::as_str).any(is_it))
}

/// Entries of `[model_targets.pi]` in the personal config, which become the user's once edited.
struct Targets(Vec<(ModelHint, String)>);

impl Addition for Targets {
    fn add(&self, text: Option<&str>) -> Result<String> {
        let text = text.unwrap_or_default();
        let mut document: DocumentMut = text.parse()?;
        let mut implicit = Table::new();
        implicit.set_implicit(true);
        let all = document.entry("model_targets").or_insert(Item::Table(implicit));
        let pi = all
            .as_table_like_mut()
            .and_then(|all| all.entry("pi").or_insert(toml_edit::table()).as_table_like_mut())
            .context("[model_targets.pi] must be a table")?;
        for (hint, model) in &self.0 {
            pi.insert(&hint.to_string(), toml_edit::value(model));
        }
        // The editor drops a byte order mark and carriage returns.
        let bom = if text.starts_with(BOM) { BOM } else { "" };
        let end = if text.contains("\r\n") { "\r\n" } else { "\n" };
        Ok(format!("{bom}{}{end}", document.to_string().lines().collect::<Vec<_>>().join(end)))
    }

    fn subtract(&self, text: &str, _original: Option<&str>) -> Result<Option<String>> {
        Ok(Some(text.to_owned()))
    }
}
