//! Which spellings a file system takes for the same name.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::path::Path;

use unicode_normalization::UnicodeNormalization;

/// The differences between two names that a file system disregards.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Folding {
    /// None, as is usual on Linux.
    #[default]
    Exact,
    /// Unicode forms, such as `é` as one character or as two. Every Mac does.
    Forms,
    /// Case as well, as most Macs do.
    Case,
}

impl Folding {
    /// The one spelling that stands for all those of `text`.
    pub fn fold(self, text: &str) -> Cow<'_, str> {
        match self {
            Self::Exact => text.into(),
            Self::Forms => text.nfc().collect::<String>().into(),
            // By way of upper case, so that `ß`, `ſ` and `ς` meet `ss`, `s` and `σ`.
            Self::Case => {
                let upper = text.nfd().flat_map(char::to_uppercase);
                upper.flat_map(char::to_lowercase).nfc().collect::<String>().into()
            }
        }
    }

    /// Whether two names lead to the same entry of a folder.
    pub fn is_same(self, one: &OsStr, other: &OsStr) -> bool {
        let fold = |name: &OsStr| name.to_str().map(|name| self.fold(name).into_owned());
        one == other || (self != Self::Exact && fold(one).is_some_and(|it| Some(it) == fold(other)))
    }

    /// The rest of `path`, if it starts with some spelling of `folder`.
    pub fn beneath<'a>(self, path: &'a Path, folder: &Path) -> Option<&'a Path> {
        let mut rest = path.iter();
        let starts = |name| rest.next().is_some_and(|own| self.is_same(own, name));
        folder.iter().all(starts).then_some(rest.as_path())
    }

    /// The spellings of a folded character, which is the first of them.
    pub(super) fn spellings(self, folded: char) -> Vec<String> {
        let mut found = vec![folded.to_string()];
        found.extend((self == Self::Case).then(|| folded.to_uppercase().collect()));
        if self != Self::Exact {
            found.extend(found.clone().iter().map(|text| text.nfd().collect()));
        }
        let first = |at: &usize| !found[..*at].contains(&found[*at]);
        (0..found.len()).filter(first).map(|at| found[at].clone()).collect()
    }
}
