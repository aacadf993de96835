//! What pruning forgets, and what it must not.

use shepherd_policy::{DispatchId, Job, Label, Role, Scope};
use shepherd_project::ledger::{
    Decision, Dispatch, Ledger, RunBody, RunHead, RunState, State, Timestamp,
};

use crate::{calls, decision, dispatch, new_ledger, subjects};

fn add(ledger: &Ledger, call: &str, parent: Option<DispatchId>, ended: Option<i64>) -> DispatchId {
    let state = if ended.is_some() { State::Stopped } else { State::Live };
    let mut dispatch = Dispatch {
        parent,
        state,
        created: Timestamp(0),
        ended: ended.map(Timestamp),
        ..dispatch(call)
    };
    ledger.save_dispatch(&mut dispatch).unwrap();
    ledger.set_kv(&format!("revision/{call}"), &1).unwrap();
    dispatch.id
}

#[test]
fn an_ended_dispatch_goes_with_its_notes_unless_a_descendant_stays() {
    let (_dir, ledger) = new_ledger();
    let old = add(&ledger, "old", None, Some(1));
    add(&ledger, "old child", Some(old), Some(9));
    let grandparent = add(&ledger, "grandparent", None, Some(1));
    let parent = add(&ledger, "parent", Some(grandparent), Some(1));
    add(&ledger, "recent", Some(parent), Some(10));
    add(&ledger, "live", None, None);
    add(&ledger, "newest", None, Some(1));
    ledger.prune(Timestamp(10)).unwrap();
    assert_eq!(calls(&ledger), ["grandparent", "parent", "recent", "live", "newest"]);
    let notes =
        ["old", "parent"].map(|call| ledger.kv::<u32>(&format!("revision/{call}")).unwrap());
    assert_eq!(notes, [None, Some(1)]);
    assert_eq!(add(&ledger, "next", None, None), DispatchId(8));
}

#[test]
fn a_hosts_own_agent_is_not_freed_of_its_limits() {
    let (_dir, ledger) = new_ledger();
    let scope = || Some(Scope::new(["a"]).unwrap());
    for (call, role, scope, state) in [
        ("free", None, None, State::Stopped),
        ("scoped", None, scope(), State::Stopped),
        ("released", None, None, State::Released),
        ("coder", Some(Role::Coder), scope(), State::Released),
        ("newest", None, None, State::Stopped),
    ] {
        let mut row = Dispatch {
            agent: Some(call.into()),
            state,
            ended: Some(Timestamp(1)),
            ..dispatch(call)
        };
        (row.grant.role, row.grant.scope) = (role, scope);
        ledger.save_dispatch(&mut row).unwrap();
    }
    ledger.prune(Timestamp(10)).unwrap();
    assert_eq!(calls(&ledger), ["scoped", "released", "newest"]);
    ledger.prune(Timestamp::now()).unwrap();
    assert_eq!(calls(&ledger), ["released", "newest"]);
}

#[test]
fn an_open_run_keeps_its_log() {
    let (_dir, ledger) = new_ledger();
    ledger
        .log(&[1, 5, 10].map(|at| Decision { at: Timestamp(at), ..decision(&at.to_string()) }))
        .unwrap();
    for (state, kept) in [(RunState::Closing, &["5", "10"][..]), (RunState::Closed, &["10"])] {
        let head = RunHead { name: "r".into(), state, tree: "/project".into(), session: None };
        ledger.save_run(&head, &RunBody { opened: Timestamp(5), ..RunBody::default() }).unwrap();
        ledger.prune(Timestamp(10)).unwrap();
        assert_eq!(subjects(&ledger), kept);
    }
}

#[test]
fn an_old_label_goes() {
    let ((_dir, ledger), label) = (new_ledger(), Label::new([1; 6]));
    ledger.add_label(&label, Role::Coder, Job::default()).unwrap();
    for (cutoff, kept) in [(1, true), (i64::MAX, false)] {
        ledger.prune(Timestamp(cutoff)).unwrap();
        assert_eq!(ledger.label(&label).unwrap().is_some(), kept);
    }
}
