//! The driver's side of the process that takes the chores.

use std::fs;

use anyhow::{Result, anyhow};
use shepherd_project::Project;
use shepherd_project::ledger::Subject;
use shepherd_sandbox::tether::{Order, Tether};

use super::driver::Setting;
use super::needs::{Needs, News, STEP_FLAG};
use super::transcript::end_of;
use super::{Event, Watcher};

/// The process, which may serve many rounds, and the round that it is in. Dropping this ends both.
#[derive(Default)]
pub(super) struct Rounds {
    process: Option<Tether>,
    round: Option<Round>,
}

#[derive(Default)]
struct Round {
    /// The start of a line that is not whole yet.
    heard: Vec<u8>,
    check: Option<String>,
    answer: Option<Result<Needs>>,
    /// The subjects that had an agent when it began. It may have read their state halfway through
    /// that agent's last steps, so what it says of them does not count.
    unsettled: Vec<Subject>,
}

impl Rounds {
    /// The tether to wait on, while a round is under way.
    pub(super) fn busy(&self) -> Option<&Tether> {
        self.round.as_ref().and(self.process.as_ref())
    }

    /// The check that the round started last.
    pub(super) fn check(&self) -> Option<&str> {
        self.round.as_ref()?.check.as_deref()
    }

    pub(super) fn begin(
        &mut self,
        project: &Project,
        setting: &Setting<'_>,
        unsettled: Vec<Subject>,
    ) -> Result<()> {
        let streams = setting.files.of_steps(&setting.goal.name);
        // Emptied and not removed, since a process that waits has it open.
        fs::write(&streams.errors, "").ok();
        if self.process.as_mut().is_none_or(|waiting| waiting.say("").is_err()) {
            let mut tether = setting.tether()?;
            tether.give(&Order {
                args: ["run", "drive", &format!("--{STEP_FLAG}")].map(str::to_owned).into(),
                ..setting.order(setting.program.clone(), project.root(), &streams)
            })?;
            self.process = Some(tether);
        }
        self.round = Some(Round { unsettled, ..Round::default() });
        Ok(())
    }

    /// Passes on the round's news. Once it is over, this gives its answer and its unsettled subjects.
    pub(super) fn watch(
        &mut self,
        setting: &Setting<'_>,
        watcher: &mut dyn Watcher,
    ) -> Result<Option<(Needs, Vec<Subject>)>> {
        let (Some(tether), Some(round)) = (&mut self.process, &mut self.round) else {
            return Ok(None);
        };
        let (has_ended, mut waits) = (tether.status()?.is_some(), false);
        tether.hear(&mut round.heard)?;
        let whole = round.heard.iter().rposition(|byte| *byte == b'\n').map_or(0, |at| at + 1);
        let lines: Vec<_> = round.heard.drain(..whole).collect();
        for news in lines.split(|byte| *byte == b'\n').flat_map(serde_json::from_slice) {
            match news {
                News::Check(command) => watcher.tell(&Event::Check(round.check.insert(command))),
                News::Did { ok, said } => watcher.tell(&Event::Did(ok, &said)),
                News::Left(needs) => round.answer = Some(Ok(needs)),
                News::Fault(fault) => round.answer = Some(Err(anyhow!(fault))),
                News::Waiting => waits = true,
            }
        }
        self.process.take_if(|_| has_ended);
        let Some(round) = self.round.take_if(|_| has_ended || waits) else { return Ok(None) };
        let needs = round.answer.unwrap_or_else(|| {
            let errors = end_of(&setting.files.of_steps(&setting.goal.name).errors);
            Err(anyhow!("the run's steps were cut short. {}", errors.unwrap_or_default()))
        });
        Ok(Some((needs?, round.unsettled)))
    }
}
