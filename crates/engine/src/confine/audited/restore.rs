//! Makes the set that undoes an audit's findings, for a person to apply if the command made them.

use std::fs::{self, Permissions};
use std::io::Write;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use anyhow::Result;
use shepherd_sandbox::Kind;

use super::snapshot::{Former, Snapshot};
use crate::confine::held::{Draft, Origin, Purpose, new_ids, some_of};
use crate::confine::ignored::as_path;
use crate::confine::terms::Bounds;

/// Publishes a set that makes `paths` as they were `before`, and gives the notice that tells of it.
pub(super) fn offer(bounds: &Bounds, before: &Snapshot, paths: &[&Path]) -> Result<Option<String>> {
    if paths.is_empty() {
        return Ok(None);
    }
    let (project, root, [id, _]) = (bounds.project, bounds.root(), new_ids()?);
    let (mut draft, mut unknown) = (Draft::new(project, &id), Vec::new());
    let scratch = tempfile::tempdir_in(project.state_dir())?;
    for (number, &path) in paths.iter().enumerate() {
        let copy = scratch.path().join(number.to_string());
        match before.former(root, path) {
            None => unknown.push(path),
            Some(Former::Absent)
                if root.join(path).symlink_metadata().is_ok_and(|it| it.is_dir()) =>
            {
                unknown.push(path)
            }
            Some(Former::Absent) => draft.offer_removal(number, root, path)?,
            Some(Former::Entry { kind, mode, bytes }) => {
                if kind == Kind::Symlink {
                    symlink(as_path(&bytes), &copy)?;
                } else {
                    let mut file = fs::File::create(&copy)?;
                    file.write_all(&bytes)?;
                    file.set_permissions(Permissions::from_mode(mode))?;
                }
                draft.offer_copy(number, root, path, &copy)?;
            }
        }
    }
    let (actor, command) = (&bounds.terms.actor, &bounds.terms.text);
    let origin = Origin { tree: root, actor, command, days: project.config()?.shell.held_days };
    let but = some_of(&unknown).map(|rest| format!(", apart from {rest}")).unwrap_or_default();
    Ok(draft.publish(project, Purpose::Replaced, &origin)?.map(|_| {
        format!(
            "the user or the main agent can undo the changes below with `shepherd held apply {id}`{but}"
        )
    }))
}
