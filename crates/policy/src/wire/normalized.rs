//! Requests that name a predicate and give its facts.

use serde_json_borrow::Value;

use super::{field, optional_object, required_text, text};
use crate::facts::{Facts, Flag};
use crate::{Policy, Role, RoleSpec, Target, Verdict};

pub(super) fn eval(policy: &Policy, request: &Value<'_>) -> Result<Verdict, Verdict> {
    let predicate = required_text(request, "predicate")?;
    let action = required_text(request, "action")?;
    let role = required_text(request, "role")?;
    let context = optional_object(request, "context")?;
    let role = Role::from_address(role)
        .ok_or_else(|| Verdict::unresolved(format!("`{role}` is not a role"), &["role_facts"]))?;
    Ok(policy.ask(predicate, action, role, &context_facts(context, policy.spec(role))?))
}

/// Reads a context. What the roles table already says may be repeated there, but not contradicted.
pub(crate) fn context_facts(context: &Value<'_>, spec: &RoleSpec) -> Result<Facts, Verdict> {
    let wrong = |fact: &'static str, how| Verdict::unresolved(format!("`{fact}` {how}"), &[fact]);
    let given = |fact| field(context, fact).filter(|value| !value.is_null());
    if given("write_eligible").is_some_and(|value| value.as_bool() != Some(spec.write_eligible)) {
        return Err(wrong("write_eligible", "is at odds with the role"));
    }
    for fact in ["role_tier", "dispatcher_tier"] {
        if given(fact).is_some_and(|value| {
            value.as_str().and_then(|tier| tier.parse().ok()) != Some(spec.tier)
        }) {
            return Err(wrong(fact, "is at odds with the role"));
        }
    }
    let mut facts = Facts::default();
    for (name, value) in context.as_object().into_iter().flat_map(|object| object.iter()) {
        if let (Ok(flag), false) = (name.parse::<Flag>(), value.is_null()) {
            facts = facts.with(
                flag,
                value.as_bool().ok_or_else(|| wrong(flag.into(), "must be true or false"))?,
            );
        }
    }
    for fact in ["target_address", "target_role"] {
        if given(fact).is_some_and(|value| !value.is_string()) {
            return Err(wrong(fact, "must be text"));
        }
    }
    facts.target =
        text(context, "target_address").or(text(context, "target_role")).map(Target::from_address);
    Ok(facts)
}
