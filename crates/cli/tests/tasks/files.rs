//! `tasks.md` and the config files, as people type them and as Shepherd writes them.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::{LIGHT, Repo, TASKS, assert_has};

#[test]
fn a_retyped_plan_lists_and_fingerprints_the_same_and_a_tick_changes_one_byte() {
    let repo = Repo::new(LIGHT);
    let listed = json!({"tasks": [
        {"id": "1.1", "title": "Export bookmarks", "checked": false},
        {"id": "1.2", "title": "Import bookmarks", "checked": false},
    ]});
    let fingerprint = repo.json("task show", 0)["fingerprint"].take();
    let typed = LIGHT
        .replace("  - Touch: src/export/**", "\t* **touch:** `src/export/**`  ")
        .replace("  - Run", "\t* RUN")
        .replace('\n', "\r\n");
    let typed = format!("\u{feff}{}", typed.trim_end());
    repo.script(TASKS, &typed);
    assert_eq!(repo.json("task list --change csv-export", 0), listed);
    assert_eq!(repo.json("task show", 0)["fingerprint"], fingerprint);
    repo.work();
    repo.cmd("gate task-complete").ok();
    assert_eq!(repo.read(TASKS), typed.replace("[ ] 1.1", "[x] 1.1"));
    assert_ne!(repo.path(TASKS).metadata().unwrap().permissions().mode() & 0o100, 0);
}

#[test]
fn what_cannot_be_read_is_located() {
    let repo = Repo::new(&LIGHT.replacen("Run:", "Rnu:", 1));
    repo.write("keel/config.yaml", "authorize: [commit]\n")
        .write(".shepherd/shepherd.toml", "authorize = [\n  \"deploy\",\n]\n");
    let warnings = &repo.json("gate task-start", 0)["warnings"];
    for place in [
        "tasks.md:5: `Rnu:`",
        "keel/config.yaml:1: ",
        ".shepherd/shepherd.toml:2: `deploy`",
        "self-reported",
    ] {
        assert_has(warnings, place);
    }
    repo.write(TASKS, b"- [ ] 1.1 fine\n- [ ] 1.2 caf\xe9\n");
    repo.cmd("task list").code(1).has("tasks.md:2").has("UTF-8");
    repo.cmd("task list --change ../..").code(1).has("use one of: csv-export");
    repo.write(TASKS, LIGHT.replace("src/export/**", "../outside"));
    assert_has(&repo.json("task show --task 1.1", 3)["diagnostics"], "tasks.md:4");
}

#[test]
fn shepherds_config_is_laid_over_keels() {
    let repo = Repo::new(LIGHT);
    repo.write("keel/config.yaml", "authorize:\n  - push\ndelegation:\n  tier: deep\n");
    repo.write(
        ".shepherd/shepherd.toml",
        "\u{feff}authorize = ['Commit']\r\ndelegation.tier = \"Routine\" # cheap\r\n",
    );
    let capsule = &repo.json("task show", 0)["capsule"];
    assert_eq!(
        capsule["delegation"],
        json!({"tier": "routine", "source": ".shepherd/shepherd.toml"})
    );
    assert_eq!(
        capsule["boundaries"]["autonomy"][1],
        "Standing authorization (.shepherd/shepherd.toml): commit"
    );
}

#[test]
fn completions_at_once_all_survive() {
    let ids = || (1..=6).map(|n| format!("1.{n}"));
    let plan: String = ids().map(|id| format!("- [ ] {id} Task\n  - Touch: out/{id}\n")).collect();
    let repo = Repo::new(&plan);
    for gate in ["task-start", "task-complete"] {
        let commands: Vec<_> =
            ids().map(|id| repo.cmd(&format!("gate {gate} --task {id}"))).collect();
        std::thread::scope(|threads| {
            for command in commands {
                threads.spawn(|| command.ok());
            }
        });
    }
    assert_eq!(repo.read(TASKS), plan.replace("[ ]", "[x]"));
}
