//! The lines in a dispatch's prompt that name its job.

use serde::{Deserialize, Serialize};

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
}

/// A job line that cannot be read one way only.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum JobError {
    /// Two lines of one kind disagree.
    #[error("the prompt has two different `{0}:` lines; keep only this agent's own")]
    Repeated(&'static str),
    /// An entry may be one path with spaces, or several things.
    #[error(
        "`{0}` may be one path or several; put commas between paths, and backticks round one with \
         spaces"
    )]
    Ambiguous(String),
    /// It is not a task's address.
    #[error("`{0}` does not name a task; write CHANGE#ID, such as csv-export#1.1")]
    NotATask(String),
}

impl Job {
    /// Finds the job lines in a prompt. Prose after `Task:` or `Scope:`, and fenced code, are not
    /// jobs, unless a fence holds the only job there is.
    pub fn from_prompt(prompt: &str) -> Result<Self, JobError> {
        let mut fenced = false;
        let unfenced = prompt.lines().filter(move |line| {
            fenced ^= ["```", "~~~"].iter().any(|fence| line.trim_start().starts_with(fence));
            !fenced
        });
        let job = Self::from_lines(unfenced)?;
        if job == Self::default() {
            Ok(Self::from_lines(prompt.lines()).unwrap_or_default())
        } else {
            Ok(job)
        }
    }

    /// The lines from which [`Job::from_prompt`] reads this job.
    pub fn lines(&self) -> Vec<String> {
        let quoted = |entry: &String| {
            if entry.contains([' ', ',', ';']) { format!("`{entry}`") } else { entry.clone() }
        };
        let list =
            |entries: &Vec<String>| entries.iter().map(quoted).collect::<Vec<_>>().join(", ");
        let values = [
            ("Scope", self.scope.as_ref().map(list)),
            ("Task", self.task.as_ref().map(TaskRef::to_string)),
            ("Lane", self.lane.clone()),
            ("Review", self.review.clone()),
            ("Justify-New", self.justify_new.clone()),
        ];
        values.into_iter().filter_map(|(name, value)| Some(format!("{name}: {}", value?))).collect()
    }

    fn from_lines<'a>(lines: impl Iterator<Item = &'a str>) -> Result<Self, JobError> {
        let mut job = Self::default();
        let mut lines = lines.peekable();
        while let Some(line) = lines.next() {
            let Some((name, value)) = labelled(line) else { continue };
            let word = value
                .split_whitespace()
                .next()
                .map(|word| unquote(word.trim_end_matches(['.', ',', ':'])));
            let only_word =
                word.filter(|_| !value.contains(char::is_whitespace)).map(str::to_owned);
            match name.to_ascii_lowercase().as_str() {
                "scope" if value.is_empty() => {
                    while lines.next_if(|line| line.trim().is_empty()).is_some() {}
                    let is_item = |line: &&str| bullet(line).is_some() && !is_job_line(line);
                    let items = std::iter::from_fn(|| lines.next_if(is_item).and_then(bullet));
                    set(&mut job.scope, "Scope", entries(&items.collect::<Vec<_>>().join(","))?)?;
                }
                "scope" => set(&mut job.scope, "Scope", entries(value)?)?,
                "task" => set(&mut job.task, "Task", word.and_then(|word| word.parse().ok()))?,
                "lane" => set(&mut job.lane, "Lane", only_word)?,
                "review" => set(&mut job.review, "Review", only_word)?,
                "justify-new" if !value.is_empty() => job.justify_new = Some(value.to_owned()),
                _ => {}
            }
        }
        Ok(job)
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

/// The text of a list item.
fn bullet(line: &str) -> Option<&str> {
    let (marker, text) = line.trim().split_once([' ', '\t'])?;
    let is_number = |digits: &str| digits.parse::<u16>().is_ok();
    let is_marker = matches!(marker, "-" | "*" | "+" | "•")
        || marker.strip_suffix(['.', ')']).is_some_and(is_number);
    is_marker.then(|| text.trim_start())
}

fn is_job_line(line: &str) -> bool {
    const NAMES: [&str; 5] = ["scope", "task", "lane", "review", "justify-new"];
    labelled(line).is_some_and(|(name, _)| NAMES.iter().any(|own| own.eq_ignore_ascii_case(name)))
}

/// Splits `Name: value`, `- **Name:** value`, `## Name: value` and the like.
fn labelled(line: &str) -> Option<(&str, &str)> {
    let line = bullet(line).unwrap_or(line).trim_start_matches(['\u{feff}', '#']).trim();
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

const QUOTES: [char; 3] = ['`', '"', '\''];

fn unquote(text: &str) -> &str {
    QUOTES.iter().find_map(|quote| text.strip_prefix(*quote)?.strip_suffix(*quote)).unwrap_or(text)
}

/// The entries of a `Scope:` line, or none if it is prose.
fn entries(value: &str) -> Result<Option<Vec<String>>, JobError> {
    // Bold marks round the whole list. A glob starts with `**` only before a slash.
    let bold = value.strip_prefix("**").filter(|rest| !rest.starts_with(['/', ',', '.']));
    let value = bold.and_then(|rest| rest.strip_suffix("**")).unwrap_or(value);
    let value = value
        .strip_suffix('.')
        .filter(|rest| !rest.is_empty() && !rest.ends_with(['.', '/', ' ']))
        .unwrap_or(value);
    if value.eq_ignore_ascii_case("none") {
        return Ok(Some(Vec::new()));
    }
    let items = split_list(value);
    let is_wordy = |item: &&str| item.split_whitespace().nth(2).is_some();
    let has_path = value.contains('`') || value.split_whitespace().any(is_path_like);
    if items.is_empty() || (!has_path && items.iter().any(is_wordy)) {
        return Ok(None);
    }
    let entry = |(at, item): (usize, &str)| {
        let item = item.strip_prefix("and ").filter(|_| at > 0).map_or(item, str::trim);
        let bare = unquote(item);
        if bare.contains('`') || (bare == item && may_be_several(item)) {
            Err(JobError::Ambiguous(item.chars().take(200).collect()))
        } else {
            Ok(bare.to_owned())
        }
    };
    items.into_iter().enumerate().map(entry).collect::<Result<_, _>>().map(Some)
}

fn has_extension(word: &str) -> bool {
    std::path::Path::new(word).extension().is_some_and(|extension| !extension.is_empty())
}

fn is_path_like(word: &str) -> bool {
    word.contains(['/', '*']) || has_extension(word.trim_end_matches([',', ';', ')', '.']))
}

/// Whether an unquoted item may be several paths, or one with a remark, and not one path with
/// spaces.
fn may_be_several(item: &str) -> bool {
    const ASIDES: [&str; 12] =
        ["and", "&", "or", "plus", "only", "except", "excluding", "in", "under", "-", "–", "—"];
    let mut words = item.split_whitespace();
    let (last, mut earlier) = (words.next_back().unwrap_or_default(), words.peekable());
    let is_aside = |word: &str| ASIDES.iter().any(|aside| word.eq_ignore_ascii_case(aside));
    let ends_a_path = |word: &str| word.ends_with(['/', '*', '.', ':']) || has_extension(word);
    earlier.peek().is_some()
        && (is_aside(last)
            || last.ends_with(')')
            || earlier.any(|word| is_aside(word) || ends_a_path(word)))
}

/// Splits at commas and semicolons outside braces and quotes, and after a closing quote.
fn split_list(value: &str) -> Vec<&str> {
    let (mut items, mut start, mut depth, mut quote) = (Vec::new(), 0, 0_usize, None);
    for (at, found) in value.char_indices() {
        match (quote, found) {
            (Some(open), _) if open == found => {
                quote = None;
                if value[at + 1..].trim_start().starts_with(found) {
                    items.push(&value[start..=at]);
                    start = at + 1;
                }
            }
            (Some(_), _) => {}
            (None, _) if QUOTES.contains(&found) && value[start..at].trim_end().is_empty() => {
                quote = Some(found)
            }
            (None, '{') => depth += 1,
            (None, '}') => depth = depth.saturating_sub(1),
            (None, ',' | ';') if depth == 0 => {
                items.push(&value[start..at]);
                start = at + 1;
            }
            (None, _) => {}
        }
    }
    items.push(&value[start..]);
    items.into_iter().map(str::trim).filter(|item| !item.is_empty()).collect()
}
