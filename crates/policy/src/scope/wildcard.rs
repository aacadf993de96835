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
    let (mut at_outer, mut at_inner) = (0, 0);
    let mut last_star = None;
    while let Some(piece) = inner.get(at_inner) {
        match outer.get(at_outer) {
            Some(own) if own.is_star() => {
                at_outer += 1;
                last_star = Some((at_outer, at_inner));
            }
            Some(own) if !piece.is_star() && own.covers(piece) => {
                (at_outer, at_inner) = (at_outer + 1, at_inner + 1)
            }
            _ => {
                let Some((after_star, taken)) = last_star else { return false };
                (at_outer, at_inner) = (after_star, taken + 1);
                last_star = Some((at_outer, at_inner));
            }
        }
    }
    outer[at_outer..].iter().all(P::is_star)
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
