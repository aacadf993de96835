//! One run: its state, timeline, tasks and reviews.

use maud::{Markup, html};
use shepherd_engine::runs::{LaneState, Overview};
use shepherd_project::ledger::{Review, ReviewVerdict, RunState};

use super::{Tone, driven, tasks, time, timeline};
use crate::report::{Report, clock};

const STATES: [RunState; 5] = [
    RunState::Planted,
    RunState::Planned,
    RunState::Executing,
    RunState::Closing,
    RunState::Closed,
];

pub(super) fn section(report: &Report, run: &Overview) -> Markup {
    let length = clock::length(run.ended.unwrap_or(report.made).0 - run.opened.0);
    html! {
        section.run {
            header {
                div {
                    h2 { span.faint { "Run " } (run.name) }
                    p.faint {
                        "Onto " code { (run.target) } " · opened " (time(run.opened)) " · "
                        @if run.ended.is_some() { "took " (length) } @else { (length) " so far" }
                    }
                }
                (states(run.state))
            }
            @for part in [timeline::of(report, Some(run)), tasks::of_run(report, run), driven::of_run(report, run)] {
                (part.unwrap_or_default())
            }
            @if !run.reviews.is_empty() {
                h3 { "Reviews" }
                table.card.reviews {
                    thead { tr { th { "When" } th { "Reviewer" } th { "Of" } th { "Verdict" } } }
                    tbody { @for it in &run.reviews { (review(it)) } }
                }
            }
        }
    }
}

fn states(state: RunState) -> Markup {
    let Some(reached) = STATES.iter().position(|it| *it == state) else {
        return Tone::Warn.badge(state);
    };
    html! {
        ol.states {
            @for (at, it) in STATES.iter().enumerate() {
                li.past[at < reached] aria-current=[(at == reached).then_some("step")] {
                    (it.to_string())
                }
            }
        }
    }
}

pub(super) fn lane_badge(state: LaneState) -> Markup {
    let tone = match state {
        LaneState::Planned => Tone::Plain,
        LaneState::Open => Tone::Busy,
        LaneState::Conflict => Tone::Bad,
        LaneState::Landed => Tone::Good,
    };
    tone.badge(state)
}

pub(super) fn verdict_tone(verdict: ReviewVerdict) -> Tone {
    match verdict {
        ReviewVerdict::Pass => Tone::Good,
        ReviewVerdict::Redo => Tone::Warn,
        ReviewVerdict::Waived => Tone::Plain,
    }
}

fn review(review: &Review) -> Markup {
    html! {
        tr {
            td { (time(review.at)) }
            td.who { (review.by.to_string()) }
            td.who { (review.subject) }
            td.wide {
                (verdict_tone(review.verdict).badge(review.verdict))
                @if review.revokes { " " (Tone::Bad.badge("writer revoked")) }
                @if let Some(findings) = &review.findings { " " span.prose { (findings) } }
            }
        }
    }
}
