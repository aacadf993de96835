//! Resolving `Covers` against a change's design and specs.

use std::collections::HashSet;

use icu_collator::CollatorBorrowed;
use icu_collator::options::CollatorOptions;
use itertools::Itertools;
use shepherd_policy::Rule;

use crate::Authority;
use crate::compile::Job;
use crate::plan::Field;
use crate::text::{after_bullet, heading, is_numbered, normalize, without_comments};

type Unresolved = (Rule, String);

pub(crate) fn resolve(job: &mut Job<'_>) -> Vec<Authority> {
    let (mut resolved, mut seen) = (Vec::new(), HashSet::new());
    for (line, text) in job.fields.numbered(Field::Covers) {
        let ids: Vec<_> = text.split(',').map(str::trim).collect();
        let parts: Vec<_> = text.split('/').map(str::trim).collect();
        let results = if ids.iter().all(|id| is_numbered(id, "DFAQ")) {
            ids.iter().map(|id| statement(job, id)).collect()
        } else if names_a_spec(&parts) {
            vec![specified(job, &parts)]
        } else {
            vec![Ok(free_text(job, &text))]
        };
        for result in results {
            match result {
                Ok(found) if seen.insert(found.reference.clone()) => resolved.push(found),
                Ok(found) => {
                    let message = format!("`{}` is covered twice; remove one", found.reference);
                    job.reject(Rule::DuplicateCovers, line, message);
                }
                Err((code, message)) => job.reject(code, line, message),
            }
        }
    }
    // Keel sorts with JavaScript's `localeCompare`, which is the root collation in most locales.
    let collator = CollatorBorrowed::new_root(CollatorOptions::default());
    resolved.sort_by(|a, b| {
        collator.compare(&a.reference, &b.reference).then_with(|| a.reference.cmp(&b.reference))
    });
    resolved
}

fn names_a_spec(parts: &[&str]) -> bool {
    let identifier = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.');
    matches!(parts.len(), 2 | 3)
        && parts.iter().all(|part| !part.is_empty())
        && parts[0].chars().all(identifier)
}

fn free_text(job: &Job<'_>, entry: &str) -> Authority {
    let (reference, text) = entry
        .split_once(':')
        .filter(|(id, _)| is_numbered(id.trim_end(), "ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
        .map_or((entry, entry), |(id, text)| (id.trim_end(), text.trim()));
    let expectation = reference != text && is_numbered(reference, "E");
    Authority {
        kind: "legacy-task-reference".into(),
        reference: reference.into(),
        source: format!("{}#{}", job.change.file("tasks.md"), job.task.id),
        text: text.into(),
        acceptance: expectation.then(|| text.to_owned()).into_iter().collect(),
    }
}

/// The design.md line that opens with `id`.
fn statement(job: &Job<'_>, id: &str) -> Result<Authority, Unresolved> {
    let file = job.change.file("design.md");
    let design = job.change.sources.read(&file).unwrap_or_default();
    let lines = || design.trim_start_matches('\u{feff}').lines().map(str::trim);
    let plain =
        |line: &str| line.strip_prefix(id)?.trim_start().strip_prefix(['—', '-']).map(normalize);
    let dressed = |line: &str| {
        let line = after_bullet(line).or(heading(line).map(|h| h.1)).unwrap_or(line);
        let rest = line.trim_start_matches('*').strip_prefix(id)?.trim_start_matches(['*', ' ']);
        rest.strip_prefix(['—', '-', '–', ':']).map(|text| normalize(&text.replace("**", "")))
    };
    // Keel 5.14 sees only the plain form, so a dressed mention must not make that ambiguous.
    let has_plain = lines().any(|line| plain(line).is_some());
    let found = lines().filter_map(|line| if has_plain { plain(line) } else { dressed(line) });
    let twice =
        (Rule::AmbiguousCovers, format!("several lines of {file} open with {id}; keep one"));
    let absent = format!("{file} has no line `{id} — ...`; add it, or fix the id");
    let text = found.at_most_one().map_err(|_| twice)?.ok_or((Rule::UnresolvedCovers, absent))?;
    let (kind, source) = ("critical-statement".into(), format!("{file}#{id}"));
    Ok(Authority { kind, reference: id.into(), source, text, acceptance: Vec::new() })
}

/// The sections of `lines` headed `<level> <kind>: <title>`, each up to the next of its kind.
fn sections<'a>(lines: &'a [&'a str], level: usize, kind: &str, title: &str) -> Vec<&'a [&'a str]> {
    let title_of = |line: &str| {
        let (_, text) = heading(line).filter(|h| h.0 == level)?;
        Some(normalize(text.strip_prefix(kind)?.strip_prefix(':')?))
    };
    let chunks = lines.chunk_by(|_, next| title_of(next).is_none());
    chunks.filter(|chunk| title_of(chunk[0]).is_some_and(|found| found == title)).collect()
}

/// A requirement or scenario, from the change's delta or else the living spec.
fn specified(job: &Job<'_>, parts: &[&str]) -> Result<Authority, Unresolved> {
    let reference = parts.join(" / ");
    let spec = format!("{}/spec.md", parts[0]);
    let files = [
        job.change.file(&format!("specs/{spec}")),
        format!("{}/{spec}", job.change.location.living_specs()),
    ];
    for file in &files {
        let Some(text) = job.change.sources.read(file) else { continue };
        let lines: Vec<_> = text.trim_start_matches('\u{feff}').lines().collect();
        let mut found = sections(&lines, 3, "Requirement", parts[1]);
        let (mut kind, mut title) = ("Requirement", parts[1]);
        if let ([requirement], Some(scenario)) = (&found[..], parts.get(2)) {
            (kind, title) = ("Scenario", scenario);
            found = sections(requirement, 4, kind, title);
        }
        let twice = format!("{file} has `{kind}: {title}` twice; rename one");
        if let Some(section) =
            found.iter().at_most_one().map_err(|_| (Rule::AmbiguousCovers, twice))?
        {
            let text = section.join("\n");
            return Ok(Authority {
                kind: kind.to_lowercase(),
                reference,
                source: format!("{file}#{kind}:{title}"),
                acceptance: without_comments(&text).lines().filter_map(outcome).collect(),
                text: normalize(&text),
            });
        }
    }
    let [delta, living] = files;
    let fix = "copy the `### Requirement:` and `#### Scenario:` titles exactly";
    Err((
        Rule::UnresolvedCovers,
        format!("`{reference}` is in neither {delta} nor {living}; {fix}"),
    ))
}

fn outcome(line: &str) -> Option<String> {
    let item = line.trim_start().strip_prefix('-')?.trim_start();
    ["**THEN**", "**AND THEN**"].iter().find_map(|word| item.strip_prefix(word)).map(normalize)
}
