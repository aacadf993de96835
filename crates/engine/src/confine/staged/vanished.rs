//! Notices that someone else moved or deleted a file that the command then seems to create.
//!
//! A tool such as `sed -i` renames a new file over the old, which leaves no sign in the stage that
//! there was an old one. Git knows, if the file is tracked.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::Result;
use shepherd_project::ledger::Timestamp;
use shepherd_project::{Git, Project};
use shepherd_sandbox::{Change, Time};

use crate::record::{Author, Evidence, GitSigns, Record, Side, written_path};

/// Marks as raced each new file that git knows, in a folder that has changed since `started`,
/// unless the log shows that it was other files that changed there.
pub(crate) fn mark(project: &Project, started: Time, changes: &mut [Change]) -> Result<()> {
    let root = project.root();
    let mut folders = HashMap::new();
    let mut is_disturbed = |folder: &Path| {
        *folders.entry(folder.to_owned()).or_insert_with(|| {
            root.join(folder).symlink_metadata().is_ok_and(|real| Time::changed(&real) > started)
        })
    };
    let mut suspects: Vec<_> = changes
        .iter_mut()
        .filter(|change| change.before.is_none() && !change.raced && !change.is_folder())
        .filter(|change| change.path.parent().is_some_and(&mut is_disturbed))
        .collect();
    if suspects.is_empty() {
        return Ok(());
    }
    // `git mv` and `git rm` take a file out of the index. Before the first commit there is no HEAD.
    let git = Git::new(root);
    let known = git.paths(["ls-files", "-z", "--with-tree=HEAD"]);
    let known: HashSet<_> =
        known.or_else(|_| git.paths(["ls-files", "-z"])).into_iter().flatten().collect();
    suspects.retain(|change| known.contains(&change.path));
    if suspects.is_empty() {
        return Ok(());
    }
    let since = Timestamp(started.0 * 1_000_000 + started.1 / 1_000);
    let log = project.ledger()?.decisions_since(since)?;
    let (mut record, mut busy) = (Record::new(root), HashSet::new());
    for path in log.iter().filter_map(written_path) {
        busy.extend(path.parent().map(Path::to_owned));
        record.add_path(Side::Other, path, Evidence::Logged);
    }
    for change in suspects {
        let is_explained = root.join(&change.path).parent().is_some_and(|it| busy.contains(it));
        change.raced =
            !is_explained || record.author_of(&change.path, GitSigns::default()) != Author::Nobody;
    }
    Ok(())
}
