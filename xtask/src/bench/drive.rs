//! Shepherd's own time and memory in a driven run, with the stand-in as every agent.

use std::fs::{self, File};
use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use shepherd_testkit::Sandbox;
use shepherd_testkit::stand_in::{DRIVEN_CHANGE, set_up_driving};

use super::Bench;
use super::report::{Table, Target};

/// Each landing runs the checks of every finished task, so more lanes would mean more checks a task.
const LANES: usize = 4;
const AT_ONCE: usize = 16;

fn planned(bench: &Bench, lanes: usize, tasks: usize, parallel: usize) -> Sandbox {
    let sandbox = bench.sandbox();
    let config = format!("[spawn]\nmax_parallel = {parallel}\n[drive]\nmax_dispatches = 1000\n");
    set_up_driving(&sandbox, lanes, tasks, &config);
    sandbox
}

/// The milliseconds of a whole run less those of its agents. One agent works at a time, so the driver
/// never works while one does. Each coder first runs `script`.
fn own_time(sandbox: &Sandbox, tasks: usize, script: &str) -> Result<f64> {
    let script = format!("if [[ $task && ! $review ]]; then {script}; fi");
    sandbox.write(sandbox.home().join("agent.sh"), script);
    let began = Instant::now();
    let outcome = sandbox.shepherd(&["run", "drive", DRIVEN_CHANGE, "--json"]).json();
    let whole = began.elapsed().as_secs_f64() * 1000.0;
    let agents = outcome["agents"].as_array().context("it lists no agents")?;
    ensure!(agents.len() == 2 * tasks + 2, "a task did not take one coder and one auditor");
    Ok(whole - agents.iter().filter_map(|agent| agent["duration_ms"].as_f64()).sum::<f64>())
}

/// The named pipes on which two runs wait for their turns. Dropping this lets both go on freely.
struct Turns<'a>([&'a Path; 2]);

impl Drop for Turns<'_> {
    fn drop(&mut self) {
        for pipe in self.0 {
            let _wakes_the_reader = File::options().read(true).write(true).open(pipe);
            fs::remove_file(pipe).ok();
        }
    }
}

/// The own time for a task in a row of short runs, and in one run that is as long as them all.
///
/// The two sides take turns task by task, so that a machine which slows down slows both. A coder
/// passes the turn on through a named pipe and waits for its return, which counts as its own time.
fn times_for_a_task(bench: &Bench, lanes: usize, [few, many]: [usize; 2]) -> Result<[f64; 2]> {
    let long = planned(bench, lanes, many, 1);
    let short: Vec<_> = (0..many / few).map(|_| planned(bench, lanes, few, 1)).collect();
    let [shorts_turn, longs_turn] = ["short", "long"].map(|name| long.root().join(name));
    long.command("mkfifo").arg(&shorts_turn).arg(&longs_turn).ok();
    let pass = |to: &Path, own: &Path| format!("echo >'{}'; cat '{}'", to.display(), own.display());
    let (from_short, from_long) =
        (pass(&longs_turn, &shorts_turn), pass(&shorts_turn, &longs_turn));
    let times = std::thread::scope(|scope| {
        let long = scope.spawn(|| {
            let _turns = Turns([&longs_turn, &shorts_turn]);
            own_time(&long, lanes * many, &from_long)
        });
        let _turns = Turns([&shorts_turn, &longs_turn]);
        fs::read(&shorts_turn)?;
        let short = short.iter().map(|sandbox| own_time(sandbox, lanes * few, &from_short));
        let short = short.sum::<Result<f64>>()?;
        anyhow::Ok([short, long.join().ok().context("the long run failed")??])
    })?;
    Ok(times.map(|time| time / (lanes * many) as f64))
}

/// A figure in kB from a file of a process's in `/proc`, in MiB.
fn memory(pid: &str, file: &str, key: &str) -> Result<f64> {
    let text = fs::read_to_string(format!("/proc/{pid}/{file}")).context("memory needs Linux")?;
    let figure = text.lines().find_map(|line| line.strip_prefix(key)?.split_whitespace().next());
    Ok(figure.with_context(|| format!("{file} has no {key}"))?.parse::<f64>()? / 1024.0)
}

/// In MiB: the driver's peak, and the share of memory that it and its tethers have together, once
/// every coder is at work and has printed 5 MB.
fn memory_with_many(bench: &Bench, agents: usize) -> Result<[f64; 2]> {
    let sandbox = planned(bench, agents.div_ceil(4), agents.min(4), agents);
    let script = r#"if [[ $task ]]; then
        for _ in {1..50}; do say "$(printf '%100000s' x)"; done
        echo $PPID >>~/tethers; sleep 600
    fi"#;
    sandbox.write(sandbox.home().join("agent.sh"), script);
    let mut command = sandbox.shepherd(&["run", "drive", DRIVEN_CHANGE]).into_command();
    let mut driver = command.stdout(Stdio::null()).spawn()?;
    let tethers = || fs::read_to_string(sandbox.home().join("tethers")).unwrap_or_default();
    while tethers().lines().count() < agents {
        ensure!(driver.try_wait()?.is_none(), "the driver ended before its agents had started");
        std::thread::sleep(Duration::from_millis(50));
    }
    // It reads their output five times a second.
    std::thread::sleep(Duration::from_secs(1));
    let (pid, tethers) = (driver.id().to_string(), tethers());
    let shares = tethers.lines().chain([&*pid]).map(|pid| memory(pid, "smaps_rollup", "Pss:"));
    let (peak, shares) = (memory(&pid, "status", "VmHWM:"), shares.sum::<Result<f64>>());
    driver.kill()?;
    driver.wait()?;
    Ok([peak?, shares?])
}

pub(super) fn runs(bench: &Bench) -> Result<Table> {
    let (lanes, agents) = (bench.scale(LANES), bench.scale(AT_ONCE));
    let [few, many] = if bench.quick { [1, 2] } else { [5, 50] };
    let mut table = Table::new(format!("Driven runs (lanes: {lanes})"));
    let times = times_for_a_task(bench, lanes, [few, many])?;
    let [few, many] = [few, many].map(|tasks| lanes * tasks);
    for (all, time) in [few, many].into_iter().zip(times) {
        table.figure(&format!("Own time for a task, of {all}"), time, "ms", Target::AtMost(300.0));
    }
    let name = format!("Own time, {many} tasks against {few}");
    table.compare(
        &name,
        times[1] * many as f64,
        times[0] * few as f64,
        Target::Times((many / few) as f64),
    );

    let [peak, with_tethers] = memory_with_many(bench, agents)?;
    table.figure(&format!("The driver's peak, {agents} agents"), peak, "MiB", Target::AtMost(50.0));
    table.figure("With its tethers (proportional)", with_tethers, "MiB", Target::AtMost(50.0));
    Ok(table)
}
