//! The user's prompts. To a main agent that was started in a role, a prompt is its dispatch.

use anyhow::Result;
use shepherd_hosts::{Call, Launch, MAIN_IN_ROLE, Reply, Tool};
use shepherd_policy::Job;
use shepherd_project::ledger::{Activity, State};

use crate::authority::Agent;
use crate::hook::Hook;

impl Hook<'_> {
    /// The first prompt gives such an agent its job, and a later one that names a job replaces that.
    pub(super) fn prompted(&self, prompt: &str) -> Result<Reply> {
        let session = &self.event.session;
        if self.event.child.as_ref().is_none_or(|child| child.id == MAIN_IN_ROLE) {
            self.note_session(Some(Activity::AtWork), Some(prompt))?;
        }
        let Some(child) = self.event.child.as_ref().filter(|child| child.id == MAIN_IN_ROLE) else {
            return Ok(Reply::Silent);
        };
        if let Some(earlier) = self.ledger()?.dispatch_of_agent(session, &child.id)? {
            if Job::from_prompt(prompt).is_ok_and(|job| job == Job::default()) {
                return Ok(Reply::Silent);
            }
            self.claims().stop(&earlier, "given another job")?;
        }
        let launch = Launch {
            agent_type: child.agent_type.clone(),
            target: child.target,
            is_default: false,
            untraceable: None,
            explores: false,
            name: None,
            prompt: Some(prompt.to_owned()),
            isolated: false,
            serial: false,
        };
        let (id, name) = (String::new(), String::new());
        let call = Call { id, name, tool: Tool::Opaque, input: Default::default() };
        let dispatch = match self.admit(&Agent::main(self.project, session)?, &call, &launch) {
            Ok(dispatch) => dispatch,
            Err(failure) => {
                let refusal = failure.refusal()?.with_subject("the job in this prompt");
                return Ok(Reply::Context(format!("{refusal} Only the user can, so tell them.")));
            }
        };
        self.amend(&dispatch, |dispatch| {
            dispatch.agent = Some(child.id.clone());
            dispatch.enter(State::Live);
        })?;
        Ok(self.brief(&dispatch, Some(prompt))?.map_or(Reply::Silent, Reply::Context))
    }
}
