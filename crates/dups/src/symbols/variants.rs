//! Declarations that share a name on purpose, because each stands in for the other.

use std::collections::BTreeSet;

use crate::symbols::Language;
use crate::symbols::source::{is_under, listed, stem};

/// Platforms and stages of deployment, as a word anywhere in a path.
const TARGETS: &str = "unix posix linux windows win32 win64 macos darwin osx apple ios android bsd \
    freebsd netbsd openbsd solaris illumos fuchsia redox wasi wasm wasm32 x86 x64 amd64 arm arm64 \
    aarch64 riscv riscv64 browser native dev development staging prod production";
/// Targets only as in `Button.web.tsx`, being ordinary words elsewhere.
const QUALIFIERS: &str = "web node server client";
/// Files that choose among the targets, or serve the rest.
const FRONTS: &str = "mod lib index init base common default fallback generic other stub \
    unsupported local";
const SETTINGS: &str = "settings config configs conf env environment environments";
/// Folders whose entries a program finds by listing them, and asks for the same names.
const LOADED: &str = "plugins extensions commands cmds cogs seeds seeders versions params";
/// The names that it asks for, in lower case.
const ASKED: &str = "name description desc describe aliases usage help category cooldown data meta \
    config options builder command plugin register activate deactivate install load unload run \
    execute autocomplete seed up down upgrade downgrade match";
/// Files that a router finds by their name.
const ROUTED: &str = "page layout route template sitemap icon opengraph-image twitter-image";

/// Where a symbol is declared.
#[derive(Debug, Clone, Copy)]
pub struct Site<'a> {
    /// Its file.
    pub path: &'a str,
    /// Its [`condition`](crate::symbols::Symbol::condition).
    pub condition: &'a str,
}

/// Whether two declarations of `name` in one package are variants, and so no duplicates.
pub fn are_variants(name: &str, one: Site<'_>, other: Site<'_>) -> bool {
    let differ = |[a, b]: [Option<&str>; 2]| a.is_some() && b.is_some() && a != b;
    let paths = [one.path, other.path];
    match Language::of(one.path) {
        // Go's compiler rejects two declarations of one name in a folder, so Go has no variants.
        None | Some(Language::Go) => false,
        Some(Language::Rust) => {
            differ([one, other].map(|site| Some(site.condition).filter(|it| !it.is_empty())))
                || are_for_other_targets(paths)
        }
        Some(_) => {
            differ(paths.map(loaded_unit)) && listed(ASKED, &name.to_lowercase())
                || differ(paths.map(route))
                || !name.contains(char::is_lowercase) && differ(paths.map(settings_file))
                || are_for_other_targets(paths)
        }
    }
}

/// A file that names no target of its own must be the other's namesake or front: `text.ts` has
/// nothing to do with `browser-utils.ts`.
fn are_for_other_targets([one, other]: [&str; 2]) -> bool {
    let stands_for = |plain: &str, special: &str| {
        words(stem(plain)).filter(|word| !word.is_empty()).all(|word| {
            listed(FRONTS, word) || listed(QUALIFIERS, word) || words(special).any(|it| it == word)
        })
    };
    let (own, others) = (targets(one), targets(other));
    match (own.is_subset(&others), others.is_subset(&own)) {
        (true, true) => false,
        (true, false) => stands_for(one, other),
        (false, true) => stands_for(other, one),
        (false, false) => true,
    }
}

fn words(path: &str) -> impl Iterator<Item = &str> {
    path.split(['/', '.', '_', '-'])
}

fn targets(path: &str) -> BTreeSet<&str> {
    let qualifiers = stem(path).split('.').skip(1).filter(|part| listed(QUALIFIERS, part));
    words(path).filter(|word| listed(TARGETS, word)).chain(qualifiers).collect()
}

/// The name of a file of settings, which overrides the constants of those with other names.
fn settings_file(path: &str) -> Option<&str> {
    let mut own = path.rsplit('/').take(2).flat_map(words);
    own.any(|word| listed(SETTINGS, word)).then(|| stem(path))
}

fn route(path: &str) -> Option<&str> {
    (stem(path).starts_with('+') || listed(ROUTED, stem(path)) && is_under(path, "app"))
        .then_some(path)
}

/// The plug-in or the like that the file is, or is part of.
fn loaded_unit(path: &str) -> Option<&str> {
    let mut units = std::iter::successors(Some(path), |unit| Some(unit.rsplit_once('/')?.0));
    units.find(|unit| unit.rsplit('/').nth(1).is_some_and(|folder| listed(LOADED, folder)))
}
