//! `[agents.NAME]`: what holds for an agent whenever it runs.

use serde::{Deserialize, Deserializer};
use shepherd_policy::Scope;

use super::Config;

/// The name of a session's main agent in `[agents]`.
pub const MAIN_AGENT: &str = "main";

/// One `[agents.NAME]` table.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct AgentConfig {
    /// Its standing scope: the most that it may ever write.
    #[serde(deserialize_with = "some_scope")]
    pub scope: Option<Scope>,
    /// Its checks.
    #[serde(deserialize_with = "super::commands")]
    pub run: Vec<String>,
}

impl Config {
    /// The table of the agent that its host calls `name`.
    pub fn agent(&self, name: &str) -> Option<&AgentConfig> {
        let alike = || self.agents.iter().find(|(own, _)| is_same_agent(own, name));
        self.agents.get(name).or_else(|| Some(alike()?.1))
    }

    /// The standing scope of the agent that its host calls `name`.
    pub fn standing_scope(&self, name: &str) -> Option<&Scope> {
        self.agent(name)?.scope.as_ref()
    }
}

/// Whether two names mean one agent. A host may start `test-writer` when asked for `Test Writer`, so
/// case and punctuation do not count.
pub fn is_same_agent(one: &str, other: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase)
    }
    letters(one).eq(letters(other))
}

fn some_scope<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Scope>, D::Error> {
    super::anchored(deserializer).map(Some)
}
