//! Shell commands: what the text shows is answered now, and the rest is confined.

mod git;
pub(crate) mod own;

use std::path::PathBuf;

use anyhow::Result;
use shepherd_hosts::{Call, Reply, Routing};
use shepherd_policy::judge::{self, CommandFacts, OwnCall, Passage};
use shepherd_policy::{Refusable, Refusal, Rule};
use shepherd_project::ledger::{Action, Dispatch, Effect, Outcome};
use shepherd_project::{Route, Ticket};
use shepherd_shell::{Command, GitEffect, Reading};

use crate::authority::Agent;
use crate::hook::{Hook, Ruling};

impl Hook<'_> {
    pub(super) fn shell(&self, agent: &Agent, call: &Call, text: &str) -> Refusable<Ruling> {
        let mut reading = shepherd_shell::read(text);
        self.exempt_scratch_git(agent, &mut reading)?;
        let own_calls: Vec<_> =
            reading.commands.iter().filter_map(|command| own::own_call(agent, command)).collect();
        let facts = CommandFacts {
            confined: true,
            own_lane_branch: self.stays_on_own_branch(agent, &reading),
        };
        let subject = format!("`{}`", headline(&reading, text));
        let judged = (|| {
            judge::command(&self.policy, &agent.authority, &reading, facts).about(&subject)?;
            let mut questions = Vec::new();
            for call in &own_calls {
                questions.extend(self.check_own(agent, call)?);
            }
            for command in reading.commands.iter().filter(|command| command.git >= GitEffect::Write)
            {
                questions.extend(self.check_git(agent, &reading, command)?);
            }
            let passage = match judge::passage(&agent.authority, &reading, &own_calls)? {
                // A command that the user is asked about is not rerouted, so that it runs exactly
                // as they approved it.
                Passage::Cleared if questions.is_empty() && self.is_free_in_company(agent)? => {
                    judge::passage_in_company(&reading, &own_calls)
                }
                passage => passage,
            };
            Refusable::Ok((passage, questions))
        })();
        let (passage, questions) =
            judged.map_err(|failure| failure.reword(|refusal| refusal.with_subject(&subject)))?;
        let outcome = match passage {
            _ if !questions.is_empty() => Outcome::Asked,
            Passage::Confined | Passage::ConfinedWithGit | Passage::Beside => Outcome::Routed,
            Passage::ReadOnly => Outcome::ReadOnly,
            Passage::Cleared => Outcome::Allowed,
        };
        let route = match (agent.authority.scope(), passage) {
            (Ok(Some(scope)), Passage::Confined) => Route::Confine(scope.clone()),
            (Ok(Some(scope)), Passage::ConfinedWithGit) => Route::ConfineWithGit(scope.clone()),
            (_, Passage::Beside) => Route::Beside,
            _ => Route::Pass,
        };
        let ticket = Ticket {
            command: text.to_owned(),
            actor: agent.actor.clone(),
            tree: agent.grant.tree.clone(),
            start_in: self.start_in(agent),
            route,
            asked: !questions.is_empty(),
        };
        let routing = self.routing(agent, &ticket, &own_calls)?;
        self.before_command(agent, call, passage);
        let mut entry = agent.did(Action::Shell, text, outcome);
        if matches!(outcome, Outcome::Allowed | Outcome::Asked) {
            let effect = crate::record::effect_of(self.project, &agent.grant.tree, &reading);
            entry = entry.with_effect(Effect { ticketed: routing.is_some(), ..effect });
        }
        let reply = match routing {
            routing if !questions.is_empty() => ask(&subject, &questions.join(", and "), routing),
            Some(routing) => Reply::Route(routing),
            None => Reply::Silent,
        };
        Ok(Ruling { reply, log: vec![entry] })
    }

    /// Whether the agent has no scope, but there is work near it that its commands must keep off.
    fn is_free_in_company(&self, agent: &Agent) -> Result<bool> {
        let has_work = |tree: &_| crate::record::Strangers::of(self.project, agent).have_work(tree);
        Ok(agent.authority.is_free()
            && (agent.grant.isolated
                || self.claims().any_against(agent)?
                || self.project.in_tree(&agent.grant.tree, has_work)?))
    }

    /// The agent's lane, if the host would start its command elsewhere.
    pub(super) fn start_in(&self, agent: &Agent) -> Option<PathBuf> {
        Some(agent.grant.tree.clone())
            .filter(|tree| agent.grant.lane.is_some() && tree != self.project.root())
    }

    /// Issues a ticket, unless the command can run just as it is.
    fn routing(
        &self,
        agent: &Agent,
        ticket: &Ticket,
        own_calls: &[OwnCall<'_>],
    ) -> Result<Option<Routing>> {
        // Some hosts lift their own sandbox, which these need, only for a command as it was written.
        let must_stay_bare = self.host().shell.bare_agent_variable.is_some()
            && ticket.route == Route::Pass
            && own_calls.iter().any(own::writes_git);
        // The shell prefix cannot tell which agent calls it. So while any agent has limits, every
        // command needs a ticket.
        let bounded = || self.project.find_live(Dispatch::is_bounded);
        let is_needed = ticket.route != Route::Pass
            || ticket.start_in.is_some()
            || !own_calls.is_empty()
            || (self.has_prefix() && (!agent.authority.is_free() || bounded()?.is_some()));
        if must_stay_bare || !is_needed {
            return Ok(None);
        }
        self.routed(ticket).map(Some)
    }

    /// Whether the host runs its commands through Shepherd.
    pub(crate) fn has_prefix(&self) -> bool {
        crate::confine::has_prefix(self.event.session.harness)
    }

    pub(crate) fn routed(&self, ticket: &Ticket) -> Result<Routing> {
        let program = (!self.has_prefix())
            .then(|| crate::confine::own_program(self.event.session.harness))
            .transpose()?
            .map(|program| program.display().to_string());
        let instance =
            self.host().shell.prefix.and_then(|it| it.instance(crate::confine::variable));
        Ok(Routing { ticket: self.project.issue_ticket(ticket, instance)?.to_string(), program })
    }
}

fn ask(subject: &str, why: &str, routing: Option<Routing>) -> Reply {
    let remedy = "Ask the user to run it in a terminal, if they agree.";
    Reply::Ask {
        question: format!("Shepherd: {subject} needs your consent, because {why}."),
        refusal: Refusal::new(Rule::UserDecides, subject, why, remedy).to_string(),
        routing,
    }
}

/// The part of a text that a refusal quotes: its weightiest git command if it is long, cut to fit a
/// line.
fn headline(reading: &Reading, text: &str) -> String {
    const LENGTH: usize = 160;
    let is_weightiest = |it: &&Command| it.git >= GitEffect::Write && it.git == reading.git;
    let is_long = text.len() > LENGTH || text.trim().contains('\n');
    let quoted = match reading.commands.iter().find(is_weightiest).filter(|_| is_long) {
        Some(git) => {
            Vec::from_iter(git.words.iter().map(|it| it.as_deref().unwrap_or("…"))).join(" ")
        }
        None => text.trim().to_owned(),
    };
    if quoted.len() > LENGTH {
        format!("{}…", &quoted[..quoted.floor_char_boundary(LENGTH)])
    } else {
        quoted
    }
}
