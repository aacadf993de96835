//! The judge's edge cases, from plain facts.

use shepherd_policy::judge::{
    self, Authority, ChildScope, Claim, Claimant, GitFacts, GitReach, Limit, OwnCall, Passage,
    Place, ScopeRequest, Seal, WriteFacts,
};
use shepherd_policy::{
    Actor, Policy, Rank, Refusal, RepoPath, Role, Rule, Scope, Target, Verdict, clearance,
};

fn scope(entries: &str) -> Scope {
    Scope::new(entries.split(' ')).unwrap()
}

fn agent(role: Role) -> Authority {
    Authority::of_role(role, Limit::Scope(scope("a/**")))
}

fn because(rule: Rule) -> Refusal {
    Refusal::new(rule, "it", "it is so", "Stop.")
}

fn rule(verdict: Verdict) -> Option<Rule> {
    verdict.about("it").err().map(|refusal| refusal.rule())
}

#[test]
fn a_write_is_judged_by_limit_then_role_then_place_then_claim() {
    use Place::*;
    let (free, coder, critic) = (Authority::free(), agent(Role::Coder), agent(Role::Critic));
    let drifted = Authority { obstacle: Some(because(Rule::ContractDrift)), ..coder.clone() };
    let released = coder.clone().blocked(because(Rule::JobReleased));
    let by_agent = Claim { scope: scope("a/**"), by: Claimant::Agent(Actor::default()) };
    let by_task =
        Claim { by: Claimant::Task("csv#1.1".parse().unwrap(), None), ..by_agent.clone() };
    let rows = [
        (&free, None, None, None),
        (&free, Some(Sealed(Seal::Git)), None, None),
        (&free, None, Some(&by_agent), Some(Rule::ClaimOverlap)),
        (&free, None, Some(&by_task), Some(Rule::ScopeOverlap)),
        (&coder, Some(InScope), None, None),
        (&coder, Some(Scratch), None, None),
        (&coder, Some(InScope), Some(&by_agent), Some(Rule::ClaimOverlap)),
        (&coder, Some(OutOfScope), Some(&by_agent), Some(Rule::PathInDeclaredScope)),
        (&coder, Some(Outside), None, Some(Rule::PathInDeclaredScope)),
        (&coder, Some(Protected), None, Some(Rule::ProtectedPath)),
        (&coder, Some(Sealed(Seal::Binary)), None, Some(Rule::SealedPath)),
        (&coder, None, None, Some(Rule::Unresolved)),
        (&critic, Some(InScope), None, Some(Rule::RoleWriteEligibility)),
        (&critic, Some(Scratch), None, Some(Rule::RoleWriteEligibility)),
        (&drifted, Some(InScope), None, None),
        (&drifted, Some(OutOfScope), None, Some(Rule::ContractDrift)),
        (&drifted, Some(Protected), None, Some(Rule::ProtectedPath)),
        (&released, Some(InScope), None, Some(Rule::JobReleased)),
        (&released, Some(Scratch), Some(&by_agent), Some(Rule::JobReleased)),
    ];
    for (authority, place, claim, expected) in rows {
        let facts = WriteFacts { path: "a/x", place, claim, own_copy: None };
        let verdict = judge::write(&Policy::builtin(), authority, &facts);
        assert_eq!(rule(verdict), expected, "{authority:?} {facts:?}");
    }
}

#[test]
fn a_helper_never_has_more_than_its_parent() {
    let own = || Some(Limit::Scope(scope("a/x")));
    let root = agent(Role::Shepherd);
    let inherited = root.clone().helper(None);
    assert_eq!((&inherited.limit, inherited.custody), (&root.limit, Role::Shepherd));
    assert_eq!((inherited.rank, inherited.is_main), (Rank::Role(Role::Coder), false));
    assert_eq!(Authority::free().helper(None).rank, Rank::Free);
    assert_eq!(Authority::free().helper(own()).custody, Role::Coder);
    let blocked = root.blocked(because(Rule::JobReleased)).helper(own());
    assert_eq!(blocked.scope().unwrap_err().rule(), Rule::JobReleased);
}

#[test]
fn a_command_runs_bare_only_if_all_that_it_does_has_been_judged() {
    let (free, root, coder) = (Authority::free(), agent(Role::Shepherd), agent(Role::Coder));
    let released = coder.clone().blocked(because(Rule::JobReleased));
    let rows = [
        (&coder, "cat a | wc -l", Ok(Passage::ReadOnly)),
        (&coder, "shepherd status | head", Ok(Passage::ReadOnly)),
        (&coder, "shepherd status > out", Ok(Passage::Confined)),
        (&coder, "./shepherd status", Ok(Passage::Confined)),
        (&coder, "make", Ok(Passage::Confined)),
        (&coder, "shepherd verify", Ok(Passage::Cleared)),
        (&coder, "make && shepherd verify", Err(Rule::RunItAlone)),
        (&root, "git add -A && git status", Ok(Passage::Cleared)),
        (&root, "make test && git commit -m x > log", Ok(Passage::ConfinedWithGit)),
        (&root, "git push && gh pr create", Ok(Passage::ConfinedWithGit)),
        (&root, "make && git commit -m x && git switch side", Err(Rule::RunItAlone)),
        (&root, "git commit -m x && make && shepherd verify", Err(Rule::RunItAlone)),
        (&free, "make && shepherd verify", Ok(Passage::Cleared)),
        (&released, "git log", Ok(Passage::ReadOnly)),
        (&released, "make", Err(Rule::JobReleased)),
    ];
    for (authority, text, expected) in rows {
        let reading = shepherd_shell::read(text);
        let own = reading.commands.iter().filter_map(|command| {
            let program = command.words[0].as_deref().filter(|it| it.ends_with("shepherd"))?;
            let clearance = clearance(&command.words[1..], authority.rank);
            Some(OwnCall { command, clearance, is_ours: program == "shepherd" })
        });
        let passage = judge::passage(authority, &reading, &own.collect::<Vec<_>>());
        assert_eq!(passage.map_err(|refusal| refusal.rule()), expected, "{text}");
    }
}

#[test]
fn a_git_write_is_allowed_asked_about_or_refused_by_its_reach() {
    use GitReach::*;
    let (free, root, lead) = (Authority::free(), agent(Role::Shepherd), agent(Role::Conductor));
    let (asks, unknown) = (Ok(true), Err(Rule::GitPathsUnknown));
    let rows = [
        (&free, [Ok(false); 4]),
        (&root, [Ok(false), Ok(false), asks, unknown]),
        (&lead, [Ok(false), unknown, unknown, unknown]),
    ];
    for (authority, expected) in rows {
        let answer = |reach, sweeps| {
            let judged = judge::git_write(authority, &GitFacts { reach, sweeps });
            judged.map(|question| question.is_some()).map_err(|refusal| refusal.rule())
        };
        assert_eq!([Named, FollowsHead, Everything, Untold].map(|it| answer(it, None)), expected);
        assert_eq!(answer(Everything, Some(Actor::default())), Err(Rule::SharedWorkTree));
    }
}

#[test]
fn a_child_that_has_lost_its_job_dispatches_nobody() {
    let (policy, coder) = (Policy::builtin(), Target::Role(Role::Coder));
    let lead = agent(Role::Conductor);
    assert_eq!(rule(judge::dispatch(&policy, &lead, coder, true)), None);
    let released = lead.blocked(because(Rule::JobReleased));
    assert_eq!(rule(judge::dispatch(&policy, &released, coder, true)), Some(Rule::JobReleased));
    let helper = agent(Role::Shepherd).helper(None);
    assert_eq!(rule(judge::workflow(&policy, &helper, true)), Some(Rule::WorkflowNeedsMain));
    assert_eq!(rule(judge::workflow(&policy, &Authority::free().helper(None), true)), None);
}

#[test]
fn a_childs_scope_follows_from_its_role_and_its_parents() {
    let prose = Limit::Scope(Scope::everything().markdown_only());
    let (free, root) = (Authority::free(), Authority::of_role(Role::Shepherd, prose));
    let own = |scope: Scope| Ok(ChildScope::Own(scope));
    let rows = [
        (&free, None, None, Ok(ChildScope::Inherited)),
        (&free, None, Some("a/**"), own(scope("a/**"))),
        (&root, None, Some("a/**"), own(scope("a/**").markdown_only())),
        (&free, Some(Role::Worker), Some("a/**"), own(scope("a/**").markdown_only())),
        (&free, Some(Role::Coder), None, Err(Rule::WriterNeedsAJob)),
        (&free, Some(Role::Critic), Some("a/**"), own(Scope::default())),
        (&free, Some(Role::Auditor), None, Ok(ChildScope::NewReport(Role::Auditor))),
        (&free, Some(Role::Auditor), Some("a/x.md"), own(scope("a/x.md"))),
        (&free, Some(Role::Auditor), Some("a/*.md"), Err(Rule::OneReportPath)),
    ];
    let decide = |parent, request| {
        judge::child_scope(&Policy::builtin(), parent, request).map_err(|refusal| refusal.rule())
    };
    for (parent, role, named, expected) in rows {
        let request = ScopeRequest { role, named: named.map(scope), ..ScopeRequest::default() };
        assert_eq!(decide(parent, request), expected, "{role:?} {named:?}");
    }
    let (named, beyond_parent) = (Some(scope("b")), Some("b".to_owned()));
    let request = ScopeRequest { named, beyond_parent, ..ScopeRequest::default() };
    assert_eq!(decide(&root, request), Err(Rule::ChildWithinParent));
}

#[test]
fn a_union_holds_just_what_one_of_its_parts_does_and_survives_storage() {
    let parts = ["a/gen/**", "a/** !a/gen/** !a/x", "a/** b/** !a/y !b/gen", "c", "a/** !a/**"];
    let paths = ["a/gen/x", "a/x", "a/y", "a/z", "b/gen/x", "b/x", "c/x", "d"];
    for chosen in 0..1 << parts.len() {
        let picked = parts.iter().enumerate().filter(|(at, _)| chosen >> at & 1 == 1);
        let picked: Vec<_> = picked.map(|(_, part)| scope(part)).collect();
        let stored = serde_json::to_string(&Scope::union(picked.clone())).unwrap();
        let union: Scope = serde_json::from_str(&stored).unwrap();
        for path in paths.map(|path| RepoPath::new(path).unwrap()) {
            let expected = picked.iter().any(|part| part.contains(&path));
            assert_eq!(union.contains(&path), expected, "{path} in {union}");
        }
    }
}
