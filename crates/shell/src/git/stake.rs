//! Which uncommitted work a git command would discard, move or commit.

use crate::arg::Arg;
use crate::options::Options;
use crate::reading::{Files, GitCall, Stake, Worktree};

/// The options of `commit` that take a value.
pub(super) const COMMIT_VALUED: &str = "-m -F -c -C -t -S? -u? --message --file --author --date \
    --template --cleanup --fixup --squash --trailer --reuse-message --reedit-message \
    --pathspec-from-file";

/// `call` is what is already known of a git command that writes.
pub(super) fn of(verb: &str, args: &[Arg], call: &GitCall) -> Option<Stake> {
    Some(match (verb, &call.worktree) {
        ("add" | "stage", _) => {
            let options = Options::parse(args, "--chmod --pathspec-from-file");
            Stake::Commits(named(&options, &options.operands).unwrap_or(Files::All))
        }
        ("commit", _) => {
            let options = Options::parse(args, COMMIT_VALUED);
            let takes_all = options.has_any_form("-a -i -p --all --include --patch --interactive");
            let files = named(&options, &options.operands).unwrap_or(Files::Staged);
            Stake::Commits(if takes_all { Files::All } else { files })
        }
        ("stash", _) => return stash(args),
        ("worktree", _) => {
            let options = Options::parse(args, "");
            let [action, tree] = options.operands[..] else { return None };
            let is_forced = action.is("remove") && options.has_any_form("-f --force");
            return is_forced.then(|| Stake::RemovesTree(tree.word()));
        }
        ("clean", _) => {
            let options = Options::parse(args, "-e --exclude");
            Stake::Discards(named(&options, &options.operands).unwrap_or(Files::All))
        }
        (_, Worktree::Rewrites) => Stake::Discards(Files::All),
        (_, Worktree::Paths(specs)) => {
            Stake::Discards(Files::Named(specs.iter().chain(&call.ref_or_path).cloned().collect()))
        }
        (_, Worktree::Patches(files)) => Stake::Discards(Files::InPatches(files.clone())),
        (_, Worktree::Untold) if call.discards || matches!(verb, "apply" | "mv" | "reset") => {
            Stake::Discards(Files::All)
        }
        ("checkout" | "switch", Worktree::Follows | Worktree::Untold) => Stake::Switches,
        _ => return None,
    })
}

/// The files that `operands` name, if there are any.
fn named(options: &Options<'_>, operands: &[&Arg]) -> Option<Files> {
    let is_told = options.lacks("--pathspec-from-file");
    match operands.iter().map(|arg| arg.word()).collect::<Option<Vec<_>>>() {
        Some(specs) if is_told => (!specs.is_empty()).then_some(Files::Named(specs)),
        _ => Some(Files::All),
    }
}

fn stash(args: &[Arg]) -> Option<Stake> {
    let options = Options::parse(args, "-m --message --pathspec-from-file");
    let (action, rest) = match options.operands.split_first() {
        Some((action, rest)) if options.separator != Some(0) => (action.exact(), rest),
        _ => (Some("push"), &options.operands[..]),
    };
    let entry = |word: Option<&&Arg>| match word {
        None => Some(0),
        Some(word) => {
            word.exact()?.trim_start_matches("stash@{").trim_end_matches('}').parse().ok()
        }
    };
    Some(match action {
        Some("create" | "store") => return None,
        Some("pop" | "apply" | "drop") => Stake::TakesStash(entry(rest.first())),
        Some("branch") => Stake::TakesStash(entry(rest.get(1))),
        Some("clear") => Stake::TakesStash(None),
        Some("push") if options.has("-S --staged") => Stake::Discards(Files::Staged),
        Some("push") => Stake::Discards(named(&options, rest).unwrap_or(Files::All)),
        _ => Stake::Discards(Files::All),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_command_stakes_just_the_work_that_it_reaches() {
        use Files::{All, Staged};
        use Stake::*;
        let named = |specs: &str| Files::Named(specs.split(' ').map(str::to_owned).collect());
        for (text, expected) in [
            ("status", None),
            ("add -n .", None),
            ("add -A", Some(Commits(All))),
            ("add -A src b.txt", Some(Commits(named("src b.txt")))),
            ("add $FILES", Some(Commits(All))),
            ("commit -m all", Some(Commits(Staged))),
            ("commit -am x", Some(Commits(All))),
            ("commit -m \"$(cat x)\" a.txt", Some(Commits(named("a.txt")))),
            ("stash", Some(Discards(All))),
            ("stash -u -m pop", Some(Discards(All))),
            ("stash push -- a", Some(Discards(named("a")))),
            ("stash -- pop", Some(Discards(named("pop")))),
            ("stash list", None),
            ("stash pop", Some(TakesStash(Some(0)))),
            ("stash drop 'stash@{2}'", Some(TakesStash(Some(2)))),
            ("stash apply $WHICH", Some(TakesStash(None))),
            ("reset --hard", Some(Discards(All))),
            ("reset HEAD a", None),
            ("clean -fd build", Some(Discards(named("build")))),
            ("checkout .", Some(Discards(All))),
            ("restore a", Some(Discards(named("a")))),
            ("restore --staged a", None),
            ("switch -c topic", Some(Switches)),
            ("checkout main", Some(Switches)),
            ("pull", None),
            ("pull --rebase --autostash", Some(Discards(All))),
            ("worktree remove side", None),
            ("worktree remove --force side", Some(RemovesTree(Some("side".into())))),
        ] {
            let reading = crate::read(&format!("git {text}"));
            let call = reading.commands.iter().find_map(|command| command.git_call.as_ref());
            assert_eq!(call.unwrap().stake, expected, "{text}");
        }
    }
}
