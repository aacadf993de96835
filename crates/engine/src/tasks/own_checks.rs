//! An agent's own checks: those that its prompt and the config give it, with no task.

use anyhow::Result;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use shepherd_contract::Run;
use shepherd_policy::{Actor, Refusable, Role, Rule, Scope, ensure};
use shepherd_project::layout::CONFIG;
use shepherd_project::ledger::{CheckRun, Decision, Grant, Timestamp};
use shepherd_project::{MAIN_AGENT, Project};

use crate::authority::Agent;
use crate::jobs::active_attempts;
use crate::tasks::own_files::changed_by;
use crate::tasks::runner::{Runner, stray_writes};
use crate::tasks::verify::failure;
use crate::tasks::{GateReport, tree};

/// What is known of an agent's work since it was last let stop.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Progress {
    /// When this was stored, for pruning.
    at: Timestamp,
    /// When it was last let stop.
    pub(super) since: Timestamp,
    /// How often it has been sent back since then.
    pub(super) sent_back: u8,
    /// The latest run of each of its own checks.
    pub(super) runs: Vec<CheckRun>,
}

impl Progress {
    fn key(actor: &Actor) -> Option<String> {
        let (session, dispatch) =
            (actor.session.as_ref()?, actor.dispatch.map(|id| id.to_string()));
        let child = dispatch.or_else(|| actor.agent.clone()).unwrap_or_default();
        Some(format!("checks/{}/{}/{child}", session.harness, session.id))
    }

    pub(super) fn of(project: &Project, actor: &Actor) -> Result<Self> {
        let Some(key) = Self::key(actor) else { return Ok(Self::default()) };
        Ok(project.ledger()?.kv(&key)?.unwrap_or_default())
    }

    /// Changes what is stored. Nothing is kept for a person, whom no gate holds.
    pub(super) fn update(
        project: &Project,
        actor: &Actor,
        change: impl FnOnce(&mut Self),
    ) -> Result<()> {
        let (Some(key), ledger) = (Self::key(actor), project.ledger()?) else { return Ok(()) };
        ledger.transaction(|| {
            let mut progress = Self { at: Timestamp::now(), ..Self::of(project, actor)? };
            change(&mut progress);
            Ok(ledger.set_kv(&key, &progress)?)
        })
    }
}

/// The checks of a child of the type `agent_type`. One with a task has that task's instead.
pub(crate) fn child_checks(
    project: &Project,
    agent_type: &str,
    grant: &Grant,
) -> Result<Vec<String>> {
    let config = project.config()?;
    let may_verify = grant.role.is_none_or(|role| role.is_writer() || role == Role::Auditor);
    if grant.task.is_some() || grant.explores || !may_verify {
        return Ok(Vec::new());
    }
    let role = grant.role.map(|role| role.to_string());
    let named =
        role.iter().map(String::as_str).chain([agent_type]).filter_map(|it| config.agent(it));
    // The project's checks go only to agents that may change code, not to those that write a report
    // or a plan.
    let projects = config.verify.run.iter().filter(|_| grant.role.is_none_or(Role::is_writer));
    Ok(grant
        .checks
        .iter()
        .chain(named.flat_map(|it| &it.run))
        .chain(projects)
        .unique()
        .cloned()
        .collect())
}

/// The own checks of `actor`. A person has the project's.
pub(super) fn checks_of(project: &Project, actor: &Actor) -> Result<Vec<String>> {
    let dispatch = actor.dispatch.map(|id| anyhow::Ok(project.ledger()?.dispatch(id)?));
    if let Some(dispatch) = dispatch.transpose()?.flatten() {
        return child_checks(project, &dispatch.agent_type, &dispatch.grant);
    }
    let config = project.config()?;
    let main =
        config.agent(MAIN_AGENT).filter(|_| actor.session.is_some() && actor.agent.is_none());
    Ok(main.iter().flat_map(|it| &it.run).chain(&config.verify.run).unique().cloned().collect())
}

/// Whether `shepherd verify`, with no task named, means the caller's own checks and not a task's.
pub fn means_own_checks(project: &Project, actor: &Actor) -> Result<bool> {
    let has_task =
        actor.task.is_some() || (actor.dispatch.is_none() && !active_attempts(project)?.is_empty());
    Ok(!has_task && !checks_of(project, actor)?.is_empty())
}

/// Runs the caller's own checks in its work tree, under its scope, and records them against the files
/// that it has changed. `progress` hears of each command before it starts.
pub fn verify_own(here: &Project, actor: &Actor, progress: &dyn Fn(&str)) -> Refusable<GateReport> {
    let agent = Agent::present(here, actor)?;
    here.in_tree(&agent.grant.tree, |project| {
        let commands = checks_of(project, actor)?;
        ensure!(
            !commands.is_empty(),
            "you have no checks of your own; `[verify] run` in {CONFIG} gives the whole project some"
        );
        let scope = agent.authority.scope()?.cloned().unwrap_or_else(Scope::everything);
        let asker = Actor { task: None, ..actor.clone() };
        let runner = Runner { project, actor: &asker, scope: &scope, fingerprint: "", red: false, progress };
        let since = Progress::of(project, actor)?.since;
        let content = || anyhow::Ok(tree::hash(&changed_by(project, actor, since)?));
        let (mut report, mut before) = (GateReport::new("verify", None), content()?);
        // A check may rewrite files that an earlier one passed on, as a formatter does. Then all run
        // once more, and what they still change, such as a log, every pass would.
        for _ in 0..2 {
            (report.runs, report.warnings) = (Vec::new(), Vec::new());
            for command in &commands {
                let (run, did) = runner.run(&Run { label: None, command: command.clone() })?;
                report.warnings.extend(stray_writes(command, &did));
                report.runs.push(run);
            }
            let earlier = std::mem::replace(&mut before, content()?);
            if earlier == before || !report.runs.iter().all(CheckRun::passed) {
                break;
            }
        }
        report.runs.iter_mut().for_each(|run| run.content.clone_from(&before));
        Progress::update(project, actor, |it| it.runs.clone_from(&report.runs))?;
        let failures = report.runs.iter().filter(|run| !run.passed()).map(failure).collect_vec();
        let outcome = format!("{} of {} passed", commands.len() - failures.len(), commands.len());
        let entry = Decision::command(actor.clone(), project.root(), "verify").because(&outcome);
        project.ledger()?.log(&[entry])?;
        for failure in failures {
            report.fail(Rule::RunFailed, format!("{failure}; fix that, then verify again"));
        }
        Ok(report)
    })
}
