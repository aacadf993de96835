//! The page's frame, and the pieces that its sections share.

mod changes;
mod driven;
mod log;
mod run;
mod tasks;
mod timeline;

use std::fmt::Display;

use maud::{DOCTYPE, Markup, PreEscaped, html};
use shepherd_project::ledger::Timestamp;

use crate::report::{Report, Totals, clock};

/// Even markup that got through could run and load nothing.
const CONTENT_POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'";

/// What a colour says. A word always says it too.
#[derive(Clone, Copy, strum::Display)]
#[strum(serialize_all = "lowercase")]
enum Tone {
    Good,
    Bad,
    Warn,
    Busy,
    Plain,
}

impl Tone {
    fn badge(self, text: impl Display) -> Markup {
        html! { span class={ "badge " (self) } { (text) } }
    }
}

fn time(at: Timestamp) -> Markup {
    html! { time datetime=(clock::format(at, "%FT%T%:z")) { (clock::moment(at)) } }
}

/// A command's output, less its colours.
fn output(text: &str) -> Markup {
    html! { pre { (anstream::adapter::strip_str(text.trim_end()).to_string()) } }
}

fn tile(count: usize, [one, many]: [&str; 2], target: &str) -> Markup {
    html! {
        a.tile href=(target) {
            strong { (count) } " " span { (if count == 1 { one } else { many }) }
        }
    }
}

impl Report {
    pub(crate) fn to_html(&self) -> String {
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta http-equiv="Content-Security-Policy" content=(CONTENT_POLICY);
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { (self.repository) " · Shepherd report" }
                    style { (PreEscaped(include_str!("style.css"))) }
                }
                body {
                    (self.header())
                    main {
                        @for gap in &self.gaps { p.notice role="alert" { (gap) } }
                        div #work {
                            @for run in &self.runs { (run::section(self, run)) }
                            (self.outside_runs())
                        }
                        (changes::section(self))
                        (log::refusals(self))
                        (log::changes(self))
                    }
                }
            }
        };
        page.into_string()
    }

    fn header(&self) -> Markup {
        let Totals { agents, tasks, refusals, held, .. } = self.totals();
        html! {
            header.top {
                div {
                    p.eyebrow { "Shepherd report" }
                    h1 { (self.repository) }
                    p.faint { (clock::format(self.made, "%-d %B %Y, %H:%M %Z")) }
                }
                nav {
                    (tile(agents, ["agent", "agents"], "#work"))
                    (tile(tasks, ["task started", "tasks started"], "#work"))
                    (tile(refusals, ["refusal", "refusals"], "#refusals"))
                    (tile(held, ["held change", "held changes"], "#held"))
                }
            }
        }
    }

    fn outside_runs(&self) -> Markup {
        let parts = [timeline::of(self, None), tasks::outside_runs(self)];
        let is_empty = parts.iter().all(Option::is_none);
        html! {
            @if self.runs.is_empty() || !is_empty {
                section {
                    h2 { (if self.runs.is_empty() { "Work" } else { "Outside a run" }) }
                    @if is_empty {
                        p.empty { "No agent has been dispatched, and no task started." }
                    }
                    @for part in parts.into_iter().flatten() { (part) }
                }
            }
        }
    }
}
