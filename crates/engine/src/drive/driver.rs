//! The loop: take the chores, start the agents that are needed, and wait for one to end.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use itertools::Itertools;
use shepherd_policy::{Refusable, Role};
use shepherd_project::ledger::{Ending, RunState, Subject, Timestamp};
use shepherd_project::{DriveConfig, Project, TICKET_VARIABLE};
use shepherd_sandbox::SignalGuard;
use shepherd_sandbox::tether::{Order, Tether};

use super::agent::{DrivenAgent, Working};
use super::files::{Files, Streams};
use super::needs::{Assignment, Needs, News, STEP_FLAG};
use super::transcript::{Follower, end_of};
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
    program: PathBuf,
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
            output: streams.output.clone(),
            errors: streams.errors.clone(),
            lock: self.files.tethers(&self.goal.name),
            ..Order::default()
        }
    }
}

/// The process that is taking the chores.
struct Round {
    tether: Tether,
    output: Follower,
    check: Option<String>,
    answer: Option<Result<Needs>>,
    /// The subjects that had an agent when it began. It may have read their state halfway through
    /// that agent's last steps, so what it says of them does not count.
    unsettled: Vec<Subject>,
}

struct Driver<'a> {
    project: &'a Project,
    setting: Setting<'a>,
    watcher: &'a mut dyn Watcher,
    working: Vec<Working>,
    ended: Vec<DrivenAgent>,
    tries: Tries,
    round: Option<Round>,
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
    let mut driver =
        Driver { project, setting, watcher, working, ended, tries, round: None, due: Some(due) };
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
            if let Some((needs, unsettled)) = self.watch_round()?
                && let Some(stop) = self.meet(needs, &unsettled)?
            {
                return Ok(stop);
            }
            if self.round.is_none() && self.due.is_some_and(|due| due <= Instant::now()) {
                self.begin_round()?;
            }
            self.show_and_wait();
        }
    }

    fn show_and_wait(&mut self) {
        let pause = self.due.and_then(|due| due.checked_duration_since(Instant::now()));
        self.watcher.show(&Board {
            working: self.working.iter().map(|it| &it.agent).collect(),
            ended: &self.ended,
            check: self.round.as_ref().and_then(|round| round.check.as_deref()),
            pause,
        });
        let tethers = self.working.iter().map(|it| &it.tether);
        Tether::await_any(tethers.chain(self.round.iter().map(|it| &it.tether)), TICK);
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

    fn begin_round(&mut self) -> Result<()> {
        let Setting { files, goal, program, .. } = &self.setting;
        let (streams, mut tether) = (files.of_steps(&goal.name), self.setting.tether()?);
        streams.clear();
        tether.give(&Order {
            args: ["run", "drive", &format!("--{STEP_FLAG}")].map(str::to_owned).into(),
            is_own: true,
            ..self.setting.order(program.clone(), self.project.root(), &streams)
        })?;
        let unsettled = self.working.iter().map(|it| it.agent.subject.clone()).collect();
        let output = Follower::own(&streams.output);
        self.round = Some(Round { tether, output, check: None, answer: None, unsettled });
        self.due = None;
        Ok(())
    }

    /// Passes on the round's news, and gives its answer once it is over.
    fn watch_round(&mut self) -> Result<Option<(Needs, Vec<Subject>)>> {
        let Some(Round { tether, output, check, answer, .. }) = &mut self.round else {
            return Ok(None);
        };
        let status = tether.status()?;
        output.catch_up(|news| match news {
            News::Check(command) => self.watcher.tell(&Event::Check(check.insert(command))),
            News::Did { ok, said } => self.watcher.tell(&Event::Did(ok, &said)),
            News::Left(needs) => *answer = Some(Ok(needs)),
            News::Fault(fault) => *answer = Some(Err(anyhow!(fault))),
        });
        let Some(round) = self.round.take_if(|_| status.is_some()) else { return Ok(None) };
        let needs = round.answer.unwrap_or_else(|| {
            let errors = end_of(&self.setting.files.of_steps(&self.setting.goal.name).errors);
            Err(anyhow!("the run's steps were cut short. {}", errors.unwrap_or_default()))
        });
        Ok(Some((needs?, round.unsettled)))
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
        (self.round, self.due) = (None, None);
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
