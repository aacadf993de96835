//! Timing whole processes.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use shepherd_testkit::{Sandbox, which};

/// One command to time, and how to tell that it did its work.
pub(super) struct Case<'a> {
    prepare: Box<dyn Fn() -> Result<Command> + 'a>,
    stdin: PathBuf,
    expect: Option<&'a str>,
}

impl<'a> Case<'a> {
    /// `prepare` is called before each run, off the clock. The command must succeed.
    pub(super) fn new(prepare: impl Fn() -> Result<Command> + 'a) -> Self {
        Self { prepare: Box::new(prepare), stdin: "/dev/null".into(), expect: None }
    }

    /// Reads standard input from this file.
    pub(super) fn reading(self, stdin: PathBuf) -> Self {
        Self { stdin, ..self }
    }

    /// Requires `text` in the output, or no output if `text` is empty.
    pub(super) fn printing(self, text: &'a str) -> Self {
        Self { expect: Some(text), ..self }
    }

    /// Milliseconds from start to exit. Output goes to a file, so that no reader takes part.
    fn time(&self, output: &Path) -> Result<f64> {
        let mut command = (self.prepare)()?;
        let file = File::create(output)?;
        command.stdin(File::open(&self.stdin)?).stdout(file.try_clone()?).stderr(file);
        let start = Instant::now();
        let status = command.status()?;
        let elapsed = start.elapsed();

        let printed = fs::read_to_string(output)?;
        let as_expected = match self.expect {
            None => true,
            Some("") => printed.is_empty(),
            Some(text) => printed.contains(text),
        };
        ensure!(status.success() && as_expected, "{command:?} gave {status} and:\n{printed:.2000}");
        Ok(elapsed.as_secs_f64() * 1000.0)
    }

    /// Runs the command once, through a program that watches it.
    pub(super) fn run_under(&self, tool: &[&str]) -> Result<Output> {
        let command = (self.prepare)()?;
        let program = which(tool[0]).with_context(|| format!("{} is not installed", tool[0]))?;
        let mut tool_command = Command::new(program);
        tool_command.args(&tool[1..]).arg(command.get_program()).args(command.get_args());
        let env = command.get_envs().filter_map(|(name, value)| Some((name, value?)));
        tool_command.env_clear().envs(env);
        tool_command.current_dir(command.get_current_dir().unwrap_or(Path::new(".")));
        Ok(tool_command.stdin(File::open(&self.stdin)?).output()?)
    }

    /// Peak resident memory in MiB. A child of this process would be charged for this process's
    /// own memory, so GNU time starts it.
    pub(super) fn peak_memory(&self) -> Result<f64> {
        let needed = "peak memory needs GNU time as /usr/bin/time";
        let output = self.run_under(&["/usr/bin/time", "-f", "%M"]).context(needed)?;
        let report = String::from_utf8_lossy(&output.stderr);
        let kib: f64 = report.lines().last().unwrap_or_default().parse().context(needed)?;
        Ok(kib / 1024.0)
    }
}

/// Each case's median time in milliseconds, over `rounds` rounds in which every case runs once.
pub(super) fn medians(scratch: &Sandbox, rounds: usize, cases: &[Case]) -> Result<Vec<f64>> {
    let output = scratch.root().join("output");
    let mut samples = vec![Vec::new(); cases.len()];
    for round in 0..rounds {
        // Each round starts one case later and turns the other way, so none always follows another.
        let mut order: Vec<_> =
            (0..cases.len()).map(|index| (index + round) % cases.len()).collect();
        if round % 2 == 1 {
            order[1..].reverse();
        }
        for index in order {
            samples[index].push(cases[index].time(&output)?);
        }
    }
    Ok(samples.into_iter().map(median).collect())
}

pub(super) fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    (samples[(samples.len() - 1) / 2] + samples[samples.len() / 2]) / 2.0
}
