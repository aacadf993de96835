//! Every host's adapter reads any bytes, as a payload or as a child's record, without a panic.
#![no_main]

use shepherd_hosts::adapter;
use shepherd_policy::Harness;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for &harness in Harness::ALL {
        if let Err(error) = adapter(harness).event(bytes) {
            assert!(!error.to_string().is_empty());
        }
        let _ = adapter(harness).link(bytes);
    }
});
