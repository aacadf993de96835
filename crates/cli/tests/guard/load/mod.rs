//! Many agents at once, while their hooks, fenced commands and undos are killed at random.

mod killer;
mod mishaps;
mod seat;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Mutex;

use shepherd_project::ledger::{Action, Ledger, Outcome, State, Timestamp};

use self::killer::Killer;
use self::seat::Seat;
use crate::host::{CONFIG, Repo, TASKS};

const AGENTS: u8 = 32;
const SESSIONS: u8 = 4;
/// How many calls each agent sees answered, at the least. Killed ones come on top.
const CALLS: usize = 20_000 / AGENTS as usize;
/// The agents with numbers below this work on tasks.
const DELEGATES: u8 = 4;
/// The two lines that each file starts with.
const START: &str = "start\n";
const END: &str = "end\n";

#[test]
fn kills_cause_no_wrong_verdict_and_lose_nothing() {
    let repo = Repo::new();
    let shared: Vec<_> = (0..AGENTS / SESSIONS).map(|at| format!("shared/{at}.txt")).collect();
    for file in (0..AGENTS).map(|number| format!("f{number}/file.txt")).chain(shared.clone()) {
        repo.write(file, [START, END].concat());
    }
    // No other mode may stand in for the fence unnoticed.
    repo.write(CONFIG, "[shell]\nmode = \"fenced\"\n");
    let task = |number| format!("- [ ] 1.{number} Work\n  - Touch: f{number}/**\n  - Run: true\n");
    repo.write(TASKS, (0..DELEGATES).map(task).collect::<String>()).commit("Plan");

    let shared: Vec<_> = shared.into_iter().map(Mutex::new).collect();
    let mut seats: Vec<_> = (0..AGENTS).map(|number| Seat::new(&repo, number)).collect();
    std::thread::scope(|scope| {
        for (neighbours, file) in seats.chunks_mut(SESSIONS.into()).zip(&shared) {
            for seat in neighbours {
                scope.spawn(move || seat.work(file));
            }
        }
    });

    let count = |kind: &str, killers: Vec<&Killer>, least_finished| {
        let finished: usize = killers.iter().map(|it| it.finished).sum();
        let killed: usize = killers.iter().map(|it| it.killed).sum();
        println!("{kind}: {finished} finished, {killed} killed");
        assert!(finished >= least_finished && killed >= least_finished / 200 + 5, "{kind}");
    };
    count("hooks", seats.iter().map(|seat| &seat.hooks).collect(), 20_000);
    count("fenced commands", seats.iter().map(|seat| &seat.commands).collect(), 64);
    count("undos", seats.iter().map(|seat| &seat.undos).collect(), 64);

    let ledger = Ledger::open(&repo.path(".shepherd/state")).unwrap();
    the_ledger_has_every_answer(&repo, &ledger, &seats);
    every_line_is_its_authors(&repo, &ledger, &seats);
    everything_can_be_undone_and_brought_back(&repo);
}

fn the_ledger_has_every_answer(repo: &Repo, ledger: &Ledger, seats: &[Seat]) {
    assert_eq!(ledger.damage().unwrap(), None);
    let dispatches = ledger.all_dispatches().unwrap();
    assert!(dispatches.iter().all(|dispatch| dispatch.state == State::Stopped));
    for (child, call) in seats.iter().flat_map(|seat| &seat.children) {
        let tied: Vec<_> =
            dispatches.iter().filter(|found| found.agent.as_ref() == Some(child)).collect();
        assert!(matches!(tied[..], [only] if only.call == *call), "{child}: {tied:?}");
    }
    let log = ledger.decisions_since(Timestamp::default()).unwrap();
    assert_eq!(log.iter().find(|entry| entry.outcome == Outcome::Fault), None);
    let edits = log.iter().filter(|entry| entry.action == Action::Edit);
    let logged: HashSet<_> = edits.map(|entry| &entry.subject).collect();
    let mut writes = seats.iter().flat_map(|seat| &seat.writes);
    assert_eq!(writes.find(|path| !logged.contains(path)), None);
    for (number, seat) in seats.iter().enumerate().take(DELEGATES.into()) {
        let task = format!("csv#1.{number}").parse().unwrap();
        let attempt = ledger.latest_attempt(&repo.repo(), &task).unwrap().unwrap();
        let runs = ledger.check_runs(&attempt).unwrap();
        assert_eq!(runs.iter().filter(|run| run.passed()).count(), seat.verified, "{task}");
    }
}

/// The changed files hold the lines that the seats expect and no others, each under its author's name.
fn every_line_is_its_authors(repo: &Repo, ledger: &Ledger, seats: &[Seat]) {
    let dispatches = ledger.all_dispatches().unwrap();
    let mut expected = BTreeMap::<&str, BTreeSet<_>>::new();
    for (file, line) in seats.iter().flat_map(|seat| &seat.lines) {
        let author = dispatches.iter().find(|it| it.agent.as_deref() == line.split(' ').next());
        expected.entry(file).or_default().insert((line.clone(), author.unwrap().id.to_string()));
    }
    let changed = repo.git(&["ls-files", "--modified", "--others", "--exclude-standard"]);
    assert_eq!(BTreeSet::from_iter(changed.lines()), expected.keys().copied().collect());
    for (file, expected) in expected {
        let blame = repo.cmd(&format!("blame {file} --json")).json();
        let line = |it: &serde_json::Value| {
            ["text", "agent"].map(|key| it[key].as_str().unwrap_or("-").to_owned()).into()
        };
        let found: BTreeSet<_> = blame["lines"].as_array().unwrap().iter().map(line).collect();
        assert_eq!(found, expected, "{file}");
    }
}

fn everything_can_be_undone_and_brought_back(repo: &Repo) {
    let content = || repo.sh("grep -r '' f* shared | sort").ok().stdout;
    let before = content();
    let undo = |who: &str| repo.shepherd(&["undo", who, "--json"]).json()["id"].take();
    let undos: Vec<_> = (1..=SESSIONS).map(|session| undo(&format!("s{session}"))).collect();
    assert_eq!(repo.git(&["status", "--short"]), "");
    undos.iter().for_each(|id| drop(undo(id.as_str().unwrap())));
    assert_eq!(content(), before);
}
