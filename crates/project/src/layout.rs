//! Shepherd's own files and folders, from a work tree's root.

/// The folder whose presence means that a repository uses Shepherd.
pub const HOME: &str = ".shepherd";
/// The committed config.
pub const CONFIG: &str = ".shepherd/shepherd.toml";
/// The ledger, tickets and held changes. Only the main work tree has it.
pub const STATE: &str = ".shepherd/state";
/// The work trees of the runs' lanes.
pub const LANES: &str = ".shepherd/lanes";
/// Each run's seed, records and reports.
pub const RUNS: &str = ".shepherd/runs";
/// The reports that are written outside a run.
pub const REPORTS: &str = ".shepherd/reports";
