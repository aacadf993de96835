//! Storing dispatches and looking them up.

use std::path::PathBuf;

use rusqlite::{Params, Row, params};
use shepherd_policy::{DispatchId, Scope, Session, TaskRef};

use crate::ledger::json::Json;
use crate::ledger::{Dispatch, Ledger, Result};

/// A dispatch of which only the work tree and the scope have been decoded. Every edit looks at those
/// of all live agents, and seldom needs the rest of any.
#[derive(Debug)]
pub struct Scoped {
    /// The work tree that it is bound to.
    pub tree: PathBuf,
    /// What it may write.
    pub scope: Scope,
    /// Its number.
    pub id: DispatchId,
}

impl Ledger {
    /// Stores a new dispatch, which gets its number, or the changes to a stored one.
    pub fn save_dispatch(&self, dispatch: &mut Dispatch) -> Result<()> {
        let mut stored = dispatch.clone();
        stored.grant.tree = self.tree_id(&dispatch.grant.tree);
        self.transaction(|| self.write_dispatch(&stored))?;
        dispatch.id = DispatchId(self.db.last_insert_rowid());
        Ok(())
    }

    /// Writes a dispatch whose tree is in its stored form.
    pub(super) fn write_dispatch(&self, dispatch: &Dispatch) -> Result<()> {
        let Dispatch { id, session, call, agent, .. } = dispatch;
        let id = (*id != DispatchId::default()).then_some(id.0);
        let (harness, holds, body) = (session.harness.as_str(), dispatch.holds(), Json(dispatch));
        self.db.execute(
            "REPLACE INTO dispatches(id, harness, session, call, agent, holds, body)
             VALUES (?, ?, ?, ?, ?, ?, ?)",
            params![id, harness, session.id, call, agent, holds, body],
        )?;
        Ok(())
    }

    /// The dispatch with this number.
    pub fn dispatch(&self, id: DispatchId) -> Result<Option<Dispatch>> {
        Ok(self.select_dispatches("id = ?", [id.0])?.pop())
    }

    /// The dispatch that `agent` is tied to.
    pub fn dispatch_of_agent(&self, session: &Session, agent: &str) -> Result<Option<Dispatch>> {
        Ok(self.of_session(session, "session = ?1 AND agent = ?2", Some(agent))?.pop())
    }

    /// The dispatches of a session that are tied to no child yet, oldest first.
    pub fn untied_dispatches(&self, session: &Session) -> Result<Vec<Dispatch>> {
        self.of_session(session, "session = ?1 AND agent IS ?2", None)
    }

    /// Every dispatch that holds its job, oldest first. Its host may have died since.
    pub fn holding_dispatches(&self) -> Result<Vec<Dispatch>> {
        self.select_dispatches("holds", [])
    }

    /// The holding dispatches of a session, oldest first: all, or those that one `call` made.
    pub fn holders_in(&self, session: &Session, call: Option<&str>) -> Result<Vec<Dispatch>> {
        // The `+` keeps SQLite from going through all that the session ever dispatched.
        self.of_session(session, "holds AND +session = ?1 AND call = coalesce(?2, call)", call)
    }

    /// The dispatches of a task's writers, oldest first.
    pub fn writers_of(&self, task: &TaskRef) -> Result<Vec<Dispatch>> {
        self.select_dispatches("body ->> '$.grant.task' = ?", [task.to_string()])
    }

    /// Every dispatch that the ledger still has, oldest first.
    pub fn all_dispatches(&self) -> Result<Vec<Dispatch>> {
        self.select_dispatches("1", [])
    }

    /// The holding dispatches that have a scope, of every session but `except`, oldest first.
    pub fn scoped_outside(&self, except: Option<&Session>) -> Result<Vec<Scoped>> {
        // The expressions are spelled as in the index `dispatch_holders`, so that no row is read.
        let query = "SELECT id, body ->> '$.grant.tree', body ->> '$.grant.scope' FROM dispatches \
            WHERE holds AND (session IS NOT ? OR harness IS NOT ?)";
        let keys = [except.map(|it| it.id.as_str()), except.map(|it| it.harness.as_str())];
        let rows = self.select(query, keys, |row| {
            let Some(Json(scope)) = row.get(2)? else { return Ok(None) };
            let tree = self.locate_tree(row.get_ref(1)?.as_str_or_null()?.unwrap_or("").as_ref());
            Ok(Some(Scoped { tree, scope, id: DispatchId(row.get(0)?) }))
        })?;
        let mut found: Vec<_> = rows.into_iter().flatten().collect();
        found.sort_unstable_by_key(|scoped| scoped.id);
        Ok(found)
    }

    /// A dispatch that holds its job and is `wanted`. It decodes no more than it must.
    pub fn find_holder(
        &self,
        mut wanted: impl FnMut(&Dispatch) -> bool,
    ) -> Result<Option<Dispatch>> {
        let mut select = self.db.prepare("SELECT id, body FROM dispatches WHERE holds")?;
        let mut rows = select.query_map([], |row| self.read_dispatch(row))?;
        Ok(rows.find(|row| row.as_ref().map_or(true, &mut wanted)).transpose()?)
    }

    /// In `condition`, `?1` stands for the session's id and `?2` for `key`.
    fn of_session(
        &self,
        session: &Session,
        condition: &str,
        key: Option<&str>,
    ) -> Result<Vec<Dispatch>> {
        let mut found = self.select_dispatches(condition, (&session.id, key))?;
        found.retain(|dispatch| dispatch.session == *session);
        Ok(found)
    }

    fn select_dispatches(&self, condition: &str, keys: impl Params) -> Result<Vec<Dispatch>> {
        let select = format!("SELECT id, body FROM dispatches WHERE {condition}");
        let mut found = self.select(&select, keys, |row| self.read_dispatch(row))?;
        found.sort_unstable_by_key(|dispatch| dispatch.id);
        Ok(found)
    }

    fn read_dispatch(&self, row: &Row<'_>) -> rusqlite::Result<Dispatch> {
        let mut dispatch = Dispatch { id: DispatchId(row.get(0)?), ..row.get::<_, Json<_>>(1)?.0 };
        dispatch.grant.tree = self.locate_tree(&dispatch.grant.tree);
        Ok(dispatch)
    }
}
