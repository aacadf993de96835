//! The file that takes a change to one dispatch, until the database is next written.
//!
//! A synced transaction costs more than all the rest of a hook call, and a power cut in an unsynced
//! one can damage the whole database. Here it can take only the last lines, and it ends the agents
//! that they describe too.
//!
//! A line is a dispatch's whole row, and replaces the table's. Lines are appended under the
//! database's write lock. Each names the table's generation, which moves on in the transaction that
//! takes the lines in, so they lapse at that very moment.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use shepherd_policy::DispatchId;

use crate::ledger::{Dispatch, Error, Ledger, Result};

/// Every hook call reads the file, so past this size its lines go into the table.
const MAX_BYTES: usize = 12 << 10;
/// The key of the note that holds the generation.
const GENERATION: &str = "generation";

/// One dispatch. Its body is decoded only if the rest does not rule it out.
#[derive(Debug)]
pub(crate) struct Line {
    pub(crate) id: DispatchId,
    pub(crate) holds: bool,
    pub(crate) agent: Option<String>,
    body: String,
}

impl Line {
    /// None if it is damaged.
    pub(crate) fn decode(&self) -> Option<Dispatch> {
        Some(Dispatch { id: self.id, ..serde_json::from_str(&self.body).ok()? })
    }
}

/// The rows that are newer than the table's.
#[derive(Debug, Default)]
pub(crate) struct Recent {
    /// The size of the file; 0 if none of it counts any more.
    size: usize,
    pub(crate) lines: BTreeMap<DispatchId, Line>,
    /// Those that the transaction under way has changed.
    unwritten: BTreeSet<DispatchId>,
    /// It has been asked for, unless the file is empty.
    generation: Option<i64>,
}

impl Recent {
    fn parse(text: &str, generation: i64) -> Self {
        let mut lines = BTreeMap::new();
        for (body, keys) in text.rsplit('\n').filter_map(|line| line.split_once('\t')) {
            if let Ok((of, id, holds, agent)) = serde_json::from_str::<(i64, DispatchId, _, _)>(keys)
                && of == generation
                // A power cut can leave a hole, which must not hide the whole lines before it.
                && !lines.contains_key(&id)
                && !body.contains('\0')
            {
                lines.insert(id, Line { id, holds, agent, body: body.into() });
            }
        }
        let size = if lines.is_empty() { 0 } else { text.len() };
        Self { size, lines, unwritten: BTreeSet::new(), generation: Some(generation) }
    }

    /// Takes a change, which the end of the transaction writes.
    pub(crate) fn put(&mut self, dispatch: &Dispatch) -> io::Result<()> {
        let (id, holds, agent) = (dispatch.id, dispatch.holds(), dispatch.agent.clone());
        self.lines.insert(id, Line { id, holds, agent, body: serde_json::to_string(dispatch)? });
        self.unwritten.insert(id);
        Ok(())
    }

    /// The newline comes first and the keys last, so that a torn line is never taken for a whole
    /// one, nor spoils the next.
    fn append(&self, file: &Path, line: &Line, generation: i64) -> io::Result<()> {
        let keys = serde_json::to_string(&(generation, line.id, line.holds, &line.agent))?;
        let mut file = OpenOptions::new().append(true).create(true).open(file)?;
        if self.size == 0 {
            file.set_len(0)?;
        }
        file.write_all(format!("\n{}\t{keys}", line.body).as_bytes())
    }
}

impl Ledger {
    /// Lends the recent rows. The file is read before the database, so that a row that moves
    /// meanwhile is seen twice, not never. `work` must not ask for them again.
    pub(crate) fn with_recent<T>(&self, work: impl FnOnce(&mut Recent) -> Result<T>) -> Result<T> {
        if self.db.is_autocommit() {
            return work(&mut self.read_recent()?);
        }
        let mut recent = self.recent.take().map_or_else(|| self.read_recent(), Ok)?;
        let outcome = work(&mut recent);
        self.recent.replace(Some(recent));
        outcome
    }

    fn read_recent(&self) -> Result<Recent> {
        let bytes = match fs::read(&self.recent_file) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Recent::default()),
            bytes => bytes.map_err(|error| self.recent_error(&error))?,
        };
        Ok(Recent::parse(&String::from_utf8_lossy(&bytes), self.generation()?))
    }

    fn recent_error(&self, error: &io::Error) -> Error {
        let named = format!("{}: {error}", self.recent_file.display());
        Error::File(io::Error::new(error.kind(), named))
    }

    fn generation(&self) -> Result<i64> {
        Ok(self.note(GENERATION)?.ok_or(rusqlite::Error::QueryReturnedNoRows)?)
    }

    /// Writes the changes of a transaction that has left the database alone, and says whether they
    /// went into the file. If not, the transaction has still to be committed.
    pub(crate) fn write_recent(&self) -> Result<bool> {
        let Some(recent) = self.recent.take() else { return Ok(false) };
        let changed: Vec<_> =
            recent.unwritten.iter().filter_map(|id| recent.lines.get(id)).collect();
        match changed[..] {
            [] => Ok(false),
            [line] if recent.size + line.body.len() < MAX_BYTES => {
                let generation = recent.generation.map_or_else(|| self.generation(), Ok)?;
                recent
                    .append(&self.recent_file, line, generation)
                    .map_err(|error| self.recent_error(&error))?;
                Ok(true)
            }
            _ => {
                self.recent.replace(Some(recent));
                self.take_in_recent().map(|()| false)
            }
        }
    }

    /// Moves the recent rows into the table. Within a transaction, this comes before any statement
    /// that changes the table.
    pub(crate) fn take_in_recent(&self) -> Result<()> {
        self.with_recent(|recent| {
            let lines = std::mem::take(recent).lines;
            if lines.is_empty() {
                return Ok(());
            }
            lines
                .values()
                .filter_map(Line::decode)
                .try_for_each(|row| self.store_dispatch(&row))?;
            self.set_note(GENERATION, &(self.generation()? + 1))
        })
    }
}
