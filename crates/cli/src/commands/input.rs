//! Arguments and input that several commands read alike.

use std::io::{self, Read};
use std::num::ParseIntError;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use shepherd_policy::{DispatchId, Harness, Role};

pub(super) fn harness() -> impl TypedValueParser<Value = Harness> {
    PossibleValuesParser::new(Harness::ALL.iter().map(|harness| harness.as_str()))
        .try_map(|name| name.parse::<Harness>())
}

pub(super) fn role(address: &str) -> Result<Role, String> {
    Role::from_address(address).ok_or_else(|| {
        let names: Vec<_> = Role::ALL.iter().map(|role| role.as_str()).collect();
        format!("the roles are {}", names.join(", "))
    })
}

/// `status` and the log show it as `#3`.
pub(super) fn agent_number(text: &str) -> Result<DispatchId, ParseIntError> {
    text.trim_start_matches('#').parse().map(DispatchId)
}

/// Standard input, up to one byte past `limit`, which is enough to tell that it is too long.
pub(super) fn read_stdin(limit: usize) -> io::Result<Vec<u8>> {
    let mut input = Vec::with_capacity(16 << 10);
    io::stdin().lock().take(limit as u64 + 1).read_to_end(&mut input)?;
    Ok(input)
}
