//! Verbs that read in one form and write in another.

use super::Form;
use crate::arg::{Arg, joined, listed};
use crate::options::Options;
use crate::programs::{Launch, Runs};
use crate::reading::{GitEffect, Worktree};

/// The reading form, if one of the `flags` asks for it and nothing takes that back.
pub(super) fn dry_run(options: &Options<'_>, flags: &str) -> Option<Form> {
    const COMPLETE: &str = "--all --force --cached --verbose --quiet --update --amend --short \
        --index --3way --reverse";
    let negates = |name: &str| {
        name.strip_prefix("--no-").is_some_and(|rest| flags.contains(&format!("--{rest}")))
    };
    // An abbreviated option may have taken the flag as its value.
    let before = options.flags.iter().take_while(|flag| !listed(flags, &flag.name)).last();
    let clear = before.is_none_or(|flag| {
        flag.value.is_some() || !flag.name.starts_with("--") || listed(COMPLETE, &flag.name)
    });
    (options.has(flags) && !options.flags.iter().any(|flag| negates(&flag.name)))
        .then(|| Form::read(clear && !options.unsure))
}

pub(super) fn unless_dry_run(options: &Options<'_>, form: Form) -> Form {
    dry_run(options, "-n --dry-run").unwrap_or(form)
}

/// The options of `log`, `diff` and their like, of which two write a file or run a tool.
pub(super) fn view(args: &[Arg]) -> Form {
    const VALUED: &str =
        "-n -S -G -L -U? -M? -C? --grep --author --committer --since --until --after --before";
    // `shortlog -n` and `blame -n` take no value, so no value may look like one of the two.
    let named = args.iter().any(|arg| arg.prefix().starts_with("--output=") || arg.is("--output"));
    let options = Options::parse(args, VALUED);
    let counts = options.values("-n").all(|count| !count.is_unsure());
    Form::read(!named && counts && options.lacks("--output --ext-diff"))
}

const FILTERS: &str = "--contains --no-contains --merged --no-merged --points-at";
const LAYOUT: &str =
    "-i --sort --format --color --no-color --column --no-column --ignore-case --omit-empty";

pub(super) fn branch(args: &[Arg]) -> Form {
    const WRITES: &str = "-d -D -m -M -c -C -u -f -t --delete --move --copy --force --track \
        --no-track --set-upstream-to --unset-upstream --edit-description --create-reflog";
    const SHOWS: &str = "-a -r -v -q --all --remotes --verbose --quiet --abbrev --no-abbrev";
    ref_list(args, WRITES, "-l --list --show-current", SHOWS)
}

pub(super) fn tag(args: &[Arg]) -> Form {
    const WRITES: &str = "-a -s -u -f -d -m -F -e --annotate --sign --local-user --force --delete \
        --message --file --edit";
    ref_list(args, WRITES, "-l -n --list -v --verify", "")
}

/// `branch` and `tag` list refs unless given a name, which a flag in `lists` turns into a pattern.
fn ref_list(args: &[Arg], writes: &str, lists: &str, shows: &str) -> Form {
    // A filter that comes last takes no value, and any operand after one is a pattern.
    let options = Options::parse(args, "--sort --format --points-at -m -F -u -n?");
    let listing = options.has(lists) || options.has(FILTERS);
    let commits =
        args.windows(2).filter(|pair| listed(FILTERS, &pair[0].text) && pair[1].is_single());
    let unsure_commits =
        commits.filter(|pair| pair[1].is_unsure() && !pair[0].is("--points-at")).count();
    let sure =
        !options.unsure || args.iter().filter(|arg| arg.is_unsure()).count() == unsure_commits;
    let known = |name: &str| [lists, shows, FILTERS, LAYOUT].iter().any(|set| listed(set, name));
    let all_known = options.flags.iter().all(|flag| known(&flag.name));
    match options.operands.first() {
        _ if options.has(writes) => Form::write(),
        None if !all_known && !options.has_any_form(writes) => Form::unknown(),
        _ if !all_known => Form::write(),
        _ if listing => Form::read(sure),
        name if options.unsure && !name.is_some_and(|name| name.dashless) => Form::unknown(),
        None => Form::read(true),
        Some(_) => Form::write(),
    }
}

pub(super) fn config(args: &[Arg]) -> Form {
    const VALUED: &str = "-f -t --file --blob --type --default --comment --value --url";
    const READS: &str =
        "-l --list --get --get-all --get-regexp --get-urlmatch --get-color --get-colorbool";
    const WRITES: &str =
        "-e --edit --add --unset --unset-all --replace-all --rename-section --remove-section";
    const SHOWS: &str = "-z --null --global --system --local --worktree --show-origin \
        --show-scope --name-only --includes --no-includes --bool --int --bool-or-int --path \
        --expiry-date --all --regexp --show-names";
    // Options end at the first operand: `git config name --get` sets a value.
    let (options, operands) = Options::leading(args, VALUED);
    let action = operands.first().and_then(Arg::exact).unwrap_or_default();
    let known = options.only(&[VALUED, READS, SHOWS]);
    let whole = Options::parse(args, VALUED);
    let write = || match whole.values("-f --file").last() {
        Some(file) => {
            Form::writing(file.word().map_or(Worktree::Untold, |file| Worktree::Paths(vec![file])))
        }
        None => Form::write(),
    };
    if options.has_any_form(WRITES)
        || listed("set unset edit rename-section remove-section", action)
    {
        write().plain_if(action != "edit" && !options.has_any_form("-e --edit"))
    } else if options.has(READS) || listed("get list", action) {
        Form::read(known && !whole.unsure)
    } else if operands.len() > 1 && operands.first().is_some_and(|key| key.dashless) {
        write()
    } else if known && !whole.unsure && whole.at_most(1) {
        Form::read(operands.first().is_none_or(|key| key.text.contains('.')))
    } else {
        Form::unknown()
    }
}

pub(super) fn symbolic_ref(args: &[Arg]) -> Form {
    let options = Options::parse(args, "-m");
    if options.has_any_form("-d --delete") || options.operands.len() > 1 {
        Form::write()
    } else if options.only(&["-q --quiet --short --recurse --no-recurse"]) && options.at_most(1) {
        Form::read(true)
    } else {
        Form::unknown()
    }
}

/// A verb whose first operand says what to do.
pub(super) fn with_action(verb: &str, args: &[Arg]) -> Form {
    let (leading, mut rest) = Options::leading(args, "--ref -P --prefix -m -n");
    // These two take no option before an action: with one, they do what they do by default.
    if leading.separator.is_some() || !leading.flags.is_empty() {
        match verb {
            "stash" => return Form::writing(Worktree::Rewrites),
            "reflog" => {
                let operands = Options::parse(args, "--grep --grep-reflog --author -S -G").operands;
                let acts = operands.iter().any(|it| listed("expire delete drop write", &it.text));
                return if acts { Form::write() } else { view(args) };
            }
            _ => {}
        }
    }
    let action = rest.split_off_first().map_or(Some(""), Arg::exact);
    let Some(action) = action.filter(|_| !leading.unsure) else { return Form::unknown() };
    let rehearsal = || dry_run(&Options::parse(rest, "--expire"), "-n --dry-run");
    match (verb, action) {
        ("stash", "list" | "show") | ("reflog", "show" | "list" | "exists") => view(rest),
        ("stash", "drop" | "clear" | "create" | "store") => Form::write(),
        ("stash", _) => Form::writing(Worktree::Rewrites),

        ("reflog", "expire" | "delete" | "drop" | "write") => {
            rehearsal().unwrap_or_else(Form::write)
        }
        ("reflog", _) => view(args),

        ("remote", "" | "show" | "get-url")
        | ("worktree", "" | "list")
        | ("submodule", "" | "status" | "summary")
        | ("notes", "" | "list" | "show" | "get-ref")
        | ("bisect", "" | "log" | "terms" | "help")
        | ("sparse-checkout", "" | "list" | "check-rules")
        | ("rerere", "status" | "diff" | "remaining")
        | ("bundle", "verify" | "list-heads")
        | ("refs", "list" | "verify" | "exists") => Form::read(true),
        ("bundle", "create") | ("bisect", "view" | "visualize") => Form::read(false),
        ("lfs", "" | "ls-files" | "status" | "env" | "help" | "version" | "locks" | "logs") => {
            Form::read(false)
        }
        ("lfs", "track") if rest.is_empty() => Form::read(false),

        ("remote" | "notes" | "worktree", "prune") if let Some(form) = rehearsal() => form,
        ("worktree", _) => Form::new(GitEffect::Integrate, Worktree::Untouched),
        ("subtree", "add" | "merge" | "pull") => Form::new(GitEffect::Integrate, Worktree::Follows),

        ("submodule", "foreach") => {
            let (_, command) = Options::leading(rest, "");
            let runs = match command {
                [_] => Runs::Script { text: joined(command), bash: false },
                _ => Runs::Command(command.to_vec()),
            };
            Form { launch: Some(Launch::new(runs, true).elsewhere()), ..Form::read(false) }
        }
        ("bisect", "run") => Form {
            launch: Some(Launch::new(Runs::Command(rest.to_vec()), false).elsewhere()),
            ..Form::writing(Worktree::Follows).plain_if(false)
        },
        ("submodule", _) if Options::parse(rest, "").has_any_form("-f --force") => {
            Form::writing(Worktree::Rewrites)
        }
        ("submodule", "add" | "deinit" | "set-url" | "set-branch")
        | ("lfs", "track" | "untrack" | "migrate") => Form::writing(Worktree::Untold),
        ("submodule" | "bisect" | "sparse-checkout" | "lfs" | "rerere", _) => {
            Form::writing(Worktree::Follows)
        }
        _ => Form::write(),
    }
}
