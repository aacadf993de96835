//! Reading `Verify`, and its older form.

use shepherd_policy::Rule;

use crate::compile::Job;
use crate::plan::Field;
use crate::text::{is_concrete, is_numbered, keyword, labelled, normalize};
use crate::{Check, Strategy, Verification};

pub(crate) fn read(job: &mut Job<'_>) -> Verification {
    let fields = job.fields;
    let older = fields
        .line(Field::Strategy)
        .and_then(|line| strategy(job, line, &fields.text(Field::Strategy)));
    if !job.full {
        return Verification { strategy: older.unwrap_or_default(), ..Verification::default() };
    }
    let field = if fields.has(Field::Verify) { Field::Verify } else { Field::Commands };
    let line = job.line(field);
    let (declared, mut verification) = entries(job, field);
    verification.strategy = declared.or(older).unwrap_or_default();
    let both = field == Field::Verify && fields.has(Field::Commands);
    if older.is_some_and(|older| older != verification.strategy)
        || (both && entries(job, Field::Commands).1.commands != verification.commands)
    {
        let message =
            "`Verify:` disagrees with `Commands:` or `Verification Strategy:`; keep only `Verify:`";
        job.reject(Rule::LegacyFieldConflict, line, message);
    }
    if verification.commands.is_empty() {
        job.reject(
            Rule::MissingField,
            line,
            "`Verify:` needs a check; add `- M1: <what shows that it works>` under it",
        );
    } else if verification.is_red_green() && verification.commands.iter().all(|c| c.regression) {
        let message = "a red-green strategy needs one check that is not tagged `regression`";
        job.reject(Rule::RegressionOnlyStrategy, line, message);
    }
    verification
}

fn strategy(job: &mut Job<'_>, line: usize, text: &str) -> Option<Strategy> {
    let known = "vertical-tdd, regression-first, characterization, snapshot-characterization, \
                 rendered-behavior, equivalence or evidence-first";
    job.choice(Rule::UnsupportedVerificationStrategy, line, text, "strategy", known)
}

fn entries(job: &mut Job<'_>, field: Field) -> (Option<Strategy>, Verification) {
    let (mut declared, mut read) = (None, Verification::default());
    for (line, text) in unwrapped(job, field) {
        let (name, value) = labelled(&text).unwrap_or_default();
        match name.to_lowercase().as_str() {
            "strategy" => declared = strategy(job, line, value),
            "reason" => read.reason = Some(value.into()),
            "base" => read.base = Some(value.into()),
            "fields" => read.fields = Some(value.into()),
            _ => {
                let label = format!("M{}", read.commands.len() + 1);
                let check = check(&label, name, value).unwrap_or_else(|(code, message)| {
                    job.reject(code, line, message);
                    // Keep the malformed check in its place, so that the later ones are not all
                    // reported as misnumbered.
                    Check { label, check: text.clone(), ..Check::default() }
                });
                read.commands.push(check);
            }
        }
    }
    (declared, read)
}

/// The entries, with wrapped lines and later Keel's suffixes joined to the entry they continue.
fn unwrapped(job: &Job<'_>, field: Field) -> Vec<(usize, String)> {
    let mut joined: Vec<(usize, String)> = Vec::new();
    for entry in job.fields.entries(field) {
        let text = normalize(&entry.text);
        let name = labelled(&text).map(|(name, _)| name.to_lowercase()).unwrap_or_default();
        let opens = matches!(name.as_str(), "strategy" | "reason" | "base" | "fields")
            || name.split([' ', '(']).next().is_some_and(|label| is_numbered(label, "m"));
        let suffix = matches!(name.as_str(), "fails with" | "detects" | "measured");
        match joined.last_mut() {
            _ if text.is_empty() => {}
            Some((_, earlier)) if suffix || (entry.wrapped && !opens) => {
                earlier.extend([" ", &text])
            }
            _ => joined.push((entry.line, text)),
        }
    }
    joined
}

fn check(label: &str, name: &str, text: &str) -> Result<Check, (Rule, String)> {
    let (written, tags) = name.split_once('(').unwrap_or((name, ""));
    if !written.trim_end_matches([' ', '*']).eq_ignore_ascii_case(label) {
        return Err((
            Rule::InvalidCommandLabel,
            format!("checks are numbered in order; begin this one `{label}:`"),
        ));
    }
    if !is_concrete(text) {
        let message = format!(
            "{label} is empty or holds a placeholder; write it out, with any `<...>` or TODO in \
             backticks"
        );
        return Err((Rule::MissingCommandCheck, message));
    }
    let mut check = Check { label: label.into(), check: text.into(), ..Check::default() };
    for tag in tags.trim_end_matches(')').split(',').map(keyword) {
        match tag.as_str() {
            "fast" => check.layer = Some(tag),
            "regression" => check.regression = true,
            "full" | "" => {}
            _ => {
                return Err((
                    Rule::InvalidCommandLabel,
                    format!("`{tag}` is no tag; use fast, full or regression"),
                ));
            }
        }
    }
    Ok(check)
}
