//! The gate's two ways in: a call of an editing tool, and a shell command.

mod judge;
mod removals;
mod rewrite;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use shepherd_hosts::Change;
use shepherd_policy::{Policy, Refusal, RepoPath};
use shepherd_project::{Project, resolve};

pub use self::judge::Writer;
use self::judge::judge;
use self::rewrite::Rewrite;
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

/// Checks the files that a command has changed, and names those to hold. Each comes with where its
/// old and its new text are, if it has them.
pub fn check_command<'a>(
    tree: &Project,
    policy: &Policy,
    writer: Writer,
    files: impl IntoIterator<Item = (&'a RepoPath, [Option<PathBuf>; 2])>,
) -> Vec<(RepoPath, Refusal)> {
    let (mut rewrites, mut others) = (BTreeMap::new(), Vec::new());
    for (path, versions) in files {
        if may_have_symbols(path.as_str()) {
            let [before, after] =
                versions.map(|file| file.and_then(|it| read(&it)).unwrap_or_default());
            rewrites.insert(path.as_str().to_owned(), Rewrite { before, after });
        } else {
            others.push((path, versions[1].is_some()));
        }
    }
    if rewrites.is_empty() {
        return Vec::new();
    }
    let others = others.into_iter().map(|(path, exists)| (path.as_str().to_owned(), exists));
    judge(tree, policy, writer, &rewrites, others.collect(), Reach::COMMAND)
}
