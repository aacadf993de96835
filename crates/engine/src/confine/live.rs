//! `[shell] audit_only`: which commands run on the live tree. A listed command does so only if the
//! rest of its text writes nothing that staging would hold back. Also what else in a text bears on
//! its mode.

use std::path::Path;

use anyhow::Result;
use shepherd_project::{Place, resolve};
use shepherd_shell::{Command, Word};

use crate::confine::ignored::{Ask, is_never_excused, untracked_and_ignored};
use crate::confine::terms::Bounds;

pub(crate) const CONFINED_ANYWAY: &str = "although `[shell] audit_only` lists a part of it, \
    because the rest may write; for the live tree, run that part as a command of its own";

/// Whether a text needs the live tree.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Need {
    No,
    Yes,
    /// A part of it does, but that must not unstage the rest.
    InPart,
}

/// What a text calls that bears on its mode.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Calls {
    /// `sudo`, or the like.
    pub(crate) sudo: bool,
    /// `shepherd exec`.
    pub(crate) exec: bool,
}

pub(crate) fn calls(text: &str) -> Calls {
    let commands = shepherd_shell::read(text).commands;
    let is_exec = |command: &Command| match &command.words[..] {
        [Some(program), Some(verb), ..] => {
            Path::new(program).ends_with("shepherd") && verb == "exec"
        }
        _ => false,
    };
    Calls { sudo: commands.iter().any(|it| it.privileged), exec: commands.iter().any(is_exec) }
}

/// `dir` is where the command starts.
pub(crate) fn need(bounds: &Bounds, dir: &Path) -> Result<Need> {
    let entries = &bounds.project.config()?.shell.audit_only;
    if entries.is_empty() {
        return Ok(Need::No);
    }
    let is_listed = |command: &Command| entries.iter().any(|entry| leads(entry, &command.words));
    let reading = shepherd_shell::read(&bounds.terms.text);
    if !reading.commands.iter().any(is_listed) {
        return Ok(Need::No);
    }
    let mut alone = reading.problem.is_none();
    for command in &reading.commands {
        alone = alone
            && (is_listed(command) || is_idle(command))
            && redirects_may_land(bounds, dir, command)?;
    }
    Ok(if alone { Need::Yes } else { Need::InPart })
}

/// Whether a command writes nothing, leaving aside its redirections and the files of `tee`, which
/// are checked apart. The reader calls nothing read-only after an `export`, so the command is also
/// read by itself.
fn is_idle(command: &Command) -> bool {
    let by_itself = || {
        let words: Vec<_> = command.words.iter().map(Option::as_deref).collect::<Option<_>>()?;
        Some(!words.is_empty() && shepherd_shell::read(&shlex::try_join(words).ok()?).read_only)
    };
    let is_known = ["export", "kill", "tee"].iter().any(|name| leads(name, &command.words));
    command.read_only || is_known || by_itself() == Some(true)
}

fn leads(entry: &str, words: &[Word]) -> bool {
    let mut words = words.iter().map(Option::as_deref);
    !entry.trim().is_empty()
        && entry.split_whitespace().all(|word| words.next() == Some(Some(word)))
}

/// Whether staging would hold back none of the files that the command's output goes to.
fn redirects_may_land(bounds: &Bounds, start: &Path, command: &Command) -> Result<bool> {
    let copies = if leads("tee", &command.words) { &command.words[1..] } else { &[] };
    let copies = copies.iter().filter(|word| word.as_deref() != Some("-a"));
    for file in command.redirects.iter().chain(copies) {
        let Some(file) = file else { return Ok(false) };
        let Some(dir) = command.dir.as_deref().or(file.starts_with('/').then_some("")) else {
            return Ok(false);
        };
        let path = resolve(&start.join(dir).join(file));
        let may_land = match bounds.boundary.place(&path) {
            Place::InScope | Place::Shared | Place::Scratch | Place::Outside => true,
            Place::OutOfScope => {
                let query = (path.strip_prefix(bounds.root())?, Ask::File);
                !is_never_excused(query.0)
                    && !untracked_and_ignored(bounds.root(), &[query])?.is_empty()
            }
            Place::Protected | Place::Sealed(_) => false,
        };
        if !may_land {
            return Ok(false);
        }
    }
    Ok(true)
}
