//! Starts, verifies and completes tasks in a repository.
