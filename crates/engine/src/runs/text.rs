//! Putting outside text into a message or a brief.

use itertools::Itertools;

/// Somebody else's text, set off so that no line of it reads as Shepherd's or as a job.
pub(crate) fn quoted(text: &str) -> String {
    text.trim().lines().map(|line| format!("> {line}").trim_end().to_owned()).join("\n")
}

/// A command line, quoted for the shell.
pub(crate) fn command<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    shlex::try_join(words).unwrap_or_default()
}

/// `text`, with `name` wherever a path starts at `folder`. A leading `./` is left out.
pub(crate) fn abbreviated(text: &str, folder: &str, name: &str) -> String {
    let folder = folder.trim_end_matches('/');
    let in_a_name = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_');
    let (mut short, mut copied) = (String::new(), 0);
    for (at, _) in text.match_indices(folder).filter(|_| !folder.is_empty()) {
        let (before, after) = (&text[..at], &text[at + folder.len()..]);
        let goes_on = after.strip_prefix('.').unwrap_or(after).starts_with(in_a_name);
        if at < copied || before.ends_with(|c| in_a_name(c) || c == '.') || goes_on {
            continue;
        }
        let is_beneath = name == "." && after.starts_with('/');
        short.extend([&text[copied..at], if is_beneath { "" } else { name }]);
        copied = at + folder.len() + usize::from(is_beneath);
    }
    short + &text[copied..]
}

#[cfg(test)]
mod tests {
    use super::abbreviated;

    #[test]
    fn only_whole_paths_are_abbreviated() {
        for (text, folder, name, short) in [
            ("See /r/app/a.py:3, in /r/app", "/r/app", ".", "See a.py:3, in ."),
            ("/r/app2/a /r/app.old x/r/app/b", "/r/app", ".", "/r/app2/a /r/app.old x/r/app/b"),
            ("`/root/.cargo` src/root/a", "/root/", "~", "`~/.cargo` src/root/a"),
            ("/a/b", "/", "~", "/a/b"),
        ] {
            assert_eq!(abbreviated(text, folder, name), short);
        }
    }
}
