//! Where plans lie. Every path starts at the work tree's root.

use std::path::Path;

use shepherd_policy::Scope;

/// The folder that holds every change of OpenSpec's, at the root or in a package.
pub const CHANGES: &str = "openspec/changes";
/// The folder of its living specs.
pub const SPECS: &str = "openspec/specs";
/// The folders at the root in which the other tools keep their plans.
pub const HOMES: [(&str, Format); 4] = [
    (".kiro/specs", Format::Kiro),
    ("specs", Format::SpecKit),
    ("docs/superpowers/plans", Format::Superpowers),
    ("docs/plans", Format::Superpowers),
];
const TASKS: &str = "tasks.md";

/// The tool whose conventions a plan follows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    /// OpenSpec, and Keel.
    #[default]
    OpenSpec,
    /// Spec Kit: `- [ ] T012 [P] [US1] …`.
    SpecKit,
    /// Kiro: `- [ ] 1.1 …`.
    Kiro,
    /// superpowers: a `Task N:` heading, whose boxes are its steps.
    Superpowers,
    /// Any other Markdown file with boxes.
    Checklist,
}

impl Format {
    /// The files that this tool writes beside a plan, for its workers to read.
    fn companions(self) -> &'static [&'static str] {
        match self {
            Self::OpenSpec => &["proposal.md", "design.md", "specs/**/*.md"],
            Self::SpecKit => &["spec.md", "plan.md"],
            Self::Kiro => &["requirements.md", "design.md"],
            Self::Superpowers | Self::Checklist => &[],
        }
    }
}

/// Where one change's plan lies, and what that says of its name and format.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    file: String,
    name: String,
    format: Format,
}

/// What stands before `folder` in `path`, with its slash, and what follows it.
fn around<'a>(path: &'a str, folder: &str) -> Option<(&'a str, &'a str)> {
    let mut parts = path.rmatch_indices(folder).map(|(at, _)| path.split_at(at));
    parts.find_map(|(before, rest)| {
        let after = rest[folder.len()..].strip_prefix('/')?;
        (before.is_empty() || before.ends_with('/')).then_some((before, after))
    })
}

impl Location {
    /// OpenSpec's change `name` in the folder `package`, which is empty for the root.
    pub fn openspec(package: &str, name: &str) -> Self {
        let file = Path::new(package).join(format!("{CHANGES}/{name}/{TASKS}"));
        Self { file: file.to_string_lossy().into(), name: name.into(), format: Format::OpenSpec }
    }

    /// The plan in `file`. One that lies where no tool keeps plans is a checklist.
    pub fn of(file: &str) -> Self {
        let path = Path::new(file);
        let (folder, stem) = (path.parent().and_then(Path::file_name), path.file_stem());
        // An archived change is called `archive/NAME`.
        let change = around(file, CHANGES).and_then(|(_, rest)| rest.strip_suffix("/tasks.md"));
        if let Some(name) = change.filter(|it| !it.trim_start_matches("archive/").contains('/')) {
            return Self { file: file.into(), name: name.into(), format: Format::OpenSpec };
        }
        let lies_in = |(home, format): &&(&str, Format)| {
            around(file, home).is_some_and(|(_, rest)| match (format, rest.split_once('/')) {
                (Format::Superpowers, inside) => inside.is_none() && rest.ends_with(".md"),
                (_, inside) => inside.is_some_and(|(_, name)| name == TASKS),
            })
        };
        let format = HOMES.iter().find(lies_in).map_or(Format::Checklist, |(_, format)| *format);
        let name = folder.filter(|_| path.ends_with(TASKS)).or(stem).unwrap_or_default();
        // `#` would end the name in `CHANGE#ID`.
        Self { file: file.into(), name: name.to_string_lossy().replace('#', "-"), format }
    }

    /// The plan's file.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The change's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The tool that keeps plans here.
    pub fn format(&self) -> Format {
        self.format
    }

    /// The change's own folder or, if it has none, its plan. What lies there records the work, and
    /// is no part of it.
    pub fn records(&self) -> &str {
        let folder = self.file.rsplit_once('/').filter(|_| !self.format.companions().is_empty());
        folder.map_or(&self.file, |(folder, _)| folder)
    }

    /// [`Location::records`] as an entry of a scope, with `beneath` after a folder.
    pub fn records_glob(&self, beneath: &str) -> String {
        Scope::escape(self.records()) + if self.records() == self.file { "" } else { beneath }
    }

    /// Whether `path` is among the change's [records](Location::records).
    pub fn holds(&self, path: impl AsRef<Path>) -> bool {
        path.as_ref().starts_with(self.records())
    }

    /// The path of `name` in the plan's folder.
    pub fn beside(&self, name: &str) -> String {
        Path::new(&self.file).with_file_name(name).to_string_lossy().into()
    }

    /// What a worker reads first: the files that the plan's tool writes beside it, and the plan.
    pub fn reading(&self) -> impl Iterator<Item = String> {
        let companions = self.format.companions().iter().map(|name| self.beside(name));
        companions.chain([self.file.clone()])
    }

    /// The folder that holds this change's `openspec/`, with its slash; empty for the root, and
    /// for any other format.
    pub fn package(&self) -> &str {
        around(&self.file, CHANGES).map_or("", |(package, _)| package)
    }

    /// The folder of OpenSpec's living specs.
    pub fn living_specs(&self) -> String {
        format!("{}{SPECS}", self.package())
    }

    /// Whether the change's name alone leads here: it is OpenSpec's, at the root.
    pub fn is_default(&self) -> bool {
        self.format == Format::OpenSpec && self.package().is_empty()
    }
}
