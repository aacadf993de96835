//! The allow-list of programs that only read.

use super::scripts;
use crate::arg::{Arg, listed};
use crate::options::Options;

/// No argument makes one of these write a file or run a program.
const ALWAYS: &str = ": true false echo pwd cd pushd popd dirs exit return break continue shift \
    sleep type which whereis whoami id groups uname arch nproc uptime free ps pgrep printenv \
    locale tty getconf ls dir cat tac head tail wc nl od hexdump cut tr paste join comm cmp diff \
    column fold fmt rev expand unexpand seq expr numfmt grep egrep fgrep jq stat du df readlink \
    realpath basename dirname cksum sum md5 md5sum shasum sha1sum sha224sum sha256sum sha384sum \
    sha512sum b2sum zcat";

/// True if the program provably writes no file and runs no other program of the caller's choosing.
pub(crate) fn only_reads(name: &str, args: &[Arg]) -> bool {
    let parse = |valued| Options::parse(args, valued);
    match name {
        "test" | "[" => test(args),
        "printf" => printf(args),
        "sed" | "gsed" => sed(args),
        "awk" | "gawk" | "mawk" | "nawk" => awk(args),
        "rg" => parse(
            "-e -f -g -t -T -A -B -C -m -M -j -r -d -E --regexp --file --glob --iglob --type \
             --type-not --replace --max-count --max-depth --context --after-context \
             --before-context --color --sort",
        )
        .lacks("--pre --hostname-bin"),
        "fd" | "fdfind" => parse("-e -t -d -E --extension --type --max-depth --exclude")
            .lacks("-x -X --exec --exec-batch"),
        "sort" => parse("-k -t -S --key --field-separator --buffer-size")
            .lacks("-o -T --output --compress-program --temporary-directory"),
        "tree" => parse("").lacks("-o -R --output"),
        "file" => parse("-e -f -F -m -P").lacks("-C -p --compile --preserve-date"),
        "base64" | "base32" => parse("-w -b").lacks("-o --output"),
        "strings" => parse("-n -t -e").lacks("--plugin"),
        // A second operand is the output file.
        "uniq" => {
            let options = parse("-f -s -w --skip-fields --skip-chars --check-chars");
            !options.unsure && options.at_most(1) && options_come_first(args, &options)
        }
        "xxd" => {
            const VALUED: &str = "-l -s -c -g";
            let options = parse(VALUED);
            // It reads `-ps` as one option, so none may be run together.
            args.iter().all(|arg| arg.dashless || arg.text.len() == 2)
                && options.only(&[VALUED, "-p -u -b -i -a -e"])
                && options.at_most(1)
                && options_come_first(args, &options)
        }
        "tee" => {
            let options = parse("");
            options.only(&["-a"])
                && options.operands.iter().all(|file| file.is_one_of("/dev/null /dev/stderr"))
                && options_come_first(args, &options)
        }
        "date" => {
            const VALUED: &str = "-d -r -I? --date --reference";
            let options = parse(VALUED);
            options.only(&[VALUED, "-u -R --utc --iso-8601 --rfc-3339 --rfc-email"])
                && options.operands.iter().all(|format| format.prefix().starts_with('+'))
        }
        "hostname" => parse("").only(&["-s -f -i -I"]) && parse("").at_most(0),
        // These get here only when they were given no command to run.
        "env" => parse("").only(&["-0"]),
        "command" => Options::leading(args, "").0.only(&["-v -V -p"]),
        "exec" => args.is_empty(),
        "wait" => args.iter().all(|job| job.dashless),
        _ => listed(ALWAYS, name),
    }
}

/// Outside GNU, what looks like an option after an operand is one more operand.
fn options_come_first(args: &[Arg], options: &Options<'_>) -> bool {
    let mut from_the_end = options.operands.iter().rev().zip(args.iter().rev());
    from_the_end.all(|(operand, arg)| std::ptr::eq(*operand, arg))
}

/// `test -v 'a[$(…)]'` runs the substitution.
fn test(args: &[Arg]) -> bool {
    let may_ask = |arg: &Arg| arg.is("-v") || arg.is("-R") || arg.is_unsure();
    let is_inert = |arg: &Arg| arg.exact().is_some_and(|text| !text.contains('['));
    args.iter().all(|arg| arg.is_single() || arg.dashless)
        && args.windows(2).all(|pair| !may_ask(&pair[0]) || is_inert(&pair[1]))
}

/// `-v` and `%n` both assign a variable.
fn printf(args: &[Arg]) -> bool {
    let (options, operands) = Options::leading(args, "");
    let assigns = |format: &str| {
        let modifiers = |c: char| c.is_ascii_digit() || "#'-+ .*$hjlLtz".contains(c);
        format.split('%').skip(1).any(|rest| rest.trim_start_matches(modifiers).starts_with('n'))
    };
    options.only(&[])
        && operands.first().and_then(Arg::exact).is_some_and(|format| !assigns(format))
}

fn sed(args: &[Arg]) -> bool {
    const FLAGS: &str = "-e -n -E -r -s -u -z --expression --quiet --silent --regexp-extended \
        --separate --unbuffered --null-data --posix --sandbox";
    let options = Options::parse(args, "-e --expression");
    let mut scripts: Vec<&Arg> = options.values("-e --expression").collect();
    if scripts.is_empty() || !options_come_first(args, &options) {
        scripts.extend(options.operands.first());
    }
    let scripts: Option<Vec<&str>> = scripts.into_iter().map(Arg::exact).collect();
    options.only(&[FLAGS])
        && scripts.is_some_and(|lines| scripts::sed_only_reads(&lines.join("\n")))
}

fn awk(args: &[Arg]) -> bool {
    let (options, operands) = Options::leading(args, "-F -v");
    options.only(&["-F -v"])
        && operands.first().and_then(Arg::exact).is_some_and(scripts::awk_only_reads)
}
