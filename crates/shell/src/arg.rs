//! An argument, as far as the text tells it.

use crate::reading::Word;

/// Stands for a computed part, so that a partly computed script can still be read.
pub(crate) const HOLE: &str = "${_}";

#[derive(Debug, Clone)]
pub(crate) struct Arg {
    /// The value, with a [`HOLE`] for each computed part.
    pub(crate) text: String,
    /// How many bytes of `text` surely begin the value.
    pub(crate) known: usize,
    pub(crate) shape: Shape,
    /// No word that it becomes begins with a dash.
    pub(crate) dashless: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Shape {
    Exact,
    /// A path that is exact but for its leading `~`.
    Home,
    /// One word, into which `find` or `xargs` puts a name.
    Filled,
    /// One computed word.
    One,
    /// Any number of words that begin alike, as from a glob.
    Many,
    /// Any number of any words.
    Any,
}

impl Arg {
    pub(crate) fn literal(text: &str) -> Self {
        let dashless = !text.starts_with('-');
        Self { text: text.to_owned(), known: text.len(), shape: Shape::Exact, dashless }
    }

    pub(crate) fn anything() -> Self {
        Self { text: HOLE.to_owned(), known: 0, shape: Shape::Any, dashless: false }
    }

    pub(crate) fn exact(&self) -> Option<&str> {
        (self.shape == Shape::Exact).then_some(&self.text)
    }

    pub(crate) fn is(&self, text: &str) -> bool {
        self.exact() == Some(text)
    }

    pub(crate) fn is_single(&self) -> bool {
        self.shape <= Shape::One
    }

    /// True if it is computed, and may turn out to be an option.
    pub(crate) fn is_unsure(&self) -> bool {
        self.shape != Shape::Exact && !self.dashless
    }

    pub(crate) fn prefix(&self) -> &str {
        &self.text[..self.known]
    }

    pub(crate) fn word(&self) -> Word {
        self.exact().map(str::to_owned)
    }

    /// What follows the first `bytes` of the known prefix.
    pub(crate) fn after(&self, bytes: usize) -> Self {
        let (text, known) = (self.text[bytes..].to_owned(), self.known - bytes);
        let dashless = self.shape != Shape::Any && known > 0 && !text.starts_with('-');
        Self { text, known, shape: self.shape, dashless }
    }

    /// The argument once a name has replaced each `marker`, such as `{}`.
    pub(crate) fn filled(&self, marker: &str, shape: Shape, names_are_dashless: bool) -> Self {
        let Some(at) = self.text.find(marker) else { return self.clone() };
        Self {
            text: self.text.replace(marker, HOLE),
            known: self.known.min(at),
            shape: self.shape.max(shape),
            dashless: if at == 0 {
                names_are_dashless && self.shape != Shape::Any
            } else {
                self.dashless
            },
        }
    }
}

/// The arguments as one script, as `eval` joins them.
pub(crate) fn joined(args: &[Arg]) -> Arg {
    let text = args.iter().map(|arg| arg.text.as_str()).collect::<Vec<_>>().join(" ");
    let shape = args.iter().map(|arg| arg.shape).max().unwrap_or(Shape::Exact);
    Arg { text, known: 0, shape, dashless: false }
}

/// Where a command runs after moving from `dir` to `to`. A shell's `cd` takes `..` off the path as
/// written (`logical`); everything else leaves it to the file system.
pub(crate) fn moved(dir: &Word, to: &Arg, logical: bool) -> Word {
    const PATH_MAX: usize = 4096;
    let to = to.exact()?;
    let from = if to.starts_with('/') { "/" } else { dir.as_deref()? };
    let mut parts = Vec::new();
    for part in from.split('/').chain(to.split('/')).filter(|part| !matches!(*part, "" | ".")) {
        if logical && part == ".." && parts.last().is_some_and(|last| *last != "..") {
            parts.pop();
        } else {
            parts.push(part);
        }
    }
    let root = if from.starts_with('/') { "/" } else { "" };
    Some(format!("{root}{}", parts.join("/"))).filter(|path| path.len() <= PATH_MAX)
}
