//! The agents that the user has defined for a host.

use std::fs;
use std::path::Path;

use shepherd_policy::Harness;

use crate::{Project, host_home};

/// How many levels of folders are searched, which also ends a loop of links.
const DEPTH: usize = 4;

impl Project {
    /// The names of the agents that are defined for `harness`, in this work tree or for the user.
    pub fn defined_agents(&self, harness: Harness) -> Vec<String> {
        let own = self.root().join(shepherd_hosts::host(harness).files.folder);
        let mut names = Vec::new();
        for home in [Some(own), host_home(harness)].iter().flatten() {
            ["agents", "agent"]
                .iter()
                .for_each(|folder| gather(&home.join(folder), DEPTH, &mut names));
        }
        names
    }
}

/// A definition gives its name in a `name` field, or else by its file's name.
fn gather(folder: &Path, depth: usize, names: &mut Vec<String>) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let path = entry.path();
        if path.is_dir() && depth > 0 {
            gather(&path, depth - 1, names);
        } else if path.is_file()
            && let Ok(text) = fs::read_to_string(&path)
        {
            let field = text
                .lines()
                .find_map(|line| line.strip_prefix("name")?.trim().strip_prefix([':', '=']));
            let file = entry.file_name().to_string_lossy().into_owned();
            let name = field.or(file.split('.').next()).unwrap_or_default();
            names.push(name.trim().trim_matches(['"', '\'']).to_owned());
        }
    }
}
