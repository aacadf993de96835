//! Random file operations, run directly and on every back end.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use shepherd_project::Mode;

use crate::machine::{Layout, Machine, Who};

/// As bash words. Few, so that operations often meet.
const NAMES: [&str; 9] =
    ["a", "a", "b", "d", "d", "'-sp ace*'", "$'new\\nline'", "$'caf\\xe9'", "':[é],\\'"];
const START: &str = "for top in in out; do mkdir -p $top/d/d; for f in a b d/a d/b d/d/a; do echo start $top/$f > $top/$f; done; done
    ln -s ../out in/door; ln -s ../in/d out/door";

#[derive(Debug, Clone, PartialEq, Eq)]
enum Node {
    Folder { mode: u32 },
    File { mode: u32, content: String },
    Link(PathBuf),
}

type Tree = BTreeMap<PathBuf, Node>;

fn path() -> impl Strategy<Value = String> {
    let folders = select(
        &["in", "in", "out", "in/d", "in/d", "out/d", "in/d/d", "in/a", "in/door", "out/door"][..],
    );
    (folders, select(&NAMES[..])).prop_map(|(folder, name)| format!("{folder}/{name}"))
}

fn operation() -> impl Strategy<Value = String> {
    (0..12, path(), path(), any::<u32>()).prop_map(|(kind, a, b, text)| match kind {
        0 => format!("echo {text} > {a}"),
        1 => format!("echo {text} >> {a}"),
        2 => format!("rm -r {a}"),
        3 | 4 => format!("[ -d {a} -a -e {b} ] || mv -T {a} {b}"),
        5 => format!("rm -r {a}; echo {text} > {a}"),
        6 => format!("rm -r {a}; mkdir {a}; echo {text} > {a}/a"),
        7 => format!("chmod {} {a}", ["700", "755", "711"][text as usize % 3]),
        8 => format!(
            "ln -sT {} {a}",
            ["a", "d", "../out/a", "../out/d", "nowhere"][text as usize % 5]
        ),
        9 => format!("ln -T {a} {b}"),
        10 => format!("mkdir -p {a}"),
        _ => format!("[ -f {a} ] && sed -i s/start/edited/ {a}"),
    })
}

fn read_tree(root: &Path) -> Tree {
    let (mut tree, mut folders) = (Tree::new(), vec![root.to_path_buf()]);
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
            let (path, found) = (entry.path(), entry.metadata().unwrap());
            let mode = found.mode() & 0o7777;
            let node = match found.file_type() {
                kind if kind.is_symlink() => Node::Link(fs::read_link(&path).unwrap()),
                kind if kind.is_dir() => Node::Folder { mode },
                _ => Node::File { mode, content: fs::read_to_string(&path).unwrap() },
            };
            folders.extend(found.is_dir().then(|| path.clone()));
            tree.insert(path.strip_prefix(root).unwrap().into(), node);
        }
    }
    tree
}

fn contents(tree: &Tree) -> BTreeSet<&str> {
    tree.values()
        .filter_map(|node| {
            if let Node::File { content, .. } = node { Some(content.as_str()) } else { None }
        })
        .collect()
}

/// The first files whose lines are still in a tree, edited or not.
fn origins(tree: &Tree) -> Vec<&str> {
    let lines = contents(tree).into_iter().flat_map(str::lines);
    lines.filter_map(|line| line.strip_prefix("start ").or(line.strip_prefix("edited "))).collect()
}

/// One case: the same operations in `direct`, in `wide` with all in scope, and in `narrow`.
fn check(m: &Machine, mode: Mode, operations: &[String]) {
    let script = format!("{}\ntrue", operations.join("\n"));
    m.write(m.tmp().join("operations"), &script);
    let ran = m.bash(&format!(
        "rm -rf work .shepherd/state/held; for copy in start direct wide narrow; do (mkdir -p work/$copy; cd work/$copy; {START}); done
        cd work/direct; bash $TMPDIR/operations
        cd ../wide; shepherd exec --mode {mode} --scope '**' -- bash $TMPDIR/operations
        cd ../narrow; shepherd exec --mode {mode} --scope work/narrow/in -- bash $TMPDIR/operations || {{ [ $? = 77 ] && echo overstepped; }}"
    ))
    .ok();
    let [start, direct, wide, narrow] =
        ["start", "direct", "wide", "narrow"].map(|copy| read_tree(&m.path("work").join(copy)));
    assert_eq!(wide, direct);

    let outside = |tree: &Tree| {
        tree.iter()
            .filter(|(path, _)| !path.starts_with("in"))
            .map(|(path, node)| (path.clone(), node.clone()))
            .collect::<Tree>()
    };
    let has_overstepped = ran.stdout.contains("overstepped");
    if mode == Mode::Audited {
        // Git knows no folders, and so the audit does not.
        let files = |tree| {
            let mut files = outside(tree);
            files.retain(|_, node| !matches!(node, Node::Folder { .. }));
            files
        };
        assert_eq!(narrow, direct);
        return assert_eq!(has_overstepped, files(&narrow) != files(&start));
    }
    assert_eq!(outside(&narrow), outside(&start));
    if mode == Mode::Fenced {
        // A refused operation makes nothing, so only what was there at the start can be lost.
        let held =
            m.exists(".shepherd/state/held").then(|| read_tree(&m.path(".shepherd/state/held")));
        let kept = [origins(&narrow), held.as_ref().map(origins).unwrap_or_default()].concat();
        let lost: Vec<_> = origins(&direct).into_iter().filter(|it| !kept.contains(it)).collect();
        assert!(lost.is_empty(), "lost {lost:?}");
        // A link to another's file fails as across file systems, which is no refusal.
        let has_links = operations.iter().any(|operation| operation.starts_with("ln -T"));
        return assert!(has_overstepped || has_links || narrow == direct, "{narrow:?}");
    }
    if !m.exists(".shepherd/state/held") {
        return assert_eq!(narrow, direct);
    }
    let held = read_tree(&m.path(".shepherd/state/held"));
    let lost: Vec<_> = contents(&direct)
        .into_iter()
        .filter(|content| {
            !contents(&narrow).contains(content) && !contents(&held).contains(content)
        })
        .collect();
    assert!(lost.is_empty(), "lost {lost:?}");
    m.bash("shepherd held apply $(ls .shepherd/state/held)").ok();
    assert_eq!(
        read_tree(&m.path("work/narrow")),
        direct,
        "applying what was held completes the command"
    );
}

/// `PROPERTY_CASES` runs more.
fn run(who: Who, layout: Layout, modes: &[Mode], seed: u64) {
    let m = Machine::new(who, layout);
    let cases = std::env::var("PROPERTY_CASES").map_or(12, |cases| cases.parse().unwrap());
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(seed),
        failure_persistence: None,
        max_shrink_iters: 100,
        ..Config::default()
    };
    let result =
        TestRunner::new(config).run(&prop::collection::vec(operation(), 1..30), |operations| {
            modes.iter().for_each(|mode| check(&m, *mode, &operations));
            Ok(())
        });
    result.unwrap();
}

#[test]
fn as_root() {
    run(Who::Root, Layout::Plain, &Mode::ALL, 1);
}

#[test]
fn as_an_ordinary_user() {
    run(Who::User, Layout::Plain, &Mode::ALL, 2);
}

#[test]
fn with_a_mount_beneath_the_root() {
    run(Who::User, Layout::Mounted, &[Mode::Fenced, Mode::Staged], 3);
}
