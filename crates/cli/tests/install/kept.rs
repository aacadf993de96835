//! The hooks outlast the package manager's copy of the binary. `cargo xtask trials install` tries
//! the real managers.

use std::path::{Path, PathBuf};

use shepherd_testkit::Sandbox;
use shepherd_testkit::stand_in::{Agent, Reply};

use crate::{CLAUDE, sandbox, second_binary};

const NPX: &str = "cache/_npx/node_modules/shepherd-guard-linux-x64/bin";
const COPY: &str = ".local/share/shepherd/bin/shepherd";
const VERSION_FILE: &str = ".local/share/shepherd/version";

/// A machine with no `shepherd` on `PATH` but one in `folder`, which is put first as `npx` would.
fn machine(folder: &str) -> (Sandbox, PathBuf) {
    let mut sandbox = sandbox();
    let binary = second_binary(&sandbox, folder);
    let (cached, own) = (sandbox.root().join(folder), sandbox.home().join(".local/bin"));
    sandbox.set_env("PATH", format!("{}:{}:/usr/bin:/bin", cached.display(), own.display()));
    (sandbox, binary)
}

fn hooks_program(sandbox: &Sandbox) -> PathBuf {
    let settings = sandbox.read_json(CLAUDE);
    settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"].as_str().unwrap().into()
}

fn init(sandbox: &Sandbox, binary: &Path) -> shepherd_testkit::Outcome {
    sandbox.command(binary).args(["init", "--harness", "claude"]).ok()
}

#[track_caller]
fn the_hook_refuses(sandbox: &Sandbox) {
    let write = Agent::main(sandbox, "one").stray("shepherd-critic").writing("x");
    let hook = sandbox.command(hooks_program(sandbox)).args(["hook", "--harness", "claude"]);
    Reply::of(hook.stdin(write.to_string())).says("deny");
}

#[test]
fn the_hooks_and_the_command_survive_a_cleared_cache() {
    for (folder, marker) in [(NPX, "cache/other"), ("cache/env/bin", "cache/env/pyvenv.cfg")] {
        let (sandbox, binary) = machine(folder);
        sandbox.write(sandbox.root().join(marker), "");
        init(&sandbox, &binary).stdout_has("a copy of this program").lacks("warning");
        assert_eq!(hooks_program(&sandbox), sandbox.home().join(COPY));
        sandbox.command(&binary).arg("doctor").ok().lacks("not this binary");

        sandbox.sh("rm -r ../cache").ok();
        the_hook_refuses(&sandbox);
        sandbox.sh("shepherd doctor").ok().lacks("not this binary").lacks("on PATH");
    }
}

#[test]
fn only_a_binary_that_may_vanish_is_copied() {
    let versioned = format!("tools/shepherd/{}/bin", env!("CARGO_PKG_VERSION"));
    for (folder, tag, is_copied) in [
        ("tools/bin", None, false),
        ("tools/debug", Some("created by cargo"), false),
        ("tools/archive", Some("any other cache"), true),
        (&versioned, None, true),
    ] {
        let (sandbox, binary) = machine(folder);
        if let Some(tag) = tag {
            sandbox.write("../tools/CACHEDIR.TAG", tag);
        }
        init(&sandbox, &binary);
        let expected = if is_copied { sandbox.home().join(COPY) } else { binary };
        assert_eq!(hooks_program(&sandbox), expected);
        // The one on PATH is the user's, so nothing is linked beside it.
        assert!(!sandbox.exists(sandbox.home().join(".local/bin")), "{folder}");
    }
}

#[test]
fn any_command_of_a_later_version_upgrades_the_copy_and_none_downgrades_it() {
    let (sandbox, binary) = machine(NPX);
    init(&sandbox, &binary);
    let (copy, other) = (sandbox.home().join(COPY), "#!/bin/sh\necho another version\n");

    sandbox.script(&copy, other).write(sandbox.home().join(VERSION_FILE), "0.0.9\n");
    sandbox.command(&binary).arg("status").ok();
    the_hook_refuses(&sandbox);

    sandbox.script(&copy, other).write(sandbox.home().join(VERSION_FILE), "99.0.0\n");
    init(&sandbox, &binary);
    assert_eq!(sandbox.read(&copy), other);
}

#[test]
fn where_no_copy_can_be_made_the_hooks_run_the_original_and_init_says_so() {
    let (sandbox, binary) = machine(NPX);
    sandbox.write(sandbox.home().join(".local"), "a file in the way");
    init(&sandbox, &binary).has("fail if that is removed").lacks("a copy of this program");
    assert_eq!(hooks_program(&sandbox), binary);
}

#[test]
fn the_extension_that_came_with_the_binary_is_kept_and_upgraded() {
    let (sandbox, binary) = machine(NPX);
    let shipped = sandbox.root().join(NPX).join("../share/shepherd/packages/shepherd-guard-pi");
    let kept = sandbox.home().join(".local/share/shepherd/node_modules/shepherd-guard-pi");
    sandbox.write(shipped.join("old.mjs"), "old");
    init(&sandbox, &binary);
    let later = sandbox.command(sandbox.home().join(COPY)).args(["init", "--harness", "pi"]).ok();
    later.has(&format!("pi install {}`", kept.display())).lacks("clone");

    sandbox.remove(shipped.join("old.mjs")).write(shipped.join("src/new.mjs"), "new");
    init(&sandbox, &binary);
    assert_eq!(sandbox.read(kept.join("src/new.mjs")), "new");
    assert!(!sandbox.exists(kept.join("old.mjs")));
}
