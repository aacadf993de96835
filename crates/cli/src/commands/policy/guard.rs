//! `shepherd guard eval|serve|test|explain`.

use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde_json::json;
use shepherd_policy::{
    MAX_REQUEST_BYTES, Policy, Predicate, PredicateRule, READY_LINE, Refusable, Rule, Step, ensure,
};

use crate::commands::input::read_stdin;
use crate::commands::tasks;
use crate::output::{BAD, Exit, FAINT, Format, STRONG, deliver, print};

/// One byte more than a request may have, which is enough to tell that it is too long.
const READ_LIMIT: u64 = MAX_REQUEST_BYTES as u64 + 1;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A folder whose roles.toml and predicates/ replace the built-in ones
    #[arg(long, global = true, value_name = "DIR")]
    content_dir: Option<PathBuf>,
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Judge one JSON request from standard input
    Eval(Format),
    /// Judge one request a line, until standard input ends
    Serve(Format),
    /// Run the predicates' examples
    Test(Format),
    /// Describe a predicate, or trace a request through the rules
    #[command(
        after_help = "SUBJECT may also be the id of any rule that a refusal or a gate names."
    )]
    Explain {
        /// A predicate's id, or a JSON request; with neither, or `-`, the request is read from
        /// standard input
        subject: Option<String>,
        /// A JSON request to trace, or `-` for standard input
        request: Option<String>,
        #[command(flatten)]
        format: Format,
    },
    #[command(flatten)]
    Tasks(tasks::GuardCommand),
}

pub(crate) fn run(Args { content_dir, command }: Args) -> Refusable<Exit> {
    let policy = || {
        let mut policy =
            content_dir.as_deref().map_or_else(|| Ok(Policy::load(None, None)?), load)?;
        // Where a hook runs, a raw request gets the answer that the hook would give.
        let project = shepherd_project::Project::initialised_around(Path::new("."));
        policy.open_flock =
            project.is_some_and(|it| it.config().is_ok_and(|it| it.guard.open_flock));
        anyhow::Ok(policy)
    };
    match command {
        Command::Eval(_) => {
            let verdict = serde_json::to_string(&policy()?.eval(&read_stdin(MAX_REQUEST_BYTES)?)?)?;
            print(|out| writeln!(out, "{verdict}"))
        }
        Command::Tasks(command) => tasks::run_guard(command),
        Command::Serve(_) => Ok(serve(&policy()?).map(|()| Exit::FINE)?),
        Command::Test(format) => test(&policy()?, format),
        Command::Explain { subject, request, format } => {
            let policy = policy()?;
            if let (Some(id), Some(_)) = (&subject, &request) {
                named(&policy, id)?;
            }
            match request.or(subject).as_deref() {
                None | Some("-") => trace(&policy, &read_stdin(MAX_REQUEST_BYTES)?, format),
                Some(request) if request.trim_start().starts_with('{') => {
                    trace(&policy, request.as_bytes(), format)
                }
                Some(id) => match (named(&policy, id), id.parse()) {
                    (Err(_), Ok(rule)) => describe_rule(rule, format),
                    (predicate, _) => describe(predicate?, format),
                },
            }
        }
    }
}

fn load(dir: &Path) -> Result<Policy> {
    let read =
        |path: &Path| std::fs::read_to_string(path).with_context(|| path.display().to_string());
    let roles = Some(dir.join("roles.toml"))
        .filter(|path| path.exists())
        .map(|path| read(&path))
        .transpose()?;
    let folder = dir.join("predicates");
    let mut files = Vec::new();
    for entry in folder
        .read_dir()
        .with_context(|| format!("cannot list the predicates in {}", folder.display()))?
    {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "toml") {
            files.push((path.display().to_string(), read(&path)?));
        }
    }
    files.sort();
    let files: Vec<_> = files.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect();
    Ok(Policy::load(roles.as_deref(), Some(&files))?)
}

/// Answers are held back only while more requests are already waiting.
fn serve(policy: &Policy) -> Result<()> {
    let (mut input, mut out) =
        (BufReader::with_capacity(1 << 16, io::stdin()), io::stdout().lock());
    let (mut line, mut answers) = (Vec::new(), format!("{READY_LINE}\n").into_bytes());
    loop {
        if !input.buffer().contains(&b'\n') {
            if !deliver(&mut out, &answers)? {
                return Ok(());
            }
            answers.clear();
        }
        line.clear();
        if input.by_ref().take(READ_LIMIT).read_until(b'\n', &mut line)? == 0 {
            return Ok(());
        }
        if line.pop_if(|last| *last == b'\n').is_none() && line.len() > MAX_REQUEST_BYTES {
            input.skip_until(b'\n')?;
        }
        if !line.trim_ascii().is_empty() {
            policy.serve(&line, &mut answers)?;
        }
    }
}

/// Loading has already run the examples, and failed on any that disagrees.
fn test(policy: &Policy, format: Format) -> Refusable<Exit> {
    let predicates = policy.predicates();
    let examples: usize = predicates.iter().map(|predicate| predicate.example_count()).sum();
    ensure!(examples > 0, "there are no examples to run; add an [[example]] to a predicate");
    format.print(&json!({ "predicates": predicates.len(), "examples": examples }), |out| {
        writeln!(out, "{examples} examples in {} predicates hold", predicates.len())
    })
}

/// The predicate that has this id, or has a rule with it.
fn named<'a>(policy: &'a Policy, id: &str) -> Result<&'a Predicate> {
    let all = policy.predicates();
    let has_rule = |predicate: &&Predicate| predicate.rules.iter().any(|rule| rule.id == id);
    let Some(predicate) = policy.predicate(id).or_else(|| all.iter().copied().find(has_rule))
    else {
        let ids: Vec<_> = all.iter().map(|predicate| predicate.id.as_str()).collect();
        bail!(
            "there is no predicate `{id}`; there are {}. A rule's id, as a refusal gives it in \
             brackets, can be explained by itself",
            ids.join(", ")
        );
    };
    Ok(predicate)
}

fn describe(predicate: &Predicate, format: Format) -> Refusable<Exit> {
    let Predicate { id, version, description, rules, .. } = predicate;
    format.print(predicate, |out| {
        writeln!(out, "{STRONG}{id}{STRONG:#} (version {version})\n{description}");
        for rule @ PredicateRule { id, action, description, .. } in rules {
            writeln!(out, "\n{STRONG}{id}{STRONG:#} on {action}: {description}");
            writeln!(out, "  refuses if: {}", rule.condition());
            out.each("  halt code: ", rule.halt_code.iter().chain(&rule.report_halt_code));
            out.each("  next step: ", Some(&rule.remedy).filter(|remedy| !remedy.is_empty()));
        }
    })
}

/// Describes a rule that no predicate holds.
fn describe_rule(rule: Rule, format: Format) -> Refusable<Exit> {
    let it = rule.describe();
    format.print(&it, |out| {
        writeln!(out, "{STRONG}{rule}{STRONG:#} ({})\n  cause: {}.", it.topic, it.cause);
        out.each("  halt code: ", &it.halt_codes);
        writeln!(out, "  next step: {}", it.remedy)
    })
}

fn trace(policy: &Policy, request: &[u8], format: Format) -> Refusable<Exit> {
    let (verdict, steps) = policy.explain(request)?;
    let truth = |value: Option<bool>, yes, no| {
        value.map_or("unknown", |value| if value { yes } else { no })
    };
    format.print(&json!({ "verdict": verdict, "trace": steps }), |out| {
        for Step { predicate, rule, fires, facts } in &steps {
            let style = if *fires == Some(false) { FAINT } else { BAD };
            let word = truth(*fires, "refuses", "passes");
            writeln!(out, "{predicate} / {rule}: {style}{word}{style:#}");
            for (term, holds) in facts {
                writeln!(out, "  {term}: {}", truth(*holds, "true", "false"));
            }
        }
        writeln!(out, "{}", json!(verdict))
    })
}
