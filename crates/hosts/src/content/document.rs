//! One authored prompt: Markdown under front matter, within its limits.

use std::ops::RangeInclusive;

use serde::Serialize;

/// Where a prompt takes the paragraph on how its host dispatches an agent.
pub(crate) const DISPATCH_SLOT: &str = "{{dispatch}}";

/// What Codex and Pi accept as a skill's description.
const DESCRIPTION_CHARS: RangeInclusive<usize> = 1..=1024;

/// The most words in a role's prompt.
pub(crate) const ROLE_WORDS: usize = 600;
pub(crate) const SKILL_WORDS: usize = 500;

/// The size of a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Measure {
    /// Runs of characters between white space.
    pub words: usize,
    /// Lines, a last unterminated one included.
    pub lines: usize,
    /// Bytes of UTF-8.
    pub bytes: usize,
}

/// Measures a text the way the compiler's limits do.
pub fn measure(text: &str) -> Measure {
    Measure {
        words: text.split_whitespace().count(),
        lines: text.lines().count(),
        bytes: text.len(),
    }
}

/// A fault in an authored file, with its place and its fix.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{path}:{line}: {problem}")]
pub struct ContentError {
    path: String,
    line: usize,
    problem: String,
}

impl ContentError {
    pub(crate) fn new(path: &str, line: usize, problem: impl Into<String>) -> Self {
        Self { path: path.to_owned(), line, problem: problem.into() }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Document {
    max_words: usize,
    /// The path within the content folder.
    pub(crate) source: String,
    pub(crate) description: String,
    body: String,
}

impl Document {
    pub(crate) fn parse(
        max_words: usize,
        source: &str,
        name: &str,
        text: &str,
    ) -> Result<Self, ContentError> {
        let fault = |line, problem: &str| ContentError::new(source, line, problem);
        let mut lines = (1..).zip(text.trim_start_matches('\u{feff}').lines());
        let opening = lines.find(|(_, line)| !line.trim().is_empty());
        if opening.is_none_or(|(_, line)| line.trim() != "---") {
            return Err(fault(
                1,
                "start the file with front matter: `---`, a `description:` line, `---`",
            ));
        }

        let mut description = None;
        loop {
            let Some((number, line)) = lines.next() else {
                return Err(fault(1, "the front matter never ends; close it with a `---` line"));
            };
            let trimmed = line.trim();
            if trimmed == "---" {
                break;
            }
            if trimmed.is_empty() || trimmed.starts_with('#') {
                continue;
            }
            let (key, value) = trimmed.split_once(':').unwrap_or_default();
            let value = unquote(value.trim());
            let over_a_line = "the description is over one line; write it on one";
            let problem = match key.trim_end() {
                "name" if value == name => continue,
                "name" => &format!("the name must match the path; write `name: {name}`"),
                "description" if description.is_some() => "there are two descriptions; keep one",
                "description" if value.starts_with(['|', '>']) || value.contains('\n') => {
                    over_a_line
                }
                "description" if DESCRIPTION_CHARS.contains(&value.chars().count()) => {
                    description = Some(value);
                    continue;
                }
                "description" => &format!(
                    "write the description on this one line, in at most {} characters",
                    DESCRIPTION_CHARS.end()
                ),
                _ if description.is_some() && (key.is_empty() || line.starts_with([' ', '\t'])) => {
                    over_a_line
                }
                _ => {
                    "front matter takes only `name:` and `description:`; tools and models come \
                     from roles.toml"
                }
            };
            return Err(fault(number, problem));
        }

        let description =
            description.ok_or_else(|| fault(1, "add a `description:` line to the front matter"))?;
        let body = lines.map(|(_, line)| line).collect::<Vec<_>>().join("\n");
        if body.trim().is_empty() {
            return Err(fault(1, "there is no text after the front matter"));
        }
        Ok(Self {
            max_words,
            source: source.to_owned(),
            description,
            body: format!("{}\n", body.trim()),
        })
    }

    /// The body as a host's model reads it. The limit applies to that, not to the source.
    pub(crate) fn body(&self, dispatch: &str) -> Result<String, ContentError> {
        let body = self.body.replace(DISPATCH_SLOT, dispatch.trim_end());
        let (words, limit) = (measure(&body).words, self.max_words);
        if words > limit {
            let problem =
                format!("{words} words is over the limit of {limit}; cut {}", words - limit);
            return Err(ContentError::new(&self.source, 1, problem));
        }
        Ok(body)
    }
}

/// A YAML scalar without its quotes. The escapes of a double-quoted one are JSON's.
fn unquote(value: &str) -> String {
    if let Some(inner) = value.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')) {
        return inner.replace("''", "'");
    }
    serde_json::from_str(value).unwrap_or_else(|_| value.to_owned())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn parse(text: &str) -> Result<Document, ContentError> {
        Document::parse(SKILL_WORDS, "skills/a/SKILL.md", "a", text)
    }

    #[test]
    fn retyped_forms_give_the_same_document() {
        for text in [
            "---\nname: a\ndescription: It's: one\n---\nBody\nhere\n",
            "\u{feff}---\r\nname: a\r\ndescription: It's: one\r\n---\r\n\r\nBody\r\nhere",
            "\n--- \n# note\n  description : 'It''s: one'  \n  name: \"a\"\n---\nBody\nhere\n\n\n",
            "---\ndescription: \"It's: one\"\n---\nBody\nhere\n",
        ] {
            let document = parse(text).unwrap();
            assert_eq!(document.description, "It's: one", "{text:?}");
            assert_eq!(document.body("").unwrap(), "Body\nhere\n", "{text:?}");
        }
    }

    #[test]
    fn a_fault_names_its_line_and_fix() {
        for (text, expected) in [
            ("Body", ":1: start the file with front matter"),
            ("---\ndescription: d\n", ":1: the front matter never ends"),
            ("---\nname: a\n---\nBody", ":1: add a `description:`"),
            ("---\nname: b\n---\nBody", ":2: the name must match"),
            (
                "---\ndescription: one\n  two: three\n---\nBody",
                ":3: the description is over one line",
            ),
            ("---\ndescription: >\n  one\n---\nBody", ":2: the description is over one line"),
            ("---\ndescription: \"a\\nb\"\n---\nBody", ":2: the description is over one line"),
            ("---\ndescription:\n---\nBody", ":2: write the description on this one line"),
            ("---\ndescription: d\ntools: Write\n---\nBody", ":3: front matter takes only"),
            ("---\ndescription: d\n---\n\n", ":1: there is no text"),
        ] {
            let message = parse(text).unwrap_err().to_string();
            assert!(message.starts_with(&format!("skills/a/SKILL.md{expected}")), "{message}");
        }
    }

    #[test]
    fn the_word_limit_counts_the_inserted_paragraph() {
        let document =
            parse(&format!("---\ndescription: d\n---\n{}{DISPATCH_SLOT}", "w ".repeat(499)))
                .unwrap();
        assert_eq!(measure(&document.body("one").unwrap()).words, 500);
        assert!(document.body("one two").unwrap_err().to_string().contains("501 words"));
    }

    proptest! {
        #![proptest_config(Config {
            rng_seed: RngSeed::Fixed(5),
            failure_persistence: None,
            ..Config::default()
        })]

        #[test]
        fn a_quoted_description_reads_back(description in "[a-z][ -~é]{0,40}") {
            let quoted = serde_json::to_string(&description).unwrap();
            let document = parse(&format!("---\ndescription: {quoted}\n---\nBody")).unwrap();
            prop_assert_eq!(document.description, description);
        }

        #[test]
        fn any_text_parses_or_gets_a_line_within_it(text in "(---|name|description|:| |'|\"|a|é|\r|\n){0,30}") {
            if let Err(error) = parse(&text) {
                prop_assert!(error.line <= text.lines().count().max(1));
            }
        }
    }
}
