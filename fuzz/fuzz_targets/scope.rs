//! A scope's clean form means what the scope did, and `beyond` never lets a scope widen another.
//!
//! The input is three lines: two scopes with tabs between their entries, and a path.
#![no_main]

use shepherd_policy::{RepoPath, Scope};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut lines = text.split('\n');
    let mut scope = || Scope::new(lines.next()?.split('\t')).ok();
    let (Some(inner), Some(outer)) = (scope(), scope()) else { return };
    let _ = inner.overlap(&outer);

    let Some(path) = lines.next().and_then(|line| RepoPath::new(line).ok()) else { return };
    let clean = Scope::new(inner.globs()).expect("a clean form is a scope");
    assert_eq!(clean.contains(&path), inner.contains(&path));
    if inner.contains(&path) && inner.beyond(&outer).is_none() {
        assert!(outer.contains(&path));
    }
});
