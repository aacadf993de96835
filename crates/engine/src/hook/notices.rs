//! What agents and people are told beside the answers to their calls.

use std::collections::BTreeSet;

use anyhow::Result;
use shepherd_hosts::{Kind, Notices};
use shepherd_policy::{DispatchId, Unread};
use shepherd_project::ledger::{Action, Decision, Dispatch, Notice, Outcome, Timestamp};

use crate::authority::Agent;
use crate::confine::held::{self, Held, Purpose};
use crate::hook::Hook;

/// A model or a person reads these, so a long list is cut.
const MOST_NAMED: usize = 8;

impl Hook<'_> {
    /// Adds to the `output` for `payload` whatever waits for those who will read it. No fault here
    /// may change the verdict, so after one the notices wait on.
    pub(super) fn with_notices(&self, payload: &[u8], output: Option<String>) -> Option<String> {
        let adapter = self.host().adapter;
        let gather = |hook: &Hook<'_>| {
            let audience = || adapter.audience(payload, output.as_deref());
            let listener = hook.event.child.as_ref().map(|child| child.id.as_str());
            let is_due =
                hook.ledger()?.has_notices(&hook.event.session, listener)? && audience().agent;
            let agent = if is_due { hook.take_notices(listener)? } else { None };
            let user =
                if hook.ends_main_turn() && audience().user { hook.newly_held()? } else { None };
            anyhow::Ok(Notices { agent, user })
        };
        if self.resolved.get().is_none() {
            return output;
        }
        let gathered = gather(&self.as_resolved());
        let notices = gathered.ok().filter(|notices| *notices != Notices::default());
        notices.and_then(|it| adapter.with_notices(payload, output.as_deref(), &it)).or(output)
    }

    fn ends_main_turn(&self) -> bool {
        matches!(self.event.kind, Kind::TurnEnded { .. }) && self.event.child.is_none()
    }

    /// What waits for `listener`, a child of the event's session or else its main agent, for a host
    /// whose adapter passes it on by itself.
    pub(super) fn waiting_notices(&self, listener: Option<&str>) -> Option<String> {
        let has_any = self.ledger().ok()?.has_notices(&self.event.session, listener).ok()?;
        has_any.then(|| self.take_notices(listener).ok()?)?
    }

    /// What waits for `listener`, who is not told it again.
    fn take_notices(&self, listener: Option<&str>) -> Result<Option<String>> {
        let mut texts = Vec::new();
        for notice in self.ledger()?.take_notices(&self.event.session, listener)? {
            texts.extend(match notice {
                Notice::Text(text) => Some(text),
                Notice::ChildEnded(id) => self.unfinished(id)?,
            });
        }
        Ok((!texts.is_empty()).then(|| texts.join("\n")))
    }

    /// Tells a dispatcher what came of the `entries` in its prompt, or of a line that did not count.
    pub(super) fn tell_understood(
        &self,
        dispatcher: &Agent,
        child: &Dispatch,
        entries: Option<&[String]>,
        unread: Option<&Unread>,
    ) -> Result<()> {
        let is_new = |entry: &&String| {
            !entry.contains(['/', '*', '.', '{', '!']) && !child.grant.tree.join(entry).exists()
        };
        let new = entries.into_iter().flatten().find(is_new);
        // Do not echo a role's scope back, unless an entry names a new path and so may have been
        // meant as a plain word.
        let is_as_meant = self.needs_job(child.grant.role) && new.is_none();
        let unread = unread.filter(|_| entries.is_none());
        if (unread.is_none() && (entries.is_none() || is_as_meant))
            || self.project.config()?.observes()
        {
            return Ok(());
        }
        let (name, id) = (&child.agent_type, child.id);
        let may = match Agent::child(self.project, child)?.authority.scope() {
            Ok(Some(scope)) => format!("{name} #{id} may change: {scope}"),
            Ok(None) => format!("{name} #{id} may change any file"),
            Err(_) => return Ok(()),
        };
        let text = match (unread, new) {
            (Some(Unread { line, why }), _) => format!(
                "Shepherd ignored {line:?}, as {why}, so {may}. To set a limit, put paths on a line \
                 of their own, as in `Scope: tests/**`."
            ),
            (None, Some(new)) => {
                format!("Shepherd: {may}. It took `{new}` for a path that is not there yet.")
            }
            (None, None) => format!("Shepherd: {may}"),
        };
        let listener = dispatcher.actor.agent.as_deref();
        Ok(self.ledger()?.tell(&self.event.session, listener, Notice::Text(text))?)
    }

    /// The changes that a child could not make, and how to land them; none if there are none.
    fn unfinished(&self, id: DispatchId) -> Result<Option<String>> {
        let ledger = self.ledger()?;
        let Some(child) = ledger.dispatch(id)? else { return Ok(None) };
        let topic = format!("child/{id}");
        let since = ledger.told(&topic)?.unwrap_or(child.created);
        let log = ledger.last_decisions(since, usize::MAX, |it| it.actor.dispatch == Some(id))?;
        let sets = self.waiting(|set| set.actor.dispatch == Some(id) && set.created >= since)?;
        let mut refused = still_refused(&log);
        refused.retain(|path| !sets.iter().flat_map(paths).any(|held| held == *path));
        if refused.is_empty() && sets.is_empty() {
            return Ok(None);
        }
        ledger.set_told(&topic, Timestamp::now())?;
        let mut lines = vec![format!(
            "Shepherd: {} #{id} has ended, and the work tree lacks some of its changes.",
            child.agent_type
        )];
        lines.extend(landing(&sets));
        lines.extend((!refused.is_empty()).then(|| format!("- Refused: {}", few(refused))));
        let is_own_scope = child.claim().is_some() && child.grant.task.is_none();
        lines.extend(is_own_scope.then(|| {
            format!(
                "To have it finish the job, run `shepherd scope add {id} PATH`, then resume it."
            )
        }));
        Ok(Some(lines.join("\n")))
    }

    /// For the person: what has been held in this session since they were last told.
    fn newly_held(&self) -> Result<Option<String>> {
        let (ledger, session) = (self.ledger()?, &self.event.session);
        let topic = format!("held/{}/{}", session.harness, session.id);
        let since = ledger.told(&topic)?.unwrap_or_default();
        let sets =
            self.waiting(|set| set.actor.session.as_ref() == Some(session) && set.created > since)?;
        let Some(latest) = sets.last() else { return Ok(None) };
        ledger.set_told(&topic, latest.created)?;
        let lines = ["Shepherd kept changes out of the work tree.".to_owned()];
        Ok(Some(lines.into_iter().chain(landing(&sets)).collect::<Vec<_>>().join("\n")))
    }

    /// The `wanted` sets of held changes, less those whose files have all been written since.
    fn waiting(&self, wanted: impl Fn(&Held) -> bool) -> Result<Vec<Held>> {
        let mut sets = held::list(self.project)?;
        sets.retain(|set| set.purpose == Purpose::Held && wanted(set) && !set.is_overtaken());
        Ok(sets)
    }
}

/// What the entries of one agent show it to have been refused, and not to have done later.
fn still_refused(log: &[Decision]) -> BTreeSet<String> {
    let mut refused = BTreeSet::new();
    for entry in log {
        let subject = match entry.action {
            Action::Edit | Action::Change => entry.subject.clone(),
            Action::Shell => format!("`{:.60}`", entry.subject.lines().next().unwrap_or_default()),
            _ => continue,
        };
        match entry.outcome {
            Outcome::Refused => refused.insert(subject),
            _ => refused.remove(&subject),
        };
    }
    refused
}

fn paths(set: &Held) -> impl Iterator<Item = String> {
    set.shown().map(|item| item.path().display().to_string())
}

/// A line for each set, with the commands that show it and land it.
fn landing(sets: &[Held]) -> impl Iterator<Item = String> {
    let line = |set: &Held| {
        let (id, paths) = (&set.id, few(paths(set)));
        format!(
            "- Held: {paths}. `shepherd held show {id}` shows it; `shepherd held apply {id}` lands it."
        )
    };
    let more = sets.len().checked_sub(MOST_NAMED).filter(|more| *more > 0);
    let more = more.map(|more| format!("- {more} more, which `shepherd held list` shows."));
    sets.iter().take(MOST_NAMED).map(line).chain(more)
}

/// Names on one line, which no name can break.
fn few(names: impl IntoIterator<Item = String>) -> String {
    let mut names = names.into_iter().map(|name| name.replace(char::is_control, "\u{fffd}"));
    let first = names.by_ref().take(MOST_NAMED).collect::<Vec<_>>().join(", ");
    match names.count() {
        0 => first,
        more => format!("{first} and {more} more"),
    }
}
