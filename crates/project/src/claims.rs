//! Which dispatches hold their jobs right now.

use std::path::Path;

use anyhow::Result;
use shepherd_ledger::{Decision, Dispatch, Process, State};
use shepherd_policy::{DispatchId, Scope, Session};

use crate::paths::is_file_in;
use crate::{Project, is_running};

impl Project {
    /// The dispatches, in any work tree, that hold their jobs and whose hosts still run.
    pub fn live_dispatches(&self) -> Result<Vec<Dispatch>> {
        let (mut holders, mut has_ended) = (self.ledger()?.holding_dispatches()?, ended_hosts());
        holders.retain(|dispatch| !dispatch.host.is_some_and(&mut has_ended));
        Ok(holders)
    }

    /// One of the [live dispatches](Self::live_dispatches) that is `wanted`, leaving out
    /// those of the session `except`.
    pub fn find_live(
        &self,
        except: Option<&Session>,
        mut wanted: impl FnMut(&Dispatch) -> bool,
    ) -> Result<Option<Dispatch>> {
        let is_it = |found: &Dispatch| wanted(found) && is_hosted(found);
        Ok(self.ledger()?.find_holder(except, is_it)?)
    }

    /// Records the end of the dispatches whose hosts are gone.
    pub fn bury_orphans(&self) -> Result<()> {
        let ledger = self.ledger()?;
        ledger.transaction(|| {
            for mut orphan in ledger.holders_by_host(ended_hosts())? {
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
        let mut near = self.ledger()?.holders_near(scope)?.into_iter();
        Ok(near.find_map(|other| {
            let counts = other.grant.tree == tree && !except.contains(&other.id);
            let claim = other.claim().filter(|_| counts)?;
            let entry = overlap_in(tree, scope, claim)?.1.to_owned();
            is_hosted(&other).then_some((other, entry))
        }))
    }
}

/// Says whether a host has ended, and asks the system once for each.
fn ended_hosts() -> impl FnMut(Process) -> bool {
    let mut seen: Vec<(Process, bool)> = Vec::new();
    move |host| match seen.iter().find(|(known, _)| *known == host) {
        Some((_, has_ended)) => *has_ended,
        None => seen.push_mut((host, !is_running(host))).1,
    }
}

fn is_hosted(dispatch: &Dispatch) -> bool {
    dispatch.host.is_none_or(is_running)
}

/// An entry of each scope that could match the same path in `tree`. A literal entry is a file if it
/// is one there, or is missing and has an extension.
pub fn overlap_in<'a>(tree: &Path, a: &'a Scope, b: &'a Scope) -> Option<(&'a str, &'a str)> {
    a.overlap_given(b, &|path| is_file_in(tree, path))
}
