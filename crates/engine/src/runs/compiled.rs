//! A whole plan's tasks, compiled and scheduled once in a process.
//!
//! A run reads the root's plan and each lane's copy again for every question. The copies differ only
//! in their ticks, on which no contract depends, and compiling is most of the cost of reading them.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::Result;
use shepherd_contract::layout::Location;
use shepherd_contract::{Defaults, Problem};
use shepherd_policy::{Folding, Sharing};
use shepherd_project::{Project, folding_in, is_file_in};

use crate::runs::item::Item;
use crate::runs::plan::Plan;
use crate::runs::schedule::schedule;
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
type Inputs = (Location, Defaults, Folding, String);

/// A plan as [`schedule`] left it, and all else that this depended on.
struct Scheduled {
    plan: Plan,
    sharing: Sharing,
    /// Each path that was looked at, and whether it was a file.
    looks: BTreeMap<String, bool>,
}

thread_local! {
    static LAST: RefCell<Option<(Inputs, Rc<[Compiled]>)>> = const { RefCell::new(None) };
    static LAST_SCHEDULED: RefCell<Option<Scheduled>> = const { RefCell::new(None) };
}

/// Every task of `change` in `tree`, in the plan's order.
pub(crate) fn tasks(tree: &Project, change: &Change) -> Result<Vec<Compiled>> {
    let inputs = (
        change.location().clone(),
        change.defaults.clone(),
        folding_in(tree.root()),
        unticked(change),
    );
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
        let item = Item::new(task, compiled.capsule, inputs.2)?;
        Ok(Compiled { item, diagnostics: compiled.diagnostics, warnings })
    };
    let all = change.plan().tasks().iter().map(one).collect::<Result<Rc<[_]>>>()?;
    if change.looks() == looked {
        LAST.set(Some((inputs, Rc::clone(&all))));
    }
    Ok(all)
}

/// Does what [`schedule`] does for the plan in `file`.
pub(crate) fn schedule_in(tree: &Project, file: &str, plan: &mut Plan) -> Result<()> {
    let (sharing, is_file) =
        (&tree.config()?.guard.shared, |path: &str| is_file_in(tree.root(), path));
    let holds = |last: &Scheduled| {
        last.plan.items.len() == plan.items.len()
            && last.plan.items.iter().zip(&plan.items).all(|(then, now)| then.is_copy_of(now))
            && (&last.plan.done, &last.sharing) == (&plan.done, sharing)
            && last.looks.iter().all(|(path, was_file)| is_file(path) == *was_file)
    };
    let last = LAST_SCHEDULED.take().filter(holds).unwrap_or_else(|| {
        let (items, done, keeps_file_order) =
            (plan.items.clone(), plan.done.clone(), plan.keeps_file_order);
        let (mut plan, looks) = (
            Plan { items, done, keeps_file_order, ..Plan::default() },
            RefCell::new(BTreeMap::new()),
        );
        schedule(file, &mut plan, sharing, &|path| {
            *looks.borrow_mut().entry(path.to_owned()).or_insert_with(|| is_file(path))
        });
        Scheduled { plan, sharing: sharing.clone(), looks: looks.into_inner() }
    });
    (plan.lanes, plan.waves) = (last.plan.lanes.clone(), last.plan.waves.clone());
    plan.problems.extend(last.plan.problems.iter().cloned());
    LAST_SCHEDULED.set(Some(last));
    Ok(())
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

#[cfg(test)]
mod tests {
    use std::fs;

    use shepherd_contract::layout::Location;
    use shepherd_project::{Git, Project};

    use crate::runs::plan::Plan;

    #[test]
    fn a_plan_is_scheduled_anew_when_anything_that_bears_on_that_changes() {
        let dir = tempfile::tempdir().unwrap();
        let root = dir.path().canonicalize().unwrap();
        Git::new(&root).bytes(["init", "-q"]).unwrap();
        let location = Location::openspec("", "x");
        let write = |path: &str, text: &str| {
            fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
            fs::write(root.join(path), text).unwrap();
        };
        let plan = |tick, touch| {
            let first = format!("- [{tick}] 1.1 A\n  - Touch: chart.js\n  - Run: true\n");
            write(
                location.file(),
                &format!("{first}- [ ] 1.2 B\n  - Touch: {touch}\n  - Run: true\n"),
            );
        };
        let overlaps = || {
            let tree = Project::at(&root).unwrap();
            !Plan::read(&tree, &location, |_| true).unwrap().problems.is_empty()
        };
        plan(' ', "**/*.md");
        assert!(!overlaps());
        write("chart.js/README.md", "");
        assert!(overlaps());
        plan('x', "**/*.md");
        assert!(!overlaps());
        plan(' ', "**/*.md");
        assert!(overlaps());
        plan(' ', "other");
        assert!(!overlaps());
        plan(' ', "chart.js");
        assert!(overlaps());
        write(".shepherd/shepherd.toml", "[guard]\nshared = [\"chart.js\"]\n");
        assert!(!overlaps());
    }
}
