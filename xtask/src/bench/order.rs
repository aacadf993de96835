//! Builds the release binary, and links it again: stripped, and with the hook's functions side by
//! side.
//!
//! Most of a hook call's time goes on page faults, one for each 64 KiB of code that it touches. The
//! order is found afresh for each build, so no list can go stale.

use std::cell::Cell;
use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use shepherd_testkit::{Sandbox, which};

use super::fence::FENCED;
use super::hook::kinds;
use super::hosts::copilot_calls;
use super::measure::Case;
use super::record::{edit_cases, with_file};
use super::session::Session;
use crate::cargo::{LISTING, build, cargo, root, run};

/// The path of the release binary. Only lld takes an order, and only valgrind can tell it.
pub(crate) fn release() -> Result<PathBuf> {
    let folder = root().join("target/ordered");
    fs::create_dir_all(&folder)?;
    let link_file = folder.join("link-command");
    let mut command = cargo();
    command.args([
        "rustc",
        LISTING,
        "--release",
        "--package",
        "shepherd-guard",
        "--bin",
        "shepherd",
    ]);
    command.args(["--config", ".cargo/fast.toml", "--", "-C", "save-temps", "--print"]);
    let mut built = build(command.arg(format!("link-args={}", link_file.display())))?;
    let plain = built.pop().context("Cargo named no executable")?.program;

    let (link, linked) = (fs::read_to_string(link_file)?, folder.join("shepherd"));
    let mut relink = Command::new("sh");
    relink.current_dir(root()).args(["-c", &format!("{} \"$@\"", link.trim()), "sh", "-o"]);
    relink.arg(&linked);
    if link.contains("-fuse-ld=lld") && which("valgrind").is_some() {
        let order = folder.join("order");
        fs::write(&order, hot_functions(&plain)?.join("\n"))?;
        relink.arg(format!("-Wl,--symbol-ordering-file={}", order.display()));
        relink.args(["-Wl,--no-warn-symbol-ordering", "-Wl,--icf=all"]);
    } else {
        eprintln!("Without both lld and valgrind, the hook's code is left in its usual order.");
    }
    if cfg!(target_os = "linux") {
        drop_unwind_tables(&link)?;
        relink.arg("-Wl,--strip-all");
    } else {
        relink.arg("-Wl,-x");
    }
    ensure!(relink.status()?.success(), "linking failed");
    Ok(linked)
}

/// The release binary never unwinds, but the compiler still gives its Rust code a megabyte of tables
/// for that. The C libraries keep theirs, without which taking a backtrace would abort.
fn drop_unwind_tables(link: &str) -> Result<()> {
    let words = shlex::split(link).context("the linker's command cannot be read")?;
    let mut objects = words.iter().filter(|word| word.ends_with(".rcgu.o"));
    objects.try_for_each(|object| {
        run(Command::new("objcopy").args(["--remove-section=.eh_frame", object]))
    })
}

/// The functions that hook calls run, the commonest calls' first, and those of a routed command.
fn hot_functions(binary: &Path) -> Result<Vec<String>> {
    let (session, version) = (with_file(Sandbox::new(binary)), Cell::new(0));
    let other_host = Session { sandbox: Sandbox::new(binary) };
    let profile = session.sandbox.root().join("profile");
    let output = format!("--callgrind-out-file={}", profile.display());
    let tool = ["valgrind", "--tool=callgrind", "--demangle=no", "--compress-strings=no", &output];
    let coder = session.coder("Scope: routed/**");
    let routed = Case::new(|| session.routed(&coder, "sed -i s/a/b/ /dev/null"));
    let fenced = Case::new(|| Ok(session.sandbox.shepherd(&FENCED).arg("true").into_command()));
    let [(_, tool_calls), (_, events)] = kinds(&session);
    let before_tools = (tool_calls.into_iter())
        .chain(edit_cases(&session, &session.main(), &version))
        .chain(copilot_calls(&other_host).1);
    let functions_of = |case: Case| -> Result<BTreeSet<String>> {
        // The first call may fill a cache, with code that later ones do not run.
        case.run_under(&["env"])?;
        case.run_under(&tool)?;
        let text = fs::read_to_string(&profile).context("valgrind wrote no profile")?;
        // Valgrind adds a quote and a depth to a function that calls itself.
        let names = text.lines().filter_map(|line| line.strip_prefix("fn=")?.split('\'').next());
        Ok(names.map(str::to_owned).collect())
    };
    let common = before_tools.map(functions_of).collect::<Result<Vec<_>>>()?;
    let rare = [fenced, routed].into_iter().chain(events).map(functions_of);

    // Functions that the same calls run end up side by side.
    let users = |name: &String| common.iter().map(|call| call.contains(name)).collect_vec();
    let mut order = common.iter().flatten().unique().cloned().collect_vec();
    order.sort_by_cached_key(|name| {
        Reverse((users(name).into_iter().filter(|it| *it).count(), users(name)))
    });
    let unseen = unseen_by_valgrind(binary, &order)?;
    let rare: Vec<_> = rare.flatten_ok().try_collect()?;
    Ok(unseen.into_iter().chain(order).chain(rare).unique().collect())
}

/// What runs on a real processor beside the `seen` functions. Valgrind's has no AVX-512 and no SHA
/// instructions, and its programs have no vDSO to look into.
fn unseen_by_valgrind(binary: &Path, seen: &[String]) -> Result<Vec<String>> {
    let symbols =
        Command::new("nm").arg("--just-symbols").arg(binary).output().context("nm is missing")?;
    let stem = |name: &str, kind: &str| name.split_once(kind).map(|(stem, _)| stem.to_owned());
    let vectorised: BTreeSet<_> = seen.iter().filter_map(|name| stem(name, "_avx")).collect();
    let is_run = |name: &&str| {
        stem(name, "_evex").is_some_and(|stem| vectorised.contains(&stem))
            || ["sha2563x86", "dl_lookup", "do_lookup_x", "check_match", "frame_dummy"]
                .iter()
                .any(|part| name.contains(part))
    };
    Ok(String::from_utf8_lossy(&symbols.stdout).lines().filter(is_run).map(str::to_owned).collect())
}
