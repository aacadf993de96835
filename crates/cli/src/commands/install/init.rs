//! `shepherd init`.

use std::collections::BTreeMap;

use shepherd_hosts::INHERIT;
use shepherd_policy::{Harness, Refusable, Role};

use super::{finish, nearest_project, short};
use crate::commands::input::harness;
use crate::install::Setup;
use crate::output::{Exit, Format, GOOD, STRONG, Text};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A host to wire; repeat it for several [default: those in use]
    #[arg(long, value_parser = harness(), value_delimiter = ',')]
    harness: Vec<Harness>,
    /// Also write wiring with no path of this machine, to commit for every checkout
    #[arg(long)]
    shared: bool,
    #[command(flatten)]
    format: Format,
}

pub(crate) fn run(args: &Args) -> Refusable<Exit> {
    let setup = crate::install::init(nearest_project()?, &args.harness, args.shared)?;
    args.format.print(&setup, |out| write(out, &setup))?;
    Ok(finish(&setup.errors))
}

fn write(out: &mut Text, setup: &Setup) {
    writeln!(out, "Shepherd's settings are in {}.", short(&setup.config));
    if let Some(copy) = &setup.copy {
        writeln!(out, "The hooks run a copy of this program, {}.", copy.display());
    }
    for host in setup.hosts.iter().filter(|host| host.wired) {
        let file = host.settings.as_ref().or(host.shared.as_ref());
        let place = file.map(|path| format!(" in {}", short(path))).unwrap_or_default();
        writeln!(out, "\n{STRONG}{}{STRONG:#}: {GOOD}wired{GOOD:#}{place}", host.title);
        for step in &host.next {
            writeln!(out, "  {STRONG}To do:{STRONG:#} {}", step.replace('\n', "\n    "));
        }
        write_models(out, &host.models);
        if let Some(allow) = &host.reporting_rules {
            let why = "Optional: so that commands that only report need no approval";
            writeln!(out, "  {why}, add to {}:", allow.place);
            let quoted: Vec<_> = allow.rules.iter().map(|rule| format!("{rule:?}")).collect();
            let lines: Vec<_> = quoted.chunks(3).map(|line| line.join(", ")).collect();
            writeln!(out, "    {}", lines.join(",\n    "));
        }
        if let Some(tip) = &host.tip {
            writeln!(out, "  {}", tip.replace('\n', "\n    "));
        }
    }
    writeln!(out);
    crate::commands::runs::lane::write_setup(out, &setup.suggested_setup);
    out.warnings(&setup.warnings);
    if setup.errors.is_empty() {
        writeln!(
            out,
            "Restart any host that is running here. `shepherd doctor` checks the set-up."
        );
    }
}

fn write_models(out: &mut Text, models: &BTreeMap<Role, String>) {
    let mut roles = BTreeMap::<&str, Vec<&str>>::new();
    for (role, model) in models {
        let model = if model == INHERIT { "the dispatcher's model" } else { model };
        roles.entry(model).or_default().push(role.as_str());
    }
    let groups = roles.iter().map(|(model, roles)| format!("{} on {model}", roles.join(", ")));
    let list = groups.collect::<Vec<_>>().join("; ");
    out.each("  Models: ", (!list.is_empty()).then(|| format!("{list}. `[models]` changes that.")));
}
