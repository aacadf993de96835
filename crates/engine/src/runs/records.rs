//! The evidence and verdicts that Shepherd writes beside the work, to be committed with it.
//!
//! Each lane has a file of its own, so that they never conflict. They are for people: what
//! Shepherd believes is in the ledger.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use shepherd_policy::Refusable;
use shepherd_project::ledger::{Review, RunState, Subject};
use shepherd_sandbox::write_atomically;

use crate::runs::contracts;
use crate::runs::plan::Plan;
use crate::runs::progress::View;
use crate::runs::review::ReviewStatus;
use crate::runs::run::Run;
use crate::runs::text::quoted;

/// A file, and what it should hold.
pub(crate) struct Record {
    path: PathBuf,
    /// None if there is nothing to record.
    text: Option<String>,
}

impl Record {
    fn new(path: PathBuf, title: &str, sections: &[String]) -> Self {
        let text = format!("# {title}\n\nWritten by Shepherd.\n\n{}\n", sections.join("\n\n"));
        Self { path, text: (!sections.is_empty()).then_some(text) }
    }

    pub(crate) fn is_stale(&self) -> bool {
        // Git may have checked it out with other line endings.
        let held = fs::read_to_string(&self.path).unwrap_or_default();
        self.text.as_ref().is_some_and(|text| !held.lines().eq(text.lines()))
    }

    pub(crate) fn write(&self) -> Result<()> {
        let Some(text) = self.text.as_ref().filter(|_| self.is_stale()) else { return Ok(()) };
        let folder = self.path.parent().map_or(Ok(()), fs::create_dir_all);
        folder
            .and_then(|()| write_atomically(&self.path, text.as_bytes()))
            .with_context(|| format!("{} cannot be written", self.path.display()))
    }
}

impl Run<'_> {
    /// Whether nothing more will be recorded: the merged result has passed its review.
    pub(crate) fn records_are_due(&self, plan: &Plan) -> Refusable<bool> {
        Ok(self.state() == RunState::Closing
            && plan.lanes.iter().all(|lane| plan.has_landed(lane))
            && self.review_status(plan, &Subject::Whole)? == ReviewStatus::Passed)
    }

    pub(crate) fn run_record(&self) -> Record {
        let path = self.root.root().join(self.layout().folder()).join("reviews.md");
        let sections = [self.verdicts(&Subject::Plan), self.verdicts(&Subject::Whole)].concat();
        Record::new(path, &format!("Reviews of {}", self.name()), &sections)
    }

    fn verdicts(&self, subject: &Subject) -> Vec<String> {
        let reviews = self.body.reviews.iter().filter(|review| review.subject == *subject);
        let section = |Review { by, report, findings, verdict, .. }: &Review| {
            let who = by.role.map_or("the user".to_owned(), |role| format!("the {role}"));
            let report = report.as_ref().map_or(String::new(), |path| format!(" See `{path}`."));
            let findings =
                findings.as_deref().map_or(String::new(), |it| format!("\n\n{}", quoted(it)));
            format!("Review of {} by {who}: **{verdict}**.{report}{findings}", subject.in_words())
        };
        reviews.map(section).collect()
    }
}

impl View<'_> {
    pub(crate) fn record(&self) -> Result<Record> {
        let (run, name) = (self.run, &self.lane.name);
        let mut sections = Vec::new();
        for item in self.own_items().filter(|item| item.ticked) {
            sections.push(format!("## {} {}", item.id, item.title));
            sections.extend(contracts::evidence(&self.tree, &run.task_ref(&item.id))?);
            sections.extend(run.verdicts(&Subject::Task(item.id.clone())));
        }
        let whole = run.verdicts(&Subject::Lane(name.clone()));
        sections.extend((!whole.is_empty()).then(|| "## The lane as a whole".to_owned()));
        sections.extend(whole);
        let path = self.tree.root().join(run.layout().folder()).join(format!("lane-{name}.md"));
        Ok(Record::new(path, &format!("Lane {name} of {}", run.name()), &sections))
    }
}
