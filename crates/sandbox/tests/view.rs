//! Commands on a real view, and what is read and landed from it.
#![cfg(test)]
#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::time::Duration;

use shepherd_sandbox::{Change, Exit, Landing, Launch, RunError, Stage, Store, Transfer, View};

struct Tree {
    _dir: tempfile::TempDir,
    view: View,
    store: Store,
}

impl Tree {
    fn new(files: &[&str]) -> Self {
        // The name holds what an overlay's options would have to escape.
        let dir = tempfile::Builder::new().prefix("a, b:c\\").tempdir().unwrap();
        let root = dir.path().canonicalize().unwrap().join("tree");
        for file in files {
            fs::create_dir_all(root.join(file).parent().unwrap()).unwrap();
            fs::write(root.join(file), file).unwrap();
        }
        let store = Store::at(root.join("state"));
        let view = View { read_only: vec![root.join("state")], root, ..View::default() };
        Self { _dir: dir, view, store }
    }

    fn launch(&self, script: &str) -> Launch {
        Launch {
            program: "sh".into(),
            args: vec!["-c".into(), script.into()],
            dir: self.view.root.clone(),
            capture: Some(200),
            ..Launch::default()
        }
    }

    fn run(&self, script: &str) -> (Stage, Exit) {
        let stage = self.store.create().unwrap();
        let exit = stage.run(&self.view, &self.launch(script)).unwrap();
        (stage, exit)
    }

    fn changes(&self, stage: &Stage) -> Vec<Change> {
        stage.changes(&self.view.root, &mut |path, _| path.ends_with("cache")).unwrap()
    }

    fn land(&self, stage: &Stage, changes: &[Change], transfer: Transfer) -> Vec<PathBuf> {
        let landing = Landing { root: &self.view.root, drafts: stage.dir(), transfer };
        let failures = landing.land(&changes.iter().collect::<Vec<_>>());
        failures.into_iter().map(|(index, _)| changes[index].path.clone()).collect()
    }

    fn read(&self, path: &str) -> Option<String> {
        fs::read_to_string(self.view.root.join(path)).ok()
    }
}

fn summary(changes: &[Change]) -> Vec<String> {
    let sign = |change: &Change| match (change.before, &change.after) {
        _ if change.raced => '!',
        (None, _) => '+',
        (_, None) => '-',
        _ => '~',
    };
    let changes = changes.iter().filter(|change| !(change.touched && change.is_folder()));
    changes.map(|change| format!("{}{}", sign(change), change.path.display())).collect()
}

#[test]
fn the_changes_are_exactly_what_the_command_did() {
    let tree = Tree::new(&["edit", "opened", "gone/a", "again/a", "again/b"]);
    let (stage, exit) = tree.run(
        "echo x >> edit; : >> opened; rm -r gone again; mkdir -p again cache/deep; \
         printf again/a > again/a; : > cache/deep/file",
    );
    assert!(exit.status.success(), "{}", String::from_utf8_lossy(&exit.tail));
    let expected = ["~again/a", "-again/b", "+cache", "~edit", "-gone", "-gone/a"];
    assert_eq!(summary(&tree.changes(&stage)), expected);
    assert_eq!(tree.read("edit").unwrap(), "edit");
}

#[test]
fn a_landing_cut_short_anywhere_is_finished_by_repeating_it() {
    let script = "rm -r folder file; echo 1 > folder; mkdir file; echo 2 > file/new; mv old new";
    for transfer in [Transfer::Move, Transfer::Copy] {
        for done in 0..=7 {
            let tree = Tree::new(&["folder/a", "file", "old"]);
            let (stage, _) = tree.run(script);
            let changes = tree.changes(&stage);
            tree.land(&stage, &changes[..done.min(changes.len())], transfer);
            assert_eq!(tree.land(&stage, &changes, transfer), [] as [PathBuf; 0]);
            let found = ["folder", "file/new", "new", "old"].map(|path| tree.read(path));
            let expected = [Some("1\n"), Some("2\n"), Some("old"), None];
            assert_eq!(found, expected.map(|text| text.map(String::from)));
        }
    }
}

#[test]
fn what_another_did_meanwhile_is_marked() {
    let tree = Tree::new(&["edited", "deleted", "calm"]);
    let (stage, _) = tree.run("for f in edited deleted calm created; do echo x >> $f; done");
    fs::write(tree.view.root.join("edited"), "theirs").unwrap();
    fs::write(tree.view.root.join("created"), "theirs").unwrap();
    fs::remove_file(tree.view.root.join("deleted")).unwrap();
    assert_eq!(summary(&tree.changes(&stage)), ["~calm", "!created", "!deleted", "!edited"]);
}

#[test]
fn a_folder_swapped_for_a_symlink_does_not_lead_a_landing_elsewhere() {
    let tree = Tree::new(&["mine/a", "theirs/a", "moved"]);
    let (stage, _) = tree.run("mv moved mine/new");
    let changes = tree.changes(&stage);
    fs::remove_dir_all(tree.view.root.join("mine")).unwrap();
    std::os::unix::fs::symlink("theirs", tree.view.root.join("mine")).unwrap();
    assert_eq!(
        tree.land(&stage, &changes, Transfer::Move),
        ["mine/new", "moved"].map(PathBuf::from)
    );
    assert_eq!((tree.read("theirs/new"), tree.read("moved")), (None, Some("moved".into())));
}

#[test]
fn read_only_paths_hold_inside_and_round_the_root_and_caches_pass() {
    let mut tree = Tree::new(&["sealed/a", "cache/a", "../beside"]);
    let root = tree.view.root.clone();
    tree.view.read_only.extend([root.join("sealed"), root.parent().unwrap().into()]);
    tree.view.pass_through.push(root.join("cache"));
    let (stage, _) =
        tree.run("umount sealed; for f in sealed/a ../beside cache/a new; do echo x > $f; done");
    assert_eq!(summary(&tree.changes(&stage)), ["+new"]);
    let found = ["sealed/a", "../beside", "cache/a"].map(|path| tree.read(path).unwrap());
    assert_eq!(found, ["sealed/a", "../beside", "x\n"]);
}

#[test]
fn a_process_left_running_keeps_the_stage_live_but_does_not_block() {
    let tree = Tree::new(&["a"]);
    let (stage, exit) = tree.run("(until [ -e ../go ]; do sleep 0.01; done; echo x > late) &");
    assert!(exit.lingering && stage.is_live().unwrap());
    let id = stage.id();
    drop(stage);
    fs::write(tree.view.root.join("../go"), "").unwrap();
    let stage = tree.store.wait_for(&id).unwrap().unwrap();
    assert_eq!(summary(&tree.changes(&stage)), ["+late"]);
}

#[test]
fn a_time_limit_kills_the_command_and_keeps_the_end_of_its_output() {
    let tree = Tree::new(&["a"]);
    let mut launch = tree.launch("seq 1000; echo last >&2; sleep 60");
    launch.limit = Some(Duration::from_secs(2));
    let exit = tree.store.create().unwrap().run(&tree.view, &launch).unwrap();
    assert_eq!((exit.timed_out, exit.status.signal(), exit.tail.len()), (true, Some(9), 200));
    assert!(exit.tail.ends_with(b"1000\nlast\n"));
}

#[test]
fn a_missing_program_is_not_taken_for_missing_namespaces() {
    let tree = Tree::new(&["a"]);
    let launch = Launch { program: "no-such-program".into(), ..tree.launch("") };
    let result = tree.store.create().unwrap().run(&tree.view, &launch);
    assert!(matches!(result, Err(RunError::Start(_))), "{result:?}");
}
