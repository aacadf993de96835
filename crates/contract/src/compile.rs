//! From a task's fields to its capsule.

use serde::Serialize;
use shepherd_policy::{Rule, Scope};

use crate::boundaries::prohibitions;
use crate::capsule::derived;
use crate::plan::{Field, Fields, keel};
use crate::text::{deduplicated, is_blank, is_concrete, keyword, normalize, sorted_set};
use crate::verification::variant;
use crate::{
    CAPSULE_SCHEMA, Capsule, Defaults, Delegation, Evidence, Fingerprint, Mode, Plan, Problem, Run,
    Task, TaskKind, TaskName, Verification, Warning, covers, run, touch, verification,
};

/// The most entries under one field.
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
    /// The folder's name under `openspec/changes`.
    pub name: &'a str,
    /// Its `tasks.md`.
    pub plan: &'a Plan,
    /// What its tasks inherit.
    pub config: &'a Defaults,
    /// Its design and specs.
    pub sources: &'a dyn Sources,
}

impl ChangeView<'_> {
    pub(crate) fn file(&self, name: &str) -> String {
        format!("{}/{name}", crate::layout::folder(self.name))
    }

    pub(crate) fn problem(&self, code: Rule, line: usize, message: impl Into<String>) -> Problem {
        Problem::new(code, Warning::new(line, message).located(&self.file("tasks.md")))
    }
}

/// The result of compiling a task. Any diagnostic leaves it with no capsule and no fingerprint.
#[derive(Clone, Debug, Serialize)]
pub struct Compilation {
    schema: &'static str,
    /// The contract.
    pub capsule: Option<Capsule>,
    /// Its hash.
    pub fingerprint: Option<Fingerprint>,
    /// Why there is none.
    pub diagnostics: Vec<Problem>,
    /// Lines of the task that may not mean what their author thinks.
    #[serde(skip)]
    pub warnings: Vec<Warning>,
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
    let ours: Vec<_> = task.fields.outline().collect();
    let theirs: Vec<_> = fields.outline().collect();
    for (field, line, _) in ours.iter().filter(|declared| !theirs.contains(declared)) {
        if *field != Field::Evidence && strict.capsule != lenient.capsule {
            let name = field.name();
            let message = format!(
                "Keel reads this field differently, and its reading stands to keep the \
                 fingerprint; write it once, as `  - {name}:`, with only its own entries below it"
            );
            strict.warnings.push(Warning::new(*line, message));
        }
    }
    strict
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
        let capsule = job.within_limits().then(|| job.capsule(title, verbatim));
        let Self { diagnostics, warnings, .. } = job;
        let capsule = capsule.filter(|_| diagnostics.is_empty());
        let fingerprint = capsule.as_ref().map(Capsule::fingerprint);
        Compilation { schema: CAPSULE_SCHEMA, capsule, fingerprint, diagnostics, warnings }
    }

    pub(crate) fn reject(&mut self, code: Rule, line: usize, message: impl Into<String>) {
        self.diagnostics.push(self.change.problem(code, line, message));
    }

    pub(crate) fn line(&self, field: Field) -> usize {
        self.fields.line(field).unwrap_or(self.task.line)
    }

    fn within_limits(&mut self) -> bool {
        for (field, line, _) in self.fields.outline().filter(|(.., count)| *count > MAX_ENTRIES) {
            let message =
                format!("`{}:` has more than {MAX_ENTRIES} entries; split the task", field.name());
            self.reject(Rule::TooManyEntries, line, message);
        }
        self.diagnostics.is_empty()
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
        let read =
            ["design.md", "proposal.md", "specs/**/*.md", "tasks.md"].map(|name| change.file(name));
        let said = |field| Some(fields.text(field)).filter(|text| !text.is_empty());
        Capsule {
            schema: CAPSULE_SCHEMA.into(),
            defaults_version: 1,
            task: TaskName {
                change: change.name.into(),
                id: task.id.clone(),
                title: normalize(title),
            },
            owner: said(Field::Owner).unwrap_or_else(|| "keel-agent".into()),
            mode,
            read: sorted_set(read.into_iter().chain(fields.texts(Field::Read))),
            touch,
            acceptance: deduplicated(inherited.into_iter().chain(explicit)),
            coupling: self.coupling(&boundaries),
            boundaries,
            authority,
            helper_authority: "read-only-evidence-only".into(),
            delegation: match said(Field::Delegation) {
                Some(tier) if verbatim => Some((tier.to_lowercase(), "task")),
                Some(tier) => Some((keyword(&tier), "task")),
                None => change.config.tier().map(|tier| (tier.into(), change.config.tier_source())),
            }
            .map(|(tier, source)| Delegation { tier, source: source.into() }),
            prohibitions: prohibitions(mode),
            run: self.runs(&verification),
            verification,
            after: self.after(),
            role: self.role(),
            justify_new: said(Field::JustifyNew).filter(|text| !is_blank(text)),
        }
    }

    fn mode(&mut self) -> Mode {
        let text = self.fields.text(Field::Mode);
        let mode = if text.is_empty() { Some(Mode::Implementation) } else { variant(&text) };
        mode.unwrap_or_else(|| {
            let known = "implementation, plan-first, diagnose-only or repo-action";
            self.reject(
                Rule::UnsupportedMode,
                self.line(Field::Mode),
                format!("`{text}` is no mode; use {known}"),
            );
            Mode::Implementation
        })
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
        for entry in self.fields.entries(Field::Touch) {
            let text = normalize(&entry.text);
            self.warnings.extend(touch::doubt(&text).map(|doubt| Warning::new(entry.line, doubt)));
            let listed = touch::paths(&text);
            if let Err(error) = Scope::new(&listed) {
                self.reject(Rule::InvalidTouch, entry.line, error.to_string());
            }
            paths.extend(listed);
            if paths.len() > MAX_ENTRIES {
                let message =
                    format!("`Touch:` has more than {MAX_ENTRIES} entries; split the task");
                self.reject(Rule::TooManyEntries, entry.line, message);
                break;
            }
        }
        if paths.is_empty() {
            let id = &self.task.id;
            let fix =
                "add `  - Touch: <paths>` under it, and `  - Run: <command>` to have it checked";
            let code =
                if self.fields.has(Field::Touch) { Rule::InvalidTouch } else { Rule::MissingTouch };
            self.reject(code, line, format!("task {id} names no file that it may change; {fix}"));
        }
        sorted_set(if verbatim { entries } else { paths.into_iter().map(touch::entry).collect() })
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
                self.reject(Rule::MissingField, self.line(field), message);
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
                self.reject(Rule::EvidenceLabelMismatch, self.line(Field::Evidence), message);
            }
        }
    }

    fn runs(&mut self, verification: &Verification) -> Vec<Run> {
        let runs = run::commands(self.fields.entries(Field::Run), &mut self.warnings);
        if runs.is_empty()
            && self.fields.has(Field::Run)
            && keyword(&self.fields.text(Field::Run)) != "none"
        {
            self.reject(
                Rule::InvalidRun,
                self.line(Field::Run),
                "`Run:` names no command; give one, or remove the line",
            );
        }
        for (line, run) in &runs {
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
        sorted_set(ids.filter(|id| !filler(id)).map(str::to_owned))
    }

    fn role(&mut self) -> Option<String> {
        let role = Some(keyword(&self.fields.text(Field::Role))).filter(|role| !role.is_empty())?;
        if !matches!(role.as_str(), "coder" | "worker") {
            self.reject(
                Rule::InvalidRole,
                self.line(Field::Role),
                format!("a task cannot go to `{role}`; use coder or worker"),
            );
        }
        Some(role)
    }
}
