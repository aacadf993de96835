-- Live dispatches are sifted from their index alone, so that a call takes as long beside many agents
-- as beside one. `claim` lists the entries of the scope.
ALTER TABLE dispatches ADD claim;
ALTER TABLE dispatches ADD host;
UPDATE dispatches SET claim = body ->> '$.grant.scope.globs', host = body ->> 'host';
DROP INDEX dispatch_agents;
DROP INDEX dispatch_holders;
CREATE INDEX dispatch_agents ON dispatches(session, agent, holds);
CREATE INDEX dispatch_holders ON dispatches(holds, id, session, harness, call, claim, host) WHERE holds;
-- See upgrade.rs. It is random so that a new ledger takes no lines of an old one for its own.
INSERT INTO notes VALUES ('generation', json_quote(random() >> 12));
