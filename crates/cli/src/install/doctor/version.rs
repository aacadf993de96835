//! Whether a host has moved on from the version that Shepherd understands.

use std::process::Command;
use std::time::Duration;

use shepherd_engine::hook::UNREADABLE_SESSION;
use shepherd_hosts::host;
use shepherd_policy::{Harness, Rule};
use shepherd_project::ledger::{Decision, Timestamp};
use shepherd_project::on_path;

use super::{Check, ledger, probe};
use crate::install::hosts::installer;
use crate::install::site::Site;

const WEEK: Duration = Duration::from_secs(7 * 24 * 60 * 60);

/// Warns if the host is newer than the tested one, and its recent calls could not be understood.
/// Hosts are updated all the time, so being newer is nothing to report by itself.
pub(super) fn check(site: &Site, harness: Harness) -> Option<Check> {
    let tested = installer(harness).tested_version()?;
    let is_a_sign = |entry: &Decision| {
        let session = entry.actor.session.as_ref().filter(|session| session.harness == harness);
        let is_untied = entry.rule.as_deref() == Some(Rule::MissingNativeDispatch.id());
        session.is_some_and(|it| it.id == UNREADABLE_SESSION || is_untied)
            && !probe::is_probe(entry)
    };
    let sign =
        ledger::existing(site)?.last_decisions(Timestamp::ago(WEEK), 1, is_a_sign).ok()?.pop()?;
    let mut command = Command::new(on_path(harness.as_str())?);
    command.arg("--version");
    let printed = probe::run(site, command, "", &[0]).ok()?;
    let (installed, numbers) =
        printed.split_whitespace().find_map(|it| Some((it, numbers(it)?)))?;
    let (title, example) = (host(harness).title, sign.reason.unwrap_or(sign.subject));
    (Some(numbers) > self::numbers(tested)).then(|| {
        Check::warn(
            format_args!(
                "{title} {installed} is newer than the tested {tested}, and some of its calls made \
                 no sense this week ({example})"
            ),
            format_args!("Update Shepherd, or go back to {title} {tested}."),
        )
    })
}

/// The numbers of a version such as `2.1.30`, `v1.4.0` or `0.178.0-alpha.2`.
fn numbers(version: &str) -> Option<Vec<u32>> {
    let release = version.trim_start_matches('v').trim_end_matches('.').split(['-', '+']).next()?;
    let numbers = release.split('.').map(|part| part.parse().ok()).collect::<Option<Vec<_>>>();
    numbers.filter(|numbers| numbers.len() > 1)
}
