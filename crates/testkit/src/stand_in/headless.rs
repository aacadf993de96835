//! The stand-in as a program on `PATH`, for `run drive`.

use shepherd_stand_in::HARNESS;

use crate::Sandbox;

/// The name of the change that [`set_up_driving`] plans.
pub const DRIVEN_CHANGE: &str = "parts";

/// Wires the stand-in, puts it on `PATH` with leave to work unattended, and commits a plan. Lane
/// `part-L` has the tasks `L.1` and on, and task `L.T` must write `done L.T` to `partL/T.txt`.
#[track_caller]
pub fn set_up_driving(sandbox: &Sandbox, lanes: usize, tasks: usize, config: &str) {
    let task = |lane, task| {
        let (id, file) = (format!("{lane}.{task}"), format!("part{lane}/{task}.txt"));
        format!("- [ ] {id} Write {file}\n  - Touch: {file}\n  - Run: grep -q done {file}\n")
    };
    let group = |lane| {
        let tasks: String = (1..=tasks).map(|number| task(lane, number)).collect();
        format!("## {lane}. Part {lane}\n{tasks}\n")
    };
    let plan: String = (1..=lanes).map(group).collect();
    sandbox.shepherd(&["init", "--harness", HARNESS]).ok();
    sandbox.write(".shepherd/shepherd.toml", config).commit("Set up Shepherd");
    sandbox.write(format!("openspec/changes/{DRIVEN_CHANGE}/tasks.md"), plan);
    let args = r#"["--permission-mode", "acceptEdits", "--allowedTools", "Bash"]"#;
    sandbox.write(".shepherd/shepherd.local.toml", format!("[drive.args]\n{HARNESS} = {args}\n"));
    sandbox.script(sandbox.bin().join(HARNESS), include_str!("headless.sh"));
}
