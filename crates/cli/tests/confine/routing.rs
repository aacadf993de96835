//! Tickets, through Claude Code's shell prefix and `exec --ticket`.

use shepherd_ledger::{Action, Dispatch, Grant, Process, State, Timestamp};
use shepherd_policy::{Actor, DispatchId, Harness, Role, Scope, Session};
use shepherd_project::{Project, Route, Ticket, process};
use shepherd_testkit::Cmd;

use crate::machine::{Layout, Machine, Who};

fn machine(layout: Layout) -> (Machine, Project) {
    let m = Machine::new(Who::Root, layout).with_files();
    m.write(".shepherd/shepherd.toml", "").commit("Use Shepherd");
    let project = Project::at(&m.repo()).unwrap();
    project.ensure_state_dir().unwrap();
    (m, project)
}

fn session() -> Session {
    Session { harness: Harness::Claude, id: "one".into() }
}

fn coder(project: &Project, command: &str) -> Ticket {
    let task = Some("change#1.1".parse().unwrap());
    let actor = Actor {
        session: Some(session()),
        agent: Some("child".into()),
        dispatch: Some(DispatchId(7)),
        role: Some(Role::Coder),
        task,
    };
    let route = Route::Confine(Scope::new(["mine"]).unwrap());
    Ticket { command: command.into(), actor, tree: project.root().into(), start_in: None, route }
}

fn prefix(m: &Machine, script: &str) -> Cmd {
    m.run(&["shepherd", "--shell", script]).env("SHEPHERD_SHELL_PROJECT", m.repo())
}

fn tool_call(m: &Machine, command: &str) -> Cmd {
    let quoted = command.replace('\'', r#"'"'"'"#);
    prefix(
        m,
        &format!(
            "true && eval '{quoted}' < /dev/null && pwd -P >| {}/claude-1-cwd",
            m.tmp().display()
        ),
    )
}

fn ticketed(m: &Machine, project: &Project, ticket: &Ticket) -> Cmd {
    tool_call(
        m,
        &format!("# shepherd-ticket={}\n{}", project.issue_ticket(ticket).unwrap(), ticket.command),
    )
}

fn start_coder(project: &Project, host: Process) {
    let grant = Grant {
        role: Some(Role::Coder),
        scope: Some(Scope::everything()),
        tree: project.root().into(),
        ..Grant::default()
    };
    let mut dispatch =
        Dispatch::new(session(), format!("call{}", host.pid), "shepherd-coder".into(), grant);
    dispatch.host = Some(host);
    dispatch.enter(State::Live);
    project.ledger().unwrap().save_dispatch(&mut dispatch).unwrap();
}

#[test]
fn a_ticketed_script_is_confined_and_logged_against_its_dispatch() {
    let (m, project) = machine(Layout::Plain);
    let ticket =
        coder(&project, "[[ -n $SHEPHERD_TICKET ]] && echo 'it'\\''s' | tee mine/a top; cd mine");
    ticketed(&m, &project, &ticket).code(77).stderr_has("top").stderr_has("name it in your reply");
    assert_eq!((m.status(), m.read("mine/a")), (vec!["M mine/a".into()], "it's\n".into()));
    assert_eq!(m.read(m.tmp().join("claude-1-cwd")), format!("{}\n", m.path("mine").display()));
    let log = project.ledger().unwrap().decisions_since(Timestamp(0)).unwrap();
    assert!(log.iter().all(|entry| entry.actor == ticket.actor));
    let mut log: Vec<_> = log
        .iter()
        .map(|entry| {
            format!(
                "{} {}",
                entry.outcome,
                if entry.action == Action::Change { &entry.subject } else { "" }
            )
        })
        .collect();
    log.sort();
    assert_eq!(log, ["held top", "landed mine/a", "staged "]);
}

#[test]
fn a_pass_ticket_runs_on_the_live_tree_even_from_outside_the_project() {
    let (m, project) = machine(Layout::Plain);
    let ticket = Ticket {
        route: Route::Pass,
        ..coder(
            &project,
            "cd ../repo; git tag made; cat .shepherd/state/tickets/$SHEPHERD_TICKET; exit 9",
        )
    };
    ticketed(&m, &project, &ticket).cwd(m.home()).code(9).stdout_has("git tag made");
    assert_eq!(m.git(&["tag"]), "made");
}

#[test]
fn a_ticket_serves_its_own_command_once() {
    let (m, project) = machine(Layout::Plain);
    let id = project.issue_ticket(&Ticket { route: Route::Pass, ..coder(&project, "ls") }).unwrap();
    tool_call(&m, &format!("# shepherd-ticket={id}\nls; rm top"))
        .code(3)
        .stderr_has("ticket-mismatch");
    tool_call(&m, &format!("# shepherd-ticket={id}\nls")).ok();
    tool_call(&m, &format!("# shepherd-ticket={id}\nls")).code(3).stderr_has("ticket-unknown");
    tool_call(&m, "# shepherd-ticket=../../../top\nls").code(3).stderr_has("ticket-unknown");
    assert!(m.exists("top"));
}

#[test]
fn a_script_with_no_ticket_is_refused_only_while_this_host_has_a_bounded_agent() {
    let (m, project) = machine(Layout::Plain);
    start_coder(&project, process(1));
    tool_call(&m, "touch first").ok().silent();
    start_coder(&project, process(std::process::id()));
    tool_call(&m, "touch second").code(3).stderr_has("ticket-missing");
    prefix(&m, "touch by-a-hook").ok().silent();
    assert_eq!(m.status(), ["?? by-a-hook", "?? first"]);
}

#[test]
fn hooks_servers_and_the_repair_pass_when_config_and_ledger_are_broken() {
    let (m, _) = machine(Layout::Plain);
    m.write(".shepherd/shepherd.toml", "[[[")
        .write(".shepherd/state/ledger.db", "not a database, and long enough to be read as one");
    assert_eq!(prefix(&m, "cat; exit 2").stdin("payload").code(2).stdout, "payload");
    tool_call(&m, ": > .shepherd/shepherd.toml").ok().silent();
}

#[test]
fn the_users_earlier_prefix_and_chosen_shell_still_run_the_script() {
    let (m, project) = machine(Layout::Plain);
    m.script(
        m.bin().join("my prefix"),
        "#!/bin/sh\necho wrapped $1; echo x > top; exec bash -c \"$2\"",
    );
    let next = format!("{} --flag", m.bin().join("my prefix").display());
    let run = ticketed(&m, &project, &coder(&project, "echo inner"))
        .env("SHEPHERD_SHELL_NEXT", &next)
        .code(77);
    assert_eq!(run.stdout, "wrapped --flag\ninner\n");
    assert_eq!(
        prefix(&m, "echo hook").env("SHEPHERD_SHELL_NEXT", &next).ok().stdout,
        "wrapped --flag\nhook\n"
    );
    m.script(m.bin().join("zsh"), "#!/bin/sh\necho chosen");
    tool_call(&m, "true").env("SHELL", m.bin().join("zsh")).ok().stdout_has("chosen");
    tool_call(&m, "true").env("CLAUDE_CODE_SHELL", m.bin().join("zsh")).ok().stdout_has("chosen");
}

#[test]
fn exec_runs_a_stored_command_in_its_lane_beside_read_only_mounts() {
    let (m, project) = machine(Layout::Mounted);
    m.git(&["worktree", "add", "-q", ".shepherd/lanes/one"]);
    let lane = m.path(".shepherd/lanes/one");
    let ticket = Ticket {
        tree: lane.clone(),
        start_in: Some(lane.clone()),
        ..coder(&project, "echo $PWD | tee mine/a top")
    };
    m.run(&["shepherd", "exec", "--ticket", &project.issue_ticket(&ticket).unwrap().to_string()])
        .code(77);
    assert_eq!(
        [m.read(lane.join("mine/a")), m.read(lane.join("top")), m.read("mine/a")],
        [&format!("{}\n", lane.display()), "old\n", "old\n"]
    );
}

#[test]
fn a_role_that_writes_nothing_can_still_build() {
    let (m, project) = machine(Layout::Plain);
    let mut ticket = coder(&project, "mkdir target; echo x | tee target/out run.log mine/a");
    ticket.actor.role = Some(Role::Critic);
    ticketed(&m, &project, &ticket).code(77).stderr_has("role-write-eligibility");
    assert!(m.exists("target/out") && m.exists("run.log") && m.status().is_empty());
}

#[test]
fn a_command_whose_agent_is_released_meanwhile_is_held() {
    let (m, project) = machine(Layout::Plain);
    start_coder(&project, process(1));
    let mut ticket = coder(&project, &format!("echo late > mine/a; {}", m.pause("written")));
    ticket.actor.dispatch = Some(DispatchId(1));
    let mut command = ticketed(&m, &project, &ticket).into_command();
    let mut running = command.stderr(std::process::Stdio::null()).spawn().unwrap();
    m.await_pause("written");
    m.run(&["shepherd", "release", "1"]).ok();
    m.release();
    assert_eq!(running.wait().unwrap().code(), Some(77));
    assert_eq!((m.status(), m.held_changes()), (vec![], vec!["modify mine/a job-released".into()]));
}
