//! A command may fail because of what another agent has half done, which its own agent cannot know.

use std::collections::BTreeMap;

use anyhow::Result;
use shepherd_policy::Actor;
use shepherd_project::Project;
use shepherd_project::ledger::Timestamp;

use crate::authority::Agent;
use crate::record::Strangers;

const MOST_NAMED: usize = 5;

/// One line that names the strangers with uncommitted changes, and their files. `actor` hears of each
/// stranger once.
pub(super) fn after_failure(project: &Project, actor: &Actor) -> Result<Option<String>> {
    let Some(session) = &actor.session else { return Ok(None) };
    let (agent, ledger) = (Agent::present(project, actor)?, project.ledger()?);
    let mut files = BTreeMap::<_, Vec<_>>::new();
    for work in Strangers::of(project, &agent).work(project)? {
        let path = work.path.to_string_lossy().escape_debug().to_string();
        files.entry(work.owner.to_string()).or_default().push(path);
    }
    let mut news = Vec::new();
    for (owner, files) in files {
        let child = actor.agent.as_deref().unwrap_or_default();
        let topic = format!("company/{}/{}/{child}/{owner}", session.harness, session.id);
        if news.len() == MOST_NAMED || ledger.told(&topic)?.is_some() {
            continue;
        }
        // If a sandbox keeps the ledger read-only this fails, and the agent merely hears the news
        // again.
        ledger.set_told(&topic, Timestamp::now()).ok();
        let more = files.len().checked_sub(MOST_NAMED).filter(|more| *more > 0);
        let more = more.map(|more| format!(" and {more} more")).unwrap_or_default();
        let named = files[..files.len().min(MOST_NAMED)].join(", ");
        news.push(format!("{owner} has uncommitted changes in {named}{more}"));
    }
    let advice = "if that is why this failed, leave them, and say so in your reply";
    Ok((!news.is_empty()).then(|| format!("{}; {advice}", news.join("; "))))
}
