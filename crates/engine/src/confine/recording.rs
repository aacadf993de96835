//! What the back ends share with the record of changes.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use shepherd_policy::{Actor, Refusal, Rule};
use shepherd_project::ledger::{Action, Outcome, Timestamp};
use shepherd_project::{Project, random};
use shepherd_sandbox::{Change, copy_entry, remove_tree, write_atomically};

use crate::authority::Agent;
use crate::confine::backend::Finding;
use crate::confine::fate::PathClass;
use crate::confine::ignored::{Ask, untracked_and_ignored};
use crate::confine::terms::Bounds;
use crate::record::{self, CallId, Overwrite, Strangers, Versions};

/// The folder of an outbox in which changes wait, and the file that is written last for each command.
const POSTED: &str = "changes";
const MANIFEST: &str = "manifest.json";

/// The two versions of a file whose change is waiting to land in the work tree at `root`.
pub(crate) fn waiting(root: &Path, change: &Change) -> Versions {
    let before = change.before.filter(|it| it.has_content()).map(|_| root.join(&change.path));
    let after = change.after.as_ref().filter(|it| it.stamp.has_content());
    Versions { path: change.path.clone(), before, after: after.map(|it| it.source.clone()) }
}

/// Records the changes of a command that started at `since`, and gives a notice if that fails.
/// Ignored files are left out: everyone's commands write logs and databases, so those are nobody's.
pub(crate) fn record(
    tree: &Project,
    actor: &Actor,
    since: Timestamp,
    files: &[Versions],
) -> Option<String> {
    let is_on = actor.session.is_some() && tree.config().is_ok_and(|config| config.log.changes);
    let files = files.iter().filter(|file| is_on && file.path.is_relative());
    let queries: Vec<_> = files.clone().map(|file| (&*file.path, Ask::File)).collect();
    let recorded = untracked_and_ignored(tree.root(), &queries).and_then(|ignored| {
        record::record(tree, actor, since, files.filter(|file| !ignored.contains(&file.path)))
    });
    recorded.err().as_ref().map(unrecorded)
}

/// A command's changes, as they wait in an outbox beside copies of their files.
#[derive(Serialize, Deserialize)]
struct Posted {
    tree: PathBuf,
    actor: Actor,
    since: Timestamp,
    files: Vec<Versions>,
}

/// Leaves in `outbox` what [`record`] needs, for a process that may write the state folder.
pub(crate) fn post(
    outbox: &Path,
    tree: &Project,
    actor: &Actor,
    since: Timestamp,
    mut files: Vec<Versions>,
) -> Option<String> {
    if files.is_empty() || actor.session.is_none() {
        return None;
    }
    let dir = outbox.join(POSTED).join(Timestamp::now().0.to_string());
    let post = || {
        fs::create_dir_all(&dir)?;
        let versions = files.iter_mut().flat_map(|file| [&mut file.before, &mut file.after]);
        for (number, version) in versions.enumerate() {
            let Some(file) = version.take().filter(|file| file.is_symlink() || file.is_file())
            else {
                continue;
            };
            copy_entry(&file, version.insert(dir.join(number.to_string())))?;
        }
        let posted = Posted { tree: tree.root().into(), actor: actor.clone(), since, files };
        anyhow::Ok(write_atomically(&dir.join(MANIFEST), &serde_json::to_vec(&posted)?)?)
    };
    post().err().as_ref().map(unrecorded)
}

/// Records what waits in `outbox`, oldest first.
pub(crate) fn take_in(project: &Project, outbox: &Path) {
    let entries = fs::read_dir(outbox.join(POSTED)).into_iter().flatten().flatten();
    for dir in entries.map(|entry| entry.path()).collect::<BTreeSet<_>>() {
        let posted =
            fs::read(dir.join(MANIFEST)).ok().and_then(|it| serde_json::from_slice(&it).ok());
        let Some(Posted { tree, actor, since, files }) = posted else { continue };
        if project
            .work_tree(&tree)
            .ok()
            .and_then(|tree| record(&tree, &actor, since, &files))
            .is_none()
        {
            remove_tree(&dir).ok();
        }
    }
}

fn unrecorded(error: &anyhow::Error) -> String {
    format!(
        "the command's changes were not recorded, so `shepherd undo` cannot take them back: {error:#}"
    )
}

/// Refuses those of a stage's changes that would take a stranger's uncommitted lines.
pub(crate) fn hold_others_work(changes: &[Change], classes: &mut [PathClass], bounds: &Bounds) {
    let is_open = |at: &usize| matches!(classes[*at], PathClass::InScope) && !changes[*at].touched;
    let files: Vec<_> =
        (0..changes.len()).filter(is_open).map(|at| waiting(bounds.root(), &changes[at])).collect();
    for (path, refusal) in bounds.others_work(Timestamp::now(), &files) {
        if let Ok(at) = changes.binary_search_by(|change| change.path.cmp(&path)) {
            classes[at] = PathClass::Refused(refusal);
        }
    }
}

impl Bounds<'_> {
    /// The files in which a command that started at `since` takes a stranger's uncommitted lines.
    /// Nobody can be asked by then, so a main agent's are refused too.
    pub(crate) fn others_work(
        &self,
        since: Timestamp,
        files: &[Versions],
    ) -> Vec<(PathBuf, Refusal)> {
        // If the agent cannot be worked out, each of its writes has been refused already.
        let Ok(agent) = Agent::present(self.project, &self.terms.actor) else { return Vec::new() };
        let strangers = Strangers::of(self.project, &agent);
        let refused = strangers.may_be_in(self.project, files).into_iter().filter_map(|file| {
            let refusal = match strangers.check_change(self.project, since, file) {
                Ok(question) => question?,
                Err(failure) => failure.refusal().unwrap_or_else(|error| {
                    let reason = format!("Shepherd cannot tell whose lines it changes: {error:#}");
                    Refusal::new(
                        Rule::ShepherdFault,
                        file.path.display(),
                        reason,
                        "Run `shepherd doctor`.",
                    )
                }),
            };
            Some((file.path.clone(), refusal))
        });
        refused.collect()
    }
}

/// The record's comparison of the work tree before and after a command that runs in place.
pub(crate) struct Comparison(Option<Result<CallId>>);

/// What a [`Comparison`] found of others' lines.
#[derive(Default)]
pub(crate) struct Compared {
    pub(crate) findings: Vec<Finding>,
    pub(crate) notices: Vec<String>,
}

impl Comparison {
    pub(crate) fn begin(bounds: &Bounds) -> Self {
        let (tree, actor) = (bounds.project, &bounds.terms.actor);
        let is_on = tree.config().is_ok_and(|config| config.log.changes);
        Self(actor.session.as_ref().filter(|_| is_on).map(|session| {
            // The call gets a random agent key. Under the agent's own, a hook would drop it as one
            // that the host never reported as finished.
            let own = hex::encode(random::<16>()?);
            let id = CallId::new(session, Some(&own), &own);
            record::begin_command(tree, &id, actor).map(|()| id)
        }))
    }

    /// Records the command's changes.
    pub(crate) fn finish(self, bounds: &Bounds) -> Compared {
        let mut compared = Compared::default();
        let Some(begun) = self.0 else { return compared };
        let agent = Agent::present(bounds.project, &bounds.terms.actor).ok();
        let strangers = agent.as_ref().map(|agent| Strangers::of(bounds.project, agent));
        let finished =
            begun.and_then(|id| record::finish(bounds.project, &id, None, strangers.as_ref()));
        compared.notices.extend(finished.as_ref().err().map(unrecorded));
        for Overwrite { path, refusal, uncertain } in finished.unwrap_or_default() {
            let subject = path.to_string_lossy().into_owned();
            let full = bounds.root().join(&path).to_string_lossy().into_owned();
            let (file, force) = (
                shlex::try_quote(&full).unwrap_or_default(),
                if uncertain { " --force" } else { "" },
            );
            let remedy = format!(
                "Run `shepherd undo --mine{force} {file}`, which brings those lines back by taking \
                 out all your changes to that file."
            );
            let refusal = refusal.with_remedy(remedy);
            let outcome = if uncertain { Outcome::Suspected } else { Outcome::Found };
            let entry = bounds.decision(Action::Change, &subject, outcome).refused_by(&refusal);
            bounds.project.ledger().map(|ledger| ledger.log(&[entry])).ok();
            if uncertain {
                compared.notices.push(format!(
                    "another agent's command ran meanwhile, so either may have changed {}; if this one did: {}",
                    subject.escape_debug(),
                    refusal.explanation()
                ));
            } else {
                compared.findings.push(Finding { subject, refusal });
            }
        }
        compared
    }
}
