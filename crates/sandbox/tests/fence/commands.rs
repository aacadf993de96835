//! What everyday commands do under each rule.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use shepherd_sandbox::Change;
use shepherd_sandbox::fence::{Changed, Swept};

use crate::tree::Tree;

/// Each row is a scope, a script and the account of it, on a fresh tree.
pub(crate) fn check(rows: &[(&str, &str, &str)]) {
    let wrong = rows.iter().filter_map(|(scope, script, expected)| {
        let (account, output) = Tree::new().run(scope, script);
        (account != *expected)
            .then(|| format!("[{scope}] {script}\n want {expected}\n got  {account}\n{output}"))
    });
    let wrong: Vec<_> = wrong.collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn editors_work_on_the_one_file_in_scope() {
    check(&[
        ("lib/m.txt", "sed -i s/m/M/ lib/m.txt", "0 lib/m.txt=M"),
        ("lib/m.txt", "perl -pi -e s/m/M/ lib/m.txt", "0 lib/m.txt=M"),
        ("lib/m.txt", "mv lib/m.txt{,~}; echo M > lib/m.txt; rm lib/m.txt~", "0 lib/m.txt=M"),
        ("lib/m.txt", "sed -i s/m/M/ lib/{a,m,z}.txt", "0 lib/m.txt=M"),
    ]);
}

#[test]
fn a_file_outside_the_scope_never_changes() {
    let refused = "1 refused:lib/a.txt";
    check(&[
        ("src", "echo x >> lib/a.txt", refused),
        ("src", ": > lib/a.txt", refused),
        ("src", "rm -f lib/a.txt", refused),
        ("src", "chmod +x lib/a.txt", refused),
        ("src", "touch -c lib/a.txt", refused),
        ("src", "chown 12345 lib/a.txt", refused),
        ("src", "ln -sf z.txt lib/a.txt", refused),
        ("src", "perl -e 'truncate q(lib/a.txt), 0 or exit 1'", refused),
        ("lib/m.txt", "mv lib/a.txt lib/m.txt", refused),
        ("lib/m.txt", "mv -f lib/m.txt lib/a.txt", refused),
        ("lib/m.txt", "sed -i s/a/A/ lib/a.txt; grep A lib/a.txt", refused),
        ("src", "mkdir claimed/new", "1 refused:claimed/new"),
        ("src", "echo x > src/.env; echo x > .env", "1 refused:.env refused:src/.env"),
        ("src", "echo x > .git/HEAD", "1 refused:.git/HEAD"),
    ]);
}

#[test]
fn a_call_that_changes_nothing_is_not_refused() {
    check(&[
        ("src", "mkdir -p lib/sub claimed .git; rm -f lib/none; flock lib/a.txt true", "0"),
        ("src", "chmod u+r lib/a.txt; touch -c lib", "0"),
        ("src", "rmdir lib 2>&1 | grep -q 'not empty'", "0"),
        ("src", "touch claimed/none/x 2>&1 | grep -q 'No such file'", "0"),
        ("src", "touch .git/index.lock 2>&1 | grep -q Read-only", "0"),
    ]);
}

#[test]
fn each_refused_path_gets_one_line_before_the_programs_own() {
    let script = "for i in 1 2; do (echo > lib/a.txt) 2> /dev/null; done; rm -f lib/z.txt";
    let output = Tree::new().expect("src", script, "1 refused:lib/a.txt refused:lib/z.txt");
    assert_eq!(
        output,
        "no: lib/a.txt\nno: lib/z.txt\nrm: cannot remove 'lib/z.txt': Permission denied\n"
    );
}

#[test]
fn new_files_outside_the_scope_last_until_the_command_ends() {
    check(&[
        ("src", "d=$(mktemp -dp .); echo 1 > $d/x; mv $d/{x,y}; grep -q 1 $d/y && rm -r $d", "0"),
        ("src", "rm -r target; mkdir tmp1; echo t > tmp1/TAG; mv tmp1 target; ls target/TAG", "0"),
        ("src", "mkdir -p n/e; echo 1 > n/x; chmod 555 n", "0 held:n=/ held:n/e=/ held:n/x=1"),
        ("src", "ln -s a.txt lib/l; mkfifo lib/p", "0 held:lib/l=@a.txt held:lib/p=?"),
        ("src", "mkdir ../o; echo 1 > ../o/x; mv ../o o", "0 held:o=/ held:o/x=1"),
        ("src", "mkdir d; touch d/a.txt; rm -r d; ln -s lib d", "0 held:d=@lib"),
        (
            "gen/deep/a.txt",
            "mkdir -p gen/deep && echo 1 > gen/deep/a.txt && echo 2 > gen/deep/a.md",
            "0 gen=/ gen/deep=/ gen/deep/a.txt=1 held:gen/deep/a.md=2",
        ),
    ]);
}

#[test]
fn half_a_move_loses_nothing() {
    check(&[
        ("lib/m.txt", "rm lib/m.txt", "0 -lib/m.txt"),
        (
            "lib/m.txt",
            "mv lib/{m,n}.txt; echo x >> lib/n.txt",
            "0 held:lib/n.txt=m,x back:lib/m.txt",
        ),
        ("lib/m.txt", "cp lib/{m,a}.txt; rm lib/m.txt", "0 refused:lib/a.txt back:lib/m.txt"),
        (
            "lib/m.txt",
            "rm -rf lib",
            "1 refused:lib/a.txt refused:lib/sub/s.txt refused:lib/z.txt back:lib/m.txt",
        ),
        ("lib/sub", "rm -r lib/sub; touch x", "0 held:x= back:lib/sub back:lib/sub/s.txt"),
    ]);
}

#[test]
fn a_folder_moves_only_if_all_in_it_may() {
    check(&[
        ("lib/sub/s.txt new", "mv lib/sub new", "0 -lib/sub -lib/sub/s.txt new=/ new/s.txt=s"),
        ("lib/sub/s.txt", "rm -r lib/sub", "0 -lib/sub -lib/sub/s.txt"),
        ("new", "mv lib/sub new", "1 refused:lib/sub/s.txt"),
        ("lib/sub", "mv lib/sub claimed/", "1 refused:claimed/sub/s.txt"),
        ("src", "mv lib/sub target/", "1 refused:lib/sub/s.txt"),
        ("src", "mkdir ../o; touch ../o/.env; mv ../o src/", "1 refused:src/o/.env"),
    ]);
}

#[test]
fn a_lock_file_outside_the_scope_goes_to_a_private_copy() {
    check(&[
        ("src", "echo C > Cargo.lock", "0"),
        ("src", "echo 1 >> Cargo.lock; echo 2 >> Cargo.lock", "0 held:Cargo.lock=C,1,2"),
        ("src", "echo 1 > draft; mv draft Cargo.lock", "0 held:Cargo.lock=1"),
        ("src", "rm -f Cargo.lock", "1 refused:Cargo.lock"),
        ("Cargo.lock", "echo 1 > Cargo.lock", "0 Cargo.lock=1"),
    ]);
}

#[test]
fn an_ignored_file_that_is_thrown_away_is_kept() {
    check(&[
        ("src", "rm -r ignored", "0 -ignored -ignored/data.db kept:ignored/data.db=d"),
        ("src", "echo 1 > ignored/data.db", "0 ignored/data.db=1 kept:ignored/data.db=d"),
        ("src", "echo 1 >> ignored/data.db", "0 ignored/data.db=d,1"),
        ("src", "echo 1 > ignored/new; echo 2 > ignored/new", "0 ignored/new=2"),
    ]);
}

#[test]
fn no_link_leads_to_a_refused_file() {
    check(&[
        (
            "src",
            "ln -s ../lib/a.txt src/l; echo x >> src/l",
            "1 src/l=@../lib/a.txt refused:lib/a.txt",
        ),
        ("src", "ln lib/z.txt src/h 2>&1 | grep -q cross-device", "0"),
        ("src", "ln src/a.rs src/h; echo x >> src/h", "0 src/a.rs=a,x src/h=a,x"),
    ]);
    let tree = Tree::new();
    for (file, link) in [("lib/a.txt", "target/theirs"), ("src/a.rs", "target/mine")] {
        fs::hard_link(tree.root.join(file), tree.root.join(link)).unwrap();
    }
    tree.expect("src", "echo x >> target/theirs", "1 refused:lib/a.txt");
    tree.expect("src", "chmod +x target/theirs", "1 refused:lib/a.txt");
    tree.expect("src", "echo x >> target/mine; rm target/theirs", "0 src/a.rs=a,x");
}

#[test]
fn each_change_is_listed_with_what_was_there_and_can_be_undone() {
    let tree = Tree::new();
    let script = "chmod +x src/a.rs; echo 1 >> src/a.rs; echo 2 > src/a.rs; echo n > src/n; \
                  : >> src/m.rs; echo t > target/t; sed -i s/x/y/ lib/m.txt; rm lib/z.txt; \
                  touch -r lib/a.txt ../time; echo b > lib/a.txt; touch -r ../time lib/a.txt";
    let (journal, _) = tree.start("src lib", &tree.launch(script));
    let sweep = || journal.read().unwrap().sweep(&journal, &mut |_, _| true).unwrap();
    let name = |path: &Path| path.strip_prefix(&tree.root).unwrap().display().to_string();
    let read = |path: &Path| fs::read_to_string(path).unwrap_or_default().trim().to_owned();
    let mut swept = sweep();
    let account = |it: &Changed| {
        let kept = it.kept.as_deref().map(read).unwrap_or_default();
        format!("{} {kept}>{} {}", name(&it.path), read(&it.path), it.is_only_touched)
    };
    assert_eq!(
        swept.changed.iter().map(account).collect::<Vec<_>>(),
        [
            "lib/a.txt a>b false",
            "lib/m.txt m>m true",
            "lib/z.txt z> false",
            "src/a.rs a>2 false",
            "src/n >n false"
        ]
    );

    fs::write(tree.root.join("lib/a.txt"), "another's").unwrap();
    swept.undo(&journal, &|it| !it.is_only_touched);
    let withheld = |swept: &Swept| -> Vec<_> {
        let version =
            |it: &Change| it.after.as_ref().map(|it| read(&it.source)).unwrap_or_default();
        let account =
            |it: &Change| format!("{} {}>{}", name(&it.path), read(&it.path), version(it));
        swept.withheld.iter().map(account).collect()
    };
    assert_eq!(withheld(&swept), ["lib/z.txt z>", "src/a.rs a>2", "src/n >n"]);
    assert_eq!(read(&tree.root.join("lib/a.txt")), "another's");
    assert_eq!(tree.root.join("src/a.rs").metadata().unwrap().mode() & 0o100, 0);
    assert_eq!(withheld(&sweep()), ["src/a.rs a>2", "src/n >n"], "a second sweep loses no version");
}
