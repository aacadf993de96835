//! Scope entries as people type them, where only the work tree can tell what they mean.

use std::path::Path;

use shepherd_policy::{Job, Reader, Reading, RepoPath, Scope, ScopeError, Unread};

use crate::{Git, resolve};

/// Words that people write for the whole work tree, and that would be taken for a new folder.
const EVERYTHING: [&str; 9] =
    ["all", "any", "anything", "everything", "everywhere", "global", "repo", "repository", "root"];

/// The job in a prompt, for an agent in `tree`. `needs_job` is [`Reader::needs_job`]: an unclear
/// scope is then an error, and otherwise left out, so that it never stands in a dispatch's way.
pub fn job_in(tree: &Path, prompt: &str, needs_job: bool) -> anyhow::Result<Reading> {
    let exists = |path: &str| !path.is_empty() && tree.join(path).exists();
    let mut reading = Job::read(prompt, Reader { needs_job, exists: &exists })?;
    let Some(entries) = reading.job.scope.as_mut().filter(|_| !needs_job) else {
        return Ok(reading);
    };
    if let Err(error) = scope_in(tree, entries) {
        reading.unread = Some(Unread::new(&format!("Scope: {}", entries.join(", ")), error));
        reading.job.scope = None;
        return Ok(reading);
    }
    // The name could mean a new file at the root or the deeper ones. Nobody can be asked, so the
    // agent gets both.
    let found: Vec<_> = deeper(tree, entries).map(|(_, meant)| meant).collect();
    entries.splice(..0, found);
    Ok(reading)
}

/// Fails on an entry that matches nothing in `tree` and is more likely a slip than a new path. An
/// agent that started with it would be refused its files.
pub fn require_meant(tree: &Path, entries: &[String]) -> anyhow::Result<()> {
    for entry in entries.iter().filter(|entry| is_missing_name(tree, entry)) {
        anyhow::ensure!(
            !EVERYTHING.iter().any(|word| entry.eq_ignore_ascii_case(word)),
            "the scope entry `{entry}` is no path here; write `**` for every file"
        );
        anyhow::ensure!(
            !entry.contains(' ') || entry.contains(['.', '*']),
            "the scope entry `{entry}` is no path here; name files, or write `{entry}/` for a new \
             folder"
        );
    }
    deeper(tree, entries).next().map_or(Ok(()), |(entry, meant)| {
        anyhow::bail!(
            "the scope entry `{entry}` matches nothing at the root of the work tree; write \
             `{meant}`, or `./{entry}` for a new one at the root"
        )
    })
}

fn is_missing_name(tree: &Path, entry: &str) -> bool {
    !entry.contains(['/', '\\']) && !entry.starts_with(['!', '@']) && !tree.join(entry).exists()
}

/// Each bare name or pattern that matches only in subfolders, with the entry that would match there.
fn deeper<'a>(tree: &'a Path, entries: &'a [String]) -> impl Iterator<Item = (&'a str, String)> {
    /// Each costs a call of git.
    const MOST_LOOKED_UP: usize = 16;
    let names = entries.iter().filter(move |it| is_missing_name(tree, it) && !it.starts_with("**"));
    names.take(MOST_LOOKED_UP).filter_map(move |name| {
        let (anywhere, top) = (format!("**/{name}"), Scope::new([name]).ok()?);
        let patterns = [format!(":(glob){anywhere}"), format!(":(glob){anywhere}/**")];
        let listing = ["ls-files", "-zco", "--exclude-standard", "--", &patterns[0], &patterns[1]];
        let listed = Git::new(tree).query(&listing, &[]).ok()?;
        let files: Vec<_> =
            String::from_utf8_lossy(&listed).split_terminator('\0').map(str::to_owned).collect();
        let is_at_root = |file: &String| RepoPath::new(file).is_ok_and(|it| top.contains(&it));
        let holder = |file: &String| {
            let named = Path::new(file).ancestors().filter(|it| it.ends_with(name)).last();
            named.map(|path| Scope::escape(&path.to_string_lossy()))
        };
        let first = holder(files.first().filter(|_| !files.iter().any(is_at_root))?);
        let only = first.filter(|first| files.iter().all(|it| holder(it).as_ref() == Some(first)));
        Some((name.as_str(), only.unwrap_or(anywhere)))
    })
}

/// Reads scope entries. An absolute path into the work tree is the relative one, `@src/a.rs`
/// mentions `src/a.rs`, and `~/`, `src\a.rs` and `dir/...` mean what they do in other tools.
pub fn scope_in(tree: &Path, entries: &[String]) -> Result<Scope, ScopeError> {
    let read = |entry: &String| {
        let (sign, body) = entry.strip_prefix('!').map_or(("", &**entry), |body| ("!", body));
        if is_several(tree, body) {
            return Err(ScopeError::new(
                entry,
                "looks like several paths; put commas between them",
            ));
        }
        let body = respelled(tree, body);
        let meant = relative(tree, &body).or_else(|| mentioned(tree, &body));
        if meant.is_none() && is_elsewhere(tree, &body) {
            return Err(ScopeError::new(entry, "is not in the work tree; write it from the root"));
        }
        Ok(format!("{sign}{}", meant.unwrap_or(body)))
    };
    // One at a time, so that a list past the limit is never copied whole.
    let mut problem = None;
    let scope = Scope::new(
        entries.iter().map_while(|it| read(it).map_err(|error| problem = Some(error)).ok()),
    );
    problem.map_or(scope, Err)
}

/// The entry without the spellings of shells, Windows and Go.
fn respelled(tree: &Path, entry: &str) -> String {
    // Before a wildcard a backslash is an escape, unless it follows a folder's name.
    let has_separators = !entry.contains('/')
        && !tree.join(entry).exists()
        && entry.split_once('\\').is_some_and(|(top, rest)| {
            rest.starts_with(char::is_alphanumeric) || (!top.is_empty() && tree.join(top).is_dir())
        });
    let entry = if has_separators { entry.replace('\\', "/") } else { entry.to_owned() };
    let entry = entry.strip_suffix("/...").map_or_else(|| entry.clone(), |it| format!("{it}/"));
    let in_home = ["~/", "$HOME/"].iter().find_map(|home| entry.strip_prefix(home));
    match in_home.zip(std::env::home_dir()) {
        Some((rest, home)) => format!("{}/{rest}", home.display()),
        None => entry,
    }
}

/// Whether an entry starts at a variable, a drive or a folder outside `tree`. Otherwise a leading
/// slash stands for the tree's root, as in gitignore.
fn is_elsewhere(tree: &Path, entry: &str) -> bool {
    let start: std::path::PathBuf = Path::new(entry).iter().take(3).collect();
    let first = entry.split_once('/').map_or("", |(first, _)| first);
    let is_rooted = first.starts_with('$') || first.ends_with(':');
    (is_rooted || (start.is_absolute() && start.iter().count() == 3 && start.exists()))
        && !top_exists(tree, entry.trim_start_matches('/'))
}

fn relative(tree: &Path, entry: &str) -> Option<String> {
    let is_root = |root: &&Path| root.is_absolute() && resolve(root) == tree;
    let root = Path::new(entry).ancestors().filter(is_root).last()?;
    Some(format!(".{}", entry.strip_prefix(root.to_str()?)?))
}

fn mentioned(tree: &Path, entry: &str) -> Option<String> {
    let path = entry.strip_prefix('@')?;
    (top_exists(tree, path) && !top_exists(tree, entry)).then(|| path.to_owned())
}

/// Whether each word starts a path of its own, and no name has the space between them.
fn is_several(tree: &Path, entry: &str) -> bool {
    let Some(space) = entry.find(' ') else { return false };
    let name_end = entry[space..].find('/').map_or(entry.len(), |at| space + at);
    entry.split_whitespace().nth(1).is_some()
        && entry.split_whitespace().all(|word| top_exists(tree, word))
        && !tree.join(&entry[..name_end]).exists()
}

fn top_exists(tree: &Path, path: &str) -> bool {
    let top = path.split('/').find(|name| *name != ".");
    top.is_some_and(|top| !top.is_empty() && tree.join(top).exists())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tree_decides_what_an_entry_means() {
        let tree = tempfile::tempdir().unwrap();
        for folder in ["src", "tests/unit src", "types", "@types"] {
            std::fs::create_dir_all(tree.path().join(folder)).unwrap();
        }
        let read = |entry: &str| Some(scope_in(tree.path(), &[entry.into()]).ok()?.to_string());
        assert_eq!(read("@src/a.rs").as_deref(), Some("src/a.rs"));
        for entry in ["@types/a.ts", "@new/a.ts", "tests/unit src/a.rs", "src/my notes/a.md"] {
            assert_eq!(read(entry).as_deref(), Some(entry));
        }
        assert_eq!((read("src tests"), read("src/a tests/a")), (None, None));
    }
}
