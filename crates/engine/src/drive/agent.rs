//! One driven agent, from its dispatch to the end of its last process.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde::Serialize;
use shepherd_hosts::content::Library;
use shepherd_hosts::headless::{Start, Told, Usage};
use shepherd_hosts::host;
use shepherd_policy::{DispatchId, Harness, Refusable, Role};
use shepherd_project::ledger::{Activity, Dispatch, Driven, Ending, Subject};
use shepherd_project::{Git, Project, process_of};
use shepherd_sandbox::tether::{Order, Talk, Tether};

use super::driver::Setting;
use super::files::Streams;
use super::needs::Assignment;
use super::transcript::{Follower, end_of, shortened};
use super::tries::Key;
use crate::authority::Claims;
use crate::hook::{DRIVEN_VARIABLE, admit_driven};
use crate::runs::text::quoted;

/// A host that prints more than this is ended, as one that has crashed.
const MAX_OUTPUT_BYTES: u64 = 1 << 30;

const ALONE: &str = "Shepherd leads this run and has started you for the job below. Nobody can \
    answer a question, so decide for yourself and say what you assumed. When the job is done, \
    report and stop: the run's next steps are Shepherd's.";

/// A driven agent, as it is shown.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct DrivenAgent {
    /// The number of its dispatch.
    pub id: DispatchId,
    /// Its role.
    pub role: Role,
    /// What it writes or reviews.
    pub subject: Subject,
    /// Its lane.
    pub lane: Option<String>,
    /// Its host.
    pub harness: Harness,
    /// How long it has worked.
    pub duration_ms: u64,
    /// What it has used.
    #[serde(flatten)]
    pub usage: Usage,
    /// How it ended; none while it works.
    pub ending: Option<Ending>,
    /// The file of its host's output, relative to the main work tree.
    pub transcript: PathBuf,
    /// Its latest call.
    #[serde(skip)]
    pub doing: Option<String>,
    /// The last that it said or, if its host failed, that the host said.
    #[serde(skip)]
    pub last_words: Option<String>,
    /// Whether its host's last failure was for want of credentials.
    #[serde(skip)]
    pub(super) needs_login: bool,
}

/// An agent whose processes have not all ended.
#[derive(Debug)]
pub(super) struct Working {
    pub(super) agent: DrivenAgent,
    pub(super) key: Key,
    pub(super) tether: Tether,
    streams: Streams,
    output: Follower,
    began: Instant,
    /// Whether its model has been heard.
    has_spoken: bool,
    is_tied: bool,
    /// The failure that its host last told of, unless the model has been heard since.
    failure: Option<Ending>,
    /// Why it is being ended.
    cut_for: Option<Ending>,
}

impl Working {
    /// Judges the dispatch, and starts its host.
    pub(super) fn start(
        project: &Project,
        setting: &Setting<'_>,
        assignment: &Assignment,
    ) -> Refusable<Self> {
        let Assignment { role, job, subject, .. } = assignment;
        // The tether starts first, because the claim names it and lapses when it ends. So a driver
        // that is killed here leaves no claim behind.
        let (harness, mut tether) = (setting.cast.host_of(*role), setting.tether()?);
        let dispatch = admit_driven(project, harness, (*role, job), process_of(tether.pid()))?;
        let streams = setting.files.of_agent(dispatch.id);
        streams.clear();
        fs::write(&streams.prompt, prompt(assignment, setting.goal.wish.as_deref())?)?;
        bring_wiring(project, &dispatch)?;
        tether.give(&order(project, setting, &dispatch, &streams, subject))?;
        let transcript = streams.output.strip_prefix(project.main_root());
        let agent = DrivenAgent {
            id: dispatch.id,
            role: *role,
            subject: subject.clone(),
            lane: dispatch.grant.lane,
            harness,
            duration_ms: 0,
            usage: Usage::default(),
            ending: None,
            transcript: transcript.unwrap_or(&streams.output).to_owned(),
            doing: None,
            last_words: None,
            needs_login: false,
        };
        Ok(Self {
            agent,
            key: assignment.key(),
            tether,
            output: Follower::new(&streams.output),
            streams,
            began: Instant::now(),
            has_spoken: false,
            is_tied: false,
            failure: None,
            cut_for: None,
        })
    }

    /// Begins to end its processes.
    pub(super) fn cut(&mut self, why: Ending) {
        self.cut_for.get_or_insert(why);
        self.tether.cut();
    }

    /// Reads its new output, ends it if that is due, and records its end if that has come.
    pub(super) fn watch(&mut self, project: &Project, limit: Duration) -> Result<()> {
        let status = self.tether.status()?;
        if status.is_some() {
            self.take_in_summary();
        }
        self.listen();
        let took = self.began.elapsed();
        self.agent.duration_ms = took.as_millis().try_into().unwrap_or(u64::MAX);
        // Every host calls its first hook before it calls its model. So an agent that has spoken and
        // is not tied to its dispatch is running without hooks.
        let ended_well = status == Some(0) && self.failure.is_none();
        if (self.has_spoken || ended_well) && !self.is_tied {
            self.is_tied = self.dispatch(project)?.agent.is_some();
            if !self.is_tied {
                self.cut(Ending::Unguarded);
            }
        }
        match status {
            Some(code) => return self.end(project, code),
            None if took > limit => self.cut(Ending::TimedOut),
            None if self.output.offset() > MAX_OUTPUT_BYTES => self.cut(Ending::Crashed),
            None => {}
        }
        Ok(())
    }

    fn listen(&mut self) {
        let Self { agent, output, has_spoken, failure, .. } = self;
        output.hear(agent.harness, |told| {
            match told {
                Told::Used(usage) => return agent.usage += usage,
                Told::Failed { message, is_rate_limit, needs_login } => {
                    agent.needs_login = needs_login;
                    agent.last_words = Some(shortened(&message));
                    let how = if is_rate_limit { Ending::RateLimited } else { Ending::Crashed };
                    return *failure = Some(how);
                }
                Told::Said(text) => agent.last_words = Some(shortened(&text)),
                Told::Called { tool, input } => {
                    agent.doing = Some(shortened(&format!("{tool} {input}")));
                }
                Told::Returned(_) => {}
            }
            (*has_spoken, *failure, agent.needs_login) = (true, None, false);
        });
    }

    /// Ends the output's last line, and adds the host's summary as one more.
    fn take_in_summary(&self) {
        let summary = fs::read(&self.streams.summary).unwrap_or_default();
        let summary = serde_json::from_slice::<serde_json::Value>(&summary);
        let lines = summary.map_or("\n".to_owned(), |summary| format!("\n{summary}\n"));
        let file = OpenOptions::new().append(true).open(&self.streams.output);
        if file.and_then(|mut file| file.write_all(lines.as_bytes())).is_ok() {
            fs::remove_file(&self.streams.summary).ok();
        }
    }

    fn end(&mut self, project: &Project, code: i32) -> Result<()> {
        let by_status = if code == 0 { Ending::Finished } else { Ending::Crashed };
        let ending = self.cut_for.or(self.failure).unwrap_or(by_status);
        if ending == Ending::Crashed && self.failure.is_none() {
            let errors = end_of(&self.streams.errors).map(|errors| format!("\n{errors}"));
            let status = format!("Its host ended with status {code}.");
            self.agent.last_words = Some(status + &errors.unwrap_or_default());
        }
        self.agent.ending = Some(ending);
        let ledger = project.ledger()?;
        ledger.transaction(|| {
            Claims::of(project).stop(&self.dispatch(project)?, &ending.to_string())?;
            let mut dispatch = self.dispatch(project)?;
            dispatch.driven = Some(Driven { ending: Some(ending) });
            ledger.save_dispatch(&mut dispatch)?;
            if ledger.open_session(&dispatch.session)?.is_some() {
                ledger.amend_session(&dispatch.session, |it| it.activity = Activity::Ended)?;
            }
            Ok(())
        })
    }

    fn dispatch(&self, project: &Project) -> Result<Dispatch> {
        let id = self.agent.id;
        project.ledger()?.dispatch(id)?.with_context(|| format!("the ledger has lost agent #{id}"))
    }
}

fn prompt(Assignment { role, brief, .. }: &Assignment, wish: Option<&str>) -> Result<String> {
    let own = Library::builtin()?.lone_prompt(*role)?;
    let wish = wish.filter(|_| *role == Role::Planter);
    let wish = wish.map(|wish| format!("\n\nThe wish:\n{}", quoted(wish))).unwrap_or_default();
    Ok(format!("You are the {role}. {ALONE}\n\n{}\n\n# Your job\n\n{brief}{wish}\n", own.trim()))
}

fn order(
    project: &Project,
    setting: &Setting<'_>,
    dispatch: &Dispatch,
    streams: &Streams,
    subject: &Subject,
) -> Order {
    let (harness, tree, state) =
        (dispatch.session.harness, &dispatch.grant.tree, project.state_dir());
    let start = Start {
        own: setting.cast.arguments_of(harness),
        model: dispatch.grant.model.as_deref(),
        title: &format!("{} on {} of {}", dispatch.actor(), subject.in_words(), setting.goal.name),
        state: state.to_str().filter(|_| !state.starts_with(tree)),
        summary: &streams.summary.to_string_lossy(),
    };
    let mut order = setting.order(harness.as_str().into(), tree, streams);
    order.args = host(harness).headless.arguments(&start);
    order.env.push((DRIVEN_VARIABLE.to_owned(), Some(dispatch.id.to_string())));
    let (input, output) = (streams.prompt.clone(), streams.output.clone());
    Order { talk: Talk::Files { input, output }, ..order }
}

/// Gives a lane the files without which its host would not call Shepherd there.
fn bring_wiring(project: &Project, dispatch: &Dispatch) -> Result<()> {
    let tree = &dispatch.grant.tree;
    for name in host(dispatch.session.harness).headless.lane_wiring() {
        let (from, to) = (project.root().join(name), tree.join(name));
        if !from.exists() || to.exists() {
            continue;
        }
        if name.ends_with('/') {
            fs::create_dir_all(to)?;
        // A file that git would see there would count as the lane's work.
        } else if Git::new(tree).would_ignore(Path::new(name))? {
            fs::create_dir_all(to.parent().unwrap_or(Path::new("")))?;
            shepherd_sandbox::write_atomically(&to, &fs::read(from)?)?;
        }
    }
    Ok(())
}
