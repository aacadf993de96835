//! `cargo xtask test`.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::Command;
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, ensure};
use shepherd_policy::Rule;
use shepherd_testkit::fired;

use crate::cargo::{Built, LISTING, build, cargo, root, run};

/// Cargo runs one suite at a time, which leaves a core idle whenever a host installs or waits.
const AT_ONCE: usize = 2;

/// The suites that take minutes. They start first, so that none is left to run alone at the end.
const LONG: [&str; 5] = ["pi", "guard", "runs", "hosts", "drive"];

pub(crate) fn all(args: &[String]) -> Result<()> {
    crate::browser::install()?;
    if !args.is_empty() {
        return run(cargo().args(["test", "--workspace", "--no-fail-fast"]).args(args));
    }
    let mut suites = build(cargo().args(["test", "--workspace", "--no-run", LISTING]))?;
    suites.retain(|built| built.is_test);
    ensure!(!suites.is_empty(), "Cargo built no tests");
    let rank = |suite: &Built| LONG.iter().position(|long| *long == suite.name);
    suites.sort_by_key(|suite| rank(suite).unwrap_or(LONG.len()));

    let noted = root().join("target/fired-rules");
    fs::create_dir_all(root().join("target"))?;
    fs::write(&noted, "")?;

    let (queue, failed) = (Mutex::new(suites.iter()), Mutex::new(Vec::new()));
    let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
    std::thread::scope(|scope| {
        for _ in 0..AT_ONCE {
            scope.spawn(|| {
                for error in
                    std::iter::from_fn(next).filter_map(|suite| run_suite(suite, &noted).err())
                {
                    failed
                        .lock()
                        .unwrap_or_else(PoisonError::into_inner)
                        .push(format!("{error:#}"));
                }
            });
        }
    });
    let failed = failed.into_inner().unwrap_or_else(PoisonError::into_inner);
    ensure!(failed.is_empty(), "{}", failed.join("\n"));
    require_every_rule(&fs::read_to_string(noted)?)
}

/// Fails unless each rule's id is one of the lines that the suites have noted.
fn require_every_rule(noted: &str) -> Result<()> {
    let ids = Rule::ALL.iter().map(|rule| rule.id());
    let unseen: Vec<_> = ids.filter(|id| !noted.lines().any(|line| line == *id)).collect();
    ensure!(
        unseen.is_empty(),
        "no test saw these rules fire: {}. Add a test for each; a skipped test sees none",
        unseen.join(", ")
    );
    eprintln!("All {} rules were seen to fire", Rule::ALL.len());
    Ok(())
}

/// Its output is printed whole, once it has ended.
fn run_suite(Built { name, program, manifest, .. }: &Built, noted: &Path) -> Result<()> {
    eprintln!("Starting the suite `{name}`");
    let output = Command::new(program)
        .current_dir(manifest.parent().unwrap_or(Path::new(".")))
        .env(fired::VARIABLE, noted)
        .output()
        .with_context(|| format!("the suite `{name}` cannot start"))?;
    let title = format!("\n     Running {name} ({})\n", program.display());
    std::io::stdout().write_all(&[title.as_bytes(), &output.stderr, &output.stdout].concat())?;
    ensure!(output.status.success(), "the suite `{name}` failed");
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_that_no_line_names_whole_is_reported() {
        let all: String = Rule::ALL.iter().map(|rule| format!("{rule}\n")).collect();
        require_every_rule(&all).unwrap();
        let error = require_every_rule(&all.replace("\noverlap\n", "\n")).unwrap_err();
        assert!(error.to_string().contains("fire: overlap. "), "{error}");
    }
}
