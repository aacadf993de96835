//! The component and the Pi extension, on this machine's Node.js.

use anyhow::{Error, Result};
use shepherd_testkit::{pi, toolchain};

use super::Bench;
use super::measure::median;
use super::report::{Table, Target};
use crate::cargo::root;

pub(super) fn extension(bench: &Bench) -> Result<Table> {
    crate::dist::npm_packages()?;
    let (sandbox, node) = (bench.sandbox(), toolchain::node().map_err(Error::msg)?);
    sandbox.write(".shepherd/shepherd.toml", "[model_targets.pi]\nstandard = \"inherit\"\n");
    let modules = pi::unpack(&sandbox).with_file_name("");
    let script = root().join("xtask/js/bench.mjs");
    let run = |args: &[&str]| sandbox.command(&node).args([&script, &modules]).args(args).json();

    let loads = (0..bench.scale(30)).map(|_| serde_json::from_value(run(&["load"])));
    let loads: Vec<[f64; 2]> = loads.collect::<Result<_, _>>()?;
    let [load, first] = [0, 1].map(|part| median(loads.iter().map(|it| it[part]).collect()));
    let samples: [Vec<f64>; 2] =
        serde_json::from_value(run(&["write", &bench.scale(1000).to_string()]))?;
    let [write, bare] = samples.map(median);

    let mut table = Table::new("Pi (medians)");
    table.figure("Loading the component", load, "ms", Target::AtMost(30.0));
    table.figure("Its first answer, once loaded", first, "ms", Target::None);
    let name = "Coder's write through the extension, against `shepherd --version` from Node";
    table.compare(name, write, bare, Target::Added(2.0));
    Ok(table)
}
