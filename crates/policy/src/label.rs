//! Labels: names that stand for a stored job.

use serde::{Deserialize, Serialize};

/// A name that stands for a stored job, where the prompt cannot be read.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Label(String);

impl Label {
    const PREFIX: &str = "job_";
    const DIGITS: usize = 12;

    /// Makes a label from random bytes. It is a valid agent name on every host.
    pub fn new(random: [u8; Self::DIGITS / 2]) -> Self {
        let digits = random.map(|byte| format!("{byte:02x}")).concat();
        Self(Self::PREFIX.to_owned() + &digits)
    }

    /// The first label in `text`.
    pub fn find(text: &str) -> Option<Self> {
        text.match_indices(Self::PREFIX).find_map(|(at, _)| {
            let digits =
                text[at + Self::PREFIX.len()..].bytes().take_while(u8::is_ascii_hexdigit).count();
            (digits == Self::DIGITS)
                .then(|| Self(text[at..at + Self::PREFIX.len() + digits].to_owned()))
        })
    }

    /// The label as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}
