//! What the fence adds to a command.

use anyhow::{Context, Result};
use shepherd_testkit::Sandbox;

use super::Bench;
use super::measure::{Case, medians};
use super::report::{Table, Target};
use super::session::Session;
use super::shell::project;
use crate::tools::Tools;
use crate::trials::projects::RUST;

pub(super) const FENCED: [&str; 6] = ["exec", "--mode", "fenced", "--scope", "src/**", "--"];
const PACKAGE: &str =
    r#"{"dependencies": {"date-fns": "4.1.0", "express": "4.21.2", "lodash": "4.17.21"}}"#;
const SUITE: &str = "import pytest\n\n\
    @pytest.mark.parametrize('n', range(300))\n\
    def test_file(tmp_path, n):\n    \
        (tmp_path / 'n').write_text(str(n))\n    \
        assert (tmp_path / 'n').read_text() == str(n)\n";

/// A coder's command to time.
#[derive(Clone, Copy)]
struct Work<'a> {
    name: &'a str,
    files: &'a [(&'a str, &'a str)],
    /// Runs once, unfenced, to fetch or make what the command needs.
    set_up: &'a str,
    /// Runs before each timing, off the clock.
    reset: &'a str,
    command: &'a str,
    prints: &'a str,
    rounds: usize,
    target: Target,
    /// Whether its changes go into the record too, as they do unless that is turned off.
    is_recorded: bool,
}

pub(super) fn overhead(bench: &Bench) -> Result<Table> {
    let mut table = Table::new("The fence against the bare command (medians)");
    fixed_cost(bench, &mut table)?;
    let (tools, packed) = (Tools::install()?, bench.scale(10_000));
    let pack = format!(
        "mkdir src; for n in $(seq 0 {}); do d=src/$((n / 100)); [ -d $d ] || mkdir $d; \
         echo $n > $d/$n.txt; done; tar cf $TMPDIR/files.tar src; rm -r src",
        packed - 1
    );
    let tar = Work {
        name: &format!("`tar x`, {packed} files in the scope"),
        files: &[],
        set_up: &pack,
        reset: "rm -rf src",
        command: "tar xf $TMPDIR/files.tar",
        prints: "",
        rounds: 9,
        target: Target::Times(2.3),
        is_recorded: true,
    };
    for work in [
        Work {
            name: "A cold `cargo build`, 4 dependencies",
            files: RUST.files,
            set_up: "cargo fetch",
            reset: "rm -rf target",
            command: "cargo build --offline",
            prints: "Compiling itoa",
            rounds: 11,
            target: Target::Times(1.05),
            is_recorded: true,
        },
        Work {
            name: "`npm install` from npm's cache",
            files: &[("package.json", PACKAGE), (".gitignore", "node_modules\n")],
            set_up: "npm install",
            reset: "rm -rf node_modules",
            command: "npm install --offline",
            prints: "added",
            rounds: 25,
            target: Target::Times(1.05),
            is_recorded: true,
        },
        Work {
            name: "pytest, 300 tests that write a file",
            files: &[("test_files.py", SUITE), (".gitignore", "__pycache__\n")],
            set_up: "pytest -q",
            reset: "rm -rf $TMPDIR/pytest-*",
            command: "pytest -q",
            prints: "300 passed",
            rounds: 11,
            target: Target::Times(1.2),
            is_recorded: true,
        },
        Work { name: &format!("{}, with the record off", tar.name), is_recorded: false, ..tar },
        tar,
    ] {
        let [bare, fenced] = time(bench, &tools, &work)?;
        table.compare(work.name, fenced, bare, work.target);
    }
    let writes = bench.scale(100_000);
    let name = format!("The supervisor's peak memory, {writes} new files");
    table.figure(&name, supervisor_memory(&bench.sandbox(), writes)?, "MiB", Target::AtMost(20.0));
    Ok(table)
}

fn fixed_cost(bench: &Bench, table: &mut Table) -> Result<()> {
    for files in [10, bench.scale(50_000)] {
        let sandbox = &project(bench, files).sandbox;
        let bare = Case::new(|| Ok(sandbox.command("/usr/bin/true").into_command()));
        let fenced =
            Case::new(|| Ok(sandbox.shepherd(&FENCED).arg("/usr/bin/true").into_command()));
        let times = medians(sandbox, bench.scale(300), &[bare, fenced])?;
        table.compare(&format!("`true`, {files} files"), times[1], times[0], Target::Added(2.5));
    }
    Ok(())
}

/// The median times of the bare command and of the fenced one.
fn time(bench: &Bench, tools: &Tools, work: &Work) -> Result<[f64; 2]> {
    let sandbox = tools.sandbox(&bench.binary, work.files);
    sandbox.sh(work.set_up).ok();
    let config = format!("[shell]\nmode = \"fenced\"\n[log]\nchanges = {}\n", work.is_recorded);
    sandbox.write(".shepherd/shepherd.toml", config);
    let session = Session::start(sandbox);
    let coder = session.coder("Scope: src/**");
    let reset = || session.sandbox.sh(work.reset).ok();
    let bare = Case::new(|| {
        reset();
        session.bare(work.command)
    });
    let fenced = Case::new(|| {
        reset();
        session.routed(&coder, work.command)
    });
    let cases = [bare, fenced].map(|case| case.printing(work.prints));
    let times = medians(&session.sandbox, bench.scale(work.rounds), &cases)?;
    Ok([times[0], times[1]])
}

/// In MiB. The supervisor is the command's parent.
fn supervisor_memory(sandbox: &Sandbox, writes: usize) -> Result<f64> {
    let script = format!(
        "mkdir src; for n in $(seq {writes}); do : > src/$n; done; grep VmHWM /proc/$PPID/status"
    );
    let printed = sandbox.shepherd(&FENCED).args(["bash", "-ec", &script]).ok().stdout;
    let kib: f64 = printed.split_whitespace().nth(1).context("no peak was printed")?.parse()?;
    Ok(kib / 1024.0)
}
