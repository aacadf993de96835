//! What holds a lane up that is no task's own doing.

use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::Result;
use shepherd_project::ledger::CheckResult;

use super::prepare::Preparation;
use crate::confine::bash_or_sh;
use crate::runs::advice::how_to_supply;
use crate::runs::content::within;
use crate::runs::progress::View;
use crate::runs::text::quoted;
use crate::tasks::NOT_FOUND;
use crate::tasks::programs::{programs, search_path};

/// The folders in which installed packages keep their programs.
const INSTALLED: [&str; 3] = ["node_modules", ".venv", "venv"];

/// Something to clear before a lane's tasks go on. It lasts only while its cause is unchanged.
#[derive(Debug)]
pub(crate) enum Hindrance {
    /// `lane prepare` has something to run.
    Unprepared,
    /// The pre-commit hook refuses finished work, which a coder can mend.
    Hook(CheckResult),
    /// Holds what to ask of the user, since no coder can mend it.
    Environment(String),
}

impl View<'_> {
    pub(crate) fn hindrance(&self) -> Result<Option<Hindrance>> {
        let (name, last) = (&self.lane.name, Preparation::of(&self.tree)?);
        // The set-up waits while an agent is at work, since it would replace that agent's tools.
        if !self.is_in_use() && self.is_setup_due(&last)? {
            return Ok(Some(Hindrance::Unprepared));
        }
        let again = format!("`shepherd lane prepare {name}` tries again.");
        let has_setup = !self.run.root.config()?.lanes.setup.is_empty();
        if let Some(failure) = last.failure.as_ref().filter(|_| has_setup) {
            return Ok(Some(Hindrance::Environment(format!(
                "The set-up of lane {name} failed:\n{}\nHave the user correct `[lanes] setup`. If \
                 the cause lay elsewhere, {again}",
                quoted(&format!("$ {}\n{}", failure.command, failure.output))
            ))));
        }
        if let Some(missing) = self.missing_tool(&last)? {
            return Ok(Some(Hindrance::Environment(format!(
                "A check cannot run in lane {name}, which has no {missing}. No coder can mend \
                 that. Have the user correct the `Run`, or {}\nOnce it is there, {again}",
                how_to_supply(&self.run.root)?
            ))));
        }
        self.hook_hindrance()
    }

    /// What a failed check lacks, if no task is to make that.
    fn missing_tool(&self, last: &Preparation) -> Result<Option<String>> {
        let checked = self.run.body.lanes.get(&self.lane.name).and_then(|it| it.checked.as_ref());
        let checked = checked.filter(|it| it.failures().count() > 0);
        let checked = self.run.still_true(&self.tree, &self.items, checked)?;
        let failures = checked.into_iter().flat_map(|checked| checked.failures());
        let mut failed: Vec<_> = failures.map(|it| (it.command.clone(), false)).collect();
        for item in self.own_items().filter(|item| !item.ticked) {
            let Some(attempt) = self.attempt_at(item) else {
                continue;
            };
            let runs = self.tree.ledger()?.check_runs(attempt)?;
            let planned = self.plan.item(&item.id).into_iter().flat_map(|item| &item.commands);
            let latest = planned.filter_map(|it| runs.iter().rfind(|run| run.command == *it));
            let latest = latest.filter(|run| !run.passed() && !last.is_after(run.at));
            failed.extend(
                latest.map(|it| (it.command.clone(), it.exit_status == Some(NOT_FOUND.into()))),
            );
        }
        Ok(failed.iter().find_map(|(command, was_not_found)| self.lacks(command, *was_not_found)))
    }

    /// `was_not_found` says that the command ended with the shell's status for a missing program.
    fn lacks(&self, command: &str, was_not_found: bool) -> Option<String> {
        let (root, main) = (self.tree.root(), self.run.root.root());
        let is_missing = |program: &String| {
            if !program.contains('/') {
                return was_not_found && !self.finds(program);
            }
            let path = Path::new(program).strip_prefix(".").unwrap_or(program.as_ref());
            let is_work = self.items.iter().any(|it| within(&it.scope, &path.to_string_lossy()));
            // A program that the check builds itself is missing whenever that build fails.
            let is_installed = path.iter().any(|part| INSTALLED.iter().any(|it| part == *it));
            (was_not_found || is_installed) && !is_work && !root.join(path).exists()
        };
        let is_left_behind =
            |name: &&str| was_not_found && main.join(name).is_dir() && !root.join(name).exists();
        let program = programs(command).into_iter().find(is_missing);
        let missing =
            program.or_else(|| INSTALLED.into_iter().find(is_left_behind).map(Into::into))?;
        Some(format!("`{}`", missing.replace(char::is_control, " ")))
    }

    /// Whether the shell knows a program or a built-in command by this name.
    fn finds(&self, name: &str) -> bool {
        let mut shell = Command::new(bash_or_sh());
        shell.args(["-c", "command -v -- \"$0\"", name]).env("PATH", search_path(&self.tree));
        shell.current_dir(self.tree.root()).stdin(Stdio::null());
        shell.output().is_ok_and(|output| output.status.success())
    }
}
