//! Our lines in a text file that the user also writes, between two marker comments.

use anyhow::Result;

use crate::install::record::Addition;

const BEGIN: &str = "# Added by shepherd init";
const END: &str = "# End of what shepherd init added";

/// The lines between the markers.
pub(crate) struct Block(pub(crate) Vec<String>);

/// The text before and after the block, if it has one.
fn around(text: &str) -> Option<(&str, &str)> {
    // The last pair, so that a marker whose end the user deleted swallows none of their lines.
    let (head, tail) = text.rsplit_once(END)?;
    let (head, _) = head.rsplit_once(BEGIN)?;
    Some((head, tail.strip_prefix("\r\n").or(tail.strip_prefix('\n')).unwrap_or(tail)))
}

impl Addition for Block {
    fn add(&self, text: Option<&str>) -> Result<String> {
        let text = text.unwrap_or_default();
        let (head, tail) = around(text).unwrap_or((text, ""));
        let gap = if head.is_empty() || head.ends_with('\n') { "" } else { "\n" };
        Ok(format!("{head}{gap}{BEGIN}\n{}\n{END}\n{tail}", self.0.join("\n")))
    }

    fn subtract(&self, text: &str, original: Option<&str>) -> Result<Option<String>> {
        let Some((head, tail)) = around(text) else { return Ok(Some(text.to_owned())) };
        let rest = format!("{head}{tail}");
        Ok((original.is_some() || !rest.is_empty()).then_some(rest))
    }
}
