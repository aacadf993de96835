//! The engine's modules import one another in one direction only.

use crate::sources;

/// Each may use only those before it.
const LAYERS: &[&str] = &[
    "digest",
    "caches",
    "jobs",
    "authority",
    "record",
    "confine",
    "tasks",
    "runs",
    "hook",
    "drive",
];

#[test]
fn no_module_of_the_engine_uses_a_later_one() {
    let mut found = Vec::new();
    for (file, code) in sources() {
        let Some(path) = file.strip_prefix("engine/src/").filter(|it| *it != "lib.rs") else {
            continue;
        };
        let module = path.split(['/', '.']).next();
        let own = LAYERS.iter().position(|layer| Some(*layer) == module);
        let own = own.unwrap_or_else(|| panic!("give the module of {file} its place in LAYERS"));
        let later = LAYERS[own + 1..].iter().filter(|it| code.contains(&format!("crate::{it}")));
        found.extend(later.map(|layer| format!("{file} uses {layer}")));
    }
    assert!(found.is_empty(), "{}", found.join("\n"));
}
