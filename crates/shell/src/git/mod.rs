//! What a git command does.

mod changes;
mod forms;
mod globals;
mod verbs;

use crate::arg::Arg;
use crate::programs::{Launch, Program};
use crate::reading::{GitCall, GitEffect, Word, Worktree};

pub(crate) struct Git {
    pub(crate) effect: GitEffect,
    pub(crate) read_only: bool,
    pub(crate) plain: bool,
    pub(crate) dir: Word,
    pub(crate) call: Option<GitCall>,
    /// The command that it runs in turn, as `submodule foreach` does.
    pub(crate) launch: Option<Launch>,
}

/// Reads a command that starts in `dir`, if its program is git.
pub(crate) fn read(program: &Program<'_>, args: &[Arg], dir: &Word) -> Option<Git> {
    // A file system that ignores case finds git under any spelling.
    let is_git = ["git", "git.exe"].iter().any(|name| program.name.eq_ignore_ascii_case(name));
    let mut globals = globals::Globals::new(dir);
    let (verb, args) = if is_git {
        match globals.take(args) {
            Some([verb, args @ ..]) => (verb.exact(), args),
            Some([]) => (Some("help"), &[][..]),
            None => (None, args),
        }
    } else {
        (Some(program.name.strip_prefix("git-")?), args)
    };
    let known = verb.and_then(|verb| Some((verb, verbs::form(verb, args)?)));
    let plain = globals.plain && program.trusted && program.name == "git";
    let dir = globals.dir;
    let Some((verb, form)) = known else {
        let effect = GitEffect::Unknown;
        return is_git.then_some(Git {
            effect,
            read_only: false,
            plain,
            dir,
            call: None,
            launch: None,
        });
    };
    let call = GitCall {
        verb: verb.to_owned(),
        args: args.iter().map(Arg::word).collect(),
        worktree: form.worktree,
        stays_on_branch: form.stays_on_branch,
        pushes: form.pushes,
        ref_or_path: form.ref_or_path,
        discards: form.discards,
        creates: form.creates,
    };
    Some(Git {
        effect: form.effect,
        read_only: form.read_only,
        plain: plain && form.plain && (form.read_only || !globals.other_repository),
        dir,
        call: Some(call),
        launch: form.launch,
    })
}

/// What one use of a verb does.
struct Form {
    effect: GitEffect,
    read_only: bool,
    /// None of its options names a program to run.
    plain: bool,
    worktree: Worktree,
    stays_on_branch: bool,
    pushes: Vec<String>,
    ref_or_path: Option<String>,
    discards: bool,
    creates: Option<Word>,
    launch: Option<Launch>,
}

impl Form {
    fn new(effect: GitEffect, worktree: Worktree) -> Self {
        Self {
            effect,
            read_only: false,
            plain: true,
            worktree,
            stays_on_branch: false,
            pushes: Vec::new(),
            ref_or_path: None,
            discards: false,
            creates: None,
            launch: None,
        }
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

    fn staying(self, stays_on_branch: bool) -> Self {
        Self { stays_on_branch, ..self }
    }

    fn discarding(self, discards: bool) -> Self {
        Self { discards, ..self }
    }

    fn plain_if(self, plain: bool) -> Self {
        Self { plain, ..self }
    }
}
