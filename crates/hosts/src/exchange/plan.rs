//! From what a host signals to the operation that should follow.

use crate::exchange::{Bind, Identity, Launch, Mode, Operation, Resume, Start, Stop};

/// Something that happened to an agent or to one of its children.
#[derive(Debug, Clone)]
pub enum Signal {
    /// The agent's session opened, or was compacted.
    Opened(Opening),
    /// The agent is about to wake this child.
    Resuming(Child),
    /// A provider says that this child has ended.
    Reported(Child, Report),
    /// The call that should have started this child has returned, and nothing runs.
    Abandoned(Child),
    /// The agent, which is this child, is shutting down.
    Closing(Child),
}

/// What a session knows of itself when it opens.
#[derive(Debug, Clone)]
pub struct Opening {
    /// Why it opens.
    pub mode: Mode,
    /// The agent definition that it runs.
    pub carrier: Option<String>,
    /// What its parent handed it.
    pub launch: Option<Launch>,
}

/// What an adapter has stored about a child, since it was started or last resumed.
#[derive(Debug, Clone)]
pub struct Child {
    /// Its dispatch.
    pub launch: Launch,
    /// How often it has been resumed.
    pub revision: u32,
    /// The provider's id for this start or resumption.
    pub run: Option<String>,
    /// The child's id, once the binary has confirmed it.
    pub agent: Option<String>,
}

/// A provider's report that a child has ended. It is read from a file that anyone could have
/// written. After a crash it names only the run.
#[derive(Debug, Clone)]
pub struct Report {
    /// The provider's run.
    pub run: String,
    /// The child's position in the run.
    pub index: Option<u32>,
    /// The agent definition that it ran.
    pub carrier: Option<String>,
    /// The id in the header of its session file.
    pub agent: Option<String>,
}

/// What the adapter should do next.
#[derive(Debug, Clone)]
pub enum Step {
    /// Ask the binary.
    Send(Operation),
    /// Nothing: the signal is not believed, for this reason.
    Ignore(&'static str),
}

/// Plans the step that follows `signal`.
pub fn plan(actor: &Identity, signal: Signal) -> Step {
    match signal {
        Signal::Opened(opening) => Step::Send(open(actor, opening)),
        Signal::Resuming(Child { launch, revision, agent, .. }) => {
            Step::Send(Operation::Resume(Resume {
                ticket: launch.ticket,
                resumed: agent,
                revision,
            }))
        }
        Signal::Reported(child, report) => match doubt(actor, &child, &report) {
            Some(reason) => Step::Ignore(reason),
            None => stop(child, report.agent),
        },
        Signal::Abandoned(child) => stop(child, None),
        Signal::Closing(child) => stop(child, actor.agent.clone()),
    }
}

/// A child that lacks a ticket or a carrier asks to be bound, which the binary refuses to any child
/// in a repository that uses Shepherd.
fn open(actor: &Identity, Opening { mode, carrier, launch }: Opening) -> Operation {
    match (&actor.agent, carrier, launch) {
        (Some(_), Some(carrier), Some(Launch { ticket, parent, model, .. })) => {
            Operation::Start(Start { ticket, carrier, parent, model, revision: 0 })
        }
        _ => Operation::Bind(Bind { mode }),
    }
}

fn doubt(actor: &Identity, child: &Child, report: &Report) -> Option<&'static str> {
    let Child { launch, run, agent, .. } = child;
    if launch.session != actor.session || launch.parent != actor.agent {
        return Some("the child is another agent's");
    }
    if run.as_ref() != Some(&report.run) {
        return Some("the run is not the one that was launched");
    }
    match report {
        Report { index: None, carrier: None, agent: None, .. } => None,
        Report { index, .. } if *index != Some(0) => Some("a launch has one child, at index 0"),
        Report { carrier, .. } if carrier.as_ref() != Some(&launch.carrier) => {
            Some("the carrier is not the one that was launched")
        }
        Report { agent: None, .. } => Some("the session file has no header"),
        Report { agent: reported, .. } if agent.is_some() && agent != reported => {
            Some("the session file is another agent's")
        }
        _ => None,
    }
}

fn stop(Child { launch, revision, .. }: Child, child: Option<String>) -> Step {
    let Launch { ticket, carrier, .. } = launch;
    Step::Send(Operation::Stop(Stop { ticket, carrier, child, revision }))
}
