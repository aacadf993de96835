//! Which files a shell text shows that it writes.

use std::path::{Path, PathBuf};

use shepherd_policy::without_dots;
use shepherd_project::resolve;
use shepherd_shell::{Command, GitEffect, Reading, Word, Worktree};

/// Programs that write nothing but what their words name.
const FILE_TOOLS: [&str; 12] = [
    "cp", "mv", "rm", "rmdir", "mkdir", "touch", "ln", "chmod", "tee", "sed", "truncate", "install",
];
/// Programs that write only where their output is redirected.
const PRINTERS: [&str; 7] = ["echo", "printf", "cat", "head", "tail", "true", ":"];

pub(super) struct Text {
    pub(super) tree: PathBuf,
    pub(super) text: String,
    pub(super) reading: Reading,
    /// The paths that its writing commands name: absolute, or from a folder that is not logged.
    named: Vec<PathBuf>,
    /// It may write other files too.
    is_open: bool,
}

impl Text {
    pub(super) fn read(tree: &Path, text: &str) -> Self {
        let reading = shepherd_shell::read(text);
        let (mut named, mut is_open) = (Vec::new(), reading.problem.is_some());
        for command in reading.commands.iter().filter(|command| !command.in_temp) {
            let (operands, is_all) = written_by(command);
            is_open |= !is_all;
            for word in operands.iter().chain(&command.redirects) {
                is_open |= word.is_none();
                named.extend(word.as_deref().and_then(|word| path_of(command, word)));
            }
        }
        Self { tree: tree.into(), text: text.into(), reading, named, is_open }
    }

    /// Whether it names this absolute path, or a folder that holds it.
    pub(super) fn names(&self, path: &Path) -> bool {
        let is_named = |part: &Path| {
            self.named.iter().any(|named| {
                part == named
                    || part.strip_prefix(&self.tree).is_ok_and(|part| part.ends_with(named))
            })
        };
        path.ancestors().take_while(|part| *part != self.tree).any(is_named)
    }

    /// Whether it could write this absolute path without naming it.
    pub(super) fn may_write(&self, path: &Path) -> bool {
        self.is_open && path.starts_with(&self.tree)
    }
}

/// The words that may name what a command writes, and whether it writes nothing else.
fn written_by(command: &Command) -> (&[Word], bool) {
    let Some((program, operands)) = command.words.split_first() else { return (&[], true) };
    match (program.as_deref(), &command.git_call) {
        _ if command.read_only || command.git == GitEffect::Read => (&[], true),
        (_, Some(call)) => (&[], !matches!(call.worktree, Worktree::Patches(_) | Worktree::Untold)),
        // Shepherd logs what it lands.
        (Some(name), _) if PRINTERS.contains(&name) || name.ends_with("shepherd") => (&[], true),
        (name, _) => (operands, name.is_some_and(|name| FILE_TOOLS.contains(&name))),
    }
}

pub(super) fn path_of(command: &Command, word: &str) -> Option<PathBuf> {
    let path = Path::new(command.dir.as_deref().unwrap_or_default()).join(word);
    if path.is_absolute() {
        return Some(resolve(&path));
    }
    let path: PathBuf = without_dots(&Path::new("/").join(path)).iter().skip(1).collect();
    Some(path).filter(|path| !path.as_os_str().is_empty())
}
