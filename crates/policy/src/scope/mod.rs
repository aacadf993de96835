//! The set of paths that a job may change.
//!
//! Globs are matched here, not by a regex library: the hook cannot afford to compile one on each
//! call, and claims need overlap and containment, which no matcher offers.

mod folding;
mod glob;
mod name;
mod pattern;
mod sharing;
mod wildcard;

use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize};

pub use self::folding::Folding;
use self::glob::Glob;
pub use self::pattern::Pattern;
pub use self::sharing::Sharing;
use crate::RepoPath;

const MAX_ENTRIES: usize = 1000;
/// Bounds a scope's size with braces expanded, because every hook call parses the scope again.
const MAX_EXPANDED_BYTES: usize = 256 << 10;
/// The files that [`RepoPath::is_markdown`] accepts.
const MARKDOWN: &str = "**/*.{[mM][dD],[mM][aA][rR][kK][dD][oO][wW][nN]}";

/// Globs anchored at a work tree's root. The default holds no path.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(try_from = "Stored", into = "Stored")]
pub struct Scope {
    /// A path is in the scope if it is in any part. Only a [union](Scope::union) has several, so
    /// that one part's exclusions take nothing from another.
    parts: Vec<Vec<Glob>>,
    markdown_only: bool,
    /// A path must also be in each of these. Only [`Scope::within`] adds one.
    bounds: Vec<Scope>,
    /// A fact about a work tree, and so not stored.
    folding: Folding,
}

/// An entry that cannot be part of a scope.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("the scope entry `{entry}` {problem}")]
pub struct ScopeError {
    entry: String,
    problem: &'static str,
}

impl ScopeError {
    /// `problem` goes on from the entry, as in "is empty".
    pub fn new(entry: &str, problem: &'static str) -> Self {
        Self { entry: entry.chars().take(80).collect(), problem }
    }
}

impl Scope {
    /// Reads one glob from each entry: `*`, `?`, `**`, `[a-z]`, `{a,b}`, and a leading `!` to
    /// exclude.
    /// An entry that ends in a plain name or a slash also means all beneath it.
    pub fn new(entries: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, ScopeError> {
        let (mut globs, mut bytes) = (Vec::new(), 0);
        for entry in entries {
            if globs.len() == MAX_ENTRIES {
                return Err(ScopeError::new(entry.as_ref(), "is past the limit of 1000 entries"));
            }
            bytes += globs.push_mut(Glob::parse(entry.as_ref())?).expanded_bytes;
            if bytes > MAX_EXPANDED_BYTES {
                let problem = "is past the limit of 256 KiB for a scope with its braces expanded";
                return Err(ScopeError::new(entry.as_ref(), problem));
            }
        }
        let parts = if globs.is_empty() { Vec::new() } else { vec![globs] };
        Ok(Self { parts, ..Self::default() })
    }

    /// The paths that are in any of `scopes`, none of which may be limited to Markdown or be
    /// [within](Scope::within) another.
    pub fn union(scopes: impl IntoIterator<Item = Self>) -> Self {
        let all =
            scopes.into_iter().flat_map(|scope| scope.folded(Folding::Exact).into_owned().parts);
        let (mut parts, plain): (Vec<_>, Vec<_>) =
            all.partition(|part| part.iter().any(|glob| glob.excludes));
        // The last entry that matches decides, so entries that only add can end any part.
        for glob in plain.into_iter().flatten() {
            match parts.last_mut() {
                Some(last)
                    if last
                        .iter()
                        .rev()
                        .take_while(|it| !it.excludes)
                        .any(|it| it.text == glob.text) => {}
                Some(last) => last.push(glob),
                None => parts.push(vec![glob]),
            }
        }
        Self { parts, ..Self::default() }
    }

    /// The paths that are in both this scope and `outer`.
    #[must_use]
    pub fn within(mut self, outer: &Self) -> Self {
        if outer.is_empty() {
            return Self::default();
        }
        self.markdown_only |= outer.markdown_only;
        self.bounds.push(outer.folded(self.folding).into_owned());
        self
    }

    /// This scope less the paths that the entries of `cut` add.
    #[must_use]
    pub fn without(self, cut: &Self) -> Self {
        let (folding, cut) = (self.folding, cut.folded(self.folding));
        let mut left = self.retain(|entry| !entry.is_part_of(&cut));
        for part in &mut left.parts {
            for (glob, _) in cut.includes() {
                if part.iter().any(|own| !own.excludes && own.meets(glob, &looks_like_a_file)) {
                    part.extend(
                        Glob::parse(&format!("!{}", glob.text)).map(|it| it.folded(folding)),
                    );
                }
            }
        }
        left
    }

    /// Whether it is provably a part of `outer`, with no work tree to say which paths are files.
    fn is_part_of(&self, outer: &Self) -> bool {
        self.beyond_given(&outer.folded(self.folding), &looks_like_a_file).is_none()
    }

    /// Drops the entries that add paths and are not `wanted`. Each is given as a scope of its own.
    fn retain(mut self, wanted: impl Fn(&Self) -> bool) -> Self {
        let folding = self.folding;
        let alone =
            |glob: &Glob| Self { parts: vec![vec![glob.clone()]], folding, ..Self::default() };
        for part in &mut self.parts {
            part.retain(|glob| glob.excludes || wanted(&alone(glob)));
        }
        self.parts.retain(|part| part.iter().any(|glob| !glob.excludes));
        self
    }

    /// Like [`Scope::new`], but as in gitignore, a pattern with no slash inside it applies at any
    /// depth.
    pub fn at_any_depth(patterns: &[String]) -> Result<Self, ScopeError> {
        let anywhere = |pattern: &String| {
            let (sign, body) =
                pattern.strip_prefix('!').map_or(("", pattern.as_str()), |body| ("!", body));
            if body.trim().is_empty() || body.trim_end_matches('/').contains('/') {
                pattern.clone()
            } else {
                format!("{sign}**/{body}")
            }
        };
        Self::new(patterns.iter().map(anywhere))
    }

    /// An entry in which no character of `path` is a wildcard.
    pub fn escape(path: &str) -> String {
        let escape =
            |c: char| if "*?[]{}!\\".contains(c) { format!("\\{c}") } else { c.to_string() };
        path.chars().map(escape).collect()
    }

    /// The whole work tree.
    pub fn everything() -> Self {
        Self::new(["**"]).unwrap_or_default()
    }

    /// The Markdown files within this scope.
    #[must_use]
    pub fn markdown_only(self) -> Self {
        Self { markdown_only: true, ..self }
    }

    /// This scope on a file system with that `folding`. Two scopes that are compared need the same.
    pub fn folded(&self, folding: Folding) -> Cow<'_, Self> {
        if folding == self.folding {
            return Cow::Borrowed(self);
        }
        let fold = |part: &Vec<Glob>| part.iter().map(|glob| glob.folded(folding)).collect();
        let bounds = self.bounds.iter().map(|outer| outer.folded(folding).into_owned()).collect();
        Cow::Owned(Self { parts: self.parts.iter().map(fold).collect(), bounds, folding, ..*self })
    }

    /// Whether it is limited to Markdown files.
    pub fn is_markdown_only(&self) -> bool {
        self.markdown_only
    }

    /// The entries, in their clean form.
    pub fn globs(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().flatten().map(|glob| glob.text.as_str())
    }

    /// Whether it has no entry that adds a path.
    pub fn is_empty(&self) -> bool {
        self.includes().next().is_none()
    }

    /// Whether `path` is in it. As in gitignore, the last entry that matches decides.
    pub fn contains(&self, path: &RepoPath) -> bool {
        (!self.markdown_only || path.is_markdown())
            && self.includes_last(path, Glob::matches)
            && self.bounds.iter().all(|outer| outer.contains(path))
    }

    /// [`Scope::contains`], where an entry that matches a folder above `path` matches it too, even
    /// by a wildcard. Gitignore reads its patterns so.
    pub fn encloses(&self, path: &RepoPath) -> bool {
        self.includes_last(path, Glob::encloses)
    }

    /// Whether, in some part, the last entry that `matches` the path is one that adds paths.
    fn includes_last(&self, path: &RepoPath, matches: fn(&Glob, &[&str]) -> bool) -> bool {
        let path = self.folding.fold(path.as_str());
        let names: Vec<_> = path.split_terminator('/').collect();
        let mut lasts =
            self.parts.iter().filter_map(|part| part.iter().rfind(|it| matches(it, &names)));
        lasts.any(|glob| !glob.excludes)
    }

    /// Whether `path` is in it and an entry spells it out in full.
    pub fn names_exactly(&self, path: &RepoPath) -> bool {
        let is_it = |spelled: &str| self.folding.is_same(spelled.as_ref(), path.as_str().as_ref());
        self.contains(path)
            && self.spelled_paths().any(is_it)
            && self.bounds.iter().all(|outer| outer.names_exactly(path))
    }

    /// The paths that its entries spell out in full.
    pub fn spelled_paths(&self) -> impl Iterator<Item = &str> {
        self.includes().flat_map(|(glob, _)| glob.spelled_paths())
    }

    /// Its one entry, if that is a path with no wildcard.
    pub fn single_path(&self) -> Option<RepoPath> {
        let [part] = &self.parts[..] else { return None };
        let [only] = &part[..] else { return None };
        RepoPath::new(only.single_path()?).ok()
    }

    /// What each entry has before its first wildcard, in whole names that each end in `/`. Two scopes
    /// overlap only if a stem of one starts with a stem of the other.
    pub fn stems(&self) -> impl Iterator<Item = String> {
        self.includes().flat_map(|(glob, _)| glob.stems())
    }

    /// An entry of each scope such that some path is in both. `is_file` tells which spelled-out paths
    /// are files.
    pub fn overlap_given<'a>(
        &'a self,
        other: &'a Self,
        is_file: &dyn Fn(&str) -> bool,
    ) -> Option<(&'a str, &'a str)> {
        let misses = |scope: &Self, bounds: &[Self]| {
            bounds.iter().any(|outer| outer.overlap_given(scope, is_file).is_none())
        };
        if misses(other, &self.bounds) || misses(self, &other.bounds) {
            return None;
        }
        let is_markdown_only = self.markdown_only || other.markdown_only;
        let markdown = is_markdown_only.then(|| Glob::parse(MARKDOWN).ok()).flatten();
        let counts =
            |glob: &Glob| markdown.as_ref().is_none_or(|markdown| markdown.meets(glob, is_file));
        let excluded = |glob: &Glob, later: &[Glob]| {
            later.iter().any(|cut| cut.excludes && cut.covers(glob, is_file))
        };
        self.includes().filter(|(left, _)| counts(left)).find_map(|(left, after_left)| {
            let (right, _) = other.includes().find(|(right, after_right)| {
                left.meets(right, is_file)
                    && counts(right)
                    && !excluded(right, after_left)
                    && !excluded(left, after_right)
            })?;
            Some((left.text.as_str(), right.text.as_str()))
        })
    }

    /// An entry of this scope that is not provably a part of `outer`. Limits to Markdown are left
    /// to the caller, who passes them on. `is_file` is as for [`Scope::overlap_given`].
    pub fn beyond_given(&self, outer: &Self, is_file: &dyn Fn(&str) -> bool) -> Option<&str> {
        let within = |(inner, own_later): &(&Glob, &[Glob])| {
            let cuts_into = |cut: &Glob| {
                cut.excludes
                    && cut.meets(inner, is_file)
                    && !own_later.iter().any(|own| own.excludes && own.covers(cut, is_file))
            };
            outer
                .includes()
                .any(|(glob, later)| glob.covers(inner, is_file) && !later.iter().any(cuts_into))
        };
        let first = self.includes().find(|entry| !within(entry));
        first
            .map(|(glob, _)| glob.text.as_str())
            .or_else(|| outer.bounds.iter().find_map(|outer| self.beyond_given(outer, is_file)))
    }

    /// Each entry that adds paths, with the entries after it in its part.
    fn includes(&self) -> impl Iterator<Item = (&Glob, &[Glob])> {
        let each = self
            .parts
            .iter()
            .flat_map(|part| (0..part.len()).map(|at| (&part[at], &part[at + 1..])));
        each.filter(|(glob, _)| !glob.excludes)
    }
}

fn looks_like_a_file(path: &str) -> bool {
    std::path::Path::new(path).extension().is_some()
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = self.parts.iter().map(|part| texts(part).join(", "));
        let list = parts.collect::<Vec<_>>().join("; ");
        match (self.is_empty(), self.markdown_only) {
            (true, _) => f.write_str("no files"),
            (false, true) if list == "**" => f.write_str("Markdown files"),
            (false, true) => write!(f, "Markdown files in {list}"),
            (false, false) => f.write_str(&list),
        }?;
        let mut bounds = self.bounds.iter().filter(|outer| !self.is_part_of(outer));
        bounds.try_for_each(|outer| write!(f, ", as far as that is within {outer}"))
    }
}

/// Scopes are equal if they are written alike, whatever tree they are set in.
impl PartialEq for Scope {
    fn eq(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|it| it.parts.iter().map(|part| texts(part)));
        self.markdown_only == other.markdown_only && self.bounds == other.bounds && own.eq(others)
    }
}

impl Eq for Scope {}

#[derive(Serialize, Deserialize)]
struct Stored {
    globs: Vec<String>,
    /// The other parts of a union.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    or: Vec<Vec<String>>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    markdown_only: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    within: Vec<Scope>,
}

impl TryFrom<Stored> for Scope {
    type Error = ScopeError;

    fn try_from(stored: Stored) -> Result<Self, ScopeError> {
        let (markdown_only, bounds) = (stored.markdown_only, stored.within);
        let mut scope = Self { markdown_only, bounds, ..Self::new(stored.globs)? };
        for part in stored.or {
            scope.parts.extend(Self::new(part)?.parts);
        }
        Ok(scope)
    }
}

impl From<Scope> for Stored {
    fn from(scope: Scope) -> Self {
        let mut parts = scope.parts.iter().map(|part| texts(part));
        let globs = parts.next().unwrap_or_default();
        Self {
            globs,
            or: parts.collect(),
            markdown_only: scope.markdown_only,
            within: scope.bounds,
        }
    }
}

fn texts(part: &[Glob]) -> Vec<String> {
    part.iter().map(|glob| glob.text.clone()).collect()
}
