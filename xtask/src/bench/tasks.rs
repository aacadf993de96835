//! Large plans, and what a started task costs the hook.

use anyhow::Result;
use shepherd_testkit::Sandbox;

use super::Bench;
use super::measure::{Case, medians};
use super::report::{Table, Target};
use super::session::Session;

/// A change whose tasks are all ticked but the last, which touches `src/**`.
fn plan(bench: &Bench, tasks: usize) -> Sandbox {
    let task = |number: usize| {
        let (tick, touch) =
            if number == tasks { (' ', "src".to_owned()) } else { ('x', format!("part{number}")) };
        format!(
            "- [{tick}] 1.{number} Build part {number}\n  - Touch: {touch}/**\n  \
             - Run: cargo test part{number}\n"
        )
    };
    let sandbox = bench.sandbox();
    sandbox.write("openspec/changes/big/tasks.md", (1..=tasks).map(task).collect::<String>());
    sandbox
}

fn context(session: &Session) -> Case<'_> {
    Case::new(|| Ok(session.sandbox.shepherd(&["context", "--json"]).into_command()))
        .printing("task-start")
}

pub(super) fn plans(bench: &Bench) -> Result<Table> {
    let tasks = bench.scale(1000);
    let [scoped, tasked, huge] = [tasks, tasks, tasks * 10].map(|n| Session::start(plan(bench, n)));
    let mut table = Table::new("Tasks (medians)");

    let times = medians(&scoped.sandbox, bench.scale(50), &[context(&scoped), context(&huge)])?;
    table.figure(&format!("`context`, {tasks} tasks"), times[0], "ms", Target::AtMost(50.0));
    let name = format!("`context`, {} tasks against {tasks}", tasks * 10);
    table.compare(&name, times[1], times[0], Target::Times(10.0));

    let jobs = [(&scoped, "Scope: src/**".to_owned()), (&tasked, format!("Task: big#1.{tasks}"))];
    let cases = jobs.map(|(session, job)| {
        session.hook_case(&session.write(&session.coder(&job), "src/notes.txt")).printing("")
    });
    let times = medians(&scoped.sandbox, bench.scale(1000), &cases)?;
    let name = "Coder's Write, with a task started against none";
    table.compare(name, times[1], times[0], Target::Times(1.05));
    Ok(table)
}
