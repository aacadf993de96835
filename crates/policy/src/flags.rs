//! The flags that select a change or a task, for a command that a message suggests.

use crate::TaskRef;

/// The flag that selects the change called `name`, quoted for a shell if need be.
pub fn change_flag(name: &str) -> String {
    if name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c)) {
        format!("--change {name}")
    } else {
        format!("--change '{}'", name.replace('\'', r"'\''"))
    }
}

/// The flags that select `task`.
pub fn flags(task: &TaskRef) -> String {
    format!("{} --task {}", change_flag(&task.change), task.id)
}
