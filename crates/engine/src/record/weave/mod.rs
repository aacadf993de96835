//! Every line that a file has had since its last commit, in order, with who added and removed each.
//!
//! A line is in the file if the last active mark on it says so. Taking one agent's changes out is
//! therefore a matter of not counting its marks, and neighbouring lines never conflict. `change`
//! adds marks, `commits` follows HEAD, and `choice` reads a weave for some of its authors. Nothing
//! here does I/O.

mod change;
mod choice;
mod commits;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use shepherd_policy::Actor;
use shepherd_project::ledger::Timestamp;

pub(super) use self::choice::{Choice, Conflict};
use super::version::Version;

/// A file's attributes are its weave's first lines, so that they are marked and undone like the rest.
const EXISTS: usize = 0;
const EXECUTABLE: usize = 1;
const NO_FINAL_NEWLINE: usize = 2;
const FIRST_LINE: usize = 3;

/// Content without lines stands as one line that starts with one of these. No text has a zero byte.
const BINARY: &[u8] = b"\0b";
const LINK: &[u8] = b"\0l";
const LARGE: &[u8] = b"\0x";

/// One author's changes to the file, which are undone together.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Layer {
    /// The default stands for a person, or anything else that no agent was seen to do.
    pub(super) author: Actor,
    /// Another's work overlapped, so some of it may not be the author's.
    pub(super) uncertain: bool,
    /// The undos that have turned it off and on again, by number.
    pub(super) undos: Vec<u32>,
}

impl Layer {
    pub(super) fn is_active(&self) -> bool {
        self.undos.len().is_multiple_of(2)
    }

    pub(super) fn is_nobodys(&self) -> bool {
        self.author.session.is_none()
    }
}

/// A layer's adding or removing of a line.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
struct Mark {
    layer: usize,
    adds: bool,
    at: Timestamp,
    /// It only moved another's line, or changed its white space.
    cosmetic: bool,
}

/// What has happened to a line.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
struct Story {
    committed: bool,
    marks: Vec<Mark>,
    /// The layer whose line this is a moved or respaced form of. It goes if that layer does.
    form_of: Option<usize>,
}

#[derive(Debug, Clone, Default)]
struct Line {
    /// Without its newline.
    text: Vec<u8>,
    story: Story,
}

/// One file's lines.
#[derive(Debug, Clone)]
pub(super) struct Weave {
    pub(super) layers: Vec<Layer>,
    lines: Vec<Line>,
}

/// A weave without its text, as a checkpoint stores it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Outline {
    layers: Vec<Layer>,
    /// Each story, and how many lines in a row have it.
    runs: Vec<(usize, Story)>,
}

/// A version in the terms of a weave.
#[derive(PartialEq, Eq)]
struct Parts<'a> {
    attributes: [bool; FIRST_LINE],
    lines: Vec<Cow<'a, [u8]>>,
}

impl<'a> Parts<'a> {
    fn of(version: &'a Version) -> Self {
        let whole = |kind: &[u8], bytes: &[u8]| vec![[kind, bytes].concat().into()];
        let mut attributes = [*version != Version::Absent, false, false];
        attributes[EXECUTABLE] = matches!(version, Version::File { executable: true, .. });
        let lines = match version {
            Version::Link(target) => whole(LINK, target),
            Version::Large(stamp) => whole(LARGE, stamp.as_bytes()),
            _ if version.is_binary() => whole(BINARY, version.bytes()),
            _ => {
                let bytes = version.bytes();
                attributes[NO_FINAL_NEWLINE] = bytes.last().is_some_and(|last| *last != b'\n');
                let lines = bytes.split_inclusive(|byte| *byte == b'\n');
                lines.map(|line| line.strip_suffix(b"\n").unwrap_or(line).into()).collect()
            }
        };
        Self { attributes, lines }
    }

    fn texts(&self) -> Vec<&[u8]> {
        self.lines.iter().map(AsRef::as_ref).collect()
    }
}

impl Story {
    fn last(&self, is_active: impl Fn(usize) -> bool) -> Option<&Mark> {
        self.marks.iter().rfind(|mark| is_active(mark.layer))
    }

    fn is_present(&self, is_active: impl Fn(usize) -> bool) -> bool {
        self.form_of.is_none_or(&is_active)
            && self.last(is_active).map_or(self.committed, |mark| mark.adds)
    }
}

impl Weave {
    /// A file that nobody has changed.
    pub(super) fn new(version: &Version) -> Self {
        let Parts { attributes, lines } = Parts::of(version);
        let line = |text, committed| Line { text, story: Story { committed, ..Story::default() } };
        let attributes = attributes.into_iter().map(|is_set| line(Vec::new(), is_set));
        let lines = attributes.chain(lines.into_iter().map(|text| line(text.into_owned(), true)));
        Self { layers: Vec::new(), lines: lines.collect() }
    }

    fn is_active(&self) -> impl Fn(usize) -> bool + Copy {
        |layer| self.layers[layer].is_active()
    }

    fn is_present(&self, at: usize) -> bool {
        self.lines[at].story.is_present(self.is_active())
    }

    /// The places of the lines that `has`, less the attributes.
    fn places(&self, has: impl Fn(usize) -> bool) -> Vec<usize> {
        (FIRST_LINE..self.lines.len()).filter(|at| has(*at)).collect()
    }

    fn texts(&self, places: &[usize]) -> Vec<&[u8]> {
        places.iter().map(|at| &*self.lines[*at].text).collect()
    }

    /// The layer that an uncommitted line in the file belongs to, and since when.
    fn owner(&self, at: usize) -> Option<(usize, Timestamp)> {
        let story = &self.lines[at].story;
        let mark = story.last(self.is_active()).filter(|_| !story.committed)?;
        Some((story.form_of.unwrap_or(mark.layer), mark.at))
    }

    /// The file as it is.
    pub(super) fn version(&self) -> Version {
        self.render(|at| self.is_present(at))
    }

    /// The file that the lines which `has` make up.
    fn render(&self, has: impl Fn(usize) -> bool) -> Version {
        let (texts, executable) = (self.texts(&self.places(&has)), has(EXECUTABLE));
        match texts[..] {
            [] if !has(EXISTS) => Version::Absent,
            [only] if let Some(target) = only.strip_prefix(LINK) => Version::Link(target.into()),
            [only] if let Some(stamp) = only.strip_prefix(LARGE) => {
                Version::Large(String::from_utf8_lossy(stamp).into_owned())
            }
            [only] if let Some(bytes) = only.strip_prefix(BINARY) => {
                Version::File { bytes: bytes.into(), executable }
            }
            _ => {
                let mut bytes = texts.join(&b'\n');
                bytes.extend((!texts.is_empty() && !has(NO_FINAL_NEWLINE)).then_some(b'\n'));
                Version::File { bytes, executable }
            }
        }
    }

    /// The runs of lines that have been changed, with no untouched line among them.
    fn regions(&self) -> Vec<Range<usize>> {
        let (mut found, mut start) = (Vec::new(), FIRST_LINE);
        let is_marked = |line: &Line| !line.story.marks.is_empty();
        for run in self.lines[FIRST_LINE..].chunk_by(|a, b| is_marked(a) == is_marked(b)) {
            found.extend(is_marked(&run[0]).then_some(start..start + run.len()));
            start += run.len();
        }
        found
    }

    /// Each line of the file, with the layer that it belongs to if it is uncommitted.
    pub(super) fn blame(&self) -> Vec<(&[u8], Option<&Layer>)> {
        let line = |at: usize| (&*self.lines[at].text, self.owner(at).map(|it| &self.layers[it.0]));
        self.places(|at| self.is_present(at)).into_iter().map(line).collect()
    }

    /// The agents that have a mark on any line.
    pub(super) fn authors(&self) -> Vec<&Actor> {
        let mut is_used = vec![false; self.layers.len()];
        for Line { story, .. } in &self.lines {
            let layers = story.marks.iter().map(|mark| mark.layer).chain(story.form_of);
            layers.for_each(|layer| is_used[layer] = true);
        }
        let mut found = Vec::new();
        for (layer, _) in self.layers.iter().zip(is_used).filter(|(_, is_used)| *is_used) {
            if !layer.is_nobodys() && !found.contains(&&layer.author) {
                found.push(&layer.author);
            }
        }
        found
    }

    /// The active layer for these changes, which is added if there is none.
    fn layer(&mut self, author: &Actor, uncertain: bool) -> usize {
        let layer = Layer { author: author.clone(), uncertain, undos: Vec::new() };
        self.layers.iter().position(|known| *known == layer).unwrap_or_else(|| {
            self.layers.push(layer);
            self.layers.len() - 1
        })
    }

    /// Puts each new line before the one that is now at its place.
    fn insert(&mut self, mut new: Vec<(usize, Line)>) {
        new.sort_by_key(|(place, _)| *place);
        let mut new = new.into_iter().peekable();
        for (at, line) in std::mem::take(&mut self.lines).into_iter().enumerate() {
            while let Some((_, new)) = new.next_if(|(place, _)| *place <= at) {
                self.lines.push(new);
            }
            self.lines.push(line);
        }
        self.lines.extend(new.map(|(_, line)| line));
    }

    /// Drops the lines that no undo can bring back.
    fn sweep(&mut self) {
        let mut at = 0;
        self.lines.retain(|Line { story, .. }| {
            at += 1;
            at <= FIRST_LINE || story.committed || !story.marks.is_empty()
        });
    }

    /// The outline, and the text of all lines, each after its length.
    pub(super) fn save(&self) -> (Outline, Vec<u8>) {
        let runs = self.lines.chunk_by(|a, b| a.story == b.story);
        let runs = runs.map(|run| (run.len(), run[0].story.clone())).collect();
        let mut text = Vec::new();
        for line in &self.lines {
            text.extend(u32::try_from(line.text.len()).unwrap_or(u32::MAX).to_le_bytes());
            text.extend(&line.text);
        }
        (Outline { layers: self.layers.clone(), runs }, text)
    }

    /// What [`Weave::save`] gave, unless the two parts do not fit.
    pub(super) fn load(Outline { layers, runs }: &Outline, mut text: &[u8]) -> Option<Self> {
        let mut lines = Vec::new();
        for (count, story) in runs {
            let mut named = story.marks.iter().map(|mark| mark.layer).chain(story.form_of);
            named.all(|layer| layer < layers.len()).then_some(())?;
            for _ in 0..*count {
                let (length, rest) = text.split_first_chunk()?;
                let own;
                (own, text) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
                lines.push(Line { text: own.into(), story: story.clone() });
            }
        }
        (text.is_empty() && lines.len() >= FIRST_LINE)
            .then(|| Self { layers: layers.clone(), lines })
    }
}
