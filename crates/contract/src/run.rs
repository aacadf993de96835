//! The commands under `Run`.

use crate::plan::Entry;
use crate::text::{is_blank, is_numbered, is_slot, labelled};
use crate::{Run, Warning};

/// Reads commands verbatim: unlike other text, their spacing matters.
pub(crate) fn commands(entries: &[Entry], warnings: &mut Vec<Warning>) -> Vec<(usize, Run)> {
    let mut runs: Vec<(usize, Run)> = Vec::new();
    let mut label = None;
    for Entry { line, text, wrapped } in entries {
        if let Some((_, Run { command, .. })) = runs.last_mut().filter(|_| *wrapped) {
            let operators = ["&&", "||", "|"];
            if operators.iter().any(|op| command.ends_with(op) || text.starts_with(op))
                || command.ends_with('\\')
                || text.starts_with('-')
            {
                command.truncate(command.trim_end_matches('\\').trim_end().len());
                command.extend([" ", text]);
                continue;
            }
            let fix = "give it a bullet, or end the line above with `\\` to join them";
            warnings.push(Warning::new(
                *line,
                format!("this line runs as a command of its own; {fix}"),
            ));
        }
        let mut text = text.as_str();
        if let Some((name, value)) = labelled(text)
            && let Some(name) = name.split(" (").next().filter(|name| is_numbered(name, "Mm"))
        {
            (label, text) = (Some(name.to_uppercase()), value);
        }
        if text.is_empty() {
            continue;
        }
        let label = label.take();
        for command in split(text, *line, warnings) {
            if !is_blank(&command) && !is_slot(&command) {
                runs.push((*line, Run { label: label.clone(), command }));
            }
        }
    }
    runs
}

/// The commands of one entry: a fenced script, a list of code spans, or the text as it stands.
fn split(text: &str, line: usize, warnings: &mut Vec<Warning>) -> Vec<String> {
    if text.contains('\n') {
        return vec![crate::script::strict(text)];
    }
    if text.contains(['“', '”', '‘', '’', '\u{a0}']) {
        let message = "the shell takes curly quotes and no-break spaces for letters; retype them";
        warnings.push(Warning::new(line, message));
    }
    let (mut commands, mut rest) = (Vec::new(), text);
    while rest.starts_with('`') {
        let code = rest.trim_start_matches('`');
        let Some((command, after)) = code.split_once(&rest[..rest.len() - code.len()]) else {
            break;
        };
        commands.push(command.trim().to_owned());
        rest = after.trim_start_matches([',', ';', '，', '、', '.', ' ']);
        for joiner in ["and ", "then ", "&& "] {
            rest = rest.strip_prefix(joiner).unwrap_or(rest);
        }
    }
    if commands.is_empty() {
        return vec![text.to_owned()];
    }
    if !rest.is_empty() {
        let message =
            format!("`{rest}` is not run; keep a whole command inside one pair of backticks");
        warnings.push(Warning::new(line, message));
    }
    commands
}
