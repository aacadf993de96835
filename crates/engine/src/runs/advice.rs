//! What would go wrong in a lane though it works in the main tree, and the other way round.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use itertools::Itertools;
use shepherd_project::Project;
use shepherd_project::layout::CONFIG;

use crate::runs::content::within;
use crate::runs::item::Item;
use crate::runs::lane::{INCLUDE_FILE, included};
use crate::runs::suggest::{setup_lines, suggested_setup};
use crate::tasks::programs::{editable_install, programs};

/// The tools that look into hidden folders and do not read `.gitignore`, each with the starts of
/// its config files' names, and the setting that keeps it out of `DIR`.
const RUNNERS: [(&str, &[&str], &str); 3] = [
    (
        "vitest",
        &["vitest.config.", "vite.config."],
        "test: { exclude: [...configDefaults.exclude, 'DIR/**'] }",
    ),
    ("jest", &["jest.config."], "modulePathIgnorePatterns: ['<rootDir>/DIR/']"),
    ("eslint", &["eslint.config.", ".eslintignore"], "{ ignores: ['DIR/'] }"),
];

/// For each tool of the project that would collect the lanes' files, the line that stops it.
pub fn runner_exclusions(project: &Project) -> Result<Vec<String>> {
    let (root, folder) = (project.root(), project.config()?.lanes.folder(project.root()));
    let Ok(folder) = folder.strip_prefix(root).map(Path::to_string_lossy) else {
        return Ok(Vec::new());
    };
    let read = |name: &str| fs::read_to_string(root.join(name)).unwrap_or_default();
    let package = read("package.json");
    let names = fs::read_dir(root)?.flatten().flat_map(|it| it.file_name().into_string());
    let (names, top) = (names.sorted().collect_vec(), folder.split('/').next().unwrap_or_default());
    let line = |(tool, starts, setting): (&str, &[&str], &str)| {
        let config = starts.iter().find_map(|start| names.iter().find(|it| it.starts_with(start)));
        let is_used =
            package.contains(&format!("\"{tool}\"")) || config.is_some_and(|it| it.contains(tool));
        let is_told = config.map_or_else(|| package.clone(), |name| read(name)).contains(top);
        let (place, setting) =
            (config.map_or("its config", |it| it), setting.replace("DIR", &folder));
        (is_used && !is_told).then(|| {
            format!(
                "{tool} in the main tree will also collect the lanes' files; the user can add \
                 `{setting}` to {place}, or move the lanes with `[lanes] dir`"
            )
        })
    };
    Ok(RUNNERS.into_iter().filter_map(line).collect())
}

/// How to give lanes what is not committed, as the end of a sentence.
pub(crate) fn how_to_supply(root: &Project) -> Result<String> {
    Ok(match &suggested_setup(root)?[..] {
        [] => format!("install it by `[lanes] setup` in {CONFIG}, or name it in {INCLUDE_FILE}"),
        commands => format!("add this to {CONFIG}:\n{}", setup_lines(commands)),
    })
}

/// Warns of each `Run` of `items` that would not mean in a lane what it does in `root`.
pub(crate) fn check_warnings(root: &Project, file: &str, items: &[Item]) -> Result<Vec<String>> {
    let has_setup = !root.config()?.lanes.setup.is_empty();
    let list = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
    let (ignored, copied) = (root.git().paths(list)?, included(root)?);
    let is_supplied = |path: &Path| {
        copied.iter().any(|file| file.starts_with(path))
            || items.iter().any(|item| within(&item.scope, &path.to_string_lossy()))
    };
    let would_be_ignored = |path: &PathBuf| root.git().would_ignore(path).unwrap_or(false);
    let all = items.iter().flat_map(|item| item.commands.iter().map(move |it| (item, it)));
    let mut warnings = Vec::new();
    for (item, command) in all.unique_by(|(_, command)| *command) {
        let named = paths_in(command).filter(|path| ignored.iter().any(|it| path.starts_with(it)));
        let started = programs(command).into_iter().filter(|program| program.contains('/'));
        let started = started.map(|program| plain(program.as_ref()));
        let absent = started.filter(|it| !root.root().join(it).exists()).filter(would_be_ignored);
        let fault = if names_folder(command, root.root()) {
            "names the main tree, so in a lane it would test the wrong files; give paths from the \
             work tree's root"
                .to_owned()
        } else if command.contains("git submodule update") {
            "updates submodules, which a check may not do; a lane already has those that the main \
             tree has"
                .to_owned()
        } else if has_setup {
            continue;
        } else if let Some(path) = named.chain(absent).find(|path| !is_supplied(path)) {
            format!(
                "needs {}, which git ignores, so no lane has it; install it by `[lanes] setup`, or \
                 name it in {INCLUDE_FILE}",
                path.display()
            )
        } else if let Some(folder) =
            editable_install(root, root.root(), std::slice::from_ref(command))
        {
            format!(
                "uses {}, which has an editable install of the main tree; give each lane an \
                 environment of its own by `[lanes] setup`",
                folder.display()
            )
        } else {
            continue;
        };
        warnings.push(format!("{file}:{}: the `Run` of task {} {fault}", item.line, item.id));
    }
    Ok(warnings)
}

/// Each word of `command`, read as a path from the folder that it starts in.
fn paths_in(command: &str) -> impl Iterator<Item = PathBuf> {
    shepherd_shell::read(command).commands.into_iter().flat_map(|call| {
        let words = call.words.into_iter().flatten();
        words.filter_map(move |word| {
            Some(plain(&Path::new(call.dir.as_ref()?).join(word.rsplit('=').next()?)))
        })
    })
}

/// `path` without a leading `./`.
fn plain(path: &Path) -> PathBuf {
    path.strip_prefix(".").unwrap_or(path).to_owned()
}

/// Whether `command` spells out `folder`, in full or from the home folder.
fn names_folder(command: &str, folder: &Path) -> bool {
    let in_home = std::env::home_dir().and_then(|home| folder.strip_prefix(home).ok());
    let short = in_home.into_iter().cartesian_product(["~", "$HOME", "${HOME}"]);
    let mut spellings = short.map(|(rest, home)| Path::new(home).join(rest)).chain([folder.into()]);
    let goes_on = |c: char| c.is_alphanumeric() || "-_.".contains(c);
    spellings.any(|it| {
        command.split(&*it.to_string_lossy()).skip(1).any(|rest| !rest.starts_with(goes_on))
    })
}
