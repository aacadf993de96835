//! The readers of Codex's patches and of diffs take any text, and never name an empty path.
#![no_main]

use shepherd_hosts::{diff_paths, parse_patch};

libfuzzer_sys::fuzz_target!(|text: &str| {
    // With the envelope given, the fuzzer spends its time on what is inside.
    for patch in [text, &format!("*** Begin Patch\n{text}\n*** End Patch\n")] {
        let edits = parse_patch(patch).unwrap_or_default();
        assert!(edits.iter().all(|edit| !edit.path.as_os_str().is_empty()));
    }
    assert!(diff_paths(text).into_iter().flatten().all(|path| !path.is_empty()));
});
