use shepherd_contract::Defaults;

use crate::{EXAMPLE, EXAMPLE_FINGERPRINT, compiled, edited};

const CONFIG: &str = "authorize:\n  - push\n  - commit\ndelegation:\n  tier: deep\n";

#[test]
fn retyped_config_reads_the_same() {
    for typed in [
        CONFIG,
        "\u{feff}---\r\n# note\r\nAuthorize: # why\r\n- \"push\"\r\n\
         - Commit  # ok\r\n\r\nfast_check: make\r\ndelegation:\r\n\
         \ttier: 'Deep'\r\n",
        "  delegation :\n    tier : deep\n  triage:\n    - auto\n  authorize:\n    - push\n    - \
         commit",
    ] {
        let config = Defaults::parse(typed);
        assert_eq!(
            (config.authorized().join(","), config.tier()),
            ("push,commit".into(), Some("deep")),
            "{typed}"
        );
        assert!(config.warnings().is_empty());
    }
}

#[test]
fn what_is_not_understood_grants_nothing_and_is_located() {
    for (typed, line) in [
        ("authorize: [commit]\n", 1),
        ("authorize:\n  - commit\n  - deploy\n", 3),
        ("authorise:\n  - commit\n", 1),
        ("authorize:\n  commit\n", 2),
        ("delegation: deep\n", 1),
        ("delegation:\ntier: deep\n", 2),
        ("delegation:\n  tier: turbo\n", 2),
    ] {
        let files = [("keel/config.yaml", typed)];
        assert_eq!(compiled(EXAMPLE, &files).fingerprint().unwrap().value, EXAMPLE_FINGERPRINT);
        let config = Defaults::parse(typed);
        assert_eq!(config.tier(), None);
        assert!(config.warnings()[0].starts_with(&format!("keel/config.yaml:{line}: ")), "{typed}");
    }
}

#[test]
fn a_task_inherits_only_what_it_does_not_declare() {
    let files = [("keel/config.yaml", CONFIG)];
    let own = compiled(EXAMPLE, &files).capsule.unwrap();
    assert_eq!(own.delegation.map(|d| (d.tier, d.source)), Some(("routine".into(), "task".into())));
    let standing = "Standing authorization (keel/config.yaml): push, commit";
    assert_eq!(
        own.boundaries.autonomy,
        ["Default: hard-stop", standing, "Pre-authorized fallback: none"]
    );

    let heir =
        compiled(&edited("Delegation: routine", "Autonomy boundary: ask"), &files).capsule.unwrap();
    assert_eq!(
        heir.delegation.map(|d| (d.tier, d.source)),
        Some(("deep".into(), "keel/config.yaml".into()))
    );
    assert_eq!(heir.boundaries.autonomy[1], "ask");
}
