//! Sorts the paths outside the repository. Most are open, since tools write all over a machine.

use std::collections::HashMap;
use std::env;
use std::path::{Path, PathBuf};

use shepherd_project::{beneath, resolve};

use crate::caches::has_cache_name;

/// What says how the user's shells, ssh and git behave, from the home folder.
const SETTINGS: [&str; 19] = [
    ".profile",
    ".bashrc",
    ".bash_profile",
    ".bash_login",
    ".bash_logout",
    ".bash_aliases",
    ".zshenv",
    ".zprofile",
    ".zshrc",
    ".zlogin",
    ".zlogout",
    ".kshrc",
    ".cshrc",
    ".tcshrc",
    ".config/fish/config.fish",
    ".config/fish/conf.d",
    ".ssh",
    ".gitconfig",
    ".config/git",
];
/// The same for the whole machine.
const SYSTEM_SETTINGS: [&str; 5] =
    ["/etc/profile", "/etc/profile.d", "/etc/bash.bashrc", "/etc/zsh", "/etc/gitconfig"];
/// Variables that move some of [`SETTINGS`], with their names from there.
const MOVED_SETTINGS: [(&str, &[&str]); 3] = [
    ("ZDOTDIR", &[".zshenv", ".zprofile", ".zshrc", ".zlogin", ".zlogout"]),
    ("XDG_CONFIG_HOME", &["git", "fish/config.fish", "fish/conf.d"]),
    ("GIT_CONFIG_GLOBAL", &[""]),
];
/// Where tools keep what they can fetch or make again, from the home folder.
const TOOL_HOMES: [&str; 24] = [
    ".cache",
    ".cargo",
    ".rustup",
    ".npm",
    ".nvm",
    ".pnpm-store",
    ".yarn",
    ".bun",
    ".deno",
    ".pyenv",
    ".conda",
    ".rbenv",
    ".gem",
    ".m2",
    ".gradle",
    ".nuget",
    ".dotnet",
    ".config/go",
    ".local/lib",
    ".local/state",
    ".local/share/pnpm",
    ".local/share/uv",
    "go/pkg",
    "go/bin",
];
/// Variables that name more such folders.
const TOOL_VARIABLES: [&str; 13] = [
    "XDG_CACHE_HOME",
    "CARGO_HOME",
    "CARGO_TARGET_DIR",
    "RUSTUP_HOME",
    "NVM_DIR",
    "PNPM_HOME",
    "PYENV_ROOT",
    "UV_CACHE_DIR",
    "VIRTUAL_ENV",
    "CONDA_PREFIX",
    "GOCACHE",
    "GOMODCACHE",
    "HOMEBREW_PREFIX",
];

/// What a path outside the repository belongs to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Ground {
    /// The user's start-up files, ssh or git config.
    Settings,
    /// The temp folder, a tool's home, a cache, or what `[shell] writable` opens.
    Open,
    /// Another project's work tree.
    Project,
    /// The rest of the home folder.
    Home,
    /// The rest of the machine.
    Elsewhere,
}

pub(super) struct Outside {
    home: Option<PathBuf>,
    settings: Vec<PathBuf>,
    writable: Vec<PathBuf>,
    tool_homes: Vec<PathBuf>,
    /// Whether each folder lay in a work tree when the command first came to it. So the command
    /// may go on with a repository that it makes itself.
    in_project: HashMap<PathBuf, bool>,
}

impl Outside {
    /// An entry of `writable` starts at the home folder if it has `~`, and otherwise at `root`.
    pub(super) fn new(root: &Path, writable: &[String]) -> Self {
        let home = env::home_dir().map(|home| resolve(&home));
        let variable = |name| env::var_os(name).map(PathBuf::from).filter(|it| it.is_absolute());
        let in_home = |name: &str| Some(home.as_ref()?.join(name));
        let moved = MOVED_SETTINGS.into_iter().flat_map(|(name, files)| {
            files.iter().filter_map(move |file| Some(variable(name)?.join(file)))
        });
        let settings = SETTINGS.into_iter().filter_map(in_home);
        let settings = settings.chain(SYSTEM_SETTINGS.map(PathBuf::from)).chain(moved);
        let tool_homes = TOOL_HOMES.into_iter().filter_map(in_home);
        let tool_homes = tool_homes.chain(TOOL_VARIABLES.into_iter().filter_map(variable));
        let expand = |entry: &String| match Path::new(entry).strip_prefix("~") {
            Ok(rest) => Some(home.as_ref()?.join(rest)),
            Err(_) => Some(root.join(entry)),
        };
        Self {
            // A link is closed along with what it leads to.
            settings: settings.flat_map(|path| [resolve(&path), path]).collect(),
            writable: writable.iter().filter_map(expand).map(|path| resolve(&path)).collect(),
            tool_homes: tool_homes.map(|path| resolve(&path)).collect(),
            in_project: HashMap::new(),
            home,
        }
    }

    /// `is_temporary` says that the path is in the temp folder.
    pub(super) fn ground(&mut self, path: &Path, is_folder: bool, is_temporary: bool) -> Ground {
        let is_in =
            |folders: &[PathBuf]| folders.iter().any(|folder| beneath(path, folder).is_some());
        if is_in(&self.writable) {
            return Ground::Open;
        }
        if is_in(&self.settings) {
            return Ground::Settings;
        }
        let folder = if is_folder { path } else { path.parent().unwrap_or(path) };
        if is_temporary || is_in(&self.tool_homes) {
            return Ground::Open;
        }
        // Only the part beneath a project counts, since the project may lie in a `target` itself.
        let in_project = self.is_in_project(folder);
        let beneath = folder.ancestors().take_while(|above| {
            above.parent().is_some_and(|it| self.in_project.get(it) == Some(&in_project))
                && Some(*above) != self.home.as_deref()
        });
        match beneath.into_iter().any(has_cache_name) {
            true => Ground::Open,
            false if in_project => Ground::Project,
            false if self.home.as_ref().is_some_and(|home| path.starts_with(home)) => Ground::Home,
            false => Ground::Elsewhere,
        }
    }

    /// The user's settings, less those that `[shell] writable` opens.
    pub(super) fn closed_settings(self) -> Vec<PathBuf> {
        let is_closed =
            |path: &PathBuf| !self.writable.iter().any(|open| beneath(path, open).is_some());
        self.settings.iter().filter(|path| is_closed(path)).cloned().collect()
    }

    /// Whether any of the user's settings lie in this folder.
    pub(super) fn has_settings_in(&self, folder: &Path) -> bool {
        self.settings.iter().any(|path| beneath(path, folder).is_some())
    }

    /// Whether `path` is in a hidden file or folder of the home folder, where programs keep their
    /// own state and rewrite it as they please.
    pub(super) fn is_programs_own(&self, path: &Path) -> bool {
        let inner = self.home.as_ref().and_then(|home| path.strip_prefix(home).ok());
        inner.is_some_and(|inner| inner.as_os_str().as_encoded_bytes().starts_with(b"."))
    }

    /// Neither a home folder that is kept in git nor a program's own clone is a project.
    fn is_in_project(&mut self, folder: &Path) -> bool {
        if let Some(known) = self.in_project.get(folder) {
            return *known;
        }
        let is_beneath_one = folder.parent().is_some_and(|parent| self.is_in_project(parent));
        let counts = Some(folder) != self.home.as_deref() && !self.is_programs_own(folder);
        let found = counts && (is_beneath_one || folder.join(".git").symlink_metadata().is_ok());
        self.in_project.insert(folder.to_owned(), found);
        found
    }
}
