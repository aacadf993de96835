//! How often a job has been tried, and when it may be tried again.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use shepherd_policy::{Harness, Role};
use shepherd_project::ledger::Ending;

use super::agent::DrivenAgent;
use super::needs::Assignment;
use crate::runs::text::quoted;

/// A job gets its first agent, and two more.
const MOST_TRIES: u32 = 3;

/// What one `run drive` has tried. Nothing of it is stored, so the next tries everything again.
#[derive(Debug, Default)]
pub(super) struct Tries {
    jobs: HashMap<Key, Tried>,
    /// A provider's limit holds for all of a host's agents.
    limited: HashMap<Harness, Instant>,
    /// The question for the user, for each host that needs a login. No further try would mend that.
    logged_out: HashMap<Harness, String>,
}

/// Tells a retry from a new job: the role, subject, reason and round. The reason is only compared,
/// so that resolving a lane's conflict and mending its check are counted apart.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Key(Role, String, String, usize);

#[derive(Debug)]
struct Tried {
    times: u32,
    not_before: Instant,
    /// How the last agent ended, in whole sentences.
    last: String,
}

/// When an agent may be started on a job.
pub(super) enum When {
    Now,
    At(Instant),
    /// Holds the question for the user.
    Never(String),
}

impl Assignment {
    pub(super) fn key(&self) -> Key {
        Key(self.role, self.subject.to_string(), self.why.clone(), self.round)
    }
}

impl Tries {
    pub(super) fn when(&self, assignment: &Assignment, harness: Harness) -> When {
        if let Some(question) = self.logged_out.get(&harness) {
            return When::Never(question.clone());
        }
        let tried = self.jobs.get(&assignment.key());
        if let Some(Tried { times: MOST_TRIES.., last, .. }) = tried {
            let Assignment { role, why, .. } = assignment;
            return When::Never(format!(
                "{why} {MOST_TRIES} {role}s in a row have not changed that. {last}"
            ));
        }
        let times = tried.map(|it| it.not_before).into_iter();
        let latest = times.chain(self.limited.get(&harness).copied()).max();
        latest.filter(|at| *at > Instant::now()).map_or(When::Now, When::At)
    }

    /// Counts an agent that has ended. Gives the pause before another may take up its job, if its
    /// host failed and another may.
    pub(super) fn count(
        &mut self,
        key: Key,
        agent: &DrivenAgent,
        pause: Duration,
    ) -> Option<Duration> {
        let times = self.jobs.get(&key).map_or(0, |tried| tried.times) + 1;
        let ending = agent.ending.unwrap_or(Ending::Interrupted);
        let pause = (ending != Ending::Finished).then(|| pause * times);
        let not_before = Instant::now() + pause.unwrap_or_default();
        if ending == Ending::RateLimited {
            let until = self.limited.entry(agent.harness).or_insert(not_before);
            *until = not_before.max(*until);
        }
        let words = agent.last_words.iter().map(|words| format!("\n{}", quoted(words)));
        let last = format!(
            "The last, #{}, {ending}; its transcript is {}.{}",
            agent.id,
            agent.transcript.display(),
            words.collect::<String>()
        );
        if agent.needs_login {
            let title = shepherd_hosts::host(agent.harness).title;
            let question = format!("{title} needs you to log in. {last}");
            self.logged_out.insert(agent.harness, question);
            return None;
        }
        self.jobs.insert(key, Tried { times, not_before, last });
        pause.filter(|_| times < MOST_TRIES)
    }
}
