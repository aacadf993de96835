//! Answers a rename, which changes two paths or, for a folder, two for each entry beneath it.

use std::fs;
use std::path::Path;

use rustix::io::Errno;

use super::super::calls::Name;
use super::super::listener::Answer;
use super::super::resolve::{Target, is_same};
use super::super::rules::{self, Found, Rename, Renaming, Verdict};
use super::{Gate, Judged, Step, found, has_entries};
use crate::change::{Kind, Stamp};
use crate::fence::Touch;
use crate::files::{alike, move_entry};

/// A folder is gone through twice, so that nothing is recorded of a rename that is refused.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Pass {
    Check,
    Record,
}

impl Gate<'_> {
    pub(super) fn rename(&mut self, from: Name, to: Name, flags: u32) -> Step {
        let (from, to) = match (self.resolve(from), self.resolve(to)) {
            (Ok(from), Ok(to)) => (from, to),
            (Err(answer @ Answer::Fail(_)), _) | (_, Err(answer)) | (Err(answer), _) => {
                return Err(answer);
            }
        };
        let arrival = rules::arrival(found(&from), found(&to), flags).ok_or(Answer::Run)?;
        let exchanges = flags & libc::RENAME_EXCHANGE != 0;
        if from.found.as_ref().zip(to.found.as_ref()).is_some_and(|(a, b)| is_same(a, b)) {
            return Ok(());
        }
        if found(&from) == Found::Folder || found(&to) == Found::Folder {
            return self.rename_folder(&from, &to, exchanges);
        }
        let departure = if exchanges { Touch::Replace } else { Touch::Move };
        let (source, destination) =
            (self.judge(&from, departure, false)?, self.judge(&to, arrival, false)?);
        let is_own =
            source.verdict == Verdict::Allow(None) || self.recorder.mark(&from.path).is_new;
        let is_draft = flags == 0 && found(&from) == Found::File && is_own;
        let is_identical = is_draft && !destination.verdict.allows() && are_alike(&from, &to);
        let rename =
            Rename { from: source.verdict, to: destination.verdict, is_draft, is_identical };
        match rules::decide_rename(rename) {
            Renaming::Run => self.record(&source).and_then(|()| self.record(&destination)),
            Renaming::RefuseSource => Err(self.refuse(&source)),
            Renaming::RefuseDestination => Err(self.refuse(&destination)),
            Renaming::DropSource => {
                self.confirm()?;
                fs::remove_file(&from.path)?;
                Err(Answer::Done)
            }
            Renaming::Divert => {
                self.confirm()?;
                move_entry(&from.path, &self.recorder.private_copy(&to)?, Kind::File)?;
                Err(Answer::Done)
            }
        }
    }

    fn rename_folder(&mut self, from: &Target, to: &Target, exchanges: bool) -> Step {
        if self.are_free(&from.path, &to.path) {
            return Ok(());
        }
        if exchanges {
            // As on a file system that cannot exchange. Programs then rename one by one.
            return Err(Answer::Fail(Errno::INVAL));
        }
        let has_place = to.path.parent().is_some_and(Path::is_dir) && !has_entries(&to.path);
        if !has_place || to.path.starts_with(&from.path) {
            return Ok(());
        }
        self.arriving = Some(to.path.clone());
        self.move_beneath(from, to, Pass::Check)?;
        self.move_beneath(from, to, Pass::Record)
    }

    fn are_free(&mut self, from: &Path, to: &Path) -> bool {
        self.judge.is_free_throughout(from) && self.judge.is_free_throughout(to)
    }

    fn move_beneath(&mut self, from: &Target, to: &Target, pass: Pass) -> Step {
        let mut ahead = vec![(from.clone(), to.clone())];
        while let Some((from, to)) = ahead.pop() {
            let mut has_inner = false;
            for entry in fs::read_dir(&from.path)? {
                let entry = entry?;
                let inner = Target { path: entry.path(), found: Some(entry.metadata()?) };
                let place = Target { path: to.path.join(entry.file_name()), found: None };
                has_inner = true;
                if found(&inner) != Found::Folder {
                    self.move_one(&inner, &place, false, pass)?;
                } else if !self.are_free(&inner.path, &place.path) {
                    ahead.push((inner, place));
                }
            }
            self.move_one(&from, &to, has_inner, pass)?;
        }
        Ok(())
    }

    /// `has_inner` says that it is a folder whose entries are judged too.
    fn move_one(&mut self, from: &Target, to: &Target, has_inner: bool, pass: Pass) -> Step {
        let arrival = if to.found.is_some() { Touch::Replace } else { Touch::Create };
        let is_folder = found(from) == Found::Folder;
        let source = self.consider_emptied(from, Touch::Move, is_folder, has_inner);
        let destination = self.consider(to, arrival, is_folder);
        [source, destination].iter().try_for_each(|change: &Judged| match pass {
            _ if !change.verdict.allows() => Err(self.refuse(change)),
            Pass::Check => Ok(()),
            Pass::Record => self.record(change),
        })
    }
}

fn are_alike(a: &Target, b: &Target) -> bool {
    let stamps = a.found.as_ref().map(Stamp::of).zip(b.found.as_ref().map(Stamp::of));
    stamps.is_some_and(|stamps| alike((&a.path, stamps.0), (&b.path, stamps.1)))
}
