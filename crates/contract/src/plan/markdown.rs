//! Indents, code fences and comments, as every reader sees them.

use itertools::Itertools;

use super::Field;
use crate::text::{after_bullet, labelled};

/// Each line of `text`, without its ending, and the offset at which it starts.
pub(super) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let body = text.trim_start_matches('\u{feff}');
    body.split_inclusive('\n').scan(text.len() - body.len(), |next, line| {
        Some((std::mem::replace(next, *next + line.len()), line.trim_end()))
    })
}

/// A code fence that is open.
pub(super) struct Fence {
    pub line: usize,
    marker: String,
    /// How many fences are open inside it, if they are counted.
    inner: Option<usize>,
    /// The block's lines, kept only under `Run`.
    pub script: Option<Vec<String>>,
}

impl Fence {
    /// The fence that `text` opens. With `nests`, a block of Markdown may hold fences as long as its
    /// own. CommonMark allows none, but models write them.
    pub(super) fn open(text: &str, line: usize, nests: bool) -> Option<Self> {
        let (marker, info) = fence_marker(after_bullet(text).unwrap_or(text))?;
        let is_markdown = ["markdown", "md"].iter().any(|name| info.eq_ignore_ascii_case(name));
        Some(Self {
            line,
            marker: marker.into(),
            inner: (nests && is_markdown).then_some(0),
            script: None,
        })
    }

    /// Takes the next line, and says whether it closes the fence.
    pub(super) fn closes_at(&mut self, line: &str) -> bool {
        let text = line.trim_start();
        let is_bare = text.trim_matches(['`', '~']).is_empty();
        match (text.starts_with(&self.marker), &mut self.inner) {
            (true, None | Some(0)) if is_bare => return true,
            (true, Some(inner)) if is_bare => *inner -= 1,
            (true, Some(inner)) if fence_marker(text).is_some() => *inner += 1,
            _ => {}
        }
        if let Some(script) = &mut self.script {
            script.push(line.to_owned());
        }
        false
    }
}

/// The marker with which `text` opens a fence, and the word after it.
fn fence_marker(text: &str) -> Option<(&str, &str)> {
    let mark = text.chars().next().filter(|c| matches!(c, '`' | '~'))?;
    let info = text.trim_start_matches(mark);
    let marker = &text[..text.len() - info.len()];
    (marker.len() >= 3 && !info.contains('`')).then(|| (marker, info.trim()))
}

pub(super) fn indent_of(line: &str) -> usize {
    line.chars().take_while(|c| c.is_whitespace()).fold(0, widened)
}

fn widened(width: usize, space: char) -> usize {
    if space == '\t' { width / 4 * 4 + 4 } else { width + 1 }
}

/// Where the first comment in `line` opens, outside code spans and, in a command, outside quotes.
pub(super) fn comment_start(line: &str, is_command: bool) -> Option<usize> {
    let mut rest = line;
    loop {
        rest = &rest[rest.find(['<', '`', '\'', '"', '\\'])?..];
        let (mark, after) = rest.split_at(1);
        rest = match mark {
            "<" if after.starts_with("!--") => return Some(line.len() - rest.len()),
            "`" => {
                let code = rest.trim_start_matches('`');
                code.split_once(&rest[..rest.len() - code.len()])?.1
            }
            "\\" => after.strip_prefix(['<', '`', '\'', '"', '\\']).unwrap_or(after),
            "'" if is_command => after.split_once('\'').map_or(after, |(_, rest)| rest),
            "\"" if is_command => {
                let mut escaped = false;
                let closes = |c| {
                    let was_escaped = escaped;
                    escaped = c == '\\' && !was_escaped;
                    c == '"' && !was_escaped
                };
                after.split_once(closes).map_or(after, |(_, rest)| rest)
            }
            _ => after,
        };
    }
}

/// A fenced block's lines, less the indent of the first.
pub(super) fn dedented(lines: &[String]) -> String {
    let margin = lines.iter().find(|line| !line.is_empty()).map_or(0, |line| indent_of(line));
    let mut inner = lines.iter().map(|line| {
        let mut width = 0;
        line.trim_start_matches(|c: char| {
            let is_margin = c.is_whitespace() && width < margin;
            width = widened(width, c);
            is_margin
        })
    });
    inner.join("\n").trim().to_owned()
}

pub(super) fn known_field(text: &str) -> Option<(Field, &str)> {
    let (name, value) = labelled(text)?;
    Some((Field::named(name)?, value))
}
