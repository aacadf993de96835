//! The reader of superpowers plans, in which a task is a `Task N:` heading and its boxes are steps.

use super::markdown::{Fence, dedented, indent_of, lines};
use super::{Field, MAX_TASKS, Task, TooLarge, checkbox, expected, sentence};
use crate::Warning;
use crate::layout::Format;
use crate::text::{after_bullet, heading, labelled, normalize};

/// The labels in a `Files:` list whose paths the task does not change.
const ONLY_READ: [&str; 7] =
    ["read", "reference", "references", "see", "verify", "inspect", "review"];

/// The list that the next lines may continue.
#[derive(Clone, Copy, PartialEq)]
enum List {
    Files,
    Written(Field),
}

/// A `Run:` whose fate waits on the `Expected:` that may follow it.
struct Command {
    entries: Vec<(usize, String)>,
    /// It stands where a task's fields do, and not within a step.
    is_field: bool,
}

/// The task in hand.
struct Draft {
    task: Task,
    level: usize,
    /// The title of the latest step.
    step: Option<String>,
    /// The open list, with the indent of its label if that has a bullet.
    list: Option<(List, Option<usize>)>,
    files: Vec<(usize, String)>,
    command: Option<Command>,
    checks: Vec<(usize, String)>,
}

#[derive(Default)]
struct Reader {
    tasks: Vec<Task>,
    warnings: Vec<Warning>,
    draft: Option<Draft>,
    group: Option<String>,
    fence: Option<Fence>,
    /// The line on which a comment that is still open began.
    comment: Option<usize>,
    /// The id and line of each text that reads as a task's heading and is none, and what to do.
    near_misses: Vec<(String, usize, &'static str)>,
    /// Whether some task has a `Files:` list or a numbered step.
    is_typical: bool,
}

type Read = (Vec<Task>, Vec<Warning>);

/// The plan's tasks, unless it is a plain checklist: one with no task heading or, away from
/// superpowers' `home`, with nothing else of that format.
pub(super) fn read(text: &str, home: Format) -> Result<Option<Read>, TooLarge> {
    let mut reader = Reader::default();
    for (number, (offset, line)) in (1..).zip(lines(text)) {
        reader.take(line, number, offset);
        if reader.tasks.len() + usize::from(reader.draft.is_some()) > MAX_TASKS {
            return Err(TooLarge { limit: MAX_TASKS, unit: "tasks" });
        }
    }
    reader.finish();
    let is_one = !reader.tasks.is_empty() && (home == Format::Superpowers || reader.is_typical);
    Ok(is_one.then_some((reader.tasks, reader.warnings)))
}

/// The id and title in the text of a heading such as `Task 3: Export`.
fn task_heading(text: &str) -> Option<(&str, String)> {
    let text = text.trim_start_matches(|c: char| !c.is_alphanumeric());
    let rest = opens_with(text, "task")?.trim_start().trim_start_matches('#');
    let end = rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '.').unwrap_or(rest.len());
    let id = rest[..end].trim_end_matches('.');
    let is_id =
        id.contains(|c: char| c.is_ascii_digit()) || id.len() == 1 && rest[1..].starts_with(':');
    let is_dress = |c: char| c.is_whitespace() || ".:：)-–—*_".contains(c);
    let title = rest[id.len()..].trim_start_matches(is_dress).trim_end_matches([' ', '#']);
    is_id.then(|| (id, title.replace("**", "")))
}

/// The words of `text` after any emphasis, if the first is `word` in any letter case.
fn opens_with<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    let (first, rest) = text.trim_start_matches(['*', '_']).split_at_checked(word.len())?;
    (first.eq_ignore_ascii_case(word) && !rest.starts_with(char::is_alphabetic)).then_some(rest)
}

/// Whether `name` is "Files", or says little more, as "Files to change" does.
fn is_files_label(name: &str) -> bool {
    opens_with(name, "files").is_some_and(|rest| rest.split_whitespace().count() <= 2)
}

fn is_step(text: &str) -> bool {
    opens_with(text, "step")
        .is_some_and(|rest| rest.trim_start().starts_with(|c: char| c.is_ascii_digit()))
}

/// Whether a line with the label `field` is that field. Within a step, "After:" is more often the
/// second half of a before-and-after example.
fn is_written(field: Field, value: &str, among_fields: bool) -> bool {
    let is_id = |word: &str| word.starts_with(|c: char| c.is_ascii_digit()) || word == "none";
    match field {
        Field::Touch => true,
        Field::After => {
            among_fields || value.split(',').map(str::trim).all(|it| is_id(it) && !it.contains(' '))
        }
        Field::Role | Field::Delegation | Field::JustifyNew => among_fields,
        _ => false,
    }
}

impl Reader {
    fn take(&mut self, line: &str, number: usize, offset: usize) {
        let text = line.trim_start();
        if let Some(fence) = &mut self.fence {
            let hidden = heading(text).and_then(|(_, title)| task_heading(title));
            let fix = "it is inside a code fence; close the fence above it";
            self.near_misses.extend(hidden.map(|(id, _)| (id.to_owned(), number, fix)));
            if fence.closes_at(line)
                && let Some(Fence { line, script: Some(script), .. }) = self.fence.take()
                && let Some(command) = self.draft.as_mut().and_then(|it| it.command.as_mut())
            {
                command.entries.push((line, dedented(&script)));
            }
        } else if self.comment.is_some() || text.starts_with("<!--") {
            self.comment = self.comment.or(Some(number)).filter(|_| !text.contains("-->"));
        } else if let Some(mut fence) = Fence::open(text, number, true) {
            let list = self.draft.as_mut().and_then(|draft| draft.list.take());
            let awaited = self.draft.as_ref().and_then(|draft| draft.command.as_ref());
            let is_script = list.is_some() && awaited.is_some_and(|it| it.entries.is_empty());
            fence.script = is_script.then(Vec::new);
            self.fence = Some(fence);
        } else if let Some((level, title)) = heading(text) {
            self.heading(level, title, (number, offset), indent_of(line));
        } else if let Some(draft) = self.draft.as_mut().filter(|_| !text.is_empty()) {
            let unmarked = task_heading(text).filter(|_| after_bullet(text).is_none());
            let fix = "it is no heading; begin the line with `### `";
            self.near_misses.extend(unmarked.map(|(id, _)| (id.to_owned(), number, fix)));
            draft.take(line, number, offset);
            self.is_typical |=
                !draft.files.is_empty() || draft.step.as_deref().is_some_and(is_step);
        }
    }

    fn heading(
        &mut self,
        level: usize,
        title: &str,
        (line, offset): (usize, usize),
        indent: usize,
    ) {
        if let Some((id, title)) = task_heading(title) {
            self.end_task();
            self.group = self.group.take().filter(|_| level > 2);
            let task = Task::new(id.into(), &title, line, offset, self.group.clone());
            let (files, checks) = (Vec::new(), Vec::new());
            self.draft =
                Some(Draft { task, level, step: None, list: None, files, command: None, checks });
            return;
        }
        match &mut self.draft {
            // It is part of an example whose fences do not pair up.
            Some(draft) if indent >= draft.task.indent + 4 => {}
            Some(draft) if level > draft.level || is_step(title) => draft.subheading(title),
            _ => {
                self.end_task();
                if level <= 2 {
                    self.group = (level == 2).then(|| normalize(title));
                }
            }
        }
    }

    fn end_task(&mut self) {
        let Some(mut draft) = self.draft.take() else { return };
        draft.settle_command(None);
        let Draft { mut task, files, mut checks, .. } = draft;
        let mut seen = std::collections::HashSet::new();
        checks.retain(|(_, command)| seen.insert(command.clone()));
        task.infer(Field::Touch, files);
        task.infer(Field::Run, checks);
        self.tasks.push(task);
    }

    fn finish(&mut self) {
        self.end_task();
        let unclosed =
            [(self.fence.take().map(|it| it.line), "code fence"), (self.comment, "comment")];
        for (line, what) in unclosed {
            let message = format!("this {what} is never closed, so no task below it is read");
            self.warnings.extend(line.map(|line| Warning::new(line, message)));
        }
        // Warn only of a skipped heading whose number fills a gap in the plan's numbering. Any
        // other is probably an example.
        let ids: std::collections::HashSet<_> = self.tasks.iter().map(|task| &*task.id).collect();
        let fills_a_gap = |id: &str| {
            !ids.contains(id)
                && id
                    .parse::<u32>()
                    .is_ok_and(|it| ids.contains(&*it.saturating_sub(1).to_string()))
        };
        for (id, line, fix) in self.near_misses.iter().filter(|(id, ..)| fills_a_gap(id)) {
            self.warnings.push(Warning::new(*line, format!("task {id} is not read, as {fix}")));
        }
    }
}

impl Draft {
    fn subheading(&mut self, title: &str) {
        self.begin_step(title);
        self.list = is_files_label(title).then_some((List::Files, None));
    }

    fn begin_step(&mut self, title: &str) {
        self.settle_command(None);
        (self.step, self.list) = (Some(title.to_owned()), None);
    }

    fn take(&mut self, line: &str, number: usize, offset: usize) {
        if let Some(found) = checkbox::parse(line, Format::Superpowers) {
            self.task.add_box(&found, offset);
            return self.begin_step(found.description);
        }
        let (indent, item) = (indent_of(line), after_bullet(line.trim_start()));
        let text = item.unwrap_or(line.trim_start());
        let (name, value) = labelled(text).unwrap_or((text.trim_matches(['*', '_']), ""));
        let is_label = text.contains([':', '：']);
        let margin = item.map(|_| indent);
        let among_fields = self.step.is_none()
            || matches!(self.list, Some((List::Written(field), _)) if field != Field::Run);
        match Field::named(name).filter(|_| is_label) {
            _ if opens_with(text, "expected").is_some() => {
                self.settle_command(Some(text));
                self.list = None;
            }
            _ if is_step(text) => self.begin_step(text),
            Some(Field::Run) => {
                self.settle_command(None);
                let is_field = among_fields || margin == Some(0);
                self.command = Some(Command { entries: Vec::new(), is_field });
                self.open(List::Written(Field::Run), margin, number, value);
            }
            Some(field) if is_written(field, value, among_fields) => {
                if !self.task.fields.has(field) {
                    self.task.fields.declare(field, number);
                }
                self.open(List::Written(field), margin, number, value);
            }
            _ if is_files_label(name) => {
                self.open(List::Files, margin, number, value);
            }
            _ => match self.list {
                Some((list, label))
                    if item.is_some() && label.is_none_or(|label| indent > label) =>
                {
                    self.add(list, number, text);
                }
                // A formatter may have dropped the bullets, or wrapped an entry.
                Some((List::Files, _))
                    if text.contains('`') && (is_label && !name.contains(' ') || indent > 0) =>
                {
                    self.add(List::Files, number, text);
                }
                Some((List::Written(Field::Run), _)) if text.starts_with('`') => {
                    self.add(List::Written(Field::Run), number, text);
                }
                _ => self.list = None,
            },
        }
    }

    fn open(&mut self, list: List, margin: Option<usize>, line: usize, value: &str) {
        self.list = Some((list, margin));
        if !value.is_empty() {
            self.add(list, line, value);
        }
    }

    fn add(&mut self, list: List, line: usize, text: &str) {
        match (list, &mut self.command) {
            (List::Files, _) => {
                self.files.extend(changed_paths(text).into_iter().map(|path| (line, path)))
            }
            (List::Written(Field::Run), Some(command)) => {
                // A list after a command is prose, unless it lists more commands.
                if command.entries.is_empty() || command.is_field || text.starts_with('`') {
                    command.entries.push((line, text.to_owned()));
                }
            }
            (List::Written(field), _) => self.task.fields.push(field, line, text, true),
        }
    }

    /// Decides the latest `Run:`, now that its `Expected:` line, if it has one, is known.
    fn settle_command(&mut self, expected: Option<&str>) {
        let Some(Command { entries, is_field }) = self.command.take() else { return };
        let step = self.step.as_deref().unwrap_or_default();
        for (line, text) in entries {
            if is_field && expected.is_none() {
                if !self.task.fields.has(Field::Run) {
                    self.task.fields.declare(Field::Run, line);
                }
                self.task.fields.push(Field::Run, line, &text, true);
            } else if expected::is_check(&text, step, expected) {
                self.checks.push((line, text));
            }
        }
    }
}

/// The paths in one entry of a `Files:` list, such as "Modify: `src/a.py:12-40` (the parser)".
fn changed_paths(entry: &str) -> Vec<String> {
    let (verb, rest) = match labelled(entry) {
        Some((verb, rest)) if !verb.contains(['`', '/', '.']) => (verb.to_lowercase(), rest),
        None if entry.contains('`') => (String::new(), entry),
        _ => return sentence::paths(entry),
    };
    if verb.split(' ').next().is_some_and(|first| ONLY_READ.contains(&first)) {
        return Vec::new();
    }
    // A path in backticks at the front is one whatever it looks like, as `LICENSE` is.
    let first = rest.strip_prefix('`').and_then(|rest| rest.split_once('`')).map(|(path, _)| path);
    let first = first
        .map(sentence::without_lines)
        .filter(|path| !path.starts_with(['/', '~']) && !path.contains(".."));
    let listed = crate::touch::without_remarks(rest);
    let mut paths = Vec::from_iter(first.map(|path| format!("`{path}`")));
    paths.extend(sentence::paths(&listed));
    paths.dedup();
    paths
}
