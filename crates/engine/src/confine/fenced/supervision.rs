//! Answers the fence's questions, in its supervisor.

use std::cell::OnceCell;
use std::io;
use std::path::Path;

use anyhow::Result;
use shepherd_policy::{Refusal, Rule};
use shepherd_project::{Place, Project, Seal, cached};
use shepherd_sandbox::fence::{Journal, Judge, Question, Reason, Standing};

use super::conclusion::conclude;
use super::git_folder;
use super::warden::{Assessment, Warden};
use crate::confine::audited::Audit;
use crate::confine::desk::Desk;
use crate::confine::terms::{Bounds, Terms};

/// The name, in a journal's folder, of what an audit found of the processes that could not be read.
pub(super) const FINDINGS: &str = "findings.json";

/// The supervisor is a fork that has closed the front's descriptors, so it must not use the front's
/// connection to the ledger. It has a [`Project`] of its own, from which nothing is read until a
/// command first writes.
pub(super) struct Supervision<'a> {
    project: &'a Project,
    terms: &'a Terms,
    desk: &'a Desk,
    bounds: &'a OnceCell<Bounds<'a>>,
    warden: Option<Warden<'a>>,
    /// Under way from the first write of a process that cannot be read.
    audit: Option<Audit<'a>>,
}

impl<'a> Supervision<'a> {
    /// `bounds` is empty, and is where the supervisor keeps its own.
    pub(super) fn new(
        project: &'a Project,
        terms: &'a Terms,
        desk: &'a Desk,
        bounds: &'a OnceCell<Bounds<'a>>,
    ) -> Self {
        Self { project, terms, desk, bounds, warden: None, audit: None }
    }

    fn bounds(&self) -> Result<&'a Bounds<'a>> {
        cached(self.bounds, || Bounds::new(self.project, self.terms))
    }

    fn warden(&mut self) -> Result<&mut Warden<'a>> {
        let warden = match self.warden {
            Some(ref mut warden) => return Ok(warden),
            None => Warden::new(self.bounds()?, self.desk.dir())?,
        };
        Ok(self.warden.insert(warden))
    }

    fn assess(&mut self, question: &Question) -> Assessment {
        let is_free = self.terms.is_free;
        let assess = if is_free { Warden::assess_free } else { Warden::assess };
        self.warden().and_then(|warden| assess(warden, question)).unwrap_or_else(|error| {
            let reason = format!("Shepherd cannot tell who may write it: {error:#}");
            let (path, remedy) = (question.path.display(), "Run `shepherd doctor`.");
            (Standing::Closed, Some(Refusal::new(Rule::ShepherdFault, path, reason, remedy)))
        })
    }

    fn finish_audit(&mut self, journal: &Journal) -> Result<()> {
        let Some(audit) = self.audit.take() else { return Ok(()) };
        let (root, traces) = (self.project.root(), journal.read()?.traces);
        let is_traced =
            |path: &Path| traces.binary_search_by(|it| it.path.cmp(&root.join(path))).is_ok();
        let audited = audit.finish(&is_traced)?;
        Ok(std::fs::write(journal.folder()?.join(FINDINGS), serde_json::to_vec(&audited)?)?)
    }
}

impl Judge for Supervision<'_> {
    fn standing(&mut self, question: &Question) -> Standing {
        self.assess(question).0
    }

    fn is_free_throughout(&mut self, folder: &Path) -> bool {
        self.warden().and_then(|warden| warden.is_free_throughout(folder)).unwrap_or(false)
    }

    fn explain(&mut self, question: &Question) -> Reason {
        let Some(refusal) = self.assess(question).1 else { return Reason::default() };
        // Programs that only read try these, and do without: git locks the index to refresh it, and
        // a `shepherd` command opens the ledger for writing, or updates an index.
        let is_incidental = match self.bounds().map(|it| it.boundary.place(question.path)) {
            Ok(Place::Sealed(Seal::Git)) => {
                !self.terms.is_free && git_folder::discarding(question).is_none()
            }
            Ok(Place::Sealed(Seal::State)) => question
                .command_line()
                .first()
                .is_some_and(|it| Path::new(it).ends_with("shepherd")),
            _ => false,
        };
        let line =
            (!is_incidental).then(|| refusal.to_string().replace(char::is_control, "\u{fffd}"));
        Reason { line, detail: serde_json::to_value(refusal).unwrap_or_default() }
    }

    fn admit_unreadable(&mut self, _: &Journal) -> io::Result<()> {
        let audit = self.bounds().and_then(Audit::start);
        self.audit = Some(audit.map_err(|error| io::Error::other(format!("{error:#}")))?);
        Ok(())
    }

    fn close(&mut self, journal: &Journal) {
        // With no findings on file, the conclusion says that the audit failed.
        let _ = self.finish_audit(journal);
    }

    fn conclude(&mut self, journal: Journal) {
        // Nobody is there to be told of a failure. The journal then stays for the next call.
        let _ = Bounds::new(self.project, self.terms)
            .and_then(|bounds| conclude(&bounds, journal, self.desk, false));
    }
}
