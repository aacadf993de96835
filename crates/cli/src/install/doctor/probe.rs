//! Calling the installed hook as its host would, to see it refuse and allow.

use std::io::{Read, Seek, Write};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use shepherd_policy::{Harness, Role};
use shepherd_project::ledger::{Decision, Outcome, Timestamp};
use shepherd_stand_in::{Agent, is_refusal, reply};

use super::host::run_init;
use super::{Check, Status, ledger};
use crate::install::site::Site;
use crate::install::wiring::command_line;

pub(crate) const SESSION: &str = "shepherd-doctor";
/// The file that the probe asks about. No tool runs, so it is never written.
pub(crate) const FILE: &str = "shepherd-doctor-probe";
pub(crate) const FIX_FAULT: &str = "Fix the failures above; `shepherd log` shows any fault.";
const PATIENCE: Duration = Duration::from_secs(30);

/// Whether `doctor` caused this entry of the log.
pub(crate) fn is_probe(entry: &Decision) -> bool {
    entry.actor.session.as_ref().is_some_and(|session| session.id == SESSION)
}

/// Probes the command in a settings file.
pub(super) fn installed(
    site: &Site,
    harness: Harness,
    handler: &Value,
    write: (&str, Value),
    read: (&str, Value),
) -> Check {
    let words = match handler.get("args") {
        Some(_) => command_line(handler),
        None => ["/bin/sh", "-c", handler["command"].as_str().unwrap_or_default()]
            .map(str::to_owned)
            .into(),
    };
    let host = shepherd_hosts::host(harness);
    // The hosts that run a hook command share the stand-in's payload, and differ in their tools.
    let main = Agent::main(SESSION, &site.state, &site.tree);
    let critic = main.child(SESSION, &host.children.address(Role::Critic));
    let (write, read) =
        (critic.call(SESSION, write.0, write.1), main.call(SESSION, read.0, read.1));

    let refuses = |payload: &Value| -> Result<bool> {
        let (program, arguments) = words.split_first().context("it is empty")?;
        let mut command = Command::new(program);
        command.args(arguments).envs(host.project_variable.map(|name| (name, &site.tree)));
        let output = run(site, command, &payload.to_string(), &[0])?;
        let reply = reply(output.as_bytes())
            .context("its reply is not JSON, which a host takes as consent")?;
        Ok(is_refusal(&reply))
    };
    let started = Timestamp::now();
    let check = judge(refuses, &write, &read, &run_init(harness));
    if was_logged(site, started, Outcome::Observed) {
        return Check::ok("the hook saw a critic's write, and logged that it would be refused");
    }
    if check.status == Status::Ok && !was_logged(site, started, Outcome::Refused) {
        return Check::fail(
            "the hook refused a critic's write, but logged no rule for it",
            FIX_FAULT,
        );
    }
    check
}

/// Passes if the `write` is refused and the `read` is not.
pub(crate) fn judge(
    refuses: impl Fn(&Value) -> Result<bool>,
    write: &Value,
    read: &Value,
    fix: &str,
) -> Check {
    match refuses(write).and_then(|write| Ok((write, refuses(read)?))) {
        Err(error) => Check::fail(format_args!("the hook's command fails: {error:#}"), fix),
        Ok((false, _)) => Check::fail("the hook let a critic's write through", fix),
        Ok((true, true)) => Check::fail("the hook refuses even reading", fix),
        Ok((true, false)) => Check::ok("the hook refused a critic's write and allowed a read"),
    }
}

/// Whether the probe had this outcome. A broken hook refuses too, but logs a fault.
fn was_logged(site: &Site, since: Timestamp, outcome: Outcome) -> bool {
    let wanted = |entry: &Decision| is_probe(entry) && entry.outcome == outcome;
    ledger::existing(site).is_some_and(|ledger| {
        ledger.last_decisions(since, 1, wanted).is_ok_and(|found| !found.is_empty())
    })
}

/// The output of a command that ends in time with one of `codes`. Files stand in for pipes, so that
/// nothing can block.
pub(crate) fn run(site: &Site, mut command: Command, input: &str, codes: &[i32]) -> Result<String> {
    let (mut stdin, mut stdout, mut stderr) =
        (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
    stdin.write_all(input.as_bytes())?;
    stdin.rewind()?;
    command
        .current_dir(&site.tree)
        .stdin(stdin)
        .stdout(stdout.try_clone()?)
        .stderr(stderr.try_clone()?);
    let mut child = command.spawn()?;
    let deadline = Instant::now() + PATIENCE;
    let status = loop {
        if let Some(status) = child.try_wait()? {
            break status;
        }
        if Instant::now() > deadline {
            child.kill()?;
            child.wait()?;
            bail!("it gave no answer in {} seconds", PATIENCE.as_secs());
        }
        std::thread::sleep(Duration::from_millis(5));
    };
    let text = |file: &mut std::fs::File| -> Result<String> {
        let mut bytes = Vec::new();
        file.rewind()?;
        file.take(1 << 16).read_to_end(&mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    };
    ensure!(
        status.code().is_some_and(|code| codes.contains(&code)),
        "{status}: {}",
        text(&mut stderr)?.trim()
    );
    text(&mut stdout)
}
