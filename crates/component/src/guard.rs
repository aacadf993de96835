//! The `guard` interface. A typed request goes through the same reader as the CLI's, which is
//! where a record that contradicts itself is caught.

use serde_json::{Value, json};
use shepherd_policy::{self as policy, Policy};

use crate::Component;
use crate::world::guard::{Denial, Dispatch, Guest, Normalized, Raw, Request, Unresolved, Verdict};

thread_local!(static POLICY: Policy = Policy::builtin());

impl Guest for Component {
    fn judge(request: Request) -> Result<Verdict, String> {
        let request = match request {
            Request::Normalized(request) => normalized(request),
            Request::Raw(request) => raw(request)?,
        };
        Ok(POLICY.with(|policy| policy.eval_parsed(&request)).into())
    }

    fn judge_text(text: String) -> Result<Verdict, String> {
        let verdict = POLICY.with(|policy| policy.eval(text.as_bytes()));
        verdict.map(Into::into).map_err(|error| error.to_string())
    }
}

impl From<policy::Verdict> for Verdict {
    fn from(verdict: policy::Verdict) -> Self {
        match verdict {
            policy::Verdict::Allow => Verdict::Allow,
            policy::Verdict::Deny(policy::Denial {
                predicate, rule, halt_code, reason, ..
            }) => Verdict::Deny(Denial { predicate, rule, halt_code, reason }),
            policy::Verdict::Unresolved { reason, missing } => {
                let missing = missing.into_iter().map(str::to_owned).collect();
                Verdict::Unresolved(Unresolved { reason, missing })
            }
        }
    }
}

fn normalized(Normalized { predicate, action, role, context: facts }: Normalized) -> Value {
    let context = json!({
        "write_eligible": facts.write_eligible,
        "path_in_dispatch_write_scope": facts.path_in_dispatch_write_scope,
        "role_tier": facts.role_tier,
        "is_own_lane_branch": facts.is_own_lane_branch,
        "dispatcher_tier": facts.dispatcher_tier,
        "target_role": facts.target_role,
        "target_address": facts.target_address,
        "dedup_hit": facts.dedup_hit,
        "justification_present": facts.justification_present,
    });
    json!({"predicate": predicate, "action": action, "role": role, "context": context})
}

fn raw(Raw { tool_name, tool_input, role, dispatch }: Raw) -> Result<Value, String> {
    if tool_input.as_ref().is_some_and(|input| input.len() > policy::MAX_REQUEST_BYTES) {
        return Err(policy::RequestError::TooLarge.to_string());
    }
    let input: Value = serde_json::from_str(tool_input.as_deref().unwrap_or("null"))
        .map_err(|error| format!("the tool's input is not JSON: {error}"))?;
    let dispatch = dispatch.map(record);
    Ok(json!({"tool_name": tool_name, "tool_input": input, "role": role, "dispatch": dispatch}))
}

fn record(dispatch: Dispatch) -> Value {
    json!({
        "schema": "shepherd.identity-resolution/1",
        "role": dispatch.role,
        "agent_id": dispatch.agent_id,
        "lane": dispatch.lane,
        "mode": dispatch.mode,
        "write_paths": dispatch.write_paths,
        "write_scope": dispatch.write_scope,
        "path_in_write_scope": dispatch.path_in_write_scope,
        "is_own_lane_branch": dispatch.is_own_lane_branch,
        "confinement": dispatch.confinement,
    })
}
