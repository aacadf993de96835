-- A dispatch's scope and host are read from its body alone.
DROP INDEX dispatch_holders;
ALTER TABLE dispatches DROP claim;
ALTER TABLE dispatches DROP host;
CREATE INDEX dispatch_holders ON dispatches(holds, id, session, harness, call) WHERE holds;
DELETE FROM notes WHERE key = 'generation';
