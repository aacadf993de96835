//! The roles and skills as the content of Pi's package.

use shepherd_policy::Capability::*;

use crate::Host;
use crate::content::{Agent, Compiled, File, Library, Tools, markdown, quoted, tools};

const DISPATCH: &str = include_str!("dispatch.md");

/// No provider has this model, so a launch that goes round Shepherd fails.
const MODEL_REQUIRED: &str = "model-required/model-required";

const TOOLS: &Tools = &[
    (Read, &["read"]),
    (Search, &["grep", "find", "ls"]),
    (Shell, &["bash"]),
    (Write, &["edit", "write"]),
    (ReportWrite, &["edit", "write"]),
    // A child is never told that its own background children have ended.
    (Dispatch, &["bg_wait"]),
];

/// Each role is a prompt template too.
pub(super) fn package(host: &Host, library: &Library) -> Compiled {
    let mut files = library.files("skills", DISPATCH, |it| agent(host, it))?;
    for (role, prompt) in &library.prompts {
        let body = format!("{}\n$ARGUMENTS\n", prompt.body(DISPATCH)?);
        let text = markdown(&[("description", quoted(&prompt.description))], &body);
        files.push(File::new(format!("prompts/{role}.md"), &prompt.source, text));
    }
    Ok(files)
}

fn agent(host: &Host, Agent { role, spec, description, body }: Agent<'_>) -> (String, String) {
    let fields = [
        ("name", quoted(&host.children.address(role))),
        ("description", quoted(description)),
        // The extension looks for `subagent` in every session.
        ("tools", format!("{}, subagent", tools(TOOLS, |it| spec.can(it)).join(", "))),
        ("extensions", "../src/extension.mjs".to_owned()),
        ("model", (host.models.default)(spec.model_hint).unwrap_or(MODEL_REQUIRED).to_owned()),
        ("maxSubagentDepth", "2".to_owned()),
        ("systemPromptMode", "append".to_owned()),
        ("inheritProjectContext", "true".to_owned()),
        ("inheritSkills", "true".to_owned()),
    ];
    (format!("agents/{role}.md"), markdown(&fields, body))
}
