//! Generated files as they go into a project's own folders, among the user's.

use crate::content::{File, Library};

/// The skills that people ask for by name, and that keep it.
const UNPREFIXED: [&str; 2] = ["shepherd", "spawn"];

impl Library {
    /// Outside a package a skill has no namespace, and one called `start` or `context` would hide the
    /// user's or the host's. So it gets a prefix.
    pub(crate) fn in_a_project(&self, mut files: Vec<File>) -> Vec<File> {
        let renamed = || self.skills.keys().filter(|name| !UNPREFIXED.contains(&name.as_str()));
        for File { path, text, .. } in &mut files {
            for name in renamed() {
                let prefixed =
                    path.replace(&format!("skills/{name}/"), &format!("skills/shepherd-{name}/"));
                if prefixed != *path {
                    *text = text.replacen(
                        &format!("\nname: {name}\n"),
                        &format!("\nname: shepherd-{name}\n"),
                        1,
                    );
                }
                *path = prefixed;
                *text =
                    text.replace(&format!("`{name}` skill"), &format!("`shepherd-{name}` skill"));
            }
            if path.ends_with(".md") {
                *text = hidden_from_prettier(text);
            }
        }
        files
    }
}

/// Prettier does not read git's list of excluded files, and no layout suits every project's options.
fn hidden_from_prettier(markdown: &str) -> String {
    let end = markdown.find("\n---\n\n").filter(|_| markdown.starts_with("---\n"));
    let (front, body) = markdown.split_at(end.map_or(0, |end| end + "\n---\n\n".len()));
    let line = |line: &str| match line.contains(": ") && (line.contains('"') || line.len() > 80) {
        true => format!("# prettier-ignore\n{line}"),
        false => line.to_owned(),
    };
    let front: String = front.split_inclusive('\n').map(line).collect();
    format!("{front}<!-- prettier-ignore-start -->\n{body}<!-- prettier-ignore-end -->\n")
}
