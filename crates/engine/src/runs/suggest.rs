//! The `[lanes] setup` that a project's lock files call for.

use std::fs;
use std::path::Path;

use anyhow::Result;
use itertools::Itertools;
use shepherd_project::Project;

use crate::caches::PYTHON_MARK;
use crate::runs::text::command;

/// Each lock file, with its ecosystem and the command that installs exactly what it lists. Of two in
/// one folder and ecosystem, the earlier wins.
const INSTALLERS: [(&str, &str, &str); 18] = [
    ("pnpm-lock.yaml", "node", "pnpm install --frozen-lockfile"),
    ("yarn.lock", "node", "yarn install --frozen-lockfile"),
    ("bun.lock", "node", "bun install --frozen-lockfile"),
    ("bun.lockb", "node", "bun install --frozen-lockfile"),
    ("package-lock.json", "node", "npm ci"),
    ("npm-shrinkwrap.json", "node", "npm ci"),
    ("deno.lock", "node", "deno install --frozen"),
    ("uv.lock", PYTHON, "uv sync --frozen"),
    ("poetry.lock", PYTHON, "poetry install"),
    ("pdm.lock", PYTHON, "pdm sync"),
    ("Pipfile.lock", PYTHON, "pipenv sync --dev"),
    ("Cargo.lock", "rust", "cargo fetch --locked"),
    ("go.sum", "go", "go mod download"),
    ("Gemfile.lock", "ruby", "bundle install"),
    ("composer.lock", "php", "composer install"),
    ("mix.lock", "elixir", "mix deps.get"),
    ("pubspec.lock", "dart", "dart pub get"),
    ("Podfile.lock", "pods", "pod install"),
];
const PYTHON: &str = "python";
/// A lock file in such a folder, or deeper than [`MAX_DEPTH`], is not the project's own.
const ASIDE: [&str; 9] = [
    "test",
    "tests",
    "fixtures",
    "testdata",
    "example",
    "examples",
    "vendor",
    "third_party",
    "fuzz",
];
const MAX_DEPTH: usize = 2;
const MAX_COMMANDS: usize = 8;
/// The usual names of the Python extras and groups that tests need.
const FOR_TESTS: [&str; 4] = ["test", "tests", "testing", "dev"];
const REQUIREMENTS: [&str; 4] =
    ["requirements.txt", "requirements-dev.txt", "requirements-test.txt", "dev-requirements.txt"];

/// The commands to put in `[lanes] setup`. None if it is set, or nothing needs installing.
pub fn suggested_setup(project: &Project) -> Result<Vec<String>> {
    if !project.config()?.lanes.setup.is_empty() {
        return Ok(Vec::new());
    }
    let files = project.git().items(["ls-files", "-z"])?;
    let locks = files.iter().map(Path::new).filter_map(|file| {
        let rank = INSTALLERS.iter().position(|(name, ..)| file.ends_with(name))?;
        let folder = file.parent()?;
        let is_aside = folder.iter().any(|part| ASIDE.iter().any(|name| part == *name));
        let depth = folder.iter().count();
        (depth <= MAX_DEPTH && !is_aside).then_some((depth, folder, rank))
    });
    let (mut covered, mut commands) = (Vec::<(&Path, &str)>::new(), Vec::new());
    for (_, folder, rank) in locks.sorted() {
        let (lock, ecosystem, install) = INSTALLERS[rank];
        if covered.contains(&(folder, ecosystem)) {
            continue;
        }
        covered.push((folder, ecosystem));
        let options =
            if lock == "uv.lock" { uv_options(&project.root().join(folder)) } else { vec![] };
        let install = [install.to_owned()].into_iter().chain(options).join(" ");
        commands.push(match &*folder.to_string_lossy() {
            "" => install,
            folder => format!("{} && {install}", command(["cd", &format!("./{folder}")])),
        });
    }
    if !covered.iter().any(|(_, ecosystem)| *ecosystem == PYTHON) {
        commands.extend(pip_install(project, &files));
    }
    commands.truncate(MAX_COMMANDS);
    Ok(commands)
}

/// `commands` as the lines to add to the config.
pub fn setup_lines(commands: &[String]) -> String {
    format!("[lanes]\nsetup = {}", toml::Value::from(commands.to_vec()))
}

/// The value at `keys` in the `pyproject.toml` of `folder`.
fn declared(folder: &Path, keys: &[&str]) -> Option<toml::Value> {
    let table: toml::Table =
        fs::read_to_string(folder.join("pyproject.toml")).ok()?.parse().ok()?;
    keys.iter().try_fold(&toml::Value::Table(table), |value, key| value.get(key)).cloned()
}

/// Those of [`FOR_TESTS`] that the table at `keys` has.
fn for_tests(folder: &Path, keys: &[&str]) -> Vec<&'static str> {
    let table = declared(folder, keys);
    FOR_TESTS.into_iter().filter(|name| table.iter().any(|it| it.get(name).is_some())).collect()
}

fn uv_options(folder: &Path) -> Vec<String> {
    let members = declared(folder, &["tool", "uv", "workspace"]).map(|_| "--all-packages".into());
    let extras = for_tests(folder, &["project", "optional-dependencies"]).into_iter();
    let groups = for_tests(folder, &["dependency-groups"]).into_iter().filter(|it| *it != "dev");
    let extras = extras.map(|name| format!("--extra {name}"));
    members.into_iter().chain(extras).chain(groups.map(|name| format!("--group {name}"))).collect()
}

/// For a Python project with no lock file, makes an environment like the one in the main tree.
fn pip_install(project: &Project, files: &[String]) -> Option<String> {
    let (root, has) = (project.root(), |name: &str| files.iter().any(|file| file == name));
    let is_there = |name: &&str| root.join(name).join(PYTHON_MARK).is_file();
    let folder = [".venv", "venv", "env"].into_iter().find(is_there).unwrap_or(".venv");
    let mut wanted = Vec::new();
    if has("setup.py")
        || ["project", "build-system"].iter().any(|it| declared(root, &[it]).is_some())
    {
        wanted.push(match &for_tests(root, &["project", "optional-dependencies"])[..] {
            [] => "-e .".to_owned(),
            extras => format!("-e '.[{}]'", extras.join(",")),
        });
    }
    wanted.extend(REQUIREMENTS.into_iter().filter(|it| has(it)).map(|file| format!("-r {file}")));
    if wanted.is_empty() {
        return None;
    }
    wanted.extend(root.join(folder).join("bin/pytest").exists().then(|| "pytest".to_owned()));
    // Before Python 3.13, an environment does not tell git to ignore it.
    Some(format!(
        "python3 -m venv {folder} && echo '*' > {folder}/.gitignore && {folder}/bin/pip install -q {}",
        wanted.join(" ")
    ))
}
