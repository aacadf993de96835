//! What a lane is given beyond its commit, and what happens when that is not enough.

use serde_json::json;
use shepherd_testkit::Sandbox;
use shepherd_testkit::stand_in::{self, Agent};

use crate::words::{LEFT, ONE_TASK, TWO_LANES};
use crate::{BINARY, OPEN, TASKS};

const LOCAL_CONFIG: &str = ".shepherd/shepherd.local.toml";

/// A repository with `plan`, in which the user has run `set_up` and then `shepherd init`.
pub(crate) fn project(plan: &str, set_up: &str) -> Sandbox {
    project_in(Sandbox::new(BINARY), plan, set_up)
}

pub(crate) fn project_in(mut sandbox: Sandbox, plan: &str, set_up: &str) -> Sandbox {
    sandbox.write(TASKS, plan).write("a.txt", "a\n").write("b.txt", "b\n").mkdir(".shepherd");
    sandbox.sh(&format!("set -e; {set_up}")).ok();
    stand_in::init(&mut sandbox);
    sandbox
}

/// The root of a run that has just been opened.
pub(crate) fn root(sandbox: &Sandbox) -> Agent<'_> {
    let root = Agent::main(sandbox, "root");
    root.sh(OPEN).ok();
    root
}

/// The work that the plans in `words` ask for.
pub(crate) fn finish_a_file(brief: &str) -> String {
    format!("echo done > {}.txt", if brief.contains("#1.1") { 'a' } else { 'b' })
}

fn checked_by(command: &str) -> String {
    ONE_TASK.replace("grep -q done a.txt", command)
}

#[test]
fn a_lane_gets_the_included_files_and_its_own_set_up_wherever_it_lies() {
    let plan =
        TWO_LANES.replace("Run: ", "Run: grep -q KEY .env && test ! -e other && venv/tool && ");
    let sandbox = project(
        &plan,
        "printf '.env\\nother\\nvenv\\nmade\\n' > .gitignore; printf '.env\\nb.txt\\n' > .worktreeinclude
         echo KEY=1 > .env; touch other",
    );
    let setup = "[lanes]\ndir = '../lanes'\nsetup = [
        'mkdir -p venv && echo true > venv/tool && chmod +x venv/tool && touch made',
        'echo PORT=$SHEPHERD_LANE_INDEX >> .env; echo $SHEPHERD_LANE $(cat .env) >> ~/log']\n";
    sandbox.write(LOCAL_CONFIG, setup);
    let rest = root(&sandbox).lead(&finish_a_file).closed();
    assert!(rest.did.contains("failed in the main tree, but passed"), "{}", rest.did);
    assert_eq!(sandbox.read(sandbox.home().join("log")), "left KEY=1 PORT=1\nright KEY=1 PORT=2\n");
    assert_eq!(sandbox.read(".env"), "KEY=1\n");
    assert_eq!(sandbox.sh("ls -A ../lanes").ok().stdout, "");
}

#[test]
fn set_up_runs_again_for_a_new_lock_file_and_asks_once_when_it_fails() {
    let plan = ONE_TASK.replace("Touch: a.txt", "Touch: a.txt, uv.lock");
    let sandbox = project(&plan, "echo one > uv.lock");
    sandbox
        .write(LOCAL_CONFIG, "[lanes]\nsetup = 'echo tried >> ~/log; echo no registry; exit 9'\n");
    let (root, log) = (root(&sandbox), || sandbox.read(sandbox.home().join("log")));
    for _ in 0..2 {
        let rest =
            root.lead(&finish_a_file).asks(&["no registry", "exit status 9", "[lanes] setup"]);
        assert!(rest.writers.is_empty());
    }
    assert_eq!(log(), "tried\n");

    sandbox.write(LOCAL_CONFIG, "[lanes]\nsetup = 'cat uv.lock >> ~/log'\n");
    root.lead(&|_| {
        sandbox.shepherd(&["lane", "prepare"]).code(3).has("[lane-prepare]");
        "echo done > a.txt; echo two > uv.lock".into()
    })
    .closed();
    assert_eq!(log(), "tried\none\ntwo\n");
}

#[test]
fn a_missing_program_is_warned_of_and_goes_to_the_user_not_to_more_coders() {
    let make =
        "mkdir -p .venv/bin && echo grep -q done a.txt > .venv/bin/t && chmod +x .venv/bin/t";
    let sandbox = project(&checked_by(".venv/bin/t"), &format!("echo .venv > .gitignore; {make}"));
    let root = root(&sandbox);
    root.sh("shepherd run verify").ok().has("needs .venv/bin/t, which git ignores");
    let rest = root.lead(&finish_a_file).asks(&["no `.venv/bin/t`", "[lanes] setup"]);
    assert_eq!(rest.writers.len(), 1);
    sandbox
        .shepherd(&["verify"])
        .cwd(sandbox.path(LEFT))
        .code(3)
        .has("a program was not found")
        .has(".worktreeinclude");

    sandbox.write(LOCAL_CONFIG, format!("[lanes]\nsetup = '{make}'\n"));
    root.sh("shepherd run verify").ok().lacks("warning");
    assert!(root.lead(&finish_a_file).closed().writers.is_empty());
}

#[test]
fn set_up_is_suggested_from_lock_files_and_a_run_that_names_the_main_tree_is_warned_of() {
    let sandbox = project(
        ONE_TASK,
        "mkdir -p 'my api' tests/x; touch pnpm-lock.yaml package-lock.json 'my api/uv.lock' tests/x/go.sum
         printf '[project.optional-dependencies]\\ntest = []\\n' > 'my api/pyproject.toml'",
    );
    let expected =
        json!(["pnpm install --frozen-lockfile", "cd './my api' && uv sync --frozen --extra test"]);
    for command in ["init", "run verify csv-export"] {
        let found = sandbox.sh(&format!("shepherd {command} --json")).json();
        assert_eq!(found["suggested_setup"], expected);
        sandbox.sh(&format!("shepherd {command}")).ok().has("setup = [\"pnpm install");
    }
    let verify = |run: &str| {
        sandbox.write(TASKS, checked_by(run)).shepherd(&["run", "verify", "csv-export"]).ok()
    };
    let repo = sandbox.repo().display().to_string();
    verify(&format!("cd {repo} && make"))
        .has("tasks.md:2: the `Run` of task 1.1 names the main tree");
    verify(&format!("make -C {repo}-tools")).lacks("warning");
}

#[test]
fn the_line_that_keeps_a_runner_out_of_the_lanes_is_given_until_it_is_there() {
    let sandbox = project(ONE_TASK, r#"echo '{"devDependencies": {"jest": "29"}}' > package.json"#);
    let line = "modulePathIgnorePatterns: ['<rootDir>/.shepherd/lanes/']";
    let rest = root(&sandbox).lead(&|brief| {
        sandbox.shepherd(&["lane", "open", "left"]).ok().has(line);
        sandbox
            .write("jest.config.js", line)
            .shepherd(&["lane", "open", "left"])
            .ok()
            .lacks("jest");
        sandbox.remove("jest.config.js");
        finish_a_file(brief)
    });
    assert!(rest.closed().did.contains(line));
}

/// The check loads its code from wherever an environment's `.pth` file says, as Python does.
#[test]
fn work_whose_checks_test_the_main_tree_does_not_land_until_the_lane_has_its_own_install() {
    for mode in ["", "[shell]\nmode = 'audited'\n", "[verify]\nchallenge_seconds = 0\n"] {
        let install = r#"mkdir -p .venv/bin .venv/lib/p/site-packages
            echo "$PWD" > .venv/lib/p/site-packages/demo.pth
            echo '. "$(cat "$(dirname "$0")"/../lib/p/site-packages/demo.pth)/a.txt"; f' > .venv/bin/t
            chmod +x .venv/bin/t"#;
        let set_up = format!("echo .venv > .gitignore; echo 'f() {{ :; }}' > a.txt; {install}");
        let mut sandbox = project(&checked_by("t"), &set_up);
        let path = sandbox.sh("printf %s \"$PWD/.venv/bin:$PATH\"").ok().stdout;
        sandbox.set_env("PATH", path).write(LOCAL_CONFIG, mode);
        let root = root(&sandbox);
        root.sh("shepherd run verify").ok().has("editable install");
        root.lead(&|_| "echo : > a.txt".into()).asks(&["test the main tree", "editable install"]);
        sandbox.shepherd(&["review", "waive", "1.1", "--reason", "trusted"]).ok();
        sandbox
            .sh("shepherd accept; shepherd gate task-complete")
            .cwd(sandbox.path(LEFT))
            .code(3)
            .has("tests-main-tree");
        assert_eq!(sandbox.read("a.txt"), "f() { :; }\n");
        assert_eq!(sandbox.read(format!("{LEFT}/a.txt")), ":\n");

        sandbox.write(LOCAL_CONFIG, format!("{mode}[lanes]\nsetup = '''{install}'''\n"));
        let rest = root.lead(&|_| "echo 'f() { true; }' > a.txt".into()).closed();
        assert_eq!((rest.writers.len(), &*sandbox.read("a.txt")), (1, "f() { true; }\n"));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_check_that_reaches_the_main_tree_by_any_other_way_is_caught_where_there_are_views() {
    for dir in [".shepherd/lanes", "../lanes"] {
        let sandbox = project(&checked_by("sh ~/code"), "echo : > a.txt; ln -s $PWD/a.txt ~/code");
        if sandbox.shepherd(&["exec", "--mode", "staged", "--", "true"]).run().code != Some(0) {
            return shepherd_testkit::cannot_run("this system has no staged view");
        }
        sandbox.write(LOCAL_CONFIG, format!("[lanes]\ndir = '{dir}'\n"));
        root(&sandbox).lead(&|_| "rm a.txt".into()).asks(&["test the main tree", "likely cause"]);
        assert_eq!(sandbox.read("a.txt"), ":\n");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn what_set_up_writes_to_tracked_files_is_kept_out_and_reported() {
    let sandbox = project(ONE_TASK, "");
    sandbox.write(LOCAL_CONFIG, "[lanes]\nsetup = 'echo changed > b.txt; true'\n");
    let rest = root(&sandbox).lead(&finish_a_file).closed();
    assert!(rest.did.contains("may change only ignored files, not b.txt"), "{}", rest.did);
    assert_eq!(sandbox.read("b.txt"), "b\n");
}

#[test]
fn a_check_that_merely_notices_nothing_still_lands() {
    let sandbox = project(&checked_by("test -e b.txt"), "");
    root(&sandbox).lead(&finish_a_file).closed();
}

#[cfg(target_os = "linux")]
#[test]
fn an_ignored_file_lands_from_a_lane_on_another_file_system() {
    let lanes = tempfile::tempdir_in("/dev/shm").unwrap();
    let sandbox = project(ONE_TASK, "rm a.txt; echo a.txt > .gitignore");
    sandbox.write(LOCAL_CONFIG, format!("[lanes]\ndir = '{}'\n", lanes.path().display()));
    root(&sandbox).lead(&finish_a_file).closed();
    assert_eq!(sandbox.read("a.txt"), "done\n");
}
