//! Whether an earlier write removed the symbol that is now added.

use std::collections::{HashMap, HashSet};

use shepherd_policy::DispatchId;

use crate::trail::{Key, Step};
use crate::tree::{self, Tree};

pub(super) struct Removals<'a> {
    tree: &'a Tree<'a>,
    /// The steps that concern each symbol, oldest first, and whether they removed it.
    steps: HashMap<&'a Key, Vec<(&'a Step, bool)>>,
    /// What the files that have been parsed declare now.
    declared: HashMap<&'a str, HashSet<Key>>,
}

impl<'a> Removals<'a> {
    pub(super) fn new(tree: &'a Tree<'a>, trail: impl Iterator<Item = &'a Step>) -> Self {
        let mut steps = HashMap::<_, Vec<_>>::new();
        for step in trail {
            for (keys, is_removal) in [(&step.added, false), (&step.removed, true)] {
                keys.iter().for_each(|key| steps.entry(key).or_default().push((step, is_removal)));
            }
        }
        Self { tree, steps, declared: HashMap::new() }
    }

    /// Whether adding `key` to `path` is the second half of the writer's move, or puts back what
    /// any coder took from that file. Either way, more must have been removed than added since.
    pub(super) fn make_room(&mut self, writer: Option<DispatchId>, path: &str, key: &Key) -> bool {
        let own = self.first_states(key, |step| step.by == writer);
        let all = self.first_states(key, |_| true);
        self.are_fewer(&own, key) || all.get(path) == Some(&true) && self.are_fewer(&all, key)
    }

    /// Whether each file had `key` before the first of these steps.
    fn first_states(&self, key: &Key, counts: impl Fn(&Step) -> bool) -> HashMap<&'a str, bool> {
        let steps = self.steps.get(key).into_iter().flatten().filter(|(step, _)| counts(step));
        steps.rev().map(|(step, is_removal)| (step.path.as_str(), *is_removal)).collect()
    }

    fn are_fewer(&mut self, had: &HashMap<&'a str, bool>, key: &Key) -> bool {
        let before = had.values().filter(|had| **had).count();
        before > 0 && had.keys().filter(|path| self.has(path, key)).count() < before
    }

    fn has(&mut self, path: &'a str, key: &Key) -> bool {
        let read = || {
            let symbols = tree::symbols(path, &self.tree.read(path).unwrap_or_default());
            symbols.into_iter().map(|symbol| (symbol.name, symbol.kind)).collect()
        };
        self.declared.entry(path).or_insert_with(read).contains(key)
    }
}
