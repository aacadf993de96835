//! A tool call in Pi's vocabulary, and the file that it would write.

use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use shepherd_policy::without_dots;

/// A tool call.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Tool {
    /// The tool's name.
    pub name: String,
    /// Its input, as the model wrote it.
    pub input: Box<RawValue>,
    /// The folder that `~` stands for.
    pub home: Option<PathBuf>,
}

/// Why the file that a call writes cannot be told.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum PathError {
    /// The input has no `path`.
    #[error("the call names no file")]
    Missing,
    /// The path is a URL or starts with `~`, and might be read in more than one way.
    #[error("`{0}` does not plainly name one file")]
    Unclear(String),
}

impl Tool {
    /// The absolute path that the call writes, if it is `write` or `edit`.
    pub fn written_path(&self, cwd: &Path) -> Result<Option<PathBuf>, PathError> {
        #[derive(Deserialize)]
        struct Input {
            path: String,
        }
        if !matches!(self.name.as_str(), "write" | "edit") {
            return Ok(None);
        }
        let Input { path } =
            serde_json::from_str(self.input.get()).map_err(|_| PathError::Missing)?;
        let expanded = self.expand(&path).ok_or(PathError::Unclear(path))?;
        Ok(Some(without_dots(&cwd.join(expanded))))
    }

    /// Pi changes a path in these ways, in this order, after extensions have seen it.
    fn expand(&self, path: &str) -> Option<PathBuf> {
        let is_odd_space = |c| {
            matches!(c, '\u{a0}' | '\u{2000}'..='\u{200a}' | '\u{202f}' | '\u{205f}' | '\u{3000}')
        };
        let path = path.replace(is_odd_space, " ");
        let path = path.strip_prefix('@').unwrap_or(&path);
        if path == "~" || path.starts_with("~/") {
            return Some(self.home.as_ref()?.join(path[1..].trim_start_matches('/')));
        }
        match path.strip_prefix("file://") {
            Some(url) => url_path(url.strip_prefix("localhost").unwrap_or(url)),
            None => Some(path.into()),
        }
    }
}

/// Decodes a file URL's path, unless a URL parser would drop or reinterpret part of it.
fn url_path(url: &str) -> Option<PathBuf> {
    let is_special = |c: char| matches!(c, '\\' | '?' | '#' | '|' | ':') || c.is_control();
    let is_plain = url.starts_with('/') && !url.ends_with(' ') && !url.contains("//");
    let decoded = percent_decode_str(url).decode_utf8().ok()?;
    (is_plain && !url.contains(is_special)).then(|| decoded.as_ref().into())
}
