//! The options before git's verb.

use crate::arg::{Arg, listed, moved};
use crate::options::Options;
use crate::reading::Command;
use crate::variables::is_idle_program;

const VALUED: &str =
    "-C -c --git-dir --work-tree --namespace --config-env --attr-source --super-prefix";
const HARMLESS: &str = "-p -P --paginate --no-pager --no-optional-locks --no-replace-objects \
    --no-advice --no-lazy-fetch --literal-pathspecs --glob-pathspecs --noglob-pathspecs";
/// Git prints something and stops, or turns to `help` or `version`.
const INFORMATIVE: &str = "-h -v --help --version --html-path --man-path --info-path --list-cmds";

/// Each `-C` costs the length of the path so far.
const MAX_OPTIONS: usize = 256;

/// Applies the global options to `command` and returns the rest, unless an unknown one hides the
/// verb. `elsewhere` is set if they name a repository other than the one that the folder is in.
pub(super) fn take<'a>(
    args: &'a [Arg],
    command: &mut Command,
    elsewhere: &mut bool,
) -> Option<&'a [Arg]> {
    let (options, rest) = Options::leading(args, VALUED);
    if options.flags.len() > MAX_OPTIONS {
        return None;
    }
    command.plain &= !options.unsure;
    for flag in &options.flags {
        match (flag.name.as_str(), &flag.value) {
            ("-C", Some(to)) => command.dir = moved(&command.dir, to, false),
            ("-c", Some(setting)) => command.plain &= is_harmless_setting(setting),
            ("--git-dir" | "--work-tree" | "--namespace" | "--bare", _) => *elsewhere = true,
            ("--exec-path", None) => return Some(&[]),
            ("--exec-path" | "--icase-pathspecs", _) => command.plain = false,
            (name, _) if listed(HARMLESS, name) => {}
            (name, _) if listed(INFORMATIVE, name) => {
                command.plain &= rest.len() <= 1
                    && options.flags.len() == 1
                    && rest.iter().all(|arg| arg.dashless);
                return Some(&[]);
            }
            (name, _) if listed(VALUED, name) => command.plain = false,
            _ => return None,
        }
    }
    if *elsewhere {
        command.dir = None;
    }
    (!options.unsure || !rest.is_empty()).then_some(rest)
}

/// True for a `-c` setting that names no program, file or ref.
fn is_harmless_setting(setting: &Arg) -> bool {
    const SECTIONS: &str = "color advice column grep status i18n";
    const KEYS: &str = "user.name user.email author.name author.email committer.name \
        committer.email core.quotepath core.abbrev core.autocrlf core.safecrlf core.filemode \
        core.whitespace core.commentchar init.defaultbranch log.date log.decorate log.follow \
        log.abbrevcommit log.mailmap format.pretty blame.date branch.sort tag.sort diff.renames \
        diff.renamelimit diff.noprefix diff.mnemonicprefix diff.algorithm diff.context \
        diff.colormoved diff.relative merge.conflictstyle merge.ff pull.ff pull.rebase gc.auto";
    const WHEN_OFF: &str = "commit.gpgsign tag.gpgsign core.fsmonitor log.showsignature";
    let (key, value) = match setting.prefix().split_once('=') {
        Some((key, value)) => (key, setting.exact().map(|_| value)),
        None if setting.exact().is_some() => (setting.prefix(), Some("true")),
        None => return false,
    };
    let key = key.to_ascii_lowercase();
    let section = key.split('.').next().unwrap_or_default();
    let names_program =
        section == "pager" || listed("core.pager core.editor sequence.editor", &key);
    listed(SECTIONS, section)
        || listed(KEYS, &key)
        || names_program && value.is_some_and(is_idle_program)
        || listed(WHEN_OFF, &key) && matches!(value, Some("false" | "0" | "no" | "off" | ""))
}
