//! Where a path really leads, against the system's own answer.
#![cfg(test)]

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use shepherd_project::resolve;

#[test]
fn every_short_path_through_links_ends_where_the_system_says() {
    let dir = tempfile::tempdir().unwrap();
    let root = dir.path().canonicalize().unwrap();
    fs::create_dir_all(root.join("a/b")).unwrap();
    for (link, target) in [("x", "a/b".into()), ("a/x", "../x/..".into()), ("a/b/x", root.clone())]
    {
        symlink::<PathBuf, _>(target, root.join(link)).unwrap();
    }
    let (mut paths, mut compared) = (vec![root], 0);
    for _ in 0..5 {
        paths = paths
            .iter()
            .flat_map(|path| ["a", "b", "x", "..", "."].map(|name| path.join(name)))
            .collect();
        for (path, real) in paths.iter().filter_map(|path| Some((path, path.canonicalize().ok()?)))
        {
            assert_eq!(
                resolve(&path.join("new/file")),
                real.join("new/file"),
                "{}",
                path.display()
            );
            compared += 1;
        }
    }
    assert!(compared > 300, "{compared}");
}

#[test]
fn a_dangling_link_leads_to_its_target_and_a_loop_ends() {
    let dir = tempfile::tempdir().unwrap();
    let root = dir.path().canonicalize().unwrap();
    symlink("not/yet", root.join("dangling")).unwrap();
    symlink("loop", root.join("loop")).unwrap();
    assert_eq!(resolve(&root.join("dangling")), root.join("not/yet"));
    assert_eq!(resolve(&root.join("loop/x")), root.join("loop/x"));
}
