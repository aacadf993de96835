//! What holds a driven agent to its job.

use crate::{drive, planned, require_closed};

#[test]
fn no_variable_bears_on_an_agents_job() {
    let script = r#"if [[ $task ]]; then
        unset SHEPHERD_DRIVEN
        write notes.md 'what a root may write'
        SHEPHERD_DRIVEN=1 write part1/2.txt 'the work of another'
        shell 'env -u SHEPHERD_TICKET shepherd review waive 1.1'
        tool Agent '{"subagent_type":"general-purpose","prompt":"Help"}'
        hook PreToolUse "\"agent_id\":\"helper\",\"tool_name\":\"Write\",\"tool_input\":{\"file_path\":\"$PWD/helper.md\",\"content\":\"\"}"
    fi"#;
    let sandbox = planned(1, 1, "", script);
    // A script of the user's may start the host with none of Shepherd's variables.
    let host = sandbox.bin().join("claude");
    sandbox.script(&host, &sandbox.read(&host).replacen("\n\n", "\nunset SHEPHERD_DRIVEN\n", 1));
    drive(&sandbox).ok();
    let refused = sandbox.shepherd(&["log", "--refused"]).ok();
    refused
        .has("notes.md")
        .has("part1/2.txt")
        .has("review waive")
        .has("general-purpose")
        .has("helper.md");
    assert_eq!(refused.stdout.matches("coder #2").count(), 5, "{refused}");
    assert!(!sandbox.exists("notes.md") && !sandbox.exists("part1/2.txt"));
    require_closed(&sandbox, 1);
}

#[test]
fn a_broken_config_does_not_make_it_a_main_agent() {
    let script = r#"config=.shepherd/shepherd.local.toml
        echo '[broken' >>$config
        tool Write "{\"file_path\":\"$PWD/$config\",\"content\":\"\"}" || say 'It is refused.'
        sed -i '$d' $config; finish"#;
    drive(&planned(1, 1, "", script)).code(4).has("> It is refused.");
}

#[test]
fn an_agent_whose_hooks_never_fire_stops_the_run() {
    let sandbox = planned(1, 1, "", "finish");
    sandbox.write(sandbox.home().join("no-hooks"), "");
    drive(&sandbox).code(4).has("1 agent,").has("never called Shepherd's hooks");
}

#[test]
fn as_many_agents_work_at_once_as_the_config_allows_each_in_its_lane() {
    // The first three coders wait for one another, and each agent notes how many are at work.
    let script = r#"mkdir -p ~/now; touch ~/now/$$; trap 'rm ~/now/$$' EXIT
        ls ~/now | wc -l >>~/counts
        if [[ $task ]]; then
            echo "$task ${PWD##*/} $*" >>~/starts
            until (($(wc -l <~/starts) >= 3)); do sleep 0.05; done
        fi"#;
    let sandbox = planned(2, 2, "[spawn]\nmax_parallel = 3\n", script);
    drive(&sandbox).ok();
    let counts = sandbox.read(sandbox.home().join("counts"));
    assert_eq!(counts.lines().max(), Some("3"));
    let starts = sandbox.read(sandbox.home().join("starts"));
    assert!(starts.lines().all(|line| line[4..].starts_with(&format!("part-{} ", &line[..1]))));
    assert!(
        starts.lines().all(|line| line
            .ends_with("--model sonnet --permission-mode acceptEdits --allowedTools Bash")),
        "{starts}"
    );
    require_closed(&sandbox, 4);
}

#[test]
fn tests_in_a_phase_before_their_code_land_with_it() {
    let script = r#"[[ $prompt == *$'\n'Task:\ 001-a#T001* && $role == coder ]] && write tests/a.sh 'grep -q done src/a.txt'
        [[ $prompt == *$'\n'Task:\ 001-a#T002* && $role == coder ]] && write src/a.txt done"#;
    let sandbox = planned(1, 1, "[verify]\nrun = [\"sh tests/a.sh\"]\n", script);
    let plan = "## Tests first\n- [ ] T001 Write tests/a.sh\n## Core\n- [ ] T002 Write src/a.txt\n";
    sandbox.write("specs/001-a/tasks.md", plan);
    sandbox.shepherd(&["run", "drive", "specs/001-a/tasks.md"]).ok().has("Landed lane tests-first");
    assert_eq!(sandbox.read("specs/001-a/tasks.md"), plan.replace("[ ]", "[x]"));
    assert_eq!(sandbox.read("src/a.txt"), "done\n");
}
