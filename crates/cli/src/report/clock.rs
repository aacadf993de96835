//! Moments and lengths of time, in words.

use jiff::tz::TimeZone;
use shepherd_project::ledger::Timestamp;

pub(crate) const SECOND: i64 = 1_000_000;

/// `at` in the system's time zone, in a `strftime` format.
pub(crate) fn format(at: Timestamp, format: &str) -> String {
    crate::output::moment(at).to_zoned(TimeZone::system()).strftime(format).to_string()
}

pub(crate) fn moment(at: Timestamp) -> String {
    format(at, "%-d %b %H:%M:%S")
}

pub(crate) fn length(micros: i64) -> String {
    match micros.max(0) / SECOND {
        0 => format!("{} ms", micros.max(0) / 1000),
        seconds @ ..60 => format!("{seconds} s"),
        seconds @ ..3600 => format!("{} min {} s", seconds / 60, seconds % 60),
        seconds => format!("{} h {} min", seconds / 3600, seconds / 60 % 60),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_length_takes_the_units_that_fit() {
        let words = [-5, 12_000, 59 * SECOND, 60 * SECOND, 7380 * SECOND].map(length);
        assert_eq!(words, ["0 ms", "12 ms", "59 s", "1 min 0 s", "2 h 3 min"]);
    }
}
