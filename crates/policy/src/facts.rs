//! What is known about one action.

use strum::{EnumCount, EnumString, IntoStaticStr};

use crate::Role;

/// A fact that is true or false, under its name in requests and conditions.
#[derive(Debug, Clone, Copy, PartialEq, Eq, EnumCount, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Flag {
    PathInDispatchWriteScope,
    IsOwnLaneBranch,
    DedupHit,
    ReadOnly,
    DispatchKnown,
    JustificationPresent,
    Confined,
    OpenFlock,
    /// A report writer's scope was seen to be one exact path.
    ReportChecked,
}

/// Whom a dispatch asks for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Target {
    /// A role.
    Role(Role),
    /// A name under `shepherd:` that is no role.
    OffFlock,
    /// One of the host's own agents, or anybody else's.
    Foreign,
    /// Nobody in particular, as in a workflow script.
    Unnamed,
}

impl Target {
    /// Reads an agent's name.
    pub fn from_address(address: &str) -> Self {
        match Role::from_address(address) {
            Some(role) => Self::Role(role),
            None if address.starts_with("shepherd:") => Self::OffFlock,
            None => Self::Foreign,
        }
    }

    /// Reads the name of an agent in a host. The roles are installed there with a prefix, so a bare
    /// `engineer` is one of the user's own.
    pub fn of_agent(name: &str) -> Self {
        if name.parse::<Role>().is_ok() { Self::Foreign } else { Self::from_address(name) }
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Facts {
    flags: [Option<bool>; Flag::COUNT],
    pub(crate) target: Option<Target>,
}

impl Facts {
    pub(crate) fn with(mut self, flag: Flag, value: impl Into<Option<bool>>) -> Self {
        self.flags[flag as usize] = value.into();
        self
    }

    /// A flag that only ever excuses counts as false when it is not given.
    pub(crate) fn get(&self, flag: Flag) -> Option<bool> {
        let excuses = matches!(
            flag,
            Flag::JustificationPresent | Flag::Confined | Flag::OpenFlock | Flag::ReportChecked
        );
        self.flags[flag as usize].or(excuses.then_some(false))
    }
}
