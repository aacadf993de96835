//! Trials of the challenge with real toolchains, which are too slow for the test suite.

mod kinds;
mod replay;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use shepherd_testkit::Sandbox;

use crate::bench::release;
use crate::cargo::{self, root};

const PIP: &str = "pytest==8.3.4";
/// Vitest, then what the tests of qs need.
const NPM: &str = "vitest@2.1.9 tape@5.9.0 side-channel@1.1.0 for-each@0.3.3 \
    iconv-lite@0.5.2 safer-buffer@2.1.2 mock-property@1.1.0 has-override-mistake@1.0.1 \
    has-property-descriptors@1.0.2 has-symbols@1.1.0 has-bigints@1.1.0 has-proto@1.2.0 \
    es-value-fixtures@1.7.1 object-inspect@1.13.4";

#[derive(clap::Args)]
pub(crate) struct Options {
    /// A folder with clones of the repositories whose fixes are replayed. Without it, each kind of
    /// work is tried in small projects instead.
    repositories: Option<PathBuf>,
    /// Try only this language or repository
    #[arg(long)]
    only: Option<String>,
    /// The binary to try [default: a release build]
    #[arg(long)]
    binary: Option<PathBuf>,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let binary = options.binary.as_ref().map_or_else(release, |it| Ok(it.canonicalize()?))?;
    let tools = Tools { binary, folder: root().join("target/challenge") };
    tools.install()?;
    let is_wanted = |name: &str| options.only.as_ref().is_none_or(|only| only == name);
    let wrong = match &options.repositories {
        Some(folder) => replay::all(&tools, &folder.canonicalize()?, &is_wanted)?,
        None => kinds::all(&tools, &is_wanted)?,
    };
    ensure!(wrong == 0, "{wrong} results are wrong");
    Ok(())
}

struct Tools {
    binary: PathBuf,
    folder: PathBuf,
}

/// What the gate said of one piece of work.
struct Judged {
    strength: String,
    reason: String,
    /// The gate's own time, beyond its runs of the checks.
    overhead_ms: u128,
}

impl Tools {
    fn install(&self) -> Result<()> {
        let (venv, done) = (self.folder.join("venv"), self.folder.join("installed"));
        if std::fs::read_to_string(&done).is_ok_and(|text| text == [PIP, NPM].concat()) {
            return Ok(());
        }
        cargo::run(Command::new("python3").args(["-m", "venv"]).arg(&venv))?;
        cargo::run(Command::new(venv.join("bin/pip")).args(["install", "--quiet", PIP]))?;
        let mut npm = Command::new("npm");
        npm.args(["install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix"]);
        cargo::run(npm.arg(&self.folder).args(NPM.split(' ')))?;
        Ok(std::fs::write(done, [PIP, NPM].concat())?)
    }

    /// An empty repository with the toolchains at hand.
    fn sandbox(&self) -> Result<Sandbox> {
        let mut sandbox = Sandbox::new(&self.binary);
        ensure!(sandbox.add_rust().add_tool("node"), "these trials need Node");
        // Node looks for packages in each folder above a project.
        let packages = self.folder.join("node_modules");
        sandbox.symlink(&packages, sandbox.root().join("node_modules"));
        let own = ["vitest", "tape"].map(|name| packages.join(".bin").join(name));
        for tool in own.into_iter().chain([self.folder.join("venv/bin/pytest")]) {
            sandbox.symlink(&tool, sandbox.bin().join(tool.file_name().unwrap_or_default()));
        }
        // Cargo resolves a project's optional dependencies too, for which it needs its registry.
        let home = std::env::home_dir().context("there is no home folder")?.join(".cargo");
        sandbox.set_env("CARGO_HOME", std::env::var_os("CARGO_HOME").unwrap_or(home.into()));
        sandbox.set_env("PYTHONPATH", ".");
        Ok(sandbox)
    }
}

/// Commits the tree with a task that may change anything, and starts that.
fn start(sandbox: &Sandbox, check: &str, config: &str) {
    let plan = format!("- [ ] 1.1 Do it\n  - Touch: **\n  - Run: {check}\n");
    sandbox.write(Path::new("openspec/changes/trial/tasks.md"), plan);
    sandbox.write(".shepherd/shepherd.toml", config).commit("Start");
    sandbox.shepherd(&["gate", "task-start"]).ok();
}

/// Takes the work through `verify` and the gate. None if its checks fail.
fn complete(sandbox: &Sandbox) -> Option<Judged> {
    if sandbox.shepherd(&["verify"]).run().code != Some(0) {
        return None;
    }
    let began = Instant::now();
    let report = sandbox.shepherd(&["gate", "task-complete", "--json"]).run().json();
    let (took, challenge) = (began.elapsed().as_millis(), &report["challenges"][0]);
    let runs = challenge["variants"].as_array().into_iter().flatten();
    let in_runs: u64 = runs.filter_map(|run| run["durationMs"].as_u64()).sum();
    let text = |value: &Value| value.as_str().map_or_else(|| report.to_string(), String::from);
    Some(Judged {
        strength: text(&report["strength"]),
        reason: text(&challenge["reason"]),
        overhead_ms: took.saturating_sub(in_runs.into()),
    })
}
