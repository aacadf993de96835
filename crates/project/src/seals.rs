//! The paths that no scope reaches.

use std::path::PathBuf;

use shepherd_policy::Harness;
use shepherd_policy::judge::Seal;

use crate::Project;
use crate::paths::{Walk, host_home};

const IN_TREE: [(&str, &[&str], Seal); 3] = [
    (".shepherd", &["state", "lanes", ".gitignore"], Seal::State),
    (".shepherd", &["shepherd.toml", "shepherd.local.toml"], Seal::Config),
    ("keel", &["guard.json", "config.yaml"], Seal::Config),
];

/// Every sealed path for an agent in `project`'s tree. Where a name is a symlink, both the link and
/// what it leads to are sealed.
pub(crate) fn sealed(project: &Project) -> Vec<(PathBuf, Seal)> {
    let mut found = Vec::with_capacity(32);
    let mut add = |folder: &Walk, names: &[&str], seal| {
        for name in names {
            let (link, target) =
                (folder.reached.join(name), folder.clone().along(name.as_ref()).reached);
            found.extend((link.as_os_str() != target).then_some((link, seal)));
            found.push((target, seal));
        }
    };
    let root = Walk::at(project.root().to_owned());
    add(&root, &[".git"], Seal::Git);
    for (folder, names, seal) in IN_TREE {
        add(&root.clone().along(folder.as_ref()), names, seal);
    }
    let user = std::env::home_dir().map(|home| (Walk::to(&home), home));
    for harness in Harness::ALL {
        let files = &shepherd_hosts::host(*harness).files;
        add(&root.clone().along(files.folder.as_ref()), files.sealed_in_folder, Seal::HookSettings);
        let Some(home) = host_home(*harness) else { continue };
        let onward = |(walk, user): &(Walk, PathBuf)| {
            Some(walk.clone().along(home.strip_prefix(user).ok()?))
        };
        let home = user.as_ref().and_then(onward).unwrap_or_else(|| Walk::to(&home));
        add(&home, files.sealed_in_home, Seal::HookSettings);
    }
    found.extend(
        project
            .work_trees()
            .into_iter()
            .filter(|tree| tree != project.root())
            .map(|tree| (tree, Seal::OtherTree)),
    );
    if project.main_root() != project.root() {
        found.push((project.state_dir(), Seal::State));
    }
    if project.common_dir() != project.root().join(".git") {
        found.push((project.common_dir().to_owned(), Seal::Git));
    }
    found.extend(std::env::current_exe().map(|binary| (binary, Seal::Binary)));
    found
}
