//! The authored content: the roles table, a prompt for each role, and the skills.

use std::collections::BTreeMap;

use shepherd_policy::{Role, Roles};

use crate::content::document::{ContentError, Document, ROLE_WORDS, SKILL_WORDS};

macro_rules! built_in {
    ($($path:literal),* $(,)?) => { &[$(($path, include_str!(concat!("../../data/", $path)))),*] };
}

const BUILT_IN: &[(&str, &str)] = built_in![
    "roles/auditor.md",
    "roles/coder.md",
    "roles/conductor.md",
    "roles/critic.md",
    "roles/discovery.md",
    "roles/engineer.md",
    "roles/planter.md",
    "roles/shepherd.md",
    "roles/worker.md",
    "skills/adaptation/SKILL.md",
    "skills/bridge/SKILL.md",
    "skills/context/SKILL.md",
    "skills/motivation/SKILL.md",
    "skills/plant/SKILL.md",
    "skills/shepherd/SKILL.md",
    "skills/spawn/SKILL.md",
    "skills/start/SKILL.md",
    "skills/thinking/SKILL.md",
];

/// Everything that the compiler reads.
#[derive(Clone, Debug)]
pub struct Library {
    pub(crate) roles: Roles,
    pub(crate) prompts: BTreeMap<Role, Document>,
    pub(crate) skills: BTreeMap<String, Document>,
}

impl Library {
    /// The content that is built into the binary.
    pub fn builtin() -> Result<Self, ContentError> {
        Self::load(Roles::builtin().clone(), &[])
    }

    /// The built-in prompts and skills with `files` over them. Each pairs a path,
    /// `roles/ROLE.md` or `skills/NAME/SKILL.md`, with its text.
    pub fn load(roles: Roles, files: &[(&str, &str)]) -> Result<Self, ContentError> {
        let mut library = Self { roles, prompts: BTreeMap::new(), skills: BTreeMap::new() };
        for (path, text) in BUILT_IN.iter().chain(files) {
            library.add(path, text)?;
        }
        Ok(library)
    }

    /// The prompt of `role` for an agent that dispatches nobody.
    pub fn lone_prompt(&self, role: Role) -> Result<String, ContentError> {
        let alone = "In this run you cannot dispatch, so do such work yourself.";
        self.prompts.get(&role).map_or(Ok(String::new()), |prompt| prompt.body(alone))
    }

    fn add(&mut self, path: &str, text: &str) -> Result<(), ContentError> {
        let between = |prefix, suffix| path.strip_prefix(prefix)?.strip_suffix(suffix);
        let fault = |problem: String| ContentError::new(path, 1, problem);
        if let Some(name) = between("roles/", ".md") {
            let role = name.parse().map_err(|_| {
                let names: Vec<_> = Role::ALL.iter().map(|role| role.as_str()).collect();
                fault(format!(
                    "`{name}` is not a role; name the file after one of {}",
                    names.join(", ")
                ))
            })?;
            self.prompts.insert(role, Document::parse(ROLE_WORDS, path, name, text)?);
        } else if let Some(name) =
            between("skills/", "/SKILL.md").filter(|name| is_skill_name(name))
        {
            self.skills.insert(name.to_owned(), Document::parse(SKILL_WORDS, path, name, text)?);
        } else {
            let problem = "move this to roles/ROLE.md or skills/NAME/SKILL.md, \
                           with a NAME of up to 64 lower-case letters, digits and hyphens";
            return Err(fault(problem.to_owned()));
        }
        Ok(())
    }
}

/// The form that every host accepts.
fn is_skill_name(name: &str) -> bool {
    let word = |word: &str| {
        !word.is_empty() && word.bytes().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit())
    };
    name.len() <= 64 && name.split('-').all(word)
}
