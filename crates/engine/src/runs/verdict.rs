//! What a subject's verdicts amount to.

use shepherd_project::ledger::Subject;
use shepherd_project::ledger::runs::{Review, ReviewVerdict};

/// What the verdicts so far say of a subject's present content.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum ReviewStatus {
    Unreviewed,
    Passed,
    Rejected,
    /// It was rejected once too often, and no fresh writer has been sent.
    Revoked,
}

/// A rejection stands until the content changes or the user waives it: asking a second reviewer
/// does not clear it.
pub(crate) fn verdict_on(reviews: &[Review], subject: &Subject, digest: &str) -> ReviewStatus {
    let given = |verdict| {
        reviews.iter().any(|r| r.verdict == verdict && r.subject == *subject && r.content == digest)
    };
    if given(ReviewVerdict::Waived) {
        ReviewStatus::Passed
    } else if given(ReviewVerdict::Redo) {
        ReviewStatus::Rejected
    } else if given(ReviewVerdict::Pass) {
        ReviewStatus::Passed
    } else {
        ReviewStatus::Unreviewed
    }
}
