//! The fence on macOS: the command runs on the real tree under a Seatbelt profile, and is audited too.
//!
//! Seatbelt judges paths by fixed rules and tells Shepherd nothing. So it keeps a command from
//! changing others' files, and the audit finds the stray new ones. This has never been run on a Mac.

mod profile;
#[cfg(test)]
mod tests;
mod trial;

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use shepherd_policy::{RepoPath, Rule, Scope};
use shepherd_project::{Guarantee, Mode, Project, folding_in, overlap_in};
use shepherd_sandbox::{Launch, SignalGuard, run_in_place};

use self::profile::{Facts, Form, Profile, generate, is_lock_file};
use crate::confine::audited::{Audit, Found};
use crate::confine::backend::{Backend, Report, Unavailable};
use crate::confine::fenced::outside::Outside;
use crate::confine::ignored::is_never_excused;
use crate::confine::terms::Bounds;

const SANDBOX_EXEC: &str = "/usr/bin/sandbox-exec";
/// A profile is passed as an argument, and has to leave room for the command's own.
const LARGEST_PROFILE: usize = 128 << 10;

pub(crate) struct Seatbelt;

impl Backend for Seatbelt {
    fn mode(&self) -> Mode {
        Mode::Fenced
    }

    fn guarantee(&self) -> Guarantee {
        Guarantee::Prevented
    }

    fn rule_if_missing(&self) -> Rule {
        Rule::FenceRequired
    }

    fn probe(&self, _: &Project) -> Result<Result<(), Unavailable>> {
        Ok(trial::full(SANDBOX_EXEC.as_ref()).map_err(unavailable))
    }

    fn run(
        &self,
        bounds: &Bounds,
        launch: &Launch,
        _: &SignalGuard,
    ) -> Result<Result<Report, Unavailable>> {
        run(SANDBOX_EXEC.as_ref(), bounds, launch)
    }
}

fn run(
    sandbox_exec: &Path,
    bounds: &Bounds,
    launch: &Launch,
) -> Result<Result<Report, Unavailable>> {
    let profile = match tried_profile(sandbox_exec, bounds) {
        Ok(profile) => profile,
        Err(error) => return Ok(Err(unavailable(error))),
    };
    let start: [OsString; 4] = ["-p".into(), profile.0.into(), "--".into(), launch.program.clone()];
    let args = start.into_iter().chain(launch.args.iter().cloned()).collect();
    let audit = Audit::start(bounds)?;
    let exit = run_in_place(&Launch { program: sandbox_exec.into(), args, ..launch.clone() })?;
    let Found { landed, findings, mut notices } = audit.finish(&|_| false)?;
    if !exit.status.success() {
        notices.push(format!(
            "\"Operation not permitted\" may mean a write outside the scope, which is {}",
            bounds.terms.scope
        ));
    }
    // A stray new file is only found afterwards.
    let guarantee = Some(Guarantee::Reported);
    Ok(Ok(Report { landed, findings, notices, guarantee, ..Report::of(Mode::Fenced, exit) }))
}

/// The first form of the command's profile that passes its trial.
fn tried_profile(sandbox_exec: &Path, bounds: &Bounds) -> Result<Profile> {
    let (project, root, config) = (bounds.project, bounds.root(), bounds.project.config()?);
    let list = |how: &[&str]| {
        let paths =
            project.git().paths([&["ls-files", "-z", "--exclude-standard"], how].concat())?;
        paths.iter().map(|path| Ok(RepoPath::new(path)?)).collect::<Result<Vec<_>>>()
    };
    let (mut files, mut ignored) = (list(&["-co"])?, list(&["-oi", "--directory"])?);
    files.extend(ignored.extract_if(.., |path| is_never_excused(path.as_ref())));
    // Git also lists a folder that only happens to hold nothing but ignored files, and then those.
    let holders = ignored.iter().flat_map(|path| path.as_ref().ancestors().skip(1));
    let holders: HashSet<_> = holders.map(PathBuf::from).collect();
    ignored.retain(|path| !holders.contains(path.as_ref()));
    let sealed = bounds.boundary.sealed().iter().map(|(path, _)| path.clone());
    let sealed: Vec<_> =
        sealed.chain(Outside::new(root, &config.shell.writable).closed_settings()).collect();
    let scope = if bounds.has_job() {
        project.folded(&bounds.terms.scope).into_owned()
    } else {
        Scope::default()
    };
    let may_write = |path: &RepoPath| bounds.check(path.as_ref()).is_ok();
    let facts = Facts {
        root,
        git_folder: project.common_dir(),
        folding: folding_in(root),
        scope: &scope,
        protect: &project.folded(&config.guard.protect),
        claims: &bounds.others_claims()?,
        sealed: &sealed,
        files: &files,
        ignored: &ignored,
        may_write: &may_write,
        is_reached: &|folder| is_reached(root, &scope, folder),
    };
    // One real file on each side shows that the root is spelled as Seatbelt has it.
    let sample = |is_open: bool| {
        let alike = files.iter().filter(|it| !is_lock_file(it) && may_write(it) == is_open);
        Some((alike.map(|path| root.join(path)).find(|file| can_open(file))?, is_open))
    };
    let head = Some((project.git_dir().join("HEAD"), false));
    let samples: Vec<(PathBuf, bool)> =
        [head, sample(false), sample(true)].into_iter().flatten().collect();
    let attempt = |form| {
        let profile = generate(&facts, form)?;
        ensure!(profile.0.len() <= LARGEST_PROFILE, "the profile for this scope is too large");
        trial::quick(sandbox_exec, &profile, &samples).map(|()| profile)
    };
    attempt(Form::ByName).or_else(|_| attempt(Form::Whole))
}

/// Whether a file in `scope` could lie in `folder`.
fn is_reached(root: &Path, scope: &Scope, folder: &Path) -> bool {
    let beneath = Scope::new([format!("./{}/", Scope::escape(&folder.to_string_lossy()))]);
    beneath.is_ok_and(|beneath| overlap_in(root, scope, &beneath).is_some())
}

/// Whether it is a plain file that this process may write, so that only the profile can close it.
fn can_open(file: &Path) -> bool {
    file.symlink_metadata().is_ok_and(|it| it.is_file())
        && File::options().append(true).open(file).is_ok()
}

fn unavailable(error: anyhow::Error) -> Unavailable {
    let fix = "Seatbelt cannot work inside another sandbox, such as a host's own. Remove `mode` from \
        `[shell]` in Shepherd's config, and commands are audited.";
    Unavailable { cause: format!("cannot use Seatbelt: {error:#}"), fix: fix.to_owned() }
}

/// What `doctor` advises on a Mac whose commands are audited.
pub(crate) fn offer() -> String {
    match trial::full(SANDBOX_EXEC.as_ref()) {
        Ok(()) => {
            "Seatbelt passed its self-test here. To have changes to others' files prevented, set \
            `mode = \"fenced\"` under `[shell]` in Shepherd's config. That does not work inside a \
            host's own sandbox."
                .to_owned()
        }
        Err(error) => format!(
            "Seatbelt failed its self-test here ({error:#}). To have changes prevented, work in a Linux virtual machine or container."
        ),
    }
}
