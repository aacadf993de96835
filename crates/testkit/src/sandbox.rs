//! A scratch machine for one test.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::Cmd;

const GIT_CONFIG: &str = "\
[user]\nname = Test\nemail = test@example.com\n\
[init]\ndefaultBranch = main\n\
[maintenance]\nauto = false\n";

/// A scratch folder holding `repo`, `home`, `tmp` and `bin` side by side.
///
/// Commands start in the repository with a cleared environment. A path is relative to the
/// repository unless it is absolute. With `SHEPHERD_KEEP` set, the folder outlives the test.
#[derive(Clone)]
pub struct Sandbox {
    root: PathBuf,
    env: BTreeMap<String, OsString>,
    _dir: std::sync::Arc<TempDir>,
}

impl Sandbox {
    /// A repository on `main` with one empty commit. Pass `env!("CARGO_BIN_EXE_shepherd")`.
    pub fn new(binary: impl AsRef<Path>) -> Self {
        let sandbox = Self::without_git(binary);
        sandbox.git(&["init", "-q", "--template="]);
        for folder in [".git/info", ".git/hooks"] {
            sandbox.mkdir(folder);
        }
        sandbox.git(&["commit", "-q", "--allow-empty", "-m", "Start"]);
        sandbox
    }

    /// The same, with `repo` a plain empty folder.
    pub fn without_git(binary: impl AsRef<Path>) -> Self {
        let keep = std::env::var_os("SHEPHERD_KEEP").is_some();
        let dir = tempfile::Builder::new()
            .prefix("sandbox-")
            .permissions(Permissions::from_mode(0o755))
            .disable_cleanup(keep)
            .tempdir()
            .expect("the temp folder is writable");
        let root = dir.path().canonicalize().expect("the scratch folder exists");
        if keep {
            eprintln!("keeping {}", root.display());
        }
        let env = [
            ("HOME", root.join("home").into()),
            ("TMPDIR", root.join("tmp").into()),
            ("PATH", format!("{}/bin:/usr/bin:/bin:/usr/sbin:/sbin", root.display()).into()),
            ("SHELL", "/bin/bash".into()),
            ("LANG", "C.UTF-8".into()),
            ("GIT_CONFIG_NOSYSTEM", "1".into()),
        ];
        let env = env.into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
        let sandbox = Self { root, env, _dir: dir.into() };
        for folder in ["repo", "home", "tmp", "bin"] {
            sandbox.mkdir(sandbox.root.join(folder));
        }
        sandbox.write(sandbox.home().join(".gitconfig"), GIT_CONFIG);
        sandbox.symlink(binary, sandbox.binary());
        sandbox
    }

    /// The scratch folder itself, with symlinks resolved.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The repository's work tree.
    pub fn repo(&self) -> PathBuf {
        self.root.join("repo")
    }

    /// `HOME`.
    pub fn home(&self) -> PathBuf {
        self.root.join("home")
    }

    /// `TMPDIR`.
    pub fn tmp(&self) -> PathBuf {
        self.root.join("tmp")
    }

    /// The folder that comes first on `PATH`.
    pub fn bin(&self) -> PathBuf {
        self.root.join("bin")
    }

    /// The `shepherd` on `PATH`: a symlink to the built binary.
    pub fn binary(&self) -> PathBuf {
        self.bin().join("shepherd")
    }

    /// The absolute form of `path`.
    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.repo().join(path)
    }

    /// Sets a variable for every later command.
    pub fn set_env(&mut self, name: &str, value: impl AsRef<OsStr>) -> &mut Self {
        self.env.insert(name.to_owned(), value.as_ref().to_owned());
        self
    }

    /// Puts one of this machine's programs on `PATH`, and says whether there is one.
    #[must_use = "call `cannot_run` when the tool is missing"]
    pub fn add_tool(&self, name: &str) -> bool {
        which(name).map(|tool| self.symlink(tool, self.bin().join(name))).is_some()
    }

    /// Puts the Rust toolchain on `PATH`, bypassing rustup's proxies, which need the real `HOME`.
    pub fn add_rust(&self) -> &Self {
        let output = Command::new("rustc").args(["--print", "sysroot"]).output();
        let sysroot = String::from_utf8(output.expect("rustc runs").stdout).expect("a UTF-8 path");
        for tool in ["cargo", "rustc", "rustdoc"] {
            self.symlink(Path::new(sysroot.trim()).join("bin").join(tool), self.bin().join(tool));
        }
        self
    }

    /// Creates a folder and its parents.
    #[track_caller]
    pub fn mkdir(&self, path: impl AsRef<Path>) -> &Self {
        self.at(path, |path| fs::create_dir_all(path));
        self
    }

    /// Writes a file, creating its folders.
    #[track_caller]
    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> &Self {
        self.mkdir_above(&path).at(path, |path| fs::write(path, content));
        self
    }

    /// Writes an executable file.
    #[track_caller]
    pub fn script(&self, path: impl AsRef<Path>, content: &str) -> &Self {
        self.write(&path, content);
        self.at(path, |path| fs::set_permissions(path, Permissions::from_mode(0o755)));
        self
    }

    /// Makes `link` point at `target`, which is stored as given.
    #[track_caller]
    pub fn symlink(&self, target: impl AsRef<Path>, link: impl AsRef<Path>) -> &Self {
        self.mkdir_above(&link).at(link, |link| symlink(target, link));
        self
    }

    /// Removes a file.
    #[track_caller]
    pub fn remove(&self, path: impl AsRef<Path>) -> &Self {
        self.at(path, |path| fs::remove_file(path));
        self
    }

    /// A file's text.
    #[track_caller]
    pub fn read(&self, path: impl AsRef<Path>) -> String {
        self.at(path, |path| fs::read_to_string(path))
    }

    /// A file's JSON.
    #[track_caller]
    pub fn read_json(&self, path: impl AsRef<Path>) -> serde_json::Value {
        self.at(path, |path| Ok(serde_json::from_slice(&fs::read(path)?)?))
    }

    /// Whether anything is at `path`, a dangling symlink included.
    pub fn exists(&self, path: impl AsRef<Path>) -> bool {
        self.path(path).symlink_metadata().is_ok()
    }

    /// Prepares any program.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Cmd {
        let mut command = Command::new(program);
        command.env_clear().envs(&self.env).current_dir(self.repo());
        Cmd::new(command)
    }

    /// Prepares `shepherd` with these arguments.
    pub fn shepherd(&self, args: &[&str]) -> Cmd {
        self.command(self.binary()).args(args)
    }

    /// Prepares a Bash script.
    pub fn sh(&self, script: &str) -> Cmd {
        self.command("bash").args(["-c", script])
    }

    /// Runs git, requires success, and gives its output without the final newline.
    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        self.command("git").args(args).ok().stdout.trim_end().to_owned()
    }

    /// Commits everything in the work tree.
    #[track_caller]
    pub fn commit(&self, message: &str) -> &Self {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", message]);
        self
    }

    #[track_caller]
    fn mkdir_above(&self, path: impl AsRef<Path>) -> &Self {
        self.mkdir(self.path(path).parent().expect("a file has a parent"))
    }

    #[track_caller]
    fn at<T>(&self, path: impl AsRef<Path>, act: impl FnOnce(&Path) -> std::io::Result<T>) -> T {
        let path = self.path(path);
        match act(&path) {
            Ok(value) => value,
            Err(error) => panic!("{}: {error}", path.display()),
        }
    }
}

/// Finds a program on the test process's own `PATH`.
pub fn which(name: &str) -> Option<PathBuf> {
    let path = std::env::var_os("PATH")?;
    std::env::split_paths(&path).map(|dir| dir.join(name)).find(|file| file.is_file())
}
