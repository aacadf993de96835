//! Which dispatches hold their jobs right now.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use anyhow::Result;
use shepherd_hosts::adapter;
use shepherd_policy::{DispatchId, Scope, Session};

use crate::Project;
use crate::ledger::{Action, Decision, Dispatch, Outcome, Process, State};
use crate::paths::is_file_in;
use crate::process::seen_running;

/// How much of the end of a child's file of turns is read.
const TAIL_BYTES: u64 = 32 << 10;

impl Project {
    /// The dispatches, in any work tree, that hold their jobs, whose hosts still run, and whose
    /// turns are not over.
    pub fn live_dispatches(&self) -> Result<Vec<Dispatch>> {
        let ledger = self.ledger()?;
        let mut holders = ledger.holding_dispatches()?;
        holders.retain(|dispatch| ledger.is_hosted(dispatch) && !has_ended_its_turn(dispatch));
        Ok(holders)
    }

    /// A dispatch that holds its job, whose host still runs and that is `wanted`, leaving out those
    /// of the session `except`. It does not ask [`has_ended_its_turn`], which reads a file.
    pub fn find_live(
        &self,
        except: Option<&Session>,
        mut wanted: impl FnMut(&Dispatch) -> bool,
    ) -> Result<Option<Dispatch>> {
        let ledger = self.ledger()?;
        Ok(ledger.find_holder(except, |found| wanted(found) && ledger.is_hosted(found))?)
    }

    /// Records the end of the dispatches whose hosts are gone.
    pub fn bury_orphans(&self) -> Result<()> {
        let ledger = self.ledger()?;
        ledger.transaction(|| {
            let doubted = ledger.holders_by_host(unseen_hosts())?;
            for mut orphan in doubted.into_iter().filter(|it| !ledger.is_hosted(it)) {
                orphan.enter(State::Stopped);
                ledger.save_dispatch(&mut orphan)?;
            }
            Ok(())
        })
    }

    /// Takes the jobs of these dispatches and their descendants away for good, and gives those that
    /// held one.
    pub fn release(&self, ids: &[DispatchId]) -> Result<Vec<Dispatch>> {
        let (ledger, caller) = (self.ledger()?, self.caller()?);
        ledger.transaction(|| {
            let (mut ids, mut released) = (ids.to_vec(), Vec::new());
            // A child is always numbered after its parent.
            for mut dispatch in ledger.all_dispatches()? {
                if ids.contains(&dispatch.id)
                    || dispatch.parent.is_some_and(|parent| ids.contains(&parent))
                {
                    ids.push(dispatch.id);
                    let held = dispatch.holds();
                    dispatch.enter(State::Released);
                    ledger.save_dispatch(&mut dispatch)?;
                    let subject = format!("release {}", dispatch.actor());
                    ledger.log(&[Decision::command(caller.clone(), self.root(), &subject)])?;
                    released.extend(held.then_some(dispatch));
                }
            }
            Ok(released)
        })
    }

    /// A live claim in `tree` that overlaps `scope`, with the entry of it that does. The claims of
    /// `except` do not count.
    pub fn rival_claim(
        &self,
        tree: &Path,
        scope: &Scope,
        except: &[DispatchId],
    ) -> Result<Option<(Dispatch, String)>> {
        let ledger = self.ledger()?;
        let mut near = ledger.holders_near(scope)?.into_iter();
        Ok(near.find_map(|other| {
            let counts = other.grant.tree == tree && !except.contains(&other.id);
            let claim = other.claim().filter(|_| counts)?;
            let entry = overlap_in(tree, scope, claim)?.1.to_owned();
            // If the stop cannot be recorded, the claim stands.
            let is_live = ledger.is_hosted(&other) && !self.bury_if_ended(&other).unwrap_or(false);
            is_live.then_some((other, entry))
        }))
    }

    /// Records a stop that no hook reported, so that the child must take its claim again if it is
    /// resumed. Says whether it has stopped.
    fn bury_if_ended(&self, seen: &Dispatch) -> Result<bool> {
        if !has_ended_its_turn(seen) {
            return Ok(false);
        }
        let ledger = self.ledger()?;
        ledger.transaction(|| {
            if let Some(mut dispatch) = ledger.dispatch(seen.id)?.filter(Dispatch::holds) {
                dispatch.enter(State::Stopped);
                ledger.save_dispatch(&mut dispatch)?;
                let (actor, tree, how) =
                    (dispatch.actor(), &dispatch.grant.tree, "ended with its turn");
                ledger.log(&[Decision::new(
                    actor,
                    tree,
                    Action::Lifecycle,
                    how,
                    Outcome::Allowed,
                )])?;
            }
            Ok(true)
        })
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

/// Says whether a host is not seen to run, and asks the system once for each.
fn unseen_hosts() -> impl FnMut(Process) -> bool {
    let mut seen: Vec<(Process, bool)> = Vec::new();
    move |host| match seen.iter().find(|(known, _)| *known == host) {
        Some((_, is_unseen)) => *is_unseen,
        None => seen.push_mut((host, seen_running(host) != Some(true))).1,
    }
}

/// An entry of each scope that could match the same path in `tree`. A literal entry is a file if it
/// is one there, or is missing and has an extension.
pub fn overlap_in<'a>(tree: &Path, a: &'a Scope, b: &'a Scope) -> Option<(&'a str, &'a str)> {
    a.overlap_given(b, &|path| is_file_in(tree, path))
}
