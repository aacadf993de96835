//! Changes that a host or a sibling's tool makes in passing, which say nothing of the command.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;
use shepherd_hosts::{Files, host};
use shepherd_policy::Harness;
use shepherd_project::{host_home, resolve};
use shepherd_sandbox::if_present;

/// How long a new file is given to turn out to be a sibling's temp file, in steps of [`PAUSE`].
const PAUSES: usize = 20;
const PAUSE: Duration = Duration::from_millis(10);

/// For each of the hosts' settings files, by absolute path, its keys that bear on hooks and their
/// values.
pub(super) struct HookSettings(BTreeMap<PathBuf, (&'static [&'static str], Vec<Value>)>);

impl HookSettings {
    pub(super) fn read(root: &Path) -> Self {
        let mut found = BTreeMap::new();
        for &harness in Harness::ALL {
            let Files { folder, sealed_in_folder, sealed_in_home, hook_keys, .. } =
                host(harness).files;
            let in_tree = sealed_in_folder.iter().map(|name| root.join(folder).join(name));
            let in_home =
                sealed_in_home.iter().filter_map(|name| Some(host_home(harness)?.join(name)));
            for file in in_tree.chain(in_home).filter(|_| !hook_keys.is_empty()) {
                found.extend(values(&file, hook_keys).map(|it| (resolve(&file), (hook_keys, it))));
            }
        }
        Self(found)
    }

    /// Whether `file` is one of them, and still says the same about hooks.
    pub(super) fn are_alike_in(&self, file: &Path) -> bool {
        self.0.get(file).is_some_and(|(keys, before)| values(file, keys).as_ref() == Some(before))
    }
}

/// `None` for what is neither JSON, nor TOML, nor absent.
fn values(file: &Path, keys: &[&str]) -> Option<Vec<Value>> {
    let settings: Value = match if_present(fs::read_to_string(file)).ok()? {
        Some(text) => serde_json::from_str(&text).ok().or_else(|| toml::from_str(&text).ok())?,
        None => Value::Null,
    };
    Some(keys.iter().map(|key| settings[key].clone()).collect())
}

/// Whether a file is named as `sed -i` and editors name the draft that is to replace another.
pub(super) fn is_draft(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_random = |end: &str| end.len() == 6 && end.bytes().all(|it| it.is_ascii_alphanumeric());
    name.strip_prefix("sed").is_some_and(is_random)
        || name.starts_with(".!")
        || name.ends_with(".tmp")
        || name.contains(".tmp.")
}

/// Waits briefly for all of these files to go.
pub(super) fn await_removal(files: &[PathBuf]) {
    for _ in 0..PAUSES {
        if files.iter().all(|file| file.symlink_metadata().is_err()) {
            return;
        }
        std::thread::sleep(PAUSE);
    }
}
