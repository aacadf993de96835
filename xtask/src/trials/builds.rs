//! Tools that remember what they saw: builds, daemons and dev servers.

use shepherd_testkit::Sandbox;

use super::{Kit, main_agent, undisturbed};

const CRATE: [(&str, &str); 2] = [
    (".gitignore", "/target\n"),
    ("Cargo.toml", "[package]\nname = \"demo\"\nedition = \"2021\"\n"),
];

/// A script that stops what a trial started, however the trial ends.
struct Finally<'a>(&'a Sandbox, &'a str);

impl Drop for Finally<'_> {
    fn drop(&mut self) {
        let _ = self.0.sh(self.1).run();
    }
}

/// A script that waits up to a minute for `condition`, and fails if that is not enough.
fn until(condition: &str) -> String {
    format!("for _ in $(seq 600); do {condition} && break; sleep 0.1; done; {condition}")
}

pub(super) fn a_refused_edit_passes_no_check(kit: &Kit) {
    let plan = "- [ ] 1.1 Test the answer\n  - Touch: tests/**\n  - Run: cargo test\n";
    let files =
        [("src/lib.rs", "pub const ANSWER: u8 = 0;\n"), ("openspec/changes/c/tasks.md", plan)];
    let project = kit.project(&[CRATE, files].concat(), "cargo build");
    let main = main_agent(&project);
    main.sh("shepherd gate task-start --task 1.1").ok();
    main.put("tests/answer.rs", "#[test]\nfn answer() { assert_eq!(demo::ANSWER, 1); }\n");
    main.sh("sed -i s/0/1/ src/lib.rs; cargo test").code(101).has("refused a write to src/lib.rs");
    let verified = main.run("shepherd verify");
    assert_ne!(verified.has("1 failed").code, Some(0));
    assert_ne!(main.run("shepherd gate task-complete").code, Some(0));
    assert_eq!(project.read("openspec/changes/c/tasks.md"), plan);
}

pub(super) fn an_edit_is_compiled_though_a_sibling_built_meanwhile(kit: &Kit) {
    let files = [
        ("src/main.rs", "mod b;\nfn main() { print!(\"{}\", b::WORD); }\n"),
        ("src/b.rs", "pub const WORD: &str = \"old\";\n"),
    ];
    let project = kit.project(&[CRATE, files].concat(), "cargo build");
    let [a, b] = ["src/main.rs", "src/b.rs"].map(|scope| main_agent(&project).coder(scope));
    let wait = until("test -e $TMPDIR/built");
    let slow = b.sh(&format!("sed -i s/old/new/ src/b.rs; touch $TMPDIR/edited; {wait}"));
    std::thread::scope(|scope| {
        scope.spawn(|| slow.ok());
        project.sh(&until("test -e $TMPDIR/edited")).ok();
        undisturbed(a.run("touch src/main.rs && cargo build && touch $TMPDIR/built"));
    });
    assert_eq!(project.sh("cargo run -q").ok().stdout, "new");
}

pub(super) fn a_daemon_sees_later_edits(kit: &Kit) {
    let files = [(".gitignore", ".dmypy.json\n"), ("src/a.py", "number: int = 1\n")];
    let project = kit.project(&files, "");
    let (coder, _stop) = (main_agent(&project).coder("src/**"), Finally(&project, "dmypy kill"));
    coder.sh("dmypy run src").ok().has("Success");
    coder.put("src/a.py", "number: int = 'one'\n");
    coder.sh("dmypy run src").code(1).has("Incompatible types").lacks("Daemon started");
    coder.notify("SubagentStop");
    project.sh("dmypy run src").code(1).has("Incompatible types").lacks("Daemon started");
    project.write("src/a.py", "number: int = 1000\n");
    project.sh("dmypy run src && dmypy stop").ok().has("Success");
    assert!(!project.exists(".dmypy.json"));
}

pub(super) fn a_dev_server_serves_later_edits(kit: &Kit) {
    let files = [
        (".gitignore", "node_modules\n"),
        ("package.json", r#"{"type": "module", "dependencies": {"ms": "2.1.3", "vite": "7"}}"#),
        ("vite.config.js", "export default { server: { host: '127.0.0.1' } };\n"),
        ("index.html", "<script type=\"module\" src=\"/src/main.js\"></script>\n"),
        ("src/main.js", "import ms from 'ms';\nconsole.log(ms(1), 'first');\n"),
    ];
    let project = kit.project(&files, "npm install");
    let (coder, _stop) =
        (main_agent(&project).coder("src/**"), Finally(&project, "kill $(cat $TMPDIR/pid)"));
    coder.sh("node_modules/.bin/vite > $TMPDIR/log 2>&1 & echo $! > $TMPDIR/pid").ok();
    project.sh(&until("grep -q http://127 $TMPDIR/log")).ok();
    let serves = |word: &str| {
        let url = "$(grep -o 'http://127[0-9.:]*' $TMPDIR/log)/src/main.js";
        let fetch = "node -e 'fetch(process.argv[1]).then(it => it.text()).then(console.log)'";
        project.sh(&until(&format!("{fetch} {url} | grep -q {word}"))).ok();
    };
    serves("first");
    coder.edit("src/main.js", "first", "second");
    serves("second");
    undisturbed(coder.run("sed -i s/second/third/ src/main.js"));
    serves("third");
    project.sh("cat $TMPDIR/log").ok().lacks("shepherd").lacks("rror");
}
