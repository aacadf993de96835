//! A project whose tasks each put a word in a file, for tests of one thing at a time.

use std::ops::ControlFlow::{self, Break, Continue};

use shepherd_testkit::Sandbox;

use crate::stand_in::{Agent, init};
use crate::team::{Assignment, Member, Script, follow};
use crate::{BINARY, OPEN, TASKS};

/// The lanes `left` and `right`, with one task each.
pub(crate) const TWO_LANES: &str = "\
## 1. Left
- [ ] 1.1 Finish a
  - Touch: a.txt
  - Run: grep -q done a.txt

## 2. Right
- [ ] 2.1 Finish b
  - Touch: b.txt
  - Run: grep -q done b.txt
";
/// The lane `left`, with two tasks.
pub(crate) const ONE_LANE: &str = "\
## 1. Left
- [ ] 1.1 Finish a
  - Touch: a.txt
  - Run: grep -q done a.txt
- [ ] 1.2 Finish b
  - Touch: b.txt
  - Run: grep -q done b.txt
";
/// The lane `left`, with one task.
pub(crate) const ONE_TASK: &str = "\
## 1. Left
- [ ] 1.1 Finish a
  - Touch: a.txt
  - Run: grep -q done a.txt
";
pub(crate) const RECORDS: &str = "Record the checks and reviews of csv-export";
pub(crate) const LEFT: &str = ".shepherd/lanes/csv-export/left";
pub(crate) const RIGHT: &str = ".shepherd/lanes/csv-export/right";

pub(crate) fn project(plan: &str) -> Sandbox {
    let sandbox = Sandbox::new(BINARY);
    sandbox.write(TASKS, plan).write("a.txt", "a\n").write("b.txt", "b\n");
    init(&sandbox);
    sandbox
}

/// Opens the run, and gives its root once the first lanes are open. `lead` is as for `--lead`.
pub(crate) fn executing<'s>(sandbox: &'s Sandbox, lead: &str) -> Agent<'s> {
    let mut root = Agent::main(sandbox);
    root.shell(&format!("{OPEN} --lead {lead}")).ok();
    until(&mut root, "shepherd run advance");
    until(&mut root, "shepherd run advance");
    root
}

/// Follows `run next` until `event` has happened. Writers do their tasks, and reviewers pass all.
#[track_caller]
pub(crate) fn until(lead: &mut Agent<'_>, event: &str) {
    let mut script = Agreeable { until: Some(event), ..Agreeable::default() };
    assert!(follow(lead, &mut script).is_break(), "it never came to {event}");
}

/// The same, until there is nothing more for `lead` to do.
pub(crate) fn finish(lead: &mut Agent<'_>) {
    assert!(follow(lead, &mut Agreeable::default()).is_continue());
}

/// The same, going on past any command that fails. Gives those commands.
pub(crate) fn persevere(lead: &mut Agent<'_>) -> Vec<String> {
    let mut script = Agreeable { failed: Some(Vec::new()), ..Agreeable::default() };
    assert!(follow(lead, &mut script).is_continue());
    script.failed.unwrap_or_default()
}

/// Has `lead` send a writer that puts `text` in the first file that its task checks.
#[track_caller]
pub(crate) fn write(lead: &Agent<'_>, job: &Assignment, text: &str) {
    let mut writer = lead.send(job);
    put(&mut writer, job, text);
    writer.stop();
}

/// Has `lead` send a reviewer, and gives what it was told of its verdict.
#[track_caller]
pub(crate) fn review(lead: &Agent<'_>, job: &Assignment, findings: Option<&str>) -> String {
    let mut reviewer = lead.send(job);
    let told = job.judge(&mut reviewer, findings).ok().text.clone();
    reviewer.stop();
    told
}

#[track_caller]
pub(crate) fn put(writer: &mut Agent<'_>, job: &Assignment, text: &str) {
    let mut words = job.field("Run").expect(&job.brief).split(' ');
    let file = words.find(|word| word.ends_with(".txt")).unwrap();
    writer.write(&job.in_lane(file), text).ok();
    writer.shell(job.command("shepherd verify --change")).ok();
}

pub(crate) fn state(sandbox: &Sandbox) -> String {
    sandbox.shepherd(&["run", "show", "--json"]).json()["state"].as_str().unwrap().to_owned()
}

/// The subjects of the commits since the project was set up, oldest first.
pub(crate) fn history(sandbox: &Sandbox) -> Vec<String> {
    let log = sandbox.git(&["log", "--format=%s", "--reverse", "main^{/Set up Shepherd}..main"]);
    log.lines().map(str::to_owned).collect()
}

#[derive(Default)]
struct Agreeable<'a> {
    until: Option<&'a str>,
    /// Absent if no command may fail.
    failed: Option<Vec<String>>,
}

impl Script<Agent<'_>> for Agreeable<'_> {
    fn work(&mut self, agent: &mut Agent<'_>, job: &Assignment) -> ControlFlow<()> {
        match job.field("Review") {
            Some(_) => _ = job.judge(agent, None).ok(),
            None => put(agent, job, "done\n"),
        }
        Continue(())
    }

    fn after(&mut self, event: &str) -> ControlFlow<()> {
        if self.until == Some(event) {
            return Break(());
        }
        if let Some(command) = event.strip_prefix("failed: ") {
            self.failed.as_mut().expect(event).push(command.to_owned());
        }
        Continue(())
    }
}
