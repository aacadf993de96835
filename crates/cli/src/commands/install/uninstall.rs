//! `shepherd uninstall`.

use shepherd_policy::{Harness, Refusable};

use super::{finish, nearest_project, short};
use crate::commands::input::harness;
use crate::output::{Exit, Format};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A host to unwire; repeat it for several [default: all]
    #[arg(long, value_parser = harness(), value_delimiter = ',')]
    harness: Vec<Harness>,
    /// Also remove shared wiring that somebody else committed
    #[arg(long)]
    shared: bool,
    #[command(flatten)]
    format: Format,
}

pub(crate) fn run(args: &Args) -> Refusable<Exit> {
    let removal = crate::install::uninstall(nearest_project()?, &args.harness, args.shared)?;
    args.format.print(&removal, |out| {
        let hosts: Vec<_> = removal.hosts.iter().map(|harness| harness.as_str()).collect();
        if !hosts.is_empty() {
            writeln!(out, "Unwired {}. Restart any host that is running here.", hosts.join(", "));
        } else if removal.errors.is_empty() {
            writeln!(out, "There was nothing to unwire.");
        }
        for path in &removal.kept {
            writeln!(
                out,
                "Kept {}, which holds work of yours. Delete it if you no longer need it.",
                short(path)
            );
        }
        out.warnings(&removal.warnings)
    })?;
    Ok(finish(&removal.errors))
}
