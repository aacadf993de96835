//! The schema, and taking in what earlier versions stored.
//!
//! Version 2 kept the latest changes to dispatches in the file `ledger.recent`, and named work trees
//! by their absolute paths. Version 3 has the same tables, and does neither.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use shepherd_policy::DispatchId;

use crate::git_files::{git_dirs, linked_roots};
use crate::ledger::{Dispatch, Error, Ledger, Result, Timestamp};

/// Entry `n` takes the schema from version `n` to `n + 1`. Released entries never change.
const MIGRATIONS: [&str; 3] = [
    concat!(
        include_str!("schema/core.sql"),
        include_str!("schema/tasks.sql"),
        include_str!("schema/runs.sql")
    ),
    include_str!("schema/version-2.sql"),
    include_str!("schema/version-3.sql"),
];
/// Lets a connection to a read-only ledger take `ledger.recent` in, for itself alone.
const SHADOW_DISPATCHES: &str = "PRAGMA temp_store = MEMORY;
    CREATE TEMP TABLE dispatches AS SELECT * FROM main.dispatches;
    CREATE UNIQUE INDEX temp.dispatch_ids ON dispatches(id)";
const OLD_MAIN: &str = "old-main";
/// How many log entries are searched for the main work tree's old path.
const SEARCHED_ENTRIES: usize = 1000;

impl Ledger {
    pub(super) fn upgrade(&self, state_dir: &Path) -> Result<()> {
        if self.version()? == MIGRATIONS.len() {
            return Ok(());
        }
        let recent = state_dir.join("ledger.recent");
        match self.transaction(|| self.migrate(&recent)) {
            Err(error) if error.is_read_only() && self.version()? == 2 => {
                self.db.execute_batch(SHADOW_DISPATCHES)?;
                self.take_in(&recent)?;
                self.old_main.set(self.find_old_main()?).ok();
                Ok(self.db.pragma_update(None, "query_only", true)?)
            }
            // A file that cannot be removed does no harm: nothing reads it again.
            migrated => migrated.map(|()| drop(fs::remove_file(recent))),
        }
    }

    fn version(&self) -> Result<usize> {
        match self.db.query_row("PRAGMA user_version", [], |row| row.get(0))? {
            version if version > MIGRATIONS.len() => Err(Error::Newer(version)),
            version => Ok(version),
        }
    }

    fn migrate(&self, recent: &Path) -> Result<()> {
        let version = self.version()?;
        if version == 2 {
            self.take_in(recent)?;
        }
        for migration in MIGRATIONS.iter().skip(version) {
            self.db.execute_batch(migration)?;
        }
        if version < 3
            && let Some(old_main) = self.find_old_main()?
        {
            self.set_kv(OLD_MAIN, &old_main)?;
        }
        Ok(self.db.pragma_update(None, "user_version", MIGRATIONS.len())?)
    }

    /// Stores the dispatches of `ledger.recent` as they are. Lines of an earlier generation are in
    /// the table already.
    fn take_in(&self, recent: &Path) -> Result<()> {
        let damaged = || Error::DamagedRecent(recent.to_owned());
        let text = match fs::read(recent) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
            Err(error) if error.kind() == ErrorKind::IsADirectory => return Err(damaged()),
            bytes => String::from_utf8_lossy(&bytes.map_err(Error::File)?).into_owned(),
        };
        let generation = self.kv("generation")?;
        let mut lines = text.split('\n').filter(|line| !line.is_empty()).peekable();
        while let Some(line) = lines.next() {
            match parse_recent(line) {
                Some((of, dispatch)) if Some(of) == generation => self.write_dispatch(&dispatch)?,
                Some(_) => {}
                None if lines.peek().is_none() && text.starts_with('\n') && is_torn(line) => {}
                None => return Err(damaged()),
            }
        }
        Ok(())
    }

    /// Moves a damaged `ledger.recent` to `aside`, and leaves its readable lines in its place.
    pub fn salvage_recent(recent: &Path, aside: &Path) -> io::Result<()> {
        fs::rename(recent, aside)?;
        let bytes = fs::read(aside).unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        let readable: Vec<_> = text.lines().filter(|line| parse_recent(line).is_some()).collect();
        fs::write(recent, readable.join("\n"))
    }

    /// The path that the main work tree had while trees were stored by absolute path.
    pub(crate) fn old_main(&self) -> Option<PathBuf> {
        self.old_main.get_or_init(|| self.kv(OLD_MAIN).ok().flatten()).clone()
    }

    /// The repository may have been moved or copied before this upgrade. If no record names its
    /// present root, its old one is the outermost of the trees that git does not know as linked.
    fn find_old_main(&self) -> Result<Option<PathBuf>> {
        let log = self.read_decisions(Timestamp::default(), SEARCHED_ENTRIES, |it| it, |_| true)?;
        let mut select = self.db.prepare(
            "SELECT body ->> '$.grant.tree' FROM dispatches UNION ALL SELECT body ->> 'tree' FROM tasks
             UNION ALL SELECT head ->> 'tree' FROM runs",
        )?;
        let rows = select.query_map([], |row| row.get::<_, String>(0))?.flatten();
        let mut counts = BTreeMap::<PathBuf, usize>::new();
        for tree in rows.map(PathBuf::from).chain(log.into_iter().map(|entry| entry.tree)) {
            *counts.entry(tree).or_default() += 1;
        }
        let is_unmoved = counts.keys().any(|tree| tree.starts_with(&self.main));
        let Some((_, common_dir)) = git_dirs(&self.main).filter(|_| !is_unmoved) else {
            return Ok(is_unmoved.then(|| self.main.clone()));
        };
        let linked: Vec<_> = linked_roots(&common_dir).collect();
        counts
            .retain(|tree, _| tree.is_absolute() && !linked.iter().any(|it| tree.starts_with(it)));
        let is_outermost =
            |tree: &Path| !tree.ancestors().skip(1).any(|it| counts.contains_key(it));
        let outermost = counts.iter().filter(|(tree, _)| is_outermost(tree));
        Ok(outermost.max_by_key(|(_, count)| **count).map(|(tree, _)| tree.clone()))
    }
}

/// A line is a dispatch's JSON, a tab, and `[generation, id, holds, agent]`.
fn parse_recent(line: &str) -> Option<(i64, Dispatch)> {
    let (body, keys) = line.split_once('\t')?;
    let (generation, id, _, _): (_, DispatchId, bool, Option<String>) =
        serde_json::from_str(keys).ok()?;
    Some((generation, Dispatch { id, ..serde_json::from_str(body).ok()? }))
}

/// Whether a line is the start of a whole one, as a full disk or a power cut leaves it. The call
/// that was writing it failed, so nothing rests on it.
fn is_torn(line: &str) -> bool {
    let written = line.trim_end_matches(['\0', char::REPLACEMENT_CHARACTER]);
    let last = written.rsplit('\t').next().unwrap_or_default();
    serde_json::from_str::<serde_json::Value>(last)
        .map_or_else(|error| error.is_eof(), |value| value.is_object())
}
