//! The evidence and verdicts that Shepherd writes beside the work, to be committed with it.
//!
//! Each lane has a file of its own, so that they never conflict. They are for people: what
//! Shepherd believes is in the ledger.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use shepherd_project::ledger::Subject;
use shepherd_sandbox::write_atomically;

use crate::runs::contracts;
use crate::runs::progress::View;
use crate::runs::run::Run;
use crate::runs::text::quoted;

/// A file, and what it should hold.
pub(crate) struct Record {
    path: PathBuf,
    title: String,
    sections: Vec<String>,
}

impl Record {
    fn text(&self) -> String {
        format!("# {}\n\nWritten by Shepherd.\n\n{}\n", self.title, self.sections.join("\n\n"))
    }

    pub(crate) fn is_stale(&self) -> bool {
        // Git may have checked it out with other line endings.
        let held = fs::read_to_string(&self.path).unwrap_or_default();
        !self.sections.is_empty() && !held.lines().eq(self.text().lines())
    }

    pub(crate) fn write(&self) -> Result<()> {
        if !self.is_stale() {
            return Ok(());
        }
        let folder = self.path.parent().map_or(Ok(()), fs::create_dir_all);
        folder
            .and_then(|()| write_atomically(&self.path, self.text().as_bytes()))
            .with_context(|| format!("{} cannot be written", self.path.display()))
    }
}

impl Run<'_> {
    pub(crate) fn run_record(&self) -> Record {
        Record {
            path: self.root.root().join(self.layout().folder()).join("reviews.md"),
            title: format!("Reviews of {}", self.name()),
            sections: [Subject::Plan, Subject::Whole]
                .iter()
                .flat_map(|subject| self.verdicts(subject))
                .collect(),
        }
    }

    fn verdicts(&self, subject: &Subject) -> Vec<String> {
        let reviews = self.body.reviews.iter().filter(|review| review.subject == *subject);
        let section = |review: &shepherd_project::ledger::runs::Review| {
            let who = review.by.role.map_or("the user".to_owned(), |role| format!("the {role}"));
            let report =
                review.report.as_ref().map(|path| format!(" See `{path}`.")).unwrap_or_default();
            let findings = review
                .findings
                .as_ref()
                .map(|text| format!("\n\n{}", quoted(text)))
                .unwrap_or_default();
            format!(
                "Review of {} by {who}: **{}**.{report}{findings}",
                subject.in_words(),
                review.verdict
            )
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
        Ok(Record { path, title: format!("Lane {name} of {}", run.name()), sections })
    }
}
