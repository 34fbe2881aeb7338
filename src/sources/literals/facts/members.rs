//! The parameters and the constants that a class declares.

use std::cmp::Ordering;
use std::ops::Range;

use crate::lang::java::{
    self, DeclarationKind, Expression, TokenKind, Tokens, TopLevelClass, Type, Types,
};

/// Member classes nested deeper than this are passed over.
const MAX_NESTING: usize = 8;

#[derive(Debug, Default, PartialEq)]
pub struct Members {
    /// That of the top-level class, then those of the member classes that are not private.
    pub signatures: Vec<ParameterTypes>,
    /// Sorted by [`quick_order`] of their names.
    pub constants: Vec<NamedConstant>,
    /// The simple names of the signatures' classes, sorted.
    names: Vec<Box<str>>,
    /// What those classes extend and implement, as written, each once.
    pub supertypes: Vec<Box<str>>,
}

/// What the methods and constructors of one class take, the private ones aside.
#[derive(Debug, Default, PartialEq)]
pub struct ParameterTypes {
    /// The binary name.
    pub class: String,
    /// The types that a literal reaches at Randoop's default level.
    pub direct: Types,
    /// The types that it reaches only at level `ALL`: boxed, in arrays, as an `Object` or a
    /// `CharSequence`, or in the instance methods of a generic class.
    pub indirect: Types,
    /// The other types, as written.
    pub classes: Vec<Box<str>>,
    /// What it extends and implements, as written.
    pub supertypes: Vec<Box<str>>,
}

/// A final field of a primitive type or `String`, with a constant initialiser.
#[derive(Debug, PartialEq)]
pub struct NamedConstant {
    pub name: Box<str>,
    /// The simple name of the class that declares it.
    pub owner: Box<str>,
    pub expression: Expression,
}

/// The inside of a class, and how its members are to be read.
struct ClassBody<'a> {
    tokens: Range<usize>,
    simple_name: &'a str,
    signature: ParameterTypes,
    is_generic: bool,
    /// `class`, `enum`, `interface` or `record`.
    keyword: &'a str,
    is_private: bool,
    depth: usize,
}

impl Members {
    pub fn new(tokens: &Tokens, class: &TopLevelClass) -> Self {
        let mut members = Self::default();
        let declared = java::declarations(tokens, class.tokens.clone()).next().map(|it| it.kind);
        let body = match declared.filter(|_| class.name_token.is_some()) {
            Some(DeclarationKind::Type { name, body }) => ClassBody::new(tokens, name, body),
            _ => ClassBody::bare(class.tokens.clone(), &class.name),
        };
        members.read(tokens, body, class.name.clone());
        members.constants.sort_by(|a, b| quick_order(&a.name, &b.name));
        let names = members.signatures.iter().filter_map(|it| it.class.rsplit(['.', '$']).next());
        members.names = names.map(Box::from).collect();
        members.names.sort_unstable();
        let mut seen = rustc_hash::FxHashSet::default();
        let supertypes = members.signatures.iter().flat_map(|it| &it.supertypes);
        members.supertypes = supertypes.filter(|&it| seen.insert(it)).cloned().collect();
        members
    }

    /// Whether the class or one of its member classes has this simple name.
    pub fn has_class(&self, name: &str) -> bool {
        self.names.binary_search_by(|it| (**it).cmp(name)).is_ok()
    }

    /// The types that any method of the class or its member classes could use.
    pub fn takes(&self) -> Types {
        self.signatures.iter().flat_map(|it| [it.direct, it.indirect]).collect()
    }

    /// The constants of a name.
    pub fn constants_named(&self, name: &str) -> &[NamedConstant] {
        let rest = &self.constants
            [self.constants.partition_point(|it| quick_order(&it.name, name).is_lt())..];
        &rest[..rest.partition_point(|it| *it.name == *name)]
    }

    fn read(&mut self, tokens: &Tokens, mut body: ClassBody, binary_name: String) {
        let position = self.signatures.len();
        for member in java::declarations(tokens, body.tokens.clone()) {
            let has = |modifier: &str, name: usize| {
                tokens.outermost(member.tokens.start..name).any(|at| tokens.text(at) == modifier)
            };
            match member.kind {
                DeclarationKind::Type { name, body: brace } if body.depth < MAX_NESTING => {
                    let nested = ClassBody {
                        is_private: body.is_private || has("private", name),
                        depth: body.depth + 1,
                        ..ClassBody::new(tokens, name, brace)
                    };
                    self.read(tokens, nested, format!("{binary_name}${}", tokens.text(name)));
                }
                // An enum's constructors are private without saying so.
                DeclarationKind::Method { name }
                    if body.keyword == "enum" && tokens.text(name) == body.simple_name => {}
                DeclarationKind::Method { name } if !has("private", name) => {
                    let is_reached = !body.is_generic || has("static", name);
                    body.signature.add_parameters(tokens, name + 1, is_reached);
                }
                DeclarationKind::Field { name }
                    if body.keyword == "interface" || has("final", name) =>
                {
                    self.add_constants(tokens, name, body.simple_name);
                }
                _ => {}
            }
        }
        if !body.is_private {
            self.signatures
                .insert(position, ParameterTypes { class: binary_name, ..body.signature });
        }
    }

    /// Reads `NAME = expression`, and any more that follow after commas.
    fn add_constants(&mut self, tokens: &Tokens, mut name: usize, owner: &str) -> Option<()> {
        let kind = Type::named(tokens.text(name.checked_sub(1)?))?;
        while tokens.is(name + 1, b'=') {
            let (value, end) = Expression::read(tokens, name + 2, &|_| true)?;
            if !tokens.is(end, b';') && !tokens.is(end, b',') {
                break;
            }
            let expression = Expression::Cast(kind, Box::new(value));
            let (text, owner) = (tokens.text(name).into(), owner.into());
            self.constants.push(NamedConstant { name: text, owner, expression });
            name = if tokens.is(end, b',') { end + 1 } else { break };
        }
        Some(())
    }
}

impl<'a> ClassBody<'a> {
    fn bare(tokens: Range<usize>, simple_name: &'a str) -> Self {
        let (signature, is_generic, keyword, is_private, depth) = Default::default();
        Self { tokens, simple_name, signature, is_generic, keyword, is_private, depth }
    }

    fn new(tokens: &'a Tokens, name: usize, brace: usize) -> Self {
        let mut body = Self::bare(brace + 1..tokens.closer(brace), tokens.text(name));
        body.is_generic = tokens.is(name + 1, b'<');
        body.keyword = tokens.text(name - 1);
        if body.keyword == "enum" {
            let constants_end =
                tokens.outermost(body.tokens.clone()).find(|&at| tokens.is(at, b';'));
            body.tokens.start = constants_end.unwrap_or(body.tokens.end);
        }
        let header = outside_generics(tokens, name + 1..brace);
        for at in header.take_while(|&at| tokens.text(at) != "permits") {
            match tokens.text(at) {
                "(" => body.signature.add_parameters(tokens, at, !body.is_generic),
                "extends" | "implements" | "," => {
                    let supertype = tokens.joined(at + 1..tokens.name_end(at + 1));
                    body.signature.supertypes.push(supertype.into());
                }
                _ => {}
            }
        }
        body
    }
}

impl ParameterTypes {
    fn add_parameters(&mut self, tokens: &Tokens, open: usize, is_reached: bool) {
        // Every class has this one, and no literal helps it.
        if tokens.text(open - 1) == "equals" && tokens.closer(open) <= open + 4 {
            return;
        }
        let list: Vec<usize> = outside_generics(tokens, open + 1..tokens.closer(open)).collect();
        for parameter in list.split(|&at| tokens.is(at, b',')) {
            let is_array = parameter.iter().any(|&at| matches!(tokens.text(at), "[" | "..."));
            let mut words =
                parameter.iter().rev().filter(|&&at| tokens.kind(at) == TokenKind::Word);
            if let Some(&last) = words.nth(1) {
                self.add_parameter(tokens.text(last), is_reached && !is_array);
            }
        }
    }

    fn add_parameter(&mut self, name: &str, is_reached: bool) {
        match (Type::named(name), name) {
            (Some(kind), _) if is_reached => self.direct.insert(kind),
            (Some(kind), _) => self.indirect.insert(kind),
            (_, "Integer" | "Number") => self.indirect.insert(Type::Int),
            (_, "Character") => self.indirect.insert(Type::Char),
            (_, "CharSequence" | "Object") => self.indirect.insert(Type::String),
            (_, "Byte" | "Short" | "Long" | "Float" | "Double") => {
                self.add_parameter(&name.to_lowercase(), false);
            }
            (_, "boolean") => {}
            _ if self.classes.iter().any(|known| **known == *name) => {}
            _ => self.classes.push(name.into()),
        }
    }
}

/// Every word of a file is looked up, and lengths are quicker to compare than letters.
fn quick_order(a: &str, b: &str) -> Ordering {
    a.len().cmp(&b.len()).then_with(|| a.cmp(b))
}

/// The outermost tokens of a declaration's `range` that are not between `<` and `>`.
fn outside_generics(tokens: &Tokens, range: Range<usize>) -> impl Iterator<Item = usize> {
    let mut depth = 0usize;
    tokens.outermost(range).filter(move |&at| {
        match tokens.text(at) {
            "<" => depth += 1,
            closers @ (">" | ">>" | ">>>") => depth = depth.saturating_sub(closers.len()),
            _ => return depth == 0,
        }
        false
    })
}
