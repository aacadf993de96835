//! One entry of a scope.

use std::sync::Arc;

use super::name::Name;
use super::{Folding, ScopeError, wildcard};

const MAX_BYTES: usize = 1024;
const MAX_ALTERNATIVES: usize = 64;

#[derive(Debug, Clone)]
pub(super) struct Glob {
    /// The entry in its clean form, which parses to this same glob.
    pub(super) text: String,
    /// Whether it takes paths out of the scope: `!src/generated`.
    pub(super) excludes: bool,
    /// The length of all its spellings together.
    pub(super) expanded_bytes: usize,
    alternatives: Arc<[Alternative]>,
}

/// A glob with no braces.
#[derive(Debug, Clone)]
struct Alternative {
    text: String,
    /// Ends in [`Name::Folders`] if it may name a folder, since that means all beneath it.
    names: Vec<Name>,
    /// The path that it spells, if it has no wildcard and no final slash.
    path: Option<String>,
}

impl Glob {
    pub(super) fn parse(entry: &str) -> Result<Self, ScopeError> {
        let error = |problem| ScopeError::new(entry, problem);
        let fits = |text: &str| {
            if text.len() > MAX_BYTES { Err(error("is longer than 1024 bytes")) } else { Ok(()) }
        };
        fits(entry)?;
        let entry = entry.trim();
        let excluded = entry.strip_prefix('!');
        let body = excluded.unwrap_or(entry);
        if body.is_empty() {
            return Err(error("is empty"));
        }
        let body = clean(body);
        let choices =
            expand(&body).ok_or_else(|| error("has more than 64 alternatives in its braces"))?;
        // Braces may be part of a file's name, so the entry also stands for itself.
        let spellings = choices.iter().chain([&body]);
        let climbs = |text: &String| text.contains("..") && text.split('/').any(|it| it == "..");
        if spellings.clone().any(climbs) {
            return Err(error("holds `..`; write it from the root of the work tree"));
        }
        let expanded_bytes = spellings.clone().map(String::len).sum();
        let alternatives = spellings.map(|spelling| Alternative::parse(spelling)).collect();
        let text = if excluded.is_some() { format!("!{body}") } else { body };
        // Limit the cleaned text too. It can be longer than what was typed, and the ledger must be
        // able to read it back.
        fits(&text)?;
        Ok(Self { text, excludes: excluded.is_some(), expanded_bytes, alternatives })
    }

    /// The same entry, for paths that have been folded. Its text stays as it was typed.
    pub(super) fn folded(&self, folding: Folding) -> Self {
        let fold = |own: &Alternative| Alternative {
            path: own.path.clone(),
            ..Alternative::parse(&folding.fold(&own.text))
        };
        Self { alternatives: self.alternatives.iter().map(fold).collect(), ..self.clone() }
    }

    /// The names of each way to read its braces.
    pub(super) fn spellings(&self) -> impl Iterator<Item = &[Name]> {
        self.alternatives.iter().map(|own| own.names.as_slice())
    }

    pub(super) fn matches(&self, path: &[&str]) -> bool {
        self.matches_with(path, None)
    }

    /// Whether it matches `path` or a folder above it.
    pub(super) fn encloses(&self, path: &[&str]) -> bool {
        self.matches_with(path, Some(&Name::Folders))
    }

    fn matches_with(&self, path: &[&str], last: Option<&Name>) -> bool {
        self.spellings().any(|names| {
            wildcard::matches(names.iter().chain(last), path.iter().copied(), Name::takes)
        })
    }

    pub(super) fn covers(&self, other: &Self, is_file: &dyn Fn(&str) -> bool) -> bool {
        let covered = |inner: &Alternative| {
            self.alternatives
                .iter()
                .any(|outer| wildcard::covers(&outer.names, inner.likely(is_file)))
        };
        other.alternatives.iter().all(covered)
    }

    pub(super) fn meets(&self, other: &Self, is_file: &dyn Fn(&str) -> bool) -> bool {
        self.alternatives.iter().any(|left| {
            other.alternatives.iter().any(|right| {
                wildcard::meets(left.likely(is_file), right.likely(is_file))
                    || wildcard::covers(&left.names, &right.names)
                    || wildcard::covers(&right.names, &left.names)
            })
        })
    }

    pub(super) fn stems(&self) -> impl Iterator<Item = String> {
        self.alternatives.iter().map(|own| {
            let literal = own.names.iter().map_while(Name::as_literal);
            literal.map(|name| name + "/").collect()
        })
    }

    pub(super) fn spelled_paths(&self) -> impl Iterator<Item = &str> {
        self.alternatives.iter().filter_map(|own| own.path.as_deref())
    }

    pub(super) fn single_path(&self) -> Option<&str> {
        match &*self.alternatives {
            [only] if !self.excludes => only.path.as_deref(),
            _ => None,
        }
    }
}

impl Alternative {
    fn parse(spelling: &str) -> Self {
        let mut names: Vec<_> = spelling
            .split('/')
            .filter(|name| !matches!(*name, "" | "."))
            .map(Name::parse)
            .collect();
        let is_folder = spelling.ends_with('/');
        let path = (!is_folder && names.iter().all(Name::is_literal)).then(|| spelling.to_owned());
        if is_folder || names.last().is_some_and(Name::is_literal) {
            names.push(Name::Folders);
        }
        Self { text: spelling.to_owned(), names, path }
    }

    /// The names, less the reading as a folder if this is a file. Otherwise `src/a.rs` would
    /// overlap `**/*.md`, through `src/a.rs/notes.md`.
    fn likely(&self, is_file: &dyn Fn(&str) -> bool) -> &[Name] {
        match (&self.path, self.names.split_last()) {
            (Some(path), Some((_, file))) if is_file(path) => file,
            _ => &self.names,
        }
    }
}

/// Drops `./` and repeated or leading slashes. The root itself becomes `**`.
fn clean(body: &str) -> String {
    let mut names = body.split('/').filter(|name| !matches!(*name, "" | "."));
    let Some(first) = names.next() else { return "**".to_owned() };
    let mut clean = String::with_capacity(body.len());
    if first.starts_with(|c: char| c == '!' || c.is_whitespace()) {
        clean += "./";
    }
    clean += first;
    names.for_each(|name| clean.extend(["/", name]));
    if body.ends_with('/') || body.ends_with("/.") {
        clean.push('/');
    }
    clean
}

/// Each choice that `{a,b}` leaves: an empty list if there is none to make, and `None` past the limit.
fn expand(body: &str) -> Option<Vec<String>> {
    let mut done = Vec::new();
    if !body.contains('{') || innermost_choice(body).is_none() {
        return Some(done);
    }
    let mut pending = vec![body.to_owned()];
    while let Some(text) = pending.pop() {
        match innermost_choice(&text) {
            Some((open, close)) => pending.extend(
                text[open + 1..close]
                    .split(',')
                    .map(|one| [&text[..open], one.trim(), &text[close + 1..]].concat()),
            ),
            None => done.push(text),
        }
        if done.len() + pending.len() > MAX_ALTERNATIVES {
            return None;
        }
    }
    Some(done)
}

fn innermost_choice(text: &str) -> Option<(usize, usize)> {
    let mut open = None;
    for (at, found) in text.match_indices(['{', '}']) {
        match (found, open.take()) {
            ("{", _) => open = Some(at),
            (_, Some(open)) if text[open..at].contains(',') => return Some((open, at)),
            _ => {}
        }
    }
    None
}
