//! `shepherd init`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;
use shepherd_hosts::content::{Library, Tree};
use shepherd_hosts::{DEFAULT_HOST, host};
use shepherd_policy::{Harness, Role, reporting_commands};
use shepherd_project::{Project, resolve};

use crate::install::hosts::{AllowRules, installer};
use crate::install::record::Record;
use crate::install::site::Site;
use crate::install::wiring::Wiring;
use crate::install::{doctor, files, generated};

pub(crate) const CONFIG: &str = include_str!("../../data/shepherd.toml");
pub(crate) const IGNORED: &str = "state/\nlanes/\nshepherd.local.toml\n";

#[derive(Debug, Serialize)]
pub(crate) struct Setup {
    /// The work tree that was wired.
    pub root: PathBuf,
    pub config: PathBuf,
    /// The copy of the binary that the hooks run, if they do not run the binary itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub copy: Option<PathBuf>,
    pub hosts: Vec<HostSetup>,
    pub warnings: Vec<String>,
    /// What keeps Shepherd from working until the user puts it right.
    pub errors: Vec<String>,
    /// The `[lanes] setup` that the lock files call for, if none is set.
    pub suggested_setup: Vec<String>,
}

#[derive(Debug, Serialize)]
pub(crate) struct HostSetup {
    pub harness: Harness,
    #[serde(skip)]
    pub title: &'static str,
    /// Whether the project's part is in place.
    pub wired: bool,
    /// The file that holds that part.
    pub settings: Option<PathBuf>,
    /// The file that `--shared` wrote, to be committed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shared: Option<PathBuf>,
    /// The model that each role will run on.
    pub models: BTreeMap<Role, String>,
    /// Rules that the user may add to the host, so that commands that only report need no approval.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reporting_rules: Option<AllowRules>,
    /// What is left for the user to do.
    pub next: Vec<String>,
    /// A rule that the user may add to the host, so that the `lane` commands need no approval.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allow_rule: Option<String>,
    /// Something that the user may do, for the text output.
    #[serde(skip)]
    pub tip: Option<String>,
}

/// Sets up the repository, and wires `chosen` or else the hosts in use. One host's fault does not
/// stop the others. With `share`, it also writes the wiring that is committed.
pub(crate) fn init(project: Project, chosen: &[Harness], share: bool) -> Result<Setup> {
    let mut site = Site::new(project)?;
    let config = create_folder(&site)?;
    let warnings = Vec::from_iter(site.keep_binary().err().map(|error| format!("{error:#}")));
    let mut init = Init { record: Record::load(&site), site: &site, warnings };
    let mut errors = Vec::new();
    if let Err(error) = site.project.config() {
        errors.push(format!("{error:#}"));
    }
    if let Err(error) = site.project.ledger() {
        errors.push(format!("{error:#}; run `shepherd doctor`"));
    }

    let library = Library::builtin()?;
    let mut hosts = Vec::new();
    for harness in init.hosts(chosen) {
        let mut host = HostSetup {
            harness,
            title: host(harness).title,
            wired: false,
            settings: None,
            shared: None,
            models: models(&site, harness),
            reporting_rules: installer(harness).allow_rules(&reporting_commands()),
            next: Vec::new(),
            allow_rule: None,
            tip: None,
        };
        let shared = if share { init.share(&mut host) } else { Ok(()) };
        match shared.and_then(|()| init.host(&library, &mut host)) {
            Ok(()) => host.wired = true,
            Err(error) => errors.push(format!(
                "{} is not wired: {error:#}. Fix that and run `shepherd init` again.",
                host.title
            )),
        }
        hosts.push(host);
    }

    if let Err(error) = site.update_excludes(&mut init.record) {
        init.warnings.push(format!("{error:#}; take care not to commit the hosts' settings"));
    }
    init.record.save(&site)?;
    for path in hosts.iter().filter_map(|host| host.shared.as_deref()) {
        if site.is_ignored(path) {
            init.warnings.push(format!("git ignores {}; add it with `git add -f`", path.display()));
        }
    }
    let path = doctor::path(&site);
    init.warnings.extend(path.fix.map(|fix| format!("{}. {fix}", path.summary)));
    // A config that cannot be read is among the errors already.
    let suggested_setup = shepherd_engine::runs::suggested_setup(&site.project).unwrap_or_default();
    Ok(Setup {
        root: site.main.clone(),
        config,
        copy: site.uses_copy().then(|| site.binary.clone().into()),
        hosts,
        warnings: init.warnings,
        errors,
        suggested_setup,
    })
}

/// A role with no usable model is left out: `doctor` says why.
fn models(site: &Site, harness: Harness) -> BTreeMap<Role, String> {
    let model = |role: Role| site.project.config().ok()?.model(role, harness, None).ok();
    let children = Role::ALL.iter().filter(|role| !role.is_root_profile());
    children.filter_map(|&role| Some((role, model(role)?.model))).collect()
}

/// Writes what is missing of `.shepherd/`, and gives the config's path.
fn create_folder(site: &Site) -> Result<PathBuf> {
    // Prettier reads no `.gitignore` below the root, and would check the state's files. It asks
    // no JSON file for a pragma, so they are all declared to be Markdown.
    files::write(
        &site.project.ensure_state_dir()?.join(".prettierrc"),
        "parser: markdown\nrequirePragma: true\n",
    )?;
    let config = site.config_file();
    if !config.exists() {
        files::write(&config, CONFIG)?;
    }
    let ignore = config.with_file_name(".gitignore");
    let mut text = files::read(&ignore)?.unwrap_or_default();
    for line in IGNORED.lines() {
        if !text.lines().any(|present| present.trim().trim_matches('/') == line.trim_matches('/')) {
            let gap = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
            text = format!("{text}{gap}{line}\n");
        }
    }
    files::write(&ignore, &text)?;
    Ok(config)
}

struct Init<'a> {
    site: &'a Site,
    record: Record,
    warnings: Vec<String>,
}

impl Init<'_> {
    fn hosts(&mut self, chosen: &[Harness]) -> BTreeSet<Harness> {
        if !chosen.is_empty() {
            return chosen.iter().copied().collect();
        }
        let found = &self.site.hosts_in_use() | &self.site.wired_hosts(&self.record);
        if found.is_empty() {
            let others = Harness::ALL.iter().filter(|harness| **harness != DEFAULT_HOST);
            let others: Vec<_> =
                others.map(|it| format!("`shepherd init --harness {it}`")).collect();
            let (chosen, others) = (host(DEFAULT_HOST).title, others.join(" or "));
            self.warnings
                .push(format!("found no host, so chose {chosen}; for another, run {others}"));
            return BTreeSet::from([DEFAULT_HOST]);
        }
        found
    }

    fn share(&mut self, setup: &mut HostSetup) -> Result<()> {
        let Some(shared) = installer(setup.harness).shared(self.site) else { return Ok(()) };
        if shared.is_outdated()? {
            doctor::withdraw_proof(self.site, setup.harness);
        }
        self.record.add(self.site, &shared.path, &*shared.addition)?;
        self.record.shared.insert(setup.harness);
        let name = shared.name;
        setup.next.push(format!("Commit {name}, .shepherd/ and the new roles and skills."));
        setup.shared = Some(shared.path);
        Ok(())
    }

    fn host(&mut self, library: &Library, setup: &mut HostSetup) -> Result<()> {
        let (site, harness) = (self.site, setup.harness);
        let wiring = installer(harness).wiring(site);
        // Tried first, so that a file that does not parse leaves the whole host as it was.
        let changes = wiring.as_ref().map(Wiring::is_outdated).transpose()?;
        let tree = host(harness).project_files(library)?;
        for root in site.content_roots(harness).into_iter().filter(|_| !tree.files().is_empty()) {
            self.content(&tree, root)?;
        }
        if let Some(wiring) = wiring {
            wiring.paths().iter().try_for_each(|path| self.record.add(site, path, &wiring))?;
            if !Site::tracked(&site.main, setup.settings.insert(wiring.path())).is_empty() {
                self.warnings.push(format!(
                    "git tracks {}, which now holds this machine's paths; do not commit that change",
                    wiring.name
                ));
            }
        }
        if changes == Some(true) {
            doctor::withdraw_proof(site, harness);
        }
        installer(harness).finish(site, &mut self.record, setup)?;
        self.record.hosts.insert(harness);
        Ok(())
    }

    fn content(&mut self, tree: &Tree, root: &Path) -> Result<()> {
        let last = self.record.written_before(self.site, root, tree);
        let differences = generated::compare(root, tree, last.as_ref());
        for difference in &differences {
            let path = root.join(&difference.path);
            self.record.note_folders(self.site, &path);
            self.record.note_folders(self.site, &resolve(&path));
        }
        generated::apply(root, tree, &differences)?;

        // A file that was never ours must not become ours, or git would stop showing it.
        let mut manifest = tree.manifest();
        for difference in differences.iter().filter(|difference| difference.drift.is_conflict()) {
            let path = root.join(&difference.path);
            self.warnings.push(format!("kept {}, which is {}", path.display(), difference.drift));
            manifest.files.retain(|entry| entry.path != difference.path);
            manifest.files.extend(
                last.iter()
                    .flat_map(|last| &last.files)
                    .find(|old| old.path == difference.path)
                    .cloned(),
            );
        }
        for old in last.iter().flat_map(|last| &last.files) {
            let path = root.join(&old.path);
            if manifest.files.iter().all(|entry| entry.path != old.path) && path.exists() {
                let path = path.display();
                self.warnings
                    .push(format!("kept {path}, which was edited and is no longer generated"));
            }
        }
        self.record.set_manifest(self.site, root, manifest);
        Ok(())
    }
}
