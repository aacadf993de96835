//! Putting outside text into Markdown, where it must not become a link, an image, HTML, a heading
//! or, on a forge, a mention or a reference that closes an issue.

use itertools::Itertools;

const MARKUP: &str = "\\`*_[]<>&~|#@$";

/// `text` on one line, as a code span.
pub(crate) fn code(text: &str) -> String {
    let text = words(text).join(" ");
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or_default();
    let (fence, pad) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
    format!("{fence}{pad}{text}{pad}{fence}")
}

/// `text` on one line. Its own code spans stay, and any other word that could be markup becomes one,
/// since a forge follows a mention even through a backslash.
pub(crate) fn prose(text: &str) -> String {
    let (all, mut shown) = (words(text), Vec::new());
    let mut rest = &all[..];
    while let [first, ..] = rest {
        let is_open =
            first.matches('`').count() == 1 && first.trim_start_matches('(').starts_with('`');
        let end = rest.iter().skip(1).position(|word| word.contains('`')).filter(|_| is_open);
        let (piece, after) = rest.split_at(end.map_or(1, |at| at + 2));
        shown.push(set_off(&piece.join(" ")));
        rest = after;
    }
    let line = shown.join(" ");
    // At the start of a line, these would begin a list or underline a heading.
    let digits = line.len() - line.trim_start_matches(|c: char| c.is_ascii_digit()).len();
    match line.split_at(digits) {
        ("", rest) if rest.starts_with(['-', '+', '=']) => format!("\\{rest}"),
        (number, rest) if digits > 0 && matches!(rest.split(' ').next(), Some("." | ")")) => {
            format!("{number}\\{rest}")
        }
        _ => line,
    }
}

/// Makes a code span of `piece`, but for the punctuation round it, if it could be markup.
fn set_off(piece: &str) -> String {
    let is_link = piece.contains("://") || piece.contains("www.");
    if !is_link && !piece.contains(|c| MARKUP.contains(c)) {
        return piece.to_owned();
    }
    let (open, rest) = piece.strip_prefix("(`").map_or(("", piece), |_| piece.split_at(1));
    let core = rest.trim_end_matches(['.', ',', ';', ':', '!', '?']);
    let core = core.strip_suffix(')').filter(|it| it.ends_with('`')).unwrap_or(core);
    let inner = core.strip_prefix('`').and_then(|it| it.strip_suffix('`'));
    let inner = inner.filter(|it| !it.trim().is_empty() && !it.contains('`')).unwrap_or(core);
    format!("{open}{}{}", code(inner), &rest[core.len()..])
}

/// Control characters, and those that reverse the direction of text, count as spaces.
fn words(text: &str) -> Vec<&str> {
    let reverses = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let is_gap = |c: char| c.is_whitespace() || c.is_control() || reverses(c);
    text.split(is_gap).filter(|word| !word.is_empty()).collect_vec()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

    use super::{code, prose};

    #[test]
    fn ordinary_words_read_as_they_were_written() {
        for (text, shown) in [
            ("Add `to csv`, and (`a`).", "Add `to csv`, and (`a`)."),
            (
                "Call to_csv, as @ann said: fixes #12.",
                "Call `to_csv`, as `@ann` said: fixes `#12`.",
            ),
            ("1. See\nhttps://a.example/b", "1\\. See `https://a.example/b`"),
        ] {
            assert_eq!(prose(text), shown);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(17), cases: 2000, ..Default::default() })]

        #[test]
        fn any_text_stays_text(text in r"a?([-+=*_`~<>\[\]()!#@&|$\\.:\n ]|1|a|`|<b>|&lt;|://){1,14}") {
            let bare = |text: &str| text.replace(['`', ' ', '\n'], "");
            for line in [prose(&text), code(&format!("a{text}"))] {
                let mut seen = String::new();
                for event in Parser::new_ext(&line, Options::ENABLE_STRIKETHROUGH | Options::ENABLE_MATH) {
                    match event {
                        Event::Text(plain) if !plain.contains(['@', '#']) => seen += &plain,
                        Event::Code(span) => seen += &span,
                        Event::Start(Tag::Paragraph) | Event::End(TagEnd::Paragraph) => {}
                        other => panic!("{line:?} holds {other:?}"),
                    }
                }
                prop_assert!(bare(&seen).ends_with(&bare(&text)), "{line:?} shows {seen:?}");
            }
        }
    }
}
