//! Where a path really leads.

use std::env;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};

use shepherd_policy::Harness;

/// The kernel gives up after as many.
const MAX_LINKS: usize = 40;

/// Resolves `..` and symlinks as the kernel would. The path need not exist, and a link may dangle.
pub fn resolve(path: &Path) -> PathBuf {
    let base =
        if path.is_absolute() { PathBuf::new() } else { env::current_dir().unwrap_or_default() };
    resolve_from(base, path)
}

/// [`resolve`], but for a final symlink: the entry that a deletion, or git, changes.
pub fn resolve_entry(path: &Path) -> PathBuf {
    path.parent()
        .zip(path.file_name())
        .map_or_else(|| resolve(path), |(folder, name)| resolve(folder).join(name))
}

/// [`resolve`], from a base that has no symlinks in it.
pub(crate) fn resolve_from(mut base: PathBuf, path: &Path) -> PathBuf {
    walk(&mut base, path, &mut 0);
    base
}

fn walk(reached: &mut PathBuf, path: &Path, links: &mut usize) {
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => {
                reached.pop();
            }
            Component::RootDir | Component::Prefix(_) => reached.push(component),
            Component::Normal(name) => {
                reached.push(name);
                if let (true, Ok(target)) = (*links < MAX_LINKS, fs::read_link(&reached)) {
                    *links += 1;
                    reached.pop();
                    walk(reached, &target, links);
                }
            }
        }
    }
}

/// Whether a scope's literal entry is a file in `tree`. One that is missing is, if it has an
/// extension.
pub fn is_file_in(tree: &Path, path: &str) -> bool {
    let found = tree.join(path).metadata();
    found.map_or(Path::new(path).extension().is_some(), |found| !found.is_dir())
}

/// Whether `path` leads to a file that can be run.
pub fn is_program(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| found.is_file() && found.permissions().mode() & 0o111 != 0)
}

/// The folder of a host's own user-level settings.
pub fn host_home(harness: Harness) -> Option<PathBuf> {
    let (variable, default) = match harness {
        Harness::Claude => ("CLAUDE_CONFIG_DIR", ".claude"),
        Harness::Codex => ("CODEX_HOME", ".codex"),
        Harness::Pi => ("PI_CODING_AGENT_DIR", ".pi/agent"),
    };
    let chosen = env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from);
    chosen.or_else(|| Some(env::home_dir()?.join(default)))
}
