//! The cost of one hook call, from process start to exit.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::json;
use shepherd_project::ledger::{Ledger, Timestamp};
use shepherd_testkit::{Sandbox, npm, which};

use super::Bench;
use super::measure::{Case, medians};
use super::report::{Table, Target};
use super::session::Session;

const RIVAL: &str = "cc-safety-net@2.4.5";

/// What a dispatch, a start or a stop may take, in milliseconds. Each commits a synced transaction.
const EVENT_MILLISECONDS: f64 = 15.0;

/// The name and target of each case, and the cases.
pub(super) type Kinds<'a> = (Vec<(&'static str, Target)>, Vec<Case<'a>>);

/// The calls before a tool, of which the first is a coder's write, and then the other events. The
/// two are timed apart, since an event waits for the disk and slows whatever runs next.
pub(super) fn kinds(session: &Session) -> [Kinds<'_>; 2] {
    let (main, coder) = (&session.main(), &session.coder("Scope: src/**"));
    let mcp = coder.payload("mcp__docs__search", json!({"query": "scope"}));
    let routed = "updatedInput";
    let task = "- [ ] 1.1 Write the manual\n  - Touch: manual/**\n  - Run: true\n";
    session.sandbox.write("openspec/changes/manual/tasks.md", task);
    let delegate = session.coder("Task: manual#1.1");
    // A refused edit is held and its session is told, which the other cases must not pay for.
    let stranger =
        shepherd_testkit::stand_in::Agent::main(&session.sandbox, "stranger").coder("other/**");
    let tool_calls = [
        ("Coder's Write, allowed", session.write(coder, "src/notes.txt"), ""),
        ("Coder's Write, refused", session.write(&stranger, "README.md"), "SCOPE OVERFLOW"),
        ("Coder's Write, on a task", session.write(&delegate, "manual/notes.txt"), ""),
        ("Coder's `git diff`", coder.running("git diff --stat | head"), routed),
        ("Coder's `cargo test`", coder.running("cargo test 2>&1 | tail"), routed),
        ("Coder's `git commit`", coder.running("git commit -m x"), "CODER-GIT-WRITE"),
        ("Coder's MCP call", mcp, ""),
        ("Coder's Read", coder.payload("Read", json!({"file_path": "README.md"})), ""),
        ("Main agent's Write", session.write(main, "README.md"), ""),
        ("Main agent's `cargo test`, beside another session", main.running("cargo test"), routed),
    ]
    .map(|(name, payload, reply)| {
        ((name, Target::Times(2.0)), session.hook_case(&payload).printing(reply))
    });

    // A stop leaves its session a notice, which that session's next call would pay for.
    let main = &shepherd_testkit::stand_in::Agent::main(&session.sandbox, "events");
    let child = main.coder("docs/**");
    let [start, stop] = ["SubagentStart", "SubagentStop"].map(|it| child.event(it));
    let turn_ends = main.event("Stop");
    let dispatch = main.dispatching("shepherd-coder", "Scope: lib/**");
    let returns = shepherd_stand_in::returned(&dispatch, json!({"status": "completed"}));
    let [opens, closes] = ["SessionStart", "SessionEnd"].map(|name| {
        let mut event = main.event(name);
        event["session_id"] = json!("another");
        event
    });
    let events = [
        ("Dispatch", turn_ends.clone(), dispatch.clone(), "lib/**"),
        ("A child starts", stop.clone(), start.clone(), "docs/**"),
        ("A child stops", start, stop, ""),
        ("A dispatch returns", dispatch.clone(), returns, ""),
        ("A turn ends", dispatch, turn_ends, ""),
        ("A session starts", closes.clone(), opens.clone(), "manual#1.1"),
        ("A session ends", opens, closes, ""),
    ]
    .map(|(name, reset, it, reply)| {
        (
            (name, Target::AtMost(EVENT_MILLISECONDS)),
            session.hook_case_after(reset, &it).printing(reply),
        )
    });
    [tool_calls.into_iter().unzip(), events.into_iter().unzip()]
}

/// Builds a C program that does nothing.
pub(super) fn empty_program(sandbox: &Sandbox) -> PathBuf {
    let empty = sandbox.bin().join("empty");
    let compile = sandbox.command("cc").args(["-O2", "-x", "c", "-", "-o"]).arg(&empty);
    compile.stdin("int main(void) { return 0; }").ok();
    empty
}

pub(super) fn calls(bench: &Bench) -> Result<Table> {
    let session = Session::start(bench.sandbox());
    let sandbox = &session.sandbox;
    let empty = empty_program(sandbox);
    let payload = session.main().running("cargo test 2>&1 | tail");

    let rounds = bench.scale(1000);
    let mut table = Table::new(format!(
        "Hook calls against an empty, dynamically linked C program (medians of {rounds})"
    ));
    let mut measure = |(names, cases): Kinds<'_>| {
        let mut cases: Vec<Case<'_>> = cases;
        let memory = cases[0].peak_memory()?;
        cases.push(session.case(&payload, || sandbox.command(&empty)));
        let times = medians(sandbox, rounds, &cases)?;
        for ((name, target), time) in names.iter().zip(&times) {
            table.compare(name, *time, times[names.len()], *target);
        }
        anyhow::Ok((times[names.len()], memory))
    };
    let [tool_calls, events] = kinds(&session);
    let (baseline, memory) = measure(tool_calls)?;
    measure(events)?;

    // Node empties the processor's caches, so it has rounds of its own.
    let script = npm::install(&[RIVAL]).map_err(|error| anyhow!(error))?;
    let script = script.join("cc-safety-net/dist/bin/cc-safety-net.js");
    let node = which("node").context("cc-safety-net needs Node.js")?;
    let rival = || sandbox.command(&node).arg(&script).args(["hook", "--coding-cli"]);
    let rival = [session.case(&payload, rival).printing("")];
    let rival_time = medians(sandbox, bench.scale(50), &rival)?[0];
    table.compare(&format!("{RIVAL}, `cargo test`"), rival_time, baseline, Target::None);

    table.figure("Peak memory, coder's Write", memory, "MiB", Target::AtMost(10.0));
    table.figure(&format!("Peak memory, {RIVAL}"), rival[0].peak_memory()?, "MiB", Target::None);
    Ok(table)
}

pub(super) fn under_load(bench: &Bench) -> Result<Table> {
    const AGENTS: usize = 64;
    let [fresh, loaded] = [(); 2].map(|()| Session::start(bench.sandbox()));
    for agent in 1..AGENTS {
        loaded.coder(&format!("Scope: part{agent}/**, tests/part{agent}.rs"));
    }
    let decisions = bench.scale(1_000_000);
    repeat_log(&loaded, decisions)?;

    let rounds = bench.scale(1000);
    let mut table = Table::new(format!(
        "With {decisions} decisions and {AGENTS} live agents, against a new ledger \
         (medians of {rounds})"
    ));
    for ((names, mut cases), (_, unloaded)) in kinds(&loaded).into_iter().zip(kinds(&fresh)) {
        cases.extend(unloaded);
        let times = medians(&fresh.sandbox, rounds, &cases)?;
        for (index, (name, target)) in names.iter().enumerate() {
            let name = format!("{name}, under load");
            // A limit in milliseconds holds under load too. A tool call must not slow down.
            let target = if let Target::AtMost(_) = target { *target } else { Target::Times(1.1) };
            table.compare(&name, times[index], times[names.len() + index], target);
        }
    }
    Ok(table)
}

/// Stores the session's own decisions again and again, until `count` have been added.
fn repeat_log(session: &Session, count: usize) -> Result<()> {
    let state = session.sandbox.path(".shepherd/state");
    // Pruning nothing moves the spool's entries into the database.
    Ledger::open(&state)?.prune(Timestamp::default())?;
    let added = rusqlite::Connection::open(Ledger::file(&state))?.execute(
        "WITH RECURSIVE copy(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copy WHERE n < ?1),
           real AS MATERIALIZED (SELECT * FROM decisions)
         INSERT INTO decisions SELECT at - n * 1000, origin, body FROM copy CROSS JOIN real LIMIT ?1",
        [count],
    )?;
    ensure!(added == count, "the hook logged nothing");
    Ok(())
}
