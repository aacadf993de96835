//! What a git command does.

mod changes;
mod forms;
mod globals;
mod stake;
mod verbs;

use crate::arg::Arg;
use crate::programs::{Launch, Program};
use crate::reading::{Command, GitCall, GitEffect, Worktree};

/// Reads a command whose program is git, starting from its words, folder and plainness so far.
/// With it comes the command that git runs in turn, as `submodule foreach` does.
pub(crate) fn read(
    program: &Program<'_>,
    args: &[Arg],
    start: impl FnOnce() -> Command,
) -> Option<(Command, Option<Launch>)> {
    // A file system that ignores case finds git under any spelling.
    let is_git = ["git", "git.exe"].iter().any(|name| program.name.eq_ignore_ascii_case(name));
    let dashed_verb = if is_git { None } else { Some(program.name.strip_prefix("git-")?) };
    let (mut command, mut other_repository) = (start(), false);
    let rest = is_git.then(|| globals::take(args, &mut command, &mut other_repository));
    let (verb, args) = match rest.flatten() {
        Some([verb, args @ ..]) => (verb.exact(), args),
        Some([]) => (Some("help"), &[][..]),
        None => (dashed_verb, args),
    };
    command.plain &= program.trusted && program.name == "git";
    let Some((verb, form)) = verb.and_then(|verb| Some((verb, verbs::form(verb, args)?))) else {
        return is_git.then_some((Command { git: GitEffect::Unknown, ..command }, None));
    };
    command.git = form.effect;
    command.plain &= form.plain && (form.read_only || !other_repository);
    command.read_only = command.plain && form.read_only;
    let stake =
        (form.effect >= GitEffect::Write).then(|| stake::of(verb, args, &form.call)).flatten();
    let args = args.iter().map(Arg::word).collect();
    command.git_call = Some(GitCall { verb: verb.to_owned(), args, stake, ..form.call });
    Some((command, form.launch))
}

/// What one use of a verb does.
struct Form {
    effect: GitEffect,
    read_only: bool,
    /// None of its options names a program to run.
    plain: bool,
    /// All but its verb and arguments, which [`read`] adds.
    call: GitCall,
    launch: Option<Launch>,
}

impl Form {
    fn new(effect: GitEffect, worktree: Worktree) -> Self {
        let call = GitCall { worktree, ..GitCall::default() };
        Self { effect, read_only: false, plain: true, call, launch: None }
    }

    /// It leaves the repository alone. Unless `read_only`, it may still write a file or run a tool.
    fn read(read_only: bool) -> Self {
        Self { read_only, ..Self::new(GitEffect::Read, Worktree::Untouched).staying(true) }
    }

    /// It changes the repository, but no file in the work tree.
    fn write() -> Self {
        Self::writing(Worktree::Untouched)
    }

    fn writing(worktree: Worktree) -> Self {
        Self::new(GitEffect::Write, worktree)
    }

    fn unknown() -> Self {
        Self::new(GitEffect::Unknown, Worktree::Untold)
    }

    fn with(mut self, detail: impl FnOnce(&mut GitCall)) -> Self {
        detail(&mut self.call);
        self
    }

    fn staying(self, stays: bool) -> Self {
        self.with(|call| call.stays_on_branch = stays)
    }

    fn discarding(self, discards: bool) -> Self {
        self.with(|call| call.discards = discards)
    }

    fn plain_if(self, plain: bool) -> Self {
        Self { plain, ..self }
    }
}
