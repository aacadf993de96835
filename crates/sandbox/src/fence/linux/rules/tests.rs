use libc::{O_CREAT, O_EXCL, O_PATH, O_RDONLY, O_RDWR, O_TMPFILE, O_TRUNC, O_WRONLY};

use super::Found::{Channel, File, Folder, Nothing, Socket, Symlink};
use super::*;
use crate::fence::Standing::{Claimed, Closed, Free, Ignored, InScope, Sealed, Unclaimed};
use crate::fence::Touch::{Adjust, Create, Move, Remove, Replace, Retime, Truncate, Write};

const DENIED: Verdict = Verdict::Refuse(Errno::ACCESS);
const UNRECORDED: Verdict = Verdict::Allow(None);
const MINE: Verdict = Verdict::Allow(Some(Basis::InScope));
const PROVISIONAL: Verdict = Verdict::Allow(Some(Basis::Provisional));

fn facts(standing: Standing, touch: Touch, found: Found) -> Facts {
    Facts { touch, found, standing, is_provisional: false, is_emptied: false, is_lock_file: false }
}

#[test]
fn only_a_call_that_would_change_something_is_judged() {
    for (act, found, expected) in [
        (Act::Open(O_WRONLY), Nothing, None),
        (Act::Open(O_RDONLY | O_CREAT), Nothing, Some(Create)),
        (Act::Open(O_RDONLY | O_CREAT), File, None),
        (Act::Open(O_RDONLY | O_TRUNC), File, Some(Truncate)),
        (Act::Open(O_WRONLY | O_CREAT | O_EXCL), File, None),
        (Act::Open(O_WRONLY | O_EXCL), File, Some(Write)),
        (Act::Open(O_RDWR), File, Some(Write)),
        (Act::Open(O_RDWR | O_PATH), File, None),
        (Act::Open(O_RDWR | O_TMPFILE), Folder, None),
        (Act::Open(O_WRONLY | O_TRUNC), Channel, None),
        (Act::Open(O_WRONLY), Symlink, None),
        (Act::Truncate, File, Some(Truncate)),
        (Act::Truncate, Folder, None),
        (Act::Create, Nothing, Some(Create)),
        (Act::Create, Folder, None),
        (Act::Remove { folder: false }, Nothing, None),
        (Act::Remove { folder: false }, Folder, None),
        (Act::Remove { folder: false }, Symlink, Some(Remove)),
        (Act::Remove { folder: true }, File, None),
        (Act::Remove { folder: true }, Folder, Some(Remove)),
        (Act::Adjust { differs: false }, File, None),
        (Act::Adjust { differs: true }, File, Some(Adjust)),
        (Act::Retime, Nothing, None),
        (Act::Retime, Symlink, Some(Retime)),
    ] {
        assert_eq!(touch(act, found), expected, "{act:?} of {found:?}");
    }
}

#[test]
fn only_a_rename_that_would_work_is_judged() {
    use libc::{RENAME_EXCHANGE, RENAME_NOREPLACE};
    for (from, to, flags, expected) in [
        (Nothing, File, 0, None),
        (File, Nothing, RENAME_NOREPLACE, Some(Create)),
        (File, Nothing, RENAME_EXCHANGE, None),
        (File, File, RENAME_NOREPLACE, None),
        (File, Symlink, 0, Some(Replace)),
        (File, Folder, 0, None),
        (Folder, File, 0, None),
        (Folder, File, RENAME_EXCHANGE, Some(Replace)),
    ] {
        assert_eq!(arrival(from, to, flags), expected, "{from:?} to {to:?} with {flags}");
    }
}

#[test]
fn each_standing_has_its_verdicts() {
    let (ignored, sealed) = (Verdict::Allow(Some(Basis::Ignored)), Verdict::Refuse(Errno::ROFS));
    for (standing, creating, changing, changing_its_own, writing_a_lock) in [
        (Sealed, sealed, sealed, sealed, sealed),
        (Closed, DENIED, DENIED, DENIED, DENIED),
        (Free, UNRECORDED, UNRECORDED, UNRECORDED, UNRECORDED),
        (InScope, MINE, MINE, MINE, MINE),
        (Ignored, ignored, ignored, ignored, ignored),
        (Claimed, DENIED, DENIED, DENIED, Verdict::Divert),
        (Unclaimed, PROVISIONAL, DENIED, PROVISIONAL, Verdict::Divert),
    ] {
        assert_eq!(decide(facts(standing, Create, Nothing)), creating, "{standing:?}");
        for touch in [Write, Truncate, Adjust, Retime, Replace, Remove, Move] {
            let file = facts(standing, touch, File);
            let writes = matches!(touch, Write | Truncate | Replace);
            assert_eq!(
                [
                    file,
                    Facts { is_provisional: true, ..file },
                    Facts { is_lock_file: true, ..file }
                ]
                .map(decide),
                [changing, changing_its_own, if writes { writing_a_lock } else { changing }],
                "{touch:?} when {standing:?}"
            );
        }
    }
}

#[test]
fn folders_and_sockets_outside_the_scope_have_their_exceptions() {
    let emptied = |standing, touch| Facts { is_emptied: true, ..facts(standing, touch, Folder) };
    for (facts, expected) in [
        (facts(Unclaimed, Remove, Folder), DENIED),
        (emptied(Unclaimed, Remove), MINE),
        (emptied(Unclaimed, Adjust), DENIED),
        (emptied(Claimed, Remove), DENIED),
        (facts(Claimed, Retime, Folder), UNRECORDED),
        (facts(Unclaimed, Remove, Socket), UNRECORDED),
        (facts(Unclaimed, Replace, Socket), DENIED),
        (facts(Closed, Remove, Socket), DENIED),
    ] {
        assert_eq!(decide(facts), expected, "{facts:?}");
    }
}

#[test]
fn a_rename_is_judged_at_both_ends() {
    for (from, to, is_draft, is_identical, expected) in [
        (MINE, PROVISIONAL, false, false, Renaming::Run),
        (DENIED, MINE, false, false, Renaming::RefuseSource),
        (Verdict::Divert, MINE, false, false, Renaming::RefuseSource),
        (MINE, DENIED, false, true, Renaming::RefuseDestination),
        (PROVISIONAL, DENIED, true, false, Renaming::RefuseDestination),
        (PROVISIONAL, DENIED, true, true, Renaming::DropSource),
        (PROVISIONAL, Verdict::Divert, true, true, Renaming::Divert),
        (MINE, Verdict::Divert, false, false, Renaming::RefuseDestination),
    ] {
        let rename = Rename { from, to, is_draft, is_identical };
        assert_eq!(decide_rename(rename), expected, "{rename:?}");
    }
}

#[test]
fn only_a_file_that_may_be_written_gets_a_second_name() {
    assert_eq!(
        [MINE, Verdict::Divert, DENIED].map(decide_link),
        [Ok(()), Err(Errno::XDEV), Err(Errno::XDEV)]
    );
}

#[test]
fn content_that_could_be_lost_is_kept() {
    for (basis, touch, found, expected) in [
        (Basis::InScope, Remove, File, Keep::Link),
        (Basis::InScope, Remove, Folder, Keep::Nothing),
        (Basis::InScope, Move, Symlink, Keep::Copy),
        (Basis::InScope, Write, File, Keep::CopyIfSmall),
        (Basis::InScope, Adjust, File, Keep::CopyIfSmall),
        (Basis::Ignored, Replace, File, Keep::Link),
        (Basis::Ignored, Truncate, File, Keep::Copy),
        (Basis::Ignored, Write, File, Keep::Nothing),
        (Basis::Provisional, Remove, File, Keep::Nothing),
    ] {
        assert_eq!(keep(basis, touch, found), expected, "{touch:?} of {basis:?} {found:?}");
    }
}
