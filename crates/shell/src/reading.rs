//! What reading shell text yields.

use serde::Serialize;

/// All that a shell text shows about its effects.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Reading {
    /// The strongest git effect of any command.
    pub git: GitEffect,
    /// True only if the text provably changes no file.
    pub read_only: bool,
    /// Every simple command, with wrappers such as `env` and `sh -c` seen through.
    pub commands: Vec<Command>,
    /// Why the text could not be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
    /// Whether that is because it is too long, too deep or holds too many commands.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub past_limit: bool,
}

impl Reading {
    /// Whether every command in the text is read-only, or is plain and `accepted`.
    pub fn runs_only(&self, accepted: impl Fn(&Command) -> bool) -> bool {
        let mut writers = self.commands.iter().filter(|command| !command.read_only).peekable();
        let are_known = self.problem.is_none() && writers.peek().is_some();
        self.read_only || (are_known && writers.all(|command| command.plain && accepted(command)))
    }
}

/// An effect on a repository, from the weakest to the strongest.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum GitEffect {
    /// Git is not run.
    #[default]
    None,
    /// Git only reads.
    Read,
    /// The command or its verb is computed, or is an alias.
    Unknown,
    /// Git changes the index, refs, config or work tree.
    Write,
    /// Git joins histories or manages work trees.
    Integrate,
}

/// A word after quote removal: `None` when its value is computed at run time.
pub type Word = Option<String>;

/// One simple command.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Command {
    /// The program and its arguments. Empty for an assignment, a redirection, a function definition
    /// or an expansion that may write or change what later commands run.
    pub words: Vec<Word>,
    /// Where it runs, after `cd` and `git -C`: absolute, or relative to the start (empty for the
    /// start).
    pub dir: Word,
    /// Its own git effect.
    pub git: GitEffect,
    /// True only if it provably changes no file, its redirections included.
    pub read_only: bool,
    /// True if nothing but its words decides what it does: it has no redirection to a file, and no
    /// variable, option or wrapper that makes it run or write something else.
    pub plain: bool,
    /// The details, when the program is git and the verb is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub git_call: Option<GitCall>,
    /// True if `dir` is computed, but lies in the temp folder, as one from `mktemp -d` does.
    #[serde(skip)]
    pub in_temp: bool,
    /// True if it is, or is started by, a program that gains privileges, such as `sudo`.
    #[serde(skip)]
    pub privileged: bool,
    /// The files that it, or a compound command that it ends, redirects output to. A computed path
    /// in the temp folder is left out.
    #[serde(skip)]
    pub redirects: Vec<Word>,
}

/// A git command whose verb is known.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct GitCall {
    /// The verb, such as `commit`.
    pub verb: String,
    /// The words after the verb.
    pub args: Vec<Word>,
    /// What it does to files in the work tree.
    pub worktree: Worktree,
    /// True if it touches no ref but the current branch and those in `pushes`, and discards no
    /// commit: `add`, `commit`, `fetch`, or a `push` without force, deletion or `--all`.
    pub stays_on_branch: bool,
    /// The branches that a push names, sources and destinations alike, other than `HEAD`.
    pub pushes: Vec<String>,
    /// The first word of a `checkout`, when only the repository can tell whether it is a branch.
    /// If it is a path instead, the command overwrites it, whatever `worktree` says.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ref_or_path: Option<String>,
    /// True if uncommitted work in the files that it writes is lost: `restore`, `rm -f`,
    /// `apply -R`, or a `checkout` that may be of paths.
    #[serde(skip)]
    pub discards: bool,
    /// The folder that `init` or `clone` is told to make a repository in.
    #[serde(skip)]
    pub creates: Option<Word>,
    /// What it does to uncommitted work, whoever's that is.
    #[serde(skip)]
    pub stake: Option<Stake>,
}

/// What a git command does to uncommitted work.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Stake {
    /// It throws away the work in these files, or moves it elsewhere.
    Discards(Files),
    /// It stages or commits the work in these files.
    Commits(Files),
    /// It changes the branch that is checked out.
    Switches,
    /// It applies or drops this entry of the stash. With none, it may be any.
    TakesStash(Option<usize>),
    /// It removes this work tree, whatever is in it.
    RemovesTree(Word),
}

/// The files that a git command reaches.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Files {
    /// Any in the work tree.
    All,
    /// Those whose changes are in the index.
    Staged,
    /// Those that these pathspecs name.
    Named(Vec<String>),
    /// Those that these patch files change.
    InPatches(Vec<String>),
}

/// What a git command does to files in the work tree.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Worktree {
    /// It leaves them alone.
    #[default]
    Untouched,
    /// It moves committed content, and git itself keeps uncommitted work: `switch`, `merge`,
    /// `revert`.
    Follows,
    /// It writes these pathspecs: `rm`, `mv`, `restore`, `checkout REF -- PATH`.
    Paths(Vec<String>),
    /// It writes the paths in these patch files: `apply`.
    Patches(Vec<String>),
    /// It writes named paths that the text does not tell.
    Untold,
    /// It sweeps up or discards uncommitted work anywhere: `stash`, `reset --hard`, `checkout .`,
    /// `clean`.
    Rewrites,
}
