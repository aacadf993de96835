//! A timeline's scale. Long pauses are folded, so that a night's break does not flatten the work.

use shepherd_project::ledger::Timestamp;

use crate::report::clock::SECOND;

const LONG_PAUSE: i64 = 10 * 60 * SECOND;
/// The share of the width that one folded pause takes, and that all of them may take.
const FOLD: f64 = 0.025;
const ALL_FOLDS: f64 = 0.25;

/// Moments, each with its share of the way across. Time runs evenly between two of them. The first
/// two bound a busy stretch, the second and third a pause, and so on.
pub(crate) struct Axis(Vec<(i64, f64)>);

impl Axis {
    pub(crate) fn new(mut busy: Vec<(Timestamp, Timestamp)>) -> Self {
        busy.sort();
        let mut stretches: Vec<(i64, i64)> = Vec::new();
        for (Timestamp(start), Timestamp(end)) in busy {
            match stretches.last_mut() {
                Some(last) if start - last.1 <= LONG_PAUSE => last.1 = last.1.max(end),
                _ => stretches.push((start, end.max(start + 1))),
            }
        }
        let pauses = stretches.len().saturating_sub(1) as f64;
        let fold = FOLD.min(ALL_FOLDS / pauses);
        let total: i64 = stretches.iter().map(|(start, end)| end - start).sum();
        let scale = (1.0 - fold * pauses) / total as f64;
        let (mut points, mut share) = (Vec::new(), 0.0);
        for (start, end) in stretches {
            let width = (end - start) as f64 * scale;
            points.extend([(start, share), (end, share + width)]);
            share += width + fold;
        }
        Self(points)
    }

    /// How far across `at` is, from 0 to 1.
    pub(crate) fn share(&self, at: Timestamp) -> f64 {
        let after = self.0.partition_point(|(moment, _)| *moment <= at.0);
        match (after.checked_sub(1).map(|before| self.0[before]), self.0.get(after)) {
            (Some((from, left)), Some((to, right))) => {
                left + (right - left) * (at.0 - from) as f64 / (to - from) as f64
            }
            (Some(_), None) => 1.0,
            (None, _) => 0.0,
        }
    }

    /// The moment that is `share` of the way across.
    pub(crate) fn moment(&self, share: f64) -> Timestamp {
        let within = self.0.windows(2).find(|pair| share <= pair[1].1).map(|pair| {
            let ((from, left), (to, right)) = (pair[0], pair[1]);
            from + ((to - from) as f64 * (share - left) / (right - left)) as i64
        });
        Timestamp(within.or(self.0.last().map(|last| last.0)).unwrap_or_default())
    }

    /// The start and end of each folded pause.
    pub(crate) fn pauses(&self) -> impl Iterator<Item = (Timestamp, Timestamp)> {
        self.0.windows(2).skip(1).step_by(2).map(|it| (Timestamp(it[0].0), Timestamp(it[1].0)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn minute(count: i64) -> Timestamp {
        Timestamp(count * 60 * SECOND)
    }

    fn axis(spans: &[(i64, i64)]) -> Axis {
        Axis::new(spans.iter().map(|(start, end)| (minute(*start), minute(*end))).collect())
    }

    #[test]
    fn a_short_pause_is_drawn_to_scale() {
        let axis = axis(&[(15, 20), (0, 10), (2, 3)]);
        assert_eq!([-1, 0, 5, 20, 21].map(|at| axis.share(minute(at))), [0.0, 0.0, 0.25, 1.0, 1.0]);
        assert_eq!(axis.moment(0.5), minute(10));
        assert_eq!(axis.pauses().count(), 0);
    }

    #[test]
    fn a_night_is_folded() {
        let axis = axis(&[(0, 10), (600, 610)]);
        assert_eq!(axis.pauses().collect::<Vec<_>>(), [(minute(10), minute(600))]);
        assert!((axis.share(minute(600)) - 0.5125).abs() < 1e-9);
    }

    #[test]
    fn an_instant_or_a_clock_set_back_still_has_a_place() {
        for spans in [&[][..], &[(5, 5)], &[(5, 4)]] {
            assert!((0.0..=1.0).contains(&axis(spans).share(minute(5))));
        }
    }
}
