//! Moments, as the ledger stores them.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

/// Microseconds since the Unix epoch.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Timestamp(pub i64);

impl Timestamp {
    /// The present moment.
    pub fn now() -> Self {
        Self(micros(SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default()))
    }

    /// The moment that was `age` before the present.
    pub fn ago(age: Duration) -> Self {
        Self(Self::now().0.saturating_sub(micros(age)))
    }
}

fn micros(duration: Duration) -> i64 {
    duration.as_micros().try_into().unwrap_or(i64::MAX)
}
