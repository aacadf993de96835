//! The component, `shepherd dispatch`, and the extension under the real Pi.
#![cfg(test)]

mod shared {
    shepherd_testkit::shared_scenarios!(shepherd_testkit::pi::Pi);
}
