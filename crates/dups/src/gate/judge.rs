//! Decides which of a call's new symbols are duplicates.

use std::collections::{BTreeMap, HashMap, HashSet};

use shepherd_policy::{Policy, Refusal, RepoPath, Role};
use shepherd_project::Project;
use shepherd_symbols::{Language, Symbol};

use super::Writer;
use crate::Index;
use crate::outline::{self, carries_over, declaration, outer_lines, words};
use crate::packages::{Package, Packages};
use crate::sweep::{Reach, Sweep};
use crate::trail::{self, Key, Step};
use crate::tree::{self, Tree};

/// How many hits in one file a refusal spells out.
const SHOWN: usize = 5;

/// A source file's text on both sides of a call. A file that is not there is empty.
pub(super) struct Rewrite {
    pub(super) before: String,
    pub(super) after: String,
}

/// A rewrite that changes a file's symbols.
struct Delta<'a> {
    path: &'a str,
    text: &'a Rewrite,
    added: Vec<Symbol>,
    removed: Vec<Key>,
}

/// A declaration that will be there after the call, and was before it.
struct Existing {
    path: String,
    line: usize,
    text: String,
}

struct Hit {
    symbol: Symbol,
    path: String,
    line: usize,
    /// Whether the writer could remove the other one.
    is_own: bool,
}

fn key(symbol: &Symbol) -> Key {
    (symbol.name.clone(), symbol.kind)
}

/// The files to refuse. `others` are the call's other paths, each with whether it will exist.
pub(super) fn judge(
    project: &Project,
    policy: &Policy,
    writer: Writer,
    rewrites: &BTreeMap<String, Rewrite>,
    others: &[(String, bool)],
    reach: Reach,
) -> Vec<(RepoPath, Refusal)> {
    let deltas: Vec<_> = rewrites.iter().filter_map(|(path, text)| delta(path, text)).collect();
    if deltas.is_empty() {
        return Vec::new();
    }
    let mut refusals = Vec::new();
    if deltas.iter().any(|delta| !delta.added.is_empty())
        && let Err(refusal) = policy.duplicate(Role::Coder, true, writer.justified).about("")
        && let Ok(tree) = Tree::open(project)
    {
        let mut packages = Packages::default();
        others.iter().for_each(|(path, exists)| packages.assume(path, *exists));
        let index = Index::existing(project);
        let search = Search { tree, packages, index, reach, writer, rewrites };
        for (path, hits) in search.hits(&deltas) {
            let refusal = explain(refusal.clone().with_subject(path), &hits);
            refusals.extend(RepoPath::new(path).map(|path| (path, refusal)));
        }
    }
    let step = |delta: Delta| Step {
        by: writer.actor.dispatch,
        path: delta.path.to_owned(),
        added: delta.added.iter().map(key).collect(),
        removed: delta.removed,
    };
    // Without the trail the gate sees less, which is no reason to stop a write.
    trail::append(project, &deltas.into_iter().map(step).collect::<Vec<_>>()).ok();
    refusals
}

fn delta<'a>(path: &'a str, text: &'a Rewrite) -> Option<Delta<'a>> {
    if !outline::differ(&text.before, &text.after) {
        return None;
    }
    let [before, mut added] = tree::symbols_across(path, [&text.before, &text.after]);
    let mut removed: HashSet<_> = before.iter().map(key).collect();
    added.retain(|symbol| !removed.remove(&key(symbol)));
    let removed: Vec<_> = removed.into_iter().collect();
    (!added.is_empty() || !removed.is_empty()).then_some(Delta { path, text, added, removed })
}

fn explain(refusal: Refusal, hits: &[Hit]) -> Refusal {
    let mut places: Vec<_> = hits
        .iter()
        .take(SHOWN)
        .map(|Hit { symbol, path, line, .. }| {
            format!("{} `{}` is at {path}:{line}", symbol.kind.as_str(), symbol.name)
        })
        .collect();
    places.extend((hits.len() > SHOWN).then(|| format!("and {} more", hits.len() - SHOWN)));
    let mut remedy = refusal.remedy().to_owned();
    if hits.iter().any(|hit| hit.is_own) {
        remedy.push_str(" If this one replaces it, remove the old one first.");
    }
    refusal.with_detail(places.join("; ")).with_remedy(remedy)
}

struct Search<'a> {
    tree: Tree<'a>,
    packages: Packages,
    index: Option<Index>,
    reach: Reach,
    writer: Writer<'a>,
    rewrites: &'a BTreeMap<String, Rewrite>,
}

impl<'a> Search<'a> {
    fn hits(mut self, deltas: &[Delta<'a>]) -> BTreeMap<&'a str, Vec<Hit>> {
        let mut taken = HashMap::<_, usize>::new();
        let mut by_package = BTreeMap::<_, Vec<_>>::new();
        for delta in deltas {
            let Some(package) = self.packages.of(&self.tree, delta.path) else { continue };
            for key in &delta.removed {
                *taken.entry((package.family, key.clone())).or_default() += 1;
            }
            by_package.entry(package).or_default().push(delta);
        }
        let mut hits = BTreeMap::<_, Vec<_>>::new();
        for (package, deltas) in by_package {
            let mut arrivals: Vec<_> = deltas
                .iter()
                .flat_map(|delta| delta.added.iter().map(move |symbol| (*delta, symbol)))
                .collect();
            // What the same call takes from another file has moved.
            arrivals.retain(|(_, symbol)| {
                let left = taken.get_mut(&(package.family, key(symbol))).filter(|left| **left > 0);
                left.map(|left| *left -= 1).is_none()
            });
            for (path, hit) in self.hits_in(&package, &arrivals) {
                hits.entry(path).or_default().push(hit);
            }
        }
        hits.retain(|path, _| !self.tree.leaves_out(path));
        hits
    }

    fn hits_in(
        &mut self,
        package: &Package,
        arrivals: &[(&Delta<'a>, &Symbol)],
    ) -> Vec<(&'a str, Hit)> {
        let Some((first, _)) = arrivals.first() else { return Vec::new() };
        let names: Vec<_> = arrivals.iter().map(|(_, symbol)| symbol.name.as_str()).collect();
        let steps = trail::recent(self.tree.project, &names);
        let added = arrivals.iter().map(|(delta, symbol)| (delta.path, key(symbol))).collect();
        let existing = self.existing(package, first.path, &added, &steps);
        let (mut hits, mut earlier) = (Vec::new(), HashMap::new());
        for (delta, symbol) in arrivals {
            let others = existing.get(&key(symbol)).map_or(&[][..], Vec::as_slice);
            if others.iter().any(|other| self.may_move(other, delta, symbol))
                || !others.is_empty() && self.has_removed(package, symbol, others, &steps)
            {
                continue;
            }
            let twin = *earlier.entry(key(symbol)).or_insert((delta.path, symbol.line));
            let other = others.first().map(|other| (other.path.as_str(), other.line));
            if let Some((path, line)) = other.or(Some(twin).filter(|twin| twin.0 != delta.path)) {
                let is_own = other.is_some() && self.is_in_scope(path);
                let hit = Hit { symbol: (*symbol).clone(), path: path.to_owned(), line, is_own };
                hits.push((delta.path, hit));
            }
        }
        hits
    }

    /// The package's other declarations of what the call adds, read from the files themselves.
    fn existing(
        &mut self,
        package: &Package,
        written: &str,
        added: &HashSet<(&str, Key)>,
        steps: &[Step],
    ) -> HashMap<Key, Vec<Existing>> {
        let names: HashSet<_> = added.iter().map(|(_, (name, _))| name.as_str()).collect();
        let indexed = self.index.iter().flat_map(|index| {
            names.iter().flat_map(|name| index.declaring(name, &package.folder).unwrap_or_default())
        });
        let mut suspects: Vec<_> = indexed.collect();
        suspects.extend(steps.iter().map(|step| step.path.clone()));
        let (tree, packages, index) = (&mut self.tree, &mut self.packages, self.index.as_ref());
        suspects.extend(
            Sweep { tree, packages, index, reach: self.reach }.stale_files(package, written),
        );

        let (mut found, mut seen) = (HashMap::<_, Vec<_>>::new(), HashSet::new());
        for path in suspects.iter().filter(|path| seen.insert(*path)) {
            if self.reach.read == 0 || self.reach.parsed == 0 {
                break;
            }
            // One declaration makes a hit. Only one that the writer could remove might undo it.
            let is_settled = added.iter().all(|(_, key)| found.contains_key(key));
            if is_settled && !self.is_in_scope(path)
                || self.packages.of(&self.tree, path).as_ref() != Some(package)
            {
                continue;
            }
            let rewrite = self.rewrites.get(path);
            // What a file did not mention before the call, it can only have added.
            if rewrite.is_some_and(|text| !mentions(&text.before, &names)) {
                continue;
            }
            let text = rewrite.map(|text| text.after.clone()).or_else(|| self.tree.read(path));
            let text = text.unwrap_or_default();
            self.reach.read = self.reach.read.saturating_sub(text.len());
            if !mentions(&text, &names) {
                continue;
            }
            self.reach.parsed = self.reach.parsed.saturating_sub(text.len());
            for symbol in tree::symbols(path, &text) {
                if names.contains(symbol.name.as_str())
                    && !added.contains(&(path.as_str(), key(&symbol)))
                    && !self.tree.leaves_out(path)
                {
                    let text = declaration(&text, symbol.line).collect::<Vec<_>>().join("\n");
                    let existing = Existing { path: path.clone(), line: symbol.line, text };
                    found.entry(key(&symbol)).or_default().push(existing);
                }
            }
        }
        found.values_mut().for_each(|all| all.sort_by(|a, b| a.path.cmp(&b.path)));
        found
    }

    fn is_in_scope(&self, path: &str) -> bool {
        RepoPath::new(path).is_ok_and(|path| self.writer.scope.contains(&path))
    }

    /// Whether this can be the first half of a move: the writer may remove `old`, and is writing
    /// much the same again, whether in the declaration itself or in helpers that come with it.
    fn may_move(&self, old: &Existing, delta: &Delta, symbol: &Symbol) -> bool {
        let Rewrite { before, after } = delta.text;
        self.is_in_scope(&old.path) && {
            let kept: HashSet<_> = before.lines().collect();
            let new_lines = after.lines().filter(|line| !kept.contains(line));
            carries_over(old.text.lines(), declaration(after, symbol.line).chain(new_lines))
        }
    }

    /// Whether this is the second half of a move: the writer has so far removed more such symbols
    /// than it has added.
    fn has_removed(
        &mut self,
        package: &Package,
        symbol: &Symbol,
        existing: &[Existing],
        steps: &[Step],
    ) -> bool {
        let (wanted, mut had) = (key(symbol), HashMap::new());
        let is_kin = |step: &&Step| {
            Language::of(&step.path).is_some_and(|language| language.family() == package.family)
        };
        for step in steps.iter().filter(|step| step.by == self.writer.actor.dispatch).filter(is_kin)
        {
            if step.removed.contains(&wanted) || step.added.contains(&wanted) {
                had.entry(step.path.as_str()).or_insert(step.removed.contains(&wanted));
            }
        }
        let has = |path: &str| {
            let text = || self.tree.read(path).unwrap_or_default();
            existing.iter().any(|other| other.path == path)
                || tree::symbols(path, &text()).iter().any(|other| key(other) == wanted)
        };
        let before = had.values().filter(|had| **had).count();
        before > 0 && had.keys().filter(|path| has(path)).count() < before
    }
}

/// Whether `text` may declare one of `names`. Searching for a few names is far quicker than
/// splitting.
fn mentions(text: &str, names: &HashSet<&str>) -> bool {
    (names.len() > 16 || names.iter().any(|name| text.contains(name)))
        && outer_lines(text).flat_map(words).any(|word| names.contains(word))
}
