//! `[guard] mode = "observe"`: what would be refused goes ahead, and is logged.

use anyhow::Result;
use shepherd_hosts::{Call, Reply, Tool};
use shepherd_policy::Refusable;
use shepherd_policy::judge::Passage;
use shepherd_project::ledger::{Action, Decision, Outcome};
use shepherd_project::{Route, Ticket};

use crate::authority::Agent;
use crate::hook::{Hook, Ruling};

impl Hook<'_> {
    /// Passes a refusal on, unless Shepherd only observes: it is then logged, and the answer is
    /// false. `subject` is for a refusal that names no path.
    pub(super) fn enforce(
        &self,
        agent: &Agent,
        action: Action,
        subject: &str,
        judged: Refusable<()>,
    ) -> Refusable<bool> {
        match judged {
            Err(failure) if self.project.config()?.observes() => {
                let refusal = failure.refusal()?;
                let entry = agent.did(action, refusal.path().unwrap_or(subject), Outcome::Observed);
                self.ledger()?.log(&[entry.refused_by(&refusal)])?;
                Ok(false)
            }
            judged => judged.map(|()| true),
        }
    }

    /// The ruling that lets a call go as it is, in place of one that refuses it or asks the user.
    pub(super) fn only_observe(
        &self,
        agent: &Agent,
        call: &Call,
        ruling: Ruling,
    ) -> Result<Ruling> {
        let why = match &ruling.reply {
            Reply::Refuse(_) => None,
            Reply::Ask { question, .. } => Some(question),
            _ => return Ok(ruling),
        };
        let mut log = Vec::new();
        for entry in ruling.log {
            let Decision { actor, tree, action, subject, effect, .. } = entry.clone();
            if !matches!(entry.outcome, Outcome::Refused | Outcome::Asked) {
                log.push(entry);
                continue;
            }
            let reason = entry.reason.clone().or(why.cloned());
            log.push(Decision { outcome: Outcome::Observed, reason, effect: None, ..entry });
            // Log the call as allowed too, because attribution looks only at calls that went ahead.
            let allowed = Decision::new(actor, tree, action, &subject, Outcome::Allowed);
            log.push(Decision { effect, ..allowed });
        }
        let Tool::Shell(text) = &call.tool else { return Ok(Ruling { reply: Reply::Silent, log }) };
        self.before_command(agent, call, Passage::Cleared);
        let ticket = Ticket {
            command: text.clone(),
            actor: agent.actor.clone(),
            tree: agent.grant.tree.clone(),
            start_in: self.start_in(agent),
            route: Route::Pass,
            // So that a `shepherd` command does not judge its caller again.
            asked: true,
        };
        Ok(Ruling { reply: Reply::Route(self.routed(&ticket)?), log })
    }
}
