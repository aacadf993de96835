//! Each agent's uncommitted changes.

use maud::{Markup, html};
use shepherd_engine::record::{AgentWork, FileChange};

use super::Tone;
use crate::report::Report;

/// A longer diff is cut, to keep the page quick to open.
const MOST_LINES: usize = 400;
const LONGEST_LINE: usize = 500;
/// An agent with more files than this has their diffs folded.
const MOST_OPEN: usize = 5;

pub(super) fn section(report: &Report) -> Markup {
    html! {
        @if !report.work.is_empty() {
            section #changes {
                h2 { "Uncommitted changes" }
                @for AgentWork { agent, description, files } in &report.work {
                    article.card.changes {
                        h4 { (agent) " " span.faint.prose { (description) } }
                        @for change in files { (file(agent, change, files.len() <= MOST_OPEN)) }
                    }
                }
            }
        }
    }
}

fn file(agent: &str, change: &FileChange, is_open: bool) -> Markup {
    let withheld = match change {
        FileChange { protected: true, .. } => Some("It is protected, so its content is not shown."),
        FileChange { kept: false, .. } => Some("It is over 20 MiB, and its content is not kept."),
        FileChange { binary: true, .. } => Some("It is a binary file."),
        FileChange { added: 0, removed: 0, .. } => Some("No line differs."),
        _ => None,
    };
    html! {
        details open[is_open] {
            summary {
                code { (change.path.to_string_lossy()) } " " (Tone::Plain.badge(change.action)) " "
                span.good { "+" (change.added) } " " span.bad { "−" (change.removed) }
                @if change.uncertain { " " (Tone::Warn.badge("uncertain")) }
            }
            @match withheld {
                Some(why) => p.faint { (why) },
                None => (diff(agent, &change.hunks())),
            }
        }
    }
}

fn diff(agent: &str, hunks: &str) -> Markup {
    let class = |line: &str| match line.as_bytes() {
        [b'+', ..] => "good",
        [b'-', ..] => "bad",
        [b'@' | b'\\', ..] => "faint",
        _ => "context",
    };
    html! {
        pre.diff {
            @for line in hunks.lines().take(MOST_LINES) {
                span class=(class(line)) {
                    (&line[..line.floor_char_boundary(LONGEST_LINE)])
                    @if line.len() > LONGEST_LINE { "…" }
                }
            }
        }
        @if hunks.lines().nth(MOST_LINES).is_some() {
            p.faint { code { "shepherd diff " (agent) } " has the rest." }
        }
    }
}
