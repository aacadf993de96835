//! Matching, overlap and containment, and that the three agree.

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::select;
use shepherd_policy::{Folding, RepoPath, Scope};

fn scope(entries: &str) -> Scope {
    Scope::new(entries.split(", ")).unwrap()
}

fn path(text: &str) -> RepoPath {
    RepoPath::new(text).unwrap()
}

#[test]
fn each_kind_of_entry_holds_what_it_should() {
    for (entries, inside, outside) in [
        ("src", "src src/a src/x/.y", "srcs lib/src"),
        ("./src//, /lib", "src/a lib/a", "x/lib"),
        ("*.md", "a.md .a.md", "docs/a.md a.mdx"),
        ("src/*", "src/a", "src/a/b"),
        ("src/*/", "src/a/b/c", "lib/a/b"),
        ("src/**/*.rs", "src/a.rs src/x/y/a.rs", "a.rs src/a.py"),
        ("caf?.md, v[0-9], w[!a]", "café.md v1 wb", "caf.md vx wa"),
        ("{a,b/{c,d}}/x", "a/x b/d/x/y", "b/x c/x"),
        ("app/[id]/page.tsx", "app/[id]/page.tsx", "app/i/page.tsx"),
        ("app/[[...slug]]/**", "app/[[...slug]]/page.tsx", "app/s/page.tsx"),
        ("{{name}}/a[1].txt", "{{name}}/a[1].txt", "name/a1.txt"),
        ("src, !src/gen, src/gen/keep", "src/a src/gen/keep", "src/gen src/gen/a"),
        (".", "a .b/c", ""),
    ] {
        let scope = scope(entries);
        for (paths, expected) in [(inside, true), (outside, false)] {
            for name in paths.split_whitespace() {
                assert_eq!(scope.contains(&path(name)), expected, "{name} in {entries}");
            }
        }
    }
}

#[test]
fn neighbours_do_not_overlap_and_real_rivals_do() {
    for (left, right, overlaps) in [
        ("src/export", "src/exports", false),
        ("src/**/*.rs", "src/**/*.py", false),
        ("src/a.rs", "**/*.md", false),
        ("src, !src/gen", "src/gen/**", false),
        ("src", "src/a.rs", true),
        ("src/**", "**/*.md", true),
        ("src/a*", "src/*b", true),
        ("{a,b}/**", "b/x", true),
    ] {
        assert_eq!(
            scope(left).overlap_given(&scope(right), &has_extension).is_some(),
            overlaps,
            "{left} / {right}"
        );
        assert_eq!(
            scope(right).overlap_given(&scope(left), &has_extension).is_some(),
            overlaps,
            "{right} / {left}"
        );
    }
    let prose = scope("src").markdown_only();
    assert_eq!(prose.overlap_given(&scope("src/**/*.rs"), &has_extension), None);
    assert_eq!(
        prose.overlap_given(&scope("src/README.MD"), &has_extension),
        Some(("src", "src/README.MD"))
    );
}

#[test]
fn a_part_is_within_and_anything_more_is_named() {
    for (inner, outer, beyond) in [
        ("src/a/**, src/b.rs", "src", None),
        ("src/x/a.rs", "src/**/*.rs", None),
        ("src/**, !src/gen", "src, !src/gen", None),
        ("src/a, lib", "src/**", Some("lib")),
        ("src/x", "src/**/*.rs", Some("src/x")),
        ("src/**", "src, !src/gen", Some("src/**")),
    ] {
        assert_eq!(
            scope(inner).beyond_given(&scope(outer), &has_extension),
            beyond,
            "{inner} in {outer}"
        );
    }
    let is_file = |_: &str| false;
    assert_eq!(scope("next.js").beyond_given(&scope("*.js"), &is_file), Some("next.js"));
}

#[test]
fn an_entry_that_cannot_be_used_says_why() {
    let wide = format!("{}{}", "{a,b}".repeat(6), "x".repeat(900));
    for (entries, problem) in [
        (vec![" ".to_owned()], "is empty"),
        (vec!["!".to_owned()], "is empty"),
        (vec!["src/../lib".to_owned()], "holds `..`"),
        (vec!["{..,a}/b".to_owned()], "holds `..`"),
        (vec!["a".repeat(1025)], "1024 bytes"),
        (vec![format!("/!{}", "a".repeat(1022))], "1024 bytes"),
        (vec!["{a,b}".repeat(7)], "64 alternatives"),
        (vec!["a".to_owned(); 1001], "1000 entries"),
        (vec![wide; 5], "256 KiB"),
    ] {
        let error = Scope::new(entries).unwrap_err().to_string();
        assert!(error.contains(problem), "{error}");
    }
    for entries in [vec!["a".repeat(1024)], vec!["{a,b}".repeat(6)], vec!["a".repeat(200); 1000]] {
        assert!(Scope::new(entries).is_ok());
    }
}

/// Every path of up to three of a few names.
static PATHS: LazyLock<Vec<RepoPath>> = LazyLock::new(|| {
    let names = ["a", "b", "ab", "a.md", "b.MD"];
    let deeper = |paths: &[String]| -> Vec<String> {
        paths.iter().flat_map(|above| names.map(|name| format!("{above}/{name}"))).collect()
    };
    let one = deeper(&[".".to_owned()]);
    let two = deeper(&one);
    [deeper(&two), two, one].concat().iter().map(|text| path(text)).collect()
});

fn any_scope() -> impl Strategy<Value = Scope> {
    let name = select(
        "a b a.md b.MD * ** ** *.md a* *b ? [a-b] [!a]* {a,b} {a/b,*.md}"
            .split(' ')
            .collect::<Vec<_>>(),
    );
    let entry = (select(vec!["", "", "./", "!"]), prop::collection::vec(name, 1..4), "/?");
    let entry = entry.prop_map(|(sign, names, end)| format!("{sign}{}{end}", names.join("/")));
    prop::collection::vec(entry, 1..4).prop_map(|entries| Scope::new(entries).unwrap())
}

proptest! {
    #![proptest_config(crate::seeded(600))]

    #[test]
    fn a_path_in_both_is_an_overlap(left in any_scope(), right in any_scope(), prose: bool) {
        let left = if prose { left.markdown_only() } else { left };
        let overlaps = left.overlap_given(&right, &|_| false).is_some();
        prop_assert_eq!(overlaps, right.overlap_given(&left, &|_| false).is_some());
        let shared = PATHS.iter().find(|path| left.contains(path) && right.contains(path));
        prop_assert!(overlaps || shared.is_none(), "{:?} is in {} and {}", shared, left, right);
    }

    #[test]
    fn a_scope_within_another_holds_no_further_path(inner in any_scope(), outer in any_scope()) {
        let further = PATHS.iter().find(|path| inner.contains(path) && !outer.contains(path));
        let is_beyond = inner.beyond_given(&outer, &|_| false).is_some();
        prop_assert!(is_beyond || further.is_none(), "{:?} is in {}, not {}", further, inner, outer);
    }

    #[test]
    fn a_scope_can_be_handed_on_whole_and_stored(scope in any_scope()) {
        prop_assert_eq!(scope.beyond_given(&scope, &has_extension), None, "{}", scope);
        prop_assert_eq!(scope.beyond_given(&Scope::everything(), &has_extension), None);
        let stored: Scope = serde_json::from_value(serde_json::json!(scope)).unwrap();
        prop_assert_eq!(stored, scope);
    }

    #[test]
    fn a_path_always_matches_itself(text in r"[aé\[\]{}*?\\-]{1,6}(/[a!\[\]{},]{1,4})?") {
        prop_assert!(Scope::new([&text]).unwrap().contains(&path(&text)));
    }
}

/// Stands in for a work tree in which no path exists yet.
fn has_extension(path: &str) -> bool {
    std::path::Path::new(path).extension().is_some()
}

#[test]
fn a_folded_scope_holds_each_spelling_that_its_file_system_takes_for_the_same() {
    // Whether it holds the path when nothing is folded, when forms are, and when case is too.
    for (entries, file, expected) in [
        ("src/*.RS", "Src/a.rs", [false, false, true]),
        ("src, !src/gen", "src/GEN/a", [true, true, false]),
        ("caf\u{e9}", "cafe\u{301}/a", [false, true, true]),
        ("CAFE\u{301}", "caf\u{e9}/a", [false, false, true]),
        ("caf?.md", "cafe\u{301}.md", [false, true, true]),
        ("v[A-C]", "vb", [false, false, true]),
        ("stra\u{df}e", "STRASSE", [false, false, true]),
        ("caf\u{e9}", "cafe", [false, false, false]),
    ] {
        let (scope, foldings) = (scope(entries), [Folding::Exact, Folding::Forms, Folding::Case]);
        assert_eq!(
            foldings.map(|it| scope.folded(it).contains(&path(file))),
            expected,
            "{entries}"
        );
        assert_eq!(scope.folded(Folding::Case).to_string(), entries);
    }
}
