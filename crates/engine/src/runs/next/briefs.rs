//! The words that each agent of a run is sent off with. Its role's prompt says how to work; a brief
//! says only on what.

use std::path::Path;

use anyhow::Result;
use shepherd_contract::{Problem, few, flags};
use shepherd_policy::{Job, Label, Role};
use shepherd_project::ledger::Subject;
use shepherd_project::ledger::runs::{CheckResult, ReviewVerdict};
use shepherd_project::random;

use super::{Step, listed};
use crate::runs::plan::Plan;
use crate::runs::progress::View;
use crate::runs::run::Run;
use crate::runs::schedule::Item;
use crate::runs::text::quoted;

const VERDICT: &str = "End with one verdict: `shepherd review record --verdict pass`, or \
    `shepherd review record --verdict redo --findings 'what must change, and why'`.";

fn failed(failures: &[CheckResult]) -> Option<String> {
    let told = failures.iter().map(|CheckResult { task, command, output, .. }| {
        format!("This check of task {task} fails:\n{}", quoted(&format!("$ {command}\n{output}")))
    });
    Some(told.collect::<Vec<_>>().join("\n\n")).filter(|text| !text.is_empty())
}

fn still_wrong(problems: &[Problem]) -> Option<String> {
    (!problems.is_empty()).then(|| format!("What is wrong now:\n{}", quoted(&listed(problems))))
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
    fn dispatch(
        &self,
        why: String,
        role: Role,
        job: Job,
        paragraphs: impl IntoIterator<Item = Option<String>>,
    ) -> Result<Step> {
        let label = Label::new(random()?);
        self.project.ledger()?.add_label(&label, role, job.clone())?;
        let head = [vec![format!("Label: {}", label.as_str())], job.lines()].concat().join("\n");
        let brief = std::iter::once(head)
            .chain(paragraphs.into_iter().flatten())
            .collect::<Vec<_>>()
            .join("\n\n");
        Ok(Step::Dispatch { why, role, label, job, brief })
    }

    /// What the last review of `subject` asked for, if it was a rejection.
    fn findings(&self, subject: &Subject) -> Option<String> {
        let review =
            self.last_review(subject).filter(|review| review.verdict == ReviewVerdict::Redo)?;
        let report = review
            .report
            .as_ref()
            .map(|path| format!(" Its report is {path}."))
            .unwrap_or_default();
        let findings =
            review.findings.as_ref().map(|text| format!("\n{}", quoted(text))).unwrap_or_default();
        Some(format!("The last review asked for a redo.{report}{findings}"))
    }

    fn sources(&self) -> String {
        let layout = self.layout();
        if self.root.root().join(layout.seed()).exists() {
            format!(
                "The goal is in {}, and what is known of the project in {}.",
                layout.seed(),
                layout.mesh()
            )
        } else {
            format!("The goal is in {}/.", layout.change())
        }
    }

    pub(super) fn engineer(&self, plan: &Plan, revoked: bool) -> Result<Step> {
        let (verb, why) = match (plan.exists, plan.problems.is_empty()) {
            (false, _) => ("Write", "The seed is written, and needs a plan."),
            (true, false) => ("Correct", "The plan does not verify."),
            (true, true) => ("Revise", "The critic asked for a redo."),
        };
        let task = format!(
            "{verb} the plan, {}. {} You are done when `shepherd run verify` passes.",
            self.layout().plan(),
            self.sources()
        );
        let problems = still_wrong(&plan.problems).filter(|_| plan.exists);
        let why = reason(&Subject::Plan, revoked, why);
        self.dispatch(
            why,
            Role::Engineer,
            Job::default(),
            [Some(task), problems, self.findings(&Subject::Plan)],
        )
    }

    pub(super) fn replanner(&self, failures: &[CheckResult], revoked: bool) -> Result<Step> {
        let task = format!(
            "Every lane has landed, but the result is not good enough to close. Add a new `##` \
             group to {} with tasks that mend what follows, and leave the ticked tasks as they \
             are. {} You are done when `shepherd run verify` passes.",
            self.layout().plan(),
            self.sources()
        );
        let why = if failures.is_empty() {
            "The closing review asked for a redo, which needs new tasks."
        } else {
            "A check fails on the merged tree, which needs new tasks. If the cause lay outside the \
             project, `shepherd run advance` runs the checks again."
        };
        let why = reason(&Subject::Whole, revoked, why);
        self.dispatch(
            why,
            Role::Engineer,
            Job::default(),
            [Some(task), failed(failures), self.findings(&Subject::Whole)],
        )
    }

    pub(super) fn critic(&self) -> Result<Step> {
        let task = format!("Attack the plan, {}. {}", self.layout().plan(), self.sources());
        let job = Job { review: Some(Subject::Plan.to_string()), ..Job::default() };
        let why = "The plan verifies, and no critic has passed it as it is.".to_owned();
        self.dispatch(
            why,
            Role::Critic,
            job,
            [Some(task), self.findings(&Subject::Plan), Some(VERDICT.to_owned())],
        )
    }

    pub(super) fn closing_auditor(&self) -> Result<Step> {
        let task = format!(
            "Every lane has landed. Review the result as a whole: `git diff {:.12}` shows it. {}",
            self.body.base,
            self.sources()
        );
        self.auditor(&Subject::Whole, self.root.root(), [task])
    }

    fn auditor(
        &self,
        subject: &Subject,
        tree: &Path,
        task: impl IntoIterator<Item = String>,
    ) -> Result<Step> {
        let report = self.fresh_report(tree, &subject.in_words())?;
        let ending = format!("Write your report to {}. {VERDICT}", tree.join(&report).display());
        let job =
            Job { review: Some(subject.to_string()), scope: Some(vec![report]), ..Job::default() };
        let why = format!("No auditor has passed {} as it is.", subject.in_words());
        self.dispatch(
            why,
            Role::Auditor,
            job,
            task.into_iter().map(Some).chain([self.findings(subject), Some(ending)]),
        )
    }
}

impl View<'_> {
    fn place(&self) -> String {
        format!(
            "Your work tree is {}. Your shell starts there; give file tools full paths beneath it, \
             since the main tree is not yours.",
            self.tree.root().display()
        )
    }

    fn job(&self) -> Job {
        Job { lane: Some(self.lane.name.clone()), ..Job::default() }
    }

    fn contract(item: &Item) -> String {
        let runs: String =
            item.commands.iter().map(|command| format!("\nRun: {command}")).collect();
        quoted(&format!("{} {}\nTouch: {}{runs}", item.id, item.title, item.scope))
    }

    pub(super) fn conductor(&self) -> Result<Step> {
        let name = &self.lane.name;
        let task = format!(
            "Lead lane {name} of the run {}, with the tasks {}. Run `shepherd run next`, do what \
             it says, and repeat until it tells you to return.",
            self.run.name(),
            few(&self.lane.tasks)
        );
        let why = format!(
            "Lane {name} has open tasks. If this host's agents cannot dispatch, lead the lanes \
             yourself: `shepherd run open {} --lead root`.",
            self.run.name()
        );
        self.run.dispatch(why, Role::Conductor, self.job(), [Some(task), Some(self.place())])
    }

    pub(super) fn writer(&self, item: &Item, problems: &[Problem], revoked: bool) -> Result<Step> {
        let (run, subject) = (self.run, Subject::Task(item.id.clone()));
        let task = format!("Do this task of {}:\n{}", run.layout().plan(), Self::contract(item));
        let flags = flags(&run.task_ref(&item.id));
        let red =
            format!(" Write the check, and see it fail with `shepherd verify --red {flags}`.");
        let ending = format!(
            "Look first at what an earlier writer may have left.{} You are done when \
             `shepherd verify {flags}` passes. Do not commit or tick the box.",
            if item.red_first { &red } else { "" }
        );
        let findings = run.findings(&subject);
        let why = format!(
            "Task {} {}.",
            item.id,
            if findings.is_some() { "needs a redo" } else { "is ready for a writer" }
        );
        let job = Job { task: Some(run.task_ref(&item.id)), ..Job::default() };
        let paragraphs =
            [Some(task), Some(self.place()), findings, still_wrong(problems), Some(ending)];
        run.dispatch(reason(&subject, revoked, &why), item.role, job, paragraphs)
    }

    /// A change that nobody accounts for is the user's to accept. What else is left once the checks
    /// pass is prose that a task in Keel's form wants in the plan.
    pub(super) fn unsticker(&self, item: &Item, problems: &[Problem]) -> Result<Step> {
        let id = &item.id;
        if problems.iter().any(Problem::awaits_acceptance) {
            return Ok(Step::Ask {
                why: format!("Task {id} needs the user:\n{}", listed(problems)),
            });
        }
        let plan = self.run.layout().plan();
        let task = format!(
            "The checks of task {id} pass. Fill in its Evidence in {plan}, truthfully, from the \
             work that `git diff {:.12}` shows. Change no other line.",
            self.base
        );
        let job = Job { scope: Some(vec![plan]), ..self.job() };
        let why = format!("Task {id} lacks its written evidence.");
        self.run.dispatch(
            why,
            Role::Worker,
            job,
            [Some(task), Some(self.place()), still_wrong(problems)],
        )
    }

    pub(super) fn restorer(&self, ids: &[String]) -> Result<Step> {
        let plan = self.run.layout().plan();
        let task = format!(
            "The lane's copy of {plan} was edited by hand at these tasks: {}. Make their boxes and \
             contracts what `git show {:.12}:{plan}` shows. Change no other task.",
            few(ids),
            self.base
        );
        let why = format!(
            "Lane {} has a tick or a contract that did not come from the gate or the plan.",
            self.lane.name
        );
        let job = Job { scope: Some(vec![plan]), ..self.job() };
        self.run.dispatch(why, Role::Worker, job, [Some(task), Some(self.place())])
    }

    pub(super) fn task_auditor(&self, item: &Item) -> Result<Step> {
        let task = format!(
            "Review the work on this task of {}:\n{}\n\n`git diff {:.12}` and `git status` show \
             the lane's changes; judge those within the task's Touch. Shepherd has run its \
             checks, and they pass.",
            self.run.layout().plan(),
            Self::contract(item),
            self.base
        );
        self.run.auditor(&Subject::Task(item.id.clone()), self.tree.root(), [task, self.place()])
    }

    pub(super) fn lane_auditor(&self, files: &[String]) -> Result<Step> {
        let task = format!(
            "Since the reviews of its tasks, lane {} has had a conflict resolved or other changes \
             made in: {}. Review those files; `git diff {:.12}` shows what would land. Make sure \
             that nothing of the target branch's was lost.",
            self.lane.name,
            few(files),
            self.base
        );
        self.run.auditor(
            &Subject::Lane(self.lane.name.clone()),
            self.tree.root(),
            [task, self.place()],
        )
    }

    pub(super) fn resolver(&self, files: &[String]) -> Result<Step> {
        let name = &self.lane.name;
        let task = format!(
            "Merging {} into lane {name} conflicts in: {}. Resolve each so that the intent of \
             both sides survives, and leave no conflict marker; `git diff` and \
             `git log --merge -p` show the sides. Only edit the files: the root commits the \
             merge.",
            self.run.body.target,
            few(files)
        );
        let why = format!("The merge into lane {name} conflicts.");
        self.run.dispatch(why, Role::Coder, self.job(), [Some(task), Some(self.place())])
    }

    pub(super) fn repairer(&self, failures: &[CheckResult], revoked: bool) -> Result<Step> {
        let name = &self.lane.name;
        let subject = Subject::Lane(name.clone());
        let task = format!(
            "The tasks of lane {name} are complete and it is merged with {}, but it cannot land \
             yet. Mend the cause of what follows, and weaken no check. Do not commit.",
            self.run.body.target
        );
        let why = if failures.is_empty() {
            format!("The review of lane {name} asked for a redo.")
        } else {
            format!(
                "A check fails in lane {name}; the target branch is untouched. If the cause lay \
                 outside the project, `shepherd lane check {name}` runs the checks again."
            )
        };
        let paragraphs =
            [Some(task), Some(self.place()), failed(failures), self.run.findings(&subject)];
        self.run.dispatch(reason(&subject, revoked, &why), Role::Coder, self.job(), paragraphs)
    }
}
