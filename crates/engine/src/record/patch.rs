//! One file's change, in the form that `git apply` takes.

use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use anyhow::{Context, Result};
use shepherd_project::Project;

use super::lines::{Hunk, hunks, slide};
use super::version::Version;

/// Two versions of a file, and the hunks between them.
pub(super) struct Patch {
    sides: [Version; 2],
    hunks: Vec<Hunk>,
    context: usize,
}

fn lines(version: &Version) -> Vec<&[u8]> {
    version.bytes().split_inclusive(|byte| *byte == b'\n').collect()
}

impl Patch {
    pub(super) fn new(sides: [Version; 2], context: usize) -> Self {
        let mut patch = Self { sides, hunks: Vec::new(), context };
        if patch.is_kept() && !patch.is_binary() {
            let [old, new] = patch.sides.each_ref().map(lines);
            let mut found = hunks(&old, &new);
            slide(&mut found, [&old, &new], |_| 0);
            patch.hunks = found;
        }
        patch
    }

    pub(super) fn is_binary(&self) -> bool {
        self.sides.iter().any(Version::is_binary)
    }

    pub(super) fn is_kept(&self) -> bool {
        !self.sides.iter().any(|side| matches!(side, Version::Large(_)))
    }

    /// How many lines it adds, and how many it removes.
    pub(super) fn counts(&self) -> (usize, usize) {
        self.hunks.iter().fold((0, 0), |sum, hunk| (sum.0 + hunk.new.len(), sum.1 + hunk.old.len()))
    }

    /// The whole patch; nothing for a file whose content was not kept.
    pub(super) fn write(&self, tree: &Project, path: &Path) -> Result<Vec<u8>> {
        let [old, new] = &self.sides;
        if !self.is_kept() {
            return Ok(Vec::new());
        }
        // Git knows a change between a file and a link only as a deletion and a creation.
        let is_link = |side: &Version| matches!(side, Version::Link(_));
        if is_link(old) != is_link(new) && !self.sides.contains(&Version::Absent) {
            let halves = [[old.clone(), Version::Absent], [Version::Absent, new.clone()]];
            let [deletion, creation] =
                halves.map(|half| Self::new(half, self.context).write(tree, path));
            return Ok([deletion?, creation?].concat());
        }
        let (a, b) = (quoted("a/", path), quoted("b/", path));
        let modes = match (old.git_mode(), new.git_mode()) {
            (_, mode) if *old == Version::Absent => format!("new file mode {mode}\n"),
            (mode, _) if *new == Version::Absent => format!("deleted file mode {mode}\n"),
            (old, new) if old != new => format!("old mode {old}\nnew mode {new}\n"),
            _ => String::new(),
        };
        let mut patch = format!("diff --git {a} {b}\n{modes}").into_bytes();
        if self.is_binary() && old.bytes() != new.bytes() {
            patch.extend(self.binary(tree)?);
        } else if !self.hunks.is_empty() {
            let name = |side: &Version, name: String| match side {
                Version::Absent => "/dev/null".to_owned(),
                _ if name.contains(' ') => name + "\t",
                _ => name,
            };
            patch.extend(format!("--- {}\n+++ {}\n", name(old, a), name(new, b)).bytes());
            patch.extend(self.hunks());
        }
        Ok(patch)
    }

    /// Its hunks, each with its context.
    pub(super) fn hunks(&self) -> Vec<u8> {
        let ([old, new], mut out) = (self.sides.each_ref().map(lines), Vec::new());
        for group in
            self.hunks.chunk_by(|hunk, next| next.old.start - hunk.old.end <= 2 * self.context)
        {
            let (first, last) = (&group[0], &group[group.len() - 1]);
            let (above, below) =
                (first.old.start.min(self.context), (old.len() - last.old.end).min(self.context));
            let span = |start: usize, end: usize| {
                let (start, length) = (start - above, end + below + above - start);
                format!("{},{length}", start + usize::from(length > 0))
            };
            let spans = (span(first.old.start, last.old.end), span(first.new.start, last.new.end));
            out.extend(format!("@@ -{} +{} @@\n", spans.0, spans.1).bytes());
            let mut from = first.old.start - above;
            for hunk in group {
                write_lines(&mut out, b' ', &old[from..hunk.old.start]);
                write_lines(&mut out, b'-', &old[hunk.old.clone()]);
                write_lines(&mut out, b'+', &new[hunk.new.clone()]);
                from = hunk.old.end;
            }
            write_lines(&mut out, b' ', &old[from..from + below]);
        }
        out
    }

    /// What git writes for binary content, from its `index` line on.
    fn binary(&self, tree: &Project) -> Result<Vec<u8>> {
        let scratch = tempfile::tempdir()?;
        let mut files = Vec::new();
        for (side, name) in self.sides.iter().zip(["old", "new"]) {
            let file = scratch.path().join(name);
            fs::write(&file, side.bytes())?;
            files.push(if *side == Version::Absent { "/dev/null".into() } else { file });
        }
        let args = [
            "diff",
            "--no-index",
            "--binary",
            "--no-ext-diff",
            "--no-textconv",
            "--no-color",
            "--",
        ];
        let mut command = tree.git().command(args);
        let output = command.args(files).output().context("git cannot be started")?.stdout;
        let index = memchr::memmem::find(&output, b"\nindex ")
            .context("git made no patch of a binary file")?;
        // The `index` line ends with the scratch files' mode, which is not the file's.
        let (line, rest) =
            output[index + 1..].split_at(memchr::memchr(b'\n', &output[index + 1..]).unwrap_or(0));
        Ok([line.strip_suffix(b" 100644").unwrap_or(line), rest].concat())
    }
}

fn write_lines(out: &mut Vec<u8>, sign: u8, lines: &[&[u8]]) {
    for line in lines {
        out.push(sign);
        out.extend(*line);
        if !line.ends_with(b"\n") {
            out.extend(b"\n\\ No newline at end of file\n");
        }
    }
}

/// A path as git spells it in a patch: in quotes, with octal escapes, unless it is plain ASCII.
fn quoted(prefix: &str, path: &Path) -> String {
    let is_plain = |byte: &u8| (b' '..=b'~').contains(byte) && !b"\"\\".contains(byte);
    let bytes = path.as_os_str().as_bytes();
    let escape = |byte: &u8| {
        if is_plain(byte) { char::from(*byte).to_string() } else { format!("\\{byte:03o}") }
    };
    let name: String = bytes.iter().map(escape).collect();
    if bytes.iter().all(is_plain) {
        format!("{prefix}{name}")
    } else {
        format!("\"{prefix}{name}\"")
    }
}
