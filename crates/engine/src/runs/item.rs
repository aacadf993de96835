//! A task, as far as a run cares.

use std::cell::LazyCell;
use std::ops::Deref;
use std::rc::Rc;

use anyhow::Result;
use shepherd_contract::{Capsule, Task};
use shepherd_policy::{Folding, Role, Scope};

use crate::tasks::scope_of;

/// A task in one copy of the plan. The copies share all but their ticks, so this is cheap to clone.
#[derive(Debug, Clone)]
pub(crate) struct Item {
    pub(crate) ticked: bool,
    pub(super) written: Rc<Written>,
}

/// What the plan says of a task.
#[derive(Debug)]
pub(crate) struct Written {
    pub(crate) id: String,
    pub(crate) title: String,
    pub(crate) line: usize,
    pub(crate) group: Option<String>,
    pub(crate) scope: Scope,
    pub(crate) after: Vec<String>,
    pub(crate) role: Role,
    pub(crate) commands: Vec<String>,
    /// The later task of its lane whose checks stand for its own.
    pub(crate) checked_with: Option<String>,
    /// Whether its checks must be seen to fail before the work.
    pub(crate) red_first: bool,
    /// Its id, `Touch` and `Run` lines, in a form that is hashed and stored.
    pub(crate) terms: String,
    /// None if the task does not compile.
    pub(super) fingerprint: Option<OnDemand>,
}

/// A step of a run needs the fingerprints of only a few tasks, so each is worked out on demand.
pub(crate) type OnDemand = LazyCell<String, Box<dyn FnOnce() -> String>>;

impl Item {
    pub(crate) fn new(task: &Task, capsule: Option<Capsule>, folding: Folding) -> Result<Self> {
        let known = capsule.as_ref();
        let is_worker = known.is_some_and(|it| it.role.as_deref() == Some("worker"));
        let scope =
            known.map(scope_of).transpose()?.unwrap_or_default().folded(folding).into_owned();
        let commands: Vec<_> =
            known.iter().flat_map(|it| &it.run).map(|run| run.command.clone()).collect();
        let written = Written {
            terms: format!("{} {scope}\0{commands:?}", task.id),
            id: task.id.clone(),
            title: task.title.clone(),
            line: task.line,
            group: task.group.clone(),
            scope,
            after: known.map(|it| it.after.clone()).unwrap_or_default(),
            role: if is_worker { Role::Worker } else { Role::Coder },
            commands,
            checked_with: known.and_then(|it| it.checked_with.clone()),
            red_first: known.is_some_and(Capsule::is_red_green),
            fingerprint: capsule.map(|it| OnDemand::new(Box::new(move || it.fingerprint().value))),
        };
        Ok(Self { ticked: task.checked, written: Rc::new(written) })
    }

    pub(crate) fn compiles(&self) -> bool {
        self.fingerprint.is_some()
    }

    pub(crate) fn fingerprint(&self) -> Option<&str> {
        self.fingerprint.as_ref().map(|hash| hash.as_str())
    }

    /// Whether both come from one compilation of the same task.
    pub(crate) fn is_copy_of(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.written, &other.written)
    }

    pub(crate) fn has_contract_of(&self, other: &Self) -> bool {
        self.is_copy_of(other) || self.fingerprint() == other.fingerprint()
    }
}

impl Deref for Item {
    type Target = Written;

    fn deref(&self) -> &Written {
        &self.written
    }
}
