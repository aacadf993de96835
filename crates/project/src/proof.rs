//! What `doctor` last proved of each host, which the capability report reads.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use shepherd_policy::Harness;

use crate::Project;
use crate::ledger::Timestamp;

#[derive(Serialize, Deserialize)]
struct Proof {
    at: Timestamp,
    proved: bool,
    shell: Option<String>,
}

fn key(host: &str) -> String {
    format!("doctor/{host}")
}

impl Project {
    /// Notes whether a host's hooks were seen to guard, and in which `shell` mode. With no ledger
    /// there is nothing to note it in.
    pub fn note_proof(&self, harness: Harness, proved: bool, shell: Option<String>) -> Result<()> {
        let Some(ledger) = self.existing_ledger()? else { return Ok(()) };
        Ok(ledger.set_kv(&key(harness.as_str()), &Proof { at: Timestamp::now(), proved, shell })?)
    }

    /// Whether the hooks of the host with this name are proved.
    pub fn is_proved(&self, host: &str) -> Result<bool> {
        let Some(ledger) = self.existing_ledger()? else { return Ok(false) };
        Ok(ledger.kv::<Proof>(&key(host))?.is_some_and(|proof| proof.proved))
    }
}
