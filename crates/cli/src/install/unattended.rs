//! Whether the hosts of a driven run are there, are wired, and can work with nobody to ask.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::Value;
use shepherd_engine::drive::{Cast, DRIVEN_ROLES};
use shepherd_hosts::headless::{Obstacle, SettingsFile};
use shepherd_hosts::{DEFAULT_HOST, host};
use shepherd_policy::Harness;
use shepherd_project::{HostArguments, Project, host_home, on_path};

use crate::install::doctor::{Check, Status, run_init};
use crate::install::files;
use crate::install::hosts::installer;
use crate::install::record::Record;
use crate::install::site::Site;

/// The checks of `doctor` that only warn because a person at the keyboard could put them right.
const NEED_A_PERSON: [&str; 2] = ["trust", "packages"];

/// One reason why no agent is started.
#[derive(Debug, Serialize)]
pub(crate) struct Unready {
    /// The host that it is about, if it is about one.
    pub harness: Option<Harness>,
    pub summary: String,
    pub fix: String,
}

/// The hosts that would play the roles, and what stands in their way.
pub(crate) fn cast(project: &Project) -> Result<(Cast, Vec<Unready>)> {
    let site = Site::new(project.work_tree(project.root())?)?;
    let (config, wired) = (project.config()?, site.wired_hosts(&Record::load(&site)));
    let installed = wired.iter().find(|harness| on_path(harness.as_str()).is_some());
    let default = config.drive.host.or(installed.or(wired.first()).copied());
    let HostArguments { own, some_are_ignored, .. } = project.host_arguments()?;
    let roles = config.drive.roles.clone();
    let cast = Cast { default: default.unwrap_or(DEFAULT_HOST), roles, arguments: own };

    let unready = |harness, Check { summary, fix, .. }| Unready {
        harness,
        summary,
        fix: fix.unwrap_or_default(),
    };
    let mut found = Vec::new();
    if on_path("shepherd").is_none() {
        found.push(unready(None, super::doctor::path(&site)));
    }
    for harness in BTreeSet::from(DRIVEN_ROLES.map(|role| cast.host_of(role))) {
        let mut failed = wiring(&site, harness, wired.contains(&harness));
        let mut roles = DRIVEN_ROLES.into_iter().filter(|role| cast.host_of(*role) == harness);
        let no_model = roles.find_map(|role| config.model(role, harness, None).err());
        let no_model = no_model.filter(|_| failed.is_empty());
        failed.extend(no_model.map(|error| Check::fail("a role has no usable model", error)));
        let own = cast.arguments_of(harness);
        failed.extend(permissions(&site, harness, own, some_are_ignored)?);
        found.extend(failed.into_iter().map(|check| unready(Some(harness), check)));
    }
    Ok((cast, found))
}

fn wiring(site: &Site, harness: Harness, is_wired: bool) -> Vec<Check> {
    if on_path(harness.as_str()).is_none() {
        let fix = "Install it, or name another host under [drive] in .shepherd/shepherd.toml.";
        return vec![Check::fail(format_args!("`{harness}` is not on PATH"), fix)];
    }
    if !is_wired {
        return vec![Check::fail("it is not wired to Shepherd", run_init(harness))];
    }
    let is_fatal = |(id, check): &(&str, Check)| {
        check.status == Status::Fail || (check.status == Status::Warn && NEED_A_PERSON.contains(id))
    };
    installer(harness).checks(site).into_iter().filter(is_fatal).map(|(_, check)| check).collect()
}

fn permissions(
    site: &Site,
    harness: Harness,
    own: &[String],
    some_are_ignored: bool,
) -> Result<Option<Check>> {
    let (headless, mut settings) = (host(harness).headless, Vec::new());
    for file in headless.settings() {
        let paths = match file {
            // A host may keep a linked work tree's personal settings in the main one.
            SettingsFile::InTree(name) => vec![site.tree.join(name), site.main.join(name)],
            SettingsFile::InHome(name) => {
                Vec::from_iter(host_home(harness).map(|it| it.join(name)))
            }
        };
        for path in paths {
            settings.extend(read(&path).with_context(|| path.display().to_string())?);
        }
    }
    let Some(Obstacle { reason, remedy }) = headless.obstacle(own, &settings) else {
        return Ok(None);
    };
    let all: toml::Value =
        own.iter().map(String::as_str).chain(remedy.iter().copied()).collect::<Vec<_>>().into();
    let ignored = if some_are_ignored { ", which git must not track" } else { "" };
    let fix = match remedy {
        [] => "Allow both there.".to_owned(),
        _ => format!(
            "To allow that, put this in .shepherd/shepherd.local.toml{ignored}:\n\
             [drive.args]\n{harness} = {all}"
        ),
    };
    let whose =
        if some_are_ignored { "; `[drive.args]` in a committed file is ignored" } else { "" };
    Ok(Some(Check::fail(format_args!("it {reason}, and so cannot work unattended{whose}"), fix)))
}

/// A settings file in TOML, or in JSON with comments.
fn read(path: &Path) -> Result<Option<Value>> {
    let Some(text) = files::read(path)? else { return Ok(None) };
    let text = text.trim_start_matches('\u{feff}');
    if path.extension().is_some_and(|end| end == "toml") {
        return Ok(Some(toml::from_str(text)?));
    }
    let root = jsonc_parser::cst::CstRootNode::parse(text, &Default::default())?;
    Ok(root.value().and_then(|value| value.to_serde_value()))
}
