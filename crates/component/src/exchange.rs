//! The `exchange` interface.

use serde_json::value::RawValue;
use shepherd_hosts::exchange as own;
use shepherd_policy::{Harness, Role, Roles};

use crate::Component;
use crate::world::exchange as wit;

impl wit::Guest for Component {
    fn canonical_identity(
        harness: wit::Harness,
        session: String,
        agent: Option<String>,
        carrier: Option<String>,
    ) -> Result<wit::Identity, String> {
        let (agent, carrier) = (agent.as_deref(), carrier.as_deref());
        let own::Identity { session, agent, role, .. } =
            own::Identity::canonical(harness.into(), &session, agent, carrier)
                .map_err(|error| error.to_string())?;
        Ok(wit::Identity { harness, session, agent, role: role.map(|role| role.to_string()) })
    }

    fn plan(actor: wit::Identity, signal: wit::Signal) -> Result<wit::Step, String> {
        Ok(match own::plan(&actor.try_into()?, signal.into()) {
            own::Step::Send(operation) => wit::Step::Send(operation.into()),
            own::Step::Ignore(reason) => wit::Step::Ignore(reason.to_owned()),
        })
    }

    fn unmet_needs(name: String, envelope: wit::Envelope) -> Result<Vec<wit::Need>, String> {
        let wit::Envelope { capabilities, bindings, models, resume, stop } = envelope;
        let capabilities = capabilities.iter().filter_map(|name| name.parse().ok()).collect();
        let envelope = own::Envelope { capabilities, bindings, models, resume, stop };
        let needs = own::unmet_needs(Roles::builtin().spec(role(&name)?), &envelope);
        Ok(needs.into_iter().map(Into::into).collect())
    }

    fn check(request: wit::Request, response: wit::Response) -> Result<(), String> {
        let request = own::Request {
            actor: request.actor.try_into()?,
            place: request.place.into(),
            call: request.call,
            cwd: request.cwd.into(),
            operation: request.operation.try_into()?,
        };
        let response = own::Response {
            actor: response.actor.try_into()?,
            place: response.place.into(),
            call: response.call,
            context: response.context,
            operation: response.operation.into(),
        };
        own::check(&request, &response).map_err(|error| error.to_string())
    }
}

fn role(name: &str) -> Result<Role, String> {
    Role::from_address(name).ok_or_else(|| format!("`{name}` is not a role"))
}

/// Converts a record field by field, and an enum case by case.
macro_rules! convert {
    ($from:ty => $to:ty { $($field:ident),* }) => {
        impl From<$from> for $to {
            fn from(value: $from) -> Self {
                Self { $($field: value.$field.into()),* }
            }
        }
    };
    ($from:ty => $to:ty [ $($case:ident),* ]) => {
        impl From<$from> for $to {
            fn from(value: $from) -> Self {
                match value { $(<$from>::$case => Self::$case),* }
            }
        }
    };
}

convert!(wit::Harness => Harness [Claude, Codex, Pi]);
convert!(wit::Mode => own::Mode [Startup, Resume, Compact]);
convert!(own::Mode => wit::Mode [Startup, Resume, Compact]);
convert!(wit::Bind => own::Bind { mode });
convert!(own::Bind => wit::Bind { mode });
convert!(wit::Start => own::Start { ticket, carrier, parent, model, revision });
convert!(own::Start => wit::Start { ticket, carrier, parent, model, revision });
convert!(wit::Resume => own::Resume { ticket, resumed, revision });
convert!(own::Resume => wit::Resume { ticket, resumed, revision });
convert!(wit::Stop => own::Stop { ticket, carrier, child, revision });
convert!(own::Stop => wit::Stop { ticket, carrier, child, revision });
convert!(wit::Ask => own::Ask { question, refusal });
convert!(wit::Place => own::Place { run, lane });
convert!(wit::Launch => own::Launch { ticket, carrier, session, parent, model, place, project });
convert!(wit::Child => own::Child { launch, revision, run, agent });
convert!(wit::Report => own::Report { run, index, carrier, agent });

impl TryFrom<wit::Identity> for own::Identity {
    type Error = String;

    fn try_from(identity: wit::Identity) -> Result<Self, String> {
        let role = identity.role.as_deref().map(role).transpose()?;
        let wit::Identity { harness, session, agent, .. } = identity;
        Ok(Self { harness: harness.into(), session, agent, role })
    }
}

impl TryFrom<wit::Operation> for own::Operation {
    type Error = String;

    fn try_from(operation: wit::Operation) -> Result<Self, String> {
        Ok(match operation {
            wit::Operation::Bind(bind) => Self::Bind(bind.into()),
            wit::Operation::Resolve(wit::Tool { name, input, home }) => {
                let input = RawValue::from_string(input)
                    .map_err(|error| format!("the tool's input is not JSON: {error}"))?;
                Self::Resolve(own::Tool { name, input, home: home.map(Into::into) })
            }
            wit::Operation::Start(start) => Self::Start(start.into()),
            wit::Operation::Resume(resume) => Self::Resume(resume.into()),
            wit::Operation::Stop(stop) => Self::Stop(stop.into()),
        })
    }
}

impl From<own::Operation> for wit::Operation {
    fn from(operation: own::Operation) -> Self {
        match operation {
            own::Operation::Bind(bind) => Self::Bind(bind.into()),
            own::Operation::Resolve(own::Tool { name, input, home }) => {
                let home = home.map(|home| home.display().to_string());
                Self::Resolve(wit::Tool { name, input: input.get().to_owned(), home })
            }
            own::Operation::Start(start) => Self::Start(start.into()),
            own::Operation::Resume(resume) => Self::Resume(resume.into()),
            own::Operation::Stop(stop) => Self::Stop(stop.into()),
        }
    }
}

impl From<wit::Answer> for own::Answer {
    fn from(answer: wit::Answer) -> Self {
        match answer {
            wit::Answer::Bind(bind) => Self::Bind(bind.into()),
            wit::Answer::Resolve(wit::Resolution { tool, paths, ask, command, prompt, launch }) => {
                let (ask, launch) = (ask.map(Into::into), launch.map(Into::into));
                Self::Resolve(own::Resolution { tool, paths, ask, command, prompt, launch }.into())
            }
            wit::Answer::Start(start) => Self::Start(start.into()),
            wit::Answer::Resume(resume) => Self::Resume(resume.into()),
            wit::Answer::Stop(stop) => Self::Stop(stop.into()),
        }
    }
}

impl From<wit::Signal> for own::Signal {
    fn from(signal: wit::Signal) -> Self {
        match signal {
            wit::Signal::Opened(wit::Opening { mode, carrier, launch }) => {
                let launch = launch.map(Into::into);
                Self::Opened(own::Opening { mode: mode.into(), carrier, launch })
            }
            wit::Signal::Resuming(child) => Self::Resuming(child.into()),
            wit::Signal::Reported((child, report)) => Self::Reported(child.into(), report.into()),
            wit::Signal::Abandoned(child) => Self::Abandoned(child.into()),
            wit::Signal::Closing(child) => Self::Closing(child.into()),
        }
    }
}

impl From<own::Need> for wit::Need {
    fn from(need: own::Need) -> Self {
        match need {
            own::Need::Capability(capability) => Self::Capability(capability.to_string()),
            own::Need::Bindings => Self::Bindings,
            own::Need::Models => Self::Models,
            own::Need::Resume => Self::Resume,
            own::Need::Stop => Self::Stop,
        }
    }
}
