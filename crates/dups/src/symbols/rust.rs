//! Rust: items that are `pub` without restriction, and exported macros.

use tree_sitter::Node;

use crate::symbols::source::{Source, children, is_under, listed, stem};
use crate::symbols::{Kind, Symbol};

/// How deep a `cfg` predicate is read.
const MAX_NESTING: usize = 8;

pub(crate) fn exempts(path: &str) -> bool {
    let stem = stem(path);
    // Each example, benchmark and binary is a crate of its own.
    is_under(path, "tests benches fuzz_targets")
        || is_example(path)
        || format!("/{path}").contains("/src/bin/")
        || stem == "build" && !is_under(path, "src")
        || listed("test tests", stem)
        || stem.ends_with("_test")
        || stem.ends_with("_tests")
}

/// `src/examples/` is a module, and `examples/app/src/` a package, like any other.
fn is_example(path: &str) -> bool {
    let mut outwards = path.rsplit('/').skip(1).skip_while(|it| !listed("src examples", it));
    outwards.next() == Some("examples") && outwards.next() != Some("src")
}

pub(crate) fn symbols(source: &Source<'_>) -> Vec<Symbol> {
    let (mut symbols, mut attributes, mut of_file) = (Vec::new(), Vec::new(), Vec::new());
    for node in children(source.root) {
        match node.kind() {
            "inner_attribute_item" => of_file.push(attribute(source, node)),
            "attribute_item" => attributes.push(attribute(source, node)),
            "line_comment" | "block_comment" => {}
            _ => symbols.extend(item(source, node, &std::mem::take(&mut attributes))),
        }
    }
    if of_file.iter().any(|attribute| marks_test(attribute)) {
        return Vec::new();
    }
    let of_file = condition(&of_file);
    symbols.iter_mut().for_each(|symbol| symbol.condition.insert_str(0, &of_file));
    symbols
}

fn condition(attributes: &[String]) -> String {
    attributes.iter().map(String::as_str).filter(|it| it.starts_with("cfg(")).collect()
}

fn item(source: &Source<'_>, node: Node<'_>, attributes: &[String]) -> Option<Symbol> {
    let kind = match node.kind() {
        "function_item" => Kind::Function,
        "struct_item" | "union_item" => Kind::Struct,
        "enum_item" => Kind::Enum,
        "trait_item" => Kind::Trait,
        "type_item" if !renames_nothing(source, node) => Kind::Type,
        "const_item" => Kind::Constant,
        "static_item" => Kind::Variable,
        "macro_definition" => Kind::Macro,
        _ => return None,
    };
    let public = match kind {
        Kind::Macro => attributes.iter().any(|attribute| attribute.starts_with("macro_export")),
        _ => node.child(0).is_some_and(|first| source.text_of(first) == "pub"),
    };
    let mut symbol = source.declared(node, kind)?;
    symbol.name = symbol.name.trim_start_matches("r#").to_owned();
    symbol.condition = condition(attributes);
    let is_entry =
        symbol.name == "_" || kind == Kind::Function && listed("main init", &symbol.name);
    (public && !is_entry && !attributes.iter().any(|attribute| marks_test(attribute)))
        .then_some(symbol)
}

/// `pub type Result<T> = std::result::Result<T, Error>` passes on a name, like a re-export.
fn renames_nothing(source: &Source<'_>, alias: Node<'_>) -> bool {
    let target = source.field(alias, "type").split('<').next().unwrap_or_default();
    let name = source.field(alias, "name");
    target.rsplit("::").next() == Some(name) || source.imports_as(name, target)
}

/// What is within an attribute's brackets, without spaces.
fn attribute(source: &Source<'_>, item: Node<'_>) -> String {
    item.named_child(0).map_or("", |inner| source.text_of(inner)).split_whitespace().collect()
}

fn marks_test(attribute: &str) -> bool {
    let (path, arguments) = attribute.split_once('(').unwrap_or((attribute, ""));
    match path.rsplit("::").next().unwrap_or(path) {
        "cfg" => needs_test(arguments.strip_suffix(')').unwrap_or(arguments), 0),
        name => listed("test bench rstest test_case wasm_bindgen_test", name),
    }
}

/// Whether a `cfg` predicate holds only in tests, or with a feature that lends them helpers.
fn needs_test(predicate: &str, depth: usize) -> bool {
    let Some((operator, operands)) = predicate.strip_suffix(')').and_then(|it| it.split_once('('))
    else {
        let mut words = predicate.split(['"', '-', '_']);
        return words.any(|word| listed("test tests testing testutils doctest mock mocks", word));
    };
    let mut open = 0;
    let ends_operand = |c| {
        open += i32::from(c == '(') - i32::from(c == ')');
        c == ',' && open == 0
    };
    let mut operands = operands.split(ends_operand).filter(|operand| !operand.is_empty());
    match operator {
        _ if depth > MAX_NESTING => false,
        "all" => operands.any(|operand| needs_test(operand, depth + 1)),
        "any" => operands.all(|operand| needs_test(operand, depth + 1)),
        _ => false,
    }
}
