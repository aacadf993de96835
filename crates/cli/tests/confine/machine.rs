//! A scratch repository, used as root or as an ordinary user, with or without mounts beneath it.

use std::fs;
use std::ops::Deref;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, Instant};

use serde_json::Value;
use shepherd_testkit::{Cmd, Sandbox};

const ORDINARY_ID: u32 = 4242;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Who {
    Root,
    User,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Layout {
    Plain,
    /// `.git` is a read-only mount, as in Codex's sandbox, so the view has to be pieced together.
    Mounted,
}

pub(crate) const EVERY_WAY: [(Who, Layout); 4] = [
    (Who::Root, Layout::Plain),
    (Who::User, Layout::Plain),
    (Who::Root, Layout::Mounted),
    (Who::User, Layout::Mounted),
];

pub(crate) struct Machine {
    pub(crate) sandbox: Sandbox,
    who: Who,
    /// Runs with the right to mount, before each command, in that command's own mount namespace.
    pub(crate) mounts: String,
}

impl Deref for Machine {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

pub(crate) fn really_root() -> bool {
    fs::metadata("/proc/self").unwrap().uid() == 0
}

/// Runs a test as root and as an ordinary user, on both kinds of view.
pub(crate) fn every_way(test: impl Fn(&Machine)) {
    for (who, layout) in EVERY_WAY {
        println!("as {who:?}, {layout:?}");
        test(&Machine::new(who, layout).with_files());
    }
}

impl Machine {
    pub(crate) fn new(who: Who, layout: Layout) -> Self {
        let built = env!("CARGO_BIN_EXE_shepherd");
        let sandbox = Sandbox::new(built);
        sandbox.write(
            sandbox.home().join(".gitconfig"),
            sandbox.read(sandbox.home().join(".gitconfig")) + "[safe]\ndirectory = *\n",
        );
        let mut machine = Self { sandbox, who, mounts: String::new() };
        // The build folder may be closed to an ordinary user.
        machine.remove(machine.binary()).write(machine.binary(), "");
        machine.bind(Path::new(built), &machine.binary());
        if layout == Layout::Mounted {
            machine.mounts +=
                &format!("mount --bind -o ro {0} {0}\n", quote(&machine.path(".git")));
        }
        machine
    }

    /// For tests that do not depend on the user or the view.
    pub(crate) fn plain() -> Self {
        Self::new(Who::User, Layout::Plain).with_files()
    }

    pub(crate) fn with_files(self) -> Self {
        for file in ["mine/a", "mine/b", "theirs/a", "top"] {
            self.write(file, "old\n");
        }
        self.write(".gitignore", "target/\nnode_modules/\n__pycache__/\n*.log\ndist/\n.env\n")
            .commit("Add files");
        self
    }

    pub(crate) fn bind(&mut self, from: &Path, to: &Path) {
        self.mounts += &format!("mount --bind {} {}\n", quote(from), quote(to));
    }

    /// Prepares a program. Every step on the way `exec`s the next, so the process id is the
    /// program's.
    pub(crate) fn run(&self, words: &[&str]) -> Cmd {
        let id = ORDINARY_ID;
        let step_down = match (self.who, really_root()) {
            (Who::Root, _) => String::new(),
            (Who::User, true) => {
                let owner = format!("{id}:{id}");
                // Only what the test itself has made, so that other files keep their times.
                let find = self.command("find").arg(self.root()).args([
                    "-ignore_readdir_race",
                    "-uid",
                    "0",
                ]);
                let _ = find.args(["-exec", "chown", "-h", &owner, "{}", "+"]).run();
                format!("setpriv --reuid {id} --regid {id} --clear-groups")
            }
            (Who::User, false) => format!("unshare --map-user {id} --map-group {id}"),
        };
        let script = format!("{}exec {step_down} \"$@\"", self.mounts);
        self.command("unshare")
            .args([if really_root() { "-m" } else { "-rm" }, "sh", "-ec", &script, "sh"])
            .args(words)
    }

    pub(crate) fn bash(&self, script: &str) -> Cmd {
        self.run(&["bash", "-ec", script])
    }

    /// `shepherd exec` of a script, with the globs in `scope` separated by spaces.
    pub(crate) fn exec(&self, scope: &str, script: &str) -> Cmd {
        let scope = scope.split_whitespace().flat_map(|glob| ["--scope", glob]);
        self.run(&["shepherd", "exec"]).args(scope).args(["--", "bash", "-ec", script])
    }

    pub(crate) fn held(&self, args: &[&str]) -> Cmd {
        self.run(&["shepherd", "held"]).args(args)
    }

    pub(crate) fn sets(&self) -> Vec<Value> {
        self.held(&["list", "--json"]).json().as_array().unwrap().clone()
    }

    pub(crate) fn last_id(&self) -> String {
        self.sets().last().unwrap()["id"].as_str().unwrap().to_owned()
    }

    /// Each held change, as `ACTION PATH RULE`.
    pub(crate) fn held_changes(&self) -> Vec<String> {
        let sets = self.sets();
        let changes = sets
            .iter()
            .filter(|set| set["kind"] == "held")
            .flat_map(|set| set["changes"].as_array().unwrap());
        changes
            .map(|change| {
                ["action", "path", "rule"].map(|key| change[key].as_str().unwrap()).join(" ")
            })
            .collect()
    }

    /// `git status`, one file a line.
    pub(crate) fn status(&self) -> Vec<String> {
        self.git(&["status", "--porcelain", "-uall"])
            .lines()
            .map(|line| line.trim().to_owned())
            .collect()
    }

    /// A script that signals `ready` and then waits for the test to [`Machine::release`] it.
    pub(crate) fn pause(&self, name: &str) -> String {
        format!(
            ": > $TMPDIR/{name}; for _ in $(seq 6000); do [ -e $TMPDIR/go ] && break; sleep 0.01; \
             done"
        )
    }

    pub(crate) fn await_pause(&self, name: &str) {
        until(|| self.tmp().join(name).exists());
    }

    pub(crate) fn release(&self) {
        self.write(self.tmp().join("go"), "");
    }

    pub(crate) fn stages(&self) -> usize {
        let entries = fs::read_dir(self.path(".shepherd/state/stages")).unwrap();
        entries.filter(|entry| entry.as_ref().unwrap().path().extension().is_none()).count()
    }
}

pub(crate) fn quote(path: &Path) -> String {
    shlex::try_quote(path.to_str().unwrap()).unwrap().into_owned()
}

/// Waits for something that is sure to happen. The limit only keeps a failure from hanging.
pub(crate) fn until(mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(120), "it never happened");
        std::thread::sleep(Duration::from_millis(2));
    }
}

pub(crate) const NONE: [&str; 0] = [];
