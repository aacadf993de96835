//! Whether checks that run in a lane are testing the main tree's files.

use std::time::Duration;

use anyhow::Result;
use shepherd_contract::challenge::{Challenge, Strength, Variant, Variants};
use shepherd_project::Project;

use super::run_variant;
use crate::confine::Trial;
use crate::jobs::reaches;
use crate::tasks::programs::editable_install;

/// In a lane, adds one more variant to a `found` that leaves this in doubt: the main tree's copies of
/// the changed files are spoilt. Checks that then fail say nothing of the lane's work.
pub(super) fn examine(
    lane: &Project,
    commands: &[String],
    variants: &Variants,
    limit: Duration,
    progress: &dyn Fn(&str),
    found: &mut Challenge,
) -> Result<()> {
    let runs = lane.existing_ledger()?.map(|it| it.open_runs()).transpose()?.unwrap_or_default();
    let run = runs.iter().find(|run| run.tree != lane.root() && reaches(run, lane.root()));
    let Some(run) = run.filter(|_| !variants.edits(Variant::MainTree).is_empty()) else {
        return Ok(());
    };
    let (main, install) = (lane.work_tree(&run.tree)?, editable_install(lane, &run.tree, commands));
    let has_passed = |variant| found.variants.iter().any(|it| it.variant == variant && it.passed);
    let looks_blind = found.strength == Strength::Blind || has_passed(Variant::Broken);
    // A linter among the checks notices the lane's files even while the tests do not.
    let is_in_doubt =
        looks_blind || (install.is_some() && found.strength != Strength::Unchallenged);
    if !is_in_doubt {
        return Ok(());
    }
    let sign = match Trial::over(&main, lane, commands)? {
        Some(mut trial) => {
            let run = run_variant(&mut trial, variants, Variant::MainTree, limit, progress);
            let Ok(run) = run else { return Ok(()) };
            if found.variants.push_mut(run).passed {
                return Ok(());
            }
            "they fail when the main tree's copies of the changed files are spoilt"
        }
        None if looks_blind && install.is_some() => "they pass when the lane's files are spoilt",
        None => return Ok(()),
    };
    let cause = install.map_or_else(
        || "The likely cause is an editable install, or a link or path to the main tree".to_owned(),
        |folder| format!("{} has an editable install of the main tree", folder.display()),
    );
    found.reason = format!("the checks test the main tree, not this lane: {sign}. {cause}");
    (found.strength, found.tests_main_tree) = (Strength::Blind, true);
    Ok(())
}
