//! What the planter must have written before a plan is made.

use std::fs;

use shepherd_project::ledger::{RunHead, RunState};

use crate::jobs::run_layout::Layout;

const SECTIONS: [&str; 4] = ["Goal", "Scope", "Non-goals", "Acceptance"];

/// What the seed still lacks. A run that is past planting, or has its plan, needs none.
pub(crate) fn missing(run: &RunHead, layout: Layout<'_>) -> Vec<String> {
    let root = &run.tree;
    if run.state != RunState::Planted || root.join(layout.plan()).exists() {
        return Vec::new();
    }
    let read = |path: &str| {
        String::from_utf8_lossy(&fs::read(root.join(path)).unwrap_or_default()).into_owned()
    };
    let (mesh, seed) = (layout.mesh(), layout.seed());
    let mut missing = Vec::new();
    if read(&mesh).trim().is_empty() {
        missing.push(format!("{mesh} must say what you found in the project"));
    }
    let absent: Vec<_> = absent_sections(&read(&seed)).map(|name| format!("`## {name}`")).collect();
    if !absent.is_empty() {
        missing.push(format!("{seed} needs text under {}", absent.join(", ")));
    }
    missing
}

fn absent_sections(seed: &str) -> impl Iterator<Item = &'static str> {
    SECTIONS.into_iter().filter(move |name| {
        !section(seed, name).iter().any(|line| line.contains(char::is_alphanumeric))
    })
}

/// The lines under one of the seed's four headings, but for further headings.
pub(crate) fn section<'s>(seed: &'s str, wanted: &str) -> Vec<&'s str> {
    let letters = |text: &str| -> String {
        text.chars().filter(|c| c.is_alphabetic()).flat_map(char::to_lowercase).collect()
    };
    let (mut lines, mut current) = (Vec::new(), None);
    for line in seed.lines().map(|line| line.trim_start_matches('\u{feff}').trim()) {
        let (title, rest) = line.split_once(':').unwrap_or((line, ""));
        let is_heading = line.starts_with('#') || line.starts_with("**");
        let named = SECTIONS.into_iter().find(|name| {
            is_heading && letters(title).starts_with(letters(name).trim_end_matches('s'))
        });
        current = named.or(current);
        let text = if named.is_some() { rest.trim_start_matches('*') } else { line };
        if current == Some(wanted) && !text.starts_with('#') {
            lines.push(text);
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::absent_sections;

    #[test]
    fn headings_are_read_as_people_type_them() {
        for seed in [
            "## Goal\na\n## Scope\nb\n## Non-goals\nc\n## Acceptance\nd",
            "\u{feff}# GOALS\r\na\r\n### 2. Scope:\r\n- b\r\n## Non goals\r\n\
             none\r\n## Acceptance criteria\r\n### CSV\r\nd\r\n",
            "**Goal:** a\n**Scope**: b\n**Non-goal:** c\n**Acceptance**\n1. d\n",
        ] {
            assert_eq!(absent_sections(seed).next(), None, "{seed}");
        }
    }

    #[test]
    fn an_empty_section_is_absent() {
        let seed = "## Goal\n\n## Scope\nThe goal is near.\n## Acceptance\n-\n";
        assert_eq!(absent_sections(seed).collect::<Vec<_>>(), ["Goal", "Non-goals", "Acceptance"]);
    }
}
