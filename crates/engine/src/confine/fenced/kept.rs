//! Keeps the files that a command threw away and that git has no copy of: ignored ones, and those in
//! the home folder.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use shepherd_project::Project;
use shepherd_sandbox::Kind;
use shepherd_sandbox::fence::{Basis, Changed};

use super::warden::Warden;
use crate::confine::held::{Draft, Origin, Purpose, some_of, way_back};

/// Publishes a set that puts back those of `changes`, and gives the notices that tell of it.
///
/// If a write `was_refused`, the set also has what the command overwrote in its scope, since it may
/// have believed that it had moved that elsewhere. Mostly it has just edited it, so this is not told.
/// Nor is what a role that writes nothing has deleted from a cache, which is kept too.
pub(super) fn keep(
    warden: &mut Warden,
    changes: &[Changed],
    was_refused: bool,
    mut draft: Draft,
    project: &Project,
    origin: &Origin,
) -> Result<Vec<String>> {
    let root = origin.tree;
    let lost: Vec<_> = changes.iter().filter(|changed| loses_content(changed)).collect();
    let in_scope = lost.iter().filter(|changed| changed.basis == Basis::InScope);
    warden.survey.learn(in_scope.filter_map(|it| Some((it.path.strip_prefix(root).ok()?, false))));
    let (mut kept, mut unkept) = (Vec::new(), Vec::new());
    for (number, changed) in lost.into_iter().enumerate() {
        let (path, is_worth_keeping) = match changed.path.strip_prefix(root) {
            Ok(path) if changed.basis == Basis::InScope => {
                (path, warden.survey.is_ignored(path, false))
            }
            Ok(path) => {
                let is_in_cache = cache_of(warden, root, changed).is_some();
                (path, !is_in_cache || warden.is_protected(path))
            }
            Err(_) => {
                let is_routine = warden.outside()?.is_programs_own(&changed.path);
                (changed.path.as_path(), changed.after.is_none() || !is_routine)
            }
        };
        let is_kept_untold = match changed.basis {
            Basis::InScope => was_refused,
            _ => warden.survey.caches.is_for_reader && path.is_relative(),
        };
        match &changed.kept {
            Some(copy) if !is_worth_keeping && is_kept_untold => {
                draft.offer_copy(number, root, path, copy)?;
            }
            _ if !is_worth_keeping => {}
            Some(copy) => {
                draft.offer_copy(number, root, path, copy)?;
                kept.push(path);
            }
            None => unkept.push(path),
        }
    }
    let set = draft.publish(project, Purpose::Replaced, origin)?;
    let way_back = set.and_then(|set| way_back(&set, &kept));
    let warning = some_of(&unkept)
        .map(|files| format!("the command deleted or cut short {files}, which could not be kept"));
    Ok(way_back.into_iter().chain(warning).collect())
}

/// The cache that a changed path is or lies in.
pub(super) fn cache_of(warden: &mut Warden, root: &Path, changed: &Changed) -> Option<PathBuf> {
    let path = changed.path.strip_prefix(root).ok()?;
    let is_folder = changed.before.or(changed.after)?.kind == Kind::Folder;
    warden.survey.cache_round(if is_folder { path } else { path.parent()? })
}

fn loses_content(changed: &Changed) -> bool {
    let Some(before) = changed.before.filter(|it| it.has_content()) else {
        return false;
    };
    match (changed.after, &changed.kept) {
        _ if changed.is_only_touched => false,
        (None, _) => true,
        (Some(after), None) => after.size < before.size,
        (Some(after), Some(copy)) => {
            let are_files = (before.kind, after.kind) == (Kind::File, Kind::File);
            !(are_files && after.size >= before.size && starts_alike(copy, &changed.path))
        }
    }
}

/// Whether the file at `new` starts with all of `old`, as a log does that was only added to.
fn starts_alike(old: &Path, new: &Path) -> bool {
    use std::io::{BufReader, Read};
    let bytes =
        |path| fs::File::open(path).map(|file| BufReader::new(file).bytes().map(Result::ok));
    let (Ok(mut old), Ok(mut new)) = (bytes(old), bytes(new)) else { return false };
    old.all(|byte| byte.is_some() && new.next() == Some(byte))
}
