//! Finds the public top-level symbols of a source file.
//!
//! The symbols feed a check for duplicates, so whatever a package rightly declares many times is
//! left out: methods, tests, re-exports, and the names that a framework looks for in each file.
//! [`are_variants`] recognises names that are repeated on purpose, such as once for each platform.
//!
//! Each language walks the children of the root node. Compiling a tree-sitter query would cost
//! more than parsing a typical file.

mod difference;
mod go;
mod language;
mod python;
mod rust;
mod script;
pub(crate) mod source;
mod variants;

use std::collections::HashSet;

use difference::difference;
pub use language::{Language, PackageRule};
use serde::{Deserialize, Serialize};
use source::Source;
use tree_sitter::{Parser, Tree};
pub use variants::{Site, are_variants};

/// Goes up whenever the same file can give other symbols, so that stored ones are found anew.
pub(crate) const REVISION: u32 = 2;

/// The largest file that is read, in bytes. Anything larger is generated or bundled.
pub const MAX_BYTES: usize = 2 << 20;

/// A public declaration at the top level of a file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Symbol {
    /// The name under which other files see it.
    pub name: String,
    /// What it declares.
    pub kind: Kind,
    /// The line of its name, from 1.
    pub line: usize,
    /// The `cfg` attributes under which it is compiled. Empty if it always is.
    pub condition: String,
}

/// What one version of a file declares.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Version {
    /// As [`symbols`] gives them.
    pub symbols: Vec<Symbol>,
    /// Whether it has a syntax error, which can hide a symbol or make one of a method.
    pub is_broken: bool,
}

/// What a symbol declares.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Kind {
    /// A function, or a JavaScript binding whose value is one.
    Function,
    /// A class.
    Class,
    /// A struct or union.
    Struct,
    /// An enum.
    Enum,
    /// A Rust trait.
    Trait,
    /// A TypeScript or Go interface.
    Interface,
    /// Any other named type.
    Type,
    /// A constant.
    Constant,
    /// A variable or a Rust static.
    Variable,
    /// An exported Rust macro.
    Macro,
}

impl Kind {
    /// The kind's name, the same as in JSON.
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

/// Why a file's symbols could not be found.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The text is over [`MAX_BYTES`].
    #[error("the file is larger than {MAX_BYTES} bytes")]
    TooLarge,
    /// The grammar does not fit the tree-sitter that it was built with.
    #[error("the grammar for this language could not be loaded")]
    Grammar,
}

/// True if the file at `path` can have symbols, so that a caller need not read any other.
///
/// `path` is relative to the repository's root, with `/` between its parts.
pub fn may_have_symbols(path: &str) -> bool {
    Language::of(path).is_some_and(|language| !language.exempts(path))
}

/// The symbols of the file at `path`, in order, each name and kind once. A file with syntax errors
/// gives those that can still be made out.
pub fn symbols(path: &str, text: &str) -> Result<Vec<Symbol>, Error> {
    let [version] = symbols_of_versions(path, [text])?;
    Ok(version.symbols)
}

/// [`symbols`] for each version of a file. Only what differs from the one before is parsed again.
pub fn symbols_of_versions<const N: usize>(
    path: &str,
    versions: [&str; N],
) -> Result<[Version; N], Error> {
    let mut found = versions.map(|_| Version::default());
    let Some(language) = Language::of(path).filter(|language| !language.exempts(path)) else {
        return Ok(found);
    };
    let mut parser = Parser::new();
    parser.set_language(&language.grammar(path)).map_err(|_| Error::Grammar)?;
    let mut last: Option<(Tree, &str)> = None;
    for (text, version) in versions.into_iter().zip(&mut found) {
        if text.len() > MAX_BYTES {
            return Err(Error::TooLarge);
        }
        // How a syntax error was recovered from must not shape the next version's tree.
        let reusable = last.filter(|(tree, _)| !tree.root_node().has_error());
        let edited = reusable.map(|(mut tree, old)| {
            tree.edit(&difference(old, text));
            tree
        });
        let tree = parser.parse(text, edited.as_ref()).ok_or(Error::Grammar)?;
        version.symbols = declared(language, &Source::new(path, text, tree.root_node()));
        version.is_broken = tree.root_node().has_error();
        last = Some((tree, text));
    }
    Ok(found)
}

fn declared(language: Language, source: &Source<'_>) -> Vec<Symbol> {
    let mut symbols = match language {
        Language::Rust => rust::symbols(source),
        Language::Script => script::symbols(source),
        Language::Python => python::symbols(source),
        Language::Go => go::symbols(source),
    };
    symbols.sort_by_key(|symbol| symbol.line);
    let mut seen = HashSet::new();
    symbols.retain(|symbol| {
        !symbol.name.is_empty() && seen.insert((symbol.name.clone(), symbol.kind))
    });
    symbols
}
