//! What may be written in a git folder, which is otherwise closed: only what reading needs.
//!
//! `git merge-tree --write-tree` adds objects, and the LFS filter, which `git status` and `git diff`
//! run, keeps scratch files. None of that changes what any ref, the index or the config says.

use std::path::Path;

use shepherd_policy::{Refusal, Rule};
use shepherd_sandbox::fence::{Question, Touch};
use shepherd_shell::{GitCall, Worktree};

const INDEX_LOCK: &str = "index.lock";

/// Whether reading needs this change to `inner`, which is relative to a git folder.
pub(super) fn is_needed(inner: &Path, question: &Question) -> bool {
    let names: Vec<_> = inner.iter().map(|name| name.to_str().unwrap_or_default()).collect();
    // Other commands that lock the index go on to change the work tree, and must stop before that.
    // This one, which pre-commit starts with, fails without the lock but need not replace the index.
    if names.last() == Some(&INDEX_LOCK) {
        return question.command_line().iter().any(|word| word == "write-tree");
    }
    // A submodule's git folder lies beneath `modules`, under a name of any depth.
    let starts = if names.first() == Some(&"modules") { 2..names.len() } else { 0..1 };
    starts.into_iter().any(|start| is_scratch_or_new(&names[start..], question.touch))
}

/// The folders in a git folder that reading adds to.
pub(crate) const ADDITIVE: [&str; 2] = ["objects", "lfs"];

/// Whether a new file at `inner` is an object that is meant to stay, rather than scratch.
pub(crate) fn is_lasting(inner: &Path) -> bool {
    let names: Vec<_> = inner.iter().map(|name| name.to_str().unwrap_or_default()).collect();
    is_scratch_or_new(&names, Touch::Create) && !is_scratch_or_new(&names, Touch::Remove)
}

/// The refusal of a git command that locks an index in order to throw uncommitted work away.
///
/// That holds even while the folder is open for a commit, whose hooks do this to set unstaged changes
/// aside. Git would clear the files in the scope and fail at the others, and the hook could then not
/// put back what it had set aside.
pub(super) fn discarding(question: &Question) -> Option<Refusal> {
    let name = question.path.file_name()?.to_str()?;
    if question.touch != Touch::Create || !name.contains("index") || !name.ends_with(".lock") {
        return None;
    }
    let text = shlex::try_join(question.command_line().iter().map(String::as_str)).ok()?;
    let discards = |call: &GitCall| call.discards || call.worktree == Worktree::Rewrites;
    let call = shepherd_shell::read(&text).commands.pop()?.git_call.filter(discards)?;
    Some(Refusal::new(
        Rule::SealedPath,
        format!("`git {}`", call.verb),
        "it would clear uncommitted changes that may be others', and no scope reaches git's own files",
        "pre-commit does this to set unstaged changes aside, but not as `pre-commit run --files \
         FILE...` or `--all-files`. If a commit's hook did it, run `git commit` by itself.",
    ))
}

fn is_scratch_or_new(names: &[&str], touch: Touch) -> bool {
    let adds = matches!(touch, Touch::Create | Touch::Retime);
    let is_temporary = |name: &&str| name.starts_with("tmp_") || name.starts_with(".tmp-");
    let is_fan_out = |name: &str| name.len() == 2 && name.bytes().all(|it| it.is_ascii_hexdigit());
    match names {
        ["objects", rest @ ..] if rest.iter().any(is_temporary) => true,
        ["objects", folder, ..] => adds && (*folder == "pack" || is_fan_out(folder)),
        // These may be the only copies of large files that have not been pushed.
        ["lfs", "objects", ..] => adds || touch == Touch::Adjust,
        ["lfs", ..] => true,
        _ => false,
    }
}

/// Whether git tries this of its own accord while reading, and does without.
pub(super) fn is_optional(path: &Path) -> bool {
    path.ends_with(INDEX_LOCK) || path.ends_with("index")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn objects_may_be_added_and_nothing_that_gives_them_meaning_may_change() {
        for (inner, touch, expected) in [
            ("objects/ab", Touch::Create, true),
            ("objects/ab/cdef", Touch::Create, true),
            ("objects/ab/cdef", Touch::Retime, true),
            ("objects/ab/cdef", Touch::Remove, false),
            ("objects/ab/tmp_obj_x", Touch::Remove, true),
            ("objects/pack/pack-1.pack", Touch::Remove, false),
            ("objects/info/alternates", Touch::Create, false),
            ("modules/deep/name/objects/ab/cdef", Touch::Create, true),
            ("modules/lfs/config", Touch::Replace, false),
            ("lfs/tmp/123", Touch::Move, true),
            ("lfs/objects/ab/cd/abcd", Touch::Remove, false),
            ("refs/heads/lfs", Touch::Create, false),
            ("refs/heads/objects/ab", Touch::Create, false),
            ("index.lock", Touch::Create, false),
            ("hooks/pre-commit", Touch::Create, false),
        ] {
            let path = Path::new(inner);
            let question = Question {
                path,
                touch,
                is_folder: false,
                is_own: false,
                is_in_own_folder: false,
                thread: None,
            };
            assert_eq!(is_needed(path, &question), expected, "{touch:?} of {inner}");
        }
    }
}
