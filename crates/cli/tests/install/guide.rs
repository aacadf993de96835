//! The guide and the README's picture show what the product really prints.
//!
//! The guide is played from top to bottom in one repository. In a `console` block, `$` starts a
//! command of the user's, and `NAME$` one that the agent of that name runs through the hook. A
//! `prompt` block dispatches `coder`, and a `markdown` block is the file that its first line names.
//! `critic` is dispatched with the label that the command before it printed.

use std::fs;

use regex::Regex;
use shepherd_testkit::stand_in::{self, Agent};
use shepherd_testkit::{Outcome, Sandbox, cannot_run};

use crate::{BINARY, checkout, pages, sandbox, shepherd};

/// The project that the guide starts from.
const FILES: [(&str, &str); 5] = [
    (".gitignore", "__pycache__/\n"),
    ("README.md", "# Bookmarks\n"),
    ("settings.toml", "title = \"Bookmarks\"\npage_size = 20\nsort = \"name\"\n"),
    ("export.py", "HEADER = 'name'\n"),
    (
        "test_export.py",
        "import unittest\nimport export\n\nclass Export(unittest.TestCase):\n    \
         def test_header(self):\n        self.assertEqual(export.HEADER, 'title')\n",
    ),
];

/// `text` with its spacing evened out, and without the ids and times that differ in each run.
fn steady(text: &str) -> String {
    let varying = Regex::new(r"[0-9a-f]{8,}\b|\b[0-9.]+ m?s\b").unwrap();
    varying.replace_all(text, "_").split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Whether `shown` is `printed`, where `…` stands for text that the page leaves out.
fn shows(shown: &str, printed: &str) -> bool {
    let parts: Vec<_> = steady(shown).split('…').map(|part| regex::escape(part.trim())).collect();
    Regex::new(&format!("^{}$", parts.join(".*"))).unwrap().is_match(&steady(printed))
}

/// A block's commands: who runs each, its text, and the output that is shown beneath it.
fn commands(block: &str) -> Vec<(&str, &str, String)> {
    let mut found: Vec<(_, _, String)> = Vec::new();
    for line in block.lines() {
        match line.split_once("$ ").filter(|(who, _)| who.chars().all(char::is_alphanumeric)) {
            Some((who, command)) => found.push((who, command, String::new())),
            None => found.last_mut().unwrap().2 += &format!("{line}\n"),
        }
    }
    found
}

fn printed(outcome: &Outcome) -> String {
    format!("{}{}", outcome.stdout, outcome.stderr)
}

/// What an agent gets back: the hook's refusal, or else the command's output.
fn tried(agent: &Agent, command: &str) -> String {
    let call = agent.running(command);
    let reply = agent.send(&call);
    match reply.reason() {
        "" => printed(&agent.run_after(&call, &reply)),
        refusal => refusal.to_owned(),
    }
}

/// The `Label:` line of the brief that a run has printed.
fn label_in(output: &str) -> String {
    output.lines().map(str::trim).find(|line| line.starts_with("Label: ")).unwrap().to_owned()
}

#[test]
fn the_guide_shows_what_its_commands_print() {
    let mut sandbox = sandbox();
    if !sandbox.add_tool("python3") {
        return cannot_run("python3 is missing");
    }
    for (path, content) in FILES {
        sandbox.write(path, content);
    }
    stand_in::init(&mut sandbox);
    let [s1, s2] = ["one", "two"].map(|session| Agent::main(&sandbox, session));
    for session in [&s1, &s2] {
        session.notify("SessionStart");
    }

    let (pages, mut coder, mut wrong, mut played) = (pages(), None::<Agent>, String::new(), 0);
    let mut last = String::new();
    for block in pages["docs/guide.md"].split("\n```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("prompt", prompt) => {
                coder.take().map(|earlier| earlier.notify("SubagentStop"));
                coder = Some(s1.spawn("shepherd-coder", prompt));
            }
            ("markdown", file) => {
                let (comment, content) = file.split_once('\n').unwrap();
                sandbox.write(comment.split(' ').nth(1).unwrap(), format!("{content}\n"));
                coder.take().map(|earlier| earlier.notify("SubagentStop"));
            }
            ("console", transcript) => {
                for (who, command, shown) in commands(transcript) {
                    let printed = match who {
                        "" => printed(&sandbox.sh(command).run()),
                        "s1" => tried(&s1, command),
                        "s2" => tried(&s2, command),
                        "coder" => tried(coder.as_ref().unwrap(), command),
                        "critic" => {
                            let critic = s1.spawn("shepherd-critic", &label_in(&last));
                            let printed = tried(&critic, command);
                            critic.notify("SubagentStop");
                            printed
                        }
                        _ => panic!("nobody is called {who}"),
                    };
                    if !shows(&shown, &printed) {
                        wrong += &format!("\n{who}$ {command}\n{printed}");
                    }
                    (played, last) = (played + 1, printed);
                }
            }
            _ => {}
        }
    }
    assert!(wrong.is_empty(), "the guide shows something else for:{wrong}");
    assert!(played >= 12, "only {played} commands were found");
}

#[test]
fn only_spacing_ids_times_and_marked_gaps_may_differ() {
    assert!(shows("held as\n  5be0c1d2 (3 ms)", "held as 0a1b2c3d (41 ms)\n"));
    assert!(shows("pass … Strength: proved", "pass\n  one\n  Strength: proved"));
    assert!(!shows("Strength: proved", "Strength: blind"));
    assert!(!shows("pass", "pass\nwarning: more"));
    assert!(!shows("", "refused"));
}

#[test]
fn the_picture_is_how_the_demo_opens() {
    let svg = fs::read_to_string(checkout().join("docs/demo.svg")).unwrap();
    let text =
        Regex::new("<[^>]*>").unwrap().replace_all(svg.split_once("</style>").unwrap().1, "");
    let text = text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&");
    let shown = text.trim().strip_prefix("$ shepherd demo").unwrap();
    let demo = shepherd(&Sandbox::without_git(BINARY), "demo").ok().stdout;
    assert!(shown.contains("others-work"), "{shown}");
    assert!(shows(&format!("{shown}…"), &demo), "run `cargo xtask picture`:\n{demo}");
}
