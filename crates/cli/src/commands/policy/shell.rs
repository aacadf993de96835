//! `shepherd shell explain`.

use shepherd_policy::Refusable;

use crate::output::{Exit, Format};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Show the commands in a shell text, its git effect, and whether it is provably read-only
    Explain {
        #[command(flatten)]
        format: Format,
        /// The text, after `--`; several words are joined by spaces
        #[arg(required = true, trailing_var_arg = true)]
        text: Vec<String>,
    },
}

pub(crate) fn run(Command::Explain { format, text }: Command) -> Refusable<Exit> {
    let reading = shepherd_shell::read(&text.join(" "));
    let effect = |git| format!("{git:?}").to_lowercase();
    format.print(&reading, |out| {
        let read_only = if reading.read_only { "yes" } else { "not provably" };
        writeln!(out, "git: {}\nread-only: {read_only}", effect(reading.git));
        out.each("not read: ", &reading.problem);
        for command in &reading.commands {
            let words: Vec<_> =
                command.words.iter().map(|word| word.as_deref().unwrap_or("<computed>")).collect();
            let none = "<an assignment or redirection>";
            let words = if words.is_empty() { none.to_owned() } else { words.join(" ") };
            let kind = if command.read_only { "read-only" } else { "may write" };
            out.each(&format!("  {kind:<9}  git {:<9}  ", effect(command.git)), [words]);
        }
    })
}
