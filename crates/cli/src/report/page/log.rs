//! Every refusal and every held change.

use maud::{Markup, html};
use shepherd_project::ledger::{Decision, Outcome};

use super::{Tone, time};
use crate::report::Report;
use crate::report::facts::KeptChange;

pub(super) fn refusals(report: &Report) -> Markup {
    let rows = report.refusals.iter().enumerate().map(|(number, entry)| {
        let badge = match entry.outcome {
            Outcome::Asked => Tone::Warn.badge("user asked"),
            Outcome::Observed => Tone::Warn.badge("only observed"),
            Outcome::Fault => Tone::Bad.badge("Shepherd's fault"),
            _ => Tone::Bad.badge(format!("{} refused", entry.action)),
        };
        row(report, &format!("refused-{number}"), entry, &badge, &html! {})
    });
    html! { section #refusals { h2 { "Refusals" } (table(rows, "Nothing was refused.")) } }
}

pub(super) fn changes(report: &Report) -> Markup {
    let rows = report.changes.iter().enumerate().map(|(number, KeptChange { entry, waiting })| {
        let (badge, note) = match waiting {
            Some((id, command)) => (
                Tone::Warn.badge("waiting"),
                html! {
                    p.faint { "From " code { (command) } }
                    p.faint { "See " code { "shepherd held show " (id) } }
                },
            ),
            None if entry.outcome == Outcome::Found => (
                Tone::Bad.badge("not held"),
                html! { p.faint { "An audit found it after it had reached the tree." } },
            ),
            None => (
                Tone::Plain.badge("was held"),
                html! { p.faint { "It has since been applied or dropped, or has expired." } },
            ),
        };
        row(report, &format!("held-{number}"), entry, &badge, &note)
    });
    html! { section #held { h2 { "Held changes" } (table(rows, "No change was held back.")) } }
}

fn table(rows: impl ExactSizeIterator<Item = Markup>, when_empty: &str) -> Markup {
    html! {
        @if rows.len() == 0 {
            p.empty { (when_empty) }
        } @else {
            table.card.log {
                thead { tr { th { "When" } th { "Who" } th { "What" } th { "Why" } } }
                tbody { @for row in rows { (row) } }
            }
        }
    }
}

fn row(report: &Report, id: &str, entry: &Decision, badge: &Markup, note: &Markup) -> Markup {
    let agent = entry.actor.dispatch.and_then(|id| report.agents.get(&id));
    let lane = agent.and_then(|agent| agent.dispatch.grant.lane.as_ref());
    html! {
        tr id=(id) {
            td { (time(entry.at)) }
            td.who {
                (entry.actor.to_string())
                @if let Some(lane) = lane { p.faint { "lane " (lane) } }
            }
            td.half { (badge) " " code.subject { (entry.subject) } (note) }
            td.half {
                span.prose { (entry.reason.as_deref().unwrap_or_default()) }
                p.faint {
                    @if let Some(code) = &entry.halt_code { (code) " · " }
                    (entry.rule.as_deref().unwrap_or_default())
                }
            }
        }
    }
}
