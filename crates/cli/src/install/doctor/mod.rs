//! `shepherd doctor`: what is in order, what is not, and the fix.
//!
//! No check depends on the config or the ledger being usable.

mod config;
mod host;
mod ledger;
pub(super) mod probe;
mod shell;
mod skills;
mod version;

use std::fmt::Display;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;
use shepherd_engine::confine::Mode;
use shepherd_policy::Harness;
use shepherd_project::Project;

pub(crate) use self::host::{Checks, hook_checks, run_init};
pub(crate) use self::probe::is_probe;
use crate::install::hosts::installer;
use crate::install::kept;
use crate::install::record::Record;
use crate::install::site::Site;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Status {
    Ok,
    /// Shepherd works, but less well than it could.
    Warn,
    /// Shepherd does not guard, or stands in the way.
    Fail,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Check {
    pub status: Status,
    pub summary: String,
    pub fix: Option<String>,
}

/// A check, and what it was of.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Finding {
    pub id: &'static str,
    /// The host, unless it is about the whole project.
    pub harness: Option<Harness>,
    #[serde(flatten)]
    pub check: Check,
}

#[derive(Debug, Serialize)]
pub(crate) struct Diagnosis {
    /// Whether no check failed.
    pub ok: bool,
    pub root: PathBuf,
    /// How shell commands are confined, unless they cannot be.
    pub shell: Option<Mode>,
    /// Each check, the project's first.
    pub checks: Vec<Finding>,
}

impl Check {
    pub(crate) fn ok(summary: impl Display) -> Self {
        Self { status: Status::Ok, summary: summary.to_string(), fix: None }
    }

    pub(crate) fn warn(summary: impl Display, fix: impl Display) -> Self {
        Self { status: Status::Warn, summary: summary.to_string(), fix: Some(fix.to_string()) }
    }

    pub(crate) fn fail(summary: impl Display, fix: impl Display) -> Self {
        Self { status: Status::Fail, ..Self::warn(summary, fix) }
    }

    /// A check that could not read one of the user's files has failed.
    pub(crate) fn or_unreadable(result: Result<Self>) -> Self {
        result.unwrap_or_else(|error| Self::fail(format_args!("{error:#}"), "Correct that file."))
    }
}

/// Runs every check. With `repair`, a damaged ledger is set aside first.
pub(crate) fn doctor(project: Project, repair: bool) -> Result<Diagnosis> {
    let site = Site::new(project)?;
    let record = Record::load(&site);
    let hosts = site.wired_hosts(&record);

    let mut own = vec![("project", project_check(&site, hosts.iter().copied().collect()))];
    if site.project.is_initialised() {
        own.push(("config", config::check(&site.project)));
        own.push(("ledger", ledger::check(&site, repair)));
    }
    let (shell, shell_check) = shell::check(&site);
    own.extend([("shell", shell_check), ("path", path(&site))]);
    own.extend(skills::check(&site, &hosts).map(|check| ("skills", check)));
    let sound = own.iter().all(|(_, check)| check.status != Status::Fail);
    let findings = |harness, found: Checks| {
        found.into_iter().map(move |(id, check)| Finding { id, harness, check })
    };
    let mut checks: Vec<_> = findings(None, own).collect();

    for harness in hosts {
        let found = host::checks(&site, &record, harness);
        // The probe goes round an extension, so only a call from the host shows that it is loaded.
        let proved = sound
            && found.iter().all(|(_, check)| check.status != Status::Fail)
            && (installer(harness).extension_warning().is_none()
                || host::last_call(&site, harness).is_some());
        note_proof(&site, harness, proved, shell);
        checks.extend(findings(Some(harness), found));
    }
    let ok = checks.iter().all(|finding| finding.check.status != Status::Fail);
    Ok(Diagnosis { ok, root: site.tree, shell, checks })
}

fn project_check(site: &Site, hosts: Vec<Harness>) -> Check {
    let title = |harness: &Harness| shepherd_hosts::host(*harness).title;
    let names = |hosts: &[Harness]| hosts.iter().map(title).collect::<Vec<_>>().join(", ");
    if !site.project.is_initialised() {
        return Check::fail(
            "there is no .shepherd folder, so nothing is guarded",
            "Run `shepherd init`.",
        );
    }
    if hosts.is_empty() {
        let other = Harness::ALL.iter().find_map(|harness| installer(*harness).other_setup(site));
        return other.unwrap_or_else(|| Check::fail("no host is wired", "Run `shepherd init`."));
    }
    let unwired: Vec<_> =
        site.hosts_in_use().into_iter().filter(|harness| !hosts.contains(harness)).collect();
    if unwired.is_empty() {
        return Check::ok(format_args!("wired for {}", names(&hosts)));
    }
    Check::warn(
        format_args!("wired for {}, but not for {}", names(&hosts), names(&unwired)),
        "Run `shepherd init` if you use that here too.",
    )
}

/// The prompts tell agents to run `shepherd` by that name.
pub(crate) fn path(site: &Site) -> Check {
    let is_this =
        |program: &Path| program.canonicalize().is_ok_and(|real| real == Path::new(&site.binary));
    let fix = match kept::users_program().filter(|program| is_this(program)) {
        Some(program) => {
            format!("Put {} first on PATH.", program.parent().unwrap_or(&program).display())
        }
        None => format!("Put {} first on PATH, as `shepherd`.", site.binary),
    };
    match kept::lasting_on_path() {
        Some(found) if is_this(&found) || site.uses_copy() && kept::is_this_version(&found) => {
            Check::ok(found.display())
        }
        Some(other) => Check::warn(
            format_args!("agents would run another `shepherd`, {}", other.display()),
            fix,
        ),
        None => Check::warn("agents will not find `shepherd` on PATH", fix),
    }
}

/// Takes back what was proved of a host whose wiring has changed.
pub(crate) fn withdraw_proof(site: &Site, harness: Harness) {
    note_proof(site, harness, false, None);
}

/// A ledger that cannot take the note claims nothing either, and is reported by its own check.
fn note_proof(site: &Site, harness: Harness, proved: bool, shell: Option<Mode>) {
    site.project.note_proof(harness, proved, shell.map(|mode| mode.to_string())).ok();
}
