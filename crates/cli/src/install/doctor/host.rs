//! The checks of one host.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;
use shepherd_hosts::content::Library;
use shepherd_hosts::{Hook, host};
use shepherd_policy::{Harness, Role};
use shepherd_project::is_program;
use shepherd_project::ledger::{Decision, Timestamp};

use super::{Check, Status, ledger, probe, shell, version};
use crate::install::files;
use crate::install::generated::{self, Difference, Drift};
use crate::install::hosts::installer;
use crate::install::record::Record;
use crate::install::settings::{Handler, Settings};
use crate::install::shared::{Shared, all_handlers};
use crate::install::site::Site;
use crate::install::wiring::{Wiring, command_line};

const RUN_SHARED_INIT: &str = "Run `shepherd init --shared`, and commit the change.";

/// Checks, each with its name.
pub(crate) type Checks = Vec<(&'static str, Check)>;

pub(super) fn checks(site: &Site, record: &Record, harness: Harness) -> Checks {
    let mut checks = installer(harness).checks(site);
    checks.extend(site.shared(harness).map(|it| ("shared", Check::or_unreadable(shared(&it)))));
    let agents = agents(site, record, harness).transpose();
    checks.extend(agents.map(|check| ("agents", Check::or_unreadable(check))));
    checks.extend(models(site, harness).map(|check| ("models", check)));
    checks.extend(shell::last_got(site, harness).map(|check| ("commands", check)));
    checks.extend(version::check(site, harness).map(|check| ("version", check)));
    checks.push(("activity", activity(site, harness)));
    checks
}

pub(crate) fn run_init(harness: Harness) -> String {
    format!("Run `shepherd init --harness {harness}`.")
}

/// Checks the hooks in a settings file, makes the host's `own` checks, and probes the hook with a
/// `write` and a `read`, each a tool and its input. `own` is given the hooks' program if it is safe
/// to run.
pub(crate) fn hook_checks(
    wiring: &Wiring,
    write: (&str, Value),
    read: (&str, Value),
    own: impl FnOnce(&Settings, Option<&str>) -> Checks,
) -> Checks {
    let Wiring { site, harness, name } = *wiring;
    let settings = match Settings::read(&wiring.path()) {
        Ok(settings) => settings,
        Err(error) => return vec![("hooks", Check::or_unreadable(Err(error)))],
    };
    let installed = wiring.installed(&settings);
    let guard = installed.iter().find(|handler| handler.event == Hook::GUARD);
    let program = guard.and_then(|guard| command_line(&guard.value).into_iter().next());
    let (Some(guard), Some(program)) = (guard, program) else {
        if let Some(Shared { name, .. }) = site.shared(harness) {
            return shared_hook_checks(&Wiring { name, ..*wiring }, write, read, own);
        }
        let found = format!("{name} does not run Shepherd before each tool");
        return vec![("hooks", Check::fail(found, run_init(harness)))];
    };

    let hooks = hook_entries(site, harness, &installed, &program);
    let runnable = (hooks.status != Status::Fail).then_some(&*program);
    let mut checks = vec![("hooks", hooks)];
    checks.extend(own(&settings, runnable));
    let probe = |_| ("probe", probe::installed(site, harness, &guard.value, write, read));
    checks.extend(runnable.map(probe));
    checks
}

/// [`hook_checks`] for a host that has only the repository's shared hooks.
fn shared_hook_checks(
    table: &Wiring,
    write: (&str, Value),
    read: (&str, Value),
    own: impl FnOnce(&Settings, Option<&str>) -> Checks,
) -> Checks {
    let Wiring { site, harness, name } = *table;
    let settings = match Settings::read(&table.path()) {
        Ok(settings) => settings,
        Err(error) => return vec![("hooks", Check::or_unreadable(Err(error)))],
    };
    // Whoever committed the file chose its text, so only this binary's own is run.
    let guard = host(harness).shared_hooks().into_iter().find(|hook| hook.event == Hook::GUARD);
    let handlers = all_handlers(table, &settings);
    let guard = guard.filter(|it| handlers.iter().any(|h| h.serves(it) && h.value == it.handler));
    let Some(guard) = guard else {
        let found = format!("{name} does not run this version's hook before each tool");
        return vec![("hooks", Check::fail(found, RUN_SHARED_INIT))];
    };
    let mut checks = vec![("hooks", Check::ok(format_args!("{name} runs `shepherd` from PATH")))];
    checks.extend(own(&settings, None));
    let path = super::path(site);
    checks.push(match path.fix {
        Some(fix) => ("probe", Check::fail("the shared hooks do not find this binary", fix)),
        None => ("probe", probe::installed(site, harness, &guard.handler, write, read)),
    });
    checks
}

fn shared(shared: &Shared) -> Result<Check> {
    Ok(if shared.is_outdated()? {
        Check::warn(format_args!("{} is from another version", shared.name), RUN_SHARED_INIT)
    } else {
        Check::ok(format_args!("{} guards every checkout that has it", shared.name))
    })
}

/// Passes only for a program that `doctor` may go on to run.
fn hook_entries(site: &Site, harness: Harness, installed: &[Handler], program: &str) -> Check {
    let fix = run_init(harness);
    let real = Some(Path::new(program)).filter(|path| path.is_absolute() && is_program(path));
    let Some(real) = real.and_then(|path| path.canonicalize().ok()) else {
        return Check::fail(
            format_args!(
                "the hooks run {program}, which is not the full path of a program; has it moved?"
            ),
            fix,
        );
    };
    let is_this = real == Path::new(&site.binary);
    if !is_this && [&site.tree, &site.main].into_iter().any(|root| real.starts_with(root)) {
        return Check::fail(
            format_args!("the hooks run {program}, a program inside the repository"),
            fix,
        );
    }

    let known = (host(harness).hooks)(program);
    // An event may have several hooks, each for its own tools. A handler with any other matcher
    // counts against all of them.
    let serving = |hook: &Hook| {
        let is_stray = |handler: &Handler| !known.iter().any(|known| handler.serves(known));
        let on_event = installed.iter().filter(|handler| handler.event == hook.event);
        on_event.filter(|handler| handler.serves(hook) || is_stray(handler)).collect::<Vec<_>>()
    };
    let (absent, wanted): (Vec<_>, Vec<_>) =
        known.iter().partition(|hook| hook.is_optional && serving(hook).is_empty());
    let wrong = wanted.iter().filter(|hook| {
        !matches!(serving(hook)[..], [only] if only.serves(hook) && only.value == hook.handler)
    });
    let wrong: Vec<_> = wrong.map(|hook| hook.event).collect();
    if !wrong.is_empty() {
        Check::fail(
            format_args!("these hooks are missing, changed or repeated: {}", wrong.join(", ")),
            fix,
        )
    } else if !is_this {
        Check::warn(format_args!("the hooks run {program}, not this binary"), fix)
    } else if let Some(Hook { event, .. }) = absent.first() {
        Check::warn(
            format_args!("{event} is not wired, so Shepherd misses what that event reports"),
            fix,
        )
    } else {
        let events: BTreeSet<_> = wanted.iter().map(|hook| hook.event).collect();
        Check::ok(format_args!("{} events run {program}", events.len()))
    }
}

fn agents(site: &Site, record: &Record, harness: Harness) -> Result<Option<Check>> {
    let tree = host(harness).project_files(&Library::builtin()?)?;
    if tree.files().is_empty() {
        return Ok(None);
    }
    let root = site.content_roots(harness).pop().unwrap_or(&site.main);
    let last = record.manifest(site, root, harness);
    let differences = generated::compare(root, &tree, last);
    let describe = |wanted: &dyn Fn(&Difference) -> bool| {
        let mut found = differences.iter().filter(|difference| wanted(difference));
        let (first, more) = (found.next()?, found.count());
        let more = if more == 0 { String::new() } else { format!(" (and {more} more)") };
        Some(format!("{} is {}{more}", first.path, first.drift))
    };
    // What an earlier version wrote works without the files that this one adds.
    let was_written =
        |path: &str| last.is_none_or(|last| last.files.iter().any(|it| it.path == path));
    if let Some(missing) = describe(&|it| it.drift == Drift::Missing && was_written(&it.path)) {
        return Ok(Some(Check::fail(missing, run_init(harness))));
    }
    let ours: BTreeSet<_> = tree.files().iter().map(|file| root.join(&file.path)).collect();
    let folders: BTreeSet<_> =
        [root, &site.tree].map(|root| root.join(host(harness).files.folder).join("agents")).into();
    let mut others = folders
        .iter()
        .flat_map(|folder| definitions(folder, 3))
        .filter(|path| !ours.contains(path));
    if let Some((path, name)) = others.find_map(|path| role_name(&path).map(|name| (path, name))) {
        let found = format!("{} also defines `{name}`, and may shadow it", path.display());
        return Ok(Some(Check::warn(found, "Rename that agent.")));
    }
    Ok(Some(if let Some(stale) = describe(&|it| !it.drift.is_conflict()) {
        Check::warn(stale, run_init(harness))
    } else if let Some(kept) = describe(&|it| it.drift.is_conflict()) {
        Check::warn(kept, "For Shepherd's own, delete it and run `shepherd init`.")
    } else {
        Check::ok("the roles and skills are current")
    }))
}

/// The files in a folder of agents, down to `depth` levels.
fn definitions(folder: &Path, depth: usize) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    entries
        .flat_map(|path| {
            if path.is_dir() && depth > 0 { definitions(&path, depth - 1) } else { vec![path] }
        })
        .collect()
}

/// The name in an agent's YAML or TOML, if it is the address of one of the roles.
fn role_name(path: &Path) -> Option<String> {
    let text = files::read(path).ok()??;
    let name = text
        .lines()
        .find_map(|line| line.strip_prefix("name")?.trim_start().strip_prefix([':', '=']))?;
    let name = name.trim().trim_matches(['"', '\'']);
    (name.starts_with("shepherd")
        && Role::from_address(name).is_some_and(|role| !role.is_root_profile()))
    .then(|| name.to_owned())
}

fn models(site: &Site, harness: Harness) -> Option<Check> {
    let config = site.project.config().ok()?;
    let mut roles = Role::ALL.iter().filter(|role| !role.is_root_profile());
    Some(match roles.find_map(|role| config.model(*role, harness, None).err()) {
        Some(error) => Check::fail("a role has no usable model", error),
        None => Check::ok("every role has a model"),
    })
}

/// When the host itself last called the hook.
pub(super) fn last_call(site: &Site, harness: Harness) -> Option<Timestamp> {
    let from_host = |entry: &Decision| {
        entry.actor.session.as_ref().is_some_and(|session| session.harness == harness)
            && !probe::is_probe(entry)
    };
    Some(ledger::existing(site)?.last_decisions(Timestamp::default(), 1, from_host).ok()?.pop()?.at)
}

/// Only this shows that the host really calls what the probe ran.
fn activity(site: &Site, harness: Harness) -> Check {
    match last_call(site, harness) {
        Some(at) => {
            Check::ok(format_args!("{} last called the hook {}", host(harness).title, age(at)))
        }
        None => Check::ok(format_args!("the log has no call from {} yet", host(harness).title)),
    }
}

fn age(then: Timestamp) -> String {
    let minutes = (Timestamp::now().0 - then.0) / 60_000_000;
    match minutes {
        ..2 => "just now".to_owned(),
        2..120 => format!("{minutes} minutes ago"),
        120..2880 => format!("{} hours ago", minutes / 60),
        _ => format!("{} days ago", minutes / 1440),
    }
}
