-- A dispatch's scope and host are read from its body alone.
DROP INDEX dispatch_holders;
ALTER TABLE dispatches DROP claim;
ALTER TABLE dispatches DROP host;
-- Every edit reads the work trees and scopes of all live agents, and finds them here.
CREATE INDEX dispatch_holders ON dispatches(
    holds, id, session, harness, call, body ->> '$.grant.tree', body ->> '$.grant.scope'
) WHERE holds;
DELETE FROM notes WHERE key = 'generation';
