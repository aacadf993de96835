//! Finds the public top-level symbols of a source file.
