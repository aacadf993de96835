//! What changed between two versions of a file, in tree-sitter's terms.

use tree_sitter::{InputEdit, Point};

/// One edit, from the first line that differs to the last.
pub(crate) fn difference(old: &str, new: &str) -> InputEdit {
    let start = common(old.split_inclusive('\n'), new.split_inclusive('\n'));
    let from_the_end = |text| str::split_inclusive(text, '\n').rev();
    let kept = common(from_the_end(&old[start..]), from_the_end(&new[start..]));
    let (old_end, new_end) = (old.len() - kept, new.len() - kept);
    InputEdit {
        start_byte: start,
        old_end_byte: old_end,
        new_end_byte: new_end,
        start_position: end_of(&old[..start]),
        old_end_position: end_of(&old[..old_end]),
        new_end_position: end_of(&new[..new_end]),
    }
}

/// The length in bytes of the lines with which both begin.
fn common<'a>(one: impl Iterator<Item = &'a str>, other: impl Iterator<Item = &'a str>) -> usize {
    one.zip(other).take_while(|(a, b)| a == b).map(|(line, _)| line.len()).sum()
}

fn end_of(text: &str) -> Point {
    Point::new(text.matches('\n').count(), text.rsplit('\n').next().map_or(0, str::len))
}
