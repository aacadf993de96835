//! No text overflows the stack, runs away or panics.

use proptest::prelude::*;
use shepherd_shell::{GitEffect, MAX_BYTES, MAX_COMMANDS, read};

use crate::seeded;

fn problem(text: &str) -> String {
    let reading = read(text);
    assert_eq!((reading.git, reading.read_only), (GitEffect::Unknown, false));
    reading.problem.unwrap()
}

#[test]
fn a_syntax_error_names_its_line() {
    assert_eq!(problem("ls\nif a; then b; done"), "line 2: expected `fi`, found `done`");
}

#[test]
fn a_subscript_may_start_with_an_equals_sign() {
    for text in ["d[=]=1", "d[==é]]=", "d[=a]=1 ls"] {
        assert!(!read(text).read_only, "{text}");
    }
}

#[test]
fn size_is_limited() {
    assert!(problem(&"a".repeat(MAX_BYTES + 1)).contains("longer"));
    assert!(problem(&"ls;".repeat(MAX_COMMANDS + 1)).contains("commands"));
    assert!(problem("ls\0").contains("NUL"));
    assert!(read(&format!("cat <<'EOF'\n{}EOF", "a line of text\n".repeat(60_000))).read_only);
}

#[test]
fn nesting_is_limited_within_the_stack_that_wasm_has() {
    let check = || {
        for opener in [
            "( ", "{ ", "$(", "\"$(", "${a:-", "$((", "<(", "a=(", "if ", "f() { ", "coproc ",
            "eval ", "env ", "${a[",
        ] {
            assert!(problem(&format!("{}ls", opener.repeat(2_000))).contains("nests"), "{opener}");
        }
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(check).unwrap().join().unwrap();
    assert!(read(&format!("{}ls{}", "echo $(".repeat(20), ")".repeat(20))).read_only);
}

#[test]
fn reading_the_same_text_again_and_again_is_cut_short() {
    let ambiguous = format!("{}ls{}", "$((".repeat(20), ") )".repeat(20));
    let repeated = format!("find . {}", "-exec sh \\; ".repeat(5_000));
    assert!(problem(&ambiguous).contains("commands"));
    assert!(problem(&repeated).contains("too many scripts"));
}

fn soup() -> impl Strategy<Value = String> {
    const WORDS: &str = "git sh -c eval xargs -I find -exec env sed cd push -- -é a= if then fi \
        for in do done case esac << EOF $( ${ $' [[ ]]";
    let marks = "-$(){}[]<>|&;'\"`\\#~*=:é0\n\t      ".chars().map(String::from);
    let tokens: Vec<String> = WORDS
        .split(' ')
        .flat_map(|word| [word.to_owned(), format!("{word} ")])
        .chain(marks)
        .collect();
    prop::collection::vec(prop::sample::select(tokens), 0..20).prop_map(|tokens| tokens.concat())
}

proptest! {
    #![proptest_config(seeded(4_000))]

    #[test]
    fn any_text_gives_a_consistent_reading(text in soup()) {
        let reading = read(&text);
        prop_assert!(!reading.read_only || reading.git <= GitEffect::Read && reading.problem.is_none());
        prop_assert!(reading.commands.iter().all(|command| command.plain || !command.read_only));
    }

    #[test]
    fn any_text_is_inert_in_quotes_and_in_a_quoted_heredoc(text in soup()) {
        let reading = read(&format!("echo '{}' \"$(cat <<'END'\n{text}\nEND\n)\"", text.replace('\'', r"'\''")));
        prop_assert_eq!((reading.git, reading.read_only), (GitEffect::None, true));
        prop_assert_eq!(reading.commands[1].words[1].as_ref(), Some(&text));
    }

    #[test]
    fn nothing_that_follows_makes_a_write_read_only(text in soup()) {
        let reading = read(&format!("git commit\n{text}"));
        prop_assert!(reading.git >= GitEffect::Unknown && !reading.read_only);
    }
}
