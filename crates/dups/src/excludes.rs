//! Git's rules for ignoring files, other than those in a `.gitignore`.

use std::path::{Path, PathBuf};
use std::{env, fs};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use shepherd_project::Project;

/// `info/exclude`, and then `core.excludesFile`: the repository's, or else the user's.
pub(crate) fn rules(project: &Project) -> [Gitignore; 2] {
    let (root, git) = (project.root(), project.common_dir());
    let load = |file: PathBuf| {
        let mut rules = GitignoreBuilder::new(root);
        rules.add(file);
        rules.build().unwrap_or_else(|_| Gitignore::empty())
    };
    let config = fs::read(git.join("config")).unwrap_or_default();
    let configured = match excludes_file(&String::from_utf8_lossy(&config)) {
        None => GitignoreBuilder::new(root).build_global().0,
        Some(name) if name.is_empty() => Gitignore::empty(),
        Some(name) => load(match name.strip_prefix("~/").zip(env::var_os("HOME")) {
            Some((rest, home)) => Path::new(&home).join(rest),
            None => root.join(name),
        }),
    };
    [load(git.join("info/exclude")), configured]
}

/// The last `core.excludesFile` in the text of a git config.
fn excludes_file(config: &str) -> Option<String> {
    let (mut in_core, mut found) = (false, None);
    for mut line in config.lines().map(str::trim) {
        if let Some((section, rest)) = line.strip_prefix('[').and_then(|it| it.split_once(']')) {
            (in_core, line) = (section.eq_ignore_ascii_case("core"), rest);
        }
        if let Some((key, value)) = line.split_once('=').filter(|_| in_core)
            && key.trim().eq_ignore_ascii_case("excludesfile")
        {
            found = Some(unquoted(value));
        }
    }
    found
}

fn unquoted(value: &str) -> String {
    let (mut text, mut is_quoted, mut chars) = (String::new(), false, value.chars());
    while let Some(c) = chars.next() {
        match c {
            '"' => is_quoted = !is_quoted,
            '#' | ';' if !is_quoted => break,
            '\\' => text.extend(chars.next()),
            _ => text.push(c),
        }
    }
    text.trim().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_value_in_the_core_section_counts() {
        let config = "[core]\n\texcludesfile = a\n[Core] excludesFile = \"b #1\" ; why\n\
            # excludesfile = c\n[other]\n\texcludesfile = d\n";
        assert_eq!(excludes_file(config).as_deref(), Some("b #1"));
        assert_eq!(excludes_file("[core]\n\tbare = false\n"), None);
    }
}
