//! The audited shell, while the main agent works beside a coder.

use std::process::Stdio;
use std::time::Duration;

use crate::host::{Agent, CONFIG, Repo};

fn audited_repo() -> Repo {
    let repo = Repo::new();
    repo.write(CONFIG, "[shell]\nmode = \"audited\"\n").commit("Audit");
    repo
}

/// Runs the coder's script, which its command does not show, and `meanwhile` before that ends.
/// Gives the findings and standard error.
fn beside(
    repo: &Repo,
    coder: &Agent,
    script: &str,
    meanwhile: impl FnOnce(),
) -> (Vec<String>, String) {
    let gate = repo.tmp().join("gate");
    let wait = "for _ in $(seq 6000); do [ -e $TMPDIR/gate ] || break; sleep 0.01; done";
    repo.write(repo.tmp().join("job"), format!("{script}\n: > $TMPDIR/gate\n{wait}"));
    let mut command = coder.sh("sh $TMPDIR/job").into_command();
    let running = command.stderr(Stdio::piped()).spawn().unwrap();
    assert!((0..6000).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        gate.exists()
    }));
    meanwhile();
    repo.remove(gate);
    let stderr = String::from_utf8(running.wait_with_output().unwrap().stderr).unwrap();
    let named = stderr.lines().filter_map(|line| line.strip_prefix("  "));
    (named.filter(|line| !line.starts_with(' ')).map(str::to_owned).collect(), stderr)
}

#[test]
fn anothers_git_write_accounts_only_for_what_it_can_have_done() {
    let repo = audited_repo();
    let main = repo.main();
    let coder = main.coder("a/**");
    repo.write("b/two.txt", "a person's work\n");
    let script = "git commit -q --allow-empty -m hidden; git tag mine; git restore b/two.txt";
    let (found, _) = beside(&repo, &coder, script, || {
        main.sh("git add README.md && git commit -q --allow-empty -m Own && git tag v1").ok();
    });
    assert_eq!(found, ["b/two.txt", "refs/heads/main", "refs/tags/mine"]);

    repo.write("b/two.txt", "spoilt\n").write("README.md", "better\n");
    let (_, stderr) = beside(&repo, &coder, "echo 1 > a/one.txt", || {
        main.sh("git restore b/two.txt && git commit -qm \"$(echo Docs)\" README.md").ok();
        main.sh("git checkout -q -b topic HEAD~1 && git tag v2 && git branch spare").ok();
        main.sh("git merge -q main && git branch -qD spare && git tag -d v1").ok();
    });
    assert_eq!(stderr, "");
}

#[test]
fn the_main_agents_shell_write_is_not_charged_to_the_coder() {
    let repo = audited_repo();
    let main = repo.main();
    let coder = main.coder("a/**");
    let (found, _) = beside(&repo, &coder, "echo x > stray", || {
        main.sh("echo x > README.md; cd b && sed -i s/two/2/ two.txt").ok();
    });
    assert_eq!(found, ["stray"]);

    let (found, stderr) = beside(&repo, &coder, "true", || {
        main.sh("echo 'echo y > README.md' | sh").ok();
    });
    assert!(found.is_empty() && stderr.contains("README.md"), "{stderr}");
    coder.sh("echo 'echo z > README.md' | sh").code(77);
}

#[test]
fn a_command_that_was_proposed_and_never_run_excuses_nothing() {
    let repo = audited_repo();
    let main = repo.main();
    let coder = main.coder("a/**");
    main.bash("npm test").passes();
    let (found, _) = beside(&repo, &coder, "echo x > stray", || {
        main.bash("make; echo x > stray").passes();
    });
    assert_eq!(found, ["stray"]);
}

#[test]
fn a_change_that_a_running_command_could_have_made_too_is_logged_as_suspected() {
    let repo = audited_repo();
    let main = repo.main();
    let coder = main.coder("a/**");
    beside(&repo, &main, "true", || {
        coder.sh("echo 'echo x > stray' | sh").ok().stderr_has("either may have changed");
    });
    let log = repo.log("--refused");
    assert_eq!((&log[0]["subject"], &log[0]["outcome"]), (&"stray".into(), &"suspected".into()));
}

#[test]
fn a_finding_that_git_cannot_show_keeps_the_task_open_until_the_user_accepts_it() {
    let repo = audited_repo();
    let coder = repo.main().spawn("shepherd-coder", "Task: csv#1.1");
    coder.sh("echo 'git tag stray' | sh").code(77);
    coder.put("a/one.txt", "done\n").notify("SubagentStop");
    repo.cmd("verify --task 1.1").ok();
    let complete = || repo.cmd("gate task-complete --task 1.1");
    complete().code(4).has("unreviewed-finding").has("refs/tags/stray");
    repo.cmd("accept --task 1.1").ok();
    complete().ok();
}
