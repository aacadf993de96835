//! Turns a scope and a listing of the work tree into a Seatbelt profile. It does no I/O.
//!
//! The last rule that matches a path decides. Seatbelt cannot tell a file that the command made from
//! one that was there, and tools need temp files beside what they edit. So the usual profile denies
//! by name what exists, and leaves new names free in the *shared* folders: the root, those that the
//! scope reaches into, and those that hold a package's manifest.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use shepherd_policy::{Folding, Pattern, RepoPath, Scope, Sharing};

use crate::caches::{cache_names, has_cache_name};

/// Seatbelt reads no longer string.
const LONGEST_STRING: usize = 1000;
/// A build makes its first cache beside one of these, under a temporary name.
const MANIFESTS: [&str; 4] = ["Cargo.toml", "package.json", "pyproject.toml", "go.mod"];
/// The drafts of `sed -i` and of editors, as scope entries.
const DRAFTS: [&str; 3] = ["**/.!*", "**/*.tmp", "**/*.tmp.*"];
/// What reading adds to a git folder, as patterns from there: scratch, and then new objects.
const GIT_SCRATCH: &str = "/(objects/[^/]+/tmp_[^/]*|lfs/(tmp|cache)(/.*)?)";
const GIT_OBJECTS: &str = "/(objects/[0-9a-f][0-9a-f]|lfs/objects)(/.*)?";
const BENEATH: &str = "(/.*)?";

/// What a profile is made from. Its scopes are folded as the work tree is.
pub(super) struct Facts<'a> {
    /// Absolute, with no symlink in it.
    pub(super) root: &'a Path,
    pub(super) git_folder: &'a Path,
    pub(super) folding: Folding,
    pub(super) scope: &'a Scope,
    pub(super) protect: &'a Scope,
    pub(super) claims: &'a [Scope],
    /// Absolute paths that nothing opens. One may hold the root, and then seals all but that.
    pub(super) sealed: &'a [PathBuf],
    /// The files that git does not ignore, and the ignored prompts and plans.
    pub(super) files: &'a [RepoPath],
    /// The other ignored files and folders.
    pub(super) ignored: &'a [RepoPath],
    /// The judge's answer.
    pub(super) may_write: &'a dyn Fn(&RepoPath) -> bool,
    /// Whether a file in the scope could lie in this folder.
    pub(super) is_reached: &'a dyn Fn(&Path) -> bool,
}

/// How the files outside the scope are denied.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    ByName,
    /// The whole tree is denied, for when a list of names would be too long. Only known drafts may
    /// then be made beside the scope's files.
    Whole,
}

/// A profile's text, rule by rule.
pub(super) struct Profile(pub(super) String);

impl Profile {
    pub(super) fn new() -> Self {
        // No setuid program can start in a sandbox, and scripts use this one.
        Self("(version 1)\n(allow default)\n(allow process-exec (with no-sandbox) (literal \"/bin/ps\"))\n".into())
    }

    fn rule(&mut self, allows: bool, operation: &str, filter: &str, text: &str) -> Result<()> {
        let is_plain = text.len() <= LONGEST_STRING
            && !text.contains(|c: char| c.is_control() || c == char::REPLACEMENT_CHARACTER);
        ensure!(is_plain, "Seatbelt cannot name {}", text.escape_debug());
        let verb = if allows { "allow" } else { "deny" };
        let quoted = text.replace('\\', "\\\\").replace('"', "\\\"");
        self.0 += &format!("({verb} {operation} ({filter} \"{quoted}\"))\n");
        Ok(())
    }

    /// A rule for a path and all beneath it.
    pub(super) fn subpath(&mut self, allows: bool, path: &Path) -> Result<()> {
        self.rule(allows, "file-write*", "subpath", text(path)?)
    }

    /// A rule for the paths that go on from `folder` as `pattern` says.
    pub(super) fn regex(&mut self, allows: bool, folder: &Path, pattern: &str) -> Result<()> {
        self.rule(allows, "file-write*", "regex", &anchored(folder, pattern)?)
    }

    fn scope(&mut self, allows: bool, root: &Path, scope: &Scope, end: &str) -> Result<()> {
        let rule = |it: Pattern| self.regex(allows != it.excludes, root, &(it.regex + end));
        scope.patterns().into_iter().try_for_each(rule)
    }
}

fn text(path: &Path) -> Result<&str> {
    path.to_str().with_context(|| format!("Seatbelt cannot name {}", path.display()))
}

fn anchored(folder: &Path, pattern: &str) -> Result<String> {
    Ok(format!("^{}{pattern}$", Pattern::escape(text(folder)?)))
}

pub(super) fn generate(facts: &Facts, form: Form) -> Result<Profile> {
    let Facts { root, scope, protect, folding, .. } = *facts;
    let folded = |entries: &[&str]| anyhow::Ok(Scope::new(entries)?.folded(folding).into_owned());
    let is_claimed = |path: &RepoPath| facts.claims.iter().any(|claim| claim.contains(path));
    let (own, rest): (Vec<_>, Vec<_>) = facts.files.iter().partition(|it| (facts.may_write)(it));
    // Package managers rewrite a lock file even when nothing has changed. The audit sees if it has.
    let (locks, others): (Vec<_>, Vec<_>) =
        rest.into_iter().partition(|it| is_lock_file(it) && !is_claimed(it));
    let mut profile = Profile::new();

    let (around, apart): (Vec<_>, Vec<_>) =
        facts.sealed.iter().partition(|it| root.starts_with(it));
    around.iter().try_for_each(|path| profile.subpath(false, path))?;
    profile.subpath(form == Form::ByName, root)?;
    let drafts = folded(if form == Form::Whole { &DRAFTS } else { &[] })?;
    profile.scope(true, root, &drafts, "")?;
    let shared = shared_folders(facts);
    if form == Form::ByName {
        let closed: BTreeSet<_> =
            others.iter().map(|file| outermost_unshared(file.as_ref(), &shared)).collect();
        closed.into_iter().try_for_each(|path| profile.subpath(false, &root.join(path)))?;
    }

    // A claim's exclusions would open what is another's, so they are left out. Such a claim comes
    // before the scope, which may be the very part that it excludes.
    let (cut, whole): (Vec<_>, Vec<_>) =
        facts.claims.iter().partition(|it| it.globs().any(is_exclusion));
    let deny_claims = |profile: &mut Profile, claims: &[&Scope]| {
        let mut patterns =
            claims.iter().flat_map(|claim| claim.patterns()).filter(|it| !it.excludes);
        patterns.try_for_each(|it| profile.regex(false, root, &it.regex))
    };
    deny_claims(&mut profile, &cut)?;
    profile.scope(true, root, scope, "")?;
    deny_claims(&mut profile, &whole)?;
    // The patterns miss shared files, and some of a scope that is limited to Markdown. A claim's
    // patterns can take in more than the claim does.
    let is_partial =
        scope.is_markdown_only() && !scope.globs().all(|it| is_exclusion(it) || it.ends_with("**"));
    let taken = folded(&whole.iter().flat_map(|claim| claim.globs()).collect::<Vec<_>>())?;
    for file in own.iter().filter(|it| is_partial || !scope.contains(it) || taken.contains(it)) {
        profile.subpath(true, &root.join(file))?;
    }

    let ignored = facts.ignored.iter().filter(|it| !is_in_cache(it));
    ignored.chain(locks).try_for_each(|path| profile.subpath(true, &root.join(path)))?;
    profile.scope(false, root, protect, BENEATH)?;
    let spelled = scope.spelled_paths().filter_map(|path| RepoPath::new(path).ok());
    for path in spelled.filter(|path| protect.encloses(path) && (facts.may_write)(path)) {
        profile.scope(true, root, &folded(&[&Scope::escape(path.as_str())])?, "")?;
    }
    profile.regex(false, root, "(/.*)?/[.][gG][iI][tT](/.*)?")?;
    let caches: Vec<_> = cache_names().map(Pattern::escape).collect();
    profile.regex(true, root, &format!("(/.*)?/({}){BENEATH}", caches.join("|")))?;

    // The patterns above say yes to more than the judge does. What exists is put right by name.
    let excludes = scope.patterns().iter().any(|it| it.excludes);
    let added =
        folded(&scope.globs().filter(|it| excludes || !is_exclusion(it)).collect::<Vec<_>>())?;
    let added = if scope.is_markdown_only() { added.markdown_only() } else { added };
    let exceptions: Vec<_> = protect.globs().filter_map(|it| it.strip_prefix('!')).collect();
    let exceptions = folded(&exceptions)?;
    for file in &others {
        if added.contains(file)
            || is_in_cache(file)
            || exceptions.encloses(file)
            || drafts.contains(file)
        {
            profile.subpath(false, &root.join(file))?;
        }
    }

    apart.iter().try_for_each(|path| profile.subpath(false, path))?;
    profile.regex(true, facts.git_folder, GIT_SCRATCH)?;
    profile.rule(true, "file-write-create", "regex", &anchored(facts.git_folder, GIT_OBJECTS)?)?;

    // Moving a folder would take its files out from under their rules. These come last, since a
    // later wildcard does not undo the denial of one operation.
    let holders: BTreeSet<_> =
        others.iter().flat_map(|file| file.as_ref().ancestors().skip(1)).collect();
    let is_open = |folder: &Path| {
        let is_matched = |it: RepoPath| added.contains(&it) || is_in_cache(&it);
        (form == Form::ByName && shared.contains(folder))
            || RepoPath::new(folder).is_ok_and(is_matched)
    };
    let holders = holders
        .into_iter()
        .filter(|it| it.parent().is_some() && is_open(it))
        .map(|it| root.join(it));
    let above = apart.iter().filter_map(|it| it.parent()).filter(|it| it.starts_with(root));
    let pinned: BTreeSet<_> =
        above.chain(root.ancestors()).map(PathBuf::from).chain(holders).collect();
    for folder in pinned {
        profile.rule(false, "file-write-unlink", "literal", text(&folder)?)?;
    }
    Ok(profile)
}

pub(super) fn is_lock_file(path: &RepoPath) -> bool {
    Sharing::default().has(path)
}

fn is_exclusion(entry: &str) -> bool {
    entry.starts_with('!')
}

fn is_in_cache(path: &RepoPath) -> bool {
    path.as_ref().ancestors().any(has_cache_name)
}

fn shared_folders<'a>(facts: &Facts<'a>) -> BTreeSet<&'a Path> {
    let folders = |file: &'a RepoPath| file.as_ref().ancestors().skip(1);
    let manifests =
        facts.files.iter().filter(|it| MANIFESTS.iter().any(|name| it.as_ref().ends_with(name)));
    let mut shared: BTreeSet<_> = manifests.flat_map(folders).chain([Path::new("")]).collect();
    // A folder sorts before what is in it, so nothing is asked about beneath one that is not shared.
    for folder in facts.files.iter().flat_map(folders).collect::<BTreeSet<_>>() {
        if folder.parent().is_some_and(|it| shared.contains(it)) && (facts.is_reached)(folder) {
            shared.insert(folder);
        }
    }
    shared
}

/// The file itself if it is in a shared folder, and otherwise the folder round it that is.
fn outermost_unshared<'a>(file: &'a Path, shared: &BTreeSet<&Path>) -> &'a Path {
    file.ancestors()
        .find(|it| it.parent().is_some_and(|folder| shared.contains(folder)))
        .unwrap_or(file)
}
