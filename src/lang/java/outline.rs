//! What a file declares, found from its tokens and brackets alone.

use std::ops::Range;

use super::{TokenKind, Tokens};

#[derive(Debug, Default)]
pub struct Outline {
    /// Empty for the default package.
    pub package: String,
    pub imports: Vec<Import>,
    pub classes: Vec<TopLevelClass>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Import {
    /// The dotted name, which may end in `.*`.
    pub name: String,
    pub is_static: bool,
}

impl Import {
    /// What stands before the last dot, if `last` stands after it.
    pub fn owner_of(&self, last: &str) -> Option<&str> {
        // Most imports differ in the place of the dot, which is quicker to see than their letters.
        let dot = self.name.len().checked_sub(last.len() + 1)?;
        (self.name.as_bytes()[dot] == b'.' && self.name.ends_with(last)).then(|| &self.name[..dot])
    }
}

/// A top-level class, enum, record, interface or annotation.
#[derive(Debug)]
pub struct TopLevelClass {
    /// With its package.
    pub name: String,
    /// From its first annotation or modifier to its closing brace.
    pub tokens: Range<usize>,
    /// `None` for the class of a compact source file, which is named after the file.
    pub name_token: Option<usize>,
}

/// Something that a file or a class body declares.
#[derive(Debug)]
pub struct Declaration {
    pub kind: DeclarationKind,
    pub tokens: Range<usize>,
}

#[derive(Debug, PartialEq)]
pub enum DeclarationKind {
    /// `body` is the opening brace.
    Type { name: usize, body: usize },
    /// A method or a constructor. Its parameters follow its name.
    Method { name: usize },
    /// One or more fields with initialisers. `name` is the first that has one.
    Field { name: usize },
    /// `keyword` is `package` or `import`.
    Header { keyword: usize },
    /// An initialiser block, a module, a field without a value, or a broken declaration.
    Other,
}

/// The declarations in `range`, which is a file or the inside of a class body.
pub fn declarations(tokens: &Tokens, range: Range<usize>) -> impl Iterator<Item = Declaration> {
    let mut start = range.start;
    std::iter::from_fn(move || {
        (start < range.end).then(|| {
            let (kind, last) = declaration(tokens, start..range.end);
            let tokens = start..(last + 1).min(range.end);
            start = tokens.end;
            Declaration { kind, tokens }
        })
    })
}

/// The first declaration in `range`, and its last token.
fn declaration(tokens: &Tokens, range: Range<usize>) -> (DeclarationKind, usize) {
    let mut kind = DeclarationKind::Other;
    let mut type_name = None;
    let mut at = range.start;
    while at < range.end {
        let is_undecided = kind == DeclarationKind::Other && type_name.is_none();
        let has_value = matches!(kind, DeclarationKind::Field { .. });
        match tokens.kind(at) {
            TokenKind::Symbol(b';' | b'}') => break,
            TokenKind::Symbol(b'{') if !has_value => {
                let declared = type_name.map(|name| DeclarationKind::Type { name, body: at });
                return (declared.unwrap_or(kind), tokens.closer(at));
            }
            // This may cut short a declaration that lacks its semicolon.
            TokenKind::Word if type_name.is_none() && starts_type(tokens, at) => {
                if !is_undecided {
                    return (kind, at - 1);
                }
                type_name = Some(at + 1);
            }
            TokenKind::Word if matches!(tokens.text(at), "package" | "import") => {
                if !is_undecided {
                    return (kind, at - 1);
                }
                kind = DeclarationKind::Header { keyword: at };
            }
            TokenKind::Symbol(b'@') if tokens.text(at + 1) != "interface" => {
                let end = tokens.name_end(at + 1);
                at = if tokens.is(end, b'(') { end } else { end - 1 };
            }
            TokenKind::Symbol(b'(') if is_undecided && at > range.start => {
                kind = DeclarationKind::Method { name: at - 1 };
            }
            TokenKind::Symbol(b'=') if is_undecided && at > range.start => {
                kind = DeclarationKind::Field { name: at - 1 };
            }
            _ => {}
        }
        at = tokens.closer(at) + 1;
    }
    (kind, at)
}

fn starts_type(tokens: &Tokens, at: usize) -> bool {
    let is_keyword = match tokens.text(at) {
        "class" | "interface" | "enum" => !tokens.is(at.wrapping_sub(1), b'.'),
        "record" => tokens.is(at + 2, b'(') || tokens.is(at + 2, b'<'),
        _ => false,
    };
    is_keyword && tokens.kind(at + 1) == TokenKind::Word
}

impl Outline {
    pub fn new(tokens: &Tokens, file_stem: &str) -> Self {
        let mut outline = Self::default();
        let mut first_member = None;
        let (mut has_method, mut has_stray_brace) = (false, false);
        for Declaration { kind, tokens: range } in declarations(tokens, 0..tokens.count()) {
            match kind {
                DeclarationKind::Header { keyword } => {
                    outline.add_header(tokens, keyword);
                    continue;
                }
                DeclarationKind::Type { name, .. } => outline.classes.push(TopLevelClass {
                    name: outline.qualify(tokens.text(name)),
                    tokens: range.clone(),
                    name_token: Some(name),
                }),
                _ if range.len() == 1 && tokens.is(range.start, b';') => continue,
                // After a brace too many, members go on belonging to the class before them.
                _ => {
                    has_method |= matches!(kind, DeclarationKind::Method { .. });
                    has_stray_brace |= range.len() == 1 && tokens.is(range.start, b'}');
                    if let Some(class) = outline.classes.last_mut() {
                        class.tokens.end = range.end;
                    }
                }
            }
            first_member.get_or_insert(range.start);
        }
        let is_compact = outline.package.is_empty() && !has_stray_brace;
        if let Some(start) = first_member
            && has_method
            && (is_compact || outline.classes.is_empty())
            && is_identifier(file_stem)
        {
            let (name, tokens) = (outline.qualify(file_stem), start..tokens.count());
            outline.classes = vec![TopLevelClass { name, tokens, name_token: None }];
        }
        outline
    }

    fn add_header(&mut self, tokens: &Tokens, keyword: usize) {
        let is_static = tokens.text(keyword + 1) == "static";
        let start = keyword + 1 + usize::from(is_static);
        if tokens.kind(start) != TokenKind::Word {
            return;
        }
        let end = tokens.name_end(start);
        if tokens.text(keyword) == "package" {
            self.package = tokens.joined(start..end);
        } else if tokens.kind(end) != TokenKind::Word {
            let end = if tokens.is(end + 1, b'*') { end + 2 } else { end };
            self.imports.push(Import { name: tokens.joined(start..end), is_static });
        }
    }

    fn qualify(&self, name: &str) -> String {
        if self.package.is_empty() { name.to_owned() } else { format!("{}.{name}", self.package) }
    }
}

pub fn is_identifier(name: &str) -> bool {
    let tokens = Tokens::new(name.to_owned());
    let is_invisible = |c: char| c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}');
    tokens.kind(0) == TokenKind::Word && tokens.text(0) == name && !name.contains(is_invisible)
}
