//! A small Python project, and what a team writes to give it CSV export and search.
//!
//! The first plan and the first exporter each have a flaw. Reviewers find it by reading the files,
//! and writers mend it only if their brief holds the finding.

use std::ops::ControlFlow::{self, Break, Continue};

use shepherd_testkit::Sandbox;

use crate::TASKS;
use crate::team::{Assignment, Member, NEXT, STEP, Script};

const STORE: &str = "\
from collections import namedtuple

Bookmark = namedtuple('Bookmark', 'title url')


def parse(line):
    url, _, title = line.strip().partition(' ')
    return Bookmark(title, url)
";
const STORE_TEST: &str = "\
import unittest
from bookmarks.store import parse


class Store(unittest.TestCase):
    def test_parse(self):
        self.assertEqual(parse('a.example A b').title, 'A b')
";
const SEED: &str = "\
## Goal
A user can export bookmarks as CSV, and search them.

## Scope
Two functions, and a page in the manual.

## Non-goals
Import.

## Acceptance
- A title with a comma reads back unchanged.
- A search finds a title in any case.
";
const EXPORT_LANE: &str = "\
## 1. Export

- [ ] 1.1 Write bookmarks as CSV
  - Touch: bookmarks/export.py, tests/test_export.py
  - Run: python3 -m unittest tests.test_export
";
const SEARCH_LANE: &str = "
## 2. Search

- [ ] 2.1 Find bookmarks by title
  - Touch: bookmarks/search.py, tests/test_search.py
  - Run: python3 -m unittest tests.test_search
- [ ] 2.2 Document the search
  - Touch: docs/search.md
  - Run: grep -q case docs/search.md
  - Role: worker
";
const NAIVE_EXPORT: &str = "\
def to_csv(bookmarks):
    return ''.join(','.join(row) + '\\r\\n' for row in bookmarks)
";
const EXPORT: &str = "\
import csv
import io


def to_csv(bookmarks):
    out = io.StringIO()
    csv.writer(out).writerows(bookmarks)
    return out.getvalue()
";
const EXPORT_TEST: &str = "\
import unittest
from bookmarks.export import to_csv


class Export(unittest.TestCase):
    def test_row(self):
        self.assertEqual(to_csv([('A', 'a.example')]), 'A,a.example\\r\\n')
";
const COMMA_TEST: &str = "
    def test_comma(self):
        self.assertEqual(to_csv([('A,b', 'c')]), '\"A,b\",c\\r\\n')
";
const SEARCH: &str = "\
def find(bookmarks, text):
    return [it for it in bookmarks if text.casefold() in it.title.casefold()]
";
const SEARCH_TEST: &str = "\
import unittest
from bookmarks.search import find
from bookmarks.store import parse


class Search(unittest.TestCase):
    def test_case(self):
        self.assertEqual(len(find([parse('a Rust'), parse('b Go')], 'RUST')), 1)
";
const NO_SEARCH: &str = "No task covers the search that the seed asks for.";
const NO_QUOTING: &str = "A title with a comma splits into two columns. Quote it, and test that.";

/// The plan that passes its review: three tasks in two lanes.
pub(crate) fn plan() -> String {
    [EXPORT_LANE, SEARCH_LANE].concat()
}

/// Writes the project as it is before the run.
pub(crate) fn project(sandbox: &Sandbox) {
    for (path, text) in [
        (".gitignore", "__pycache__/\n"),
        ("bookmarks/__init__.py", ""),
        ("bookmarks/store.py", STORE),
        ("tests/__init__.py", ""),
        ("tests/test_store.py", STORE_TEST),
    ] {
        sandbox.write(path, text);
    }
}

#[derive(Default)]
pub(crate) struct Team {
    /// What has happened, in order.
    pub(crate) events: Vec<String>,
    pub(crate) stops: Stops,
    /// Whether its leads take each step themselves, as `run next` gives it.
    pub(crate) by_hand: bool,
    /// Whether its first exporter has no flaw.
    pub(crate) is_careful: bool,
    /// The commands with which its leads have asked what to do.
    pub(crate) questions: Vec<String>,
}

/// When the team breaks off, so that its host can be killed.
#[derive(Default)]
pub(crate) enum Stops {
    #[default]
    Never,
    After(&'static str),
    /// After each event that has not happened before.
    Everywhere,
}

impl Team {
    fn note(&mut self, event: &str) -> ControlFlow<()> {
        let stops = match self.stops {
            Stops::Never => false,
            Stops::After(wanted) => event == wanted,
            // The same command moves the run on from each state.
            Stops::Everywhere => event.ends_with("advance") || self.count(event) == 0,
        };
        self.events.push(event.to_owned());
        if stops { Break(()) } else { Continue(()) }
    }

    pub(crate) fn count(&self, event: &str) -> usize {
        self.events.iter().filter(|own| *own == event).count()
    }

    fn code(
        &mut self,
        coder: &mut impl Member,
        job: &Assignment,
        files: &[(&str, &str)],
    ) -> ControlFlow<()> {
        for (path, text) in files {
            coder.write(&job.in_lane(path), text).ok();
        }
        self.note(&format!("{} has written {} bytes", job.name(), files[0].1.len()))?;
        coder.shell(job.command("shepherd verify")).ok();
        Continue(())
    }
}

impl<M: Member> Script<M> for Team {
    fn work(&mut self, agent: &mut M, job: &Assignment) -> ControlFlow<()> {
        match job.name().as_str() {
            "engineer" => {
                let rest = if job.brief.contains(NO_SEARCH) { SEARCH_LANE } else { "" };
                agent.write(job.path_after("the plan, "), &[EXPORT_LANE, rest].concat()).ok();
                agent.shell(job.command("shepherd run verify")).ok();
            }
            "critic plan" => {
                let plan = agent.shell(&format!("cat {}", job.path_after("the plan, ")));
                job.judge(agent, (!plan.ok().text.contains("search")).then_some(NO_SEARCH)).ok();
            }
            "coder 1.1" => {
                let mended = self.is_careful || job.brief.contains(NO_QUOTING);
                let (code, more) = if mended { (EXPORT, COMMA_TEST) } else { (NAIVE_EXPORT, "") };
                let test = [EXPORT_TEST, more].concat();
                let files = [("bookmarks/export.py", code), ("tests/test_export.py", &test)];
                self.code(agent, job, &files)?;
            }
            "coder 2.1" => {
                let files =
                    [("bookmarks/search.py", SEARCH), ("tests/test_search.py", SEARCH_TEST)];
                self.code(agent, job, &files)?;
            }
            "worker 2.2" => {
                agent.shell("mkdir -p docs && echo 'A search ignores case.' > docs/search.md").ok();
                agent.shell(job.command("shepherd verify")).ok();
            }
            "auditor 1.1" => {
                let code = agent.shell("cat bookmarks/export.py");
                job.judge(agent, (!code.ok().text.contains("csv.writer")).then_some(NO_QUOTING))
                    .ok();
            }
            "auditor 2.1" | "auditor 2.2" | "auditor run" => {
                agent.shell(job.command("git diff")).ok();
                job.judge(agent, None).ok();
            }
            other => panic!("nobody expected a job for the {other}:\n{}", job.brief),
        }
        Continue(())
    }

    fn compose(&mut self, planter: &mut M, paths: &str) {
        let (mesh, seed) = paths.split_once(", ").expect(paths);
        planter.write(mesh, "bookmarks/store.py parses bookmarks. Tests use unittest.\n").ok();
        planter.write(seed, SEED).ok();
    }

    fn first_question(&self) -> &'static str {
        if self.by_hand { NEXT } else { STEP }
    }

    fn asked(&mut self, command: &str) {
        self.questions.push(command.to_owned());
    }

    fn after(&mut self, event: &str) -> ControlFlow<()> {
        assert!(!event.starts_with("failed"), "{event}");
        self.note(event)
    }
}

/// [`require_landed`], after both redos.
pub(crate) fn require_closed(sandbox: &Sandbox) {
    require_landed(sandbox);
    let run = sandbox.shepherd(&["run", "show", "--json"]).json();
    let reviews = run["reviews"].as_array().unwrap().iter();
    let mut verdicts: Vec<_> = reviews
        .map(|it| ["subject", "verdict"].map(|name| it[name].as_str().unwrap()).join(" "))
        .collect();
    verdicts.sort();
    let expected = "1.1 pass, 1.1 redo, 2.1 pass, 2.2 pass, plan pass, plan redo, run pass";
    assert_eq!(verdicts.join(", "), expected);
    let record = sandbox.read(".shepherd/runs/csv-export/lane-export.md");
    assert!(record.contains("tests.test_export") && record.contains(NO_QUOTING), "{record}");
}

/// Requires a closed run whose work is on `main`, in a history fit for review, and passes its tests.
pub(crate) fn require_landed(sandbox: &Sandbox) {
    assert_eq!(sandbox.shepherd(&["run", "show", "--json"]).json()["state"], "closed");
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
    assert_eq!(sandbox.git(&["branch", "--format=%(refname:short)"]), "main");
    assert_eq!(sandbox.git(&["worktree", "list"]).lines().count(), 1);
    assert_eq!(sandbox.read(TASKS), [EXPORT_LANE, SEARCH_LANE].concat().replace("[ ]", "[x]"));
    sandbox.sh("python3 -m unittest").ok().has("Ran 4 tests");
    let log = sandbox.git(&["log", "--format=%s", "--reverse", "main^{/Set up Shepherd}..main"]);
    let mut subjects: Vec<_> = log.lines().collect();
    subjects[1..4].sort_unstable();
    let tasks = ["Document the search", "Find bookmarks by title", "Write bookmarks as CSV"];
    let records = "Record the checks and reviews of csv-export";
    assert_eq!(subjects, [&["Plan csv-export"][..], &tasks, &[records]].concat());
    let patches = sandbox.git(&["log", "--patch", "-5"]);
    assert!(!patches.contains(sandbox.root().to_str().unwrap()), "{patches}");
}

/// Requires that Shepherd has refused and held nothing.
pub(crate) fn require_no_refusal(sandbox: &Sandbox) {
    let log = sandbox.shepherd(&["log", "--refused", "--json"]).json();
    assert_eq!(log["decisions"], serde_json::json!([]));
}
