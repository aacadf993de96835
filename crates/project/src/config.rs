//! `.shepherd/shepherd.toml`, with `shepherd.local.toml` over it.

mod agents;
mod drive;
mod lanes;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer};
use shepherd_hosts::models::{self, ModelError, Resolution};
use shepherd_policy::{DelegationTier, Harness, Mode, ModelHint, RepoPath, Role, Scope, Sharing};

pub use self::agents::{AgentConfig, MAIN_AGENT, is_same_agent};
pub use self::drive::{DriveConfig, HostArguments};
pub use self::lanes::LanesConfig;

const MAX_BYTES: u64 = 1 << 20;

/// Every setting. Each key is optional.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Config {
    /// Actions that need no confirmation, as in Keel's `authorize`.
    pub authorize: Option<Vec<String>>,
    /// `[guard]`.
    pub guard: GuardConfig,
    /// `[agents.NAME]`. Look one up with [`Config::agent`].
    pub agents: BTreeMap<String, AgentConfig>,
    /// `[shell]`.
    pub shell: ShellConfig,
    /// `[verify]`.
    pub verify: VerifyConfig,
    /// `[tasks]`.
    pub tasks: TasksConfig,
    /// `[delegation]`.
    pub delegation: DelegationConfig,
    /// `[spawn]`.
    pub spawn: SpawnConfig,
    /// `[lanes]`.
    pub lanes: LanesConfig,
    /// `[runs]`.
    pub runs: RunsConfig,
    /// `[drive]`.
    pub drive: DriveConfig,
    /// `[log]`.
    pub log: LogConfig,
    /// `[models]`: the hint of each role that departs from its own.
    pub models: BTreeMap<Role, ModelHint>,
    /// `[model_targets.<harness>]`: the model for each hint.
    pub model_targets: BTreeMap<Harness, BTreeMap<ModelHint, String>>,
}

/// `[guard]`.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct GuardConfig {
    /// Whether `shepherd:<name>` may be dispatched when the name is no role.
    pub open_flock: bool,
    /// Paths that a scope reaches only by naming them exactly.
    #[serde(deserialize_with = "patterns")]
    pub protect: Scope,
    /// The files that writers have in common.
    #[serde(deserialize_with = "sharing")]
    pub shared: Sharing,
    /// Whether what the rules forbid is refused, or only logged.
    pub mode: GuardMode,
    /// For each role, names of tools that it may not call. `*` stands for any text.
    #[serde(deserialize_with = "tool_names")]
    deny_tools: BTreeMap<Role, Scope>,
}

/// `[guard] mode`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum GuardMode {
    /// It is refused.
    Enforce,
    /// It goes ahead, and the log says that it would have been refused.
    Observe,
}

/// `[shell]`.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ShellConfig {
    /// The mode that commands must have; none for the best that this system allows.
    #[serde(deserialize_with = "mode_or_auto")]
    pub mode: Option<Mode>,
    /// Commands that need the live tree, each given by its first words.
    pub audit_only: Vec<String>,
    /// Further ignored folders that are build caches.
    pub caches: Vec<String>,
    /// Paths outside the repository that a fenced command may change, although it otherwise may not.
    pub writable: Vec<String>,
    /// How long held changes are kept.
    pub held_days: u32,
}

/// Reads `[shell] mode`, in which `auto` insists on no mode.
fn mode_or_auto<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Option<Mode>, D::Error> {
    let name = String::deserialize(from)?;
    let unknown = |_| {
        let known = Mode::ALL.map(<&str>::from).join("`, `");
        serde::de::Error::custom(format!(
            "unknown variant `{name}`, expected one of `auto`, `{known}`"
        ))
    };
    (name != "auto").then(|| name.parse().map_err(unknown)).transpose()
}

/// `[verify]`.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct VerifyConfig {
    /// How long one check may run.
    pub timeout_seconds: u64,
    /// The whole project's checks.
    #[serde(deserialize_with = "commands")]
    pub run: Vec<String>,
    /// What the challenge may hold up.
    pub challenge: ChallengeMode,
    /// Checks that took longer than this are not challenged.
    pub challenge_seconds: u64,
    /// The test files, in place of the usual ones.
    #[serde(deserialize_with = "some_patterns")]
    pub tests: Option<Scope>,
}

/// `[verify] challenge`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ChallengeMode {
    /// Only weakened checks need review.
    Warn,
    /// So do all that are neither proved nor exercised.
    Require,
    /// Checks are not challenged.
    Off,
}

fn some_patterns<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Scope>, D::Error> {
    patterns(from).map(Some)
}

/// `[tasks]`.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct TasksConfig {
    /// The Markdown checklists that are plans.
    #[serde(deserialize_with = "paths")]
    pub plans: Scope,
}

fn paths<'de, D: Deserializer<'de>>(from: D) -> Result<Scope, D::Error> {
    Scope::new(one_or_more(from)?).map_err(serde::de::Error::custom)
}

/// Reads a list of commands. An empty one would be a check that cannot fail.
pub(crate) fn commands<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
    let commands =
        Some(one_or_more(from)?).filter(|all| all.iter().all(|it| !it.trim().is_empty()));
    commands.ok_or_else(|| serde::de::Error::custom("a command is empty"))
}

fn one_or_more<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a string, or a list of strings")]
    enum Texts {
        One(String),
        Several(Vec<String>),
    }
    Ok(match Texts::deserialize(from)? {
        Texts::One(text) => vec![text],
        Texts::Several(texts) => texts,
    })
}

/// `[delegation]`.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct DelegationConfig {
    /// The repository's tier. An unknown one refuses delegation, not all writing, so it is kept as
    /// text.
    pub tier: Option<String>,
}

/// `[spawn]`.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct SpawnConfig {
    /// How many writers a run may have live.
    pub max_parallel: usize,
}

/// `[runs]`.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct RunsConfig {
    /// Where a run's seed, reports and records go.
    pub records: Records,
}

/// Where a run's seed, reports and records go.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Records {
    /// Into the run's last commit.
    #[default]
    Committed,
    /// They stay in the work tree, and git ignores them.
    Local,
}

/// `[log]`.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct LogConfig {
    /// How long decisions and ended dispatches are kept.
    pub keep_days: u32,
    /// The most room, in MiB, that recorded content and copies of replaced files may take.
    pub keep_mb: u32,
    /// Whether each agent's changes are recorded, and its uncommitted lines protected.
    pub changes: bool,
}

impl GuardConfig {
    /// Whether `[guard.deny_tools]` denies the tool called `name` to any role.
    pub fn ever_denies_tool(&self, name: &str) -> bool {
        self.deny_tools.keys().any(|role| self.denies_tool(*role, name))
    }

    /// Whether `[guard.deny_tools]` denies the tool called `name` to `role`.
    pub fn denies_tool(&self, role: Role, name: &str) -> bool {
        let denied = self.deny_tools.get(&role);
        denied.is_some_and(|names| RepoPath::new(name).is_ok_and(|name| names.contains(&name)))
    }
}

fn tool_names<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<BTreeMap<Role, Scope>, D::Error> {
    let lists = BTreeMap::<Role, Vec<String>>::deserialize(deserializer)?.into_iter();
    lists
        .map(|(role, names)| Ok((role, Scope::new(names).map_err(serde::de::Error::custom)?)))
        .collect()
}

impl Default for GuardConfig {
    fn default() -> Self {
        Self {
            open_flock: true,
            protect: Scope::new(["**/.env*", "!**/.env.{example,sample,template}"])
                .unwrap_or_default(),
            shared: Sharing::default(),
            mode: GuardMode::Enforce,
            deny_tools: BTreeMap::new(),
        }
    }
}

impl Default for ShellConfig {
    fn default() -> Self {
        Self {
            mode: None,
            audit_only: Vec::new(),
            caches: Vec::new(),
            writable: Vec::new(),
            held_days: 7,
        }
    }
}

impl Default for VerifyConfig {
    fn default() -> Self {
        Self {
            timeout_seconds: 600,
            run: Vec::new(),
            challenge: ChallengeMode::Warn,
            challenge_seconds: 60,
            tests: None,
        }
    }
}

impl Default for SpawnConfig {
    fn default() -> Self {
        Self { max_parallel: 4 }
    }
}

impl Default for LogConfig {
    fn default() -> Self {
        Self { keep_days: 30, keep_mb: 1024, changes: true }
    }
}

fn patterns<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Scope, D::Error> {
    Scope::at_any_depth(&Vec::deserialize(deserializer)?).map_err(serde::de::Error::custom)
}

/// Reads globs that start at the work tree's root, as a scope's do.
fn anchored<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Scope, D::Error> {
    Scope::new(Vec::<String>::deserialize(deserializer)?).map_err(serde::de::Error::custom)
}

fn sharing<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Sharing, D::Error> {
    anchored(deserializer).map(Sharing::new)
}

/// A config file that cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("{}{}: {problem}", file.display(), line.map(|line| format!(":{line}")).unwrap_or_default())]
pub struct ConfigError {
    file: PathBuf,
    line: Option<usize>,
    problem: String,
}

impl Config {
    /// Whether `[guard] mode` is `"observe"`.
    pub fn observes(&self) -> bool {
        self.guard.mode == GuardMode::Observe
    }

    /// The model for `role` under `harness`, or for a task with this delegation `tier`.
    pub fn model(
        &self,
        role: Role,
        harness: Harness,
        tier: Option<DelegationTier>,
    ) -> Result<Resolution, ModelError> {
        models::resolve(role, harness, tier, &self.models, &self.model_targets)
    }

    /// Reads the files that exist. A later file's keys replace an earlier one's.
    pub(crate) fn load(files: &[PathBuf]) -> Result<Self, ConfigError> {
        let mut texts = Vec::new();
        let mut config = Self::default();
        for file in files {
            let text = read(file)?;
            // `init` writes only comments, and most hook calls then need no parser at all.
            if text
                .split(['\n', '\r'])
                .any(|line| !line.trim().is_empty() && !line.trim_start().starts_with('#'))
            {
                config = parse(file, &text)?;
                texts.push((file, text));
            }
        }
        let [(base_file, base), (file, over)] = &texts[..] else { return Ok(config) };
        let mut merged = parse(base_file, base)?;
        overlay(&mut merged, parse(file, over)?);
        merged.try_into().map_err(|error| locate(file, over, &error))
    }
}

fn read(file: &Path) -> Result<String, ConfigError> {
    let error =
        |line, problem: &str| ConfigError { file: file.into(), line, problem: problem.into() };
    let mut bytes = Vec::with_capacity(4096);
    match File::open(file).and_then(|opened| opened.take(MAX_BYTES + 1).read_to_end(&mut bytes)) {
        Ok(size) if size as u64 > MAX_BYTES => Err(error(None, "the file is over 1 MiB")),
        Err(cause) if cause.kind() != ErrorKind::NotFound => Err(error(None, &cause.to_string())),
        _ => String::from_utf8(bytes).map_err(|cause| {
            let good = &cause.as_bytes()[..cause.utf8_error().valid_up_to()];
            let line = good.split(|byte| *byte == b'\n').count();
            error(Some(line), "this is not UTF-8; save the file in that encoding")
        }),
    }
}

fn parse<T: serde::de::DeserializeOwned>(file: &Path, text: &str) -> Result<T, ConfigError> {
    toml::from_str(text).map_err(|error| locate(file, text, &error))
}

fn locate(file: &Path, text: &str, error: &toml::de::Error) -> ConfigError {
    let line = error
        .span()
        .and_then(|span| text.get(..span.start))
        .map(|before| before.matches('\n').count() + 1);
    let shown = line
        .and_then(|line| text.lines().nth(line - 1))
        .map(|line| line.trim().chars().take_while(|c| *c != '\r').take(100).collect::<String>());
    let fix = shown.map(|shown| format!("; correct or remove `{shown}`")).unwrap_or_default();
    ConfigError {
        file: file.to_owned(),
        line,
        problem: format!("{}{fix}", error.message().trim_end()),
    }
}

fn overlay(base: &mut toml::Table, over: toml::Table) {
    for (key, value) in over {
        match (base.get_mut(&key), value) {
            (Some(toml::Value::Table(inner)), toml::Value::Table(value)) => overlay(inner, value),
            (_, value) => drop(base.insert(key, value)),
        }
    }
}
