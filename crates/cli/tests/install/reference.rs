//! `docs/commands.md` is what the argument parser says.

use std::fs;

use crate::{checkout, sandbox, shepherd};

#[test]
fn the_page_is_current() {
    let wanted = shepherd(&sandbox(), "reference").ok().stdout;
    let page = checkout().join("docs/commands.md");
    if std::env::var_os("SHEPHERD_BLESS").is_some() {
        fs::write(&page, &wanted).unwrap();
    }
    assert!(
        fs::read_to_string(page).unwrap() == wanted,
        "docs/commands.md is out of date; run \
         `SHEPHERD_BLESS=1 cargo test --test install reference`"
    );
}

#[test]
fn it_has_nested_commands_with_their_values_and_explains_every_argument() {
    let page = shepherd(&sandbox(), "reference").ok();
    page.has("\n## gate task-start\n").has("Usage: shepherd held apply ");
    page.has("[one of: `claude`, `codex`, `pi`]").lacks("## reference").lacks("## gate\n");
    page.lacks("|  |").lacks("|  [");
}
