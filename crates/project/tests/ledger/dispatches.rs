//! Storing dispatches and looking them up.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use shepherd_policy::Scope;
use shepherd_project::ledger::{Dispatch, Error, Ledger, Process, State, Timestamp};

use crate::{calls, dispatch, new_ledger};

#[test]
fn a_nested_transaction_that_fails_undoes_its_own_changes_alone() {
    let (_dir, ledger) = new_ledger();
    let outer = ledger.transaction(|| {
        ledger.save_dispatch(&mut dispatch("before"))?;
        let inner = ledger.transaction(|| {
            ledger.save_dispatch(&mut dispatch("undone"))?;
            Err::<(), _>(Error::Newer(0))
        });
        assert!(inner.is_err());
        ledger.save_dispatch(&mut dispatch("after"))
    });
    outer.unwrap();
    assert_eq!(calls(&ledger), ["before", "after"]);
}

/// Which dispatch to change, or a new one; its session, agent and job; and whether it holds.
type Change = (usize, [u8; 3], bool);

fn apply(ledger: &Ledger, all: &mut Vec<Dispatch>, (index, [session, agent, job], holds): Change) {
    let index = index.min(all.len());
    all.extend((index == all.len()).then(|| dispatch("call")));
    let changed = &mut all[index];
    changed.session.id = session.to_string();
    changed.call = job.to_string();
    changed.host = Some(Process { pid: job.into(), ..Process::default() });
    changed.agent = (agent > 0).then(|| agent.to_string());
    changed.grant.scope = Some(Scope::new([format!("{job}/**")]).unwrap());
    changed.enter(if holds { State::Live } else { State::Stopped });
    ledger.save_dispatch(changed).unwrap();
}

fn require_same(ledger: &Ledger, all: &[Dispatch]) {
    let those = |is_it: &dyn Fn(&Dispatch) -> bool| {
        Vec::from_iter(all.iter().filter(|it| is_it(it)).cloned())
    };
    assert_eq!(ledger.all_dispatches().unwrap(), all);
    assert_eq!(ledger.holding_dispatches().unwrap(), those(&Dispatch::holds));
    for one in all {
        let session = &one.session;
        let untied = |it: &Dispatch| it.session == *session && it.agent.is_none();
        assert_eq!(ledger.dispatch(one.id).unwrap().as_ref(), Some(one));
        assert_eq!(ledger.untied_dispatches(session).unwrap(), those(&untied));
        assert_eq!(
            ledger.dispatch_of_agent(session, "1").unwrap(),
            those(&|it| it.session == *session && it.agent.as_deref() == Some("1")).pop()
        );
        let own = |it: &Dispatch| it.session == *session && it.holds();
        assert_eq!(ledger.holders_in(session, None).unwrap(), those(&own));
        assert_eq!(
            ledger.holders_in(session, Some("1")).unwrap(),
            those(&|it| own(it) && it.call == "1")
        );
        let found = ledger.find_holder(|it| it.id == one.id).unwrap();
        assert_eq!(found, one.holds().then(|| one.clone()));
        let outside = those(&|it| it.holds() && it.session != *session && it.grant.scope.is_some());
        let scoped = ledger.scoped_outside(Some(session)).unwrap();
        assert_eq!(
            Vec::from_iter(scoped.into_iter().map(|it| (it.id, it.tree, Some(it.scope)))),
            Vec::from_iter(outside.into_iter().map(|it| (it.id, it.grant.tree, it.grant.scope)))
        );
    }
}

fn transactions() -> impl Strategy<Value = Vec<(Vec<Change>, u8)>> {
    let change = (0..5_usize, [0..2_u8, 0..3, 0..2], any::<bool>());
    prop::collection::vec((prop::collection::vec(change, 1..3), 0..8_u8), 1..12)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_query_sees_what_was_kept(transactions in transactions()) {
        let (dir, ledger) = new_ledger();
        let (other, mut kept) = (Ledger::open(dir.path()).unwrap(), Vec::new());
        for (changes, ending) in transactions {
            let mut all = kept.clone();
            let outcome = ledger.transaction(|| {
                changes.into_iter().for_each(|change| apply(&ledger, &mut all, change));
                require_same(&ledger, &all);
                match ending {
                    0 => Err(Error::Newer(0)),
                    1 => ledger.set_kv("other", &1),
                    _ => Ok(()),
                }
            });
            prop_assert_eq!(outcome.is_ok(), ending != 0);
            kept = if outcome.is_ok() { all } else { kept };
            if ending == 2 {
                other.prune(Timestamp(0)).unwrap();
            }
            require_same(&other, &kept);
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_host_out_of_sight_lasts_while_its_session_is_heard_from() {
    let (_dir, ledger) = new_ledger();
    let here = shepherd_project::host_process();
    let earlier_boot = Process { boot: here.boot.map(|boot| !boot), ..here };
    let other_machine = Process { machine: Some(!here.machine.unwrap_or(0)), ..earlier_boot };
    let other_container = Process { namespace: 1, ..here };
    let hosted = |created| {
        [here, other_machine, other_container, earlier_boot]
            .map(|host| ledger.is_hosted(&Dispatch { host: Some(host), created, ..dispatch("c") }))
    };
    // With no machine id, an earlier boot looks like another machine.
    let heard = [true, true, true, here.machine.is_none()];
    assert_eq!(hosted(Timestamp::now()), heard);
    ledger.log(&[crate::decision("by somebody else")]).unwrap();
    assert_eq!(hosted(Timestamp(0)), [true, false, false, false]);
    let mut own = crate::decision("by its session");
    own.actor = dispatch("c").actor();
    ledger.log(&[own]).unwrap();
    assert_eq!(hosted(Timestamp(0)), heard);
}
