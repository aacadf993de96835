//! Comparing two lists of lines. `similar` finds the differences, and this module decides between
//! readings that are equally short.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;
use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp, capture_diff_deadline};

/// After this long on one file, the hunks are still right but may be larger than need be.
const DIFF_TIME: Duration = Duration::from_secs(1);
/// How many lines a hunk may slide each way.
const FURTHEST_SLIDE: usize = 64;

/// Old lines, and the new ones in their place. Either may be none.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Hunk {
    pub(super) old: Range<usize>,
    pub(super) new: Range<usize>,
}

/// The hunks that turn `old` into `new`. At least one equal line stands between any two.
pub(super) fn hunks<T: Eq + Hash + Ord>(old: &[T], new: &[T]) -> Vec<Hunk> {
    let same = |pair: &(&T, &T)| pair.0 == pair.1;
    let start = old.iter().zip(new).take_while(same).count();
    let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(same).count();
    let (old_end, new_end) = (old.len() - end, new.len() - end);
    let deadline = Some(Instant::now() + DIFF_TIME);
    let steps = capture_diff_deadline(
        Algorithm::Patience,
        old,
        start..old_end,
        new,
        start..new_end,
        deadline,
    );
    let equal = steps.into_iter().filter_map(|step| match step {
        DiffOp::Equal { old_index, new_index, len } if len > 0 => Some((old_index, new_index, len)),
        _ => None,
    });
    let (mut found, mut from) = (Vec::new(), (start, start));
    for (old_at, new_at, length) in equal.chain([(old_end, new_end, 0)]) {
        if (old_at, new_at) != from {
            found.push(Hunk { old: from.0..old_at, new: from.1..new_at });
        }
        from = (old_at + length, new_at + length);
    }
    found
}

/// The pairs of lines that `hunks` leave alone, given how many old lines there are.
pub(super) fn kept(hunks: &[Hunk], old_count: usize) -> Vec<(usize, usize)> {
    let (mut pairs, mut from) = (Vec::new(), (0, 0));
    for hunk in hunks {
        pairs.extend((from.0..hunk.old.start).zip(from.1..));
        from = (hunk.old.end, hunk.new.end);
    }
    pairs.extend((from.0..old_count).zip(from.1..));
    pairs
}

/// Where lines repeat, as closing braces do, a hunk that only adds or only removes could stand in
/// several places. This moves each to the place whose old lines `cost` least. Between equals it
/// prefers to end at a blank line, and then the lowest.
pub(super) fn slide(
    hunks: &mut [Hunk],
    [old, new]: [&[&[u8]]; 2],
    cost: impl Fn(Range<usize>) -> usize,
) {
    for at in 0..hunks.len() {
        let hunk = &hunks[at];
        let (lines, own) = match (hunk.old.is_empty(), hunk.new.is_empty()) {
            (true, _) => (new, hunk.new.clone()),
            (_, true) => (old, hunk.old.clone()),
            _ => continue,
        };
        let floor = at.checked_sub(1).map_or(0, |before| hunks[before].old.end + 1);
        let ceiling = hunks.get(at + 1).map_or(old.len(), |next| next.old.start - 1);
        let up = (1..=(hunk.old.start - floor).min(FURTHEST_SLIDE))
            .take_while(|by| lines[own.start - by] == lines[own.end - by])
            .count();
        let down = (0..(ceiling - hunk.old.end).min(FURTHEST_SLIDE))
            .take_while(|by| lines[own.start + by] == lines[own.end + by])
            .count();
        let moved = |range: &Range<usize>, by: usize| range.start + by - up..range.end + by - up;
        let rank = |by: &usize| {
            let ends_blank = lines[moved(&own, *by).end - 1].trim_ascii().is_empty();
            (cost(moved(&hunk.old, *by)), !ends_blank)
        };
        let by = (0..=up + down).rev().min_by_key(rank).unwrap_or(up);
        hunks[at] = Hunk { old: moved(&hunk.old, by), new: moved(&hunk.new, by) };
    }
}

/// Whether a line says anything. A blank line or a lone bracket could be anybody's.
pub(super) fn has_substance(line: &[u8]) -> bool {
    line.iter().any(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii() || *byte == 0)
}

/// A line without its white space. A binary file, which stands as one line, has none.
fn squeezed(line: &[u8]) -> Vec<u8> {
    let is_binary = line.first() == Some(&0);
    line.iter().copied().filter(|byte| is_binary || !byte.is_ascii_whitespace()).collect()
}

/// The removed lines that live on in the new ones: moved, indented, split or joined. Only lines that
/// are `wanted` are looked for outside their own hunk.
pub(super) fn survivors(
    hunks: &[Hunk],
    [old, new]: [&[&[u8]]; 2],
    wanted: impl Fn(usize) -> bool,
) -> Vec<Hunk> {
    if !hunks.iter().any(|hunk| hunk.old.clone().any(&wanted)) {
        return Vec::new();
    }
    let (mut found, mut removed) = (Vec::new(), Vec::new());
    let mut added: HashMap<_, VecDeque<_>> = HashMap::new();
    for hunk in hunks {
        let [before, after] = [&old[hunk.old.clone()], &new[hunk.new.clone()]]
            .map(|lines| lines.iter().map(|line| squeezed(line)).collect::<Vec<_>>());
        if before.concat() == after.concat() {
            found.extend(reflowed(hunk, &before, &after));
        } else {
            removed.extend(hunk.old.clone().zip(before).filter(|(at, _)| wanted(*at)));
            hunk.new
                .clone()
                .zip(after)
                .for_each(|(at, text)| added.entry(text).or_default().push_back(at));
        }
    }
    let mut last = None;
    for (at, text) in removed {
        let Some(places) = added.get_mut(&text) else { continue };
        let next = last.filter(|(old, _)| old + 1 == at).map(|(_, new)| new + 1);
        let following = next.and_then(|next| places.binary_search(&next).ok());
        let chosen = following.or(has_substance(&text).then_some(0));
        if let Some(place) = chosen.and_then(|chosen| places.remove(chosen)) {
            found.push(Hunk { old: at..at + 1, new: place..place + 1 });
            last = Some((at, place));
        }
    }
    found
}

/// Cuts a hunk whose two sides differ only in white space wherever both sides end a line.
fn reflowed(hunk: &Hunk, before: &[Vec<u8>], after: &[Vec<u8>]) -> Vec<Hunk> {
    let (mut found, mut from, mut to, mut lengths) = (Vec::new(), (0, 0), (0, 0), (0, 0));
    while to.0 < before.len() && to.1 < after.len() || lengths.0 != lengths.1 {
        let behind = lengths;
        if behind.0 <= behind.1 {
            (lengths.0, to.0) = (lengths.0 + before[to.0].len(), to.0 + 1);
        }
        if behind.1 <= behind.0 {
            (lengths.1, to.1) = (lengths.1 + after[to.1].len(), to.1 + 1);
        }
        if lengths.0 == lengths.1 {
            let (old, new) = (hunk.old.start, hunk.new.start);
            found.push(Hunk { old: old + from.0..old + to.0, new: new + from.1..new + to.1 });
            from = to;
        }
    }
    found
}
