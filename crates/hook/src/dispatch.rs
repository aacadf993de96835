//! A dispatch: reading its job, and recording its claim.

use anyhow::Result;
use shepherd_content::Models;
use shepherd_hosts::{Call, Launch, Reply};
use shepherd_ledger::{Action, Dispatch, Grant, Outcome};
use shepherd_policy::{Job, Label, Refusal, Target};
use shepherd_project::host_process;

use crate::agent::Agent;
use crate::call::Ruling;
use crate::{Hook, reworded};

impl Hook<'_> {
    pub(crate) fn dispatch(&self, agent: &Agent, call: &Call, launch: &Launch) -> Result<Ruling> {
        let subject = format!("the dispatch of {}", launch.agent_type);
        let dispatch = self
            .admit(agent, call, launch)
            .map_err(reworded(|refusal| refusal.with_subject(subject)))?;
        let grant = &dispatch.grant;
        let job = grant.scope.as_ref().map_or("its parent's scope".to_owned(), ToString::to_string);
        let log = agent
            .did(Action::Dispatch, &launch.agent_type, Outcome::Allowed)
            .because(&format!("#{}: {job}", dispatch.id));
        Ok(Ruling {
            reply: Reply::Dispatch {
                brief: self.brief(grant, launch.prompt.as_deref())?,
                model: grant.model.clone(),
            },
            log: vec![log],
        })
    }

    fn admit(&self, agent: &Agent, call: &Call, launch: &Launch) -> Result<Dispatch> {
        let (ledger, parent) = (self.ledger()?, agent.actor.dispatch);
        self.require_may_dispatch(agent, launch.target)?;
        if launch.serial {
            self.abandon_pending(parent)?;
        }
        let job = self.job(launch)?;
        let (dispatch, delegation) = ledger.transaction(|| {
            // A host that runs the hook twice for one call, as with a plugin beside `init`, gets
            // one dispatch.
            let mut awaited = ledger.awaited_dispatches(&self.event.session)?.into_iter();
            if let Some(earlier) = awaited.find(|it| !call.id.is_empty() && it.call == call.id) {
                return Ok((earlier, None));
            }
            let (mut grant, delegation) = self.grant(agent, launch, &job)?;
            grant.model = self.model(&grant)?;
            let mut dispatch = Dispatch::new(
                self.event.session.clone(),
                call.id.clone(),
                launch.agent_type.clone(),
                grant,
            );
            (dispatch.name, dispatch.parent, dispatch.host) =
                (launch.name.clone(), parent, Some(host_process()));
            self.require_unclaimed(&dispatch, &agent.lineage)?;
            self.require_no_rival_task(&dispatch, agent, &job)?;
            ledger.save_dispatch(&mut dispatch)?;
            anyhow::Ok((dispatch, delegation))
        })?;
        // A start asks git for a baseline, so it runs outside the lock that every hook call waits
        // on.
        if let Some(delegation) = delegation
            && let Err(error) =
                self.in_tree(&dispatch.grant.tree, |tree| delegation.start(tree, &agent.actor))
        {
            self.stop(&dispatch, "never started")?;
            return Err(error);
        }
        Ok(dispatch)
    }

    fn require_may_dispatch(&self, agent: &Agent, target: Target) -> Result<()> {
        let open_flock = self.project.config()?.guard.open_flock;
        if !agent.is_main() {
            agent.scope()?;
        }
        Ok(self.policy.dispatch(agent.role, target, open_flock).about("the dispatch")?)
    }

    pub(crate) fn workflow(&self, agent: &Agent) -> Result<()> {
        self.require_may_dispatch(agent, Target::Unnamed)?;
        if !agent.is_main() && !agent.is_free() {
            let reason = "the host does not say whose children a workflow's agents are, so they \
                would escape your scope";
            return Err(Refusal::new(
                "workflow-needs-main",
                "the workflow",
                reason,
                "Dispatch each agent by itself.",
            )
            .into());
        }
        Ok(())
    }

    /// A label as the dispatch's name comes first, then the prompt's own lines, then a label in the
    /// prompt.
    fn job(&self, launch: &Launch) -> Result<Job> {
        let prompt = launch.prompt.as_deref().unwrap_or_default();
        let label = match launch.name.as_deref().and_then(Label::find) {
            Some(label) => label,
            None => match (Job::from_prompt(prompt), Label::find(prompt)) {
                (Ok(job), Some(label))
                    if job == Job::default() && self.ledger()?.label(&label)?.is_some() =>
                {
                    label
                }
                (Ok(job), _) => return Ok(job),
                (Err(_), _) if launch.explores => {
                    return Ok(Job { scope: Some(Vec::new()), ..Job::default() });
                }
                (Err(error), _) => return Err(unclear_job(error).into()),
            },
        };
        let refuse = |reason| {
            Refusal::new(
                "unknown-label",
                "the dispatch",
                reason,
                "Get a new one from `shepherd brief`.",
            )
        };
        match self.ledger()?.label(&label)? {
            Some(stored) if matches!(launch.target, Target::Role(role) if role != stored.role) => {
                Err(refuse(format!("the label {} is for the {} role", label.as_str(), stored.role))
                    .into())
            }
            Some(stored) => Ok(stored.job),
            None => Err(refuse(format!("this repository has no label {}", label.as_str())).into()),
        }
    }

    fn model(&self, grant: &Grant) -> Result<Option<String>> {
        let Some(role) = grant.role else { return Ok(None) };
        let config = self.project.config()?;
        let models = Models { hints: &config.models, targets: &config.model_targets };
        match shepherd_content::resolve(
            role,
            self.event.session.harness,
            grant.tier.as_deref(),
            models,
        ) {
            Ok(resolution) => Ok(resolution.model.name().map(str::to_owned)),
            Err(error) => {
                let remedy = "Ask the user to make that change, then dispatch again.";
                Err(Refusal::new("model-unresolved", "the dispatch", error.to_string(), remedy)
                    .into())
            }
        }
    }
}

pub(crate) fn unclear_job(problem: impl ToString) -> Refusal {
    let remedy =
        "Correct the line, as in `Scope: src/export/**, tests/export.rs`, and dispatch again.";
    Refusal::new("unclear-job", "the dispatch", problem.to_string(), remedy)
}
