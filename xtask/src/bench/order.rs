//! Writes the linker script that puts the hook's functions side by side.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use anyhow::{Context, Result};
use regex::Regex;

use super::Bench;
use super::hook::kinds;
use super::measure::Case;
use super::session::Session;
use super::shell::staged_true;
use crate::cargo::root;

const HEAD: &str = "\
/* The code that hook calls and staged commands run, from `cargo xtask order`. A name that no longer
   exists does no harm, and one that is missing costs at most a page fault. */
SECTIONS {
";
const TAIL: &str = "}\nINSERT BEFORE .text;\n";
/// Valgrind cannot follow a command into its view, so that crate is taken whole.
const UNSEEN: &str = "14shepherd_stage*";

pub(super) fn write(bench: &Bench) -> Result<()> {
    let session = Session::start(bench.sandbox());
    let profile = session.sandbox.root().join("profile");
    let output = format!("--callgrind-out-file={}", profile.display());
    let tool = ["valgrind", "--tool=callgrind", "--demangle=no", "--compress-strings=no", &output];
    let function = Regex::new(r"(?m)^fn=([A-Za-z_][\w$.]*)")?;

    let called = |cases: Vec<Case<'_>>| {
        let mut names = BTreeSet::new();
        for case in cases {
            // The first call may fill a cache, with code that later ones do not run.
            case.run_under(&["env"])?;
            case.run_under(&tool)?;
            let text = fs::read_to_string(&profile).context("valgrind wrote no profile")?;
            names.extend(function.captures_iter(&text).map(|found| found[1].to_owned()));
        }
        anyhow::Ok(names)
    };

    let coder = session.coder("Scope: staged/**");
    let routed = Case::new(|| session.routed(coder, "sed -i s/a/b/ /dev/null"));
    let hook = called(kinds(&session).1)?;
    let mut staged = called(vec![staged_true(&session.sandbox), routed])?;
    staged.insert(UNSEEN.to_owned());
    let (hook, staged) = (section("hook", &hook)?, section("staged", &(&staged - &hook))?);
    Ok(fs::write(root().join("crates/cli/hot.ld"), format!("{HEAD}{hook}{staged}{TAIL}"))?)
}

fn section(name: &str, functions: &BTreeSet<String>) -> Result<String> {
    // These parts of a mangled name change from build to build: a crate's id, a reference back to
    // an earlier part, and what the optimiser appends.
    let crate_id = Regex::new(r"Cs[0-9A-Za-z]{8,12}_")?;
    let reference = Regex::new(r"B[0-9A-Za-z]{1,2}_")?;
    let suffix = Regex::new(r"\..*")?;
    let pattern = |function: &String| {
        let function = crate_id.replace_all(function, "Cs*_");
        let function = reference.replace_all(&function, "B*_");
        format!("    .text.*{}\n", suffix.replace(&function, ".*"))
    };
    let patterns = String::from_iter(functions.iter().map(pattern).collect::<BTreeSet<_>>());
    Ok(format!("  .text.{name} : {{\n    {}*(\n{patterns}  ) }}\n", c_library(functions)?))
}

/// The C library has one section for each of its files, whatever functions they hold.
fn c_library(functions: &BTreeSet<String>) -> Result<String> {
    let list = r#"nm -A --defined-only "$(cc -print-file-name=libc.a)""#;
    let symbols = String::from_utf8(Command::new("sh").args(["-c", list]).output()?.stdout)?;
    // Valgrind offers fewer instruction sets than the processor, and so sees other string functions.
    let variant = Regex::new(r"-avx2?\b.*")?;
    let files = symbols.lines().filter_map(|line| {
        let (place, symbol) = line.split_once(' ')?;
        functions.contains(symbol.rsplit(' ').next()?).then(|| place.rsplit(':').nth(1))?
    });
    let files: BTreeSet<_> = files.map(|file| variant.replace(file, "-*")).collect();
    Ok(files.iter().map(|file| format!("*/libc.a:{file}(.text .text.*)\n    ")).collect())
}
