//! What becomes of each kind of change.

use std::fs;
use std::os::unix::fs::MetadataExt;

use crate::machine::{Layout, Machine, NONE, Who, every_way, quote, really_root};

#[test]
fn only_changes_in_the_scope_land_whichever_tool_makes_them() {
    every_way(|m| {
        let script = "for d in mine theirs; do sed -i s/old/new/ $d/a; cat > $d/doc <<E\n\
            text\nE\ndone; echo x >> top";
        let run = m.exec("mine", script).code(77);
        run.stderr_has("theirs/a")
            .stderr_has("path-in-declared-scope")
            .stderr_has("shepherd held apply")
            .lacks("mine/a");
        assert_eq!(m.status(), ["M mine/a", "?? mine/doc"]);
        let held = ["modify theirs/a", "create theirs/doc", "modify top"];
        assert_eq!(m.held_changes(), held.map(|change| format!("{change} path-in-declared-scope")));
        assert_eq!(m.stages(), 0);
    });
}

#[test]
fn a_file_lands_with_its_mode_and_time_and_new_folders_come_with_it() {
    every_way(|m| {
        m.exec(
            "new/deep/*.sh top",
            "mkdir -p new/deep; for f in new/deep/x.sh top; do echo x > $f; chmod 751 $f; touch \
             -d @1000 $f; done",
        )
        .ok()
        .silent();
        for file in ["new/deep/x.sh", "top"] {
            let found = fs::metadata(m.path(file)).unwrap();
            assert_eq!((found.mode() & 0o777, found.mtime()), (0o751, 1000));
        }
    });
}

#[test]
fn a_file_left_as_it_was_is_no_change() {
    every_way(|m| {
        let before = fs::metadata(m.path("theirs/a")).unwrap().modified().unwrap();
        m.exec(
            "",
            ": >> top; sed -i s/absent// theirs/a; touch mine/a; echo x > mine/t; rm mine/t",
        )
        .ok()
        .silent();
        assert_eq!(fs::metadata(m.path("theirs/a")).unwrap().modified().unwrap(), before);
    });
}

#[test]
fn a_move_out_of_the_scope_loses_nothing() {
    every_way(|m| {
        m.exec("mine", "mv mine/a theirs/moved").code(77);
        assert_eq!(m.status(), NONE);
        assert_eq!(
            m.held_changes(),
            ["delete mine/a held-together", "create theirs/moved path-in-declared-scope"]
        );
    });
}

#[test]
fn links_do_not_carry_a_write_out_of_the_scope() {
    every_way(|m| {
        m.exec("mine", "ln -s ../theirs mine/door; echo x > mine/door/a").code(77);
        m.exec("mine", "echo x > mine/door/new").code(77);
        m.exec("mine", "rm mine/door; mkdir mine/door; echo x > mine/door/a").ok();
        m.exec("mine", "ln theirs/a mine/hard || cp theirs/a mine/hard").ok();
        m.bash("echo x >> mine/hard").ok();
        assert_eq!(m.status(), ["?? mine/door/a", "?? mine/hard"]);
    });
}

#[test]
fn caches_pass_through_for_anyone_the_first_time_and_after() {
    every_way(|m| {
        let tagged = "mkdir -p odd; echo '*' > odd/.gitignore; : > odd/CACHEDIR.TAG";
        m.exec(
            "",
            &format!(
                "mkdir -p target/debug mine/node_modules/x; echo 1 > target/debug/out; {tagged}"
            ),
        )
        .ok()
        .silent();
        let inode = fs::metadata(m.path("target/debug/out")).unwrap().ino();
        let script = format!(
            "for f in target/debug/out mine/node_modules/x/f odd/f; do echo 2 >> $f; done; {}",
            m.pause("written")
        );
        let mut running = m.exec("", &script).into_command().spawn().unwrap();
        m.await_pause("written");
        assert_eq!(
            ["target/debug/out", "mine/node_modules/x/f", "odd/f"].map(|file| m.read(file)),
            ["1\n2\n", "2\n", "2\n"]
        );
        m.release();
        assert!(running.wait().unwrap().success());
        assert_eq!(fs::metadata(m.path("target/debug/out")).unwrap().ino(), inode);
        m.exec("", "rm -r target mine/node_modules").ok().silent();
        assert!(!m.exists("target") && m.sets().is_empty());
    });
}

#[test]
fn a_caches_name_does_not_excuse_tracked_or_unignored_files() {
    let m = Machine::plain();
    m.write("target/kept", "old").write("forced.log", "old").git(&[
        "add",
        "-f",
        "target/kept",
        "forced.log",
    ]);
    m.commit("Track ignored files");
    m.exec("", "echo x | tee target/kept target/built forced.log; mkdir venv; echo x > venv/f")
        .code(77);
    assert_eq!((m.status(), m.read("target/built")), (vec![], "x\n".into()));
    assert_eq!(m.held_changes().len(), 3);
}

#[test]
fn a_configured_cache_passes_and_keeps_no_copies() {
    let m = Machine::plain();
    m.write(".shepherd/shepherd.toml", "[shell]\ncaches = [\"dist\"]\n")
        .write("mine/dist/out", "old");
    m.exec("", "echo new > mine/dist/out").ok();
    assert_eq!((m.read("mine/dist/out"), m.sets().len()), ("new\n".into(), 0));
}

#[test]
fn ignored_files_land_and_what_they_replace_can_be_restored() {
    every_way(|m| {
        m.write("run.log", "precious").write("dist/out", "built");
        m.exec("", "echo new > run.log; rm -r dist").ok().stderr_has("dist/out and 1 more");
        assert_eq!((m.read("run.log"), m.exists("dist")), ("new\n".into(), false));
        m.held(&["apply", &m.last_id()]).ok();
        assert_eq!([m.read("run.log"), m.read("dist/out")], ["precious", "built"]);
    });
}

#[test]
fn a_protected_file_lands_only_when_named_exactly() {
    let m = Machine::plain();
    m.exec("**", "echo x > .env").code(77).stderr_has("protected-path");
    assert!(!m.exists(".env"));
    m.exec(".env", "echo x > .env").ok();
    assert!(m.exists(".env"));
}

#[test]
fn a_protected_folder_holds_its_files_back_unless_it_is_a_python_environment() {
    let m = Machine::plain();
    m.write(".gitignore", ".env*\n").write(".env.d/key", "old\n").commit("Ignore");
    m.exec("**", "echo x > .env.d/key; : > .env.d/pyvenv.cfg")
        .code(77)
        .stderr_has("protected-path");
    assert_eq!(m.read(".env.d/key"), "old\n");

    m.exec("mine/", "mkdir -p .env/bin; : > .env/pyvenv.cfg; : > .env/bin/python").ok();
    m.exec("mine/", "echo installed > .env/bin/pytest").ok();
    assert_eq!(m.read(".env/bin/pytest"), "installed\n");

    m.write(".shepherd/shepherd.toml", "[guard]\nprotect = ['.env']\n");
    m.exec("mine/", "echo x > .env/bin/pytest").code(77).stderr_has("protected-path");
}

#[test]
fn no_scope_reaches_git_state_settings_or_another_work_tree() {
    every_way(|m| {
        let (head, settings) =
            (m.git(&["rev-parse", "HEAD"]), m.home().join(".claude/settings.json"));
        m.write(&settings, "{}").git(&["worktree", "add", "-q", "../other"]);
        m.script("mine/sneak.sh", "#!/bin/sh\ngit commit --allow-empty -m sneak");
        for attempt in [
            "mine/sneak.sh",
            ": > .shepherd/state/x",
            ": > ../other/top",
            ": > ~/.claude/settings.json",
            "umount .git",
        ] {
            assert_ne!(m.exec("**", attempt).run().code, Some(0), "{attempt}");
        }
        m.exec("**", "mkdir .claude; : > .claude/settings.json").code(77).stderr_has("sealed-path");
        assert_eq!(
            (m.git(&["rev-parse", "HEAD"]), m.read(settings), m.read("../other/top")),
            (head, "{}".into(), "old\n".into())
        );
    });
}

#[test]
fn a_lane_inside_the_main_tree_is_staged_and_the_main_tree_is_not_writable() {
    every_way(|m| {
        m.git(&["worktree", "add", "-q", ".shepherd/lanes/one"]);
        let lane = |script| m.exec("mine", script).cwd(".shepherd/lanes/one");
        lane("echo new | tee mine/a theirs/a; git status -s").code(77).stdout_has("M theirs/a");
        lane("echo new > ../../../mine/a").code(1).stderr_has("Read-only");
        let found = ["mine/a", ".shepherd/lanes/one/mine/a", ".shepherd/lanes/one/theirs/a"]
            .map(|file| m.read(file));
        assert_eq!(found, ["old\n", "new\n", "old\n"]);
    });
}

#[test]
fn a_volume_beneath_the_root_is_held_to_the_scope_and_a_read_only_mount_stays_so() {
    for who in [Who::Root, Who::User] {
        let mut m = Machine::new(who, Layout::Plain).with_files();
        let volume = m.root().join("volume");
        m.write(volume.join("kept"), "old\n").mkdir("mine/the data");
        m.bind(&volume, &m.path("mine/the data"));
        m.mounts += &format!("mount --bind -o ro {0} {0}\n", quote(&m.path("theirs")));
        m.exec("mine/*/new mine/a", "echo x | tee mine/a mine/the\\ data/{new,kept}").code(77);
        assert_eq!(
            [m.read(volume.join("new")), m.read(volume.join("kept")), m.read("mine/a")],
            ["x\n", "old\n", "x\n"]
        );
        m.exec("**", "echo x > theirs/a").code(1).stderr_has("Read-only");
    }
}

#[test]
fn a_submodule_goes_by_its_own_ignore_rules() {
    let m = Machine::plain();
    m.write("sub/tracked.log", "old").write("sub/.gitignore", "*.tmp\n");
    m.sh("cd sub && git init -q && git add . && git commit -qm Start && cd .. && git add sub").ok();
    m.exec("", "echo x | tee sub/tracked.log sub/new.tmp").code(77);
    assert_eq!([m.read("sub/tracked.log"), m.read("sub/new.tmp")], ["old", "x\n"]);
}

#[test]
fn folders_that_forbid_writing_or_reading_land_as_they_are() {
    every_way(|m| {
        m.exec(
            "mine",
            "mkdir mine/shut mine/dark; echo 1 | tee mine/{shut,dark}/f; chmod 555 mine/shut; \
             chmod 0 mine/dark",
        )
        .ok();
        m.exec("mine", "chmod u+w mine/shut; echo 2 > mine/shut/g; chmod u-w mine/shut").ok();
        m.bash(
            "stat -c %a mine/shut mine/dark; chmod 755 mine/shut mine/dark; cat mine/dark/f \
             mine/shut/g",
        )
        .ok()
        .stdout_has("555\n0\n1\n2\n");
        assert_eq!(m.stages(), 0);
    });
}

#[test]
fn root_edits_another_users_file_and_leaves_it_theirs() {
    if !really_root() {
        return eprintln!("NOT RUN: only the real root can own files as another user");
    }
    for layout in [Layout::Plain, Layout::Mounted] {
        let m = Machine::new(Who::Root, layout).with_files();
        m.sh("chown -R 7:8 mine top; chmod 600 mine/a top").ok();
        m.exec("mine top", "echo x | tee -a mine/a top").ok();
        m.sh("stat -c %u:%g mine/a top; cat top").ok().stdout_has("7:8\n7:8\nold\nx\n");
    }
}

#[test]
fn a_cache_does_not_excuse_a_protected_file() {
    let m = Machine::plain();
    m.write("target/out", "old\n").write("node_modules/pkg/.env", "old\n");
    m.exec("", "echo x > target/out").ok();
    m.write("target/.env", "old\n").write("__pycache__/.env", "old\n");
    m.script("mine/spoil", "#!/bin/sh\necho x | tee target/.env __pycache__/.env target/new");
    m.exec("**", "mine/spoil; echo x > node_modules/pkg/.env").code(77);
    for file in ["target/.env", "__pycache__/.env", "node_modules/pkg/.env"] {
        assert_eq!(m.read(file), "old\n", "{file}");
    }
    m.exec("target/.env", "echo y > target/.env").ok();
    assert_eq!([m.read("target/new"), m.read("target/.env")], ["x\n", "y\n"]);
    // A package's own files come and go with it.
    m.exec("", "rm -r node_modules").ok();
    m.exec("", "mkdir -p node_modules/pkg; : > node_modules/pkg/.env.example").ok();

    m.write(".shepherd/shepherd.toml", "[guard]\nprotect = ['node_modules/pkg/*.pem']\n");
    m.exec("", "cd node_modules; cd pkg; : > key.pem").code(77).stderr_has("protected-path");
}

#[test]
fn a_repository_in_an_ignored_folder_lands_whole() {
    let m = Machine::plain();
    m.write(".env.example", "KEY=\n").commit("Add an example");
    m.exec("", "git clone -q . dist/copy").ok().silent();
    m.exec("", "cd dist/copy; git commit -q --allow-empty -m Try; git status -s").ok().silent();
    assert_eq!(m.git(&["-C", "dist/copy", "log", "-1", "--format=%s"]), "Try");
    m.exec("mine", "git init -q mine/inner").code(77).stderr_has("sealed-path");
    assert!(!m.exists("mine/inner/.git"));
}

#[test]
fn a_cache_passes_no_file_that_a_rule_takes_back() {
    let m = Machine::plain();
    m.write(".gitignore", "target/*\n!target/keep\n").commit("Keep one");
    for _ in 0..2 {
        m.exec("", "mkdir -p target; : > target/out; : > target/keep").code(77);
    }
    m.exec("", "mkdir .cache; printf '*\\n!keep\\n' > .cache/.gitignore; : > .cache/keep").code(77);
    assert_eq!((m.status(), m.exists("target/out")), (vec![], true));
}

#[test]
fn a_cache_that_ignores_itself_is_mounted_whatever_the_rules_above_take_back() {
    let m = Machine::plain();
    m.write(".gitignore", "!.env.example\n").write(".venv/.gitignore", "*\n");
    m.exec("", "grep -q '/.venv ' /proc/mounts").ok();
}

#[test]
fn a_new_folder_lands_if_it_leads_into_the_scope_or_ignores_itself() {
    let m = Machine::plain();
    m.exec("new/deep/x.rs", "mkdir -p new/deep").ok().silent();
    m.exec("new/deep/x.rs", "mkdir new/other").code(77);
    let hide = |folder| format!("mkdir {folder}; echo '*' > {folder}/.gitignore");
    m.exec("", &format!("{}; : > htmlcov/index.html", hide("htmlcov"))).ok().silent();
    assert!(m.exists("new/deep") && m.exists("htmlcov/index.html"));

    m.exec(
        "",
        &format!("{}; : > .claude/CACHEDIR.TAG; : > .claude/settings.json", hide(".claude")),
    )
    .code(77);
    m.sh("rm -r theirs").ok();
    m.exec("", &format!("{}; : > theirs/a", hide("theirs"))).code(77);
    assert!(!m.exists(".claude/settings.json") && !m.exists("theirs/a"));
}

#[test]
fn a_scope_may_be_spelled_from_the_root_of_the_file_system() {
    let m = Machine::plain();
    let scope = format!("{0}/mine/** !{0}/mine/b", m.repo().display());
    m.exec(&scope, "echo x | tee mine/a mine/b").code(77);
    assert_eq!(m.status(), ["M mine/a"]);
}

#[test]
fn a_new_cache_lands_with_its_read_only_folders() {
    let m = Machine::plain();
    m.exec("", "mkdir -p target/ro; echo x > target/ro/f; chmod 555 target/ro target")
        .ok()
        .silent();
    let found = m.bash("stat -c %a target target/ro; cat target/ro/f; chmod -R u+w target").ok();
    assert_eq!(found.stdout, "555\n555\nx\n");
}

#[test]
fn a_folder_that_cannot_be_read_keeps_nothing_else_from_landing() {
    let m = Machine::plain();
    m.bash("mkdir -p dist/shut; chmod 0 dist/shut").ok();
    m.exec("mine", "rmdir dist/shut; echo new > mine/a").ok().silent();
    let deep = "n=$(printf %0200d 0); for _ in $(seq 25); do mkdir $n; cd $n; done; echo x > last";
    m.exec("mine", &format!("echo new > mine/b; cd mine; {deep}"))
        .code(77)
        .stderr_has("cannot-land");
    assert_eq!([m.read("mine/a"), m.read("mine/b")], ["new\n"; 2]);
    m.sh("find .shepherd/state/held -name last").ok().stdout_has("last");
    m.held(&["drop", "--all"]).ok();
    assert_eq!((m.stages(), m.exists("dist/shut")), (0, false));
}

#[test]
fn a_folder_lands_with_its_time_and_owner() {
    for layout in [Layout::Plain, Layout::Mounted] {
        let m = Machine::new(Who::Root, layout).with_files();
        m.write("mine/old/f", "");
        m.exec("mine", "mkdir mine/new; touch mine/{new,old}/g; touch -d @1000 mine/{new,old}")
            .ok();
        assert_eq!(m.sh("stat -c %Y mine/new mine/old").ok().stdout, "1000\n1000\n");
        if really_root() {
            m.exec("mine", "chown -R 7:8 mine").ok();
            assert_eq!(m.sh("stat -c %u:%g mine mine/old").ok().stdout, "7:8\n7:8\n");
        }
    }
}

#[test]
fn a_files_own_attributes_land_and_the_overlays_do_not() {
    let m = Machine::plain();
    let python = |code| format!("python3 -c 'import os; {code}'");
    let set = python(r#"os.setxattr("mine/a", "user.x", b"1")"#);
    m.exec("mine", &format!("{set}; mkdir -p target/in; mv mine/b target/in")).ok();
    let list = python(r#"print(*map(os.listxattr, ["mine/a", "target/in", "target/in/b"]))"#);
    assert_eq!(m.sh(&list).ok().stdout, "['user.x'] [] []\n");
}
