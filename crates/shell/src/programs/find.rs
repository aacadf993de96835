//! `find`, whose expression can write files and run commands.

use super::{Launch, Runs};
use crate::arg::{Arg, Shape, filled, listed};

const NO_VALUE: &str = "-print -print0 -ls -prune -quit -empty -true -false -not -a -and -o -or \
    -depth -xdev -mount -readable -writable -executable -nouser -nogroup -follow -daystart \
    -noleaf -nowarn -ignore_readdir_race -H -L -P -E --version --help";
const ONE_VALUE: &str = "-name -iname -path -ipath -wholename -iwholename -regex -iregex \
    -regextype -lname -ilname -type -xtype -maxdepth -mindepth -size -perm -user -group -uid -gid \
    -links -inum -samefile -fstype -mtime -mmin -atime -amin -ctime -cmin -newer -anewer -cnewer \
    -newermt -newerct -newerat -printf";

/// Whether it only reads, leaving aside the commands that it runs; and those commands.
pub(crate) fn find(mut args: &[Arg]) -> (bool, Vec<Launch>) {
    let (mut read_only, mut launches) = (true, Vec::new());
    while let Some(arg) = args.split_off_first() {
        match arg.exact() {
            Some(action @ ("-exec" | "-execdir" | "-ok" | "-okdir")) => {
                let (command, shape) = take_command(&mut args);
                // A computed word may be the `;` that ends the command early.
                read_only &= command.iter().all(|arg| arg.shape <= Shape::Home);
                let launch = Launch::new(Runs::Command(filled(command, "{}", shape, true)), true);
                launches.push(if action.ends_with("dir") { launch.elsewhere() } else { launch });
            }
            Some(test) if listed(ONE_VALUE, test) => {
                read_only &= args.split_off_first().is_some_and(Arg::is_single);
            }
            Some(word) if listed(NO_VALUE, word) => {}
            _ => read_only &= arg.dashless,
        }
    }
    (read_only, launches)
}

/// Takes a command and its terminator, and says how many names each `{}` stands for.
fn take_command<'a>(args: &mut &'a [Arg]) -> (&'a [Arg], Shape) {
    let all = *args;
    let batches = |at: usize| at > 0 && all[at].is("+") && all[at - 1].is("{}");
    let end = (0..all.len()).find(|&at| all[at].is(";") || batches(at));
    *args = end.map_or(&[], |end| &all[end + 1..]);
    let shape = if end.is_some_and(batches) { Shape::Many } else { Shape::Filled };
    (&all[..end.unwrap_or(all.len())], shape)
}
