//! What the record of changes costs.

use std::cell::Cell;

use anyhow::{Result, ensure};
use serde_json::json;
use shepherd_stand_in::returned;
use shepherd_testkit::Sandbox;
use shepherd_testkit::stand_in::Agent;

use super::Bench;
use super::hook::empty_program;
use super::measure::{Case, medians};
use super::report::{Table, Target};
use super::session::Session;
use super::shell::project;

const FILE: &str = "src/edited.txt";
const AGENTS: usize = 32;
/// The most that a work tree can have.
const PACKS: usize = 12;

pub(super) fn all(bench: &Bench) -> Result<Table> {
    let mut table = Table::new("The record of changes (medians)");
    edits(bench, &mut table)?;
    commands(bench, &mut table)?;
    reviews(bench, &mut table)?;
    Ok(table)
}

/// About 50 kB, in which one line has this version.
fn content(version: usize) -> String {
    let half = |name| {
        (0..600)
            .map(|line| format!("Line {line} of the {name} half of a source file.\n"))
            .collect::<String>()
    };
    format!("{}version {version}\n{}", half("first"), half("second"))
}

pub(super) fn with_file(sandbox: Sandbox) -> Session {
    sandbox.write(FILE, content(0));
    Session::start(sandbox)
}

/// The hooks before and after an edit that gives the file content that it has never had.
pub(super) fn edit_cases<'a>(
    session: &'a Session,
    agent: &Agent<'_>,
    version: &'a Cell<usize>,
) -> [Case<'a>; 2] {
    let call = agent.editing(FILE, "version", "version ");
    let (after, finished) = (returned(&call, json!({})), returned(&call, json!({})));
    let edit = move || session.sandbox.write(FILE, content(version.replace(version.get() + 1) + 1));
    let (first, second) = (call.clone(), call.clone());
    let before = session.case(&call, move || {
        session.main().send(&first).silent();
        edit();
        session.main().send(&finished);
        session.main().hook()
    });
    let after = session.case(&after, move || {
        session.main().send(&second).silent();
        edit();
        session.main().hook()
    });
    [before.printing(""), after.printing("")]
}

fn edits(bench: &Bench, table: &mut Table) -> Result<()> {
    let [fresh, loaded, shared, packed] = [(); 4].map(|()| with_file(bench.sandbox()));
    let changes = load(&loaded, bench.scale(100_000))?;
    fill_with_packs(&packed, bench.scale(10_000))?;
    Agent::main(&shared.sandbox, "stranger").edit(FILE, "Line 1 of", "A stranger's line 1 of");
    let theirs = shared.sandbox.read(FILE);
    let (empty, version) = (empty_program(&fresh.sandbox), Cell::new(0));
    let mut cases = vec![fresh.case(&json!({}), || fresh.sandbox.command(&empty))];
    cases.extend(edit_cases(&fresh, &fresh.main(), &version));
    cases.extend(edit_cases(&loaded, &loaded.main(), &version));
    cases.push(shared.hook_case(&shared.main().editing(FILE, "version", "release")).printing(""));
    cases.extend(edit_cases(&packed, &packed.main(), &version));
    let times = medians(&fresh.sandbox, bench.scale(500), &cases)?;
    fresh.sandbox.shepherd(&["diff", "s1"]).ok().stdout_has("+version");
    ensure!(shared.sandbox.read(FILE) == theirs, "the shared file has changed");
    for (at, name, most) in [(1, "Before", 2.5), (2, "After", 2.0)] {
        let edit = format!("{name} an edit of 50 kB");
        table.compare(
            &format!("{edit}, against an empty program"),
            times[at],
            times[0],
            Target::Times(most),
        );
        let name = format!("{edit}, with {AGENTS} agents and {changes} changes, against none");
        table.compare(&name, times[at + 2], times[at], Target::Times(1.1));
        let name = format!("{edit}, beside {PACKS} large commands' packs, against none");
        table.compare(&name, times[at + 5], times[at], Target::None);
    }
    table.compare(
        "Before an edit of 50 kB with a stranger's lines in it",
        times[5],
        times[0],
        Target::None,
    );
    let used = loaded.sandbox.sh("du -sk .shepherd/state/record | cut -f1").ok().stdout;
    let name = format!("The record after {changes} changes");
    table.figure(&name, used.trim().parse::<f64>()? / 1024.0, "MiB", Target::AtMost(1024.0));
    Ok(())
}

/// Has live agents in four sessions make at least `changes` changes by command, each to a hundred
/// files of its own, and gives how many they made.
fn load(session: &Session, changes: usize) -> Result<usize> {
    const FILES: usize = 100;
    let sessions = ["a", "b", "c", "d"].map(|id| Agent::main(&session.sandbox, id));
    let coder = |at: usize| sessions[at % sessions.len()].coder(&format!("part{at}/**"));
    let (coders, commands): (Vec<_>, _) =
        ((0..AGENTS).map(coder).collect(), changes.div_ceil(FILES));
    for round in 0..commands {
        let at = round % AGENTS;
        let command = format!(
            "mkdir -p part{at}; for n in {{1..{FILES}}}; do echo $n {round} >> part{at}/$n; done"
        );
        let ran = coders[at].run(&command);
        ensure!(ran.code == Some(0), "{ran}");
    }
    Ok(commands * FILES)
}

/// Has a coder change this many files in each of [`PACKS`] commands.
fn fill_with_packs(session: &Session, files: usize) -> Result<()> {
    let coder = session.coder("Scope: many/**");
    for round in 0..PACKS {
        let ran = coder.run(&format!(
            "mkdir -p many; for n in {{1..{files}}}; do echo {round} > many/$n; done"
        ));
        ensure!(ran.code == Some(0), "{ran}");
    }
    Ok(())
}

/// Both hooks round a lone main agent's command, which is all that Shepherd adds to it.
fn commands(bench: &Bench, table: &mut Table) -> Result<()> {
    for (files, target) in [(20_000, Target::Times(2.5)), (200_000, Target::AtMost(500.0))] {
        let session = project(bench, bench.scale(files));
        let (sandbox, call) = (&session.sandbox, session.main().running("make"));
        // Git trusts its index only for files that are older than it.
        sandbox.sh("sleep 1; git status; echo changed >> src/needle.txt").ok();
        let status =
            Case::new(|| Ok(sandbox.command("git").args(["status", "--porcelain"]).into_command()));
        let after = session.hook_case_after(call.clone(), &returned(&call, json!({})));
        let cases =
            [status.printing("needle"), session.hook_case(&call).printing(""), after.printing("")];
        let times = medians(sandbox, bench.scale(30), &cases)?;
        let is_compared =
            sandbox.shepherd(&["status", "--json"]).json()["compares_commands"] == true;
        let how = if is_compared { "compared" } else { "not compared" };
        let name = format!(
            "Added to a lone agent's command, {} files, {how}, against `git status`",
            bench.scale(files)
        );
        table.compare(&name, times[1] + times[2], times[0], target);
    }
    Ok(())
}

fn reviews(bench: &Bench, table: &mut Table) -> Result<()> {
    let files = bench.scale(1000);
    let session = project(bench, files);
    let (sandbox, undos) = (&session.sandbox, Cell::new(0));
    session.main().run("find src -name 'file*' -exec sed -i 5s/Line/Row/ {} +");
    let shepherd = |args: &'static [&'static str]| {
        Case::new(move || Ok(sandbox.shepherd(args).into_command()))
    };
    let reading = [
        shepherd(&["diff", "s1"]).printing("+Row"),
        shepherd(&["blame", "src/0/0/file0.txt"]).printing("s1"),
    ];
    let mut times = medians(sandbox, bench.scale(10), &reading)?;
    // Each undo but the first takes the one before it back.
    let undo = Case::new(|| {
        let last = undos.replace(undos.get() + 1);
        Ok(sandbox
            .shepherd(&["undo", &if last == 0 { "s1".into() } else { format!("u{last}") }])
            .into_command())
    });
    times.extend(medians(sandbox, bench.scale(10), &[undo.printing("Undone")])?);
    for (name, time) in ["diff", "blame", "undo"].into_iter().zip(times) {
        table.figure(
            &format!("`{name}`, with {files} files changed"),
            time,
            "ms",
            Target::AtMost(1000.0),
        );
    }
    Ok(())
}
