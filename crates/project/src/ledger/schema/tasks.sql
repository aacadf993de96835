-- Started tasks. What the hook does not need (capsule, baseline, evidence) is kept in notes.
CREATE TABLE tasks(id INTEGER PRIMARY KEY, task, active, body);
CREATE INDEX active_tasks ON tasks(active) WHERE active;
