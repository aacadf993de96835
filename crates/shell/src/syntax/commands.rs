//! Lists, pipelines, and simple and compound commands.

use super::cursor::{Parser, ends_word};
use super::{Chain, List, Node, Pipeline, Stage, Word, is_name_char};
use crate::limits::Result;

/// The reserved words that begin a compound command, and those that end a list.
const OPENERS: &[&str] = &["{", "if", "while", "until", "for", "select", "case", "[["];
const CLOSERS: &[&str] = &["then", "elif", "else", "fi", "do", "done", "esac", "}"];

impl Parser<'_> {
    pub(super) fn script(&mut self) -> Result<List> {
        let list = self.list()?;
        if self.peek().is_some() { Err(self.error("a command")) } else { Ok(list) }
    }

    /// Commands up to whatever closes them, which is left for the caller.
    pub(super) fn list(&mut self) -> Result<List> {
        let _level = self.budget.descend()?;
        let mut list = Vec::new();
        loop {
            self.skip_lines()?;
            if matches!(self.peek(), None | Some(')' | ';')) || self.sees_keyword(CLOSERS) {
                return Ok(list);
            }
            let (pipelines, background) = (self.chain()?, self.eat("&"));
            let ends_case_arm = self.sees(";;") || self.sees(";&");
            let separated = background || self.sees("\n") || !ends_case_arm && self.eat(";");
            list.push(Chain { pipelines, background });
            if !separated {
                return Ok(list);
            }
        }
    }

    /// A list that must not be empty.
    fn body(&mut self) -> Result<List> {
        let list = self.list()?;
        if list.is_empty() { Err(self.error("a command")) } else { Ok(list) }
    }

    fn body_until(&mut self, keyword: &'static str) -> Result<List> {
        let list = self.body()?;
        self.expect_keyword(keyword)?;
        Ok(list)
    }

    fn chain(&mut self) -> Result<Vec<Pipeline>> {
        let (mut pipelines, mut after_or) = (vec![self.pipeline(false)?], false);
        while let Some(link) = ["&&", "||"].into_iter().find(|link| self.eat(link)) {
            after_or |= link == "||";
            self.skip_lines()?;
            pipelines.push(self.pipeline(after_or)?);
        }
        Ok(pipelines)
    }

    fn pipeline(&mut self, after_or: bool) -> Result<Pipeline> {
        let mut negated = false;
        while self.sees_keyword(&["!", "time"]) {
            if self.eat_keyword("!") {
                negated = true;
            } else if !self.attempt(Self::time_keyword) {
                break;
            }
        }
        let (mut start, mut spans) = (self.at, Vec::new());
        let mut stages = vec![self.stage()?];
        let mut end = self.before_comment();
        while !self.sees("||") && (self.eat("|&") || self.eat("|")) {
            spans.push(start..end);
            self.skip_lines()?;
            start = self.at;
            stages.push(self.stage()?);
            end = self.before_comment();
        }
        if !spans.is_empty() && !self.in_substitution {
            spans.push(start..end);
            self.pipes.push(spans);
        }
        Ok(Pipeline { after_or, negated, stages })
    }

    /// With options other than `-p`, or with no command, `time` is left to be read as a program.
    fn time_keyword(&mut self) -> bool {
        if !self.eat_keyword("time") {
            return false;
        }
        self.eat_keyword("-p");
        self.skip_blanks();
        !matches!(self.peek(), None | Some('-' | '\n' | ';' | ')' | '&'))
    }

    fn stage(&mut self) -> Result<Stage> {
        self.budget.count_command()?;
        if self.sees_keyword(CLOSERS) || self.sees_keyword(&["!", "in", "]]"]) {
            return Err(self.error("a command"));
        }
        let Some(node) = self.compound()? else { return self.simple() };
        let mut redirects = Vec::new();
        while let Some(redirect) = self.redirect()? {
            redirects.push(redirect);
        }
        Ok(Stage { node, redirects })
    }

    fn compound(&mut self) -> Result<Option<Node>> {
        let node = if let Some(expression) = self.double_parentheses()? {
            self.needs_bash = true;
            Node::Arithmetic(expression)
        } else if self.eat("(") {
            let list = self.body()?;
            self.expect(")", "`)`")?;
            Node::Subshell(list)
        } else if self.eat_keyword("{") {
            Node::Group(self.body_until("`}`")?)
        } else if self.eat_keyword("if") {
            self.conditional()?
        } else if self.eat_keyword("while") || self.eat_keyword("until") {
            Node::Loop(None, vec![self.body_until("`do`")?, self.body_until("`done`")?])
        } else if self.eat_keyword("for") || self.eat_keyword("select") {
            self.for_loop()?
        } else if self.eat_keyword("case") {
            self.case()?
        } else if self.eat_keyword("[[") {
            self.test()?
        } else if self.eat_keyword("function") {
            let name = self.required_word()?;
            self.attempt(Self::empty_parentheses);
            self.function(&name)?
        } else if self.eat_keyword("coproc") {
            self.coprocess()?
        } else {
            return Ok(None);
        };
        Ok(Some(node))
    }

    fn simple(&mut self) -> Result<Stage> {
        let (mut words, mut redirects) = (Vec::new(), Vec::new());
        loop {
            if let Some(redirect) = self.redirect()? {
                redirects.push(redirect);
            } else if let Some(word) = self.word()? {
                words.push(word);
            } else {
                break;
            }
        }
        if words.is_empty() && redirects.is_empty() {
            return Err(self.error("a command"));
        }
        let node = match words.as_slice() {
            [name] if redirects.is_empty() && self.attempt(Self::empty_parentheses) => {
                self.function(name)?
            }
            _ => Node::Simple(words),
        };
        Ok(Stage { node, redirects })
    }

    fn empty_parentheses(&mut self) -> bool {
        self.eat_after_blanks("(") && self.eat_after_blanks(")")
    }

    fn sees_compound(&mut self) -> bool {
        self.sees_keyword(OPENERS) || self.sees("(")
    }

    fn function(&mut self, name: &Word) -> Result<Node> {
        let name = name.bare().ok_or_else(|| self.error("a plain function name"))?;
        self.skip_lines()?;
        if !self.sees_compound() {
            return Err(self.error("a function body"));
        }
        Ok(Node::Function(name.to_owned(), Box::new(self.stage()?)))
    }

    fn coprocess(&mut self) -> Result<Node> {
        let _level = self.budget.descend()?;
        if !self.sees_compound() {
            self.attempt(|parser| {
                !parser.take_while(is_name_char).is_empty() && parser.sees_compound()
            });
        }
        Ok(Node::Coprocess(Box::new(self.stage()?)))
    }

    fn conditional(&mut self) -> Result<Node> {
        let mut lists = vec![self.body_until("`then`")?, self.body()?];
        while self.eat_keyword("elif") {
            lists.extend([self.body_until("`then`")?, self.body()?]);
        }
        if self.eat_keyword("else") {
            lists.push(self.body()?);
        }
        self.expect_keyword("`fi`")?;
        Ok(Node::Branches(Vec::new(), lists))
    }

    fn for_loop(&mut self) -> Result<Node> {
        self.skip_blanks();
        if let Some(header) = self.double_parentheses()? {
            let stages = vec![Stage { node: Node::Arithmetic(header), redirects: Vec::new() }];
            let pipelines = vec![Pipeline { after_or: false, negated: false, stages }];
            let header = vec![Chain { pipelines, background: false }];
            return Ok(Node::Loop(None, vec![header, self.loop_body()?]));
        }
        let name = self.take_while(is_name_char);
        if name.is_empty() || !self.peek().is_some_and(ends_word) {
            return Err(self.error("a variable name"));
        }
        self.skip_lines()?;
        let mut values = Vec::new();
        if self.eat_keyword("in") {
            while let Some(word) = self.word()? {
                values.push(word);
            }
        }
        Ok(Node::Loop(Some((name, values)), vec![self.loop_body()?]))
    }

    fn loop_body(&mut self) -> Result<List> {
        self.eat_after_blanks(";");
        self.skip_lines()?;
        if self.eat_keyword("{") {
            return self.body_until("`}`");
        }
        self.expect_keyword("`do`")?;
        self.body_until("`done`")
    }

    fn case(&mut self) -> Result<Node> {
        let (mut words, mut lists) = (vec![self.required_word()?], Vec::new());
        self.skip_lines()?;
        self.expect_keyword("`in`")?;
        loop {
            self.skip_lines()?;
            if self.eat_keyword("esac") {
                return Ok(Node::Branches(words, lists));
            }
            self.eat("(");
            words.push(self.required_word()?);
            while self.eat_after_blanks("|") {
                words.push(self.required_word()?);
            }
            self.expect(")", "`)`")?;
            lists.push(self.list()?);
            if !(self.eat(";;&") || self.eat(";;") || self.eat(";&")) {
                break;
            }
        }
        self.expect_keyword("`esac`")?;
        Ok(Node::Branches(words, lists))
    }

    fn test(&mut self) -> Result<Node> {
        self.needs_bash = true;
        let mut words: Vec<Word> = Vec::new();
        loop {
            self.skip_lines()?;
            if self.eat_keyword("]]") {
                return Ok(Node::Test(words));
            }
            if words.last().and_then(Word::bare) == Some("=~") {
                words.push(self.regex()?);
            } else if let Some(word) = self.word()? {
                words.push(word);
            } else if !["&&", "||", "(", ")", "<", ">"].iter().any(|operator| self.eat(operator)) {
                return Err(self.error("`]]`"));
            }
        }
    }
}
