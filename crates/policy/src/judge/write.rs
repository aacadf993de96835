//! May this agent write this path now?

use std::path::Path;

use super::{Authority, Claim, Limit};
use crate::{Policy, Refusal, Role, Rule, Verdict};

/// Where a path stands for an agent with a scope.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// In the work tree and the scope.
    InScope,
    /// Not in the scope, but a shared file that comes with it.
    Shared,
    /// In the work tree, but not the scope.
    OutOfScope,
    /// Matched by `[guard] protect`, and not named exactly by the scope.
    Protected,
    /// Beyond any scope.
    Sealed(Seal),
    /// The temp folder, or the agent's own plans and memory.
    Scratch,
    /// Anywhere else.
    Outside,
}

/// Why a path is beyond any scope.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
#[allow(missing_docs, reason = "each is described by its text")]
pub enum Seal {
    #[strum(to_string = "git's own files")]
    Git,
    #[strum(to_string = "another work tree")]
    OtherTree,
    #[strum(to_string = "Shepherd's state")]
    State,
    #[strum(to_string = "Shepherd's config")]
    Config,
    #[strum(to_string = "a host's hook settings")]
    HookSettings,
    #[strum(to_string = "the `shepherd` program")]
    Binary,
}

/// What is known of one write.
#[derive(Debug, Clone, Copy, Default)]
pub struct WriteFacts<'a> {
    /// The path, as a refusal gives it.
    pub path: &'a str,
    /// Where it stands. A free agent's write needs this only if the agent was given a work tree of
    /// its own, and so stays out of the others.
    pub place: Option<Place>,
    /// For a path in another work tree, the same path in the agent's own.
    pub own_copy: Option<&'a Path>,
    /// A claim that holds the path, and that the agent must keep out of.
    pub claim: Option<&'a Claim>,
}

/// Judges a write, whichever tool makes it.
pub fn write(policy: &Policy, authority: &Authority, facts: &WriteFacts<'_>) -> Verdict {
    let own_limit = match &authority.limit {
        Limit::Free if facts.place != Some(Place::Sealed(Seal::OtherTree)) => Verdict::Allow,
        Limit::Free => within_scope(policy, authority, facts),
        Limit::Scope(_) => within_scope(policy, authority, facts),
        Limit::Blocked(refusal) => refusal.clone().into(),
    };
    own_limit.and_then(|| {
        facts.claim.map_or(Verdict::Allow, |claim| claim.refusal(facts.path, None).into())
    })
}

/// [`write`], with the verdict worded for the agent.
pub fn require_write(
    policy: &Policy,
    authority: &Authority,
    facts: &WriteFacts<'_>,
) -> Result<(), Refusal> {
    let refused = write(policy, authority, facts).about("").map_err(|it| it.of_write(facts.path));
    refused.map_err(|refusal| match &authority.limit {
        Limit::Scope(scope) if refusal.rule() == Rule::PathInDeclaredScope => {
            refusal.with_detail(format_args!("yours is: {scope}"))
        }
        _ => refusal,
    })
}

fn within_scope(policy: &Policy, authority: &Authority, facts: &WriteFacts<'_>) -> Verdict {
    let (role, path) = (authority.role, facts.path);
    match (facts.place, &authority.obstacle) {
        (Some(Place::OutOfScope | Place::Shared), Some(obstacle)) => obstacle.clone().into(),
        (None, _) => policy.write(role, None),
        _ if !policy.writes_files(role) => policy.write(role, None),
        (Some(Place::InScope | Place::Scratch), _) => policy.write(role, Some(true)),
        // The other roles write a plan or a report, which no shared file is a part of.
        (Some(Place::Shared), _) => {
            policy.write(role, Some(role.is_writer() || role == Role::Shepherd))
        }
        (Some(Place::OutOfScope | Place::Outside), _) => policy.write(role, Some(false)),
        (Some(Place::Protected), _) => Refusal::new(
            Rule::ProtectedPath,
            path,
            "`[guard] protect` covers it, and the scope does not name it exactly",
            format!("Say in your reply that the job needs `{path}` spelled out in its scope."),
        )
        .into(),
        (Some(Place::Sealed(seal)), _) => {
            let remedy = match facts.own_copy {
                Some(own) => format!("Write {} instead, in your own work tree.", own.display()),
                None => "Say in your reply what should change, so that the user can do it.".into(),
            };
            Refusal::new(Rule::SealedPath, path, format!("no scope reaches {seal}"), remedy).into()
        }
    }
}
