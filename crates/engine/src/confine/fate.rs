//! Decides what becomes of each change. This is the only place that does, and it does no I/O.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use shepherd_policy::{Refusal, Rule};
use shepherd_sandbox::Change;

/// What kind of path a change is to, for the actor who made it.
#[derive(Debug, Clone)]
pub(crate) enum PathClass {
    /// It is in an ignored build cache.
    Cache,
    InScope,
    /// It is untracked, ignored and not protected.
    Ignored,
    Refused(Refusal),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Fate {
    /// It lands, and is logged as the actor's work.
    Land,
    /// The same, and the ignored file that it replaces is kept.
    LandAndKeep,
    /// It lands unlogged, as part of a cache.
    Pass,
    /// It lands unlogged, and what it replaces is kept.
    Replace,
    /// It waits for `shepherd held`.
    Hold(Refusal),
    /// It carries nothing worth landing or holding.
    Discard,
}

impl Fate {
    pub(crate) fn lands(&self) -> bool {
        matches!(self, Self::Land | Self::LandAndKeep | Self::Pass | Self::Replace)
    }

    pub(crate) fn keeps_copy(&self) -> bool {
        matches!(self, Self::LandAndKeep | Self::Replace)
    }

    fn is_held(&self) -> bool {
        matches!(self, Self::Hold(_))
    }
}

/// The fate of each of `changes`, which are sorted by path.
pub(crate) fn fates(changes: &[Change], classes: Vec<PathClass>) -> Vec<Fate> {
    let mut fates: Vec<Fate> = changes.iter().zip(classes).map(alone).collect();
    let folders =
        || (0..changes.len()).filter(|&at| changes[at].was_folder() || changes[at].is_folder());
    // Scopes name files, not folders. So a folder is made if a file in it lands, and is removed if
    // all its files are.
    for at in folders().rev() {
        let (change, inner) = (&changes[at], &fates[inside(changes, at)]);
        let needed = change.before.is_none() && inner.iter().any(Fate::lands);
        let emptied = change.after.is_none() && !inner.is_empty() && inner.iter().all(Fate::lands);
        if !fates[at].lands() && (needed || emptied) {
            fates[at] = if inner.contains(&Fate::Land) { Fate::Land } else { Fate::Pass };
        } else if change.after.is_none() && fates[at].lands() && inner.contains(&Fate::Discard) {
            fates[at] = Fate::Discard;
        }
    }
    if !fates.iter().any(Fate::is_held) {
        return fates;
    }
    for (change, fate) in changes.iter().zip(&mut fates) {
        if change.deletes() && *fate == Fate::Land {
            *fate = tied(
                change,
                "it is a deletion, and may be half of a move whose other half was held",
            );
        }
    }
    for at in folders().rev() {
        let blocked = changes[at].deletes() && fates[inside(changes, at)].iter().any(Fate::is_held);
        if changes[at].was_folder() && fates[at].lands() && blocked {
            fates[at] = tied(&changes[at], "a change inside this folder was held");
        }
    }
    for at in folders() {
        if changes[at].was_folder() || !fates[at].is_held() {
            continue;
        }
        for inner in inside(changes, at) {
            match fates[inner] {
                Fate::Pass => fates[inner] = Fate::Discard,
                Fate::Land | Fate::LandAndKeep | Fate::Replace => {
                    fates[inner] = tied(&changes[inner], "its folder was held")
                }
                Fate::Hold(_) | Fate::Discard => {}
            }
        }
    }
    fates
}

/// A change's fate, taking no account of the others.
fn alone((change, class): (&Change, PathClass)) -> Fate {
    // Someone else put a file in a folder that the command removed, or changed a folder's mode.
    // Their change stays, as it would have if this command had run first.
    let overtaken = change.raced && (change.implied || (change.was_folder() && change.is_folder()));
    match class {
        PathClass::Cache | PathClass::Ignored if overtaken => Fate::Discard,
        PathClass::Cache => Fate::Pass,
        PathClass::Ignored if change.appends.is_some() => Fate::Pass,
        PathClass::Ignored if change.touched || change.was_folder() => Fate::Pass,
        PathClass::Ignored => Fate::Replace,
        PathClass::InScope if !change.raced => Fate::Land,
        PathClass::InScope | PathClass::Refused(_) if change.touched => Fate::Discard,
        PathClass::InScope => Fate::Hold(changed_meanwhile(change)),
        PathClass::Refused(refusal) => Fate::Hold(refusal),
    }
}

pub(crate) fn changed_meanwhile(change: &Change) -> Refusal {
    Refusal::new(
        Rule::ChangedMeanwhile,
        change.path.display(),
        "someone else changed it while the command ran",
        "Read the file as it is now, and make the change again.",
    )
}

pub(crate) fn cannot_land(change: &Change, cause: &str) -> Refusal {
    let remedy = "Look at the path as it is now, and make the change again.";
    Refusal::new(Rule::CannotLand, change.path.display(), cause, remedy)
}

pub(crate) fn held_together(change: &Change, reason: &str) -> Refusal {
    let remedy = "If it is wanted without the other held changes, make it in a command of its own.";
    Refusal::new(Rule::HeldTogether, change.path.display(), reason, remedy)
}

fn tied(change: &Change, reason: &str) -> Fate {
    Fate::Hold(held_together(change, reason))
}

/// The changes beneath the one at `at`. Paths sort by component, so they follow it directly.
fn inside(changes: &[Change], at: usize) -> Range<usize> {
    let count =
        changes[at + 1..].partition_point(|inner| inner.path.starts_with(&changes[at].path));
    at + 1..at + 1 + count
}

#[cfg(test)]
mod tests {
    use std::fs;

    use shepherd_sandbox::{Entry, Stamp};

    use super::*;

    /// Each step is `+path`, `-path` or `~path` (rewritten), then a class, then perhaps `raced`. A
    /// path that ends in `/` is a folder. Gives each fate, or the rule that holds the change.
    fn fates_of(steps: &[&str]) -> Vec<String> {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("file");
        fs::write(&file, "").unwrap();
        let step = |text: &&str| {
            let words: Vec<_> = text.split(' ').collect();
            let (sign, path) = words[0].split_at(1);
            let source = if path.ends_with('/') { folder.path() } else { &file };
            let found = source.metadata().unwrap();
            let before = (sign != "+").then(|| Stamp::of(&found));
            let after = (sign != "-").then(|| Entry::new(source.into(), &found));
            let class = match words[1] {
                "own" => PathClass::InScope,
                "cache" => PathClass::Cache,
                "ignored" => PathClass::Ignored,
                _ => PathClass::Refused(Refusal::new(Rule::ProtectedPath, path, "no", "Stop.")),
            };
            let change = Change::new(path.into(), before, after);
            (Change { raced: words.contains(&"raced"), ..change }, class)
        };
        let (changes, classes): (Vec<_>, Vec<_>) = steps.iter().map(step).unzip();
        let name = |fate| match fate {
            Fate::Hold(refusal) => refusal.ids().to_owned(),
            fate => format!("{fate:?}"),
        };
        fates(&changes, classes).into_iter().map(name).collect()
    }

    #[test]
    fn a_change_alone_goes_by_its_class() {
        for (step, fate) in [
            ("~a own", "Land"),
            ("~a own raced", "changed-meanwhile"),
            ("~a refused", "protected-path"),
            ("-a cache", "Pass"),
            ("-a ignored", "Replace"),
            ("~a ignored raced", "Replace"),
            ("~a/ cache raced", "Discard"),
        ] {
            assert_eq!(fates_of(&[step]), [fate], "{step}");
        }
    }

    #[test]
    fn a_folder_comes_and_goes_with_its_files() {
        assert_eq!(fates_of(&["+a/ refused", "+a/x own"]), ["Land", "Land"]);
        assert_eq!(fates_of(&["+a/ refused", "+a/x cache"]), ["Pass", "Pass"]);
        assert_eq!(fates_of(&["-a/ refused", "-a/x own"]), ["Land", "Land"]);
        assert_eq!(fates_of(&["+a/ refused", "+ab own"]), ["protected-path", "Land"]);
    }

    #[test]
    fn nothing_is_deleted_beside_a_held_change() {
        assert_eq!(
            fates_of(&["-a own", "+b refused", "~c own"]),
            ["held-together", "protected-path", "Land"]
        );
        assert_eq!(
            fates_of(&["-a/ ignored", "-a/key refused", "-a/log ignored"]),
            ["held-together", "protected-path", "Replace"]
        );
    }
}
