//! Scope entries as people type them, where only the work tree can tell what they mean.

use std::path::Path;

use shepherd_policy::{Scope, ScopeError};

use crate::resolve;

/// Reads scope entries. An absolute path into the work tree is the relative one, and `@src/a.rs`
/// mentions `src/a.rs`.
pub fn scope_in(tree: &Path, entries: &[String]) -> Result<Scope, ScopeError> {
    let read = |entry: &String| {
        let (sign, body) = entry.strip_prefix('!').map_or(("", &**entry), |body| ("!", body));
        if is_several(tree, body) {
            return Err(ScopeError::new(
                entry,
                "looks like several paths; put commas between them",
            ));
        }
        let meant = relative(tree, body).or_else(|| mentioned(tree, body));
        Ok(meant.map_or_else(|| entry.clone(), |path| format!("{sign}{path}")))
    };
    // One at a time, so that a list past the limit is never copied whole.
    let mut problem = None;
    let scope = Scope::new(
        entries.iter().map_while(|it| read(it).map_err(|error| problem = Some(error)).ok()),
    );
    problem.map_or(scope, Err)
}

fn relative(tree: &Path, entry: &str) -> Option<String> {
    let is_root = |root: &&Path| root.is_absolute() && resolve(root) == tree;
    let root = Path::new(entry).ancestors().filter(is_root).last()?;
    Some(format!(".{}", entry.strip_prefix(root.to_str()?)?))
}

fn mentioned(tree: &Path, entry: &str) -> Option<String> {
    let path = entry.strip_prefix('@')?;
    (top_exists(tree, path) && !top_exists(tree, entry)).then(|| path.to_owned())
}

/// Whether each word starts a path of its own, and no name has the space between them.
fn is_several(tree: &Path, entry: &str) -> bool {
    let Some(space) = entry.find(' ') else { return false };
    let name_end = entry[space..].find('/').map_or(entry.len(), |at| space + at);
    entry.split_whitespace().nth(1).is_some()
        && entry.split_whitespace().all(|word| top_exists(tree, word))
        && !tree.join(&entry[..name_end]).exists()
}

fn top_exists(tree: &Path, path: &str) -> bool {
    let top = path.split('/').find(|name| *name != ".");
    top.is_some_and(|top| !top.is_empty() && tree.join(top).exists())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tree_decides_what_an_entry_means() {
        let tree = tempfile::tempdir().unwrap();
        for folder in ["src", "tests/unit src", "types", "@types"] {
            std::fs::create_dir_all(tree.path().join(folder)).unwrap();
        }
        let read = |entry: &str| Some(scope_in(tree.path(), &[entry.into()]).ok()?.to_string());
        assert_eq!(read("@src/a.rs").as_deref(), Some("src/a.rs"));
        for entry in ["@types/a.ts", "@new/a.ts", "tests/unit src/a.rs", "src/my notes/a.md"] {
            assert_eq!(read(entry).as_deref(), Some(entry));
        }
        assert_eq!((read("src tests"), read("src/a tests/a")), (None, None));
    }
}
