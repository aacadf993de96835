//! Keel's own reading of a task, which decides the fingerprint of every task that Keel accepts.

use super::{Field, Fields, Plan, Task};
use crate::text::{heading, is_number, without_comments};

/// The title of a line that Keel takes for a task.
fn title(line: &str) -> Option<&str> {
    fn spaced(text: &str) -> Option<&str> {
        text.starts_with(char::is_whitespace).then(|| text.trim_start())
    }
    let item = spaced(line.trim_start().strip_prefix('-')?)?;
    let rest = ["[ ]", "[x]", "[X]"].iter().find_map(|mark| item.strip_prefix(mark))?;
    let (id, title) = spaced(rest)?.split_once(char::is_whitespace)?;
    (id.contains('.') && id.split('.').all(is_number)).then(|| title.trim())
}

fn field_line(line: &str) -> Option<(&str, &str)> {
    let (name, value) = line.strip_prefix("  - ")?.split_once(':')?;
    let plain = name.bytes().all(|b| b.is_ascii_alphabetic() || b" /-".contains(&b));
    (plain && name.starts_with(|c: char| c.is_ascii_alphabetic())).then_some((name, value))
}

/// The title and fields that Keel sees, or `None` if it would not see a task at all.
pub(crate) fn read<'a>(plan: &'a Plan, task: &Task) -> Option<(&'a str, Fields)> {
    let mut lines = plan.text[task.offset..].split_inclusive('\n');
    let first = lines.next()?;
    let name = title(first)?;
    let ends = |line: &str| title(line).is_some() || heading(line).is_some_and(|h| h.0 == 2);
    let body: String = lines.take_while(|line| !ends(line)).collect();
    let (mut fields, mut open) = (Fields::default(), None);
    for (number, line) in (task.line + 1..).zip(without_comments(&body).lines()) {
        let mut text = line.trim();
        if let Some((name, value)) = field_line(line) {
            open = name.parse::<Field>().ok();
            open.inspect(|field| fields.declare(*field, number));
            text = value.trim();
        }
        if let Some(field) = open {
            let item = text.strip_prefix('-');
            fields.push(field, number, item.unwrap_or(text).trim(), item.is_some());
        }
    }
    Some((name, fields))
}
