//! Simple commands: sees through wrappers and scripts to the programs that run.

use super::{Streams, Walk};
use crate::arg::{Arg, Shape, moved};
use crate::git;
use crate::limits::{Problem, Result};
use crate::programs::{self, Launch, Program, Runs};
use crate::reading::{Command, GitEffect};
use crate::syntax::{self, Piece, Word, is_name, is_name_char};
use crate::variables::{Class, harmless_in_environment, harmless_in_shell, names_temp_folder};

impl Walk<'_> {
    pub(super) fn simple(&mut self, words: &[Word], streams: &Streams) -> Result<()> {
        let count = words.iter().take_while(|word| assigned_name(word).is_some()).count();
        let (assignments, words) = words.split_at(count);
        let args = self.expand_all(words)?;
        let mut plain = !streams.writes;
        for word in assignments {
            let arg = self.expand(word)?;
            let name = assigned_name(word).unwrap_or_default();
            let class = self.assigned_class(word, name);
            if arg
                .assignment()
                .is_some_and(|(to, value)| to == name && harmless_in_environment(name, &value))
                || name == "IFS" && args.first().is_some_and(|program| program.is("read"))
            {
                self.variables.assign(name, class);
            } else if args.is_empty() && self.assigns_temp_path(word, name) {
                self.variables.assign_temporary(name);
            } else if args.is_empty() {
                self.assign(name, class);
            } else {
                plain = false;
            }
        }
        if args.is_empty() {
            if streams.writes {
                self.unproven();
            }
            return Ok(());
        }
        if plain {
            return self.run(&args, streams);
        }
        let was_plain = std::mem::replace(&mut self.plain, false);
        let recorded = self.commands.len();
        self.run(&args, streams)?;
        if self.commands.len() == recorded {
            self.record_opaque(&args, GitEffect::None);
        }
        self.plain = was_plain;
        Ok(())
    }

    /// True if the word gives a path in the temp folder to a variable that may harmlessly hold one.
    fn assigns_temp_path(&mut self, word: &Word, name: &str) -> bool {
        let Some((Piece::Bare(first), value)) = word.0.split_first() else { return false };
        first.strip_prefix(name) == Some("=")
            && (harmless_in_shell(name) || names_temp_folder(name))
            && self.temp_path(value).is_some()
    }

    fn assigned_class(&mut self, word: &Word, name: &str) -> Class {
        let Some((Piece::Bare(first), rest)) = word.0.split_first() else { return Class::Text };
        match first.strip_prefix(name).and_then(|text| text.strip_prefix('=')) {
            // An `=` in an element's subscript starts no value.
            _ if !is_name(name) => Class::Text,
            Some("") if let Some(class) = self.class_of_value(rest) => class,
            Some("") if matches!(rest.first(), Some(Piece::Expansion { .. })) => Class::Text,
            Some(_) => Class::of(&self.value(word).after(name.len() + 1)),
            None => Class::Text,
        }
    }

    /// Records what running these arguments as a command comes to.
    fn run(&mut self, args: &[Arg], streams: &Streams) -> Result<()> {
        let recorded = self.commands.len();
        let outcome = self.run_program(args, streams);
        let program = args.first().and_then(Program::named);
        if program.is_some_and(|it| matches!(it.name, "sudo" | "doas" | "pkexec")) {
            self.commands.iter_mut().skip(recorded).for_each(|command| command.privileged = true);
        }
        outcome
    }

    fn run_program(&mut self, args: &[Arg], streams: &Streams) -> Result<()> {
        let _level = self.budget.descend()?;
        self.budget.scan(size(args))?;
        self.budget.use_words(args.len())?;
        let Some((first, rest)) = args.split_first() else { return Ok(()) };
        let Some(program) = Program::named(first).filter(|_| !self.aliases.contains(&first.text))
        else {
            self.record_opaque(args, GitEffect::Unknown);
            self.move_to(None);
            return Ok(());
        };
        if self.functions.contains(&first.text) {
            self.plain = false;
            self.move_to(None);
        }
        if let Some((command, launch)) = git::read(&program, rest, || self.command(args)) {
            self.commands.push(command);
            return launch.map_or(Ok(()), |launch| self.launch(args, launch, streams));
        }
        if let Some(mut launch) = programs::launch(&program, rest) {
            launch.plain &= program.trusted;
            return self.launch(args, launch, streams);
        }
        if program.name == "find" {
            let (read_only, launches) = programs::find(rest);
            self.record(args, program.trusted && read_only);
            return launches.into_iter().try_for_each(|launch| self.launch(args, launch, streams));
        }
        match self.builtin(&first.text, rest)? {
            Some(true) => self.record(args, true),
            Some(false) => {
                self.record_opaque(args, GitEffect::None);
                self.plain = false;
            }
            None => self.record(args, program.trusted && programs::only_reads(program.name, rest)),
        }
        self.change_folder(&first.text, rest);
        Ok(())
    }

    fn record(&mut self, args: &[Arg], read_only: bool) {
        self.commands.push(Command { read_only: read_only && self.plain, ..self.command(args) });
    }

    /// Follows the wrapper in `args` to what it starts.
    fn launch(&mut self, args: &[Arg], launch: Launch, streams: &Streams) -> Result<()> {
        self.budget.scan(size(args))?;
        let in_this_shell = launch.in_this_shell;
        let follow = |walk: &mut Self| {
            walk.plain &= launch.plain;
            if let Some(to) = &launch.dir {
                walk.dir = moved(&walk.dir, to, false);
            }
            let recorded = walk.commands.len();
            match &launch.runs {
                Runs::Command(inner) => walk.run(inner, streams)?,
                Runs::Script { text, bash } => walk.script(args, text, *bash)?,
                Runs::Input => match &streams.input {
                    // A command in the script can read the rest of it, so that the shell resumes
                    // in the middle of a line.
                    Some(text) => {
                        walk.record_opaque(args, GitEffect::None);
                        walk.script(args, text, true)?;
                    }
                    None => walk.record_opaque(args, GitEffect::Unknown),
                },
                Runs::File => walk.record_opaque(args, GitEffect::None),
                Runs::Unknown => walk.record_opaque(args, GitEffect::Unknown),
            }
            if walk.commands.len() == recorded {
                walk.record(args, true);
            }
            Ok(())
        };
        if in_this_shell { follow(self) } else { self.apart(follow) }
    }

    /// Reads a script that the command in `args` runs. One that is partly computed proves nothing,
    /// but what it does show still counts.
    pub(super) fn script(&mut self, args: &[Arg], text: &Arg, bash: bool) -> Result<()> {
        if text.shape != Shape::Exact {
            let shown = text.shape <= Shape::Filled;
            self.record_opaque(args, if shown { GitEffect::None } else { GitEffect::Unknown });
            self.plain = false;
        }
        match syntax::parse(&text.text, self.budget) {
            Ok(script) => {
                self.bash &= bash;
                self.plain &= self.bash || !script.needs_bash;
                self.list(&script.list)
            }
            Err(problem @ Problem::Syntax { .. }) => {
                self.unreadable(args, problem);
                Ok(())
            }
            Err(limit) => Err(limit),
        }
    }
}

/// What it costs to copy the arguments, which is much less than parsing them.
fn size(args: &[Arg]) -> usize {
    args.iter().map(|arg| arg.text.len() / 8 + 1).sum()
}

/// The variable that a word assigns. An array element keeps its `[`, and so is no harmless name.
fn assigned_name(word: &Word) -> Option<&str> {
    let Some(Piece::Bare(first)) = word.0.first() else { return None };
    let (name, rest) = first.split_at(first.find(|c| !is_name_char(c))?);
    let closes = |piece: &Piece| matches!(piece, Piece::Bare(text) if text.contains("]=") || text.contains("]+="));
    if !is_name(name) {
        None
    } else if rest.starts_with('[') && word.0.iter().any(closes) {
        Some(&first[..=name.len()])
    } else {
        (rest.starts_with('=') || rest.starts_with("+=")).then_some(name)
    }
}
