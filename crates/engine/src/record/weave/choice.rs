//! A weave as it is for some of its authors: their diff, their commit, and the file without them.

use serde::{Deserialize, Serialize};
use shepherd_policy::Actor;
use shepherd_project::ledger::Timestamp;

use super::{EXECUTABLE, EXISTS, FIRST_LINE, Layer, Mark, Weave};
use crate::record::version::Version;

/// The lines of context in a diff, where no one else's change is nearer.
const CONTEXT: usize = 3;

/// Which layers are meant.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Choice {
    /// The active layers of these agents.
    Authors(Vec<Actor>),
    /// The layers that this undo was the last to turn off or on.
    Undo(u32),
}

impl Choice {
    fn has(&self, layer: &Layer) -> bool {
        match self {
            Self::Authors(authors) => layer.is_active() && authors.contains(&layer.author),
            Self::Undo(number) => layer.undos.last() == Some(number),
        }
    }
}

/// A weave with some layers chosen.
pub(crate) struct Chosen<'a> {
    weave: &'a Weave,
    layers: Vec<bool>,
    /// For each line, whether the file has it.
    now: Vec<bool>,
    /// Whether it would, with the chosen layers undone.
    undone: Vec<bool>,
    /// The chosen layers' lines that someone else has since replaced, with the mark that did.
    replaced: Vec<(usize, Mark)>,
}

/// Why changes cannot be taken apart from another's.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Conflict {
    /// Where, by line number in the file as it is. Empty if it is the file as a whole.
    pub(crate) lines: Vec<usize>,
    pub(crate) with: Box<Actor>,
}

impl Weave {
    pub(crate) fn choose(&self, choice: &Choice) -> Chosen<'_> {
        let layers: Vec<_> = self.layers.iter().map(|layer| choice.has(layer)).collect();
        let is_active_undone = |layer: usize| self.layers[layer].is_active() != layers[layer];
        let undone = self.lines.iter().map(|it| it.story.is_present(is_active_undone)).collect();
        let now = (0..self.lines.len()).map(|at| self.is_present(at)).collect();
        let chosen = Chosen { weave: self, layers, now, undone, replaced: Vec::new() };
        Chosen { replaced: chosen.find_replaced(), ..chosen }
    }

    /// Turns the chosen layers off, or on again.
    pub(crate) fn undo(&mut self, choice: &Choice, number: u32) {
        self.layers.iter_mut().filter(|it| choice.has(it)).for_each(|it| it.undos.push(number));
    }
}

impl Chosen<'_> {
    fn own_mark(&self, at: usize) -> Option<&Mark> {
        self.weave.lines[at].story.last(|layer| self.layers[layer])
    }

    fn last_mark(&self, at: usize) -> Option<&Mark> {
        self.weave.lines[at].story.last(self.weave.is_active())
    }

    /// The mark by which another added a line that the file has, and the commit has not.
    fn others_addition(&self, at: usize) -> Option<&Mark> {
        let story = &self.weave.lines[at].story;
        story.marks.first().filter(|mark| {
            self.now[at] && self.undone[at] && !story.committed && !self.layers[mark.layer]
        })
    }

    fn author(&self, mark: &Mark) -> &Actor {
        &self.weave.layers[mark.layer].author
    }

    /// Another's removal of a chosen line does no harm, unless that author put something in its
    /// place, or undoing would bring back what the line itself replaced.
    fn find_replaced(&self) -> Vec<(usize, Mark)> {
        let mut found = Vec::new();
        for region in self.weave.regions() {
            let mut additions: Vec<_> =
                region.clone().filter_map(|at| self.others_addition(at)).collect();
            additions.dedup();
            let returning = region.clone().filter(|at| self.undone[*at] && !self.now[*at]);
            let removals = returning.filter_map(|at| self.own_mark(at)).filter(|mark| !mark.adds);
            let first_return = removals.map(|mark| mark.at).min();
            for at in region {
                let story = &self.weave.lines[at].story;
                let is_own =
                    self.own_mark(at).is_some() || story.form_of.is_some_and(|it| self.layers[it]);
                let removal = self.last_mark(at).filter(|mark| {
                    let is_later = self.own_mark(at).is_none_or(|own| own.at < mark.at);
                    is_own && is_later && !self.layers[mark.layer] && !mark.adds && !mark.cosmetic
                });
                let Some(removal) = removal else { continue };
                let replaces =
                    |new: &&Mark| new.at >= removal.at && self.author(new) == self.author(removal);
                if additions.iter().any(replaces) || first_return.is_some_and(|at| at < removal.at)
                {
                    found.push((at, *removal));
                }
            }
        }
        found
    }

    /// For each line, whether the chosen authors left it in the file.
    fn as_left(&self) -> Vec<bool> {
        let mut left = self.now.clone();
        for (at, _) in &self.replaced {
            left[*at] = self.own_mark(*at).is_none_or(|mark| mark.adds);
        }
        left
    }

    /// Whether undoing would change the file, or meet a conflict.
    pub(crate) fn has_changes(&self) -> bool {
        self.now != self.undone || !self.replaced.is_empty()
    }

    /// When the chosen layers last made the file differ from its commit, if they still do.
    pub(crate) fn last_uncommitted(&self) -> Option<Timestamp> {
        let is_theirs = |at: &usize| {
            self.now[*at] != self.undone[*at]
                && self.now[*at] != self.weave.lines[*at].story.committed
        };
        (0..self.now.len()).filter(is_theirs).filter_map(|at| Some(self.last_mark(at)?.at)).max()
    }

    /// Whether some of the changes may be another's.
    pub(crate) fn is_uncertain(&self) -> bool {
        let changed = (0..self.now.len()).filter(|at| self.now[*at] != self.undone[*at]);
        changed.filter_map(|at| self.own_mark(at)).any(|it| self.weave.layers[it.layer].uncertain)
    }

    /// The authors of the chosen layers.
    pub(crate) fn authors(&self) -> impl Iterator<Item = &Actor> {
        let layers = self.weave.layers.iter().zip(&self.layers);
        layers.filter(|(_, is_chosen)| **is_chosen).map(|(layer, _)| &layer.author)
    }

    fn conflict(&self, places: impl Iterator<Item = usize>, with: &Mark) -> Conflict {
        let present = self.weave.places(|at| self.now[at]);
        let number = |at| (present.partition_point(|it| *it < at) + 1).min(present.len());
        let mut lines: Vec<_> = places.map(number).filter(|line| *line > 0).collect();
        lines.dedup();
        Conflict { lines, with: self.author(with).clone().into() }
    }

    /// The file with the chosen layers undone.
    pub(crate) fn undone(&self) -> Result<Version, Conflict> {
        if let Some((_, mark)) = self.replaced.first() {
            return Err(self.conflict(self.replaced.iter().map(|(at, _)| *at), mark));
        }
        let left = self.weave.places(|at| self.undone[at]);
        let additions = || left.iter().filter_map(|at| Some((*at, self.others_addition(*at)?)));
        let is_foreign = |mark: &&Mark| !self.layers[mark.layer];
        let remade = self.last_mark(EXISTS).filter(is_foreign).filter(|last| {
            self.own_mark(EXISTS).is_some_and(|own| own.at < last.at)
                && left.iter().any(|at| {
                    !self.now[*at] && self.own_mark(*at).is_some_and(|own| own.at < last.at)
                })
        });
        let has_binary = left.iter().any(|at| self.weave.lines[*at].text.first() == Some(&0));
        let is_orphaned = !self.undone[EXISTS] && (!left.is_empty() || self.undone[EXECUTABLE]);
        if is_orphaned || remade.is_some() || has_binary && left.len() > 1 {
            let other = additions().map(|(_, mark)| mark).next();
            let attributes = [EXISTS, EXECUTABLE].into_iter().filter_map(|at| self.last_mark(at));
            let with = other
                .into_iter()
                .chain(attributes)
                .find(is_foreign)
                .map(|mark| self.author(mark).clone());
            let lines = other.map(|mark| self.conflict(additions().map(|it| it.0), mark).lines);
            return Err(Conflict {
                lines: lines.unwrap_or_default(),
                with: with.unwrap_or_default().into(),
            });
        }
        Ok(self.weave.render(|at| self.undone[at]))
    }

    /// For each line, whether a commit of the chosen changes alone has it.
    pub(super) fn in_commit(&self) -> Vec<bool> {
        let lines = self.as_left().into_iter().zip(&self.undone).zip(&self.weave.lines);
        lines
            .map(|((left, undone), line)| if left == *undone { line.story.committed } else { left })
            .collect()
    }

    /// The committed version, and that with the chosen changes alone. It is a conflict if they
    /// replace what another has not yet committed.
    pub(crate) fn committable(&self) -> Result<[Version; 2], Conflict> {
        let (left, in_commit) = (self.as_left(), self.in_commit());
        let is_committed = |at: usize| self.weave.lines[at].story.committed;
        let earlier = |at: usize| {
            let is_others =
                |layer: usize| !self.layers[layer] && self.weave.layers[layer].is_active();
            self.weave.lines[at].story.last(is_others)
        };
        let is_added = |at: usize| in_commit[at] && !is_committed(at);
        for region in self.weave.regions().into_iter().filter(|it| it.clone().any(is_added)) {
            let mut taken =
                region.filter(|at| self.undone[*at] && !left[*at] && !is_committed(*at));
            if let Some((at, mark)) = taken.find_map(|at| Some((at, earlier(at)?))) {
                return Err(self.conflict([at].into_iter(), mark));
            }
        }
        let lines = self.weave.places(|at| in_commit[at]);
        let has_binary = lines.iter().any(|at| self.weave.lines[*at].text.first() == Some(&0));
        if !in_commit[EXISTS] && !lines.is_empty() || has_binary && lines.len() > 1 {
            let other = (0..left.len())
                .filter(|at| self.undone[*at] != is_committed(*at))
                .find_map(earlier);
            let with = other.map(|mark| self.author(mark).clone()).unwrap_or_default();
            return Err(Conflict { lines: Vec::new(), with: with.into() });
        }
        Ok([self.weave.render(is_committed), self.weave.render(|at| in_commit[at])])
    }

    /// The two sides of the chosen changes' diff, and how many lines of context it should have.
    ///
    /// The diff is against the commit if the changes stand alone, and otherwise against the file
    /// without them. Its context stops short of others' changes, so that it mostly fits both.
    pub(crate) fn sides(&self) -> ([Version; 2], usize) {
        let left = self.as_left();
        let is_committed = |at: usize| self.weave.lines[at].story.committed;
        let is_own = |at: usize| left[at] != self.undone[at];
        let stands_alone =
            (0..left.len()).all(|at| !is_own(at) || self.undone[at] == is_committed(at));
        let sides = self.committable().ok().filter(|_| stands_alone).unwrap_or_else(|| {
            [self.weave.render(|at| self.undone[at]), self.weave.render(|at| left[at])]
        });
        let (mut context, mut last) = (CONTEXT, None);
        let mut common = 0;
        for at in FIRST_LINE..left.len() {
            if is_own(at) || self.now[at] != is_committed(at) {
                if last.is_some_and(|was_own| was_own != is_own(at)) {
                    context = context.min(common);
                }
                (last, common) = (Some(is_own(at)), 0);
            } else {
                common += usize::from(self.now[at]);
            }
        }
        (sides, context.max(1))
    }
}
