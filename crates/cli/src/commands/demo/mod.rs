//! `shepherd demo`: the agents' moves are scripted, and every answer is the real hook's.

mod host;

use anyhow::Result;
use serde::Serialize;
use serde_json::json;

use self::host::{Agent, Host, ToolResult};
use crate::output::{BAD, Exit, FAINT, Format, GOOD, STRONG, note};

const MAIN: Agent = Agent { name: "main", agent_type: "" };
const EXPORTER: Agent = Agent { name: "exporter", agent_type: "shepherd-coder" };
const IMPORTER: Agent = Agent { name: "importer", agent_type: "shepherd-coder" };
const LATECOMER: Agent = Agent { name: "latecomer", agent_type: "shepherd-coder" };
const CRITIC: Agent = Agent { name: "critic", agent_type: "shepherd-critic" };

const FILES: [(&str, &str); 3] = [
    ("README.md", "# Bookmarks\n"),
    ("src/export/csv.txt", "title\n"),
    ("src/import/html.txt", "anchors\n"),
];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Keep the scratch repository, to look at with `shepherd log` and `shepherd held`
    #[arg(long)]
    keep: bool,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Step {
    scene: &'static str,
    agent: &'static str,
    action: String,
    went_through: bool,
    as_expected: bool,
    output: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Expect {
    Pass,
    Stop,
}

struct Play {
    host: Host,
    scene: &'static str,
    steps: Vec<Step>,
}

pub(crate) fn run(Args { keep, format }: Args) -> Result<Exit> {
    let scratch =
        tempfile::Builder::new().prefix("shepherd-demo-").disable_cleanup(keep).tempdir()?;
    let mut play =
        Play { host: Host::start(scratch.path(), &FILES)?, scene: "", steps: Vec::new() };
    play.perform()?;
    let Play { host, steps, .. } = play;
    format.print(&json!({ "steps": steps }), |out| {
        writeln!(
            out,
            "A scratch repository, set up by `shepherd init`. The agents are scripted; the \
             answers are real."
        )?;
        for scene in steps.chunk_by(|one, next| one.scene == next.scene) {
            writeln!(out, "\n{STRONG}{}{STRONG:#}", scene[0].scene)?;
            for Step { agent, action, went_through, output, .. } in scene {
                let (style, mark) =
                    if *went_through { (GOOD, "ok     ") } else { (BAD, "stopped") };
                writeln!(out, "  {style}{mark}{style:#}  {agent:<9} {action}")?;
                output
                    .lines()
                    .try_for_each(|line| writeln!(out, "           {FAINT}{line}{FAINT:#}"))?;
            }
        }
        writeln!(out, "\nTo guard a repository of your own, run `shepherd init` in it.")
    })?;
    if keep {
        note(format_args!("The repository is kept in {}", host.repo.display()));
    }
    match steps.iter().find(|step| !step.as_expected) {
        Some(step) => {
            anyhow::bail!("\"{} {}\" did not end as it should have", step.agent, step.action)
        }
        None => Ok(Exit::FINE),
    }
}

impl Play {
    fn perform(&mut self) -> Result<()> {
        use Expect::{Pass, Stop};

        self.scene = "Each dispatch names its files";
        self.dispatch(MAIN, EXPORTER, "Scope: src/export/**", Pass)?;
        self.dispatch(MAIN, IMPORTER, "Scope: src/import/**", Pass)?;
        self.dispatch(MAIN, LATECOMER, "Scope: src/**", Stop)?;
        self.dispatch(MAIN, CRITIC, "Find fault with the plan.", Pass)?;
        self.user(&["status"])?;

        self.scene = "Editing tools meet the scope";
        self.write(EXPORTER, "src/export/csv.txt", Pass)?;
        self.write(IMPORTER, "src/import/html.txt", Pass)?;
        self.write(EXPORTER, "src/import/html.txt", Stop)?;
        self.write(CRITIC, "README.md", Stop)?;

        self.scene = "So does the shell";
        self.shell(EXPORTER, "echo url >> src/export/csv.txt", Pass)?;
        self.shell(EXPORTER, "echo 'by the exporter' >> README.md", Stop)?;
        self.shell(EXPORTER, "git diff --stat", Pass)?;

        self.scene = "Git and dispatch stay with the lead";
        self.shell(EXPORTER, "git commit -am 'Export'", Stop)?;
        self.dispatch(EXPORTER, LATECOMER, "Scope: src/export/json.txt", Stop)?;
        self.shell(MAIN, "git stash", Stop)?;

        self.scene = "With the team gone, the main agent is free";
        [EXPORTER, IMPORTER, CRITIC].into_iter().try_for_each(|child| self.host.stop(child))?;
        self.write(MAIN, "README.md", Pass)?;
        self.shell(MAIN, "git status --short", Pass)
    }

    fn dispatch(
        &mut self,
        parent: Agent,
        child: Agent,
        prompt: &str,
        expect: Expect,
    ) -> Result<()> {
        let result = self.host.dispatch(parent, child, prompt)?;
        self.record(
            parent.name,
            format!("dispatches {} as {}: \"{prompt}\"", child.name, child.agent_type),
            result,
            expect,
        );
        Ok(())
    }

    fn write(&mut self, agent: Agent, path: &str, expect: Expect) -> Result<()> {
        let result = self.host.write(agent, path, &format!("written by {}\n", agent.name))?;
        self.record(agent.name, format!("writes {path}"), result, expect);
        Ok(())
    }

    fn shell(&mut self, agent: Agent, command: &str, expect: Expect) -> Result<()> {
        let result = self.host.shell(agent, command)?;
        self.record(agent.name, format!("runs `{command}`"), result, expect);
        Ok(())
    }

    fn user(&mut self, args: &[&str]) -> Result<()> {
        let output = self.host.shepherd(args)?;
        self.record(
            "you",
            format!("run `{} {}`", env!("CARGO_BIN_NAME"), args.join(" ")),
            Ok(output),
            Expect::Pass,
        );
        Ok(())
    }

    fn record(&mut self, agent: &'static str, action: String, result: ToolResult, expect: Expect) {
        let went_through = result.is_ok();
        let (as_expected, output) =
            (went_through == (expect == Expect::Pass), result.unwrap_or_else(|refusal| refusal));
        self.steps.push(Step {
            scene: self.scene,
            agent,
            action,
            went_through,
            as_expected,
            output,
        });
    }
}
