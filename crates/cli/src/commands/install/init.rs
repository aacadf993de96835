//! `shepherd init`.

use shepherd_policy::{Harness, Refusable};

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
    for host in setup.hosts.iter().filter(|host| host.wired) {
        let file = host.settings.as_ref().or(host.shared.as_ref());
        let place = file.map(|path| format!(" in {}", short(path))).unwrap_or_default();
        writeln!(out, "\n{STRONG}{}{STRONG:#}: {GOOD}wired{GOOD:#}{place}", host.title);
        for step in &host.next {
            writeln!(out, "  {STRONG}To do:{STRONG:#} {}", step.replace('\n', "\n    "));
        }
        if let Some(tip) = &host.tip {
            writeln!(out, "  {}", tip.replace('\n', "\n    "));
        }
    }
    writeln!(out);
    out.warnings(&setup.warnings);
    if setup.errors.is_empty() {
        writeln!(
            out,
            "Restart any host that is running here. `shepherd doctor` checks the set-up."
        );
    }
}
