//! The patch format of Codex's `apply_patch`.

use std::path::{Path, PathBuf};

use crate::payload::MAX_TEXT_BYTES;
use crate::{Change, Edit, Replacement};

const MAX_FILES: usize = 10_000;
/// The headers that name a path.
const HEADERS: [&str; 4] =
    ["*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"];

/// A patch whose paths cannot be told.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PatchError {
    /// It has no file header.
    #[error(
        "the patch names no file; start each with `*** Add File:`, `*** Update File:` or \
         `*** Delete File:`"
    )]
    Empty,
    /// A header is unknown, has no path or is out of place.
    #[error("line {0} of the patch is not a header that can stand there")]
    Header(usize),
    /// It names too many files.
    #[error("the patch names more than 10,000 files; split it")]
    TooMany,
}

/// Every path that a patch writes. A move writes both of its ends.
pub fn parse_patch(patch: &str) -> Result<Vec<Edit>, PatchError> {
    let keeps_content = patch.len() <= MAX_TEXT_BYTES;
    let mut edits: Vec<Edit> = Vec::new();
    for (index, line) in patch.lines().enumerate() {
        // Codex trims a line before it looks for a header, except among an update's lines, where a
        // leading space marks context.
        let in_hunk = match edits.last().map(|edit| &edit.change) {
            // The first hunk needs no `@@`. What could be a header there is judged as one.
            Some(Change::Replace(hunks) | Change::MoveFrom(_, hunks)) => {
                !hunks.is_empty() || !HEADERS.iter().any(|it| line.trim().starts_with(it))
            }
            _ => false,
        };
        let Some(header) =
            (if in_hunk { line.trim_end() } else { line.trim() }).strip_prefix("*** ")
        else {
            if let Some(edit) = edits.last_mut() {
                add_line(&mut edit.change, if keeps_content { line } else { "" });
            }
            continue;
        };
        let (kind, path) =
            header.split_once(':').map_or((header, ""), |(kind, path)| (kind, path.trim()));
        let change = match (kind, edits.last_mut()) {
            ("Begin Patch" | "End Patch" | "End of File" | "Environment ID", _) => continue,
            _ if path.is_empty() => return Err(PatchError::Header(index + 1)),
            ("Add File", _) => Change::Write(String::new()),
            ("Update File", _) => Change::Replace(Vec::new()),
            ("Delete File", _) => Change::Delete,
            ("Move to", Some(source @ Edit { change: Change::Replace(_), .. })) => {
                source.change = Change::Delete;
                Change::MoveFrom(source.path.clone(), Vec::new())
            }
            _ => return Err(PatchError::Header(index + 1)),
        };
        if edits.len() == MAX_FILES {
            return Err(PatchError::TooMany);
        }
        edits.push(Edit { path: path.into(), change });
    }
    if !keeps_content {
        edits
            .iter_mut()
            .filter(|edit| edit.change != Change::Delete)
            .for_each(|edit| edit.change = Change::Unread);
    }
    edits.iter_mut().for_each(|edit| drop_blank_ends(&mut edit.change));
    if edits.is_empty() { Err(PatchError::Empty) } else { Ok(edits) }
}

fn add_line(change: &mut Change, line: &str) {
    let (mark, text) = line.split_at_checked(1).unwrap_or((" ", line));
    match change {
        Change::Write(content) if mark == "+" => content.extend([text, "\n"]),
        Change::Replace(hunks) | Change::MoveFrom(_, hunks) => {
            if hunks.is_empty() || line.starts_with("@@") {
                hunks.push(Replacement::default());
            }
            // An empty line is blank context that has lost its space, unless it leads the hunk.
            let counts =
                |hunk: &&mut Replacement| !line.is_empty() || **hunk != Replacement::default();
            let Some(hunk) = hunks.last_mut().filter(counts) else { return };
            for (side, own_mark) in [(&mut hunk.old, "-"), (&mut hunk.new, "+")] {
                if mark == " " || mark == own_mark {
                    side.extend([text, "\n"]);
                }
            }
        }
        _ => {}
    }
}

/// Blank context at the end of a hunk may only set it apart from the next.
fn drop_blank_ends(change: &mut Change) {
    let (Change::Replace(hunks) | Change::MoveFrom(_, hunks)) = change else { return };
    let ends_blank = |side: &str| side == "\n" || side.ends_with("\n\n");
    for Replacement { old, new, .. } in hunks {
        while ends_blank(old) && ends_blank(new) {
            old.pop();
            new.pop();
        }
    }
}

/// The edits of a shell command that is nothing but `[cd DIR &&] apply_patch <<WORD`, a patch and
/// `WORD`.
pub(crate) fn patch_in_shell(command: &str) -> Option<Result<Vec<Edit>, PatchError>> {
    let (first, rest) = command.trim().split_once('\n')?;
    let (call, word) = first.split_once("<<")?;
    let is_plain = |text: &str| text.chars().all(|c| c.is_alphanumeric() || " _-./'\"".contains(c));
    let (cd, program) = call.split_once("&&").unwrap_or(("cd .", call));
    let dir = match &shlex::split(cd).filter(|_| is_plain(cd))?[..] {
        [verb, dir] if verb == "cd" => PathBuf::from(dir),
        _ => return None,
    };
    let (word, is_quoted) =
        (word.trim().trim_matches(['\'', '"']), word.trim().starts_with(['\'', '"']));
    let (body, last) = rest.rsplit_once('\n')?;
    // If a shell did run this text, it must have no other effect: no early end of the heredoc, and
    // no substitution.
    let is_inert = body.lines().all(|line| line != word)
        && (is_quoted || !(body.contains('`') || body.contains("$(")));
    let is_word = word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if !matches!(program.trim(), "apply_patch" | "applypatch")
        || last != word
        || !is_word
        || !is_inert
    {
        return None;
    }
    Some(parse_patch(body).map(|edits| edits.into_iter().map(|edit| within(&dir, edit)).collect()))
}

fn within(dir: &Path, edit: Edit) -> Edit {
    let change = match edit.change {
        Change::MoveFrom(source, hunks) => Change::MoveFrom(dir.join(source), hunks),
        other => other,
    };
    Edit { path: dir.join(edit.path), change }
}
