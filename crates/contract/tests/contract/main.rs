//! The reader, the compiler and the gates' rules, without a repository.
#![cfg(test)]

mod capsules;
mod cases;
mod challenge;
mod config;
mod formats;
mod gates;
mod reading;

use shepherd_contract::layout::Location;
use shepherd_contract::{
    Capsule, ChangeView, Compilation, Defaults, Plan, Problem, Sources, compile,
};
use shepherd_testkit::fired;

/// A full task whose fingerprint under Keel is known.
const EXAMPLE: &str = include_str!("csv-export.md");
const EXAMPLE_FINGERPRINT: &str =
    "4408480fce9ee9e84e9fcda2630bb38117197effc97bd6c51bf410b747a89128";

struct Files<'a>(&'a [(&'a str, &'a str)]);

impl Sources for Files<'_> {
    fn read(&self, path: &str) -> Option<String> {
        self.0.iter().find(|(name, _)| *name == path).map(|(_, text)| (*text).to_owned())
    }

    fn exists(&self, path: &str) -> bool {
        self.read(path).is_some()
    }
}

fn with_change<T>(
    name: &str,
    tasks: &str,
    files: &[(&str, &str)],
    f: impl FnOnce(&ChangeView<'_>) -> T,
) -> T {
    let (plan, sources) = (Plan::parse(tasks).unwrap(), Files(files));
    let config = Defaults::parse(&sources.read("keel/config.yaml").unwrap_or_default());
    f(&ChangeView {
        location: &Location::openspec("", name),
        plan: &plan,
        config: &config,
        sources: &sources,
    })
}

/// The rules that `problems` name, noted as having fired.
fn rules(problems: &[Problem]) -> Vec<&'static str> {
    fired::saw(problems.iter().map(|problem| problem.code.id()))
}

fn compiled(tasks: &str, files: &[(&str, &str)]) -> Compilation {
    with_change("csv-export", tasks, files, |change| compile(change, &change.plan.tasks()[0]))
}

#[track_caller]
fn capsule(tasks: &str) -> Capsule {
    let compilation = compiled(tasks, &[]);
    assert_eq!(compilation.diagnostics, [], "{tasks}");
    compilation.capsule.unwrap()
}

/// The example with `old` replaced, which must occur in it.
#[track_caller]
fn edited(old: &str, new: &str) -> String {
    assert!(EXAMPLE.contains(old), "{old}");
    EXAMPLE.replace(old, new)
}
