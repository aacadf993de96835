//! A change's files, read from a work tree.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
pub(crate) use shepherd_contract::flags;
use shepherd_contract::layout::{Format, Location};
use shepherd_contract::{
    Capsule, ChangeView, Compilation, Defaults, KEEL_CONFIG, MAX_BYTES, Plan, Sources, Task,
    change_flag, compile,
};
use shepherd_policy::{RepoPath, Scope, TaskRef};
use shepherd_project::layout::CONFIG;
use shepherd_project::{FileStamp, Project, resolve};
use shepherd_sandbox::AtomicWrite;

pub(crate) fn scope_of(capsule: &Capsule) -> Result<Scope> {
    Ok(Scope::new(capsule.globs())?)
}

/// The text of a file of bounded size, or `None` if there is no such file.
pub(crate) fn read_text(root: &Path, path: &str) -> Result<Option<String>> {
    let file = root.join(path);
    if !file.is_file() {
        return Ok(None);
    }
    let mut bytes = Vec::new();
    let read =
        File::open(file).and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes));
    read.with_context(|| format!("{path} cannot be read"))?;
    ensure!(
        bytes.len() <= MAX_BYTES,
        "{path} is over the limit of {} MiB; split it",
        MAX_BYTES >> 20
    );
    String::from_utf8(bytes).map(Some).or_else(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = valid.split(|byte| *byte == b'\n').count();
        bail!("{path}:{line}: this is not UTF-8 text; save the file as UTF-8")
    })
}

/// The files of a work tree, with a record of each one that was read.
#[derive(Debug, Default)]
struct Files {
    root: PathBuf,
    stamps: RefCell<BTreeMap<PathBuf, FileStamp>>,
    faults: RefCell<Vec<String>>,
    looks: Cell<usize>,
}

impl Files {
    /// The stamp is taken before the file is read, so an edit in between shows later as a change.
    fn watch(&self, file: PathBuf) {
        self.stamps.borrow_mut().entry(file).or_insert_with_key(|file| FileStamp::of(file));
    }

    fn text(&self, path: &str) -> Result<Option<String>> {
        self.watch(self.root.join(path));
        read_text(&self.root, path)
    }
}

impl Sources for Files {
    fn read(&self, path: &str) -> Option<String> {
        self.looks.update(|looks| looks + 1);
        RepoPath::new(path).ok()?;
        self.text(path).map_err(|fault| self.faults.borrow_mut().push(format!("{fault:#}"))).ok()?
    }

    fn exists(&self, path: &str) -> bool {
        self.looks.update(|looks| looks + 1);
        RepoPath::new(path)
            .is_ok_and(|path| !path.as_str().is_empty() && self.root.join(path).exists())
    }
}

/// Reads a plan, unless this process has just read the same. A run reads its own, and its lanes'
/// copies, for every question.
pub(crate) fn parsed(text: String, format: Format, defaults: &Defaults) -> Result<Rc<Plan>> {
    type Recent = ((Format, Defaults), Rc<Plan>);
    const KEPT: usize = 8;
    thread_local! {
        static RECENT: RefCell<Vec<Recent>> = const { RefCell::new(Vec::new()) };
    }
    RECENT.with_borrow_mut(|recent| {
        let is_it =
            |(own, plan): &Recent| plan.text() == text && own.0 == format && own.1 == *defaults;
        let (own, plan) = match recent.iter().position(is_it) {
            Some(at) => recent.remove(at),
            None => ((format, defaults.clone()), Rc::new(Plan::read(text, format, defaults)?)),
        };
        recent.insert(0, (own, Rc::clone(&plan)));
        recent.truncate(KEPT);
        Ok(plan)
    })
}

/// One change of a work tree, with what its tasks inherit.
#[derive(Debug)]
pub struct Change {
    location: Location,
    plan: Rc<Plan>,
    pub(crate) defaults: Defaults,
    files: Files,
}

impl Change {
    /// Reads the change called `name`. One with no `tasks.md` yet has no tasks.
    pub fn load(project: &Project, name: &str) -> Result<Self> {
        Self::at(project, super::plans::locate(project, name)?)
    }

    /// Reads the change at `location`, which may be an archived one.
    pub(crate) fn at(project: &Project, location: Location) -> Result<Self> {
        let files = Files { root: project.root().into(), ..Files::default() };
        let text = files.text(location.file())?.unwrap_or_default();
        project.config_files().into_iter().for_each(|file| files.watch(file));
        let defaults = defaults(project, files.text(KEEL_CONFIG)?)?;
        let plan =
            parsed(text, location.format(), &defaults).context(location.file().to_owned())?;
        Ok(Self { location, plan, defaults, files })
    }

    /// Its name.
    pub fn name(&self) -> &str {
        self.location.name()
    }

    pub(crate) fn location(&self) -> &Location {
        &self.location
    }

    /// Its plan.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// Reads another version of its plan.
    pub(crate) fn reread(&self, text: String) -> Result<Plan> {
        Ok(Plan::read(text, self.location.format(), &self.defaults)?)
    }

    /// The file and line of `task`, for a message.
    pub(crate) fn place(&self, task: &Task) -> String {
        format!("{}:{}", self.tasks_file(), task.line)
    }

    /// The path of its plan from the work tree's root.
    pub(crate) fn tasks_file(&self) -> String {
        self.location.file().into()
    }

    pub(crate) fn has(&self, file: &str) -> bool {
        self.files.exists(&self.location.beside(file))
    }

    /// Whether it holds a delta `spec.md`.
    pub(crate) fn has_specs(&self) -> bool {
        fn holds_spec(dir: &Path, depth: usize) -> bool {
            let mut entries = fs::read_dir(dir).into_iter().flatten().flatten();
            dir.join("spec.md").is_file()
                || (depth > 0 && entries.any(|entry| holds_spec(&entry.path(), depth - 1)))
        }
        holds_spec(&self.files.root.join(self.location.beside("specs")), 4)
    }

    pub(crate) fn contract(&self) -> ChangeView<'_> {
        ChangeView {
            location: &self.location,
            plan: &self.plan,
            config: &self.defaults,
            sources: &self.files,
        }
    }

    /// The task called `id`.
    pub fn task(&self, id: &str) -> Result<&Task> {
        let (flag, file) = (change_flag(self.name()), self.tasks_file());
        self.plan.task(id).with_context(|| match self.plan.warnings().first() {
            Some(warning) => format!("{file} has no task {id}; {}", warning.located(&file)),
            None => format!("{file} has no task {id}; `shepherd task list {flag}` shows the ids"),
        })
    }

    /// How the rest of Shepherd names `task`.
    pub(crate) fn reference(&self, task: &Task) -> TaskRef {
        TaskRef { change: self.name().into(), id: task.id.clone() }
    }

    /// Compiles one of its tasks.
    pub fn compile(&self, task: &Task) -> Compilation {
        compile(&self.contract(), task)
    }

    /// The located warnings about its files and, if one is given, about a task's compilation.
    pub fn warnings(&self, compilation: Option<&Compilation>) -> Vec<String> {
        let file = self.tasks_file();
        let own =
            self.plan.warnings().iter().chain(compilation.into_iter().flat_map(|c| &c.warnings));
        let own = own.map(|warning| warning.located(&file));
        own.chain(self.defaults.warnings())
            .chain(self.files.faults.borrow().clone())
            .dedup()
            .collect()
    }

    /// How often a contract has looked at a file other than the plan.
    pub(crate) fn looks(&self) -> usize {
        self.files.looks.get()
    }

    /// Every file read so far, as it was just before.
    pub(crate) fn stamps(&self) -> Vec<(PathBuf, FileStamp)> {
        self.files.stamps.borrow().clone().into_iter().collect()
    }

    /// Replaces the plan in one step. The caller holds the ledger's write lock, and read this
    /// change under it, so that two edits at once both survive.
    pub(crate) fn rewrite(&self, text: &str) -> Result<()> {
        if text == self.plan.text() {
            return Ok(());
        }
        shepherd_project::end_glance();
        let file = resolve(&self.files.root.join(self.tasks_file()));
        let written = AtomicWrite { new_mode: 0o666, sync: true }.write(&file, text.as_bytes());
        written.with_context(|| format!("{} cannot be written", self.tasks_file()))
    }
}

fn defaults(project: &Project, keel_config: Option<String>) -> Result<Defaults> {
    let config = project.config()?;
    let mut defaults = Defaults::parse(&keel_config.unwrap_or_default());
    defaults.checks.clone_from(&config.verify.run);
    Ok(defaults.overlaid(config.authorize.as_deref(), config.delegation.tier.as_deref(), |value| {
        place_in_config(project, value)
    }))
}

/// The located complaints about the settings that tasks inherit, Shepherd's and Keel's.
pub fn default_warnings(project: &Project) -> Result<Vec<String>> {
    Ok(defaults(project, read_text(project.root(), KEEL_CONFIG)?)?.warnings())
}

/// The file and line of Shepherd's config on which `value` stands.
fn place_in_config(project: &Project, value: &str) -> String {
    let holds = |line: &str| {
        line.split('#').next().is_some_and(|code| code.split(['"', '\'']).any(|part| part == value))
    };
    let place = |file: &PathBuf| {
        let line = fs::read_to_string(file).ok()?.lines().position(holds)? + 1;
        Some(format!("{}:{line}", file.strip_prefix(project.root()).unwrap_or(file).display()))
    };
    project.config_files().iter().rev().find_map(place).unwrap_or_else(|| CONFIG.into())
}
