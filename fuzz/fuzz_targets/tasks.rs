//! Any `tasks.md` parses and compiles without a panic, and editing a task keeps every task.
#![no_main]

use shepherd_contract::layout::Location;
use shepherd_contract::{ChangeView, Defaults, Plan, Sources, compile};

/// Every other file of the change has the same text, so their parsers are fuzzed too.
struct Everywhere<'a>(&'a str);

impl Sources for Everywhere<'_> {
    fn read(&self, _: &str) -> Option<String> {
        Some(self.0.to_owned())
    }

    fn exists(&self, _: &str) -> bool {
        true
    }
}

fn ids(plan: &Plan) -> Vec<&str> {
    plan.tasks().iter().map(|task| task.id.as_str()).collect()
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(plan) = Plan::parse(text) else { return };
    let (config, location) = (Defaults::default(), Location::openspec("", "change"));
    let sources = &Everywhere(text);
    let change = ChangeView { location: &location, plan: &plan, config: &config, sources };
    for task in plan.tasks().iter().take(8) {
        let _ = compile(&change, task);
        if let Ok(ticked) = Plan::parse(plan.ticked(task)) {
            assert_eq!(ids(&ticked), ids(&plan));
        }
    }
});
