//! Project automation.

mod bench;
mod browser;
mod cargo;
mod challenge;
mod dist;
mod js;
mod picture;
mod test;
mod tools;
mod trials;

use anyhow::Result;
use cargo::{cargo, run};
use clap::Parser;

/// Shepherd's development tasks.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Run every test, installing what they need under target/
    Test {
        /// Arguments for `cargo test`, such as part of a test's name
        #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
        args: Vec<String>,
    },
    /// Check formatting and lints, with warnings denied
    Lint,
    /// Measure the release binary, and print a table of results and targets
    Bench(bench::Options),
    /// Challenge honest and gamed work with real toolchains, and count the strengths
    Challenge(challenge::Options),
    /// Try the fence and the packages with real tools, which this installs under target/
    Trials(trials::Options),
    /// Pack the npm packages, the wheel and the tarball into target/dist
    Dist(dist::Options),
    /// Draw the README's picture again, from `shepherd demo` in a pseudo-terminal
    Picture(picture::Options),
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Test { args } => test::all(&args),
        Task::Picture(options) => picture::draw(options),
        Task::Lint => lint(),
        Task::Bench(options) => bench::run(options),
        Task::Challenge(options) => challenge::run(&options),
        Task::Trials(options) => trials::run(options),
        Task::Dist(options) => dist::pack(options),
    }
}

fn lint() -> Result<()> {
    run(cargo().args(["fmt", "--all", "--check"]))?;
    js::lint()?;
    run(cargo().args(["clippy", "--workspace", "--all-targets", "--", "--deny", "warnings"]))
}
