//! The reader of plans in which each box is a task: one pass that gives each line to a task and a
//! field.

use std::borrow::Cow;

use super::markdown::{Fence, comment_start, dedented, indent_of, known_field, lines};
use super::{Field, MAX_TASKS, MAX_WARNINGS, Task, TaskKind, TooLarge, checkbox};
use crate::Warning;
use crate::layout::Format;
use crate::text::{after_bullet, heading, labelled, normalize};

/// The field that takes the entries which follow.
#[derive(Clone, Copy)]
struct Open {
    task: usize,
    field: Field,
    indent: usize,
    /// Nothing has yet shown that the entries are indented under the field.
    flat: bool,
}

#[derive(Default)]
struct Reader {
    format: Format,
    tasks: Vec<Task>,
    warnings: Vec<Warning>,
    group: Option<String>,
    /// The line of the latest heading.
    section: usize,
    /// The tasks that enclose this line, outermost first, each with its indent.
    enclosing: Vec<(usize, usize)>,
    open: Option<Open>,
    fence: Option<Fence>,
    /// The line on which a comment that is still open began.
    comment: Option<usize>,
    /// Slips that matter only in a task that has a contract: a label that stands in for a field that
    /// the task lacks, or, with no field given, a label that holds a field's name.
    hints: Vec<(usize, Option<Field>, Warning)>,
    line: usize,
}

pub(super) fn read(text: &str, format: Format) -> Result<(Vec<Task>, Vec<Warning>), TooLarge> {
    let mut reader = Reader { format, ..Reader::default() };
    for (offset, line) in lines(text) {
        reader.line += 1;
        reader.take(line, offset);
        if reader.tasks.len() > MAX_TASKS {
            return Err(TooLarge { limit: MAX_TASKS, unit: "tasks" });
        }
    }
    Ok(reader.finish())
}

impl Reader {
    fn warn(&mut self, message: impl Into<String>) {
        self.warn_at(self.line, message);
    }

    fn warn_at(&mut self, line: usize, message: impl Into<String>) {
        if self.warnings.len() < MAX_WARNINGS {
            self.warnings.push(Warning::new(line, message));
        }
    }

    fn take(&mut self, line: &str, offset: usize) {
        let indent = indent_of(line);
        if let Some(found) = checkbox::parse(line, self.format) {
            let hidden = self.fence.is_some() || self.comment.is_some();
            if self.fence.is_some() {
                self.fenced(line);
            } else {
                self.visible(line, false);
            }
            // OpenSpec counts the boxes in examples too, and Shepherd's counts equal its.
            if !hidden || self.format == Format::OpenSpec {
                self.task(&found, offset, (!hidden).then_some(indent));
            }
            return;
        }
        if self.fence.is_some() {
            return self.fenced(line);
        }
        let visible = self.visible(line, true);
        let text = visible.trim();
        if text.is_empty() {
        } else if let Some(mut fence) =
            Fence::open(text, self.line, self.format != Format::OpenSpec)
        {
            fence.script = self.open.filter(|open| open.field == Field::Run).map(|_| Vec::new());
            self.fence = Some(fence);
        } else if let Some((level, title)) =
            heading(text).filter(|_| indent < 2 || self.open.is_none())
        {
            self.enclosing.clear();
            (self.open, self.section) = (None, self.line);
            if level <= 2 {
                self.group = (level == 2).then(|| normalize(title));
            }
        } else {
            self.body(text, indent);
        }
    }

    /// `line` without its HTML comments. One inside backticks is text, and so is one that a
    /// command has in quotes.
    fn visible<'a>(&mut self, line: &'a str, may_be_command: bool) -> Cow<'a, str> {
        if self.comment.is_none() && !line.contains("<!--") {
            return Cow::Borrowed(line);
        }
        let text = line.trim_start();
        let field = known_field(after_bullet(text).unwrap_or(text.trim_start_matches('-')));
        let under = self.open.filter(|open| indent_of(line) > open.indent || open.flat);
        let field = field.map(|(field, _)| field).or(under.map(|open| open.field));
        let (mut kept, mut rest) = (String::new(), line);
        loop {
            if self.comment.is_some() {
                let Some((_, after)) = rest.split_once("-->") else { return Cow::Owned(kept) };
                (self.comment, rest) = (None, after);
            }
            let Some(at) = comment_start(rest, may_be_command && field == Some(Field::Run)) else {
                return Cow::Owned(kept + rest);
            };
            kept.push_str(&rest[..at]);
            (self.comment, rest) = (Some(self.line), &rest[at + "<!--".len()..]);
        }
    }

    fn fenced(&mut self, line: &str) {
        let closed = self.fence.take_if(|fence| fence.closes_at(line));
        if let Some(Fence { line, script: Some(script), .. }) = closed
            && let Some(open) = self.open
        {
            self.tasks[open.task].fields.push(open.field, line, &dedented(&script), true);
        }
    }

    /// Adds a task. One in a fence or a comment has no `indent`: it is counted, and takes no
    /// fields.
    fn task(&mut self, found: &checkbox::Checkbox<'_>, offset: usize, indent: Option<usize>) {
        let (optional, description) = match self.format {
            Format::OpenSpec => (false, found.description),
            _ => found.without_star(),
        };
        let (id, title) = checkbox::id_and_title(description);
        if let Some(indent) = indent {
            self.enclosing.truncate(self.enclosing.partition_point(|(_, outer)| *outer < indent));
            self.enclosing.push((self.tasks.len(), indent));
            self.open = None;
        }
        let id = id.map_or_else(|| format!("t{}", self.tasks.len() + 1), str::to_owned);
        let mut task = Task::new(id, &title, self.line, offset, self.group.clone());
        (task.optional, task.section, task.indent) = (optional, self.section, indent.unwrap_or(0));
        task.add_box(found, offset);
        self.tasks.push(task);
    }

    /// The innermost task that a line at `indent` lies under, or else the latest one.
    fn owner(&self, indent: usize) -> Option<usize> {
        let depth = self.enclosing.partition_point(|(_, outer)| *outer < indent);
        self.enclosing[..depth].last().or(self.enclosing.last()).map(|(task, _)| *task)
    }

    fn body(&mut self, text: &str, indent: usize) {
        let tight = || text.strip_prefix('-').filter(|rest| known_field(rest).is_some());
        let item = after_bullet(text).or_else(tight);
        let text = item.unwrap_or(text);
        let field = known_field(text);
        if let Some(mut open) = self.open {
            let nested = indent > open.indent + 1;
            let is_entry = match field {
                Some(_) => nested && open.field.holds_prose(),
                None if indent > open.indent => true,
                None => indent == open.indent && open.flat && fits_flat(open.field, text),
            };
            if is_entry {
                if let Some((field @ (Field::Touch | Field::Run), _)) = field
                    && open.field != Field::Evidence
                {
                    let (name, outer) = (field.name(), open.field.name());
                    let fix = "line it up with the other fields";
                    self.warn(format!("`{name}:` is read as part of `{outer}:`; {fix}"));
                }
                open.flat &= indent == open.indent;
                self.open = Some(open);
                let fields = &mut self.tasks[open.task].fields;
                return fields.push(open.field, self.line, text, item.is_some());
            }
        }
        // A field that is one column out of line still belongs with the one above it.
        let beside = self.open.take().filter(|open| indent + 1 >= open.indent);
        match (field, beside.map(|open| open.task).or(self.owner(indent))) {
            (Some((field, value)), Some(task)) => self.field(task, field, value, indent),
            (Some((field @ (Field::Touch | Field::Run), _)), None) => {
                let name = field.name();
                self.warn(format!("`{name}:` belongs to no task; put it under a `- [ ]` line"));
            }
            (None, Some(task)) => self.stray(task, text),
            (None, None) if looks_like_task(text) => self.not_a_task(),
            _ => {}
        }
    }

    fn field(&mut self, task: usize, field: Field, value: &str, indent: usize) {
        let earlier = self.tasks[task].fields.line(field);
        if earlier.is_none() || !matches!(field, Field::Touch | Field::Run | Field::After) {
            self.tasks[task].fields.declare(field, self.line);
            if let Some(line) = earlier {
                let name = field.name();
                self.warn(format!("this `{name}:` replaces the one on line {line}; keep one"));
            }
        }
        if field == Field::Commands {
            self.hint(task, Some(Field::Run), not_a_field("Commands", Field::Run));
        }
        self.tasks[task].fields.push(field, self.line, value, true);
        self.open = Some(Open { task, field, indent, flat: value.is_empty() });
    }

    /// A line under a task that is neither a field nor an entry: a note, or a slip.
    fn stray(&mut self, task: usize, text: &str) {
        if looks_like_task(text) {
            self.not_a_task();
        } else if text.trim_start_matches(['_', '*']).starts_with("Requirements:") {
            // Kiro writes this under every task, and looking for a misspelt field in it is slow.
        } else if let Some((name, _)) = labelled(text)
            && let Some(field) = Field::within(name)
        {
            self.hint(task, None, not_a_field(name, field));
        } else if let Some((name, _)) = labelled(text).filter(|(name, _)| name.len() < 24) {
            if let Some(field) = Field::meant_by(name) {
                self.hint(task, Some(field), not_a_field(name, field));
            } else if let Some(field) = Field::misspelt(name) {
                self.warn(not_a_field(name, field));
            }
        } else if let Some((word, rest)) = text.split_once([' ', '=', ';']).or(Some((text, "")))
            && let Some(field @ (Field::Touch | Field::Run)) = Field::named(word.trim_matches('*'))
        {
            let name = field.name();
            let warning =
                format!("this line is read as a note; to make it a field, write `{name}:`");
            if field == Field::Touch && (rest.is_empty() || rest.contains(['/', '.'])) {
                self.warn(warning);
            } else {
                self.hint(task, Some(field), warning);
            }
        }
    }

    fn hint(&mut self, task: usize, lacking: Option<Field>, message: String) {
        self.hints.push((task, lacking, Warning::new(self.line, message)));
    }

    fn not_a_task(&mut self) {
        // Close the open tasks, so that fields under this line are not added to the task above.
        self.enclosing.clear();
        self.warn("this line is not counted as a task; begin it with `- [ ] `");
    }

    fn finish(mut self) -> (Vec<Task>, Vec<Warning>) {
        if let Some(fence) = self.fence.take() {
            self.warn_at(
                fence.line,
                "this code fence is never closed, so no field below it is read",
            );
        }
        if let Some(line) = self.comment {
            self.warn_at(
                line,
                "this comment is never closed with `-->`, so no field below it is read",
            );
        }
        self.tasks.iter_mut().for_each(|task| task.fields.drop_remarks(self.format));
        for (task, lacking, hint) in std::mem::take(&mut self.hints) {
            let (kind, fields) = (self.tasks[task].kind(), &self.tasks[task].fields);
            let has_contract = kind != TaskKind::Plain || fields.has(Field::Run);
            if has_contract && lacking.is_none_or(|it| kind != TaskKind::Full && !fields.has(it)) {
                self.warn_at(hint.line, hint.message);
            }
        }
        (self.tasks, self.warnings)
    }
}

fn not_a_field(name: &str, meant: Field) -> String {
    format!("`{name}:` has no effect here; did you mean `{}:`?", meant.name())
}

/// Whether a line level with an empty field can be one of its entries.
fn fits_flat(field: Field, text: &str) -> bool {
    field.holds_prose()
        || labelled(text).is_none_or(|(name, _)| {
            field == Field::Run && (name.contains(' ') || crate::text::is_numbered(name, "Mm"))
        })
}

fn looks_like_task(text: &str) -> bool {
    let text = text.trim_start_matches(['>', ' ', '\\', '-']);
    ["[ ]", "[]", "[x]", "[X]", "☐", "☑", "【 】", "[ \\]"]
        .iter()
        .any(|mark| text.strip_prefix(mark).is_some_and(|rest| rest.starts_with(' ')))
}
