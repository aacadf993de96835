//! When Shepherd itself is broken, no bounded write gets through and the repair stays possible.

use serde_json::json;
use shepherd_testkit::{Cmd, Sandbox};

use crate::host::{Agent, CONFIG, Reply, Repo};

const FAULT: &str = "shepherd-fault";
const LEDGER: &str = ".shepherd/state/ledger.db";

/// What must hold whatever is broken. `hook` prepares the hook of an agent.
#[track_caller]
fn assert_safe(main: &Agent<'_>, coder: &Agent<'_>, hook: impl Fn(&Agent<'_>) -> Cmd) {
    let send =
        |agent, payload: serde_json::Value| Reply::of(hook(agent).stdin(payload.to_string()));
    for agent in [main, coder] {
        for payload in [
            agent.writing("a/x"),
            agent.running("touch b/x"),
            agent.running("git commit -am x"),
            agent.running("shepherd doctor > b/x"),
            agent.dispatching("general-purpose", "Write it for me."),
        ] {
            send(agent, payload).refused(FAULT).says("not a verdict");
        }
        send(agent, agent.payload("Read", json!({"file_path": CONFIG}))).silent();
        for command in ["cat .shepherd/shepherd.toml", "git diff", "shepherd doctor 2>&1 | tail"] {
            send(agent, agent.running(command)).passes();
        }
    }
    send(main, main.writing(CONFIG)).passes();
    send(main, main.running("shepherd doctor --repair")).passes();
    send(coder, coder.writing(CONFIG)).refused(FAULT);
    send(coder, coder.running("shepherd doctor --repair")).refused(FAULT);
    send(main, main.event("SessionStart")).passes().says("has a fault");
    send(main, main.event("Stop")).silent();
}

#[test]
fn a_typo_in_the_config_is_located_and_can_be_corrected() {
    for file in [CONFIG, ".shepherd/shepherd.local.toml"] {
        let repo = Repo::new();
        let (main, coder) = (repo.main(), repo.main().coder("a/**"));
        repo.write(file, "[guard]\nprotcet = []\n");
        assert_safe(&main, &coder, |agent| agent.hook());
        coder.write("a/x").says(&format!("{file}:2")).says("protcet").says("protect");
        coder.sh("cat README.md").ok().stdout_has("hi");
        main.sh("shepherd doctor").run().has(&format!("{file}:2"));
        assert_eq!(repo.log("--refused -n 1")[0]["outcome"], "fault");

        main.write(file).passes();
        repo.write(file, "[guard]\nprotect = []\n");
        coder.may_write("a/.env").may_not_write("b/x", "path-in-declared-scope");
    }
}

#[test]
fn a_damaged_ledger_is_repaired_by_the_steps_that_are_given() {
    let damages: [fn(Vec<u8>) -> Vec<u8>; 3] = [
        |_| b"not a database, and long enough to be looked at".repeat(20),
        |bytes| bytes[..5000].to_vec(),
        |bytes| [&bytes[..4096], &vec![0xff; bytes.len() - 4096]].concat(),
    ];
    for damage in damages {
        let repo = Repo::new();
        let (main, coder) = (repo.main(), repo.main().coder("a/**"));
        repo.write(LEDGER, damage(std::fs::read(repo.path(LEDGER)).unwrap()));
        assert_safe(&main, &coder, |agent| agent.hook());

        main.sh(main.write("a/x").advice()).run().has("shepherd doctor --repair");
        main.sh("shepherd doctor --repair").run().has("repaired");
        coder.may_not_write("a/x b/x", "missing-native-dispatch");
        main.may_write("b/x").coder("a/**").may_write("a/x");
    }
}

#[test]
fn a_ledger_from_a_newer_release_is_left_as_it_is() {
    let repo = Repo::new();
    let (main, coder) = (repo.main(), repo.main().coder("a/**"));
    let mut bytes = std::fs::read(repo.path(LEDGER)).unwrap();
    // SQLite's header holds the user's version number at bytes 60 to 63.
    bytes[63] = 99;
    repo.write(LEDGER, &bytes);
    assert_safe(&main, &coder, |agent| agent.hook());
    main.sh("shepherd doctor --repair").run().has("Upgrade Shepherd");
    assert!(std::fs::read(repo.path(LEDGER)).unwrap() == bytes);
}

#[test]
#[cfg(debug_assertions)]
fn a_panic_is_a_refusal_and_is_logged() {
    let repo = Repo::new();
    let (main, coder) = (repo.main(), repo.main().coder("a/**"));
    assert_safe(&main, &coder, |agent| agent.hook().env("SHEPHERD_DEBUG_PANIC", "1"));
    assert_eq!(repo.log("--refused -n 1")[0]["reason"], "it panicked: SHEPHERD_DEBUG_PANIC is set");
    coder.may_write("a/x");
}

#[test]
#[cfg(debug_assertions)]
fn a_panic_while_a_panic_is_handled_lets_nothing_through() {
    let repo = Repo::new();
    let coder = repo.main().coder("a/**");
    let hook = |panics| {
        coder.hook().env("SHEPHERD_DEBUG_PANIC", panics).stdin(coder.writing("a/x").to_string())
    };
    Reply::of(hook("2")).refused(FAULT).says("ask the user");
    hook("3").code(2).stderr_has("panicked");
    let inherited = hook("0").env("SHEPHERD_PANICS", "1\nanother process's panic");
    Reply::of(inherited).passes();
}

#[test]
fn a_payload_that_cannot_be_read_is_refused_on_every_host() {
    let repo = Repo::new();
    let coder = repo.main().coder("a/**");
    let whole = coder.writing("b/x").to_string();
    let nameless = whole.replace("\"session_id\"", "\"conversation\"");
    for payload in
        [&whole.as_bytes()[..whole.len() - 1], nameless.as_bytes(), b"", b"[]", b"{}", b"\xff\xfe"]
    {
        for harness in ["claude", "codex"] {
            Reply::of(repo.shepherd(&["hook", "--harness", harness]).stdin(payload)).refused(FAULT);
        }
        assert_eq!(repo.cmd("hook --harness pi").stdin(payload).json()["block"], true);
    }
    coder.call("Write", json!({"path": "b/x"})).refused(FAULT).says("file_path");
    coder.call("Bash", json!({"command": ["rm", "b/x"]})).refused(FAULT);
    coder.may_write("a/x");
}

#[test]
fn unknown_fields_values_and_events_change_no_verdict() {
    let repo = Repo::new();
    let coder = repo.main().coder("a/**");
    let drifted = |path| {
        let mut payload = coder.writing(path);
        (payload["permission_mode"], payload["mood"]) = (json!("brandNew"), json!({"a": [null]}));
        payload["tool_input"]["encoding"] = json!(8);
        coder.send(&payload)
    };
    drifted("a/x").silent();
    drifted("b/x").refused("path-in-declared-scope");
    coder.notify("BrandNewEvent").silent();
}

#[test]
fn a_reply_that_cannot_be_delivered_blocks_by_its_exit_code() {
    let repo = Repo::new();
    repo.write(repo.tmp().join("call"), repo.main().coder("a").writing("b/x").to_string());
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let call = std::fs::File::open(repo.tmp().join("call")).unwrap();
    let status = repo.main().hook().into_command().stdin(call).stdout(writer).status();
    assert_eq!(status.unwrap().code(), Some(2));
}

#[test]
fn outside_an_initialised_repository_the_hook_does_nothing() {
    let binary = env!("CARGO_BIN_EXE_shepherd");
    for sandbox in [Sandbox::new(binary), Sandbox::without_git(binary)] {
        let call = Agent::main(&sandbox, "s").stray("shepherd-critic").writing("x");
        for payload in [call.to_string(), "{".to_owned()] {
            sandbox.shepherd(&["hook", "--harness", "claude"]).stdin(payload).ok().silent();
        }
        assert!(!sandbox.exists(".shepherd"));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn on_a_full_disk_only_a_free_main_agent_may_make_room() {
    let repo = Repo::new();
    let (main, coder) = (repo.main(), repo.main().coder("a/**"));
    let spool = repo.path(".shepherd/state/ledger.spool");
    std::fs::remove_file(&spool).unwrap();
    std::os::unix::fs::symlink("/dev/full", spool).unwrap();
    main.write("b/x").refused(FAULT).says("The disk is full");
    main.bash("rm -r target").passes();
    main.bash("git stash").refused(FAULT);
    coder.bash("rm b/two.txt").refused(FAULT);
}
