//! The files that `shepherd compile` reads and writes.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use shepherd_hosts::content::{Library, MANIFEST_NAME, Manifest, Tree};
use shepherd_policy::Roles;

use crate::install::files;
use crate::install::generated::{self, Difference, Drift};

/// The built-in content, with the `roles.toml`, `roles/` and `skills/` of `folder` over it.
pub(crate) fn load_content(folder: &Path) -> Result<Library> {
    let shown = folder.display();
    ensure!(folder.is_dir(), "{shown} is not a folder");
    ensure!(
        ["roles.toml", "roles", "skills", "predicates"]
            .iter()
            .any(|part| folder.join(part).exists()),
        "{shown} holds none of roles.toml, roles/, skills/ and predicates/"
    );

    let roles = match files::read(&folder.join("roles.toml"))? {
        Some(text) => Roles::parse(&text).map_err(|error| anyhow!("{shown}/{error}"))?,
        None => Roles::builtin().clone(),
    };
    let mut paths = Vec::new();
    for name in names(&folder.join("roles"))? {
        paths.extend(name.to_lowercase().ends_with(".md").then(|| format!("roles/{name}")));
    }
    for name in names(&folder.join("skills"))? {
        if folder.join("skills").join(&name).is_dir() {
            paths.push(format!("skills/{name}/SKILL.md"));
        } else if name.ends_with(".md") {
            paths.push(format!("skills/{name}"));
        }
    }
    let read = |path: &String| {
        files::read(&folder.join(path))?.with_context(|| format!("{shown}/{path} is missing"))
    };
    let texts = paths.iter().map(read).collect::<Result<Vec<_>>>()?;
    let sources: Vec<_> =
        paths.iter().zip(&texts).map(|(path, text)| (path.as_str(), text.as_str())).collect();
    Library::load(roles, &sources).map_err(|error| anyhow!("{shown}/{error}"))
}

/// The visible names in a folder, in order.
fn names(folder: &Path) -> Result<Vec<String>> {
    if !folder.exists() {
        return Ok(Vec::new());
    }
    let entries =
        fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))?;
    let name = |entry: fs::DirEntry| entry.file_name().to_string_lossy().into_owned();
    let mut names = entries.map(|entry| entry.map(name)).collect::<Result<Vec<_>, _>>()?;
    names.retain(|name| !name.starts_with('.'));
    names.sort();
    Ok(names)
}

/// How `out` differs from `tree`, its manifest included. Writes nothing.
pub(crate) fn check_tree(out: &Path, tree: &Tree) -> Result<Vec<Difference>> {
    ensure!(out.is_dir() || !out.exists(), "{} is not a folder", out.display());
    let last = last_manifest(out)?;
    let mut differences = generated::compare(out, tree, last.as_ref());
    if last.as_ref() != Some(&tree.manifest()) {
        let drift = if last.is_some() { Drift::Outdated } else { Drift::Missing };
        differences.push(Difference { path: MANIFEST_NAME.to_owned(), drift });
    }
    Ok(differences)
}

/// Writes `tree` into `out` and gives what had to change. With any conflict, it writes nothing.
pub(crate) fn write_tree(out: &Path, tree: &Tree) -> Result<Vec<Difference>> {
    let mut differences = check_tree(out, tree)?;
    differences.retain(|difference| difference.path != MANIFEST_NAME);
    let conflicts: String = differences
        .iter()
        .filter(|difference| difference.drift.is_conflict())
        .map(|difference| {
            format!("\n  {}: {}", out.join(&difference.path).display(), difference.drift)
        })
        .collect();
    if !conflicts.is_empty() {
        bail!(
            "nothing was written, to keep these files:{conflicts}\n\
             Move or delete them, or choose another --out."
        );
    }
    generated::apply(out, tree, &differences)?;
    files::write(&out.join(MANIFEST_NAME), &tree.manifest().to_json())?;
    Ok(differences)
}

fn last_manifest(out: &Path) -> Result<Option<Manifest>> {
    let path = out.join(MANIFEST_NAME);
    let parse = |text: String| -> Result<Manifest> {
        let manifest = serde_json::from_str(&text)?;
        generated::check_paths(&manifest)?;
        Ok(manifest)
    };
    let parsed = files::read(&path)?.map(parse).transpose();
    parsed.with_context(|| format!("{} is damaged; delete it and compile again", path.display()))
}
