//! Decides one host event.
