//! Sealed paths outside the work tree that do not exist yet.
//!
//! The view makes a sealed path read-only with a mount, and only a path that exists can have one.
//! So a command can create, say, the user's hook settings. This notices that once it has ended.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use shepherd_policy::{Refusal, Rule};
use shepherd_project::ledger::{Action, Outcome, Timestamp};
use shepherd_project::random;

use crate::confine::backend::{Finding, Report};
use crate::confine::terms::Bounds;
use crate::record::{Author, Evidence, GitSigns, Record, Side, written_path};

/// The sealed paths that were absent when a command started.
pub(crate) struct AbsentSeals {
    paths: Vec<PathBuf>,
    since: Timestamp,
}

impl AbsentSeals {
    pub(crate) fn list(bounds: &Bounds) -> Self {
        let outside = bounds.settings().filter(|path| !path.starts_with(bounds.root()));
        let absent = outside.filter(|path| path.symlink_metadata().is_err());
        Self { paths: absent.cloned().collect(), since: Timestamp::now() }
    }

    /// Renames each file that has appeared, unless another agent is on record as its author, and
    /// adds it to the report. A folder stays, since a host fills such folders by itself.
    pub(crate) fn undo(mut self, bounds: &Bounds, report: &mut Report) -> Result<()> {
        self.paths.retain(|path| path.symlink_metadata().is_ok());
        if self.paths.is_empty() {
            return Ok(());
        }
        let (ledger, mut record) = (bounds.project.ledger()?, Record::new(bounds.root()));
        for entry in ledger.decisions_since(self.since)? {
            if let Some(path) = written_path(&entry) {
                record.add_path(Side::Other, path, Evidence::Logged);
            } else if entry.effect.is_some() && entry.actor != bounds.terms.actor {
                record.add_call(Side::Other, &entry.tree, entry.effect);
            }
        }
        self.paths.retain(|path| record.author_of(path, GitSigns::default()) == Author::Nobody);
        for path in self.paths {
            let subject = path.display().to_string();
            let mut aside = path.clone().into_os_string();
            aside.push(format!(".held-{}", hex::encode(random::<4>()?)));
            let is_folder = path.symlink_metadata().is_ok_and(|found| found.is_dir());
            let (outcome, remedy) = if !is_folder && fs::rename(&path, &aside).is_ok() {
                let kept = aside.display();
                (Outcome::Held, format!("It is kept as {kept}; the user can move it back."))
            } else {
                (Outcome::Found, "It is still there; ask the user to look at it.".to_owned())
            };
            let reason = "no scope reaches it, and it was created while the command ran";
            let refusal = Refusal::new(Rule::SealedPath, &subject, reason, remedy);
            ledger
                .log(&[bounds.decision(Action::Change, &subject, outcome).refused_by(&refusal)])?;
            report.findings.push(Finding { subject, refusal });
        }
        Ok(())
    }
}
