//! Which variables are harmless to set, and what is known of their values.

use std::collections::{BTreeMap, BTreeSet};

use crate::arg::{Arg, listed};
use crate::syntax::is_name;

/// True if no allow-listed program, nor git, runs or writes anything else for finding this in its
/// environment.
pub(crate) fn harmless_in_environment(name: &str, value: &Arg) -> bool {
    const ANY_VALUE: &str = "LANG LANGUAGE TZ TERM COLUMNS LINES NO_COLOR FORCE_COLOR CLICOLOR \
        CLICOLOR_FORCE COLORTERM CI LS_COLORS GREP_COLOR GREP_COLORS JQ_COLORS TIME_STYLE \
        GIT_TERMINAL_PROMPT GIT_OPTIONAL_LOCKS GIT_MERGE_AUTOEDIT GIT_CONFIG_NOSYSTEM GIT_ADVICE \
        GIT_LFS_SKIP_SMUDGE GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL GIT_AUTHOR_DATE GIT_COMMITTER_NAME \
        GIT_COMMITTER_EMAIL GIT_COMMITTER_DATE";
    const PROGRAMS: &str = "PAGER GIT_PAGER EDITOR VISUAL GIT_EDITOR GIT_SEQUENCE_EDITOR";
    is_name(name) && name.starts_with("LC_")
        || listed(ANY_VALUE, name)
        || listed(PROGRAMS, name) && value.exact().is_some_and(is_idle_program)
}

/// True for a variable that tells programs where the temp folder is.
pub(crate) fn names_temp_folder(name: &str) -> bool {
    listed("TMPDIR TMP TEMP", name)
}

/// A pager or editor that does nothing.
pub(crate) fn is_idle_program(program: &str) -> bool {
    matches!(program, "" | "cat" | "true" | "false" | ":")
}

/// True if setting this without exporting it changes no later command. That fails for the shell's
/// own variables, and for those that programs obey, which may be exported already.
pub(crate) fn harmless_in_shell(name: &str) -> bool {
    const NAMES: &str = "_ IFS ENV PWD OLDPWD PS0 PS1 PS2 PS3 PS4 TMP TEMP VISUAL BROWSER RANDOM \
        SRANDOM SECONDS OPTIND DIRSTACK FUNCNAME NULLCMD READNULLCMD ZDOTDIR GZIP BZIP2 ZIPINFO \
        UNZIP TAPE MAGIC path cdpath fpath module_path commands functions aliases options argv";
    const PREFIXES: &str = "BASH GIT_ LD_ DYLD_ XDG_ SSH_ GPG GNUPG LESS MAN HIST POSIX PROMPT \
        AWK GAWK PERL PYTHON MALLOC GLIBC SHEPHERD_ TMPDIR TMPPREFIX";
    const SUFFIXES: &str =
        "PATH HOME SHELL PAGER EDITOR OPT OPTS OPTIONS CONFIG COMMAND ASKPASS IGNORE";
    // `FILE_PATH` is someone's own name, while `PATH`, `CDPATH` and `GCONV_PATH` are not.
    let own_path = name.ends_with("_PATH") && !listed("GCONV_PATH RIPGREP_CONFIG_PATH", name);
    is_name(name)
        && !listed(NAMES, name)
        && !PREFIXES.split_ascii_whitespace().any(|prefix| name.starts_with(prefix))
        && (own_path || !SUFFIXES.split_ascii_whitespace().any(|suffix| name.ends_with(suffix)))
}

/// What a value is known to be.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Class {
    /// Digits.
    Number,
    /// Safe in arithmetic, where other text can run commands through an array subscript.
    Signed,
    /// No option, even when unquoted.
    Token,
    /// No option when quoted.
    Operand,
    Text,
}

impl Class {
    pub(crate) fn within(self, other: Self) -> bool {
        self == other
            || matches!(
                (self, other),
                (Self::Number, _) | (_, Self::Text) | (Self::Token, Self::Operand)
            )
    }

    /// The narrowest class that holds both.
    pub(crate) fn or(self, other: Self) -> Self {
        match (self.within(other), other.within(self)) {
            (true, _) => other,
            (_, true) => self,
            _ => Self::Text,
        }
    }

    pub(crate) fn of(arg: &Arg) -> Self {
        let in_token = |c: char| c.is_alphanumeric() || "_./:@+,=~^-".contains(c);
        match arg.exact() {
            _ if !arg.dashless => Self::Text,
            Some(text) if text.chars().all(|c| c.is_ascii_digit()) => Self::Number,
            Some(text) if text.chars().all(in_token) => Self::Token,
            _ => Self::Operand,
        }
    }
}

/// The variables of one text. A use relies on the assignments seen so far; as a loop can bring a
/// later one round again, [`Variables::held`] checks each reliance against them all at the end.
#[derive(Default)]
pub(crate) struct Variables {
    assigned: BTreeMap<String, Class>,
    relied_on: Vec<(String, Class)>,
    /// Those that have only been given paths in the temp folder.
    temporary: BTreeSet<String>,
}

impl Variables {
    pub(crate) fn assign(&mut self, name: &str, class: Class) {
        let known = self.assigned.entry(name.to_owned()).or_insert(class);
        *known = class.or(*known);
        self.temporary.remove(name);
    }

    pub(crate) fn assign_temporary(&mut self, name: &str) {
        let only = self.is_temporary(name) || !self.assigned.contains_key(name);
        self.assign(name, Class::Text);
        self.temporary.extend(only.then(|| name.to_owned()));
    }

    pub(crate) fn is_temporary(&self, name: &str) -> bool {
        self.temporary.contains(name)
    }

    /// True if its value is the one that the shell started with.
    pub(crate) fn is_inherited(&self, name: &str) -> bool {
        is_name(name) && !listed("_ REPLY MAPFILE PWD", name) && !self.assigned.contains_key(name)
    }

    pub(crate) fn class(&self, name: &str) -> Class {
        match name {
            "#" | "?" | "$" | "!" | "RANDOM" | "SECONDS" | "LINENO" | "UID" | "EUID" => {
                Class::Number
            }
            "HOME" | "PWD" => Class::Operand,
            // These get values other than by assignment.
            "REPLY" | "MAPFILE" => Class::Text,
            _ if harmless_in_environment(name, &Arg::anything()) => Class::Text,
            _ => self.assigned.get(name).copied().unwrap_or(Class::Text),
        }
    }

    /// True if the variable is at least of this class, which the caller may then rely on.
    pub(crate) fn is(&mut self, name: &str, class: Class) -> bool {
        let holds = self.class(name).within(class);
        if holds {
            self.relied_on.push((name.to_owned(), class));
        }
        holds
    }

    /// As [`Variables::is`] for a number. A counter such as `i` may be first set by the arithmetic.
    pub(crate) fn is_counter(&mut self, name: &str) -> bool {
        if name.starts_with(|c: char| c.is_ascii_lowercase()) && harmless_in_shell(name) {
            self.assign(name, Class::Number);
        }
        self.is(name, Class::Signed)
    }

    pub(crate) fn held(&self) -> bool {
        self.relied_on.iter().all(|(name, class)| self.class(name).within(*class))
    }
}
