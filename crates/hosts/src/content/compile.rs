//! From the library to one host's files.

use serde_json::json;
use shepherd_policy::{Harness, ModelHint, Role};

use crate::content::document::Document;
use crate::content::{ContentError, File, Library, Tree, hooks, models, tools};

/// The main agent's profiles cannot be agents, so each goes beside the skill that takes it on.
const PROFILE_SKILLS: [(Role, &str); 2] = [(Role::Shepherd, "spawn"), (Role::Planter, "plant")];

/// A project skill of this name would replace Claude's own `/context`.
const CLAUDE_BUILT_IN: &str = "context";

/// No Pi provider has this model, so a launch that goes round Shepherd fails.
const PI_MODEL_REQUIRED: &str = "model-required/model-required";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Layout {
    ClaudePlugin,
    ClaudeProject,
    Codex,
    Pi,
}

/// The whole tree for a host: a Claude plugin, a Codex project's files or a Pi package's content.
pub fn compile(library: &Library, target: Harness) -> Result<Tree, ContentError> {
    let fixed =
        |path: &str, text| File { path: path.to_owned(), source: "compiler".to_owned(), text };
    let (layout, mut files) = match target {
        Harness::Claude => (
            Layout::ClaudePlugin,
            vec![
                fixed(".claude-plugin/plugin.json", plugin_manifest()),
                fixed(".claude-plugin/marketplace.json", marketplace()),
                fixed("hooks/hooks.json", hooks::hooks_file(target)),
            ],
        ),
        Harness::Codex => {
            (Layout::Codex, vec![fixed(".codex/hooks.json", hooks::hooks_file(target))])
        }
        Harness::Pi => (Layout::Pi, Vec::new()),
    };
    files.extend(layout.files(library)?);
    Ok(Tree::new(target, files))
}

/// The agents and skills that go into a project's own folders. Pi's come with its package.
pub fn project_files(library: &Library, harness: Harness) -> Result<Tree, ContentError> {
    let files = match harness {
        Harness::Claude => Layout::ClaudeProject.files(library)?,
        Harness::Codex => Layout::Codex.files(library)?,
        Harness::Pi => Vec::new(),
    };
    Ok(Tree::new(harness, files))
}

impl Layout {
    fn files(self, library: &Library) -> Result<Vec<File>, ContentError> {
        let mut files = Vec::new();
        let mut add = |path, from: &Document, text| {
            files.push(File { path, source: from.source.clone(), text })
        };

        for (name, skill) in &library.skills {
            let name = self.skill_name(name);
            let fields = [("name", name.clone()), ("description", quoted(&skill.description))];
            add(
                format!("{}/{name}/SKILL.md", self.skills()),
                skill,
                markdown(&fields, &self.body(skill)?),
            );
        }
        for (&role, prompt) in &library.prompts {
            let body = self.body(prompt)?;
            if self == Self::Pi {
                let fields = [("description", quoted(&prompt.description))];
                add(
                    format!("prompts/{role}.md"),
                    prompt,
                    markdown(&fields, &format!("{body}\n$ARGUMENTS\n")),
                );
            }
            let (path, text) = match PROFILE_SKILLS.iter().find(|(profile, _)| *profile == role) {
                Some((_, skill)) => (format!("{}/{skill}/role.md", self.skills()), body),
                None => self.agent(library, role, &prompt.description, &body),
            };
            add(path, prompt, text);
        }
        Ok(files)
    }

    fn agent(
        self,
        library: &Library,
        role: Role,
        description: &str,
        body: &str,
    ) -> (String, String) {
        let spec = library.roles.spec(role);
        let claude = |name: String| {
            let model = models::claude_default(spec.model_hint).to_owned();
            let fields = [
                ("name", name),
                ("description", quoted(description)),
                tools::claude(spec),
                ("model", model),
            ];
            markdown(&fields, body)
        };
        match self {
            Self::ClaudePlugin => (format!("agents/{role}.md"), claude(role.to_string())),
            Self::ClaudeProject => {
                (format!(".claude/agents/shepherd-{role}.md"), claude(format!("shepherd-{role}")))
            }
            // A `model` here would beat the one that the hook gives each dispatch.
            Self::Codex => {
                let (description, body) = (toml::Value::from(description), toml::Value::from(body));
                let text = format!(
                    "name = \"shepherd:{role}\"\ndescription = {description}\n\
                     developer_instructions = {body}\n"
                );
                (format!(".codex/agents/shepherd-{role}.toml"), text)
            }
            Self::Pi => {
                let inherits = spec.model_hint == ModelHint::InheritCaller;
                let fields = [
                    ("name", quoted(&format!("shepherd:{role}"))),
                    ("description", quoted(description)),
                    ("tools", tools::pi(spec)),
                    ("extensions", "../src/extension.mjs".to_owned()),
                    (
                        "model",
                        if inherits { models::INHERIT } else { PI_MODEL_REQUIRED }.to_owned(),
                    ),
                    ("maxSubagentDepth", "2".to_owned()),
                    ("systemPromptMode", "append".to_owned()),
                    ("inheritProjectContext", "true".to_owned()),
                    ("inheritSkills", "true".to_owned()),
                ];
                (format!("agents/{role}.md"), markdown(&fields, body))
            }
        }
    }

    fn body(self, document: &Document) -> Result<String, ContentError> {
        let mut body = document.body(match self {
            Self::ClaudePlugin | Self::ClaudeProject => {
                include_str!("../../data/dispatch/claude.md")
            }
            Self::Codex => include_str!("../../data/dispatch/codex.md"),
            Self::Pi => include_str!("../../data/dispatch/pi.md"),
        })?;
        if self == Self::ClaudeProject {
            // Claude does not load a project agent whose name holds a colon.
            for role in Role::ALL {
                body = body.replace(&format!("shepherd:{role}"), &format!("shepherd-{role}"));
            }
            let renamed = self.skill_name(CLAUDE_BUILT_IN);
            body =
                body.replace(&format!("`{CLAUDE_BUILT_IN}` skill"), &format!("`{renamed}` skill"));
        }
        Ok(body)
    }

    fn skills(self) -> &'static str {
        match self {
            Self::ClaudePlugin | Self::Pi => "skills",
            Self::ClaudeProject => ".claude/skills",
            Self::Codex => ".agents/skills",
        }
    }

    fn skill_name(self, name: &str) -> String {
        if self == Self::ClaudeProject && name == CLAUDE_BUILT_IN {
            format!("shepherd-{name}")
        } else {
            name.to_owned()
        }
    }
}

fn markdown(fields: &[(&str, String)], body: &str) -> String {
    let front: String = fields.iter().map(|(name, value)| format!("{name}: {value}\n")).collect();
    format!("---\n{front}---\n\n{body}")
}

/// A JSON string is also a YAML one, whatever it holds.
fn quoted(text: &str) -> String {
    json!(text).to_string()
}

const ABOUT: &str =
    "Keeps a team of coding agents inside the jobs they were given. Needs `shepherd` on PATH.";

fn plugin_manifest() -> String {
    let manifest = json!({
        "name": "shepherd",
        "version": env!("CARGO_PKG_VERSION"),
        "description": ABOUT,
        "author": { "name": "Shepherd" },
        "license": env!("CARGO_PKG_LICENSE"),
    });
    format!("{manifest:#}\n")
}

/// Claude installs plugins only from a marketplace, so the tree is also a marketplace of one.
fn marketplace() -> String {
    let marketplace = json!({
        "name": "shepherd",
        "owner": { "name": "Shepherd" },
        "metadata": { "description": ABOUT },
        "plugins": [{ "name": "shepherd", "source": "./", "description": ABOUT }],
    });
    format!("{marketplace:#}\n")
}
