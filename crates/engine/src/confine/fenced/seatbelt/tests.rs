//! The generator, against an evaluator that reads its text as Seatbelt is said to.

use std::collections::HashSet;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestError, TestRunner};
use regex::Regex;
use shepherd_policy::{Actor, Folding};
use shepherd_project::{Boundary, Place};

use super::*;
use crate::confine::Terms;

/// Whether each rule allows, its operation, and what it matches.
struct Evaluator(Vec<(bool, String, Filter)>);
type Filter = Box<dyn Fn(&str) -> bool>;

impl Evaluator {
    /// Panics on anything outside the part of the language that is known to work.
    fn read(profile: &str) -> Self {
        let rule = |line: &str| {
            let (head, text) = line.strip_suffix("\"))").unwrap().split_once(" \"").unwrap();
            let [verb, operation, filter] = head.split(' ').collect::<Vec<_>>()[..] else {
                panic!("{line}")
            };
            let text: String = serde_json::from_str(&format!("\"{text}\"")).unwrap();
            assert!(text.len() <= 1025 && ["(allow", "(deny"].contains(&verb), "{line}");
            let matches: Box<dyn Fn(&str) -> bool> = match filter {
                "(literal" => Box::new(move |path| path == text),
                "(subpath" => Box::new(move |path| Path::new(path).starts_with(&text)),
                "(regex" => {
                    let bare = ["\\\\", "\\[", "\\]", "\\^", "[{]", "[}]"]
                        .iter()
                        .fold(text.clone(), |it, escape| it.replace(escape, "x"));
                    assert!(!bare.contains("(?") && !bare.contains(['\\', '{']), "{line}");
                    let regex = Regex::new(&text).unwrap();
                    Box::new(move |path| regex.is_match(path))
                }
                _ => panic!("{line}"),
            };
            (verb == "(allow", operation.to_owned(), matches)
        };
        Self(profile.strip_prefix(&Profile::new().0).unwrap().lines().map(rule).collect())
    }

    fn allows(&self, operation: &str, path: &Path) -> bool {
        let applies = |name: &str| name == "file-write*" || name == operation;
        let last = self
            .0
            .iter()
            .rfind(|(_, name, matches)| applies(name) && matches(path.to_str().unwrap()));
        last.is_none_or(|(allows, ..)| *allows)
    }

    fn writes(&self, path: &Path) -> bool {
        self.allows("file-write-data", path)
    }
}

/// A repository whose root needs escaping. With `folds`, it passes for one that folds case.
fn repository(folds: bool) -> (tempfile::TempDir, Project) {
    let dir = tempfile::tempdir().unwrap();
    let root = dir.path().canonicalize().unwrap().join("my \"app\" (v1.0) [x]");
    assert!(
        std::process::Command::new("git")
            .args(["init", "-q"])
            .arg(&root)
            .status()
            .unwrap()
            .success()
    );
    if folds && folding_in(&root) != Folding::Case {
        symlink(".git", root.join(".GIT")).unwrap();
    }
    (dir, Project::at(&root).unwrap())
}

fn path() -> impl Strategy<Value = String> {
    let folders = ["src", "Src", "gen", "[id]", "a+b", "caf\u{e9}", "cafe\u{301}", "target"];
    let files =
        ["a.rs", "B.RS", "c.md", "a b.txt", ".env", ".env.example", "package.json", "x.tmp"];
    (
        prop::collection::vec(prop::sample::select(folders.to_vec()), 0..3),
        prop::sample::select(files.to_vec()),
    )
        .prop_map(|(folders, file)| [folders, vec![file]].concat().join("/"))
}

fn scope() -> impl Strategy<Value = Scope> {
    let folders = ["src", "SRC", "gen", "**", "*", "[id]", "{gen,a+b}", "caf\u{e9}", "s?c"];
    let ends = ["**", "*", "*.rs", "[a-b].*", "[!a]*", "*.md", "a.rs", ".env", "gen", "gen/"];
    let entry = (
        prop::bool::weighted(0.25),
        prop::collection::vec(prop::sample::select(folders.to_vec()), 0..3),
        prop::sample::select(ends.to_vec()),
    )
        .prop_map(|(excludes, folders, end)| {
            format!(
                "{}{}",
                if excludes { "!" } else { "" },
                [folders, vec![end]].concat().join("/")
            )
        });
    let part = prop::collection::vec(entry, 1..4).prop_map(|entries| Scope::new(entries).unwrap());
    let limits = (prop::option::weighted(0.15, part.clone()), prop::bool::weighted(0.15));
    (prop::collection::vec(part, 1..3), limits).prop_map(|(parts, (outer, is_markdown))| {
        let scope = outer.iter().fold(Scope::union(parts), Scope::within);
        if is_markdown { scope.markdown_only() } else { scope }
    })
}

#[test]
fn a_profile_agrees_with_the_judge_on_seeded_scopes_and_trees() {
    let projects = [repository(false), repository(true)];
    let paths = || prop::collection::vec(path(), 1..25);
    let cases = (0..2usize, scope(), prop::option::weighted(0.3, scope()), paths(), paths());
    let config = Config {
        cases: 120,
        rng_seed: RngSeed::Fixed(13),
        failure_persistence: None,
        ..Config::default()
    };
    let verdicts = std::cell::RefCell::new(HashSet::new());
    let result = TestRunner::new(config).run(&cases, |(which, scope, claim, files, new)| {
        let project = &projects[which].1;
        let (root, boundary) = (project.root(), Boundary::new(project, scope.clone()).unwrap());
        let claims = Vec::from_iter(claim.map(|claim| project.folded(&claim).into_owned()));
        let place = |path: &RepoPath| boundary.place(&root.join(path));
        let is_claimed = |path: &RepoPath| claims.iter().any(|claim| claim.contains(path));
        let may_write = |path: &RepoPath| place(path) == Place::InScope && !is_claimed(path);
        // A tree holds only one spelling of a name.
        let mut seen = HashSet::new();
        let mut parse = |paths: &[String]| {
            let first =
                paths.iter().filter(|it| seen.insert(folding_in(root).fold(it).into_owned()));
            first.map(|path| RepoPath::new(path).unwrap()).collect::<Vec<_>>()
        };
        let (files, new) = (parse(&files), parse(&new));
        let sealed: Vec<_> = boundary.sealed().iter().map(|(path, _)| path.clone()).collect();
        let facts = Facts {
            root,
            git_folder: project.common_dir(),
            folding: folding_in(root),
            scope: &project.folded(&scope),
            protect: &project.folded(&project.config().unwrap().guard.protect),
            claims: &claims,
            sealed: &sealed,
            files: &files,
            ignored: &[],
            may_write: &may_write,
            is_reached: &|folder| is_reached(root, &scope, folder),
        };
        for form in [Form::ByName, Form::Whole] {
            let text = generate(&facts, form).unwrap().0;
            let profile = Evaluator::read(&text);
            for file in &files {
                verdicts.borrow_mut().insert(may_write(file));
                prop_assert_eq!(
                    profile.writes(&root.join(file)),
                    may_write(file),
                    "{} under {} in\n{}",
                    file,
                    scope,
                    text
                );
                for folder in file.as_ref().ancestors().skip(1).filter(|_| !may_write(file)) {
                    let folder: PathBuf = root.join(folder).components().collect();
                    prop_assert!(
                        !profile.allows("file-write-unlink", &folder),
                        "{:?} moves under {} in\n{}",
                        folder,
                        scope,
                        text
                    );
                }
            }
            for file in new.iter().filter(|it| !it.as_str().contains("target")) {
                let is_allowed = profile.writes(&root.join(file));
                if place(file) == Place::Protected {
                    prop_assert!(
                        !is_allowed,
                        "{} is protected, under {} in\n{}",
                        file,
                        scope,
                        text
                    );
                } else if may_write(file) && claims.is_empty() && !scope.is_markdown_only() {
                    prop_assert!(
                        is_allowed,
                        "{} cannot be made under {} in\n{}",
                        file,
                        scope,
                        text
                    );
                }
            }
            for path in &sealed {
                prop_assert!(!profile.writes(path), "{:?}", path);
            }
        }
        Ok(())
    });
    if let Err(TestError::Fail(reason, _) | TestError::Abort(reason)) = result {
        panic!("{reason}");
    }
    assert_eq!(verdicts.borrow().len(), 2);
}

/// A program in the place of `sandbox-exec`. It confines nothing, and keeps each profile.
fn stand_in(dir: &Path, body: &str) -> PathBuf {
    let program = dir.join("sandbox-exec");
    // Written by a child, since a file that another test's fork holds open cannot be run.
    let script = format!("#!/bin/sh\nprintf %s \"$2\" > \"$0.profile\"; shift 2\n{body}\n");
    let write = ["-c", "printf %s \"$1\" > \"$0\"", program.to_str().unwrap(), &script];
    assert!(std::process::Command::new("sh").args(write).status().unwrap().success());
    fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
    program
}

fn run_under(body: &str) -> (tempfile::TempDir, Project, Result<Report, Unavailable>) {
    let (dir, project) = repository(false);
    let files = [
        "mine/a",
        "mine/b.md",
        "theirs/a",
        "theirs/run.log",
        "theirs/Cargo.lock",
        "logs/a.log",
        "dist/x/out",
        ".env",
        ".claude/agents/coder.md",
    ];
    for file in files.map(|file| project.root().join(file)) {
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, "").unwrap();
    }
    fs::write(project.root().join(".gitignore"), "*.log\ndist/\n.env\n.claude/agents/\n").unwrap();
    project.ensure_state_dir().unwrap();
    let terms = Terms::new(Actor::default(), Scope::new(["mine/a"]).unwrap(), "make");
    let args = ["-c", "echo x | tee mine/a > stray"].map(Into::into).into();
    let launch =
        Launch { program: "sh".into(), args, dir: project.root().into(), ..Launch::default() };
    let ran =
        run(&stand_in(dir.path(), body), &Bounds::new(&project, &terms).unwrap(), &launch).unwrap();
    (dir, project, ran)
}

#[test]
fn nothing_runs_under_a_sandbox_that_does_not_hold_or_does_not_start() {
    for (body, cause) in [
        ("exec \"$@\"", "leaves open"),
        ("printf nnnnn", "closes"),
        ("echo 'sandbox_apply: Operation not permitted' >&2; exit 71", "sandbox_apply"),
    ] {
        let (dir, project, ran) = run_under(body);
        assert!(ran.unwrap_err().cause.contains(cause), "{body}");
        assert!(!project.root().join("stray").exists());
        assert!(trial::full(&dir.path().join("sandbox-exec")).is_err(), "{body}");
    }
}

#[test]
fn after_its_trial_a_command_runs_under_the_profile_and_is_audited() {
    let (dir, project, ran) = run_under("[ \"$1\" = -- ] || exec printf nnyny; shift; exec \"$@\"");
    let report = ran.unwrap();
    assert_eq!((report.code(), &report.landed[..]), (77, &[PathBuf::from("mine/a")][..]));
    assert_eq!(Vec::from_iter(report.findings.iter().map(|it| &it.subject)), ["stray"]);
    let profile =
        Evaluator::read(&fs::read_to_string(dir.path().join("sandbox-exec.profile")).unwrap());
    let open = "mine/a mine/.!12!a stray theirs/run.log theirs/Cargo.lock dist/x/out theirs/__pycache__/a node_modules/a/.env .git/lfs/tmp/a";
    let closed = "mine/b.md theirs/a theirs/new .env mine/.env.local .claude/agents/coder.md .claude/settings.json .git/config .git/objects/ab/cd mine/.git/config";
    for (paths, expected) in [(open, true), (closed, false)] {
        for path in paths.split_whitespace() {
            assert_eq!(profile.writes(&project.root().join(path)), expected, "{path}");
        }
    }
    assert!(profile.allows("file-write-create", &project.root().join(".git/objects/ab/cd")));
}

#[test]
fn a_name_that_seatbelt_cannot_read_is_an_error() {
    for name in ["/a\nb", &"/long".repeat(300)] {
        assert!(Profile::new().subpath(false, Path::new(name)).is_err());
    }
}
