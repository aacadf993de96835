//! The agents that `run drive` started: what each took, and its transcript.

use std::time::Duration;

use maud::{Markup, html};
use shepherd_engine::drive::Transcript;
use shepherd_engine::runs::Overview;
use shepherd_hosts::headless::Told;
use shepherd_project::ledger::Ending;

use super::{Tone, output};
use crate::report::facts::Agent;
use crate::report::{Report, clock, spending};

pub(super) fn of_run(report: &Report, run: &Overview) -> Option<Markup> {
    let own = report.agents.values().filter(|agent| report.run_of(agent) == Some(&run.name));
    let driven: Vec<_> =
        own.filter_map(|agent| Some((agent, agent.transcript.as_ref()?))).collect();
    let usage = spending::sum(driven.iter().map(|(_, transcript)| transcript.usage));
    let time = driven.iter().map(|(agent, _)| length(agent)).sum::<i64>();
    let time = Duration::from_micros(time.try_into().unwrap_or_default());
    (!driven.is_empty()).then(|| {
        html! {
            h3 { "Driven agents" }
            p.faint {
                (spending::whole(driven.len(), time, usage))
                ". Tokens and costs are as the hosts report them, and not every host does."
            }
            div.card.driven { @for (agent, transcript) in driven { (row(agent, transcript)) } }
        }
    })
}

fn length(agent: &Agent) -> i64 {
    agent.until.0 - agent.dispatch.created.0
}

fn row(agent: &Agent, transcript: &Transcript) -> Markup {
    let (dispatch, usage) = (&agent.dispatch, transcript.usage);
    let grant = &dispatch.grant;
    let subject = grant.review.as_ref().map(|review| review.in_words());
    let subject = subject.or(grant.task.as_ref().map(|task| format!("task {}", task.id)));
    let subject = subject.or(grant.lane.as_ref().map(|lane| format!("lane {lane}")));
    let badge = match dispatch.driven.and_then(|driven| driven.ending) {
        None if agent.is_live => Tone::Busy.badge("at work"),
        None | Some(Ending::Interrupted) => Tone::Warn.badge(Ending::Interrupted),
        Some(Ending::Finished) => Tone::Good.badge(Ending::Finished),
        Some(failure) => Tone::Bad.badge(failure),
    };
    let [sent, written] = [usage.input_tokens, usage.output_tokens].map(spending::tokens);
    html! {
        details {
            summary {
                strong { (dispatch.actor().to_string()) }
                span { (subject.unwrap_or_default()) }
                span { (shepherd_hosts::host(dispatch.session.harness).title) }
                span { (clock::length(length(agent))) }
                span { @if usage.input_tokens > 0 { (sent) " in, " (written) " out" } }
                span { (usage.cost_usd.map(spending::dollars).unwrap_or_default()) }
                span { (badge) }
            }
            details { summary { "Its prompt" } (output(&transcript.prompt)) }
            @for told in &transcript.entries { (entry(told)) }
            @if let Some(errors) = &transcript.errors {
                details { summary { "Its host's standard error" } (output(errors)) }
            }
            p.faint {
                @if transcript.left_out > 0 { (transcript.left_out) " more entries are left out. " }
                "The whole output is in " code { (transcript.file.display().to_string()) } "."
            }
        }
    }
}

fn entry(told: &Told) -> Markup {
    match told {
        Told::Said(text) => html! { p.prose { (text) } },
        Told::Called { tool, input } => {
            html! { p.prose { strong { (tool) } " " code { (input) } } }
        }
        Told::Returned(text) if !text.trim().is_empty() => output(text),
        Told::Failed { message, .. } => {
            html! { p.prose { (Tone::Bad.badge("error")) " " (message) } }
        }
        Told::Returned(_) | Told::Used(_) => Markup::default(),
    }
}
