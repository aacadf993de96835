//! The component, `shepherd dispatch`, and the extension under the real Pi.
#![cfg(test)]

mod dispatch;
mod host;
mod packages;

mod shared {
    shepherd_testkit::shared_scenarios!(shepherd_testkit::pi::Pi);
    shepherd_testkit::fence_scenarios!(shepherd_testkit::pi::Pi);
}

const BINARY: &str = env!("CARGO_BIN_EXE_shepherd");
