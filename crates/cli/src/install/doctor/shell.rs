//! Which way shell commands are confined here.

use shepherd_engine::confine::{Guarantee, Mode, Probe, probe};
use shepherd_policy::Harness;
use shepherd_project::ledger::{Decision, Outcome, Timestamp};

use super::{Check, ledger};
use crate::install::site::Site;

/// The mode in force, if there is one, and its check.
pub(super) fn check(site: &Site) -> (Option<Mode>, Check) {
    if site.project.config().is_err() {
        return (
            None,
            Check::warn(
                "not checked, since the config chooses the mode",
                "Correct the config first.",
            ),
        );
    }
    let Probe { mode, guarantee, cause, fix } = match probe(&site.project) {
        Ok(probe) => probe,
        Err(error) => {
            let fix = format!("Make {} and the temp folder writable.", site.state.display());
            return (None, Check::fail(format_args!("a trial command failed: {error:#}"), fix));
        }
    };
    let (cause, fix) = (cause.unwrap_or_default(), fix.unwrap_or_default());
    let check = match mode.zip(guarantee) {
        Some((mode, Guarantee::Prevented)) => {
            Check::ok(format_args!("{mode}: a change out of scope is prevented"))
        }
        Some((mode, _)) => Check::warn(
            format_args!("{mode}: a change out of scope is reported once made ({cause})"),
            fix,
        ),
        None => Check::fail(
            format_args!("the config demands a mode that is unavailable ({cause})"),
            fix,
        ),
    };
    (mode, check)
}

/// The mode that an agent's command last got under a host, whose sandbox may allow less than the
/// probe was allowed.
pub(super) fn last_got(site: &Site, harness: Harness) -> Option<Check> {
    let ran_there = |entry: &Decision| {
        matches!(entry.outcome, Outcome::Ran(_))
            && entry.actor.session.as_ref().is_some_and(|session| session.harness == harness)
    };
    let last =
        ledger::existing(site)?.last_decisions(Timestamp::default(), 1, ran_there).ok()?.pop()?;
    let found = format!("an agent's last confined command was {}", last.outcome);
    // The entry has a reason only if a better mode was tried first.
    Some(match last.reason.filter(|_| last.guarantee != Some(Guarantee::Prevented)) {
        Some(cause) => Check::warn(
            format_args!("{found}, so a change out of scope was only reported ({cause})"),
            "If `shell` shows a better mode, the host's sandbox or container is in the way.",
        ),
        None => Check::ok(found),
    })
}
