//! The real toolchains that the trials and the fence's benchmark run.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, anyhow};
use shepherd_testkit::{Sandbox, npm, toolchain, which};

const FROM_CONDA: [&str; 3] = ["git-lfs=3", "go-nocgo=1", "uv=0"];
const FROM_PYPI: [&str; 3] = ["mypy==1.*", "pre-commit==4.*", "pytest==8.*"];
const PNPM: &str = "pnpm@10";
/// What a package manager needs of the real environment in order to reach its registry.
const NETWORK: [&str; 6] = [
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "NODE_EXTRA_CA_CERTS",
    "HTTPS_PROXY",
    "https_proxy",
    "NO_PROXY",
];

/// Programs to put on a sandbox's `PATH`, each with its name there.
pub(crate) struct Tools(Vec<(&'static str, PathBuf)>);

impl Tools {
    /// Installs those that are not installed yet, beside the tests' hosts.
    pub(crate) fn install() -> Result<Self> {
        Self::find().map_err(|problem| anyhow!(problem))
    }

    fn find() -> Result<Self, String> {
        let advice = "check that conda-forge can be reached";
        let conda = toolchain::conda("trials-conda", &FROM_CONDA.map(String::from), advice)?;
        let uv = conda.join("bin/uv");
        let python = npm::install_once("trials-python", |dir| {
            let mut install = Command::new(&uv);
            install.args(["pip", "install", "--quiet", "--python"]).arg(dir).args(FROM_PYPI);
            crate::run(Command::new(&uv).args(["venv", "--quiet"]).arg(dir))
                .and_then(|()| crate::run(&mut install))
                .map_err(|error| format!("{error:#}"))
        })?;
        let mut tools = vec![
            ("node", toolchain::node()?),
            ("npm", which("npm").ok_or("put npm on PATH")?),
            ("git-crypt", which("git-crypt").map_or_else(git_crypt, Ok)?),
            ("pnpm", npm::install(&[PNPM])?.join(".bin/pnpm")),
        ];
        let within = |folder: &Path, name| (name, folder.join("bin").join(name));
        tools.extend(["git-lfs", "go", "gofmt", "uv"].map(|name| within(&conda, name)));
        tools.extend(["dmypy", "pre-commit", "pytest"].map(|name| within(&python, name)));
        Ok(Self(tools))
    }

    /// A repository with these files, in which every tool can be run and has an empty cache.
    pub(crate) fn sandbox(&self, binary: &Path, files: &[(&str, &str)]) -> Sandbox {
        let mut sandbox = Sandbox::new(binary);
        for (name, program) in &self.0 {
            sandbox.symlink(program, sandbox.bin().join(name));
        }
        for name in NETWORK {
            if let Some(value) = std::env::var_os(name) {
                sandbox.set_env(name, value);
            }
        }
        // Incremental builds give their folders random names.
        sandbox.set_env("CARGO_INCREMENTAL", "0").add_rust();
        sandbox.write(
            sandbox.home().join(".npmrc"),
            "audit=false\nfund=false\nupdate-notifier=false\n",
        );
        sandbox.sh("go telemetry off").ok();
        for (path, content) in files {
            sandbox.write(path, content);
        }
        sandbox
    }
}

/// Unpacks Debian's git-crypt, which conda-forge does not have.
fn git_crypt() -> Result<PathBuf, String> {
    let folder = npm::install_once("trials-git-crypt", |dir| {
        let script = "apt-get download git-crypt && dpkg --extract git-crypt*.deb .";
        crate::run(Command::new("sh").args(["-c", script]).current_dir(dir))
            .map_err(|error| format!("put git-crypt on PATH: {error:#}"))
    })?;
    Ok(folder.join("usr/bin/git-crypt"))
}
