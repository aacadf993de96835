//! Dispatches, evidence and decisions in SQLite.
