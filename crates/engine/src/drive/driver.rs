//! The loop: take the chores, start the agents that are needed, and wait for one to end.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use itertools::Itertools;
use shepherd_policy::{Refusable, Role};
use shepherd_project::ledger::{Ending, RunState, Subject, Timestamp};
use shepherd_project::{DriveConfig, Project, TICKET_VARIABLE};
use shepherd_sandbox::SignalGuard;
use shepherd_sandbox::tether::{Order, Tether};

use super::agent::{DrivenAgent, Working};
use super::files::{Files, Streams};
use super::needs::{Assignment, Needs};
use super::rounds::Rounds;
use super::tries::{Tries, When};
use super::{Board, Cast, Event, Goal, TETHER_FLAG, Watcher};

/// How often the agents' output is read while none of them ends.
const TICK: Duration = Duration::from_millis(200);

/// Why the driver has stopped.
#[derive(Debug, PartialEq, Eq)]
pub enum Stop {
    /// The run is closed.
    Closed,
    /// Nothing more can be done until the user has settled these.
    Asks(Vec<String>),
    /// This signal came.
    Interrupted(i32),
}

/// What came of `run drive`. None of its processes is left.
#[derive(Debug)]
pub struct Outcome {
    /// Why it stopped.
    pub stop: Stop,
    /// The agents that it started, in the order in which they ended.
    pub agents: Vec<DrivenAgent>,
}

/// What stays the same for as long as the driver runs.
pub(super) struct Setting<'a> {
    pub(super) goal: &'a Goal,
    pub(super) cast: &'a Cast,
    pub(super) files: Files,
    config: &'a DriveConfig,
    places: usize,
    pub(super) program: PathBuf,
    began: Timestamp,
}

impl Setting<'_> {
    pub(super) fn tether(&self) -> Result<Tether> {
        let mut command = Command::new(&self.program);
        command.arg(TETHER_FLAG).current_dir("/");
        Tether::start(command).with_context(|| format!("cannot start {}", self.program.display()))
    }

    /// An order without the ticket variable. If an agent started the driver, the driver's processes
    /// would otherwise be taken for that agent.
    pub(super) fn order(&self, program: PathBuf, dir: &Path, streams: &Streams) -> Order {
        let folder = Some(dir.to_string_lossy().into_owned());
        Order {
            program,
            dir: dir.to_owned(),
            env: vec![(TICKET_VARIABLE.to_owned(), None), ("PWD".to_owned(), folder)],
            errors: streams.errors.clone(),
            lock: self.files.tethers(&self.goal.name),
            ..Order::default()
        }
    }
}

struct Driver<'a> {
    project: &'a Project,
    setting: Setting<'a>,
    watcher: &'a mut dyn Watcher,
    working: Vec<Working>,
    ended: Vec<DrivenAgent>,
    tries: Tries,
    rounds: Rounds,
    /// When the next round is due, if one is.
    due: Option<Instant>,
}

/// Opens the run of `goal`, or takes it over, and leads it as far as it will go.
pub fn drive(
    project: &Project,
    goal: &Goal,
    cast: &Cast,
    watcher: &mut dyn Watcher,
) -> Refusable<Outcome> {
    let (files, config) = (Files::of(project), project.config()?);
    let _lock = files.lock(&goal.name)?;
    goal.open(project)?;
    files.prune(project)?;
    let setting = Setting {
        goal,
        cast,
        files,
        config: &config.drive,
        places: config.spawn.max_parallel.max(1),
        program: std::env::current_exe()?,
        began: Timestamp::now(),
    };
    let (working, ended, tries, due) = (Vec::new(), Vec::new(), Tries::default(), Instant::now());
    let mut driver = Driver {
        project,
        setting,
        watcher,
        working,
        ended,
        tries,
        rounds: Rounds::default(),
        due: Some(due),
    };
    let signals = SignalGuard::raise();
    let stop = driver.lead(&signals);
    let ended_all = driver.end_all();
    let stop = stop?;
    ended_all?;
    Ok(Outcome { stop, agents: driver.ended })
}

impl Driver<'_> {
    fn lead(&mut self, signals: &SignalGuard) -> Refusable<Stop> {
        loop {
            if let Some(signal) = signals.received() {
                return Ok(Stop::Interrupted(signal));
            }
            self.watch_agents()?;
            if let Some(agent) = self.ended.iter().find(|it| it.ending == Some(Ending::Unguarded)) {
                return Ok(Stop::Asks(vec![unguarded(agent)]));
            }
            if let Some((needs, unsettled)) = self.rounds.watch(&self.setting, self.watcher)?
                && let Some(stop) = self.meet(needs, &unsettled)?
            {
                return Ok(stop);
            }
            if self.rounds.busy().is_none() && self.due.is_some_and(|due| due <= Instant::now()) {
                let unsettled = self.working.iter().map(|it| it.agent.subject.clone()).collect();
                self.rounds.begin(self.project, &self.setting, unsettled)?;
                self.due = None;
            }
            self.show_and_wait();
        }
    }

    fn show_and_wait(&mut self) {
        let pause = self.due.and_then(|due| due.checked_duration_since(Instant::now()));
        self.watcher.show(&Board {
            working: self.working.iter().map(|it| &it.agent).collect(),
            ended: &self.ended,
            check: self.rounds.check(),
            pause,
        });
        let tethers = self.working.iter().map(|it| &it.tether);
        Tether::await_any(tethers.chain(self.rounds.busy()), TICK);
    }

    fn watch_agents(&mut self) -> Result<()> {
        for working in &mut self.working {
            working.watch(self.project, self.setting.config.time_limit)?;
        }
        for Working { agent, key, .. } in
            self.working.extract_if(.., |it| it.agent.ending.is_some())
        {
            let pause = self.tries.count(key, &agent, self.setting.config.pause);
            let is_retried = !matches!(agent.ending, Some(Ending::Interrupted | Ending::Unguarded));
            self.watcher.tell(&Event::Ended(&agent, pause.filter(|_| is_retried)));
            self.ended.push(agent);
            self.due = Some(Instant::now());
        }
        Ok(())
    }

    /// Starts the agents that can start. It gives a reason to stop only if the run has ended, or no
    /// agent is at work and no retry is due.
    fn meet(&mut self, needs: Needs, unsettled: &[Subject]) -> Refusable<Option<Stop>> {
        let Needs { state, agents, mut questions, waits } = needs;
        match state {
            RunState::Closed => return Ok(Some(Stop::Closed)),
            RunState::Abandoned => {
                return Ok(Some(Stop::Asks(vec!["The run was abandoned.".into()])));
            }
            _ => {}
        }
        for assignment in agents.iter().filter(|it| !unsettled.contains(&it.subject)) {
            match self.when(assignment) {
                When::Never(question) => questions.push(question),
                When::At(at) => self.due = Some(self.due.map_or(at, |due| due.min(at))),
                When::Now if self.working.len() >= self.setting.places => {}
                When::Now => match Working::start(self.project, &self.setting, assignment) {
                    Ok(working) => {
                        self.watcher.tell(&Event::Started(&working.agent, &assignment.why));
                        self.working.push(working);
                    }
                    Err(failure) => questions.push(failure.refusal()?.to_string()),
                },
            }
        }
        let questions = if questions.is_empty() { waits } else { questions };
        let is_idle = self.working.is_empty() && self.due.is_none();
        Ok(is_idle.then(|| Stop::Asks(questions.into_iter().unique().collect())))
    }

    fn when(&self, assignment: &Assignment) -> When {
        let Setting { goal, cast, config, began, .. } = &self.setting;
        if assignment.role == Role::Planter && goal.wish.is_none() {
            let name = &goal.name;
            return When::Never(format!("`{name}` has no plan. Say what you want with --wish."));
        }
        // A revocation stops this driver, so that the user can decide. If they start it again, that
        // is taken as their consent to a fresh writer.
        if assignment.after_revocation.is_some_and(|at| at > *began) {
            let (what, subject) = (assignment.subject.in_words(), &assignment.subject);
            return When::Never(format!(
                "A review has rejected {what} a fourth time; `shepherd run show` has the findings. \
                 Change the plan, run `shepherd review waive {subject}`, or let a fresh writer try."
            ));
        }
        if self.working.len() + self.ended.len() >= config.max_dispatches {
            return When::Never(format!(
                "The run needs more agents than the {} that `[drive] max_dispatches` allows one \
                 command.",
                config.max_dispatches
            ));
        }
        self.tries.when(assignment, cast.host_of(assignment.role))
    }

    fn end_all(&mut self) -> Result<()> {
        self.working.iter_mut().for_each(|working| working.cut(Ending::Interrupted));
        (self.rounds, self.due) = (Rounds::default(), None);
        while !self.working.is_empty() {
            self.show_and_wait();
            self.watch_agents()?;
        }
        Ok(())
    }
}

fn unguarded(DrivenAgent { id, harness, transcript, .. }: &DrivenAgent) -> String {
    format!(
        "{} never called Shepherd's hooks, so nothing held agent #{id} to its job, and every agent \
         was ended. Look for an argument in `[drive.args]` or a setting that turns hooks off, and \
         run `shepherd doctor`. {} shows what the agent did.",
        shepherd_hosts::host(*harness).title,
        transcript.display()
    )
}
