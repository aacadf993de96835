//! The repository's pre-commit and commit-msg hooks, run as a check before a lane's commit.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use shepherd_policy::{Harness, Refusable, Scope, refuse};
use shepherd_project::is_program;
use shepherd_project::ledger::{CheckResult, Dispatch, Subject, Timestamp};

use super::hindrance::Hindrance;
use super::prepare::{Prepared, is_prepared_since};
use super::rehearsal::Rehearsal;
use crate::digest;
use crate::runs::advice::how_to_supply;
use crate::runs::checks::{FailedCommand, run_confined};
use crate::runs::content::{self, Content};
use crate::runs::merge::merge_began;
use crate::runs::progress::View;
use crate::runs::run::FOLLOW_NEXT;
use crate::runs::text::{command, quoted};
use crate::tasks::NOT_FOUND;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[strum(serialize_all = "kebab-case")]
enum GitHook {
    PreCommit,
    CommitMsg,
}

/// The last commit that was put to a lane's hooks.
#[derive(Serialize, Deserialize)]
struct Proposal {
    paths: Vec<String>,
    message: String,
    /// The digest of those files, the commit beneath them and the hooks.
    content: String,
    at: Timestamp,
    answer: Answer,
}

#[derive(Serialize, Deserialize)]
enum Answer {
    /// The hooks have yet to run.
    Awaited,
    /// Holds the commit's message, as the hooks left it.
    Passed(String),
    /// The string is the digest of all the lane's work. A change to any of it earns another try.
    Refused(GitHook, FailedCommand, String),
}

impl View<'_> {
    /// Has the hooks judge a commit of `paths`, which they may reformat, and gives its message as
    /// they leave it. After a refusal, [`View::hindrance`] says what comes next.
    pub(crate) fn pass_hooks(&self, paths: &[String], message: &str) -> Refusable<String> {
        // No coder could mend what a hook finds in Shepherd's own records.
        let is_work = |path: &&String| !self.run.layout().is_record(path, &self.items);
        let paths: Vec<_> = paths.iter().filter(is_work).cloned().collect();
        if paths.is_empty() || self.hooks()?.is_empty() {
            return Ok(message.to_owned());
        }
        let is_same = |it: &Proposal| it.paths == paths && it.message == message;
        let answer = match self.proposal()?.filter(is_same).map(|it| it.answer) {
            Some(passed @ Answer::Passed(_)) => passed,
            _ if self.run.is_outside_sandbox || self.may_have_left_the_sandbox() => {
                self.keep(paths, message, Answer::Awaited)?
            }
            _ => self.propose(paths, message, &|_| {})?,
        };
        let name = &self.lane.name;
        let (reason, remedy) = match answer {
            Answer::Passed(message) => return Ok(message),
            Answer::Awaited => (
                "the repository's hooks have to pass first, inside the sandbox".to_owned(),
                format!("Run `shepherd lane prepare {name}`, and commit again."),
            ),
            Answer::Refused(hook, failure, _) => (
                format!("the repository's {hook} hook refuses it:\n{}", quoted(&failure.output)),
                FOLLOW_NEXT.to_owned(),
            ),
        };
        refuse!(CommitHook, "to commit lane {name}", reason, remedy)
    }

    /// Runs the hooks on a commit that has not passed them, and says whether there is one.
    pub(super) fn run_waiting_hooks(
        &self,
        watcher: &dyn Fn(&str),
        prepared: &mut Prepared,
    ) -> Refusable<bool> {
        let waiting = self.proposal()?.filter(|it| !matches!(it.answer, Answer::Passed(_)));
        let Some(Proposal { paths, message, .. }) = waiting else { return Ok(false) };
        match self.propose(paths, &message, watcher)? {
            Answer::Refused(_, failure, _) => prepared.failure = Some(failure),
            _ => prepared.passed.extend(self.hooks()?.iter().map(|(hook, _)| hook.to_string())),
        }
        Ok(true)
    }

    pub(crate) fn hook_hindrance(&self) -> Result<Option<Hindrance>> {
        let Some(Proposal { answer, at, .. }) = self.proposal()? else { return Ok(None) };
        let (hook, failure) = match answer {
            Answer::Awaited => return Ok(Some(Hindrance::Unprepared)),
            Answer::Refused(hook, failure, work)
                if work == self.lane_content()?.digest && !is_prepared_since(&self.tree, at)? =>
            {
                (hook, failure)
            }
            _ => return Ok(None),
        };
        let (name, subject) = (&self.lane.name, Subject::Lane(self.lane.name.clone()));
        let has_tried = |it: &Dispatch| it.grant.writes(&subject) && it.ended > Some(at);
        let again = format!("`shepherd lane prepare {name}` runs the hook again.");
        let advice = if failure.status == Some(NOT_FOUND) {
            let supply = how_to_supply(&self.run.root)?;
            format!("It lacks a program. Have the user {supply}\nOnce that is there, {again}")
        } else if hook == GitHook::CommitMsg {
            format!(
                "The message is made from the task's title. Give one that the hook accepts with \
                 `shepherd lane commit {name} --message TEXT`."
            )
        } else if self.run.dispatches()?.iter().any(has_tried) {
            format!("A coder found nothing to change, so ask the user. Afterwards, {again}")
        } else {
            let task = self.lane.tasks.first().cloned().unwrap_or_default();
            let FailedCommand { command, output, .. } = failure;
            return Ok(Some(Hindrance::Hook(CheckResult { task, command, passed: false, output })));
        };
        let said = quoted(&failure.output);
        Ok(Some(Hindrance::Environment(format!(
            "The repository's {hook} hook refuses the commit of lane {name}:\n{said}\n{advice}"
        ))))
    }

    /// The hooks that git would run here. Where `core.hooksPath` leads to ignored files, as Husky's
    /// does, only the main tree has them.
    fn hooks(&self) -> Result<Vec<(GitHook, PathBuf)>> {
        let folder = self.tree.git().text(["rev-parse", "--git-path", "hooks"])?;
        let find = |hook: GitHook| {
            let files = [&self.tree, &self.run.root].map(|tree| tree.root().join(&folder));
            let mut files = files.into_iter().map(|folder| folder.join(hook.to_string()));
            Some((hook, files.find(|file| is_program(file))?))
        };
        // The message of a lane's merge does not reach the target branch.
        let on_message = merge_began(&self.tree).is_none().then_some(GitHook::CommitMsg);
        Ok([GitHook::PreCommit].into_iter().chain(on_message).filter_map(find).collect())
    }

    /// Some hosts lift their sandbox for the commands that write to git, and an agent may have
    /// edited what a hook runs.
    fn may_have_left_the_sandbox(&self) -> bool {
        let variable = |it: &Harness| shepherd_hosts::host(*it).shell.bare_agent_variable;
        Harness::ALL.iter().filter_map(variable).any(|name| std::env::var_os(name).is_some())
            && self.run.project.own_ticket().ok().flatten().is_none()
            && super::may_write_git(&self.tree)
    }

    fn propose(
        &self,
        paths: Vec<String>,
        message: &str,
        watcher: &dyn Fn(&str),
    ) -> Refusable<Answer> {
        let before = self.proposed_content(&paths)?;
        let mut answer = self.run_hooks(&paths, message, watcher)?;
        // A formatter fails once, to say that it has changed files.
        if matches!(answer, Answer::Refused(..)) && self.proposed_content(&paths)? != before {
            answer = self.run_hooks(&paths, message, watcher)?;
        }
        if let Answer::Refused(_, _, work) = &mut answer {
            *work = self.run.view(self.plan, &self.lane.name)?.lane_content()?.digest;
        }
        Ok(self.keep(paths, message, answer)?)
    }

    fn run_hooks(
        &self,
        paths: &[String],
        message: &str,
        watcher: &dyn Fn(&str),
    ) -> Refusable<Answer> {
        let rehearsal = Rehearsal::of(&self.tree, paths, message)?;
        let scope = Scope::new(paths.iter().map(|path| format!("./{}", Scope::escape(path))));
        let scope = scope.unwrap_or_default();
        let text = |path: &Path| path.to_string_lossy().into_owned();
        for (hook, file) in self.hooks()? {
            watcher(&hook.to_string());
            let argument = (hook == GitHook::CommitMsg).then(|| text(&rehearsal.message_file()));
            let call = command([&*text(&file)].into_iter().chain(argument.as_deref()));
            if let Some(failure) =
                run_confined(&self.tree, scope.clone(), &rehearsal.exports(), &call)?.failure
            {
                let failure = FailedCommand { command: format!("the {hook} hook"), ..failure };
                return Ok(Answer::Refused(hook, failure, String::new()));
            }
        }
        let left = fs::read(rehearsal.message_file()).map_err(anyhow::Error::from)?;
        Ok(Answer::Passed(String::from_utf8_lossy(&left).trim_end().to_owned()))
    }

    fn proposed_content(&self, paths: &[String]) -> Result<String> {
        let hooks = self
            .hooks()?
            .into_iter()
            .map(|(_, file)| digest::for_task(&shepherd_project::resolve(&file)));
        let terms: String = self.tree.head().into_iter().chain(hooks).collect();
        Ok(Content::new(&terms, None, content::hashed(self.tree.root(), paths.to_vec())?).digest)
    }

    fn keep(&self, paths: Vec<String>, message: &str, answer: Answer) -> Result<Answer> {
        let (content, message) = (self.proposed_content(&paths)?, message.to_owned());
        let proposal = Proposal { paths, message, content, at: Timestamp::now(), answer };
        self.tree.ledger()?.set_kv(&self.proposal_key(), &proposal)?;
        Ok(proposal.answer)
    }

    /// The stored proposal, while it is still what would be committed.
    fn proposal(&self) -> Result<Option<Proposal>> {
        let stored: Option<Proposal> = self.tree.ledger()?.kv(&self.proposal_key())?;
        let Some(stored) = stored else { return Ok(None) };
        Ok((stored.content == self.proposed_content(&stored.paths)?).then_some(stored))
    }

    fn proposal_key(&self) -> String {
        format!("run/{}/hooks/{}", self.run.name(), self.lane.name)
    }
}
