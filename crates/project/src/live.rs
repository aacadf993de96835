//! Which dispatches hold their jobs right now.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use anyhow::Result;
use shepherd_hosts::adapter;

use crate::Project;
use crate::ledger::{Dispatch, Ledger, State};

/// How much of the end of a child's file of turns is read.
const TAIL_BYTES: u64 = 32 << 10;

impl Project {
    /// The dispatches, in any work tree, that hold their jobs, whose hosts still run, and whose
    /// turns are not over.
    pub fn live_dispatches(&self) -> Result<Vec<Dispatch>> {
        let ledger = self.ledger()?;
        let mut holders = ledger.holding_dispatches()?;
        holders.retain(|dispatch| ledger.is_at_work(dispatch));
        Ok(holders)
    }

    /// A dispatch that holds its job, whose host still runs and that is `wanted`. It does not
    /// ask [`has_ended_its_turn`], which reads a file.
    pub fn find_live(&self, mut wanted: impl FnMut(&Dispatch) -> bool) -> Result<Option<Dispatch>> {
        let ledger = self.ledger()?;
        Ok(ledger.find_holder(|found| wanted(found) && ledger.is_hosted(found))?)
    }

    /// Records the end of the dispatches whose hosts are gone.
    pub fn bury_orphans(&self) -> Result<()> {
        let ledger = self.ledger()?;
        ledger.transaction(|| {
            for mut orphan in
                ledger.holding_dispatches()?.into_iter().filter(|it| !ledger.is_hosted(it))
            {
                orphan.enter(State::Stopped);
                ledger.save_dispatch(&mut orphan)?;
            }
            Ok(())
        })
    }
}

impl Ledger {
    /// Whether a child holds its job, its host still runs, and its turn is not over.
    pub fn is_at_work(&self, dispatch: &Dispatch) -> bool {
        dispatch.holds() && self.is_hosted(dispatch) && !has_ended_its_turn(dispatch)
    }
}

/// Whether the host's own file shows that the child's last turn is over, though no hook said so.
pub fn has_ended_its_turn(dispatch: &Dispatch) -> bool {
    let tail = dispatch.turns.as_deref().filter(|path| path.is_file()).map(tail);
    matches!(tail, Some(Ok(tail)) if adapter(dispatch.session.harness).is_turn_over(&tail))
}

fn tail(path: &Path) -> io::Result<Vec<u8>> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(TAIL_BYTES)))?;
    file.take(TAIL_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}
