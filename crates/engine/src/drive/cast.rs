//! Which host plays each role.

use std::collections::BTreeMap;

use shepherd_policy::{Harness, Role};

/// The roles that a driven run may need.
pub const DRIVEN_ROLES: [Role; 6] =
    [Role::Planter, Role::Engineer, Role::Critic, Role::Coder, Role::Worker, Role::Auditor];

/// Which host plays each role, and the user's arguments for it.
#[derive(Debug, Clone)]
pub struct Cast {
    /// The host of any role that is not in `roles`.
    pub default: Harness,
    /// `[drive.roles]`.
    pub roles: BTreeMap<Role, Harness>,
    /// `[drive.args]`.
    pub arguments: BTreeMap<Harness, Vec<String>>,
}

impl Cast {
    /// The host of `role`.
    pub fn host_of(&self, role: Role) -> Harness {
        self.roles.get(&role).copied().unwrap_or(self.default)
    }

    /// The user's arguments for `harness`.
    pub fn arguments_of(&self, harness: Harness) -> &[String] {
        self.arguments.get(&harness).map_or(&[], Vec::as_slice)
    }
}
