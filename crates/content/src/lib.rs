//! The role prompts and skills, and their compiler.
