//! Takes a change through plan, lanes, review and merge.
