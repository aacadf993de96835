//! The policy: which predicate answers each kind of action.

use std::borrow::Cow;
use std::cell::{OnceCell, RefCell};

use shepherd_shell::{GitEffect, Reading};

use crate::condition::Situation;
use crate::facts::{Facts, Flag};
use crate::judge::CommandFacts;
use crate::{Capability, LoadError, Predicate, Role, RoleSpec, Roles, Step, Target, Verdict};

/// A built-in predicate, as it was written and as `build.rs` left it.
struct Builtin {
    id: &'static str,
    toml: &'static str,
    json: &'static str,
}

macro_rules! builtin {
    ($id:literal) => {
        Builtin {
            id: $id,
            toml: include_str!(concat!("../data/predicates/", $id, ".toml")),
            json: include_str!(concat!(env!("OUT_DIR"), "/", $id, ".json")),
        }
    };
}

const WRITE_BOUNDARY: Builtin = builtin!("write-boundary");
const GIT_CUSTODY: Builtin = builtin!("git-custody");
const DISPATCH_SCOPE: Builtin = builtin!("dispatch-scope");
const DEDUP_GATE: Builtin = builtin!("dedup-gate");
const IDENTITY: Builtin = builtin!("identity-resolution");

const BUILTIN: [Builtin; 5] = [WRITE_BOUNDARY, GIT_CUSTODY, DISPATCH_SCOPE, DEDUP_GATE, IDENTITY];

/// The roles table and the predicates.
#[derive(Debug)]
pub struct Policy {
    roles: Cow<'static, Roles>,
    predicates: Predicates,
    /// `[guard] open_flock`, for the raw requests of `guard eval`.
    pub open_flock: bool,
    /// Collects each rule that is tried, while a request is being explained.
    pub(crate) trace: RefCell<Option<Vec<Step>>>,
}

#[derive(Debug)]
enum Predicates {
    /// In the order of [`BUILTIN`]. A hook call needs one or two, and pays for no more.
    OnDemand(Box<[OnceCell<Option<Predicate>>; BUILTIN.len()]>),
    Checked(Vec<Predicate>),
}

impl Policy {
    /// The built-in policy, read as it is needed and without running its examples.
    pub fn builtin() -> Self {
        let (roles, predicates) =
            (Cow::Borrowed(Roles::builtin()), Predicates::OnDemand(Box::default()));
        Self { roles, predicates, open_flock: false, trace: RefCell::default() }
    }

    /// Loads a policy and runs its examples. `predicates` pairs file names with their text; a part
    /// that is not given is the built-in one.
    pub fn load(
        roles: Option<&str>,
        predicates: Option<&[(&str, &str)]>,
    ) -> Result<Self, LoadError> {
        let mut policy = Self::builtin();
        if let Some(text) = roles {
            policy.roles = Cow::Owned(Roles::parse(text)?);
        }
        let mut loaded: Vec<Predicate> = Vec::new();
        for (file, text) in predicates.unwrap_or(&BUILTIN.map(|it| (it.id, it.toml))) {
            let predicate = Predicate::parse(file, text)?;
            if loaded.iter().any(|earlier| earlier.id == predicate.id) {
                let problem = format!("another predicate has the id `{}`", predicate.id);
                return Err(LoadError::new(file, problem));
            }
            predicate.check_examples(file, &policy.roles)?;
            loaded.push(predicate);
        }
        Ok(Self { predicates: Predicates::Checked(loaded), ..policy })
    }

    /// The row of `role` in the roles table.
    pub fn spec(&self, role: Role) -> &RoleSpec {
        self.roles.spec(role)
    }

    /// Every predicate.
    pub fn predicates(&self) -> Vec<&Predicate> {
        match &self.predicates {
            Predicates::Checked(all) => all.iter().collect(),
            Predicates::OnDemand(_) => {
                BUILTIN.iter().filter_map(|it| self.predicate(it.id)).collect()
            }
        }
    }

    /// The predicate called `id`.
    pub fn predicate(&self, id: &str) -> Option<&Predicate> {
        match &self.predicates {
            Predicates::Checked(all) => all.iter().find(|predicate| predicate.id == id),
            Predicates::OnDemand(cells) => {
                let (builtin, cell) = BUILTIN.iter().zip(&**cells).find(|(it, _)| it.id == id)?;
                cell.get_or_init(|| serde_json::from_str(builtin.json).ok()).as_ref()
            }
        }
    }

    /// May `role` write a path? `in_scope` is not looked at for a role that writes nothing.
    pub(crate) fn write(&self, role: Role, in_scope: Option<bool>) -> Verdict {
        let facts = Facts::default()
            .with(Flag::PathInDispatchWriteScope, in_scope.filter(|_| self.writes_files(role)))
            .with(Flag::ReportChecked, true);
        self.ask(WRITE_BOUNDARY.id, "fs.write", role, &facts)
    }

    /// Whether `role` has any way to write a file.
    pub fn writes_files(&self, role: Role) -> bool {
        self.spec(role).can(Capability::Write) || self.spec(role).can(Capability::ReportWrite)
    }

    pub(crate) fn shell(&self, role: Role, reading: &Reading, facts: CommandFacts) -> Verdict {
        let branch = Facts::default().with(Flag::IsOwnLaneBranch, facts.own_lane_branch);
        let custody = |action| self.ask(GIT_CUSTODY.id, action, role, &branch);
        let beside_git = || {
            let read_only = reading.runs_only(|command| command.git >= GitEffect::Write);
            let known = Facts::default()
                .with(Flag::ReadOnly, read_only)
                .with(Flag::Confined, facts.confined);
            self.ask(WRITE_BOUNDARY.id, "shell.run", role, &known)
        };
        match reading.git {
            GitEffect::Integrate => custody("vcs.integrate").and_then(beside_git),
            GitEffect::Write => custody("vcs.write").and_then(beside_git),
            // Where nothing keeps `.git` read-only, what may be a git write is judged as one.
            GitEffect::Unknown if !facts.confined => beside_git().and_then(|| custody("vcs.write")),
            _ => beside_git(),
        }
    }

    pub(crate) fn dispatch(&self, role: Role, target: Target, open_flock: bool) -> Verdict {
        let mut facts = Facts::default().with(Flag::OpenFlock, open_flock);
        facts.target = Some(target);
        self.ask(DISPATCH_SCOPE.id, "dispatch", role, &facts)
    }

    /// May `role` add a public symbol, given whether one like it exists?
    pub fn duplicate(&self, role: Role, hit: bool, justified: bool) -> Verdict {
        let facts =
            Facts::default().with(Flag::DedupHit, hit).with(Flag::JustificationPresent, justified);
        self.ask(DEDUP_GATE.id, "fs.write", role, &facts)
    }

    /// May an agent that says it is `role` do more than read?
    pub fn identity(&self, role: Role, dispatch_known: bool) -> Verdict {
        let facts = Facts::default().with(Flag::DispatchKnown, dispatch_known);
        self.ask(IDENTITY.id, "act", role, &facts)
    }

    pub(crate) fn ask(&self, id: &str, action: &str, role: Role, facts: &Facts) -> Verdict {
        let Some(predicate) = self.predicate(id) else {
            return Verdict::unresolved(format!("there is no predicate `{id}`"), &["predicate"]);
        };
        let situation = Situation { role, spec: self.spec(role), facts };
        if let Some(steps) = self.trace.borrow_mut().as_mut() {
            steps.extend(
                predicate.rules_for(action).map(|rule| Step::new(predicate, rule, situation)),
            );
        }
        predicate.judge(action, situation)
    }
}
