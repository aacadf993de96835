//! Time, tokens and cost, in words.

use std::time::Duration;

use shepherd_hosts::headless::Usage;

use crate::report::clock;

pub(crate) fn sum(all: impl IntoIterator<Item = Usage>) -> Usage {
    let mut total = Usage::default();
    all.into_iter().for_each(|usage| total += usage);
    total
}

pub(crate) fn tokens(count: u64) -> String {
    match count {
        ..1000 => count.to_string(),
        1000..999_950 => format!("{:.1}k", count as f64 / 1e3),
        _ => format!("{:.1}M", count as f64 / 1e6),
    }
}

pub(crate) fn dollars(cost: f64) -> String {
    format!("${cost:.*}", if cost < 0.1 { 4 } else { 2 })
}

/// What one agent or several took. What no host has reported is left out.
pub(crate) fn of(time: Duration, usage: Usage) -> String {
    let mut parts = vec![clock::length(time.as_micros().try_into().unwrap_or(i64::MAX))];
    let count = usage.input_tokens.saturating_add(usage.output_tokens);
    parts.extend((count > 0).then(|| format!("{} tokens", tokens(count))));
    parts.extend(usage.cost_usd.map(dollars));
    parts.join(", ")
}

pub(crate) fn whole(agents: usize, time: Duration, usage: Usage) -> String {
    format!("{agents} agent{}, {}", if agents == 1 { "" } else { "s" }, of(time, usage))
}
