//! How each path stands for an agent that has no scope, and is fenced only because others are at
//! work in its tree. It is kept out of their claims and, through git, from their uncommitted work.
//! The rest of the repository and of the machine is open to it.

use std::path::{Path, PathBuf};

use anyhow::Result;
use shepherd_policy::Refusal;
use shepherd_project::{Place, Seal, resolve};
use shepherd_sandbox::fence::{Question, Standing, Touch};
use shepherd_shell::{Command, Worktree};

use super::warden::{Assessment, FREE, Warden};
use crate::authority::Agent;
use crate::confine::terms::Bounds;
use crate::record::Strangers;

impl Warden<'_> {
    pub(super) fn assess_free(&mut self, question: &Question) -> Result<Assessment> {
        let (bounds, path) = (self.bounds, question.path);
        let place = bounds.boundary.place(path);
        let inside = path.strip_prefix(bounds.root()).ok();
        let folder =
            inside.map(|it| if question.is_folder { it } else { it.parent().unwrap_or(it) });
        match place {
            Place::Sealed(Seal::Git) => return Ok(by_git(bounds, question)?.map_or(FREE, closed)),
            Place::Sealed(Seal::State) | Place::Scratch | Place::Outside => return Ok(FREE),
            _ if folder.is_some_and(|it| self.survey.cache_round(it).is_some()) => return Ok(FREE),
            // What a merge or a switch brings is nobody's change, and git keeps uncommitted work.
            _ if git_caller(question).is_some_and(|(it, _)| follows_head(&it)) => return Ok(FREE),
            _ => {}
        }
        Ok(match (self.present()?.check(inside.unwrap_or(path)), inside) {
            (Ok(()), Some(_)) => (Standing::InScope, None),
            (Ok(()), None) => FREE,
            (Err(_), Some(inside)) if self.survey.is_ignored(inside, question.is_folder) => {
                (Standing::Ignored, None)
            }
            (Err(refusal), _) => (Standing::Claimed, Some(refusal)),
        })
    }
}

fn closed(refusal: Refusal) -> Assessment {
    (Standing::Closed, Some(refusal))
}

/// Git locks the index or a ref before it changes anything. A git command that a script hides from
/// the hook is judged there, by the words that it was started with. Nobody can be asked by then.
pub(super) fn by_git(bounds: &Bounds, question: &Question) -> Result<Option<Refusal>> {
    let is_lock = question.touch == Touch::Create
        && question.path.extension().is_some_and(|extension| extension == "lock");
    let Some((command, folder)) = is_lock.then(|| git_caller(question)).flatten() else {
        return Ok(None);
    };
    let Some(call) = command.git_call.filter(|call| call.stake.is_some()) else { return Ok(None) };
    let agent = Agent::present(bounds.project, &bounds.terms.actor)?;
    let work = Strangers::of(bounds.project, &agent).at_stake(&call, folder.as_deref())?;
    Ok(work.map(|work| work.refusal().with_subject(format_args!("`git {}`", call.verb))))
}

fn follows_head(command: &Command) -> bool {
    let call = command.git_call.as_ref();
    call.is_some_and(|call| call.worktree == Worktree::Follows && call.ref_or_path.is_none())
}

/// The calling process as a command, if it is git, and the folder that it was started in. Git moves
/// to the root of its work tree, so only `PWD` still says that.
fn git_caller(question: &Question) -> Option<(Command, Option<PathBuf>)> {
    let words = question.command_line();
    let (_, args) =
        words.split_first().filter(|(program, _)| Path::new(program).ends_with("git"))?;
    let text = shlex::try_join(["git"].into_iter().chain(args.iter().map(String::as_str))).ok()?;
    let command = shepherd_shell::read(&text).commands.into_iter().next()?;
    let start = question.variable("PWD").map(PathBuf::from);
    let folder = start.zip(command.dir.as_ref()).map(|(start, dir)| resolve(&start.join(dir)));
    // A program that starts git elsewhere leaves `PWD` as it was, so it counts only if git is in it.
    let is_true = |folder: &PathBuf| question.folder().is_some_and(|now| folder.starts_with(now));
    Some((command, folder.filter(is_true).or_else(|| question.folder())))
}
