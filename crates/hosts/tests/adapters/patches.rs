//! Codex's patches, and diffs.

use std::path::PathBuf;

use proptest::prelude::*;
use proptest::sample::select;
use shepherd_hosts::{Change, Edit, Kind, PatchError, Replacement, Tool, diff_paths, parse_patch};
use shepherd_policy::Harness::Codex;

use crate::{fixture, read};

fn edit(path: &str, change: Change) -> Edit {
    Edit { path: path.into(), change }
}

fn hunk(old: &str, new: &str) -> Replacement {
    Replacement { old: old.into(), new: new.into(), all: false }
}

#[test]
fn every_header_gives_its_path_and_content() {
    let patch = "*** Begin Patch\n*** Add File: a b\n+*** Delete File: text\n*** Update File: c\n\
        *** Move to: d\n@@ fn f\n one\n\n-two\n+2\n\n@@\n *** Delete File: context\n+é\n\
        *** End of File\n*** Delete File: e\n*** End Patch";
    let hunks = vec![
        hunk("one\n\ntwo\n", "one\n\n2\n"),
        hunk("*** Delete File: context\n", "*** Delete File: context\né\n"),
    ];
    let edits = [
        edit("a b", Change::Write("*** Delete File: text\n".into())),
        edit("c", Change::Delete),
        edit("d", Change::MoveFrom("c".into(), hunks)),
        edit("e", Change::Delete),
    ];
    assert_eq!(parse_patch(patch).unwrap(), edits);
}

#[test]
fn a_first_hunk_may_start_with_context_that_has_stars() {
    let hunks = vec![hunk("*** x\none\n", "*** x\ntwo\n")];
    let patch = "*** Update File: a\n *** x\n-one\n+two";
    assert_eq!(parse_patch(patch).unwrap(), [edit("a", Change::Replace(hunks))]);
    assert_eq!(parse_patch("*** Update File: a\n *** Move to: b").unwrap().len(), 2);
}

#[test]
fn a_patch_whose_paths_cannot_be_told_is_an_error() {
    for (patch, error) in [
        ("*** Begin Patch\n*** End Patch", PatchError::Empty),
        ("*** Begin Patch\n*** Copy File: a", PatchError::Header(2)),
        ("*** Add File: ", PatchError::Header(1)),
        ("*** Add File: a\n*** Move to: b", PatchError::Header(2)),
        (&"*** Delete File: a\n".repeat(10_001), PatchError::TooMany),
    ] {
        assert_eq!(parse_patch(patch), Err(error));
    }
    assert_eq!(parse_patch(&"*** Delete File: a\n".repeat(10_000)).unwrap().len(), 10_000);
}

#[test]
fn a_heredoc_is_a_patch_only_if_a_shell_would_do_nothing_else() {
    let tool = |command: String| {
        let mut payload = fixture(Codex, "PreToolUse-Bash");
        payload["tool_input"]["command"] = command.into();
        let Kind::Call(call) = read(Codex, &payload).unwrap().unwrap().kind else { panic!() };
        call.tool
    };
    let body = "*** Begin Patch\n*** Add File: x\n+$(date)\n*** End Patch";
    assert_eq!(
        tool(format!("cd 'a b' && apply_patch <<'EOF'\n{body}\nEOF\n")),
        Tool::Edit(vec![edit("a b/x", Change::Write("$(date)\n".into()))])
    );
    for command in [
        format!("apply_patch <<EOF\n{body}\nEOF"),
        format!("apply_patch <<'EOF'\n{body}\nEOF\nrm y"),
        format!("apply_patch <<'EOF'\n{body}\nEOF\nrm y\nEOF"),
        format!("apply_patch <<'EOF' > y\n{body}\nEOF"),
        format!("cd $HOME && apply_patch <<'EOF'\n{body}\nEOF"),
    ] {
        assert_eq!(tool(command.clone()), Tool::Shell(command));
    }
}

#[test]
fn a_diff_gives_all_its_paths_or_none() {
    let paths = |diff| {
        diff_paths(diff).map(|mut paths| {
            paths.dedup();
            paths.join(",")
        })
    };
    for (diff, expected) in [
        ("diff --git a/x y b/x y\n--- a/x y\t\n+++ b/x y\t\n@@ -1 +1 @@\n-a\n+b\n", Some("x y")),
        ("--- /dev/null\n+++ b/src/new\n", Some("src/new")),
        ("diff --git a/old b/new\nrename from old\nrename to new\n", Some("old,new,old,new")),
        ("diff --git \"a/caf\\303\\251\" \"b/caf\\303\\251\"\n", None),
        ("--- a/x\n+++ b/x\n--- \"a/\\t\"\n+++ \"b/\\t\"\n", None),
        ("--- a/\n+++ b/\n", None),
        ("hello\n", None),
    ] {
        assert_eq!(paths(diff).as_deref(), expected, "{diff}");
    }
}

proptest! {
    #![proptest_config(crate::seeded(1_000))]

    #[test]
    fn the_paths_are_those_of_the_headers_whatever_the_content(
        files in prop::collection::vec((0..4, "[aé:*][a /.]{0,5}b", "(\\*\\*\\* Add File: z|@@|é|)"), 1..6),
        end in select(vec!["\n", "\r\n", " \n"]),
    ) {
        let (mut patch, mut paths) = (String::from("*** Begin Patch\n"), Vec::<PathBuf>::new());
        for (kind, path, text) in &files {
            patch += &match kind {
                0 => format!("*** Add File: {path}\n+{text}\n"),
                1 => format!("*** Delete File: {path}\n"),
                2 => format!("*** Update File: {path}\n@@\n {text}\n-{text}\n"),
                _ => format!("*** Update File: old\n*** Move to: {path}\n@@\n+{text}\n"),
            };
            paths.extend((*kind == 3).then(|| "old".into()).into_iter().chain([path.into()]));
        }
        let edits = parse_patch(&format!("{patch}*** End Patch\n").replace('\n', end)).unwrap();
        prop_assert_eq!(edits.into_iter().map(|edit| edit.path).collect::<Vec<_>>(), paths);
    }
}
