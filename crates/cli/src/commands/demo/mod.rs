//! `shepherd demo`: the agents' moves are scripted, and every answer is the real hook's.

mod host;
mod terminals;

use anyhow::{Result, anyhow};
use serde::Serialize;
use serde_json::{Value, json};
use shepherd_policy::Refusable;
use shepherd_stand_in::{Agent, returned};

use self::host::{Host, ToolResult, put};
use crate::output::{BAD, Exit, FAINT, Format, GOOD, STRONG, note};

const FILES: [(&str, &str); 4] = [
    terminals::SHARED_FILE,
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
    agent: String,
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

pub(crate) fn run(Args { keep, format }: Args) -> Refusable<Exit> {
    let scratch =
        tempfile::Builder::new().prefix("shepherd-demo-").disable_cleanup(keep).tempdir()?;
    let host = Host::start(&scratch.path().canonicalize()?, &FILES)?;
    let mut play = Play { host, scene: "", steps: Vec::new() };
    play.two_terminals()?;
    let opening = std::mem::take(&mut play.steps);
    play.perform()?;
    let Play { host, steps, .. } = play;
    let json = json!({ "opening": opening, "steps": steps });
    let steps: Vec<_> = opening.into_iter().chain(steps).collect();
    format.print(&json, |out| {
        writeln!(
            out,
            "A scratch repository after `shepherd init`. The agents are scripted, the answers real."
        );
        for scene in steps.chunk_by(|one, next| one.scene == next.scene) {
            writeln!(out, "\n{STRONG}{}{STRONG:#}", scene[0].scene);
            for Step { agent, action, went_through, output, .. } in scene {
                let (style, mark) =
                    if *went_through { (GOOD, "ok     ") } else { (BAD, "stopped") };
                writeln!(out, "  {style}{mark}{style:#}  {agent:<9} {action}");
                for line in output.lines().flat_map(wrapped) {
                    writeln!(out, "           {FAINT}{line}{FAINT:#}");
                }
            }
        }
        writeln!(out, "\nTo guard a repository of your own, run `shepherd init` in it.")
    })?;
    if keep {
        note(format_args!("The repository is kept in {}", host.main.cwd.display()));
    }
    let Some(step) = steps.iter().find(|step| !step.as_expected) else { return Ok(Exit::FINE) };
    Err(anyhow!("\"{} {}\" did not end as it should have", step.agent, step.action).into())
}

impl Play {
    fn perform(&mut self) -> Result<()> {
        use Expect::{Pass, Stop};

        let main = &self.host.main.clone();
        let [exporter, importer, latecomer] =
            &["exporter", "importer", "latecomer"].map(|name| main.child(name, "shepherd-coder"));
        let critic = &main.child("critic", "shepherd-critic");

        for event in ["SessionStart", "UserPromptSubmit"] {
            let mut payload = main.event(event);
            payload["prompt"] = json!("Add export and import");
            self.host.hook(&payload)?;
        }
        self.scene = "Each dispatch names its files";
        self.dispatch(main, exporter, "Scope: src/export/**", Pass)?;
        self.dispatch(main, importer, "Scope: src/import/**", Pass)?;
        self.dispatch(main, latecomer, "Scope: src/**", Stop)?;
        self.dispatch(main, critic, "Find fault with the plan.", Pass)?;
        let status = Ok(self.host.shepherd(&["status"])?);
        self.record("you", "run `shepherd status`".into(), status, Pass);

        self.scene = "Editing tools meet the scope";
        self.write(exporter, "src/export/csv.txt", Pass)?;
        self.write(importer, "src/import/html.txt", Pass)?;
        self.write(exporter, "src/import/html.txt", Stop)?;
        self.write(critic, "README.md", Stop)?;

        self.scene = "So does the shell";
        self.shell(exporter, "echo url >> src/export/csv.txt", Pass)?;
        self.shell(exporter, "rm README.md", Stop)?;
        self.shell(exporter, "git diff --stat", Pass)?;

        self.scene = "Git and dispatch stay with the lead";
        self.shell(exporter, "git commit -am 'Export'", Stop)?;
        self.dispatch(exporter, latecomer, "Scope: src/export/json.txt", Stop)?;
        self.shell(main, "git stash", Stop)?;

        self.scene = "With the team gone, the main agent is free";
        for child in [exporter, importer, critic] {
            self.host.hook(&child.event("SubagentStop"))?;
        }
        self.write(main, "README.md", Pass)?;
        self.shell(main, "git status --short", Pass)
    }

    fn dispatch(&mut self, by: &Agent, child: &Agent, prompt: &str, expect: Expect) -> Result<()> {
        let (id, agent_type) = child.child.clone().unwrap_or_default();
        let call = by.dispatching(&id, &agent_type, &id, prompt);
        let start = |_| by.start(&call, &id, |event| self.host.hook(event));
        let result = self.host.call(&call, |input| start(input).map(|_| Ok(String::new())))?;
        self.record(
            name(by),
            format!("dispatches {id} as {agent_type}: \"{prompt}\""),
            result,
            expect,
        );
        Ok(())
    }

    fn write(&mut self, agent: &Agent, path: &str, expect: Expect) -> Result<()> {
        let content = format!("written by {}\n", name(agent));
        let call = agent.writing("write", path, &content);
        let result = self.host.call(&call, |_| {
            put(&agent.cwd.join(path), &content)?;
            self.host.hook(&returned(&call, json!({}))).map(|_| Ok(String::new()))
        })?;
        self.record(name(agent), format!("writes {path}"), result, expect);
        Ok(())
    }

    fn shell(&mut self, agent: &Agent, command: &str, expect: Expect) -> Result<()> {
        let run = |input: Value| self.host.shell(input["command"].as_str().unwrap_or_default());
        let result = self.host.call(&agent.running("shell", command), run)?;
        self.record(name(agent), format!("runs `{command}`"), result, expect);
        Ok(())
    }

    fn record(&mut self, agent: &str, action: String, result: ToolResult, expect: Expect) {
        let (scene, agent, went_through) = (self.scene, agent.to_owned(), result.is_ok());
        let as_expected = went_through == (expect == Expect::Pass);
        let output = result.unwrap_or_else(|refusal| refusal);
        self.steps.push(Step { scene, agent, action, went_through, as_expected, output });
    }
}

/// `line` broken at spaces, so that a refusal stays under its step on a terminal of 90 columns.
fn wrapped(mut line: &str) -> Vec<&str> {
    const ROOM: usize = 78;
    let mut lines = Vec::new();
    while let Some((end, _)) = line.char_indices().nth(ROOM)
        && let Some(space) = line[..end].rfind(' ')
    {
        lines.push(&line[..space]);
        line = &line[space + 1..];
    }
    lines.push(line);
    lines
}

/// An agent's name in the demo. A child's is also its id.
fn name(agent: &Agent) -> &str {
    agent.child.as_ref().map_or("main", |(id, _)| id)
}
