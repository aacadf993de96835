//! Whether a provider of subagents can do what a role needs.

use shepherd_policy::{Capability, ModelHint, RoleSpec};

/// What a provider says that it can do.
#[derive(Debug, Clone, Default)]
pub struct Envelope {
    /// The capabilities for which its children have tools.
    pub capabilities: Vec<Capability>,
    /// Whether it hands a launch to the child, unseen by any model.
    pub bindings: bool,
    /// Whether it runs a child on the model that it is told to.
    pub models: bool,
    /// Whether it can wake a stopped child.
    pub resume: bool,
    /// Whether it can stop a running child.
    pub stop: bool,
}

/// Something that an [`Envelope`] lacks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is a field of the envelope")]
pub enum Need {
    Capability(Capability),
    Bindings,
    Models,
    Resume,
    Stop,
}

/// A role does its job worse without its other capabilities, but not at all without these.
const ESSENTIAL: [Capability; 5] = [
    Capability::Read,
    Capability::Shell,
    Capability::Write,
    Capability::ReportWrite,
    Capability::Dispatch,
];

/// What `envelope` lacks for a child in this role.
pub fn unmet_needs(role: &RoleSpec, envelope: &Envelope) -> Vec<Need> {
    let offers = |wanted| {
        envelope.capabilities.contains(&wanted)
            || (wanted == Capability::ReportWrite
                && envelope.capabilities.contains(&Capability::Write))
    };
    let tools = ESSENTIAL.into_iter().filter(|wanted| role.can(*wanted) && !offers(*wanted));
    let features = [
        (Need::Bindings, envelope.bindings),
        (Need::Models, envelope.models || role.model_hint == ModelHint::InheritCaller),
        (Need::Resume, envelope.resume),
        (Need::Stop, envelope.stop),
    ];
    let lacking = features.into_iter().filter_map(|(need, met)| (!met).then_some(need));
    tools.map(Need::Capability).chain(lacking).collect()
}
