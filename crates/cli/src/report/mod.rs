//! One HTML page of what a team of agents did.
//!
//! `facts` reads the ledger and the held changes, and `page` lays them out. The page has no script
//! and loads nothing. Its markup is built by `maud`, which escapes every value.

mod axis;
pub(crate) mod clock;
mod facts;
mod page;
pub(crate) mod spending;

pub(crate) use facts::{Report, Totals};
