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

/// Each other format, with the file that holds it and one task, whose number stands for `#N`.
const FORMATS: [(&str, &str, &str); 4] = [
    ("Spec Kit", "specs/big/tasks.md", "- [ ] T#N [P] [US1] Build part #N in src/part#N.rs\n"),
    (
        "Kiro",
        ".kiro/specs/big/tasks.md",
        "- [ ] 1.#N Build part #N\n  - Add it\n  - _Requirements: 1.1_\n",
    ),
    (
        "superpowers",
        "docs/plans/big.md",
        "### Task #N: Build part #N\n\n**Files:**\n- Create: `src/part#N.rs`\n\n\
         - [ ] **Step 1: Verify**\n\nRun: `cargo test part#N`\nExpected: PASS\n\n",
    ),
    ("a checklist", "TODO.md", "- [ ] Build part #N\n"),
];

/// `task show` reads the whole plan and prints one task, so its time is the reader's.
fn formats(bench: &Bench, table: &mut Table) -> Result<()> {
    let (sandbox, tasks) = (bench.sandbox(), bench.scale(10_000));
    sandbox.write(".shepherd/shepherd.toml", "[verify]\nrun = [\"cargo test\"]\n");
    for (name, file, task) in FORMATS {
        let text: String = (1..=tasks).map(|at| task.replace("#N", &at.to_string())).collect();
        sandbox.write(file, text);
        let show = || Ok(sandbox.shepherd(&["task", "show", "--plan", file]).into_command());
        let times =
            medians(&sandbox, bench.scale(50), &[Case::new(show).printing("Build part 1")])?;
        table.figure(
            &format!("Reading {tasks} tasks, {name}"),
            times[0],
            "ms",
            Target::AtMost(100.0),
        );
    }
    Ok(())
}

pub(super) fn plans(bench: &Bench) -> Result<Table> {
    let tasks = bench.scale(1000);
    let [scoped, tasked, huge] = [tasks, tasks, tasks * 10].map(|n| Session::start(plan(bench, n)));
    let mut table = Table::new("Tasks (medians)");

    let times = medians(&scoped.sandbox, bench.scale(50), &[context(&scoped), context(&huge)])?;
    table.figure(&format!("`context`, {tasks} tasks"), times[0], "ms", Target::AtMost(50.0));
    let name = format!("`context`, {} tasks against {tasks}", tasks * 10);
    table.compare(&name, times[1], times[0], Target::Times(10.0));

    formats(bench, &mut table)?;

    let jobs = [(&scoped, "Scope: src/**".to_owned()), (&tasked, format!("Task: big#1.{tasks}"))];
    let cases = jobs.map(|(session, job)| {
        session.hook_case(&session.write(&session.coder(&job), "src/notes.txt")).printing("")
    });
    let times = medians(&scoped.sandbox, bench.scale(1000), &cases)?;
    let name = "Coder's Write, with a task started against none";
    table.compare(name, times[1], times[0], Target::Times(1.05));
    Ok(table)
}
