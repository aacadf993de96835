//! The roles and skills as a project's own files.
//!
//! Hosts read one another's folders of skills, and people link those folders together. So the skills
//! are the same bytes in every folder, and say how to dispatch under each host.

use shepherd_policy::{Harness, Role};

use crate::content::document::DISPATCH_SLOT;
use crate::content::{Agent, Compiled, File, Library};
use crate::{Host, host};

/// What stands before a role's name in a project's skills. Not every host loads a name with a colon.
const ROLE_PREFIX: &str = "shepherd-";

/// How to dispatch under a host whose hook can read a child's prompt and description.
pub(crate) const DISPATCH_BY_PROMPT: &str = "Dispatch with the `Agent` or `task` tool, naming the \
    role as the agent's type. A writer's prompt needs its job on a line of its own: `Scope: \
    src/export/**, tests/export.rs` or `Task: csv-export#1.1`. When Shepherd gives you a brief and a \
    label, use the brief as the prompt and the label as the `description`.";

impl Library {
    /// The skills, in the folder `skills`, and the agents of `host`, whose path and text `agent`
    /// gives.
    pub(crate) fn project_files(
        &self,
        host: &Host,
        skills: &str,
        agent: impl Fn(Agent<'_>) -> (String, String),
    ) -> Compiled {
        let own = host.children.how_to_dispatch;
        let mut files = self.files(skills, own, &agent)?;
        files.retain(|file| !file.path.starts_with(skills));
        files.iter_mut().for_each(|file| rename(file, host.children.role_prefix));

        let for_all = dispatch_under_each_host();
        for mut file in self.files(skills, DISPATCH_SLOT, &agent)? {
            if file.path.starts_with(skills) {
                rename(&mut file, ROLE_PREFIX);
                file.text = file.text.replace(DISPATCH_SLOT, &for_all);
                files.push(file);
            }
        }
        Ok(files)
    }
}

fn rename(File { text, .. }: &mut File, role_prefix: &str) {
    for role in Role::ALL {
        *text = text.replace(&format!("shepherd:{role}"), &format!("{role_prefix}{role}"));
    }
}

/// One paragraph for each way to dispatch, headed by the hosts that have it.
fn dispatch_under_each_host() -> String {
    let mut ways: Vec<(Vec<&str>, String)> = Vec::new();
    for Host { title, children, .. } in Harness::ALL.iter().map(|harness| host(*harness)) {
        let mut way = children.how_to_dispatch.trim_end().to_owned();
        if children.role_prefix != ROLE_PREFIX {
            way = format!("Roles are spelt like `{}`. {way}", children.address(Role::Coder));
        }
        match ways.iter_mut().find(|(_, known)| *known == way) {
            Some((titles, _)) => titles.push(title),
            None => ways.push((vec![title], way)),
        }
    }
    let paragraphs = ways.iter().map(|(titles, way)| format!("**{}.** {way}", titles.join(", ")));
    paragraphs.collect::<Vec<_>>().join("\n\n")
}
