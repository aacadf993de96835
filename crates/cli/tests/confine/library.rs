//! What other crates call: checks with a time limit.

use std::time::Duration;

use shepherd_engine::confine::{Mode, Terms, run_check};
use shepherd_policy::{Actor, Scope};
use shepherd_project::Project;

use crate::machine::{Layout, Machine, Who};

fn terms(text: &str, mode: Mode) -> Terms {
    let scope = Scope::new(["mine"]).unwrap();
    Terms { mode: Some(mode), ..Terms::check(Actor::default(), scope, text) }
}

#[test]
fn a_check_gives_the_end_of_its_output_and_is_stopped_at_its_limit() {
    for mode in Mode::ALL {
        let m = Machine::new(Who::Root, Layout::Plain).with_files();
        let project = Project::at(&m.repo()).unwrap();
        let check = |text, limit| run_check(&project, &terms(text, mode), limit, 8).unwrap();
        let report =
            check("seq 100000; echo end >&2; : > mine/a; : > stray", Duration::from_secs(100));
        assert_eq!((report.code(), &report.exit.tail[..]), (77, &b"000\nend\n"[..]));
        let log = project.ledger().unwrap().decisions_since(Default::default()).unwrap();
        assert_eq!(log.last().unwrap().outcome.to_string(), mode.to_string());
        assert_eq!(report.landed, [std::path::Path::new("mine/a")]);
        let report = check("exec sleep 1000", Duration::from_millis(50));
        assert_eq!((report.exit.timed_out, report.code()), (true, 137));
    }
}
