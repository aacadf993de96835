//! `cargo xtask test`.

use std::io::Write;
use std::path::Path;
use std::process::Command;
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, ensure};

use crate::cargo::{Built, build, cargo, run};

/// Cargo runs one suite at a time, which leaves a core idle whenever a host installs or waits.
const AT_ONCE: usize = 2;

/// The suites that take minutes. They start first, so that none is left to run alone at the end.
const LONG: [&str; 4] = ["pi", "guard", "runs", "hosts"];

pub(crate) fn all(args: &[String]) -> Result<()> {
    crate::browser::install()?;
    if !args.is_empty() {
        return run(cargo().args(["test", "--workspace", "--no-fail-fast"]).args(args));
    }
    let mut suites = build(cargo().args(["test", "--workspace", "--no-run"]))?;
    suites.retain(|built| built.is_test);
    ensure!(!suites.is_empty(), "Cargo built no tests");
    let rank = |suite: &Built| LONG.iter().position(|long| *long == suite.name);
    suites.sort_by_key(|suite| rank(suite).unwrap_or(LONG.len()));

    let (queue, failed) = (Mutex::new(suites.iter()), Mutex::new(Vec::new()));
    let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
    std::thread::scope(|scope| {
        for _ in 0..AT_ONCE {
            scope.spawn(|| {
                for error in std::iter::from_fn(next).filter_map(|suite| run_suite(suite).err()) {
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
    Ok(())
}

/// Its output is printed whole, once it has ended.
fn run_suite(Built { name, program, manifest, .. }: &Built) -> Result<()> {
    eprintln!("Starting the suite `{name}`");
    let output = Command::new(program)
        .current_dir(manifest.parent().unwrap_or(Path::new(".")))
        .output()
        .with_context(|| format!("the suite `{name}` cannot start"))?;
    let title = format!("\n     Running {name} ({})\n", program.display());
    std::io::stdout().write_all(&[title.as_bytes(), &output.stderr, &output.stdout].concat())?;
    ensure!(output.status.success(), "the suite `{name}` failed");
    Ok(())
}
