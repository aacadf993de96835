//! Programs that run the rest of their arguments as a command.

use super::{Launch, Runs};
use crate::arg::{Arg, Shape, filled, joined, listed};
use crate::options::Options;
use crate::variables::harmless_in_environment;

/// A wrapper of the usual form: options, some operands of its own, then the command.
fn usual(name: &str, args: &[Arg]) -> Option<Launch> {
    // The options that take a value, the options with which it is still plain (`None` if it never
    // is), and how many operands are its own.
    let (valued, plain_with, operands) = match name {
        "timeout" | "gtimeout" => (
            "-k -s --kill-after --signal",
            Some("-k -s -v --kill-after --signal --foreground --preserve-status --verbose"),
            1,
        ),
        "nice" => ("-n --adjustment", Some("-n --adjustment -0 -1 -2 -3 -4 -5 -6 -7 -8 -9"), 0),
        "ionice" => ("-c -n --class --classdata", Some("-c -n -t --class --classdata"), 0),
        "stdbuf" => {
            ("-i -o -e --input --output --error", Some("-i -o -e --input --output --error"), 0)
        }
        "time" => {
            ("-f -o --format --output", Some("-f -p -v -l --format --portability --verbose"), 0)
        }
        "command" => ("", Some("-p"), 0),
        "builtin" => ("", Some(""), 0),
        "exec" => ("-a", Some(""), 0),
        "nohup" | "setsid" | "busybox" | "chronic" | "unbuffer" | "noglob" | "nocorrect" => {
            ("", None, 0)
        }
        "caffeinate" => ("-t -w", None, 0),
        "doas" => ("-u -C", None, 0),
        "taskset" | "chrt" | "chroot" => ("", None, 1),
        "strace" | "ltrace" => ("-o -e -p -s -u -E -P", None, 0),
        "xvfb-run" => ("-n -s -e -f", None, 0),
        _ => return None,
    };
    let (options, rest) = Options::leading(args, valued);
    if name == "command" && options.has("-v -V") {
        return None;
    }
    let (own, rest) = rest.split_at(operands.min(rest.len()));
    let own_are_sure = own.iter().all(|arg| arg.is_single() && !arg.is_unsure());
    if rest.is_empty() && !own_are_sure {
        return Some(Launch::new(Runs::Unknown, false));
    }
    let plain = own_are_sure && plain_with.is_some_and(|flags| options.only(&[flags]));
    Some(Launch { in_this_shell: listed("command builtin", name), ..command(rest, plain)? })
}

pub(super) fn launch(name: &str, args: &[Arg]) -> Option<Launch> {
    match name {
        "env" => env(args),
        "sudo" => sudo(args),
        "xargs" => xargs(args),
        "flock" => flock(args),
        "watch" => watch(args),
        "parallel" => parallel(args),
        "fd" | "fdfind" => fd(args),
        "uv" | "poetry" | "pipenv" | "pdm" | "bundle" | "pnpm" | "yarn" | "npm" | "mise" => {
            let (_, rest) = args.split_first().filter(|(verb, _)| verb.is_one_of("run exec"))?;
            let (_, rest) = Options::leading(rest, "");
            // These also run a project's own scripts by name, so only git is surely a program.
            rest.first().filter(|program| program.is("git")).and_then(|_| command(rest, false))
        }
        _ => usual(name, args),
    }
}

fn command(args: &[Arg], plain: bool) -> Option<Launch> {
    (!args.is_empty()).then(|| Launch::new(Runs::Command(args.to_vec()), plain))
}

fn script(args: &[Arg]) -> Launch {
    Launch::new(Runs::Script { text: joined(args), bash: false }, false)
}

/// Takes the `NAME=value` words off the front, and says whether all are harmless.
fn take_variables(args: &mut &[Arg]) -> bool {
    let mut harmless = true;
    while let Some((arg, rest)) = args.split_first()
        && let Some((name, value)) = arg.assignment()
    {
        harmless &= arg.is_single() && harmless_in_environment(name, &value);
        *args = rest;
    }
    harmless
}

fn env(args: &[Arg]) -> Option<Launch> {
    let (options, mut rest) =
        Options::leading(args, "-u -C -S -P -a --unset --chdir --split-string --argv0");
    if let Some(text) = options.values("-S --split-string").next() {
        return Some(script(&[std::slice::from_ref(text), rest].concat()));
    }
    if rest.first().is_some_and(|arg| arg.is("-")) {
        rest.split_off_first();
    }
    // Without its own variables, Shepherd would not know who is calling.
    let hides_caller = options.has("-i --ignore-environment")
        || args.first().is_some_and(|arg| arg.is("-"))
        || options
            .values("-u --unset")
            .any(|name| name.exact().is_none_or(|name| name.starts_with("SHEPHERD")));
    let plain =
        take_variables(&mut rest) && !hides_caller && options.only(&["-u -C --unset --chdir"]);
    Some(Launch { dir: options.values("-C --chdir").last().cloned(), ..command(rest, plain)? })
}

fn sudo(args: &[Arg]) -> Option<Launch> {
    const VALUED: &str = "-u -g -h -p -r -t -C -D -R -T -U --user --group --host --prompt --chdir";
    let (options, mut rest) = Options::leading(args, VALUED);
    take_variables(&mut rest);
    if rest.is_empty() && options.has("-s -i --shell --login") {
        return Some(Launch::new(Runs::Input, false));
    }
    let launch = command(rest, false)?;
    Some(if options.has("-i -D -R --login --chdir") { launch.elsewhere() } else { launch })
}

fn xargs(args: &[Arg]) -> Option<Launch> {
    const VALUED: &str = "-a -d -E -I -J -L -n -P -s -e? -i? -l? --arg-file --delimiter --max-args \
        --max-procs --max-chars";
    const FLAGS: &str =
        "-0 -r -t -x --null --no-run-if-empty --verbose --exit --replace --max-lines --eof";
    let (options, rest) = Options::leading(args, VALUED);
    let mut inner = if rest.is_empty() { vec![Arg::literal("echo")] } else { rest.to_vec() };
    let replaces = options.has("-I -J -i --replace");
    if replaces {
        let marker = match options.values("-I -J -i --replace").last().map(Arg::exact) {
            None | Some(Some("")) => "{}",
            Some(Some(marker)) => marker,
            Some(None) => return Some(Launch::new(Runs::Unknown, false)),
        };
        let shape = if options.has("-J") { Shape::Any } else { Shape::Filled };
        inner = filled(&inner, marker, shape, false);
    }
    // A later limit on lines or arguments cancels the marker.
    if !replaces || options.has("-L -l -n --max-lines --max-args") {
        inner.push(Arg::anything());
    }
    command(&inner, options.only(&[VALUED, FLAGS]))
}

fn flock(args: &[Arg]) -> Option<Launch> {
    match Options::leading(args, "-w -E --wait --timeout --conflict-exit-code").1 {
        [_, flag, text] if flag.is_one_of("-c --command") => {
            Some(script(std::slice::from_ref(text)))
        }
        [_, rest @ ..] => command(rest, false),
        [] => None,
    }
}

fn watch(args: &[Arg]) -> Option<Launch> {
    let (options, rest) = Options::leading(args, "-n -q -d? --interval --equexit");
    if options.has("-x --exec") { command(rest, false) } else { Some(script(rest)) }
}

fn parallel(args: &[Arg]) -> Option<Launch> {
    let (_, rest) =
        Options::leading(args, "-j -P -n -N -L -a -I --jobs --halt --colsep --arg-file");
    let end = rest.iter().position(|arg| arg.text.starts_with(":::")).unwrap_or(rest.len());
    let mut template = filled(&rest[..end], "{}", Shape::Filled, false);
    if template.iter().all(|arg| arg.shape != Shape::Filled) {
        template.push(Arg { shape: Shape::Filled, ..Arg::anything() });
    }
    Some(script(&template))
}

fn fd(args: &[Arg]) -> Option<Launch> {
    let at = args.iter().position(|arg| arg.is_one_of("-x -X --exec --exec-batch"))?;
    let mut inner = filled(&args[at + 1..], "{}", Shape::Filled, false);
    inner.push(Arg::anything());
    command(&inner, false)
}
