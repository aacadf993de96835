//! Keeping an edit that was refused, so that it can land later.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::Result;
use sha2::{Digest, Sha256};
use shepherd_hosts::{Change as Edit, Replacement};
use shepherd_policy::{Actor, Refusal};
use shepherd_project::Project;
use shepherd_sandbox::Kind;

use super::draft::Made;
use super::{Draft, Held, Origin, Purpose, discard, folder, new_ids, read, real_stamp};
use crate::confine::journal::store;

/// A larger file is not read to work out what an edit would make of it.
const MAX_BYTES: u64 = 20 << 20;

/// One refused call of an editing tool.
pub(crate) struct RefusedEdit<'a> {
    pub(crate) tree: &'a Path,
    pub(crate) actor: &'a Actor,
    /// The tool's name.
    pub(crate) tool: &'a str,
    /// Where a relative path that a file is moved from starts.
    pub(crate) cwd: &'a Path,
    /// Each path, relative to the tree, and what was to become of it.
    pub(crate) edits: Vec<(&'a Path, &'a Edit)>,
    pub(crate) refusal: &'a Refusal,
}

/// What each path is to hold; none for a file that is to go.
type Contents<'a> = BTreeMap<&'a Path, Option<String>>;

impl RefusedEdit<'_> {
    /// Keeps it as a held set, unless what the files would hold cannot be told for sure.
    ///
    /// An agent's edits of the same files add up in one set. As separate sets, each would undo the
    /// others.
    pub(crate) fn keep(&self, project: &Project) -> Result<Option<Held>> {
        let _lock = store(project).lock()?;
        let id = self.usual_id()?;
        let Some(earlier) = read(project, &folder(project).join(&id))?.filter(Held::is_current)
        else {
            return self.contents(None).map_or(Ok(None), |it| self.publish(project, &id, it));
        };
        match (self.contents(Some(&earlier)), self.contents(None)) {
            (Some(added_up), _) => self.publish(project, &id, added_up),
            (None, Some(alone)) => self.publish(project, &new_ids()?[0], alone),
            (None, None) => Ok(None),
        }
    }

    fn usual_id(&self) -> Result<String> {
        let mut hash = Sha256::new_with_prefix(serde_json::to_vec(self.actor)?);
        for (path, _) in &self.edits {
            hash.update(self.tree.join(path).as_os_str().as_encoded_bytes());
        }
        Ok(hex::encode(&hash.finalize()[..4]))
    }

    /// The files after the edits, starting from their versions in `earlier` or else in the tree.
    fn contents(&self, earlier: Option<&Held>) -> Option<Contents<'_>> {
        let mut contents = Contents::new();
        for (path, edit) in &self.edits {
            let held = earlier.and_then(|set| set.items.iter().find(|it| it.path() == *path));
            let held = held.and_then(|item| item.content());
            let text = match edit {
                Edit::Write(text) => Some(text.clone()),
                Edit::Delete => None,
                Edit::Unread => return None,
                Edit::MoveFrom(from, steps) => {
                    Some(edited(text_of(&self.cwd.join(from))?, steps, false)?)
                }
                Edit::Replace(steps) => {
                    let read = || text_of(held.unwrap_or(&self.tree.join(path)));
                    let text = contents.get(path).cloned().unwrap_or_else(read)?;
                    Some(edited(text, steps, held.is_some())?)
                }
            };
            contents.insert(path, text);
        }
        Some(contents)
    }

    fn publish(&self, project: &Project, id: &str, contents: Contents<'_>) -> Result<Option<Held>> {
        let mut changes = BTreeMap::new();
        for (path, text) in contents {
            let before = real_stamp(self.tree, path)?;
            if before.map_or(text.is_none(), |stamp| stamp.kind != Kind::File) {
                return Ok(None);
            }
            let missing = path.ancestors().skip(1).filter(|it| !self.tree.join(it).exists());
            changes.extend(missing.map(|folder| (folder, (None, Made::Folder))));
            changes.insert(path, (before, text.map_or(Made::Nothing, Made::File)));
        }
        discard(project, id)?;
        let mut draft = Draft::new(project, id);
        for (path, (before, after)) in changes {
            draft.hold_made(path, before, after, self.refusal)?;
        }
        let days = project.config()?.shell.held_days;
        let origin = Origin { tree: self.tree, actor: self.actor, command: self.tool, days };
        draft.publish(project, Purpose::Held, &origin)
    }
}

/// A file's text, which is empty if there is no such file.
fn text_of(file: &Path) -> Option<String> {
    match file.metadata() {
        Ok(found) if found.is_file() && found.len() <= MAX_BYTES => fs::read_to_string(file).ok(),
        Ok(_) => None,
        Err(_) => Some(String::new()),
    }
}

/// `text` after the replacements, unless one has no place in it or several. If it `is_held`, it may
/// have some of them already, from an earlier try.
fn edited(mut text: String, steps: &[Replacement], is_held: bool) -> Option<String> {
    for Replacement { old, new, all } in steps {
        // Tools give line ends as line feeds, whatever the file has.
        let is_crlf = text.contains("\r\n") && !(old.contains('\n') && text.contains(old));
        let [old, new] = [old, new].map(|part| match is_crlf {
            true => part.replace("\r\n", "\n").replace('\n', "\r\n"),
            false => part.clone(),
        });
        let places = if old.is_empty() { 0 } else { text.matches(&old).count() };
        let is_made = text.contains(&new) && !new.is_empty() && (places == 0 || new.contains(&old));
        match places {
            _ if is_held && is_made => {}
            0 if old.is_empty() && (text.is_empty() || text.ends_with('\n')) => text += &new,
            0 => return None,
            _ if (places == 1 || *all) && (places * new.len()) as u64 <= MAX_BYTES => {
                text = text.replace(&old, &new);
            }
            _ => return None,
        }
    }
    Some(text)
}

impl Held {
    /// For each of its files, whether the tree has it as it was when the change was held.
    fn unchanged(&self) -> impl Iterator<Item = bool> {
        let files = self.shown().map(|item| &item.change);
        files.map(|it| real_stamp(&self.tree, &it.path).is_ok_and(|now| now == it.before))
    }

    fn is_current(&self) -> bool {
        self.unchanged().all(|is_unchanged| is_unchanged)
    }

    /// Whether all its files have changed since, as when the agent was given them and tried again.
    pub(crate) fn is_overtaken(&self) -> bool {
        !self.unchanged().any(|is_unchanged| is_unchanged)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_is_kept_only_if_its_result_is_certain() {
        for (text, old, new, is_held, result) in [
            ("a\nb\n", "b\n", "c\n", false, Some("a\nc\n")),
            ("a\r\nb\r\n", "a\nb", "a\nx\nb", false, Some("a\r\nx\r\nb\r\n")),
            ("a\r\nb\nc", "b\nc", "x\nc", false, Some("a\r\nx\nc")),
            ("", "", "new\n", false, Some("new\n")),
            ("a\na\n", "a\n", "b\n", false, None),
            ("a\n", "z", "b", false, None),
            ("a\nb\n", "a\n", "a\nb\n", true, Some("a\nb\n")),
        ] {
            let step = Replacement { old: old.into(), new: new.into(), all: false };
            assert_eq!(edited(text.into(), &[step], is_held).as_deref(), result, "{text:?}");
        }
    }
}
