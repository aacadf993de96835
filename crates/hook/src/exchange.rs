//! `shepherd dispatch`: identity as JSON, for adapters.
