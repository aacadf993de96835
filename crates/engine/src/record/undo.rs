//! Taking one agent's changes out of the work tree.
//!
//! Every new version is written aside first, and every entry is recorded before any file is replaced.
//! So a full disk changes nothing, and after a kill each file is whole, and either undone or not.

use std::ffi::OsStr;
use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, lchown, symlink};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;
use shepherd_policy::judge::line_numbers;
use shepherd_policy::{Actor, Refusable, Refusal, Rule, ensure};
use shepherd_project::Project;
use shepherd_project::ledger::Decision;
use shepherd_sandbox::{SignalGuard, remove_tree};

use super::archive::Archive;
use super::history::{Step, author_of};
use super::replay::Woven;
use super::roster::{Roster, Who};
use super::version::Version;
use super::weave::{Choice, Conflict};
use super::work::Work;

/// A refusal names at most this many files.
const MOST_NAMED: usize = 20;

/// What `shepherd undo` is asked to do.
pub struct Undo<'a> {
    /// Whose changes to take out.
    pub who: &'a Who,
    /// The files and folders to keep to; none for all.
    pub paths: &'a [PathBuf],
    /// Whether uncertain changes go too.
    pub force: bool,
    /// Who asks.
    pub caller: &'a Actor,
    /// Whose work it has to be: the caller's, unless the user has agreed.
    pub authorised: &'a Actor,
}

/// What an undo did.
#[derive(Debug, Default, Serialize)]
pub struct Undone {
    /// The id by which it can be undone in turn; none if there was nothing to undo.
    pub id: Option<String>,
    /// The files that it changed.
    pub files: Vec<String>,
}

struct Planned<'a> {
    file: &'a Woven,
    choice: Choice,
    version: Version,
}

/// Takes changes out and keeps everyone else's, or changes nothing.
pub fn undo(tree: &Project, roster: &Roster, asked: &Undo) -> Refusable<Undone> {
    let (_guard, archive) = (SignalGuard::raise(), Archive::write(tree)?);
    let work = Work::from_archive(&archive, tree, roster, Some(asked.who), asked.paths)?;
    let plan = plan(&work, asked)?;
    if plan.is_empty() {
        return Ok(Undone::default());
    }
    let drafts = archive.path("drafts");
    let prepared =
        prepare(&archive, tree, &plan, &drafts, asked.caller).context("nothing was undone");
    let done = prepared.and_then(|number| {
        let partly =
            format!("the undo stopped part of the way; run it again, or `shepherd undo u{number}`");
        replace_files(tree.root(), &plan, &drafts).context(partly).map(|()| number)
    });
    remove_tree(&drafts).ok();
    let id = format!("u{}", done?);
    let files: Vec<_> = plan.iter().map(|it| it.file.path.to_string_lossy().into_owned()).collect();
    let paths: Vec<_> = plan.iter().map(|it| it.file.path.clone()).collect();
    let mut log =
        vec![Decision::command(asked.caller.clone(), tree.root(), &format!("undo, as {id}"))];
    log.extend(Decision::landed(asked.caller, tree.root(), &paths));
    tree.ledger()?.log(&log).ok();
    Ok(Undone { id: Some(id), files })
}

fn plan<'a>(work: &'a Work, asked: &Undo) -> Refusable<Vec<Planned<'a>>> {
    let (mut plan, mut conflicts, mut uncertain, mut unkept) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for file in &work.files {
        let choice = work.choice(file, std::slice::from_ref(asked.who));
        let (chosen, name) = (file.weave.choose(&choice), file.path.display().to_string());
        if !chosen.has_changes() {
            continue;
        }
        chosen
            .authors()
            .try_for_each(|author| work.roster.require_own(asked.authorised, author, "undo"))?;
        let is_redo = matches!(asked.who, Who::Undo(_));
        uncertain.extend((chosen.is_uncertain() && !asked.force && !is_redo).then(|| name.clone()));
        match chosen.undone() {
            Err(conflict) => conflicts.push(work.describe(&file.path, &conflict)),
            Ok(version)
                if [&version, &file.version].iter().any(|it| matches!(it, Version::Large(_))) =>
            {
                unkept.push(name)
            }
            Ok(version) => plan.push(Planned { file, choice, version }),
        }
    }
    conflicts.extend(plan.iter().filter_map(|it| obstacle(work.tree.root(), it, &plan)));
    let refuse = |rule, reason: &str, files: &[String], remedy: &str| match files {
        [] => Ok(()),
        _ => Err(Refusal::new(rule, "the undo", format!("{reason}: {}", some_of(files)), remedy)),
    };
    let others = "Nothing was undone. Name the other paths to undo just those";
    let remedy =
        format!("{others}, or undo the later change first, or change these lines by hand.");
    refuse(
        Rule::ChangesEntangled,
        "others have since changed the same lines",
        &conflicts,
        &remedy,
    )?;
    refuse(Rule::ContentNotKept, "a file over 20 MiB is not kept", &unkept, &format!("{others}."))?;
    let reason =
        "another agent's command ran at the same time, and may have made some of these changes";
    let remedy = "Nothing was undone. Look at them with `shepherd diff`, and add `--force` if they should go.";
    refuse(Rule::ChangesUncertain, reason, &uncertain, remedy)?;
    Ok(plan)
}

/// What stands where a file is to be put back: a folder with files, or a file where a folder belongs.
fn obstacle(root: &Path, planned: &Planned, plan: &[Planned]) -> Option<String> {
    let path = &planned.file.path;
    if planned.version == Version::Absent || planned.file.version != Version::Absent {
        return None;
    }
    let stays =
        |path: &Path| !plan.iter().any(|it| it.file.path == path && it.version == Version::Absent);
    let is_file =
        |path: &&Path| root.join(path).symlink_metadata().is_ok_and(|found| !found.is_dir());
    let inside =
        ignore::WalkBuilder::new(root.join(path)).standard_filters(false).build().flatten();
    let inside: Vec<_> =
        inside.filter_map(|it| Some(it.path().strip_prefix(root).ok()?.to_owned())).collect();
    let mut around = path.ancestors().chain(inside.iter().map(AsRef::as_ref)).filter(is_file);
    around
        .find(|it| stays(it))
        .map(|it| format!("{}, where {} now stands", path.display(), it.display()))
}

pub(super) fn some_of(files: &[String]) -> String {
    let more = files.len().checked_sub(MOST_NAMED).filter(|more| *more > 0);
    let named = files[..files.len().min(MOST_NAMED)].join("; ");
    more.map_or(named.clone(), |more| format!("{named}; and {more} more"))
}

impl Work<'_> {
    pub(super) fn describe(&self, path: &Path, Conflict { lines, with }: &Conflict) -> String {
        let lines =
            if lines.is_empty() { String::new() } else { format!(" {}", line_numbers(lines)) };
        format!("{}{lines}, by {}", path.display(), self.roster.in_words(with))
    }
}

/// Writes the drafts and the entries, and gives the undo's number.
fn prepare(
    archive: &Archive,
    tree: &Project,
    plan: &[Planned],
    drafts: &Path,
    caller: &Actor,
) -> Result<u32> {
    remove_tree(drafts).and_then(|()| fs::create_dir(drafts))?;
    let mut contents = Vec::new();
    for (index, Planned { file, version, .. }) in plan.iter().enumerate() {
        write_draft(&drafts.join(index.to_string()), version, &tree.root().join(&file.path))?;
        contents.push((archive.keep(&file.version)?, archive.keep(version)?));
    }
    let number = tree.ledger()?.next_number("undos")?;
    for Planned { file, .. } in plan {
        let is_unchanged = Version::in_tree(tree.root(), &file.path)? == file.version;
        ensure!(is_unchanged, "{} has just changed; run this again", file.path.display());
    }
    for (Planned { file, choice, .. }, (before, after)) in plan.iter().zip(contents) {
        let step = Step::Undo { before, after, number, of: choice.clone() };
        file.history.push(archive, &file.entry(tree, &author_of(caller), step))?;
    }
    Ok(number)
}

/// Writes `version` at `draft`, with the owner and permissions of the file at `model` if there is one.
pub(super) fn write_draft(draft: &Path, version: &Version, model: &Path) -> io::Result<()> {
    let (bytes, executable) = match version {
        Version::File { bytes, executable } => (bytes, *executable),
        Version::Link(target) => return symlink(OsStr::from_bytes(target), draft),
        Version::Large(_) => return fs::copy(model, draft).map(drop),
        Version::Absent => return Ok(()),
    };
    let mut file = File::options()
        .write(true)
        .create_new(true)
        .mode(if executable { 0o777 } else { 0o666 })
        .open(draft)?;
    file.write_all(bytes)?;
    let Some(old) = model.symlink_metadata().ok().filter(|found| found.is_file()) else {
        return Ok(());
    };
    // Best effort: only root can change a file's owner.
    lchown(draft, Some(old.uid()), Some(old.gid())).ok();
    let mode = match (old.mode() & 0o100 != 0, executable) {
        (false, true) => old.mode() | (old.mode() & 0o444) >> 2,
        (true, false) => old.mode() & !0o111,
        _ => old.mode(),
    };
    file.set_permissions(Permissions::from_mode(mode))
}

/// Deletions come first, since a file may take a folder's place.
fn replace_files(root: &Path, plan: &[Planned], drafts: &Path) -> Result<()> {
    for Planned { file, .. } in plan.iter().filter(|it| it.version == Version::Absent) {
        fs::remove_file(root.join(&file.path)).with_context(|| file.path.display().to_string())?;
        let mut folders = file.path.ancestors().skip(1).filter(|folder| *folder != Path::new(""));
        folders.try_for_each(|folder| fs::remove_dir(root.join(folder))).ok();
    }
    for (index, Planned { file, version, .. }) in
        plan.iter().enumerate().filter(|(_, it)| it.version != Version::Absent)
    {
        let put = put(&drafts.join(index.to_string()), version, &root.join(&file.path));
        put.with_context(|| file.path.display().to_string())?;
    }
    Ok(())
}

fn put(draft: &Path, version: &Version, target: &Path) -> io::Result<()> {
    let folder = target.parent().unwrap_or(target);
    fs::create_dir_all(folder)?;
    fs::remove_dir(target).ok();
    match fs::rename(draft, target) {
        Err(error) if error.kind() == ErrorKind::CrossesDevices => {
            let near = tempfile::Builder::new()
                .make_in(folder, |near| write_draft(near, version, target))?;
            Ok(near.persist(target)?)
        }
        renamed => renamed,
    }
}
