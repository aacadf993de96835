//! The commands on a prompt's `Run:` lines.

use super::{Lines, bullet, is_fence, is_job_line, labelled, skip_blank};

/// No command begins with one of these, and a sentence after "Run:" often does.
const PROSE: &str = "a all an and any both each every everything it none nothing only our tests \
    that the them these this those whatever your n/a";

/// Makes a script stop at its first failure.
const STRICT: &str = "set -e\n";

/// The commands that `prompt` gives its agent as checks. Prose, quoted code and a command that is
/// expected to fail give none.
pub(super) fn commands(prompt: &str) -> Vec<String> {
    let (mut found, mut fenced) = (Vec::new(), false);
    let mut lines = prompt.lines().peekable();
    while let Some(line) = lines.next() {
        fenced ^= is_fence(line);
        let is_run = |(name, _): &(&str, &str)| !fenced && name.eq_ignore_ascii_case("run");
        let Some((_, value)) = labelled(line).filter(is_run) else { continue };
        let listed = if value.is_empty() { below(&mut lines) } else { on_line(value) };
        skip_blank(&mut lines);
        if !lines.peek().is_some_and(|line| expects_failure(line)) {
            found.extend(listed);
        }
    }
    let mut seen = std::collections::BTreeSet::new();
    found.into_iter().filter(|command: &String| seen.insert(command.clone())).collect()
}

/// A step of a plan that is pasted into a prompt may be one that shows a test failing.
fn expects_failure(line: &str) -> bool {
    labelled(line).is_some_and(|(name, value)| {
        let value = value.to_lowercase();
        name.eq_ignore_ascii_case("expected") && value.contains("fail") && !value.contains("pass")
    })
}

/// The commands under a bare `Run:`: one for each bullet, or a fenced script.
fn below(lines: &mut Lines<'_>) -> Vec<String> {
    skip_blank(lines);
    if lines.next_if(|line| is_fence(line)).is_none() {
        let items =
            std::iter::from_fn(|| lines.next_if(|it| bullet(it).is_some() && !is_job_line(it)));
        return items.filter_map(bullet).flat_map(on_line).collect();
    }
    let script: Vec<_> = lines.take_while(|line| !is_fence(line)).collect();
    let script = script.join("\n").trim().to_owned();
    let needs_strictness = script.contains('\n') && !script.starts_with(STRICT);
    let script = if needs_strictness { format!("{STRICT}{script}") } else { script };
    Vec::from_iter((!script.is_empty()).then_some(script))
}

/// The commands in backticks at the front of `text`, or else `text` itself if it is no sentence.
fn on_line(text: &str) -> Vec<String> {
    let (mut found, mut rest) = (Vec::new(), text);
    while let Some(code) = rest.strip_prefix('`').map(|code| code.trim_start_matches('`'))
        && let Some((command, after)) = code.split_once(&rest[..rest.len() - code.len()])
    {
        found.extend(Some(command.trim().to_owned()).filter(|command| !command.is_empty()));
        rest = after.trim_start_matches([',', ';', ' ']);
        for joiner in ["and ", "then ", "&& "] {
            rest = rest.strip_prefix(joiner).unwrap_or(rest);
        }
    }
    if rest.len() < text.len() {
        return found;
    }
    let text = without_remark(text);
    let first = text.split(' ').next().unwrap_or_default().to_lowercase();
    let is_prose =
        text.is_empty() || text.starts_with('<') || PROSE.split(' ').any(|it| it == first);
    Vec::from_iter((!is_prose).then(|| text.to_owned()))
}

/// Drops what ends a sentence and could not end a command: `make (must pass).` gives `make`.
fn without_remark(text: &str) -> &str {
    let bare =
        text.strip_suffix('.').filter(|it| it.ends_with(|c: char| c.is_alphanumeric() || c == ')'));
    let text = bare.unwrap_or(text);
    let is_remark = |(command, aside): &(&str, &str)| {
        !command.ends_with(['&', '|', ';', '!'])
            && aside.strip_suffix(')').is_some_and(|words| !words.contains(['\'', '"', ')']))
    };
    text.rsplit_once(" (").filter(is_remark).map_or(text, |(command, _)| command)
}

/// The lines from which [`commands`] reads `command`.
pub(super) fn line(command: &str) -> String {
    let plain = format!("Run: {command}");
    match command.contains('\n') {
        true => format!("Run:\n```sh\n{command}\n```"),
        false if commands(&plain) == [command] => plain,
        false => format!("Run: `` {command} ``"),
    }
}
