//! Turns the reading of a shell command into the [`Effect`] that is logged for it.

use std::path::{Path, PathBuf};

use shepherd_policy::{GIT_WRITING_LANE_COMMANDS, without_dots};
use shepherd_project::ledger::{Effect, GitWrite, Reach};
use shepherd_project::{Project, resolve};
use shepherd_shell::{Command, GitEffect, Reading, Word, Worktree};

/// Programs that write nothing but what their words name.
const FILE_TOOLS: [&str; 12] = [
    "cp", "mv", "rm", "rmdir", "mkdir", "touch", "ln", "chmod", "tee", "sed", "truncate", "install",
];
/// Programs that write only where their output is redirected.
const PRINTERS: [&str; 7] = ["echo", "printf", "cat", "head", "tail", "true", ":"];
/// A log entry names at most this many paths, and only words up to this long. Past either limit the
/// effect is unknown.
const MOST_PATHS: usize = 64;
const LONGEST_WORD: usize = 512;

/// What each git verb can change, whatever its arguments.
const VERBS: [(Reach, &str); 8] = [
    (Reach::Commit, "commit"),
    (Reach::CurrentBranch, "commit reset merge pull rebase cherry-pick revert am"),
    (
        Reach::NamedBranches,
        "branch checkout switch worktree stash fetch pull push rebase update-ref",
    ),
    (Reach::NamedTags, "tag update-ref"),
    (Reach::AllTags, "fetch pull remote"),
    (Reach::Stash, "stash"),
    (Reach::Head, "rebase bisect symbolic-ref"),
    (Reach::Config, "config remote branch submodule"),
];
/// These can move any ref.
const SWEEPING: [&str; 4] = ["subtree", "filter-branch", "filter-repo", "fast-import"];

/// What a text can change if it runs unconfined in `tree`, which is a work tree of `project`.
pub(crate) fn effect_of(project: &Project, tree: &Path, reading: &Reading) -> Effect {
    let mut effect = Effect { unknown: reading.problem.is_some(), ..Effect::default() };
    for command in reading.commands.iter().filter(|command| !command.in_temp) {
        let (operands, is_all) = written_by(command);
        effect.unknown |= !is_all;
        for word in operands.iter().chain(&command.redirects) {
            match word {
                Some(word) if word.len() <= LONGEST_WORD && effect.paths.len() < MOST_PATHS => {
                    effect.paths.extend(path_of(command, word));
                }
                _ => effect.unknown = true,
            }
        }
        effect.git.extend(git_write(project, tree, command));
    }
    effect
}

/// Whether the program is Shepherd, rather than a script of that name in the project.
fn is_shepherd(program: &str) -> bool {
    program == "shepherd" || program.starts_with('/') && program.ends_with("/shepherd")
}

/// The words that may name what a command writes, and whether it writes nothing else.
fn written_by(command: &Command) -> (&[Word], bool) {
    let Some((program, operands)) = command.words.split_first() else { return (&[], true) };
    match (program.as_deref(), &command.git_call) {
        _ if command.read_only || command.git == GitEffect::Read => (&[], true),
        (_, Some(call)) => (&[], !matches!(call.worktree, Worktree::Patches(_) | Worktree::Untold)),
        // A `shepherd` command logs its own writes, so none need be guessed from its words.
        (Some(name), _) if PRINTERS.contains(&name) || is_shepherd(name) => (&[], true),
        (name, _) => (operands, name.is_some_and(|name| FILE_TOOLS.contains(&name))),
    }
}

fn path_of(command: &Command, word: &str) -> Option<String> {
    let path = Path::new(command.dir.as_deref().unwrap_or_default()).join(word);
    let path: PathBuf = if path.is_absolute() {
        resolve(&path)
    } else {
        without_dots(&Path::new("/").join(path)).iter().skip(1).collect()
    };
    Some(path.to_string_lossy().into_owned()).filter(|path| !path.is_empty())
}

fn git_write(project: &Project, tree: &Path, command: &Command) -> Option<GitWrite> {
    let word = |at: usize| command.words.get(at).and_then(Option::as_deref).unwrap_or_default();
    let is_lane =
        is_shepherd(word(0)) && word(1) == "lane" && GIT_WRITING_LANE_COMMANDS.contains(&word(2));
    let (verb, args, worktree, either) = match &command.git_call {
        _ if is_lane => ("lane", &[][..], &Worktree::Follows, None),
        _ if is_shepherd(word(0)) && word(1) == "commit" => {
            ("commit", &command.words[2..], &Worktree::Follows, None)
        }
        Some(call) if command.git >= GitEffect::Write => {
            (&*call.verb, &*call.args, &call.worktree, call.ref_or_path.as_ref())
        }
        _ => return None,
    };
    let found = Project::around(&tree.join(command.dir.as_deref().unwrap_or_default()))?;
    let nested = found.common_dir() != project.common_dir();
    let specs = if let Worktree::Paths(specs) = worktree { &specs[..] } else { &[] };
    let plain = |spec: &String| path_of(command, spec).filter(|_| !spec.contains(['*', '?']));
    let reach = reach(verb, args, worktree);
    let takes_names = reach.contains(&Reach::NamedBranches) || reach.contains(&Reach::NamedTags);
    (!nested || found.root().starts_with(tree)).then(|| GitWrite {
        tree: found.root().into(),
        nested,
        verb: verb.into(),
        reach,
        paths: specs.iter().chain(either).map(plain).collect(),
        names: if takes_names { args.into() } else { Vec::new() },
        message: message(args).filter(|_| verb == "commit"),
    })
}

fn reach(verb: &str, args: &[Word], worktree: &Worktree) -> Vec<Reach> {
    let has = |flags: &[&str]| args.iter().flatten().any(|arg| flags.contains(&&**arg));
    let by_verb = VERBS.iter().filter(|(_, verbs)| verbs.split(' ').any(|known| known == verb));
    let mut reach: Vec<_> = by_verb.map(|(reach, _)| *reach).collect();
    let rewrites = matches!(worktree, Worktree::Untold | Worktree::Rewrites);
    let sweeps = SWEEPING.contains(&verb);
    let renames = verb == "branch" && has(&["-m", "-M", "--move"]);
    let switches =
        ["checkout", "switch"].contains(&verb) && !matches!(worktree, Worktree::Paths(_));
    let tracks = has(&["-t", "--track", "--set-upstream", "-u"]);
    let by_arguments = [
        (Reach::CommittedFiles, rewrites || *worktree == Worktree::Follows),
        (Reach::RestoredFiles, rewrites),
        (Reach::AllFiles, rewrites && verb == "stash"),
        (Reach::Config, tracks && reach.contains(&Reach::NamedBranches)),
        (Reach::Stash, sweeps || has(&["--autostash"])),
        (Reach::Head, sweeps || renames || switches || verb == "stash" && has(&["branch"])),
        (Reach::Commit, has(&["--continue"])),
        (Reach::Rename, renames),
        (Reach::AllBranches, sweeps || verb == "lane"),
        (Reach::AllTags, sweeps),
    ];
    reach.extend(by_arguments.into_iter().filter_map(|(reach, applies)| applies.then_some(reach)));
    reach
}

/// The first line of what follows `-m`.
fn message(args: &[Word]) -> Option<String> {
    let is_flag = |arg: &str| {
        arg == "--message" || arg.starts_with('-') && !arg.starts_with("--") && arg.ends_with('m')
    };
    let at = args.iter().position(|arg| arg.as_deref().is_some_and(is_flag))?;
    Some(args.get(at + 1)?.as_deref()?.trim().lines().next()?.trim().to_owned())
}
