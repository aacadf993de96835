//! What the staged shell adds to a command.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use shepherd_testkit::Sandbox;

use super::Bench;
use super::measure::{Case, medians};
use super::report::{Table, Target};
use super::session::Session;
use crate::cargo::root;

const STAGED: [&str; 6] = ["exec", "--mode", "staged", "--scope", "src/**", "--"];

pub(super) fn project(bench: &Bench, files: usize) -> Session {
    let sandbox = bench.sandbox();
    for index in 0..files {
        let path = format!("src/{}/{}/file{index}.txt", index / 1000, index / 50 % 20);
        sandbox.write(path, format!("Line of file {index}.\n").repeat(20));
    }
    sandbox.write("src/needle.txt", "needle\n");
    Session::start(sandbox)
}

fn staged_true(sandbox: &Sandbox) -> Case<'_> {
    Case::new(|| Ok(sandbox.shepherd(&STAGED).arg("/usr/bin/true").into_command()))
}

pub(super) fn overhead(bench: &Bench) -> Result<Table> {
    let files = bench.scale(50_000);
    let [small, large] = [10, files].map(|files| project(bench, files));
    let mut table = Table::new("The staged shell against the bare command (medians)");

    let bare = Case::new(|| Ok(small.sandbox.command("/usr/bin/true").into_command()));
    let cases = [bare, staged_true(&small.sandbox), staged_true(&large.sandbox)];
    let times = medians(&small.sandbox, bench.scale(300), &cases)?;
    table.compare("`true`, 10 files", times[1], times[0], Target::Added(5.0));
    table.compare(&format!("`true`, {files} files"), times[2], times[0], Target::Added(5.0));
    let name = format!("Staged `true`, {files} files against 10");
    table.compare(&name, times[2], times[1], Target::Times(1.1));

    let coder = large.coder("Scope: src/**");
    for (command, output) in [("git status", "On branch"), ("grep -r needle src", "needle.txt")] {
        let bare = Case::new(|| large.bare(command)).printing(output);
        let routed = Case::new(|| large.routed(&coder, command)).printing(output);
        let times = medians(&large.sandbox, bench.scale(30), &[bare, routed])?;
        let name = format!("A coder's `{command}`, {files} files");
        table.compare(&name, times[1], times[0], Target::Times(1.1));
    }
    Ok(table)
}

/// Builds one of this workspace's own crates, with its dependencies, in a clone.
pub(super) fn cold_build(bench: &Bench) -> Result<Table> {
    const BUILD: [&str; 5] = ["cargo", "build", "--offline", "--package", "shepherd-policy"];
    let mut sandbox = Sandbox::without_git(&bench.binary);
    let in_home = || Some(std::env::home_dir()?.join(".cargo"));
    let cargo_home = std::env::var_os("CARGO_HOME").map(PathBuf::from).or_else(in_home);
    sandbox.set_env("CARGO_HOME", cargo_home.context("Cargo's home is unknown")?).add_rust();
    sandbox.command("git").args(["clone", "-q"]).arg(root()).arg(".").ok();
    // Any change that Cargo makes to the lock file is made here, outside the scope.
    sandbox.sh("cargo tree --offline").ok();

    let cold = |words: Vec<&'static str>| {
        let sandbox = &sandbox;
        let prepare = move || {
            if sandbox.exists("target") {
                fs::remove_dir_all(sandbox.path("target"))?;
            }
            Ok(sandbox.command(sandbox.bin().join(words[0])).args(&words[1..]).into_command())
        };
        Case::new(prepare).printing("Compiling shepherd-policy")
    };
    let cases = [cold(BUILD.to_vec()), cold([&["shepherd"][..], &STAGED, &BUILD].concat())];
    let rounds = bench.scale(3);
    let times = medians(&sandbox, rounds, &cases)?;
    let mut table = Table::new(format!("A cold build, staged against bare (medians of {rounds})"));
    table.compare("`cargo build -p shepherd-policy`", times[1], times[0], Target::Times(1.1));
    Ok(table)
}
