//! A whole plan's tasks, compiled once in a process.
//!
//! A run reads the root's plan and each lane's copy again for every question. The copies differ only
//! in their ticks, on which no contract depends, and compiling is most of the cost of reading them.

use std::borrow::Cow;
use std::cell::RefCell;
use std::rc::Rc;

use anyhow::Result;
use shepherd_contract::layout::Location;
use shepherd_contract::{Defaults, Problem};

use crate::runs::item::Item;
use crate::tasks::Change;

/// One task of a plan.
#[derive(Clone)]
pub(crate) struct Compiled {
    pub(crate) item: Item,
    pub(crate) diagnostics: Vec<Problem>,
    /// Each with its file and line.
    pub(crate) warnings: Vec<String>,
}

/// All that a compilation depends on, if it looks at no other file.
type Inputs = (Location, Defaults, String);

thread_local! {
    static LAST: RefCell<Option<(Inputs, Rc<[Compiled]>)>> = const { RefCell::new(None) };
}

/// Every task of `change`, in the plan's order.
pub(crate) fn tasks(change: &Change) -> Result<Vec<Compiled>> {
    let inputs = (change.location().clone(), change.defaults.clone(), unticked(change));
    let known = LAST.with_borrow(|last| {
        last.as_ref().filter(|(known, _)| *known == inputs).map(|(_, all)| Rc::clone(all))
    });
    let all = known.map_or_else(|| compile(change, inputs), Ok)?;
    let ticks = change.plan().tasks().iter().map(|task| task.checked);
    let mut all = all.to_vec();
    all.iter_mut().zip(ticks).for_each(|(compiled, ticked)| compiled.item.ticked = ticked);
    Ok(all)
}

fn compile(change: &Change, inputs: Inputs) -> Result<Rc<[Compiled]>> {
    let (file, looked) = (change.tasks_file(), change.looks());
    let one = |task| {
        let compiled = change.compile(task);
        let warnings = compiled.warnings.iter().map(|warning| warning.located(&file)).collect();
        let item = Item::new(task, compiled.capsule)?;
        Ok(Compiled { item, diagnostics: compiled.diagnostics, warnings })
    };
    let all = change.plan().tasks().iter().map(one).collect::<Result<Rc<[_]>>>()?;
    if change.looks() == looked {
        LAST.set(Some((inputs, Rc::clone(&all))));
    }
    Ok(all)
}

/// The plan's text, with each task's own box cleared.
fn unticked(change: &Change) -> String {
    let mut lines: Vec<_> = change.plan().text().split('\n').map(Cow::from).collect();
    for task in change.plan().tasks().iter().filter(|task| task.checked) {
        let Some(line) = task.line.checked_sub(1).and_then(|at| lines.get_mut(at)) else {
            continue;
        };
        if line.trim_start().starts_with("- [x]") {
            *line = line.replacen("[x]", "[ ]", 1).into();
        }
    }
    lines.join("\n")
}
