//! Running the `git` program.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};

/// Git, in one work tree.
#[derive(Debug, Clone)]
pub struct Git {
    root: PathBuf,
}

impl Git {
    pub(crate) fn new(root: &Path) -> Self {
        Self { root: root.to_owned() }
    }

    /// A git command that no inherited variable points at another repository, that takes paths
    /// literally, and that takes no lock merely to refresh the index.
    pub fn command(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Command {
        let mut command = Command::new("git");
        for variable in
            ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"]
        {
            command.env_remove(variable);
        }
        command
            .current_dir(&self.root)
            .stdin(Stdio::null())
            .args(["--no-optional-locks", "--literal-pathspecs"])
            .args(args);
        command
    }

    /// Runs git, and gives its output. A failure holds what git said.
    pub fn bytes(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<Vec<u8>> {
        let mut command = self.command(args);
        let output = command.output().context("git cannot be started; is it installed?")?;
        if !output.status.success() {
            let args: Vec<_> = command.get_args().skip(2).map(OsStr::to_string_lossy).collect();
            let said = if output.stderr.is_empty() { &output.stdout } else { &output.stderr };
            bail!("`git {}` failed: {}", args.join(" "), String::from_utf8_lossy(said).trim());
        }
        Ok(output.stdout)
    }

    /// [`Git::bytes`] as text, less its final newline.
    pub fn text(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes(args)?).trim_end_matches('\n').to_owned())
    }

    /// The items that a command with `-z` prints.
    pub fn items(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<Vec<String>> {
        Ok(String::from_utf8_lossy(&self.bytes(args)?)
            .split_terminator('\0')
            .map(str::to_owned)
            .collect())
    }
}
