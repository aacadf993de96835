//! Each task, with the checks that Shepherd ran and those that rest on an agent's word.

use maud::{Markup, html};
use shepherd_contract::Run;
use shepherd_contract::challenge::{Challenge, Strength};
use shepherd_engine::runs::{Overview, TaskState};
use shepherd_project::ledger::{AttemptState, CheckRun, Checked};

use super::run::lane_badge;
use super::{Tone, output, time};
use crate::report::facts::Evidence;
use crate::report::{Report, clock};

pub(super) fn of_run(report: &Report, run: &Overview) -> Option<Markup> {
    let own = || report.tasks.iter().filter(|it| it.attempt.task.change == run.name);
    let is_planned = |id: &str| run.lanes.iter().flat_map(|lane| &lane.tasks).any(|it| it.id == id);
    let unplanned: Vec<_> = own().filter(|it| !is_planned(&it.attempt.task.id)).collect();
    (!run.lanes.is_empty() || !unplanned.is_empty()).then(|| {
        html! {
            h3 { "Tasks and evidence" }
            div.cards {
                @for lane in &run.lanes {
                    div.card {
                        h4 { span.faint { "Lane " } (lane.name) " " (lane_badge(lane.state)) }
                        @for it in &lane.tasks {
                            @let attempts: Vec<_> =
                                own().filter(|own| own.attempt.task.id == it.id).collect();
                            (task(&it.id, &it.title, state_badge(it.state), &attempts))
                        }
                        @if let Some(checked) = &lane.checked { (lane_checks(checked)) }
                    }
                }
                (by_change(unplanned))
            }
        }
    })
}

pub(super) fn outside_runs(report: &Report) -> Option<Markup> {
    let in_run = |it: &Evidence| report.runs.iter().any(|run| run.name == it.attempt.task.change);
    let tasks: Vec<_> = report.tasks.iter().filter(|it| !in_run(it)).collect();
    (!tasks.is_empty())
        .then(|| html! { h3 { "Tasks and evidence" } div.cards { (by_change(tasks)) } })
}

fn by_change(mut all: Vec<&Evidence>) -> Markup {
    all.sort_by_cached_key(|it| {
        let task = &it.attempt.task;
        let numbers: Vec<_> = task.id.split('.').map(|part| part.parse::<u64>().ok()).collect();
        (task.change.clone(), numbers, task.id.clone())
    });
    html! {
        @for change in all.chunk_by(|a, b| a.attempt.task.change == b.attempt.task.change) {
            div.card {
                h4 { span.faint { "Change " } (change[0].attempt.task.change) }
                @for attempts in change.chunk_by(|a, b| a.attempt.task == b.attempt.task) {
                    @let last = &attempts[attempts.len() - 1].attempt;
                    (task(&last.task.id, &last.title, stage_badge(last.state), attempts))
                }
            }
        }
    }
}

fn state_badge(state: TaskState) -> Markup {
    let tone = match state {
        TaskState::Open => Tone::Plain,
        TaskState::Writing | TaskState::Reviewing => Tone::Busy,
        TaskState::Redo => Tone::Warn,
        TaskState::Complete | TaskState::Landed => Tone::Good,
    };
    tone.badge(state)
}

fn strength_badge(strength: Strength) -> Markup {
    let tone = match strength {
        Strength::Proved | Strength::Exercised => Tone::Good,
        Strength::Unchallenged => Tone::Plain,
        Strength::ChangedTests | Strength::Blind => Tone::Warn,
        Strength::Weakened => Tone::Bad,
    };
    tone.badge(strength)
}

fn stage_badge(state: AttemptState) -> Markup {
    let tone = match state {
        AttemptState::Active => Tone::Busy,
        AttemptState::Completed => Tone::Good,
        AttemptState::Abandoned => Tone::Plain,
    };
    tone.badge(state)
}

/// `attempts` are oldest first.
fn task(id: &str, title: &str, state: Markup, attempts: &[&Evidence]) -> Markup {
    html! {
        article.task {
            header { h5 { span.faint { (id) } " " span.title { (title) } } (state) }
            @if let Some((last, earlier)) = attempts.split_last() {
                (evidence(last))
                @for it in earlier.iter().rev() {
                    details {
                        summary {
                            "Attempt of " (time(it.attempt.started)) ", " (it.attempt.state.to_string())
                        }
                        (evidence(it))
                    }
                }
            } @else {
                p.faint { "Shepherd has no record of work on it." }
            }
        }
    }
}

fn evidence(Evidence { attempt, capsule, runs, challenge }: &Evidence) -> Markup {
    let current = || runs.iter().filter(|run| run.fingerprint == attempt.fingerprint);
    html! {
        p.faint { "Touch " code { (attempt.scope.to_string()) } }
        @if let Some(capsule) = capsule {
            ul.checks {
                @for Run { label, command } in &capsule.run {
                    @let own = current().filter(|run| run.label == *label && run.command == *command);
                    @let last = own.clone().rfind(|run| !run.red);
                    li {
                        (last.map_or_else(|| Tone::Plain.badge("not run"), result))
                        div {
                            @if let Some(label) = label { b { (label) } " " }
                            code { (command) }
                            @if let Some(run) = last { " " (took(run)) }
                            @if own.clone().any(CheckRun::is_red) {
                                span.faint { " · failed first" }
                            }
                            @if let Some(run) = last.filter(|run| !run.passed()) { (printed(run)) }
                        }
                    }
                }
                @if let Some(Challenge { strength, reason, .. }) = challenge {
                    li { (strength_badge(*strength)) div { (reason) } }
                }
                @for check in capsule.self_reported() {
                    li {
                        (Tone::Warn.badge("self-reported")) div { b { (check.label) } " " (check.check) }
                    }
                }
                @if capsule.run.is_empty() && capsule.verification.commands.is_empty() {
                    li {
                        (Tone::Warn.badge("self-reported")) div { "The task has no " code { "Run:" } }
                    }
                }
            }
        }
        @if !runs.is_empty() {
            details {
                summary {
                    "Output of " (runs.len()) (if runs.len() == 1 { " run" } else { " runs" })
                }
                ul.checks {
                    @for run in runs.iter().rev() {
                        li {
                            (result(run))
                            div {
                                code { (run.command) } " " (took(run))
                                p.faint {
                                    (time(run.at)) " for " (run.actor.to_string())
                                    @if run.fingerprint != attempt.fingerprint {
                                        ", under an earlier contract"
                                    }
                                }
                                (printed(run))
                            }
                        }
                    }
                }
            }
        }
    }
}

fn result(run: &CheckRun) -> Markup {
    match run.exit_status {
        None => Tone::Bad.badge("timed out"),
        Some(_) if run.is_red() => Tone::Plain.badge("red"),
        Some(0) if run.red => Tone::Warn.badge("not red"),
        Some(0) => Tone::Good.badge("passed"),
        Some(status) => Tone::Bad.badge(format!("exit {status}")),
    }
}

fn took(run: &CheckRun) -> Markup {
    let micros = i64::try_from(run.duration_ms).unwrap_or_default().saturating_mul(1000);
    html! { span.faint.nowrap { (clock::length(micros)) } }
}

fn printed(run: &CheckRun) -> Markup {
    html! { @if !run.output.trim().is_empty() { (output(&run.output)) } }
}

fn lane_checks(checked: &Checked) -> Markup {
    let commit = checked.commit.get(..8).unwrap_or(&checked.commit);
    let (total, failed) = (checked.results.len(), checked.failures().count());
    html! {
        footer {
            p.faint {
                (total - failed) " of " (total) " checks passed on commit " code { (commit) }
            }
            ul.checks {
                @for failure in checked.failures() {
                    li {
                        (Tone::Bad.badge("failed"))
                        div { code { (failure.command) } (output(&failure.output)) }
                    }
                }
            }
        }
    }
}
