//! What `shepherd dups` asks of the index.

use std::collections::BTreeMap;

use anyhow::Result;
use rusqlite::params;
use serde::Serialize;
use shepherd_project::Project;

use crate::Index;
use crate::symbols::{Site, are_variants};
use crate::tree::Tree;

/// How many namesakes on each side, in order of path, a symbol is compared with. A folder of
/// plug-ins may have thousands, all variants.
const NEAR: usize = 32;

/// A public symbol, and where it is.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Found {
    /// Its name.
    pub name: String,
    /// What it declares, such as `function`.
    pub kind: String,
    /// Its file, from the work tree's root.
    pub path: String,
    /// Its line, from 1.
    pub line: usize,
    #[serde(skip)]
    condition: String,
}

impl Found {
    fn site(&self) -> Site<'_> {
        Site { path: &self.path, condition: &self.condition }
    }

    fn repeats(&self, other: &Self) -> bool {
        self.path != other.path && !are_variants(&self.name, self.site(), other.site())
    }
}

/// A name and kind that one package declares in several files.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Duplicate {
    /// The package's folder; `.` for the root.
    pub package: String,
    /// Its declarations, by path.
    pub symbols: Vec<Found>,
}

impl Index {
    /// The symbols whose names hold `text`, whatever their case and underscores. Whole names are
    /// first.
    pub fn search(&self, text: &str) -> Result<Vec<Found>> {
        let plain = |name: &str| name.replace('_', "").to_lowercase();
        let wanted = plain(text);
        let mut found = self.symbols(|name| plain(name).contains(&wanted))?;
        found.sort_by_cached_key(|symbol| (symbol.name != text, plain(&symbol.name) != wanted));
        Ok(found)
    }

    /// Everything that the gate would refuse to add a second time, by package and name.
    pub fn duplicates(&self, project: &Project) -> Result<Vec<Duplicate>> {
        let mut tree = Tree::open(project)?;
        let symbols = self.symbols(|_| true)?;
        let repeated = symbols.chunk_by(|a, b| a.name == b.name).filter(|same| same.len() > 1);
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for symbol in repeated.flatten() {
            let Some(package) = tree.package_of(&symbol.path) else { continue };
            groups.entry((package, &symbol.name, &symbol.kind)).or_default().push(symbol.clone());
        }
        let duplicates = groups.into_iter().filter_map(|((package, ..), same)| {
            let near = |at: usize| same[at.saturating_sub(NEAR)..].iter().take(2 * NEAR + 1);
            let repeats = |(at, one): &(usize, &Found)| near(*at).any(|other| one.repeats(other));
            let repeated = same.iter().enumerate().filter(repeats);
            let symbols: Vec<_> = repeated.map(|(_, one)| one.clone()).collect();
            let package = package.folder.strip_suffix('/').unwrap_or(".").to_owned();
            (!symbols.is_empty()).then_some(Duplicate { package, symbols })
        });
        Ok(duplicates.collect())
    }

    fn symbols(&self, wanted: impl Fn(&str) -> bool) -> Result<Vec<Found>> {
        let mut select = self.db.prepare(
            "SELECT name, kind, path, line, condition FROM symbols
            WHERE +digest IN (SELECT digest FROM entries WHERE tree = ? AND folder = 0)
            ORDER BY name, path",
        )?;
        let rows = select.query_map(params![self.tree], |row| {
            let (name, kind, path, line, condition) = row.try_into()?;
            Ok(Found { name, kind, path, line, condition })
        })?;
        let rows = rows.filter(|row| row.as_ref().map_or(true, |found| wanted(&found.name)));
        Ok(rows.collect::<Result<_, _>>()?)
    }
}
