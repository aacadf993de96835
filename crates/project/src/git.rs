//! Running the `git` program.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::ffi::OsStr;
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use anyhow::{Context, Error, Result, anyhow, ensure};

use crate::glance;

/// These describe the caller's repository, as in a git hook, which need not be this one.
const INHERITED: [&str; 6] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_PREFIX",
    "GIT_LITERAL_PATHSPECS",
];
const DIFF: [&str; 5] = ["diff", "--name-only", "-z", "--no-renames", "--no-ext-diff"];
const MOST_FACTS: usize = 32;
const LOST: char = char::REPLACEMENT_CHARACTER;
const NOT_STARTED: &str = "git cannot be started; is it installed?";

/// Git, in one work tree.
#[derive(Debug, Clone)]
pub struct Git {
    root: PathBuf,
}

impl Git {
    /// The command that lists the files which git does not track or ignore.
    pub const UNTRACKED: [&str; 5] = ["ls-files", "--others", "--exclude-standard", "-z", "--"];

    /// Git in the work tree or submodule at `root`.
    pub fn new(root: &Path) -> Self {
        Self { root: root.to_owned() }
    }

    /// A git command that no inherited variable points at another repository, and that takes no
    /// lock merely to refresh the index.
    fn program(&self) -> Command {
        let mut command = Command::new("git");
        for variable in INHERITED {
            command.env_remove(variable);
        }
        // With `current_dir` in place of `-C`, a static binary would start git by a slow `fork`.
        command.stdin(Stdio::null()).arg("-C").arg(&self.root).arg("--no-optional-locks");
        command
    }

    /// A git command that takes paths literally.
    pub fn command(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Command {
        let mut command = self.program();
        command.arg("--literal-pathspecs").args(args);
        command
    }

    /// Runs a query on `input`, for which status 1 means "none". Paths are not taken literally,
    /// since `check-ignore` refuses that.
    pub fn query(&self, args: &[&str], input: &[u8]) -> Result<Vec<u8>> {
        let mut command = self.program();
        let output = fed(command.args(args), input)?;
        match output.status.code() {
            Some(0 | 1) => Ok(output.stdout),
            _ => Err(failure(&command, &output)),
        }
    }

    /// Runs a [`Git::command`] that the caller has given variables, with `input` on its standard
    /// input. Otherwise it is like [`Git::bytes`].
    pub fn feed(command: &mut Command, input: &[u8]) -> Result<Vec<u8>> {
        let output = fed(command, input)?;
        if output.status.success() { Ok(output.stdout) } else { Err(failure(command, &output)) }
    }

    /// Whether git would ignore a file at `path`, which need not exist. It ignores no tracked file.
    pub fn would_ignore(&self, path: &Path) -> Result<bool> {
        let name = [path.as_os_str().as_bytes(), b"\0"].concat();
        Ok(!self.query(&["check-ignore", "-z", "--stdin"], &name)?.is_empty())
    }

    /// Runs git, and gives its output. A failure holds what git said.
    pub fn bytes(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<Vec<u8>> {
        let mut command = self.command(args);
        let output = command.output().context(NOT_STARTED)?;
        if output.status.success() { Ok(output.stdout) } else { Err(failure(&command, &output)) }
    }

    /// [`Git::bytes`] as text, less its final newline.
    pub fn text(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes(args)?).trim_end_matches('\n').to_owned())
    }

    /// [`Git::text`] of a question that names commits only by their full ids. Its answer cannot change,
    /// so a process remembers it.
    pub fn fact(&self, args: &[&str]) -> Result<String> {
        thread_local! {
            static KNOWN: RefCell<HashMap<String, String>> = RefCell::default();
        }
        let question = args.join("\0");
        if let Some(answer) = KNOWN.with_borrow(|known| known.get(&question).cloned()) {
            return Ok(answer);
        }
        let answer = self.text(args)?;
        KNOWN.with_borrow_mut(|known| {
            // A driven run asks about new commits all day, and seldom about old ones.
            if known.len() == MOST_FACTS {
                known.clear();
            }
            known.insert(question, answer.clone())
        });
        Ok(answer)
    }

    /// The items that a command with `-z` prints. Bytes that are not UTF-8 become U+FFFD, so a name
    /// leads back to its file only through [`Git::files_called`] or [`Git::exact_names`].
    pub fn items(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<Vec<String>> {
        Ok(split(&self.bytes(args)?))
    }

    /// The full paths that a listed name stands for: just one, unless it has lost bytes.
    pub fn files_called(&self, name: &str) -> Vec<PathBuf> {
        if !name.contains(LOST) {
            return vec![self.root.join(name)];
        }
        let mut found = vec![self.root.clone()];
        for part in name.split_terminator('/') {
            let entries = found.iter().flat_map(std::fs::read_dir).flatten().flatten();
            let alike = entries.filter(|entry| entry.file_name().to_string_lossy() == part);
            found = alike.map(|entry| entry.path()).collect();
        }
        found.sort();
        found
    }

    /// Listed names as git spells them, those of deleted files included.
    pub fn exact_names(&self, names: &[String]) -> Result<BTreeSet<PathBuf>> {
        let (lossy, whole): (BTreeSet<_>, BTreeSet<_>) =
            names.iter().map(String::as_str).partition(|name| name.contains(LOST));
        let mut exact: BTreeSet<_> = whole.into_iter().map(PathBuf::from).collect();
        if !lossy.is_empty() {
            let known =
                self.paths(["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
            let all = known?.into_iter().chain(self.paths(DIFF.iter().chain(&["HEAD", "--"]))?);
            exact.extend(all.filter(|path| lossy.contains(&*path.to_string_lossy())));
        }
        Ok(exact)
    }

    /// The paths that a command with `-z` prints, byte for byte.
    pub fn paths(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<Vec<PathBuf>> {
        let bytes = self.bytes(args)?;
        let names = bytes.split(|byte| *byte == 0).filter(|name| !name.is_empty());
        Ok(names.map(|name| OsStr::from_bytes(name).into()).collect())
    }

    /// The commit that is checked out.
    pub fn head(&self) -> Result<String> {
        self.text(["rev-parse", "--verify", "HEAD"])
    }

    /// The text of `path` at `revision`, if it is there.
    pub fn file_at(&self, revision: &str, path: &str) -> Option<String> {
        self.text(["cat-file", "blob", &format!("{revision}:{path}")]).ok()
    }

    /// Whether `path` is, or holds, a file that is untracked and ignored.
    pub fn ignores(&self, path: impl AsRef<Path>) -> Result<bool> {
        let list = ["ls-files", "--others", "--ignored", "--exclude-standard", "--"].map(Path::new);
        Ok(!self.bytes(list.into_iter().chain([path.as_ref()]))?.is_empty())
    }

    /// The paths within `folders`, or anywhere if there are none, at which the work tree differs
    /// from `commit`. A rename counts at both ends, and ignored files do not count.
    pub fn changed_since(&self, commit: &str, folders: &[&str]) -> Result<BTreeSet<String>> {
        let diff = [&DIFF[..], &[commit, "--"], folders].concat();
        let both = self.listings([&diff, &[&Self::UNTRACKED[..], folders].concat()])?;
        Ok(both.into_iter().flatten().collect())
    }

    /// [`Git::changed_since`] `HEAD`, for a folder that usually has no change. One run of git then
    /// says so.
    pub fn uncommitted_in(&self, folder: &str) -> Result<BTreeSet<String>> {
        let status = ["status", "--porcelain", "-z", "-uall", "--no-renames", "--", folder];
        let [entries] = self.listings([&status])?;
        if entries.is_empty() { Ok(BTreeSet::new()) } else { self.changed_since("HEAD", &[folder]) }
    }

    /// The [`Git::items`] of commands that only read, which run at the same time. Within a
    /// [glance](crate::at_a_glance), each runs once.
    pub fn listings<const N: usize>(&self, commands: [&[&str]; N]) -> Result<[Vec<String>; N]> {
        let started = commands.map(|args| {
            let listing = (self.root.clone(), args.iter().map(ToString::to_string).collect());
            glance::recall(&listing).ok_or_else(|| {
                let mut command = self.command(args);
                let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
                Box::new((listing, command, child))
            })
        });
        // Every child is waited for before any failure is given.
        let answers = started.map(|known| {
            known.or_else(|running| {
                let (listing, command, child) = *running;
                let output = child.context(NOT_STARTED)?.wait_with_output()?;
                ensure!(output.status.success(), failure(&command, &output));
                let items = split(&output.stdout);
                glance::remember(listing, &items);
                Ok(items)
            })
        });
        let mut all = [const { Vec::new() }; N];
        for (items, answer) in all.iter_mut().zip(answers) {
            *items = answer?;
        }
        Ok(all)
    }

    /// The paths at which two commits differ.
    pub fn changed_between(&self, one: &str, other: &str) -> Result<Vec<String>> {
        self.items(DIFF.iter().chain(&[one, other, "--"]))
    }
}

/// A thread writes the input, since git may fill its output's pipe before it has read it all.
fn fed(command: &mut Command, input: &[u8]) -> Result<Output> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().context(NOT_STARTED)?;
    let stdin = child.stdin.take();
    Ok(std::thread::scope(|scope| {
        scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input)));
        child.wait_with_output()
    })?)
}

fn split(output: &[u8]) -> Vec<String> {
    String::from_utf8_lossy(output).split_terminator('\0').map(str::to_owned).collect()
}

fn failure(command: &Command, output: &Output) -> Error {
    let args = command.get_args().map(OsStr::to_string_lossy);
    // `-C ROOT` and the options that follow it are in every command.
    let args: Vec<_> = args.skip(2).skip_while(|arg| arg.starts_with("--")).collect();
    let said = if output.stderr.is_empty() { &output.stdout } else { &output.stderr };
    anyhow!("`git {}` failed: {}", args.join(" "), String::from_utf8_lossy(said).trim())
}
