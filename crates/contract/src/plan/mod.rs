//! A plan, read as people type it.
//!
//! `reader` takes the formats in which each box is a task, and `steps` the one in which a heading is.
//! `infer` then gives a task the fields that its format implies, with `sentence` for the paths in
//! prose, `expected` for whether a command should pass, and `tests_first` for when it cannot yet.

mod checkbox;
mod expected;
mod fields;
mod infer;
pub(crate) mod keel;
mod markdown;
mod reader;
mod sentence;
mod steps;
mod tests_first;

use std::collections::HashMap;
use std::ops::Range;

pub(crate) use fields::{Entry, Field, Fields};

use crate::layout::Format;
use crate::text::normalize;
use crate::{Defaults, Warning};

/// The largest `tasks.md` that is read.
pub const MAX_BYTES: usize = 16 << 20;
/// The most tasks in one `tasks.md`.
pub const MAX_TASKS: usize = 100_000;
const MAX_LINES: usize = 1_000_000;
const MAX_WARNINGS: usize = 1000;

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

/// One checkbox, or one heading with a box for each step, and the fields under it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Task {
    /// The id as written or, for an unnumbered task, `t` and its position in the file.
    pub id: String,
    /// The rest of the checkbox's line.
    pub title: String,
    /// Whether each of its boxes holds an `x`.
    pub checked: bool,
    /// Whether the change can close without it.
    pub optional: bool,
    /// The checkbox's line, counted from 1.
    pub line: usize,
    /// The title of the `##` heading above the task, or above the tests that it is to make pass.
    pub group: Option<String>,
    pub(crate) fields: Fields,
    /// The line of another task with this id.
    pub(crate) twin: Option<usize>,
    /// Where the checkbox's line starts in the text.
    offset: usize,
    /// The bytes that a tick replaces, in each box that has none yet.
    marks: Vec<Range<usize>>,
    /// The line of the heading above it, of any level.
    section: usize,
    indent: usize,
    /// The fields that its format implies, and that nobody wrote.
    pub(crate) inferred: Vec<Field>,
    /// The positions of the tasks that its format puts before it, besides those under `After`. A
    /// phase may have thousands, so their ids are listed only when the task is compiled.
    pub(crate) follows: Range<usize>,
    /// The id of the later task that has the project's checks in its place.
    pub(crate) checked_with: Option<String>,
}

impl Task {
    fn new(id: String, title: &str, line: usize, offset: usize, group: Option<String>) -> Self {
        Self {
            id,
            title: normalize(title),
            checked: false,
            optional: false,
            line,
            group,
            fields: Fields::default(),
            twin: None,
            offset,
            marks: Vec::new(),
            section: 0,
            indent: 0,
            inferred: Vec::new(),
            follows: 0..0,
            checked_with: None,
        }
    }

    /// Adds the box on the line that starts at `offset`.
    fn add_box(&mut self, found: &checkbox::Checkbox<'_>, offset: usize) {
        if !found.checked {
            self.marks.push(offset + found.mark.start..offset + found.mark.end);
        }
        self.checked = self.marks.is_empty();
    }

    /// Whether there is anywhere to record that the task is done.
    pub(crate) fn has_box(&self) -> bool {
        self.checked || !self.marks.is_empty()
    }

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
        if Field::FULL.iter().any(|field| self.fields.has(*field)) {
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
    format: Format,
    tasks: Vec<Task>,
    warnings: Vec<Warning>,
}

impl Plan {
    /// [Reads](Plan::read) a `tasks.md` of OpenSpec's.
    pub fn parse(text: impl Into<String>) -> Result<Self, TooLarge> {
        Self::read(text, Format::OpenSpec, &Defaults::default())
    }

    /// Reads a plan that lies where the tool `home` keeps them. Whatever is not understood becomes a
    /// warning, never an error.
    pub fn read(
        text: impl Into<String>,
        home: Format,
        defaults: &Defaults,
    ) -> Result<Self, TooLarge> {
        let text = text.into();
        if text.len() > MAX_BYTES {
            return Err(TooLarge { limit: MAX_BYTES, unit: "bytes" });
        }
        if text.bytes().filter(|b| *b == b'\n').count() > MAX_LINES {
            return Err(TooLarge { limit: MAX_LINES, unit: "lines" });
        }
        let headed = match home {
            Format::Superpowers | Format::Checklist => steps::read(&text, home)?,
            _ => None,
        };
        let (format, (tasks, warnings)) = match headed {
            Some(read) => (Format::Superpowers, read),
            None if home == Format::Superpowers => (Format::Checklist, reader::read(&text, home)?),
            None => (home, reader::read(&text, home)?),
        };
        let mut plan = Self { text, format, tasks, warnings };
        infer::fields(&mut plan, !defaults.checks.is_empty());
        plan.find_ambiguities();
        plan.warnings.sort_by_key(|warning| warning.line);
        plan.warnings.truncate(MAX_WARNINGS);
        Ok(plan)
    }

    fn find_ambiguities(&mut self) {
        for (line, _) in
            (1..).zip(markdown::lines(&self.text)).filter(|(_, it)| it.1.contains('\r'))
        {
            let message = "a bare carriage return ends no line; save the file with LF or CRLF";
            self.warnings.push(Warning::new(line, message));
        }
        let mut first = HashMap::new();
        let twins: Vec<_> = (self.tasks.iter().enumerate())
            .map(|(index, task)| (*first.entry(task.id.as_str()).or_insert(index), index))
            .filter(|(earlier, index)| earlier != index)
            .collect();
        for (earlier, later) in twins {
            let (first, second) = (self.tasks[earlier].line, self.tasks[later].line);
            self.tasks[earlier].twin = Some(second);
            self.tasks[later].twin = Some(first);
            let id = &self.tasks[later].id;
            let message = format!("line {first} already has the id {id}; renumber one");
            self.warnings.push(Warning::new(second, message));
        }
    }

    /// The format that it was read in.
    pub fn format(&self) -> Format {
        self.format
    }

    /// The first task that is not ticked, or the first such part of it.
    pub fn next_open(&self) -> Option<&Task> {
        let has_open_part = |at: usize, task: &Task| {
            task.follows.start > at && self.tasks[task.follows.clone()].iter().any(|it| !it.checked)
        };
        let mut open = self.tasks.iter().enumerate().filter(|(_, task)| !task.checked);
        open.find(|(at, task)| !has_open_part(*at, task)).map(|(_, task)| task)
    }

    /// Every task, in file order.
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

    /// The file with the boxes of `task`, one of this plan's, ticked and no other byte changed.
    pub fn ticked(&self, task: &Task) -> String {
        let (mut text, mut copied) = (String::with_capacity(self.text.len() + 1), 0);
        for mark in &task.marks {
            let close = mark.end + self.text[mark.end..].find(']').map_or(0, |at| at + 1);
            text.extend([&self.text[copied..mark.start], "x", &self.text[mark.end..close]]);
            // `[x](…)` is a link, so there alone a space is added to keep the line a task.
            if self.text[close..].starts_with(['(', '[']) {
                text.push(' ');
            }
            copied = close;
        }
        text + &self.text[copied..]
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
