//! Started tasks and their evidence.
