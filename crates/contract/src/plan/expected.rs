//! Whether a superpowers plan expects a command to pass once its task is done.

const PASSES: [&str; 8] =
    ["pass", "passes", "passed", "passing", "green", "succeeds", "success", "ok"];
const FAILS: [&str; 5] = ["fail", "fails", "failed", "nonzero", "non-zero"];
/// These tell of a failure only where nothing tells of a pass: "the error tests pass" does not.
const MAY_FAIL: [&str; 7] =
    ["failing", "failure", "failures", "error", "errors", "red", "reproduce"];
const NEGATIONS: [&str; 7] = ["no", "0", "zero", "not", "without", "never", "none"];
/// A step or an expectation with one of these describes the tree before the work.
const EARLIER: [&str; 4] = ["current", "currently", "before", "baseline"];
const CHECKING: [&str; 9] =
    ["verify", "verification", "test", "tests", "check", "confirm", "lint", "build", "validate"];

pub(super) fn words(text: &str) -> Vec<String> {
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '-').filter(|it| !it.is_empty());
    words.map(str::to_lowercase).collect()
}

/// What the first sentence of `text` says of the outcome, if it says anything.
fn outcome(text: &str) -> Option<bool> {
    let prose: String = text.split('`').step_by(2).collect();
    let mut sentences = prose.split(". ").flat_map(|it| it.split(" if ")).map(words);
    let words = sentences.find(|words| !words.is_empty())?;
    let says = |cues: &[&str]| {
        let is_negated =
            |at: usize| words[at.saturating_sub(2)..at].iter().any(|it| NEGATIONS.contains(&&**it));
        words.iter().enumerate().any(|(at, word)| cues.contains(&&**word) && !is_negated(at))
    };
    let status = words.windows(2).find(|pair| {
        ["exit", "exits", "code", "status"].contains(&&*pair[0]) && pair[1].parse::<u8>().is_ok()
    });
    let opens_with_pass = PASSES.contains(&&*words[0]);
    match status {
        Some(pair) => Some(pair[1] == "0"),
        None if says(&FAILS) && !opens_with_pass => Some(false),
        None if says(&PASSES) => Some(true),
        None => says(&MAY_FAIL).then_some(false),
    }
}

/// Whether `command` is a check of the finished task. `step` is the title of the step that it is in,
/// and `expected` the whole of the `Expected:` line that follows it.
pub(super) fn is_check(command: &str, step: &str, expected: Option<&str>) -> bool {
    let has = |text: &str, cues: &[&str]| words(text).iter().any(|word| cues.contains(&&**word));
    if ["git commit", "git push"].iter().any(|verb| command.contains(verb)) {
        return false;
    }
    let Some(expected) = expected else {
        return outcome(step).unwrap_or_else(|| has(step, &CHECKING) && !has(step, &EARLIER));
    };
    let (label, text) = expected.split_once([':', '：']).unwrap_or(("", expected));
    // A search that is expected to find nothing exits with 1.
    let said = text.to_lowercase();
    let finds_nothing = has(command, &["grep", "rg"])
        && ["no match", "no result", "no output", "nothing", "empty"]
            .iter()
            .any(|it| said.contains(it));
    !has(label, &EARLIER)
        && !finds_nothing
        && outcome(text).or_else(|| outcome(label)).or_else(|| outcome(step)).unwrap_or(true)
}
