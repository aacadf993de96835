//! Splits arguments into options and operands, as getopt and git do.

use std::slice::from_ref;

use crate::arg::{Arg, Shape, listed};

pub(crate) struct Flag {
    /// With its dashes. Each letter of `-abc` is a flag of its own.
    pub(crate) name: String,
    pub(crate) value: Option<Arg>,
}

#[derive(Default)]
pub(crate) struct Options<'a> {
    pub(crate) flags: Vec<Flag>,
    pub(crate) operands: Vec<&'a Arg>,
    /// How many operands came before `--`, if it was given.
    pub(crate) separator: Option<usize>,
    /// A computed word may hold options that are not in `flags`.
    pub(crate) unsure: bool,
}

impl<'a> Options<'a> {
    /// Options may come anywhere before `--`. Those in `valued` take a value; one written `-x?`
    /// takes a value only if it is attached.
    pub(crate) fn parse(args: &'a [Arg], valued: &str) -> Self {
        let mut options = Self::default();
        let mut rest = args;
        loop {
            rest = options.take_flags(rest, valued);
            if options.separator.is_some() {
                options.operands.extend(rest);
                return options;
            }
            let Some((operand, after)) = rest.split_first() else { return options };
            options.unsure |= operand.is_unsure();
            options.operands.push(operand);
            rest = after;
        }
    }

    /// The options before the first operand, and the arguments from there on.
    pub(crate) fn leading(args: &'a [Arg], valued: &str) -> (Self, &'a [Arg]) {
        let mut options = Self::default();
        let rest = options.take_flags(args, valued);
        (options, rest)
    }

    fn take_flags(&mut self, mut args: &'a [Arg], valued: &str) -> &'a [Arg] {
        while let Some((arg, rest)) = args.split_first() {
            if !arg.prefix().starts_with('-') || arg.is("-") {
                break;
            }
            args = rest;
            if arg.is("--") {
                self.separator = Some(self.operands.len());
                break;
            }
            self.unsure |= arg.shape == Shape::Any;
            if let Some(name) = self.take_word(arg, valued) {
                let value = args.split_off_first();
                self.unsure |= value.is_some_and(|value| !value.is_single());
                self.flags.push(Flag { name, value: value.cloned() });
            }
        }
        args
    }

    /// Takes the flags in one word, but returns one whose value is the next word.
    fn take_word(&mut self, arg: &Arg, valued: &str) -> Option<String> {
        let (text, exact) = (arg.prefix(), arg.shape == Shape::Exact);
        if text.starts_with("--") {
            match text.split_once('=') {
                Some((name, _)) => self.push(name, Some(arg.after(name.len() + 1))),
                None if !exact => self.unsure = true,
                None if listed(valued, text) => return Some(text.to_owned()),
                None => self.push(text, None),
            }
            return None;
        }
        for (at, letter) in text.char_indices().skip(1) {
            let (name, end) = (format!("-{letter}"), at + letter.len_utf8());
            let takes_value = listed(valued, &name);
            if takes_value && exact && end == text.len() {
                return Some(name);
            }
            if takes_value || valued.contains('?') && listed(valued, &format!("{name}?")) {
                // An empty computed value would make the flag take the next word instead.
                self.unsure |= !exact && end == text.len();
                self.push(&name, Some(arg.after(end)));
                return None;
            }
            self.push(&name, None);
        }
        self.unsure |= !exact;
        None
    }

    fn push(&mut self, name: &str, value: Option<Arg>) {
        self.flags.push(Flag { name: name.to_owned(), value });
    }

    /// True if one of `names` is given in full.
    pub(crate) fn has(&self, names: &str) -> bool {
        self.flags.iter().any(|flag| listed(names, &flag.name))
    }

    /// True if one of `names` is given, even abbreviated.
    pub(crate) fn has_any_form(&self, names: &str) -> bool {
        self.flags
            .iter()
            .any(|flag| names.split_ascii_whitespace().any(|name| name.starts_with(&flag.name)))
    }

    /// True if provably none of `names` is given.
    pub(crate) fn lacks(&self, names: &str) -> bool {
        // An option that is not known to take a value may still have taken the `--` as one.
        let after = self.separator.map_or(&[][..], |at| &self.operands[at..]);
        let names_one = |arg: &&Arg| Options::leading(from_ref(*arg), "").0.has_any_form(names);
        let hidden = self.flags.last().is_some_and(|flag| flag.value.is_none())
            && after.iter().any(names_one);
        !self.unsure && !hidden && !self.has_any_form(names)
    }

    /// True if provably no flag is given but those in one of the `sets`.
    pub(crate) fn only(&self, sets: &[&str]) -> bool {
        let allowed = |name: &str| {
            let mut names = sets.iter().flat_map(|set| set.split_ascii_whitespace());
            names.any(|allowed| allowed.trim_end_matches('?') == name)
        };
        !self.unsure && self.flags.iter().all(|flag| allowed(&flag.name))
    }

    pub(crate) fn values<'s>(&'s self, names: &'s str) -> impl Iterator<Item = &'s Arg> {
        self.flags
            .iter()
            .filter(|flag| listed(names, &flag.name))
            .filter_map(|flag| flag.value.as_ref())
    }

    /// True if there are provably no more than `count` operands.
    pub(crate) fn at_most(&self, count: usize) -> bool {
        self.operands.len() <= count && self.operands.iter().all(|operand| operand.is_single())
    }
}
