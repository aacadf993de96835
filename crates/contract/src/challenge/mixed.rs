//! Files that hold both source and tests: a manifest with its runner's settings, or a Rust file with
//! its `#[cfg(test)]` items. Taken whole for source, a weakened test in one would read as a fix.

use serde_json::{Map, Value};

/// The keys of a manifest that decide which tests run. A final `*` stands for any text.
const TEST_KEYS: [(&str, &[&str]); 6] = [
    ("Cargo.toml", &["test", "package.autotests", "lib.test", "lib.doctest", "lib.harness"]),
    (".cargo/config.toml", &["alias"]),
    ("pyproject.toml", &["tool.pytest", "tool.tox"]),
    ("package.json", &["scripts.test*", "scripts.pretest", "jest", "mocha", "ava", "tap"]),
    ("deno.json", &["test", "tasks.test*"]),
    ("tsconfig.json", &["exclude"]),
];

/// A file, taken apart.
pub(super) enum Mixed {
    Keys { source: Value, tests: Vec<(Vec<String>, Value)>, is_toml: bool },
    Lines { source: String, tests: String },
}

impl Mixed {
    /// None if the file is of no such kind, or cannot be read.
    pub(super) fn of(path: &str, bytes: &[u8]) -> Option<Self> {
        let (text, path) = (str::from_utf8(bytes).ok()?, std::path::Path::new(path));
        if let Some((name, keys)) = TEST_KEYS.iter().find(|(name, _)| path.ends_with(name)) {
            let is_toml = name.ends_with(".toml");
            let mut source: Value = if is_toml {
                toml::from_str(text).ok()?
            } else {
                serde_json::from_str(text).ok()?
            };
            let tests = keys.iter().flat_map(|key| take(&mut source, key)).collect();
            return Some(Self::Keys { source, tests, is_toml });
        }
        let lines: Vec<_> = text.lines().collect();
        let next_test = match path.file_name()?.to_str()? {
            "setup.cfg" => pytest_section,
            "Makefile" | "makefile" | "GNUmakefile" | "justfile" | "Justfile" => test_recipe,
            name if name.ends_with(".rs") => rust_test_item,
            _ => return None,
        };
        let (mut source, mut tests, mut rest) = (String::new(), String::new(), &lines[..]);
        while !rest.is_empty() {
            let (part, length) = next_test(rest).map_or((&mut source, 1), |it| (&mut tests, it));
            part.extend(rest[..length].iter().flat_map(|line| [line, "\n"]));
            rest = &rest[length..];
        }
        Some(Self::Lines { source, tests })
    }

    /// Whether `other` has the same source, and whether it has the same tests.
    pub(super) fn compare(&self, other: &Self) -> (bool, bool) {
        let same = |a: &str, b: &str| {
            a.lines().filter(|it| !it.is_empty()).eq(b.lines().filter(|it| !it.is_empty()))
        };
        match (self, other) {
            (Self::Keys { source, tests, .. }, Self::Keys { source: s, tests: t, .. }) => {
                (source == s, tests == t)
            }
            (Self::Lines { source, tests }, Self::Lines { source: s, tests: t }) => {
                (same(source, s), same(tests, t))
            }
            _ => (false, false),
        }
    }

    /// The text of a file with this one's source and the tests of `other`.
    pub(super) fn with_tests_of(&self, other: &Self) -> Option<String> {
        match (self, other) {
            (Self::Lines { source, .. }, Self::Lines { tests, .. }) => Some(source.clone() + tests),
            (Self::Keys { source, is_toml, .. }, Self::Keys { tests, .. }) => {
                let mut whole = source.clone();
                for (keys, value) in tests {
                    let mut place = &mut whole;
                    for key in keys {
                        place = place.as_object_mut()?.entry(key).or_insert(Map::new().into());
                    }
                    place.clone_from(value);
                }
                if *is_toml { toml::to_string(&whole).ok() } else { Some(whole.to_string()) }
            }
            _ => None,
        }
    }

    /// The text in which tests may still hide.
    pub(super) fn source_text(&self) -> &str {
        match self {
            Self::Lines { source, .. } => source,
            Self::Keys { .. } => "",
        }
    }
}

/// Removes the values that `pattern` names, and a table that this leaves empty.
fn take(within: &mut Value, pattern: &str) -> Vec<(Vec<String>, Value)> {
    let Some(table) = within.as_object_mut() else { return Vec::new() };
    let Some((outer, inner)) = pattern.split_once('.') else {
        let is_it = |key: &&String| {
            pattern.strip_suffix('*').map_or(*key == pattern, |start| key.starts_with(start))
        };
        let keys: Vec<_> = table.keys().filter(is_it).cloned().collect();
        let entries = keys.iter().filter_map(|key| table.shift_remove_entry(key));
        return entries.map(|(key, value)| (vec![key], value)).collect();
    };
    let mut found = table.get_mut(outer).map(|value| take(value, inner)).unwrap_or_default();
    found.iter_mut().for_each(|(keys, _)| keys.insert(0, outer.to_owned()));
    if !found.is_empty() && table[outer].as_object().is_some_and(Map::is_empty) {
        table.shift_remove(outer);
    }
    found
}

// Each of these gives the number of lines in the test part that `lines` open with, if they do.

fn pytest_section(lines: &[&str]) -> Option<usize> {
    let body = lines[1..].iter().take_while(|line| !line.starts_with('['));
    (lines[0].trim_end() == "[tool:pytest]").then(|| 1 + body.count())
}

fn test_recipe(lines: &[&str]) -> Option<usize> {
    let (target, rest) = lines[0].split_once(':')?;
    let is_test = (target.starts_with("test") || target == "check") && !rest.starts_with('=');
    let body = lines[1..].iter().take_while(|line| line.starts_with(['\t', ' ']));
    (is_test && !target.contains('=')).then(|| 1 + body.count())
}

/// Goes by rustfmt's layout, in which an item at the top of a file starts and ends at the margin.
fn rust_test_item(lines: &[&str]) -> Option<usize> {
    const MARKS: [&str; 4] = ["#[cfg(test)]", "#[cfg(all(test,", "#[test]", "#[tokio::test"];
    const OPENERS: &str = "# // pub fn mod use impl struct enum const static type trait macro_rules \
        async unsafe extern";
    let is_preamble = |line: &&&str| {
        line.starts_with("///") || (line.starts_with("#[") && line.trim_end().ends_with(']'))
    };
    let start = lines.iter().take_while(is_preamble).count();
    lines.iter().take(start + 1).find(|line| MARKS.iter().any(|mark| line.starts_with(mark)))?;
    // A line of a string may look like the end, so the end must be followed by another item.
    let is_end = |at: &usize| {
        let mut later = lines[at + 1..].iter().filter(|line| !line.trim().is_empty());
        let opens = |line: &&str| OPENERS.split(' ').any(|word| line.starts_with(word));
        let line = lines[*at].trim_end();
        let ends = line == "}" || (*at == start && line.ends_with([';', '}']));
        ends && (*at == start || later.next().is_none_or(opens))
    };
    (start..lines.len()).find(is_end).map(|end| end + 1)
}
