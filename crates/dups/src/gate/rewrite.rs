//! What a call does to one source file.

/// A source file's text on both sides of a call. A file that is not there is empty.
pub(super) struct Rewrite {
    pub(super) before: String,
    pub(super) after: String,
}
