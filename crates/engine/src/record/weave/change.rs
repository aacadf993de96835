//! Adding a change to a weave, and telling beforehand whose lines it would take.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

use shepherd_policy::Actor;
use shepherd_project::ledger::Timestamp;

use super::{FIRST_LINE, Line, Mark, Parts, Story, Weave};
use crate::record::lines::{Hunk, has_substance, hunks, kept, slide, survivors};
use crate::record::version::Version;

impl Weave {
    /// Marks what differs between the file as it is and `version` as `author`'s change.
    pub(crate) fn change(
        &mut self,
        version: &Version,
        author: &Actor,
        uncertain: bool,
        at: Timestamp,
    ) {
        let (parts, present) = (Parts::of(version), self.places(|at| self.is_present(at)));
        let (old, new) = (self.texts(&present), parts.texts());
        let flipped = (0..FIRST_LINE).filter(|at| self.is_present(*at) != parts.attributes[*at]);
        let mut flips: Vec<_> = flipped.map(|place| (place, false)).collect();
        let hunks = self.hunks(&present, [&old, &new], author);
        if hunks.is_empty() && flips.is_empty() {
            return;
        }
        let (respaced, forms) = self.forms(&present, &hunks, [&old, &new], author);
        let mut additions = Vec::new();
        for hunk in &hunks {
            flips.extend(hunk.old.clone().map(|line| (present[line], respaced.contains(&line))));
            let gap = self.gap(&present, &hunk.old);
            let revived = self.revivable(gap.clone(), &new[hunk.new.clone()]);
            // New lines follow those that they replace, which keeps each pair together.
            let mut place = hunk.old.clone().last().map_or(gap.start, |last| present[last] + 1);
            let mut revived = revived.into_iter().peekable();
            for (count, line) in hunk.new.clone().enumerate() {
                if let Some((dead, _)) = revived.next_if(|(_, new)| *new == count) {
                    flips.push((dead, false));
                    place = place.max(dead + 1);
                } else {
                    additions.push((revived.peek().map_or(place, |next| place.min(next.0)), line));
                }
            }
        }
        let layer = self.layer(author, uncertain);
        for (place, cosmetic) in flips {
            self.flip(place, Mark { layer, adds: !self.is_present(place), at, cosmetic });
        }
        let added = additions.into_iter().map(|(place, line)| {
            let form_of = forms.get(&line).copied();
            let marks = vec![Mark { layer, adds: true, at, cosmetic: form_of.is_some() }];
            (
                place,
                Line { text: new[line].into(), story: Story { committed: false, marks, form_of } },
            )
        });
        self.insert(added.collect());
        self.sweep();
    }

    /// Adds a mark, or drops the last one if this takes it back. A line that a stash takes away and
    /// a person brings back is thereby its first author's again.
    fn flip(&mut self, place: usize, mark: Mark) {
        let (layers, marks) = (&self.layers, &mut self.lines[place].story.marks);
        let takes_back = marks.last().is_some_and(|last| {
            let (earlier, own) = (&layers[last.layer], &layers[mark.layer]);
            earlier.is_active()
                && (earlier.author == own.author || own.is_nobodys() && marks.len() > 1)
        });
        let last = marks.pop_if(|_| takes_back);
        if self.is_present(place) != mark.adds {
            self.lines[place].story.marks.extend(last.into_iter().chain([mark]));
        }
    }

    /// The hunks between the `present` lines and new ones, placed so as to spare others' lines.
    fn hunks(&self, present: &[usize], sides: [&[&[u8]]; 2], author: &Actor) -> Vec<Hunk> {
        let owner = |line: usize| Some(&self.layers[self.owner(*present.get(line)?)?.0].author);
        let mut found = hunks(sides[0], sides[1]);
        slide(&mut found, sides, |old| {
            let above = old.start.checked_sub(1).and_then(owner);
            let splits_a_run = old.is_empty() && above.is_some() && above == owner(old.start);
            let weight = |line| owner(line).map_or(1, |owner| if owner == author { 0 } else { 2 });
            usize::from(splits_a_run) + old.map(weight).sum::<usize>()
        });
        found
    }

    /// The other agents' lines that only move or are respaced, and the owner of each new form.
    fn forms(
        &self,
        present: &[usize],
        hunks: &[Hunk],
        sides: [&[&[u8]]; 2],
        author: &Actor,
    ) -> (HashSet<usize>, HashMap<usize, usize>) {
        let is_anothers = |layer: &usize| {
            !self.layers[*layer].is_nobodys() && self.layers[*layer].author != *author
        };
        let owner = |line: usize| self.owner(present[line]).map(|it| it.0).filter(is_anothers);
        let (mut respaced, mut forms) = (HashSet::new(), HashMap::new());
        for Hunk { old, new } in survivors(hunks, sides, |line| owner(line).is_some()) {
            if let Some(layer) = owner(old.start)
                && old.clone().all(|line| owner(line) == Some(layer))
            {
                respaced.extend(old);
                forms.extend(new.map(|line| (line, layer)));
            }
        }
        (respaced, forms)
    }

    /// The places between the lines that stand on either side of `part` of `lines`.
    pub(super) fn gap(&self, lines: &[usize], part: &Range<usize>) -> Range<usize> {
        let start = part.start.checked_sub(1).map_or(FIRST_LINE, |above| lines[above] + 1);
        start..lines.get(part.end).copied().unwrap_or(self.lines.len())
    }

    /// The removed lines in `gap` that `new` brings back, each with its position in `new`.
    fn revivable(&self, gap: Range<usize>, new: &[&[u8]]) -> Vec<(usize, usize)> {
        let may_return = |at: &usize| self.lines[*at].story.form_of.is_none_or(self.is_active());
        let dead: Vec<_> = gap.filter(|at| !self.is_present(*at)).filter(may_return).collect();
        let pairs = kept(&hunks(&self.texts(&dead), new), dead.len());
        // A closing brace that happens to match an old one is a new line.
        let runs = pairs.chunk_by(|a, b| (a.0 + 1, a.1 + 1) == *b).filter(|run| {
            pairs.len() == new.len() || run.iter().any(|(_, line)| has_substance(new[*line]))
        });
        runs.flatten().map(|(old, new)| (dead[*old], *new)).collect()
    }

    /// The uncommitted lines that would be gone if `author` wrote `version`: the number of each in
    /// the file as it is, its owner, and when that wrote it.
    pub(crate) fn overwritten(
        &self,
        version: &Version,
        author: &Actor,
    ) -> Vec<(usize, &Actor, Timestamp)> {
        let (parts, present) = (Parts::of(version), self.places(|at| self.is_present(at)));
        let [old, new] = [self.texts(&present), parts.texts()]
            .map(|lines| lines.into_iter().map(as_an_editor_reads).collect::<Vec<_>>());
        let [old, new] =
            [&old, &new].map(|it| it.iter().map(AsRef::as_ref).collect::<Vec<&[u8]>>());
        let hunks = self.hunks(&present, [&old, &new], author);
        let owner = |line: usize| self.owner(present[line]);
        let survivors = survivors(&hunks, [&old, &new], |line| owner(line).is_some());
        let surviving: HashSet<_> = survivors.into_iter().flat_map(|hunk| hunk.old).collect();
        let removed = hunks.into_iter().flat_map(|hunk| hunk.old);
        let lost = removed.filter(|line| !surviving.contains(line) && has_substance(old[*line]));
        lost.filter_map(|line| {
            owner(line).map(|(layer, at)| (line + 1, &self.layers[layer].author, at))
        })
        .collect()
    }
}

/// A line as an editing tool's payload has it: in UTF-8, and with no carriage return at its end.
fn as_an_editor_reads(line: &[u8]) -> Cow<'_, [u8]> {
    if line.first() == Some(&0) {
        return line.into();
    }
    match String::from_utf8_lossy(line.strip_suffix(b"\r").unwrap_or(line)) {
        Cow::Borrowed(text) => text.as_bytes().into(),
        Cow::Owned(text) => text.into_bytes().into(),
    }
}
