//! An agent that `run drive` starts: its dispatch, and the tie between that and its host's session.
//!
//! The dispatch names a process from which the host descends. The first event of a conversation
//! beneath that process ties the two in the ledger, where every later call finds the job. So nothing
//! that the agent sets or unsets bears on it.

use anyhow::Result;
use shepherd_hosts::{Child, Event, Kind, Launch, host};
use shepherd_policy::{Actor, Harness, Job, Refusable, Role, Session, Target, judge, refuse};
use shepherd_project::ledger::{Action, Dispatch, Driven, Grant, Outcome, Process};
use shepherd_project::{Project, ancestors, random};

use crate::authority::Agent;
use crate::hook::Hook;

/// Holds a driven agent's number, for its host and the user's own hooks. It grants nothing.
pub(crate) const DRIVEN_VARIABLE: &str = "SHEPHERD_DRIVEN";

/// The id of a driven agent within its session, of which it is the only agent.
pub(super) const DRIVEN: &str = "driven";

/// Judges and stores the dispatch of an agent that will run beneath `process`, as the root of the
/// run that is open in `project` would make it.
pub(crate) fn admit_driven(
    project: &Project,
    harness: Harness,
    (role, job): (Role, &Job),
    process: Process,
) -> Refusable<Dispatch> {
    let session = Session { harness, id: format!("driven-{}", hex::encode(random::<8>()?)) };
    let cwd = project.root().to_owned();
    let event = Event { session: session.clone(), child: None, cwd, kind: Kind::Settled };
    let (hook, root) = (Hook::new(project, &event), Agent::main(project, &session)?);
    if root.grant.run.is_none() {
        let remedy = "Run `shepherd run drive` again to take it back.";
        refuse!(RunState, "the next agent", "another session has taken the run over", remedy);
    }
    let launch = Launch {
        agent_type: host(harness).children.address(role),
        target: Target::Role(role),
        is_default: false,
        untraceable: None,
        explores: false,
        name: None,
        prompt: None,
        isolated: false,
        serial: false,
    };
    // While the seed is missing the root is the planter, and this agent stands in for it.
    let (mut grant, delegation) = if role == root.authority.role {
        let scope = root.authority.scope()?.cloned();
        (Grant { role: Some(role), scope, ..root.grant.clone() }, None)
    } else {
        judge::dispatch(&hook.policy, &root.authority, launch.target, false).about("the agent")?;
        hook.grant(&root, &launch, job)?
    };
    grant.model = hook.model(&grant)?;
    let mut dispatch = Dispatch::new(session, String::new(), launch.agent_type, grant);
    (dispatch.host, dispatch.driven) = (Some(process), Some(Driven::default()));
    hook.claims().acquire(&mut dispatch, job.task.as_slice())?;
    // Each driven agent has a session of its own. The task is started in the user's name, so that
    // it does not end with this one's.
    let user = Agent::present(project, &Actor::default())?;
    if let Some(delegation) = delegation
        && let Err(error) =
            project.in_tree(&dispatch.grant.tree, |tree| delegation.start(tree, &user.actor))
    {
        hook.claims().stop(&dispatch, "never started")?;
        return Err(error);
    }
    let scope = dispatch.grant.scope.clone().unwrap_or_default();
    let entry = user.did(Action::Dispatch, &dispatch.agent_type, Outcome::Allowed);
    hook.ledger()?.log(&[entry.because(&format!("#{}: {scope}", dispatch.id))])?;
    Ok(dispatch)
}

impl Hook<'_> {
    /// If the driver started this hook's host, ties the host to its dispatch and gives that. Call it
    /// only for a conversation that the ledger does not know.
    pub(super) fn tie_driven(&self) -> Result<Option<Dispatch>> {
        // To keep ordinary calls fast, only a conversation's first events search the ledger, and
        // calls that have the driver's variable.
        let begins = matches!(self.event.kind, Kind::SessionStart | Kind::Prompted(_));
        if !begins && std::env::var_os(DRIVEN_VARIABLE).is_none() {
            return Ok(None);
        }
        let ledger = self.ledger()?;
        let mut driven = ledger.holding_dispatches()?;
        driven.retain(|it| it.driven.is_some() && it.session.harness == self.event.session.harness);
        let above = if driven.is_empty() { Vec::new() } else { ancestors() };
        let is_above = |host: Process| above.iter().any(|ancestor| ancestor.is(host));
        let Some(found) = driven.iter().find(|it| it.host.is_some_and(is_above)) else {
            return Ok(None);
        };
        ledger.transaction(|| {
            ledger.amend_session(&found.session, |record| record.host = found.host)?;
            self.amend(found, |dispatch| dispatch.agent = Some(DRIVEN.to_owned())).map(Some)
        })
    }
}

/// Makes `event` one of the driven agent of this type. Any helper that its host starts unasked has
/// the agent's own job, and only the driver says when that ends.
pub(super) fn as_driven(event: &mut Event, agent_type: String) {
    let is_helpers = event.child.is_some();
    match event.kind {
        Kind::Call(_) | Kind::Returned { .. } => {}
        _ if is_helpers => event.kind = Kind::Woken,
        Kind::SessionEnd | Kind::SessionLeft => event.kind = Kind::Settled,
        _ => {}
    }
    let (id, target) = (DRIVEN.to_owned(), Target::of_agent(&agent_type));
    event.child = Some(Child { id, agent_type, target, link: None, record: None });
}
