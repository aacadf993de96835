//! Comparing two patterns with stars in them. It serves both levels of a glob: the characters of a
//! name, where the star is `*`, and the names of a path, where it is `**`.

/// One position in a pattern.
pub(super) trait Piece {
    /// Whether it stands for any number of positions.
    fn is_star(&self) -> bool;
    /// Whether it matches all that `other` does. Neither is a star.
    fn covers(&self, other: &Self) -> bool;
    /// Whether something matches both. Neither is a star.
    fn meets(&self, other: &Self) -> bool;
}

/// Whether `outer` matches all that `inner` does. Exact when `inner` is literal; never wrongly
/// true.
pub(super) fn covers<P: Piece>(outer: &[P], inner: &[P]) -> bool {
    matches(outer.iter(), inner.iter(), |own, piece| !piece.is_star() && own.covers(piece))
}

/// Whether `pattern` matches all of `text`. `takes` says so of one piece that is no star.
pub(super) fn matches<'p, P: Piece + 'p, T>(
    mut pattern: impl Iterator<Item = &'p P> + Clone,
    mut text: impl Iterator<Item = T> + Clone,
    takes: impl Fn(&P, T) -> bool,
) -> bool {
    // What follows the last star, and the text that this star has not taken.
    let mut last_star = None;
    loop {
        let own = pattern.next();
        if own.is_some_and(P::is_star) {
            last_star = Some((pattern.clone(), text.clone()));
            continue;
        }
        let Some(piece) = text.next() else { return own.is_none() };
        if !own.is_some_and(|own| takes(own, piece)) {
            let Some((after_star, untaken)) = &mut last_star else { return false };
            untaken.next();
            (pattern, text) = (after_star.clone(), untaken.clone());
        }
    }
}

/// Whether something matches both patterns.
pub(super) fn meets<P: Piece>(left: &[P], right: &[P]) -> bool {
    // `reached[j]`: some text takes `left` to the present row and `right` to position `j`.
    let mut reached = vec![false; right.len() + 1];
    reached[0] = true;
    for row in left.iter().map(Some).chain([None]) {
        let mut next = vec![false; reached.len()];
        for at in 0..reached.len() {
            if !reached[at] {
                continue;
            }
            let column = right.get(at);
            if row.is_some_and(P::is_star) || column.is_some_and(P::is_star) {
                next[at] = true;
                if column.is_some() {
                    reached[at + 1] = true;
                }
            } else if row.zip(column).is_some_and(|(row, column)| row.meets(column)) {
                next[at + 1] = true;
            }
        }
        if row.is_some() {
            reached = next;
        }
    }
    reached[right.len()]
}
