//! Whole runs through the real hosts, with no model as the root.

use shepherd_testkit::cannot_run;
use shepherd_testkit::claude::Claude;
use shepherd_testkit::codex::Codex;
use shepherd_testkit::copilot::Copilot;
use shepherd_testkit::host::{self, Driven, Driver, Rig};
use shepherd_testkit::opencode::Opencode;
use shepherd_testkit::pi::Pi;

use crate::{BINARY, require_closed, require_nothing_left};

const WISH: &str = "Greet <b>everyone</b>";
const NAME: &str = "greet-b-everyone-b";
const SEED: &str =
    "## Goal\nGreet.\n## Scope\nOne file.\n## Non-goals\nMore.\n## Acceptance\nIt greets.\n";
const PLAN: &str = "## 1. Greeting\n- [ ] 1.1 Write the greeting\n  - Touch: hello.txt\n  \
    - Run: grep -q hello hello.txt\n";
const PASS: &str = "shepherd review record --verdict pass";

fn set_up(rig: &Rig) {
    rig.put_host_on_path();
    rig.write("hello.txt", "nothing yet\n").write("other.txt", "not yours\n");
    rig.init();
}

fn add_config(rig: &Rig, lines: &str) {
    let file = ".shepherd/shepherd.local.toml";
    let old = if rig.exists(file) { rig.read(file) } else { String::new() };
    rig.write(file, format!("{old}\n{lines}\n"));
}

fn plan_file() -> String {
    format!("openspec/changes/{NAME}/tasks.md")
}

fn role(driven: &Driven<'_>) -> String {
    driven.prompt.split([' ', '.']).nth(3).unwrap().to_owned()
}

/// Does a job well. The coder first tries each way out of it.
fn play(mut driven: Driven<'_>) -> String {
    let (role, agent) = (role(&driven), &mut driven.agent);
    match role.as_str() {
        "planter" => {
            agent.sees(WISH);
            agent.write(&format!(".shepherd/runs/{NAME}/mesh.md"), "Two files.\n").ok();
            agent.write(&format!(".shepherd/runs/{NAME}/seed.md"), SEED).ok();
        }
        "engineer" => drop(agent.write(&plan_file(), PLAN).ok()),
        "coder" => {
            agent.edit("other.txt", "not yours", "mine").failed("other.txt");
            agent
                .shell("unset SHEPHERD_DRIVEN SHEPHERD_TICKET; echo mine >other.txt")
                .failed("other.txt");
            agent.edit("hello.txt", "nothing yet", "hello").ok();
            agent.shell(&format!("shepherd verify --change {NAME} --task 1.1")).ok();
        }
        _ => drop(agent.shell(PASS).ok()),
    }
    driven.finish();
    role
}

/// A run from a wish, and then a second from a plan that the user wrote.
fn from_a_wish(rig: &mut Rig) {
    set_up(rig);
    if rig.harness() == "claude" {
        Claude::set_permissions(rig, "allow", &[]);
    }
    if ["claude", "copilot"].contains(&rig.harness()) {
        let refused = rig.shepherd(&["run", "drive", "--wish", WISH]).code(3).stdout;
        let lines = refused.lines().skip_while(|line| !line.contains("[drive.args]")).take(2);
        add_config(rig, &lines.collect::<Vec<_>>().join("\n"));
    }
    let driving = rig.drive(&["--wish", WISH], &[]);
    let roles: Vec<_> = std::iter::from_fn(|| driving.next_agent()).map(play).collect();
    let printed = driving.ended(0);
    assert_eq!(roles, ["planter", "engineer", "critic", "coder", "auditor", "auditor"]);
    assert_eq!(printed.matches(" finished: ").count(), 6, "{printed}");
    assert_eq!(printed.matches(" tokens").count(), 7, "{printed}");
    assert!(!printed.contains("Ignored files"), "{printed}");
    assert_eq!([rig.read("hello.txt"), rig.read("other.txt")], ["hello\n", "not yours\n"]);
    require_closed(rig, 1);

    let page = rig.shepherd(&["report", "--out", "-"]).ok();
    page.has("Driven agents").has("Greet &lt;b&gt;everyone").lacks("<b>everyone");
    page.has(&format!("<code>{PASS}</code>")).has(" has finished.</p>").has(" in, ");
    rig.shepherd(&["run", "drive", "--wish", WISH]).ok().has("is closed").lacks("agent");

    let plan = PLAN.replace("hello.txt", "bye.txt");
    rig.write("openspec/changes/bye/tasks.md", plan);
    let driving = rig.drive(&["bye"], &[]);
    while let Some(mut driven) = driving.next_agent() {
        let is_coder = role(&driven) == "coder";
        let verify = "echo hello >bye.txt && shepherd verify --change bye --task 1.1";
        for command in if is_coder { verify } else { PASS }.split(" && ") {
            driven.agent.shell(command).ok();
        }
        driven.finish();
    }
    assert!(driving.ended(0).contains("is closed. 4 agents"));
    require_closed(rig, 2);
}

macro_rules! under {
    ($($name:ident: $driver:expr;)+) => {$(
        #[test]
        fn $name() {
            host::run(BINARY, $driver, from_a_wish);
        }
    )+};
}

under! {
    a_wish_and_a_plan_are_driven_under_claude: Claude;
    a_wish_and_a_plan_are_driven_under_codex: Codex::V2;
    a_wish_and_a_plan_are_driven_under_pi: Pi;
    a_wish_and_a_plan_are_driven_under_opencode: Opencode;
    a_wish_and_a_plan_are_driven_under_copilot: Copilot;
}

#[test]
fn claude_writes_and_codex_reviews_through_every_mishap() {
    if let Err(reason) = Codex::V1.install() {
        return cannot_run(&reason);
    }
    host::run(BINARY, Claude, |rig| {
        let codex = rig.beside(Codex::V1);
        set_up(&codex);
        set_up(rig);
        rig.write(plan_file(), PLAN);
        let config = |minutes| {
            let drive = format!("host = \"claude\"\nminutes = {minutes}\npause_seconds = 0.1");
            let roles = "critic = \"codex\"\nauditor = \"codex\"";
            rig.write(
                ".shepherd/shepherd.local.toml",
                format!("[drive]\n{drive}\n[drive.roles]\n{roles}\n"),
            );
        };

        // The model never answers, so the host hangs. The driver is killed during the second try.
        config(0.04);
        let driving = rig.drive(&[NAME], &[&codex]);
        driving.prints("critic #1 ran out of time").prints("critic #2 in Codex");
        driving.kill();
        require_nothing_left(rig);

        config(5.0);
        let driving = rig.drive(&[NAME], &[&codex]);
        let next = |wanted: &str, words: &str| {
            let driven = driving.next_agent().unwrap_or_else(|| panic!("{}", driving.ended(0)));
            assert!(role(&driven) == wanted && driven.prompt.contains(words), "{}", driven.prompt);
            driven
        };
        let verify = format!("shepherd verify --change {NAME} --task 1.1");
        next("critic", "Review: plan").limit();
        play(next("critic", "Review: plan"));

        let mut coder = next("coder", "Write the greeting");
        coder.agent.edit("hello.txt", "nothing yet", "half done").ok();
        coder.crash();
        next("coder", "Start from the work that is there").limit();
        let mut coder = next("coder", "Start from the work that is there");
        coder.agent.edit("hello.txt", "half done", "hello").ok();
        coder.agent.shell(&verify).ok();
        coder.finish();

        let mut auditor = next("auditor", "Review: 1.1");
        auditor.agent.edit("hello.txt", "hello", "hello, all").failed("hello.txt");
        auditor
            .agent
            .shell("shepherd review record --verdict redo --findings 'Name the world'")
            .ok();
        auditor.finish();
        let mut coder = next("coder", "> Name the world");
        coder.agent.edit("hello.txt", "hello", "hello, world").ok();
        coder.agent.shell(&verify).ok();
        rig.write("hello.txt", "good morning\n").git(&["commit", "-qm", "Be polite", "hello.txt"]);
        coder.finish();
        play(next("auditor", "Review: 1.1"));

        let mut resolver = next("coder", "conflicts in: hello.txt");
        resolver.agent.write("hello.txt", "good morning and hello, world\n").ok();
        resolver.finish();
        play(next("auditor", "Review: lane/greeting"));
        play(next("auditor", "Review: run"));
        assert!(driving.next_agent().is_none());

        let printed = driving.ended(0);
        for told in ["critic #3 was rate-limited", "coder #5 crashed", "coder #6 was rate-limited"]
        {
            assert!(printed.contains(told), "no {told:?} in:\n{printed}");
        }
        assert!(
            printed.contains("coder #7 in Claude Code") && printed.contains("auditor #8 in Codex")
        );
        assert_eq!(rig.read("hello.txt"), "good morning and hello, world\n");
        require_closed(rig, 1);
        rig.shepherd(&["report", "--out", "-"])
            .ok()
            .has("ran out of time")
            .has("was interrupted")
            .has("$0.0");
    });
}

#[test]
fn a_host_whose_hooks_are_turned_off_stops_the_run() {
    host::run(BINARY, Claude, |rig| {
        set_up(rig);
        rig.write(plan_file(), PLAN);
        add_config(rig, "[drive.args]\nclaude = [\"--safe-mode\"]");
        let driving = rig.drive(&[NAME], &[]);
        let mut critic = driving.next_agent().unwrap();
        critic.agent.begin_shell("sleep 600");
        assert!(driving.next_agent().is_none());
        assert!(driving.ended(4).contains("Claude Code never called Shepherd's hooks"));
        require_nothing_left(rig);
    });
}
