//! The demo's opening: two sessions in one checkout, with no scopes.

use std::fs;

use anyhow::Result;
use serde_json::{Value, json};
use shepherd_stand_in::{Agent, returned};

use super::{Expect, Play};

pub(super) const SHARED_FILE: (&str, &str) =
    ("src/settings.toml", "title = \"Bookmarks\"\npage_size = 20\nsort = \"name\"\n");

impl Play {
    pub(super) fn two_terminals(&mut self) -> Result<()> {
        let session = |id: &str| Agent { session: id.into(), ..self.host.main.clone() };
        let [first, second] = &[("s1", session("first")), ("s2", session("second"))];
        for ((_, agent), prompt) in [(first, "Show 50 on a page"), (second, "Sort by date")] {
            self.host.hook(&agent.event("SessionStart"))?;
            let mut payload = agent.event("UserPromptSubmit");
            payload["prompt"] = json!(prompt);
            self.host.hook(&payload)?;
        }

        self.scene = "Agents in two terminals share one file";
        self.edit(first, "page_size = 20", "page_size = 50")?;
        self.edit(second, "sort = \"name\"", "sort = \"date\"")?;
        let (command, (name, agent)) = ("git checkout .", second);
        let run = |input: Value| self.host.shell(input["command"].as_str().unwrap_or_default());
        let result = self.host.call(&agent.running("discard", command), run)?;
        self.record(name, format!("runs `{command}`, and you say no"), result, Expect::Stop);

        self.scene = "Each one's changes can be seen, undone and committed alone";
        for args in ["diff", "undo s2", "commit s1 -m Paging"] {
            let output = Ok(self.host.shepherd(&args.split(' ').collect::<Vec<_>>())?);
            self.record("you", format!("run `shepherd {args}`"), output, Expect::Pass);
        }
        for (_, agent) in [first, second] {
            self.host.hook(&agent.event("SessionEnd"))?;
        }
        Ok(())
    }

    fn edit(&mut self, (name, agent): &(&str, Agent), old: &str, new: &str) -> Result<()> {
        let (path, file) = (SHARED_FILE.0, agent.cwd.join(SHARED_FILE.0));
        let input =
            json!({"file_path": file.to_string_lossy(), "old_string": old, "new_string": new});
        let call = agent.call("edit", "Edit", input);
        let result = self.host.call(&call, |_| {
            fs::write(&file, fs::read_to_string(&file)?.replacen(old, new, 1))?;
            self.host.hook(&returned(&call, json!({}))).map(|_| Ok(String::new()))
        })?;
        self.record(name, format!("edits {path}: {new}"), result, Expect::Pass);
        Ok(())
    }
}
