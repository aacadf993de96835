//! A parsed file, and what every language asks of it.

use tree_sitter::Node;

use crate::{Kind, Symbol};

pub(crate) struct Source<'a> {
    pub(crate) path: &'a str,
    pub(crate) text: &'a str,
    pub(crate) root: Node<'a>,
}

impl<'a> Source<'a> {
    pub(crate) fn text_of(&self, node: Node<'_>) -> &'a str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    /// The text of a node's field, which is empty if there is none.
    pub(crate) fn field(&self, node: Node<'_>, field: &str) -> &'a str {
        node.child_by_field_name(field).map_or("", |child| self.text_of(child))
    }

    pub(crate) fn symbol(&self, name: Node<'_>, kind: Kind) -> Symbol {
        Symbol { name: self.text_of(name).to_owned(), kind, line: name.start_position().row + 1 }
    }

    /// The symbol for a declaration that has a `name` field.
    pub(crate) fn declared(&self, declaration: Node<'_>, kind: Kind) -> Option<Symbol> {
        declaration.child_by_field_name("name").map(|name| self.symbol(name, kind))
    }
}

pub(crate) fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).collect()
}

/// The file's name up to its last dot.
pub(crate) fn stem(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// True if the file is beneath a folder with one of these space-separated names.
pub(crate) fn is_under(path: &str, folders: &str) -> bool {
    path.rsplit('/').skip(1).any(|folder| listed(folders, folder))
}

pub(crate) fn listed(names: &str, name: &str) -> bool {
    names.split_ascii_whitespace().any(|listed| listed == name)
}
