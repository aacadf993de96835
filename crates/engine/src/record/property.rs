//! Three agents and a person work at random in one repository. Every line is unique, so a model that
//! only notes who added and removed which can check each agent's diff, undo and commit.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use shepherd_policy::{Actor, Failure, Harness, Rule, Session};
use shepherd_project::Project;
use shepherd_project::ledger::Timestamp;

use super::version::Version;
use super::*;

const PERSON: usize = 3;
const THERE: &str = "(there)";
const EXECUTABLE: &str = "(executable)";

type Tree = BTreeMap<PathBuf, Version>;
/// A line, a binary file's whole content, or one of the two attributes, in a file.
type Fact = (PathBuf, String);

#[derive(Debug, Clone, Copy)]
enum Move {
    Insert,
    Replace,
    Remove,
    Create,
    Rename,
    Delete,
    Chmod,
    CommitAll,
    CommitFile,
    CommitOwn,
    Undo,
    Trim,
}

struct World {
    _scratch: tempfile::TempDir,
    project: Project,
    head: BTreeSet<Fact>,
    added: BTreeMap<Fact, usize>,
    removed: BTreeMap<Fact, usize>,
    /// The files in which someone has built on another's uncommitted change.
    entangled: BTreeSet<PathBuf>,
    count: usize,
}

fn actor(who: usize) -> Actor {
    let session =
        (who != PERSON).then(|| Session { harness: Harness::ALL[0], id: format!("session {who}") });
    Actor { session, ..Actor::default() }
}

fn lines(version: &Version) -> Vec<String> {
    String::from_utf8_lossy(version.bytes()).lines().map(str::to_owned).collect()
}

fn facts(tree: &Tree) -> BTreeSet<Fact> {
    let of_file = |(path, version): (&PathBuf, &Version)| {
        let executable =
            matches!(version, Version::File { executable: true, .. }).then_some(EXECUTABLE);
        let all = lines(version)
            .into_iter()
            .chain(executable.into_iter().chain([THERE]).map(str::to_owned));
        all.map(|text| (path.clone(), text)).collect::<Vec<_>>()
    };
    tree.iter().flat_map(of_file).collect()
}

impl World {
    fn new() -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let root = scratch.path().canonicalize().unwrap();
        let numbered =
            |name, end| (0..6).map(|line| format!("{name} {line}{end}")).collect::<String>();
        fs::write(root.join("plain"), numbered("plain", "\n")).unwrap();
        fs::write(root.join("crlf é"), numbered("crlf", "\r\n")).unwrap();
        fs::write(root.join("open"), numbered("open", "\n").trim_end()).unwrap();
        fs::write(root.join("binary"), "\0first").unwrap();
        shepherd_project::Git::new(&root).bytes(["init", "-q", "--template="]).unwrap();
        let config = "[user]\nname = t\nemail = t@example.invalid\n[commit]\ngpgsign = false\n\
            [core]\nautocrlf = false\nhooksPath = /dev/null\n[maintenance]\nauto = false\n";
        archive::append(&root.join(".git/config"), config.as_bytes()).unwrap();
        let (added, removed, entangled, head) = Default::default();
        let project = Project::at(&root).unwrap();
        let mut world =
            Self { _scratch: scratch, project, head, added, removed, entangled, count: 0 };
        for who in 0..PERSON {
            world
                .project
                .ledger()
                .unwrap()
                .amend_session(&actor(who).session.unwrap(), |_| {})
                .unwrap();
        }
        world.commit_with_git(Path::new("."));
        world
    }

    fn tree(&self) -> Tree {
        let files = fs::read_dir(self.project.root()).unwrap().map(|entry| entry.unwrap().path());
        files
            .filter(|it| it.is_file())
            .map(|it| (it.file_name().unwrap().into(), Version::at(&it).unwrap()))
            .collect()
    }

    fn fresh(&mut self) -> String {
        self.count += 1;
        format!("new {}", self.count)
    }

    fn step(&mut self, (who, what, way, file, line): (usize, Move, usize, usize, usize)) {
        let (tree, fresh) = (self.tree(), self.fresh());
        let Some((path, version)) = tree.iter().nth(file % tree.len().max(1)) else { return };
        let Version::File { bytes, executable } = version.clone() else { unreachable!() };
        let with_bytes = |bytes| vec![(path.clone(), Version::File { bytes, executable })];
        let mode = (path.clone(), EXECUTABLE.to_owned());
        let writes = match what {
            Move::Insert | Move::Replace | Move::Remove if version.is_binary() => {
                with_bytes(format!("\0{fresh}").into())
            }
            Move::Insert | Move::Replace | Move::Remove => {
                let (mut all, end) =
                    (lines(version), if bytes.contains(&b'\r') { "\r\n" } else { "\n" });
                let at = line % (all.len() + 1);
                let taken = if matches!(what, Move::Insert) {
                    at
                } else {
                    all.len().min(at + 1 + line / 16)
                };
                all.splice(
                    at..taken,
                    (!matches!(what, Move::Remove) || all.len() < 3).then_some(fresh),
                );
                with_bytes((all.join(end) + if bytes.ends_with(b"\n") { end } else { "" }).into())
            }
            Move::Create => vec![(fresh.clone().into(), Version::text(format!("{fresh}\n")))],
            Move::Rename => vec![(fresh.into(), version.clone()), (path.clone(), Version::Absent)],
            Move::Delete => vec![(path.clone(), Version::Absent)],
            Move::Chmod if self.added.contains_key(&mode) || self.removed.contains_key(&mode) => {
                return;
            }
            Move::Chmod => vec![(path.clone(), Version::File { bytes, executable: !executable })],
            Move::CommitAll => return self.commit_with_git(Path::new(".")),
            Move::CommitFile => return self.commit_with_git(path),
            Move::CommitOwn => return self.check_commit(who % PERSON),
            Move::Undo => return self.check_undo(who % PERSON),
            Move::Trim => return trim(&self.project).unwrap(),
        };
        self.write(who, way, &writes);
        self.note(who, &facts(&tree));
    }

    /// Writes as an editing tool, as a command that runs in place, or as a small or a large one
    /// that a back end ran.
    fn write(&self, who: usize, way: usize, writes: &[(PathBuf, Version)]) {
        let (tree, actor, drafts) = (&self.project, actor(who), tempfile::tempdir().unwrap());
        let put = |file: PathBuf, version: &Version| match version {
            Version::File { bytes, executable } => {
                fs::write(&file, bytes).unwrap();
                fs::set_permissions(
                    &file,
                    fs::Permissions::from_mode(if *executable { 0o755 } else { 0o644 }),
                )
                .unwrap();
            }
            _ => drop(fs::remove_file(file)),
        };
        let id = actor.session.as_ref().map(|session| CallId::new(session, None, "call"));
        match (&id, way) {
            (None, _) => {}
            (Some(id), 0) => begin_command(tree, id, &actor).unwrap(),
            (Some(_), 1 | 2) => {
                let versions = writes.iter().map(|(path, version)| {
                    put(drafts.path().join(path), version);
                    let [before, after] =
                        [tree.root(), drafts.path()].map(|it| Some(it.join(path)));
                    Versions { path: path.clone(), before, after }
                });
                let (versions, since) = (Vec::from_iter(versions), Timestamp::now());
                let mut left = Vec::from_iter(&versions);
                if way == 2 {
                    let mut archive = archive::Archive::write(tree).unwrap();
                    left = bulk::record(&mut archive, tree, &actor, since, left).unwrap();
                }
                record(tree, &actor, since, left).unwrap();
            }
            (Some(id), _) => {
                let targets = writes.iter().map(|(path, _)| Target {
                    tree,
                    path,
                    replacements: Vec::new(),
                    text: None,
                    is_asked: false,
                });
                begin_edit(tree, id, &actor, targets.collect()).unwrap();
            }
        }
        writes.iter().for_each(|(path, version)| put(tree.root().join(path), version));
        id.map(|id| finish(tree, &id, None, None).unwrap());
    }

    fn note(&mut self, who: usize, before: &BTreeSet<Fact>) {
        let after = facts(&self.tree());
        for fact in before.symmetric_difference(&after) {
            let (path, there) = (&fact.0, (fact.0.clone(), THERE.to_owned()));
            let mut others =
                self.added.iter().chain(&self.removed).filter(|it| it.0.0 == *path && *it.1 != who);
            if others.any(|(other, _)| {
                other == fact || *other == there || *fact == there || fact.1.starts_with('\0')
            }) {
                self.entangled.insert(path.clone());
            }
            if after.contains(fact) {
                self.added.insert(fact.clone(), who);
            } else if self.added.get(fact) == Some(&who) {
                self.added.remove(fact);
            } else {
                self.removed.insert(fact.clone(), who);
            }
        }
    }

    fn commit_with_git(&mut self, path: &Path) {
        self.project.git().bytes([Path::new("add"), Path::new("-A"), path]).unwrap();
        self.project.git().bytes(["commit", "-q", "--allow-empty", "-m", "By git"]).unwrap();
        let is_within = |fact: &Fact| path == Path::new(".") || fact.0 == path;
        self.head.retain(|fact| !is_within(fact));
        self.head.extend(facts(&self.tree()).into_iter().filter(is_within));
        self.added.retain(|fact, _| !is_within(fact));
        // A removal of what was never committed can still be undone, if the file has not changed.
        let spent = self.removed.extract_if(.., |fact, _| is_within(fact));
        let untouched: BTreeSet<_> = spent.map(|(fact, _)| fact.0).collect();
        self.entangled
            .retain(|file| untouched.contains(file) || !is_within(&(file.clone(), String::new())));
    }

    fn by(list: &BTreeMap<Fact, usize>, who: usize) -> BTreeSet<Fact> {
        list.iter().filter(|(_, by)| **by == who).map(|(fact, _)| fact.clone()).collect()
    }

    /// Requires that `after` is `before` with `gained` and without `lost`, and keeps its order. In an
    /// entangled file, it is enough that nothing else goes.
    fn require_just(
        &self,
        [before, after]: [&BTreeSet<Fact>; 2],
        [gained, lost]: [&BTreeSet<Fact>; 2],
    ) {
        let is_plain = |fact: &&Fact| !self.entangled.contains(&fact.0);
        let expected: BTreeSet<_> =
            before.difference(lost).chain(gained).filter(is_plain).collect();
        assert_eq!(after.iter().filter(is_plain).collect::<BTreeSet<_>>(), expected);
        assert_eq!(before.difference(after).find(|fact| !lost.contains(fact)), None);
    }

    fn check_diff(&self, who: usize) {
        let (roster, agent) =
            (Roster::read(&self.project).unwrap(), Who::Session(actor(who).session.unwrap()));
        let changes =
            Work::read(&self.project, &roster, Some(&agent), &[]).unwrap().changes(&agent).unwrap();
        let plain: Vec<_> =
            changes.iter().filter(|it| !self.entangled.contains(&it.path)).collect();
        let own = [Self::by(&self.added, who), Self::by(&self.removed, who)];
        let files: BTreeSet<_> = own
            .iter()
            .flatten()
            .map(|it| &it.0)
            .filter(|it| !self.entangled.contains(*it))
            .collect();
        assert_eq!(plain.iter().map(|it| &it.path).collect::<BTreeSet<_>>(), files);
        for change in changes.iter().filter(|change| !change.binary) {
            let [plus, minus] = ['+', '-'].map(|sign| {
                let hunks = change.hunks();
                let lines = hunks.lines().filter_map(|line| line.strip_prefix(sign));
                lines.map(|line| (change.path.clone(), line.to_owned())).collect::<BTreeSet<_>>()
            });
            let is_line = |fact: &&Fact| fact.0 == change.path && !fact.1.starts_with('(');
            let [added, removed] = own
                .each_ref()
                .map(|it| it.iter().filter(is_line).cloned().collect::<BTreeSet<_>>());
            assert!((&plus - &minus).is_subset(&added), "{plus:?} {added:?}");
            if !self.entangled.contains(&change.path) {
                assert_eq!([&plus - &minus, &minus - &plus], [added, removed]);
            }
        }
        let patch: Vec<_> = plain.iter().flat_map(|it| it.patch(&self.project).unwrap()).collect();
        let file = self.project.git_dir().join("patch");
        fs::write(&file, &patch).unwrap();
        let applies = self.project.git().bytes([
            "apply",
            "--cached",
            "--check",
            "--allow-empty",
            file.to_str().unwrap(),
        ]);
        assert!(applies.is_ok(), "{applies:?}\n{}", String::from_utf8_lossy(&patch));
    }

    fn check_undo(&self, who: usize) {
        let (roster, before, person) =
            (Roster::read(&self.project).unwrap(), self.tree(), &actor(PERSON));
        let undo = |who| {
            undo(
                &self.project,
                &roster,
                &Undo { who: &who, paths: &[], force: false, caller: person, authorised: person },
            )
        };
        let Some(undone) = self.unless_entangled(undo(Who::Session(actor(who).session.unwrap())))
        else {
            return assert_eq!(self.tree(), before);
        };
        let after = self.tree();
        let changes = [&Self::by(&self.removed, who), &Self::by(&self.added, who)];
        self.require_just([&facts(&before), &facts(&after)], changes);
        for (path, old) in &before {
            let [old, new] = [old, after.get(path).unwrap_or(&Version::Absent)].map(lines);
            assert!(
                old.iter()
                    .filter(|it| new.contains(it))
                    .eq(new.iter().filter(|it| old.contains(it)))
            );
        }
        undone.id.map(|id| undo(roster.find(&id).unwrap()).unwrap());
        assert_eq!(self.tree(), before);
    }

    fn unless_entangled<T>(&self, result: Result<T, Failure>) -> Option<T> {
        let refused = result.map_err(|failure| failure.refusal().unwrap()).inspect_err(|refusal| {
            let is_named = |path: &PathBuf| refusal.reason().contains(path.to_str().unwrap());
            assert!(
                refusal.rule() == Rule::ChangesEntangled && self.entangled.iter().any(is_named),
                "{refusal}"
            );
        });
        refused.ok()
    }

    fn check_commit(&mut self, who: usize) {
        let (roster, before, person) =
            (Roster::read(&self.project).unwrap(), self.tree(), &actor(PERSON));
        let (agents, message) = (&[Who::Session(actor(who).session.unwrap())], &["Own".to_owned()]);
        let asked = Commit { agents, message, force: false, caller: person, authorised: person };
        let made = self.unless_entangled(commit(&self.project, &roster, &asked));
        assert_eq!(self.tree(), before);
        assert!(self.project.git().bytes(["diff", "--cached", "--quiet"]).is_ok());
        let (id, paths) =
            (self.project.head().unwrap(), self.project.git().paths(["ls-files", "-z"]).unwrap());
        let versions =
            committed::Committed::read(&self.project, paths.iter().map(|it| (&*id, &**it)))
                .unwrap();
        let head = facts(
            &paths
                .iter()
                .map(|it| (it.clone(), versions.get(Some(&id), it).unwrap().clone()))
                .collect(),
        );
        if made.is_none() {
            return assert_eq!(head, self.head);
        }
        let added = Self::by(&self.added, who);
        self.require_just([&self.head, &head], [&added, &Self::by(&self.removed, who)]);
        assert_eq!(head.difference(&self.head).find(|fact| !added.contains(fact)), None);
        self.added.retain(|fact, _| !head.contains(fact));
        self.removed.retain(|fact, _| head.contains(fact) || !self.head.contains(fact));
        self.head = head;
    }
}

fn steps() -> impl Strategy<Value = Vec<(usize, Move, usize, usize, usize)>> {
    use Move::*;
    let moves = [
        [Insert; 5],
        [Replace; 5],
        [Remove, Remove, Create, Rename, Delete],
        [Chmod, CommitAll, CommitFile, CommitOwn, Undo],
    ];
    let moves = proptest::sample::select([moves.as_flattened(), &[Trim, CommitOwn]].concat());
    proptest::collection::vec((0..=PERSON, moves, 0..5usize, 0..12usize, 0..24usize), 1..24)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: std::env::var("PROPTEST_CASES").map_or(40, |cases| cases.parse().unwrap()),
        rng_seed: RngSeed::Fixed(14),
        failure_persistence: None,
        max_shrink_iters: 100,
        ..Default::default()
    })]
    #[test]
    fn each_agents_diff_undo_and_commit_hold_its_changes_and_no_others(steps in steps()) {
        let mut world = World::new();
        steps.into_iter().for_each(|step| world.step(step));
        (0..PERSON).for_each(|who| world.check_diff(who));
        (0..PERSON).for_each(|who| world.check_undo(who));
        world.check_commit(0);
        world.check_diff(1);
    }
}
