//! Runs one of a task's commands.

use std::time::{Duration, Instant};

use anyhow::Result;
use itertools::Itertools;
use shepherd_contract::Run;
use shepherd_policy::{Actor, Refusable, Scope};
use shepherd_project::Project;
use shepherd_project::ledger::{CheckRun, Timestamp};

use crate::confine::{Exit, Report, Terms, check_launch, run_check, run_in_place};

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

impl Runner<'_> {
    /// Runs the command under the scope. The evidence still lacks its content hash.
    pub(crate) fn run(&self, run: &Run) -> Refusable<(CheckRun, Report)> {
        let terms = Terms::check(self.actor.clone(), self.scope.clone(), &run.command);
        let (limit, started) = self.begin(run)?;
        let report = run_check(self.project, &terms, limit, TAIL_BYTES)?;
        Ok((self.record(run, &report.exit, started), report))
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

/// What `command` changed, or tried to, outside the scope.
pub(crate) fn stray_writes(command: &str, report: &Report) -> Option<String> {
    if report.held.is_some() {
        return Some(format!(
            "what `{command}` wrote outside Touch, or left unfinished, was held back; see \
             `shepherd held list`"
        ));
    }
    if let Some(first) = report.refused.first() {
        return Some(format!("`{command}` was kept from writing {}, outside Touch", first.subject));
    }
    let found = report.findings.iter().map(|finding| &finding.subject).join(", ");
    (!found.is_empty()).then(|| format!("`{command}` changed {found} outside Touch; undo that"))
}
