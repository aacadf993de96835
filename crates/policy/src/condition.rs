//! A rule's condition: terms joined by `and` and `or`, where `and` binds tighter.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::facts::{Facts, Flag, Target};
use crate::{Capability, Role, RoleSpec, Tier};

/// Whether something holds, or the name of the fact that is needed to tell.
pub(crate) type Truth = Result<bool, &'static str>;

/// All that a condition can look at.
#[derive(Clone, Copy)]
pub(crate) struct Situation<'a> {
    pub(crate) role: Role,
    pub(crate) spec: &'a RoleSpec,
    pub(crate) facts: &'a Facts,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct Condition(Vec<Vec<Term>>);

#[derive(Debug, Clone)]
struct Term {
    text: String,
    negated: bool,
    test: Test,
}

#[derive(Debug, Clone)]
enum Test {
    Role(Vec<Role>),
    Tier(Vec<Tier>),
    Target(Vec<Target>),
    Can(Capability),
    WriteEligible,
    Flag(Flag),
}

impl Condition {
    /// Terms are tried in order, so a missing fact matters unless an earlier term rules the clause
    /// out.
    pub(crate) fn holds(&self, situation: Situation<'_>) -> Truth {
        let mut outcome = Ok(false);
        for clause in &self.0 {
            match clause.iter().map(|term| term.holds(situation)).find(|truth| *truth != Ok(true)) {
                None => return Ok(true),
                Some(Err(missing)) => outcome = Err(missing),
                Some(Ok(_)) => {}
            }
        }
        outcome
    }

    pub(crate) fn trace<'a>(
        &'a self,
        situation: Situation<'a>,
    ) -> impl Iterator<Item = (&'a str, Truth)> {
        self.0.iter().flatten().map(move |term| (term.text.as_str(), term.holds(situation)))
    }
}

impl Term {
    fn parse(text: &str) -> Option<Self> {
        let words: Vec<_> = text.split(' ').collect();
        let positive = words.strip_prefix(&["not"]);
        let test = match positive.unwrap_or(&words) {
            ["write-eligible"] => Test::WriteEligible,
            [flag] => Test::Flag(flag.parse().ok()?),
            ["can", capability] => Test::Can(capability.parse().ok()?),
            ["role", roles @ ..] => Test::Role(each(roles, |role| role.parse().ok())?),
            ["tier", tiers @ ..] => Test::Tier(each(tiers, |tier| tier.parse().ok())?),
            ["target", targets @ ..] => Test::Target(each(targets, |target| match target {
                "off-flock" => Some(Target::OffFlock),
                "foreign" => Some(Target::Foreign),
                "unnamed" => Some(Target::Unnamed),
                role => role.parse().ok().map(Target::Role),
            })?),
            _ => return None,
        };
        Some(Self { text: text.to_owned(), negated: positive.is_some(), test })
    }

    fn holds(&self, Situation { role, spec, facts }: Situation<'_>) -> Truth {
        let found = match &self.test {
            Test::Role(roles) => roles.contains(&role),
            Test::Tier(tiers) => tiers.contains(&spec.tier),
            Test::Target(targets) => targets.contains(&facts.target.ok_or("target_role")?),
            Test::Can(capability) => spec.can(*capability),
            Test::WriteEligible => spec.write_eligible,
            Test::Flag(flag) => facts.get(*flag).ok_or(<&str>::from(flag))?,
        };
        Ok(found != self.negated)
    }
}

fn each<T>(words: &[&str], parse: impl Fn(&str) -> Option<T>) -> Option<Vec<T>> {
    words.iter().map(|word| parse(word)).collect()
}

impl TryFrom<String> for Condition {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        let term = |term| Term::parse(term).ok_or_else(|| format!("unknown condition `{term}`"));
        text.split(" or ")
            .map(|clause| clause.split(" and ").map(term).collect())
            .collect::<Result<_, _>>()
            .map(Self)
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let clause = |terms: &Vec<Term>| {
            terms.iter().map(|term| term.text.as_str()).collect::<Vec<_>>().join(" and ")
        };
        f.write_str(&self.0.iter().map(clause).collect::<Vec<_>>().join(" or "))
    }
}

impl From<Condition> for String {
    fn from(condition: Condition) -> Self {
        condition.to_string()
    }
}
