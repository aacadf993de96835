//! Who worked when, by lane, with a mark for each refusal and held change.

use std::collections::HashMap;

use maud::{Markup, html};
use shepherd_engine::runs::Overview;
use shepherd_policy::{DispatchId, Role};
use shepherd_project::ledger::{Decision, Timestamp};

use super::run::{lane_badge, verdict_tone};
use crate::report::axis::Axis;
use crate::report::facts::Agent;
use crate::report::{Report, clock};

/// An entry of the log, and its row further down the page.
struct Mark<'a> {
    entry: &'a Decision,
    class: &'static str,
    number: usize,
}

struct Timeline<'a> {
    run: Option<&'a Overview>,
    axis: Axis,
    marks: HashMap<Option<DispatchId>, Vec<Mark<'a>>>,
}

/// The timeline of a run, or of all that happened outside any. None if nothing did.
pub(super) fn of(report: &Report, run: Option<&Overview>) -> Option<Markup> {
    let name = run.map(|run| run.name.as_str());
    let agents: Vec<_> = report.agents.values().filter(|it| report.run_of(it) == name).collect();
    if agents.is_empty() {
        return None;
    }
    let refused = report.refusals.iter().enumerate().map(|(at, entry)| (at, entry, "refused"));
    let held = report.changes.iter().enumerate().map(|(at, change)| (at, &change.entry, "held"));
    let mut busy: Vec<_> = agents.iter().map(|it| (it.dispatch.created, it.until)).collect();
    let mut marks = HashMap::<_, Vec<_>>::new();
    for (number, entry, class) in refused.chain(held).filter(|it| report.run_around(it.1) == name) {
        busy.push((entry.at, entry.at));
        let by = entry.actor.dispatch.filter(|id| report.agents.contains_key(id));
        marks.entry(by).or_default().push(Mark { entry, class, number });
    }
    let ends = run.into_iter().flat_map(|run| [Some(run.opened), run.ended]).flatten();
    busy.extend(ends.map(|at| (at, at)));
    let timeline = Timeline { run, axis: Axis::new(busy), marks };

    let planned = run.iter().flat_map(|run| &run.lanes).map(|lane| &lane.name);
    let mut lanes = vec![None];
    for lane in planned.chain(agents.iter().filter_map(|it| it.dispatch.grant.lane.as_ref())) {
        lanes.extend(Some(Some(lane)).filter(|lane| !lanes.contains(lane)));
    }
    Some(html! {
        div.heading {
            h3 { "Timeline" }
            p.legend {
                span { i.swatch.lead {} "leads" }
                span { i.swatch.write {} "writes" }
                span { i.swatch.review {} "reviews" }
                span { i.swatch.other {} "other" }
                span { i.mark.refused {} "refused" }
                span { i.mark.held {} "held" }
            }
        }
        div.card.scrolls { div.timeline {
            (timeline.scale())
            @for lane in lanes {
                div.lane {
                    (timeline.lane_heading(lane))
                    @if lane.is_none() { (timeline.main_row(report.made)) }
                    @for agent in agents.iter().filter(|it| it.dispatch.grant.lane.as_ref() == lane) {
                        (timeline.row(agent))
                    }
                }
            }
        } }
    })
}

fn class_of(role: Option<Role>) -> &'static str {
    match role {
        Some(Role::Conductor) => "lead",
        Some(Role::Coder | Role::Worker | Role::Engineer) => "write",
        Some(Role::Auditor | Role::Critic) => "review",
        _ => "other",
    }
}

/// A dispatch's job in a few words.
fn job(agent: &Agent) -> String {
    let grant = &agent.dispatch.grant;
    match (&grant.review, &grant.task, &grant.scope) {
        (Some(subject), ..) => format!("review of {subject}"),
        (_, Some(task), _) if grant.run.is_some() => format!("task {}", task.id),
        (_, Some(task), _) => task.to_string(),
        _ if grant.role.is_none() => agent.dispatch.agent_type.clone(),
        _ if grant.role == Some(Role::Engineer) && grant.run.is_some() => "plan".to_owned(),
        (.., Some(scope)) if !scope.is_empty() => scope.to_string(),
        _ => String::new(),
    }
}

impl Timeline<'_> {
    fn place(&self, from: Timestamp, to: Timestamp) -> String {
        let (left, right) = (self.axis.share(from) * 100.0, self.axis.share(to) * 100.0);
        format!("left:{left:.2}%;width:{:.2}%", (right - left).max(0.0))
    }

    fn scale(&self) -> Markup {
        let [first, last] = [0.0, 1.0].map(|share| self.axis.moment(share));
        let is_one_day = clock::format(first, "%F") == clock::format(last, "%F");
        let format = if is_one_day { "%H:%M:%S" } else { "%-d %b %H:%M" };
        html! {
            div.row.scale {
                span {}
                div.track {
                    @for quarter in 0..=4 {
                        span style={ "left:" (quarter * 25) "%" } {
                            (clock::format(self.axis.moment(f64::from(quarter) / 4.0), format))
                        }
                    }
                }
            }
            div.grid {
                @for (from, to) in self.axis.pauses() {
                    i.pause style=(self.place(from, to))
                        title={ "A pause of " (clock::length(to.0 - from.0)) } {}
                }
            }
        }
    }

    fn lane_heading(&self, name: Option<&String>) -> Markup {
        let lane = self.run.and_then(|run| run.lanes.iter().find(|it| Some(&it.name) == name));
        html! {
            @if let Some(name) = name {
                h4 {
                    span.faint { "Lane " } (name) " "
                    @if let Some(lane) = lane { (lane_badge(lane.state)) }
                }
            }
        }
    }

    fn main_row(&self, now: Timestamp) -> Markup {
        html! {
            @if self.run.is_some() || self.marks.contains_key(&None) {
                div.row {
                    span.label { b { "main" } }
                    div.track {
                        @if let Some(run) = self.run {
                            i.bar.lead.live[run.ended.is_none()]
                                style=(self.place(run.opened, run.ended.unwrap_or(now))) {}
                        }
                        (self.marks_of(None))
                    }
                }
            }
        }
    }

    fn row(&self, agent: &Agent) -> Markup {
        let (dispatch, job) = (&agent.dispatch, job(agent));
        let (name, length) = (dispatch.actor(), clock::length(agent.until.0 - dispatch.created.0));
        let mut reviews = self.run.iter().flat_map(|run| &run.reviews);
        let verdict = reviews.rfind(|it| it.by.dispatch == Some(dispatch.id)).map(|it| it.verdict);
        let scope = dispatch.grant.scope.clone().map(|scope| format!("\nMay write: {scope}"));
        let about = format!(
            "{name} on {}, {}\n{}, for {length}{}",
            dispatch.session.harness,
            agent.standing(),
            clock::moment(dispatch.created),
            scope.unwrap_or_default()
        );
        html! {
            div.row.agent {
                span.label title=(job) { b { (name.to_string()) } " " span.faint { (job) } }
                div.track {
                    i class={ "bar " (class_of(dispatch.grant.role)) (if agent.is_live { " live" } else { "" }) }
                        style=(self.place(dispatch.created, agent.until))
                        role="img" title=(about) {}
                    (self.marks_of(Some(dispatch.id)))
                }
                span.end {
                    @match (verdict, agent.standing()) {
                        (Some(verdict), _) => (verdict_tone(verdict).badge(verdict)),
                        (None, "stopped") => (length),
                        (None, standing) => (standing),
                    }
                }
            }
        }
    }

    fn marks_of(&self, id: Option<DispatchId>) -> Markup {
        html! {
            @for Mark { entry, class, number } in self.marks.get(&id).into_iter().flatten() {
                a class={ "mark " (class) } href={ "#" (class) "-" (number) }
                    style=(format!("left:{:.2}%", self.axis.share(entry.at) * 100.0))
                    title={ (entry.outcome.to_string()) ": " (entry.subject) } {}
            }
        }
    }
}
