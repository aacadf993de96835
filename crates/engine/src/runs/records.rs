//! The evidence and verdicts that Shepherd writes beside the work, for people. What Shepherd
//! believes is in the ledger.
//!
//! They gather in the run's folder in the root's work tree, and are committed together at the end,
//! so that no task's commit holds any.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use shepherd_policy::Refusable;
use shepherd_project::Records;
use shepherd_project::ledger::{Review, RunState, Subject};
use shepherd_sandbox::write_atomically;
use walkdir::WalkDir;

use crate::runs::contracts;
use crate::runs::plan::Plan;
use crate::runs::progress::View;
use crate::runs::review::ReviewStatus;
use crate::runs::run::Run;
use crate::runs::text::{abbreviated, quoted};

const LOCAL_MARK: &str = "# [runs] records = \"local\"\n*\n";

/// A file, and what it should hold.
struct RecordFile {
    path: PathBuf,
    /// None if there is nothing to record.
    text: Option<String>,
}

impl RecordFile {
    fn new(run: &Run<'_>, path: PathBuf, title: &str, sections: &[String]) -> Self {
        let text = format!("# {title}\n\nWritten by Shepherd.\n\n{}\n", sections.join("\n\n"));
        Self { path, text: (!sections.is_empty()).then(|| run.without_local_paths(&text)) }
    }

    fn is_stale(&self) -> bool {
        // Git may have checked it out with other line endings.
        let held = fs::read_to_string(&self.path).unwrap_or_default();
        self.text.as_ref().is_some_and(|text| !held.lines().eq(text.lines()))
    }

    fn write(&self) -> Result<()> {
        let Some(text) = self.text.as_ref().filter(|_| self.is_stale()) else { return Ok(()) };
        put(&self.path, text.as_bytes())
    }
}

fn put(path: &Path, bytes: &[u8]) -> Result<()> {
    let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
    let written = folder.and_then(|()| write_atomically(path, bytes));
    written.with_context(|| format!("{} cannot be written", path.display()))
}

impl Run<'_> {
    /// Whether nothing more will be recorded: the merged result has passed its review.
    pub(crate) fn records_are_due(&self, plan: &Plan) -> Refusable<bool> {
        Ok(self.state() == RunState::Closing
            && plan.lanes.iter().all(|lane| plan.has_landed(lane))
            && self.review_status(plan, &Subject::Whole)? == ReviewStatus::Passed)
    }

    pub(crate) fn needs_records_commit(&self, plan: &Plan) -> Refusable<bool> {
        Ok(!self.keeps_records_local()?
            && self.records_are_due(plan)?
            && (self.run_record().is_stale() || !self.uncommitted_records()?.is_empty()))
    }

    pub(crate) fn uncommitted_records(&self) -> Result<BTreeSet<String>> {
        if self.keeps_records_local()? {
            return Ok(BTreeSet::new());
        }
        self.root.git().uncommitted_in(&self.layout().folder())
    }

    pub(crate) fn keeps_records_local(&self) -> Result<bool> {
        Ok(self.root.config()?.runs.records == Records::Local)
    }

    fn records_folder(&self) -> PathBuf {
        self.root.root().join(self.layout().folder())
    }

    /// Hides the records from git if they are to stay local, and shows them again if not.
    pub(crate) fn mark_records(&self) -> Result<()> {
        let mark = self.records_folder().join(".gitignore");
        if self.keeps_records_local()? {
            put(&mark, LOCAL_MARK.as_bytes())?;
        } else if fs::read(&mark).is_ok_and(|held| held == LOCAL_MARK.as_bytes()) {
            fs::remove_file(&mark)?;
        }
        Ok(())
    }

    /// Writes the last record, and takes this machine's paths out of those that agents wrote.
    pub(crate) fn write_records(&self) -> Result<()> {
        self.mark_records()?;
        self.run_record().write()?;
        let entries = WalkDir::new(self.records_folder()).into_iter().flatten();
        for file in entries.filter(|entry| entry.file_type().is_file()) {
            let Ok(text) = fs::read_to_string(file.path()) else { continue };
            let portable = self.without_local_paths(&text);
            if portable != text {
                put(file.path(), portable.as_bytes())?;
            }
        }
        Ok(())
    }

    /// `text`, with paths in the run's work trees made relative, and the home folder as `~`.
    pub(crate) fn without_local_paths(&self, text: &str) -> String {
        let lanes = self.body.lanes.keys().map(|name| self.lane_root(name));
        let trees = lanes.chain([self.root.root().to_owned()]).map(|tree| (tree, "."));
        let folders = trees.chain(std::env::home_dir().map(|home| (home, "~")));
        folders.fold(text.to_owned(), |text, (folder, name)| {
            abbreviated(&text, &folder.to_string_lossy(), name)
        })
    }

    fn run_record(&self) -> RecordFile {
        let path = self.records_folder().join("reviews.md");
        let sections = [self.verdicts(&Subject::Plan), self.verdicts(&Subject::Whole)].concat();
        RecordFile::new(self, path, &format!("Reviews of {}", self.name()), &sections)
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
    /// The files in the lane's copy of the run's folder that git does not track.
    pub(crate) fn new_reports(&self) -> Result<Vec<PathBuf>> {
        self.tree.git().paths(["ls-files", "-z", "--others", "--", &self.run.layout().folder()])
    }

    /// Writes the lane's record in the root's work tree, and moves its reports there. One whose
    /// name is taken gets another.
    pub(crate) fn hand_over_records(&self) -> Result<()> {
        self.run.mark_records()?;
        self.record()?.write()?;
        for path in self.new_reports()? {
            let (from, mut to) = (self.tree.root().join(&path), self.run.root.root().join(&path));
            if !from.symlink_metadata()?.is_file() {
                continue;
            }
            let report = fs::read(&from)?;
            while fs::read(&to).is_ok_and(|held| held != report) {
                let name = to.file_name().unwrap_or_default().to_string_lossy();
                to = to.with_file_name(format!("{}-{name}", self.lane.name));
            }
            put(&to, &report)?;
            fs::remove_file(&from)?;
        }
        Ok(())
    }

    fn record(&self) -> Result<RecordFile> {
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
        let path = run.records_folder().join(format!("lane-{name}.md"));
        Ok(RecordFile::new(run, path, &format!("Lane {name} of {}", run.name()), &sections))
    }
}
