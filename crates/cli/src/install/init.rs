//! `shepherd init`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;
use shepherd_hosts::content::Library;
use shepherd_policy::{GIT_WRITING_LANE_COMMANDS, Harness};
use shepherd_project::{Project, host_home};

use crate::install::record::{Addition, Record};
use crate::install::site::{Site, title};
use crate::install::wiring::Wiring;
use crate::install::{doctor, files, generated, pi};

pub(crate) const CONFIG: &str = include_str!("../../data/shepherd.toml");
pub(crate) const IGNORED: &str = "state/\nlanes/\nshepherd.local.toml\n";

pub(crate) const CODEX_TRUST_STEP: &str = "Start `codex` in this repository, trust the folder if \
    it asks, then enter /hooks and trust Shepherd's hooks.";

/// What `init` did.
#[derive(Debug, Serialize)]
pub(crate) struct Setup {
    /// The work tree that was wired.
    pub root: PathBuf,
    /// The config file.
    pub config: PathBuf,
    /// Each host.
    pub hosts: Vec<HostSetup>,
    /// What the user should know.
    pub warnings: Vec<String>,
    /// What keeps Shepherd from working until the user puts it right.
    pub errors: Vec<String>,
}

/// What `init` did for one host.
#[derive(Debug, Serialize)]
pub(crate) struct HostSetup {
    /// The host.
    pub harness: Harness,
    /// Its name, as its users know it.
    #[serde(skip)]
    pub title: &'static str,
    /// Whether the project's part is in place.
    pub wired: bool,
    /// The file that holds that part.
    pub settings: Option<PathBuf>,
    /// What is left for the user to do.
    pub next: Vec<String>,
    /// A rule that the user may add to Codex, so that the `lane` commands need no approval.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allow_rule: Option<String>,
}

/// Sets up the repository, and wires `chosen` or else the hosts in use. One host's fault does not
/// stop the others.
pub(crate) fn init(project: Project, chosen: &[Harness]) -> Result<Setup> {
    let site = Site::new(project)?;
    let config = create_folder(&site)?;
    let mut init = Init { record: Record::load(&site), site: &site, warnings: Vec::new() };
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
            title: title(harness),
            wired: false,
            settings: None,
            next: Vec::new(),
            allow_rule: None,
        };
        match init.host(&library, &mut host) {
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
    let path = doctor::path(&site);
    init.warnings.extend(path.fix.map(|fix| format!("{}. {fix}", path.summary)));
    Ok(Setup { root: site.main.clone(), config, hosts, warnings: init.warnings, errors })
}

fn codex_allow_rule() -> String {
    let verbs = GIT_WRITING_LANE_COMMANDS;
    format!(r#"prefix_rule(pattern = ["shepherd", "lane", {verbs:?}], decision = "allow")"#)
}

/// Writes what is missing of `.shepherd/`, and gives the config's path.
fn create_folder(site: &Site) -> Result<PathBuf> {
    site.project.ensure_state_dir()?;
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
            let warning = "found no host, so chose Claude Code; for another, run \
                `shepherd init --harness codex` or `shepherd init --harness pi`";
            self.warnings.push(warning.to_owned());
            return BTreeSet::from([Harness::Claude]);
        }
        found
    }

    fn host(&mut self, library: &Library, host: &mut HostSetup) -> Result<()> {
        let (site, harness) = (self.site, host.harness);
        let Some(wiring) = Wiring::of(site, harness) else { return self.pi(host) };
        let path = wiring.path();

        // Tried first, so that a file that does not parse leaves the whole host as it was.
        let current = files::read(&path)?;
        let changes = Some(wiring.add(current.as_deref())?) != current;
        for root in site.content_roots(harness) {
            self.content(library, harness, root)?;
        }
        self.record.add(site, &path, &wiring)?;
        self.record.hosts.insert(harness);
        if changes {
            doctor::withdraw_proof(site, harness);
        }

        if !Site::tracked(&site.main, &path).is_empty() {
            let warning = format!(
                "git tracks {}, which now holds this machine's paths; do not commit that change",
                wiring.name
            );
            self.warnings.push(warning);
        }
        if harness == Harness::Codex {
            if !doctor::codex_trusts(site, &wiring) {
                host.next.push(format!(
                    "{CODEX_TRUST_STEP} Until then Codex skips them, and nothing is guarded."
                ));
            }
            if !site.state.starts_with(&site.tree) {
                host.next.push(site.codex_state_step());
            }
            host.allow_rule = Some(codex_allow_rule());
        }
        host.settings = Some(path);
        Ok(())
    }

    fn content(&mut self, library: &Library, harness: Harness, root: &Path) -> Result<()> {
        let tree = shepherd_hosts::host(harness).project_files(library)?;
        let last = self.record.manifest(self.site, root, harness).cloned();
        let differences = generated::compare(root, &tree, last.as_ref());
        for difference in &differences {
            self.record.note_folders(self.site, &root.join(&difference.path));
        }
        generated::apply(root, &tree, &differences)?;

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
        self.record.set_manifest(self.site, root, manifest);
        Ok(())
    }

    fn pi(&mut self, host: &mut HostSetup) -> Result<()> {
        let site = self.site;
        let configured = site.project.config()?.model_targets.get(&Harness::Pi);
        let missing = pi::THINKING
            .into_iter()
            .filter(|(hint, _)| configured.is_none_or(|targets| !targets.contains_key(hint)));
        let missing: Vec<_> = missing.collect();
        let [_, local] = site.project.config_files();
        let default = if missing.is_empty() { None } else { pi::default_model(site)? };
        match default {
            None if missing.is_empty() => {}
            Some(model) => {
                let targets = missing
                    .into_iter()
                    .map(|(hint, thinking)| (hint, format!("{model}:{thinking}")));
                self.record
                    .add(site, &local, &pi::Targets(targets.collect()))
                    .with_context(|| local.display().to_string())?;
            }
            None => {
                let lines: String = missing
                    .iter()
                    .map(|(hint, thinking)| format!("\n{hint} = \"provider/model:{thinking}\""))
                    .collect();
                host.next.push(format!(
                    "Pi has no default model. Choose one in Pi and run `shepherd init` again, or \
                     add yours to {}:\n[model_targets.pi]{lines}",
                    local.display()
                ));
            }
        }
        host.settings = Some(local).filter(|local| local.exists());
        self.record.hosts.insert(Harness::Pi);

        let installed = |package| {
            host_home(Harness::Pi)
                .is_some_and(|home| pi::has_package(&home, package).unwrap_or(false))
        };
        for package in
            [pi::PROVIDER, pi::EXTENSION].into_iter().filter(|package| !installed(package))
        {
            host.next.push(pi::install_step(package));
        }
        Ok(())
    }
}
