//! Which language a file is in, and what makes a package in each.

use serde::{Deserialize, Serialize};

use crate::symbols::{go, python, rust, script};

/// A language whose symbols can be found.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    /// `.rs`
    Rust,
    /// `.ts`, `.tsx`, `.mts` and `.cts`
    TypeScript,
    /// `.js`, `.jsx`, `.mjs` and `.cjs`
    JavaScript,
    /// `.py`
    Python,
    /// `.go`
    Go,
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
            "ts" | "tsx" | "mts" | "cts" => Self::TypeScript,
            "js" | "jsx" | "mjs" | "cjs" => Self::JavaScript,
            "py" => Self::Python,
            "go" => Self::Go,
            _ => return None,
        })
    }

    /// The name shared by languages that import from each other. Symbols of different families
    /// never duplicate each other, even in one folder.
    pub(crate) fn family(self) -> &'static str {
        match self {
            Self::Rust => "rust",
            Self::TypeScript | Self::JavaScript => "javascript",
            Self::Python => "python",
            Self::Go => "go",
        }
    }

    /// What marks a package.
    pub fn package_rule(self) -> PackageRule {
        match self {
            Self::Rust => PackageRule::Manifest(&["Cargo.toml"]),
            Self::TypeScript | Self::JavaScript => {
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
            Self::TypeScript | Self::JavaScript => script::exempts(path),
            Self::Python => python::exempts(path),
            Self::Go => go::exempts(path),
        }
    }

    pub(crate) fn grammar(self, path: &str) -> tree_sitter::Language {
        match self {
            Self::Rust => tree_sitter_rust::LANGUAGE,
            // `<T>value` is a cast in one grammar and an element in the other.
            Self::TypeScript if path.ends_with(".tsx") => tree_sitter_typescript::LANGUAGE_TSX,
            Self::TypeScript => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
            Self::JavaScript => tree_sitter_javascript::LANGUAGE,
            Self::Python => tree_sitter_python::LANGUAGE,
            Self::Go => tree_sitter_go::LANGUAGE,
        }
        .into()
    }
}
