//! Keeping a weave in step with what is committed.

use shepherd_policy::Actor;
use shepherd_project::ledger::Timestamp;

use super::{Choice, FIRST_LINE, Line, Mark, Parts, Story, Weave};
use crate::record::lines::{hunks, kept};
use crate::record::version::Version;

impl Weave {
    /// A weave starts from the file as it was before its first recorded change. This sets the
    /// committed version beneath that, and marks the difference as nobody's.
    pub(crate) fn underlay(&mut self, committed: &Version) {
        let (parts, first) =
            (Parts::of(committed), self.places(|at| self.lines[at].story.committed));
        let head = parts.texts();
        let hunks = hunks(&head, &self.texts(&first));
        let layer = self.layer(&Actor::default(), false);
        let mark = |adds| Mark { layer, adds, at: Timestamp::default(), cosmetic: false };
        let differs = |at: &usize| self.lines[*at].story.committed != parts.attributes[*at];
        let mut differing: Vec<_> = (0..FIRST_LINE).filter(differs).collect();
        let mut removed = Vec::new();
        for hunk in hunks {
            let place = self.gap(&first, &hunk.new).start;
            let story = Story { committed: true, marks: vec![mark(false)], form_of: None };
            let line = |at: usize| (place, Line { text: head[at].into(), story: story.clone() });
            removed.extend(hunk.old.map(line));
            differing.extend(&first[hunk.new]);
        }
        for at in differing {
            let story = &mut self.lines[at].story;
            story.marks.insert(0, mark(story.committed));
            story.committed = !story.committed;
        }
        self.insert(removed);
    }

    /// Takes in that `committed` is now the committed version. Lines that it has belong to nobody
    /// any more.
    pub(crate) fn follow(&mut self, committed: &Version) {
        if self.render(|at| self.lines[at].story.committed) == *committed {
            return;
        }
        let is_clean = self.version() == *committed;
        let in_commit = match self.as_some_authors_commit(committed) {
            _ if is_clean => (0..self.lines.len()).map(|at| self.is_present(at)).collect(),
            Some(in_commit) => in_commit,
            None => self.align(committed),
        };
        for region in (0..FIRST_LINE).map(|at| at..at + 1).chain(self.regions()) {
            let last_layer = |at: usize| Some(self.lines[at].story.last(self.is_active())?.layer);
            let moved =
                region.clone().filter(|at| in_commit[*at] != self.lines[*at].story.committed);
            let mut taken: Vec<_> = moved.filter_map(last_layer).collect();
            taken.dedup();
            // A removal with no known author is not treated as committed. It may be a stash, whose
            // lines can come back.
            let is_taken = |layer: usize| {
                !self.layers[layer].is_nobodys() && (is_clean || taken.contains(&layer))
            };
            let stories: Vec<_> =
                region.clone().map(|at| self.after_commit(at, in_commit[at], is_taken)).collect();
            self.lines[region].iter_mut().zip(stories).for_each(|(line, story)| line.story = story);
        }
        self.sweep();
    }

    fn after_commit(&self, at: usize, committed: bool, is_taken: impl Fn(usize) -> bool) -> Story {
        let story = &self.lines[at].story;
        let last = story.last(self.is_active());
        let is_settled = self.is_present(at) == committed;
        let is_spent = is_settled && last.is_some_and(|mark| is_taken(mark.layer));
        if story.committed == committed && !is_spent {
            return story.clone();
        }
        let marks = Vec::from_iter(last.filter(|_| !is_settled).copied());
        Story { committed, marks, form_of: story.form_of.filter(|_| !committed && !is_settled) }
    }

    /// Which lines `committed` has, if it is just what committing one agent or one session gives.
    /// Comparing texts could not tell one author's closing brace from another's.
    fn as_some_authors_commit(&self, committed: &Version) -> Option<Vec<bool>> {
        let authors = self.authors();
        let session = |one: &&Actor| {
            authors.iter().filter(|it| it.session == one.session).map(|it| (*it).clone()).collect()
        };
        let groups =
            authors.iter().map(|one| vec![(*one).clone()]).chain(authors.iter().map(session));
        let mut views = groups.map(|group| self.choose(&Choice::Authors(group)).in_commit());
        views.find(|view| self.render(|at| view[at]) == *committed)
    }

    /// Which lines `committed` has, by comparing it with the file. Those that the weave lacks are
    /// added, and each line that differs from the file is left with a mark.
    fn align(&mut self, committed: &Version) -> Vec<bool> {
        let (parts, present) = (Parts::of(committed), self.places(|at| self.is_present(at)));
        let (head, nobody) = (parts.texts(), self.layer(&Actor::default(), false));
        let unseen = Mark { layer: nobody, adds: true, at: Timestamp::default(), cosmetic: false };
        let mut in_commit: Vec<_> = (0..self.lines.len()).map(|at| self.is_present(at)).collect();
        in_commit[..FIRST_LINE].copy_from_slice(&parts.attributes);
        let mut differing: Vec<_> = (0..FIRST_LINE).map(|at| (at, unseen)).collect();
        let mut missing = Vec::new();
        for hunk in hunks(&head, &self.texts(&present)) {
            let gap = self.gap(&present, &hunk.new);
            let mut marks =
                gap.clone().filter_map(|at| self.lines[at].story.last(self.is_active()));
            let neighbour =
                Mark { cosmetic: false, ..marks.next_back().copied().unwrap_or(unseen) };
            let dead: Vec<_> = gap.clone().filter(|at| !self.is_present(*at)).collect();
            let pairs = kept(&hunks(&head[hunk.old.clone()], &self.texts(&dead)), hunk.old.len());
            let (mut pairs, mut place) = (pairs.into_iter().peekable(), gap.start);
            for (count, text) in head[hunk.old].iter().enumerate() {
                if let Some((_, found)) = pairs.next_if(|(old, _)| *old == count) {
                    (in_commit[dead[found]], place) = (true, dead[found] + 1);
                } else {
                    let marks = vec![Mark { adds: false, ..neighbour }];
                    let story = Story { committed: true, marks, form_of: None };
                    missing.push((place, Line { text: text.to_vec(), story }));
                }
            }
            present[hunk.new].iter().for_each(|at| in_commit[*at] = false);
            differing.extend(gap.map(|at| (at, neighbour)));
        }
        for (at, neighbour) in differing {
            let adds = self.is_present(at);
            let last = self.lines[at].story.last(self.is_active());
            if adds != in_commit[at] && last.is_none_or(|last| last.adds != adds) {
                self.lines[at].story.marks.push(Mark { adds, ..neighbour });
            }
        }
        missing.iter().rev().for_each(|(place, _)| in_commit.insert(*place, true));
        self.insert(missing);
        in_commit
    }
}
