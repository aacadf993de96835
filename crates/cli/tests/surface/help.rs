//! Every command's `--help`, found by walking the tree of commands.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use shepherd_testkit::Sandbox;

use crate::compare::{heads_commands, lost_lines};
use crate::{binary, snapshot, snapshots_in};

/// The commands that no help lists.
const HIDDEN: [&str; 1] = ["shepherd reference"];

/// Each command, as in `shepherd held list`, with its help.
pub(crate) static HELP: LazyLock<BTreeMap<String, String>> = LazyLock::new(|| {
    let (sandbox, mut found) = (Sandbox::without_git(binary()), BTreeMap::new());
    let mut waiting = Vec::from_iter(["shepherd"].into_iter().chain(HIDDEN).map(str::to_owned));
    while let Some(command) = waiting.pop() {
        let words: Vec<_> = command.split(' ').skip(1).collect();
        let help = sandbox.shepherd(&words).arg("--help").ok().stdout;
        waiting.extend(subcommands(&help).map(|name| format!("{command} {name}")));
        found.insert(command, help);
    }
    found
});

pub(crate) fn subcommands(help: &str) -> impl Iterator<Item = &str> {
    let lists = help.split("\n\n").filter(|part| part.lines().next().is_some_and(heads_commands));
    let names = lists
        .flat_map(|list| list.lines().skip(1).filter_map(|line| line.split_whitespace().next()));
    names.filter(|name| *name != "help")
}

#[test]
fn every_command_keeps_its_help() {
    let (mut faults, mut names) = (Vec::new(), Vec::new());
    for (command, help) in &*HELP {
        let name = command.replace(' ', "_");
        match snapshot(&format!("help/{name}.txt"), help) {
            Ok(released) => faults.extend(
                lost_lines(&released, help).iter().map(|line| format!("{command} lost: {line}")),
            ),
            Err(missing) => faults.push(missing),
        }
        names.push(name);
    }
    let gone = snapshots_in("help").into_iter().filter(|name| !names.contains(name));
    faults.extend(gone.map(|name| format!("{name} is gone")));
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
