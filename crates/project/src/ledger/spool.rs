//! The file that takes each decision first: one append costs far less than one transaction.

use std::fs::{File, OpenOptions};
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

#[derive(Debug)]
pub(crate) struct Spool(PathBuf);

/// The spool, with appenders kept out until this is dropped.
pub(crate) struct Locked(File);

impl Spool {
    pub(crate) fn new(state_dir: &Path) -> Self {
        Self(state_dir.join("ledger.spool"))
    }

    /// Appends entries, and gives the size of the file after them.
    pub(crate) fn append<T: Serialize>(&self, entries: impl Iterator<Item = T>) -> io::Result<u64> {
        // The newline comes first, so that a line torn by a full disk cannot spoil the next.
        let mut lines = Vec::with_capacity(512);
        for entry in entries {
            lines.push(b'\n');
            serde_json::to_writer(&mut lines, &entry)?;
        }
        let mut file = OpenOptions::new().append(true).create(true).open(&self.0)?;
        file.lock_shared()?;
        file.write_all(&lines)?;
        file.stream_position()
    }

    pub(crate) fn entries<T: DeserializeOwned>(&self) -> io::Result<Vec<T>> {
        match File::open(&self.0) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
            file => read(&file?),
        }
    }

    /// Waits for appends under way.
    pub(crate) fn lock(&self) -> io::Result<Locked> {
        let file = OpenOptions::new().read(true).append(true).create(true).open(&self.0)?;
        file.lock()?;
        Ok(Locked(file))
    }
}

impl Locked {
    pub(crate) fn entries<T: DeserializeOwned>(&self) -> io::Result<Vec<T>> {
        read(&self.0)
    }

    pub(crate) fn clear(self) -> io::Result<()> {
        self.0.set_len(0)
    }
}

fn read<T: DeserializeOwned>(mut file: &File) -> io::Result<Vec<T>> {
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(bytes
        .split(|byte| *byte == b'\n')
        .filter_map(|line| serde_json::from_slice(line).ok())
        .collect())
}
