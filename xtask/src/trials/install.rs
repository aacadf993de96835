//! Each way to install, with the real installer, on a machine that has no Rust and no `shepherd`.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::sync::OnceLock;

use anyhow::{Context, Result};
use shepherd_testkit::host::Driver;
use shepherd_testkit::pi::Pi;
use shepherd_testkit::stand_in::{Agent, Reply};
use shepherd_testkit::{Sandbox, toolchain};

use super::Kit;
use crate::cargo::{cargo, root, run};
use crate::dist::{Packed, pack_all};

/// A repository, and a server of the packages that stands in for the registries.
struct Machine {
    sandbox: Sandbox,
    server: Child,
}

impl Drop for Machine {
    fn drop(&mut self) {
        self.server.kill().and_then(|()| self.server.wait()).ok();
    }
}

#[track_caller]
#[expect(clippy::panic, reason = "a trial fails by panicking")]
fn must<T>(result: Result<T>) -> T {
    result.unwrap_or_else(|error| panic!("{error:#}"))
}

impl Machine {
    fn new(kit: &Kit) -> Self {
        must(Self::start(kit))
    }

    fn start(kit: &Kit) -> Result<Self> {
        static PACKED: OnceLock<Packed> = OnceLock::new();
        let Packed { folder, wheel } = PACKED.get_or_init(|| must(pack_all(&kit.binary)));
        let mut sandbox = kit.tools.sandbox(&kit.binary, &[]);
        sandbox
            .sh("cd ../bin && rm shepherd cargo rustc rustdoc && ln -s \"$0\" npx")
            .arg(std::fs::canonicalize(sandbox.bin().join("npm"))?.with_file_name("npx-cli.js"))
            .ok();
        let path = format!(
            "{}/.local/bin:{}:/usr/bin:/bin",
            sandbox.home().display(),
            sandbox.bin().display()
        );
        sandbox.set_env("PATH", path);
        sandbox.sh("command -v cargo || command -v shepherd").code(1);

        let mut server =
            crate::js::script("registry.mjs").arg(folder).stdout(Stdio::piped()).spawn()?;
        let url = server.stdout.take().and_then(|out| BufReader::new(out).lines().next());
        let mut machine = Self { sandbox, server };
        let url = url.context("the registry printed no URL")??;
        let sandbox = &mut machine.sandbox;
        sandbox.set_env("SERVER", &url).set_env("npm_config_registry", &url);
        sandbox.set_env("npm_config_ignore_scripts", "true").set_env("npm_config_yes", "true");
        let (prefix, wheels) = (sandbox.home().join(".local"), sandbox.root().join("wheels"));
        sandbox.mkdir(&wheels).command("cp").arg(wheel).arg(&wheels).ok();
        sandbox.set_env("npm_config_prefix", prefix).set_env("UV_OFFLINE", "1");
        sandbox.set_env("UV_FIND_LINKS", &wheels).set_env("PIP_FIND_LINKS", &wheels);
        Ok(machine)
    }

    fn sh(&self, script: &str) -> &Self {
        self.sandbox.sh(script).ok();
        self
    }

    /// Runs `demo` and `init` as `command`, which is how a user starts Shepherd.
    fn sets_up(&self, command: &str) -> &Self {
        self.sh(&format!("{command} demo"));
        self.sandbox.sh(&format!("{command} init --harness claude")).ok().lacks("warning");
        self.is_guarded()
    }

    /// Requires that the hooks name a native binary that refuses, and that agents find `shepherd`.
    fn is_guarded(&self) -> &Self {
        let settings = self.sandbox.read_json(shepherd_stand_in::SETTINGS);
        let program = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"].as_str();
        let program = PathBuf::from(program.unwrap_or_default());
        let start = self.sandbox.command("head").arg("-c2").arg(&program).ok().stdout;
        assert_ne!(start, "#!", "the hooks run a script");
        let write = Agent::main(&self.sandbox, "one").stray("shepherd-critic").writing("x");
        let hook = self.sandbox.command(program).args(["hook", "--harness", "claude"]);
        Reply::of(hook.stdin(write.to_string())).says("deny");
        self.sandbox.sh("shepherd doctor").ok().lacks("not this binary").lacks("on PATH");
        self
    }

    /// Follows `init`'s step for Pi, and gives the extension's folder.
    fn has_extension(&self, command: &str) -> PathBuf {
        let printed = self.sandbox.sh(&format!("{command} init --harness pi")).ok().stdout;
        let mut steps = printed.split('`').filter_map(|part| part.strip_prefix("pi install /"));
        let folder = PathBuf::from("/").join(must(steps.next_back().context(printed.clone())));
        self.sh("shepherd uninstall --harness pi");
        folder
    }

    /// Has the real Pi install the extension, and runs the extension's own tests there.
    fn runs_extension(&self, folder: &Path) {
        let node = Pi.install().and_then(|()| toolchain::node_for_pi());
        let (sandbox, link) = (&self.sandbox, self.sandbox.bin().join("node"));
        sandbox.remove(&link).symlink(must(node.map_err(anyhow::Error::msg)), &link);
        Pi::command(sandbox).arg("install").arg(folder).ok();
        sandbox.sh("shepherd init --harness pi").ok().lacks("shepherd-guard-pi");
        let tests = sandbox.command("node").args(["--test-reporter=tap", "test.mjs"]);
        tests.cwd(folder).ok().has("# fail 0").lacks("# pass 0");
    }
}

pub(super) fn npx(kit: &Kit) {
    let machine = Machine::new(kit);
    let extension = machine.sets_up("npx shepherd-guard").has_extension("npx shepherd-guard");
    machine.sh("rm -r ~/.npm").is_guarded().runs_extension(&extension);
}

pub(super) fn npm(kit: &Kit) {
    let machine = Machine::new(kit);
    machine.sh("npm install --global shepherd-guard").sets_up("shepherd").has_extension("shepherd");
    machine.sh("npm install --global --force shepherd-guard").is_guarded();
    // Shared hooks start the launcher, which must need no Node.js.
    machine.sh("rm ../bin/node && mkdir ../few && ln -s $(which uname readlink) ../few");
    machine.sh("PATH=../few ~/.local/bin/shepherd --version");
}

pub(super) fn pnpm(kit: &Kit) {
    let machine = Machine::new(kit);
    machine.sets_up("pnpm dlx shepherd-guard").has_extension("pnpm dlx shepherd-guard");
    machine.sh("rm -r ~/.cache/pnpm ~/.local/share/pnpm").is_guarded();
}

pub(super) fn uvx(kit: &Kit) {
    let machine = Machine::new(kit);
    let command = "uv tool run shepherd-guard";
    let extension = machine.sets_up(command).has_extension(command);
    machine.sh("uv cache clean").is_guarded().runs_extension(&extension);
}

pub(super) fn uv_tool(kit: &Kit) {
    let machine = Machine::new(kit);
    machine.sh("uv tool install shepherd-guard").sets_up("shepherd").has_extension("shepherd");
    machine.sh("uv tool install --reinstall shepherd-guard && uv cache clean").is_guarded();
}

pub(super) fn pip(kit: &Kit) {
    let machine = Machine::new(kit);
    // The system's own Python may have no `venv`, and a version manager's needs the real home.
    let python = ["-c", "import sys; print(sys.executable)"];
    let python =
        must(std::process::Command::new("python3").args(python).output().context("no Python"));
    let python = String::from_utf8_lossy(&python.stdout);
    machine.sandbox.command(python.trim()).args(["-m", "venv", "../env"]).ok();
    machine.sh("../env/bin/pip install --no-index shepherd-guard");
    machine.sets_up("../env/bin/shepherd").has_extension("../env/bin/shepherd");
    machine.sh("rm -r ../env").is_guarded();
}

pub(super) fn script(kit: &Kit) {
    let machine = Machine::new(kit);
    machine.sh("mkdir ../bad && cd ../bad && curl -fsSO $SERVER/install.sh -O $SERVER/SHA256SUMS");
    machine.sh("cd ../bad && echo other > $(grep -o 'shepherd-[^ ]*.tar.gz' SHA256SUMS)");
    machine.sandbox.sh("sh ../bad/install.sh ../bad").code(1).has("does not match its checksum");
    machine.sh("test ! -e ~/.local/bin");

    let install = "curl -fsS $SERVER/install.sh | sh -s $SERVER";
    machine.sh(install).sets_up("shepherd").has_extension("shepherd");
    machine.sh(install).is_guarded();
}

/// A debug build of the last commit, since only the way there is on trial.
pub(super) fn git_url(kit: &Kit) {
    let machine = Machine::new(kit);
    let mut install = cargo();
    install.args([
        "install",
        "--debug",
        "--locked",
        "--git",
        &format!("file://{}", root().display()),
    ]);
    install.arg("--target-dir").arg(root().join("target/git-install"));
    install.arg("--root").arg(machine.sandbox.home().join(".local")).arg("shepherd-guard");
    must(run(install.current_dir(machine.sandbox.root())));
    machine.sets_up("shepherd");
}
