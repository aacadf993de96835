//! Task contracts: tasks.md to capsules, gates and projections.
