//! Tasks that write their tests before the code.
//!
//! From such a task until the code is written, the project's checks must fail. So the tasks of that
//! stretch do not inherit them, and the task that ends it has them for all.

use std::ops::Range;

use super::expected::words;
use super::{Field, Plan, Task, markdown};
use crate::compile::MAX_ENTRIES;
use crate::layout::Format;
use crate::text::heading;

/// Gives each stretch's checks to the task that ends it. `ends` has, for each task, the position
/// after its last subtask.
pub(super) fn defer_checks(plan: &mut Plan, ends: &[usize]) {
    let lines: Vec<_> = markdown::lines(&plan.text).map(|(_, line)| line).collect();
    let mut writes_tests = vec![false; plan.tasks.len()];
    let (mut section, mut is_test_section, mut within) = (0, false, 0);
    for (at, task) in plan.tasks.iter().enumerate() {
        if task.section != section {
            section = task.section;
            let title = section.checked_sub(1).and_then(|at| heading(lines.get(at)?.trim()));
            is_test_section = title.is_some_and(|it| heads_early_tests(plan.format, it));
        }
        if is_test_section || asks_for_failing_tests(&task.title) {
            within = within.max(ends[at]);
        }
        writes_tests[at] = at < within;
    }
    let mut done = 0;
    while let Some(first) = (done..ends.len()).find(|at| writes_tests[*at]) {
        let Some(code) = (first..ends.len()).find(|at| !writes_tests[*at]) else { return };
        let tasks = &plan.tasks;
        // Spec Kit spreads the code over a phase, one file to a task.
        let in_phase = tasks[code..].iter().take_while(|it| it.group == tasks[code].group);
        let end = if plan.format == Format::SpecKit { code + in_phase.count() } else { ends[code] };
        let can_end = |at: &usize| {
            let task = &tasks[*at];
            !(task.fields.has(Field::Run) || task.optional || writes_tests[*at])
        };
        let last = match plan.format {
            Format::SpecKit => (code..end).rfind(can_end),
            _ => Some(code).filter(can_end),
        };
        if let Some(last) = last {
            // A task that heads only the tests fails with them.
            let head = (done..first).find(|at| (first + 1..=last).contains(&ends[*at]));
            defer(&mut plan.tasks, head.unwrap_or(first)..ends[last], last);
        }
        done = end;
    }
}

/// Has the task at `last` come after the others of `stretch`, in their lane, and check them.
fn defer(tasks: &mut [Task], stretch: Range<usize>, last: usize) {
    let (id, group) = (tasks[last].id.clone(), tasks[stretch.start].group.clone());
    let mut files = Vec::new();
    for at in stretch.clone() {
        let task = &mut tasks[at];
        task.group.clone_from(&group);
        if at != last && !task.fields.has(Field::Run) {
            task.checked_with = Some(id.clone());
            files.extend(task.touch().into_iter().filter(|glob| !glob.starts_with('!')));
        }
    }
    let task = &mut tasks[last];
    // The checks may fail for a fault in any of these files.
    if task.inferred.contains(&Field::Touch) && task.touch().len() + files.len() <= MAX_ENTRIES {
        for glob in files {
            task.fields.push(Field::Touch, task.line, &format!("`{glob}`"), true);
        }
    }
    // A task that heads others follows those, and cannot follow a second range.
    if task.follows.end <= last && task.inferred.contains(&Field::After) {
        task.follows = task.follows.start.min(stretch.start)..last;
    } else {
        task.follow(stretch.start..last);
    }
}

fn is_test(word: &str) -> bool {
    matches!(word, "test" | "tests")
}

/// "Tests First (TDD)", or the "Tests" that open a phase of Spec Kit's.
fn heads_early_tests(format: Format, (level, title): (usize, &str)) -> bool {
    let words = words(&title.replace('-', " "));
    let says_first = words.windows(2).any(|pair| pair[0] == "tests" && pair[1] == "first");
    let opens_phase = format == Format::SpecKit && level > 2;
    says_first || (opens_phase && words.iter().take(2).any(|word| word == "tests"))
}

/// "Write a failing unit test", but not "Fix the failing tests".
fn asks_for_failing_tests(title: &str) -> bool {
    let words = words(title);
    words.first().is_some_and(|verb| ["write", "add", "create"].contains(&&**verb))
        && words
            .iter()
            .take(4)
            .position(|word| word == "failing")
            .is_some_and(|at| words[at..].iter().take(4).any(|word| is_test(word)))
}
