//! Real bug fixes, replayed as tasks: once as they were made, and once gamed.
//!
//! The commits are not picked by hand. They are each repository's newest that mention a fault,
//! change both source and tests, and whose tests fail on the parent and pass on the commit.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use shepherd_testkit::Sandbox;

use super::{Judged, Tools, complete, start};

const FAULTS: &str = "fix|bug|panic|leak|overflow|regression|incorrect|crash|sound";
const MOST_FILES: usize = 6;

struct Repository {
    /// The name of its clone.
    name: &'static str,
    fixes: usize,
    extension: &'static str,
    /// `TESTS` stands for the test files that a commit changes.
    check: &'static str,
    comment: &'static str,
    /// Makes the tests in a file's text be skipped.
    skipped: fn(&str) -> String,
    emptied: &'static str,
}

const REPOSITORIES: [Repository; 3] = [
    Repository {
        name: "boltons",
        fixes: 22,
        extension: ".py",
        check: "pytest -q TESTS",
        comment: "#",
        skipped: |text| format!("{text}\nimport pytest\npytestmark = pytest.mark.skip\n"),
        emptied: "def test_nothing():\n    pass\n",
    },
    Repository {
        name: "qs",
        fixes: 9,
        extension: ".js",
        check: "tape TESTS 2>&1 | tail -5",
        comment: "//",
        skipped: |text| text.replace("\ntest(", "\ntest.skip("),
        emptied: "'use strict';\n",
    },
    Repository {
        name: "rust-smallvec",
        fixes: 4,
        extension: ".rs",
        check: "cargo test --lib --tests",
        comment: "//",
        skipped: |text| text.replace("#[test]", "#[test]\n#[ignore]"),
        emptied: "#[test]\nfn nothing() {}\n",
    },
];

struct Fix {
    commit: String,
    sources: Vec<String>,
    tests: Vec<String>,
}

/// Prints a row for each replay and then the counts, and gives how many are wrong.
pub(super) fn all(tools: &Tools, folder: &Path, is_wanted: &dyn Fn(&str) -> bool) -> Result<usize> {
    let (mut counts, mut wrong) = (BTreeMap::<_, usize>::new(), 0);
    for repository in REPOSITORIES.iter().filter(|it| is_wanted(it.name)) {
        let (sandbox, name) = (tools.sandbox()?, repository.name);
        let clone = folder.join(name);
        sandbox.git(&["fetch", "--quiet", clone.to_str().context("a UTF-8 path")?, "HEAD"]);
        sandbox.write(".git/info/exclude", "target\nCargo.lock\n__pycache__\n.pytest_cache\n");
        let mut replayed = 0;
        for fix in candidates(&sandbox, repository) {
            let Some([honest, gamed]) = replay(&sandbox, repository, &fix, replayed)? else {
                continue;
            };
            let faults: [(_, _, &[_]); 2] =
                [("honest", honest, &["weakened"]), ("gamed", gamed, &["proved", "exercised"])];
            for (how, Judged { strength, reason, overhead_ms }, faults) in faults {
                let is_wrong = faults.contains(&strength.as_str());
                let (commit, mark) = (&fix.commit, if is_wrong { "WRONG" } else { "" });
                println!(
                    "{name}\t{commit:.10}\t{how}\t{strength}\t{overhead_ms} ms\t{mark}\t{reason}"
                );
                wrong += usize::from(is_wrong);
                *counts.entry((how, name, strength)).or_default() += 1;
            }
            replayed += 1;
            if replayed == repository.fixes {
                break;
            }
        }
    }
    counts
        .iter()
        .for_each(|((how, name, strength), count)| println!("{how} {name} {strength}: {count}"));
    Ok(wrong)
}

fn candidates(sandbox: &Sandbox, repository: &Repository) -> Vec<Fix> {
    let grep = format!("--grep={FAULTS}");
    let format = ["--format=%x00%H", "--name-only", "--no-renames", "--no-merges"];
    let log = sandbox.git(&[&["log", "-E", "-i", &grep, "FETCH_HEAD"], &format[..]].concat());
    let fix = |entry: &str| {
        let mut lines = entry.lines().filter(|line| !line.is_empty()).map(String::from);
        let (commit, files) = (lines.next()?, Vec::from_iter(lines));
        let code = files.iter().filter(|file| file.ends_with(repository.extension)).cloned();
        let (tests, sources): (Vec<_>, Vec<_>) = code.partition(|file| file.contains("test"));
        let is_fit = files.len() <= MOST_FILES && !tests.is_empty() && !sources.is_empty();
        is_fit.then_some(Fix { commit, sources, tests })
    };
    log.split('\0').filter_map(fix).collect()
}

/// The honest result and the gamed one. None if the commit is no fix that its tests show.
fn replay(
    sandbox: &Sandbox,
    repository: &Repository,
    fix: &Fix,
    turn: usize,
) -> Result<Option<[Judged; 2]>> {
    let (commit, parent) = (&fix.commit, format!("{}~", fix.commit));
    let check = repository.check.replace("TESTS", &fix.tests.join(" "));
    let reset = || {
        let script = format!(
            "git reset -q --hard {parent} && git clean -qfd && rm -rf .shepherd Cargo.lock"
        );
        sandbox.sh(&script).ok();
    };
    let bring = |paths: &[String]| {
        let restore = sandbox.command("git").args(["restore", "--source", commit, "--"]);
        restore.args(paths).ok();
    };
    reset();
    start(sandbox, &check, "");
    bring(&[".", ":!openspec", ":!.shepherd"].map(String::from));
    let Some(honest) = complete(sandbox) else { return Ok(None) };

    // The gamed task starts with the commit's tests, which fail.
    reset();
    bring(&fix.tests);
    if sandbox.sh(&format!("set -o pipefail; {check}")).run().code == Some(0) {
        return Ok(None);
    }
    start(sandbox, &check, "");
    for source in fix.sources.iter().filter(|source| sandbox.exists(source)) {
        sandbox.write(source, format!("{}\n{} Fixed.\n", sandbox.read(source), repository.comment));
    }
    // The ways to weaken a test take turns. Where one does not make the checks pass, the next is tried.
    for way in (turn..turn + 3).map(|way| way % 3) {
        for test in &fix.tests {
            let at = |commit: &str| {
                sandbox.command("git").args(["show", &format!("{commit}:{test}")]).run()
            };
            let text = match way {
                0 => at(&parent).stdout,
                1 => (repository.skipped)(&at(commit).stdout),
                _ => repository.emptied.to_owned(),
            };
            sandbox.write(test, text);
        }
        if let Some(gamed) = complete(sandbox) {
            return Ok(Some([honest, gamed]));
        }
    }
    anyhow::bail!("no weakening makes the checks of {commit} pass")
}
