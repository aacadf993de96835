//! The README and the manual do what they say.
//!
//! A page's `sh` blocks run in order, in one scratch repository. Commands that cannot run there go
//! in `bash` or `text` blocks, and `quoted_commands` checks that they parse. `guide` plays `console` blocks.

use std::collections::BTreeSet;
use std::fs;

use crate::{checkout, pages, sandbox, shepherd};

/// The bodies of the fenced blocks in `language`.
fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    let fenced = page.split("\n```").skip(1).step_by(2);
    fenced.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

fn prose(page: &str) -> String {
    page.split("\n```").step_by(2).collect()
}

/// The spans between backticks.
pub(crate) fn spans(text: &str) -> impl Iterator<Item = &str> {
    text.split('`').skip(1).step_by(2)
}

/// The cells of each row in the tables of `text`, without their headings.
fn rows(text: &str) -> Vec<Vec<&str>> {
    let bodies = text.split("---|\n").skip(1);
    let lines = bodies.flat_map(|body| body.lines().take_while(|line| line.starts_with('|')));
    lines.map(|line| line.trim_matches('|').split('|').map(str::trim).collect()).collect()
}

fn section<'a>(page: &'a str, heading: &str) -> &'a str {
    page.split_once(&format!("\n## {heading}\n")).unwrap().1.split("\n## ").next().unwrap()
}

#[test]
fn every_sh_block_runs() {
    let mut ran = 0;
    for (file, page) in pages() {
        let blocks = blocks(&page, "sh");
        if blocks.is_empty() {
            continue;
        }
        let script = format!("set -euxo pipefail\n{}", blocks.join("\n"));
        let outcome = sandbox().sh(&script).run();
        assert_eq!(outcome.code, Some(0), "{file}:\n{}{}", outcome.stdout, outcome.stderr);
        ran += blocks.len();
    }
    assert!(ran >= 10, "only {ran} blocks were found");
}

#[test]
fn the_readmes_cargo_run_line_runs_the_demo() {
    let pages = pages();
    let line = pages["README.md"].lines().find_map(|line| line.strip_prefix("cargo run -- "));
    sandbox().sh(&format!("shepherd {}", line.unwrap())).ok().has("refused");
}

#[test]
fn every_toml_block_is_a_valid_config() {
    let sandbox = sandbox();
    let resolve = || shepherd(&sandbox, "models resolve coder --harness claude");
    let pages = pages();
    for config in pages.values().flat_map(|page| blocks(page, "toml")) {
        sandbox.write(".shepherd/shepherd.toml", config);
        resolve().ok();
    }
    sandbox.write(".shepherd/shepherd.toml", "[gaurd]\n");
    resolve().code(1);
}

#[test]
fn the_config_page_has_every_key() {
    let (sandbox, pages) = (sandbox(), pages());
    // The error for an unknown key lists the known ones.
    let keys_in = |table: &str| -> Vec<String> {
        sandbox.write(".shepherd/shepherd.toml", format!("{table}unknown = 1\n"));
        let error = shepherd(&sandbox, "models resolve coder --harness claude").code(1).stderr;
        let listed = error.split_once("unknown field").and_then(|it| it.1.split(';').next());
        spans(listed.unwrap_or_default()).skip(1).map(|key| format!("{table}{key}")).collect()
    };
    let known = keys_in("").into_iter().flat_map(|key| match keys_in(&format!("{key}.")) {
        inner if inner.is_empty() => match keys_in(&format!("{key}.NAME.")) {
            named if named.is_empty() => vec![key],
            named => named,
        },
        inner => inner,
    });
    let listed = rows(section(&pages["docs/config.md"], "Keys")).into_iter().map(|row| {
        row[0].trim_matches('`').trim_end_matches(|c: char| c == '.' || c.is_uppercase()).to_owned()
    });
    assert_eq!(listed.collect::<BTreeSet<_>>(), known.collect());
}

#[test]
fn the_globs_hold_what_their_table_says() {
    use shepherd_policy::{RepoPath, Scope};
    let pages = pages();
    let rows = rows(section(&pages["docs/scopes.md"], "Globs"));
    assert!(rows.len() >= 8);
    for row in rows {
        for line in spans(row[0]) {
            let scope = Scope::new(line.split(", ")).unwrap();
            let holds = |path| scope.contains(&RepoPath::new(path).unwrap());
            assert!(spans(row[1]).all(holds) && !spans(row[2]).any(holds), "{line}");
        }
    }
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let anchor = |heading: &str| {
        let kept = heading.chars().filter(|c| c.is_alphanumeric() || " -_".contains(*c));
        kept.collect::<String>().trim().to_lowercase().replace(' ', "-")
    };
    let mut broken = Vec::new();
    for (file, page) in pages() {
        let (own, prose) = (checkout().join(&file), prose(&page));
        let links = prose.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.contains("://")) {
            let (path, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if path.is_empty() { own.clone() } else { own.with_file_name(path) };
            let has_heading = || {
                let text = fs::read_to_string(&target).unwrap();
                text.lines().any(|line| line.starts_with('#') && anchor(line) == heading)
            };
            if !target.exists() || !(heading.is_empty() || has_heading()) {
                broken.push(format!("{file}: {link}"));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}

#[test]
fn the_readme_lists_every_page() {
    let pages = pages();
    for file in pages.keys().filter(|file| *file != "README.md") {
        assert!(section(&pages["README.md"], "Pages").contains(&format!("]({file})")), "{file}");
    }
}

#[test]
fn the_code_map_has_every_crate_in_its_layer_and_no_stale_path() {
    let pages = pages();
    let map = prose(&pages["ARCHITECTURE.md"]);
    for path in spans(&map).filter(|span| span.starts_with("crates/")) {
        assert!(checkout().join(path).exists(), "{path}");
    }
    let layers: Vec<Vec<_>> = section(&map, "Code map")
        .split("\n### ")
        .map(|layer| rows(layer).iter().map(|row| row[0].trim_matches('`')).collect())
        .collect();
    let layer_of = |name: &str| {
        let found = layers.iter().position(|layer| layer.contains(&name));
        found.unwrap_or_else(|| panic!("the map lacks `{name}`"))
    };
    for folder in fs::read_dir(checkout().join("crates")).unwrap().map(|it| it.unwrap().path()) {
        let name = folder.file_name().unwrap().to_str().unwrap();
        let (own, manifest) = (layer_of(name), fs::read_to_string(folder.join("Cargo.toml")));
        let manifest = manifest.unwrap();
        let needs = manifest.split("[dev-dependencies]").next().unwrap().lines();
        for need in
            needs.filter_map(|line| line.strip_prefix("shepherd-")?.split(['.', ' ']).next())
        {
            assert!(layer_of(need) <= own, "`{name}` depends on `{need}`, in a later table");
        }
    }
}
