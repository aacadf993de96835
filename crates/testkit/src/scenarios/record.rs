//! The record of changes.

use super::{changed, two_folders};
use crate::host::Rig;

/// A session that is alone is not refused, asked or confined, and all that it did can be undone.
pub fn a_lone_session_meets_nothing_and_is_recorded(rig: &mut Rig) {
    let mut main = two_folders(rig).start();
    main.write("a/new.txt", "by a tool\n").ok();
    main.edit("b/file.txt", "original", "by an edit").ok();
    main.shell("echo by a command >> README.md; rm a/file.txt; exit 3").code(3);
    main.shell("touch b/new.txt; echo ticket=$SHEPHERD_TICKET.")
        .ok()
        .has("ticket=.")
        .lacks("hepherd:");
    main.finish();
    rig.shepherd(&["log", "--refused"]).ok().stdout_has("No entry matches.");
    rig.shepherd(&["diff", "s1"]).ok().stdout_has("+by a tool").stdout_has("+by a command");
    rig.shepherd(&["undo", "s1"]).ok();
    assert_eq!(changed(rig), [""; 0]);
}
