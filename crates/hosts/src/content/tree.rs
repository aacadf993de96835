//! The compiler's output, and the manifest that says which files are its own.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use shepherd_policy::Harness;

/// The manifest's file name in an output folder.
pub const MANIFEST_NAME: &str = ".shepherd-generated.json";

const SCHEMA: &str = "shepherd.generated/1";

/// One generated file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct File {
    /// Its path within the tree, with `/` between folders.
    pub path: String,
    /// The authored file that it comes from, or `compiler`.
    pub source: String,
    /// Its content.
    pub text: String,
}

/// Every file for one host, in the order of their paths.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tree {
    target: Harness,
    files: Vec<File>,
}

/// What a tree held when it was written.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Manifest {
    /// The version of this format.
    pub schema: String,
    /// The host that the tree is for.
    pub target: Harness,
    /// A SHA-256 over every file's path and hash.
    pub digest: String,
    /// The files, in the order of their paths.
    pub files: Vec<Entry>,
}

/// One file of a [`Manifest`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    /// Its path within the tree.
    pub path: String,
    /// The authored file that it comes from, or `compiler`.
    pub source: String,
    /// The SHA-256 of its content, in hexadecimal.
    pub sha256: String,
    /// Its size in bytes.
    pub size: usize,
}

impl File {
    pub(crate) fn new(path: String, source: &str, text: String) -> Self {
        Self { path, source: source.to_owned(), text }
    }

    /// A file that comes from no authored one.
    pub(crate) fn json(path: &str, value: &serde_json::Value) -> Self {
        Self::new(path.to_owned(), "compiler", format!("{value:#}\n"))
    }
}

impl Tree {
    pub(crate) fn new(target: Harness, mut files: Vec<File>) -> Self {
        files.sort_by(|a, b| a.path.cmp(&b.path));
        Self { target, files }
    }

    /// The files, without the manifest.
    pub fn files(&self) -> &[File] {
        &self.files
    }

    /// Describes the files.
    pub fn manifest(&self) -> Manifest {
        let entry = |file: &File| Entry {
            path: file.path.clone(),
            source: file.source.clone(),
            sha256: sha256(&file.text),
            size: file.text.len(),
        };
        let files: Vec<Entry> = self.files.iter().map(entry).collect();
        let listing: String = files.iter().map(|f| format!("{}  {}\n", f.sha256, f.path)).collect();
        Manifest { schema: SCHEMA.to_owned(), target: self.target, digest: sha256(listing), files }
    }
}

impl Manifest {
    /// The content of the manifest's file.
    pub fn to_json(&self) -> String {
        format!("{:#}\n", serde_json::json!(self))
    }
}

/// The hash that a manifest uses, in hexadecimal.
pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}
