//! Says how each path stands for a fenced command.
//!
//! Whether the actor may write a path is the judge's answer, through [`Bounds::check`]. This adds
//! what the judge's refusal still leaves open to a command: caches, ignored files, what git needs
//! for reading, and most of the machine outside the repository.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Result;
use shepherd_policy::{Refusal, Rule};
use shepherd_project::ledger::Ledger;
use shepherd_project::{Place, Seal, beneath, folder_of, is_called};
use shepherd_sandbox::Stamp;
use shepherd_sandbox::fence::{Question, Standing, Touch};

use super::git_folder;
use super::outside::{Ground, Outside};
use super::survey::Survey;
use crate::caches::PYTHON_MARK;
use crate::confine::caches::is_sample;
use crate::confine::ignored::is_never_excused;
use crate::confine::terms::Bounds;

/// A job can end with no change to the ledger, as when its host is killed. So the actor's authority
/// is read again after this long in any case.
const AUTHORITY_LASTS: Duration = Duration::from_millis(250);
/// A change to the ledger can go unseen for this long, so that a burst of writes shares one look at it.
/// An allowed call can wait as long for a processor before it is carried out.
const LEDGER_LASTS: Duration = Duration::from_micros(500);
/// How long git's answers are trusted, for a process that runs for days.
const SURVEY_LASTS: Duration = Duration::from_secs(30);
pub(super) const IGNORE_FILE: &str = ".gitignore";

/// How a path stands, and why a change to it would be refused.
pub(super) type Assessment = (Standing, Option<Refusal>);

pub(super) const FREE: Assessment = (Standing::Free, None);
const IGNORED: Assessment = (Standing::Ignored, None);

pub(super) struct Warden<'a> {
    pub(super) bounds: &'a Bounds<'a>,
    pub(super) survey: Survey<'a>,
    surveyed: Instant,
    outside: Option<Outside>,
    present: Option<Box<Present<'a>>>,
    /// The folder of the fence's own records, which is not always the state folder.
    records: PathBuf,
    /// The command has ended, so that a new file is no longer given the benefit of the doubt.
    pub(super) is_final: bool,
}

/// A command's bounds, with its actor's authority as it was read last.
struct Present<'a> {
    bounds: Bounds<'a>,
    read: Instant,
    /// The ledger then, and when it was last seen to be the same.
    ledger: Option<Stamp>,
    confirmed: Instant,
}

impl<'a> Warden<'a> {
    pub(super) fn new(bounds: &'a Bounds<'a>, records: &Path) -> Result<Self> {
        Ok(Self {
            bounds,
            survey: Survey::new(bounds)?,
            surveyed: Instant::now(),
            outside: None,
            present: None,
            records: records.to_owned(),
            is_final: false,
        })
    }

    pub(super) fn assess(&mut self, question: &Question) -> Result<Assessment> {
        let (path, boundary) = (question.path, &self.bounds.boundary);
        if self.surveyed.elapsed() > SURVEY_LASTS {
            self.survey.forget();
            self.surveyed = Instant::now();
        }
        match (boundary.seal(path), beneath(path, self.bounds.root())) {
            (Some(Seal::Git), _) => self.in_git_folder(question),
            (Some(_), _) => self.sealed(path),
            // A link in the place of `.claude` would bring settings of its own.
            _ if question.touch == Touch::Create
                && !question.is_folder
                && let Some(sealed) = boundary.seal_beneath(path) =>
            {
                self.sealed(sealed)
            }
            (None, Some(inside)) => {
                let assessment = self.in_tree(inside, question);
                if is_called(inside, IGNORE_FILE)
                    && !self.is_final
                    && !matches!(assessment, Ok(FREE))
                {
                    self.survey.forget();
                }
                assessment
            }
            _ if path.starts_with(&self.records) => self.sealed(&self.bounds.project.state_dir()),
            (None, None) => self.beyond_tree(question, boundary.place(path)),
        }
    }

    /// Whether nothing in this folder need be judged.
    pub(super) fn is_free_throughout(&mut self, folder: &Path) -> Result<bool> {
        let (boundary, root) = (&self.bounds.boundary, self.bounds.root());
        let place = boundary.place(folder);
        if boundary.seals_part_of(folder) || matches!(place, Place::Sealed(_)) {
            return Ok(false);
        }
        if let Ok(inside) = folder.strip_prefix(root) {
            return Ok(
                self.survey.cache_round(inside).is_some() && !boundary.protects_part_of(inside)
            );
        }
        let is_apart = !self.records.starts_with(folder) && !folder.starts_with(&self.records);
        let outside = self.outside()?;
        let ground = outside.ground(folder, true, place == Place::Scratch);
        Ok(is_apart && ground == Ground::Open && !outside.has_settings_in(folder))
    }

    fn in_tree(&mut self, path: &Path, question: &Question) -> Result<Assessment> {
        let Question { touch, is_folder, is_own, is_in_own_folder, .. } = *question;
        let folder = if is_folder { path } else { folder_of(path) };
        if let Some(cache) = self.survey.cache_round(folder) {
            return self.in_cache(path, &cache, question);
        }
        let is_new = touch == Touch::Create;
        if is_new
            && !is_in_own_folder
            && let Some(refusal) = self.survey.caches.declaring(path)
        {
            return Ok((Standing::Closed, Some(refusal)));
        }
        let (bounds, is_final) = (self.bounds, self.is_final);
        let present = self.present()?;
        let Err(refusal) = present.check(path) else { return Ok((Standing::InScope, None)) };
        let is_awaited = is_folder && is_new && bounds.boundary.leads_into_scope(question.path);
        let place = bounds.boundary.place(question.path);
        let standing = match place {
            _ if !present.has_job() => Standing::Closed,
            Place::Protected if may_become_environment(bounds, question) => Standing::Unclaimed,
            Place::Protected => Standing::Closed,
            // Scopes name files, so the folder for one may be made ahead of it.
            _ if is_awaited && is_final => Standing::InScope,
            _ if !is_awaited && present.is_claimed(path) => Standing::Claimed,
            // Its rules would excuse changes to the files that are there.
            _ if is_new && !is_in_own_folder && path.ends_with(IGNORE_FILE) => Standing::Closed,
            _ => Standing::Unclaimed,
        };
        // Whether a file that may be made in any case is ignored matters only if it is left there.
        let can_wait = standing == Standing::Unclaimed && (is_new || is_own) && !is_final;
        let is_excused = !can_wait
            && place != Place::Protected
            && !is_never_excused(path)
            && self.survey.is_ignored(path, is_folder);
        Ok(if is_excused { IGNORED } else { (standing, Some(refusal)) })
    }

    fn in_cache(&mut self, path: &Path, cache: &Path, question: &Question) -> Result<Assessment> {
        let (bounds, touch) = (self.bounds, question.touch);
        // A Python environment is protected only by its name.
        if bounds.boundary.place(question.path) == Place::Protected
            && !is_sample(path)
            && !bounds.is_protected(cache)
        {
            // Packages bring such files, which have to come and go with them.
            let is_a_packages = touch == Touch::Create
                || question.is_own
                || (touch == Touch::Remove && path.parent() != Some(cache));
            if is_a_packages && !bounds.boundary.protects_part_of(cache) {
                return Ok(IGNORED);
            }
            return Ok((Standing::Closed, self.present()?.check(path).err()));
        }
        // These are recorded, so that a reader's command that only deletes can be undone.
        let is_recorded = matches!(touch, Touch::Create | Touch::Remove);
        Ok(if self.survey.caches.is_for_reader && is_recorded { IGNORED } else { FREE })
    }

    fn in_git_folder(&mut self, question: &Question) -> Result<Assessment> {
        let (path, project) = (question.path, self.bounds.project);
        let own =
            [project.git_dir(), project.common_dir()].into_iter().find(|it| lies_in(path, it));
        let nested =
            path.ancestors().filter(|it| it.ends_with(".git") && it.starts_with(project.root()));
        let Some(folder) = own.or(nested.last()) else { return self.sealed(path) };
        let repository = folder.parent().and_then(|it| it.strip_prefix(project.root()).ok());
        if let Some(repository) = repository.filter(|it| own.is_none() && it.parent().is_some()) {
            // Another repository's own files go by the folder that holds them.
            if self.survey.cache_round(repository).is_some() {
                return Ok(FREE);
            }
            if !self.bounds.is_protected(repository) && self.survey.is_ignored(repository, true) {
                return Ok(IGNORED);
            }
            let is_new = question.is_own
                || question.is_in_own_folder
                || (path == folder && question.touch == Touch::Create);
            if is_new && self.present()?.has_job() {
                return Ok((Standing::Unclaimed, self.sealed(path)?.1));
            }
        }
        if let Some(refusal) = git_folder::discarding(question) {
            return Ok((Standing::Sealed, Some(refusal)));
        }
        let is_open = self.bounds.terms.opens_git && own.is_some() && self.present()?.has_job();
        match path.strip_prefix(folder) {
            Ok(inner) if is_open && !inner.starts_with("hooks") => Ok(FREE),
            Ok(inner) if !self.is_final && git_folder::is_needed(inner, question) => Ok(FREE),
            _ => self.sealed(path),
        }
    }

    fn beyond_tree(&mut self, question: &Question, place: Place) -> Result<Assessment> {
        let (terms, config) = (self.bounds.terms, self.bounds.project.config()?);
        // A person's own command was not confined here before there was a fence, and is only if they
        // ask for one.
        if terms.actor.session.is_none() && terms.mode.or(config.shell.mode).is_none() {
            return Ok(FREE);
        }
        let Question { path, is_folder, .. } = *question;
        let what = match self.outside()?.ground(path, is_folder, place == Place::Scratch) {
            Ground::Open | Ground::Elsewhere => return Ok(FREE),
            Ground::Home => return Ok(IGNORED),
            Ground::Settings => "it is one of the user's own settings",
            Ground::Project => "it is in another project's work tree",
        };
        let remedy = "Use the temp folder, or say in your reply what should change. The user can \
            open the path with `[shell] writable`.";
        let subject = format!("a write to {}", path.display());
        Ok((Standing::Closed, Some(Refusal::new(Rule::OutsideProject, subject, what, remedy))))
    }

    fn sealed(&mut self, path: &Path) -> Result<Assessment> {
        let shown = path.strip_prefix(self.bounds.root()).unwrap_or(path);
        Ok((Standing::Sealed, self.present()?.check(shown).err()))
    }

    pub(super) fn is_protected(&self, path: &Path) -> bool {
        self.bounds.is_protected(path) && !is_sample(path)
    }

    pub(super) fn outside(&mut self) -> Result<&mut Outside> {
        let (root, config) = (self.bounds.root(), self.bounds.project.config()?);
        Ok(self.outside.get_or_insert_with(|| Outside::new(root, &config.shell.writable)))
    }

    pub(super) fn present(&mut self) -> Result<&Bounds<'a>> {
        let Bounds { project, terms, .. } = *self.bounds;
        let now = Instant::now();
        let present = match self.present.take().filter(|it| now - it.read < AUTHORITY_LASTS) {
            Some(present) if now - present.confirmed < LEDGER_LASTS => present,
            earlier => {
                let ledger = Stamp::at(&Ledger::file(&project.state_dir()))?;
                let (bounds, read) = match earlier.filter(|it| it.ledger == ledger) {
                    Some(same) => (same.bounds, same.read),
                    None => (Bounds::new(project, terms)?, now),
                };
                Box::new(Present { bounds, read, ledger, confirmed: now })
            }
        };
        Ok(&self.present.insert(present).bounds)
    }
}

/// A Python environment is often called `.env`, and shows that it is one only once it is made. So a
/// command may make and fill such a folder, which is held if it turns out to be anything else.
fn may_become_environment(bounds: &Bounds, question: &Question) -> bool {
    let Question { path, touch, is_folder, is_own, is_in_own_folder, .. } = *question;
    let by_folder = |path: &Path| bounds.boundary.is_protected_by_its_folder(path);
    if is_folder && (touch == Touch::Create || is_own) && !by_folder(path) {
        return by_folder(&path.join(PYTHON_MARK));
    }
    (is_own || is_in_own_folder) && by_folder(path)
}

/// Whether `path` is strictly beneath `folder`.
fn lies_in(path: &Path, folder: &Path) -> bool {
    path.as_os_str().len() > folder.as_os_str().len() && path.starts_with(folder)
}
