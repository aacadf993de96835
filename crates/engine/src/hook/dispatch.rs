//! A dispatch: reading its job, and recording its claim.

use anyhow::Result;
use shepherd_hosts::{Call, INHERIT, Launch, Reply};
use shepherd_policy::{
    Capability, Job, Label, Reading, Refusable, Refusal, Role, Rule, Target, Unread, judge,
};
use shepherd_project::ledger::{Action, Dispatch, Grant, Labelled, Outcome};
use shepherd_project::{host_process, job_in, require_meant};

use crate::authority::Agent;
use crate::hook::driven::DRIVEN;
use crate::hook::grant::unclear_job;
use crate::hook::{Hook, Ruling};

impl Hook<'_> {
    pub(super) fn dispatch(
        &self,
        agent: &Agent,
        call: &Call,
        launch: &Launch,
    ) -> Refusable<Ruling> {
        judge::require_undriven(agent.actor.agent.as_deref() == Some(DRIVEN))?;
        let subject = format!("the dispatch of {}", launch.agent_type);
        let dispatch = self
            .admit(agent, call, launch)
            .map_err(|failure| failure.reword(|refusal| refusal.with_subject(subject)))?;
        self.note_as_parent()?;
        let grant = &dispatch.grant;
        let job = grant.scope.as_ref().map_or("its parent's scope".to_owned(), ToString::to_string);
        let log = agent
            .did(Action::Dispatch, &launch.agent_type, Outcome::Allowed)
            .because(&format!("#{}: {job}", dispatch.id));
        let brief = self.brief(&dispatch, launch.prompt.as_deref())?;
        Ok(Ruling { reply: Reply::Dispatch { brief, model: grant.model.clone() }, log: vec![log] })
    }

    pub(super) fn admit(&self, agent: &Agent, call: &Call, launch: &Launch) -> Refusable<Dispatch> {
        let (ledger, parent) = (self.ledger()?, agent.actor.dispatch);
        let open_flock = self.project.config()?.guard.open_flock;
        judge::dispatch(&self.policy, &agent.authority, launch.target, open_flock).about("")?;
        if launch.serial {
            self.abandon_pending(parent)?;
        }
        let mut unread = None;
        let job = self.job(agent, launch, &mut unread)?;
        let (dispatch, delegation) = ledger.transaction(|| {
            // A host that runs the hook twice for one call, as with a plugin beside `init`, gets
            // one dispatch.
            let mut same = ledger.holders_in(&self.event.session, Some(&call.id))?.into_iter();
            if let Some(earlier) = same.find(|it| !call.id.is_empty() && it.agent.is_none()) {
                return Ok((earlier, None));
            }
            let (mut grant, delegation) = self.grant(agent, launch, &job)?;
            grant.model = match self.host().adapter.chosen_model(call) {
                None => self.model(&grant)?,
                chosen => chosen,
            };
            let (session, agent_type) = (self.event.session.clone(), launch.agent_type.clone());
            let mut dispatch = Dispatch::new(session, call.id.clone(), agent_type, grant);
            (dispatch.name, dispatch.parent, dispatch.host) =
                (launch.name.clone(), parent, Some(host_process()));
            dispatch.address = self.host().adapter.address(call);
            self.require_traceable(launch, &dispatch)?;
            // The named task's claim is waived only for its delegate, or for a reader whose report
            // path Shepherd picks.
            let opens_task = dispatch.grant.task.is_some() || job.scope.is_none();
            let own_tasks = agent.tasks.iter().chain(job.task.iter().filter(|_| opens_task));
            let own_tasks: Vec<_> = own_tasks.cloned().collect();
            let acquired = self.claims().acquire(&mut dispatch, &own_tasks);
            if !self.enforce(agent, Action::Dispatch, &launch.agent_type, acquired)? {
                ledger.save_dispatch(&mut dispatch)?;
            }
            self.tell_understood(agent, &dispatch, job.scope.as_deref(), unread.as_ref())?;
            Refusable::Ok((dispatch, delegation))
        })?;
        // A start asks git for a baseline, so it runs outside the lock that every hook call waits
        // on.
        if let Some(delegation) = delegation
            && let Err(error) = self
                .project
                .in_tree(&dispatch.grant.tree, |tree| delegation.start(tree, &agent.actor))
        {
            self.claims().stop(&dispatch, "never started")?;
            return Err(error);
        }
        Ok(dispatch)
    }

    pub(crate) fn workflow(&self, agent: &Agent) -> Refusable<()> {
        let open_flock = self.project.config()?.guard.open_flock;
        Ok(judge::workflow(&self.policy, &agent.authority, open_flock).about("the workflow")?)
    }

    /// A label as the dispatch's name comes first, then the prompt's own lines, then a label in the
    /// prompt. `unread` gets what in the prompt looks like a scope, and does not count.
    fn job(&self, parent: &Agent, launch: &Launch, unread: &mut Option<Unread>) -> Refusable<Job> {
        let name = launch.name.as_deref().unwrap_or_default();
        if let Some(label) = Label::find(name) {
            let Some(stored) = self.ledger()?.label(&label)? else {
                let reason = format!("this repository has no label {}", label.as_str());
                return Err(bad_label(reason, "Get a new one from `shepherd brief`.").into());
            };
            if let Some(job) = self.labelled_job(parent, launch, name, &label, stored)? {
                return Ok(job);
            }
        }
        let prompt = launch.prompt.as_deref().unwrap_or_default();
        let role = if let Target::Role(role) = launch.target { Some(role) } else { None };
        let reading = match job_in(&parent.grant.tree, prompt, self.needs_job(role)) {
            Ok(reading) => reading,
            Err(_) if launch.explores => {
                Reading { job: Job { scope: Some(Vec::new()), ..Job::default() }, unread: None }
            }
            Err(error) => return Err(unclear_job(error).into()),
        };
        let Reading { job, unread: skipped } = reading;
        *unread = skipped;
        // In a run, the plan bounds the scope, and its lane may have files that this tree lacks.
        let is_checked = self.needs_job(role) && parent.grant.run.is_none() && job.task.is_none();
        if let Some(entries) = job.scope.as_ref().filter(|_| is_checked) {
            require_meant(&parent.grant.tree, entries).map_err(unclear_job)?;
        }
        if let Some(label) = Label::find(prompt).filter(|_| job.is_unnamed())
            && let Some(stored) = self.ledger()?.label(&label)?
        {
            let first_line = prompt.trim_start().lines().next().unwrap_or_default();
            return Ok(self
                .labelled_job(parent, launch, first_line, &label, stored)?
                .unwrap_or(job));
        }
        Ok(job)
    }

    /// Whether an agent of `role` is given its files by its prompt, and could do nothing without.
    pub(super) fn needs_job(&self, role: Option<Role>) -> bool {
        let spec = role.map(|role| self.policy.spec(role));
        spec.is_some_and(|spec| spec.can(Capability::Write) || spec.can(Capability::Dispatch))
    }

    /// The job of a label, unless `text` only talks of it to an agent of another role.
    fn labelled_job(
        &self,
        parent: &Agent,
        launch: &Launch,
        text: &str,
        label: &Label,
        stored: Labelled,
    ) -> Result<Option<Job>, Refusal> {
        let (role, is_mention) = (stored.role, text.trim() != label.as_str());
        match launch.target {
            Target::Role(target) if target == role => return Ok(Some(stored.job)),
            Target::Role(_) if is_mention => return Ok(None),
            Target::Role(_) => {}
            _ if is_mention && launch.explores => return Ok(None),
            // Where the host hides prompts, a coder's label is the only way to narrow one of its
            // own agents. Other roles' labels do not serve, since their limits are not all in the
            // job.
            _ if role == Role::Coder && !launch.is_default && parent.grant.run.is_none() => {
                return Ok(Some(stored.job));
            }
            _ => {}
        }
        let field = self.host().children.asking_for(role);
        let or_else = if is_mention { ", or do not mention that label" } else { "" };
        let reason = format!("the label {} is for the {role} role", label.as_str());
        Err(bad_label(reason, format!("Dispatch it again with {field}{or_else}.")))
    }

    /// A writer that cannot be tied to its dispatch could write nothing, and would never free its
    /// claim.
    fn require_traceable(&self, launch: &Launch, dispatch: &Dispatch) -> Result<(), Refusal> {
        let reports = |role| self.policy.spec(role).writes_only_a_report();
        let needs_tie = dispatch.claim().is_some() && !dispatch.grant.role.is_some_and(reports);
        launch.untraceable.clone().filter(|_| needs_tie).map_or(Ok(()), Err)
    }

    pub(super) fn model(&self, grant: &Grant) -> Refusable<Option<String>> {
        let Some(role) = grant.role else { return Ok(None) };
        let config = self.project.config()?;
        match config.model(role, self.event.session.harness, grant.tier) {
            Ok(resolution) => Ok(Some(resolution.model).filter(|model| model != INHERIT)),
            Err(error) => {
                let remedy = "Ask the user to make that change, then dispatch again.";
                Err(Refusal::new(Rule::ModelUnresolved, "the dispatch", error.to_string(), remedy)
                    .into())
            }
        }
    }
}

fn bad_label(reason: String, remedy: impl Into<String>) -> Refusal {
    Refusal::new(Rule::UnknownLabel, "the dispatch", reason, remedy.into())
}
