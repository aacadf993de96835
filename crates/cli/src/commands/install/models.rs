//! `shepherd models`.

use anyhow::Context;
use shepherd_policy::{Harness, Refusable, Role};
use shepherd_project::{Config, Project};

use crate::commands::input::{harness, role};
use crate::output::{Exit, Format};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Print the model that a dispatch of this role would ask for
    Resolve {
        /// The role, such as coder
        #[arg(value_parser = role)]
        role: Role,
        /// The host
        #[arg(long, value_parser = harness())]
        harness: Harness,
        /// A task's tier, which replaces the role's own hint: routine, standard or deep
        #[arg(long)]
        tier: Option<String>,
        #[command(flatten)]
        format: Format,
    },
}

pub(crate) fn run(Command::Resolve { role, harness, tier, format }: Command) -> Refusable<Exit> {
    let (project, defaults) = (Project::current().ok(), Config::default());
    let config = project.as_ref().map_or(Ok(&defaults), Project::config)?;
    let tier = tier.map(|name| {
        name.parse()
            .ok()
            .with_context(|| format!("`{name}` is not a tier; use routine, standard or deep"))
    });
    let resolution = config.model(role, harness, tier.transpose()?)?;
    format.print(&resolution, |out| writeln!(out, "{}", resolution.model))
}
