//! Carrying stored state to another place, time and host process, in the format that it has.
//!
//! The frozen state has a neutral path and process, and all its times are near one moment. A test
//! brings it to its own sandbox and to the present, as if the release had just written it there.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use regex::bytes::{Captures, Regex};
use rusqlite::Connection;
use rusqlite::types::Value;
use serde_json::json;

/// Where and when some state was written, and under which host.
pub(crate) struct Setting {
    /// The folder that holds the repository and the home folder.
    root: String,
    /// The folder that holds the binary.
    bin: String,
    /// Microseconds since 1970.
    now: i64,
    /// The host's process id, start time and process namespace.
    host: [u64; 3],
}

impl Setting {
    pub(crate) fn frozen() -> Self {
        let (root, bin) = ("/released".into(), "/opt/shepherd".into());
        Self { root, bin, now: 1_700_000_000_000_000, host: [0; 3] }
    }

    /// The present, with this process as the host.
    pub(crate) fn here(root: &Path) -> Self {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_micros();
        let stat = fs::read_to_string("/proc/self/stat").unwrap_or_default();
        let started = stat.rsplit(") ").next().and_then(|rest| rest.split(' ').nth(19));
        let namespace = fs::metadata("/proc/self/ns/pid");
        let host = [
            std::process::id().into(),
            started.map_or(0, |started| started.parse().unwrap()),
            namespace.map_or(0, |it| it.ino()),
        ];
        let bin = crate::binary().parent().unwrap().display().to_string();
        Self { root: root.display().to_string(), bin, now: now.try_into().unwrap(), host }
    }

    /// For a change of `root` alone.
    pub(crate) fn paths(root: &Path) -> Self {
        Self { root: root.display().to_string(), ..Self::frozen() }
    }

    fn host_json(&self) -> String {
        let [pid, started, namespace] = self.host;
        format!(r#"{{"pid":{pid},"started":{started},"namespace":{namespace}}}"#)
    }
}

/// Rewrites every file under `folder`.
pub(crate) fn relocate(folder: &Path, from: &Setting, to: &Setting) {
    let [root, host, bin] =
        [&from.root, &from.host_json(), &from.bin].map(|text| regex::escape(text));
    let pattern =
        Regex::new(&format!(r"({root})|({host})|({bin})|(?-u:\b)\d{{16}}(?-u:\b)")).unwrap();
    // Other numbers of that length are left alone: only those within a year are times.
    let time = |number: i64| match number.abs_diff(from.now) < 365 * 86_400_000_000 {
        true => number - from.now + to.now,
        false => number,
    };
    let text = |bytes: &[u8]| {
        let moved = pattern.replace_all(bytes, |found: &Captures<'_>| match found {
            _ if found.get(1).is_some() => to.root.clone(),
            _ if found.get(2).is_some() => to.host_json(),
            _ if found.get(3).is_some() => to.bin.clone(),
            _ => time(str::from_utf8(&found[0]).unwrap().parse().unwrap()).to_string(),
        });
        moved.into_owned()
    };
    let cell = |value: &Value| match value {
        Value::Text(old) => Value::Text(String::from_utf8(text(old.as_bytes())).unwrap()),
        Value::Integer(old) => Value::Integer(time(*old)),
        other => other.clone(),
    };
    let mut waiting = vec![folder.to_owned()];
    while let Some(path) = waiting.pop() {
        if path.is_dir() {
            waiting.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|extension| extension == "db") {
            rewrite_cells(&Connection::open(path).unwrap(), cell).unwrap();
        } else if let Ok(old) = fs::read(&path)
            && let new = text(&old)
            && new != old
        {
            fs::write(path, new).unwrap();
        }
    }
}

/// A held set knows its files by inode and time, which unpacking changes. This gives it the new ones.
pub(crate) fn restamp(repo: &Path) {
    for set in fs::read_dir(repo.join(".shepherd/state/held")).unwrap() {
        let file = set.unwrap().path().join("manifest.json");
        let mut manifest: serde_json::Value =
            serde_json::from_slice(&fs::read(&file).unwrap()).unwrap();
        for item in manifest["items"].as_array_mut().unwrap() {
            for (path, stamp) in [("/path", "/before"), ("/after/source", "/after/stamp")] {
                let path = repo.join(item["change"].pointer(path).unwrap().as_str().unwrap());
                if let Ok(found) = fs::metadata(path) {
                    let stamp = item["change"].pointer_mut(stamp).unwrap();
                    stamp["inode"] = json!(found.ino());
                    stamp["modified"] = json!([found.mtime(), found.mtime_nsec()]);
                }
            }
        }
        fs::write(file, manifest.to_string()).unwrap();
    }
}

fn rewrite_cells(db: &Connection, cell: impl Fn(&Value) -> Value) -> rusqlite::Result<()> {
    let columns = "SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c \
        WHERE t.type = 'table'";
    let columns: Vec<(String, String)> =
        db.prepare(columns)?.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?;
    db.execute_batch("PRAGMA synchronous = OFF")?;
    for (table, column) in columns {
        let mut values = db.prepare(&format!("SELECT DISTINCT {column} FROM {table}"))?;
        let values: Vec<Value> =
            values.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
        for old in values.iter().filter(|old| cell(old) != **old) {
            let update = format!("UPDATE {table} SET {column} = ?1 WHERE {column} = ?2");
            db.execute(&update, (cell(old), old))?;
        }
    }
    // The old texts would otherwise stay behind in free pages.
    db.execute_batch("VACUUM")
}
