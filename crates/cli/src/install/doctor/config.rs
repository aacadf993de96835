//! The config files: whether they parse, and whether their values can work.

use anyhow::{Context, Result};
use shepherd_engine::tasks::{default_warnings, invalid_manifest};
use shepherd_policy::{Harness, Role, Scope};
use shepherd_project::{Config, MAIN_AGENT, Project, is_same_agent};

use super::Check;

pub(super) fn check(project: &Project) -> Check {
    let config = match project.config() {
        Ok(config) => config,
        Err(error) => {
            let fix = "Correct that file. Until then, other writes are refused.";
            return Check::fail(format_args!("{error:#}"), fix);
        }
    };
    if let Some(refusal) = invalid_manifest(project) {
        return Check::fail(
            refusal.reason(),
            "Run `shepherd guard clear`, then start the task again.",
        );
    }
    Check::or_unreadable(values(project, config))
}

fn values(project: &Project, config: &Config) -> Result<Check> {
    Scope::at_any_depth(&config.shell.caches).context("in the config's `[shell] caches`")?;
    let mut warnings = default_warnings(project)?;
    if config.verify.timeout_seconds == 0 {
        warnings.push("`[verify] timeout_seconds` is 0, so no check can pass".into());
    }
    let unknown = unknown_agents(project, config).into_iter();
    warnings.extend(unknown.map(|name| format!("`[agents.{name}]` matches no agent of any host")));
    Ok(if warnings.is_empty() && config.observes() {
        let fix = "Remove that key once `shepherd log --refused` shows only what you want refused.";
        Check::warn("`[guard] mode` is \"observe\", so nothing is refused", fix)
    } else if warnings.is_empty() {
        Check::ok("valid")
    } else {
        Check::warn(warnings.join("; "), "Correct those values.")
    })
}

/// The names under `[agents]` that no host defines, and that have never been dispatched.
fn unknown_agents<'a>(project: &Project, config: &'a Config) -> Vec<&'a String> {
    if config.agents.is_empty() {
        return Vec::new();
    }
    let ledger = project.existing_ledger().ok().flatten();
    let seen = ledger.and_then(|ledger| ledger.all_dispatches().ok()).unwrap_or_default();
    let mut known: Vec<_> = seen.into_iter().map(|dispatch| dispatch.agent_type).collect();
    known.push(MAIN_AGENT.to_owned());
    for &harness in Harness::ALL {
        let host = shepherd_hosts::host(harness);
        known.extend(project.defined_agents(harness));
        known.extend(host.adapter.built_in_agents().into_iter().map(str::to_owned));
        known.extend(Role::ALL.iter().map(|role| host.children.address(*role)));
    }
    config.agents.keys().filter(|name| !known.iter().any(|it| is_same_agent(it, name))).collect()
}
