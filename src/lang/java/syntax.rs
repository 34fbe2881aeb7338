//! Small questions about syntax trees.

use tree_sitter::Node;

use super::Document;

pub fn children(node: Node) -> impl Iterator<Item = Node> {
    node.named_children(&mut node.walk()).collect::<Vec<_>>().into_iter()
}

pub fn fields<'t>(node: Node<'t>, name: &str) -> Vec<Node<'t>> {
    node.children_by_field_name(name, &mut node.walk()).collect()
}

/// The text of a field of a node; empty if it has none.
pub fn field_text<'d>(document: &'d Document, node: Node, field: &str) -> &'d str {
    node.child_by_field_name(field).map_or("", |child| document.text_of(child))
}

/// Visits each named node with its ancestors, outermost first. The visitor says whether to descend.
pub fn walk<'t>(root: Node<'t>, mut visit: impl FnMut(Node<'t>, &[Node<'t>]) -> bool) {
    let mut cursor = root.walk();
    let mut ancestors = Vec::new();
    loop {
        let node = cursor.node();
        if node.is_named() && visit(node, &ancestors) && cursor.goto_first_child() {
            ancestors.push(node);
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return;
            }
            ancestors.pop();
        }
    }
}

/// The nodes that hold a byte, from the root down.
pub fn path_to(root: Node, offset: usize) -> Vec<Node> {
    let mut cursor = root.walk();
    let mut path = vec![root];
    while cursor.goto_first_child_for_byte(offset).is_some() && cursor.node().start_byte() <= offset
    {
        path.push(cursor.node());
    }
    path.retain(Node::is_named);
    path
}

fn modifiers(declaration: Node) -> Option<Node> {
    declaration.named_child(0).filter(|first| first.kind() == "modifiers")
}

pub fn has_modifier(declaration: Node, keyword: &str) -> bool {
    modifiers(declaration)
        .is_some_and(|all| all.children(&mut all.walk()).any(|one| one.kind() == keyword))
}

/// Each annotation of a declaration, with its simple name.
pub fn annotations<'d>(
    document: &'d Document,
    declaration: Node<'d>,
) -> impl Iterator<Item = (&'d str, Node<'d>)> {
    let all = modifiers(declaration).into_iter().flat_map(children);
    all.map(|annotation| (simple_name(field_text(document, annotation, "name")), annotation))
}

/// `Entry` for `java.util.Map.Entry<K, V>`.
pub fn simple_name(type_name: &str) -> &str {
    let erased = type_name.split('<').next().unwrap_or_default();
    erased.rsplit('.').next().unwrap_or_default().trim()
}

pub fn is_class(node: Node) -> bool {
    matches!(
        node.kind(),
        "class_declaration" | "enum_declaration" | "interface_declaration" | "record_declaration"
    )
}

/// Whether a name is spelled like `MAX_SIZE`.
pub fn is_constant_name(name: &str) -> bool {
    name.starts_with(char::is_uppercase) && !name.contains(char::is_lowercase)
}
