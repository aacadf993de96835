//! Carries out the fates of a stage's changes. The journal is stored before the real tree is
//! touched and each step can be repeated, so whichever process finds one can finish it.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use shepherd_policy::Actor;
use shepherd_project::Project;
use shepherd_project::layout::STATE;
use shepherd_project::ledger::{Action, Decision, Outcome, Timestamp};
use shepherd_sandbox::{Change, Landing, Stage, Stamp, Store, Transfer, path_format};

use crate::confine::fate::{Fate, cannot_land};
use crate::confine::held::{self, Draft, Held, Item, Origin, Purpose, new_ids, way_back};
use crate::confine::history::History;
use crate::confine::recording;
use crate::confine::shared::is_log;

pub(crate) const JOURNAL: &str = "journal";
pub(crate) const SEEN: &str = "seen";

pub(crate) fn store(project: &Project) -> Store {
    Store::at(project.state_dir().join("stages"))
}

/// All that is to be done with a stage's changes.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Journal {
    #[serde(with = "path_format")]
    pub(crate) tree: PathBuf,
    pub(crate) actor: Actor,
    pub(crate) command: String,
    pub(crate) steps: Vec<(Change, Fate)>,
    /// A process is still running on the view, so the stage outlives this journal.
    pub(crate) live: bool,
    /// The held changes that this applies, which go once it is done.
    pub(crate) applies: Option<String>,
    /// The ids under which changes are held, and replaced files are kept.
    pub(crate) ids: [String; 2],
    pub(crate) days: u32,
}

/// A change that was dealt with while a process was still running on its stage.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Seen {
    pub(crate) change: Change,
    pub(crate) landed: bool,
    /// What the real tree had there afterwards.
    pub(crate) real: Option<Stamp>,
}

/// What came of a journal.
#[derive(Debug, Default)]
pub struct Settled {
    /// The files that were written or deleted as the actor's work.
    pub landed: Vec<PathBuf>,
    /// What did not land.
    pub held: Option<Held>,
    /// Others' versions that were overwritten, which are kept in turn.
    pub replaced: Option<Held>,
    /// What went amiss although nothing was held for it.
    pub(crate) notices: Vec<String>,
}

impl Journal {
    pub(crate) fn new(
        project: &Project,
        tree: &Path,
        actor: Actor,
        command: String,
        steps: Vec<(Change, Fate)>,
    ) -> Result<Self> {
        let (tree, days) = (project.tree_id(tree), project.config()?.shell.held_days);
        Ok(Self { tree, actor, command, steps, live: false, applies: None, ids: new_ids()?, days })
    }

    /// Stores the journal and carries it out. The caller holds the store's lock.
    pub(crate) fn commit(self, project: &Project, stage: Stage) -> Result<Settled> {
        stage.write_sidecar(JOURNAL, &self)?;
        let journal = Self { tree: project.locate_tree(&self.tree), ..self };
        let own = journal.steps.iter().filter(|(change, fate)| journal.is_own_work(change, fate));
        let files: Vec<_> =
            own.map(|(change, _)| recording::waiting(&journal.tree, change)).collect();
        let record = |tree: &Project| {
            anyhow::Ok(recording::record(tree, &journal.actor, Timestamp::now(), &files))
        };
        let notice = project.in_tree(&journal.tree, record)?;
        let mut settled = journal.carry_out(project, stage)?;
        settled.notices.extend(notice);
        Ok(settled)
    }

    /// Carries out a stored journal, in the repository as it is now: moved, perhaps, or a copy.
    pub(crate) fn resume(mut self, project: &Project, stage: Stage) -> Result<Settled> {
        self.tree = project.work_tree(&project.locate_tree(&self.tree))?.root().into();
        for entry in self.steps.iter_mut().filter_map(|(change, _)| change.after.as_mut()) {
            let old_state = entry.source.ancestors().filter(|it| it.ends_with(STATE)).last();
            if let Some(rest) = old_state.and_then(|old| entry.source.strip_prefix(old).ok()) {
                entry.source = project.state_dir().join(rest);
            }
        }
        self.carry_out(project, stage)
    }

    fn carry_out(mut self, project: &Project, stage: Stage) -> Result<Settled> {
        let transfer =
            if self.live || self.applies.is_some() { Transfer::Copy } else { Transfer::Move };
        let mut replaced = Draft::new(project, &self.ids[1]);
        let keeping = self.steps.iter().enumerate().filter(|(_, (_, fate))| fate.keeps_copy());
        for (number, (change, _)) in keeping {
            replaced.save_real(number, &self.tree, change)?;
        }
        let dropped = self.land(&stage, transfer);
        self.add_to_history(project);
        let mut held = Draft::new(project, &self.ids[0]);
        for (number, (change, fate)) in self.steps.iter().enumerate() {
            if let Fate::Hold(refusal) = fate {
                held.hold(number, change, refusal, transfer)?;
                if !self.live {
                    held.take_folder(number, change)?;
                }
            } else if fate.keeps_copy() {
                replaced.offer_back(number, &self.tree, change)?;
            }
        }
        let Self { tree, actor, command, days, .. } = &self;
        let origin = Origin { tree, actor, command, days: *days };
        let own = self.steps.iter().filter(|(change, fate)| self.is_own_work(change, fate));
        let mut settled = Settled {
            landed: own.map(|(change, _)| change.path.clone()).collect(),
            held: held.publish(project, Purpose::Held, &origin)?,
            replaced: replaced.publish(project, Purpose::Replaced, &origin)?,
            notices: Vec::from_iter(dropped),
        };
        settled.notices.extend(settled.replaced.as_ref().and_then(|set| self.overwritten(set)));
        self.log(project, &settled)?;
        if let Some(id) = &self.applies {
            held::discard(project, id)?;
        }
        if self.live {
            self.remember(&stage)?
        } else {
            stage.remove()?
        }
        Ok(settled)
    }

    /// What cannot land is held instead, unless it is only a cache's: that gets a notice.
    fn land(&mut self, stage: &Stage, transfer: Transfer) -> Option<String> {
        let landing = Landing { root: &self.tree, drafts: stage.dir(), transfer };
        let mut steps: Vec<_> = self.steps.iter_mut().filter(|(_, fate)| fate.lands()).collect();
        // Ignored files keep their own times. They are often build output, which would wrongly look
        // up to date if it got the time of landing.
        for (change, fate) in &mut steps {
            change.keeps_time |=
                self.applies.is_none() && matches!(fate, Fate::Pass | Fate::Replace);
        }
        let changes: Vec<_> = steps.iter().map(|(change, _)| change).collect();
        let mut notice = None;
        for (index, error) in landing.land(&changes) {
            let (change, fate) = &mut *steps[index];
            if *fate == Fate::Pass {
                let path = change.path.display();
                notice.get_or_insert(format!("the change to {path} did not land in full: {error}"));
                *fate = Fate::Discard;
            } else {
                *fate = Fate::Hold(cannot_land(change, &error.to_string()));
            }
        }
        notice
    }

    /// Renews each file whose change is held, and notes each log that has grown.
    fn add_to_history(&self, project: &Project) {
        let mut history = None;
        for (change, fate) in &self.steps {
            let (path, read) = (self.tree.join(&change.path), || History::read(project));
            if matches!(fate, Fate::Hold(_)) && change.before.is_some() && self.applies.is_none() {
                history.get_or_insert_with(read).renew(&path);
            } else if fate.lands() && is_log(&change.path) && !change.is_only_a_folder() {
                history
                    .get_or_insert_with(read)
                    .note_log(&path, change.before.map_or(0, |it| it.size));
            }
        }
        history.into_iter().for_each(|history| history.save(project));
    }

    /// Tells of the ignored files that were replaced, and first of those that someone else had just
    /// written.
    fn overwritten(&self, kept: &Held) -> Option<String> {
        let mut lost = self.steps.iter().filter(|(change, fate)| {
            *fate == Fate::Replace && change.raced && change.before.is_some()
        });
        let Some((first, _)) = lost.next() else {
            // Files in a nested `.git` get no notice, since git rewrites them all the time.
            let is_told = |path: &&Path| !path.iter().any(|name| name == ".git");
            let paths: Vec<_> = kept.shown().map(Item::path).filter(is_told).collect();
            return way_back(kept, &paths).filter(|_| self.applies.is_none());
        };
        let first = first.path.display();
        let more = match lost.count() {
            0 => String::new(),
            count => format!(" and {count} more"),
        };
        Some(format!(
            "the command replaced {first}{more}, which someone else changed while it ran; \
             `shepherd held show {}` has their version",
            kept.id
        ))
    }

    /// Whether the change is logged as the actor's. Like git, the log lists files and no folders.
    fn is_own_work(&self, change: &Change, fate: &Fate) -> bool {
        let counts = matches!(fate, Fate::Land | Fate::LandAndKeep)
            || (*fate == Fate::Replace && self.applies.is_some());
        counts && !change.touched && !change.is_only_a_folder()
    }

    fn log(&self, project: &Project, settled: &Settled) -> Result<()> {
        let entry = |path: &Path, outcome| {
            let subject = path.to_string_lossy();
            Decision::new(self.actor.clone(), &self.tree, Action::Change, &subject, outcome)
        };
        let landed = Decision::landed(&self.actor, &self.tree, &settled.landed);
        let held = settled.held.iter().flat_map(Held::shown).filter_map(|item| {
            Some(entry(item.path(), Outcome::Held).refused_by(item.refusal.as_ref()?))
        });
        let entries: Vec<_> = landed.into_iter().chain(held).collect();
        if !entries.is_empty() {
            project.ledger()?.log(&entries)?;
        }
        Ok(())
    }

    fn remember(self, stage: &Stage) -> Result<()> {
        let seen = self.steps.into_iter().map(|(change, fate)| {
            let real = Stamp::at(&self.tree.join(&change.path)).ok().flatten();
            Seen { change, landed: fate.lands(), real }
        });
        stage.write_sidecar(SEEN, &seen.collect::<Vec<_>>())?;
        Ok(stage.remove_sidecar(JOURNAL)?)
    }
}
