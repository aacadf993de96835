//! What other crates call: checks with a time limit, and the veto.

use std::time::Duration;

use shepherd_engine::confine::{Candidate, Launch, Mode, Terms, run, run_check};
use shepherd_policy::{Actor, Refusal, Scope};
use shepherd_project::Project;

use crate::machine::{Layout, Machine, Who};

fn terms(text: &str, mode: Mode) -> Terms {
    Terms {
        actor: Actor::default(),
        scope: Scope::new(["mine"]).unwrap(),
        text: text.into(),
        mode: Some(mode),
    }
}

#[test]
fn a_check_gives_the_end_of_its_output_and_is_stopped_at_its_limit() {
    for mode in [Mode::Staged, Mode::Audited] {
        let m = Machine::new(Who::Root, Layout::Plain).with_files();
        let project = Project::at(&m.repo()).unwrap();
        let check = |text, limit| run_check(&project, &terms(text, mode), limit, 8).unwrap();
        let report =
            check("seq 100000; echo end >&2; : > mine/a; : > top", Duration::from_secs(100));
        assert_eq!(
            (report.code(), report.mode, &report.exit.tail[..]),
            (77, mode, &b"000\nend\n"[..])
        );
        assert_eq!(report.landed, [std::path::Path::new("mine/a")]);
        let report = check("exec sleep 1000", Duration::from_millis(50));
        assert_eq!((report.exit.timed_out, report.code()), (true, 137));
    }
}

#[test]
fn a_veto_sees_the_new_content_and_holds_a_file_with_the_source_of_its_lines() {
    let m = Machine::new(Who::Root, Layout::Plain).with_files();
    m.write("mine/source", "bad\nrest\n").commit("Add a source");
    let text = "echo good > mine/a; echo bad > mine/b; echo rest > mine/source";
    let launch = Launch {
        program: "sh".into(),
        args: vec!["-c".into(), text.into()],
        dir: m.repo(),
        ..Launch::default()
    };
    let veto = |_: &Project, _: &Actor, files: &[Candidate]| {
        let bad = files.iter().filter(|file| m.read(file.content.as_ref().unwrap()) == "bad\n");
        bad.map(|file| {
            (
                file.path.clone(),
                Refusal::new(
                    shepherd_policy::Rule::SealedPath,
                    &file.path,
                    "it is bad",
                    "Be good.",
                ),
            )
        })
        .collect()
    };
    let report =
        run(&Project::at(&m.repo()).unwrap(), &terms(text, Mode::Staged), &launch, &veto).unwrap();
    assert_eq!((report.code(), m.status()), (77, vec!["M mine/a".into()]));
    assert_eq!(m.held_changes(), ["modify mine/b sealed-path", "modify mine/source held-together"]);
}
