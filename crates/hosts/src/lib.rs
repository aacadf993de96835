//! Translates each host's payloads to events, and replies back.
