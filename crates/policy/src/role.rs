//! The nine roles, and the table of what each can do.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;
use strum::VariantArray;

use crate::LoadError;

words! {
    /// A member of the flock.
    pub enum Role {
        /// The main agent, and the root of a run.
        Shepherd,
        /// The main agent while it turns a wish into a seed.
        Planter,
        /// Writes the plan.
        Engineer,
        /// Leads one lane.
        Conductor,
        /// Writes code.
        Coder,
        /// Writes Markdown.
        Worker,
        /// Reviews work.
        Auditor,
        /// Attacks a plan.
        Critic,
        /// Researches for the engineer.
        Discovery,
    }
}

impl Role {
    /// Every role, root first.
    pub const ALL: &[Self] = Self::VARIANTS;

    /// The bare name, such as `coder`.
    pub fn as_str(self) -> &'static str {
        self.into()
    }

    /// Reads `shepherd:coder`, `shepherd-coder` or `coder`.
    pub fn from_address(address: &str) -> Option<Self> {
        let prefixed =
            address.strip_prefix("shepherd:").or_else(|| address.strip_prefix("shepherd-"));
        prefixed.unwrap_or(address).parse().ok()
    }

    /// Whether it does a task's work, and so needs a job that names its files.
    pub fn is_writer(self) -> bool {
        matches!(self, Self::Coder | Self::Worker)
    }

    /// Whether this is a profile of the main agent, which is never dispatched.
    pub fn is_root_profile(self) -> bool {
        matches!(self, Self::Shepherd | Self::Planter)
    }
}

words! {
    /// A role's rank in the flock.
    #[allow(missing_docs, reason = "the names are those of the roles table")]
    pub enum Tier {
        Root,
        Meta,
        PlanAuthor,
        LaneLead,
        Implementer,
    }
}

words! {
    /// Something that a role can do, which each host maps to its own tools.
    #[allow(missing_docs, reason = "the names are those of the roles table")]
    pub enum Capability {
        Read,
        Search,
        Shell,
        SkillLoad,
        ToolDiscovery,
        Write,
        ReportWrite,
        Dispatch,
        MessagePeer,
        TaskTracking,
        WebResearch,
        AskOperator,
        ScheduleWakeup,
        CodeIntelligence,
    }
}

words! {
    /// The kind of model that a role needs.
    #[allow(missing_docs, reason = "the names are those of the roles table")]
    pub enum ModelHint {
        InheritCaller,
        Economy,
        Standard,
        ReasoningHigh,
    }
}

words! {
    /// How demanding a task says that its delegate's work is.
    #[allow(missing_docs, reason = "the names are Keel's, the least demanding first")]
    pub enum DelegationTier {
        Routine,
        Standard,
        Deep,
    }
}

/// The names of the delegation tiers.
pub const TIERS: &[&str] = <DelegationTier as strum::VariantNames>::VARIANTS;

impl From<DelegationTier> for ModelHint {
    fn from(tier: DelegationTier) -> Self {
        match tier {
            DelegationTier::Routine => Self::Economy,
            DelegationTier::Standard => Self::Standard,
            DelegationTier::Deep => Self::ReasoningHigh,
        }
    }
}

/// One row of the roles table.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RoleSpec {
    /// Its rank.
    pub tier: Tier,
    capabilities: Vec<Capability>,
    /// Whether it answers for changes to the product, by writing them or by committing them.
    pub write_eligible: bool,
    /// The kind of model that it needs.
    pub model_hint: ModelHint,
}

impl RoleSpec {
    /// All that it can do, starting with what every role can.
    pub fn capabilities(&self) -> impl Iterator<Item = Capability> + '_ {
        [Capability::Read, Capability::Search, Capability::Shell, Capability::SkillLoad]
            .into_iter()
            .chain(self.capabilities.iter().copied())
    }

    /// Whether it has `capability`.
    pub fn can(&self, capability: Capability) -> bool {
        self.capabilities().any(|own| own == capability)
    }

    /// Whether all that it may write is one report.
    pub fn writes_only_a_report(&self) -> bool {
        self.can(Capability::ReportWrite) && !self.can(Capability::Write)
    }
}

/// The roles table. It has a row for every role, in the order of [`Role::ALL`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Roles(Vec<RoleSpec>);

impl Roles {
    /// The table that is built into the binary.
    #[allow(clippy::expect_used, reason = "a test loads the built-in table")]
    pub fn builtin() -> &'static Self {
        static ROLES: LazyLock<Roles> = LazyLock::new(|| {
            let rows = serde_json::from_str(include_str!(concat!(env!("OUT_DIR"), "/roles.json")));
            rows.ok().and_then(|rows| Roles::new(rows).ok()).expect("the built-in roles load")
        });
        &ROLES
    }

    /// Reads the text of a `roles.toml`.
    pub fn parse(text: &str) -> Result<Self, LoadError> {
        let rows = toml::from_str(text).map_err(|cause| cause.to_string());
        rows.and_then(Self::new).map_err(|problem| LoadError::new("roles.toml", problem))
    }

    fn new(mut rows: BTreeMap<Role, RoleSpec>) -> Result<Self, String> {
        let row = |role: &Role| rows.remove(role).ok_or_else(|| format!("add a [{role}] table"));
        Role::ALL.iter().map(row).collect::<Result<_, _>>().map(Self)
    }

    /// The row of `role`.
    pub fn spec(&self, role: Role) -> &RoleSpec {
        &self.0[role as usize]
    }
}
