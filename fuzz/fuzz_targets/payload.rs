//! Every host's adapter reads any bytes, as a payload, a child's record or a line of the host's
//! output, without a panic.
#![no_main]

use shepherd_hosts::{adapter, host};
use shepherd_policy::Harness;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for &harness in Harness::ALL {
        if let Err(error) = adapter(harness).event(bytes) {
            assert!(!error.to_string().is_empty());
        }
        let _ = adapter(harness).link(bytes);
        let _ = serde_json::from_slice(bytes).map(|line| host(harness).headless.read(&line));
    }
});
