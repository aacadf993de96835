//! Finds the repository and reads its config, git state and paths.
