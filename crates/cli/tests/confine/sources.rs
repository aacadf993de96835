//! The back ends are peers: other code asks for a guarantee, and names no mode.

use std::fs;
use std::path::{Path, PathBuf};

use shepherd_project::Mode;

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}

#[test]
fn a_mode_is_named_only_by_its_own_back_end() {
    let crates = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let sources = fs::read_dir(crates).unwrap().map(|entry| entry.unwrap().path().join("src"));
    let sources = sources.filter(|folder| folder.is_dir() && !folder.ends_with("testkit/src"));
    let mut files: Vec<_> = sources.flat_map(|folder| files_in(&folder)).collect();
    files.retain(|file| file.extension() == Some("rs".as_ref()));
    files.retain(|file| !file.ends_with("tests.rs") && !file.ends_with("policy/src/mode.rs"));
    for mode in Mode::ALL {
        let spellings = [format!("Mode::{mode:?}"), format!("\"{mode}\"")];
        let names_it = |file: &&PathBuf| {
            let text = fs::read_to_string(file).unwrap();
            let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
            spellings.iter().any(|spelling| code.contains(spelling))
        };
        let own = crates.join(format!("engine/src/confine/{mode}"));
        let (inside, outside): (Vec<_>, Vec<_>) =
            files.iter().filter(names_it).partition(|file| file.starts_with(&own));
        assert!(!inside.is_empty(), "{mode} has no back end in {}", own.display());
        assert!(outside.is_empty(), "{mode} is named in {outside:?}");
    }
}
