//! What programs other than git do with their arguments.

mod find;
mod readers;
mod scripts;
mod shells;
mod wrappers;

pub(crate) use find::find;
pub(crate) use readers::only_reads;
pub(crate) use shells::is_harmless_shell_option;

use crate::arg::{Arg, Shape, listed};

pub(crate) struct Program<'a> {
    /// The last part of its path.
    pub(crate) name: &'a str,
    /// It is found on `PATH` or in a system folder, and so is what its name says.
    pub(crate) trusted: bool,
}

impl<'a> Program<'a> {
    /// `None` if the name is computed.
    pub(crate) fn named(arg: &'a Arg) -> Option<Self> {
        const SYSTEM: &str = "/bin /sbin /usr/bin /usr/sbin /usr/local/bin /opt/homebrew/bin";
        let path = (arg.shape <= Shape::Home).then_some(arg.text.as_str())?;
        Some(match path.rsplit_once('/') {
            Some((folder, name)) => Self { name, trusted: listed(SYSTEM, folder) },
            None => Self { name: path, trusted: true },
        })
    }
}

/// How one program starts another.
pub(crate) struct Launch {
    pub(crate) runs: Runs,
    /// The folder that it moves to first.
    pub(crate) dir: Option<Arg>,
    /// It writes nothing itself, and leaves the command to mean what it says.
    pub(crate) plain: bool,
    pub(crate) in_this_shell: bool,
}

pub(crate) enum Runs {
    Command(Vec<Arg>),
    /// Shell text, for a shell that surely has bash's syntax or else for `sh`.
    Script {
        text: Arg,
        bash: bool,
    },
    /// The script on standard input.
    Input,
    /// A script in a file, which like any program shows nothing.
    File,
    Unknown,
}

impl Launch {
    pub(crate) fn new(runs: Runs, plain: bool) -> Self {
        Self { runs, dir: None, plain, in_this_shell: false }
    }

    /// The same, in a folder that the text does not tell.
    pub(crate) fn elsewhere(self) -> Self {
        Self { dir: Some(Arg::anything()), ..self }
    }
}

/// What the program starts, if it is a wrapper or a shell that was given something to run.
pub(crate) fn launch(program: &Program<'_>, args: &[Arg]) -> Option<Launch> {
    shells::launch(program.name, args).or_else(|| wrappers::launch(program.name, args))
}
