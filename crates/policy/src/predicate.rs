//! Predicates: rules as data, with the examples that check them.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::condition::{Condition, Situation};
use crate::wire::context_facts;
use crate::{Denial, Role, Roles, Verdict};

/// A roles table or predicate that cannot be used.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{file}: {problem}")]
pub struct LoadError {
    file: String,
    problem: String,
}

impl LoadError {
    pub(crate) fn new(file: &str, problem: impl Into<String>) -> Self {
        Self { file: file.to_owned(), problem: problem.into() }
    }
}

/// A named group of rules.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Predicate {
    /// Its name in requests and verdicts.
    pub id: String,
    /// Rises when its rules change.
    pub version: u32,
    /// What it protects.
    #[serde(default)]
    pub description: String,
    /// Its rules, in the order that verdicts list them.
    #[serde(rename(deserialize = "rule"))]
    pub rules: Vec<PredicateRule>,
    #[serde(default, rename = "example", skip_serializing)]
    examples: Vec<Example>,
}

/// One reason to refuse an action.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PredicateRule {
    /// Its name in verdicts.
    pub id: String,
    /// The reason that a refusal gives.
    pub description: String,
    /// The action that it judges.
    pub action: String,
    pub(crate) condition: Condition,
    /// The code that a refusal carries.
    pub halt_code: Option<String>,
    /// The code in its place when the role writes only a report.
    pub report_halt_code: Option<String>,
    #[serde(default)]
    alone: bool,
    /// The next step that a refusal gives.
    #[serde(default)]
    pub remedy: String,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct Example {
    name: String,
    action: String,
    role: Role,
    #[serde(default)]
    context: serde_json::Map<String, serde_json::Value>,
    refused_by: Vec<String>,
    halt_code: Option<String>,
}

impl PredicateRule {
    /// When it refuses.
    pub fn condition(&self) -> String {
        self.condition.to_string()
    }
}

impl Predicate {
    pub(crate) fn parse(file: &str, text: &str) -> Result<Self, LoadError> {
        let predicate: Self =
            toml::from_str(text).map_err(|cause| LoadError::new(file, cause.to_string()))?;
        let mut seen = BTreeSet::new();
        if let Some(rule) = predicate.rules.iter().find(|rule| !seen.insert(&rule.id)) {
            return Err(LoadError::new(file, format!("two rules have the id `{}`", rule.id)));
        }
        Ok(predicate)
    }

    /// How many examples it has. They all held when it was loaded.
    pub fn example_count(&self) -> usize {
        self.examples.len()
    }

    pub(crate) fn check_examples(&self, file: &str, roles: &Roles) -> Result<(), LoadError> {
        for example in &self.examples {
            let (role, spec) = (example.role, roles.spec(example.role));
            let context = serde_json::Value::Object(example.context.clone());
            let verdict = match context_facts(&(&context).into(), spec) {
                Ok(facts) => self.judge(&example.action, Situation { role, spec, facts: &facts }),
                Err(verdict) => verdict,
            };
            let expected = example.refused_by.join(",");
            let found = match &verdict {
                Verdict::Allow if expected.is_empty() => continue,
                Verdict::Deny(denial)
                    if denial.rule == expected && denial.halt_code == example.halt_code =>
                {
                    continue;
                }
                Verdict::Allow => "it is allowed".to_owned(),
                Verdict::Deny(Denial { rule, halt_code, .. }) => {
                    let code = halt_code.as_deref().unwrap_or("none");
                    format!("it is refused by [{rule}] with halt code {code}")
                }
                Verdict::Unresolved { reason, .. } => reason.clone(),
            };
            let problem = format!(
                "the example \"{}\" expects refusal by [{expected}], but {found}",
                example.name
            );
            return Err(LoadError::new(file, problem));
        }
        Ok(())
    }

    pub(crate) fn rules_for<'a>(
        &'a self,
        action: &'a str,
    ) -> impl Iterator<Item = &'a PredicateRule> {
        self.rules.iter().filter(move |rule| rule.action == action)
    }

    /// Judges the facts. A rule that fires refuses even if other facts are missing. If none fires
    /// and one lacks a fact, the result is not an allow.
    pub(crate) fn judge(&self, action: &str, situation: Situation<'_>) -> Verdict {
        if self.rules_for(action).next().is_none() {
            let reason = format!("`{}` has no rule for the action `{action}`", self.id);
            return Verdict::unresolved(reason, &["action"]);
        }
        let (mut fired, mut missing) = (Vec::new(), Vec::new());
        for rule in self.rules_for(action) {
            match rule.condition.holds(situation) {
                Ok(true) if rule.alone => return self.deny(&[rule], situation),
                Ok(true) => fired.push(rule),
                Err(fact) if !missing.contains(&fact) => missing.push(fact),
                _ => {}
            }
        }
        match (fired.is_empty(), missing.is_empty()) {
            (false, _) => self.deny(&fired, situation),
            (true, false) => {
                Verdict::unresolved(format!("`{}` needs {}", self.id, missing.join(", ")), &missing)
            }
            (true, true) => Verdict::Allow,
        }
    }

    fn deny(&self, rules: &[&PredicateRule], situation: Situation<'_>) -> Verdict {
        let join = |part: fn(&PredicateRule) -> &str, between| {
            rules.iter().map(|rule| part(rule)).collect::<Vec<_>>().join(between)
        };
        let is_reporter = situation.spec.writes_only_a_report();
        let halt_code = |rule: &&PredicateRule| {
            rule.report_halt_code.clone().filter(|_| is_reporter).or_else(|| rule.halt_code.clone())
        };
        Verdict::Deny(Denial {
            predicate: self.id.clone(),
            rule: join(|rule| &rule.id, ","),
            halt_code: rules.iter().find_map(halt_code),
            reason: join(|rule| &rule.description, "; "),
            remedy: rules.first().map(|rule| rule.remedy.clone()).unwrap_or_default(),
        })
    }
}
