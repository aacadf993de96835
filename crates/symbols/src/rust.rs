//! Rust: items that are `pub` without restriction, and exported macros.

use tree_sitter::Node;

use crate::source::{Source, children, is_under, listed, stem};
use crate::{Kind, Symbol};

pub(crate) fn exempts(path: &str) -> bool {
    let stem = stem(path);
    // Each example, benchmark and binary is a crate of its own.
    is_under(path, "tests benches examples fuzz_targets")
        || format!("/{path}").contains("/src/bin/")
        || stem == "build" && !is_under(path, "src")
        || listed("test tests", stem)
        || stem.ends_with("_test")
        || stem.ends_with("_tests")
}

pub(crate) fn symbols(source: &Source<'_>) -> Vec<Symbol> {
    let (mut symbols, mut attributes) = (Vec::new(), Vec::new());
    for node in children(source.root) {
        match node.kind() {
            "inner_attribute_item" if marks_test(&attribute(source, node)) => return Vec::new(),
            "attribute_item" => attributes.push(attribute(source, node)),
            "line_comment" | "block_comment" => {}
            _ => symbols.extend(item(source, node, &std::mem::take(&mut attributes))),
        }
    }
    symbols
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
    let is_entry =
        symbol.name == "_" || kind == Kind::Function && listed("main init", &symbol.name);
    (public && !is_entry && !attributes.iter().any(|attribute| marks_test(attribute)))
        .then_some(symbol)
}

/// `pub type Result<T> = std::result::Result<T, Error>` passes on a name, like a re-export.
fn renames_nothing(source: &Source<'_>, alias: Node<'_>) -> bool {
    let target = source.field(alias, "type").split('<').next().unwrap_or_default();
    target.rsplit("::").next() == Some(source.field(alias, "name"))
}

/// What is within an attribute's brackets, without spaces.
fn attribute(source: &Source<'_>, item: Node<'_>) -> String {
    item.named_child(0).map_or("", |inner| source.text_of(inner)).split_whitespace().collect()
}

fn marks_test(attribute: &str) -> bool {
    let (path, arguments) = attribute.split_once('(').unwrap_or((attribute, ""));
    match path.rsplit("::").next().unwrap_or(path) {
        "cfg" => {
            let conditions = arguments.replace("not(test)", "");
            conditions.split(['(', ')', ',']).any(|condition| condition == "test")
        }
        name => listed("test bench rstest test_case wasm_bindgen_test", name),
    }
}
