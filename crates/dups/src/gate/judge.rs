//! Decides which of a call's new symbols are duplicates.

use std::collections::{BTreeMap, HashMap, HashSet};

use shepherd_policy::{Actor, Policy, Refusal, RepoPath, Role, Scope};
use shepherd_project::Project;

use super::removals::Removals;
use super::rewrite::Rewrite;
use crate::Index;
use crate::likeness::{Declarations, Wording};
use crate::outline::{self, mentions, words};
use crate::sweep::{Reach, stale_files};
use crate::symbols::{Language, PackageRule, Site, Symbol, are_variants};
use crate::trail::{self, Key, Step};
use crate::tree::{self, Package, Tree, ancestors, parent};

/// How many hits in one file a refusal spells out.
const SHOWN: usize = 5;

/// Who writes. Only an agent with a coder's authority is checked.
#[derive(Debug, Clone, Copy)]
pub struct Writer<'a> {
    /// The agent.
    pub actor: &'a Actor,
    /// What it may write.
    pub scope: &'a Scope,
    /// Whether its task or dispatch has `Justify-New:`.
    pub justified: bool,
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
    condition: String,
    /// Its words, if it is in the writer's scope, so that the writer may be moving it.
    wording: Option<Wording>,
}

impl Existing {
    fn is_repeated_by(&self, (delta, symbol): Arrival) -> bool {
        let site = Site { path: &self.path, condition: &self.condition };
        !are_variants(&symbol.name, site, site_of((delta, symbol)))
    }
}

/// A symbol that the call adds, with the change that adds it.
type Arrival<'d, 'a> = (&'d Delta<'a>, &'d Symbol);

fn site_of<'d>((delta, symbol): Arrival<'d, '_>) -> Site<'d> {
    Site { path: delta.path, condition: &symbol.condition }
}

struct Hit {
    /// The symbol and where the other one is, as the refusal says it.
    place: String,
    /// Whether the writer could remove the other one.
    is_own: bool,
    /// The manifest that would put the two in different packages, if the new one seems to begin one.
    manifest: Option<String>,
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
    others: HashMap<String, bool>,
    reach: Reach,
) -> Vec<(RepoPath, Refusal)> {
    let deltas: Vec<_> = rewrites.iter().filter_map(|(path, text)| delta(path, text)).collect();
    if deltas.is_empty() {
        return Vec::new();
    }
    let mut refusals = Vec::new();
    if deltas.iter().any(|delta| !delta.added.is_empty())
        && let Err(refusal) = policy.duplicate(Role::Coder, true, writer.justified).about("")
        && let Ok(mut tree) = Tree::open(project)
    {
        tree.manifests = others;
        let search = Search { tree, index: Index::existing(project), reach, writer, rewrites };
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
    let [before, after] = tree::symbols_across(path, [&text.before, &text.after]);
    let mut removed: HashSet<_> = before.symbols.iter().map(key).collect();
    let mut added = after.symbols;
    added.retain(|symbol| !removed.remove(&key(symbol)));
    if (before.is_broken || after.is_broken) && !added.is_empty() {
        // A syntax error or a conflict's markers hide declarations, or turn methods into them.
        let known: HashSet<_> = words(&text.before).collect();
        added.retain(|symbol| !known.contains(symbol.name.as_str()));
    }
    let removed: Vec<_> = removed.into_iter().collect();
    (!added.is_empty() || !removed.is_empty()).then_some(Delta { path, text, added, removed })
}

fn explain(refusal: Refusal, hits: &[Hit]) -> Refusal {
    let mut places: Vec<_> = hits.iter().take(SHOWN).map(|hit| hit.place.clone()).collect();
    places.extend((hits.len() > SHOWN).then(|| format!("and {} more", hits.len() - SHOWN)));
    let mut remedy = refusal.remedy().to_owned();
    if hits.iter().any(|hit| hit.is_own) {
        remedy.push_str(" If this one replaces it, remove the old one first.");
    }
    if let Some(manifest) = hits.iter().find_map(|hit| hit.manifest.as_ref()) {
        remedy.push_str(&format!(" If this is a new package, write {manifest} first."));
    }
    refusal.with_detail(places.join("; ")).with_remedy(remedy)
}

struct Search<'a> {
    tree: Tree<'a>,
    index: Option<Index>,
    reach: Reach,
    writer: Writer<'a>,
    rewrites: &'a BTreeMap<String, Rewrite>,
}

impl<'a> Search<'a> {
    fn hits(mut self, deltas: &[Delta<'a>]) -> BTreeMap<&'a str, Vec<Hit>> {
        let mut by_package = BTreeMap::<_, Vec<_>>::new();
        for delta in deltas {
            let Some(package) = self.tree.package_of(delta.path) else { continue };
            by_package.entry(package).or_default().push(delta);
        }
        // A symbol that this call removes from another file has moved, and is no duplicate. Moves
        // within a package are matched first, then those between packages.
        let (mut arriving, mut leaving) = (Vec::new(), HashMap::new());
        for (package, deltas) in by_package {
            let mut arrivals: Vec<_> = deltas
                .iter()
                .flat_map(|delta| delta.added.iter().map(move |symbol| (*delta, symbol)))
                .collect();
            let mut taken = HashMap::new();
            for key in deltas.iter().flat_map(|delta| &delta.removed) {
                *taken.entry(key.clone()).or_default() += 1;
            }
            drop_moved(&mut arrivals, &mut taken);
            let left: &mut HashMap<_, _> = leaving.entry(package.language).or_default();
            taken.into_iter().for_each(|(key, count)| *left.entry(key).or_default() += count);
            arriving.push((package, arrivals));
        }
        let mut hits = BTreeMap::<_, Vec<_>>::new();
        for (package, mut arrivals) in arriving {
            drop_moved(&mut arrivals, leaving.entry(package.language).or_default());
            for (path, hit) in self.hits_in(&package, &arrivals) {
                hits.entry(path).or_default().push(hit);
            }
        }
        hits.retain(|path, _| !self.tree.leaves_out(path));
        hits
    }

    fn hits_in(&mut self, package: &Package, arrivals: &[Arrival<'_, 'a>]) -> Vec<(&'a str, Hit)> {
        let Some((first, _)) = arrivals.first() else { return Vec::new() };
        let names = arrivals.iter().map(|(_, symbol)| symbol.name.as_str()).collect();
        let steps = trail::recent(self.tree.project, &names);
        let existing = self.existing(package, first.path, arrivals, &names, &steps);
        let is_kin = |step: &&Step| Language::of(&step.path) == Some(package.language);
        let (mut removals, mut files, mut moves) = (None, HashMap::new(), HashMap::new());
        let (mut hits, mut earlier) = (Vec::new(), HashMap::<_, Vec<Arrival>>::new());
        for &arrival @ (delta, symbol) in arrivals {
            let others = existing.get(&key(symbol)).into_iter().flatten();
            let others: Vec<_> = others.filter(|other| other.is_repeated_by(arrival)).collect();
            // This may be the first half of a move: the old symbol is in the writer's scope, and
            // the new one has much the same text.
            let may_move = others.iter().any(|old| {
                let Some(wording) = &old.wording else { return false };
                // Cached by line, since all the symbols that one line declares have the same text.
                *moves.entry((&old.path, old.line, delta.path, symbol.line)).or_insert_with(|| {
                    let read = || Declarations::new(&delta.text.after);
                    let file = files.entry(delta.path).or_insert_with(read);
                    file.carries_over(wording, &symbol.name, symbol.line)
                })
            });
            let mut was_removed = || {
                let read = || Removals::new(&self.tree, self.rewrites, steps.iter().filter(is_kin));
                let by = self.writer.actor.dispatch;
                removals.get_or_insert_with(read).make_room(by, delta.path, &key(symbol))
            };
            if may_move || !others.is_empty() && was_removed() {
                continue;
            }
            let twins = earlier.entry(key(symbol)).or_default();
            let twin = twins
                .iter()
                .find(|twin| !are_variants(&symbol.name, site_of(**twin), site_of(arrival)))
                .map(|(delta, symbol)| (delta.path, symbol.line, false));
            twins.push(arrival);
            let other = others.first().map(|it| (it.path.as_str(), it.line, it.wording.is_some()));
            if let Some((path, line, is_own)) = other.or(twin) {
                let place =
                    format!("{} `{}` is at {path}:{line}", symbol.kind.as_str(), symbol.name);
                let manifest = missing_manifest(package, delta.path, path);
                hits.push((delta.path, Hit { place, is_own, manifest }));
            }
        }
        hits
    }

    /// The package's other declarations of what the call adds, read from the files themselves.
    fn existing(
        &mut self,
        package: &Package,
        written: &str,
        arrivals: &[Arrival],
        names: &HashSet<&str>,
        steps: &[Step],
    ) -> HashMap<Key, Vec<Existing>> {
        let added: HashSet<_> =
            arrivals.iter().map(|(delta, symbol)| (delta.path, key(symbol))).collect();
        let indexed = self.index.iter().flat_map(|index| {
            names.iter().flat_map(|name| index.declaring(name, &package.folder).unwrap_or_default())
        });
        let mut suspects: Vec<_> = indexed.collect();
        suspects.extend(steps.iter().map(|step| step.path.clone()));
        suspects.extend(stale_files(
            &mut self.tree,
            self.index.as_ref(),
            self.reach,
            package,
            written,
        ));

        let (mut found, mut seen) = (HashMap::<_, Vec<Existing>>::new(), HashSet::new());
        let mut unsettled = arrivals.to_vec();
        for path in suspects.iter().filter(|path| seen.insert(*path)) {
            if self.reach.read == 0 || self.reach.parsed == 0 {
                break;
            }
            // Once every new symbol has a duplicate, only a file in the writer's scope matters: the
            // writer may be moving the symbol out of it.
            let is_own = RepoPath::new(path).is_ok_and(|path| self.writer.scope.contains(&path));
            if unsettled.is_empty() && !is_own
                || self.tree.package_of(path).as_ref() != Some(package)
            {
                continue;
            }
            let rewrite = self.rewrites.get(path);
            // A file that did not mention the names before the call has no older declaration.
            if rewrite.is_some_and(|text| !mentions(&text.before, names)) {
                continue;
            }
            let text = rewrite.map(|text| text.after.clone()).or_else(|| self.tree.read(path));
            let text = text.unwrap_or_default();
            self.reach.read = self.reach.read.saturating_sub(text.len());
            if !mentions(&text, names) {
                continue;
            }
            self.reach.parsed = self.reach.parsed.saturating_sub(text.len());
            let mut own = is_own.then(|| Declarations::new(&text));
            for symbol in tree::symbols(path, &text) {
                if names.contains(symbol.name.as_str())
                    && !added.contains(&(path.as_str(), key(&symbol)))
                    && !self.tree.leaves_out(path)
                {
                    let same = found.entry(key(&symbol)).or_default();
                    let Symbol { line, condition, .. } = symbol;
                    let wording = own.as_mut().map(|file| file.wording(line));
                    same.push(Existing { path: path.clone(), line, condition, wording });
                }
            }
            unsettled.retain(|&arrival| {
                let latest = found.get(&key(arrival.1)).and_then(|same| same.last());
                !latest.is_some_and(|other| other.is_repeated_by(arrival))
            });
        }
        found.values_mut().for_each(|all| all.sort_by(|a, b| a.path.cmp(&b.path)));
        found
    }
}

/// The manifest that `path` may be waiting for: it has a `src` folder of its own within `package`,
/// and `other` is outside that folder's parent.
fn missing_manifest(package: &Package, path: &str, other: &str) -> Option<String> {
    let PackageRule::Manifest(names) = package.language.package_rule() else { return None };
    let top = ancestors(path).find(|folder| folder.ends_with("/src/")).and_then(parent)?;
    let name = names.first().filter(|_| top.len() > package.folder.len())?;
    (!other.starts_with(top)).then(|| format!("{top}{name}"))
}

/// Drops one arrival for each removal of the same name and kind: the two are a move.
fn drop_moved(arrivals: &mut Vec<Arrival>, taken: &mut HashMap<Key, usize>) {
    arrivals.retain(|(_, symbol)| {
        let left = taken.get_mut(&key(symbol)).filter(|left| **left > 0);
        left.map(|left| *left -= 1).is_none()
    });
}
