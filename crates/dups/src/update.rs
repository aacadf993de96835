//! Brings the index up to date with a work tree.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use rusqlite::{Connection, ErrorCode, params};
use shepherd_project::Project;

use crate::index::{self, Index, SCHEMA, tree_id};
use crate::symbols::Symbol;
use crate::trail;
use crate::tree::{self, Stamp, Tree, is_folder};

/// Is told how many of the changed files have been read, and how many there are.
pub type Progress<'a> = &'a mut dyn FnMut(usize, usize);

/// A file or folder that is not as the index has it.
struct Changed {
    path: String,
    stamp: Stamp,
    digest: Option<i64>,
    /// Empty if the index already has them under this digest.
    symbols: Vec<Symbol>,
}

impl Index {
    /// Reads what has changed in the work tree, on every core. A damaged index is built anew. Where
    /// Shepherd is not set up, or its state is read-only as in a staged command, nothing is stored.
    pub fn update(project: &Project, progress: Progress) -> Result<Self> {
        if !project.is_initialised() {
            return refresh(Connection::open_in_memory()?, project, progress);
        }
        let (folder, file) = (index::folder(project), index::file(project));
        let unwritable = || {
            let state = project.state_dir();
            format!("the symbol index cannot be updated; is {} writable?", state.display())
        };
        let locked = project.ensure_state_dir().and_then(|_| {
            fs::create_dir_all(&folder)
                .and_then(|()| File::create(folder.join("lock")))
                .and_then(|lock| lock.lock().map(|()| lock))
                .with_context(unwritable)
        });
        let _lock = match locked {
            Err(error) if is_read_only(&error) => {
                let db = copy_in_memory(&file).or_else(|_| Connection::open_in_memory())?;
                return refresh(db, project, progress);
            }
            locked => locked?,
        };
        remove_leftovers(project);
        let mut attempt = || refresh(Connection::open(&file)?, project, progress);
        let updated = match attempt() {
            Err(error) if is_damage(&error) => fs::remove_file(&file).map(|()| attempt())?,
            updated => updated,
        };
        updated.with_context(unwritable)
    }
}

fn is_read_only(error: &anyhow::Error) -> bool {
    let kind = error.downcast_ref().map(io::Error::kind);
    matches!(kind, Some(ErrorKind::ReadOnlyFilesystem | ErrorKind::PermissionDenied))
}

/// Starting from the stored index spares parsing the files that it has.
fn copy_in_memory(file: &Path) -> rusqlite::Result<Connection> {
    let db = Connection::open_in_memory()?;
    db.execute_batch(SCHEMA)?;
    db.execute("ATTACH ? AS stored", [file.to_string_lossy()])?;
    db.execute_batch(
        "BEGIN;
        INSERT INTO entries SELECT * FROM stored.entries;
        INSERT INTO symbols SELECT * FROM stored.symbols;
        COMMIT;
        DETACH stored",
    )?;
    Ok(db)
}

fn is_damage(error: &anyhow::Error) -> bool {
    let code = error.downcast_ref().and_then(rusqlite::Error::sqlite_error_code);
    matches!(code, Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase))
}

/// Removes other releases' indexes, and the trails of work trees that are gone.
fn remove_leftovers(project: &Project) {
    let roots = project.work_trees();
    let mut wanted: Vec<_> = roots.iter().map(|root| trail::file(project, root)).collect();
    wanted.push(index::file(project));
    for entry in fs::read_dir(index::folder(project)).into_iter().flatten().flatten() {
        let path = entry.path();
        let is_ours = path.extension().is_some_and(|end| end == "db" || end == trail::EXTENSION);
        if is_ours && !wanted.contains(&path) {
            fs::remove_file(path).ok();
        }
    }
}

fn refresh(db: Connection, project: &Project, progress: Progress) -> Result<Index> {
    db.busy_timeout(Duration::from_secs(30))?;
    // With no spilling of the cache to disk, readers are locked out only during the commit.
    db.execute_batch("PRAGMA cache_spill = OFF; PRAGMA temp_store = MEMORY")?;
    db.execute_batch(SCHEMA)?;
    let mut index = Index { db, tree: tree_id(project.root()) };
    let stored = |folders| index.between("", None, folders, usize::MAX);
    let mut gone: HashMap<_, _> = stored(false)?.into_iter().chain(stored(true)?).collect();
    let mut stale = walk(project)?;
    stale.retain(|(path, stamp)| gone.remove(path) != Some(*stamp) || *stamp == 0);
    let known = if stale.iter().all(|(path, _)| is_folder(path)) {
        HashSet::new()
    } else {
        let mut select = index.db.prepare("SELECT digest FROM entries WHERE NOT folder")?;
        select.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?
    };
    let changed = read_all(project, &stale, &known, progress);
    store(&mut index, project, &changed, gone.keys())?;
    Ok(index)
}

/// Every folder and source file, with the stamp that it had before it was read.
fn walk(project: &Project) -> Result<Vec<(String, Stamp)>> {
    let mut tree = Tree::open(project)?;
    let (mut found, mut paths) = (Vec::new(), vec![String::new()]);
    while let Some(path) = paths.pop() {
        let stamp = tree.stamp_now(&path);
        if is_folder(&path) {
            let entries = tree.entries(&path, usize::MAX).into_iter();
            paths.extend(entries.filter(|entry| !tree.is_ignored(entry)));
        }
        found.push((path, stamp));
    }
    Ok(found)
}

fn read_all(
    project: &Project,
    stale: &[(String, Stamp)],
    known: &HashSet<i64>,
    progress: Progress,
) -> Vec<Changed> {
    let (root, next) = (project.root(), AtomicUsize::new(0));
    let read = |(path, stamp): &(String, Stamp)| {
        let text = (!is_folder(path)).then(|| tree::read(&root.join(path)).unwrap_or_default());
        let digest = text.as_ref().map(|text| index::digest(&[path.as_bytes(), text.as_bytes()]));
        let unknown = text.filter(|_| digest.is_some_and(|digest| !known.contains(&digest)));
        let symbols = unknown.map(|text| tree::symbols(path, &text)).unwrap_or_default();
        Changed { path: path.clone(), stamp: *stamp, digest, symbols }
    };
    let files = stale.iter().filter(|(path, _)| !is_folder(path)).count();
    let (sender, results) = mpsc::channel();
    thread::scope(|scope| {
        for sender in vec![sender; thread::available_parallelism().map_or(1, usize::from)] {
            let (next, read) = (&next, &read);
            scope.spawn(move || {
                while let Some(batch) = stale.chunks(32).nth(next.fetch_add(1, Ordering::Relaxed)) {
                    sender.send(batch.iter().map(read).collect::<Vec<_>>()).ok();
                }
            });
        }
        let mut done = 0;
        let count = |batch: &Vec<Changed>| {
            done += batch.iter().filter(|entry| entry.digest.is_some()).count();
            progress(done, files);
        };
        results.iter().inspect(count).flatten().collect()
    })
}

fn store<'a>(
    index: &mut Index,
    project: &Project,
    changed: &[Changed],
    gone: impl Iterator<Item = &'a String>,
) -> Result<()> {
    let db = index.db.transaction()?;
    let trees: Vec<_> = project.work_trees().iter().map(|root| tree_id(root)).collect();
    let mut removed = db.execute(
        "DELETE FROM entries WHERE tree != ? AND tree NOT IN (SELECT value FROM json_each(?))",
        params![index.tree, serde_json::to_string(&trees)?],
    )?;
    {
        let mut delete =
            db.prepare("DELETE FROM entries WHERE tree = ? AND folder = ? AND path = ?")?;
        let mut forget = |path: &str| delete.execute(params![index.tree, is_folder(path), path]);
        for path in gone {
            removed += forget(path)?;
        }
        let mut insert = db.prepare("INSERT INTO entries VALUES (?, ?, ?, ?, ?)")?;
        for Changed { path, stamp, digest, .. } in changed {
            removed += forget(path)? * usize::from(digest.is_some());
            insert.execute(params![index.tree, is_folder(path), path, stamp, digest])?;
        }
        let mut symbols: Vec<_> = changed
            .iter()
            .flat_map(|file| file.symbols.iter().map(move |symbol| (symbol, file)))
            .collect();
        // Inserting in key order is faster, because SQLite then writes each page once.
        symbols.sort_unstable_by_key(|(symbol, file)| (&symbol.name, &file.path));
        let mut insert = db.prepare("REPLACE INTO symbols VALUES (?, ?, ?, ?, ?, ?)")?;
        for (Symbol { name, kind, line, condition }, file) in symbols {
            insert.execute((name, &file.path, file.digest, kind.as_str(), line, condition))?;
        }
    }
    if removed > 0 {
        db.execute_batch(
            "DELETE FROM symbols WHERE digest NOT IN (SELECT digest FROM entries WHERE NOT folder)",
        )?;
    }
    Ok(db.commit()?)
}
