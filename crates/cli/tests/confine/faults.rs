//! Siblings, signals, crashes and a full disk lose nothing and leave no half-written file.

use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Stdio};

use crate::machine::{Layout, Machine, NONE, Who, every_way, quote, until};

fn start(m: &Machine, scope: &str, script: &str) -> Child {
    m.exec(scope, script).into_command().stderr(Stdio::null()).spawn().unwrap()
}

fn signal(m: &Machine, name: &str, child: &Child) {
    m.sh(&format!("kill -{name} {}", child.id())).ok();
}

/// The content of every held version of a file.
fn held_versions(m: &Machine) -> Vec<String> {
    let sets = m.sets();
    let changes = sets.iter().flat_map(|set| set["changes"].as_array().unwrap());
    changes.map(|change| m.read(change["stored"].as_str().unwrap())).collect()
}

#[test]
fn eight_writers_at_once_each_land_their_own_and_one_wins_the_shared_file() {
    for layout in [Layout::Plain, Layout::Mounted] {
        let m = Machine::new(Who::Root, layout).with_files();
        let writer = |n| {
            let writes = format!(
                "mkdir -p new target; for f in new/{n}-{{1..20}} target/{n} top; do echo {n} > \
                 $f; done"
            );
            start(
                &m,
                &format!("new/{n}-* top"),
                &format!("{writes}; {}", m.pause(&format!("w{n}"))),
            )
        };
        let writers: Vec<_> = (0..8).map(writer).collect();
        (0..8).for_each(|n| m.await_pause(&format!("w{n}")));
        m.release();
        let mut codes: Vec<_> =
            writers.into_iter().map(|mut writer| writer.wait().unwrap().code().unwrap()).collect();
        codes.sort_unstable();
        assert_eq!(codes, [0, 77, 77, 77, 77, 77, 77, 77]);
        for n in 0..8 {
            let files =
                (1..=20).map(|file| format!("new/{n}-{file}")).chain([format!("target/{n}")]);
            files.for_each(|file| assert_eq!(m.read(file), format!("{n}\n")));
        }
        let mut versions = [held_versions(&m), vec![m.read("top")]].concat();
        versions.sort();
        assert_eq!(versions.concat(), "0\n1\n2\n3\n4\n5\n6\n7\n");
    }
}

#[test]
fn a_siblings_edit_is_neither_overwritten_nor_deleted_nor_blamed_on_the_command() {
    every_way(|m| {
        let mut running = start(
            m,
            "mine top",
            &format!("sed -i s/old/mine/ mine/a top; rm mine/b; {}", m.pause("edited")),
        );
        m.await_pause("edited");
        for file in ["mine/a", "mine/b", "theirs/a", "top"] {
            m.write(file, "sibling\n");
        }
        m.release();
        assert_eq!(running.wait().unwrap().code(), Some(77));
        assert_eq!(["mine/a", "mine/b", "top"].map(|file| m.read(file)), ["sibling\n"; 3]);
        assert_eq!(
            m.held_changes(),
            ["modify mine/a", "delete mine/b", "modify top"]
                .map(|change| format!("{change} changed-meanwhile"))
        );
    });
}

#[test]
fn sigterm_reaches_the_command_and_what_it_was_writing_is_held() {
    every_way(|m| {
        let mut running =
            start(m, "mine", "exec > mine/a; printf half; : > $TMPDIR/writing; exec sleep 100");
        m.await_pause("writing");
        signal(m, "TERM", &running);
        assert_eq!(running.wait().unwrap().signal(), Some(15));
        assert_eq!((m.read("mine/a"), held_versions(m)), ("old\n".into(), vec!["half".into()]));
    });
}

#[test]
fn a_command_that_handles_sigterm_lands_its_work() {
    let m = Machine::plain();
    let mut running = start(
        &m,
        "mine",
        &format!("trap 'echo saved > mine/a; exit 3' TERM; {}", m.pause("ready")),
    );
    m.await_pause("ready");
    signal(&m, "TERM", &running);
    assert_eq!((running.wait().unwrap().code(), m.read("mine/a")), (Some(3), "saved\n".into()));
}

#[test]
fn a_signal_arrives_once_whether_it_is_sent_to_the_group_or_to_shepherd() {
    let m = Machine::plain();
    let count = "import os, signal as s
s.pthread_sigmask(s.SIG_BLOCK, [s.SIGUSR1, s.SIGTERM])
got = open(os.environ['TMPDIR'] + '/got', 'wb', 0)
while s.sigwait([s.SIGUSR1, s.SIGTERM]) == s.SIGUSR1: got.write(b'x')";
    let mut command = m.run(&["shepherd", "exec", "--", "python3", "-c", count]).into_command();
    let mut running = command.process_group(0).spawn().unwrap();
    m.await_pause("got");
    let (pid, got) = (running.id(), m.tmp().join("got"));
    let relay = format!("cd /proc; for p in $(cat {pid}/task/*/children); do cat $p/comm; done");
    until(|| m.sh(&relay).run().stdout.contains("signal-relay"));
    for (sent, sign) in ["-", "", "-", "-", "", "-"].into_iter().enumerate() {
        m.sh(&format!("kill -USR1 {sign}{pid}")).ok();
        until(|| m.read(&got).len() > sent);
    }
    signal(&m, "TERM", &running);
    assert_eq!((running.wait().unwrap().code(), m.read(&got).len()), (Some(0), 6));
}

#[test]
fn sigkill_ends_the_command_too_and_the_next_call_holds_its_changes() {
    let m = Machine::plain();
    let mut running =
        start(&m, "mine", "printf half > mine/a; : > $TMPDIR/writing; exec sleep 1000");
    m.await_pause("writing");
    running.kill().unwrap();
    running.wait().unwrap();
    until(|| m.exec("", "true").ok().stderr.contains("an earlier command"));
    assert_eq!((m.status(), m.held_changes()), (vec![], vec!["modify mine/a cut-short".into()]));
}

#[test]
fn unlanded_work_follows_a_repository_that_has_moved() {
    let m = Machine::plain();
    let mut running =
        start(&m, "mine", "printf half > mine/a; : > $TMPDIR/writing; exec sleep 1000");
    m.await_pause("writing");
    running.kill().unwrap();
    running.wait().unwrap();
    std::fs::rename(m.repo(), m.root().join("moved")).unwrap();
    m.mkdir(m.repo());
    let there = |line: &str| m.run(&["sh", "-c", &format!("cd ../moved && {line}")]).ok();
    until(|| there("shepherd held list").stdout.contains("mine/a"));
    let id = there("shepherd held list --json").json()[0]["id"].take();
    there(&format!("shepherd held apply {id}"));
    assert_eq!(m.read("../moved/mine/a"), "half");
}

#[test]
fn sigkill_during_a_landing_leaves_whole_files_and_the_next_call_finishes_it() {
    const FILES: usize = 1500;
    let m = Machine::plain();
    let name = |n: usize| format!("mine/{}", 1000 + n);
    let write =
        |round| format!("for f in mine/{{1000..{}}} top; do echo {round} > $f; done", 999 + FILES);
    m.bash(&write(0)).ok();
    for round in 1..=20 {
        let (old, new) = (format!("{}\n", round - 1), format!("{round}\n"));
        let mut running = start(&m, "mine", &write(round));
        while m.read(name(0)) == old && running.try_wait().unwrap().is_none() {
            std::thread::yield_now();
        }
        running.kill().unwrap();
        running.wait().unwrap();
        let found: Vec<_> = (0..FILES).map(|n| m.read(name(n))).collect();
        assert!(found.iter().all(|content| [&old, &new].contains(&content)));
        m.exec("", "true").ok();
        assert!((0..FILES).all(|n| m.read(name(n)) == new));
        assert_eq!((m.read("top"), held_versions(&m).last()), ("0\n".into(), Some(&new)));
        if found.contains(&old) {
            return assert_eq!(m.stages(), 0);
        }
    }
    panic!("no landing was caught halfway");
}

#[test]
fn a_full_disk_keeps_the_old_file_and_can_be_recovered_from() {
    for who in [Who::Root, Who::User] {
        let mut m = Machine::new(who, Layout::Plain).with_files();
        let small = m.root().join("small");
        m.mkdir(&small);
        m.mounts += &format!("mount -t tmpfs -o size=2m,mode=777 none {}\n", quote(&small));
        let script = "cp -r . ../small/repo; cd ../small/repo
            shepherd exec --mode staged --scope mine -- sh -c 'echo whole > mine/b; cat /dev/zero > mine/a; true' || echo status $?
            cat mine/a mine/b
            shepherd held show $(shepherd held list | head -c8) | grep -c whole
            shepherd held drop --all > /dev/null
            cat /dev/zero > ../filler || true
            shepherd exec --scope mine -- sh -c 'echo lost > mine/a' || echo status $?
            cat mine/a; rm ../filler
            shepherd exec --scope mine -- sh -c 'echo new > mine/a'
            git status -s; cat mine/a";
        let run = m.bash(script).ok();
        run.stderr_has("the disk filled up").stderr_has("free some room");
        assert_eq!(run.stdout, "status 77\nold\nold\n2\nstatus 1\nold\n M mine/a\nnew\n", "{run}");
    }
}

#[test]
fn a_full_volume_holds_the_file_and_the_deletion_that_went_with_it() {
    let mut m = Machine::plain();
    m.mkdir("mine/volume");
    m.mounts +=
        &format!("mount -t tmpfs -o size=64k,mode=777 none {}\n", quote(&m.path("mine/volume")));
    let script = "echo old > mine/volume/f
        shepherd exec --scope mine -- sh -c 'seq 100000 > mine/volume/f; rm mine/a' || echo status $?
        ls -A mine/volume; cat mine/volume/f";
    assert_eq!(m.bash(script).ok().stdout, "status 77\nf\nold\n");
    assert_eq!(m.status(), NONE);
    assert_eq!(m.held_changes(), ["delete mine/a cannot-land", "modify mine/volume/f cannot-land"]);
}
