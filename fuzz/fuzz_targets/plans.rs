//! Any text reads and compiles in each format without a panic, and a tick changes no contract.
#![no_main]

use shepherd_contract::layout::Location;
use shepherd_contract::{ChangeView, Defaults, Plan, Sources, compile};

struct Nowhere;

impl Sources for Nowhere {
    fn read(&self, _: &str) -> Option<String> {
        None
    }

    fn exists(&self, _: &str) -> bool {
        false
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut config = Defaults::default();
    config.checks.push("true".into());
    for file in ["specs/a/tasks.md", ".kiro/specs/a/tasks.md", "docs/plans/a.md", "TODO.md"] {
        let location = Location::of(file);
        let read = |text: &str| Plan::read(text, location.format(), &config);
        let contracts = |plan: &Plan| -> Vec<_> {
            let change =
                ChangeView { location: &location, plan, config: &config, sources: &Nowhere };
            plan.tasks().iter().take(8).map(|task| compile(&change, task).fingerprint()).collect()
        };
        let Ok(plan) = read(text) else { return };
        if let Some(Ok(ticked)) = plan.next_open().map(|task| read(&plan.ticked(task))) {
            assert_eq!(contracts(&ticked), contracts(&plan));
        }
    }
});
