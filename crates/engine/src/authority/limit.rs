//! The limit that a dispatch sets by itself. A delegate's follows its task, as amended or ended.

use anyhow::Result;
use shepherd_contract::Capsule;
use shepherd_policy::judge::Limit;
use shepherd_policy::{Refusal, Rule, Scope};
use shepherd_project::ledger::{Attempt, Dispatch, Grant, Part, State};
use shepherd_project::{Project, is_within};

use crate::jobs::delegate_scope;

/// `current` is a copy of the dispatch's grant, which gets the `Justify-New` that its task now has.
pub(super) fn own_limit(
    project: &Project,
    dispatch: &Dispatch,
    current: &mut Grant,
) -> Result<Option<Limit>> {
    let grant = &dispatch.grant;
    if dispatch.state == State::Released {
        return Ok(Some(Limit::Blocked(released())));
    }
    let Some(task) = grant.task.as_ref().filter(|_| grant.scope.is_some()) else {
        return Ok(grant.scope.clone().map(Limit::Scope));
    };
    project.in_tree(&grant.tree, |tree| {
        let allowed = delegate_scope(tree, task)?;
        if let Some(refusal) = allowed.blocked {
            return Ok(Some(Limit::Blocked(refusal)));
        }
        current.justify_new = justification(tree, grant)?;
        let scope = within(grant, allowed.scope);
        Ok(Some(scope.map_or_else(|| Limit::Blocked(released()), Limit::Scope)))
    })
}

/// What a child is told once its job has been taken away.
pub(crate) fn released() -> Refusal {
    let remedy = "Stop, and report what you have done so far.";
    Refusal::new(Rule::JobReleased, "this call", "your job was taken away", remedy)
}

/// Why a delegate may add a duplicate symbol: its dispatch's own reason, or else its task's, as last
/// amended.
fn justification(tree: &Project, grant: &Grant) -> Result<Option<String>> {
    if grant.justify_new.is_some() && !grant.justified_by_task {
        return Ok(grant.justify_new.clone());
    }
    let ledger = tree.ledger()?;
    let is_its = |it: &Attempt| it.tree == tree.root() && Some(&it.task) == grant.task.as_ref();
    let attempt = ledger.active_attempts()?.into_iter().find(is_its);
    let capsule =
        attempt.map(|it| ledger.attempt_part::<Capsule>(&it, Part::Capsule)).transpose()?;
    // A task that Keel started has no contract in the ledger.
    Ok(capsule.flatten().map_or_else(|| grant.justify_new.clone(), |it| it.justify_new))
}

/// What a delegate may write under this `Touch`; none if the part that it was given has gone.
fn within(grant: &Grant, touch: Scope) -> Option<Scope> {
    let given = grant.scope.as_ref()?;
    if grant.narrowed {
        is_within(&grant.tree, given, &touch).then(|| given.clone())
    } else {
        Some(if given.is_markdown_only() { touch.markdown_only() } else { touch })
    }
}
