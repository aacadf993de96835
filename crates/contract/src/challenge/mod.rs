//! The challenge: what a task's checks are worth, judged by running them on variants of its work.
//!
//! [`Variants::of`] makes the variants from the files that the work changed, and [`decide`] picks
//! the ones to run and reads their results. Running them is the caller's job.

mod mixed;
mod test_files;
mod variants;

use serde::{Deserialize, Serialize};

pub use self::test_files::default_tests;
pub use self::variants::{Edits, FileKind, FileVersion, Revision, Variants};
use crate::few;

/// What a pass of the checks shows, from most to least.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Strength {
    /// They fail without the work, and the tests that were there still pass.
    Proved,
    /// They pass without the work, and fail when it is spoilt.
    Exercised,
    /// The tests that were there no longer pass.
    ChangedTests,
    /// Nothing is known.
    Unchallenged,
    /// They pass whatever becomes of the work.
    Blind,
    /// Only changing the tests made them pass.
    Weakened,
}

/// A version of the work on which the checks are run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Variant {
    /// The work, with the tests that it changed or deleted as they were at the start.
    OldTests,
    /// The new tests, with the rest as it was at the start.
    OldSource,
    /// The work, spoilt.
    Broken,
    /// The work as it is, which shows that the checks can pass in isolation.
    Control,
    /// A lane's work as it is, with the main tree's copies of its files spoilt.
    MainTree,
}

/// What the checks did on one variant.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct VariantRun {
    /// Which one.
    pub variant: Variant,
    /// Whether they all passed.
    pub passed: bool,
    /// How long they took.
    pub duration_ms: u64,
    /// The end of their output, if they failed.
    pub output: String,
}

/// The result of a challenge.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Challenge {
    /// What the checks are worth.
    pub strength: Strength,
    /// Why, as a clause.
    pub reason: String,
    /// The files whose existing tests the work changed, deleted or configured anew.
    pub tests: Vec<String>,
    /// The runs that it rests on, in order.
    pub variants: Vec<VariantRun>,
    /// Whether the checks ran in a lane and tested the main tree, which nobody can accept.
    #[serde(default, rename = "testsMainTree", skip_serializing_if = "std::ops::Not::not")]
    pub tests_main_tree: bool,
}

impl Challenge {
    /// The result when no variant can be run.
    pub fn skipped(reason: impl Into<String>) -> Self {
        let (tests, variants) = Default::default();
        Self {
            strength: Strength::Unchallenged,
            reason: reason.into(),
            tests,
            variants,
            tests_main_tree: false,
        }
    }
}

/// Runs three variants at most. `run` fails, with the reason, when a run shows nothing.
///
/// `is_copy` says that the variants lie at another path than the work tree, so that checks which
/// pass there may have read the real files.
pub fn decide(
    work: &Variants,
    is_copy: bool,
    run: &mut dyn FnMut(Variant) -> Result<VariantRun, String>,
) -> Challenge {
    let mut trials = Trials { work, run, done: Vec::new() };
    let found = trials.strength(is_copy);
    let tests: Vec<_> = work.edits(Variant::OldTests).keys().map(ToString::to_string).collect();
    let strength = *found.as_ref().unwrap_or(&Strength::Unchallenged);
    let reason = match (found, few(&tests)) {
        (Err(reason), _) => reason,
        (Ok(Strength::Proved), _) => "the checks fail without the work".into(),
        (Ok(Strength::Exercised), _) => {
            "the checks pass without the work too, and fail when it is spoilt".into()
        }
        (Ok(Strength::ChangedTests), tests) => {
            format!("the work does not pass these tests as they were at the start: {tests}")
        }
        (Ok(Strength::Weakened), tests) => format!(
            "only changing the tests made the checks pass: they fail with {tests} as at the start, \
             and pass without the rest of the work"
        ),
        (Ok(_), _) => {
            "the checks do not notice this work: they pass with it undone or spoilt".into()
        }
    };
    Challenge { strength, reason, tests, variants: trials.done, tests_main_tree: false }
}

const MAY_READ_THE_TREE: &str = "the checks pass on a spoilt copy of the work tree, so either they \
    do not notice this work, or they read it from the real tree, as with an editable install";

struct Trials<'a> {
    work: &'a Variants,
    run: &'a mut dyn FnMut(Variant) -> Result<VariantRun, String>,
    done: Vec<VariantRun>,
}

impl Trials<'_> {
    /// A variant that changes nothing is the work itself, which is known to pass.
    fn passes(&mut self, variant: Variant) -> Result<bool, String> {
        if variant != Variant::Control && self.work.edits(variant).is_empty() {
            return Ok(true);
        }
        Ok(self.done.push_mut((self.run)(variant)?).passed)
    }

    fn strength(&mut self, is_copy: bool) -> Result<Strength, String> {
        let has = |variant| !self.work.edits(variant).is_empty();
        let (has_source, can_break) = (has(Variant::OldSource), has(Variant::Broken));
        let strength = match (self.passes(Variant::OldTests)?, self.passes(Variant::OldSource)?) {
            (true, false) => Strength::Proved,
            (false, true) if !self.work.may_change_only_tests => Strength::Weakened,
            (false, _) => Strength::ChangedTests,
            (true, true) if self.passes(Variant::Broken)? => Strength::Blind,
            (true, true) => Strength::Exercised,
        };
        // A failure shows something only if the checks can pass in isolation at all.
        if self.done.iter().all(|run| !run.passed) && !self.passes(Variant::Control)? {
            return Err("the checks fail on the unchanged work when it is isolated".into());
        }
        match (strength, &self.work.hides_tests) {
            (Strength::Blind, _) if is_copy && can_break => Err(MAY_READ_THE_TREE.into()),
            (Strength::Weakened, _) if is_copy && has_source && self.passes(Variant::Broken)? => {
                Err(MAY_READ_THE_TREE.into())
            }
            (Strength::Proved, Some(file)) => Err(format!(
                "the checks fail without the work, but the tests inside {file} cannot be told from \
                 its source, so the work may only have changed those"
            )),
            _ => Ok(strength),
        }
    }
}
