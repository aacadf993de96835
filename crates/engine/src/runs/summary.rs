//! The text of a pull request for a run. What it says of checks and reviews is from the ledger.

use std::fs;

use anyhow::Result;
use itertools::Itertools;
use serde::Serialize;
use shepherd_contract::challenge::Strength;
use shepherd_project::Project;
use shepherd_project::ledger::{Attempt, AttemptState, Review, ReviewVerdict, RunState, Subject};

use crate::jobs::seed;
use crate::runs::markdown::{code, prose};
use crate::runs::plan::Plan;
use crate::runs::run::Run;
use crate::tasks::recorded_challenge;

/// A forge takes a description of about 65,000 characters, which one review could fill.
const MOST_CHARS_QUOTED: usize = 400;

/// The answer of `run summary`.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The run's name.
    pub run: String,
    /// Its state.
    pub state: RunState,
    /// The description, in Markdown.
    pub body: String,
}

/// Describes the run called `name`, whether it is open or has ended.
pub fn summary(project: &Project, name: &str) -> Result<Summary> {
    let run = Run::named(project, name)?;
    let plan = run.plan()?;
    let read = |path: &str| fs::read_to_string(run.root.root().join(path)).unwrap_or_default();
    let (seed, proposal) = (read(&run.layout().seed()), read(&run.location.beside("proposal.md")));
    let goal =
        [seed::section(&seed, "Goal"), why_of(&proposal)].into_iter().find(|it| !it.is_empty());
    let goal = goal.map_or_else(
        || format!("This carries out the plan in {}.", code(&run.layout().plan())),
        |lines| passages(&run, &lines).join("\n\n"),
    );
    let unlanded = plan.items.iter().filter(|item| !plan.done.contains(&item.id));
    let left_out = unlanded
        .map(|item| {
            format!("- Task {} has not landed: {}", prose(&item.id), run.words(&item.title))
        })
        .chain(
            passages(&run, &seed::section(&seed, "Non-goals")).iter().map(|it| format!("- {it}")),
        )
        .collect();
    let sections = [
        ("Tasks", run.landed_tasks(&plan)?),
        ("Reviews", run.review_lines(&plan)),
        ("Left out", left_out),
    ];
    let sections = sections.iter().filter(|(_, lines)| !lines.is_empty());
    let sections = sections.map(|(title, lines)| format!("## {title}\n\n{}", lines.join("\n")));
    let body = [goal, run.standing()].into_iter().chain(sections).join("\n\n") + "\n";
    Ok(Summary { run: name.to_owned(), state: run.state(), body })
}

/// The lines under `## Why` in an OpenSpec proposal.
fn why_of(proposal: &str) -> Vec<&str> {
    let lines = proposal.lines().skip_while(|line| line.trim() != "## Why").skip(1);
    lines.take_while(|line| !line.starts_with('#')).skip_while(|it| it.trim().is_empty()).collect()
}

/// Each paragraph or list item of `lines`, as one line of prose.
fn passages(run: &Run<'_>, lines: &[&str]) -> Vec<String> {
    let mut passages = vec![String::new()];
    for line in lines.iter().map(|line| line.trim()) {
        let item = line.strip_prefix("- ").or(line.strip_prefix("* "));
        match passages.last_mut() {
            Some(last) if item.is_none() && !line.is_empty() => last.extend([" ", line]),
            _ => passages.push(item.unwrap_or_default().to_owned()),
        }
    }
    passages.iter().map(|text| run.words(text)).filter(|text| !text.is_empty()).collect()
}

fn meaning(strength: Strength) -> &'static str {
    match strength {
        Strength::Proved => "the checks fail without the work",
        Strength::Exercised => "the checks pass without the work, and fail when it is spoilt",
        Strength::ChangedTests => "the tests that were there no longer pass",
        Strength::Unchallenged => "it is not known whether the checks notice the work",
        Strength::Blind => "the checks pass whatever becomes of the work",
        Strength::Weakened => "only changing the tests made them pass",
    }
}

impl Run<'_> {
    fn words(&self, text: &str) -> String {
        prose(&self.without_local_paths(text))
    }

    fn standing(&self) -> String {
        match self.state() {
            RunState::Closed => {
                "Shepherd ran every check below on the merged result, and all passed."
            }
            RunState::Abandoned => "**The run was abandoned.** Its closing checks have not passed.",
            _ => "**The run is still open.** Its closing checks have not passed yet.",
        }
        .to_owned()
    }

    /// The ledger still has the tasks once their plan is archived.
    fn landed_tasks(&self, plan: &Plan) -> Result<Vec<String>> {
        let mut attempts = self.project.ledger()?.all_attempts()?;
        attempts.retain(|Attempt { task, state, .. }| {
            let has_landed = task.change == self.name() && self.body.done.contains(&task.id);
            has_landed && *state == AttemptState::Completed
        });
        let latest = attempts.iter().rev().unique_by(|attempt| &attempt.task.id);
        let place = |it: &&Attempt| (plan.item(&it.task.id).map(|item| item.line), it.started);
        let mut lines = Vec::new();
        for attempt in latest.sorted_by_key(place) {
            lines.push(format!("- **{}** {}", prose(&attempt.task.id), self.words(&attempt.title)));
            let runs = self.project.ledger()?.check_runs(attempt)?;
            let commands = runs.iter().filter(|run| run.passed()).map(|run| &run.command).unique();
            let shown = |command: &String| code(&self.without_local_paths(command));
            lines.extend(commands.map(|command| format!("  - Check: {}", shown(command))));
            let found = recorded_challenge(self.project, attempt)?;
            let strength = found.map_or(Strength::Unchallenged, |it| it.strength);
            lines.push(format!("  - Strength: {strength} ({})", meaning(strength)));
        }
        Ok(lines)
    }

    /// Each subject's last verdict, over what its reviewers found on the way.
    fn review_lines(&self, plan: &Plan) -> Vec<String> {
        let subjects = self.body.reviews.iter().map(|review| &review.subject);
        let subjects = subjects.unique_by(ToString::to_string).sorted_by_key(|it| match it {
            Subject::Plan => (0, None),
            Subject::Task(id) => (1, plan.item(id).map(|item| item.line)),
            Subject::Lane(_) => (2, None),
            Subject::Whole => (3, None),
        });
        let mut lines = Vec::new();
        for subject in subjects {
            let Some(last) = self.last_review(subject) else { continue };
            let (what, reviewer) = (prose(&subject.in_words()), subject.reviewer());
            lines.push(match last.verdict {
                ReviewVerdict::Pass => format!("- The {reviewer} passed {what}."),
                ReviewVerdict::Redo => format!("- The {reviewer} **rejected** {what}."),
                ReviewVerdict::Waived => format!("- The user **waived** the review of {what}."),
            });
            let reviews = self.body.reviews.iter().filter(|review| review.subject == *subject);
            lines.extend(reviews.filter_map(|review| self.finding(review, review == last)));
        }
        lines
    }

    fn finding(&self, review: &Review, is_last: bool) -> Option<String> {
        let text = self.without_local_paths(review.findings.as_deref()?);
        let more = if text.chars().count() > MOST_CHARS_QUOTED { " …" } else { "" };
        let text = prose(&String::from_iter(text.chars().take(MOST_CHARS_QUOTED)));
        let label = match review.verdict {
            ReviewVerdict::Pass => "Remark",
            ReviewVerdict::Redo if is_last => "Findings",
            ReviewVerdict::Redo => "Sent back earlier",
            ReviewVerdict::Waived => "Reason",
        };
        Some(format!("  - {label}: {text}{more}"))
    }
}
