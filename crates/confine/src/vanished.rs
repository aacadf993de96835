//! Notices that someone else moved or deleted a file that the command then seems to create.
//!
//! A tool such as `sed -i` renames a new file over the old, which leaves no sign in the stage that
//! there was an old one. Git knows, if the file is tracked.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use shepherd_project::Git;
use shepherd_stage::{Change, Time};

/// Marks as raced each new file that git knows, in a folder that has changed since `started`.
pub(crate) fn mark(root: &Path, started: Time, changes: &mut [Change]) {
    let mut folders = HashMap::new();
    let mut is_disturbed = |folder: &Path| {
        *folders.entry(folder.to_owned()).or_insert_with(|| {
            root.join(folder).symlink_metadata().is_ok_and(|real| Time::changed(&real) > started)
        })
    };
    let suspects: Vec<_> = changes
        .iter_mut()
        .filter(|change| change.before.is_none() && !change.raced && !change.is_folder())
        .filter(|change| change.path.parent().is_some_and(&mut is_disturbed))
        .collect();
    if suspects.is_empty() {
        return;
    }
    // `git mv` and `git rm` take a file out of the index. Before the first commit there is no HEAD.
    let git = Git::new(root);
    let known = git.paths(["ls-files", "-z", "--with-tree=HEAD"]);
    let known: HashSet<_> =
        known.or_else(|_| git.paths(["ls-files", "-z"])).into_iter().flatten().collect();
    for change in suspects {
        change.raced = known.contains(&change.path);
    }
}
