//! The record through the binary: what it takes in, and `diff`, `undo` and `commit`.

use serde_json::{Value, json};
use shepherd_stand_in::returned;

use crate::host::{CONFIG, Repo};
use crate::others_work::{FILE, START, with_work};

/// Each file that an agent has changed, as "agent action path".
fn summary(repo: &Repo) -> Vec<String> {
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let of_agent = |it: &Value| {
        let files = it["files"].as_array().unwrap().iter();
        files
            .map(|file| [&it["agent"], &file["action"], &file["path"]].map(text).join(" "))
            .collect::<Vec<_>>()
    };
    repo.cmd("diff --json").json()["agents"].as_array().unwrap().iter().flat_map(of_agent).collect()
}

#[test]
fn a_lone_sessions_commands_are_compared_and_can_all_be_undone() {
    let repo = Repo::new();
    repo.write(".gitignore", "*.log\n").write("picture", "\0old").commit("Add more");
    repo.write("README.md", "hi\nby a person\n");
    let (main, before) = (repo.main(), repo.git(&["diff"]));
    let command = r"printf '\0new' > picture; chmod +x b/two.txt; mv a 'é \ c'; ln -s nowhere link
        printf 'by one\r\nopen' >> README.md; echo noise > build.log; : > empty";
    main.bash(command).silent();
    main.run(command).silent();
    let changed = "modify README.md,delete a/one.txt,modify b/two.txt,create empty,create link,\
        modify picture,create é \\ c/one.txt";
    assert_eq!(summary(&repo), changed.split(',').map(|it| format!("s1 {it}")).collect::<Vec<_>>());
    let (patch, after) = (repo.cmd("diff s1").ok().stdout, repo.git(&["status", "-s"]));
    main.run("shepherd undo --mine").stdout_has("Undone");
    assert_eq!((repo.git(&["diff"]), repo.git(&["status", "-s"]).trim()), (before, "M README.md"));
    repo.git(&["checkout", "README.md"]);
    repo.command("git").arg("apply").stdin(patch).ok();
    assert_eq!((repo.git(&["status", "-s"]), repo.read("picture")), (after, "\0new".into()));
}

#[test]
fn a_declined_edit_a_persons_and_a_change_of_branch_are_nobodys() {
    let repo = Repo::new();
    repo.git(&["checkout", "-qb", "other"]);
    repo.write("b/two.txt", "other\n").commit("Other");
    let main = repo.main();
    main.write("a/one.txt").silent();
    repo.write("a/one.txt", "by a person\n");
    main.notify("Stop");
    main.run("git checkout -q -");
    assert_eq!((summary(&repo), repo.read("b/two.txt")), (vec![], "two\n".into()));
    repo.cmd("blame a/one.txt").ok().stdout_has("-         1  by a person");
}

#[test]
fn edits_that_overlap_in_time_are_told_apart() {
    let repo = with_work();
    let [one, two] = ["one", "two"].map(|id| repo.session(id));
    let calls = [one.editing(FILE, "second", "late"), two.editing(FILE, "third", "early")];
    one.send(&calls[0]).silent();
    two.send(&calls[1]).silent();
    repo.write(FILE, "first\nby one\nlate\nearly\n");
    two.send(&returned(&calls[1], json!({})));
    one.send(&returned(&calls[0], json!({})));
    let waiting = one.editing(FILE, "first", "after a prompt");
    one.send(&waiting).silent();
    two.edit(FILE, "early\n", "early\nmeanwhile\n");
    one.carry_out(&waiting);
    repo.cmd("undo s1").ok();
    assert_eq!(repo.read(FILE), "first\nsecond\nearly\nmeanwhile\n");
}

#[test]
fn changes_beside_anothers_command_are_uncertain_and_need_force() {
    let repo = Repo::new();
    repo.session("two").bash("make").silent();
    repo.main().run("echo more >> a/one.txt");
    repo.cmd("diff").ok().stdout_has("a/one.txt  +1 -0  uncertain");
    repo.cmd("commit s2 -m Mine").code(3).stderr_has("changes-uncertain");
    repo.cmd("undo s2").code(3).stderr_has("changes-uncertain").stderr_has("--force");
    repo.cmd("undo s2 --force").ok();
    assert_eq!(repo.read("a/one.txt"), "one\n");
}

#[test]
fn a_conflict_changes_nothing_and_its_advice_works() {
    let repo = with_work();
    repo.main().edit("b/two.txt", "two", "by one").notify("SessionEnd");
    repo.session("two").edit(FILE, "by one", "by two");
    let named = "a/list.txt line 2, by session";
    repo.cmd("undo s1").code(3).stderr_has("changes-entangled").stderr_has(&format!("{named} s2"));
    repo.cmd("commit s2 -m Two").code(3).stderr_has(&format!("{named} s1"));
    assert_eq!(repo.read("b/two.txt"), "by one\n");
    for undo in ["undo s1 b", "undo s2", "undo s1"] {
        repo.cmd(undo).ok().stdout_has("Undone");
    }
    assert_eq!(repo.git(&["status", "-s"]), "");
    for redo in ["undo u3", "undo u2", "undo u1", "commit s1 s2 -m Both"] {
        repo.cmd(redo).ok();
    }
    assert_eq!(
        (repo.git(&["status", "-s"]), repo.read(FILE)),
        (String::new(), START.replace("first\n", "first\nby two\n"))
    );
}

#[test]
fn lookalike_lines_stay_with_their_own_function() {
    let repo = Repo::new();
    let test = |name: &str| format!("#[test]\nfn {name}() {{\n    run();\n}}\n\n");
    repo.write(FILE, test("old")).commit("Add a test");
    let [one, two] = ["one", "two"].map(|id| repo.session(id));
    one.edit(FILE, &test("old"), &(test("old") + &test("one")));
    two.edit(FILE, &test("one"), &[test("above"), test("one")].concat());
    two.edit(FILE, &test("one"), &[test("one"), test("below")].concat());
    two.edit(FILE, &test("above"), "");
    repo.cmd("commit s2 -m Two").ok();
    repo.cmd("undo s1").ok();
    assert_eq!(
        (repo.read(FILE), repo.git(&["status", "-s"])),
        (test("old") + &test("below"), String::new())
    );
}

#[test]
fn a_commit_runs_the_hooks_and_keeps_what_is_staged() {
    let repo = with_work();
    repo.write(".git/info/exclude", ".shepherd/\n.claude/\nsecret\n");
    repo.write(FILE, "first\nby one\nsecond\nthird\nstaged\n").write("b/two.txt", "staged\n");
    repo.sh("git add b; git update-index --cacheinfo 100644,$(printf 'first\\nsecond\\nthird\\nstaged\\n' | git hash-object -w --stdin),a/list.txt").ok();
    let main = repo.main();
    let secret = main.writing("secret");
    main.send(&secret).silent();
    main.carry_out(&secret);
    let (head, tree) = (repo.git(&["rev-parse", "HEAD"]), repo.read(FILE));
    repo.script(".git/hooks/pre-commit", "#!/bin/sh\ngit diff --cached --name-only; test -e ok\n");
    repo.cmd("commit s1 -m Mine").code(1).stderr_has("a/list.txt\n").lacks("b/two.txt");
    assert_eq!(repo.git(&["rev-parse", "HEAD"]), head);
    repo.write("ok", "");
    main.run("shepherd commit --mine -m Mine")
        .stdout_has("Left out secret")
        .stdout_has("Committed");
    assert_eq!(repo.git(&["show", "HEAD:a/list.txt"]).trim(), "first\nby one\nsecond\nthird");
    assert_eq!(repo.git(&["status", "-s"]).trim(), "M  a/list.txt\nM  b/two.txt\n?? ok");
    assert_eq!((repo.read(FILE), summary(&repo)), (tree, vec!["s1 create secret".to_owned()]));
}

#[test]
fn gits_line_endings_and_filters_are_seen_through() {
    let repo = Repo::new();
    repo.git(&["config", "filter.case.clean", "tr a-z A-Z"]);
    repo.git(&["config", "filter.case.smudge", "tr A-Z a-z"]);
    repo.write(".gitattributes", "*.dos eol=crlf filter=case\n")
        .write("f.dos", "a\r\nb\r\nc\r\n")
        .commit("Add");
    repo.main().edit("f.dos", "a", "one");
    repo.session("two").edit("f.dos", "c", "two");
    repo.cmd("commit s1 -m One").ok();
    assert_eq!(repo.git(&["show", "HEAD:f.dos"]).trim(), "ONE\nB\nC");
    assert_eq!(summary(&repo), ["s2 modify f.dos"]);
    repo.cmd("undo s2").ok();
    assert_eq!(repo.read("f.dos"), "one\r\nb\r\nc\r\n");
}

#[test]
fn a_huge_file_is_listed_and_not_kept() {
    let repo = Repo::new();
    repo.main().run("truncate -s 21M huge; echo more >> a/one.txt");
    repo.cmd("diff").ok().stdout_has("create huge  over 20 MiB, not kept");
    repo.cmd("undo s1").code(3).stderr_has("content-not-kept");
    repo.cmd("undo s1 a").ok();
    assert_eq!(repo.git(&["status", "-s"]).trim(), "?? huge");
}

#[test]
fn the_record_stays_under_its_cap_and_keeps_a_present_agents_work() {
    let repo = with_work();
    repo.write(CONFIG, "[log]\nkeep_mb = 1\n");
    for round in 0..12 {
        let session = repo.session(&format!("passing {round}"));
        for version in ["early", "late"] {
            let content = format!("\0{version} {round}").repeat(15_000);
            let call = session.payload(
                "Write",
                json!({"file_path": repo.path(format!("b/{round}")), "content": content}),
            );
            session.send(&call).silent();
            session.carry_out(&call);
        }
        session.notify("SessionEnd");
        let used =
            repo.sh("find .shepherd/state/record -type f -exec cat {} + | wc -c").ok().stdout;
        assert!(used.trim().parse::<u32>().unwrap() < 1 << 20, "{used}");
    }
    let left = summary(&repo);
    assert_eq!([&left[0], &left[left.len() - 1]], ["s1 modify a/list.txt", "s14 create b/11"]);
    assert!(!left.contains(&"s3 create b/0".to_owned()));
    assert_eq!(repo.sh("ls -ld .shepherd/state/record").ok().stdout[..10], *"drwx------");
}

#[test]
fn status_and_the_log_name_sessions_and_their_files() {
    let repo = with_work();
    repo.session("two").spawn("general-purpose", "Help.").edit("b/two.txt", "two", "2");
    repo.main().notify("SessionEnd");
    let status = repo.cmd("status").ok();
    status
        .stdout_has("s1 claude session one  ended  changed a/list.txt")
        .stdout_has("\"job\"  changed b/two.txt");
    let ids: Vec<_> =
        repo.log("--agent s2").iter().map(|entry| entry["agent_id"].clone()).collect();
    assert!(ids.contains(&json!("1")) && ids.iter().all(|id| id == "s2" || id == "1"), "{ids:?}");
    repo.cmd("diff s2").ok().stdout_has("+2\n");
    repo.cmd("diff s9").code(1).stderr_has("there is no agent s9");
    repo.cmd("diff --mine").code(1).stderr_has("shepherd status");
}
