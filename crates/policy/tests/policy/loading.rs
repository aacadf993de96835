//! Roles and predicates that replace the built-in ones.

use shepherd_policy::{Policy, Role, Verdict, judge};

const ROLES: &str = include_str!("../../data/roles.toml");
const DEDUP: &str = include_str!("../../data/predicates/dedup-gate.toml");

fn problem(roles: Option<&str>, predicates: Option<&[(&str, &str)]>) -> String {
    Policy::load(roles, predicates).unwrap_err().to_string()
}

#[test]
fn every_built_in_predicate_has_examples_and_every_rule_a_remedy() {
    let policy = Policy::load(None, None).unwrap();
    assert_eq!((policy.predicates().len(), Policy::builtin().predicates().len()), (5, 5));
    for predicate in policy.predicates() {
        assert!(predicate.example_count() >= 2, "{}", predicate.id);
        assert!(predicate.rules.iter().all(|rule| rule.remedy.ends_with('.')), "{}", predicate.id);
    }
}

#[test]
fn what_the_hook_reads_is_what_the_examples_checked() {
    let (checked, quick) = (Policy::load(Some(ROLES), None).unwrap(), Policy::builtin());
    assert_eq!(serde_json::json!(quick.predicates()), serde_json::json!(checked.predicates()));
    assert!(Role::ALL.iter().all(|role| quick.spec(*role) == checked.spec(*role)));
}

#[test]
fn a_bad_predicate_is_named_with_its_fault() {
    let rule = &DEDUP[DEDUP.find("[[rule]]").unwrap()..DEDUP.find("[[example]]").unwrap()];
    for (text, fault) in [
        (DEDUP.replace("dedup_hit and", "moon_is_full and"), "moon_is_full"),
        (DEDUP.replace("and not justification_present", "and"), "line 9"),
        (DEDUP.replace("and not just", "and just"), "\"a duplicate with no reason\""),
        (DEDUP.replacen("DEDUP-HIT", "OTHER", 1), "halt code OTHER"),
        (DEDUP.replace("version", "verison"), "verison"),
        (format!("{DEDUP}{rule}"), "two rules have the id `hit-requires-justification`"),
    ] {
        let problem = problem(None, Some(&[("mine.toml", &text)]));
        assert!(problem.starts_with("mine.toml: ") && problem.contains(fault), "{problem}");
    }
    assert_eq!(
        problem(None, Some(&[("a.toml", DEDUP), ("b.toml", DEDUP)])),
        "b.toml: another predicate has the id `dedup-gate`"
    );
}

#[test]
fn roles_must_be_the_nine_and_agree_with_the_examples() {
    let without_discovery = &ROLES[..ROLES.find("[discovery]").unwrap()];
    assert_eq!(problem(Some(without_discovery), None), "roles.toml: add a [discovery] table");
    assert!(problem(Some(&ROLES.replace("[worker]", "[intern]")), None).contains("intern"));
    let promoted = ROLES.replacen("\"implementer\"", "\"root\"", 1);
    assert!(problem(Some(&promoted), None).contains("the example \"a coder"));
}

#[test]
fn a_predicate_that_is_left_out_allows_nothing() {
    let policy = Policy::load(None, Some(&[("dedup.toml", DEDUP)])).unwrap();
    let coder = judge::Authority::of_role(Role::Coder, judge::Limit::Scope(Default::default()));
    let facts = judge::WriteFacts { place: Some(judge::Place::InScope), ..Default::default() };
    let verdict = judge::write(&policy, &coder, &facts);
    assert!(matches!(verdict, Verdict::Unresolved { .. }));
    let refusal = verdict.about("a write").unwrap_err();
    assert_eq!(shepherd_testkit::fired::saw([refusal.ids()]), ["unresolved"]);
}
