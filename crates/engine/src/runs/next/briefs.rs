//! The words that each agent of a run is sent off with. Its role's prompt says how to work; a brief
//! says only on what.

use std::fs;
use std::path::Path;

use anyhow::Result;
use itertools::Itertools;
use shepherd_contract::{Problem, few, flags};
use shepherd_policy::{Job, Label, Role, Rule};
use shepherd_project::ledger::{CheckResult, Subject};
use shepherd_project::random;

use super::{Step, listed};
use crate::runs::contracts::FRUITLESS_WRITERS;
use crate::runs::item::Item;
use crate::runs::plan::Plan;
use crate::runs::progress::View;
use crate::runs::run::Run;
use crate::runs::text::quoted;
use crate::tasks::challenge;

/// A lead has to copy each brief, so a longer description is left in the plan.
const MOST_REMARKS: usize = 12;
const VERDICT: &str = "End with one verdict: `shepherd review record --verdict pass`, or \
    `shepherd review record --verdict redo --findings 'what must change, and why'`.";

fn failed(failures: &[CheckResult]) -> String {
    let told = |CheckResult { task, command, output, .. }: &CheckResult| {
        format!("This check of task {task} fails:\n{}", quoted(&format!("$ {command}\n{output}")))
    };
    failures.iter().map(told).join("\n\n")
}

fn still_wrong(problems: &[Problem]) -> String {
    match problems {
        [] => String::new(),
        _ => format!("What is wrong now:\n{}", quoted(&listed(problems))),
    }
}

/// The reason for a dispatch, which after a fourth rejection is the root's to weigh.
fn reason(subject: &Subject, revoked: bool, otherwise: &str) -> String {
    if !revoked {
        return otherwise.to_owned();
    }
    format!(
        "A review rejected {} a fourth time, so its writer is revoked; the work is kept. Ask the \
         user, who can run `shepherd review waive {subject}` in a terminal, or dispatch this \
         fresh writer.",
        subject.in_words()
    )
}

impl Run<'_> {
    /// Empty `paragraphs` are left out of the brief.
    fn dispatch(&self, why: String, role: Role, job: Job, paragraphs: &[String]) -> Result<Step> {
        let label = Label::new(random()?);
        let head = [vec![format!("Label: {}", label.as_str())], job.lines()].concat().join("\n");
        let brief = [&head].into_iter().chain(paragraphs).filter(|it| !it.is_empty()).join("\n\n");
        Ok(Step::Dispatch { why, role, label, job, brief })
    }

    /// What the last review of `subject` asked for, if it was a rejection.
    fn findings(&self, subject: &Subject) -> String {
        let Some(review) = self.rejection(subject) else { return String::new() };
        let report = review.report.iter().map(|path| format!(" Its report is {path}.")).join("");
        let findings = review.findings.iter().map(|text| format!("\n{}", quoted(text))).join("");
        format!("The last review asked for a redo.{report}{findings}")
    }

    fn sources(&self) -> String {
        let (seed, mesh) = (self.layout().seed(), self.layout().mesh());
        if self.root.root().join(&seed).exists() {
            format!("The goal is in {seed}, and what is known of the project in {mesh}.")
        } else {
            format!("The goal is in {}.", self.location.records_glob("/"))
        }
    }

    /// Sends an engineer to do `task` to the plan, and to mend what is `wrong` with `subject`.
    fn planner(&self, subject: &Subject, why: String, task: &str, wrong: String) -> Result<Step> {
        let task =
            format!("{task} {} You are done when `shepherd run verify` passes.", self.sources());
        self.dispatch(why, Role::Engineer, Job::default(), &[task, wrong, self.findings(subject)])
    }

    pub(super) fn engineer(&self, plan: &Plan, revoked: bool) -> Result<Step> {
        let (verb, why, problems) = match (plan.exists, &plan.problems[..]) {
            (false, _) => ("Write", "The seed is written, and needs a plan.", &[][..]),
            (true, none @ []) => ("Revise", "The critic asked for a redo.", none),
            (true, problems) => ("Correct", "The plan does not verify.", problems),
        };
        let task = format!("{verb} the plan, {}.", self.layout().plan());
        let why = reason(&Subject::Plan, revoked, why);
        self.planner(&Subject::Plan, why, &task, still_wrong(problems))
    }

    pub(super) fn replanner(&self, failures: &[CheckResult], revoked: bool) -> Result<Step> {
        let task = format!(
            "Every lane has landed, but the result is not good enough to close. Add a new `##` \
             group to {} with tasks that mend what follows, and leave the ticked tasks as they are.",
            self.layout().plan()
        );
        let why = if failures.is_empty() {
            "The closing review asked for a redo, which needs new tasks."
        } else {
            "A check fails on the merged tree, which needs new tasks. If the cause lay outside the \
             project, `shepherd run advance` runs the checks again."
        };
        let why = reason(&Subject::Whole, revoked, why);
        self.planner(&Subject::Whole, why, &task, failed(failures))
    }

    pub(super) fn critic(&self) -> Result<Step> {
        let task = format!("Attack the plan, {}. {}", self.layout().plan(), self.sources());
        let job = Job { review: Some(Subject::Plan.to_string()), ..Job::default() };
        let why = "The plan verifies, and no critic has passed it as it is.".to_owned();
        self.dispatch(
            why,
            Role::Critic,
            job,
            &[task, self.findings(&Subject::Plan), VERDICT.into()],
        )
    }

    pub(super) fn closing_auditor(&self) -> Result<Step> {
        let task = format!(
            "Every lane has landed. Review the result as a whole: `git diff {:.12}` shows it. {}",
            self.body.base,
            self.sources()
        );
        self.auditor(&Subject::Whole, self.root.root(), task)
    }

    fn auditor(&self, subject: &Subject, tree: &Path, task: String) -> Result<Step> {
        let report = self.fresh_report(tree, &subject.in_words())?;
        let ending = format!(
            "Write your report to {} only if your findings need more than a few lines. {VERDICT}",
            tree.join(&report).display()
        );
        let job =
            Job { review: Some(subject.to_string()), scope: Some(vec![report]), ..Job::default() };
        let why = format!("No auditor has passed {} as it is.", subject.in_words());
        self.dispatch(why, Role::Auditor, job, &[task, self.findings(subject), ending])
    }
}

impl View<'_> {
    /// `task`, and then where to do it.
    fn here(&self, task: &str) -> String {
        format!(
            "{task}\n\nYour work tree is {}. Your shell starts there; give file tools full paths \
             beneath it.",
            self.tree.root().display()
        )
    }

    /// Sends an agent to work on the lane as a whole. A worker gets only the lane's copy of the plan.
    fn dispatch(&self, why: String, role: Role, task: &str, details: &[String]) -> Result<Step> {
        let scope = (role == Role::Worker).then(|| vec![self.run.layout().plan()]);
        let job = Job { lane: Some(self.lane.name.clone()), scope, ..Job::default() };
        self.run.dispatch(why, role, job, &[&[self.here(task)], details].concat())
    }

    fn contract(&self, item: &Item) -> String {
        let runs = item.commands.iter().map(|command| format!("\nRun: {command}")).join("");
        let runs = item.checked_with.as_ref().map_or(runs, |later| {
            format!("\nChecked only with task {later}; the plan's new tests may fail until then.")
        });
        let (mut place, mut remarks) = (self.run.layout().plan(), self.remarks(item));
        if remarks.len() > MOST_REMARKS {
            place += &format!(", which says more of it from line {}", item.line);
            remarks.clear();
        }
        let remarks = remarks.iter().map(|line| format!("\n{line}")).join("");
        let text = format!("{} {}{remarks}\nTouch: {}{runs}", item.id, item.title, item.scope);
        let seed = self.run.root.root().join(self.run.layout().seed());
        let goal = seed.exists().then(|| format!("\n\nThe run's goal is in {}.", seed.display()));
        format!("this task of {place}:\n{}{}", quoted(&text), goal.unwrap_or_default())
    }

    /// The lines under a task in the plan, but for those that Shepherd reads.
    fn remarks(&self, item: &Item) -> Vec<String> {
        let plan = self.run.root.root().join(self.run.layout().plan());
        let plan = fs::read_to_string(plan).unwrap_or_default();
        let next = self.plan.items.iter().map(|other| other.line).find(|line| *line > item.line);
        let lines = plan.lines().take(next.map_or(usize::MAX, |line| line - 1)).skip(item.line);
        let is_field = |line: &str| {
            let name = line.trim_start_matches(['-', '*', ' ']).split(':').next();
            matches!(name, Some("Touch" | "Run" | "After" | "Role"))
                || item.commands.iter().any(|command| command.contains(line))
        };
        let lines = lines.take_while(|line| !line.starts_with("## ")).map(str::trim);
        lines.filter(|line| !line.is_empty() && !is_field(line)).map(str::to_owned).collect()
    }

    pub(super) fn conductor(&self) -> Result<Step> {
        let (name, run, tasks) = (&self.lane.name, self.run.name(), few(&self.lane.tasks));
        let task = format!(
            "Lead lane {name} of the run {run}, with the tasks {tasks}. Run `shepherd run step`, \
             do what it says, and repeat until it tells you to return."
        );
        let why = format!(
            "Lane {name} has open tasks. If this host's agents cannot dispatch, lead the lanes \
             yourself: `shepherd run open {run} --lead root`."
        );
        self.dispatch(why, Role::Conductor, &task, &[])
    }

    pub(super) fn writer(&self, item: &Item, problems: &[Problem], revoked: bool) -> Result<Step> {
        let (run, subject) = (self.run, Subject::Task(item.id.clone()));
        let task = self.here(&format!("Do {}", self.contract(item)));
        let flags = flags(&run.task_ref(&item.id));
        let red =
            format!("Write the check, and see it fail with `shepherd verify --red {flags}`. ");
        let is_begun = self.has_work_on(item)?;
        let ending = format!(
            "{}{}You are done when `shepherd verify {flags}` passes.",
            if is_begun { "Start from the work that is there. " } else { "" },
            if item.red_first { &red } else { "" }
        );
        let findings = run.findings(&subject);
        let state = if findings.is_empty() { "is ready for a writer" } else { "needs a redo" };
        let why = reason(&subject, revoked, &format!("Task {} {state}.", item.id));
        let job = Job { task: Some(run.task_ref(&item.id)), ..Job::default() };
        run.dispatch(why, item.role, job, &[task, findings, still_wrong(problems), ending])
    }

    /// A change that nobody accounts for is the user's to accept. What else is left once the checks
    /// pass is prose that a task in Keel's form wants in the plan.
    pub(super) fn unsticker(&self, item: &Item, problems: &[Problem]) -> Result<Step> {
        let (id, plan, base) = (&item.id, self.run.layout().plan(), self.base()?);
        if problems.iter().any(|it| it.awaits_acceptance() || it.code == Rule::TestsMainTree) {
            let why = format!("Task {id} needs the user:\n{}", listed(problems));
            return Ok(Step::Ask { why });
        }
        if problems.iter().any(|problem| problem.code == Rule::RunFailed) {
            let why = format!(
                "Two writers have left task {id} with the same failure, so its cause may lie in the \
                 plan or outside the project:\n{}",
                listed(problems)
            );
            return Ok(Step::Ask { why });
        }
        let task = format!(
            "The checks of task {id} pass. Fill in its Evidence in {plan}, truthfully, from the \
             work that `git diff {base:.12}` shows. Change no other line."
        );
        let why = format!("Task {id} lacks its written evidence.");
        self.dispatch(why, Role::Worker, &task, &[still_wrong(problems)])
    }

    pub(super) fn restorer(&self, ids: &[String]) -> Result<Step> {
        let (plan, ids, base) = (self.run.layout().plan(), few(ids), self.base()?);
        let task = format!(
            "The lane's copy of {plan} was edited by hand at these tasks: {ids}. Make their boxes \
             and contracts what `git show {base:.12}:{plan}` shows. Change no other task."
        );
        let why = format!(
            "Lane {} has a tick or a contract that did not come from the gate or the plan.",
            self.lane.name
        );
        self.dispatch(why, Role::Worker, &task, &[])
    }

    pub(super) fn task_auditor(&self, item: &Item) -> Result<Step> {
        let told = challenge::told(&self.tree, &self.run.task_ref(&item.id))?;
        let strength = told.map(|told| format!(" {told}")).unwrap_or_default();
        let checks = match item.checked_with {
            Some(_) => "No check has been run on it yet.".to_owned(),
            None => format!("Shepherd has run its checks, and they pass.{strength}"),
        };
        let (contract, base) = (self.contract(item), self.base()?);
        let task = format!(
            "Review the work on {contract}\n\n`git diff {base:.12}` shows the lane's changes, and \
             `git status` its new files; judge those within the task's Touch. {checks}"
        );
        self.run.auditor(&Subject::Task(item.id.clone()), self.tree.root(), self.here(&task))
    }

    pub(super) fn lane_auditor(&self, files: &[String]) -> Result<Step> {
        let (name, files, base) = (&self.lane.name, few(files), self.base()?);
        let task = format!(
            "Since the reviews of its tasks, lane {name} has had a conflict resolved or other \
             changes made in: {files}. Review those files; `git diff {base:.12}` shows what would \
             land. Make sure that nothing of the target branch's was lost."
        );
        self.run.auditor(&Subject::Lane(name.clone()), self.tree.root(), self.here(&task))
    }

    pub(super) fn resolver(&self, files: &[String]) -> Result<Step> {
        let (name, target, files) = (&self.lane.name, &self.run.body.target, few(files));
        let task = format!(
            "Merging {target} into lane {name} conflicts in: {files}. Resolve each so that the \
             intent of both sides survives, and leave no conflict marker; `git diff` and \
             `git log --merge -p` show the sides. Only edit the files: the root commits the merge."
        );
        self.dispatch(format!("The merge into lane {name} conflicts."), Role::Coder, &task, &[])
    }

    pub(super) fn hook_mender(&self, failure: &CheckResult) -> Result<Step> {
        let name = &self.lane.name;
        let task = format!(
            "The repository's pre-commit hook refuses the finished work of lane {name}. Mend what \
             it objects to, and weaken no check or hook. Do not commit."
        );
        let why = format!("The pre-commit hook refuses the work of lane {name}.");
        self.dispatch(why, Role::Coder, &task, &[failed(std::slice::from_ref(failure))])
    }

    pub(super) fn repairer(&self, failures: &[CheckResult], revoked: bool) -> Result<Step> {
        let (name, target) = (&self.lane.name, &self.run.body.target);
        let subject = Subject::Lane(name.clone());
        if !failures.is_empty() && self.repairs_since_head()? >= FRUITLESS_WRITERS {
            let why = format!(
                "Two coders have left lane {name} as it was, so the cause may lie outside the \
                 project. Once it is mended, run `shepherd lane check {name}`.\n{}",
                failed(failures)
            );
            return Ok(Step::Ask { why });
        }
        let task = format!(
            "The tasks of lane {name} are complete and it is merged with {target}, but it cannot \
             land yet. Mend the cause of what follows, and weaken no check."
        );
        let why = if failures.is_empty() {
            format!("The review of lane {name} asked for a redo.")
        } else {
            format!(
                "A check fails in lane {name}; the target branch is untouched. If the cause lay \
                 outside the project, `shepherd lane check {name}` runs the checks again."
            )
        };
        let details = [failed(failures), self.run.findings(&subject)];
        self.dispatch(reason(&subject, revoked, &why), Role::Coder, &task, &details)
    }
}
