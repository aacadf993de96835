//! Writes the linker script that puts the hook's functions side by side.

use std::collections::BTreeSet;
use std::fs;

use anyhow::{Context, Result};
use regex::Regex;

use super::Bench;
use super::hook::kinds;
use super::measure::Case;
use super::session::Session;
use super::shell::staged_true;
use crate::cargo::root;

const HEAD: &str = "\
/* The functions that hook calls and staged commands run, from `cargo xtask order`. A name that no
   longer exists does no harm, and one that is missing costs at most a page fault. */
SECTIONS {
  .text.hook : { *(
";

pub(super) fn write(bench: &Bench) -> Result<()> {
    let session = Session::start(bench.sandbox());
    let profile = session.sandbox.root().join("profile");
    let output = format!("--callgrind-out-file={}", profile.display());
    let tool = ["valgrind", "--tool=callgrind", "--demangle=no", "--compress-strings=no", &output];
    // These parts of a mangled name change from build to build.
    let hash = Regex::new(r"(17h[0-9a-f]{16}E|\.llvm\.|\.part\.|\.isra\.|\.constprop\.).*$")?;
    let crate_id = Regex::new(r"Cs[0-9A-Za-z]{8,12}_")?;
    let function = Regex::new(r"(?m)^fn=([A-Za-z_][\w$.]*)")?;

    let mut patterns = BTreeSet::new();
    let (mut cases, coder) = (kinds(&session).1, session.coder("Scope: staged/**"));
    cases.push(staged_true(&session.sandbox));
    cases.push(Case::new(|| session.routed(coder, "sed -i s/a/b/ /dev/null")));
    for case in cases {
        // The first call may fill a cache, with code that later ones do not run.
        case.run_under(&["env"])?;
        case.run_under(&tool)?;
        let text = fs::read_to_string(&profile).context("valgrind wrote no profile")?;
        patterns.extend(function.captures_iter(&text).map(|found| {
            let name =
                hash.replace(
                    &found[1],
                    |part: &regex::Captures<'_>| {
                        if part[1].starts_with("17h") { "17h*" } else { ".*" }
                    },
                );
            format!("    .text.{}\n", crate_id.replace_all(&name, "Cs*_"))
        }));
    }
    let script = format!("{HEAD}{}  ) }}\n}}\nINSERT BEFORE .text;\n", String::from_iter(patterns));
    Ok(fs::write(root().join("crates/cli/hot.ld"), script)?)
}
