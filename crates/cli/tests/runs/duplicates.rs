//! The duplicate gate, and `shepherd dups`.

use serde_json::json;
use shepherd_testkit::Sandbox;

use crate::stand_in::{Agent, init};
use crate::team::{Member, next};
use crate::words::{self, ONE_LANE, executing};
use crate::{BINARY, TASKS};

struct Language {
    extension: &'static str,
    manifest: &'static str,
    head: &'static str,
    /// The public function `NAME`, and then a different one of that name.
    function: &'static str,
    rival: &'static str,
    /// What only looks like a second `Slugify`: a method, a re-export and a test.
    method: &'static str,
    re_export: &'static str,
    test: (&'static str, &'static str),
}

const RUST: Language = Language {
    extension: "rs",
    manifest: "Cargo.toml",
    head: "",
    function: "pub fn NAME(text: &str) -> String {\n    text.trim().to_lowercase()\n}\n",
    rival: "pub fn NAME(id: u32) -> u64 {\n    u64::from(id) * 31\n}\n",
    method: "pub struct Page;\nimpl Page {\n    pub fn Slugify(&self) {}\n}\n",
    re_export: "pub use crate::moved::Slugify;\n",
    test: ("src/unit.rs", "#[cfg(test)]\nmod tests {\n    pub fn Slugify() {}\n}\n"),
};
const TYPESCRIPT: Language = Language {
    extension: "ts",
    manifest: "package.json",
    head: "",
    function: "export function NAME(text: string): string {\n  return text.trim().toLowerCase();\n\
        }\n",
    rival: "export const NAME = (id: number): number => id * 31;\n",
    method: "export class Page {\n  Slugify(): void {}\n}\n",
    re_export: "export { Slugify } from './moved';\n",
    test: ("src/text.test.ts", "export function Slugify() {}\n"),
};
const JAVASCRIPT: Language = Language {
    extension: "js",
    function: "export function NAME(text) {\n  return text.trim().toLowerCase();\n}\n",
    rival: "function NAME(id) {\n  return id * 31;\n}\nmodule.exports = { NAME };\n",
    method: "export class Page {\n  Slugify() {}\n}\n",
    re_export: "import { Slugify } from './moved.js';\nexport { Slugify };\n",
    test: ("src/__tests__/text.js", "export function Slugify() {}\n"),
    ..TYPESCRIPT
};
const PYTHON: Language = Language {
    extension: "py",
    manifest: "pyproject.toml",
    head: "",
    function: "def NAME(text):\n    return text.strip().lower()\n",
    rival: "async def NAME(number):\n    yield number * 31\n",
    method: "class Page:\n    def Slugify(self):\n        pass\n",
    re_export: "from .moved import Slugify\n\n__all__ = ['Slugify']\n",
    test: ("src/test_text.py", "def Slugify():\n    pass\n"),
};
const GO: Language = Language {
    extension: "go",
    manifest: "go.mod",
    head: "package text\n\n",
    function: "func NAME(text string) string {\n\treturn \
        strings.ToLower(strings.TrimSpace(text))\n}\n",
    rival: "func NAME(id int) int {\n\treturn id * 31\n}\n",
    method: "type Page struct{}\n\nfunc (p Page) Slugify() {}\n",
    re_export: "var slugify = Slugify\n",
    test: ("src/text_test.go", "func Slugify() {}\n"),
};
const LANGUAGES: [Language; 5] = [RUST, TYPESCRIPT, JAVASCRIPT, PYTHON, GO];

impl Language {
    fn file(&self, stem: &str) -> String {
        format!("src/{stem}.{}", self.extension)
    }

    fn text(&self, code: &str) -> String {
        [self.head, &code.replace("NAME", "Slugify")].concat()
    }

    /// A package with `Slugify` in `src/text`.
    fn project(&self) -> Sandbox {
        let sandbox = Sandbox::new(BINARY);
        init(sandbox.write(self.manifest, "").write(self.file("text"), self.text(self.function)));
        sandbox
    }
}

fn heredoc(path: &str, text: &str) -> String {
    format!("cat > {path} <<'END'\n{text}END\n")
}

#[test]
fn a_second_public_function_is_refused_by_edit_and_by_shell() {
    for (language, indexed) in LANGUAGES.iter().zip([true, false].into_iter().cycle()) {
        let sandbox = language.project();
        if indexed {
            sandbox.shepherd(&["dups"]).ok();
        }
        let (file, rival) = (language.file("new"), language.text(language.rival));
        let place = format!("{}:{}", language.file("text"), language.head.lines().count() + 1);
        let main = Agent::main(&sandbox);
        let mut coder = main.dispatch("coder", &format!("Scope: {file}, notes.txt"));
        coder.write(&file, &rival).failed("DEDUP-HIT").has(&place).has("Justify-New:");
        coder.write(&file, &language.text(language.function)).failed(&place);
        coder.shell(&(heredoc(&file, &rival) + "echo kept > notes.txt")).failed(&place);
        assert!(!sandbox.exists(&file) && sandbox.exists("notes.txt"));
        sandbox.shepherd(&["held", "list"]).ok().has(&file);

        let other = language.text(&language.function.replace("NAME", "Other"));
        coder.write(&file, &other).ok();
        coder.edit(&file, "Other", "Slugify").failed(&place);
        coder.shell(&format!("sed -i s/Other/Slugify/ {file}")).failed(&place);
        assert_eq!(sandbox.read(&file), other);
        coder.stop();

        let prompt = format!("Scope: {file}\nJustify-New: ids have rules of their own");
        main.dispatch("coder", &prompt).write(&file, &rival).ok();
        let found = sandbox.shepherd(&["dups", "--json"]).json();
        assert_eq!(found["duplicates"][0]["symbols"].as_array().map(Vec::len), Some(2), "{found}");
    }
}

#[test]
fn an_ordinary_refactor_raises_no_duplicate() {
    for language in &LANGUAGES {
        let sandbox = language.project();
        sandbox.shepherd(&["dups"]).ok();
        let [text, moved, third] = ["text", "moved", "third"].map(|stem| language.file(stem));
        let function = language.text(language.function);
        let main = Agent::main(&sandbox);
        let mut coder = main.dispatch("coder", "Scope: src/**, other/**");

        coder.write(&text, &function.replace("text)", "text )")).ok();
        // Add, then remove.
        coder.write(&moved, &function).ok();
        coder.write(&text, &language.text(language.re_export)).ok();
        // Remove, then add.
        coder.write(&moved, language.head).ok();
        coder.write(&third, &language.text(language.rival)).ok();
        coder.shell(&format!("mv {third} {moved}")).ok();
        coder.write(&language.file("page"), &language.text(language.method)).ok();
        coder.write(language.test.0, &language.text(language.test.1)).ok();
        coder.shell("sed -i s/Slugify/Slug/g $(grep -rl Slugify src)").ok();
        coder.shell("sed -i s/Slug/Slugify/g $(grep -rl Slug src)").ok();
        coder.write(&format!("other/{}", language.manifest), "").ok();
        coder.write(&format!("other/{text}"), &function).ok();

        assert_eq!(sandbox.shepherd(&["dups", "--json"]).json(), json!({"duplicates": []}));
    }
}

#[test]
fn a_lanes_coder_meets_the_gate_unless_its_task_justifies_it() {
    let plan = ONE_LANE
        .replace("Touch: a.txt", "Touch: a.py")
        .replace("Touch: b.txt", "Touch: b.py\n  - Justify-New: ids have rules of their own");
    let sandbox = words::project(&plan);
    sandbox.write("text.py", PYTHON.text(PYTHON.function)).commit("Add a function");
    let mut root = executing(&sandbox, "root");
    assert!(sandbox.read(TASKS).contains("Justify-New"));
    let (steps, rival) = (next(&mut root), PYTHON.text(PYTHON.rival));
    let [first, second] = ["coder 1.1", "coder 1.2"].map(|name| steps.assignment(name));
    let [mut a, mut b] = [&first, &second].map(|job| root.send(job));
    a.write(&first.in_lane("a.py"), &rival).failed("text.py:1");
    a.shell(&heredoc("a.py", &rival)).failed("text.py:1");
    a.shell("shepherd dups slugify").ok().has("text.py:1");
    b.shell(&heredoc("b.py", &rival)).ok();
    b.write(&second.in_lane("b.py"), "").ok();
    b.write(&second.in_lane("b.py"), &rival).ok();
}

#[test]
fn a_stale_or_damaged_index_causes_no_refusal() {
    let sandbox = PYTHON.project();
    let found = sandbox.shepherd(&["dups", "SLUG_", "--json"]).cwd("src").json();
    let symbol = json!({"name": "Slugify", "kind": "function", "path": "src/text.py", "line": 1});
    assert_eq!(found, json!({"symbols": [symbol]}));
    sandbox.write("src/text.py", "");
    let main = Agent::main(&sandbox);
    let mut coder = main.dispatch("coder", "Scope: src/new.py");
    coder.write("src/new.py", &PYTHON.text(PYTHON.rival)).ok();

    sandbox.sh("for db in .shepherd/state/symbols/*.db; do yes | head -c 9000 > $db; done").ok();
    sandbox.write("src/text.py", "def taken():\n    pass\n");
    coder.write("src/new.py", "def fresh():\n    pass\n").ok();
    coder.write("src/new.py", "def taken():\n    pass\n").failed("src/text.py:1");
    sandbox.shepherd(&["dups", "fresh"]).ok().has("src/new.py:1");
}

fn project_of(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new(BINARY);
    for (path, text) in files {
        sandbox.write(path, text);
    }
    init(&sandbox);
    sandbox
}

const RUN: &str = "pub fn run() {\n    one();\n}\n";
const OTHER_RUN: &str = "pub fn run(a: u8) {\n    two(a);\n}\n";

#[test]
fn a_repair_or_an_undo_adds_nothing() {
    let good =
        "export function first() {\n  if (a) {\n    b();\n  }\n}\nexport function run() {}\n";
    let conflict = "<<<<<<< HEAD\npub fn run(z: u8) {\n=======\npub fn run(q: u8) {\n>>>>>>> s\n    one();\n}\n";
    let sandbox = project_of(&[
        ("a/x.ts", &good.replace("  }\n", "")),
        ("a/x.rs", conflict),
        ("b/y.ts", "export function run() {}\nexport function taken() {}\n"),
        ("b/y.rs", OTHER_RUN),
    ]);
    let main = Agent::main(&sandbox);
    let mut coder = main.dispatch("coder", "Scope: a/**");
    coder.write("a/x.ts", &format!("{good}export function taken() {{}}\n")).failed("`taken`");
    coder.write("a/x.ts", &format!("import z from 'z';\n{good}")).ok();
    coder.write("a/x.rs", RUN).ok();
    coder.stop();

    let sandbox = project_of(&[("a/x.rs", RUN), ("b/y.rs", OTHER_RUN)]);
    let main = Agent::main(&sandbox);
    let mut coder = main.dispatch("coder", "Scope: a/**");
    coder.write("a/x.rs", "").ok();
    coder.stop();
    let mut coder = main.dispatch("coder", "Scope: a/**");
    coder.shell(&heredoc("a/x.rs", RUN)).ok();
    coder.write("a/z.rs", "pub fn run() {\n    three();\n}\n").failed("DEDUP-HIT");
}

#[test]
fn a_confined_command_can_search_with_or_without_an_index() {
    let sandbox = project_of(&[("x.rs", RUN)]);
    let main = Agent::main(&sandbox);
    let mut coder = main.dispatch("coder", "Scope: y.rs");
    coder.shell("shepherd dups run > $TMPDIR/o && cat $TMPDIR/o").ok().has("x.rs:1");
    sandbox.shepherd(&["dups"]).ok();
    let command = "echo 'pub fn rerun() {}' > y.rs; shepherd dups run";
    coder.shell(command).ok().has("x.rs:1").has("y.rs:1");
}

#[test]
fn a_move_may_cross_packages_and_a_new_package_needs_its_manifest() {
    let sandbox = project_of(&[
        ("a/Cargo.toml", ""),
        ("a/src/x.rs", RUN),
        ("b/Cargo.toml", ""),
        ("b/src/y.rs", OTHER_RUN),
    ]);
    let main = Agent::main(&sandbox);
    let mut coder = main.dispatch("coder", "Scope: a/**, b/new/**, b/src/x.rs, b/src/z.rs");
    coder.write("b/new/src/lib.rs", RUN).failed("write b/new/Cargo.toml first");
    coder.shell("mv a/src/x.rs b/src/x.rs").ok();
    // The new one in `a` does not use up the removal that makes the one in `b` a move.
    let different = heredoc("b/src/z.rs", "pub fn run() {\n    three();\n}\n");
    coder.shell(&(different + "mv b/src/x.rs a/src/x.rs")).ok();
}

#[test]
fn variants_and_excluded_files_are_neither_refused_nor_listed() {
    let under = |cfg: &str| format!("#[cfg({cfg})]\n{RUN}");
    let sandbox = project_of(&[("a.rs", &under("unix")), ("Btn.ios.js", "export class Btn {}")]);
    sandbox.sh("echo out/ > ~/rules; git config core.excludesFile '~/rules'").ok();
    sandbox.write("out/a.rs", RUN);
    let main = Agent::main(&sandbox);
    let mut coder = main.dispatch("coder", "Scope: b.rs, Btn.android.js");
    coder.write("b.rs", RUN).failed("a.rs:2");
    coder.write("b.rs", &under("unix")).failed("a.rs:2");
    coder.write("b.rs", &under("windows")).ok();
    coder.write("Btn.android.js", "export class Btn {}").ok();
    assert_eq!(sandbox.shepherd(&["dups", "--json"]).json(), json!({"duplicates": []}));
    sandbox.shepherd(&["dups", "run"]).ok().has("a.rs:2").has("b.rs:2");
}

#[test]
fn a_check_cannot_land_the_duplicate_that_its_coder_may_not() {
    let sandbox = RUST.project();
    sandbox.write("gen.sh", heredoc("src/new.rs", &RUST.text(RUST.rival)));
    sandbox.write(TASKS, "- [ ] 1.1 Generate\n  - Touch: src/new.rs\n  - Run: sh gen.sh\n");
    let mut main = Agent::main(&sandbox);
    let mut coder = main.dispatch("coder", "Task: csv-export#1.1");
    coder.shell("sh gen.sh").failed("DEDUP-HIT");
    for asker in [&mut coder, &mut main] {
        asker.shell("shepherd verify --change csv-export --task 1.1").has("held back");
        assert!(!sandbox.exists("src/new.rs"));
    }
}
