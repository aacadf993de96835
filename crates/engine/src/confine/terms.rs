//! What a command is held to.

use std::cell::{OnceCell, RefCell};
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use shepherd_policy::judge::{self, Authority, Limit, WriteFacts};
use shepherd_policy::{Actor, Policy, Refusal, RepoPath, Role, Rule, Scope};
use shepherd_project::ledger::{Action, Decision, Outcome};
use shepherd_project::{Boundary, Mode, Place, Project, Seal, folder_of};

use crate::authority::{Agent, Writes};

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
    /// Whether it is a check, which writes as its task's writer whoever asks for it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_check: bool,
    /// Whether it comes from `shepherd exec`, whose callers expect it to run to its end whatever it
    /// writes.
    #[serde(skip)]
    pub is_exec: bool,
    /// Whether it may write git's own files, because the hook has allowed its git commands.
    #[serde(skip)]
    pub opens_git: bool,
    /// Whether its actor has no scope, so that only others' work is closed to it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_free: bool,
}

impl Terms {
    /// The terms of a command that `actor` runs, which may change `scope` at most.
    pub fn new(actor: Actor, scope: Scope, text: &str) -> Self {
        Self {
            actor,
            scope,
            text: text.to_owned(),
            mode: None,
            is_check: false,
            is_exec: false,
            opens_git: false,
            is_free: false,
        }
    }

    /// The terms of a free agent's command, while others have work in its tree.
    pub fn beside(actor: Actor, text: &str) -> Self {
        Self { is_free: true, ..Self::new(actor, Scope::everything(), text) }
    }

    /// The terms of a check that `actor` asks for.
    pub fn check(actor: Actor, scope: Scope, text: &str) -> Self {
        Self { is_check: true, ..Self::new(actor, scope, text) }
    }
}

/// [`Terms`], set in a work tree.
pub(crate) struct Bounds<'a> {
    pub(crate) project: &'a Project,
    pub(crate) terms: &'a Terms,
    pub(crate) boundary: Boundary,
    policy: Policy,
    /// Read when the first path is judged. To judge by a later moment, make new bounds.
    writes: OnceCell<Result<Writes>>,
    /// The last folder in which the judge's answer, that a path in the scope may be written, holds
    /// for every other such path. A command often writes many side by side.
    open_folder: RefCell<Option<PathBuf>>,
}

impl<'a> Bounds<'a> {
    pub(crate) fn new(project: &'a Project, terms: &'a Terms) -> Result<Self> {
        let boundary = Boundary::new(project, terms.scope.clone())?;
        let (policy, writes, open_folder) =
            (Policy::builtin(), OnceCell::new(), RefCell::default());
        Ok(Self { project, terms, boundary, policy, writes, open_folder })
    }

    pub(crate) fn root(&self) -> &'a Path {
        self.project.root()
    }

    /// Shepherd's config files and the hosts' hook settings, whether or not they exist.
    pub(crate) fn settings(&self) -> impl Iterator<Item = &PathBuf> {
        let sealed = self.boundary.sealed().iter();
        sealed.filter(|it| matches!(it.1, Seal::Config | Seal::HookSettings)).map(|it| &it.0)
    }

    /// Whether the ignore rules cannot excuse a change to `path`.
    pub(crate) fn is_protected(&self, path: &Path) -> bool {
        matches!(self.boundary.place(&self.root().join(path)), Place::Protected | Place::Sealed(_))
    }

    /// Judges a write to `path`, which is relative to the root or absolute. The actor must be
    /// allowed it now, and it must be within the scope that the command was started with.
    pub(crate) fn check(&self, path: &Path) -> Result<(), Refusal> {
        let full = self.root().join(path);
        let place = self.boundary.place(&full);
        let folder = (place == Place::InScope).then(|| folder_of(&full));
        let is_open = |it: &Path| {
            self.open_folder
                .borrow()
                .as_ref()
                .is_some_and(|open| open.as_os_str() == it.as_os_str())
        };
        if folder.is_some_and(is_open) {
            return Ok(());
        }
        self.judge(&full, &path.to_string_lossy(), place)?;
        let holds = |writes: &Writes| writes.goes_by_folder(&self.boundary, &full);
        if let Some(folder) = folder.filter(|_| self.writes().is_ok_and(holds)) {
            self.open_folder.replace(Some(folder.into()));
        }
        Ok(())
    }

    fn judge(&self, full: &Path, shown: &str, place: Place) -> Result<(), Refusal> {
        let fault = |error: &anyhow::Error| {
            let reason = format!("Shepherd cannot tell who may write it: {error:#}");
            Refusal::new(Rule::ShepherdFault, shown, reason, "Run `shepherd doctor`.")
        };
        let now = self.writes().map_err(fault)?.check(self.project, &self.policy, full);
        now.map_err(|failure| failure.refusal().unwrap_or_else(|error| fault(&error)))
            .and_then(|()| self.check_own_scope(full, shown, place))
            .map_err(|refusal| match place {
                _ if self.terms.actor.session.is_some() || self.terms.is_check => refusal,
                Place::OutOfScope => refusal.with_remedy("To allow it, add it to --scope."),
                Place::Protected => refusal.with_remedy("To allow it, name it exactly in --scope."),
                _ => refusal.with_remedy("Make this change without `shepherd exec`."),
            })
    }

    /// Whether the actor still has the job under which it ran the command.
    pub(crate) fn has_job(&self) -> bool {
        self.writes().is_ok_and(Writes::has_job)
    }

    /// Whether another's claim keeps the command from making `path`, which is relative to the root,
    /// even for a while.
    pub(crate) fn is_claimed(&self, path: &Path) -> bool {
        let holder = |writes: &Writes| writes.holder(self.project, &self.root().join(path));
        let claim = match self.writes().map(holder) {
            Ok(Ok(Some(claim))) => claim,
            found => return !matches!(found, Ok(Ok(None))),
        };
        // Allow a temp file beside one of the agent's own files, which `sed -i` needs. A claim such
        // as `src/**, !src/a.rs` would otherwise forbid every new name in that folder.
        let is_beside = |own: &str| Path::new(own).parent() == path.parent();
        let any_name = RepoPath::new(path.with_file_name("any name"));
        !(self.terms.scope.spelled_paths().any(is_beside)
            && any_name.is_ok_and(|name| claim.scope.contains(&name)))
    }

    /// The scopes of others' claims in this work tree.
    pub(crate) fn others_claims(&self) -> Result<Vec<Scope>> {
        self.writes().map_err(|error| anyhow::anyhow!("{error:#}"))?.others_claims(self.project)
    }

    fn check_own_scope(&self, path: &Path, shown: &str, place: Place) -> Result<(), Refusal> {
        if self.terms.is_free {
            return Ok(());
        }
        let given = Authority::of_role(Role::Coder, Limit::Scope(self.terms.scope.clone()));
        let (place, own_copy) = (Some(place), self.boundary.own_copy(path));
        let facts = WriteFacts { path: shown, place, own_copy: own_copy.as_deref(), claim: None };
        judge::require_write(&self.policy, &given, &facts)
    }

    /// The files that the duplicate gate refuses. Each comes with where its old and new text are.
    pub(crate) fn duplicates<'f>(
        &self,
        files: impl IntoIterator<Item = (&'f RepoPath, [Option<PathBuf>; 2])>,
    ) -> Vec<(RepoPath, Refusal)> {
        let Some(coder) = self.writes().ok().and_then(Writes::coder) else { return Vec::new() };
        shepherd_dups::check_command(self.project, &self.policy, coder, files)
    }

    fn writes(&self) -> Result<&Writes, &anyhow::Error> {
        let (project, Terms { actor, scope, is_check, .. }) = (self.project, self.terms);
        let read = || match is_check {
            true => Writes::new(project, Agent::checking(project, actor, scope)?),
            false => Writes::new(project, Agent::present(project, actor)?),
        };
        self.writes.get_or_init(read).as_ref()
    }

    pub(crate) fn decision(&self, action: Action, subject: &str, outcome: Outcome) -> Decision {
        Decision::new(self.terms.actor.clone(), self.root(), action, subject, outcome)
    }
}
