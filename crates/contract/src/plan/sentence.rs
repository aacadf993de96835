//! The paths and the task ids that a sentence names.

use itertools::Itertools;

use crate::compile::MAX_ENTRIES;
use crate::text::is_numbered;

/// What makes a word with no slash a file's name, where `user.name` and `os.path` are none.
const EXTENSIONS: &str = "adoc cfg conf csproj csv env gradle ini json jsonc lock md mdx mod prisma \
    properties rst toml txt xml yaml yml";
/// The same for source files, whose bare names seldom mean the root.
const SOURCES: &str = "c cc cjs cpp cs css dart ex exs go graphql h hpp html java js jsx kt kts lua \
    mjs mts php proto py rb rs scss sh sql svelte swift tf ts tsx vue zig";
const BARE_NAMES: [&str; 6] =
    ["Dockerfile", "Makefile", "Gemfile", "Justfile", "Procfile", "LICENSE"];
/// What makes `a/b` a folder, where `read/write` is none.
const FOLDERS: &str = "api app apps backend bin cmd config crates docs frontend internal lib \
    packages pkg public scripts src test tests";
/// Spec Kit's own documents, which a task cites and does not change.
const CITED: [&str; 7] = [
    "spec.md",
    "plan.md",
    "tasks.md",
    "research.md",
    "data-model.md",
    "quickstart.md",
    "contracts/",
];

/// The paths in `text`, each as an entry of `Touch`.
pub(super) fn paths(text: &str) -> Vec<String> {
    let mut found = Vec::new();
    for (index, part) in text.split('`').enumerate() {
        let is_code = index % 2 == 1;
        // Code with spaces in it is a command or a snippet.
        if !(is_code && part.trim().contains(' ')) {
            let words = part.split_whitespace().flat_map(|word| word.split("]("));
            found.extend(words.filter_map(|word| path(word, is_code)).take(MAX_ENTRIES));
        }
    }
    found.retain(|path| !CITED.contains(&path.as_str()));
    let is_bare_source = |path: &str| {
        !path.contains('/') && path.rsplit_once('.').is_some_and(|(_, it)| is_listed(SOURCES, it))
    };
    let entry = |path: String| match is_bare_source(&path) {
        true => format!("`**/{path}`"),
        false => format!("`{path}`"),
    };
    found.into_iter().unique().map(entry).collect()
}

fn is_listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|it| it == word)
}

/// `word` as a path within the work tree, if it plainly is one.
pub(super) fn path(word: &str, is_code: bool) -> Option<String> {
    if !word.contains(['/', '.', '\\']) && !BARE_NAMES.iter().any(|name| word.contains(name)) {
        return None;
    }
    let word = without_punctuation(word);
    let path = if is_code { word.to_owned() } else { crate::touch::from_prose(word) };
    let path = path.trim_start_matches("./");
    let name = path.rsplit('/').next()?;
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let is_path = match path.split_once('/') {
        _ if !is_within_tree(path) => false,
        // `Node.js` is a product, and so are both halves of `React/Next.js`.
        _ if !is_code && extension == "js" && path.starts_with(char::is_uppercase) => false,
        // A scope that spells out `.env` may write it, so a mere mention must not put it in
        // `Touch`.
        _ if name.starts_with(".env") => {
            [".example", ".sample", ".template"].iter().any(|it| name.ends_with(it))
        }
        Some((first, _)) => {
            is_code
                || name.is_empty()
                || extension.starts_with(|c: char| c.is_ascii_lowercase())
                || is_listed(FOLDERS, first)
        }
        // `.gitignore` is a file, and `.zip` a kind of file.
        None if stem.is_empty() => extension.len() > 4 && extension.starts_with(char::is_lowercase),
        None => {
            [EXTENSIONS, SOURCES].iter().any(|list| is_listed(list, extension))
                || BARE_NAMES.contains(&name)
        }
    };
    is_path.then(|| path.to_owned())
}

/// Whether `path` is no URL, route, home folder, call or template.
fn is_within_tree(path: &str) -> bool {
    let count = |mark| path.matches(mark).count();
    !path.starts_with(['/', '~', '-', '@', '!', '$'])
        && !path.contains([':', '<', '>', '=', '|', '"', '\\', '\0'])
        && !path.contains("..")
        && !path.contains("//")
        && [('(', ')'), ('[', ']'), ('{', '}')]
            .iter()
            .all(|(open, close)| count(*open) == count(*close))
}

/// `word` without what a sentence puts round it, or the line numbers that follow a file's name.
fn without_punctuation(word: &str) -> &str {
    const QUOTES: [char; 6] = ['"', '\'', '“', '”', '‘', '’'];
    let word = word.trim_start_matches(|c| QUOTES.contains(&c) || "([（".contains(c));
    let word = word.trim_end_matches(|c| QUOTES.contains(&c) || ".,;:!?)]），。".contains(c));
    let word = word
        .strip_prefix("**")
        .and_then(|it| it.strip_suffix("**"))
        .filter(|it| !it.starts_with('/'))
        .unwrap_or(word);
    without_lines(word)
}

/// `src/a.py:12-40` and `src/a.py#L12` name the file `src/a.py`.
pub(super) fn without_lines(path: &str) -> &str {
    let is_lines =
        |rest: &str| rest.trim_start_matches(['L', '~']).starts_with(|c: char| c.is_ascii_digit());
    path.split_once([':', '#']).filter(|(_, rest)| is_lines(rest)).map_or(path, |(file, _)| file)
}

/// The ids in a remark such as `(depends on T012, T013)`.
pub(super) fn dependencies(text: &str) -> impl Iterator<Item = &str> {
    let list = text.split_once("epends on ").map_or("", |(_, rest)| rest);
    let words = list.split([' ', ',', ')', '.']).filter(|word| !["", "and"].contains(word));
    words.take_while(|word| is_numbered(word, "T"))
}
