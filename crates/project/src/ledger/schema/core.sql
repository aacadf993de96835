-- Every hook call that opens the ledger parses the whole schema, so it is kept small: what is only
-- ever read back whole is one JSON column.
CREATE TABLE dispatches(id INTEGER PRIMARY KEY, harness, session, call, agent, holds, body);
CREATE INDEX dispatch_agents ON dispatches(session, agent);
CREATE INDEX dispatch_holders ON dispatches(holds) WHERE holds;
CREATE TABLE decisions(at, origin, body, PRIMARY KEY(at, origin)) WITHOUT ROWID;
CREATE TABLE notes(key PRIMARY KEY, body) WITHOUT ROWID;
