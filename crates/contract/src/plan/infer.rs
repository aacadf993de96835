//! The fields that a format implies. A field that is written always wins.

use std::ops::Range;

use itertools::Itertools;

use super::{Field, Plan, Task, checkbox, sentence, tests_first};
use crate::Warning;
use crate::compile::MAX_ENTRIES;
use crate::layout::Format;
use crate::text::is_numbered;

const EVERYTHING: &str = "`**`";

pub(super) fn fields(plan: &mut Plan, project_has_checks: bool) {
    let opens_as_spec_kit = |task: &Task| task.id.len() > 3 && is_numbered(&task.id, "T");
    if plan.format == Format::Checklist && plan.tasks.first().is_some_and(opens_as_spec_kit) {
        plan.format = Format::SpecKit;
    }
    match plan.format {
        Format::OpenSpec => return,
        Format::SpecKit => spec_kit(plan),
        Format::Superpowers => (1..).zip(plan.tasks.iter_mut().skip(1)).for_each(|(at, task)| {
            task.follow(at - 1..at);
        }),
        Format::Kiro | Format::Checklist => {}
    }
    let has_parts = matches!(plan.format, Format::Kiro | Format::Checklist);
    // Backwards, so that a task's subtasks have their fields before the task takes them over.
    let mut ends = vec![0; plan.tasks.len()];
    for at in (0..plan.tasks.len()).rev() {
        let (head, later) = plan.tasks.split_at_mut(at + 1);
        let (task, mut parts, mut end) = (&mut head[at], Vec::new(), at + 1);
        while let Some(part) = later.get(end - at - 1).filter(|it| has_parts && is_part(it, task)) {
            parts.push(part);
            end = ends[end];
        }
        ends[at] = end;
        if !parts.is_empty() && !task.fields.has(Field::Touch) {
            sum_up(task, &parts);
            task.follow(at + 1..end);
        }
        // With no files named and no checks either, there would be nothing to hold the task to.
        if project_has_checks || task.fields.has(Field::Run) {
            task.infer(Field::Touch, [(task.line, EVERYTHING.to_owned())]);
        }
    }
    // A superpowers task holds both the tests and their code.
    if project_has_checks && plan.format != Format::Superpowers {
        tests_first::defer_checks(plan, &ends);
    }
}

impl Task {
    /// Gives the task `field` with these entries, each with its line, unless it has that field.
    pub(super) fn infer(
        &mut self,
        field: Field,
        entries: impl IntoIterator<Item = (usize, String)>,
    ) {
        let mut entries = entries.into_iter().peekable();
        let Some((line, _)) = entries.peek().filter(|_| !self.fields.has(field)) else { return };
        self.fields.declare(field, *line);
        entries.for_each(|(line, text)| self.fields.push(field, line, &text, true));
        self.inferred.push(field);
    }

    /// Puts the tasks at these positions before this one, unless it has an `After` of its own.
    pub(super) fn follow(&mut self, earlier: Range<usize>) {
        if !self.fields.has(Field::After) && !earlier.is_empty() {
            self.fields.declare(Field::After, self.line);
            self.inferred.push(Field::After);
            self.follows = earlier;
        }
    }
}

/// Whether `task` is indented under `whole`, or numbered under it as 1.2 is under 1.
fn is_part(task: &Task, whole: &Task) -> bool {
    let is_numbered_under = task.id.strip_prefix(&whole.id).is_some_and(|it| it.starts_with('.'));
    is_numbered_under || (task.section == whole.section && task.indent > whole.indent + 1)
}

/// A task that only heads its parts has their files and checks, if each of them has some.
fn sum_up(whole: &mut Task, parts: &[&Task]) {
    for field in [Field::Touch, Field::Run] {
        let entries = || parts.iter().flat_map(|part| part.fields.entries(field));
        let is_whole = parts.iter().all(|part| part.fields.has(field));
        if is_whole && entries().nth(MAX_ENTRIES).is_none() && !whole.fields.has(field) {
            // Subtasks are compared by their whole lists, not line by line, because one wrapped
            // entry may be stored as several lines.
            let distinct = parts.iter().map(|part| part.fields.entries(field));
            let distinct = distinct.unique_by(|all| all.iter().map(|it| &it.text).collect_vec());
            whole.fields.declare(field, whole.line);
            distinct
                .flatten()
                .for_each(|it| whole.fields.push(field, it.line, &it.text, !it.wrapped));
            whole.inferred.push(field);
        }
    }
}

/// Each task follows the one before it. A stretch of `[P]` tasks under one heading counts as one.
fn spec_kit(plan: &mut Plan) {
    let parallel = plan.tasks.iter_mut().map(take_tags).collect_vec();
    let is_named = |task: &Task| task.id.starts_with('T');
    let any_named = plan.tasks.iter().any(is_named);
    let (mut earlier, mut stretch, mut is_open) = (0..0, 0..0, false);
    for (mut task, is_parallel) in std::mem::take(&mut plan.tasks).into_iter().zip(parallel) {
        let last = plan.tasks.last().filter(|last| last.section == task.section);
        if any_named && !is_named(&task) {
            // A box under a task is one of its steps.
            if last.is_none_or(|last| task.indent <= last.indent + 1) {
                let message = "this box is no task; to make it one, give it an id such as T012";
                plan.warnings.push(Warning::new(task.line, message));
            }
            continue;
        }
        let at = plan.tasks.len();
        if !(is_open && is_parallel && last.is_some()) {
            earlier = std::mem::replace(&mut stretch, at..at);
        }
        (stretch.end, is_open) = (at + 1, is_parallel);
        let (line, is_written) = (task.line, task.fields.has(Field::After));
        task.infer(Field::Touch, sentence::paths(&task.title).into_iter().map(|path| (line, path)));
        task.follow(earlier.clone());
        for id in sentence::dependencies(&task.title).filter(|id| !is_written && *id != task.id) {
            task.fields.push(Field::After, line, id, true);
        }
        plan.tasks.push(task);
    }
}

/// Takes `[P]` and `[US1]` from the front of a title, and the id if it stands among them. Says
/// whether the task may run beside its neighbours.
fn take_tags(task: &mut Task) -> bool {
    const DRESS: [char; 5] = ['*', '`', '\\', '_', ' '];
    let (mut rest, mut is_parallel) = (task.title.as_str(), false);
    while let Some(opened) = rest.trim_start_matches(DRESS).strip_prefix('[')
        && let Some((tag, after)) = opened.split_once(']')
    {
        let tag = tag.trim_matches(DRESS).to_ascii_uppercase();
        if is_numbered(&tag, "T") {
            task.id = tag;
        } else if tag == "P" {
            is_parallel = true;
        } else if !tag.strip_prefix('U').is_some_and(|story| is_numbered(story, "S")) {
            break;
        }
        rest = after.trim_start_matches(['*', '`', '_']).trim_start();
    }
    let first = rest.split([' ', ':']).next().unwrap_or_default();
    if task.id.starts_with('t') && is_numbered(first, "Tt") {
        let (id, title) = (first.to_ascii_uppercase(), &rest[first.len()..]);
        task.title = checkbox::id_and_title(&format!("{id}{title}")).1;
        task.id = id;
        return take_tags(task) || is_parallel;
    }
    task.title = rest.to_owned();
    is_parallel
}
