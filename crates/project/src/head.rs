//! Which branch and commit are checked out, read from git's files.

use std::fs;

use crate::Project;

/// What the file `HEAD` names where the real one is kept elsewhere, as in the reftable format.
const PLACEHOLDER: &str = "refs/heads/.invalid";

impl Project {
    /// The branch that is checked out, unless the head is detached. Git is started only where the
    /// refs are not plain files.
    pub fn branch(&self) -> Option<String> {
        let head = fs::read_to_string(self.git_dir().join("HEAD")).ok()?;
        let name = match head.trim_end().strip_prefix("ref: ")? {
            PLACEHOLDER => self.git().text(["symbolic-ref", "--quiet", "HEAD"]).ok()?,
            name => name.to_owned(),
        };
        name.strip_prefix("refs/heads/").map(str::to_owned)
    }

    /// The id of the commit that is checked out; none before the first. Git is started only where
    /// the refs are not plain files, as in the reftable format.
    pub fn head(&self) -> Option<String> {
        let read = |file| fs::read_to_string(file).ok();
        let mut target = read(self.git_dir().join("HEAD"))?;
        if let Some(name) = target.trim_end().strip_prefix("ref: ").map(str::to_owned)
            && name != PLACEHOLDER
        {
            target = read(self.common_dir().join(&name)).or_else(|| {
                let packed = read(self.common_dir().join("packed-refs"))?;
                let mut refs = packed.lines().filter_map(|line| line.split_once(' '));
                refs.find(|(_, packed)| *packed == name).map(|(id, _)| id.to_owned())
            })?;
        }
        if target.starts_with("ref: ") {
            return self.git().text(["rev-parse", "--quiet", "--verify", "HEAD"]).ok();
        }
        Some(target.trim_end().to_owned())
    }
}
