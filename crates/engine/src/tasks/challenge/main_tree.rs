//! Whether checks that run in a lane are testing the main tree's files.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use shepherd_contract::challenge::{Challenge, Strength, Variant, Variants};
use shepherd_project::Project;

use super::run_variant;
use crate::confine::Trial;
use crate::jobs::reaches;
use crate::tasks::programs::editable_install;

/// The work tree that a lane's run was opened in.
pub(super) struct MainTree<'a> {
    lane: &'a Project,
    commands: &'a [String],
    main: Project,
    /// A Python environment that the checks use, and that loads code from it.
    pub(super) install: Option<PathBuf>,
}

impl<'a> MainTree<'a> {
    /// None unless `lane` is a lane of an open run.
    pub(super) fn of(lane: &'a Project, commands: &'a [String]) -> Result<Option<Self>> {
        let runs = lane.existing_ledger()?.map(|it| it.open_runs()).transpose()?;
        let mut runs = runs.into_iter().flatten();
        let Some(run) = runs.find(|run| run.tree != lane.root() && reaches(run, lane.root()))
        else {
            return Ok(None);
        };
        let install = editable_install(lane, &run.tree, commands);
        Ok(Some(Self { lane, commands, main: lane.work_tree(&run.tree)?, install }))
    }

    /// If `found` suggests that the checks may load the main tree's files, runs them once more with
    /// those copies spoilt. If they then fail, they say nothing of the lane's work.
    pub(super) fn examine(
        self,
        variants: &Variants,
        limit: Duration,
        progress: &dyn Fn(&str),
        found: &mut Challenge,
    ) -> Result<()> {
        let passed = || found.variants.iter().filter(|run| run.passed);
        let looks_blind =
            found.strength == Strength::Blind || passed().any(|run| run.variant == Variant::Broken);
        let fails_anyway = !found.variants.is_empty() && passed().count() == 0;
        // A linter among the checks notices the lane's files even while the tests do not.
        let is_in_doubt = looks_blind || (self.install.is_some() && !fails_anyway);
        if !is_in_doubt || variants.edits(Variant::MainTree).is_empty() {
            return Ok(());
        }
        let sign = match Trial::over(&self.main, self.lane, self.commands)? {
            Some(mut trial) => {
                let run = run_variant(&mut trial, variants, Variant::MainTree, limit, progress);
                let Ok(run) = run else { return Ok(()) };
                if found.variants.push_mut(run).passed {
                    return Ok(());
                }
                "they fail when the main tree's copies of the changed files are spoilt"
            }
            None if looks_blind && self.install.is_some() => {
                "they pass when the lane's files are spoilt"
            }
            None => return Ok(()),
        };
        let cause = self.install.map_or_else(
            || "The likely cause is an editable install, or a link or path to the main tree".into(),
            |folder| format!("{} has an editable install of the main tree", folder.display()),
        );
        found.reason = format!("the checks test the main tree, not this lane: {sign}. {cause}");
        (found.strength, found.tests_main_tree) = (Strength::Blind, true);
        Ok(())
    }
}
