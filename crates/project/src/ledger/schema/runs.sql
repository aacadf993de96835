CREATE TABLE runs(name PRIMARY KEY, open, head, body);
