//! The rules that a refusal or a gate can name.

use serde::Serialize;
use strum::{Display, VariantArray};

use crate::Policy;

/// Declares [`Rule`] from the table in `list`.
macro_rules! rules {
    ($($topic:ident { $($rule:ident $(: $cause:literal => $next:literal)?;)* })*) => {
        /// One reason to refuse something, or to fail a gate. Ids are stable.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
        #[derive(strum::Display, strum::EnumString, strum::IntoStaticStr, strum::VariantArray)]
        #[serde(rename_all = "kebab-case")]
        #[strum(serialize_all = "kebab-case")]
        #[allow(missing_docs, reason = "a predicate's rule is described in its predicate")]
        pub enum Rule {
            $($($(#[doc = $cause])? $rule,)*)*
        }

        impl Rule {
            pub(super) fn row(self) -> (Topic, Option<Texts>) {
                match self {
                    $($(Self::$rule => (Topic::$topic, None $(.or(Some(($cause, $next))))?),)*)*
                }
            }
        }
    };
}

mod list;

pub use self::list::Rule;

/// A rule's cause, and its usual next step.
type Texts = (&'static str, &'static str);

/// A group of rules in the manual.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Display, VariantArray)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs, reason = "each is described by its heading")]
pub enum Topic {
    #[strum(to_string = "Writes and commands")]
    Writes,
    #[strum(to_string = "Uncommitted work")]
    Work,
    Git,
    #[strum(to_string = "Dispatch and identity")]
    Dispatch,
    #[strum(to_string = "Confined commands")]
    Shell,
    Faults,
    #[strum(to_string = "Working on a task")]
    Task,
    #[strum(to_string = "Writing a task")]
    Plan,
    Runs,
}

/// What the manual and `shepherd guard explain` say of a rule.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Description {
    /// The rule.
    pub id: Rule,
    /// Its group.
    pub topic: Topic,
    /// Its halt code, then the one that a writer of a report gets instead. Most rules have none.
    pub halt_codes: Vec<String>,
    /// When it refuses.
    pub cause: String,
    /// What to do about it, where the refusal has no more particular advice.
    pub remedy: String,
}

impl Rule {
    /// Every rule, in the manual's order.
    pub const ALL: &[Self] = Self::VARIANTS;

    /// Its name in refusals, JSON and the log.
    pub fn id(self) -> &'static str {
        self.into()
    }

    /// Its cause, next step and halt codes.
    pub fn describe(self) -> Description {
        let (topic, texts) = self.row();
        let (halt_codes, cause, remedy) = match texts {
            Some((cause, next)) => (Vec::new(), cause.to_owned(), format!("{next}.")),
            None => self.in_predicate().unwrap_or_default(),
        };
        Description { id: self, topic, halt_codes, cause, remedy }
    }

    fn in_predicate(self) -> Option<(Vec<String>, String, String)> {
        let policy = Policy::builtin();
        let mut all = policy.predicates().into_iter().flat_map(|predicate| &predicate.rules);
        let own = all.find(|rule| rule.id == self.id())?.clone();
        let codes = own.halt_code.into_iter().chain(own.report_halt_code).collect();
        // A predicate's description is a clause, and a cause is shown by itself.
        let mut cause = own.description;
        cause.get_mut(..1)?.make_ascii_uppercase();
        Some((codes, cause, own.remedy))
    }
}
