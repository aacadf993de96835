//! Benchmarks. Each compares cases that ran interleaved, so a busy machine slows them alike.

mod drive;
mod dups;
mod fence;
mod hook;
mod hosts;
mod measure;
mod order;
mod pi;
mod record;
mod report;
mod serve;
mod session;
mod shell;
mod tasks;

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use shepherd_testkit::Sandbox;

pub(crate) use self::order::release;

#[derive(Args)]
pub(crate) struct Options {
    /// What to measure [default: everything]
    subjects: Vec<Subject>,
    /// Measure this binary instead of building a release
    #[arg(long, value_name = "PATH")]
    binary: Option<PathBuf>,
    /// Use tiny sizes, which only shows that the benchmarks work
    #[arg(long)]
    quick: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Subject {
    /// Each kind of hook call, beside an empty program and cc-safety-net
    Hook,
    /// The same with a million decisions and 64 live agents
    Load,
    /// The hooks round a recorded edit or command, and `diff`, `blame` and `undo`
    Record,
    /// Verdicts a second from `guard serve`
    Serve,
    /// What the fence adds to `true`, a build, an install, a test suite and `tar`
    Fence,
    /// The staged shell's fixed cost, and walks over a large tree
    Shell,
    /// A cold `cargo build` in the staged shell
    Build,
    /// `context` on large plans, and the hook with a task started
    Tasks,
    /// Shepherd's own time in driven runs of 20 and 200 tasks, and its memory with 16 agents
    Drive,
    /// The first symbol index of a large package, and a coder's checked write there
    Dups,
    /// Loading the component, and a write through the Pi extension
    Pi,
    /// Copilot CLI's hook, beside an empty program
    Copilot,
    /// A write through OpenCode's plugin
    Opencode,
}

/// What every benchmark is given.
struct Bench {
    binary: PathBuf,
    quick: bool,
}

impl Bench {
    fn new(binary: Option<PathBuf>, quick: bool) -> Result<Self> {
        let binary = binary.map_or_else(release, Ok)?;
        let binary = binary.canonicalize().with_context(|| binary.display().to_string())?;
        Ok(Self { binary, quick })
    }

    fn sandbox(&self) -> Sandbox {
        Sandbox::new(&self.binary)
    }

    /// A size or a number of runs, which `--quick` cuts to a hundredth.
    fn scale(&self, full: usize) -> usize {
        if self.quick { full.div_ceil(100) } else { full }
    }
}

pub(crate) fn run(Options { subjects, binary, quick }: Options) -> Result<()> {
    let bench = Bench::new(binary, quick)?;
    let subjects = if subjects.is_empty() { Subject::value_variants() } else { &subjects };
    let mut missed = Vec::new();
    for subject in subjects {
        let table = match subject {
            Subject::Hook => hook::calls(&bench),
            Subject::Load => hook::under_load(&bench),
            Subject::Record => record::all(&bench),
            Subject::Serve => serve::throughput(&bench),
            Subject::Fence => fence::overhead(&bench),
            Subject::Shell => shell::overhead(&bench),
            Subject::Build => shell::cold_build(&bench),
            Subject::Tasks => tasks::plans(&bench),
            Subject::Drive => drive::runs(&bench),
            Subject::Dups => dups::index_and_gate(&bench),
            Subject::Pi => pi::extension(&bench),
            Subject::Copilot => hosts::copilot(&bench),
            Subject::Opencode => hosts::opencode(&bench),
        }?;
        println!("{table}");
        missed.extend(table.missed());
    }
    if missed.is_empty() {
        println!("Every target is met.");
    } else {
        println!("Targets not met:\n\n- {}", missed.join("\n- "));
    }
    Ok(())
}
