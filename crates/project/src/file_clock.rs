//! How far a file's times can be trusted.

use std::time::Duration;

/// Whether a file that last `changed` then could not change again unseen after it was `read`. File
/// times move in ticks, which are long where they hold whole seconds. Both count from the epoch.
pub fn has_settled(changed: Duration, read: Duration) -> bool {
    let tick = Duration::from_millis(if changed.subsec_nanos() == 0 { 2000 } else { 20 });
    changed.saturating_add(tick) < read
}
