//! Verbs that write: what each does to the work tree and to refs.

use super::Form;
use super::forms::{dry_run, unless_dry_run};
use crate::arg::{Arg, Origin, Shape};
use crate::options::Options;
use crate::reading::{GitEffect, Worktree};

pub(super) fn init(args: &[Arg]) -> Form {
    const VALUED: &str =
        "-b --initial-branch --template --separate-git-dir --object-format --ref-format";
    let options = Options::parse(args, VALUED);
    Form::write().with(|call| call.creates = options.operands.first().map(|folder| folder.word()))
}

pub(super) fn clone(args: &[Arg]) -> Form {
    const VALUED: &str = "-b -o -c -u -j --branch --origin --config --upload-pack --jobs --depth \
        --template --reference --reference-if-able --separate-git-dir --shallow-since --filter \
        --shallow-exclude --server-option --bundle-uri --ref-format --revision";
    let options = Options::parse(args, VALUED);
    Form::writing(Worktree::Untold)
        .with(|call| call.creates = options.operands.get(1).map(|folder| folder.word()))
        .plain_if(!options.has_any_form("-c -u --config --upload-pack --template"))
}

pub(super) fn commit(args: &[Arg]) -> Form {
    dry_run(
        &Options::parse(args, super::stake::COMMIT_VALUED),
        "--dry-run --short --porcelain --long",
    )
    .unwrap_or_else(|| Form::write().staying(true))
}

pub(super) fn fetch(args: &[Arg]) -> Form {
    let options =
        Options::parse(args, "-j -o --depth --deepen --jobs --upload-pack --refmap --filter");
    // Even a dry run downloads objects.
    if dry_run(&options, "--dry-run").is_some() {
        return Form::read(false);
    }
    let only_tracks = |arg: &&Arg| {
        arg.exact().is_some_and(|spec| {
            spec.split_once(':').is_none_or(|(_, to)| to.starts_with("refs/remotes/"))
        })
    };
    let stays = options.lacks("-u --refmap --update-head-ok --stdin")
        && options.operands.iter().skip(1).all(only_tracks);
    Form::write().staying(stays).plain_if(!options.has_any_form("--upload-pack"))
}

pub(super) fn push(args: &[Arg]) -> Form {
    const GENTLE: &str = "-u -q -v -o --set-upstream --quiet --verbose --progress --porcelain \
        --atomic --no-verify --verify --push-option";
    let options = Options::parse(args, "-o --push-option --repo --receive-pack --exec");
    // Even a dry run calls the pre-push hook.
    if dry_run(&options, "-n --dry-run").is_some() {
        return Form::read(false);
    }
    let mut stays =
        options.only(&[GENTLE]) && options.operands.iter().all(|arg| arg.exact().is_some());
    let mut pushes = Vec::new();
    for spec in options.operands.iter().skip(1).filter_map(|arg| arg.exact()) {
        stays &= !spec.starts_with(['+', ':']) && !spec.contains('*');
        let names = spec
            .trim_start_matches('+')
            .split(':')
            .filter(|name| !matches!(*name, "" | "HEAD" | "@"));
        pushes
            .extend(names.map(|name| name.strip_prefix("refs/heads/").unwrap_or(name).to_owned()));
    }
    pushes.dedup();
    let plain = !options.has_any_form("--receive-pack --exec");
    Form::write().with(|call| call.pushes = pushes).staying(stays).plain_if(plain)
}

/// The paths that `operands` name, if the text tells them all.
fn paths(options: &Options<'_>, operands: &[&Arg]) -> Worktree {
    let told =
        operands.iter().map(|arg| arg.word().filter(|path| !path.starts_with(':'))).collect();
    match told {
        Some(paths) if !operands.is_empty() && options.lacks("--pathspec-from-file") => {
            Worktree::Paths(paths)
        }
        _ => Worktree::Untold,
    }
}

/// As [`paths`], for a verb that discards uncommitted work in them.
fn discarded(options: &Options<'_>, operands: &[&Arg]) -> Worktree {
    let is_everything = |arg: &&Arg| {
        let path = arg.text.strip_prefix(":/").unwrap_or(&arg.text);
        !path.starts_with('/')
            && path.split('/').all(|part| matches!(part, "" | "." | ".." | "*" | "**"))
    };
    if operands.iter().any(is_everything) { Worktree::Rewrites } else { paths(options, operands) }
}

pub(super) fn checkout(args: &[Arg]) -> Form {
    let options = Options::parse(args, "-b -B --orphan --conflict --pathspec-from-file");
    let restores =
        |operands| Form::writing(discarded(&options, operands)).staying(true).discarding(true);
    let operands = options.operands.as_slice();
    let branches = options.has("-b -B -t -d --orphan --track --detach");
    match (options.separator, operands) {
        (Some(at), _) if at < operands.len() => restores(&operands[at..]),
        (None, [first, ..]) if !branches && is_surely_path(first) => restores(operands),
        _ if options.has_any_form("-p --patch --ours --theirs --pathspec-from-file") => {
            restores(operands)
        }
        (None, [first, _, ..]) if !branches && first.shape == Shape::Any => restores(operands),
        (None, [first, rest @ ..]) if !branches && !rest.is_empty() => {
            restores(rest).with(|call| call.ref_or_path = first.word())
        }
        _ if options.has_any_form("-f --force") => Form::writing(Worktree::Rewrites),
        (None, [word]) if !branches => match word.word() {
            name @ Some(_) => Form::writing(Worktree::Follows).with(|call| call.ref_or_path = name),
            // One word from the environment, as in `"$BRANCH"`, is no list of changed files.
            None => Form::writing(Worktree::Untold)
                .discarding(!word.is_single() || word.origin != Origin::Inherited),
        },
        _ => Form::writing(if options.unsure { Worktree::Untold } else { Worktree::Follows }),
    }
}

/// True if no ref can have this name, or if it ends in what can only be meant as a file extension.
fn is_surely_path(arg: &Arg) -> bool {
    let text = arg.text.as_str();
    let is_extension =
        |end: &str| (2..=5).contains(&end.len()) && end.chars().all(|c| c.is_ascii_lowercase());
    text.starts_with(['.', '/'])
        || text == ":/"
        || text.ends_with('/')
        || text.contains(['*', '?', '['])
        || text.rsplit_once('.').is_some_and(|(_, end)| is_extension(end))
}

pub(super) fn switch(args: &[Arg]) -> Form {
    let options = Options::parse(args, "-c -C --create --force-create --orphan --conflict");
    let discards = options.has_any_form("-f --force --discard-changes");
    Form::writing(if discards { Worktree::Rewrites } else { Worktree::Follows })
}

pub(super) fn restore(args: &[Arg]) -> Form {
    let options = Options::parse(args, "-s --source --conflict --pathspec-from-file");
    let index_only = options.has("-S --staged") && options.lacks("-W --worktree --no-staged");
    let worktree =
        if index_only { Worktree::Untouched } else { discarded(&options, &options.operands) };
    Form::writing(worktree).staying(true).discarding(true)
}

pub(super) fn reset(args: &[Arg]) -> Form {
    let options = Options::parse(args, "--pathspec-from-file");
    let worktree = if options.has_any_form("--hard --merge") {
        Worktree::Rewrites
    } else if options.unsure && !options.has("--soft --mixed") {
        Worktree::Untold
    } else if options.has_any_form("--keep") {
        Worktree::Follows
    } else {
        Worktree::Untouched
    };
    // With paths, or with no commit but `HEAD`, the branch does not move.
    let stays = match (options.separator, options.operands.as_slice()) {
        (Some(at), operands) if at < operands.len() => true,
        (_, [only]) => only.is("HEAD") || is_surely_path(only),
        _ => !options.unsure,
    };
    Form::writing(worktree).staying(stays)
}

pub(super) fn remove_or_move(verb: &str, args: &[Arg]) -> Form {
    let options = Options::parse(args, "--pathspec-from-file");
    let index_only = options.has("--cached") && options.lacks("--no-cached");
    let worktree =
        if index_only { Worktree::Untouched } else { paths(&options, &options.operands) };
    let discards = verb == "rm" && options.has_any_form("-f --force") && !options.has("--cached");
    unless_dry_run(&options, Form::writing(worktree).staying(true).discarding(discards))
}

pub(super) fn apply(args: &[Arg]) -> Form {
    let options = Options::parse(
        args,
        "-p -C --directory --include --exclude --whitespace --build-fake-ancestor",
    );
    if !options.has_any_form("--apply --build-fake-ancestor")
        && let Some(form) = dry_run(&options, "--check --stat --numstat --summary")
    {
        return form;
    }
    let worktree = match paths(&options, &options.operands) {
        _ if !options.lacks("-p --directory --unsafe-paths --build-fake-ancestor --no-cached") => {
            Worktree::Untold
        }
        _ if options.has("--cached") => Worktree::Untouched,
        Worktree::Paths(files) if files.iter().all(|file| file != "-") => Worktree::Patches(files),
        _ => Worktree::Untold,
    };
    let reverts = options.has_any_form("-R --reverse") && !options.has("--cached");
    Form::writing(worktree).staying(true).discarding(reverts)
}

/// The verbs that bring commits onto the current branch.
pub(super) fn replay(verb: &str, args: &[Arg]) -> Form {
    let options = Options::parse(args, "-m -F -X -S? --message --file --onto --strategy-option");
    if options.has("--show-current-patch") && args.len() == 1 {
        return Form::read(true);
    }
    // Giving up a rebase resets the whole tree, and an automatic stash sweeps it up.
    let sweeps = options.has("--autostash") || verb == "rebase" && options.has("--abort --skip");
    let worktree = match verb {
        _ if sweeps => Worktree::Rewrites,
        "am" if !options.has("--abort --continue --skip --quit") => Worktree::Untold,
        _ => Worktree::Follows,
    };
    let runs_program = match verb {
        "rebase" => options.has_any_form("-x --exec"),
        _ => options.has_any_form("--upload-pack"),
    };
    let own = matches!(verb, "revert" | "am");
    Form::new(if own { GitEffect::Write } else { GitEffect::Integrate }, worktree)
        .staying(own)
        .plain_if(!runs_program)
}
