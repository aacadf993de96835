//! What a dispatch inside a run gets. The rules between roles, and claims, are the hook's.

use std::path::Path;

use anyhow::Result;
use shepherd_contract::few;
use shepherd_policy::judge::{self, Giver};
use shepherd_policy::{Job, Refusable, Refusal, Role, Rule, Scope};
use shepherd_project::ledger::runs::RunState;
use shepherd_project::ledger::{Dispatch, Grant, Subject};
use shepherd_project::{Project, is_file_in, scope_in};

use crate::runs::merge::{conflicts, merge_began};
use crate::runs::plan::Plan;
use crate::runs::progress::{TaskProgress, View};
use crate::runs::run::{FOLLOW_NEXT, Run};
use crate::runs::schedule::Item;

const USE_A_BRIEF: &str = "Dispatch it with the label and brief that `shepherd run next` gives.";

/// Judges the dispatch of `role` on `job` in `run`, by the root or by the child that holds
/// `parent`.
///
/// A grant with a task has no scope yet: the caller starts the task in the grant's tree.
pub(crate) fn admit(
    project: &Project,
    run: &str,
    parent: Option<&Grant>,
    role: Role,
    job: &Job,
) -> Refusable<Grant> {
    let mut run = Run::named(project, run)?;
    let plan = run.plan()?;
    let request = Request { run: &run, plan: &plan, parent, role, job };
    let grant = request.grant()?;
    if let Some(subject) = grant.review.clone() {
        let content = run.settled_content(&plan, &subject)?;
        run.show(&subject, &content)?;
    }
    Ok(grant)
}

/// Judges waking a stopped child of a run.
pub(crate) fn readmit(project: &Project, dispatch: &Dispatch) -> Refusable<()> {
    let Some(name) = &dispatch.grant.run else { return Ok(()) };
    let run = Run::named(project, name)?;
    if dispatch.grant.is_writer() && !dispatch.holds() {
        run.require_a_place()?;
    }
    match &dispatch.grant.lane {
        Some(lane) if run.lane_tree(lane).is_none() => {
            let reason = format!("lane {lane} is no longer open");
            Err(Refusal::new(Rule::LaneNotOpen, "resuming this agent", reason, FOLLOW_NEXT).into())
        }
        _ => Ok(()),
    }
}

struct Request<'a> {
    run: &'a Run<'a>,
    plan: &'a Plan,
    parent: Option<&'a Grant>,
    role: Role,
    job: &'a Job,
}

impl Request<'_> {
    fn refuse<T>(&self, rule: Rule, reason: impl Into<String>, remedy: &str) -> Refusable<T> {
        let subject =
            format_args!("dispatching the {} in the run `{}`", self.role, self.run.name());
        Err(Refusal::new(rule, subject, reason, remedy).into())
    }

    fn grant(&self) -> Refusable<Grant> {
        let (run, layout) = (self.run, self.run.layout());
        if !run.state().is_open() {
            return self.refuse(
                Rule::RunState,
                format!("the run is {}", run.state()),
                "Say so in your reply.",
            );
        }
        let subject = self.subject()?;
        let view =
            self.lane(subject.as_ref())?.map(|lane| run.view(self.plan, lane)).transpose()?;
        let mut grant = Grant {
            role: Some(self.role),
            scope: Some(Scope::default()),
            tree: view.as_ref().map_or(&run.root, |view| &view.tree).root().to_owned(),
            run: Some(run.name().to_owned()),
            lane: view.as_ref().map(|view| view.lane.name.clone()),
            review: subject.clone(),
            justify_new: self.job.justify_new.clone(),
            ..Grant::default()
        };
        match (self.role, &view) {
            (Role::Engineer, _) => {
                let folders = Scope::new([layout.change() + "/**", layout.reports() + "/**"])?;
                grant.scope = Some(self.named_within(&grant.tree, &folders)?.unwrap_or(folders));
            }
            (Role::Auditor | Role::Discovery, _) => {
                grant.scope = Some(self.report(&grant.tree, subject.as_ref())?)
            }
            (Role::Conductor, Some(view)) => {
                let name = &view.lane.name;
                if view.live.iter().any(|live| live.grant.role == Some(Role::Conductor)) {
                    return self.refuse(
                        Rule::OneConductorALane,
                        format!("lane {name} has one at work"),
                        "Wait until it has returned.",
                    );
                }
                grant.branch = Some(layout.branch(name));
            }
            (Role::Coder | Role::Worker, Some(view)) => {
                run.require_a_place()?;
                grant.scope = self.writer(view)?;
                grant.task.clone_from(&self.job.task);
            }
            (Role::Conductor, None) => {
                return self.refuse(Rule::RunJob, "it names no `Lane:`", USE_A_BRIEF);
            }
            (Role::Coder | Role::Worker, None) => {
                let remedy = "Add a task for it to the plan, then follow `shepherd run next`.";
                return self.refuse(
                    Rule::RunJob,
                    "in a run, a writer works on one of the plan's tasks, named by `Task:`",
                    remedy,
                );
            }
            (Role::Critic | Role::Shepherd | Role::Planter, _) => {}
        }
        Ok(grant)
    }

    /// What it is to review. Only the root and a lane's conductor call for a verdict.
    fn subject(&self) -> Refusable<Option<Subject>> {
        let subject = match (self.role, &self.job.review, &self.job.task) {
            (Role::Critic | Role::Auditor, Some(review), _) => Subject::parse(review),
            (Role::Auditor, None, Some(task)) => Subject::Task(task.id.clone()),
            (Role::Critic, ..) if self.plan.exists => Subject::Plan,
            _ => return Ok(None),
        };
        let in_a_lane = matches!(subject, Subject::Task(_) | Subject::Lane(_));
        if subject.reviewer() != self.role {
            let reason =
                format!("{} is for the {} to review", subject.in_words(), subject.reviewer());
            self.refuse(Rule::ReviewSubject, reason, USE_A_BRIEF)
        } else if self
            .parent
            .is_some_and(|parent| parent.role != Some(Role::Conductor) || !in_a_lane)
        {
            let reason = format!("you may not call for a verdict on {}", subject.in_words());
            self.refuse(
                Rule::ReviewSubject,
                reason,
                "Leave that to the root, and ask only your question.",
            )
        } else {
            Ok(Some(subject))
        }
    }

    /// The lane that it works in, which must be the parent's to hand out.
    fn lane<'a>(&'a self, subject: Option<&'a Subject>) -> Refusable<Option<&'a str>> {
        let own = self.parent.and_then(|parent| parent.lane.as_deref());
        let id = match (subject, &self.job.task) {
            (_, Some(task)) if task.change != self.run.name() => {
                return self.refuse(
                    Rule::RunJob,
                    format!("{task} is not one of its tasks"),
                    USE_A_BRIEF,
                );
            }
            (Some(Subject::Plan | Subject::Whole), _) => return Ok(None),
            _ if self.role == Role::Engineer => return Ok(None),
            (Some(Subject::Task(id)), _) => Some(id),
            (_, task) => task.as_ref().map(|task| &task.id),
        };
        let lane = match (id, subject) {
            (Some(id), _) => match self.plan.lane_of(id) {
                Some(lane) => Some(lane.name.as_str()),
                None => {
                    return self.refuse(
                        Rule::RunJob,
                        format!("the plan has no task {id}"),
                        USE_A_BRIEF,
                    );
                }
            },
            (None, Some(Subject::Lane(lane))) => Some(lane.as_str()),
            (None, _) => self.job.lane.as_deref().or(own),
        };
        let leads = |parent: &Grant| own == lane && parent.role == Some(Role::Conductor);
        match lane {
            Some(lane) if !self.parent.is_none_or(leads) => {
                let reason = format!("work in lane {lane} is not yours to hand out");
                self.refuse(
                    Rule::ParentMayHandOut,
                    reason,
                    "Say in your reply what is needed there.",
                )
            }
            Some(_) if !matches!(self.run.state(), RunState::Executing | RunState::Closing) => self
                .refuse(
                    Rule::RunState,
                    format!("the run is {}, not executing", self.run.state()),
                    FOLLOW_NEXT,
                ),
            lane => Ok(lane),
        }
    }

    /// The scope of a writer, unless its task gives it.
    fn writer(&self, view: &View<'_>) -> Refusable<Option<Scope>> {
        let item = self.job.task.as_ref().and_then(|task| self.plan.item(&task.id));
        let subject = item
            .map_or(Subject::Lane(view.lane.name.clone()), |item| Subject::Task(item.id.clone()));
        if self.parent.is_some() && self.run.is_revoked(&subject)? {
            let reason = format!(
                "{} was rejected a fourth time, and its writer revoked",
                subject.in_words()
            );
            return self.refuse(
                Rule::RedoLimit,
                reason,
                "Return to the root, which decides what happens next.",
            );
        }
        if let Some(item) = item {
            return self.require_ready(view, item).map(|()| None);
        }
        let plan = [self.run.layout().plan()];
        let most = if merge_began(&view.tree).is_some() {
            literally(conflicts(&view.tree)?)?
        } else if self.role == Role::Worker && self.job.scope.as_deref() == Some(&plan) {
            // The lane's copy of the plan takes the Evidence lines of a task in Keel's form, and
            // may need restoring.
            literally(plan)?
        } else if view.own_items().all(|item| item.ticked) {
            // A repair may reach whatever the tasks that it must keep working could.
            let ticked = view.items.iter().filter(|item| item.ticked);
            let touches = ticked.map(|item| item.scope.clone());
            Scope::union(touches.chain([literally(view.unreviewed().iter().cloned())?]))
        } else {
            return self.refuse(
                Rule::RunJob,
                "the lane has open tasks, and it names none by `Task:`",
                USE_A_BRIEF,
            );
        };
        let scope = self.named_within(view.tree.root(), &most)?.unwrap_or(most);
        Ok(Some(if self.role == Role::Worker { scope.markdown_only() } else { scope }))
    }

    fn require_ready(&self, view: &View<'_>, item: &Item) -> Refusable<()> {
        let id = &item.id;
        let (rule, reason) = match (self.plan.problems.first(), view.not_yet(item)) {
            (Some(problem), _) => (Rule::PlanVerifies, problem.message.clone()),
            _ if merge_began(&view.tree).is_some() => {
                (Rule::RunJob, "its lane is in the middle of a merge".to_owned())
            }
            _ if view.is_ticked(id) => (Rule::RunJob, format!("task {id} is complete")),
            (_, Some(TaskProgress::Outdated)) => (
                Rule::RunJob,
                format!("the plan has changed since the lane took its copy of task {id}"),
            ),
            (_, Some(_)) => {
                let open = item.after.iter().filter(|earlier| !view.is_ticked(earlier));
                (
                    Rule::TaskOrder,
                    format!("task {id} comes after {}, which must be complete first", few(open)),
                )
            }
            (None, None) => return Ok(()),
        };
        self.refuse(rule, reason, FOLLOW_NEXT)
    }

    fn report(&self, tree: &Path, subject: Option<&Subject>) -> Refusable<Scope> {
        let folder = self.run.layout().reports();
        match self.named_within(tree, &Scope::new([format!("{folder}/**")])?)? {
            Some(scope) if scope.single_path().is_some() => Ok(scope),
            Some(_) => self.refuse(
                Rule::RunJob,
                "its `Scope:` is not one report",
                "Leave the line out, and Shepherd picks the path.",
            ),
            None => {
                let topic = subject.map_or(self.role.to_string(), Subject::in_words);
                Ok(literally([self.run.fresh_report(tree, &topic)?])?)
            }
        }
    }

    /// The job's own `Scope:`, if it has one, which must be a part of `most`.
    fn named_within(&self, tree: &Path, most: &Scope) -> Refusable<Option<Scope>> {
        let named = match self.job.scope.as_deref().map(|entries| scope_in(tree, entries)) {
            None => return Ok(None),
            Some(Ok(named)) => named,
            Some(Err(error)) => {
                let remedy = "Correct the `Scope:` line, or leave it out.";
                return self.refuse(Rule::RunJob, error.to_string(), remedy);
            }
        };
        let beyond = named.beyond_given(most, &|path| is_file_in(tree, path));
        judge::within(beyond, most, Giver::Run)?;
        Ok(Some(named))
    }
}

impl Run<'_> {
    fn require_a_place(&self) -> Refusable<()> {
        if self.free_places()? > 0 {
            return Ok(());
        }
        let reason = format!(
            "`[spawn] max_parallel` allows {} at once",
            self.root.config()?.spawn.max_parallel
        );
        let remedy = "Wait until a writer has returned, then run `shepherd run next`.";
        Err(Refusal::new(Rule::MaxParallel, "another writer", reason, remedy).into())
    }

    /// A report path in `tree` that no file and no live agent has.
    pub(crate) fn fresh_report(&self, tree: &Path, topic: &str) -> Result<String> {
        let live = self.live()?;
        let taken: Vec<_> = live.iter().filter_map(|live| live.claim()?.single_path()).collect();
        let stem = format!(
            "{}/{}",
            self.layout().reports(),
            topic.trim_start_matches("the ").replace(' ', "-")
        );
        let is_free = |path: &String| {
            !tree.join(path).exists() && taken.iter().all(|own| own.as_str() != path)
        };
        Ok((1..).map(|round: usize| format!("{stem}-{round}.md")).find(is_free).unwrap_or_default())
    }
}

fn literally(paths: impl IntoIterator<Item = String>) -> Result<Scope> {
    Ok(Scope::new(paths.into_iter().map(|path| Scope::escape(&path)))?)
}
