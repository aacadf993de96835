//! The driver is interrupted, is killed, or gives up.

use std::os::unix::process::CommandExt;
use std::process::{Child, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use shepherd_testkit::Sandbox;

use crate::{
    agents_run, drive, endings, planned, processes, require_closed, require_nothing_left,
    wait_until,
};

const NO_PAUSE: &str = "[drive]\npause_seconds = 0\n";

/// A coder that writes, leaves a daemon behind, and then heeds no signal.
const STUBBORN: &str = r#"if [[ $task ]]; then
    write "$file" "done $task"
    (trap '' TERM; setsid sleep 600 &)
    trap '' TERM; touch "$HOME/at-work"; sleep 600
fi"#;

fn start(sandbox: &Sandbox) -> Child {
    drive(sandbox).into_command().stdout(Stdio::piped()).process_group(0).spawn().unwrap()
}

fn start_until(sandbox: &Sandbox, file: &str) -> Child {
    let driver = start(sandbox);
    wait_until(file, || sandbox.exists(sandbox.home().join(file)));
    driver
}

#[test]
fn ctrl_c_ends_every_process_and_keeps_the_work() {
    let sandbox = planned(1, 1, "", STUBBORN);
    let driver = start_until(&sandbox, "at-work");
    drive(&sandbox).code(1).stderr_has("another `shepherd run drive` has the run `parts`");
    kill_process_group(Pid::from_child(&driver), Signal::INT).unwrap();
    let output = driver.wait_with_output().unwrap();
    assert_eq!(processes(&sandbox), [""; 0]);
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(
        printed.contains("coder #2 was interrupted") && printed.contains("carries on"),
        "{printed}"
    );
    assert_eq!(output.status.code(), Some(130));
    require_nothing_left(&sandbox);

    let again = drive(&sandbox).arg("--json").json();
    assert_eq!(endings(&again), ["auditor 1.1 finished", "auditor run finished"]);
    require_closed(&sandbox, 1);
}

#[test]
fn sigkill_leaves_no_agent_and_no_check() {
    let sandbox = planned(1, 1, "", STUBBORN);
    let plan = "openspec/changes/parts/tasks.md";
    let slow = "Run: test -e ~/quick || { touch ~/checking; sleep 600; }; grep";
    sandbox.write(plan, sandbox.read(plan).replace("Run: grep", slow));
    let mut driver = start_until(&sandbox, "at-work");
    kill_process(Pid::from_child(&driver), Signal::KILL).unwrap();
    driver.wait().unwrap();

    // The next driver starts at once, and has to wait for the first one's processes.
    let mut driver = start_until(&sandbox, "checking");
    assert!(!processes(&sandbox).iter().any(|line| line.contains("stream-json")));
    kill_process_group(Pid::from_child(&driver), Signal::KILL).unwrap();
    driver.wait().unwrap();
    require_nothing_left(&sandbox);

    // The check that was cut short does not count as failed, so no coder is sent.
    sandbox.write(sandbox.home().join("quick"), "");
    let again = drive(&sandbox).arg("--json").json();
    assert_eq!(endings(&again), ["auditor 1.1 finished", "auditor run finished"]);
    require_closed(&sandbox, 1);
}

#[test]
fn what_a_check_leaves_running_is_ended_before_the_next_agent_starts() {
    let count = "grep -l '65432[1]' /proc/[0-9]*/cmdline 2>/dev/null | grep -c '' >>~/left";
    let sandbox = planned(1, 2, "[verify]\nchallenge = \"off\"\n", count);
    let plan = "openspec/changes/parts/tasks.md";
    let daemon = "Run: setsid sleep 654321 >/dev/null 2>&1 & grep";
    sandbox.write(plan, sandbox.read(plan).replace("Run: grep", daemon));
    assert_eq!(endings(&drive(&sandbox).arg("--json").json()).len(), 6);
    assert_eq!(sandbox.read(sandbox.home().join("left")), "0\n".repeat(6));
    require_closed(&sandbox, 2);
}

#[test]
fn the_run_goes_on_if_the_process_that_waits_for_the_next_round_is_killed() {
    // The coder finds it under the driver's other tether.
    let script = r#"if [[ $task && ! $review ]]; then
        read -r _ _ _ driver _ </proc/$PPID/stat
        for tether in $(cat /proc/$driver/task/*/children); do
            [[ $tether != "$PPID" ]] || continue
            kill -KILL $(cat /proc/$tether/task/*/children) && echo killed >>~/kills
            until [[ $(</proc/$tether/stat) == *') Z '* ]]; do sleep 0.01; done
        done
    fi"#;
    let sandbox = planned(1, 2, "[spawn]\nmax_parallel = 1\n", script);
    drive(&sandbox).ok();
    assert!(sandbox.exists(sandbox.home().join("kills")));
    require_closed(&sandbox, 2);
}

/// Each driver lives a little longer than the last, so the kills fall all over the run, however fast
/// the machine is.
#[test]
fn killed_again_and_again_it_still_closes() {
    let sandbox = planned(2, 2, "", "");
    let (mut life, mut kills) = (Duration::ZERO, 0);
    let output = loop {
        let mut driver = start(&sandbox);
        life += Duration::from_millis(37);
        std::thread::sleep(life);
        if driver.try_wait().unwrap().is_some() {
            break driver.wait_with_output().unwrap();
        }
        driver.kill().unwrap();
        driver.wait().unwrap();
        require_nothing_left(&sandbox);
        kills += 1;
    };
    assert!(output.status.success() && kills > 0, "{}", String::from_utf8_lossy(&output.stdout));
    require_closed(&sandbox, 4);
}

#[test]
fn git_is_let_finish_what_it_has_begun() {
    let sandbox = planned(1, 1, "", "");
    let git = shepherd_testkit::which("git").unwrap().display().to_string();
    let wait = "touch ~/landing; until [ -e ~/go-on ]; do sleep 0.05; done";
    let script = format!("#!/bin/sh\ncase $* in *--ff-only*) {wait};; esac\nexec {git} \"$@\"\n");
    sandbox.script(sandbox.bin().join("git"), &script);
    let mut driver = start_until(&sandbox, "landing");
    driver.kill().unwrap();
    driver.wait().unwrap();
    sandbox.write(sandbox.home().join("go-on"), "");
    require_nothing_left(&sandbox);
    let run = sandbox.shepherd(&["run", "show", "--json"]).json();
    assert_eq!([&run["state"], &run["lanes"][0]["state"]], ["executing", "landed"]);
    assert_eq!(sandbox.git(&["worktree", "list"]).lines().count(), 1);
}

#[test]
fn a_failing_host_is_tried_twice_more_while_other_work_goes_on() {
    let crash = "[[ $task == 1.1 ]] && { echo 'out of memory' >&2; kill -SEGV $$; }";
    let sandbox = planned(2, 1, NO_PAUSE, crash);
    let outcome = drive(&sandbox).arg("--json").code(4).json();
    let ends = endings(&outcome);
    assert_eq!(ends.iter().filter(|it| *it == "coder 1.1 crashed").count(), 3, "{ends:?}");
    let question = outcome["questions"][0].as_str().unwrap();
    assert!(question.contains("status 139") && question.contains("> out of memory"), "{question}");
    assert_eq!(sandbox.read("part2/1.txt"), "done 2.1\n");

    agents_run(&sandbox, "");
    drive(&sandbox).ok().has("3 agents").has("4.5k tokens, $0.75");
    require_closed(&sandbox, 2);
}

#[test]
fn a_host_that_needs_a_login_is_not_tried_again() {
    let result =
        r#"{"type":"result","is_error":true,"result":"Not logged in · Please run /login"}"#;
    let sandbox = planned(1, 1, NO_PAUSE, &format!("echo '{result}'; exit 1"));
    drive(&sandbox).code(4).has("1 agent,").has("needs you to log in");
}

#[test]
fn an_agent_that_does_nothing_is_not_sent_for_ever() {
    let sandbox = planned(1, 1, "", "say 'Looks fine to me.'; finish");
    drive(&sandbox).code(4).has("3 critics in a row").has("> Looks fine to me.");
}

#[test]
fn the_limit_on_agents_holds_for_one_command() {
    let sandbox = planned(1, 1, "[drive]\nmax_dispatches = 3\n", "");
    drive(&sandbox).code(4).has("3 agents").has("`[drive] max_dispatches`");
    sandbox.shepherd(&["run", "drive"]).ok().has("1 agent,");
    require_closed(&sandbox, 1);
}

#[test]
fn a_fourth_rejection_is_put_to_the_user() {
    let never = r#"[[ $task ]] && { write "$file" "done $$"; finish; }
        [[ $review == 1.1 ]] && { shell 'shepherd review record --verdict redo --findings No'; finish; }"#;
    let sandbox = planned(1, 1, "", never);
    drive(&sandbox).code(4).has("9 agents").has("`shepherd review waive 1.1`");
    agents_run(&sandbox, "");
    drive(&sandbox).ok();
    require_closed(&sandbox, 1);
}
