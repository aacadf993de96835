//! The fields that a task may have.

use strum::VariantArray;

use crate::layout::Format;
use crate::text::{is_numbered, labelled, normalize};

/// The commonest come first, since a misspelt name is taken for the first that it is near.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr, VariantArray,
)]
pub(crate) enum Field {
    Touch,
    Run,
    Covers,
    Verify,
    Evidence,
    Acceptance,
    After,
    #[strum(serialize = "Autonomy boundary")]
    Autonomy,
    #[strum(serialize = "Candidate Boundary")]
    CandidateBoundary,
    Commands,
    Coupling,
    Delegation,
    #[strum(serialize = "Justify-New")]
    JustifyNew,
    Mode,
    Owner,
    Read,
    Role,
    #[strum(serialize = "Stop if")]
    StopIf,
    #[strum(serialize = "Stop Rules")]
    StopRules,
    #[strum(serialize = "Verification Strategy")]
    Strategy,
}

/// Words that people reach for in place of a field's name.
const STAND_INS: [(Field, &[&str]); 4] = [
    (Field::Touch, &["touched", "touching", "files", "scope", "paths"]),
    (Field::Run, &["command", "cmd", "check", "test"]),
    (Field::After, &["depends", "dependson", "needs", "blockedby"]),
    (Field::Delegation, &["tier", "delegate"]),
];

fn letters(name: &str) -> impl Iterator<Item = u8> {
    name.bytes().filter(|b| !b" -_".contains(b)).map(|b| b.to_ascii_lowercase())
}

impl Field {
    /// The fields that make a task Keel's.
    pub(super) const FULL: [Self; 3] = [Self::Covers, Self::Verify, Self::Evidence];
    /// The fields that Keel does not have.
    pub(crate) const NEW: [Self; 4] = [Self::Run, Self::After, Self::Role, Self::JustifyNew];

    pub(crate) fn name(self) -> &'static str {
        self.into()
    }

    pub(super) fn named(name: &str) -> Option<Self> {
        // Every labelled line of the file comes here, and its first letter rules most names out.
        let initial = name.bytes().next()?.to_ascii_uppercase();
        let is_it =
            |known: &str| known.as_bytes()[0] == initial && letters(known).eq(letters(name));
        Self::VARIANTS.iter().copied().find(|field| is_it(field.name()))
    }

    /// The field that `name` misspells.
    pub(super) fn misspelt(name: &str) -> Option<Self> {
        let typed = name.to_lowercase();
        let close = |known: &str| {
            let slips = 1 + usize::from(known.len() > 4);
            known.len().abs_diff(typed.chars().count()) <= slips
                && strsim::osa_distance(&known.to_lowercase(), &typed) <= slips
        };
        Self::VARIANTS.iter().copied().find(|field| close(field.name()))
    }

    /// The field that `name` is another word for.
    pub(super) fn meant_by(name: &str) -> Option<Self> {
        let says = |words: &[&str]| words.iter().any(|word| word.bytes().eq(letters(name)));
        STAND_INS.iter().find(|(_, words)| says(words)).map(|(field, _)| *field)
    }

    /// The field that `name` qualifies or shortens, as `Run tests`, `After (soft)` and `Strategy` do.
    pub(super) fn within(name: &str) -> Option<Self> {
        let bare = name.split(['(', '[']).next()?.trim_end_matches([' ', '*', '_', '`']);
        let words = || bare.split(|c: char| !c.is_ascii_alphabetic()).filter(|w| !w.is_empty());
        let (first, last) = (words().next()?, words().next_back()?);
        let by_word = |word| Self::named(word).filter(|it| matches!(it, Self::Touch | Self::Run));
        Self::named(bare)
            .or_else(|| by_word(first))
            .or_else(|| by_word(last))
            .or_else(|| last.eq_ignore_ascii_case("strategy").then_some(Self::Strategy))
    }

    /// Whether the entries are sentences, which may themselves open with a label.
    pub(super) fn holds_prose(self) -> bool {
        use Field::*;
        !matches!(self, Touch | Run | After | Role | Mode | Owner | Delegation | Coupling | Read)
    }
}

/// One line under a field, or the value on the field's own line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Entry {
    pub line: usize,
    pub text: String,
    /// The line has no bullet and follows another entry, so it may be that entry's overflow.
    pub wrapped: bool,
}

#[derive(Clone, Debug)]
struct Declared {
    field: Field,
    line: usize,
    entries: Vec<Entry>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Fields(Vec<Declared>);

impl Fields {
    fn find(&self, field: Field) -> Option<&Declared> {
        self.0.iter().find(|declared| declared.field == field)
    }

    pub(crate) fn has(&self, field: Field) -> bool {
        self.find(field).is_some()
    }

    pub(crate) fn line(&self, field: Field) -> Option<usize> {
        self.find(field).map(|declared| declared.line)
    }

    pub(crate) fn entries(&self, field: Field) -> &[Entry] {
        self.find(field).map_or(&[], |declared| &declared.entries)
    }

    /// The entries as a capsule holds them, each with its line.
    pub(crate) fn numbered(&self, field: Field) -> impl Iterator<Item = (usize, String)> {
        let texts = self.entries(field).iter().map(|entry| (entry.line, normalize(&entry.text)));
        texts.filter(|(_, text)| !text.is_empty())
    }

    pub(crate) fn texts(&self, field: Field) -> Vec<String> {
        self.numbered(field).map(|(_, text)| text).collect()
    }

    /// All the entries as one text.
    pub(crate) fn text(&self, field: Field) -> String {
        self.texts(field).join(" ")
    }

    /// Each declared field, with its line and its number of entries.
    pub(crate) fn outline(&self) -> impl Iterator<Item = (Field, usize, usize)> {
        self.0.iter().map(|declared| (declared.field, declared.line, declared.entries.len()))
    }

    /// Forgets those of Keel's fields that are only remarks: any in a plan that is not OpenSpec's, and
    /// a lone `Verify:` or `Evidence:` with no entry in Keel's form.
    pub(super) fn drop_remarks(&mut self, format: Format) {
        let is_keels = |entry: &Entry| {
            let word = labelled(&entry.text).and_then(|(name, _)| name.split([' ', '(']).next());
            word.is_some_and(|word| {
                is_numbered(word, "Mm")
                    || ["strategy", "contract"].iter().any(|it| word.eq_ignore_ascii_case(it))
            })
        };
        let declared = || self.0.iter().filter(|declared| Field::FULL.contains(&declared.field));
        let is_meant = |it: &Declared| it.field == Field::Covers || it.entries.iter().any(is_keels);
        if format != Format::OpenSpec || (declared().count() == 1 && !declared().any(is_meant)) {
            self.0.retain(|declared| !Field::FULL.contains(&declared.field));
        }
    }

    /// Starts `field` afresh.
    pub(super) fn declare(&mut self, field: Field, line: usize) {
        self.0.retain(|declared| declared.field != field);
        self.0.push(Declared { field, line, entries: Vec::new() });
    }

    pub(super) fn push(&mut self, field: Field, line: usize, text: &str, bulleted: bool) {
        let declared = self.0.iter_mut().find(|declared| declared.field == field);
        if let Some(Declared { entries, .. }) = declared.filter(|_| !text.is_empty()) {
            let wrapped = !bulleted && !entries.is_empty();
            entries.push(Entry { line, text: text.to_owned(), wrapped });
        }
    }
}
