//! The fenced back end: the command runs on the real tree, and each write waits for the judge.
//!
//! `supervision` answers the fence while the command runs, by asking the `warden` how each path
//! stands. That draws on `survey` for caches and ignored files, `git_folder` for `.git`, and
//! `outside` for the rest of the machine; `beside` answers for an agent with no scope.
//! `conclusion` clears up afterwards, with `kept`.
//!
//! macOS has no such call, and `seatbelt` stands in for all of that there.

mod beside;
mod conclusion;
pub(crate) mod git_folder;
mod kept;
mod leftovers;
mod others;
mod outside;
pub(crate) mod seatbelt;
mod supervision;
mod survey;
mod warden;

use std::cell::OnceCell;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use shepherd_policy::Rule;
use shepherd_project::ledger::{Process, Timestamp};
use shepherd_project::{Guarantee, Mode, Project, process_of};
use shepherd_sandbox::fence::{self, Journal};
use shepherd_sandbox::{Launch, RunError, SignalGuard, path_format};

use self::conclusion::{Concluded, conclude};
pub use self::leftovers::{LeftRunning, left_running};
pub(crate) use self::leftovers::{recover, take_in};
use self::supervision::Supervision;
use crate::confine::backend::{Backend, Report, Unavailable};
use crate::confine::desk::{Desk, needs_outbox};
use crate::confine::staged::Staged;
use crate::confine::terms::{Bounds, Terms};

const WAY_ON: &str = "if the command stopped at a refused file before it reached yours, as a \
    formatter may, run it as `shepherd exec -- COMMAND`: that lets it finish, and keeps only the \
    changes in your scope";
const UNSUPERVISED: &str = "the fence's supervisor was killed, and the command with it; any process \
    that it left running can no longer open a file for writing";

/// What another process needs in order to conclude a journal.
#[derive(Debug, Serialize, Deserialize)]
struct Case {
    #[serde(with = "path_format")]
    tree: PathBuf,
    terms: Terms,
    started: Timestamp,
    /// The process that waits for the command, which ends with it.
    front: Option<Process>,
}

pub(crate) struct Fenced;

impl Backend for Fenced {
    fn mode(&self) -> Mode {
        Mode::Fenced
    }

    fn guarantee(&self) -> Guarantee {
        Guarantee::Prevented
    }

    fn rule_if_missing(&self) -> Rule {
        Rule::FenceRequired
    }

    fn can_open_git(&self) -> bool {
        true
    }

    fn probe(&self, _: &Project) -> Result<Result<(), Unavailable>> {
        match fence::probe() {
            Err(RunError::Unavailable(cause)) => Ok(Err(unavailable(cause))),
            probed => Ok(Ok(probed?)),
        }
    }

    fn run(
        &self,
        bounds: &Bounds,
        launch: &Launch,
        _: &SignalGuard,
    ) -> Result<Result<Report, Unavailable>> {
        let (root, terms) = (bounds.root(), bounds.terms);
        let (started, front) = (Timestamp::now(), Some(process_of(std::process::id())));
        let case = Case { tree: root.into(), terms: terms.clone(), started, front };
        let (desk, journal) = open_journal(bounds.project, &case)?;
        let unread = Project::at(root).context("the work tree is gone")?;
        let own_bounds = OnceCell::new();
        let mut judge = Supervision::new(&unread, terms, &desk, &own_bounds);
        let ran = match fence::run(root, &journal, &mut judge, launch) {
            Ok(ran) => ran,
            Err(RunError::Unavailable(cause)) => {
                journal.remove()?;
                return Ok(Err(unavailable(cause)));
            }
            // The journal stays, in case the command has done something.
            Err(error) => return Err(error.into()),
        };
        let (file, has_failed) = (journal.path().to_owned(), !ran.exit.status.success());
        let Concluded { landed, held, refused, findings, mut notices, guarantee } =
            conclude(bounds, journal, &desk, has_failed).with_context(|| {
                format!(
                    "the command ran, but what it did is still in {}; the next command deals \
                     with that",
                    file.display()
                )
            })?;
        let may_have_stopped_early = has_failed
            && refused.iter().any(|it| it.refusal.rule() == Rule::PathInDeclaredScope)
            && terms.actor.session.is_some()
            && !terms.is_check;
        let can_stage = || {
            matches!(desk, Desk::State(_))
                && bounds.project.config().is_ok_and(|config| config.shell.mode.is_none())
                && matches!(Staged.probe(bounds.project), Ok(Ok(())))
        };
        notices.extend((may_have_stopped_early && can_stage()).then(|| WAY_ON.to_owned()));
        notices.extend(ran.unsupervised.then(|| UNSUPERVISED.to_owned()));
        Ok(Ok(Report {
            mode: self.mode(),
            exit: ran.exit,
            landed,
            held,
            refused,
            findings,
            notices,
            guarantee,
        }))
    }
}

fn open_journal(project: &Project, case: &Case) -> Result<(Desk, Journal)> {
    let mut desk = Desk::in_state(project);
    let mut journal = desk.journals().create(case);
    if journal.as_ref().is_err_and(needs_outbox) {
        desk = Desk::outbox(project)
            .context("neither the state folder nor the temp folder can be written")?;
        journal = desk.journals().create(case);
    }
    let journal = journal.with_context(|| format!("cannot write in {}", desk.dir().display()))?;
    Ok((desk, journal))
}

fn unavailable(cause: String) -> Unavailable {
    let fix = if cfg!(target_os = "linux") {
        "The fence needs Linux 5.14 or later on x86-64 or arm64, and `kernel.yama.ptrace_scope` at 1 \
         or less. It cannot work under gVisor, in WSL2 with mirrored networking, or inside another \
         sandbox that watches system calls."
    } else {
        "Work in a Linux virtual machine or container."
    };
    Unavailable { cause, fix: fix.to_owned() }
}
