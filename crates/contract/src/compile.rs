//! From a task's fields to its capsule.

use itertools::Itertools;
use serde::de::DeserializeOwned;
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use shepherd_policy::{Rule, Scope};

use crate::boundaries::prohibitions;
use crate::capsule::derived;
use crate::layout::{Format, Location};
use crate::plan::{Field, Fields, keel};
use crate::text::{is_blank, is_concrete, keyword, normalize, sorted_set};
use crate::{
    CAPSULE_SCHEMA, Capsule, Defaults, Delegation, Evidence, Fingerprint, Mode, Plan, Problem, Run,
    Task, TaskKind, TaskName, Verification, Warning, covers, run, touch, verification,
};

pub(crate) const MAX_ENTRIES: usize = 1000;

/// The repository's other files, by their paths from its root.
pub trait Sources {
    /// The file's text, if it exists.
    fn read(&self, path: &str) -> Option<String>;
    /// Whether a file or folder is there.
    fn exists(&self, path: &str) -> bool;
}

/// A change and all that its tasks compile against.
#[derive(Clone, Copy)]
pub struct ChangeView<'a> {
    /// Its name, and where it lies.
    pub location: &'a Location,
    /// Its plan.
    pub plan: &'a Plan,
    /// What its tasks inherit.
    pub config: &'a Defaults,
    /// Its design and specs.
    pub sources: &'a dyn Sources,
}

impl ChangeView<'_> {
    pub(crate) fn file(&self, name: &str) -> String {
        self.location.beside(name)
    }

    pub(crate) fn problem(&self, code: Rule, line: usize, message: impl Into<String>) -> Problem {
        Problem::new(code, Warning::new(line, message).located(self.location.file()))
    }
}

/// The result of compiling a task. Any diagnostic leaves it with no capsule and no fingerprint.
#[derive(Clone, Debug)]
pub struct Compilation {
    /// The contract.
    pub capsule: Option<Capsule>,
    /// Why there is none.
    pub diagnostics: Vec<Problem>,
    /// The fields that nobody wrote under the task: its format or the config implies them.
    pub inferred: Vec<&'static str>,
    /// Lines of the task that may not mean what their author thinks.
    pub warnings: Vec<Warning>,
}

impl Compilation {
    /// The capsule's hash, which takes longer to work out than the capsule did.
    pub fn fingerprint(&self) -> Option<Fingerprint> {
        self.capsule.as_ref().map(Capsule::fingerprint)
    }
}

impl Serialize for Compilation {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("schema", CAPSULE_SCHEMA)?;
        map.serialize_entry("capsule", &self.capsule)?;
        map.serialize_entry("fingerprint", &self.fingerprint())?;
        map.serialize_entry("diagnostics", &self.diagnostics)?;
        if !self.inferred.is_empty() {
            map.serialize_entry("inferred", &self.inferred)?;
        }
        map.end()
    }
}

/// Compiles one task of `change`.
pub fn compile(change: &ChangeView<'_>, task: &Task) -> Compilation {
    let lenient = Job::run(change, task, &task.title, &task.fields, false);
    if task.kind() != TaskKind::Full || Field::NEW.iter().any(|field| task.fields.has(*field)) {
        return lenient;
    }
    // Where Keel accepts the task as typed, its reading stands, so that its anchors still match.
    let Some((title, fields)) = keel::read(change.plan, task) else { return lenient };
    let mut strict = Job::run(change, task, title, &fields, true);
    if strict.capsule.is_none() {
        return lenient;
    }
    for (field, line, _) in task.fields.outline().filter(|it| !fields.outline().contains(it)) {
        if field != Field::Evidence && strict.capsule != lenient.capsule {
            let name = field.name();
            let message = format!(
                "Keel reads this field differently, and its reading stands to keep the \
                 fingerprint; write it once, as `  - {name}:`, with only its own entries below it"
            );
            strict.warnings.push(Warning::new(line, message));
        }
    }
    strict
}

fn too_many(field: Field) -> String {
    format!("`{}:` has more than {MAX_ENTRIES} entries; split the task", field.name())
}

/// One reading of one task on its way to a capsule.
pub(crate) struct Job<'a> {
    pub change: &'a ChangeView<'a>,
    pub task: &'a Task,
    pub fields: &'a Fields,
    pub full: bool,
    diagnostics: Vec<Problem>,
    warnings: Vec<Warning>,
}

impl<'a> Job<'a> {
    fn run(
        change: &'a ChangeView<'a>,
        task: &'a Task,
        title: &str,
        fields: &'a Fields,
        verbatim: bool,
    ) -> Compilation {
        let full = task.kind() == TaskKind::Full;
        let mut job =
            Self { change, task, fields, full, diagnostics: Vec::new(), warnings: Vec::new() };
        for (field, line, _) in fields.outline().filter(|(.., count)| *count > MAX_ENTRIES) {
            job.reject(Rule::TooManyEntries, line, too_many(field));
        }
        let capsule = job.diagnostics.is_empty().then(|| job.capsule(title, verbatim));
        let Self { diagnostics, warnings, .. } = job;
        let capsule = capsule.filter(|_| diagnostics.is_empty());
        let inherited = capsule.iter().filter(|it| it.runs_project_checks).map(|_| &Field::Run);
        let inferred =
            task.inferred.iter().chain(inherited).map(|field| field.name()).sorted().collect();
        Compilation { capsule, diagnostics, inferred, warnings }
    }

    pub(crate) fn reject(&mut self, code: Rule, line: usize, message: impl Into<String>) {
        self.diagnostics.push(self.change.problem(code, line, message));
    }

    /// Rejects `field` as a whole.
    pub(crate) fn reject_field(&mut self, code: Rule, field: Field, message: impl Into<String>) {
        self.reject(code, self.line(field), message);
    }

    /// The variant of an enum that `text` names. Any other text is rejected as no `what`.
    pub(crate) fn choice<T: DeserializeOwned>(
        &mut self,
        code: Rule,
        line: usize,
        text: &str,
        what: &str,
        known: &str,
    ) -> Option<T> {
        let found = serde_json::from_value(keyword(text).into());
        found
            .map_err(|_| self.reject(code, line, format!("`{text}` is no {what}; use {known}")))
            .ok()
    }

    pub(crate) fn line(&self, field: Field) -> usize {
        self.fields.line(field).unwrap_or(self.task.line)
    }

    fn capsule(&mut self, title: &str, verbatim: bool) -> Capsule {
        let (change, task, fields) = (self.change, self.task, self.fields);
        if let Some(line) = task.twin {
            self.reject(
                Rule::DuplicateTaskId,
                task.line,
                format!("line {line} also has the id {}; renumber one", task.id),
            );
        }
        if !task.has_box() {
            let message = format!(
                "task {} has no box to tick; put `- [ ]` before each of its steps",
                task.id
            );
            self.reject(Rule::MissingBox, task.line, message);
        }
        let mode = self.mode();
        let touch = self.touch(mode, verbatim);
        let authority = covers::resolve(self);
        let verification = verification::read(self);
        if self.full {
            self.required(&verification);
        }
        let explicit = fields.texts(Field::Acceptance);
        let replaces = self.full && !fields.has(Field::Verify) && !explicit.is_empty();
        let inherited = if replaces { Vec::new() } else { derived(&authority) };
        let boundaries = self.boundaries(&authority);
        let runs_project_checks = mode.writes()
            && !fields.has(Field::Run)
            && task.checked_with.is_none()
            && !change.config.checks.is_empty();
        let projects =
            change.config.checks.iter().map(|it| Run { label: None, command: it.clone() });
        let said = |field| Some(fields.text(field)).filter(|text| !text.is_empty());
        Capsule {
            schema: CAPSULE_SCHEMA.into(),
            defaults_version: 1,
            task: TaskName {
                change: change.location.name().into(),
                id: task.id.clone(),
                title: normalize(title),
            },
            owner: said(Field::Owner).unwrap_or_else(|| "keel-agent".into()),
            mode,
            read: sorted_set(change.location.reading().chain(fields.texts(Field::Read))),
            touch,
            acceptance: inherited.into_iter().chain(explicit).unique().collect(),
            coupling: self.coupling(&boundaries),
            boundaries,
            authority,
            helper_authority: "read-only-evidence-only".into(),
            delegation: self.delegation(verbatim),
            prohibitions: prohibitions(mode),
            run: if runs_project_checks { projects.collect() } else { self.runs(&verification) },
            runs_project_checks,
            checked_with: task.checked_with.clone(),
            plan: (!change.location.is_default()).then(|| change.location.file().into()),
            verification,
            after: self.after(),
            role: self.role(),
            justify_new: said(Field::JustifyNew).filter(|text| !is_blank(text)),
        }
    }

    fn delegation(&self, verbatim: bool) -> Option<Delegation> {
        let (tier, source) = match self.fields.text(Field::Delegation) {
            own if own.is_empty() => {
                (self.change.config.tier()?.into(), self.change.config.tier_source)
            }
            own => (if verbatim { own.to_lowercase() } else { keyword(&own) }, "task"),
        };
        Some(Delegation { tier, source: source.into() })
    }

    fn mode(&mut self) -> Mode {
        let text = self.fields.text(Field::Mode);
        let known = "implementation, plan-first, diagnose-only or repo-action";
        let line = self.fields.line(Field::Mode).filter(|_| !text.is_empty());
        let mode = line.and_then(|at| self.choice(Rule::UnsupportedMode, at, &text, "mode", known));
        mode.unwrap_or(Mode::Implementation)
    }

    fn touch(&mut self, mode: Mode, verbatim: bool) -> Vec<String> {
        let entries = self.fields.texts(Field::Touch);
        let line = self.line(Field::Touch);
        if !mode.writes() {
            if !matches!(&entries[..], [only] if keyword(only) == "none") {
                self.reject(
                    Rule::InvalidTouch,
                    line,
                    "this mode changes no file; write `- Touch: none`",
                );
            }
            return Vec::new();
        }
        let mut paths = Vec::new();
        for (line, text) in self.fields.numbered(Field::Touch) {
            self.warnings.extend(touch::doubt(&text).map(|doubt| Warning::new(line, doubt)));
            let listed = touch::paths(&text);
            if let Err(error) = Scope::new(&listed) {
                self.reject(Rule::InvalidTouch, line, error.to_string());
            }
            self.warnings.extend(self.misplaced(&listed).map(|doubt| Warning::new(line, doubt)));
            paths.extend(listed);
            if paths.len() > MAX_ENTRIES {
                self.reject(Rule::TooManyEntries, line, too_many(Field::Touch));
                break;
            }
        }
        if paths.is_empty() {
            let id = &self.task.id;
            let fix =
                "add `  - Touch: <paths>` under it, and `  - Run: <command>` to have it checked";
            let or_else = match self.change.plan.format() {
                Format::OpenSpec => "",
                _ => ", or give the whole project checks with `[verify] run`",
            };
            let code =
                if self.fields.has(Field::Touch) { Rule::InvalidTouch } else { Rule::MissingTouch };
            self.reject(
                code,
                line,
                format!("task {id} names no file that it may change; {fix}{or_else}"),
            );
        }
        sorted_set(if verbatim { entries } else { paths.into_iter().map(touch::entry).collect() })
    }

    /// A doubt about a path that seems to start at the change's package, not at the root.
    fn misplaced(&self, paths: &[String]) -> Option<String> {
        let (sources, package) = (self.change.sources, self.change.location.package());
        let path = paths.iter().filter(|_| !package.is_empty()).find(|path| {
            let first = path.split('/').next().unwrap_or_default();
            !sources.exists(first) && sources.exists(&format!("{package}{first}"))
        })?;
        Some(format!("paths start at the root of the work tree; did you mean `{package}{path}`?"))
    }

    /// What Keel asks of every task beyond `Touch` and `Verify`.
    fn required(&mut self, verification: &Verification) {
        for (field, example) in [
            (Field::Covers, "E1: <what the task delivers>"),
            (Field::Evidence, "Contract: pending"),
        ] {
            let (name, entries) = (field.name(), self.fields.entries(field));
            if is_blank(&self.fields.text(field)) {
                let message = format!(
                    "a task with `Covers:`, `Verify:` or `Evidence:` needs all three; add \
                     `{name}:` with `- {example}` under it"
                );
                self.reject_field(Rule::MissingField, field, message);
            } else if let Some(entry) =
                entries.iter().find(|e| !is_blank(&e.text) && !is_concrete(&e.text))
            {
                let message = format!(
                    "`{name}:` holds a placeholder; fill it in, or put the `<...>` or TODO in \
                     backticks"
                );
                self.reject(Rule::MissingField, entry.line, message);
            }
        }
        if self.fields.has(Field::Evidence) && self.diagnostics.is_empty() {
            for message in Evidence::under(self.fields).mismatches(verification) {
                self.reject_field(Rule::EvidenceLabelMismatch, Field::Evidence, message);
            }
        }
    }

    fn runs(&mut self, verification: &Verification) -> Vec<Run> {
        let runs = run::commands(self.fields.entries(Field::Run), &mut self.warnings);
        let is_waived = keyword(&self.fields.text(Field::Run)) == "none";
        if runs.is_empty() && self.fields.has(Field::Run) && !is_waived {
            let message = "`Run:` names no command; give one, or remove the line";
            self.reject_field(Rule::InvalidRun, Field::Run, message);
        }
        for (line, run) in &runs {
            if self.task.inferred.contains(&Field::Run)
                && run.command.lines().any(|it| it.starts_with("cd /"))
            {
                let message = "this check leaves the work tree with `cd /...`, so it tests other \
                    files than a lane's or a clone's; start its paths at the root";
                self.warnings.push(Warning::new(*line, message));
            }
            if let Some(label) = run.label.as_ref().filter(|_| self.full)
                && !verification.commands.iter().any(|check| check.label == *label)
            {
                self.reject(
                    Rule::InvalidRun,
                    *line,
                    format!("`Verify:` has no check {label}; add it, or drop the label"),
                );
            }
        }
        runs.into_iter().map(|(_, run)| run).collect()
    }

    fn after(&self) -> Vec<String> {
        let text = self.fields.text(Field::After);
        let ids = text
            .split([',', ';', '，', '、', ' '])
            .map(|id| id.trim_matches(['`', '*', '#', '.', '[', ']']));
        let filler = |word: &str| {
            is_blank(word) || ["and", "&", "task", "tasks", "-"].contains(&&*word.to_lowercase())
        };
        let implied = self.change.plan.tasks()[self.task.follows.clone()].iter().map(|it| &*it.id);
        sorted_set(ids.filter(|id| !filler(id)).chain(implied).map(str::to_owned))
    }

    fn role(&mut self) -> Option<String> {
        let role = Some(keyword(&self.fields.text(Field::Role))).filter(|role| !role.is_empty())?;
        if !matches!(role.as_str(), "coder" | "worker") {
            self.reject_field(
                Rule::InvalidRole,
                Field::Role,
                format!("a task cannot go to `{role}`; use coder or worker"),
            );
        }
        Some(role)
    }
}
