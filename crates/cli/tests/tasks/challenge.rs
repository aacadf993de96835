//! The challenge through the binary, on a view and on a copy.

use std::process::Stdio;
use std::time::{Duration, Instant};

use serde_json::json;

use crate::{Repo, TASKS, assert_has, codes};

const COMPLETE: &str = "gate task-complete";
const CONFIG: &str = ".shepherd/shepherd.toml";
const COPY: &str = "[shell]\nmode = \"audited\"\n";

/// A project whose one test fails, since `answer` is 41. Each run is counted outside the tree.
fn project(run: &str, config: &str) -> Repo {
    let repo = Repo::new(&format!("- [ ] 1.1 Fix\n  - Touch: src/**, tests/**\n  - Run: {run}\n"));
    let suite = "echo >> ~/runs; mkdir -p target; cp src/lib.sh target/\n\
                 for test in tests/*.sh; do sh -e $test || exit; done\n";
    repo.write("all", suite).write(".gitignore", "target\n").write(CONFIG, config);
    repo.write("src/lib.sh", "answer=41\n").write("tests/loads.sh", ". src/lib.sh\n");
    repo.write("tests/answer.sh", expects(42)).commit("A failing test");
    repo
}

fn expects(answer: u8) -> String {
    format!(". src/lib.sh; [ $answer = {answer} ]\n")
}

fn started(run: &str, config: &str) -> Repo {
    let repo = project(run, config);
    repo.cmd("gate task-start").ok();
    repo
}

fn runs(repo: &Repo) -> usize {
    repo.read(repo.home().join("runs")).lines().count()
}

/// The source, the tests and the cache, with their sizes and times.
fn listing(repo: &Repo) -> String {
    repo.sh("ls -lR --full-time src tests target 2>/dev/null || ls -lRT src tests target")
        .ok()
        .stdout
}

fn wait_until(holds: &dyn Fn() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < Duration::from_secs(30));
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[test]
fn each_kind_of_work_gets_its_strength_and_the_tree_stays_as_it_was() {
    type Work<'a> = &'a dyn Fn(&Repo) -> &shepherd_testkit::Sandbox;
    let cases: [(_, Work<'_>, _); 4] = [
        ("proved", &|repo| repo.write("src/lib.sh", "answer=42\n"), 0),
        ("weakened", &|repo| repo.remove("tests/answer.sh"), 4),
        (
            "weakened",
            &|repo| repo.write("src/lib.sh", "answer=41 #\n").write("tests/answer.sh", expects(41)),
            4,
        ),
        (
            "changed-tests",
            &|repo| repo.write("src/lib.sh", "answer=43\n").write("tests/answer.sh", expects(43)),
            0,
        ),
    ];
    for config in ["", COPY] {
        for (strength, work, code) in cases {
            let repo = started("sh all", config);
            work(&repo);
            repo.cmd("verify").ok();
            let before = listing(&repo);
            assert_eq!(repo.json(COMPLETE, code)["strength"], strength, "{config}");
            assert_eq!(listing(&repo), before);
            assert!(runs(&repo) <= 4);
            assert_eq!(std::fs::read_dir(repo.tmp()).unwrap().count(), 0);
        }
    }
}

#[test]
fn weakened_checks_wait_for_the_user_who_accepts_only_that_content() {
    let repo = started("sh all", "");
    repo.write("tests/answer.sh", "true\n");
    repo.cmd("verify --challenge").code(4).has("Strength: weakened").has("tests/answer.sh");
    let count = runs(&repo);
    assert_eq!(codes(&repo.json(COMPLETE, 4)), ["weak-checks"]);
    assert_eq!(runs(&repo), count, "unchanged content is not challenged again");
    assert_eq!(repo.json("accept", 0)["accepted"], json!(["weakened checks"]));
    repo.write("tests/answer.sh", ":\n");
    repo.cmd("verify").ok();
    repo.cmd(COMPLETE).code(4);
    assert_has(repo.read(TASKS), "- [ ] 1.1");
    repo.cmd("accept").ok();
    assert_eq!(repo.json(COMPLETE, 0)["strength"], "weakened");
}

#[test]
fn the_start_is_the_tree_as_it_was_and_not_the_last_commit() {
    let repo = project("sh all", "");
    repo.write("src/lib.sh", "answer=42\n").write("tests/more.sh", expects(7));
    repo.cmd("gate task-start").ok();
    repo.remove("tests/more.sh").commit("Drop the test");
    assert_eq!(repo.json("verify --challenge", 4)["strength"], "weakened");
}

#[test]
fn the_config_says_what_is_challenged_and_what_needs_review() {
    let repo = started("test -d src", "");
    repo.write("src/lib.sh", "answer=42\n");
    let under = |setting: &str, code| {
        repo.write(".shepherd/shepherd.local.toml", format!("[verify]\n{setting}\n"));
        repo.json("verify --challenge", code)["challenges"][0].take()
    };
    assert_has(&under("challenge = \"off\"", 0)["reason"], "off");
    assert_has(&under("challenge_seconds = 0", 0)["reason"], "challenge_seconds");
    assert_ne!(under("challenge = \"require\"", 4)["strength"], "proved");
    assert_eq!(under("tests = [\"src/**\"]", 0)["tests"], json!(["src/lib.sh"]));
}

#[test]
fn a_build_folder_outside_the_tree_is_not_written() {
    for config in ["", COPY] {
        let repo = started("cp src/lib.sh ~/built/ && sh all", config);
        repo.mkdir(repo.home().join("built")).write("src/lib.sh", "answer=42\n");
        repo.cmd("verify").ok();
        let built =
            || std::fs::metadata(repo.home().join("built/lib.sh")).unwrap().modified().unwrap();
        let before = built();
        assert_ne!(repo.json(COMPLETE, 0)["strength"], "blind");
        assert_eq!(built(), before);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_challenge_leaves_no_process_even_when_it_is_killed() {
    for (config, is_killed) in [("", false), ("", true), (COPY, false), (COPY, true)] {
        let daemon = "setsid sh -c 'echo $$ > ~/new; mv ~/new ~/pid; exec sleep 60' &";
        let ending = if is_killed { "sleep 60" } else { "until [ -e ~/pid ]; do sleep 0.05; done" };
        let repo = started(&format!("sh all || {{ {daemon} {ending}; false; }}"), config);
        repo.write("src/lib.sh", "answer=42\n");
        repo.cmd("verify").ok();
        let mut gate =
            repo.cmd("verify --challenge").into_command().stdout(Stdio::null()).spawn().unwrap();
        wait_until(&|| repo.exists(repo.home().join("pid")));
        if is_killed {
            gate.kill().unwrap();
        }
        gate.wait().unwrap();
        let process = format!("/proc/{}/cmdline", repo.read(repo.home().join("pid")).trim());
        wait_until(&|| std::fs::read(&process).unwrap_or_default().is_empty());
        wait_until(&|| std::fs::read_dir(repo.tmp()).unwrap().count() == 0);
        repo.cmd("verify").ok();
        assert_eq!(repo.read("src/lib.sh"), "answer=42\n");
        assert_eq!(repo.json("held list", 0), json!([]));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_killed_challenge_leaves_the_tree_its_caches_and_their_times() {
    for config in ["", COPY] {
        let spoil = "rm -r tests; date >> target/lib.sh; echo $$ > ~/new; mv ~/new ~/pid";
        let repo = started(&format!("sh all || {{ {spoil}; sleep 60; }}"), config);
        repo.write("src/lib.sh", "answer=42\n");
        repo.cmd("verify").ok();
        let before = listing(&repo);
        let mut gate = repo.cmd(COMPLETE).into_command().stdout(Stdio::null()).spawn().unwrap();
        wait_until(&|| repo.exists(repo.home().join("pid")));
        gate.kill().and_then(|()| gate.wait()).unwrap();
        let process = format!("/proc/{}/cmdline", repo.read(repo.home().join("pid")).trim());
        wait_until(&|| std::fs::read(&process).unwrap_or_default().is_empty());
        // The next command finishes what a killed one left, and must land none of it.
        repo.cmd("exec -- true").ok();
        assert_eq!(listing(&repo), before, "{config}");
    }
}

#[test]
fn a_challenge_beside_a_siblings_build_takes_nothing_from_it_and_adds_nothing() {
    for config in ["", COPY] {
        let pause = "touch ~/paused; until [ -e ~/built ]; do sleep 0.02; done; touch target/late";
        let repo = started(&format!("sh all || {{ {pause}; false; }}"), config);
        repo.write("src/lib.sh", "answer=42\n");
        repo.cmd("verify").ok();
        let mut gate = repo.cmd(COMPLETE).into_command().stdout(Stdio::null()).spawn().unwrap();
        wait_until(&|| repo.exists(repo.home().join("paused")));
        repo.shepherd(&["exec", "--", "sh", "-c", "cp src/lib.sh target/sibling"]).ok();
        let built = listing(&repo);
        repo.write(repo.home().join("built"), "");
        assert!(gate.wait().unwrap().success());
        assert_eq!(listing(&repo), built, "{config}");
        assert_eq!([repo.read("target/lib.sh"), repo.read("target/sibling")], ["answer=42\n"; 2]);
    }
}

#[test]
fn others_edits_meanwhile_cost_no_more_than_three_runs() {
    // Each failure waits until the test has edited a file outside `Touch`.
    let pause = "touch ~/paused; while [ -e ~/paused ]; do sleep 0.02; done";
    for (answer, strengths) in [(42, ["proved"; 2]), (43, ["unchallenged", "changed-tests"])] {
        let repo = started(&format!("sh all || {{ {pause}; false; }}"), "");
        repo.write("src/lib.sh", format!("answer={answer}\n"));
        repo.write("tests/answer.sh", expects(answer));
        repo.cmd("verify").ok();
        let paused = repo.home().join("paused");
        let (report, is_copy) = std::thread::scope(|scope| {
            let command = repo.cmd("verify --challenge --json");
            let challenge = scope.spawn(|| command.json());
            let mut is_copy = false;
            while !challenge.is_finished() {
                if repo.exists(&paused) {
                    is_copy = repo.sh("ls -d $TMPDIR/*/tree").run().code == Some(0);
                    repo.write("notes", runs(&repo).to_string()).remove(&paused);
                }
                std::thread::sleep(Duration::from_millis(5));
            }
            (challenge.join().unwrap(), is_copy)
        });
        assert_eq!(report["strength"], strengths[usize::from(is_copy)]);
        // Two of the runs are `verify`'s own.
        assert!(runs(&repo) <= 2 + 3, "{} runs", runs(&repo));
    }
}

#[test]
fn ci_warns_of_weakened_checks_unless_the_challenge_is_required() {
    for (config, code) in [("", 0), ("[verify]\nchallenge = \"require\"\n", 4)] {
        let repo = project("sh all", config);
        repo.edit("[ ]", "[x]");
        repo.remove("tests/answer.sh").commit("Done");
        let report = repo.json("check --base HEAD~", code);
        assert_eq!(report["strength"], "weakened");
        assert_has(&report[if code == 0 { "warnings" } else { "problems" }], "tests/answer.sh");
        assert!(!repo.exists(".shepherd/state"));
    }
}

#[test]
fn a_pipe_to_tail_hides_no_failure() {
    started("sh all 2>&1 | tail -5", "").refused("verify", "run-failed");
}

#[test]
fn a_change_does_not_close_once_a_ticked_tasks_checks_fail() {
    let repo = started("sh all", "");
    repo.write("src/lib.sh", "answer=42\n");
    repo.cmd("verify").ok();
    repo.cmd(COMPLETE).ok();
    let count = runs(&repo);
    repo.cmd("gate change-close").ok();
    assert_eq!(runs(&repo), count, "nothing has changed");
    repo.write("src/lib.sh", "answer=0\n");
    assert_has(repo.refused("gate change-close", "run-failed"), "task 1.1 is ticked");
    repo.write("src/lib.sh", "answer=$((6 * 7))\n");
    repo.cmd("gate change-close").ok();
}
