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

use crate::bookmarks::{self, Stops, Team, require_closed, require_no_refusal};
use crate::team::{Assignment, Member, follow};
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

/// Starts a session that opens the run as the installed `skill` says.
fn open<'r>(rig: &'r Rig, skill: &str, command: &str) -> Agent<'r> {
    bookmarks::project(rig);
    set_up(rig);
    rig.commit("Set up Shepherd");
    let skills = rig.root().join("compiled");
    rig.shepherd(&["compile", "--target", rig.harness(), "--out"]).arg(&skills).ok();
    let grep = rig.command("grep").args(["-rlF", &format!("`{command}`")]);
    grep.arg(skills).ok().stdout_has(&format!("{skill}/SKILL.md"));
    let mut root = rig.start();
    root.shell(command).ok();
    root
}

fn close(rig: &Rig, mut root: Agent<'_>, team: &mut Team) {
    team.stops = Stops::Never;
    assert!(follow(&mut root, team).is_continue());
    root.finish();
    require_closed(rig);
    require_no_refusal(rig);
}

fn conductors_lead(rig: &mut Rig) {
    let mut team = Team::default();
    let root = match rig.harness() {
        "codex" => open(rig, "start", &format!("{OPEN} --lead conductors")),
        _ => open(rig, "plant", OPEN),
    };
    close(rig, root, &mut team);
    assert_eq!(team.count("conductor export has started"), 1);
    assert_eq!(team.count("conductor search has started"), 1);
}

fn the_root_leads(rig: &mut Rig) {
    let mut team = Team::default();
    let root = if rig.harness() == "codex" {
        keep_codex_limits(rig);
        open(rig, "plant", OPEN)
    } else {
        open(rig, "start", &format!("{OPEN} --lead root"))
    };
    close(rig, root, &mut team);
    assert!(!team.events.iter().any(|event| event.starts_with("conductor")));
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
    conductors_lead_under_claude: Claude, conductors_lead;
    conductors_lead_under_codex: Codex::V2, conductors_lead;
    conductors_lead_under_pi: Pi, conductors_lead;
    conductors_lead_under_opencode: Opencode, conductors_lead;
    conductors_lead_under_copilot: Copilot, conductors_lead;
    the_root_leads_under_claude: Claude, the_root_leads;
    the_root_leads_under_codex: Codex::V2, the_root_leads;
    the_root_leads_under_pi: Pi, the_root_leads;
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
        let mut root = open(rig.switch_to(Claude), "plant", OPEN);
        assert!(follow(&mut root, &mut team).is_break());
        root.kill();

        team.stops = Stops::After("shepherd lane land export");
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
        let mut root = open(rig.switch_to(Opencode), "start", &format!("{OPEN} --lead root"));
        assert!(follow(&mut root, &mut team).is_break());
        root.kill();

        team.stops = Stops::After("shepherd lane land export");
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
        root.shell("shepherd run advance").ok();
        root.shell("shepherd lane commit --plan").failed("approval to leave the sandbox");
        root.finish();
        assert_eq!([rig.git(&["rev-parse", "main"]), rig.read(TASKS)], [&target, ONE_LANE]);
    });
}
