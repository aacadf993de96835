//! The demo's scratch repository, in which the stand-in plays the host against the real hook.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde_json::{Map, Value};
use shepherd_stand_in::{Agent, HARNESS, SETTINGS, obey, reply, script};

/// A scratch repository in which `shepherd init` has been run.
pub(super) struct Host {
    pub(super) main: Agent,
    binary: PathBuf,
    /// The variables that `init` put in the host's settings.
    variables: Map<String, Value>,
}

/// What a tool gave back to the agent: its output, or else why it failed.
pub(super) type ToolResult = Result<String, String>;

impl Host {
    pub(super) fn start(scratch: &Path, files: &[(&str, &str)]) -> Result<Self> {
        let [repo, home] = ["bookmarks", "home"].map(|name| scratch.join(name));
        fs::create_dir(&home)?;
        files.iter().try_for_each(|(path, content)| put(&repo.join(path), content))?;
        let main = Agent::main("demo", &home, &repo);
        let mut host = Self { main, binary: env::current_exe()?, variables: Map::new() };
        let identity = ["config user.name demo", "config user.email demo@example.invalid"];
        for args in ["init -q", identity[0], identity[1], "add .", "commit -qm Start"] {
            succeed(host.command("git".as_ref()).args(args.split(' ')))?;
        }
        host.shepherd(&["init", "--harness", HARNESS])?;
        let mut settings: Value = serde_json::from_slice(&fs::read(repo.join(SETTINGS))?)?;
        host.variables = serde_json::from_value(settings["env"].take())?;
        Ok(host)
    }

    /// Runs `shepherd` as the user would.
    pub(super) fn shepherd(&self, args: &[&str]) -> Result<String> {
        succeed(self.command(&self.binary).args(args))
    }

    /// Asks the hook about a call, and has `tool` act on its input if it is let through.
    pub(super) fn call(
        &self,
        call: &Value,
        tool: impl FnOnce(Value) -> io::Result<ToolResult>,
    ) -> io::Result<ToolResult> {
        obey(call, &self.hook(call)?).map_or_else(|refusal| Ok(Err(refusal)), tool)
    }

    pub(super) fn shell(&self, command: &str) -> io::Result<ToolResult> {
        let args = ["--shell", &script(command, "/dev/null")];
        let output = self.command(&self.binary).args(args).output()?;
        Ok(if output.status.success() { Ok(said(&output)) } else { Err(said(&output)) })
    }

    pub(super) fn hook(&self, payload: &Value) -> io::Result<Value> {
        let mut command = self.command(&self.binary);
        command.args(["hook", "--harness", HARNESS]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut hook = command.spawn()?;
        hook.stdin.take().map(|mut input| write!(input, "{payload}")).transpose()?;
        match hook.wait_with_output()? {
            Output { status, stdout, .. } if status.success() => Ok(reply(&stdout)?),
            Output { status, .. } => Err(io::Error::other(format!("the hook ended with {status}"))),
        }
    }

    /// Nothing of the user's own environment reaches the demo, but for where programs are.
    fn command(&self, program: &Path) -> Command {
        let (mut command, Agent { cwd, records: home, .. }) = (Command::new(program), &self.main);
        command.current_dir(cwd).env_clear().env("HOME", home).env("TMPDIR", home);
        command.envs(env::var_os("PATH").map(|path| ("PATH", path)));
        command.envs(self.variables.iter().filter_map(|(name, it)| Some((name, it.as_str()?))));
        command
    }
}

pub(super) fn put(path: &Path, content: &str) -> io::Result<()> {
    path.parent().map(fs::create_dir_all).transpose()?;
    fs::write(path, content)
}

fn said(output: &Output) -> String {
    String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).trim_end().to_owned()
}

fn succeed(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("{program} cannot be started"))?;
    ensure!(output.status.success(), "{program} failed: {}", said(&output));
    Ok(said(&output))
}
