//! The gate's two ways in: a call of an editing tool, and a staged command.

mod judge;
mod removals;

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use shepherd_hosts::Change;
use shepherd_policy::{Policy, Refusal, RepoPath};
use shepherd_project::{Project, resolve};

pub use self::judge::Writer;
use self::judge::{Rewrite, judge};
use crate::edits::replaced;
use crate::sweep::Reach;
use crate::symbols::may_have_symbols;
use crate::tree::read;

/// Checks one call of an editing tool, before it runs. `edits` have resolved paths, and `cwd` is
/// where the relative source of a move starts. It starts no process, and what it cannot read is no
/// hit.
pub fn check_edits<'a>(
    tree: &Project,
    policy: &Policy,
    writer: Writer,
    cwd: &Path,
    edits: impl IntoIterator<Item = (&'a Path, &'a Change)>,
) -> Result<(), Refusal> {
    let (mut rewrites, mut others) = (BTreeMap::<String, Rewrite>::new(), HashMap::new());
    for (full, change) in edits {
        let Some(path) = full.strip_prefix(tree.root()).ok().and_then(Path::to_str) else {
            continue;
        };
        if !may_have_symbols(path) {
            others.insert(path.to_owned(), *change != Change::Delete);
            continue;
        }
        let Rewrite { after, .. } = rewrites.entry(path.to_owned()).or_insert_with(|| {
            let before = read(full).unwrap_or_default();
            Rewrite { after: before.clone(), before }
        });
        match change {
            Change::Write(text) => text.clone_into(after),
            Change::Replace(parts) => *after = replaced(after, parts),
            Change::MoveFrom(source, parts) => {
                *after = replaced(&read(&resolve(&cwd.join(source))).unwrap_or_default(), parts);
            }
            Change::Delete => after.clear(),
            Change::Unread => {}
        }
    }
    let first = judge(tree, policy, writer, &rewrites, others, Reach::EDIT).into_iter().next();
    first.map_or(Ok(()), |(path, refusal)| Err(refusal.of_write(path.as_str())))
}

/// Checks the files that a staged command is about to land, and names those to hold. Each comes
/// with where its new text is, or with nothing if it is deleted.
pub fn check_staged<'a>(
    tree: &Project,
    policy: &Policy,
    writer: Writer,
    files: impl IntoIterator<Item = (&'a RepoPath, Option<&'a Path>)>,
) -> Vec<(RepoPath, Refusal)> {
    let (mut rewrites, mut others) = (BTreeMap::new(), HashMap::new());
    for (path, content) in files {
        if may_have_symbols(path.as_str()) {
            let before = read(&tree.root().join(path)).unwrap_or_default();
            let after = content.and_then(read).unwrap_or_default();
            rewrites.insert(path.as_str().to_owned(), Rewrite { before, after });
        } else {
            others.insert(path.as_str().to_owned(), content.is_some());
        }
    }
    judge(tree, policy, writer, &rewrites, others, Reach::COMMAND)
}
