//! Input past each stated limit is refused, within 256 MiB of allocated memory.
#![cfg(target_os = "linux")]

use serde_json::{Value, json};
use shepherd_testkit::Cmd;

use crate::host::{CONFIG, Reply, Repo, TASKS};

const FAULT: &str = "shepherd-fault";
const MIB: usize = 1 << 20;

fn capped(repo: &Repo, line: &str) -> Cmd {
    repo.sh(&format!("ulimit -d {} && exec shepherd {line}", 256 << 10))
}

/// Sends `payload` with `text`, which must need no escaping, in place of `BULK`.
#[track_caller]
fn send(repo: &Repo, harness: &str, payload: &Value, text: &str) -> Reply {
    let payload = payload.to_string().replace("BULK", text);
    Reply::of(capped(repo, &format!("hook --harness {harness}")).stdin(payload))
}

#[test]
fn a_write_of_fifty_megabytes_is_ordinary_and_a_payload_past_the_limit_is_refused() {
    let repo = Repo::new();
    let coder = repo.main().coder("a/**");
    let write = |path, text: &str| {
        send(
            &repo,
            "claude",
            &coder.payload("Write", json!({"file_path": path, "content": "BULK"})),
            text,
        )
    };
    let lines = format!("{}\\n", "x".repeat(98)).repeat(500_000);
    write("a/big.rs", &lines).silent();
    write("b/big.rs", &lines).refused("path-in-declared-scope");
    write("a/big.rs", &"x".repeat(100 * MIB)).refused(FAULT).says("100 MiB");

    let patch = json!({"command": "*** Begin Patch\n*** Add File: c/big\n+BULK\n*** End Patch"});
    send(&repo, "codex", &repo.main().payload("apply_patch", patch), &"x".repeat(50_000_000))
        .silent();
}

#[test]
fn text_paths_and_nesting_in_a_payload() {
    let repo = Repo::new();
    let (main, coder) = (repo.main(), repo.main().coder("a/**"));
    let long = "x".repeat(4 * MIB + 1);
    for payload in [coder.running("BULK"), main.dispatching("shepherd-coder", "BULK")] {
        send(&repo, "claude", &payload, &long).refused(FAULT).says("4 MiB");
    }
    send(&repo, "claude", &coder.writing("BULK"), &"a/".repeat(MIB))
        .refused(FAULT)
        .says("4096 bytes");

    let nest = format!(r#"","nest":{}{},"more":""#, "[".repeat(MIB), "]".repeat(MIB));
    send(&repo, "claude", &coder.payload("Bash", json!({"command": "makeBULK"})), &nest)
        .refused(FAULT);
    let write = coder.payload("Write", json!({"file_path": "b/x", "content": "BULK"}));
    send(&repo, "claude", &write, &nest).refused("path-in-declared-scope");
    // Few bytes, but many values.
    let crowd = format!(r#"","crowd":[{}0],"more":""#, "0,".repeat(2 * MIB - 100));
    send(&repo, "claude", &coder.payload("Bash", json!({"command": "makeBULK"})), &crowd)
        .refused(FAULT);
}

#[test]
fn shell_text() {
    let repo = Repo::new();
    let coder = repo.main().coder("a/**");
    for (text, problem) in [
        (format!("echo {}", "x".repeat(MIB)), "longer than"),
        (format!("{}ls{}", "( ".repeat(65), " )".repeat(65)), "64 levels"),
        ("$(".repeat(400_000), "64 levels"),
        ("env ".repeat(100), "64 levels"),
        ("env ".repeat(90_000), "too many words"),
        ("a ".repeat(500_000), "too many words"),
        ("ls;".repeat(10_001), "10000 commands"),
        ("a|".repeat(500_000), "10000 commands"),
    ] {
        send(&repo, "claude", &coder.running("BULK"), &text)
            .refused("command-too-large")
            .says(problem);
        send(&repo, "claude", &repo.main().running("BULK"), &text).passes();
    }
    for text in ["ls;".repeat(10_000), format!("echo {}", "a ".repeat(90_000))] {
        send(&repo, "claude", &coder.running("BULK"), &text).passes();
    }
}

#[test]
fn scopes() {
    let repo = Repo::new();
    let dispatch = repo.main().dispatching("shepherd-coder", "Scope: BULK");
    let wide = format!("{}{},", "{a,b}".repeat(6), "*/".repeat(490));
    for (entries, problem) in [
        ("a/b,".repeat(1001), "1000 entries"),
        ("a,".repeat(2 * MIB - 1000), "1000 entries"),
        ("a".repeat(1025), "1024 bytes"),
        ("{".repeat(MIB), "1024 bytes"),
        ("{a,b}".repeat(7), "64 alternatives"),
        ("{a,b}".repeat(200), "64 alternatives"),
        (wide.repeat(1001), "256 KiB"),
    ] {
        send(&repo, "claude", &dispatch, &entries).refused("unclear-job").says(problem);
    }
    let files: Vec<_> = (0..1000).map(|number| format!("a/{number}.txt")).collect();
    repo.main().coder(&files.join(", ")).may_write("a/999.txt");
}

#[test]
fn patches() {
    let repo = Repo::new();
    let patch = repo.main().payload("apply_patch", json!({"command": "BULK"}));
    for files in [10_001, 1_000_000] {
        send(&repo, "codex", &patch, &"*** Delete File: a\\n".repeat(files))
            .refused(FAULT)
            .says("10,000 files");
    }
}

#[test]
fn config_files() {
    let repo = Repo::new();
    let write = repo.main().writing("a/x");
    for (text, problem) in [
        ("#".repeat(MIB + 1), "over 1 MiB"),
        (format!("authorize = {}", "[".repeat(500_000)), "shepherd.toml:1"),
        (format!("{}a = 1", "a.".repeat(400_000)), "shepherd.toml"),
    ] {
        repo.write(CONFIG, text);
        send(&repo, "claude", &write, "").refused(FAULT).says(problem);
    }
    repo.write(CONFIG, "#".repeat(MIB));
    send(&repo, "claude", &write, "").silent();
    std::fs::File::create(repo.path(CONFIG)).unwrap().set_len(1 << 30).unwrap();
    send(&repo, "claude", &write, "").refused(FAULT).says("over 1 MiB");
}

#[test]
fn task_files() {
    let repo = Repo::new();
    let list = || capped(&repo, "task list --change csv").code(1);
    for (text, problem) in [
        ("x".repeat(16 * MIB + 1), "16 MiB"),
        ("\n".repeat(1_000_001), "lines"),
        ("- [ ] x\n".repeat(100_001), "tasks"),
        ("- [ ] x\n".repeat(999_000), "tasks"),
    ] {
        repo.write(TASKS, text);
        list().stderr_has("tasks.md").stderr_has(problem);
    }
    std::fs::File::create(repo.path(TASKS)).unwrap().set_len(1 << 30).unwrap();
    list().stderr_has("16 MiB");
    for entries in [1001, 5_000_000] {
        repo.write(TASKS, format!("- [ ] 1.1 x\n  - Touch: {}\n", "a, ".repeat(entries)));
        capped(&repo, "gate task-start --task 1.1").code(3).has("1000 entries");
    }
}
