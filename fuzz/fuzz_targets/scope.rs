//! A scope's clean form means what the scope did, and no overlap or widening goes unseen.
//!
//! The input is three lines: two scopes with tabs between their entries, and a path. It is also
//! read as a prompt, for its job lines.
#![no_main]

use shepherd_policy::{Job, RepoPath, Scope};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = Job::from_prompt(text);
    let mut lines = text.split('\n');
    let mut scope = || Scope::new(lines.next()?.split('\t')).ok();
    let (Some(inner), Some(outer)) = (scope(), scope()) else { return };
    let _ = inner.overlap_given(&outer, &has_extension);

    let Some(path) = lines.next().and_then(|line| RepoPath::new(line).ok()) else { return };
    let clean = Scope::new(inner.globs()).expect("a clean form is a scope");
    assert_eq!(clean.contains(&path), inner.contains(&path));
    // What a path lies beneath is a folder, whatever its name looks like.
    let is_file = |name: &str| RepoPath::new(name).is_ok_and(|name| name == path);
    if inner.contains(&path) && outer.contains(&path) {
        assert!(inner.overlap_given(&outer, &is_file).is_some());
    } else if inner.contains(&path) {
        assert!(inner.beyond_given(&outer, &is_file).is_some());
    }
});

/// Stands in for a work tree in which no path exists yet.
fn has_extension(path: &str) -> bool {
    std::path::Path::new(path).extension().is_some()
}
