//! Dispatches that are in the file of recent ones, in the table, or on their way between.

use std::fs;
use std::io::Write;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use shepherd_policy::Scope;
use shepherd_project::ledger::{Dispatch, Error, Ledger, Process, State, Timestamp};

use crate::{calls, dispatch, new_ledger};

const RECENT: &str = "ledger.recent";

fn save(ledger: &Ledger, call: &str) -> Dispatch {
    let mut new = dispatch(call);
    ledger.save_dispatch(&mut new).unwrap();
    new
}

#[test]
fn one_change_leaves_the_database_alone_until_the_file_is_full() {
    let (dir, ledger) = new_ledger();
    let database = || fs::read(Ledger::file(dir.path())).unwrap();
    let before = database();
    save(&ledger, "first");
    assert!(database() == before);
    (1..200).for_each(|_| drop(save(&ledger, "more")));
    assert!(dir.path().join(RECENT).metadata().unwrap().len() < 16 << 10);
    assert_eq!(calls(&Ledger::open(dir.path()).unwrap()).len(), 200);
}

#[test]
fn a_torn_line_changes_nothing_and_spoils_no_other() {
    let (dir, ledger) = new_ledger();
    let file = dir.path().join(RECENT);
    let mut first = save(&ledger, "café");
    let whole = fs::read(&file).unwrap();
    first.enter(State::Stopped);
    ledger.save_dispatch(&mut first).unwrap();
    let stop = fs::read(&file).unwrap().split_off(whole.len());
    for length in 0..stop.len() {
        fs::write(&file, &whole).unwrap();
        fs::File::options().append(true).open(&file).unwrap().write_all(&stop[..length]).unwrap();
        save(&ledger, "next");
        let held = ledger.holding_dispatches().unwrap();
        assert_eq!(Vec::from_iter(held.iter().map(|it| &it.call)), ["café", "next"], "{length}");
    }
}

#[test]
fn a_line_with_a_hole_hides_no_earlier_one() {
    let (dir, ledger) = new_ledger();
    let (file, first) = (dir.path().join(RECENT), save(&ledger, "first"));
    let end = fs::read(&file).unwrap().len();
    ledger.save_dispatch(&mut Dispatch { state: State::Live, ..first.clone() }).unwrap();
    let mut bytes = fs::read(&file).unwrap();
    bytes[end + 20..end + 40].fill(0);
    fs::write(&file, bytes).unwrap();
    assert_eq!(ledger.dispatch(first.id).unwrap(), Some(first));
}

#[test]
fn losing_the_file_takes_nothing_from_before_the_last_commit_nor_a_release() {
    let (dir, ledger) = new_ledger();
    let cut_power = || fs::remove_file(dir.path().join(RECENT)).unwrap();
    let mut reviewer = save(&ledger, "reviewer");
    ledger.transaction(|| ledger.set_note("evidence", &1)).unwrap();
    save(&ledger, "lost");
    cut_power();
    assert_eq!(calls(&ledger), ["reviewer"]);
    save(&ledger, "kept");
    reviewer.enter(State::Released);
    ledger.save_dispatch(&mut reviewer).unwrap();
    cut_power();
    assert_eq!(ledger.dispatch(reviewer.id).unwrap(), Some(reviewer));
}

#[test]
fn a_new_database_takes_no_lines_of_the_one_that_it_replaces() {
    let (dir, ledger) = new_ledger();
    save(&ledger, "old");
    drop(ledger);
    fs::remove_file(Ledger::file(dir.path())).unwrap();
    let ledger = Ledger::open(dir.path()).unwrap();
    save(&ledger, "new");
    assert_eq!(calls(&ledger), ["new"]);
}

/// Which dispatch to change, or a new one; its session, agent and job; and whether it holds.
type Change = (usize, [u8; 3], bool);

fn apply(ledger: &Ledger, all: &mut Vec<Dispatch>, (index, [session, agent, job], holds): Change) {
    let index = index.min(all.len());
    all.extend((index == all.len()).then(|| dispatch("call")));
    let changed = &mut all[index];
    changed.session.id = session.to_string();
    changed.call = job.to_string();
    changed.host = Some(Process { pid: job.into(), started: 0, namespace: 0 });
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
        let (session, scope) = (&one.session, one.grant.scope.as_ref().unwrap());
        let untied = |it: &Dispatch| it.session == *session && it.agent.is_none();
        assert_eq!(ledger.dispatch(one.id).unwrap().as_ref(), Some(one));
        assert_eq!(ledger.untied_dispatches(session).unwrap(), those(&untied));
        assert_eq!(
            ledger.awaited_dispatches(session).unwrap(),
            those(&|it| untied(it) && it.holds())
        );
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
        let hosted = ledger.holders_by_host(|host| Some(host) == one.host).unwrap();
        assert_eq!(hosted, those(&|it| it.holds() && it.host == one.host));
        let mut near = ledger.holders_near(scope).unwrap();
        near.retain(|it| it.grant == one.grant);
        assert_eq!(near, those(&|it| it.holds() && it.grant == one.grant));
        let found = |except| ledger.find_holder(except, |it| it.id == one.id).unwrap();
        assert_eq!([found(None), found(Some(session))], [one.holds().then(|| one.clone()), None]);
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
    fn every_query_sees_what_was_kept_wherever_it_is(transactions in transactions()) {
        let (dir, ledger) = new_ledger();
        let (other, mut kept) = (Ledger::open(dir.path()).unwrap(), Vec::new());
        for (changes, ending) in transactions {
            let mut all = kept.clone();
            let outcome = ledger.transaction(|| {
                changes.into_iter().for_each(|change| apply(&ledger, &mut all, change));
                require_same(&ledger, &all);
                match ending {
                    0 => Err(Error::Newer(0)),
                    1 => ledger.set_note("other", &1),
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
