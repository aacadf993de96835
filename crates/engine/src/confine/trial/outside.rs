//! The folders outside the work tree that checks may build in.
//!
//! A variant that built there would leave output that is newer than the real source, and the next
//! ordinary build would take it for current.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

/// The variables that move Cargo's output. The first overrides a config file.
pub(super) const CARGO_DIRS: [&str; 3] =
    ["CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"];

pub(super) struct Outside {
    /// Where Cargo is told to build.
    cargo: BTreeSet<PathBuf>,
    /// What the commands name, and what the links at the top of the tree lead to.
    pub(super) named: BTreeSet<PathBuf>,
}

impl Outside {
    pub(super) fn find(root: &Path, scratch: &Path, commands: &[String]) -> Self {
        let scratch = shepherd_project::resolve(scratch);
        let outside = |path: PathBuf| {
            let real = root.join(path).canonicalize().ok().filter(|real| real.is_dir())?;
            let is_system = ["/dev", "/proc", "/sys"].iter().any(|top| real.starts_with(top));
            let is_apart = !real.starts_with(root) && !root.starts_with(&real);
            (is_apart && !is_system && !scratch.starts_with(&real)).then_some(real)
        };
        let set = CARGO_DIRS.iter().filter_map(env::var_os).map(PathBuf::from);
        let cargo = set.chain(cargo_configured(root)).filter_map(outside).collect();
        let is_gap = |c: char| c.is_whitespace() || "=;&|()<>".contains(c);
        let words = commands.iter().flat_map(|command| command.split(is_gap)).filter_map(expanded);
        let top = fs::read_dir(root).into_iter().flatten().flatten().map(|entry| entry.path());
        let links = top.filter(|path| path.is_symlink());
        Self { cargo, named: words.chain(links).filter_map(outside).collect() }
    }

    /// Every folder that is not within another of them.
    pub(super) fn all(&self) -> Vec<PathBuf> {
        let mut all: Vec<_> = self.cargo.union(&self.named).cloned().collect();
        all.dedup_by(|inner, outer| inner.starts_with(outer));
        all
    }
}

/// `word` as a path, with a leading `~` or variable replaced.
fn expanded(word: &str) -> Option<PathBuf> {
    let word = word.replace(['"', '\'', '{', '}'], "");
    let (first, rest) = word.split_once('/').unwrap_or((&word, ""));
    match first.strip_prefix('$').or((first == "~").then_some("HOME")) {
        Some(name) => Some(Path::new(&env::var_os(name)?).join(rest)),
        None => Some(word.into()),
    }
}

fn cargo_configured(root: &Path) -> Vec<PathBuf> {
    let home = env::var_os("CARGO_HOME").map(PathBuf::from).or_else(|| expanded("~/.cargo"));
    let mut found = Vec::new();
    for folder in root.ancestors().map(|folder| folder.join(".cargo")).chain(home) {
        let texts = ["config.toml", "config"].map(|name| fs::read_to_string(folder.join(name)));
        for config in texts.iter().flatten().flat_map(|text| text.parse::<toml::Table>()) {
            let set = |key| config.get("build")?.get(key)?.as_str();
            let paths = ["target-dir", "build-dir"].into_iter().filter_map(set);
            found.extend(paths.map(|path| folder.join("..").join(path)));
        }
    }
    found
}
