//! Plans of other formats, and OpenSpec's in a package: finding them, and ticking them.

use serde_json::json;
use shepherd_testkit::{Sandbox, stand_in};

use crate::{LIGHT, Repo, TASKS, assert_has};

const CONFIG: &str = ".shepherd/shepherd.toml";
const CHECKED: &str = "[verify]\nrun = [\"grep -q done src/a.txt\"]\n";
const SPEC_KIT: (&str, &str) =
    ("specs/001-a/tasks.md", "\u{feff}## Phase 1\r\n\r\n- [ ] T001 [P] Finish src/a.txt\r\n");
const STEPS: &str = "### Task 1: Finish\n**Files:**\n- Create: `src/a.txt`\n\n- [ ] Step 1: Write\n\
    * [ ] Step 2: Check\n\nRun: `grep -q done src/a.txt`\nExpected: PASS";

fn repo(files: &[(&str, &str)]) -> Repo {
    let sandbox = Sandbox::new(env!("CARGO_BIN_EXE_shepherd"));
    for (path, text) in files {
        sandbox.write(path, text);
    }
    sandbox.commit("Plan");
    Repo(sandbox)
}

#[test]
fn a_plan_of_each_format_goes_to_ticked_boxes_and_no_other_byte_changes() {
    let listed = format!("{CHECKED}[tasks]\nplans = [\"notes/*.md\"]\n");
    for (file, plan, flag) in [
        (SPEC_KIT.0, SPEC_KIT.1, ""),
        (".kiro/specs/a/tasks.md", "- [ ] 1. Finish\n  - _Requirements: 1.1_\n", ""),
        ("docs/superpowers/plans/a.md", STEPS, ""),
        ("notes/a.md", "1. [ ] Finish\n", ""),
        ("TODO.md", "* [ ] Finish\n", " --plan TODO.md"),
    ] {
        let repo = repo(&[(file, plan), (CONFIG, &listed), ("docs/plans/design.md", "# Prose\n")]);
        let base = repo.git(&["rev-parse", "HEAD"]);
        let next = &repo.json(&format!("context{flag}"), 0)["nextAction"]["command"];
        repo.sh(next.as_str().unwrap()).ok();
        repo.refused("verify", "run-failed");
        repo.write("src/a.txt", "done\n");
        repo.cmd("verify").ok();
        repo.cmd("gate task-complete").ok();
        assert_eq!(repo.read(file), plan.replace("[ ]", "[x]"));
        assert_eq!(repo.json(&format!("gate change-close{flag}"), 0)["warnings"], json!([]));
        let checked = repo.json(&format!("check --base {}{flag}", base.trim()), 0);
        assert_eq!(checked["runs"][0]["command"], "grep -q done src/a.txt");
    }
}

#[test]
fn an_agent_is_held_to_what_is_inferred_and_may_tick_its_own_steps() {
    let mut repo = repo(&[("docs/plans/a.md", STEPS), ("docs/plans/b.md", STEPS)]);
    stand_in::init(&mut repo.0);
    let main = stand_in::Agent::main(&repo, "one");
    main.sh("shepherd task show --change a")
        .ok()
        .has("Inferred, not written under the task: Run, Touch");
    main.sh("shepherd gate task-start --change a").ok();
    main.put("docs/plans/a.md", &STEPS.replacen("[ ]", "[x]", 1)).may_write("src/a.txt");
    main.may_not_write("docs/plans/b.md", "path-in-declared-scope");
}

#[test]
fn a_task_with_nothing_to_hold_it_to_says_what_to_add() {
    let repo = repo(&[(".kiro/specs/a/tasks.md", "\n- [ ] 1. Finish\n- [ ]* 2. Polish\n")]);
    let message = repo.refused("gate task-start", "missing-touch");
    assert_has(&message, ".kiro/specs/a/tasks.md:2: ");
    assert_has(&message, "`[verify] run`");
    repo.write(".kiro/specs/a/tasks.md", "- [x] 1. Finish\n- [ ]* 2. Polish\n");
    repo.cmd("gate change-close").ok().has("task 2 is optional");
}

#[test]
fn a_task_that_writes_a_failing_test_completes_and_its_code_must_pass_it() {
    let plan = "## Story\n### Tests\n- [ ] T001 Test it in tests/a.sh\n### Code\n- [ ] T002 Write src/a.txt\n";
    let repo = repo(&[(SPEC_KIT.0, plan), (CONFIG, "[verify]\nrun = [\"sh tests/a.sh\"]\n")]);
    repo.cmd("gate task-start").ok();
    repo.write("tests/a.sh", "grep -q done src/a.txt\n");
    repo.cmd("gate task-complete").ok().has("checked only with task T002");
    repo.cmd("gate task-start").ok();
    repo.refused("verify", "run-failed");
    repo.write("src/a.txt", "done\n");
    for command in ["verify", "gate task-complete", "gate change-close"] {
        repo.cmd(command).ok();
    }
}

#[test]
fn a_plans_path_does_for_its_name() {
    let repo = repo(&[SPEC_KIT, ("TODO.md", "- [ ] Tidy\n"), (CONFIG, CHECKED)]);
    repo.cmd("run verify TODO.md").ok().has("The plan of TODO verifies");
    repo.cmd("run verify specs/001-a/").ok().has("The plan of 001-a verifies");
    repo.cmd("task list --change TODO.md").ok().has("t1 Tidy");
}

#[test]
fn a_list_explains_the_kinds_of_task_that_it_has() {
    let repo = repo(&[("TODO.md", "- [ ] Tidy\n  - Touch: a.txt\n")]);
    let list = repo.cmd("task list --plan TODO.md").ok();
    list.has("Tidy (light)").has("A light task names its files").lacks("full");
}

#[test]
fn a_started_task_follows_the_projects_checks() {
    let repo =
        Repo::new("- [ ] 1.1 Export\n  - Touch: src/**\n  - Verify: it shows on every page\n");
    repo.cmd("gate task-start").ok();
    repo.write(CONFIG, "[verify]\nrun = \"false\"\n");
    repo.refused("verify", "run-failed");
    repo.write(CONFIG, "[verify]\nrun = \"true\"\n");
    assert_eq!(repo.json("verify", 0)["runs"][0]["command"], "true");
}

#[test]
fn a_plain_task_with_a_remark_lets_its_change_close() {
    Repo::new("- [x] 1.1 Add a footer\n  - Verify: it shows on every page\n")
        .cmd("gate change-close")
        .ok();
}

#[test]
fn a_name_that_two_plans_have_is_refused_until_one_is_chosen() {
    let other = "specs/csv-export/tasks.md";
    let repo = repo(&[(TASKS, LIGHT), (other, SPEC_KIT.1), (CONFIG, CHECKED)]);
    repo.cmd("task list --change csv-export").code(1).has(TASKS).has(other).has("--plan");
    repo.cmd("task list --plan specs/csv-export --change other").code(1).has("not `other`");
    repo.cmd("task list --plan ../nothing.md").code(1).has("there is no plan");
    repo.cmd(&format!("gate task-start --plan {other}")).ok();
    repo.cmd("task list --change csv-export").ok().has("T001");
    repo.cmd(&format!("gate task-start --plan {TASKS}")).code(1).has(other).has("work has begun");
}

#[test]
fn the_only_change_of_openspecs_stays_the_default_beside_other_plans() {
    let repo = repo(&[(TASKS, LIGHT), SPEC_KIT, ("docs/plans/csv-export.md", "# Prose\n")]);
    repo.cmd("task list").ok().has("Export bookmarks");
    repo.cmd("task list --change csv-export").ok().has("Export bookmarks");
    repo.cmd("task list --change 001-a").ok().has("T001");
}

#[test]
fn openspec_is_found_in_a_package() {
    let [web, api] = ["web", "api"].map(|package| format!("packages/{package}/{TASKS}"));
    let plan = "- [ ] 1.1 Export\n  - Touch: packages/web/src/**\n  - Run: test -f packages/web/src/a\n\
        - [ ] 1.2 Import\n  - Touch: src/**\n";
    let repo = repo(&[(&web, plan), (&api, LIGHT), ("packages/web/src/old", "")]);
    let inside = |line: &str| repo.cmd(line).cwd(repo.path("packages/web/src"));
    repo.cmd("task list --change csv-export").code(1).has(&web).has(&api);
    inside("task show --task 1.2").ok().has("did you mean `packages/web/src/**`?");
    inside("gate task-start").ok();
    let elsewhere = repo.cmd("gate task-start --change csv-export").cwd(repo.path("packages/api"));
    elsewhere.code(1).has("work has begun");
    repo.write("packages/web/src/a", "");
    repo.cmd("verify").ok();
    repo.cmd("gate task-complete").ok();
    assert_eq!([repo.read(&web), repo.read(&api)], [&plan.replacen("[ ]", "[x]", 1), LIGHT]);
    assert_eq!(repo.json("check --base HEAD", 0)["selection"]["tasks"], json!(["csv-export#1.1"]));
}

#[test]
#[ignore = "needs the public plans, in the folder that SHEPHERD_PLAN_CASES names"]
fn each_public_plan_is_found_and_can_be_run() {
    let folder = std::env::var("SHEPHERD_PLAN_CASES").expect("SHEPHERD_PLAN_CASES is not set");
    let text = |name: &str| std::fs::read_to_string(format!("{folder}/{name}")).unwrap();
    let expected = text("expected.tsv");
    assert!(expected.lines().count() > 1);
    for row in expected.lines().skip(1) {
        let row: Vec<_> = row.split('\t').collect();
        for plan in [text(row[0]), text(row[0]).replace("[X]", "[ ]")] {
            let repo = repo(&[(row[2], &plan), (CONFIG, CHECKED)]);
            let listed = repo.json("task list", 0);
            assert_eq!(listed["tasks"].as_array().unwrap().len().to_string(), row[4]);
            repo.cmd(&format!("run verify {}", row[3])).ok();
            repo.cmd("gate task-start --no-guard").ok();
            repo.cmd(&format!("run open {}", row[3])).ok();
        }
    }
}
