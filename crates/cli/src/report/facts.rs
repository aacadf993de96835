//! What the page tells, read from the ledger and the state folder.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use serde::Serialize;
use shepherd_contract::Capsule;
use shepherd_contract::challenge::Challenge;
use shepherd_engine::confine::held::{self, Held, Purpose};
use shepherd_engine::drive::Transcript;
use shepherd_engine::record::{AgentWork, Roster, Work};
use shepherd_engine::runs::Overview;
use shepherd_policy::DispatchId;
use shepherd_project::Project;
use shepherd_project::ledger::{
    Attempt, CheckRun, Decision, Dispatch, Outcome, Part, State, Timestamp,
};

use crate::report::clock::SECOND;

/// A repository's agents, runs, tasks, refusals and held changes, as far back as its ledger goes.
pub(crate) struct Report {
    pub(crate) repository: String,
    pub(crate) made: Timestamp,
    pub(crate) runs: Vec<Overview>,
    pub(crate) agents: BTreeMap<DispatchId, Agent>,
    pub(crate) tasks: Vec<Evidence>,
    pub(crate) refusals: Vec<Decision>,
    pub(crate) changes: Vec<KeptChange>,
    /// The uncommitted changes in this work tree.
    pub(crate) work: Vec<AgentWork>,
    /// What could not be read.
    pub(crate) gaps: Vec<String>,
}

/// How much a report holds.
#[derive(Debug, Clone, Copy, Serialize)]
pub(crate) struct Totals {
    runs: usize,
    pub(super) agents: usize,
    pub(super) tasks: usize,
    pub(super) refusals: usize,
    /// Changes that were held back, or that an audit found outside a scope.
    pub(super) held: usize,
}

#[derive(Debug)]
pub(crate) struct Agent {
    pub(crate) dispatch: Dispatch,
    pub(crate) is_live: bool,
    /// The present moment for one that is live.
    pub(crate) until: Timestamp,
    /// Only a driven agent has one.
    pub(crate) transcript: Option<Transcript>,
}

#[derive(Debug)]
pub(crate) struct Evidence {
    pub(crate) attempt: Attempt,
    pub(crate) capsule: Option<Capsule>,
    pub(crate) runs: Vec<CheckRun>,
    pub(crate) challenge: Option<Challenge>,
}

/// A change that was held back, or that an audit found.
#[derive(Debug)]
pub(crate) struct KeptChange {
    pub(crate) entry: Decision,
    /// The id and command of the set in which it still waits.
    pub(crate) waiting: Option<(String, String)>,
}

impl Report {
    /// Reads it. A plan or a held change that cannot be read is noted on the page, and is no error.
    pub(crate) fn gather(project: &Project) -> Result<Self> {
        let (ledger, mut gaps) = (project.ledger()?, Vec::new());
        let last_seen = RefCell::new(HashMap::new());
        let wanted = |entry: &Decision| {
            if let Some(id) = entry.actor.dispatch {
                let mut last_seen = last_seen.borrow_mut();
                let at = last_seen.entry(id).or_insert(entry.at);
                *at = entry.at.max(*at);
            }
            use Outcome::{Asked, Fault, Found, Held, Observed, Refused};
            matches!(entry.outcome, Refused | Observed | Asked | Fault | Held | Found)
                && !crate::install::is_probe(entry)
        };
        let log = ledger.last_decisions(Timestamp::default(), usize::MAX, wanted)?;
        let (changes, refusals) =
            log.into_iter().partition(|it| matches!(it.outcome, Outcome::Held | Outcome::Found));

        let (made, live) = (Timestamp::now(), project.live_dispatches()?);
        let agent = |dispatch: Dispatch| {
            let is_live = live.iter().any(|live| live.id == dispatch.id);
            // Hosts do not report a crash, so a crashed agent is shown as ending at its last call.
            let seen = last_seen.borrow().get(&dispatch.id).copied().unwrap_or(dispatch.created);
            let until = if is_live { made } else { dispatch.ended.unwrap_or(seen) };
            let transcript = dispatch.driven.map(|_| Transcript::of(project, &dispatch));
            (dispatch.id, Agent { dispatch, is_live, until, transcript })
        };
        let evidence = |attempt: Attempt| {
            let capsule = ledger.attempt_part(&attempt, Part::Capsule)?;
            let challenge = shepherd_engine::tasks::recorded_challenge(project, &attempt)?;
            Ok(Evidence { capsule, challenge, runs: ledger.check_runs(&attempt)?, attempt })
        };
        let runs = or_note(shepherd_engine::runs::overviews(project), "The runs", &mut gaps);
        let sets = or_note(held::list(project), "The changes that are waiting", &mut gaps);
        let work =
            Roster::read(project).and_then(|it| Work::read(project, &it, None, &[])?.by_agent());
        let work = or_note(work, "The uncommitted changes", &mut gaps);
        let name = project.main_root().file_name().unwrap_or_default();
        Ok(Self {
            repository: name.to_string_lossy().into_owned(),
            made,
            runs,
            agents: ledger.all_dispatches()?.into_iter().map(agent).collect(),
            tasks: ledger.all_attempts()?.into_iter().map(evidence).collect::<Result<_>>()?,
            refusals,
            changes: kept_changes(changes, &sets),
            work,
            gaps,
        })
    }

    pub(crate) fn totals(&self) -> Totals {
        let names = self.tasks.iter().map(|task| task.attempt.task.to_string());
        Totals {
            runs: self.runs.len(),
            agents: self.agents.len(),
            tasks: names.collect::<std::collections::HashSet<_>>().len(),
            refusals: self.refusals.len(),
            held: self.changes.len(),
        }
    }

    /// The run that `agent` worked in, if the report has it.
    pub(crate) fn run_of(&self, agent: &Agent) -> Option<&str> {
        let name = agent.dispatch.grant.run.as_ref()?;
        self.runs.iter().map(|run| run.name.as_str()).find(|run| run == name)
    }

    /// The run that was going on around an entry of the log.
    pub(crate) fn run_around(&self, entry: &Decision) -> Option<&str> {
        if let Some(agent) = entry.actor.dispatch.and_then(|id| self.agents.get(&id)) {
            return self.run_of(agent);
        }
        let covers = |run: &&Overview| {
            (run.opened..=run.ended.unwrap_or(self.made)).contains(&entry.at)
                && entry.tree.starts_with(&run.tree)
        };
        self.runs.iter().find(covers).map(|run| run.name.as_str())
    }
}

impl Agent {
    pub(crate) fn standing(&self) -> &'static str {
        match (self.dispatch.state, &self.dispatch.agent) {
            (State::Pending, _) if self.is_live => "starting",
            _ if self.is_live => "at work",
            // A run releases all its agents as their lanes land, long after they have stopped.
            (State::Released, _) if self.dispatch.grant.run.is_none() => "released",
            (_, None) => "never started",
            (State::Stopped | State::Released, _) => "stopped",
            (State::Pending | State::Live, _) => "lost its host",
        }
    }
}

fn or_note<T>(read: Result<Vec<T>>, what: &str, gaps: &mut Vec<String>) -> Vec<T> {
    read.map_err(|error| gaps.push(format!("{what} could not be read: {error:#}")))
        .unwrap_or_default()
}

/// Merges the log's entries with the held sets, since either may have expired before the other.
fn kept_changes(log: Vec<Decision>, sets: &[Held]) -> Vec<KeptChange> {
    let (mut changes, mut times) = (Vec::new(), HashMap::<_, Vec<_>>::new());
    for set in sets.iter().filter(|set| set.purpose == Purpose::Held) {
        for item in set.shown() {
            let Some(refusal) = &item.refusal else { continue };
            let (action, path) =
                (shepherd_project::ledger::Action::Change, item.path().to_string_lossy());
            let entry = Decision::new(set.actor.clone(), &set.tree, action, &path, Outcome::Held);
            let entry = Decision { at: set.created, ..entry.refused_by(refusal) };
            times.entry((set.tree.clone(), entry.subject.clone())).or_default().push(set.created);
            changes
                .push(KeptChange { entry, waiting: Some((set.id.clone(), set.command.clone())) });
        }
    }
    // An entry that was logged within a minute of a set's making is about that set, and is not
    // listed twice.
    for entry in log {
        let times = times.entry((entry.tree.clone(), entry.subject.clone())).or_default();
        let is_its_set = |made: &Timestamp| (0..60 * SECOND).contains(&(entry.at.0 - made.0));
        match times.iter().position(is_its_set).filter(|_| entry.outcome == Outcome::Held) {
            Some(at) => drop(times.remove(at)),
            None => changes.push(KeptChange { entry, waiting: None }),
        }
    }
    changes.sort_by_key(|change| change.entry.at);
    changes
}
