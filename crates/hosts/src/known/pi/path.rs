//! The file that a path in one of Pi's tool calls names.

use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;

/// Pi changes a path in these ways, in this order, after extensions have seen it.
pub(super) fn expand(home: Option<&Path>, path: &str) -> Option<PathBuf> {
    let is_odd_space =
        |c| matches!(c, '\u{a0}' | '\u{2000}'..='\u{200a}' | '\u{202f}' | '\u{205f}' | '\u{3000}');
    let path = path.replace(is_odd_space, " ");
    let path = path.strip_prefix('@').unwrap_or(&path);
    if path == "~" || path.starts_with("~/") {
        return Some(home?.join(path[1..].trim_start_matches('/')));
    }
    match path.strip_prefix("file://") {
        Some(url) => url_path(url.strip_prefix("localhost").unwrap_or(url)),
        None => Some(path.into()),
    }
}

/// Decodes a file URL's path, unless a URL parser would drop or reinterpret part of it.
fn url_path(url: &str) -> Option<PathBuf> {
    let is_special = |c: char| matches!(c, '\\' | '?' | '#' | '|' | ':') || c.is_control();
    let is_plain = url.starts_with('/') && !url.ends_with(' ') && !url.contains("//");
    let decoded = percent_decode_str(url).decode_utf8().ok()?;
    (is_plain && !url.contains(is_special)).then(|| decoded.as_ref().into())
}
