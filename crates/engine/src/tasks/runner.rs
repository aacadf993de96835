//! Runs one of a task's commands.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Result;
use shepherd_contract::Run;
use shepherd_policy::{Actor, Refusable, RepoPath, Scope};
use shepherd_project::Project;
use shepherd_project::ledger::Timestamp;
use shepherd_project::ledger::tasks::CheckRun;

use crate::confine::{Exit, Terms, check_launch, run_check, run_in_place};

/// How much of the end of a command's output is kept.
const TAIL_BYTES: usize = 4096;

pub(crate) struct Runner<'a> {
    pub project: &'a Project,
    pub actor: &'a Actor,
    pub scope: &'a Scope,
    pub fingerprint: &'a str,
    pub red: bool,
    pub progress: &'a dyn Fn(&str),
}

pub(crate) struct Ran {
    /// The evidence, but for its content hash.
    pub record: CheckRun,
    /// What the command changed, or tried to, outside the scope.
    pub note: Option<String>,
    landed: Vec<PathBuf>,
}

impl Ran {
    /// Whether the command itself changed `path`.
    pub(crate) fn wrote(&self, path: &RepoPath) -> bool {
        self.landed.iter().any(|landed| Path::new(path.as_str()).starts_with(landed))
    }
}

impl Runner<'_> {
    /// Runs the command under the scope.
    pub(crate) fn run(&self, run: &Run) -> Refusable<Ran> {
        let terms = Terms::check(self.actor.clone(), self.scope.clone(), &run.command);
        let (limit, started) = self.begin(run)?;
        let report = run_check(self.project, &terms, limit, TAIL_BYTES)?;
        let command = &run.command;
        let note = if report.held.is_some() {
            Some(format!(
                "what `{command}` wrote outside Touch, or left unfinished, was held back; see \
                 `shepherd held list`"
            ))
        } else {
            let found: Vec<_> =
                report.findings.iter().map(|finding| finding.subject.as_str()).collect();
            (!found.is_empty()).then(|| {
                format!("`{command}` changed {} outside Touch; undo that", found.join(", "))
            })
        };
        Ok(Ran { record: self.record(run, &report.exit, started), note, landed: report.landed })
    }

    /// Runs the command on the real tree, with no ledger, as CI does in a throwaway clone.
    pub(crate) fn run_unrecorded(&self, run: &Run) -> Result<CheckRun> {
        let (limit, started) = self.begin(run)?;
        let launch = check_launch(self.project, &run.command, limit, TAIL_BYTES);
        Ok(self.record(run, &run_in_place(&launch)?, started))
    }

    fn begin(&self, run: &Run) -> Result<(Duration, Instant)> {
        (self.progress)(&run.command);
        Ok((Duration::from_secs(self.project.config()?.verify.timeout_seconds), Instant::now()))
    }

    fn record(&self, run: &Run, exit: &Exit, started: Instant) -> CheckRun {
        CheckRun {
            at: Timestamp::now(),
            actor: self.actor.clone(),
            label: run.label.clone(),
            command: run.command.clone(),
            red: self.red,
            exit_status: (!exit.timed_out).then(|| exit.code().into()),
            duration_ms: started.elapsed().as_millis().try_into().unwrap_or(u64::MAX),
            output: String::from_utf8_lossy(&exit.tail).into_owned(),
            fingerprint: self.fingerprint.into(),
            content: String::new(),
        }
    }
}
