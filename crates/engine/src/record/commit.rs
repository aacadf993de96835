//! Committing some agents' changes alone.
//!
//! Git commits from an index of its own, made for the purpose, so its hooks run, and what else is
//! staged stays staged.

use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use serde::Serialize;
use shepherd_policy::{Actor, Refusable, Refusal, Rule, ensure};
use shepherd_project::Project;
use shepherd_project::ledger::Decision;

use super::committed::inner_repository;
use super::roster::{Roster, Who};
use super::undo::{some_of, write_draft};
use super::version::Version;
use super::work::Work;

/// While one of these is there, a commit would conclude that operation.
const UNFINISHED: [&str; 3] = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD"];

/// What `shepherd commit` is asked to do.
pub struct Commit<'a> {
    /// Whose changes to commit.
    pub agents: &'a [Who],
    /// The paragraphs of the message.
    pub message: &'a [String],
    /// Whether uncertain changes go in too.
    pub force: bool,
    /// Who asks.
    pub caller: &'a Actor,
    /// Whose work it has to be: the caller's, unless the user has agreed.
    pub authorised: &'a Actor,
}

/// What a commit took.
#[derive(Debug, Default, Serialize)]
pub struct Committed {
    /// Its id; none if there was nothing to commit.
    pub commit: Option<String>,
    /// The files in it.
    pub files: Vec<String>,
    /// Changed files that are not for this repository's commits: ignored ones, and a submodule's.
    pub left_out: Vec<String>,
}

/// Commits the agents' changes, hunk by hunk, and leaves the work tree as it is.
pub fn commit(tree: &Project, roster: &Roster, asked: &Commit) -> Refusable<Committed> {
    // The reftable format keeps some of them among the refs, not as files.
    let is_ref = |name: &str| {
        tree.common_dir().join("reftable").is_dir()
            && tree.git().bytes(["rev-parse", "--quiet", "--verify", name]).is_ok()
    };
    let unfinished =
        UNFINISHED.iter().any(|name| tree.git_dir().join(name).exists() || is_ref(name));
    ensure!(!unfinished, "a merge, cherry-pick or revert is under way; finish it with git first");
    let parent = tree.head();
    let work = Work::read(tree, roster, None, &[])?;
    let (mut files, mut outcome) = (plan(&work, asked)?, Committed::default());
    let ignored = tree.git().query(
        &["check-ignore", "-z", "--stdin"],
        &list(
            files.iter().map(|it| it.0).filter(|it| {
                inner_repository(tree, it).is_none()
                    && !super::version::is_behind_link(tree.root(), it)
            }),
            b"./",
        ),
    )?;
    let ignored: Vec<_> =
        ignored.split(|byte| *byte == 0).filter_map(|it| it.strip_prefix(b"./")).collect();
    let is_left_out = |path: &Path| {
        ignored.contains(&path.as_os_str().as_bytes()) || inner_repository(tree, path).is_some()
    };
    let name = |file: &(&Path, Version)| file.0.to_string_lossy().into_owned();
    outcome.left_out =
        files.extract_if(.., |(path, _)| is_left_out(path)).map(|it| name(&it)).collect();
    if files.is_empty() {
        return Ok(outcome);
    }
    let scratch = tempfile::Builder::new().prefix("shepherd-commit-").tempdir_in(tree.git_dir());
    let scratch =
        scratch.with_context(|| format!("cannot write in {}", tree.git_dir().display()))?;
    let index = stage(tree, scratch.path(), parent.as_deref(), &files)?;
    ensure!(tree.head() == parent, "someone else has just committed; run this again");
    let mut command = tree.git().command(["commit", "--quiet"]);
    command.args(asked.message.iter().flat_map(|paragraph| ["-m", paragraph]));
    // The hooks' output goes to standard error, as git sends it.
    let status = command.env("GIT_INDEX_FILE", index).stdout(std::io::stderr()).status();
    ensure!(
        status.context("git cannot be started")?.success(),
        "git made no commit, and nothing has changed"
    );
    let made = tree.head().context("git made no commit")?;
    catch_up_index(tree, scratch.path(), parent.as_deref(), &made).with_context(|| {
        format!("{made} is committed, but the index still has its files as they were; `git reset` mends that")
    })?;
    let entry = Decision::command(asked.caller.clone(), tree.root(), &format!("commit {made}"));
    tree.ledger()?.log(&[entry]).ok();
    Ok(Committed { commit: Some(made), files: files.iter().map(name).collect(), ..outcome })
}

fn plan<'a>(work: &'a Work, asked: &Commit) -> Refusable<Vec<(&'a Path, Version)>> {
    let (mut files, mut conflicts, mut uncertain, mut unkept) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for file in &work.files {
        let (chosen, name) =
            (file.weave.choose(&work.choice(file, asked.agents)), file.path.display().to_string());
        if !chosen.has_changes() {
            continue;
        }
        chosen
            .authors()
            .try_for_each(|author| work.roster.require_own(asked.authorised, author, "commit"))?;
        uncertain.extend((chosen.is_uncertain() && !asked.force).then(|| name.clone()));
        match chosen.committable() {
            Err(conflict) => conflicts.push(work.describe(&file.path, &conflict)),
            Ok([old, new]) if old == new => {}
            Ok([_, new @ Version::Large(_)]) if new != file.version => unkept.push(name),
            Ok([_, new]) => files.push((&*file.path, new)),
        }
    }
    let refuse = |rule, reason: &str, files: &[String], remedy: &str| match files {
        [] => Ok(()),
        _ => Err(Refusal::new(rule, "the commit", format!("{reason}: {}", some_of(files)), remedy)),
    };
    let remedy = "Nothing was committed. Those have to be committed first, or in the same commit: \
        `shepherd commit` takes several agents, and git takes a person's changes.";
    refuse(
        Rule::ChangesEntangled,
        "the changes build on others' uncommitted ones",
        &conflicts,
        remedy,
    )?;
    refuse(
        Rule::ContentNotKept,
        "a file over 20 MiB is not kept, and has changed since",
        &unkept,
        "Commit it with git.",
    )?;
    let reason =
        "another agent's command ran at the same time, and may have made some of these changes";
    let remedy = "Nothing was committed. Look at them with `shepherd diff`, and add `--force` if they belong.";
    refuse(Rule::ChangesUncertain, reason, &uncertain, remedy)?;
    Ok(files)
}

/// Paths as `-z --stdin` takes them.
fn list<'a>(paths: impl Iterator<Item = &'a Path>, prefix: &[u8]) -> Vec<u8> {
    paths.flat_map(|path| [prefix, path.as_os_str().as_bytes(), b"\0"].concat()).collect()
}

fn run(command: &mut Command, input: &[u8]) -> Result<()> {
    let mut input_file = tempfile::tempfile()?;
    input_file.write_all(input).and_then(|()| std::io::Seek::rewind(&mut input_file))?;
    let output = command
        .stdin(input_file)
        .stdout(Stdio::null())
        .output()
        .context("git cannot be started")?;
    ensure!(
        output.status.success(),
        "git failed: {}",
        String::from_utf8_lossy(&output.stderr).trim()
    );
    Ok(())
}

/// Makes an index that is `parent` with `files` in it. They are added from a scratch work tree, so
/// that git applies its filters and line endings to them as usual.
fn stage(
    tree: &Project,
    scratch: &Path,
    parent: Option<&str>,
    files: &[(&Path, Version)],
) -> Result<PathBuf> {
    let (index, drafts) = (scratch.join("index"), scratch.join("files"));
    fs::create_dir(&drafts)?;
    if let Some(parent) = parent {
        // Starting from the real index spares git reading every file again.
        fs::copy(tree.git_dir().join("index"), &index).ok();
        run(
            tree.git().command(["read-tree", "--reset", parent]).env("GIT_INDEX_FILE", &index),
            &[],
        )?;
    }
    let (deleted, written): (Vec<_>, Vec<_>) =
        files.iter().partition(|(_, version)| *version == Version::Absent);
    for (path, version) in &written {
        let draft = drafts.join(path);
        draft.parent().map(fs::create_dir_all).transpose()?;
        write_draft(&draft, version, &tree.root().join(path))?;
    }
    for (files, how) in [(deleted, "--force-remove"), (written, "--add")] {
        let mut command = tree.git().command(["update-index", how, "--replace", "-z", "--stdin"]);
        command.current_dir(&drafts).env("GIT_DIR", tree.git_dir()).env("GIT_WORK_TREE", &drafts);
        run(command.env("GIT_INDEX_FILE", &index), &list(files.iter().map(|it| it.0), b""))?;
    }
    Ok(index)
}

/// A file's mode and object on each side of a line of git's raw diff, and its path.
fn raw_diff<'a>(output: &'a [u8]) -> Vec<([[String; 2]; 2], &'a [u8])> {
    let records: Vec<_> = output.split(|byte| *byte == 0).collect();
    let read = |&[fields, path]: &[&'a [u8]; 2]| {
        let fields: Vec<_> =
            String::from_utf8_lossy(fields).split([':', ' ']).map(str::to_owned).collect();
        let [_, old_mode, new_mode, old, new, _] = fields.try_into().ok()?;
        Some(([[old_mode, old], [new_mode, new]], path))
    };
    records.as_chunks().0.iter().filter_map(read).collect()
}

/// Brings the real index along. A file with nothing staged becomes as committed, and one with
/// something staged gains the commit's changes, where they merge.
fn catch_up_index(tree: &Project, scratch: &Path, parent: Option<&str>, made: &str) -> Result<()> {
    let git = tree.git();
    let empty = || git.text(["hash-object", "-t", "tree", "/dev/null"]);
    let parent = parent.map_or_else(empty, |parent| Ok(parent.to_owned()))?;
    let committed = git.bytes(["diff-tree", "-r", "-z", "--no-renames", &parent, made])?;
    let staged = git.bytes([
        "diff-index",
        "--cached",
        "-z",
        "--no-renames",
        "--ita-invisible-in-index",
        &parent,
    ])?;
    let (staged, mut updates) = (raw_diff(&staged), Vec::new());
    for ([[_, old], [mode, new]], path) in raw_diff(&committed) {
        let entry = match staged.iter().find(|(_, staged)| *staged == path) {
            None => Some([mode, new]),
            Some(([[old_mode, _], [own_mode, own]], _)) => {
                let mode = if own_mode == old_mode { mode } else { own_mode.clone() };
                merged(tree, scratch, [own, &old, &new]).map(|id| [mode, id])
            }
        };
        updates.extend(
            entry
                .into_iter()
                .flat_map(|[mode, id]| [format!("{mode} {id}\t").as_bytes(), path, b"\0"].concat()),
        );
    }
    run(&mut git.command(["update-index", "-z", "--index-info"]), &updates)
}

/// The object that git's three-way merge makes of these, unless they conflict.
fn merged(tree: &Project, scratch: &Path, objects: [&String; 3]) -> Option<String> {
    let files = ["indexed", "parent", "committed"].map(|name| scratch.join(name));
    for (file, id) in files.iter().zip(objects) {
        fs::write(file, tree.git().bytes(["cat-file", "blob", id]).ok()?).ok()?;
    }
    tree.git()
        .bytes([OsStr::new("merge-file")].into_iter().chain(files.iter().map(AsRef::as_ref)))
        .ok()?;
    tree.git()
        .text(
            ["hash-object", "-w", "--no-filters"]
                .map(OsStr::new)
                .into_iter()
                .chain([files[0].as_ref()]),
        )
        .ok()
}
