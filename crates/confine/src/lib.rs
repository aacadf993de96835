//! Holds a shell command to a scope.
