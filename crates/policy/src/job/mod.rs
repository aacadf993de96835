//! The lines in a dispatch's prompt that name its job.

mod commands;
mod entries;
mod scope_lines;
mod words;

use std::iter::Peekable;

use serde::{Deserialize, Serialize};

use self::entries::{entries, is_only_paths, is_remark, unquote};
use self::scope_lines::ScopeLines;
pub use self::scope_lines::{Reader, Unread};
use self::words::{is_near_miss, plainly_typed, without_remark};
use crate::TaskRef;

/// What a dispatch asks for, as it was written.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Job {
    /// The entries of `Scope:`.
    pub scope: Option<Vec<String>>,
    /// `Task:`.
    pub task: Option<TaskRef>,
    /// `Lane:`, the lane of a run.
    pub lane: Option<String>,
    /// `Review:`, the subject of a review in a run.
    pub review: Option<String>,
    /// `Justify-New:`, the reason for a duplicate symbol.
    pub justify_new: Option<String>,
    /// The commands of its `Run:` lines.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub checks: Vec<String>,
}

/// A job line that cannot be read one way only.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum JobError {
    /// Two lines of one kind disagree.
    #[error("the prompt has two different `{0}:` lines; keep only this agent's own")]
    Repeated(&'static str),
    /// An entry may be one path with spaces, or several things.
    #[error(
        "`{0}` may be one path or several; put commas between paths, backticks round one with \
         spaces, and `!` before an exclusion"
    )]
    Ambiguous(String),
    /// An item beneath another names a path, which may add to it, narrow it or remark on it.
    #[error(
        "`{0}` is nested in the `Scope:` list; write a flat list, with `!` before an exclusion"
    )]
    Nested(String),
    /// It is not a task's address.
    #[error("`{0}` does not name a task; write CHANGE#ID, such as csv-export#1.1")]
    NotATask(String),
}

/// What a prompt says of a job.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Reading {
    /// The job.
    pub job: Job,
    /// The first text in it that may have been meant as a scope, and does not count.
    pub unread: Option<Unread>,
}

impl Job {
    /// [`Job::read`], for a role and with no work tree to look at.
    pub fn from_prompt(prompt: &str) -> Result<Self, JobError> {
        Ok(Self::read(prompt, Reader { needs_job: true, exists: &|_| false })?.job)
    }

    /// Finds the job lines in a prompt. Prose after `Task:` or `Scope:`, and fenced code, are not
    /// jobs, unless a fence holds the only job there is.
    pub fn read(prompt: &str, reader: Reader<'_>) -> Result<Reading, JobError> {
        let mut reading = Self::without_checks(prompt, reader)?;
        reading.job.checks = commands::commands(prompt);
        Ok(reading)
    }

    /// Whether it names no work: checks alone are none.
    pub fn is_unnamed(&self) -> bool {
        Self { checks: Vec::new(), ..self.clone() } == Self::default()
    }

    fn without_checks(prompt: &str, reader: Reader<'_>) -> Result<Reading, JobError> {
        let prompt = plainly_typed(prompt);
        let unfenced = Self::from_lines(&prompt, reader, false)?;
        if unfenced.job != Self::default() {
            return Ok(unfenced);
        }
        match Self::from_lines(&prompt, reader, true) {
            // Fenced code may repeat a label by chance, which is no error. A repeated `Scope:`
            // still is, since ignoring it would leave the child unrestricted.
            Err(JobError::Repeated(line)) if line != "Scope" => Ok(unfenced),
            fenced => fenced,
        }
    }

    /// The lines from which [`Job::from_prompt`] reads this job.
    pub fn lines(&self) -> Vec<String> {
        let quoted = |entry: &String| {
            if entry.contains([' ', ',', ';']) { format!("`{entry}`") } else { entry.clone() }
        };
        let list = |entries: &Vec<String>| match &entries[..] {
            [] => "none".to_owned(),
            entries => entries.iter().map(quoted).collect::<Vec<_>>().join(", "),
        };
        let values = [
            ("Scope", self.scope.as_ref().map(list)),
            ("Task", self.task.as_ref().map(TaskRef::to_string)),
            ("Lane", self.lane.clone()),
            ("Review", self.review.clone()),
            ("Justify-New", self.justify_new.clone()),
        ];
        let named =
            values.into_iter().filter_map(|(name, value)| Some(format!("{name}: {}", value?)));
        named.chain(self.checks.iter().map(|command| commands::line(command))).collect()
    }

    fn from_lines(
        prompt: &str,
        reader: Reader<'_>,
        reads_fences: bool,
    ) -> Result<Reading, JobError> {
        let (mut job, mut scopes, mut fenced) = (Self::default(), ScopeLines::default(), false);
        let mut lines = prompt.lines().peekable();
        while let Some(line) = lines.next() {
            fenced ^= is_fence(line);
            let found = labelled(line).filter(|_| reads_fences || !fenced);
            let is_scope = |(name, _): (&str, &str)| name.eq_ignore_ascii_case("scope");
            if scopes.unread.is_none() && !found.is_some_and(is_scope) && is_near_miss(line) {
                let why = if fenced { "it is in quoted code" } else { "it is no `Scope:` line" };
                scopes.skip(line, why);
            }
            let Some((name, value)) = found else { continue };
            let word = value
                .split_whitespace()
                .next()
                .map(|word| unquote(word.trim_end_matches(['.', ',', ':'])));
            let only_word =
                word.filter(|_| !value.contains(char::is_whitespace)).map(str::to_owned);
            match name.to_ascii_lowercase().as_str() {
                "scope" => {
                    let list = if value.is_empty() {
                        list_below(&mut lines)
                    } else {
                        Ok(unwrapped(value, &mut lines))
                    };
                    let read = list.and_then(|list| entries(&list, reader.exists));
                    // A heading often stands over prose, in a prompt that has its job elsewhere.
                    let is_heading = !line.contains(':');
                    let needs_job = reader.needs_job && !is_heading;
                    scopes.add(Reader { needs_job, ..reader }, line, fenced, read)?;
                }
                "task" => set(&mut job.task, "Task", word.and_then(|word| word.parse().ok()))?,
                "lane" => set(&mut job.lane, "Lane", only_word)?,
                "review" => set(&mut job.review, "Review", only_word)?,
                "justify-new" => {
                    let mut below =
                        || lines.next_if(|line| bullet(line).is_some() && !is_job_line(line));
                    let reason = Some(value)
                        .filter(|value| !value.is_empty())
                        .or_else(|| below().and_then(bullet));
                    job.justify_new = reason
                        .filter(|reason| is_reason(reason))
                        .map(str::to_owned)
                        .or(job.justify_new);
                }
                _ => {}
            }
        }
        Ok(Reading { job: Self { scope: scopes.scope, ..job }, unread: scopes.unread })
    }
}

fn set<T: PartialEq>(
    slot: &mut Option<T>,
    name: &'static str,
    value: Option<T>,
) -> Result<(), JobError> {
    match (&slot, value) {
        (Some(earlier), Some(value)) if *earlier != value => return Err(JobError::Repeated(name)),
        (_, Some(value)) => *slot = Some(value),
        (_, None) => {}
    }
    Ok(())
}

/// Whether `text` says more than that there is nothing to say.
fn is_reason(text: &str) -> bool {
    let word = text.trim_matches(|c: char| !c.is_alphanumeric());
    let is_slot = text.starts_with('<') && text.ends_with('>');
    !is_slot
        && !["", "none", "n/a", "no", "pending", "tbd", "todo"]
            .iter()
            .any(|blank| word.eq_ignore_ascii_case(blank))
}

type Lines<'a> = Peekable<std::str::Lines<'a>>;

fn is_fence(line: &str) -> bool {
    ["```", "~~~"].iter().any(|fence| line.trim_start().starts_with(fence))
}

fn skip_blank(lines: &mut Lines<'_>) {
    while lines.next_if(|line| line.trim().is_empty()).is_some() {}
}

/// `start`, with the lines that it runs on to after a comma or an opening bracket.
fn unwrapped(start: &str, lines: &mut Lines<'_>) -> String {
    let mut list = start.to_owned();
    let runs_on = |list: &str, line: &str| {
        (list.ends_with([',', ';', '[']) && is_only_paths(line))
            || (list.starts_with('[') && line.trim() == "]")
    };
    while let Some(line) = lines.next_if(|line| runs_on(&list, line)) {
        list.push_str(line.trim());
    }
    list
}

/// The list under a bare `Scope:`, as one line. It is bulleted, fenced, or plain lines of paths.
fn list_below(lines: &mut Lines<'_>) -> Result<String, JobError> {
    skip_blank(lines);
    let mut items = Vec::new();
    match lines.peek().copied() {
        Some(first) if is_fence(first) => {
            let mut rest = lines.clone();
            items.extend(rest.by_ref().skip(1).take_while(|line| !is_fence(line)));
            items.iter_mut().for_each(|line| *line = bullet(line).unwrap_or(line));
            if !items.iter().all(|line| line.trim().is_empty() || is_only_paths(line)) {
                return Ok(String::new());
            }
            *lines = rest;
        }
        Some(first) if bullet(first).is_some() => items = bullets(lines, indent(first))?,
        _ => items.extend(std::iter::from_fn(|| lines.next_if(|line| is_only_paths(line)))),
    }
    // A remark may hold commas of its own.
    Ok(items.into_iter().map(without_remark).collect::<Vec<_>>().join(","))
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// The items of the list that is indented by `depth`. After a blank line, only a path belongs to it.
fn bullets<'a>(lines: &mut Lines<'a>, depth: usize) -> Result<Vec<&'a str>, JobError> {
    let (mut items, mut after_gap) = (Vec::new(), false);
    while let Some(line) = lines.peek().copied().filter(|line| !is_job_line(line)) {
        match bullet(line) {
            // One space more or less is a slip, not a level.
            Some(item) if indent(line) > depth + 1 || line.get(depth..).is_some_and(is_tabbed) => {
                if !is_remark(item, items.last().copied().unwrap_or_default()) {
                    return Err(JobError::Nested(item.chars().take(200).collect()));
                }
            }
            Some(item) if indent(line) + 1 >= depth && (!after_gap || is_only_paths(item)) => {
                items.push(item);
            }
            None if line.trim().is_empty() => {}
            _ => break,
        }
        after_gap = line.trim().is_empty();
        lines.next();
    }
    Ok(items)
}

fn is_tabbed(text: &str) -> bool {
    text.starts_with('\t')
}

/// The text of a list item.
fn bullet(line: &str) -> Option<&str> {
    let (marker, text) = line.trim().split_once([' ', '\t'])?;
    let is_number = |digits: &str| digits.parse::<u16>().is_ok();
    let is_marker = matches!(marker, "-" | "*" | "+" | "•")
        || marker.strip_suffix(['.', ')']).is_some_and(is_number);
    is_marker.then(|| text.trim_start())
}

fn is_job_line(line: &str) -> bool {
    const NAMES: [&str; 6] = ["scope", "run", "task", "lane", "review", "justify-new"];
    labelled(line).is_some_and(|(name, _)| NAMES.iter().any(|own| own.eq_ignore_ascii_case(name)))
}

/// Splits `Name: value`, `- **Name:** value`, `## Name: value` and the like. The heading `## Scope`
/// has no value.
fn labelled(line: &str) -> Option<(&str, &str)> {
    if line.trim_matches(['#', '*', ' ', '\t']).eq_ignore_ascii_case("scope") {
        return Some(("scope", "")).filter(|_| bullet(line).is_none());
    }
    let line = bullet(line).unwrap_or(line).trim_start().trim_start_matches('#').trim();
    let line = line.strip_prefix('`').and_then(|rest| rest.strip_suffix('`')).unwrap_or(line);
    let (name, value) = line.split_once(':')?;
    let value = match name.strip_prefix("**") {
        Some(open) if !open.ends_with("**") => {
            value.strip_prefix("**").or(value.strip_suffix("**"))?
        }
        _ => value,
    };
    Some((name.trim_matches(['*', ' ']), value.trim()))
}
