//! `shepherd shell explain`.

use anyhow::Result;

use crate::output::{Exit, Format, one_line};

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

pub(crate) fn run(Command::Explain { format, text }: Command) -> Result<Exit> {
    let reading = shepherd_shell::read(&text.join(" "));
    let effect = |git| format!("{git:?}").to_lowercase();
    format.print(&reading, |out| {
        writeln!(
            out,
            "git: {}\nread-only: {}",
            effect(reading.git),
            if reading.read_only { "yes" } else { "not provably" }
        )?;
        if let Some(problem) = &reading.problem {
            writeln!(out, "not read: {}", one_line(problem))?;
        }
        reading.commands.iter().try_for_each(|command| {
            let words: Vec<_> =
                command.words.iter().map(|word| word.as_deref().unwrap_or("<computed>")).collect();
            let words = if words.is_empty() {
                "<an assignment or redirection>".to_owned()
            } else {
                one_line(&words.join(" "))
            };
            writeln!(
                out,
                "  {:<9}  git {:<9}  {words}",
                if command.read_only { "read-only" } else { "may write" },
                effect(command.git)
            )
        })
    })?;
    Ok(Exit::FINE)
}
