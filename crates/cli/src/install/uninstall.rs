//! `shepherd uninstall`.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;
use shepherd_hosts::content::Library;
use shepherd_hosts::host;
use shepherd_policy::Harness;
use shepherd_project::ledger::{Ledger, Timestamp};
use shepherd_project::{Project, resolve};

use crate::install::hosts::installer;
use crate::install::init::{CONFIG, IGNORED};
use crate::install::record::Record;
use crate::install::shared::Shared;
use crate::install::site::Site;
use crate::install::{doctor, files, generated};

#[derive(Debug, Default, Serialize)]
pub(crate) struct Removal {
    /// The hosts that were unwired.
    pub hosts: Vec<Harness>,
    /// What stays, because it holds the user's own work.
    pub kept: Vec<PathBuf>,
    pub warnings: Vec<String>,
    /// What could not be undone.
    pub errors: Vec<String>,
}

/// Undoes `init` for `chosen`, or else for every host. Shared wiring that was not written in this
/// clone is the team's, and goes only with `shared`.
pub(crate) fn uninstall(project: Project, chosen: &[Harness], shared: bool) -> Result<Removal> {
    let site = Site::new(project)?;
    let mut record = Record::load(&site);
    let mut removal = Removal::default();
    let mut wired = site.wired_hosts(&record);
    for harness in
        wired.clone().into_iter().filter(|harness| chosen.is_empty() || chosen.contains(harness))
    {
        record.shared.extend(shared.then_some(harness));
        match unwire(&site, &mut record, harness) {
            Ok(edited) if let Some(Shared { name, .. }) = site.shared(harness) => {
                removal.kept.extend(edited);
                removal.warnings.push(format!(
                    "{name} still wires {} for everyone; `shepherd uninstall --shared` removes that",
                    host(harness).title
                ));
            }
            Ok(edited) => {
                wired.remove(&harness);
                removal.hosts.push(harness);
                removal.kept.extend(edited);
            }
            Err(error) => {
                let host = host(harness).title;
                removal.errors.push(format!(
                    "{host} is still wired: {error:#}. Fix that and run `shepherd uninstall` again."
                ));
            }
        }
    }
    site.update_excludes(&mut record)?;
    if site.state.is_dir() {
        record.save(&site)?;
    }

    let last_one = wired.is_empty() && (chosen.is_empty() || !removal.hosts.is_empty());
    let config = site.config_file();
    let folders: BTreeSet<_> =
        [&config, &site.state].into_iter().filter_map(|path| path.parent()).collect();
    for folder in folders.into_iter().filter(|folder| last_one && folder.exists()) {
        if holds_only_what_init_made(&site, folder) {
            fs::remove_dir_all(folder)
                .with_context(|| format!("cannot remove {}", folder.display()))?;
        } else {
            removal.kept.push(folder.to_owned());
        }
    }
    if site.project.is_initialised() {
        let warnings = removal.hosts.iter().filter_map(|it| installer(*it).extension_warning());
        removal.warnings.extend(warnings);
    }
    Ok(removal)
}

/// Gives the generated files that stay because they were edited.
fn unwire(site: &Site, record: &mut Record, harness: Harness) -> Result<Vec<PathBuf>> {
    if let Some(wiring) = installer(harness).wiring(site) {
        let paths: BTreeSet<_> = record.edited(site, wiring.name).chain(wiring.paths()).collect();
        paths.iter().try_for_each(|path| record.subtract(site, path, &wiring))?;
    }
    if let Some(shared) = site.shared(harness).filter(|_| record.shared.contains(&harness)) {
        record.subtract(site, &shared.path, &*shared.addition)?;
    }
    record.shared.remove(&harness);
    installer(harness).undo(site, record)?;
    let mut manifests = record.take_manifests(site, harness);
    // With no record, a file is known by being what this binary would write.
    let current = host(harness).project_files(&Library::builtin()?)?.manifest();
    for root in site.content_roots(harness) {
        manifests.entry(root.to_owned()).or_insert_with(|| current.clone());
    }
    let mut edited = Vec::new();
    for (root, mut manifest) in manifests {
        let tracked = Site::tracked(&root, &root);
        let others = record.entries_by_file(site, &root);
        manifest.files.retain(|entry| {
            !tracked.contains(&entry.path)
                && !others.contains_key(&resolve(&root.join(&entry.path)))
        });
        edited.extend(generated::remove(&root, &manifest, &record.folders(site))?);
    }
    record.hosts.remove(&harness);
    doctor::withdraw_proof(site, harness);
    Ok(edited)
}

fn holds_only_what_init_made(site: &Site, folder: &Path) -> bool {
    let all = |folder: &Path, accept: &dyn Fn(&Path) -> bool| {
        fs::read_dir(folder).is_ok_and(|mut entries| {
            entries.all(|entry| entry.is_ok_and(|entry| accept(&entry.path())))
        })
    };
    let is =
        |path: &Path, text| files::read(path).is_ok_and(|found| found.as_deref() == Some(text));
    let is_bookkeeping = |path: &Path| {
        let empty_folder = path.is_dir() && all(path, &|_| false);
        let ledger = path.file_stem() == Ledger::file(&site.state).file_stem();
        let is_marker = path.ends_with(".gitignore") || path.ends_with(".prettierrc");
        empty_folder || ledger || is_marker || path == site.record_file()
    };
    let is_ours = |path: &Path| match path.file_name().and_then(|name| name.to_str()) {
        Some("shepherd.toml") => is(path, CONFIG),
        Some(".gitignore") => is(path, IGNORED),
        Some("state") => all(path, &is_bookkeeping) && ledger_is_unused(site),
        _ => false,
    };
    let tracked = folder.parent().is_some_and(|root| !Site::tracked(root, folder).is_empty());
    !tracked && all(folder, &is_ours)
}

fn ledger_is_unused(site: &Site) -> bool {
    let real = |ledger: &Ledger| {
        ledger.last_decisions(Timestamp::default(), 1, |entry| !doctor::is_probe(entry))
    };
    site.project.ledger().is_ok_and(|ledger| real(ledger).is_ok_and(|entries| entries.is_empty()))
}
