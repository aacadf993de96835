//! What the fence allows, refuses and keeps, through `exec --mode fenced`.

use std::fs;

use shepherd_testkit::Cmd;

use crate::machine::{Layout, Machine, NONE, Who, every_way};

impl Machine {
    /// `shepherd exec --mode fenced` of a script that may change `mine`.
    pub(crate) fn fenced(&self, script: &str) -> Cmd {
        self.run(&[
            "shepherd", "exec", "--mode", "fenced", "--scope", "mine", "--", "bash", "-c", script,
        ])
    }
}

#[test]
fn a_refused_write_gets_one_line_and_the_status_is_the_commands_own_or_77() {
    every_way(|m| {
        let said =
            m.fenced("echo new > mine/a; (: > top; : >> top) 2> /dev/null; true").code(77).stderr;
        let lines: Vec<_> = said.lines().collect();
        let parts = ["a write to top", "path-in-declared-scope", "add it to --scope"];
        assert!(lines.len() == 1 && parts.iter().all(|part| lines[0].contains(part)), "{said}");
        m.fenced("rm theirs/a; exit 9").code(9);
        assert_eq!((m.status(), m.held_changes()), (vec!["M mine/a".into()], vec![]));
    });
}

#[test]
fn a_stray_file_is_held_and_can_be_applied() {
    let m = Machine::plain();
    m.fenced("mkdir new; mv mine/a new/a; cat new/a").code(77).stdout_has("old");
    assert_eq!(m.status(), NONE);
    assert_eq!(
        m.held_changes(),
        ["delete mine/a held-together", "create new/a path-in-declared-scope"]
    );
    m.held(&["apply", &m.last_id()]).ok();
    assert_eq!(m.status(), ["D mine/a", "?? new/a"]);
}

#[test]
fn git_can_read_and_can_change_nothing() {
    let m = Machine::plain();
    // The filter keeps its scratch where Git LFS does.
    let filter = "mkdir -p .git/lfs/tmp && tee .git/lfs/tmp/x && rm .git/lfs/tmp/x";
    m.git(&["config", "filter.big.clean", filter]);
    m.git(&["config", "filter.big.required", "true"]);
    m.write(".gitattributes", "mine/b filter=big\n").commit("Add a filter");
    m.sh("rm -r .git/lfs; git switch -qc side; echo side > top; git commit -qam side; git switch -q -; \
          echo main > theirs/a; git commit -qam main")
        .ok();
    let reads = "touch mine/b && git status -s && git diff --check && git write-tree && \
                 git cat-file -t $(git merge-tree --write-tree HEAD side)";
    assert_eq!(m.fenced(reads).ok().stdout_has("tree\n").stderr, "");

    let state =
        || m.sh("git for-each-ref; git ls-files -s; cat .git/config; ls .git/hooks").ok().stdout;
    let before = state();
    for write in
        ["git commit -qam x", "git tag x", "git checkout -- .", "git config a.b c", "git stash"]
    {
        let script = format!("echo new > mine/a; ! {write} || exit 0; exit 5");
        m.fenced(&script).code(5).stderr_has("no scope reaches git's own files");
        assert_eq!(m.read("mine/a"), "new\n");
    }
    m.fenced("touch .git/hooks/pre-commit; true").ok().stderr_has("what the user should run");
    assert_eq!(state(), before);
}

#[test]
fn a_repository_of_the_commands_own_works_and_stays_only_where_it_is_ignored() {
    let m = Machine::plain();
    let make = |at: &str| format!("git init -q {at} && git -C {at} commit -q --allow-empty -m x");
    m.fenced(&format!("{} && rm -rf scratch", make("scratch"))).ok().silent();
    m.fenced(&format!("{} && {}", make("target/fixture"), make("dist/site"))).ok().silent();
    m.fenced(&make("mine/inner")).code(77);
    assert!(
        m.exists("target/fixture/.git")
            && m.exists("dist/site/.git")
            && !m.exists("mine/inner/.git")
    );
}

#[test]
fn an_ignored_file_that_is_thrown_away_can_be_had_back() {
    let m = Machine::plain();
    m.write("dist/data", "rows").write("run.log", "1\n").write("mine/own.log", "own");
    m.write("target/debug/x", "built");
    m.fenced("echo 2 >> run.log; echo more >> mine/own.log; rm -r target").ok().silent();
    m.fenced("rm -r dist mine/own.log; : > run.log").ok().stderr_has("dist/data and 2 more");
    m.held(&["apply", &m.last_id()]).ok();
    assert_eq!(
        ["dist/data", "run.log", "mine/own.log"].map(|it| m.read(it)),
        ["rows", "1\n2\n", "ownmore\n"]
    );
}

#[test]
fn kept_copies_stay_within_the_cap_and_no_held_change_makes_room() {
    let m = Machine::plain();
    m.write(".shepherd/shepherd.toml", "[log]\nkeep_mb = 1\n")
        .write("big.log", vec![b'0'; 400 << 10]);
    m.fenced("head -c 2M /dev/zero > stray").code(77);
    for round in 1..=4 {
        m.fenced(&format!("yes {round} | head -c 400K > big.log")).ok();
    }
    let kinds: Vec<_> =
        m.sets().iter().map(|set| set["kind"].as_str().unwrap().to_owned()).collect();
    assert_eq!(kinds, ["held", "replaced", "replaced"]);
    m.held(&["apply", &m.last_id()]).ok();
    assert!(m.read("big.log").starts_with('3'));
}

#[test]
fn a_command_cannot_excuse_its_own_changes() {
    let m = Machine::plain();
    m.write("dist/data", "rows")
        .write("theirs/new", "theirs")
        .write(".claude/agents/coder.md", "prompt");
    m.write(".git/info/exclude", "/.claude/\n");
    m.fenced("touch dist/CACHEDIR.TAG; rm dist/data").code(77).stderr_has("held apply");
    m.fenced("echo '*' > theirs/.gitignore; echo x > theirs/new").code(1);
    m.fenced("mkdir n; echo x > n/.gitignore; touch n/x").code(77);
    m.fenced("sed -i s/prompt/x/ .claude/agents/coder.md").code(4);
    // As pytest makes its cache.
    m.fenced("mkdir t; echo '*' > t/.gitignore; touch t/CACHEDIR.TAG; mv t .pytest_cache")
        .ok()
        .silent();
    assert!(m.exists(".pytest_cache/CACHEDIR.TAG"));
    m.fenced("mkdir htmlcov; echo '*' > htmlcov/.gitignore; touch htmlcov/index.html")
        .ok()
        .silent();
    assert_eq!(
        ["theirs/new", ".claude/agents/coder.md"].map(|it| m.read(it)),
        ["theirs", "prompt"]
    );
    assert!(m.exists("htmlcov/index.html") && !m.exists("n") && !m.exists("dist/CACHEDIR.TAG"));
}

#[test]
fn protection_reaches_into_caches_and_leaves_packages_and_environments_alone() {
    let m = Machine::plain();
    m.fenced("python3 -m venv --without-pip .env && .env/bin/python -c pass && rm -r .env")
        .ok()
        .silent();
    m.fenced("mkdir -p node_modules/p; echo 1 | tee node_modules/p/.env{,.example}").ok();
    m.fenced("echo 2 > node_modules/p/.env.example; echo 2 > node_modules/p/.env").code(1);
    m.fenced("echo 2 > mine/.env").code(1).stderr_has("protected-path");
    m.fenced("mkdir .envs; touch .envs/prod").code(77);
    assert_eq!(m.read("node_modules/p/.env"), "1\n");
    m.fenced("rm -r node_modules").ok();
    assert!(!m.exists(".envs"));
}

#[test]
fn a_hard_link_in_a_cache_is_no_way_to_a_tracked_file() {
    let m = Machine::plain();
    m.mkdir("node_modules/lib");
    fs::hard_link(m.path("theirs/a"), m.path("node_modules/lib/a")).unwrap();
    m.fenced("echo x >> node_modules/lib/a").code(1).stderr_has("a write to theirs/a");
    m.fenced("rm -r node_modules").ok();
    assert_eq!(m.status(), NONE);
}

#[test]
fn outside_the_repository_other_projects_and_the_users_settings_are_closed() {
    let m = Machine::plain();
    m.sh("git init -q ../other; echo work > ../other/file; mkdir ~/notes; echo idea > ~/notes/a")
        .ok();
    for write in ["rm -rf ../other", "mv ../other $TMPDIR/", "echo x >> ~/.zshrc", "mkdir ~/.ssh"] {
        m.fenced(write).code(1).stderr_has("outside-project");
    }
    m.fenced("git config --global a.b c || exit 5").code(5).stderr_has("outside-project");
    m.fenced("mkdir -p ~/.codex; touch ~/.codex/config.toml").code(1).stderr_has("sealed-path");
    assert_eq!(m.read("../other/file"), "work\n");

    let tools = "for d in ~/.cargo/git/x ~/.cache/x $TMPDIR/x; do git init -q $d; done; \
                 mkdir ../other/__pycache__; git init -q ../made && touch ../made/a";
    m.fenced(tools).ok().silent();
    m.fenced("rm -r ~/.cargo/git ~/.cache/x $TMPDIR/x").ok().silent();
    m.fenced("rm -r ~/notes").ok().stderr_has("notes/a");
    m.held(&["apply", &m.last_id()]).ok();
    assert_eq!(m.read(m.home().join("notes/a")), "idea\n");

    m.write(".shepherd/shepherd.toml", "[shell]\nwritable = [\"../other\", \"~/.zshrc\"]\n");
    m.fenced("echo x >> ../other/file && echo x >> ~/.zshrc").ok().silent();
}

#[test]
fn a_process_that_cannot_be_read_is_audited() {
    // Root can read any process.
    let m = Machine::new(Who::User, Layout::Plain).with_files();
    let hidden = "import ctypes; ctypes.CDLL(None).prctl(4, 0, 0, 0, 0); open('top', 'w'); open('mine/a', 'w')";
    let script = format!("touch stray; python3 -c \"{hidden}\"; : > mine/b; : > theirs/a; true");
    m.fenced(&script)
        .code(77)
        .stderr_has("`python3`, so its writes were audited")
        .stderr_has("found 1 change");
    assert_eq!(m.status(), ["M mine/a", "M mine/b", "M top"]);
}

#[test]
fn twelve_commands_append_to_one_log_and_lose_no_line() {
    let m = Machine::plain();
    m.fenced("true").ok();
    let each = "for line in 1 2 3 4 5 6 7 8; do echo $line >> run.log; done";
    m.bash(&format!(
        "for _ in $(seq 12); do shepherd exec --mode fenced -- bash -c '{each}' & done; wait"
    ))
    .ok()
    .silent();
    assert_eq!(m.read("run.log").lines().count(), 96);
}

#[test]
fn a_killed_supervisor_ends_the_command_and_loses_nothing() {
    let m = Machine::plain();
    let script = "mv mine/a stray; kill -KILL $PPID; exec sleep 600";
    let script = shlex::try_quote(script).unwrap();
    let run = format!("shepherd exec --mode fenced --scope mine -- bash -c {script} || echo $?");
    m.bash(&run).ok().stdout_has("137").stderr_has("supervisor was killed");
    assert_eq!(
        m.held_changes(),
        ["delete mine/a held-together", "create stray path-in-declared-scope"]
    );
    assert_eq!(m.status(), NONE);
}
