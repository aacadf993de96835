//! `[drive]`: how `run drive` starts the user's hosts.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use shepherd_policy::{Harness, Role};

use crate::{Config, Git, Project, resolve};

/// The longest time limit or pause: a week.
const MOST_SECONDS: f64 = 7.0 * 24.0 * 60.0 * 60.0;

/// `[drive]`.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct DriveConfig {
    /// The host of every role that `roles` does not name.
    pub host: Option<Harness>,
    /// How many agents one `run drive` may start.
    pub max_dispatches: usize,
    /// How long one agent may take.
    #[serde(rename = "minutes", deserialize_with = "minutes")]
    pub time_limit: Duration,
    /// How long a job waits after its host has failed once. The second pause is twice as long.
    #[serde(rename = "pause_seconds", deserialize_with = "seconds")]
    pub pause: Duration,
    /// The roles that have a host of their own.
    pub roles: BTreeMap<Role, Harness>,
    /// Read through [`Project::host_arguments`], which knows whose they are.
    args: BTreeMap<Harness, Vec<String>>,
}

impl Default for DriveConfig {
    fn default() -> Self {
        Self {
            host: None,
            max_dispatches: 40,
            time_limit: Duration::from_secs(30 * 60),
            pause: Duration::from_secs(30),
            roles: BTreeMap::new(),
            args: BTreeMap::new(),
        }
    }
}

fn minutes<'de, D: Deserializer<'de>>(from: D) -> Result<Duration, D::Error> {
    let limit = length(f64::deserialize(from)? * 60.0).filter(|limit| !limit.is_zero());
    limit.ok_or_else(|| Error::custom("the time must be over 0, and at most a week"))
}

fn seconds<'de, D: Deserializer<'de>>(from: D) -> Result<Duration, D::Error> {
    length(f64::deserialize(from)?)
        .ok_or_else(|| Error::custom("the time must be from 0 to a week"))
}

fn length(seconds: f64) -> Option<Duration> {
    Duration::try_from_secs_f64(seconds).ok().filter(|_| seconds <= MOST_SECONDS)
}

/// `[drive.args]`, as far as it is the user's own.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct HostArguments {
    /// The further arguments of each host.
    pub own: BTreeMap<Harness, Vec<String>>,
    /// Whether a committed file has others, which do not count.
    pub some_are_ignored: bool,
}

impl Project {
    /// The arguments in the local config. They can lift a host's permissions, so a file that came
    /// with the repository does not choose them, whatever its name.
    pub fn host_arguments(&self) -> Result<HostArguments> {
        let [_, local] = self.config_files();
        let mut own = Config::load(std::slice::from_ref(&local))?.drive.args;
        if !own.is_empty() && is_tracked(&local)? {
            own.clear();
        }
        Ok(HostArguments { some_are_ignored: own != self.config()?.drive.args, own })
    }
}

/// Asks the repository that the file really lies in, which a link or a submodule may make another.
fn is_tracked(file: &Path) -> Result<bool> {
    let real = resolve(file);
    let (Some(folder), Some(name)) = (real.parent(), real.file_name()) else { return Ok(false) };
    let Some(tree) = Project::around(folder) else { return Ok(false) };
    let inside = folder.strip_prefix(tree.root())?.join(name).to_string_lossy().into_owned();
    let tracked = Git::new(tree.root()).items(["ls-files", "-z"])?;
    Ok(tracked.iter().any(|path| path.eq_ignore_ascii_case(&inside)))
}
