//! Where a computed word comes from: the temp folder, or the shell's environment.

use super::Walk;
use crate::arg::{Origin, TEMP};
use crate::options::Options;
use crate::syntax::{Expansion, List, Node, Piece, Stage, Word, sole_pipeline};
use crate::variables::names_temp_folder;

impl Walk<'_> {
    pub(super) fn origin(&mut self, pieces: &[Piece]) -> Origin {
        let is_inherited = |piece: &Piece| match piece {
            Piece::Expansion { of: Expansion::Variable(name), .. } => {
                self.variables.is_inherited(name)
            }
            other => other.literal().is_some(),
        };
        let other =
            if pieces.iter().all(is_inherited) { Origin::Inherited } else { Origin::Unknown };
        self.temp_path(pieces).map_or(other, Origin::Temp)
    }

    /// The path, if it is a folder from `mktemp` or `$TMPDIR` with only literal text after it.
    pub(super) fn temp_path(&mut self, pieces: &[Piece]) -> Option<String> {
        let start = pieces.iter().position(|piece| piece.literal() != Some(""))?;
        let [Piece::Expansion { of, .. }, rest @ ..] = &pieces[start..] else { return None };
        let rest: String = rest.iter().map(Piece::literal).collect::<Option<_>>()?;
        let is_temp = match of {
            Expansion::Variable(name) if self.variables.is_temporary(name) => true,
            // If it is not set, a `cd` to it alone stays where it is.
            Expansion::Variable(name) => {
                names_temp_folder(name) && self.variables.is_inherited(name) && !rest.is_empty()
            }
            Expansion::Output(list) => self.makes_temp(list),
            _ => false,
        };
        let stays = rest.is_empty() || rest.starts_with('/') && !rest.contains("..");
        (is_temp && stays).then(|| format!("{TEMP}{rest}"))
    }

    fn makes_temp(&mut self, list: &List) -> bool {
        let [Stage { node: Node::Simple(words), .. }] = sole_pipeline(list) else { return false };
        let is_mktemp = |(program, _): &(&Word, _)| program.bare() == Some("mktemp");
        let Some((_, words)) = words.split_first().filter(is_mktemp) else { return false };
        let args: Vec<_> = words.iter().map(|word| self.value(word)).collect();
        let options = Options::parse(&args, "--suffix");
        // A template is otherwise taken from the current folder.
        let is_placed = options.has("-t --tmpdir")
            || options.operands.iter().all(|template| {
                matches!(template.origin, Origin::Temp(_)) || template.prefix().starts_with("/tmp/")
            });
        is_placed
            && options.only(&["-d -q -t --directory --quiet --suffix --tmpdir"])
            && options.values("--tmpdir").next().is_none()
    }
}
