//! `shepherd status`.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use serde::Serialize;
use shepherd_contract::challenge::Strength;
use shepherd_engine::authority::Claims;
use shepherd_engine::confine::{LeftRunning, Probe, held, left_running, probe};
use shepherd_engine::record::{Roster, Work, is_too_large_to_compare};
use shepherd_engine::runs::Overview;
use shepherd_engine::tasks::{active_attempt, recorded_challenge};
use shepherd_policy::judge::{Claim, Claimant};
use shepherd_policy::{DispatchId, Refusable, Role, Scope, Session, TaskRef};
use shepherd_project::Project;
use shepherd_project::ledger::{Activity, Dispatch, SessionRecord, State, Timestamp};

use crate::output::{Exit, FAINT, Format, GOOD, NOTICE, STRONG, Text, one_line};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Keep showing it, anew whenever it changes
    #[arg(long)]
    watch: bool,
    /// Include agents that have stopped
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Status {
    root: PathBuf,
    shell: Probe,
    sessions: Vec<SessionRow>,
    /// Whether `[guard] mode` is `"observe"`.
    observing: bool,
    agents: Vec<AgentRow>,
    /// Whether the commands that run unconfined are compared before and after, for the record.
    compares_commands: bool,
    /// The tasks that are started in this work tree.
    tasks: Vec<TaskRow>,
    runs: Vec<Overview>,
    /// How many sets of changes wait in `shepherd held`.
    held: usize,
    /// What commands have left running.
    left_running: Vec<LeftRunning>,
}

#[derive(Serialize)]
struct TaskRow {
    task: TaskRef,
    scope: Scope,
    session: Option<Session>,
    #[serde(skip_serializing_if = "Option::is_none")]
    strength: Option<Strength>,
}

#[derive(Serialize)]
struct SessionRow {
    id: String,
    session: Session,
    /// The start of its first prompt.
    title: Option<String>,
    state: Activity,
    /// The files in which its main agent has uncommitted changes.
    files: Vec<String>,
}

#[derive(Serialize)]
struct AgentRow {
    id: DispatchId,
    parent: Option<DispatchId>,
    session: Session,
    agent: Option<String>,
    agent_type: String,
    role: Option<Role>,
    state: State,
    /// None when it inherits its parent's.
    scope: Option<Scope>,
    #[serde(skip_serializing_if = "Option::is_none")]
    standing_scope: Option<Scope>,
    task: Option<TaskRef>,
    lane: Option<String>,
    tree: PathBuf,
    created: Timestamp,
    /// The name or description that it was dispatched with.
    description: Option<String>,
    /// The files of this work tree in which it has uncommitted changes.
    files: Vec<String>,
}

pub(crate) fn run(Args { watch, all, format }: Args) -> Refusable<Exit> {
    let project = Project::current_initialised()?;
    let shell = probe(&project)?;
    let mut shown = None;
    loop {
        let status = gather(&project, shell.clone(), all)?;
        let facts = Some(serde_json::to_value(&status)?);
        if shown != facts {
            if watch && io::stdout().is_terminal() {
                write!(io::stdout(), "\x1b[H\x1b[2J")?;
            }
            format.print(&status, |out| render(&status, out))?;
        }
        if !watch || is_output_closed_within(Duration::from_millis(500)) {
            return Ok(Exit::FINE);
        }
        shown = facts;
    }
}

/// Waits, unless whoever reads the output has gone.
fn is_output_closed_within(wait: Duration) -> bool {
    use rustix::event::{PollFd, PollFlags, poll};
    let stdout = io::stdout();
    poll(&mut [PollFd::new(&stdout, PollFlags::empty())], wait.try_into().ok().as_ref())
        .is_ok_and(|events| events > 0)
}

fn gather(project: &Project, shell: Probe, all: bool) -> Result<Status> {
    let live = project.live_dispatches()?;
    let live_ids: Vec<_> = live.iter().map(|dispatch| dispatch.id).collect();
    let (roster, is_recorded) = (Roster::read(project)?, project.config()?.log.changes);
    let work =
        if is_recorded { Work::read(project, &roster, None, &[])?.by_agent()? } else { Vec::new() };
    let files = |id: &str| {
        let own = work.iter().filter(|work| work.agent == id).flat_map(|work| &work.files);
        own.map(|file| file.path.to_string_lossy().into_owned()).collect::<Vec<_>>()
    };
    let row = |dispatch: Dispatch| AgentRow {
        files: files(&dispatch.id.to_string()),
        description: dispatch.name.clone(),
        state: if dispatch.had_stopped || (dispatch.holds() && !live_ids.contains(&dispatch.id)) {
            State::Stopped
        } else {
            dispatch.state
        },
        standing_scope: project
            .config()
            .ok()
            .and_then(|it| it.standing_scope(&dispatch.agent_type))
            .cloned(),
        id: dispatch.id,
        parent: dispatch.parent,
        session: dispatch.session,
        agent: dispatch.agent,
        agent_type: dispatch.agent_type,
        role: dispatch.grant.role,
        scope: dispatch.grant.scope,
        task: dispatch.grant.task,
        lane: dispatch.grant.lane,
        tree: dispatch.grant.tree,
        created: dispatch.created,
    };
    let agents: Vec<AgentRow> =
        if all { project.ledger()?.all_dispatches()? } else { live }.into_iter().map(row).collect();
    // A set whose work tree is gone can be looked at, but no longer waits to land.
    let waits = |set: &&held::Held| set.purpose == held::Purpose::Held && set.tree.is_dir();
    let held = held::list(project)?.iter().filter(waits).count();
    let mut tasks = Vec::new();
    for Claim { scope, by } in Claims::of(project).tasks(project.root())? {
        let Claimant::Task(task, session) = by else { continue };
        let attempt = active_attempt(project, &task)?;
        let found = attempt.map(|attempt| recorded_challenge(project, &attempt)).transpose()?;
        tasks.push(TaskRow {
            task,
            scope,
            session,
            strength: found.flatten().map(|it| it.strength),
        });
    }
    let mut runs = shepherd_engine::runs::overviews(project)?;
    runs.retain(|run| run.state.is_open());
    let ledger = project.ledger()?;
    let session = |record: &SessionRecord| SessionRow {
        id: record.id(),
        session: record.session.clone(),
        title: record.title.clone(),
        state: if ledger.is_running(record) { record.activity } else { Activity::Ended },
        files: files(&record.id()),
    };
    let mut sessions: Vec<_> = roster.sessions().iter().map(session).collect();
    sessions.retain(|it| {
        all || it.state != Activity::Ended
            || !it.files.is_empty()
            || agents.iter().any(|agent| agent.session == it.session)
    });
    let compares_commands = is_recorded && !is_too_large_to_compare(project);
    Ok(Status {
        root: project.root().to_owned(),
        shell,
        sessions,
        compares_commands,
        observing: project.config()?.observes(),
        agents,
        tasks,
        runs,
        held,
        left_running: left_running(project)?,
    })
}

fn describe(LeftRunning { actor, command, has_job, processes }: &LeftRunning) -> String {
    let processes: String =
        processes.iter().map(|it| format!("{} ({}) ", it.name, it.pid)).collect();
    let limit = "; its job has ended, so it writes only caches and ignored files";
    format!("{processes}by `{command}` of {actor}{}", if *has_job { "" } else { limit })
}

fn render(status: &Status, out: &mut Text) {
    let Probe { mode, cause, fix, .. } = &status.shell;
    let mode =
        mode.map_or("refused, since its mode is unavailable".to_owned(), |mode| mode.to_string());
    let cause = cause.as_ref().map(|cause| format!(" ({cause})"));
    writeln!(out, "Shell: {mode}{}", cause.unwrap_or_default());
    out.each("  ", fix.iter().flat_map(|fix| fix.lines()));
    if status.observing {
        let see = "`shepherd log --refused` shows what would have been";
        writeln!(out, "{NOTICE}Observing:{NOTICE:#} nothing is refused; {see}");
    }
    if let held @ 1.. = status.held {
        let see = "see `shepherd held list`";
        writeln!(out, "{NOTICE}Held:{NOTICE:#} the changes of {held} command(s); {see}");
    }
    out.each("Left running: ", status.left_running.iter().map(describe));
    let worth = |it: Option<Strength>| it.map(|it| format!(" [{it}]")).unwrap_or_default();
    let started = |it: &TaskRow| format!("{}  {}{}", it.task, it.scope, worth(it.strength));
    out.each("Started: ", status.tasks.iter().map(started));
    for run in &status.runs {
        writeln!(out, "Run {STRONG}{}{STRONG:#}: {}", one_line(&run.name), run.state);
        for lane in &run.lanes {
            let tasks: Vec<_> = lane
                .tasks
                .iter()
                .map(|task| format!("{} {}{}", task.id, task.state, worth(task.strength)))
                .collect();
            out.each("  lane ", [format!("{}: {} ({})", lane.name, lane.state, tasks.join(", "))]);
        }
    }
    if !status.compares_commands {
        let why = "this repository is too large to compare, or `[log] changes` is false";
        writeln!(out, "{NOTICE}Not recorded:{NOTICE:#} a lone main agent's commands, since {why}");
    }
    let known = status.sessions.iter().map(|row| &row.session);
    let mut sessions: Vec<&Session> = Vec::new();
    for session in known.chain(status.agents.iter().map(|agent| &agent.session)) {
        if !sessions.contains(&session) {
            sessions.push(session);
            session_line(status.sessions.iter().find(|row| row.session == *session), session, out);
            let is_shown = |id| status.agents.iter().any(|other| other.id == id);
            let is_top = |it: &AgentRow| it.session == *session && !it.parent.is_some_and(is_shown);
            branch(status, &is_top, "", out);
        }
    }
    if status.agents.is_empty() {
        writeln!(out, "{}No subagent is at work.", if sessions.is_empty() { "" } else { "\n" });
    }
}

fn session_line(row: Option<&SessionRow>, session: &Session, out: &mut Text) {
    let (name, host, id) =
        (row.map_or("main", |row| &row.id), session.harness, one_line(&session.id));
    write!(out, "\n{STRONG}{name}{STRONG:#} {FAINT}{host} session {id}{FAINT:#}");
    if let Some(SessionRow { title, state, files, .. }) = row {
        let title = title.as_ref().map(|title| format!("  \"{}\"", one_line(title)));
        write!(out, "  {state}{}{}", title.unwrap_or_default(), changed(files));
    }
    writeln!(out);
}

/// The first few of the files that an agent has changed.
fn changed(files: &[String]) -> String {
    const MOST_NAMED: usize = 3;
    let named = one_line(&files[..files.len().min(MOST_NAMED)].join(", "));
    match files.len() {
        0 => String::new(),
        1..=MOST_NAMED => format!("  changed {named}"),
        count => format!("  changed {named} and {} more", count - MOST_NAMED),
    }
}

fn branch(status: &Status, belongs: &dyn Fn(&AgentRow) -> bool, indent: &str, out: &mut Text) {
    let mut agents = status.agents.iter().filter(|agent| belongs(agent)).peekable();
    while let Some(agent) = agents.next() {
        let (fork, stem) =
            if agents.peek().is_some() { ("├─", "│  ") } else { ("└─", "   ") };
        let style = match agent.state {
            State::Live => GOOD,
            State::Pending => NOTICE,
            State::Stopped | State::Released => FAINT,
        };
        let name = agent.role.map_or_else(|| one_line(&agent.agent_type), |role| role.to_string());
        let job = [
            agent.lane.as_ref().map(|lane| format!("lane {lane}")),
            agent.task.as_ref().map(|task| format!("task {task}")),
            Some(match (&agent.scope, &agent.standing_scope) {
                (Some(own), Some(standing)) => own.clone().within(standing).to_string(),
                (Some(only), None) | (None, Some(only)) => only.to_string(),
                (None, None) => "its parent's scope".to_owned(),
            }),
            (agent.lane.is_none() && agent.tree != status.root)
                .then(|| format!("in {}", agent.tree.display())),
        ];
        let job = one_line(&job.into_iter().flatten().collect::<Vec<_>>().join("  "));
        writeln!(
            out,
            "{indent}{fork} {name} #{}  {style}{}{style:#}  {job}{}{}",
            agent.id,
            agent.state,
            agent
                .description
                .as_ref()
                .map(|it| format!("  \"{}\"", one_line(it)))
                .unwrap_or_default(),
            changed(&agent.files)
        );
        branch(status, &|child| child.parent == Some(agent.id), &format!("{indent}{stem}"), out);
    }
}
