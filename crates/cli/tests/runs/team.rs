//! A team that knows nothing of runs. It reads what `shepherd run` prints as a model would, and obeys.

use std::ops::ControlFlow::{self, Continue};

use shepherd_testkit::host::ToolResult;

pub(crate) const NEXT: &str = "shepherd run next";
pub(crate) const STEP: &str = "shepherd run step";

/// An agent, under a real host or the stand-in.
pub(crate) trait Member: Sized {
    fn shell(&mut self, command: &str) -> ToolResult;
    fn write(&mut self, path: &str, content: &str) -> ToolResult;
    /// Dispatches children, which are then all live.
    fn start(&mut self, assignments: &[Assignment]) -> Vec<Self>;
    /// Ends children.
    fn collect(&mut self, children: Vec<Self>);
}

/// What the agents make of their briefs. A `Break` stops the whole team where it is.
pub(crate) trait Script<M: Member> {
    /// Does the job of any child but a conductor.
    fn work(&mut self, agent: &mut M, assignment: &Assignment) -> ControlFlow<()>;

    /// Writes the files that a lead is told to.
    fn compose(&mut self, _lead: &mut M, paths: &str) {
        panic!("the lead was told to write {paths}");
    }

    /// The command with which a lead first asks what to do. Each answer names the one after it.
    fn first_question(&self) -> &'static str {
        NEXT
    }

    /// Is told of each command with which a lead has asked.
    fn asked(&mut self, _command: &str) {}

    /// Is told of each thing that has just been done.
    fn after(&mut self, _event: &str) -> ControlFlow<()> {
        Continue(())
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Assignment {
    pub(crate) role: String,
    pub(crate) label: String,
    pub(crate) why: String,
    pub(crate) brief: String,
}

impl Assignment {
    /// The value of one of the brief's `Name:` lines, quoted or not.
    pub(crate) fn field(&self, name: &str) -> Option<&str> {
        let mut lines = self.brief.lines().map(|line| line.trim_start_matches("> "));
        lines.find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }

    /// The role and what it is to work on, as in `auditor 1.1`.
    pub(crate) fn name(&self) -> String {
        let job = ["Task", "Review", "Lane"].iter().find_map(|name| self.field(name));
        let job = job.unwrap_or_default().trim_start_matches("csv-export#");
        format!("{} {job}", self.role).trim_end().to_owned()
    }

    /// The command in the brief that begins so.
    #[track_caller]
    pub(crate) fn command(&self, start: &str) -> &str {
        let found = self.brief.split('`').find(|quoted| quoted.starts_with(start));
        found.unwrap_or_else(|| panic!("no `{start}` in:\n{}", self.brief))
    }

    /// The path that the brief gives after these words.
    #[track_caller]
    pub(crate) fn path_after(&self, words: &str) -> &str {
        let (_, rest) = self.brief.split_once(words).expect(&self.brief);
        rest.split_whitespace().next().unwrap().trim_end_matches('.')
    }

    /// `path` in the lane's work tree.
    #[track_caller]
    pub(crate) fn in_lane(&self, path: &str) -> String {
        format!("{}/{path}", self.path_after("Your work tree is "))
    }

    /// Has a reviewer pass the work, or else report its findings and ask for a redo.
    #[track_caller]
    pub(crate) fn judge(&self, reviewer: &mut impl Member, findings: Option<&str>) -> ToolResult {
        if let Some(findings) = findings.filter(|_| self.role == "auditor") {
            let path = self.path_after("Write your report to ");
            reviewer.write(path, &format!("{findings}\nThis is {path}.\n")).ok();
        }
        reviewer.shell(&match findings {
            None => self.command("shepherd review record --verdict pass").to_owned(),
            Some(text) => self
                .command("shepherd review record --verdict redo")
                .replace("what must change, and why", text),
        })
    }
}

/// One answer of `run next`.
#[derive(Debug, Default)]
pub(crate) struct Steps {
    pub(crate) text: String,
    pub(crate) commands: Vec<String>,
    pub(crate) assignments: Vec<Assignment>,
    writes: Vec<String>,
    finish: bool,
    /// The command to ask with next.
    then: Option<String>,
}

impl Steps {
    /// The commands, and then the assignments' names.
    pub(crate) fn names(&self) -> Vec<String> {
        self.commands.iter().cloned().chain(self.assignments.iter().map(Assignment::name)).collect()
    }

    #[track_caller]
    pub(crate) fn assignment(&self, name: &str) -> Assignment {
        let found = self.assignments.iter().find(|assignment| assignment.name() == name);
        found.unwrap_or_else(|| panic!("no {name} in:\n{}", self.text)).clone()
    }
}

#[track_caller]
pub(crate) fn next(lead: &mut impl Member) -> Steps {
    ask(lead, NEXT)
}

#[track_caller]
pub(crate) fn ask(lead: &mut impl Member, command: &str) -> Steps {
    let text = lead.shell(command).ok().text.clone();
    let (mut steps, mut lines) = (Steps::default(), text.lines().peekable());
    while let Some(line) = lines.next() {
        let mut body = String::new();
        while let Some(line) = lines.next_if(|line| line.is_empty() || line.starts_with("  ")) {
            body.extend([line.strip_prefix("    ").unwrap_or(line), "\n"]);
        }
        if let Some(rest) = line.strip_prefix("Dispatch the ") {
            let (role, label) = rest.split_once(" with the label ").unwrap();
            let (why, brief) = body.split_once("Its brief:").unwrap();
            let [role, label, why, brief] = [role, label, why, brief].map(|it| it.trim().into());
            steps.assignments.push(Assignment { role, label, why, brief });
        }
        steps.commands.extend(line.strip_prefix("Run: ").map(str::to_owned));
        steps.writes.extend(line.strip_prefix("Write: ").map(str::to_owned));
        steps.finish |= line == "Finish";
        let then = line.strip_prefix("Then run `").or(line.strip_prefix("Next: "));
        steps.then = then.map(|it| it.trim_end_matches("`.").to_owned()).or(steps.then);
    }
    if steps.then.is_none() && !steps.finish {
        steps.then = steps.commands.pop();
    }
    Steps { text, ..steps }
}

/// Follows `run next` until it says to finish.
pub(crate) fn follow<M: Member>(lead: &mut M, script: &mut impl Script<M>) -> ControlFlow<()> {
    follow_from(lead, script.first_question(), script)
}

/// [`follow`], starting with what `command` prints.
pub(crate) fn follow_from<M: Member>(
    lead: &mut M,
    command: &str,
    script: &mut impl Script<M>,
) -> ControlFlow<()> {
    follow_together(vec![(lead, command.to_owned())], script)
}

/// Every lead dispatches before any child works, so the lanes really are at work at once.
fn follow_together<M: Member>(
    mut leads: Vec<(&mut M, String)>,
    script: &mut impl Script<M>,
) -> ControlFlow<()> {
    for _ in 0..100 {
        let mut turns = Vec::new();
        for (lead, question) in leads {
            let steps = ask(lead, &question);
            script.asked(&question);
            for done in steps.text.lines().filter_map(|line| line.strip_prefix("done ")) {
                script.after(done.split(" as ").next().unwrap())?;
            }
            if !steps.finish {
                let (then, is_news) =
                    (steps.then.clone().expect(&steps.text), steps.then != Some(question));
                let is_idle = steps.names().is_empty() && steps.writes.is_empty();
                assert!(is_news || !is_idle, "stuck at:\n{}", steps.text);
                let children = begin(lead, &steps, script)?;
                turns.push(((lead, then), children, steps.assignments));
            }
        }
        leads = Vec::new();
        for (lead, mut children, assignments) in turns {
            let mut conductors = Vec::new();
            for (child, assignment) in children.iter_mut().zip(&assignments) {
                if assignment.role == "conductor" {
                    assignment.command(STEP);
                    conductors.push((child, script.first_question().to_owned()));
                } else {
                    script.work(child, assignment)?;
                    script.after(&format!("{} has worked", assignment.name()))?;
                }
            }
            follow_together(conductors, script)?;
            lead.0.collect(children);
            leads.push(lead);
        }
        if leads.is_empty() {
            return Continue(());
        }
    }
    panic!("the run goes round in circles");
}

fn begin<M: Member>(
    lead: &mut M,
    steps: &Steps,
    script: &mut impl Script<M>,
) -> ControlFlow<(), Vec<M>> {
    for paths in &steps.writes {
        script.compose(lead, paths);
        script.after(&format!("wrote {paths}"))?;
    }
    for command in &steps.commands {
        let result = lead.shell(command);
        script.after(&if result.succeeded {
            command.clone()
        } else {
            format!("failed: {command}")
        })?;
    }
    if steps.assignments.is_empty() {
        return Continue(Vec::new());
    }
    let children = lead.start(&steps.assignments);
    for assignment in &steps.assignments {
        script.after(&format!("{} has started", assignment.name()))?;
    }
    Continue(children)
}
