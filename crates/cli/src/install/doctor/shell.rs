//! Which way shell commands are confined here.

use shepherd_engine::confine::{Guarantee, Mode, Probe, probe};

use super::Check;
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
