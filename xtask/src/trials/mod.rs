//! Trials of the fence, whole runs and the packages, with real tools. They need the registries and
//! take minutes, so CI does not run them.

mod builds;
mod git_tools;
mod install;
mod packages;
pub(crate) mod projects;
mod runs;
mod signals;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;
use shepherd_testkit::stand_in::{self, Agent};
use shepherd_testkit::{Outcome, Sandbox};

use crate::tools::Tools;

#[derive(Args)]
pub(crate) struct Options {
    /// Run only the trials whose names contain one of these
    names: Vec<String>,
    /// Try this binary instead of building a release
    #[arg(long, value_name = "PATH")]
    binary: Option<PathBuf>,
}

/// A trial fails by panicking, as a test does.
type Trial = fn(&Kit);

const TRIALS: &[(&str, Trial)] = &[
    ("project-rust", |kit| projects::compare(kit, &projects::RUST)),
    ("project-npm", |kit| projects::compare(kit, &projects::NPM)),
    ("project-pnpm", |kit| projects::compare(kit, &projects::PNPM)),
    ("project-uv", |kit| projects::compare(kit, &projects::UV)),
    ("project-go", |kit| projects::compare(kit, &projects::GO)),
    ("cargo-refused-edit", builds::a_refused_edit_passes_no_check),
    ("cargo-slow-edit", builds::an_edit_is_compiled_though_a_sibling_built_meanwhile),
    ("dmypy", builds::a_daemon_sees_later_edits),
    ("vite", builds::a_dev_server_serves_later_edits),
    ("pnpm-store", packages::the_user_carries_on_after_a_coders_pnpm),
    ("pnpm-link", packages::a_hard_link_leads_to_no_file_outside_the_scope),
    ("git-lfs", git_tools::lfs_files_can_be_read),
    ("pre-commit", git_tools::pre_commit_runs_its_checks),
    ("husky", git_tools::husky_is_told_why_it_installed_nothing),
    ("run-python-pip", runs::python_with_pip),
    ("run-python-uv", runs::python_with_uv),
    ("run-python-editable", runs::an_editable_install_lands_no_broken_work),
    ("run-pnpm", runs::pnpm_workspace),
    ("run-cargo", runs::cargo_workspace),
    ("run-git-lfs", runs::with_lfs),
    ("run-git-crypt", runs::with_git_crypt),
    ("run-pre-commit", runs::with_pre_commit),
    ("signals-make", signals::make),
    ("signals-cargo", signals::cargo),
    ("signals-node", signals::node),
    ("signals-python", signals::python),
    ("install-npx", install::npx),
    ("install-npm", install::npm),
    ("install-pnpm", install::pnpm),
    ("install-uvx", install::uvx),
    ("install-uv-tool", install::uv_tool),
    ("install-pip", install::pip),
    ("install-script", install::script),
    ("install-git", install::git_url),
];

/// What every trial is given.
struct Kit {
    binary: PathBuf,
    tools: Tools,
}

impl Kit {
    /// A repository with these files, in which the user has run `set_up` and then `shepherd init`,
    /// and has committed everything.
    fn project(&self, files: &[(&str, &str)], set_up: &str) -> Sandbox {
        let mut sandbox = self.tools.sandbox(&self.binary, files);
        sandbox.sh(set_up).ok();
        // No other mode may stand in for the fence unnoticed.
        sandbox.write(".shepherd/shepherd.toml", "[shell]\nmode = \"fenced\"\n");
        stand_in::init(&mut sandbox);
        sandbox
    }
}

fn main_agent(sandbox: &Sandbox) -> Agent<'_> {
    Agent::main(sandbox, "trial")
}

/// Requires success, with no word from Shepherd.
#[track_caller]
fn undisturbed(outcome: Outcome) -> Outcome {
    assert!(outcome.code == Some(0) && !outcome.stderr.contains("shepherd"), "{outcome}");
    outcome
}

pub(crate) fn run(Options { names, binary }: Options) -> Result<()> {
    let is_wanted = |name: &str| names.is_empty() || names.iter().any(|it| name.contains(it));
    let trials: Vec<_> = TRIALS.iter().filter(|(name, _)| is_wanted(name)).collect();
    let known: Vec<_> = TRIALS.iter().map(|(name, _)| *name).collect();
    ensure!(!trials.is_empty(), "no trial has such a name; there are {}", known.join(", "));
    let binary = binary.map_or_else(crate::bench::release, Ok)?;
    let binary = binary.canonicalize().with_context(|| binary.display().to_string())?;
    let kit = Kit { binary, tools: Tools::install()? };
    let mut failed = Vec::new();
    for (name, trial) in trials {
        let has_passed = catch_unwind(AssertUnwindSafe(|| trial(&kit))).is_ok();
        println!("{name}: {}", if has_passed { "passed" } else { "FAILED" });
        failed.extend((!has_passed).then_some(*name));
    }
    ensure!(failed.is_empty(), "these trials failed: {}", failed.join(", "));
    Ok(())
}
