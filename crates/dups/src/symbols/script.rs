//! TypeScript and JavaScript: what a file declares and exports by name, as a module or in CommonJS.

use std::collections::HashMap;

use tree_sitter::Node;

use crate::symbols::source::{Source, children, is_under, listed, stem};
use crate::symbols::{Kind, Symbol};

/// Names that mean the same to a framework or a runtime wherever the file is.
const ENTRY_POINTS: &str = "default __esModule main init handler GET HEAD POST PUT PATCH DELETE \
    OPTIONS ALL metadata generateMetadata generateStaticParams generateViewport getStaticProps \
    getStaticPaths getServerSideProps clientLoader clientAction shouldRevalidate onRequest \
    onRequestGet onRequestPost";
/// Names that a framework looks for in each file of a routing folder, but are ordinary elsewhere.
const ROUTE_EXPORTS: &str = "config dynamic dynamicParams revalidate fetchCache runtime \
    preferredRegion maxDuration viewport alt size contentType loader action meta links headers \
    handle middleware ErrorBoundary HydrateFallback Layout Route route load actions prerender ssr \
    csr trailingSlash entries";

pub(crate) fn exempts(path: &str) -> bool {
    let stem = stem(path);
    // A `.d.ts` file declares again what another file defines.
    let qualifies =
        |part| listed("test spec test-d e2e e2e-spec cy bench stories story d min config", part);
    is_under(
        path,
        "test tests __tests__ __mocks__ __fixtures__ e2e cypress migrations node_modules",
    ) || stem.split('.').skip(1).any(qualifies) && !is_ordinary_config(path, stem)
        || stem == "test"
        || stem.ends_with("_test")
}

/// `vite.config.ts` is read by a tool, while `src/db.config.ts` is a module like any other.
fn is_ordinary_config(path: &str, stem: &str) -> bool {
    stem.ends_with(".config") && is_under(path, "src lib")
}

pub(crate) fn symbols(source: &Source<'_>) -> Vec<Symbol> {
    let statements = children(source.root);
    let mut locals = Locals::new();
    for symbol in statements.iter().flat_map(|statement| declared(source, *statement)) {
        locals.entry(symbol.name.clone()).or_default().entry(symbol.kind).or_insert(symbol.line);
    }
    let exports = |statement: Node<'_>| match statement.kind() {
        "export_statement" => exported(source, statement, &locals),
        "expression_statement" => common_js(source, statement, &locals).unwrap_or_default(),
        _ => Vec::new(),
    };
    let mut symbols: Vec<_> = statements.into_iter().flat_map(exports).collect();
    let is_route = is_under(source.path, "app pages routes api netlify");
    symbols.retain(|Symbol { name, .. }| {
        !(listed(ENTRY_POINTS, name) || is_route && listed(ROUTE_EXPORTS, name))
    });
    symbols
}

/// The kinds and lines of the unexported declarations, by name.
type Locals = HashMap<String, HashMap<Kind, usize>>;

/// The declarations of `local`, under the name that exports them. An imported name has none.
fn local_as(locals: &Locals, local: &str, name: &str) -> Vec<Symbol> {
    let found = locals.get(local).into_iter().flatten();
    let symbol =
        |(&kind, &line)| Symbol { name: name.to_owned(), kind, line, condition: String::new() };
    let mut symbols: Vec<_> = found.map(symbol).collect();
    symbols.sort_by_key(|symbol| symbol.kind.as_str());
    symbols
}

fn exported(source: &Source<'_>, export: Node<'_>, locals: &Locals) -> Vec<Symbol> {
    let is_default = export.children(&mut export.walk()).any(|child| child.kind() == "default");
    if is_default || export.child_by_field_name("source").is_some() {
        return Vec::new();
    }
    if let Some(declaration) = export.child_by_field_name("declaration") {
        return declared(source, declaration);
    }
    let clauses = children(export).into_iter().filter(|child| child.kind() == "export_clause");
    let specified = |specifier: Node<'_>| {
        let name = source.field(specifier, "name");
        let alias = Some(source.field(specifier, "alias")).filter(|alias| !alias.is_empty());
        local_as(locals, name, alias.unwrap_or(name))
    };
    clauses.flat_map(children).flat_map(specified).collect()
}

fn declared(source: &Source<'_>, node: Node<'_>) -> Vec<Symbol> {
    let node = node.named_child(0).filter(|_| node.kind() == "ambient_declaration").unwrap_or(node);
    let kind = match node.kind() {
        "function_declaration" | "generator_function_declaration" | "function_signature" => {
            Kind::Function
        }
        "class_declaration" | "abstract_class_declaration" => Kind::Class,
        "interface_declaration" => Kind::Interface,
        "type_alias_declaration" if !passes_on(source, node) => Kind::Type,
        "enum_declaration" => Kind::Enum,
        "lexical_declaration" | "variable_declaration" => {
            let plain =
                if source.field(node, "kind") == "const" { Kind::Constant } else { Kind::Variable };
            return children(node)
                .into_iter()
                .filter_map(|binding| bound(source, binding, plain))
                .collect();
        }
        _ => return Vec::new(),
    };
    source.declared(node, kind).into_iter().collect()
}

/// Destructuring is left out: it only passes on names that something else made.
fn bound(source: &Source<'_>, binding: Node<'_>, plain: Kind) -> Option<Symbol> {
    let name = binding.child_by_field_name("name").filter(|name| name.kind() == "identifier")?;
    let kind = binding.child_by_field_name("value").and_then(|value| kind_of_value(source, value));
    (!passes_on(source, binding)).then(|| source.symbol(name, kind.unwrap_or(plain)))
}

fn passes_on(source: &Source<'_>, declaration: Node<'_>) -> bool {
    let value = declaration.child_by_field_name("value");
    value.is_some_and(|value| is_re_export(source, source.field(declaration, "name"), value))
}

fn is_re_export(source: &Source<'_>, name: &str, value: Node<'_>) -> bool {
    let text = match value.kind() {
        "arrow_function" => return false,
        "generic_type" => source.field(value, "name"),
        _ => source.text_of(value),
    };
    text.starts_with("require(")
        || text.rsplit_once('.').is_some_and(|(_, member)| member == name)
        || source.imports_as(name, text)
}

fn kind_of_value(source: &Source<'_>, mut value: Node<'_>) -> Option<Kind> {
    // A component is a function still when it is wrapped.
    while value.kind() == "call_expression" {
        let wrapper = source.field(value, "function").trim_start_matches("React.");
        if !listed("memo forwardRef observer", wrapper) {
            return None;
        }
        value = value.child_by_field_name("arguments")?.named_child(0)?;
    }
    match value.kind() {
        "arrow_function" | "function_expression" | "generator_function" => Some(Kind::Function),
        "class" => Some(Kind::Class),
        _ => None,
    }
}

fn common_js(source: &Source<'_>, statement: Node<'_>, locals: &Locals) -> Option<Vec<Symbol>> {
    let assignment = statement.named_child(0).filter(|it| it.kind() == "assignment_expression")?;
    let target = assignment.child_by_field_name("left")?;
    let value = assignment.child_by_field_name("right")?;
    let property = |name: Node<'_>, value: Node<'_>| {
        let exported = source.text_of(name);
        name.kind().ends_with("property_identifier").then(|| match value.kind() {
            "identifier" | "shorthand_property_identifier" => {
                local_as(locals, source.text_of(value), exported)
            }
            _ if is_re_export(source, exported, value) => Vec::new(),
            _ => vec![source.symbol(name, kind_of_value(source, value).unwrap_or(Kind::Constant))],
        })
    };
    if listed("exports module.exports", source.field(target, "object")) {
        return property(target.child_by_field_name("property")?, value);
    }
    // An object written out in place is the file's default export, whose keys a framework often
    // dictates. Only the declarations that it gathers are symbols.
    let gathered = |member: Node<'_>| match member.child_by_field_name("value") {
        Some(value) if value.kind() != "identifier" => None,
        Some(value) => property(member.child_by_field_name("key")?, value),
        None => property(member, member),
    };
    (source.text_of(target) == "module.exports" && value.kind() == "object")
        .then(|| children(value).into_iter().filter_map(gathered).flatten().collect())
}
