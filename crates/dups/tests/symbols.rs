//! What counts as a symbol in each language.
#![cfg(test)]

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use shepherd_dups::symbols::{
    Error, Language, MAX_BYTES, PackageRule, Site, are_variants, may_have_symbols, symbols,
    symbols_of_versions,
};

fn found(path: &str, text: &str) -> String {
    let symbols = symbols(path, text).unwrap();
    let each = symbols
        .iter()
        .map(|symbol| format!("{} {}:{}", symbol.kind.as_str(), symbol.name, symbol.line));
    each.collect::<Vec<_>>().join(", ")
}

#[test]
fn rust_gives_public_items() {
    let text = "/// Docs\n#[inline]\npub async fn load() {}\npub struct Row;\npub enum Mode {}\npub trait Sink {}
pub type Id = u8;\npub const MAX: u8 = 1;\npub static NAME: &str = \"\";\n#[macro_export]\nmacro_rules! row { () => {} }
#[cfg(not(test))]\npub fn r#match() {}";
    assert_eq!(
        found("src/lib.rs", text),
        "function load:3, struct Row:4, enum Mode:5, trait Sink:6, type Id:7, constant MAX:8, \
         variable NAME:9, macro row:11, function match:13"
    );
}

#[test]
fn rust_leaves_out_what_repeats_by_right() {
    let text = "#[cfg(unix)] pub fn open() {}\n#[cfg(windows)] pub fn open() {}
fn private() {} pub(crate) fn inner() {} pub use other::Thing; pub mod other; pub fn main() {}
impl Row { pub fn new() {} } macro_rules! local { () => {} } pub type Result<T> = std::result::Result<T, E>;
#[cfg(test)] /* why */ pub fn helper() {} #[cfg(all(test, unix))] pub struct Fake;
#[tokio::test] pub async fn works() {} #[cfg(test)] mod tests { pub fn fixture() {} }
const S: &str = \"pub fn quoted() {}\"; // pub fn commented() {}";
    assert_eq!(found("src/lib.rs", text), "function open:1");
    assert_eq!(found("src/support.rs", "#![cfg(test)]\npub fn helper() {}"), "");
}

#[test]
fn typescript_gives_named_exports() {
    let text = "export function parse(a: string): A;\nexport function parse(a: any) { return <A>a; }
export abstract class Base { run() {} }\nexport interface Row {}\nexport type Id = string;\nexport const enum Mode {}
export const format = async () => {}, LIMIT = 3;\nexport let count = 0;\nfunction late() {}\nclass Inner {}
export { late, Inner as Outer };\nexport declare function native(): void;\n@sealed\nexport class Marked {}";
    assert_eq!(
        found("src/a.ts", text),
        "function parse:1, class Base:3, interface Row:4, type Id:5, enum Mode:6, function \
         format:7, constant LIMIT:7, variable count:8, function late:9, class Outer:10, function \
         native:12, class Marked:14"
    );
    assert_eq!(
        found("src/a.tsx", "export const Card = () => <p>it's</p>;\nexport class B {}"),
        "function Card:1, class B:2"
    );
}

#[test]
fn scripts_leave_out_re_exports_and_entry_points() {
    let text = "import { a } from './a'; import * as b from './b'; export { a }; export const c = b.c;
export * from './d'; export { e } from './e'; export type { F } from './f'; function g() {} export { g as default };
export default function Page() {} export async function GET() {} export const metadata = {}; function hidden() {}";
    assert_eq!(found("src/index.ts", text), "");
    let loader = "export function loader() {}";
    assert_eq!(found("app/routes/home.tsx", loader), "");
    assert_eq!(found("src/images.js", loader), "function loader:1");
}

#[test]
fn common_js_gives_what_it_declares() {
    let text = "const { join } = require('path'); const fs = require('fs');\nfunction read() {}\nclass Store {}
module.exports = { read, Db: Store, join, fs, name: 'ping', execute() {} };\nexports.write = () => {};
module.exports.other = require('./other');";
    assert_eq!(found("lib/a.cjs", text), "function read:2, class Db:3, function write:5");
}

#[test]
fn python_gives_public_definitions() {
    let text = "from a import b\n@overload\ndef parse(a: int): ...\ndef parse(a): ...\n@dataclass\nclass Row:
    def method(self): ...\nasync def fetch(): ...\nLIMIT: int = 3\ntype Pair[T] = tuple[T, T]\ndef _private(): ...
def main(): ...\nlogger = get()\nT = TypeVar('T')\nSIZE = a.SIZE\ndef test_it(): ...\n@app.get('/')\ndef index(): ...
class Case(unittest.TestCase): ...\n";
    assert_eq!(
        found("pkg/a.py", text),
        "function parse:3, class Row:6, function fetch:8, constant LIMIT:9, type Pair:10"
    );
    assert_eq!(found("pkg/a.py", "__all__ = ['a']\ndef a(): ...\ndef b(): ...\n"), "function a:2");
}

#[test]
fn go_gives_exported_names() {
    let text = "package a\nfunc Parse() {}\nfunc (r Row) Method() {}\nfunc private() {}\nfunc init() {}
type (\n\tRow struct{}\n\tSink interface{}\n)\ntype ID int\ntype Reader = io.Reader\nconst (\n\tA, B = 1, 2\n\tc = 3\n)
var (\n\tErrGone = errors.New(\"gone\")\n)\nvar Ünder int\n";
    assert_eq!(
        found("a/a.go", text),
        "function Parse:2, struct Row:7, interface Sink:8, type ID:10, constant A:13, constant \
         B:13, variable ErrGone:17, variable Ünder:19"
    );
    assert_eq!(found("a/a.go", "//go:build !windows\n\npackage a\nfunc Open() {}\n"), "");
}

#[test]
fn tests_and_other_files_are_not_read() {
    let skipped = "tests/a.rs crates/a/benches/b.rs src/bin/a.rs src/a/tests.rs build.rs \
        src/a.test.ts src/a.spec.jsx src/__tests__/a.js src/a.d.ts src/A.stories.tsx \
        vite.config.ts test_a.py a/a_test.py conftest.py app/migrations/0001.py a_test.go \
        a_linux.go testdata/a.go README.md Makefile a.rs/notes";
    for path in skipped.split_whitespace() {
        assert!(!may_have_symbols(path), "{path}");
    }
    for path in
        "src/build.rs src/contest.rs src/latest.ts src/spec.ts src/db.config.ts attest.py linux.go"
            .split(' ')
    {
        assert!(may_have_symbols(path), "{path}");
    }
    assert_eq!(found("tests/a.rs", "pub fn helper() {}"), "");
}

#[test]
fn only_a_cfg_that_needs_tests_marks_one() {
    let counts = |cfg: &str| !found("a.rs", &format!("#[cfg({cfg})] pub fn a() {{}}")).is_empty();
    for cfg in ["any(test, unix)", "not(any(test, unix))", "feature = \"latest\""] {
        assert!(counts(cfg), "{cfg}");
    }
    for cfg in ["all(any(unix, windows), test,)", "any(test, feature = \"test-utils\")"] {
        assert!(!counts(cfg), "{cfg}");
    }
}

#[test]
fn only_cargos_own_examples_are_exempt() {
    for path in
        ["examples/a.rs", "examples/a/b.rs", "src/c/examples/a.rs", "examples/c/examples/a.rs"]
    {
        assert!(!may_have_symbols(path), "{path}");
    }
    assert!(may_have_symbols("examples/app/src/a.rs") && may_have_symbols("src/examples/a.rs"));
}

#[test]
fn a_name_imported_under_another_is_passed_on() {
    for (path, text) in [
        (
            "a.ts",
            "import { A as B, C as D } from './b';\nexport const A = B;\nexport type C<T> = D<T>;",
        ),
        ("a.py", "from b import A as B\nA = B\n"),
        ("a.rs", "use b::A as B;\npub type A = B;"),
    ] {
        assert_eq!(found(path, text), "", "{path}");
    }
    assert_eq!(found("a.ts", "const B = 1;\nexport const A = B;"), "constant A:2");
}

#[test]
fn a_function_is_one_however_it_ends_or_is_wrapped() {
    let text = "export const name = (u) => u.name;
export const A = React.memo(forwardRef(() => <a />));\nexport const b = list.map(() => 1);";
    assert_eq!(found("a.tsx", text), "function name:1, function A:2, constant b:3");
}

#[test]
fn all_is_read_past_comments_and_through_calls() {
    let text = "__all__ = [  # don't drop 'd'\n    'a',\n]\n__all__.append('b')\n__all__ += ['c']
def a(): ...\ndef b(): ...\ndef c(): ...\ndef d(): ...\n";
    assert_eq!(found("a.py", text), "function a:6, function b:7, function c:8");
}

#[test]
fn go_reads_all_that_is_above_the_package_clause() {
    for mark in ["// +build !linux", "// Code generated by x. DO NOT EDIT."] {
        let text = format!("{}\n{mark}\n\npackage a\nfunc Open() {{}}\n", "// Licence\n".repeat(9));
        assert_eq!(found("a.go", &text), "", "{mark}");
    }
}

#[test]
fn variants_are_told_by_their_paths() {
    let are = |case: &str| {
        let [name, one, other] = case.split(' ').collect::<Vec<_>>()[..] else { panic!("{case}") };
        are_variants(name, Site { path: one, condition: "" }, Site { path: other, condition: "" })
    };
    for case in [
        "open sys/unix.rs sys/windows.rs",
        "open sys/unix/fs.rs sys/mod.rs",
        "Btn Btn.ios.tsx Btn.android.tsx",
        "Btn Btn.web.tsx Btn.tsx",
        "read io/node.ts io/browser.ts",
        "Command commands/a.py commands/b.py",
        "DEBUG settings/base.py settings/heroku.py",
        "environment environment.ts environment.prod.ts",
        "upgrade db/versions/a.py db/versions/b.py",
        "register plugins/a/index.js plugins/b/index.js",
        "generateSitemaps app/a/sitemap.ts app/b/sitemap.ts",
    ] {
        assert!(are(case), "{case}");
    }
    for case in [
        "open sys/unix/a.rs sys/unix/b.rs",
        "Open a/dev.go a/prod.go",
        "slug user.service.ts client.ts",
        "slug settings/a.py settings/b.py",
        "LIMIT a/config.py b/config.py",
        "run plugins/a/x.js plugins/a/y.js",
        "run commands/a.js text.js",
        "slug commands/a.js commands/b.js",
        "slug src/text.ts src/browser-utils.ts",
        "slug src/production/orders.py src/text.py",
    ] {
        assert!(!are(case), "{case}");
    }
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    for (path, text) in [
        ("a.rs", "pub fn one() {}\n\npub fn two() {}\n"),
        ("a.ts", "export function one() {}\n\nexport function two() {}\n"),
        ("a.py", "def one():\n    pass\ndef two():\n    pass\n"),
    ] {
        let typed = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        assert_eq!(found(path, &typed), "function one:1, function two:3", "{path}");
    }
}

#[test]
fn a_syntax_error_hides_only_its_own_item() {
    assert_eq!(
        found("a.rs", "pub fn a() { let = ; }\npub fn b() {}"),
        "function a:1, function b:2"
    );
}

#[test]
fn size_is_limited_and_nesting_is_harmless() {
    assert_eq!(symbols("a.py", &"#".repeat(MAX_BYTES + 1)), Err(Error::TooLarge));
    let deep = format!("export const a = {}1{};", "[".repeat(20_000), "]".repeat(20_000));
    assert_eq!(found("a.js", &deep), "constant a:1");
}

#[test]
fn a_package_is_a_manifests_folder_except_in_go() {
    let rule = |path| Language::of(path).unwrap().package_rule();
    assert_eq!(rule("a.rs"), PackageRule::Manifest(&["Cargo.toml"]));
    assert_eq!(rule("a.tsx"), rule("a.mjs"));
    assert_eq!(rule("a.go"), PackageRule::Folder);
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_later_version_has_the_symbols_that_it_has_alone(
        (path, form) in prop::sample::select(vec![
            ("a.rs", "pub fn X() {\n    1\n}\n"),
            ("a.ts", "export function X() {\n  1;\n}\n"),
            ("a.js", "export const X = 1;\r\n"),
            ("a.py", "def X():\n    pass\n"),
            ("a.go", "func X() {\n}\n"),
        ]),
        names in prop::array::uniform2("[ABÉ \n]{0,6}"),
        trim in any::<bool>(),
    ) {
        let item = |name: char| if name.is_whitespace() { "\n".into() } else { form.replace('X', &name.to_string()) };
        let [before, after] = names.map(|names| names.chars().map(item).collect::<String>());
        let versions = [if trim { before.trim_end() } else { &before }, &after];
        prop_assert_eq!(symbols_of_versions(path, versions).unwrap().map(|it| it.symbols), versions.map(|text| symbols(path, text).unwrap()));
    }

    #[test]
    fn every_symbol_is_on_the_line_that_it_names(
        path in prop::sample::select(vec!["a.rs", "a.ts", "a.tsx", "a.js", "a.py", "a.go"]),
        text in r"(pub fn |pub struct |export |const |function |class |def |func |type |A|b|É|\(\)|\{\}|[(){}:;=\x22 \n]){0,40}",
    ) {
        for symbol in symbols(path, &text).unwrap() {
            let from_line: Vec<_> = text.split('\n').skip(symbol.line - 1).collect();
            prop_assert!(from_line[0].contains(symbol.name.lines().next().unwrap()), "{symbol:?}");
        }
    }
}
