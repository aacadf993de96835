//! Tries a profile before anything is trusted to it. Apple does not document the language, and a rule
//! that is misread silently matches nothing.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use shepherd_policy::{Folding, RepoPath, Scope};
use shepherd_project::folding_in;

use super::profile::{Facts, Form, Profile, generate};

/// Opens each argument for writing, without changing it, and prints `y` or `n`.
const OPEN_EACH: &str =
    r#"for f; do if (: >> "$f") 2> /dev/null; then printf y; else printf n; fi; done"#;

/// Runs a shell script under `profile`, by way of the program `sandbox_exec`, and gives its output.
fn run(sandbox_exec: &Path, profile: &Profile, script: &str, args: &[&Path]) -> Result<String> {
    let output = Command::new(sandbox_exec)
        .args(["-p", &profile.0, "/bin/sh", "-c", script, "sh"])
        .args(args)
        .stdin(Stdio::null())
        .output()
        .with_context(|| format!("{} does not start", sandbox_exec.display()))?;
    // This is what happens inside another sandbox, such as a host's own.
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// Checks that under `profile` each of these existing files can be opened for writing, or cannot, as
/// it says. Two files of its own show that patterns match, and that the last rule decides.
pub(super) fn quick(
    sandbox_exec: &Path,
    profile: &Profile,
    files: &[(PathBuf, bool)],
) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let folder = scratch.path().canonicalize()?;
    let canaries = [(folder.join("shut.canary"), false), (folder.join("open.canary"), true)];
    canaries.iter().try_for_each(|(file, _)| fs::write(file, ""))?;
    let mut profile = Profile(profile.0.clone());
    profile.regex(false, &folder, "(/.*)?/[^/]*[.](canary|other)")?;
    profile.regex(true, &folder, "/[oO]pen[^/]+")?;
    let all: Vec<_> = files.iter().chain(&canaries).collect();
    let paths: Vec<_> = all.iter().map(|(file, _)| file.as_path()).collect();
    let answers = run(sandbox_exec, &profile, OPEN_EACH, &paths)?;
    for (at, (file, is_open)) in all.into_iter().enumerate() {
        let (expected, wrongly) = if *is_open { ("y", "closes") } else { ("n", "leaves open") };
        ensure!(answers.get(at..=at) == Some(expected), "its profile {wrongly} {}", file.display());
    }
    Ok(())
}

/// What is tried in a scratch tree with the scope `mine/*.txt` and `café`, and whether it must work.
const STEPS: [(&str, bool); 12] = [
    ("echo x > mine/new.txt", true),
    ("echo x > mine/draft && chmod 600 mine/draft && mv mine/draft mine/a.txt", true),
    ("echo x > caf\u{e9}/a && echo x > cafe\u{301}/a", true),
    ("echo x > theirs/a", false),
    ("echo x > theirs/new", false),
    ("echo x > many/499", false),
    ("rm mine/other.md", false),
    ("chmod 600 mine/other.md", false),
    ("mv mine/a.txt mine/other.md", false),
    ("mv mine moved", false),
    ("ln theirs/a mine/link.txt", false),
    ("echo x > .env", false),
];

/// Tries creating, renaming, case, Unicode forms and a long list of names, in a scratch tree.
pub(super) fn full(sandbox_exec: &Path) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let root = &scratch.path().canonicalize()?;
    let names =
        ["mine/a.txt", "mine/other.md", "theirs/a", "caf\u{e9}/a", "many/go.mod", ".git/HEAD"];
    let names = names.map(String::from).into_iter().chain((0..500).map(|it| format!("many/{it}")));
    let files = names.map(RepoPath::new).collect::<Result<Vec<_>, _>>()?;
    for file in files.iter().map(|file| root.join(file)) {
        fs::create_dir_all(file.parent().unwrap_or(root))?;
        fs::write(file, "")?;
    }
    let (folding, git_folder) = (folding_in(root), root.join(".git"));
    let scope = Scope::new(["mine/*.txt", "caf\u{e9}"])?.folded(folding).into_owned();
    let protect = Scope::new(["**/.env*"])?;
    let facts = Facts {
        root,
        git_folder: &git_folder,
        folding,
        scope: &scope,
        protect: &protect.folded(folding),
        claims: &[],
        sealed: std::slice::from_ref(&git_folder),
        files: &files,
        ignored: &[],
        may_write: &|path| scope.contains(path),
        is_reached: &|folder| folder != Path::new("theirs"),
    };
    let profile = generate(&facts, Form::ByName)?;
    let by_case =
        [("echo x > .ENV", false), ("echo x > THEIRS/A", false), ("echo x > MINE/A.TXT", true)];
    for (step, works) in
        STEPS.into_iter().chain(by_case.into_iter().filter(|_| folding == Folding::Case))
    {
        let script =
            format!("cd \"$1\" && if ({step}) 2> /dev/null; then printf y; else printf n; fi");
        let (expected, wrongly) = if works { ("y", "refuses") } else { ("n", "allows") };
        ensure!(
            run(sandbox_exec, &profile, &script, &[root])? == expected,
            "it {wrongly} `{step}`"
        );
    }
    Ok(())
}
