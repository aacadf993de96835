//! Guesses which folders a command will remove. The kernel lets a mounted folder be emptied but
//! not removed, so those are left unmounted. The guess has no part in what may land.

use std::path::Path;

/// Folders that a build script is apt to remove before it starts.
const OUTPUTS: [&str; 4] = ["dist", "build", "out", "coverage"];
/// Programs and flags that remove or move.
const REMOVERS: [&str; 5] = ["rm", "rmdir", "mv", "rimraf", "-delete"];
/// Functions that do, in a script that is given as an argument.
const CALLS: [&str; 3] = ["rmtree", "rmSync", "rename"];

pub(crate) struct Removals {
    /// The words of the commands that may write. `None` stands for a computed one.
    words: Vec<Option<String>>,
}

impl Removals {
    pub(crate) fn of(text: &str) -> Self {
        let commands = shepherd_shell::read(text).commands.into_iter();
        Self { words: commands.filter(|it| !it.read_only).flat_map(|it| it.words).collect() }
    }

    fn has(&self, wanted: impl Fn(&str) -> bool) -> bool {
        self.words.iter().flatten().any(|word| wanted(word))
    }

    fn cleans(&self) -> bool {
        self.has(|word| word.ends_with("clean") || word == "--clear")
    }

    fn removes(&self, folder: &Path) -> bool {
        let is_remover = |word: &str| {
            REMOVERS.iter().any(|name| Path::new(word).ends_with(name))
                || CALLS.iter().any(|call| word.contains(call))
        };
        let is_named = |word: &str| {
            word.contains('*') || folder.iter().any(|name| word.contains(&*name.to_string_lossy()))
        };
        self.has(is_remover) && (self.words.contains(&None) || self.has(is_named))
    }

    /// Whether the command may remove this cache.
    pub(crate) fn has_cache(&self, cache: &Path) -> bool {
        self.cleans() || self.removes(cache)
    }

    /// Whether it may remove this folder at the top of the tree.
    pub(crate) fn has_top_folder(&self, name: &Path) -> bool {
        let builds = || self.cleans() || self.has(|word| word.contains("build"));
        self.removes(name) || OUTPUTS.iter().any(|output| name == Path::new(output)) && builds()
    }
}
