//! A parsed file, and what every language asks of it.

use std::cell::OnceCell;
use std::collections::HashSet;

use tree_sitter::Node;

use crate::symbols::{Kind, Symbol};

pub(crate) struct Source<'a> {
    pub(crate) path: &'a str,
    pub(crate) text: &'a str,
    pub(crate) root: Node<'a>,
    renamings: OnceCell<HashSet<(&'a str, &'a str)>>,
}

impl<'a> Source<'a> {
    pub(crate) fn new(path: &'a str, text: &'a str, root: Node<'a>) -> Self {
        Self { path, text, root, renamings: OnceCell::new() }
    }

    /// Whether `alias` is what an import calls `name`, so that `name = alias` is a re-export.
    pub(crate) fn imports_as(&self, name: &str, alias: &str) -> bool {
        let is_break = |c: char| !(c.is_alphanumeric() || c == '_' || c == '$');
        let around = |import: &'a str| {
            let parts = import.split(" as ");
            let names = parts.clone().filter_map(move |part| part.rsplit(is_break).next());
            names.zip(parts.skip(1).filter_map(move |part| part.split(is_break).next()))
        };
        let renamings = || {
            let is_import = |node: &Node<'_>| {
                listed("import_statement import_from_statement use_declaration", node.kind())
            };
            let imports = children(self.root).into_iter().filter(is_import);
            imports.flat_map(|import| around(self.text_of(import))).collect()
        };
        !alias.is_empty()
            && !alias.contains(is_break)
            && self.renamings.get_or_init(renamings).contains(&(name, alias))
    }

    pub(crate) fn text_of(&self, node: Node<'_>) -> &'a str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    /// The text of a node's field, which is empty if there is none.
    pub(crate) fn field(&self, node: Node<'_>, field: &str) -> &'a str {
        node.child_by_field_name(field).map_or("", |child| self.text_of(child))
    }

    pub(crate) fn symbol(&self, name: Node<'_>, kind: Kind) -> Symbol {
        let line = name.start_position().row + 1;
        Symbol { name: self.text_of(name).to_owned(), kind, line, condition: String::new() }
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
    names.contains(name) && names.split_ascii_whitespace().any(|listed| listed == name)
}
