//! A staged command's streams, status, identity and leftovers are as without Shepherd.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use crate::machine::{Machine, every_way, until};

#[test]
fn the_user_the_folder_and_the_streams_are_the_callers() {
    every_way(|m| {
        let script = "id -u; id -g; pwd -P; stat -c '%u %a %y' . .. a ../top; cat; echo err >&2";
        let direct = m.bash(script).cwd("mine").stdin("typed").ok();
        m.exec("", "true").ok();
        let direct_again = m.bash(script).cwd("mine").stdin("typed").ok();
        let staged = m.exec("", script).cwd("mine").stdin("typed").ok();
        assert_eq!((staged.stdout, staged.stderr), (direct_again.stdout, direct.stderr));
    });
}

#[test]
fn the_status_is_the_commands_own() {
    let m = Machine::plain();
    m.exec("mine", "echo x | tee mine/a top; exit 5").code(5).stderr_has("top");
    assert_eq!(m.status(), ["M mine/a"]);
    assert_eq!(m.exec("", "kill -USR1 $$").run().code, None);
    m.run(&["shepherd", "exec", "--", "no-such-program"]).code(127).stderr_has("no-such-program");
    m.run(&["shepherd", "exec", "--", "./top"]).code(126);
    assert_eq!(m.stages(), 0);
}

#[test]
fn scopes_start_at_the_root_and_one_flag_takes_several() {
    let m = Machine::plain();
    m.run(&[
        "shepherd",
        "exec",
        "--scope",
        "top",
        "mine/*",
        "--",
        "sh",
        "-c",
        "echo x | tee a ../top",
    ])
    .cwd("mine")
    .ok();
    assert_eq!(m.status(), ["M mine/a", "M top"]);
    m.run(&["shepherd", "exec", "--scope", "../up", "--", "true"]).code(2).stderr_has("../up");
    m.run(&["shepherd", "exec", "--", "true"])
        .cwd(m.home())
        .code(1)
        .stderr_has("not in a git repository");
}

#[test]
fn output_streams_while_the_command_runs() {
    let m = Machine::plain();
    let mut command =
        m.exec("mine", "echo asking; read answer; echo $answer > mine/a").into_command();
    let mut running = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let first = BufReader::new(running.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    running.stdin.take().unwrap().write_all(b"yes\n").unwrap();
    assert!(running.wait().unwrap().success());
    assert_eq!([first, m.read("mine/a")], ["asking", "yes\n"]);
}

#[test]
fn a_terminal_stays_a_terminal_and_its_interrupt_arrives_once() {
    let m = Machine::plain();
    let inner = "trap 'echo interrupt >> mine/a' INT; [ -t 0 ] && read line < /dev/tty && echo \
        $line > mine/a\n: > $TMPDIR/ready; until [ -e $TMPDIR/go ]; do sleep 0.01; done; true";
    m.write(m.tmp().join("inner"), inner);
    let mut command = m
        .run(&[
            // A test run that a script put in the background inherits an ignored interrupt.
            "env",
            "--default-signal=INT",
            "script",
            "-qec",
            "exec shepherd exec --scope mine -- bash $TMPDIR/inner",
            "/dev/null",
        ])
        .into_command();
    let mut running = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut keys = running.stdin.take().unwrap();
    keys.write_all(b"typed\n").unwrap();
    m.await_pause("ready");
    keys.write_all(b"\x03").unwrap();
    // The terminal echoes the key after it has sent the signal.
    BufReader::new(running.stdout.as_mut().unwrap()).skip_until(b'^').unwrap();
    m.release();
    assert!(running.wait().unwrap().success());
    assert_eq!(m.read("mine/a"), "typed\ninterrupt\n");
}

#[test]
fn what_a_process_left_running_writes_is_judged_when_it_ends() {
    every_way(|m| {
        let later = "echo late | tee -a mine/a theirs/late target/out";
        let script = format!(
            "mkdir target; echo early | tee mine/a mine/b top; ({}; {later}) > /dev/null 2>&1 &",
            m.pause("waiting")
        );
        m.exec("mine", &script).code(77);
        assert_eq!(m.read("mine/a"), "early\n");
        m.write("mine/b", "a sibling's, since\n");
        m.release();
        until(|| m.stages() == 0);
        assert_eq!(
            ["mine/a", "mine/b", "target/out"].map(|file| m.read(file)),
            ["early\nlate\n", "a sibling's, since\n", "late\n"]
        );
        assert_eq!(
            m.held_changes(),
            ["modify top path-in-declared-scope", "create theirs/late path-in-declared-scope"]
        );
    });
}

#[test]
fn a_late_process_can_take_back_a_file_that_has_landed() {
    let m = Machine::plain();
    m.exec(
        "mine",
        &format!(
            ": > mine/pid; mkfifo mine/pipe; ({}; rm mine/pid) > /dev/null 2>&1 &",
            m.pause("waiting")
        ),
    )
    .ok();
    assert!(m.exists("mine/pid") && m.exists("mine/pipe"));
    m.release();
    until(|| m.stages() == 0);
    assert!(!m.exists("mine/pid"));
}

#[test]
fn tools_that_walk_the_tree_do_not_trip_over_stages() {
    every_way(|m| {
        let mut running = m
            .exec("mine", &format!(": > mine/unlanded; {}", m.pause("written")))
            .into_command()
            .spawn()
            .unwrap();
        m.await_pause("written");
        m.bash("grep -r old .").ok();
        assert_eq!(m.exec("", "find . -name unlanded -o -name top").ok().stdout, "./top\n");
        m.release();
        assert!(running.wait().unwrap().success());
    });
}

#[test]
fn commands_that_change_nothing_do_not_pile_up_in_the_state_folder() {
    let m = Machine::plain();
    let count = "shepherd exec -- true; ls .shepherd/state/stages | wc -l";
    let run = m.bash(&format!("for _ in $(seq 18); do {count}; done | xargs")).ok();
    assert_eq!(run.stdout.trim(), "1 2 3 4 5 6 7 8 1 2 3 4 5 6 7 8 1 2");
}
