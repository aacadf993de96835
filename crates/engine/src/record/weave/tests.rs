//! Weaves of files whose lines repeat, where any reading of a change is as good as another.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use shepherd_policy::{Actor, Harness, Session};
use shepherd_project::ledger::Timestamp;

use super::{Choice, Weave};
use crate::record::version::Version;

/// The first is a person.
fn author(who: usize) -> Actor {
    let session = (who > 0).then(|| Session { harness: Harness::ALL[0], id: who.to_string() });
    Actor { session, ..Actor::default() }
}

fn versions() -> impl Strategy<Value = Version> {
    let text = ("((a|b|c| a|a b|\\}|)\r?\n){0,7}c?", any::<bool>());
    prop_oneof![
        12 => text.prop_map(|(text, executable)| Version::File { bytes: text.into(), executable }),
        1 => "\0[ab]".prop_map(Version::text),
        1 => Just(Version::Link(b"a".into())),
        1 => Just(Version::Absent),
    ]
}

fn committed(weave: &Weave) -> Version {
    weave.render(|at| weave.lines[at].story.committed)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(14),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn a_weave_always_holds_the_file_and_its_commit(
        [head, first] in [versions(), versions()],
        steps in prop::collection::vec((0..4usize, 0..8u32, versions()), 1..10),
    ) {
        let (mut weave, mut head, mut file) = (Weave::new(&first), head, first);
        weave.underlay(&head);
        for (number, (who, what, version)) in (1u32..).zip(steps) {
            let choice = Choice::Authors(vec![author(who.max(1))]);
            match what {
                0 => head = version,
                1 => head = weave.choose(&choice).committable().map_or(head, |[_, new]| new),
                2 if let Ok(undone) = weave.choose(&choice).undone() => {
                    weave.undo(&choice, number);
                    prop_assert_eq!(weave.choose(&Choice::Undo(number)).undone(), Ok(file));
                    file = undone;
                }
                _ => {
                    let lost = weave.overwritten(&version, &author(who));
                    prop_assert!(lost.iter().all(|(line, ..)| weave.blame()[line - 1].1.is_some()));
                    weave.change(&version, &author(who), false, Timestamp(number.into()));
                    file = version;
                }
            }
            weave.follow(&head);
            let (outline, text) = weave.save();
            weave = Weave::load(&outline, &text).unwrap();
            prop_assert_eq!((&weave.version(), &committed(&weave)), (&file, &head));
        }
    }

    #[test]
    fn a_sole_authors_changes_are_the_whole_difference(all in prop::collection::vec(versions(), 2..6)) {
        let mut weave = Weave::new(&all[0]);
        for (at, version) in (1..).zip(&all) {
            weave.change(version, &author(1), false, Timestamp(at));
        }
        let chosen = weave.choose(&Choice::Authors(vec![author(1)]));
        prop_assert_eq!(chosen.undone(), Ok(all[0].clone()));
        prop_assert_eq!(chosen.committable(), Ok([all[0].clone(), all[all.len() - 1].clone()]));
    }
}
