//! Whole runs under the real hosts.

use serde_json::{Value, json};
use shepherd_testkit::cannot_run;
use shepherd_testkit::claude::Claude;
use shepherd_testkit::codex::Codex;
use shepherd_testkit::copilot::Copilot;
use shepherd_testkit::host::{self, Agent, Driver, Job, Rig, ToolResult};
use shepherd_testkit::model::Call;
use shepherd_testkit::opencode::Opencode;
use shepherd_testkit::pi::Pi;

use crate::bookmarks::{self, Stops, Team, require_closed, require_landed, require_no_refusal};
use crate::team::{Assignment, Member, STEP, follow, follow_from};
use crate::words::ONE_LANE;
use crate::{BINARY, OPEN, TASKS};

const ROLES: [&str; 6] = ["engineer", "critic", "conductor", "coder", "worker", "auditor"];

impl Member for Agent<'_> {
    fn shell(&mut self, command: &str) -> ToolResult {
        Agent::shell(self, command)
    }

    fn write(&mut self, path: &str, content: &str) -> ToolResult {
        Agent::write(self, path, content)
    }

    fn start(&mut self, assignments: &[Assignment]) -> Vec<Self> {
        let job = |Assignment { role, label, brief, .. }: &Assignment| {
            let job = Job::role(ROLES.into_iter().find(|known| known == role).expect(role));
            let job = job.briefed(&json!({"label": label, "brief": brief}));
            if assignments.len() == 1 { job.foreground() } else { job }
        };
        let children = self.try_dispatch_all(assignments.iter().map(job).collect());
        children.unwrap_or_else(|refusal| panic!("{}", refusal.text))
    }

    fn collect(&mut self, children: Vec<Self>) {
        for stopped in self.join(children) {
            // Under Codex's first dispatch tool, an agent keeps its thread until it is closed.
            let result = stopped.dispatched.text.parse::<Value>().unwrap_or_default();
            if let Some(id) = result.get("agent_id") {
                self.call(Call::new("close_agent", json!({"target": id})).within("multi_agent_v1"))
                    .ok();
            }
        }
    }
}

/// Does what `init` tells the user to, which under Codex includes adding its allow rule.
fn set_up(rig: &Rig) {
    let printed = rig.shepherd(&["init", "--harness", rig.harness()]).ok().stdout;
    for rule in printed.lines().map(str::trim).filter(|line| line.starts_with("prefix_rule")) {
        Codex::add_rule_line(rig, rule);
    }
    rig.driver().after_init(rig);
}

/// Takes back the room for more agents that the driver gives Codex.
fn keep_codex_limits(rig: &Rig) {
    let file = rig.home().join(".codex/config.toml");
    let config = rig.read(&file);
    let kept = config.split_inclusive('\n').filter(|line| !line.starts_with("max_"));
    rig.write(file, kept.collect::<String>());
}

/// Starts a session, whose installed `skill` says to open the run with `command`.
fn start<'r>(rig: &'r Rig, skill: &str, command: &str) -> Agent<'r> {
    bookmarks::project(rig);
    set_up(rig);
    rig.commit("Set up Shepherd");
    let skills = rig.root().join("compiled");
    rig.shepherd(&["compile", "--target", rig.harness(), "--out"]).arg(&skills).ok();
    let grep = rig.command("grep").args(["-rlF", &format!("`{command}`")]);
    grep.arg(skills).ok().stdout_has(&format!("{skill}/SKILL.md"));
    rig.start()
}

fn close(rig: &Rig, mut root: Agent<'_>, team: &mut Team) {
    team.stops = Stops::Never;
    assert!(follow(&mut root, team).is_continue());
    root.finish();
    require_closed(rig);
    require_no_refusal(rig);
}

fn a_conductor_leads(rig: &mut Rig) {
    let (command, mut team) = (format!("{OPEN} --lead conductors"), Team::default());
    let mut root = start(rig, "start", &command);
    rig.write(
        TASKS,
        bookmarks::plan()
            .split_once(
                "
## 2",
            )
            .unwrap()
            .0,
    )
    .sh(OPEN)
    .ok();
    rig.shepherd(&["review", "waive", "plan"]).ok();
    rig.sh(STEP).ok();
    (team.is_careful, team.stops) = (true, Stops::After("Landed lane export"));
    assert!(follow_from(&mut root, &command, &mut team).is_break());
    root.finish();
    assert_eq!(team.count("conductor export has started"), 1);
    assert_eq!(rig.git(&["log", "-1", "--format=%s"]), "Write bookmarks as CSV");
    require_no_refusal(rig);
}

/// Three tasks in two lanes.
fn the_root_leads(rig: &mut Rig) {
    let (is_codex, mut team) = (rig.harness() == "codex", Team::default());
    if is_codex {
        keep_codex_limits(rig);
    }
    let mut root = start(rig, "start", OPEN);
    rig.write(TASKS, bookmarks::plan());
    team.is_careful = true;
    assert!(follow_from(&mut root, OPEN, &mut team).is_continue());
    root.finish();
    require_landed(rig);
    require_no_refusal(rig);
    // Codex's sandbox runs the checks and forbids the commits, so its root takes them in turns.
    assert_eq!(team.questions.len(), if is_codex { 8 } else { 5 }, "{:#?}", team.questions);
    let others =
        team.events.iter().filter(|it| it.starts_with("shepherd ") || it.starts_with("conductor"));
    assert_eq!(others.count(), 0, "{:#?}", team.events);
}

macro_rules! under {
    ($($name:ident: $driver:expr, $scenario:ident;)+) => {$(
        #[test]
        fn $name() {
            host::run(BINARY, $driver, $scenario);
        }
    )+};
}

under! {
    a_conductor_leads_under_claude: Claude, a_conductor_leads;
    a_conductor_leads_under_codex: Codex::V2, a_conductor_leads;
    a_conductor_leads_under_pi: Pi, a_conductor_leads;
    a_conductor_leads_under_opencode: Opencode, a_conductor_leads;
    a_conductor_leads_under_copilot: Copilot, a_conductor_leads;
    the_root_leads_under_claude: Claude, the_root_leads;
    the_root_leads_under_codex: Codex::V2, the_root_leads;
    the_root_leads_under_pi: Pi, the_root_leads;
    the_root_leads_under_opencode: Opencode, the_root_leads;
    the_root_leads_under_copilot: Copilot, the_root_leads;
}

#[test]
fn a_run_passes_from_host_to_host() {
    if let Err(reason) = Claude.install().and_then(|()| Codex::V1.install()) {
        return cannot_run(&reason);
    }
    host::run(BINARY, Pi, |rig| {
        set_up(rig);
        set_up(rig.switch_to(Codex::V1));
        let mut team = Team { stops: Stops::After("coder 1.1 has worked"), ..Team::default() };
        let mut root = start(rig.switch_to(Claude), "spawn", OPEN);
        assert!(follow_from(&mut root, OPEN, &mut team).is_break());
        root.kill();

        team.stops = Stops::After("Landed lane export");
        let codex = rig.switch_to(Codex::V1);
        keep_codex_limits(codex);
        set_up(codex);
        let mut root = codex.start();
        root.sees(OPEN);
        assert!(follow(&mut root, &mut team).is_break());
        root.kill();

        let pi = rig.switch_to(Pi);
        close(pi, pi.start(), &mut team);
    });
}

#[test]
fn a_run_begun_under_opencode_passes_through_copilot_to_claude() {
    if let Err(reason) = Claude.install().and_then(|()| Copilot.install()) {
        return cannot_run(&reason);
    }
    host::run(BINARY, Opencode, |rig| {
        set_up(rig.switch_to(Claude));
        set_up(rig.switch_to(Copilot));
        let mut team = Team { stops: Stops::After("coder 1.1 has worked"), ..Team::default() };
        let mut root = start(rig.switch_to(Opencode), "plant", OPEN);
        assert!(follow_from(&mut root, OPEN, &mut team).is_break());
        root.kill();

        team.stops = Stops::After("Landed lane export");
        let mut root = rig.switch_to(Copilot).start();
        root.sees(OPEN);
        assert!(follow(&mut root, &mut team).is_break());
        root.kill();

        let claude = rig.switch_to(Claude);
        close(claude, claude.start(), &mut team);
    });
}

#[test]
fn without_its_allow_rule_codex_is_told_to_leave_the_sandbox() {
    host::run(BINARY, Codex::V2, |rig| {
        rig.init().write(TASKS, ONE_LANE);
        let (mut root, target) = (rig.start(), rig.git(&["rev-parse", "main"]));
        root.shell(OPEN).ok();
        rig.shepherd(&["review", "waive", "plan"]).ok();
        root.shell(STEP).ok().has("now planned").has("Run: shepherd lane step");
        root.shell("shepherd lane step").failed("approval to leave the sandbox");
        root.shell("shepherd lane commit --plan").failed("approval to leave the sandbox");
        root.finish();
        assert_eq!([rig.git(&["rev-parse", "main"]), rig.read(TASKS)], [&target, ONE_LANE]);
    });
}
