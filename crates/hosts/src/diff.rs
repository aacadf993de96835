//! The paths in a unified diff, as `git apply` reads it.

/// Every path that a diff names, less its first folder (`a/`, `b/`). Gives nothing if there is
/// none, or if one is quoted or ambiguous, since a path that is missed would go unjudged.
pub fn diff_paths(diff: &str) -> Option<Vec<String>> {
    let mut paths = Vec::new();
    let mut lines = diff.lines().peekable();
    while let Some(line) = lines.next() {
        if let Some(names) = line.strip_prefix("diff --git ") {
            let (old, new) = names.split_once(" b/").filter(|(_, new)| !new.contains(" b/"))?;
            paths.extend([old.strip_prefix("a/")?, new]);
        } else if let Some(old) = line.strip_prefix("--- ")
            && let Some(new) = lines.next_if(|next| next.starts_with("+++ ")).map(|next| &next[4..])
        {
            for name in [old, new].map(|name| name.split('\t').next().unwrap_or(name)) {
                if name.starts_with('"') {
                    return None;
                }
                paths.extend(
                    (name != "/dev/null")
                        .then(|| name.split_once('/').map_or(name, |(_, rest)| rest)),
                );
            }
        } else {
            let moves = ["rename from ", "rename to ", "rename old ", "rename new ", "copy to "];
            paths.extend(moves.iter().find_map(|header| line.strip_prefix(header)));
        }
    }
    let can_be_told =
        !paths.is_empty() && paths.iter().all(|path| !path.is_empty() && !path.starts_with('"'));
    can_be_told.then(|| paths.into_iter().map(str::to_owned).collect())
}
