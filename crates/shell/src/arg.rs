//! An argument, as far as the text tells it.

use crate::reading::Word;

/// Stands for a computed part, so that a partly computed script can still be read.
pub(crate) const HOLE: &str = "${_}";

/// Stands for a folder in the temp folder, whose name is computed. No text holds a NUL.
pub(crate) const TEMP: &str = "/\0";

#[derive(Debug, Clone)]
pub(crate) struct Arg {
    /// The value, with a [`HOLE`] for each computed part.
    pub(crate) text: String,
    /// How many bytes of `text` surely begin the value.
    pub(crate) known: usize,
    pub(crate) shape: Shape,
    /// No word that it becomes begins with a dash.
    pub(crate) dashless: bool,
    pub(crate) origin: Origin,
}

/// Where a computed value comes from.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Origin {
    Unknown,
    /// Only from variables that the text does not set.
    Inherited,
    /// It is this path, which starts with [`TEMP`].
    Temp(String),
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
        let (known, origin) = (text.len(), Origin::Unknown);
        Self { text: text.to_owned(), known, shape: Shape::Exact, dashless, origin }
    }

    pub(crate) fn anything() -> Self {
        let origin = Origin::Unknown;
        Self { text: HOLE.to_owned(), known: 0, shape: Shape::Any, dashless: false, origin }
    }

    pub(crate) fn exact(&self) -> Option<&str> {
        (self.shape == Shape::Exact).then_some(&self.text)
    }

    pub(crate) fn is(&self, text: &str) -> bool {
        self.exact() == Some(text)
    }

    /// True if it is exactly one of the space-separated `names`.
    pub(crate) fn is_one_of(&self, names: &str) -> bool {
        self.exact().is_some_and(|text| listed(names, text))
    }

    /// The name and value, if it is surely `NAME=value`.
    pub(crate) fn assignment(&self) -> Option<(&str, Self)> {
        self.prefix().split_once('=').map(|(name, _)| (name, self.after(name.len() + 1)))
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
        Self { text, known, shape: self.shape, dashless, origin: Origin::Unknown }
    }
}

/// The arguments once a name has replaced each `marker`, such as `{}`.
pub(crate) fn filled(
    args: &[Arg],
    marker: &str,
    shape: Shape,
    names_are_dashless: bool,
) -> Vec<Arg> {
    let fill = |arg: &Arg| {
        let Some(at) = arg.text.find(marker) else { return arg.clone() };
        let (text, known) = (arg.text.replace(marker, HOLE), arg.known.min(at));
        let begins_safely = names_are_dashless && arg.shape != Shape::Any;
        let dashless = if at == 0 { begins_safely } else { arg.dashless };
        Arg { text, known, shape: arg.shape.max(shape), dashless, origin: Origin::Unknown }
    };
    args.iter().map(fill).collect()
}

/// The arguments as one script, as `eval` joins them.
pub(crate) fn joined(args: &[Arg]) -> Arg {
    let text = args.iter().map(|arg| arg.text.as_str()).collect::<Vec<_>>().join(" ");
    let shape = args.iter().map(|arg| arg.shape).max().unwrap_or(Shape::Exact);
    Arg { text, known: 0, shape, dashless: false, origin: Origin::Unknown }
}

/// Sets of names are written as one string with spaces between, which keeps the tables readable.
pub(crate) fn listed(names: &str, name: &str) -> bool {
    // The search for a substring is the far quicker, and rules out most names.
    names.contains(name) && names.split_ascii_whitespace().any(|listed| listed == name)
}

/// Where a command runs after moving from `dir` to `to`. A shell's `cd` takes `..` off the path as
/// written (`logical`); everything else leaves it to the file system.
pub(crate) fn moved(dir: &Word, to: &Arg, logical: bool) -> Word {
    const PATH_MAX: usize = 4096;
    let to = match &to.origin {
        Origin::Temp(path) => path,
        _ => to.exact()?,
    };
    let from = if to.starts_with('/') { "/" } else { dir.as_deref()? };
    if (from.starts_with(TEMP) || to.starts_with(TEMP)) && to.split('/').any(|part| part == "..") {
        return None;
    }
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
