//! Asking git for each listing only once, while code does nothing but look.
//!
//! One question about a run or a task passes through several gates, each of which asks git what has
//! changed. Starting git is most of what such a question costs.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::PathBuf;

/// A work tree, and git's arguments there.
pub(crate) type Listing = (PathBuf, Vec<String>);

thread_local! {
    /// What git has listed in the present glance, if there is one.
    static SEEN: RefCell<Option<HashMap<Listing, Vec<String>>>> = const { RefCell::new(None) };
}

/// Runs `look`, in which [`Git::listings`](crate::Git::listings) repeats its earlier answers. So
/// `look` must call [`end_glance`] before it changes a work tree, its index or its `HEAD`, or waits
/// for another process to. A glance within another is a part of that one.
pub fn at_a_glance<T>(look: impl FnOnce() -> T) -> T {
    if SEEN.with_borrow(Option::is_some) {
        return look();
    }
    SEEN.set(Some(HashMap::new()));
    let found = look();
    end_glance();
    found
}

/// Ends the outermost glance early, so that git is asked afresh. Another may then begin.
pub fn end_glance() {
    SEEN.set(None);
}

pub(crate) fn recall(listing: &Listing) -> Option<Vec<String>> {
    SEEN.with_borrow(|seen| seen.as_ref()?.get(listing).cloned())
}

pub(crate) fn remember(listing: Listing, items: &[String]) {
    SEEN.with_borrow_mut(|seen| seen.as_mut().map(|seen| seen.insert(listing, items.to_vec())));
}
