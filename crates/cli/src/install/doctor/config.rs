//! The config files: whether they parse, and whether their values can work.

use anyhow::{Context, Result};
use shepherd_engine::tasks::{default_warnings, invalid_manifest};
use shepherd_policy::Scope;
use shepherd_project::{Config, Project};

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
    Ok(if warnings.is_empty() {
        Check::ok("valid")
    } else {
        Check::warn(warnings.join("; "), "Correct those values.")
    })
}
