//! Finding a change's plan from its name.
//!
//! What a name means can depend on the caller's folder or `--plan`. So starting a task or opening a
//! run stores where its plan lies, and the name then means that plan to everyone until the work ends.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use shepherd_contract::few;
use shepherd_contract::layout::{CHANGES, Format, HOMES, Location};
use shepherd_policy::RepoPath;
use shepherd_project::{Project, resolve};

use crate::jobs::{Change, active_anywhere, active_attempts};

const KEY: &str = "plans";

/// The file of each plan that was worked on, by name, unless it is OpenSpec's at the root.
pub(crate) fn stored(project: &Project) -> Result<BTreeMap<String, String>> {
    let files = project.existing_ledger()?.map(|ledger| ledger.kv(KEY)).transpose()?;
    Ok(files.flatten().unwrap_or_default())
}

/// Stores that work begins on the plan at `location`. The caller holds the ledger's write lock.
pub(crate) fn store(project: &Project, location: &Location) -> Result<()> {
    let mut files = stored(project)?;
    let was_stored = files.remove(location.name()).is_some();
    files
        .extend((!location.is_default()).then(|| (location.name().into(), location.file().into())));
    if was_stored || !location.is_default() {
        project.ledger()?.set_kv(KEY, &files)?;
    }
    Ok(())
}

/// Where the plan lies on which a task of the change `name` was last started, or a run opened.
pub(crate) fn worked_on(project: &Project, name: &str) -> Result<Location> {
    Ok(stored(project)?
        .get(name)
        .map_or_else(|| Location::openspec("", name), |it| Location::of(it)))
}

fn is_there(project: &Project, location: &Location) -> bool {
    project.root().join(location.records()).exists()
}

/// The plan called `name`, if a task of it is started or a run is open on it.
fn in_use(project: &Project, name: &str) -> Result<Option<Location>> {
    let runs = project.existing_ledger()?.map(|ledger| ledger.open_runs()).transpose()?;
    let mut attempts = active_anywhere(project)?.into_iter().chain(active_attempts(project)?);
    let is_used = runs.iter().flatten().any(|run| run.name == name)
        || attempts.any(|attempt| attempt.task.change == name);
    Ok(is_used.then(|| worked_on(project, name)).transpose()?.filter(|it| is_there(project, it)))
}

/// The plan of the change `name`, if there is one.
pub(crate) fn find(project: &Project, name: &str) -> Result<Option<Location>> {
    let named = project.named_plan().map(Location::of).filter(|it| it.name() == name);
    if let Some(location) = named.or(in_use(project, name)?) {
        return Ok(Some(location));
    }
    let mut found = in_reach(project, name)?;
    if found.is_empty() {
        found.extend(stored(project)?.get(name).map(|file| Location::of(file)));
        found.retain(|location| is_there(project, location));
    }
    if found.is_empty() {
        found.extend(in_packages(project).into_iter().filter(|location| location.name() == name));
    }
    found.into_iter().at_most_one().or_else(|several| {
        let files = several.map(|location| location.file().to_owned()).join(" and ");
        bail!("`{name}` is the name of {files}; pass --plan with the one that you mean")
    })
}

/// [`find`], for a change that must exist.
pub(crate) fn locate(project: &Project, name: &str) -> Result<Location> {
    if let Some(location) = find(project, name)? {
        return Ok(location);
    }
    let all = nearest_changes(project).into_iter().chain(others(project, None)?);
    let names = few(all.map(|location| location.name().to_owned()));
    let choice =
        if names.is_empty() { "there are none".into() } else { format!("use one of: {names}") };
    bail!("there is no change `{name}` under {CHANGES}; {choice}, or pass --plan FILE")
}

/// [`find`], or else where a new change called `name` would go.
pub(crate) fn find_or_new(project: &Project, name: &str) -> Result<Location> {
    let package = packages(project).find(|it| project.root().join(it).join("openspec").is_dir());
    Ok(find(project, name)?.unwrap_or_else(|| Location::openspec(package.unwrap_or(""), name)))
}

/// Refuses `name` if the caller means one of `meant` by it, while work goes on under another plan.
fn require_unclaimed(project: &Project, name: &str, meant: &[Location]) -> Result<()> {
    match (in_use(project, name)?, meant) {
        (Some(used), [first, ..]) if !meant.contains(&used) => bail!(
            "{} and {} are both called `{name}`, and work has begun on the second; finish that \
             first, or rename the first",
            first.file(),
            used.file()
        ),
        _ => Ok(()),
    }
}

/// Refuses a name that the caller typed, if it would lead past the plan that they have in view.
pub(crate) fn require_plain(project: &Project, name: &str) -> Result<()> {
    match project.named_plan() {
        Some(_) => Ok(()),
        None => require_unclaimed(project, name, &in_reach(project, name)?),
    }
}

/// `typed`, which stands where a change's name should, if it is the path of a plan.
pub fn typed_path<'a>(project: &Project, typed: &'a str) -> Option<&'a Path> {
    let path = project.root().join(project.folder()).join(typed);
    // A bare word stays a name, even if a folder here is called the same.
    let is_plan = (typed.ends_with(".md") && path.is_file())
        || (typed.contains('/') && path.join("tasks.md").is_file());
    is_plan.then(|| Path::new(typed))
}

/// Makes `file` the plan that its name means for the rest of this command, and gives that name.
pub fn name_plan(project: &Project, file: &Path) -> Result<String> {
    let (here, root) = (project.root().join(project.folder()), project.root());
    let found = [&here, root].into_iter().map(|start| start.join(file)).find(|it| it.exists());
    let found = found.with_context(|| format!("there is no plan {}", file.display()))?;
    let found = if found.is_dir() { found.join("tasks.md") } else { found };
    ensure!(found.is_file(), "{} is no file; pass the plan itself", file.display());
    // Only the folder is resolved, so that a plan that is a symlink keeps its own name.
    let full = found.parent().map(resolve).zip(found.file_name()).map(|(at, name)| at.join(name));
    let path =
        full.as_deref().and_then(|it| it.strip_prefix(root).ok()?.to_str()).with_context(|| {
            format!("{} is outside the work tree {}; move it there", file.display(), root.display())
        })?;
    let location = Location::of(path);
    require_unclaimed(project, location.name(), std::slice::from_ref(&location))?;
    project.name_plan(path);
    Ok(location.name().into())
}

/// The changes that a command may mean if it names none. OpenSpec's hide all others.
pub(crate) fn active(project: &Project) -> Result<Vec<Location>> {
    let mut found = nearest_changes(project);
    if found.is_empty() {
        found = others(project, None)?;
    }
    Ok(if found.is_empty() { in_packages(project) } else { found })
}

/// The plans called `name`: OpenSpec's nearest, and those of the other formats.
fn in_reach(project: &Project, name: &str) -> Result<Vec<Location>> {
    let mut changes = packages(project).map(|package| Location::openspec(package, name));
    let nearest = changes.find(|it| may_name_a_change(name) && is_there(project, it));
    Ok(nearest.into_iter().chain(others(project, Some(name))?).collect())
}

/// The caller's folder, then each one above it up to the root.
fn packages(project: &Project) -> impl Iterator<Item = &str> {
    project.folder().ancestors().filter_map(Path::to_str)
}

fn may_name_a_change(name: &str) -> bool {
    !name.is_empty() && !name.contains('/') && name != "archive" && !name.starts_with('.')
}

fn names_in(folder: &Path) -> impl Iterator<Item = String> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.flat_map(|entry| entry.file_name().into_string()).sorted()
}

/// The changes that are not archived, in the nearest `openspec/` that has any.
fn nearest_changes(project: &Project) -> Vec<Location> {
    let changes_in = |package: &str| {
        let folder = project.root().join(package).join(CHANGES);
        let names =
            names_in(&folder).filter(|it| may_name_a_change(it) && folder.join(it).is_dir());
        names.map(|name| Location::openspec(package, &name)).collect_vec()
    };
    packages(project).map(changes_in).find(|changes| !changes.is_empty()).unwrap_or_default()
}

/// The Markdown files that git tracks or would track.
fn markdown(project: &Project) -> Vec<String> {
    let list = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
    let mut files = project.git().items(list).unwrap_or_default();
    files.retain(|file| file.ends_with(".md") && project.root().join(file).is_file());
    files
}

/// OpenSpec's changes anywhere in the work tree. This asks git, and so is the last resort.
fn in_packages(project: &Project) -> Vec<Location> {
    let all = markdown(project).into_iter().map(|file| Location::of(&file));
    all.filter(|it| it.format() == Format::OpenSpec && may_name_a_change(it.name())).collect()
}

/// The plans of the other formats, and those under `[tasks] plans`; with `name`, only those so called.
pub(crate) fn others(project: &Project, name: Option<&str>) -> Result<Vec<Location>> {
    let mut files = Vec::new();
    for (home, format) in HOMES {
        let ending = if format == Format::Superpowers { "" } else { "/tasks.md" };
        let inside = names_in(&project.root().join(home)).map(|it| format!("{home}/{it}{ending}"));
        files.extend(inside.filter(|file| file.ends_with(".md")));
    }
    let listed = &project.config()?.tasks.plans;
    if !listed.is_empty() {
        let known = listed.spelled_paths().map(str::to_owned).chain(markdown(project));
        files.extend(known.filter(|it| RepoPath::new(it).is_ok_and(|it| listed.contains(&it))));
    }
    // A file with no tasks, such as a design note, is no plan. An unreadable one is kept, so that
    // its error is shown.
    let has_tasks = |it: &Location| {
        Change::at(project, it.clone()).map_or(true, |change| !change.plan().tasks().is_empty())
    };
    let all = files.iter().unique().map(|file| Location::of(file));
    Ok(all
        .filter(|it| name.is_none_or(|name| name == it.name()))
        .filter(|it| project.root().join(it.file()).is_file() && has_tasks(it))
        .collect())
}
