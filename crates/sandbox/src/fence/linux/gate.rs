//! Answers one call: gathers the facts, asks the rules, and does what they say.

mod rename;

use std::collections::BTreeSet;
use std::fs::{self, File, Metadata};
use std::io::Write;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};

use libc::seccomp_notif;
use rustix::fs::{Access, Mode, OFlags};
use rustix::io::Errno;

use super::caller::{Caller, Miss};
use super::calls::{self, Call, Calls, Name, Setting, WRITING};
use super::inbox::while_receiving;
use super::links::Links;
use super::listener::{Answer, Listener};
use super::recorder::Recorder;
use super::resolve::{Target, resolve};
use super::rules::{self, Act, Facts, Found, Verdict};
use crate::fence::journal::Line;
use crate::fence::{Basis, Judge, MOST_TOLD, Question, Refused, Touch};

/// A step's result, or the answer that ends the call there.
type Step<T = ()> = Result<T, Answer>;

pub(super) struct Gate<'a> {
    pub(super) listener: &'a Listener,
    pub(super) judge: &'a mut dyn Judge,
    pub(super) recorder: Recorder,
    /// The command's standard error, until the command ends.
    pub(super) stderr: Option<File>,
    /// The command has ended, and the callers are processes that it left running.
    pub(super) is_late: bool,
    /// The programs whose calls could not be read, and have been let through.
    pub(super) unreadable: BTreeSet<String>,
    abis: &'a [Calls],
    caller: Caller,
    links: Links<'a>,
    /// The call that is being answered.
    id: u64,
    /// Where that call puts a folder, if it renames one.
    arriving: Option<PathBuf>,
    is_rearranged: bool,
    lines: usize,
}

/// A change to one path, with the verdict on it.
struct Judged<'t> {
    target: &'t Target,
    touch: Touch,
    is_folder: bool,
    verdict: Verdict,
}

impl<'a> Gate<'a> {
    pub(super) fn new(
        root: &'a Path,
        abis: &'a [Calls],
        listener: &'a Listener,
        judge: &'a mut dyn Judge,
        recorder: Recorder,
    ) -> Self {
        Self {
            listener,
            judge,
            recorder,
            stderr: None,
            is_late: false,
            unreadable: BTreeSet::new(),
            abis,
            caller: Caller::new(),
            links: Links::new(root),
            id: 0,
            arriving: None,
            is_rearranged: false,
            lines: 0,
        }
    }

    pub(super) fn answer(&mut self, notice: &seccomp_notif) {
        (self.id, self.arriving) = (notice.id, None);
        self.caller.turn_to(notice.pid);
        let call = self.abis.iter().find_map(|calls| calls.decode(&notice.data));
        let outcome = call.map_or(Err(Answer::Fail(Errno::NOSYS)), |call| self.handle(call));
        self.listener.answer(notice.id, outcome.err().unwrap_or(Answer::Run));
    }

    fn handle(&mut self, call: Call) -> Step {
        match call {
            Call::Open(name, flags) => self.change(name, false, |_| Act::Open(flags)),
            Call::OpenHow(name, address) => self.open_how(name, address),
            Call::Truncate(name) => self.change(name, false, |_| Act::Truncate),
            Call::Create { name, folder } => self.change(name, folder, |_| Act::Create),
            Call::Remove { name, folder } => self.change(name, false, |_| Act::Remove { folder }),
            Call::Set(name, setting) => self.change(name, false, |found| setting.act(found)),
            Call::Link { from, to } => self.link(from, to),
            Call::Rename { from, to, flags } => self.rename(from, to, flags),
            Call::Rearrange => {
                self.is_rearranged = true;
                Ok(())
            }
        }
    }

    fn open_how(&mut self, name: Name, address: u64) -> Step {
        let mut how = [[0; 8]; 3];
        let read = self.caller.read(address, how.as_flattened_mut());
        read.map_err(|miss| self.missed(miss))?;
        let [flags, _mode, resolve] = how.map(u64::from_ne_bytes);
        if flags & u64::from(WRITING) == 0 {
            return Ok(());
        }
        let is_rooted = resolve & libc::RESOLVE_IN_ROOT != 0;
        self.handle(calls::open(Name { is_rooted, ..name }, flags))
    }

    /// A call about one path.
    fn change(
        &mut self,
        name: Name,
        makes_folder: bool,
        act: impl FnOnce(Option<&Metadata>) -> Act,
    ) -> Step {
        let target = self.resolve(name)?;
        let act = act(target.found.as_ref());
        let touch = rules::touch(act, found(&target)).ok_or(Answer::Run)?;
        let change = self.judge(&target, touch, makes_folder)?;
        match (change.verdict, act) {
            (Verdict::Allow(_), _) => {
                self.judge_other_names(&change)?;
                self.record(&change)
            }
            (Verdict::Divert, Act::Open(flags)) => Err(self.divert(&target, flags)?),
            _ => Err(self.refuse(&change)),
        }
    }

    /// A change to a file's content or mode is one to each of its names.
    fn judge_other_names(&mut self, change: &Judged) -> Step {
        let is_shared = |file: &&Metadata| file.is_file() && file.nlink() > 1;
        let (Some(file), Touch::Write | Touch::Truncate | Touch::Adjust) =
            (change.target.found.as_ref().filter(is_shared), change.touch)
        else {
            return Ok(());
        };
        for other in self.links.others(self.judge, &change.target.path, file) {
            let other = self.judge(&other, change.touch, false)?;
            if !other.verdict.allows() {
                return Err(self.refuse(&other));
            }
            self.record(&other)?;
        }
        Ok(())
    }

    fn link(&mut self, from: Name, to: Name) -> Step {
        // A source with no name is a temporary file that is getting its first.
        let from = match resolve(&mut self.caller, from, self.is_rearranged) {
            Err(Miss::Harmless) => None,
            from => Some(from.map_err(|miss| self.missed(miss))?),
        };
        let to = self.resolve(to)?;
        let touch = rules::touch(Act::Create, found(&to)).ok_or(Answer::Run)?;
        let mut is_recorded = false;
        if let Some(from) = &from {
            from.found.as_ref().filter(|file| !file.is_dir()).ok_or(Answer::Run)?;
            let writing = self.judge(from, Touch::Write, false)?.verdict;
            rules::decide_link(writing).map_err(Answer::Fail)?;
            is_recorded = writing != Verdict::Allow(None);
        }
        let change = self.judge(&to, touch, false)?;
        if !change.verdict.allows() {
            return Err(self.refuse(&change));
        }
        if let Some(Target { path, found: Some(file) }) = from.as_ref().filter(|_| is_recorded) {
            self.links.add(path, file);
        }
        self.record(&change)
    }

    fn resolve(&mut self, name: Name) -> Step<Target> {
        resolve(&mut self.caller, name, self.is_rearranged).map_err(|miss| self.missed(miss))
    }

    fn missed(&mut self, miss: Miss) -> Answer {
        match miss {
            Miss::Harmless => Answer::Run,
            Miss::Failed(errno) => Answer::Fail(errno),
            Miss::Unreadable => self.admit_unreadable().err().unwrap_or(Answer::Run),
        }
    }

    fn admit_unreadable(&mut self) -> Step {
        let program = self.caller.program();
        self.confirm()?;
        if !self.unreadable.contains(&program) {
            let journal = self.recorder.journal()?;
            if self.unreadable.is_empty()
                && let Err(error) = while_receiving(|| self.judge.admit_unreadable(journal))
            {
                self.tell(&format!("shepherd: `{program}` cannot be watched or audited: {error}"));
                return Err(Answer::Fail(Errno::ACCESS));
            }
            journal.append(&Line::Unreadable(program.clone()))?;
            self.unreadable.insert(program);
        }
        Ok(())
    }

    /// Asks the judge and the rules. It ends the call if that turns out to fail by itself.
    fn judge<'t>(&mut self, target: &'t Target, touch: Touch, is_folder: bool) -> Step<Judged<'t>> {
        let change = self.consider(target, touch, is_folder);
        // These looks are spared for a path that may be changed in any case.
        let fails = match (change.verdict, touch) {
            (Verdict::Allow(basis), _) if basis != Some(Basis::Provisional) => false,
            (_, Touch::Create) => !target.path.parent().is_some_and(Path::is_dir),
            (_, Touch::Remove | Touch::Replace) if change.is_folder => has_entries(&target.path),
            _ => false,
        };
        if fails { Err(Answer::Run) } else { Ok(change) }
    }

    fn consider<'t>(&mut self, target: &'t Target, touch: Touch, is_folder: bool) -> Judged<'t> {
        self.consider_emptied(target, touch, is_folder, false)
    }

    /// `is_emptied` says that this very call takes all that is in the folder.
    fn consider_emptied<'t>(
        &mut self,
        target: &'t Target,
        touch: Touch,
        is_folder: bool,
        is_emptied: bool,
    ) -> Judged<'t> {
        let (path, found) = (target.path.as_path(), found(target));
        let is_folder = is_folder || found == Found::Folder;
        let mark = self.recorder.mark(path);
        let standing = self.judge.standing(&self.question(path, touch, is_folder));
        let verdict = rules::decide(Facts {
            touch,
            found,
            standing,
            is_provisional: mark.is_provisional(),
            is_emptied: is_emptied || mark.is_emptied,
            is_lock_file: rules::is_lock_file(path),
        });
        Judged { target, touch, is_folder, verdict }
    }

    fn question<'p>(&self, path: &'p Path, touch: Touch, is_folder: bool) -> Question<'p> {
        let is_own = |path| self.recorder.mark(path).is_new;
        // A renamed folder's entries are judged before it is there, and it is as new as they are.
        let is_arriving =
            |folder: &Path| self.arriving.as_ref().is_some_and(|it| folder.starts_with(it));
        let is_in_own_folder = path.parent().is_some_and(|it| is_own(it) || is_arriving(it));
        let is_own = is_own(path);
        let thread = Some(self.caller.thread());
        Question { path, touch, is_folder, is_own, is_in_own_folder, thread }
    }

    /// Makes sure that what was read was the caller's, before anything is done about it.
    fn confirm(&self) -> Step {
        self.listener.is_waiting(self.id).then_some(()).ok_or(Answer::Fail(Errno::INTR))
    }

    /// Journals a change that is allowed. One that cannot be journalled does not happen.
    fn record(&mut self, change: &Judged) -> Step {
        let Verdict::Allow(Some(basis)) = change.verdict else { return Ok(()) };
        let (target, touch) = (change.target, change.touch);
        self.confirm()?;
        let keep = rules::keep(basis, touch, found(target));
        let loses_name = matches!(touch, Touch::Remove | Touch::Replace | Touch::Move);
        self.recorder.trace(target, basis, keep, loses_name).inspect_err(|error| {
            let path = target.path.display();
            self.tell(&format!("shepherd: cannot record the change to {path}: {error}"));
        })?;
        if matches!(touch, Touch::Remove | Touch::Move) && !self.recorder.mark(&target.path).is_new
        {
            self.recorder.leave_folder(&target.path);
        }
        Ok(())
    }

    fn divert(&mut self, target: &Target, flags: i32) -> Step<Answer> {
        rustix::fs::access(&target.path, Access::WRITE_OK).map_err(Answer::Fail)?;
        self.confirm()?;
        let copy = self.recorder.private_copy(target)?;
        let flags = OFlags::from_bits_retain(flags.cast_unsigned()) - OFlags::CREATE - OFlags::EXCL;
        let file = rustix::fs::open(copy, flags, Mode::empty()).map_err(Answer::Fail)?;
        Ok(Answer::Open { file, close_on_exec: flags.contains(OFlags::CLOEXEC) })
    }

    fn refuse(&mut self, change: &Judged) -> Answer {
        let (path, touch, is_folder) = (&change.target.path, change.touch, change.is_folder);
        if !self.recorder.mark(path).is_counted && self.confirm().is_ok() {
            let reason = self.judge.explain(&self.question(path, touch, is_folder));
            let counts = reason.line.is_some();
            self.recorder.refuse(Refused { path: path.clone(), counts, detail: reason.detail });
            if let Some(line) = reason.line {
                self.tell(&line);
            }
        }
        Answer::Fail(change.verdict.errno())
    }

    fn tell(&mut self, line: &str) {
        self.lines += 1;
        if let Some(stderr) = self.stderr.as_mut().filter(|_| self.lines <= MOST_TOLD) {
            // Nobody may be reading.
            let _ = stderr.write_all(format!("{line}\n").as_bytes());
        }
    }
}

impl Setting {
    fn act(self, found: Option<&Metadata>) -> Act {
        let differs = |new: u32, old: u32| new != u32::MAX && new != old;
        let differs = match (self, found) {
            (Self::Times, _) => return Act::Retime,
            (Self::Mode(mode), Some(file)) => (mode ^ file.mode()) & 0o7777 != 0,
            // Even a `chown` to the same owner takes the set-id bits off.
            (Self::Owner(user, group), Some(file)) => {
                differs(user, file.uid())
                    || differs(group, file.gid())
                    || (file.is_file() && file.mode() & 0o6000 != 0)
            }
            _ => true,
        };
        Act::Adjust { differs }
    }
}

fn found(target: &Target) -> Found {
    match target.found.as_ref().map(Metadata::file_type) {
        None => Found::Nothing,
        Some(kind) if kind.is_file() => Found::File,
        Some(kind) if kind.is_dir() => Found::Folder,
        Some(kind) if kind.is_symlink() => Found::Symlink,
        Some(kind) if kind.is_socket() => Found::Socket,
        Some(_) => Found::Channel,
    }
}

fn has_entries(folder: &Path) -> bool {
    fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some())
}
