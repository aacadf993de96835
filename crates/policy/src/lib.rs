//! Roles, predicates, scopes and verdicts.
