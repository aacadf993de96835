//! The view, built from user and mount namespaces and overlays. It needs Linux 5.13.

mod keeper;
mod mounts;
mod namespace;
mod plan;
mod skeleton;

pub(crate) use keeper::run;
pub(crate) use plan::prepare;
