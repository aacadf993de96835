//! What a dispatch inside a run gets. The rules between roles, and claims, are the hook's.

use std::fmt;
use std::path::Path;

use anyhow::Result;
use shepherd_contract::few;
use shepherd_policy::judge::{self, Giver};
use shepherd_policy::{Job, Refusable, Refusal, Role, Rule, Scope, refuse};
use shepherd_project::ledger::{Dispatch, Grant, RunState, Subject};
use shepherd_project::{Project, at_a_glance, beyond_in, scope_in};

use crate::runs::item::Item;
use crate::runs::merge::{conflicts, merge_began};
use crate::runs::plan::Plan;
use crate::runs::progress::{TaskProgress, View};
use crate::runs::run::{FOLLOW_NEXT, Run, WAIT};

const USE_A_BRIEF: &str = "Dispatch it with the label and brief that `shepherd run step` gives.";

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
    at_a_glance(|| {
        let grant = Request { run: &run, plan: &plan, parent, role, job }.grant()?;
        if let Some(subject) = grant.review.clone() {
            let content = run.settled_content(&plan, &subject)?;
            run.show(&subject, &content)?;
        }
        Ok(grant)
    })
}

/// Judges waking a stopped child of a run.
pub(crate) fn readmit(project: &Project, dispatch: &Dispatch) -> Refusable<()> {
    let Some(name) = &dispatch.grant.run else { return Ok(()) };
    let run = Run::named(project, name)?;
    if dispatch.grant.is_writer() && !dispatch.holds() {
        run.require_a_place()?;
    }
    if let Some(lane) = dispatch.grant.lane.as_ref().filter(|it| run.lane_tree(it).is_none()) {
        refuse!(LaneNotOpen, "resuming this agent", "lane {lane} is no longer open", FOLLOW_NEXT);
    }
    Ok(())
}

struct Request<'a> {
    run: &'a Run<'a>,
    plan: &'a Plan,
    parent: Option<&'a Grant>,
    role: Role,
    job: &'a Job,
}

/// The request as the subject of a refusal.
impl fmt::Display for Request<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "dispatching the {} in the run `{}`", self.role, self.run.name())
    }
}

impl Request<'_> {
    fn grant(&self) -> Refusable<Grant> {
        let (run, layout, state) = (self.run, self.run.layout(), self.run.state());
        if !state.is_open() {
            refuse!(RunState, self, "the run is {state}", "Say so in your reply.");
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
                let folders = Scope::new([layout.0.records_glob("/**"), layout.reports() + "/**"])?;
                grant.scope = Some(self.named_within(&grant.tree, &folders)?.unwrap_or(folders));
            }
            (Role::Auditor | Role::Discovery, _) => {
                grant.scope = Some(self.report(&grant.tree, subject.as_ref())?)
            }
            (Role::Conductor, Some(view)) => {
                let name = &view.lane.name;
                if view.has_conductor() {
                    refuse!(OneConductorALane, self, "lane {name} has one at work", WAIT);
                }
                grant.branch = Some(layout.branch(name));
            }
            (Role::Coder | Role::Worker, Some(view)) => {
                run.require_a_place()?;
                grant.scope = self.writer(view)?;
                grant.task.clone_from(&self.job.task);
            }
            (Role::Conductor, None) => refuse!(RunJob, self, "it names no `Lane:`", USE_A_BRIEF),
            (Role::Coder | Role::Worker, None) => {
                let remedy = "Add a task for it to the plan, then follow `shepherd run step`.";
                let reason =
                    "in a run, a writer works on one of the plan's tasks, named by `Task:`";
                refuse!(RunJob, self, reason, remedy);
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
        let (what, reviewer) = (subject.in_words(), subject.reviewer());
        if reviewer != self.role {
            refuse!(ReviewSubject, self, "{what} is for the {reviewer} to review", USE_A_BRIEF);
        }
        if self.parent.is_some_and(|parent| parent.role != Some(Role::Conductor) || !in_a_lane) {
            let remedy = "Leave that to the root, and ask only your question.";
            refuse!(ReviewSubject, self, "you may not call for a verdict on {what}", remedy);
        }
        Ok(Some(subject))
    }

    /// The lane that it works in, which must be the parent's to hand out.
    fn lane<'a>(&'a self, subject: Option<&'a Subject>) -> Refusable<Option<&'a str>> {
        let own = self.parent.and_then(|parent| parent.lane.as_deref());
        let id = match (subject, &self.job.task) {
            (_, Some(task)) if task.change != self.run.name() => {
                refuse!(RunJob, self, "{task} is not one of its tasks", USE_A_BRIEF)
            }
            (Some(Subject::Plan | Subject::Whole), _) => return Ok(None),
            _ if self.role == Role::Engineer => return Ok(None),
            (Some(Subject::Task(id)), _) => Some(id),
            (_, task) => task.as_ref().map(|task| &task.id),
        };
        let lane = match (id, subject) {
            (Some(id), _) => match self.plan.lane_of(id) {
                Some(lane) => Some(lane.name.as_str()),
                None => refuse!(RunJob, self, "the plan has no task {id}", USE_A_BRIEF),
            },
            (None, Some(Subject::Lane(lane))) => Some(lane.as_str()),
            (None, _) => self.job.lane.as_deref().or(own),
        };
        let leads = |parent: &Grant| own == lane && parent.role == Some(Role::Conductor);
        let (Some(name), state) = (lane, self.run.state()) else { return Ok(None) };
        if !self.parent.is_none_or(leads) {
            let remedy = "Say in your reply what is needed there.";
            refuse!(ParentMayHandOut, self, "work in lane {name} is not yours to hand out", remedy);
        }
        if !matches!(state, RunState::Executing | RunState::Closing) {
            refuse!(RunState, self, "the run is {state}, not executing", FOLLOW_NEXT);
        }
        Ok(lane)
    }

    /// The scope of a writer, unless its task gives it.
    fn writer(&self, view: &View<'_>) -> Refusable<Option<Scope>> {
        let item = self.job.task.as_ref().and_then(|task| self.plan.item(&task.id));
        let subject = item
            .map_or(Subject::Lane(view.lane.name.clone()), |item| Subject::Task(item.id.clone()));
        if self.parent.is_some() && self.run.is_revoked(&subject)? {
            let reason = subject.in_words() + " was rejected a fourth time, and its writer revoked";
            refuse!(
                RedoLimit,
                self,
                reason,
                "Return to the root, which decides what happens next."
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
        } else if view.own_items().all(|item| item.ticked) || view.hook_hindrance()?.is_some() {
            // A repair may reach whatever the tasks that it must keep working could.
            let ticked = view.items.iter().filter(|item| item.ticked);
            let touches = ticked.map(|item| item.scope.clone());
            Scope::union(touches.chain([literally(view.unreviewed()?)?]))
        } else {
            refuse!(
                RunJob,
                self,
                "the lane has open tasks, and it names none by `Task:`",
                USE_A_BRIEF
            )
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
                let open = few(item.after.iter().filter(|earlier| !view.is_ticked(earlier)));
                (
                    Rule::TaskOrder,
                    format!("task {id} comes after {open}, which must be complete first"),
                )
            }
            (None, None) => return Ok(()),
        };
        Err(Refusal::new(rule, self, reason, FOLLOW_NEXT).into())
    }

    fn report(&self, tree: &Path, subject: Option<&Subject>) -> Refusable<Scope> {
        let folder = self.run.layout().reports();
        let Some(scope) = self.named_within(tree, &Scope::new([format!("{folder}/**")])?)? else {
            let topic = subject.map_or(self.role.to_string(), Subject::in_words);
            return Ok(literally([self.run.fresh_report(tree, &topic)?])?);
        };
        if scope.single_path().is_none() {
            let remedy = "Leave the line out, and Shepherd picks the path.";
            refuse!(RunJob, self, "its `Scope:` is not one report", remedy);
        }
        Ok(scope)
    }

    /// The job's own `Scope:`, if it has one, which must be a part of `most`.
    fn named_within(&self, tree: &Path, most: &Scope) -> Refusable<Option<Scope>> {
        let Some(entries) = &self.job.scope else { return Ok(None) };
        let remedy = "Correct the `Scope:` line, or leave it out.";
        let named = scope_in(tree, entries)
            .map_err(|error| Refusal::new(Rule::RunJob, self, error.to_string(), remedy))?;
        let beyond = beyond_in(tree, &named, most);
        judge::within(beyond, most, Giver::Run)?;
        Ok(Some(named))
    }
}

impl Run<'_> {
    fn require_a_place(&self) -> Refusable<()> {
        if self.free_places()? > 0 {
            return Ok(());
        }
        let most = self.root.config()?.spawn.max_parallel;
        let remedy = "Wait until a writer has returned, then run `shepherd run step`.";
        refuse!(
            MaxParallel,
            "another writer",
            "`[spawn] max_parallel` allows {most} at once",
            remedy
        )
    }

    /// A report path in `tree` that no file and no live agent has.
    pub(crate) fn fresh_report(&self, tree: &Path, topic: &str) -> Result<String> {
        let live = self.live()?;
        let taken: Vec<_> = live.iter().filter_map(|live| live.claim()?.single_path()).collect();
        let topic = topic.trim_start_matches("the ").replace(' ', "-");
        let stem = format!("{}/{topic}", self.layout().reports());
        let is_free = |path: &String| {
            [tree, self.root.root()].iter().all(|tree| !tree.join(path).exists())
                && taken.iter().all(|own| own.as_str() != path)
        };
        Ok((1..).map(|round: usize| format!("{stem}-{round}.md")).find(is_free).unwrap_or_default())
    }
}

fn literally(paths: impl IntoIterator<Item = String>) -> Result<Scope> {
    Ok(Scope::new(paths.into_iter().map(|path| Scope::escape(&path)))?)
}
