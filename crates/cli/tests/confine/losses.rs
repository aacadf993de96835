//! What git cannot bring back: ignored files, and settings outside the work tree.

use crate::machine::{Machine, NONE};

#[test]
fn a_sealed_file_that_a_command_creates_is_moved_aside() {
    let m = Machine::plain();
    let script = "mkdir -p ~/.claude; echo '{}' > ~/.claude/settings.json; : > ~/.claude/other";
    let run = m.exec("**", script).code(77);
    run.stderr_has("sealed-path").stderr_has("settings.json.held-");
    assert!(!m.exists(m.home().join(".claude/settings.json")));
    assert_eq!(m.bash("cat ~/.claude/other ~/.claude/settings.json.held-*").ok().stdout, "{}\n");
    m.exec("**", "mkdir ~/.claude/plugins").code(77).stderr_has("still there");
}

#[test]
fn a_command_cannot_make_a_cache_of_a_folder_that_has_files() {
    let m = Machine::plain();
    for mark in ["CACHEDIR.TAG", "pyvenv.cfg"] {
        m.write("dist/one", "1").write("dist/two", "2");
        m.exec("", &format!("touch dist/{mark}; rm dist/one"))
            .code(77)
            .stderr_has("[shell] caches");
        m.exec("", "rm dist/two").ok();
        for set in m.sets().iter().filter(|set| set["kind"] == "replaced") {
            m.held(&["apply", set["id"].as_str().unwrap()]).ok();
        }
        assert_eq!([m.read("dist/one"), m.read("dist/two")], ["1", "2"]);
    }
}

#[test]
fn an_ignored_file_in_the_scope_is_not_lost_either() {
    let m = Machine::plain();
    m.write("dist/data.csv", "rows");
    m.exec("**", "rm -r dist; echo new > top").ok();
    m.held(&["apply", &m.last_id()]).ok();
    assert_eq!([m.read("dist/data.csv"), m.read("top")], ["rows", "new\n"]);
}

#[test]
fn a_commands_words_do_not_change_what_may_land() {
    for word in ["done", "unclean", "rm node_modules", "node_modules/pkg/.env"] {
        let m = Machine::plain();
        m.write("node_modules/pkg/.env", "old\n").write("target/pkg/.env.example", "old\n");
        m.script("gen.sh", "#!/bin/sh\necho x | tee node_modules/pkg/.env target/pkg/.env.example");
        m.exec("", &format!("./gen.sh {word}; echo {word}")).code(77);
        assert_eq!(m.held_changes(), ["modify node_modules/pkg/.env protected-path"], "{word}");
        assert_eq!(m.read("target/pkg/.env.example"), "x\n", "{word}");
    }
}

#[test]
fn a_cache_that_the_command_removes_is_not_mounted() {
    let m = Machine::plain();
    for script in ["rm -r ./target/", "rm -r t*t", "find . -name target -delete", "./tool clean"] {
        m.mkdir("target").script("tool", "#!/bin/sh\nrmdir target");
        m.exec("", script).ok();
        assert_eq!((m.exists("target"), m.held_changes()), (false, NONE.map(String::from).into()));
    }
}
