//! `gate`, `verify` and `check`.

use shepherd_engine::tasks::{self, CloseAction, StartOptions, VerifyFor};
use shepherd_policy::Refusable;
use shepherd_project::Project;

use super::{PlanFile, Repo, Which, WhichChange, print};
use crate::output::{Exit, Format, show_progress};

#[derive(clap::Subcommand)]
pub(crate) enum Gate {
    /// Judge a task's contract, store it, and hold whoever works on it to its Touch
    TaskStart {
        #[command(flatten)]
        repo: Repo,
        #[command(flatten)]
        which: Which,
        /// Write the fingerprint on the task's `Contract:` line
        #[arg(long)]
        record: bool,
        /// Only judge the contract, and start nothing
        #[arg(long)]
        no_guard: bool,
        /// Accepted from Keel's command line; a task is guarded on every host
        #[arg(long, hide = true, value_parser = super::views::targets())]
        target: Option<String>,
        #[command(flatten)]
        format: Format,
    },
    /// Judge a task's evidence and scope; on a pass, tick its box and free its scope
    TaskComplete {
        #[command(flatten)]
        repo: Repo,
        #[command(flatten)]
        which: Which,
        /// Also require every change since this commit to fit the task's Touch
        #[arg(long, value_name = "REF")]
        base: Option<String>,
        #[command(flatten)]
        format: Format,
    },
    /// Judge whether every task of a change is really done
    ChangeClose {
        #[command(flatten)]
        repo: Repo,
        #[command(flatten)]
        change: WhichChange,
        /// What the change is being closed for
        #[arg(long, value_parser = ["sync", "archive"], default_value = "sync")]
        action: String,
        #[command(flatten)]
        format: Format,
    },
}

#[derive(clap::Args)]
pub(crate) struct Verify {
    #[command(flatten)]
    which: Which,
    /// Run the checks that your prompt and the config give you [default, where you have no task]
    #[arg(long, conflicts_with_all = ["change", "plan", "task", "red", "challenge"])]
    mine: bool,
    /// Record a failure that is expected, as a red-green task needs before its pass
    #[arg(long)]
    red: bool,
    /// After a pass, run the checks on variants of the work, to see what the pass is worth
    #[arg(long, conflicts_with = "red")]
    challenge: bool,
    #[command(flatten)]
    format: Format,
}

#[derive(clap::Args)]
pub(crate) struct Check {
    /// The branch or commit that this branch will be merged into
    #[arg(long, value_name = "REF")]
    base: String,
    #[command(flatten)]
    plan: PlanFile,
    #[command(flatten)]
    format: Format,
}

pub(crate) fn gate(gate: Gate) -> Refusable<Exit> {
    let (report, format) = match gate {
        Gate::TaskStart { repo, which, record, no_guard, format, .. } => {
            let (project, options) = (repo.project()?, StartOptions { record, no_guard });
            let task = which.selection(&project)?.next(&project)?;
            (tasks::task_start(&project, &project.caller()?, &task, options)?, format)
        }
        Gate::TaskComplete { repo, which, base, format } => {
            let (project, actor, task) = which.started(repo.project()?)?;
            shepherd_engine::runs::require_review(&project, &task)?;
            let (selection, base) = (which.selection(&project)?, base.as_deref());
            (tasks::task_complete(&project, &actor, &selection, base, &show_progress)?, format)
        }
        Gate::ChangeClose { repo, change, action, format } => {
            let project = repo.project()?;
            let change = change.change(&project)?;
            let action = if action == "archive" { CloseAction::Archive } else { CloseAction::Sync };
            (tasks::change_close(&project, &change, action, &show_progress)?, format)
        }
    };
    print::report(format, &report)
}

pub(crate) fn verify(Verify { which, mine, red, challenge, format }: Verify) -> Refusable<Exit> {
    let here = Project::current()?;
    let caller = here.caller()?;
    let is_bare = !(red || challenge || which.names_any());
    if mine || (is_bare && tasks::means_own_checks(&here, &caller)?) {
        return print::report(format, &tasks::verify_own(&here, &caller, &show_progress)?);
    }
    let aim = match (red, challenge) {
        (true, _) => VerifyFor::Red,
        (_, true) => VerifyFor::Strength,
        _ => VerifyFor::Pass,
    };
    let (project, actor, task) = which.started(here)?;
    print::report(format, &tasks::verify(&project, &actor, &task, aim, &show_progress)?)
}

pub(crate) fn check(Check { base, plan, format }: Check) -> Refusable<Exit> {
    let project = Project::current()?;
    plan.name_or(&project, None)?;
    print::report(format, &tasks::check(&project, &base, &show_progress)?)
}
