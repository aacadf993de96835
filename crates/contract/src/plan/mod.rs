//! A `tasks.md`, read as people type it.

mod checkbox;
mod fields;
pub(crate) mod keel;
mod reader;

use std::ops::Range;

pub(crate) use fields::{Entry, Field, Fields};

use crate::Warning;

/// The largest `tasks.md` that is read.
pub const MAX_BYTES: usize = 16 << 20;
/// The most tasks in one `tasks.md`.
pub const MAX_TASKS: usize = 100_000;
const MAX_LINES: usize = 1_000_000;

/// A `tasks.md` past one of the stated limits.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("it has more than {limit} {unit}, which is the limit; split the change in two")]
pub struct TooLarge {
    limit: usize,
    unit: &'static str,
}

/// How much of a contract a task states.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum TaskKind {
    /// A checkbox alone.
    Plain,
    /// `Touch`, and usually `Run`.
    Light,
    /// Keel's `Covers`, `Verify` or `Evidence`.
    Full,
}

/// One checkbox and the fields under it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Task {
    /// The id as written or, for an unnumbered task, `t` and its position in the file.
    pub id: String,
    /// The rest of the checkbox's line.
    pub title: String,
    /// Whether the box holds an `x`.
    pub checked: bool,
    /// The checkbox's line, counted from 1.
    pub line: usize,
    /// The title of the `##` heading above the task.
    pub group: Option<String>,
    pub(crate) fields: Fields,
    /// The line of another task with this id.
    pub(crate) twin: Option<usize>,
    /// Where the checkbox's line starts in the text.
    offset: usize,
    /// The bytes that a tick replaces.
    mark: Range<usize>,
}

impl Task {
    /// The paths and globs under `Touch`, sorted with exclusions last, whether or not the task
    /// compiles.
    pub fn touch(&self) -> Vec<String> {
        let mut globs = crate::touch_globs(&self.fields.texts(Field::Touch));
        globs.sort_by(|a, b| (a.starts_with('!'), a).cmp(&(b.starts_with('!'), b)));
        globs
    }

    /// The commands under `Run`, whether or not the task compiles.
    pub fn commands(&self) -> Vec<String> {
        let runs = crate::run::commands(self.fields.entries(Field::Run), &mut Vec::new());
        runs.into_iter().map(|(_, run)| run.command).collect()
    }

    /// How much of a contract the task states.
    pub fn kind(&self) -> TaskKind {
        if [Field::Covers, Field::Verify, Field::Evidence].iter().any(|f| self.fields.has(*f)) {
            TaskKind::Full
        } else if self.fields.has(Field::Touch) {
            TaskKind::Light
        } else {
            TaskKind::Plain
        }
    }
}

/// The tasks of one change.
#[derive(Clone, Debug)]
pub struct Plan {
    text: String,
    tasks: Vec<Task>,
    warnings: Vec<Warning>,
}

impl Plan {
    /// Reads a `tasks.md`. Whatever is not understood becomes a warning, never an error.
    pub fn parse(text: impl Into<String>) -> Result<Self, TooLarge> {
        let text = text.into();
        if text.len() > MAX_BYTES {
            return Err(TooLarge { limit: MAX_BYTES, unit: "bytes" });
        }
        if text.bytes().filter(|b| *b == b'\n').count() > MAX_LINES {
            return Err(TooLarge { limit: MAX_LINES, unit: "lines" });
        }
        let (tasks, warnings) = reader::read(&text)?;
        Ok(Self { text, tasks, warnings })
    }

    /// Every checkbox that OpenSpec counts, in file order.
    pub fn tasks(&self) -> &[Task] {
        &self.tasks
    }

    /// The first task called `id`.
    pub fn task(&self, id: &str) -> Option<&Task> {
        self.tasks.iter().find(|task| task.id == id)
    }

    /// Whether the task called `id` is there, and ticked.
    pub fn is_ticked(&self, id: &str) -> bool {
        self.task(id).is_some_and(|task| task.checked)
    }

    /// Lines that were not understood, in file order.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// The file as it was read.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The file with the box of `task`, one of this plan's, ticked and no other byte changed.
    pub fn ticked(&self, task: &Task) -> String {
        let mut text = self.text.clone();
        if !task.checked {
            // `[x](…)` is a link, so there alone a space is added to keep the line a task.
            let close =
                text[task.mark.end..].find(']').map_or(text.len(), |at| task.mark.end + at + 1);
            if text[close..].starts_with(['(', '[']) {
                text.insert(close, ' ');
            }
            text.replace_range(task.mark.clone(), "x");
        }
        text
    }

    /// The file with `value` on the `Contract:` line of `task`, or `None` if it has no such line.
    pub fn anchored(&self, task: &Task, value: &str) -> Option<String> {
        let line = crate::Evidence::of(task).contract_line()?;
        let mut lines = self.text[task.offset..].split_inclusive('\n');
        let start =
            task.offset + lines.by_ref().take(line - task.line).map(str::len).sum::<usize>();
        let old = lines.next()?.trim_end();
        let label = old.to_ascii_lowercase().find("contract")?;
        let after = old[label..].split_once([':', '：'])?.1.trim_start_matches(['*', '_']);
        let mut text = self.text.clone();
        text.replace_range(
            start + old.len() - after.len()..start + old.len(),
            &format!(" {value}"),
        );
        Some(text)
    }
}
