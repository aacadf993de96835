//! Storing dispatches and looking them up. Each query lays the [recent](crate::ledger::recent) rows over the
//! table's.

use rusqlite::{Params, Row, params};
use serde::de::DeserializeOwned;
use shepherd_policy::{DispatchId, Scope, Session};

use crate::ledger::dispatch::unnumbered;
use crate::ledger::json::Json;
use crate::ledger::recent::{Line, Recent};
use crate::ledger::{Dispatch, Error, Ledger, Process, Result, State};

impl Ledger {
    /// Stores a new dispatch, which gets its number, or the changes to a stored one.
    pub fn save_dispatch(&self, dispatch: &mut Dispatch) -> Result<()> {
        self.transaction(|| {
            self.with_recent(|recent| {
                if dispatch.id == unnumbered() {
                    let last = "SELECT max(id) FROM dispatches";
                    let stored: Option<i64> = self.db.query_row(last, [], |row| row.get(0))?;
                    let last = stored.max(recent.lines.keys().next_back().map(|id| id.0));
                    dispatch.id = DispatchId(last.unwrap_or(0) + 1);
                }
                recent.put(dispatch).map_err(Error::File)
            })?;
            // A job that is taken away must stay so after a power cut, when its session may resume.
            if dispatch.state == State::Released { self.take_in_recent() } else { Ok(()) }
        })
    }

    /// Writes a numbered dispatch to the table.
    pub(crate) fn store_dispatch(&self, dispatch: &Dispatch) -> Result<()> {
        let Dispatch { id, session, call, agent, grant, host, .. } = dispatch;
        let claim = grant.scope.as_ref().map(|scope| Json(Vec::from_iter(scope.globs())));
        let (harness, holds, body) = (session.harness.as_str(), dispatch.holds(), Json(dispatch));
        self.db.execute(
            "REPLACE INTO dispatches VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![id.0, harness, session.id, call, agent, holds, body, claim, host.map(Json)],
        )?;
        Ok(())
    }

    /// The dispatch with this number.
    pub fn dispatch(&self, id: DispatchId) -> Result<Option<Dispatch>> {
        self.with_recent(|recent| self.row(recent, id))
    }

    /// The dispatch that `agent` is tied to.
    pub fn dispatch_of_agent(&self, session: &Session, agent: &str) -> Result<Option<Dispatch>> {
        let is_it = |line: &Line| line.agent.as_deref() == Some(agent);
        Ok(self.of_session(session, "session = ?1 AND agent = ?2", Some(agent), is_it)?.pop())
    }

    /// The dispatches of a session that are tied to no child yet, oldest first.
    pub fn untied_dispatches(&self, session: &Session) -> Result<Vec<Dispatch>> {
        self.of_session(session, "session = ?1 AND agent IS ?2", None, |line| line.agent.is_none())
    }

    /// Those of the [untied dispatches](Self::untied_dispatches) that hold their jobs.
    pub fn awaited_dispatches(&self, session: &Session) -> Result<Vec<Dispatch>> {
        let is_it = |line: &Line| line.agent.is_none() && line.holds;
        self.of_session(session, "session = ?1 AND agent IS ?2 AND holds = 1", None, is_it)
    }

    /// Every dispatch that holds its job, oldest first. Its host may have died since.
    pub fn holding_dispatches(&self) -> Result<Vec<Dispatch>> {
        self.select_dispatches("holds", [], |line| line.holds)
    }

    /// The holding dispatches of a session, oldest first: all, or those that one `call` made.
    pub fn holders_in(&self, session: &Session, call: Option<&str>) -> Result<Vec<Dispatch>> {
        // The `+` keeps SQLite from going through all that the session ever dispatched.
        let condition = "holds AND +session = ?1 AND call = coalesce(?2, call)";
        let mut found = self.of_session(session, condition, call, |line| line.holds)?;
        found.retain(|dispatch| call.is_none_or(|call| dispatch.call == call));
        Ok(found)
    }

    /// Every dispatch that the ledger still has, oldest first.
    pub fn all_dispatches(&self) -> Result<Vec<Dispatch>> {
        self.select_dispatches("1", [], |_| true)
    }

    /// The holding dispatches, less most of those whose scopes have no path in common with `scope`.
    pub fn holders_near(&self, scope: &Scope) -> Result<Vec<Dispatch>> {
        self.sift_holders("claim", |entries: Vec<String>| {
            entries.iter().any(|it| scope.may_meet(it))
        })
    }

    /// The holding dispatches whose hosts are `wanted`.
    pub fn holders_by_host(
        &self,
        mut wanted: impl FnMut(Process) -> bool,
    ) -> Result<Vec<Dispatch>> {
        let mut found = self.sift_holders("host", &mut wanted)?;
        found.retain(|dispatch| dispatch.host.is_some_and(&mut wanted));
        Ok(found)
    }

    /// The recent holders, and those in the table whose `column` is `wanted`. It decodes no other.
    fn sift_holders<T: DeserializeOwned>(
        &self,
        column: &str,
        mut wanted: impl FnMut(T) -> bool,
    ) -> Result<Vec<Dispatch>> {
        self.with_recent(|recent| {
            let mut ids =
                Vec::from_iter(recent.lines.values().filter(|it| it.holds).map(|it| it.id));
            let mut select =
                self.db.prepare(&format!("SELECT id, {column} FROM dispatches WHERE holds"))?;
            for row in select.query_map([], |row| Ok((DispatchId(row.get(0)?), row.get(1)?)))? {
                let (id, value): (_, Option<Json<T>>) = row?;
                if !recent.lines.contains_key(&id) && value.is_some_and(|value| wanted(value.0)) {
                    ids.push(id);
                }
            }
            ids.sort();
            let rows = ids.into_iter().filter_map(|id| self.row(recent, id).transpose());
            rows.filter(|row| row.as_ref().map_or(true, Dispatch::holds)).collect()
        })
    }

    /// A dispatch that holds its job, is not of the session `except`, and is `wanted`. It decodes no
    /// more than it must.
    pub fn find_holder(
        &self,
        except: Option<&Session>,
        mut wanted: impl FnMut(&Dispatch) -> bool,
    ) -> Result<Option<Dispatch>> {
        self.with_recent(|recent| {
            let mut holders = recent.lines.values().filter(|it| it.holds).filter_map(Line::decode);
            if let Some(found) = holders.find(|it| Some(&it.session) != except && wanted(it)) {
                return Ok(Some(found));
            }
            let mut select = self.db.prepare(
                "SELECT id, body FROM dispatches
                 WHERE holds AND (session IS NOT ? OR harness IS NOT ?)",
            )?;
            let keys = [except.map(|it| it.id.as_str()), except.map(|it| it.harness.as_str())];
            let mut is_it = |row: &Dispatch| !recent.lines.contains_key(&row.id) && wanted(row);
            let mut rows = select.query_map(keys, decode)?;
            Ok(rows.find(|row| row.as_ref().map_or(true, &mut is_it)).transpose()?)
        })
    }

    fn row(&self, recent: &Recent, id: DispatchId) -> Result<Option<Dispatch>> {
        match recent.lines.get(&id) {
            Some(line) => Ok(line.decode()),
            None => Ok(self.stored_dispatches("id = ?", [id.0])?.pop()),
        }
    }

    /// In `condition`, `?1` stands for the session's id and `?2` for `key`.
    fn of_session(
        &self,
        session: &Session,
        condition: &str,
        key: Option<&str>,
        is_it: impl Fn(&Line) -> bool,
    ) -> Result<Vec<Dispatch>> {
        let mut found = self.select_dispatches(condition, (&session.id, key), is_it)?;
        found.retain(|dispatch| dispatch.session == *session);
        Ok(found)
    }

    /// `is_it` asks of a recent row what `condition` does of a stored one.
    fn select_dispatches(
        &self,
        condition: &str,
        keys: impl Params,
        is_it: impl Fn(&Line) -> bool,
    ) -> Result<Vec<Dispatch>> {
        self.with_recent(|recent| {
            let mut found = self.stored_dispatches(condition, keys)?;
            found.retain(|dispatch| !recent.lines.contains_key(&dispatch.id));
            found.extend(recent.lines.values().filter(|it| is_it(it)).filter_map(Line::decode));
            found.sort_by_key(|dispatch| dispatch.id);
            Ok(found)
        })
    }

    fn stored_dispatches(&self, condition: &str, keys: impl Params) -> Result<Vec<Dispatch>> {
        let mut select =
            self.db.prepare(&format!("SELECT id, body FROM dispatches WHERE {condition}"))?;
        Ok(select.query_map(keys, decode)?.collect::<rusqlite::Result<_>>()?)
    }
}

fn decode(row: &Row<'_>) -> rusqlite::Result<Dispatch> {
    Ok(Dispatch { id: DispatchId(row.get(0)?), ..row.get::<_, Json<_>>(1)?.0 })
}
