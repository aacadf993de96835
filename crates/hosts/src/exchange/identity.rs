//! Who is asking, and where.

use serde::{Deserialize, Serialize};
use shepherd_policy::{Harness, Role};

/// Several times the length of any host's ids.
const MAX_ID_BYTES: usize = 256;

/// An agent in canonical form.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Identity {
    /// The host.
    pub harness: Harness,
    /// The main agent's session, which its children share.
    pub session: String,
    /// A child's own id.
    pub agent: Option<String>,
    /// A child's role; none for the main agent and for a host's own agent.
    pub role: Option<Role>,
}

/// Where in a run an agent works.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    /// The run.
    pub run: Option<String>,
    /// The lane in it.
    pub lane: Option<String>,
}

/// Why what a host said is no identity.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum IdentityError {
    /// An id is empty, too long or holds a control character.
    #[error("the {0} id must be 1 to {MAX_ID_BYTES} bytes with no control character")]
    Id(&'static str),
    /// Only a child has a carrier.
    #[error("an agent with a carrier is a child, and needs an id of its own")]
    CarrierWithoutAgent,
}

impl Identity {
    /// Puts what a host says in canonical form. `carrier` is the agent definition that a child
    /// runs.
    pub fn canonical(
        harness: Harness,
        session: &str,
        agent: Option<&str>,
        carrier: Option<&str>,
    ) -> Result<Self, IdentityError> {
        if carrier.is_some() && agent.is_none() {
            return Err(IdentityError::CarrierWithoutAgent);
        }
        Ok(Self {
            harness,
            session: id("session", session)?,
            agent: agent.map(|agent| id("agent", agent)).transpose()?,
            role: carrier.and_then(role_of),
        })
    }
}

fn id(name: &'static str, text: &str) -> Result<String, IdentityError> {
    let text = text.trim();
    let fits = (1..=MAX_ID_BYTES).contains(&text.len()) && !text.contains(char::is_control);
    fits.then(|| text.to_owned()).ok_or(IdentityError::Id(name))
}

/// The role that a carrier stands for. A bare name, such as `worker`, is the host's own agent.
fn role_of(carrier: &str) -> Option<Role> {
    Role::from_address(carrier).filter(|role| role.as_str() != carrier && !role.is_root_profile())
}
