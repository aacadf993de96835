//! Where a path stands for a scope: the fact that the judge needs of each write.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use anyhow::Result;
use shepherd_policy::{Folding, Harness, RepoPath, Scope, Sharing};

use crate::paths::{beyond_in, folding_in, host_home, resolve};
use crate::{Config, Place, Project, Seal, beneath, overlap_in, seals};

/// A scope, set in a work tree.
#[derive(Debug, Clone)]
pub struct Boundary {
    root: PathBuf,
    folding: Folding,
    scope: Scope,
    protect: Scope,
    sharing: Sharing,
    sealed: Vec<(PathBuf, Seal)>,
    /// The [`one_spelling`] of each sealed path.
    sealed_spellings: Vec<Vec<u8>>,
    main_agent_of: Option<Harness>,
    /// A child's host, and the name of its agent there.
    child_of: Option<(Harness, String)>,
}

impl Project {
    /// Whether a writer with `scope` may write `path` as a shared file. With a broken config it may
    /// not.
    pub fn shares_with(&self, scope: &Scope, path: &RepoPath) -> bool {
        let exists = |path: &str| self.root().join(path).exists();
        self.config().is_ok_and(|config| config.guard.shared.opens(scope, path, &exists))
    }
}

impl Config {
    /// An entry of each scope that could match the same path in `tree`, shared files apart.
    pub fn clash(&self, tree: &Path, one: &Scope, other: &Scope) -> Option<(String, String)> {
        overlap_in(tree, one, other)?;
        let (one, other) = (self.guard.shared.claimed(one), self.guard.shared.claimed(other));
        overlap_in(tree, &one, &other).map(|(one, other)| (one.into(), other.into()))
    }
}

impl Boundary {
    /// The boundary of an agent with `scope` in `project`'s work tree.
    pub fn new(project: &Project, scope: Scope) -> Result<Self> {
        let (folding, sealed) = (folding_in(project.root()), seals::sealed(project));
        Ok(Self {
            root: project.root().to_owned(),
            folding,
            scope: scope.folded(folding).into_owned(),
            protect: project.config()?.guard.protect.folded(folding).into_owned(),
            sealed_spellings: sealed
                .iter()
                .map(|(it, _)| one_spelling(folding, it).into_owned())
                .collect(),
            sealed,
            sharing: project.config()?.guard.shared.clone(),
            main_agent_of: None,
            child_of: None,
        })
    }

    /// Opens the host's own plan and memory files too.
    #[must_use]
    pub fn for_main_agent(self, harness: Harness) -> Self {
        Self { main_agent_of: Some(harness), ..self }
    }

    /// Opens the memory that the host keeps for the agent called `name`.
    #[must_use]
    pub fn for_child(self, harness: Harness, name: &str) -> Self {
        Self { child_of: Some((harness, name.to_owned())), ..self }
    }

    /// The absolute paths beyond any scope. They need not exist. One may hold this work tree, as
    /// the main tree holds a lane, and then seals all but this tree.
    pub fn sealed(&self) -> &[(PathBuf, Seal)] {
        &self.sealed
    }

    /// Whether both give [`Place::InScope`] for the same paths.
    pub fn has_the_scope_of(&self, other: &Self) -> bool {
        (&self.root, self.folding, &self.scope) == (&other.root, other.folding, &other.scope)
            && (&self.protect, &self.sealed_spellings) == (&other.protect, &other.sealed_spellings)
    }

    /// What seals an absolute path, spelled as for [`Boundary::place`].
    pub fn seal(&self, path: &Path) -> Option<Seal> {
        let path = tidy(path);
        self.seal_of(&path, self.rest_of(&path))
    }

    /// `path` is [`tidy`], and `rest` is [what follows the root](Self::rest_of) in it.
    fn seal_of(&self, path: &Path, rest: Option<&Path>) -> Option<Seal> {
        let spelling = one_spelling(self.folding, path);
        // Folding case costs nothing where names differ by it, and matters where they do not.
        let lies_in = |sealed: &[u8]| {
            spelling.split_at_checked(sealed.len()).is_some_and(|(start, rest)| {
                // Most start with the root, and so differ sooner from the end.
                let mut pairs = start.iter().zip(sealed).rev();
                matches!(rest, [] | [b'/', ..]) && pairs.all(|(a, b)| a.eq_ignore_ascii_case(b))
            })
        };
        let rest = rest.filter(|rest| names(rest).all(|name| name != b".."));
        let holds_this_tree = |sealed: &Path| rest.is_some() && self.root.starts_with(sealed);
        let seals = self.sealed.iter().zip(&self.sealed_spellings);
        let seals = seals.filter(|((sealed, _), own)| lies_in(own) && !holds_this_tree(sealed));
        let is_gits =
            || rest.is_some_and(|it| names(it).any(|it| it.eq_ignore_ascii_case(b".git")));
        let innermost = seals.max_by_key(|(_, own)| own.len()).map(|((_, seal), _)| *seal);
        innermost.or_else(|| is_gits().then_some(Seal::Git))
    }

    /// Places an absolute path as it is spelled: [`resolve`] it first if the write follows links.
    pub fn place(&self, path: &Path) -> Place {
        let path = &*tidy(path);
        let rest = self.rest_of(path);
        if let Some(seal) = self.seal_of(path, rest) {
            return Place::Sealed(seal);
        }
        match rest.and_then(|rest| RepoPath::new(rest).ok()) {
            Some(path) if self.protect.encloses(&path) && !self.scope.names_exactly(&path) => {
                Place::Protected
            }
            Some(path) if self.scope.contains(&path) => Place::InScope,
            _ if self.is_childs_memory(path) => Place::Scratch,
            Some(path)
                if self.sharing.opens(&self.scope, &path, &|it| self.root.join(it).exists()) =>
            {
                Place::Shared
            }
            Some(_) => Place::OutOfScope,
            None if self.is_temporary(path) || self.is_own_memory(path) => Place::Scratch,
            None => Place::Outside,
        }
    }

    /// Whether an absolute path is protected only because a wildcard matches a folder above it.
    pub fn is_protected_by_its_folder(&self, path: &Path) -> bool {
        self.place(path) == Place::Protected
            && self.inside(path).is_some_and(|path| !self.protect.contains(&path))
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

    /// A sealed path that lies strictly beneath `path`, which is absolute and resolved.
    pub fn seal_beneath(&self, path: &Path) -> Option<&Path> {
        let mut sealed = self.sealed.iter().map(|(sealed, _)| sealed.as_path());
        sealed.find(|sealed| beneath(sealed, path).is_some_and(|rest| rest.as_os_str() != ""))
    }

    /// Whether an absolute path is a folder outside the scope that a file in the scope could be in.
    pub fn leads_into_scope(&self, folder: &Path) -> bool {
        let (Place::OutOfScope, Some(folder)) = (self.place(folder), self.inside(folder)) else {
            return false;
        };
        Scope::new([format!("./{}/", Scope::escape(folder.as_str()))])
            .is_ok_and(|beneath| overlap_in(&self.root, &self.scope, &beneath).is_some())
    }

    /// An entry of `part` that would let a child write what this agent may not.
    pub fn exceeded_by<'a>(&self, part: &'a Scope) -> Option<&'a str> {
        let is_protected = |path: &&str| self.place(&self.root.join(path)) == Place::Protected;
        beyond_in(&self.root, part, &self.scope).or_else(|| part.spelled_paths().find(is_protected))
    }

    /// For an absolute path in another work tree, the same path in this one.
    pub fn own_copy(&self, path: &Path) -> Option<PathBuf> {
        let trees = self.sealed.iter().filter(|(_, seal)| *seal == Seal::OtherTree);
        let within = trees.filter_map(|(tree, _)| path.strip_prefix(tree).ok());
        let rest = within.min_by_key(|rest| rest.as_os_str().len())?;
        (self.place(path) == Place::Sealed(Seal::OtherTree)).then(|| self.root.join(rest))
    }

    fn inside(&self, path: &Path) -> Option<RepoPath> {
        RepoPath::new(self.rest_of(&tidy(path))?).ok()
    }

    /// What follows the root, in any of its spellings, in a [`tidy`] path.
    fn rest_of<'p>(&self, path: &'p Path) -> Option<&'p Path> {
        match self.folding {
            Folding::Exact => beneath(path, &self.root),
            folding => folding.beneath(path, &self.root),
        }
    }

    /// Agents name `/tmp` whatever `TMPDIR` says. It counts too, unless the project itself lives
    /// there.
    fn is_temporary(&self, path: &Path) -> bool {
        let shared = resolve(Path::new("/tmp"));
        path.starts_with(resolve(&std::env::temp_dir()))
            || (path.starts_with(&shared) && !self.root.starts_with(&shared))
    }

    fn is_childs_memory(&self, path: &Path) -> bool {
        let Some((harness, name)) = &self.child_of else { return false };
        let host = shepherd_hosts::host(*harness);
        let homes = [Some(self.root.join(host.files.folder)), host_home(*harness)];
        let folders = host.adapter.memory_folders(name);
        homes
            .iter()
            .flatten()
            .any(|home| folders.iter().any(|folder| path.starts_with(resolve(home).join(folder))))
    }

    fn is_own_memory(&self, path: &Path) -> bool {
        let Some(harness) = self.main_agent_of else { return false };
        let rest = host_home(harness).and_then(|home| path.strip_prefix(resolve(&home)).ok());
        rest.is_some_and(|rest| shepherd_hosts::host(harness).files.is_memory(rest))
    }
}

/// What stands between the slashes of a path.
fn names(path: &Path) -> impl Iterator<Item = &[u8]> {
    path.as_os_str().as_encoded_bytes().split(|byte| *byte == b'/')
}

/// `path` with no `.` and no needless slash.
fn tidy(path: &Path) -> Cow<'_, Path> {
    // Few paths have any, and the fence asks about each path that a command writes.
    if names(path).skip(1).any(|name| matches!(name, b"" | b".")) {
        Cow::Owned(path.components().collect())
    } else {
        path.into()
    }
}

/// The bytes that stand for every spelling of a [`tidy`] path that `folding` takes for the same.
fn one_spelling(folding: Folding, path: &Path) -> Cow<'_, [u8]> {
    let bytes = path.as_os_str().as_encoded_bytes();
    // Only the root ends in a slash.
    let bytes = bytes.strip_suffix(b"/").unwrap_or(bytes);
    if folding == Folding::Exact {
        return bytes.into();
    }
    let fold = |chunk: std::str::Utf8Chunk<'_>| {
        [folding.fold(chunk.valid()).as_bytes(), chunk.invalid()].concat()
    };
    bytes.utf8_chunks().flat_map(fold).collect()
}
