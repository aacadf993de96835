//! Whether an earlier write removed the symbol that is now added.

use std::collections::{BTreeMap, HashMap, HashSet};

use shepherd_policy::DispatchId;

use super::rewrite::Rewrite;
use crate::trail::{Key, Step};
use crate::tree::{self, Tree};

pub(super) struct Removals<'a> {
    tree: &'a Tree<'a>,
    /// The call's own files, which a fenced command has already changed in the tree.
    rewrites: &'a BTreeMap<String, Rewrite>,
    /// The steps that concern each symbol, oldest first, and whether they removed it.
    steps: HashMap<&'a Key, Vec<(&'a Step, bool)>>,
    /// What the files that have been parsed declared before the call.
    declared: HashMap<&'a str, HashSet<Key>>,
}

impl<'a> Removals<'a> {
    pub(super) fn new(
        tree: &'a Tree<'a>,
        rewrites: &'a BTreeMap<String, Rewrite>,
        trail: impl Iterator<Item = &'a Step>,
    ) -> Self {
        let mut steps = HashMap::<_, Vec<_>>::new();
        for step in trail {
            for (keys, is_removal) in [(&step.added, false), (&step.removed, true)] {
                keys.iter().for_each(|key| steps.entry(key).or_default().push((step, is_removal)));
            }
        }
        Self { tree, rewrites, steps, declared: HashMap::new() }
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
            let before = self.rewrites.get(path).map(|text| text.before.clone());
            let text = before.or_else(|| self.tree.read(path)).unwrap_or_default();
            let symbols = tree::symbols(path, &text);
            symbols.into_iter().map(|symbol| (symbol.name, symbol.kind)).collect()
        };
        self.declared.entry(path).or_insert_with(read).contains(key)
    }
}
