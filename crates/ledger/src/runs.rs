//! Runs, lanes and reviews.
