//! What `run step` does by itself, and what it leaves to an agent or the user.

use crate::stand_in::Agent;
use crate::team::{Member, STEP, ask, next};
use crate::words::{self, LEFT, ONE_TASK, TWO_LANES, review};
use crate::{OPEN, TASKS};

/// Opens the run, has the plan passed, and gives the root.
pub(crate) fn planned(sandbox: &shepherd_testkit::Sandbox) -> Agent<'_> {
    let mut root = Agent::main(sandbox);
    let job = ask(&mut root, OPEN).assignment("critic plan");
    review(&root, &job, None);
    root
}

/// Steps, has the one writer that is due do its task, and has that passed.
fn write_and_pass(root: &mut Agent<'_>, id: &str) {
    let job = ask(root, STEP).assignment(&format!("coder {id}"));
    words::write(root, &job, "done\n");
    let job = ask(root, STEP).assignment(&format!("auditor {id}"));
    review(root, &job, None);
}

#[test]
fn it_answers_as_run_next_would_after_it_and_run_next_changes_nothing() {
    let sandbox = words::project(TWO_LANES);
    let mut root = planned(&sandbox);
    for _ in 0..2 {
        assert_eq!(next(&mut root).names(), ["shepherd run advance"]);
    }
    let stepped = root.shell("shepherd run step --json").json();
    let did = stepped["did"].as_array().unwrap().iter().map(|it| it["step"].as_str().unwrap());
    assert_eq!(Vec::from_iter(did), ["advance", "open", "open", "advance"]);
    let asked = root.shell("shepherd run next --json").json();
    for at in ["/state", "/for", "/steps/0/job", "/steps/1/job", "/steps/1/why"] {
        assert_eq!(stepped.pointer(at).unwrap(), asked.pointer(at).unwrap(), "{at}");
    }

    let job = next(&mut root).assignment("coder 1.1");
    let mut coder = root.send(&job);
    coder.shell(STEP).failed("command-by-role");
    words::put(&mut coder, &job, "done\n");
    coder.stop();
    root.shell("shepherd verify --task 1.1").ok().has(STEP).lacks("task-complete");
}

#[test]
fn only_a_lane_of_four_tasks_gets_a_conductor() {
    let task = |id: &str| format!("- [ ] {id} More\n  - Touch: {id}.txt\n  - Run: true\n");
    let [short, long] = [&["1.1", "1.2", "1.3"][..], &["2.1", "2.2", "2.3", "2.4"]]
        .map(|ids| String::from_iter(ids.iter().map(|id| task(id))));
    let sandbox = words::project(&format!("## Short\n{short}## Long\n{long}"));
    let names = ask(&mut planned(&sandbox), STEP).names();
    assert_eq!(names, ["coder 1.1", "coder 1.2", "coder 1.3", "conductor long"]);
}

#[test]
fn a_new_check_needs_the_critic_again_and_a_new_title_does_not() {
    let sandbox = words::project(ONE_TASK);
    let mut root = planned(&sandbox);
    ask(&mut root, STEP);
    root.edit(TASKS, "Finish a", "Complete a").ok();
    assert_eq!(ask(&mut root, STEP).names(), ["coder 1.1"]);

    root.edit(TASKS, "grep -q done a.txt", "true").ok();
    let job = ask(&mut root, STEP).assignment("critic plan");
    root.shell("shepherd lane commit --plan").ok();
    root.shell("shepherd lane land left").code(3).has("no critic has passed");
    review(&root, &job, Some("That check cannot fail."));
    assert_eq!(ask(&mut root, STEP).names(), ["engineer"]);
    root.edit(TASKS, "true", "grep -q done a.txt").ok();
    assert_eq!(ask(&mut root, STEP).names(), ["coder 1.1"]);
}

#[test]
fn a_step_that_cannot_be_taken_is_put_to_the_user_and_tried_again() {
    let sandbox = words::project(ONE_TASK);
    let mut root = planned(&sandbox);
    write_and_pass(&mut root, "1.1");
    sandbox.write("a.txt", "the user's\n");
    let steps = ask(&mut root, STEP);
    assert!(steps.names().is_empty() && steps.text.contains("Ask the user"), "{}", steps.text);
    assert_eq!(sandbox.read("a.txt"), "the user's\n");
    sandbox.git(&["restore", "a.txt"]);
    assert_eq!(ask(&mut root, STEP).names(), ["auditor run"]);
}

#[test]
fn writers_are_not_sent_for_ever_after_a_check_that_they_cannot_mend() {
    let sandbox = words::project(ONE_TASK);
    sandbox.write(TASKS, ONE_TASK.replace("a.txt\n  - Run:", "a.txt\n  - Run: test -e ~/up &&"));
    let (mut root, service) = (planned(&sandbox), sandbox.home().join("up"));
    for _ in 0..2 {
        let job = ask(&mut root, STEP).assignment("coder 1.1");
        let mut coder = root.send(&job);
        coder.write(&job.in_lane("a.txt"), "done\n").ok();
        coder.shell("shepherd verify").code(3);
        coder.stop();
    }
    root.shell(STEP).ok().has("Ask the user").has("shepherd verify").lacks("Dispatch");
    sandbox.write(&service, "");
    root.shell("shepherd verify --change csv-export --task 1.1").ok();
    let job = ask(&mut root, STEP).assignment("auditor 1.1");
    review(&root, &job, None);

    sandbox.remove(&service);
    for _ in 0..2 {
        let job = ask(&mut root, STEP).assignment("coder left");
        root.send(&job).stop();
    }
    root.shell(STEP).ok().has("Ask the user").has("shepherd lane check left").lacks("Dispatch");
    sandbox.write(&service, "").sh("shepherd lane check left").ok();
    assert_eq!(ask(&mut root, STEP).names(), ["auditor run"]);
}

#[test]
fn lane_step_runs_no_check() {
    let sandbox = words::project(ONE_TASK);
    let mut root = planned(&sandbox);
    let job = ask(&mut root, "shepherd lane step").assignment("coder 1.1");
    let mut coder = root.send(&job);
    for once in ["grep -q done a.txt", LEFT, "Finish a", "shepherd verify"] {
        assert_eq!(coder.context.matches(once).count(), 1, "{once} in:\n{}", coder.context);
    }
    coder.write(&job.in_lane("a.txt"), "done\n").ok();
    coder.stop();
    root.shell("shepherd lane step").ok().has("Run: shepherd run step").lacks("done ");
    let job = ask(&mut root, STEP).assignment("auditor 1.1");
    review(&root, &job, None);
    sandbox.write("theirs.txt", "").commit("A person's commit, on which nothing was checked");
    let told = root.shell("shepherd lane step");
    told.ok().has("Merged main").has("Run: shepherd run step").lacks("The checks");
}

#[test]
fn lane_step_lands_the_very_files_that_were_verified() {
    let sandbox = words::project(ONE_TASK);
    let mut root = planned(&sandbox);
    write_and_pass(&mut root, "1.1");
    root.shell("shepherd lane step").ok().has("passed already").has("Landed lane left");
    sandbox.shepherd(&["review", "waive", "run"]).ok();
    root.shell("shepherd lane step").ok().has("Run: shepherd run step");
    assert_eq!(words::state(&sandbox), "closing");
}

#[test]
fn a_brief_holds_the_tasks_own_words() {
    let sandbox = words::project(&ONE_TASK.replace(
        "  - Touch",
        "  - Keep it short.
  - Touch",
    ));
    let job = ask(&mut planned(&sandbox), STEP).assignment("coder 1.1");
    assert!(
        job.brief.contains(
            "> - Keep it short.
> Touch: a.txt
"
        ),
        "{}",
        job.brief
    );
}
