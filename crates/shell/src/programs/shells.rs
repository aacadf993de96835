//! Shells, and the builtins that run text.

use super::{Launch, Runs};
use crate::arg::{Arg, HOLE, Shape, joined};
use crate::options::Options;

pub(super) fn launch(name: &str, args: &[Arg]) -> Option<Launch> {
    let after_dashes = || &args[usize::from(args.first().is_some_and(|arg| arg.is("--")))..];
    let here = |runs, plain| Some(Launch { in_this_shell: true, ..Launch::new(runs, plain) });
    match name {
        "bash" | "zsh" => shell(args, true, true),
        "sh" | "dash" | "ash" | "ksh" | "mksh" => shell(args, false, true),
        "fish" | "csh" | "tcsh" => shell(args, false, false),
        "eval" => here(Runs::Script { text: joined(after_dashes()), bash: true }, true),
        "source" | "." => here(script_file(after_dashes().first()?), false).map(Launch::elsewhere),
        "su" | "runuser" | "script" => {
            let options = Options::parse(args, "-c --command -s --shell -g -u");
            let text = options.values("-c --command").last()?.clone();
            Some(Launch::new(Runs::Script { text, bash: false }, false))
        }
        _ => None,
    }
}

fn script_file(path: &Arg) -> Runs {
    let names_file = path.text.rsplit_once('/').is_some_and(|(_, name)| !name.contains(HOLE));
    if path.is_one_of("/dev/stdin /dev/fd/0") {
        Runs::Input
    } else if path.shape <= Shape::Home || names_file {
        Runs::File
    } else {
        Runs::Unknown
    }
}

/// An argument of `set` or of a shell that changes only when it stops and what it reports.
pub(crate) fn is_harmless_shell_option(arg: &Arg) -> bool {
    match arg.exact().and_then(|text| text.strip_prefix(['-', '+'])) {
        Some(letters) => letters.chars().all(|letter| "euxvfoCE".contains(letter)),
        None => arg.is_one_of("pipefail errexit nounset xtrace verbose noglob noclobber errtrace"),
    }
}

fn shell(mut args: &[Arg], bash: bool, mut plain: bool) -> Option<Launch> {
    let (mut inline, mut from_input, mut only_parses) = (false, false, false);
    while let Some(text) =
        args.first().and_then(Arg::exact).filter(|text| text.starts_with(['-', '+']))
    {
        args.split_off_first();
        match text {
            "-" | "--" => break,
            "--version" | "--help" => return None,
            "--norc" | "--noprofile" | "--login" => {}
            "--rcfile" | "--init-file" => {
                args.split_off_first();
                plain = false;
            }
            _ if text.starts_with("--") => plain = false,
            _ => {
                inline |= text.contains('c');
                from_input |= text.contains('s');
                only_parses |= text.starts_with('-') && text.contains('n');
                plain &=
                    is_harmless_shell_option(&Arg::literal(&text.replace(['c', 'l', 's'], "")));
                for _ in text.matches(['o', 'O']) {
                    plain &= args.split_off_first().is_some_and(is_harmless_shell_option);
                }
            }
        }
    }
    let runs = match args.first() {
        _ if only_parses => Runs::File,
        Some(text) if inline => Runs::Script { text: text.clone(), bash },
        None if inline => Runs::Unknown,
        Some(path) if !from_input => script_file(path),
        _ => Runs::Input,
    };
    Some(Launch::new(runs, plain))
}
