//! Python: functions, classes, type aliases and constants that `__all__` lists or, without it, that
//! have no leading underscore. Other module variables, such as `logger`, belong to their file.

use std::collections::HashSet;

use tree_sitter::Node;

use crate::symbols::source::{Source, children, is_under, listed, stem};
use crate::symbols::{Kind, Symbol};

const ENTRY_POINTS: &str =
    "main init setup teardown cli handler lambda_handler parse_args LOG LOGGER";

pub(crate) fn exempts(path: &str) -> bool {
    let stem = stem(path);
    // Every migration and every Django command declares the same names.
    is_under(path, "test tests migrations alembic site-packages")
        || path.contains("management/commands/")
        || listed("test tests conftest setup noxfile __main__", stem)
        || stem.starts_with("test_")
        || stem.ends_with("_test")
}

pub(crate) fn symbols(source: &Source<'_>) -> Vec<Symbol> {
    let (mut symbols, mut all) = (Vec::new(), None::<HashSet<&str>>);
    for node in children(source.root) {
        let assignment =
            node.named_child(0).filter(|_| node.kind() == "expression_statement").unwrap_or(node);
        if let Some(names) = added_to_all(source, assignment) {
            all.get_or_insert_default().extend(strings(source, names));
        } else if assignment.kind() == "assignment" {
            symbols.extend(assigned(source, assignment));
        } else {
            symbols.extend(defined(source, node));
        }
    }
    symbols.retain(|Symbol { name, .. }| {
        let public = all.as_ref().map_or(!name.starts_with('_'), |all| all.contains(name.as_str()));
        public && !listed(ENTRY_POINTS, name)
    });
    symbols
}

/// What a statement puts in `__all__`.
fn added_to_all<'a>(source: &Source<'_>, statement: Node<'a>) -> Option<Node<'a>> {
    if statement.kind() == "call" {
        let adds = listed("__all__.append __all__.extend", source.field(statement, "function"));
        return statement.child_by_field_name("arguments").filter(|_| adds);
    }
    (source.field(statement, "left") == "__all__")
        .then(|| statement.child_by_field_name("right"))?
}

fn strings<'a>(source: &Source<'a>, within: Node<'_>) -> Vec<&'a str> {
    let (mut found, mut nodes) = (Vec::new(), vec![within]);
    while let Some(node) = nodes.pop() {
        match node.kind() {
            "string_content" => found.push(source.text_of(node)),
            _ => nodes.extend(children(node)),
        }
    }
    found
}

fn defined(source: &Source<'_>, node: Node<'_>) -> Option<Symbol> {
    let decorators = children(node).into_iter().filter(|child| child.kind() == "decorator");
    if decorators.map(|decorator| source.text_of(decorator)).any(registers) {
        return None;
    }
    let node = node.child_by_field_name("definition").unwrap_or(node);
    let name = source.field(node, "name");
    match node.kind() {
        "function_definition" if !name.starts_with("test_") => {
            source.declared(node, Kind::Function)
        }
        "class_definition" if !source.field(node, "superclasses").contains("TestCase") => {
            source.declared(node, Kind::Class)
        }
        "type_alias_statement" => {
            let mut symbol = source.symbol(node.child_by_field_name("left")?, Kind::Type);
            symbol.name.truncate(symbol.name.find('[').unwrap_or(symbol.name.len()));
            Some(symbol)
        }
        _ => None,
    }
}

/// True for a decorator that hands the function to a framework, which never calls it by name.
fn registers(decorator: &str) -> bool {
    let path = decorator.split('(').next().unwrap_or_default().trim();
    let registering =
        "route get post put patch delete head options websocket command fixture register";
    path.rsplit_once('.').is_some_and(|(_, method)| listed(registering, method))
        || path == "@fixture"
}

fn assigned(source: &Source<'_>, assignment: Node<'_>) -> Option<Symbol> {
    let target =
        assignment.child_by_field_name("left").filter(|target| target.kind() == "identifier")?;
    let (name, value) = (source.text_of(target), source.field(assignment, "right"));
    let maker =
        value.split('(').next().and_then(|path| path.rsplit('.').next()).unwrap_or_default();
    // `X = other.X` is a re-export, and every module has its own `T` and its own path.
    if maker == name
        || source.imports_as(name, value)
        || listed("TypeVar ParamSpec TypeVarTuple", maker)
        || value.contains("__file__")
    {
        None
    } else if maker == "NewType" || source.field(assignment, "type").ends_with("TypeAlias") {
        Some(source.symbol(target, Kind::Type))
    } else {
        (!name.contains(char::is_lowercase)).then(|| source.symbol(target, Kind::Constant))
    }
}
