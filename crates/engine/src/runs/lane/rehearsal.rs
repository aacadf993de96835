//! A throwaway git folder in which a commit is staged, for hooks to look at.
//!
//! Hooks stash, add and reset as they please. Here that reaches none of the repository's refs, and
//! needs no write to its git folder, which a sandbox may keep read-only.

use std::ffi::OsStr;
use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use shepherd_project::{Git, Project, on_path};
use tempfile::TempDir;

use crate::runs::text::command;

/// What it shares with the real git folder.
const SHARED: [&str; 5] = ["info", "shallow", "git-crypt", "hooks", "lfs"];

pub(super) struct Rehearsal<'a> {
    tree: &'a Project,
    folder: TempDir,
}

impl<'a> Rehearsal<'a> {
    /// Stages `paths` as they are in `tree`. Every other change there counts as committed, so that
    /// no hook sets another task's unfinished work aside.
    pub(super) fn of(tree: &'a Project, paths: &[String], message: &str) -> Result<Self> {
        let folder = tempfile::Builder::new().prefix("shepherd-hooks-").tempdir()?;
        let rehearsal = Self { tree, folder };
        rehearsal.lay_out()?;
        rehearsal.wrap_git()?;
        rehearsal.git(["read-tree", "--reset", "HEAD"], b"")?;
        let mut others = tree.git().changed_since("HEAD", &[])?;
        paths.iter().for_each(|path| _ = others.remove(path));
        if !others.is_empty() {
            rehearsal.stage(&Vec::from_iter(others))?;
            let identity = "-c user.name=Shepherd -c user.email=shepherd@localhost";
            let commit = "commit --quiet --allow-empty --no-gpg-sign --message=Unfinished";
            rehearsal.git(identity.split(' ').chain(commit.split(' ')), b"")?;
        }
        rehearsal.stage(paths)?;
        fs::write(rehearsal.message_file(), format!("{message}\n"))?;
        Ok(rehearsal)
    }

    pub(super) fn message_file(&self) -> PathBuf {
        self.at("COMMIT_EDITMSG")
    }

    /// Shell text that gives a hook the variables that git would.
    pub(super) fn exports(&self) -> String {
        let (folder, index, bin) =
            (word(self.folder.path()), word(&self.at("index")), word(&self.at("bin")));
        format!(
            "export GIT_DIR={folder} GIT_INDEX_FILE={index} GIT_EDITOR=: PATH={bin}:\"$PATH\"; "
        )
    }

    fn at(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(name)
    }

    /// lint-staged unsets `GIT_DIR` and keeps `GIT_INDEX_FILE`, which would pair this index with the
    /// real git folder. So hooks get a `git` that puts the variable back in just that case.
    fn wrap_git(&self) -> Result<()> {
        let real = word(&std::path::absolute(on_path("git").context("git is not on PATH")?)?);
        let (folder, index) = (word(self.folder.path()), word(&self.at("index")));
        let script = format!(
            "#!/bin/sh\n[ \"$GIT_INDEX_FILE\" = {index} ] && export GIT_DIR={folder}\n\
             exec {real} \"$@\"\n"
        );
        fs::create_dir(self.at("bin"))?;
        fs::write(self.at("bin/git"), script)?;
        Ok(fs::set_permissions(self.at("bin/git"), Permissions::from_mode(0o755))?)
    }

    fn lay_out(&self) -> Result<()> {
        let (tree, common) = (self.tree, self.tree.common_dir());
        for folder in ["refs", "objects/info"] {
            fs::create_dir_all(self.at(folder))?;
        }
        let objects = common.join("objects");
        fs::write(self.at("objects/info/alternates"), objects.as_os_str().as_encoded_bytes())?;
        let refs = tree.git().bytes(["for-each-ref", "--format=%(objectname) %(refname)"])?;
        fs::write(self.at("packed-refs"), refs)?;
        let head = tree.git().head()?;
        let branch = tree.branch().map(|branch| format!("ref: refs/heads/{branch}"));
        fs::write(self.at("HEAD"), branch.unwrap_or(head) + "\n")?;
        for name in SHARED.into_iter().filter(|name| common.join(name).exists()) {
            symlink(common.join(name), self.at(name))?;
        }
        // With the real index's record of each file's times, git need not read them all again.
        for entry in fs::read_dir(tree.git_dir())?.flatten() {
            let name = entry.file_name();
            if name == "index" || name.to_string_lossy().starts_with("sharedindex.") {
                shepherd_sandbox::copy_entry(&entry.path(), &self.at(name))?;
            }
        }
        let quoted = |path: &Path| {
            path.to_string_lossy().replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n")
        };
        let (real, root) = (quoted(&common.join("config")), quoted(tree.root()));
        let format = tree.git().text(["rev-parse", "--show-object-format"])?;
        let config = format!(
            "[include]\npath = \"{real}\"\n[core]\nrepositoryformatversion = 1\nbare = false\n\
             worktree = \"{root}\"\nfsmonitor = false\n[extensions]\nobjectformat = {format}\n\
             [gc]\nauto = 0\n[maintenance]\nauto = false\n"
        );
        Ok(fs::write(self.at("config"), config)?)
    }

    fn stage(&self, paths: &[String]) -> Result<()> {
        let names = self.tree.git().exact_names(paths)?;
        let names = names.iter().flat_map(|name| [name.as_os_str().as_encoded_bytes(), b"\0"]);
        let update = ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"];
        self.git(update, &names.collect::<Vec<_>>().concat())
    }

    fn git(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>, input: &[u8]) -> Result<()> {
        let mut git = self.tree.git().command(["-c", "core.hooksPath=/dev/null"]);
        git.args(args).env("GIT_DIR", self.folder.path());
        Git::feed(&mut git, input).map(drop).context("the commit cannot be staged for hooks")
    }
}

/// `path`, quoted for the shell.
fn word(path: &Path) -> String {
    command([&*path.to_string_lossy()])
}
