//! Runs in repositories that are not laid out in the usual way, or that have submodules.

use shepherd_testkit::{Sandbox, cannot_run, toolchain};

use crate::prepared::{finish_a_file, project, project_in, root};
use crate::words::{LEFT, ONE_TASK, TWO_LANES};

/// Shell text that makes the repository `../NAME`, with one file.
fn library(name: &str) -> String {
    format!(
        "git config --global protocol.file.allow always; git init -q ../{name}
         echo {name} > ../{name}/file; git -C ../{name} add .; git -C ../{name} commit -qm One\n"
    )
}

fn ledgers(sandbox: &Sandbox) -> String {
    sandbox.sh("cd ..; find . -path '*/.shepherd/state' -prune").ok().stdout
}

#[test]
fn a_lane_has_nested_submodules_with_no_network_and_goes_when_it_lands() {
    let set_up = format!(
        "{}{}git -C ../outer submodule -q add ../inner; git -C ../outer commit -qm Two
         git submodule -q add ../outer 'lib s'; git submodule -q update --init --recursive
         rm -rf ../outer ../inner; git config --global --unset protocol.file.allow",
        library("outer"),
        library("inner")
    );
    let run = "Run: git submodule update --init && grep inner 'lib s/inner/file' &&";
    let sandbox = project(&TWO_LANES.replace("Run:", run), &set_up);
    root(&sandbox).lead(&finish_a_file).closed();
    assert!(!sandbox.exists(LEFT));
    assert_eq!(sandbox.git(&["branch", "--format=%(refname:short)"]), "main");
    assert_eq!(sandbox.git(&["status", "--short"]), "");
}

#[test]
fn a_commit_in_a_lanes_submodule_outlives_the_lane() {
    let sandbox = project(ONE_TASK, &(library("lib") + "git submodule -q add ../lib"));
    let aside = format!(
        "cd {LEFT}/lib; git switch -qc side; git commit -q --allow-empty -m Aside; git switch -qd @~"
    );
    let work = |brief: &str| {
        sandbox.sh(&aside).ok();
        finish_a_file(brief)
    };
    root(&sandbox).lead(&work).closed();
    assert!(!sandbox.exists(LEFT));
    sandbox.sh("git -C lib log --all").ok().has("Aside");
}

#[test]
fn a_run_closes_in_a_reftable_repository() {
    let sandbox = Sandbox::without_git(crate::BINARY);
    match toolchain::git_with_reftable() {
        Ok(git) => sandbox.symlink(git, sandbox.bin().join("git")),
        Err(problem) => return cannot_run(&problem),
    };
    let sandbox = project_in(sandbox, ONE_TASK, "git init -q --ref-format=reftable");
    sandbox.script(".git/hooks/pre-commit", "#!/bin/sh\ngit branch --show-current > ~/branch\n");
    root(&sandbox).lead(&finish_a_file).closed();
    assert_eq!(sandbox.git(&["show", "main:a.txt"]), "done");
    assert_eq!(sandbox.read(sandbox.home().join("branch")), "shepherd/csv-export/left\n");
}

#[test]
fn a_git_folder_that_lies_apart_means_no_second_ledger() {
    let as_a_submodule =
        "cd ..; git init -q; git submodule -q add ./repo; git submodule -q absorbgitdirs";
    for set_up in ["git init -q --separate-git-dir ../apart", as_a_submodule] {
        let sandbox = project(ONE_TASK, set_up);
        assert!(sandbox.path(".git").is_file());
        sandbox.git(&["worktree", "add", "-q", "../side"]);
        let root = root(&sandbox);
        sandbox.sh("cd ../side && shepherd run show csv-export").ok();
        root.lead(&finish_a_file).closed();
        assert_eq!(ledgers(&sandbox), "./repo/.shepherd/state\n");
    }
}
