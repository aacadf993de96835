//! Follows the syntax tree to the commands that would run, tracking the folder and the variables.

mod builtins;
mod expand;
mod origin;
mod run;

use std::collections::BTreeSet;

use crate::arg::{Arg, Origin, TEMP};
use crate::limits::{Budget, MAX_BYTES, MAX_COMMANDS, Problem, Result};
use crate::reading::{self, Command, GitEffect};
use crate::syntax::{
    self, Chain, Descriptor, Expansion, List, Node, Piece, Pipeline, Redirect, Stage, Target, Word,
};
use crate::variables::{Class, Variables};

/// The commands in `text`, and the reason if some of it could not be read.
pub(crate) fn commands(text: &str) -> (Vec<Command>, Option<Problem>) {
    if text.len() > MAX_BYTES {
        return (Vec::new(), Some(Problem::TooLong));
    }
    if text.contains('\0') {
        return (Vec::new(), Some(Problem::Nul));
    }
    let budget = Budget::for_text(text);
    let mut walk = Walk {
        budget: &budget,
        commands: Vec::new(),
        problem: None,
        dir: Some(String::new()),
        moves: 0,
        plain: true,
        bash: true,
        variables: Variables::default(),
        functions: BTreeSet::new(),
        aliases: BTreeSet::new(),
    };
    let outcome = syntax::parse(text, &budget).and_then(|script| walk.list(&script.list));
    if !walk.variables.held() {
        walk.unproven();
    }
    for command in &mut walk.commands {
        command.in_temp = command.dir.take_if(|dir| dir.starts_with(TEMP)).is_some();
    }
    (walk.commands, outcome.err().or(walk.problem))
}

struct Walk<'a> {
    budget: &'a Budget,
    commands: Vec<Command>,
    /// Why an inner script could not be parsed, which does not stop the outer one.
    problem: Option<Problem>,
    dir: reading::Word,
    /// How often this shell has changed folder. It tells of a `cd` even while `dir` is unknown.
    moves: usize,
    /// False once a variable, a wrapper or the like may change what a command does.
    plain: bool,
    /// The shell at this point surely has bash's syntax.
    bash: bool,
    variables: Variables,
    functions: BTreeSet<String>,
    aliases: BTreeSet<String>,
}

/// What the redirections of one command come to.
#[derive(Default)]
struct Streams {
    writes: bool,
    /// The files that are written, other than computed ones in the temp folder.
    files: Vec<reading::Word>,
    /// The text of a heredoc or here-string on standard input.
    input: Option<Arg>,
}

impl Walk<'_> {
    fn list(&mut self, list: &List) -> Result<()> {
        let _level = self.budget.descend()?;
        for chain in list {
            if chain.background {
                self.apart(|walk| walk.chain(chain))?;
            } else {
                self.chain(chain)?;
            }
        }
        Ok(())
    }

    /// Walks what runs in another process, and so changes nothing in this shell.
    fn apart(&mut self, walk: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let before = (self.dir.clone(), self.moves, self.plain, self.bash);
        walk(self)?;
        (self.dir, self.moves, self.plain, self.bash) = before;
        Ok(())
    }

    fn move_to(&mut self, dir: reading::Word) {
        self.dir = dir;
        self.moves += 1;
    }

    fn forget_dir_unless(&mut self, dir: &reading::Word) {
        if self.dir != *dir {
            self.dir = None;
        }
    }

    /// A `cd` that surely runs is taken to succeed. After a `||` it may have failed.
    fn chain(&mut self, chain: &Chain) -> Result<()> {
        let Some((first, rest)) = chain.pipelines.split_first() else { return Ok(()) };
        let start = self.dir.clone();
        self.pipeline(first)?;
        let (certain, mut moved) = (self.dir.clone(), false);
        for pipeline in rest {
            if pipeline.after_or && (moved || certain != start) {
                self.dir = None;
            }
            let moves = self.moves;
            self.pipeline(pipeline)?;
            moved |= self.moves != moves;
        }
        self.dir = certain.filter(|_| !moved);
        Ok(())
    }

    fn pipeline(&mut self, pipeline: &Pipeline) -> Result<()> {
        let Some((last, others)) = pipeline.stages.split_last() else { return Ok(()) };
        for stage in others {
            self.apart(|walk| walk.stage(stage))?;
        }
        let before = self.dir.clone();
        self.stage(last)?;
        // Zsh runs the last stage in this shell, and bash does not.
        if pipeline.negated || !others.is_empty() {
            self.forget_dir_unless(&before);
        }
        Ok(())
    }

    fn stage(&mut self, stage: &Stage) -> Result<()> {
        if self.commands.len() > MAX_COMMANDS {
            return Err(Problem::TooMany);
        }
        let streams = self.streams(&stage.redirects)?;
        if streams.writes && !matches!(stage.node, Node::Simple(_)) {
            self.unproven();
        }
        self.node(&stage.node, &streams)?;
        if let Some(last) = self.commands.last_mut() {
            last.redirects.extend(streams.files);
        }
        Ok(())
    }

    fn node(&mut self, node: &Node, streams: &Streams) -> Result<()> {
        match node {
            Node::Simple(words) => self.simple(words, streams),
            Node::Group(list) => self.list(list),
            Node::Subshell(list) => self.apart(|walk| walk.list(list)),
            Node::Branches(words, lists) => {
                self.expand_all(words)?;
                self.perhaps(lists)
            }
            Node::Loop(variable, lists) => self.repeat(variable.as_ref(), lists),
            Node::Test(words) => self.test(words),
            Node::Arithmetic(expression) => self.arithmetic(expression),
            Node::Function(name, body) => {
                self.unproven();
                self.functions.insert(name.clone());
                self.apart(|walk| {
                    walk.dir = None;
                    walk.stage(body)
                })
            }
            Node::Coprocess(body) => {
                self.unproven();
                self.apart(|walk| walk.stage(body))
            }
        }
    }

    /// Walks lists that may or may not run.
    fn perhaps(&mut self, lists: &[List]) -> Result<()> {
        let before = self.dir.clone();
        for list in lists {
            self.list(list)?;
            self.forget_dir_unless(&before);
        }
        Ok(())
    }

    fn repeat(&mut self, variable: Option<&(String, Vec<Word>)>, lists: &[List]) -> Result<()> {
        if let Some((name, values)) = variable {
            self.expand_all(values)?;
            let class = values.iter().map(|value| self.class_of(value, true)).reduce(Class::or);
            self.assign(name, class.unwrap_or(Class::Text));
        }
        let (before, first) = (self.dir.clone(), self.commands.len());
        self.perhaps(lists)?;
        // What one round changes, the next starts from.
        for command in &mut self.commands[first..] {
            command.plain &= self.plain;
            command.read_only &= self.plain;
            if self.dir != before {
                command.dir = None;
            }
        }
        Ok(())
    }

    fn streams(&mut self, redirects: &[Redirect]) -> Result<Streams> {
        let mut streams = Streams::default();
        for Redirect { descriptor, target } in redirects {
            // Writing to `/dev/stdout` reopens whatever is there, so that must never be a file that
            // the text opened for reading.
            let is_output = *descriptor == Descriptor::Output;
            let mut here = None;
            let harmless = match target {
                Target::Read(word) => self.expand(word).map(|_| !is_output)?,
                Target::Write(word) => {
                    let file = self.expand(word)?;
                    let is_stream =
                        matches!(word.0[..], [Piece::Expansion { of: Expansion::Pipe(_), .. }])
                            || file.is_one_of("/dev/null /dev/stdout /dev/stderr");
                    if !is_stream && !matches!(file.origin, Origin::Temp(_)) {
                        streams.files.push(file.word());
                    }
                    is_stream
                }
                Target::Duplicate(word) => match self.expand(word)?.exact() {
                    Some("1" | "2" | "-" | "/dev/null") => true,
                    Some(number) if number.parse::<u8>().is_ok() => !is_output,
                    file => {
                        streams.files.push(file.map(str::to_owned));
                        false
                    }
                },
                Target::Here(body) => {
                    here = body.get().map(|body| self.expand(body)).transpose()?;
                    true
                }
            };
            streams.writes |= !harmless || *descriptor == Descriptor::Unusual;
            if *descriptor == Descriptor::Input {
                streams.input = here;
            }
        }
        Ok(streams)
    }

    /// Records something other than a program that may write, or change what later commands run.
    fn unproven(&mut self) {
        self.record_opaque(&[], GitEffect::None);
    }

    fn unreadable(&mut self, args: &[Arg], problem: Problem) {
        self.record_opaque(args, GitEffect::Unknown);
        self.problem.get_or_insert(problem);
    }

    /// The command with these words, as it would run here, before anything is proven of it.
    fn command(&self, args: &[Arg]) -> Command {
        let words = args.iter().map(Arg::word).collect();
        Command { words, dir: self.dir.clone(), plain: self.plain, ..Command::default() }
    }

    fn record_opaque(&mut self, args: &[Arg], git: GitEffect) {
        let command = Command { git, plain: false, ..self.command(args) };
        if !args.is_empty() || self.commands.last() != Some(&command) {
            self.commands.push(command);
        }
    }
}
