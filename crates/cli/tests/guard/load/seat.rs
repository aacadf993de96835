//! One agent's part of the load: a run of coders in one folder, and a helper in a shared file.

use std::process::Output;
use std::sync::Mutex;

use serde_json::{Value, json};
use shepherd_stand_in::{returned, script};

use super::killer::Killer;
use super::{AGENTS, CALLS, DELEGATES, END, SESSIONS, START};
use crate::host::{Agent, Repo, fresh_id};

const CODER: &str = "shepherd-coder";
/// One coder in this many changes files, which costs as much as dozens of verdicts.
const WRITERS: usize = 5;

pub(super) struct Seat<'a> {
    repo: &'a Repo,
    number: u8,
    main: Agent<'a>,
    pub(super) hooks: Killer,
    pub(super) commands: Killer,
    pub(super) undos: Killer,
    /// The id of each child, and of the call that dispatched it.
    pub(super) children: Vec<(String, Value)>,
    /// The paths whose writes were answered.
    pub(super) writes: Vec<String>,
    /// The file and the text of each line that should be there in the end. A line starts with the id
    /// of its author.
    pub(super) lines: Vec<(String, String)>,
    pub(super) verified: usize,
}

impl<'a> Seat<'a> {
    pub(super) fn new(repo: &'a Repo, number: u8) -> Self {
        let [hooks, commands, undos] = [0, 1, 2].map(|kind| Killer::new(number + kind * AGENTS));
        let main = repo.session(&format!("host-{}", number % SESSIONS));
        let (children, writes, lines) = Default::default();
        Self { repo, number, main, hooks, commands, undos, children, writes, lines, verified: 0 }
    }

    /// `shared` is a file that seats of the other sessions edit too. A host does not lock a file that
    /// it rewrites, so they take turns.
    pub(super) fn work(&mut self, shared: &Mutex<String>) {
        let number = self.number;
        let (own, next) = (format!("f{number}"), format!("f{}", (number + 1) % AGENTS));
        let scope = format!("Scope: {own}/**");
        let job = if number < DELEGATES { format!("Task: csv#1.{number}") } else { scope.clone() };
        for turn in usize::from(number).. {
            if self.hooks.finished >= CALLS {
                return;
            }
            let coder = self.spawn(CODER, &job);
            self.ask(&coder, &own, &next, &scope);
            if turn % WRITERS == 0 {
                let is_undone = (turn / WRITERS).is_multiple_of(2);
                self.write(&coder, &own, &next, is_undone);
                self.share(&shared.lock().unwrap(), !is_undone);
            }
            if number < DELEGATES {
                coder.sh("shepherd verify").ok();
                self.verified += 1;
            }
            self.hooks.send(&coder, &coder.event("SubagentStop"), 2).silent();
        }
    }

    /// A host blocks a call whose hook died. The model then tries again, with a new call.
    fn spawn(&mut self, agent_type: &str, job: &str) -> Agent<'a> {
        loop {
            let call = self.main.dispatching(agent_type, job);
            if let Some(reply) = self.hooks.try_send(&self.main, &call, 2) {
                reply.passes();
                let child = self.main.child_of(&call);
                self.children.push((child.id().to_owned(), call["tool_use_id"].clone()));
                return child;
            }
            self.hooks.send(&self.main, &self.main.event("PostToolBatch"), 3).passes();
        }
    }

    /// Calls that are judged and never carried out.
    fn ask(&mut self, coder: &Agent, own: &str, next: &str, scope: &str) {
        let (hooks, main) = (&mut self.hooks, &self.main);
        for round in 0..12 {
            for folder in [own, next] {
                let path = format!("{folder}/{}", fresh_id());
                let reply =
                    hooks.send(coder, &coder.writing(&path), if round == 0 { 2 } else { 30 });
                if folder == own {
                    reply.silent()
                } else {
                    _ = reply.refused("path-in-declared-scope")
                }
                self.writes.push(path);
            }
            match round % 4 {
                0 if round == 0 => {
                    hooks.send(coder, &coder.running("make"), 30).passes().says("ticket=")
                }
                0 => hooks.send(coder, &coder.event("PostToolBatch"), 30).passes(),
                1 => hooks.send(coder, &coder.running("git add ."), 30).refused("CODER-GIT-WRITE"),
                2 => hooks.send(main, &main.dispatching(CODER, scope), 30).refused("overlap"),
                _ => hooks.send(coder, &coder.running("git diff"), 30).passes(),
            };
        }
    }

    /// Changes its folder with an edit, a new file and a fenced command that also strays.
    fn write(&mut self, coder: &Agent, own: &str, next: &str, is_undone: bool) {
        let (file, new) = (format!("{own}/file.txt"), format!("{own}/{}.txt", coder.id()));
        let (before, kept) = (self.repo.read(&file), self.lines.len());
        self.add_line(coder, &file);
        let line = format!("{} wrote", coder.id());
        let input = json!({"file_path": self.repo.path(&new), "content": format!("{line}\n")});
        self.edit(coder, &coder.payload("Write", input), |repo| {
            _ = repo.write(&new, format!("{line}\n"))
        });
        self.lines.push((new.clone(), line));

        loop {
            let line = format!("{} ran {}", coder.id(), fresh_id());
            let text = format!("echo {line} >> {file}; echo stray >> {next}/file.txt; true");
            let ended = self.command(coder, &text, |seat| &mut seat.commands);
            // A command that was killed may or may not have come so far.
            if ended.is_some() || self.repo.read(&file).contains(&line) {
                self.lines.push((file.clone(), line));
            }
            if let Some(output) = ended {
                let told = String::from_utf8_lossy(&output.stderr);
                assert!(output.status.code() == Some(77) && told.contains(next), "{output:?}");
                break;
            }
        }
        if is_undone {
            self.undo(coder, kept);
            assert_eq!((self.repo.read(&file), self.repo.exists(&new)), (before, false), "{file}");
        }
    }

    /// Has a helper add a line beside other sessions' lines, and fail to remove one of those.
    fn share(&mut self, file: &str, is_undone: bool) {
        let helper = self.spawn("general-purpose", "Help.");
        let (before, kept) = (self.repo.read(file), self.lines.len());
        let is_others =
            |line: &&str| line.contains(" edited") && self.lines.iter().all(|(_, own)| own != line);
        if let Some(theirs) = before.lines().rfind(is_others) {
            self.hooks
                .send(&helper, &helper.editing(file, theirs, "gone"), 3)
                .refused("others-work");
        }
        self.add_line(&helper, file);
        if is_undone {
            self.undo(&helper, kept);
            assert_eq!(self.repo.read(file), before, "{file}");
        }
        self.hooks.send(&helper, &helper.event("SubagentStop"), 2).silent();
    }

    fn add_line(&mut self, agent: &Agent, file: &str) {
        let line = format!("{} edited", agent.id());
        let new = format!("{line}\n{END}");
        self.edit(agent, &agent.editing(file, END, &new), |repo| {
            let text = repo.read(file);
            assert!(text.starts_with(START), "{file}: {text}");
            repo.write(file, text.replacen(END, &new, 1));
        });
        self.lines.push((file.to_owned(), line));
    }

    /// A host does not run the hook after a tool again if that has died.
    fn edit(&mut self, agent: &Agent, call: &Value, carry_out: impl FnOnce(&Repo)) {
        self.hooks.send(agent, call, 3).silent();
        carry_out(self.repo);
        if self.hooks.try_send(agent, &returned(call, json!({})), 2).is_none() {
            self.hooks.send(agent, &agent.event("PostToolBatch"), 3).passes();
        }
    }

    /// Undoes the agent's work, which is the lines from the index `kept` on.
    fn undo(&mut self, agent: &Agent, kept: usize) {
        let tries = || self.command(agent, "shepherd undo --mine", |seat| &mut seat.undos);
        let output = std::iter::repeat_with(tries).flatten().next().unwrap();
        assert!(output.status.success(), "{output:?}");
        self.lines.truncate(kept);
    }

    /// Runs a command as its host would, unless it is killed.
    fn command(
        &mut self,
        agent: &Agent,
        text: &str,
        killer: fn(&mut Self) -> &mut Killer,
    ) -> Option<Output> {
        let call = agent.running(text);
        let reply = self.hooks.send(agent, &call, 30);
        let routed = reply.passes().0["updatedInput"]["command"].as_str().unwrap_or(text);
        let prefix = self.repo.shepherd(&["--shell", &script(routed, "/dev/null")]);
        let output = killer(self).run(prefix, "", 2);
        self.hooks.try_send(agent, &returned(&call, json!({})), 30);
        output
    }
}
