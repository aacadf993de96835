//! Reading what a process has printed, as it grows or afterwards, in bounded memory.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde_json::Value;
use shepherd_hosts::headless::{Told, Usage};
use shepherd_policy::Harness;
use shepherd_project::Project;
use shepherd_project::ledger::Dispatch;

use super::files::Files;

/// A longer line of a host's output is kept in its file, and is not read.
const MAX_LINE_BYTES: u64 = 4 << 20;
/// The most of one text, and of one agent's texts, that a [`Transcript`] holds.
const MAX_TEXT_BYTES: usize = 2 << 10;
const MAX_TRANSCRIPT_BYTES: usize = 128 << 10;

/// A place in a file of JSON lines that another process adds to.
#[derive(Debug)]
pub(super) struct Follower {
    path: PathBuf,
    offset: u64,
    most: u64,
}

impl Follower {
    pub(super) fn new(path: &Path) -> Self {
        Self { path: path.to_owned(), offset: 0, most: MAX_LINE_BYTES }
    }

    /// How many bytes have been read or passed over.
    pub(super) fn offset(&self) -> u64 {
        self.offset
    }

    /// Gives `each` the whole lines that are new and are a `T`.
    fn catch_up<T: DeserializeOwned>(&mut self, mut each: impl FnMut(T)) {
        let mut read = || -> io::Result<()> {
            let (mut file, mut line) = (BufReader::new(File::open(&self.path)?), Vec::new());
            file.seek(SeekFrom::Start(self.offset))?;
            loop {
                line.clear();
                let length = file.by_ref().take(self.most).read_until(b'\n', &mut line)? as u64;
                if !line.ends_with(b"\n") && length < self.most {
                    return Ok(());
                }
                // No piece of a line that is too long is JSON by itself.
                self.offset += length;
                serde_json::from_slice(&line).into_iter().for_each(&mut each);
            }
        };
        // The file is made only when the process starts.
        read().ok();
    }

    /// Gives `each` what the new lines of a host's output tell.
    pub(super) fn hear(&mut self, harness: Harness, mut each: impl FnMut(Told)) {
        let headless = shepherd_hosts::host(harness).headless;
        self.catch_up(|line: Value| headless.read(&line).into_iter().for_each(&mut each));
    }
}

/// The end of a text file, unless it is blank.
pub(super) fn end_of(path: &Path) -> Option<String> {
    let (mut file, mut bytes) = (File::open(path).ok()?, Vec::new());
    let start = file.metadata().ok()?.len().saturating_sub(MAX_TEXT_BYTES as u64);
    file.seek(SeekFrom::Start(start)).and_then(|_| file.read_to_end(&mut bytes)).ok()?;
    Some(String::from_utf8_lossy(&bytes).trim().to_owned()).filter(|text| !text.is_empty())
}

/// `text`, with its end cut off if it is long.
pub(super) fn shortened(text: &str) -> String {
    match text.floor_char_boundary(MAX_TEXT_BYTES) {
        end if end < text.len() => format!("{}…", &text[..end]),
        _ => text.to_owned(),
    }
}

/// What a driven agent was asked, did and used.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Transcript {
    /// The file of all that its host printed, relative to the main work tree.
    pub file: PathBuf,
    /// Its whole prompt.
    pub prompt: String,
    /// What it said and did, each text cut to 2 KiB, up to 128 KiB in all.
    pub entries: Vec<Told>,
    /// How many entries there are after those.
    pub left_out: usize,
    /// The end of its host's standard error.
    pub errors: Option<String>,
    /// What it used.
    pub usage: Usage,
}

impl Transcript {
    /// Reads a driven agent's transcript. What cannot be read is left out.
    pub fn of(project: &Project, dispatch: &Dispatch) -> Self {
        let streams = Files::of(project).of_agent(dispatch.id);
        let file = streams.output.strip_prefix(project.main_root()).unwrap_or(&streams.output);
        let mut found = Self { file: file.to_owned(), ..Self::default() };
        found.prompt = fs::read_to_string(&streams.prompt).unwrap_or_default();
        found.errors = end_of(&streams.errors);
        let mut room = MAX_TRANSCRIPT_BYTES;
        Follower::new(&streams.output).hear(dispatch.session.harness, |mut told| {
            let text = match &mut told {
                Told::Used(usage) => return found.usage += *usage,
                _ if room == 0 => return found.left_out += 1,
                Told::Said(text) | Told::Returned(text) => text,
                Told::Called { input, .. } => input,
                Told::Failed { message, .. } => message,
            };
            *text = shortened(text);
            room = room.saturating_sub(text.len() + 1);
            found.entries.push(told);
        });
        found
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn a_line_is_read_once_when_it_is_whole_and_a_long_one_is_passed_over() {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        let mut follower = Follower { most: 8, ..Follower::new(file.path()) };
        let mut after = |more: &str| {
            file.write_all(more.as_bytes()).unwrap();
            let mut seen = Vec::new();
            follower.catch_up(|line: Vec<u8>| seen.extend(line));
            seen
        };
        assert_eq!(after("[1]\nnoise\n[2"), [1]);
        assert_eq!(after("]\n[3,3,3,3,3,3,3,3]\n[4]\n"), [2, 4]);
        assert_eq!(after(""), [0; 0]);
    }
}
