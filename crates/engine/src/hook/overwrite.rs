//! What an editing tool would do to others' uncommitted lines.

use std::io;
use std::path::{Path, PathBuf};

use shepherd_hosts::{Call, Change, Edit, Replacement};
use shepherd_policy::{Refusable, Refusal};
use shepherd_project::Project;
use shepherd_project::ledger::Action;

use crate::authority::Agent;
use crate::hook::Hook;
use crate::record::{Strangers, Target, Version};

/// The replacements of a longer edit are not kept while it is under way.
const LONGEST_KEPT_EDIT: usize = 16 << 10;

impl Hook<'_> {
    /// Judges edits by whose lines they take, and has the record expect them. `paths` are the files
    /// that they reach. The answer may be a reason to ask the user.
    pub(super) fn admit_edits(
        &self,
        agent: &Agent,
        call: &Call,
        edits: &[Edit],
        paths: &[PathBuf],
    ) -> Refusable<Option<Refusal>> {
        let (strangers, mut question) = (Strangers::of(self.project, agent), None);
        let other_trees: Vec<_> = paths.iter().map(|path| self.other_tree(path)).collect();
        let mut targets = Vec::new();
        for ((edit, path), other_tree) in edits.iter().zip(paths).zip(&other_trees) {
            let tree = other_tree.as_ref().unwrap_or(self.project);
            let Ok(path) = path.strip_prefix(tree.root()) else { continue };
            let mut asked = None;
            let judged = strangers.check_write(tree, path, |it| self.expected(it, &edit.change));
            self.enforce(
                agent,
                Action::Edit,
                &path.to_string_lossy(),
                judged.map(|it| asked = it),
            )?;
            targets.push(Target {
                tree,
                path,
                replacements: replacements(&edit.change),
                text: if let Change::Write(text) = &edit.change { Some(text) } else { None },
                is_asked: asked.is_some(),
            });
            question = question.or(asked);
        }
        self.before_edit(agent, call, targets);
        Ok(question)
    }

    /// The work tree that `path` is in, if that is another of this repository's.
    fn other_tree(&self, path: &Path) -> Option<Project> {
        let folders = path.ancestors().skip(1).take_while(|folder| *folder != self.project.root());
        let mut roots = folders.filter(|folder| folder.join(".git").exists());
        roots.find_map(|root| self.project.work_tree(root).ok())
    }

    /// The file after a change. Content that cannot be read must be taken to replace everything.
    fn expected(&self, before: &Version, change: &Change) -> io::Result<Version> {
        let replaced = |file: &Version, replacements| {
            Version::text(shepherd_dups::replaced(
                &String::from_utf8_lossy(file.bytes()),
                replacements,
            ))
        };
        Ok(match change {
            Change::Write(content) => Version::text(content.as_str()),
            Change::Replace(replacements) => replaced(before, replacements),
            Change::MoveFrom(from, replacements) => {
                replaced(&Version::at(&self.event.cwd.join(from))?, replacements)
            }
            Change::Delete | Change::Unread => Version::Absent,
        })
    }
}

fn replacements(change: &Change) -> Vec<[String; 2]> {
    let length =
        |all: &[Replacement]| all.iter().map(|it| it.old.len() + it.new.len()).sum::<usize>();
    match change {
        Change::Replace(all) if length(all) <= LONGEST_KEPT_EDIT => {
            all.iter().map(|it| [it.old.clone(), it.new.clone()]).collect()
        }
        _ => Vec::new(),
    }
}
