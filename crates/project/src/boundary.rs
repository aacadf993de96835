//! The one place that says whether a bounded agent may write a path, whichever tool it uses.

use std::path::{Path, PathBuf};

use anyhow::Result;
use shepherd_policy::{Harness, Policy, Refusal, RepoPath, Role, Rule, Scope};

use crate::paths::{host_home, is_file_in, resolve};
use crate::{Project, Seal, overlap_in, seals};

/// Where a path stands for a bounded agent.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Place {
    /// In the work tree and the scope.
    InScope(RepoPath),
    /// In the work tree, but not the scope.
    OutOfScope(RepoPath),
    /// Matched by `[guard] protect`, and not named exactly by the scope.
    Protected(RepoPath),
    /// Beyond any scope.
    Sealed(Seal),
    /// The temp folder, or the main agent's plans and memory.
    Scratch,
    /// Anywhere else.
    Outside,
}

/// A scope, set in a work tree.
#[derive(Debug, Clone)]
pub struct Boundary {
    root: PathBuf,
    scope: Scope,
    protect: Scope,
    sealed: Vec<(PathBuf, Seal)>,
    main_agent_of: Option<Harness>,
}

impl Boundary {
    /// The boundary of an agent with `scope` in `project`'s work tree.
    pub fn new(project: &Project, scope: Scope) -> Result<Self> {
        Ok(Self {
            root: project.root().to_owned(),
            scope,
            protect: project.config()?.guard.protect.clone(),
            sealed: seals::sealed(project),
            main_agent_of: None,
        })
    }

    /// Opens the host's own plan and memory files too.
    #[must_use]
    pub fn for_main_agent(self, harness: Harness) -> Self {
        Self { main_agent_of: Some(harness), ..self }
    }

    /// The absolute paths beyond any scope. They need not exist. One may hold this work tree, as
    /// the main tree holds a lane, and then seals all but this tree.
    pub fn sealed(&self) -> &[(PathBuf, Seal)] {
        &self.sealed
    }

    /// Places an absolute path as it is spelled: [`resolve`] it first if the write follows links.
    pub fn place(&self, path: &Path) -> Place {
        let inside =
            path.strip_prefix(&self.root).ok().and_then(|relative| RepoPath::new(relative).ok());
        let seals = |sealed: &Path| {
            let holds_this_tree = inside.is_some() && self.root.starts_with(sealed);
            // Folding case costs nothing where names differ by it, and matters where they do not.
            let mut parts = path.iter();
            !holds_this_tree
                && sealed
                    .iter()
                    .all(|part| parts.next().is_some_and(|own| own.eq_ignore_ascii_case(part)))
        };
        if let Some((_, seal)) = self
            .sealed
            .iter()
            .filter(|(sealed, _)| seals(sealed))
            .max_by_key(|(sealed, _)| sealed.as_os_str().len())
        {
            return Place::Sealed(*seal);
        }
        match inside {
            Some(path) if path.segments().any(|name| name.eq_ignore_ascii_case(".git")) => {
                Place::Sealed(Seal::Git)
            }
            Some(path) if self.protect.encloses(&path) && !self.scope.names_exactly(&path) => {
                Place::Protected(path)
            }
            Some(path) if self.scope.contains(&path) => Place::InScope(path),
            Some(path) => Place::OutOfScope(path),
            None if self.is_temporary(path) || self.is_own_memory(path) => Place::Scratch,
            None => Place::Outside,
        }
    }

    /// Whether an absolute path is protected only because a wildcard matches a folder above it.
    pub fn is_protected_by_its_folder(&self, path: &Path) -> bool {
        matches!(self.place(path), Place::Protected(path) if !self.protect.contains(&path))
    }

    /// Whether `[guard] protect` covers a path, whatever the scope says.
    pub fn protects(&self, path: &RepoPath) -> bool {
        self.protect.encloses(path)
    }

    /// Whether `[guard] protect` has an entry that points into this folder, which is relative to
    /// the root. One that applies at any depth points nowhere.
    pub fn protects_part_of(&self, folder: &Path) -> bool {
        let points_into = |entry: &str| {
            let names: Vec<_> = entry.split('/').collect();
            let fixed = names.iter().take_while(|name| !name.contains(['*', '?', '[', '{']));
            let spelled =
                Path::new(&fixed.copied().collect::<Vec<_>>().join("/")).starts_with(folder);
            spelled
                || folder
                    .file_name()
                    .is_some_and(|own| names.iter().rev().skip(1).any(|name| own == *name))
        };
        self.protect.globs().any(|entry| !entry.starts_with('!') && points_into(entry))
    }

    /// Whether a sealed path lies in this folder, which is absolute.
    pub fn seals_part_of(&self, folder: &Path) -> bool {
        self.sealed.iter().any(|(sealed, _)| sealed.starts_with(folder))
    }

    /// Whether an absolute path is a folder outside the scope that a file in the scope could be in.
    pub fn leads_into_scope(&self, folder: &Path) -> bool {
        let Place::OutOfScope(folder) = self.place(folder) else { return false };
        Scope::new([format!("./{}/", Scope::escape(folder.as_str()))])
            .is_ok_and(|beneath| overlap_in(&self.root, &self.scope, &beneath).is_some())
    }

    /// Judges a write by `role` to an absolute path, spelled as for [`Boundary::place`].
    pub fn check(&self, policy: &Policy, role: Role, path: &Path) -> Result<(), Refusal> {
        let subject =
            format!("a write to {}", path.strip_prefix(&self.root).unwrap_or(path).display());
        let place = self.place(path);
        if !policy.writes_files(role) {
            return policy.write(role, None).about(subject);
        }
        match place {
            Place::InScope(_) | Place::Scratch => policy.write(role, Some(true)).about(subject),
            Place::OutOfScope(_) | Place::Outside => policy
                .write(role, Some(false))
                .about(subject)
                .map_err(|refusal| refusal.with_detail(format_args!("yours is: {}", self.scope))),
            Place::Protected(path) => Err(Refusal::new(
                Rule::ProtectedPath,
                subject,
                "`[guard] protect` covers it, and the scope does not name it exactly",
                format!("Say in your reply that the job needs `{path}` spelled out in its scope."),
            )),
            Place::Sealed(seal) => {
                let reason = format!("no scope reaches {}", seal.what());
                Err(Refusal::new(Rule::SealedPath, subject, reason, self.way_round(seal, path)))
            }
        }
    }

    /// An entry of `part` that would let a child write what this agent may not.
    pub fn exceeded_by<'a>(&self, part: &'a Scope) -> Option<&'a str> {
        let is_protected =
            |path: &&str| matches!(self.place(&self.root.join(path)), Place::Protected(_));
        part.beyond_given(&self.scope, &|path| is_file_in(&self.root, path))
            .or_else(|| part.spelled_paths().find(is_protected))
    }

    fn way_round(&self, seal: Seal, path: &Path) -> String {
        let trees = self.sealed.iter().filter(|(_, seal)| *seal == Seal::OtherTree);
        let twin = trees
            .filter_map(|(tree, _)| path.strip_prefix(tree).ok())
            .min_by_key(|rest| rest.as_os_str().len());
        match (seal, twin) {
            (Seal::OtherTree, Some(rest)) => {
                format!("Write {} instead, in your own work tree.", self.root.join(rest).display())
            }
            _ => "Say in your reply what should change, so that the user can do it.".to_owned(),
        }
    }

    /// Agents name `/tmp` whatever `TMPDIR` says. It counts too, unless the project itself lives
    /// there.
    fn is_temporary(&self, path: &Path) -> bool {
        let shared = resolve(Path::new("/tmp"));
        path.starts_with(resolve(&std::env::temp_dir()))
            || (path.starts_with(&shared) && !self.root.starts_with(&shared))
    }

    fn is_own_memory(&self, path: &Path) -> bool {
        let Some(harness) = self.main_agent_of else { return false };
        let rest = host_home(harness).and_then(|home| path.strip_prefix(resolve(&home)).ok());
        rest.is_some_and(|rest| shepherd_hosts::host(harness).files.is_memory(rest))
    }
}
