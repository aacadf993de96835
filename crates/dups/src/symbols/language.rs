//! Which language a file is in, and what makes a package in each.

use crate::symbols::{go, python, rust, script};

/// A language whose symbols can be found. Symbols of different languages never duplicate each
/// other, even in one folder.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Language {
    /// `.go`
    Go,
    /// JavaScript and TypeScript, which import from each other.
    Script,
    /// `.py`
    Python,
    /// `.rs`
    Rust,
}

/// How to find the package that a file belongs to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PackageRule {
    /// The nearest folder at or above the file's that holds one of these, or else the root.
    Manifest(&'static [&'static str]),
    /// The file's own folder.
    Folder,
}

impl Language {
    /// The language that the path's extension names.
    pub fn of(path: &str) -> Option<Self> {
        Some(match path.rsplit_once('.')?.1 {
            "rs" => Self::Rust,
            "ts" | "tsx" | "mts" | "cts" | "js" | "jsx" | "mjs" | "cjs" => Self::Script,
            "py" => Self::Python,
            "go" => Self::Go,
            _ => return None,
        })
    }

    /// What marks a package.
    pub fn package_rule(self) -> PackageRule {
        match self {
            Self::Rust => PackageRule::Manifest(&["Cargo.toml"]),
            Self::Script => {
                PackageRule::Manifest(&["package.json", "deno.json", "deno.jsonc", "jsr.json"])
            }
            Self::Python => PackageRule::Manifest(&["pyproject.toml", "setup.py", "setup.cfg"]),
            Self::Go => PackageRule::Folder,
        }
    }

    /// True if by convention the file is a test, or otherwise no part of its package's interface.
    pub(crate) fn exempts(self, path: &str) -> bool {
        match self {
            Self::Rust => rust::exempts(path),
            Self::Script => script::exempts(path),
            Self::Python => python::exempts(path),
            Self::Go => go::exempts(path),
        }
    }

    pub(crate) fn grammar(self, path: &str) -> tree_sitter::Language {
        match self {
            Self::Rust => tree_sitter_rust::LANGUAGE,
            // `<T>value` is a cast in one grammar and an element in the other, which also reads
            // JavaScript.
            Self::Script if path.ends_with("ts") => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
            Self::Script => tree_sitter_typescript::LANGUAGE_TSX,
            Self::Python => tree_sitter_python::LANGUAGE,
            Self::Go => tree_sitter_go::LANGUAGE,
        }
        .into()
    }
}
