//! Whether logged git commands account for the move of a ref.

use std::path::Path;

use shepherd_project::ledger::{GitWrite, Reach};

/// A ref that has been made, moved or deleted, as seen from one work tree.
#[derive(Debug)]
pub(crate) struct RefMove {
    /// `HEAD`, or a full name.
    pub(crate) name: String,
    pub(crate) is_deleted: bool,
    /// It is the branch that the work tree had checked out, before or after.
    pub(crate) is_current: bool,
    /// The work tree is on no branch.
    pub(crate) is_detached: bool,
    /// The reflog's message for each step of the move. Empty if there is no reflog.
    pub(crate) steps: Vec<String>,
}

/// Whether `writes` can have made the move, which was seen in the work tree at `root`.
pub(crate) fn could_move<'a>(
    writes: impl Iterator<Item = &'a GitWrite>,
    root: &Path,
    moved: &RefMove,
) -> bool {
    let writes: Vec<_> = writes.filter(|write| !write.nested).collect();
    let any = |reach| writes.iter().any(|write| write.reaches(reach));
    if let Some(tag) = moved.name.strip_prefix("refs/tags/") {
        return any(Reach::AllTags)
            || writes.iter().any(|write| write.reaches(Reach::NamedTags) && names(write, tag));
    }
    if moved.name == "refs/stash" {
        return any(Reach::Stash);
    }
    let Some(branch) = moved.name.strip_prefix("refs/heads/") else {
        // A detached `HEAD` moves with each commit.
        return writes.iter().filter(|write| write.tree == root).any(|write| {
            write.reaches(Reach::Head) || moved.is_detached && write.reaches(Reach::CurrentBranch)
        });
    };
    if any(Reach::AllBranches) {
        return true;
    }
    let mut able = writes;
    able.retain(|write| {
        // Another work tree's commit cannot have moved this tree's branch, since git checks a
        // branch out in only one tree.
        write.reaches(Reach::CurrentBranch) && (write.tree == root || !moved.is_current)
            || write.reaches(Reach::NamedBranches) && names(write, branch)
            || write.reaches(Reach::Rename)
    });
    if moved.steps.is_empty() {
        return able.iter().any(|write| !moved.is_deleted || write.reaches(Reach::NamedBranches));
    }
    account_for(&able, &moved.steps)
}

/// Whether a word may stand for this branch or tag, as `origin/NAME` and `HEAD:NAME` do.
fn names(write: &GitWrite, name: &str) -> bool {
    let ends_in_it = |word: &str| {
        word.strip_suffix(name)
            .is_some_and(|rest| rest.is_empty() || rest.ends_with(['/', ':', '=']))
    };
    write.names.iter().any(|word| word.as_deref().is_none_or(ends_in_it))
}

/// Whether these writes can have made every one of a branch's steps.
fn account_for(writes: &[&GitWrite], steps: &[String]) -> bool {
    // A renamed branch brings its whole reflog along.
    if writes.iter().any(|write| write.reaches(Reach::Rename)) {
        return true;
    }
    let mut commits = Vec::new();
    for step in steps {
        let action = step.split([' ', ':']).next().unwrap_or_default().to_ascii_lowercase();
        let is_advance = ["reset", "merge", "pull", "rebase", "cherry-pick", "revert", "am"];
        let did_it = |write: &&GitWrite| match &*write.verb {
            verb if verb == action => true,
            "update-ref" | "push" => !is_advance.contains(&&*action),
            "pull" if action == "rebase" => true,
            _ => action == "branch" && write.reaches(Reach::NamedBranches),
        };
        if action == "commit" {
            commits.push(step.split_once(": ").map_or("", |(_, message)| message));
        } else if !writes.iter().any(did_it) {
            return false;
        }
    }
    // Two agents' commits are told apart by their messages, or failing that by their number.
    let committers = || writes.iter().filter(|write| write.reaches(Reach::Commit));
    commits
        .retain(|made| !committers().flat_map(|write| &write.message).any(|it| made.contains(it)));
    commits.len() <= committers().filter(|write| write.message.is_none()).count()
}
