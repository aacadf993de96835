//! The table of git's verbs. Any other is an alias or an extension, of unknown effect.

use super::forms::unless_dry_run;
use super::{Form, changes, forms};
use crate::arg::{Arg, listed};
use crate::options::Options;
use crate::reading::Worktree;

/// These read whatever their arguments.
const INERT: &str = "rev-parse merge-base ls-files ls-tree show-ref show-branch for-each-ref \
    describe name-rev cherry count-objects check-ignore check-attr check-mailmap check-ref-format \
    var version patch-id stripspace column show-index get-tar-commit-id verify-pack";
/// These read, but take the options of `diff` and `log`.
const VIEWS: &str = "log show diff whatchanged shortlog blame annotate rev-list range-diff \
    diff-tree diff-index diff-files";
/// These leave the repository alone, but write files or run tools.
const EXPORTS: &str = "format-patch difftool merge-tree fast-export bugreport diagnose \
    request-pull verify-commit verify-tag mailinfo mailsplit unpack-file send-email";
/// These change the repository, but no file in the work tree.
const PLUMBING: &str = "gc repack pack-refs prune-packed maintenance update-ref \
    commit-tree write-tree mktree mktag fast-import index-pack unpack-objects pack-objects \
    commit-graph multi-pack-index update-server-info";

pub(super) fn form(verb: &str, args: &[Arg]) -> Option<Form> {
    let form = usual_form(verb, args)?;
    let is_help = |arg: &Arg| arg.is("-h") || arg.is("--help");
    Some(match args {
        // These three are programs of their own, so nothing about them is provable.
        [flag] if is_help(flag) => Form::read(!listed("lfs subtree filter-repo", verb)),
        [flag] if flag.is("--version") && listed("lfs filter-repo", verb) => Form::read(false),
        [flag] if flag.is("--tool-help") && verb == "mergetool" => Form::read(false),
        [action, flag] if is_help(flag) && action.dashless && listed("submodule lfs", verb) => {
            Form::read(false)
        }
        [action, flag]
            if is_help(flag) && action.dashless && listed("stash worktree remote notes", verb) =>
        {
            Form::read(action.exact().is_some())
        }
        _ => form,
    })
}

fn usual_form(verb: &str, args: &[Arg]) -> Option<Form> {
    let parse = |valued| Options::parse(args, valued);
    Some(match verb {
        "status" | "cat-file" => Form::read(true),
        _ if listed(INERT, verb) => Form::read(true),
        _ if listed(VIEWS, verb) => forms::view(args),
        "grep" => Form::read(parse("-e -f -A -B -C -m").lacks("-O --open-files-in-pager")),
        "help" => Form::read(parse("").lacks("-w -i --web --info")),
        "ls-remote" => Form::read(parse("").lacks("-u --upload-pack --exec")),
        "archive" => Form::read(parse("").lacks("-o --output --remote --exec")),
        "interpret-trailers" => Form::read(parse("").lacks("--in-place --trailer")),
        "fsck" if parse("").has_any_form("--lost-found") => Form::write(),
        "fsck" => Form::read(!parse("").unsure),
        "hash-object" if parse("-t").has("-w") => Form::write(),
        "hash-object" => Form::read(parse("-t").lacks("-w")),
        "prune" => unless_dry_run(&parse("--expire"), Form::write()),

        "branch" => forms::branch(args),
        "tag" => forms::tag(args),
        "config" => forms::config(args),
        "symbolic-ref" => forms::symbolic_ref(args),
        "replace" if args.is_empty() || parse("").has("-l --list") => {
            Form::read(parse("").only(&["-l --list --format"]))
        }
        "replace" => Form::write(),
        "stash" | "remote" | "worktree" | "submodule" | "reflog" | "notes" | "bisect"
        | "sparse-checkout" | "rerere" | "bundle" | "lfs" | "subtree" | "refs" => {
            forms::with_action(verb, args)
        }

        "add" | "stage" => {
            unless_dry_run(&parse("--chmod --pathspec-from-file"), Form::write().staying(true))
        }
        "commit" => changes::commit(args),
        "fetch" => changes::fetch(args),
        "push" => changes::push(args),
        "checkout" => changes::checkout(args),
        "switch" => changes::switch(args),
        "restore" => changes::restore(args),
        "reset" => changes::reset(args),
        "clean" => {
            unless_dry_run(&parse("-e --exclude"), Form::writing(Worktree::Rewrites).staying(true))
        }
        "rm" | "mv" => changes::remove_or_move(verb, args),
        "apply" => changes::apply(args),
        "merge" | "pull" | "rebase" | "cherry-pick" | "revert" | "am" => {
            changes::replay(verb, args)
        }
        "update-index" => Form::write().staying(true),
        "read-tree" if parse("").lacks("-u") => Form::write(),
        "read-tree" | "checkout-index" => Form::writing(Worktree::Rewrites),
        "filter-branch" | "filter-repo" => Form::writing(Worktree::Rewrites).plain_if(false),
        "mergetool" => Form::writing(Worktree::Untold).plain_if(false),
        "merge-file" if parse("-L").has("-p --stdout") => Form::read(false),
        "merge-file" => Form::writing(Worktree::Untold),
        "clone" => changes::clone(args),
        "init" | "init-db" => changes::init(args),
        "commit-graph" | "multi-pack-index" if args.first().is_some_and(|it| it.is("verify")) => {
            Form::read(true)
        }
        _ if listed(EXPORTS, verb) => Form::read(false),
        _ if listed(PLUMBING, verb) => Form::write(),
        _ => return None,
    })
}
