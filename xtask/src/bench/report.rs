//! Results as a Markdown table.

use std::fmt;

/// What a row has to achieve.
#[derive(Clone, Copy)]
pub(super) enum Target {
    /// The row is there for comparison.
    None,
    /// At most this many times the baseline.
    Times(f64),
    /// At most this much more than the baseline, in the row's unit.
    Added(f64),
    /// At most this much.
    AtMost(f64),
    /// At least this much.
    AtLeast(f64),
}

struct Row {
    name: String,
    value: f64,
    unit: &'static str,
    baseline: Option<f64>,
    target: Target,
}

impl Row {
    /// The target in words, and whether it is met.
    fn verdict(&self) -> Option<(String, bool)> {
        let Self { value, unit, .. } = *self;
        Some(match self.target {
            Target::None => return None,
            Target::Times(most) => (format!("≤ {most}×"), value <= self.baseline? * most),
            Target::Added(most) => {
                (format!("≤ {most} {unit} more"), value <= self.baseline? + most)
            }
            Target::AtMost(most) => (format!("≤ {most} {unit}"), value <= most),
            Target::AtLeast(least) => (format!("≥ {least} {unit}"), value >= least),
        })
    }

    fn amount(&self, value: f64) -> String {
        format!("{value:.*} {}", if value < 100.0 { 2 } else { 0 }, self.unit)
    }
}

/// One subject's results.
pub(super) struct Table {
    title: String,
    rows: Vec<Row>,
}

impl Table {
    pub(super) fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), rows: Vec::new() }
    }

    /// Adds a time and the one that it is compared with, both in milliseconds.
    pub(super) fn compare(&mut self, name: &str, value: f64, baseline: f64, target: Target) {
        let (name, baseline) = (name.to_owned(), Some(baseline));
        self.rows.push(Row { name, value, unit: "ms", baseline, target });
    }

    /// Adds a figure that stands alone.
    pub(super) fn figure(&mut self, name: &str, value: f64, unit: &'static str, target: Target) {
        self.rows.push(Row { name: name.to_owned(), value, unit, baseline: None, target });
    }

    /// A line for each target that is not met.
    pub(super) fn missed(&self) -> Vec<String> {
        let missed = |row: &Row| match row.verdict()? {
            (_, true) => None,
            (target, false) => Some(format!("{}: {target}", row.name)),
        };
        self.rows.iter().filter_map(missed).collect()
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "### {}\n", self.title)?;
        writeln!(f, "| Case | Result | Baseline | Ratio | Target | Met |")?;
        writeln!(f, "|---|--:|--:|--:|---|---|")?;
        for row in &self.rows {
            let compared = |base| (row.amount(base), format!("{:.2}×", row.value / base));
            let (baseline, ratio) = row.baseline.map(compared).unwrap_or_default();
            let judged = |(target, met)| (target, if met { "yes" } else { "**no**" });
            let (target, met) = row.verdict().map(judged).unwrap_or_default();
            let (name, value) = (&row.name, row.amount(row.value));
            writeln!(f, "| {name} | {value} | {baseline} | {ratio} | {target} | {met} |")?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_target_is_met_up_to_its_limit() {
        let mut table = Table::new("Limits");
        for (name, excess) in [("at", 0.0), ("past", 0.5)] {
            table.compare(name, 4.0 + excess, 2.0, Target::Times(2.0));
            table.compare(name, 7.0 + excess, 2.0, Target::Added(5.0));
            table.figure(name, 10.0 + excess, "MiB", Target::AtMost(10.0));
            table.figure(name, 300.0 - excess, "a second", Target::AtLeast(300.0));
        }
        let missed = ["past: ≤ 2×", "past: ≤ 5 ms more", "past: ≤ 10 MiB", "past: ≥ 300 a second"];
        assert_eq!(table.missed(), missed);
        assert!(table.to_string().contains("| past | 4.50 ms | 2.00 ms | 2.25× | ≤ 2× | **no** |"));
    }
}
