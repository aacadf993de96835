//! Go: names that begin with a capital.

use tree_sitter::Node;

use crate::symbols::source::{Source, children, is_under, listed, stem};
use crate::symbols::{Kind, Symbol};

const PLATFORMS: &str = "aix android darwin dragonfly freebsd illumos ios js linux netbsd openbsd \
    plan9 solaris wasip1 windows 386 amd64 arm arm64 loong64 mips mips64 mips64le mipsle ppc64 \
    ppc64le riscv64 s390x wasm";

/// A file for one platform repeats its siblings' names on purpose.
pub(crate) fn exempts(path: &str) -> bool {
    let suffix = stem(path).rsplit_once('_').map_or("", |(_, suffix)| suffix);
    suffix == "test" || listed(PLATFORMS, suffix) || is_under(path, "testdata vendor")
}

pub(crate) fn symbols(source: &Source<'_>) -> Vec<Symbol> {
    let nodes = children(source.root);
    let mut header = nodes.iter().take_while(|node| node.kind() == "comment");
    if header.any(|comment| exempts_file(source.text_of(*comment))) {
        return Vec::new();
    }
    let mut symbols = Vec::new();
    for node in nodes {
        match node.kind() {
            "function_declaration" => symbols.extend(source.declared(node, Kind::Function)),
            "type_declaration" | "const_declaration" | "var_declaration" => {
                let specs = children(node).into_iter().flat_map(ungrouped);
                symbols.extend(specs.flat_map(|node| spec(source, node)));
            }
            _ => {}
        }
    }
    symbols.retain(|symbol| symbol.name.starts_with(char::is_uppercase));
    symbols
}

/// A build constraint, or a generator's mark, which may follow a licence of any length.
fn exempts_file(comment: &str) -> bool {
    comment.starts_with("//go:build ")
        || comment.trim_start_matches(['/', ' ']).starts_with("+build ")
        || comment.starts_with("// Code generated ") && comment.contains("DO NOT EDIT")
}

fn ungrouped(node: Node<'_>) -> Vec<Node<'_>> {
    if node.kind() == "var_spec_list" { children(node) } else { vec![node] }
}

fn spec(source: &Source<'_>, spec: Node<'_>) -> Vec<Symbol> {
    let (kind, value) = match (spec.kind(), spec.child_by_field_name("type").map(|of| of.kind())) {
        ("const_spec", _) => (Kind::Constant, source.field(spec, "value")),
        ("var_spec", _) => (Kind::Variable, source.field(spec, "value")),
        ("type_alias", _) => (Kind::Type, source.field(spec, "type")),
        ("type_spec", Some("struct_type")) => (Kind::Struct, ""),
        ("type_spec", Some("interface_type")) => (Kind::Interface, ""),
        ("type_spec", _) => (Kind::Type, ""),
        _ => return Vec::new(),
    };
    // `type Reader = io.Reader` is how Go re-exports.
    let passed_on = value.split_once('.').map(|(_, name)| name);
    spec.children_by_field_name("name", &mut spec.walk())
        .map(|name| source.symbol(name, kind))
        .filter(|symbol| passed_on != Some(&symbol.name))
        .collect()
}
