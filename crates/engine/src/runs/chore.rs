//! The steps of a run that need no judgement, and so no model.

use anyhow::Context;
use itertools::Itertools;
use serde::Serialize;
use shepherd_contract::{Problem, few};
use shepherd_policy::{Refusable, TaskRef};
use shepherd_project::ledger::RunState;
use shepherd_project::{Project, at_a_glance, end_glance};

use crate::runs::advice::runner_exclusions;
use crate::runs::lane::{Prepared, Synced};
use crate::runs::review::require_review;
use crate::runs::run::Run;
use crate::runs::text::command;
use crate::tasks::{self, GateReport, Selection, VerifyFor};

/// A step that Shepherd can take by itself. Each holds the name of its lane or the id of its task.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "step", content = "of", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Chore {
    /// `run advance`.
    Advance,
    /// `lane commit --plan`.
    CommitPlan,
    /// `lane open`.
    Open(String),
    /// `lane prepare`.
    Prepare(String),
    /// `lane commit`.
    Commit(String),
    /// `lane sync`.
    Sync(String),
    /// `lane check`.
    Check(String),
    /// `lane land`.
    Land(String),
    /// `task amend`.
    Amend(String),
    /// `verify`.
    Verify(String),
    /// `verify --challenge`.
    Challenge(String),
    /// `gate task-complete`.
    Complete(String),
    /// `task abandon`.
    Abandon(String),
}

/// What came of a chore.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Done {
    /// The chore.
    #[serde(flatten)]
    pub chore: Chore,
    /// False if a check failed, a merge conflicted or a gate found problems.
    pub ok: bool,
    /// What happened, in whole sentences.
    pub said: String,
}

impl Chore {
    /// The command that does the same in the run called `run`.
    pub(crate) fn command(&self, run: &str) -> String {
        let on_task =
            |words: &[&'static str], id| [words, &["--change", run, "--task", id]].concat();
        let words = match self {
            Self::Advance => vec!["run", "advance"],
            Self::CommitPlan => vec!["lane", "commit", "--plan"],
            Self::Open(lane) => vec!["lane", "open", lane],
            Self::Prepare(lane) => vec!["lane", "prepare", lane],
            Self::Commit(lane) => vec!["lane", "commit", lane],
            Self::Sync(lane) => vec!["lane", "sync", lane],
            Self::Check(lane) => vec!["lane", "check", lane],
            Self::Land(lane) => vec!["lane", "land", lane],
            Self::Amend(id) => on_task(&["task", "amend"], id),
            Self::Verify(id) => on_task(&["verify"], id),
            Self::Challenge(id) => on_task(&["verify", "--challenge"], id),
            Self::Complete(id) => on_task(&["gate", "task-complete"], id),
            Self::Abandon(id) => on_task(&["task", "abandon"], id),
        };
        command(["shepherd"].into_iter().chain(words))
    }

    /// Whether it writes to `.git`. Outside a sandbox, such a chore runs none of the project's code.
    pub(crate) fn writes_git(&self) -> bool {
        matches!(
            self,
            Self::CommitPlan | Self::Open(_) | Self::Commit(_) | Self::Sync(_) | Self::Land(_)
        )
    }
}

/// Whether a chore went well, and what there is to say.
type Outcome = (bool, String);

fn judged(problems: &[Problem], passed: String, failed: &str) -> Outcome {
    match problems {
        [] => (true, passed),
        _ => (false, format!("{failed}: {}.", problems.iter().map(|it| &it.message).join("; "))),
    }
}

fn committed(commit: Option<String>, what: &str) -> Outcome {
    match commit {
        Some(_) => (true, format!("Committed {what}.")),
        None => (false, format!("There was nothing to commit of {what}.")),
    }
}

fn gated(report: &GateReport, passed: &str, failed: &str) -> Outcome {
    let strength = report.strength.iter().map(|it| format!(" Its checks are {it}.")).join("");
    judged(&report.problems, format!("{passed}.{strength}"), failed)
}

impl Run<'_> {
    /// Whether `chore` is sure to run none of the project's code.
    pub(crate) fn runs_no_code(&self, chore: &Chore) -> Refusable<bool> {
        Ok(match chore {
            Chore::Advance => self.state() != RunState::Closing,
            Chore::Complete(id) => {
                let (tree, task) = self.started(id)?;
                tasks::challenge::is_settled(&tree, &task)?
            }
            Chore::Check(lane) => self.verified_already(lane)?.is_some(),
            chore => chore.writes_git(),
        })
    }

    /// Does `chore` by the function behind its command, which judges for itself whether it is due.
    pub(crate) fn take(&mut self, chore: &Chore, progress: &dyn Fn(&str)) -> Refusable<Done> {
        let actor = self.project.caller()?;
        // These two may go on with the caller's glance. They change a work tree only through
        // `confine::run`, `Trial::run` and `lane::git`, each of which ends it.
        if !matches!(chore, Chore::Verify(_) | Chore::Commit(_)) {
            end_glance();
        }
        let (ok, said) = match chore {
            Chore::Advance => {
                let moved = self.advance(progress)?;
                let stays = format!("The run stays {}", moved.state);
                let warning = moved.warning.iter().map(|warning| format!(" {warning}")).join("");
                judged(&moved.missing, format!("The run is now {}.{warning}", moved.state), &stays)
            }
            Chore::CommitPlan => {
                let what = if self.records_are_due(&self.plan()?)? { "records" } else { "plan" };
                committed(self.commit_plan(None)?, &format!("the {what}"))
            }
            Chore::Open(lane) => {
                self.open_lane(lane)?;
                // The advice is the same for every lane, so only the first gives it.
                let lines = if self.body.lanes.len() == 1 {
                    runner_exclusions(&self.root)?
                } else {
                    Vec::new()
                };
                let lines = lines.iter().map(|line| format!(" Note that {line}."));
                (true, format!("Opened lane {lane}.{}", lines.format("")))
            }
            Chore::Prepare(lane) => {
                let Prepared { failure, warnings, .. } = self.prepare_lane(lane, progress)?;
                let notes = warnings.iter().map(|it| format!(" Note that {it}.")).join("");
                match failure {
                    Some(it) => (false, format!("`{}` failed in lane {lane}.{notes}", it.command)),
                    None => (true, format!("Prepared lane {lane}.{notes}")),
                }
            }
            Chore::Commit(lane) => {
                committed(self.commit_lane(lane, None, false)?, &format!("lane {lane}"))
            }
            Chore::Sync(lane) => match self.sync_lane(lane)? {
                Synced::Conflict { files } => {
                    (false, format!("The merge into lane {lane} conflicts in {}.", few(files)))
                }
                _ => (true, format!("Merged {} into lane {lane}.", self.body.target)),
            },
            Chore::Check(lane) if self.is_outside_sandbox => {
                let checked = self.verified_already(lane)?;
                let checked = checked.with_context(|| format!("lane {lane} has just changed"))?;
                self.update_lane(lane, |record| record.checked = Some(checked))?;
                self.log(&format!("lane check {lane}: passed already"))?;
                (true, format!("The checks have passed already on these files of lane {lane}."))
            }
            Chore::Check(lane) => {
                let checked = self.check_lane(lane, progress)?;
                match few(checked.failures().map(|it| format!("`{}`", it.command))) {
                    none if none.is_empty() => (true, format!("The checks pass in lane {lane}.")),
                    failed => (false, format!("{failed} failed in lane {lane}.")),
                }
            }
            Chore::Land(lane) => {
                let landing = self.land_lane(lane)?;
                let kept = landing.kept.iter().map(|kept| {
                    format!(" Ignored files that did not land are in {}.", kept.display())
                });
                let kept = kept.chain(landing.left.iter().map(|left| format!(" {left}")));
                (true, format!("Landed lane {lane} as {:.12}.{}", landing.commit, kept.format("")))
            }
            Chore::Amend(id) => {
                let (tree, task) = self.started(id)?;
                tasks::amend(&tree, &actor, &task)?;
                (true, format!("Task {id} is now held to its new contract."))
            }
            Chore::Verify(id) | Chore::Challenge(id) => {
                let (tree, task) = self.started(id)?;
                let is_plain = matches!(chore, Chore::Verify(_));
                let aim = if is_plain { VerifyFor::Pass } else { VerifyFor::Strength };
                let report = tasks::verify(&tree, &actor, &task, aim, progress)?;
                gated(&report, &format!("Verified task {id}"), &format!("Task {id} does not pass"))
            }
            Chore::Complete(id) => {
                let (tree, task) = self.started(id)?;
                let report = at_a_glance(|| -> Refusable<_> {
                    require_review(&tree, &task)?;
                    let selection = Selection { change: Some(task.change), task: Some(task.id) };
                    Ok(tasks::task_complete(&tree, &actor, &selection, None, progress)?)
                })?;
                let failed = format!("Task {id} is not complete");
                gated(&report, &format!("Completed task {id}"), &failed)
            }
            Chore::Abandon(id) => {
                let (tree, task) = self.started(id)?;
                tasks::abandon(&tree, &actor, &task)?;
                (true, format!("Left task {id} to the closing checks."))
            }
        };
        Ok(Done { chore: chore.clone(), ok, said })
    }

    /// A task, and the work tree that it is started in: its lane's while that is open.
    fn started(&self, id: &str) -> Refusable<(Project, TaskRef)> {
        let lane = self.plan()?.lane_of(id).and_then(|lane| self.lane_tree(&lane.name));
        let tree = lane.map_or_else(|| self.project.work_tree(self.root.root()), Ok)?;
        Ok((tree, self.task_ref(id)))
    }
}
