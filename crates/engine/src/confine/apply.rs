//! Letting a set land.

use shepherd_policy::judge::Limit;
use shepherd_policy::{Policy, Refusable, Refusal, Rule, Scope, ensure};
use shepherd_project::Project;
use shepherd_project::ledger::Timestamp;
use shepherd_sandbox::{Kind, SignalGuard};

use crate::authority::{Agent, Writes};
use crate::confine::fate::Fate;
use crate::confine::held::{Held, Item, find, real_stamp};
use crate::confine::journal::{Journal, Settled, store};
use crate::confine::recording::waiting;
use crate::confine::shared::{in_use, is_in_use};
use crate::record::Strangers;

/// Lands a set. Without `force`, it is refused whole if any of its paths has changed since.
pub fn apply(project: &Project, id: &str, force: bool) -> Refusable<Settled> {
    let (_guard, _lock) = (SignalGuard::raise(), store(project).lock()?);
    let held = find(project, id)?;
    ensure!(
        project.work_tree(&held.tree).is_ok(),
        "its work tree, {}, is gone; `shepherd held show {id}` prints the changes",
        held.tree.display()
    );
    if let Some(ticket) = project.own_ticket()?.filter(|ticket| !ticket.asked) {
        let remedy = format!("Ask the user to run `shepherd held apply {id}`, if they agree.");
        require_appliable(project, Agent::present(project, &ticket.actor)?, &held)
            .map_err(|failure| failure.reword(|refusal| refusal.with_remedy(remedy)))?;
    }
    let mut steps = Vec::new();
    for Item { mut change, refusal, .. } in held.items {
        let was_in_use = refusal.is_some_and(|refusal| refusal.rule() == in_use(&change).rule());
        if was_in_use && !force && is_in_use(&held.tree, &change) {
            let remedy = format!("Stop that process, or run `shepherd held apply {id} --force`.");
            return Err(in_use(&change).with_remedy(remedy).into());
        }
        let now = real_stamp(&held.tree, &change.path)?;
        let moved_on = now != change.before
            && now.map_or(change.after.is_some(), |now| {
                now.kind != Kind::Folder || !change.is_only_a_folder()
            });
        if moved_on && !force {
            let (reason, forced) = match now {
                Some(_) => ("it has changed since this was held", "overwrites it and keeps a copy"),
                None => ("it has been deleted since this was held", "brings it back"),
            };
            let remedy = format!(
                "Compare with `shepherd held show {id}`; `shepherd held apply {id} --force` \
                 {forced}."
            );
            let path = change.path.display();
            return Err(Refusal::new(Rule::ChangedMeanwhile, path, reason, remedy).into());
        }
        let fate = if moved_on || change.raced { Fate::Replace } else { Fate::Land };
        change.before = now;
        steps.push((change, fate));
    }
    let command = format!("shepherd held apply {id}");
    let journal = Journal::new(project, &held.tree, project.caller()?, command, steps)?;
    let journal = Journal { applies: Some(held.id), ..journal };
    Ok(journal.commit(project, store(project).create()?)?)
}

/// Refuses unless `agent` may land every path of a set without the user's consent.
///
/// Its own changes, and those of helpers that shared its authority, are judged as its own writes. It
/// may give another job one more file, as it could have by a wider scope, but never one that is
/// sealed, protected or in another's claim.
pub(crate) fn require_appliable(project: &Project, mut agent: Agent, held: &Held) -> Refusable<()> {
    let is_own =
        (&held.actor.session, &held.actor.agent) == (&agent.actor.session, &agent.actor.agent);
    let had_own_job = held.actor.role.is_some_and(|role| !role.is_root_profile());
    if !is_own && (agent.authority.scope()?.is_none() || had_own_job) {
        agent.authority.limit = Limit::Scope(Scope::everything());
        agent.grant.tree.clone_from(&held.tree);
    }
    project.in_tree(&held.tree, |tree| {
        let strangers = Strangers::of(project, &agent);
        held.shown().try_for_each(|item| {
            let question = strangers.check_change(
                tree,
                Timestamp::now(),
                &waiting(&held.tree, &item.change),
            )?;
            question.map_or(Refusable::Ok(()), |refusal| Err(refusal.into()))
        })
    })?;
    let (writes, policy) = (Writes::new(project, agent)?, Policy::builtin());
    held.shown().try_for_each(|item| writes.check(project, &policy, &held.tree.join(item.path())))
}
