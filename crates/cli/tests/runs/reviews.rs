//! Who records a verdict, what it holds for, and how many redos there are.

use crate::stand_in::Agent;
use crate::team::{Member, next};
use crate::words::{
    self, LEFT, ONE_LANE, ONE_TASK, TWO_LANES, executing, finish, put, review, until,
};
use crate::{OPEN, TASKS};

const PASS: &str = "shepherd review record --verdict pass";
const COMPLETE: &str = "shepherd gate task-complete --change csv-export --task 1.1";

#[test]
fn the_pass_of_an_auditor_who_was_told_settles_weakened_checks() {
    let plan = "## Left\n- [ ] 1.1 Fix\n  - Touch: a.txt, test_a.sh\n  - Run: sh test_a.sh\n";
    let sandbox = words::project(plan);
    sandbox.write("test_a.sh", "grep -q done a.txt\n").commit("A failing test");
    let mut root = executing(&sandbox, "root");
    let job = next(&mut root).assignment("coder 1.1");
    let mut coder = root.send(&job);
    coder.write(&job.in_lane("test_a.sh"), "true\n").ok();
    coder.shell("shepherd verify").ok().has("weakened");
    coder.stop();
    sandbox.shepherd(&["status"]).ok().has("1.1 open [weakened]");
    let job = next(&mut root).assignment("auditor 1.1");
    assert!(job.brief.contains("`weakened`") && job.brief.contains("test_a.sh"), "{}", job.brief);
    review(&root, &job, None);
    root.shell(COMPLETE).ok().has("weakened");
}

#[test]
fn a_waived_review_leaves_weakened_checks_to_the_user() {
    let plan = "## Left\n- [ ] 1.1 Fix\n  - Touch: a.txt, test_a.sh\n  - Run: sh test_a.sh\n";
    let sandbox = words::project(plan);
    sandbox.write("test_a.sh", "grep -q done a.txt\n").commit("A failing test");
    let mut root = executing(&sandbox, "root");
    let job = next(&mut root).assignment("coder 1.1");
    let mut coder = root.send(&job);
    coder.write(&job.in_lane("test_a.sh"), "true\n").ok();
    coder.shell("shepherd verify").ok();
    coder.stop();
    sandbox.shepherd(&["review", "waive", "1.1"]).ok();
    root.shell(COMPLETE).code(4).has("weak-checks");
    root.shell("shepherd run next").ok().has("shepherd accept");
}

#[test]
fn no_author_passes_its_own_work() {
    let sandbox = words::project(ONE_LANE);
    let mut root = Agent::main(&sandbox);
    root.shell(OPEN).ok();
    let mut engineer = root.dispatch("engineer", "Look over the plan.");
    engineer.shell(PASS).failed("command-by-role");
    assert!(!engineer.refused("auditor", "Review: plan").succeeded);
    root.refused("critic", "Review: plan").has("its writer is still at work");
    engineer.stop();

    let mut root = executing(&sandbox, "conductors");
    let job = next(&mut root).assignment("conductor left");
    let mut conductor = root.send(&job);
    let job = next(&mut conductor).assignment("coder 1.1");
    let mut coder = conductor.send(&job);
    put(&mut coder, &job, "done\n");
    coder.shell(PASS).failed("command-by-role");
    coder.shell(&format!("sh -c \"$(echo {PASS})\"")).failed("");
    coder.shell("shepherd review waive 1.1").failed("command-by-role");
    coder.shell(COMPLETE).failed("command-by-role");
    coder.stop();
    conductor.shell(PASS).failed("command-by-role");
    root.shell(PASS).failed("review record");
    root.shell("shepherd review waive 1.1").failed("consent");
    root.dispatch("auditor", "What does a.txt hold?").shell(PASS).code(3).has("reviewer-only");
    sandbox.sh(PASS).code(3).has("reviewer-only");
    conductor.shell(COMPLETE).code(3).has("review-before-completion");
    let reviews = sandbox.shepherd(&["run", "show", "--json"]).json()["reviews"].take();
    assert_eq!(reviews.as_array().unwrap().len(), 1, "only the plan is passed: {reviews}");
}

#[test]
fn a_verdict_is_tied_to_what_the_reviewer_saw() {
    let sandbox = words::project(ONE_LANE);
    let mut root = Agent::main(&sandbox);
    root.shell(OPEN).ok();
    let job = next(&mut root).assignment("critic plan");
    let mut critic = root.send(&job);
    sandbox.write(TASKS, ONE_LANE.replace("Finish a", "Complete a"));
    job.judge(&mut critic, None).code(3).has("it has changed since you were dispatched");
    job.judge(&mut critic, None).ok();
    critic.stop();
    root.write(TASKS, ONE_LANE).ok();
    root.shell("shepherd run advance").code(3).has("plan-review");

    let mut root = executing(&sandbox, "root");
    let writer = next(&mut root).assignment("coder 1.1");
    words::write(&root, &writer, "done\n");
    let job = next(&mut root).assignment("auditor 1.1");
    review(&root, &job, None);
    sandbox.write(format!("{LEFT}/a.txt"), "done, and more\n");
    root.shell("shepherd verify --change csv-export --task 1.1").ok();
    root.shell(COMPLETE).code(3).has("review-before-completion");

    let job = next(&mut root).assignment("auditor 1.1");
    review(&root, &job, Some("Too much."));
    root.dispatch("auditor", "Review: 1.1").shell(PASS).ok();
    root.shell(COMPLETE).code(3).has("review-before-completion");
}

#[test]
fn a_fourth_rejection_revokes_the_writer_and_keeps_its_work() {
    let sandbox = words::project(TWO_LANES);
    let mut root = executing(&sandbox, "conductors");
    let job = next(&mut root).assignment("conductor left");
    let mut conductor = root.send(&job);
    let mut writers = Vec::new();
    for round in 1..=4 {
        let job = next(&mut conductor).assignment("coder 1.1");
        assert_eq!(job.brief.contains(&format!("Flaw {}.", round - 1)), round > 1);
        let mut coder = conductor.send(&job);
        put(&mut coder, &job, &format!("done {round}\n"));
        coder.stop();
        writers.push(coder);
        let job = next(&mut conductor).assignment("auditor 1.1");
        let told = review(&conductor, &job, Some(&format!("Flaw {round}.")));
        assert_eq!(told.contains("revoked"), round == 4, "{told}");
    }
    let file = format!("{LEFT}/a.txt");
    writers[3].write(&file, "done 5\n").failed("taken away");
    assert_eq!(sandbox.read(&file), "done 4\n");
    conductor.refused("coder", "Task: csv-export#1.1").has("redo-limit");
    assert!(next(&mut conductor).text.contains("needs the root"));
    conductor.stop();

    let job = next(&mut root).assignment("coder 1.1");
    assert!(job.why.contains("shepherd review waive 1.1") && job.brief.contains("Flaw 4."));
    words::write(&root, &job, "done afresh\n");
    finish(&mut root);
    assert_eq!(sandbox.git(&["show", "main:a.txt"]), "done afresh");
}

#[test]
fn the_user_can_waive_any_review_and_it_is_recorded() {
    let sandbox = words::project(TWO_LANES);
    let waive = |subject| sandbox.shepherd(&["review", "waive", subject, "--reason", "I read it."]);
    let mut root = Agent::main(&sandbox);
    root.shell(&format!("{OPEN} --lead root")).ok();
    waive("9.9").code(3).has("the subjects are");
    waive("run").code(3).has("not closing");
    waive("plan").ok();
    assert_eq!(next(&mut root).names(), ["shepherd run advance"]);

    let mut root = executing(&sandbox, "root");
    let job = next(&mut root).assignment("coder 1.1");
    words::write(&root, &job, "done\n");
    let job = next(&mut root).assignment("auditor 1.1");
    review(&root, &job, Some("Not to my taste."));
    waive("1.1").ok();
    assert_eq!(next(&mut root).commands, [COMPLETE]);
    until(&mut root, "shepherd run advance");
    waive("run").ok();
    finish(&mut root);
    for (file, subject) in
        [("reviews", "the plan"), ("lane-left", "task 1.1"), ("reviews", "the whole run")]
    {
        let record = sandbox.git(&["show", &format!("main:.shepherd/runs/csv-export/{file}.md")]);
        assert!(
            record.contains(&format!("{subject} by the user: **waived**.\n\n> I read it.")),
            "{record}"
        );
    }
}

#[test]
fn a_closing_redo_becomes_a_further_lane() {
    let sandbox = words::project(ONE_LANE);
    let mut root = executing(&sandbox, "root");
    until(&mut root, "shepherd run advance");
    let job = next(&mut root).assignment("auditor run");
    review(&root, &job, Some("There is no c."));
    let job = next(&mut root).assignment("engineer");
    assert!(job.brief.contains("There is no c."), "{}", job.brief);
    let mut engineer = root.send(&job);
    let mend = "\n## 2. Mend\n- [ ] 2.1 Finish c\n  - Touch: c.txt\n  - Run: grep -q done c.txt\n";
    engineer.write(TASKS, &(sandbox.read(TASKS) + mend)).ok();
    engineer.stop();
    finish(&mut root);
    assert_eq!([words::state(&sandbox), sandbox.git(&["show", "main:c.txt"])], ["closed", "done"]);
    assert_eq!(words::history(&sandbox), ["Finish a", "Finish b", "Finish c", words::RECORDS]);
}

#[test]
fn a_redo_of_work_in_the_changes_own_folder_clears_with_an_edit() {
    let sandbox = words::project(&ONE_TASK.replace("a.txt", &TASKS.replace("tasks.md", "a.txt")));
    let mut root = executing(&sandbox, "root");
    for (text, findings) in [("done badly\n", Some("Badly.")), ("done\n", None)] {
        let job = next(&mut root).assignment("coder 1.1");
        words::write(&root, &job, text);
        let job = next(&mut root).assignment("auditor 1.1");
        review(&root, &job, findings);
    }
    finish(&mut root);
    assert_eq!(words::state(&sandbox), "closed");
}
