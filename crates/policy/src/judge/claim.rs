//! Files that are kept for one job.

use std::fmt::Display;

use crate::{Actor, Refusal, Rule, Scope, Session, TaskRef};

/// Files that others keep out of.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Claim {
    /// The files.
    pub scope: Scope,
    /// Who holds them.
    pub by: Claimant,
}

/// Who holds a claim.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Claimant {
    /// A live agent, whose claim is its scope.
    Agent(Actor),
    /// A started task, whose claim is its `Touch` even while nobody is at work on it. The session
    /// is the one that started it, unless a person did.
    Task(TaskRef, Option<Session>),
}

impl Claim {
    /// The refusal of `part`, a path in this claim, or a scope's entry that overlaps its `entry`.
    pub fn refusal(&self, part: impl Display, entry: Option<&str>) -> Refusal {
        match &self.by {
            Claimant::Agent(agent) => {
                let (reason, first) = match entry {
                    Some(entry) => (
                        format!("its scope overlaps `{entry}`, which {agent} holds"),
                        "Narrow the scope",
                    ),
                    None => (format!("{agent} is working on it"), "Keep to other files"),
                };
                let remedy = format!("{first}. {}", agent.wait_or_release());
                Refusal::new(Rule::ClaimOverlap, part, reason, remedy)
            }
            Claimant::Task(task, _) => {
                let flags = crate::flags(task);
                let reason = format!("`{part}` overlaps the Touch of the started task {task}");
                let remedy = format!(
                    "Keep to other files, finish that task first (`shepherd gate task-start \
                     {flags}` takes it over), or free its files with `shepherd task abandon \
                     {flags}`."
                );
                Refusal::new(Rule::ScopeOverlap, part, reason, remedy)
            }
        }
    }
}

impl Actor {
    /// The next step for an agent that this one is in the way of.
    pub fn wait_or_release(&self) -> String {
        let id = self.dispatch.map_or("ID".to_owned(), |id| id.to_string());
        format!(
            "Wait until that agent has finished, or if it is dead, run `shepherd release {id}`."
        )
    }
}
