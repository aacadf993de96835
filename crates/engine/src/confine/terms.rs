//! What a command is held to.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use shepherd_policy::{Actor, Policy, Refusal, RepoPath, Role, Scope};
use shepherd_project::ledger::{Action, Decision, Outcome};
use shepherd_project::{Boundary, Place, Project};

use crate::confine::Mode;

/// Who runs a command, and what it may change.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Terms {
    /// Whom the log names.
    pub actor: Actor,
    /// What may land.
    pub scope: Scope,
    /// The command as shell text, for the log and for `[shell] audit_only`.
    pub text: String,
    /// A mode that overrides the config.
    pub mode: Option<Mode>,
}

/// A file in the scope that is about to be written or deleted.
#[derive(Debug, Clone)]
pub struct Candidate {
    /// Where it would land. The real tree still has the old version.
    pub path: RepoPath,
    /// Where to read the new version; none for a deletion.
    pub content: Option<PathBuf>,
}

/// Sees all of a staged command's candidates at once, and names those that are to be held instead.
pub type Veto<'a> = &'a dyn Fn(&Project, &Actor, &[Candidate]) -> Vec<(RepoPath, Refusal)>;

/// The [`Veto`] that lets everything land.
pub fn no_veto(_: &Project, _: &Actor, _: &[Candidate]) -> Vec<(RepoPath, Refusal)> {
    Vec::new()
}

/// [`Terms`], set in a work tree.
pub(crate) struct Bounds<'a> {
    pub(crate) project: &'a Project,
    pub(crate) terms: &'a Terms,
    pub(crate) boundary: Boundary,
    policy: OnceCell<Policy>,
}

impl<'a> Bounds<'a> {
    pub(crate) fn new(project: &'a Project, terms: &'a Terms) -> Result<Self> {
        let boundary = Boundary::new(project, terms.scope.clone())?;
        Ok(Self { project, terms, boundary, policy: OnceCell::new() })
    }

    pub(crate) fn root(&self) -> &'a Path {
        self.project.root()
    }

    /// Whether the ignore rules cannot excuse a change to `path`.
    pub(crate) fn is_protected(&self, path: &Path) -> bool {
        matches!(
            self.boundary.place(&self.root().join(path)),
            Place::Protected(_) | Place::Sealed(_)
        )
    }

    /// Judges a write to `path`, which is relative to the root or absolute.
    pub(crate) fn check(&self, path: &Path) -> Result<(), Refusal> {
        let (actor, full) = (&self.terms.actor, self.root().join(path));
        self.boundary
            .check(
                self.policy.get_or_init(Policy::builtin),
                actor.role.unwrap_or(Role::Coder),
                &full,
            )
            .map_err(|refusal| match self.boundary.place(&full) {
                _ if actor.session.is_some() => refusal,
                Place::OutOfScope(_) => refusal.with_remedy("To allow it, add it to --scope."),
                Place::Protected(_) => {
                    refusal.with_remedy("To allow it, name it exactly in --scope.")
                }
                _ => refusal.with_remedy("Make this change without `shepherd exec`."),
            })
    }

    pub(crate) fn decision(&self, action: Action, subject: &str, outcome: Outcome) -> Decision {
        Decision::new(self.terms.actor.clone(), self.root(), action, subject, outcome)
    }
}
