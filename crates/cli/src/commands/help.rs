//! The layout of `shepherd --help`: commands in groups, the everyday ones first.

use clap::Command;

/// Each heading with its commands, in the order in which they are shown.
const GROUPS: [(&str, &str); 4] = [
    ("Everyday commands", "init status diff blame undo commit log report doctor demo uninstall"),
    ("Commands for scopes", "scope held release exec dups"),
    ("Commands for tasks and checks", "task gate verify accept check context"),
    ("Commands for runs", "run lane review"),
];

/// The heading of every command that `GROUPS` does not name.
const REST: &str = "Commands for hosts and scripts";

/// The commands that `root` shows, under their headings.
pub(super) fn groups(root: &Command) -> Vec<(&'static str, Vec<&Command>)> {
    let mut rest: Vec<_> = root.get_subcommands().filter(|it| !it.is_hide_set()).collect();
    let mut take = |name| Some(rest.remove(rest.iter().position(|it| it.get_name() == name)?));
    let named =
        GROUPS.map(|(heading, names)| (heading, names.split(' ').filter_map(&mut take).collect()));
    named.into_iter().chain([(REST, rest)]).collect()
}

/// `root`, with its help laid out in groups. The parser can only list commands under one heading.
pub(super) fn grouped(root: Command) -> Command {
    let (header, literal) = (root.get_styles().get_header(), root.get_styles().get_literal());
    let width = root.get_subcommands().map(|it| it.get_name().len()).max().unwrap_or_default();
    let row = |name: &str, about: &str| format!("  {literal}{name:width$}{literal:#}  {about}\n");
    let mut text = String::from("{about}\n\n{usage-heading} {usage}\n");
    for (heading, commands) in groups(&root) {
        text += &format!("\n{header}{heading}:{header:#}\n");
        for command in commands {
            text += &row(command.get_name(), &command.get_about().unwrap_or_default().to_string());
        }
    }
    // The parser adds this command itself, after this function has run.
    text += &row("help", "Print this message or the help of the given subcommand(s)");
    text += &format!("\n{header}Options:{header:#}\n{{options}}\n\n");
    text += "New here? `shepherd demo` shows it at work, and `shepherd init` sets up a repository.";
    root.help_template(text)
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn every_name_in_a_group_is_a_command() {
        let root = crate::commands::Cli::command();
        for ((_, names), (_, found)) in GROUPS.iter().zip(groups(&root)) {
            assert_eq!(found.iter().map(|it| it.get_name()).collect::<Vec<_>>().join(" "), *names);
        }
    }
}
