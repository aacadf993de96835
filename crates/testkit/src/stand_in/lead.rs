//! A root that takes a run as far as `shepherd run step` lets it.

use serde_json::Value;

use super::Agent;

/// Where a run came to rest.
#[derive(Debug)]
pub struct Rest {
    /// The last answer of `run step`.
    pub answer: Value,
    /// All that `run step` said it did, a line each.
    pub did: String,
    /// The brief of each writer that was sent.
    pub writers: Vec<String>,
}

impl Rest {
    /// Requires that the run has closed.
    #[track_caller]
    pub fn closed(self) -> Self {
        assert_eq!(self.answer["state"], "closed", "{:#}\n{}", self.answer, self.did);
        self
    }

    /// Requires a question for the user that has each of `words`.
    #[track_caller]
    pub fn asks(self, words: &[&str]) -> Self {
        let asks = |step: &&Value| step["do"] == "ask";
        let question = steps(&self.answer).find(asks).map_or("", |step| text(&step["why"]));
        let has_all = !question.is_empty() && words.iter().all(|word| question.contains(word));
        assert!(has_all, "no question with {words:?} in {:#}\n{}", self.answer, self.did);
        self
    }
}

fn steps(answer: &Value) -> impl Iterator<Item = &Value> {
    answer["steps"].as_array().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

impl Agent<'_> {
    /// Leads the open run until nobody is left to dispatch. Reviewers pass everything. Each writer
    /// runs the shell text that `work` gives for its brief, and then its checks.
    #[track_caller]
    pub fn lead(&self, work: &dyn Fn(&str) -> String) -> Rest {
        let mut rest = Rest { answer: Value::Null, did: String::new(), writers: Vec::new() };
        for _ in 0..40 {
            rest.answer = self.run("shepherd run step --json").json();
            let did = rest.answer["did"].as_array().into_iter().flatten();
            rest.did.extend(did.flat_map(|done| [text(&done["said"]), "\n"]));
            let dispatches: Vec<_> =
                steps(&rest.answer).filter(|it| it["do"] == "dispatch").collect();
            if dispatches.is_empty() {
                return rest;
            }
            for step in dispatches {
                let (role, brief) = (text(&step["role"]), text(&step["brief"]));
                let child = self.spawn(&format!("shepherd-{role}"), brief);
                let command = if matches!(role, "critic" | "auditor") {
                    "shepherd review record --verdict pass".to_owned()
                } else {
                    rest.writers.push(brief.to_owned());
                    work(brief)
                };
                let outcome = child.run(&command);
                assert_eq!(outcome.code, Some(0), "{outcome}\n{brief}");
                if !step["job"]["task"].is_null() && role != "auditor" {
                    child.run("shepherd verify");
                }
                // A writer whose checks fail is sent back twice before it may stop.
                (0..3).find(|_| !shepherd_stand_in::sends_back(&child.notify("SubagentStop").0));
            }
        }
        panic!("the run goes round in circles at {:#}\n{}", rest.answer, rest.did);
    }
}
