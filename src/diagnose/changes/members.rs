//! The members of a class, and which of one version is which of the other.

use std::ops::Range;

use super::Side;
use super::pairing::{self, Bag};
use super::statements::JavaCode;
use crate::lang::java::{DeclarationKind, TokenKind, Tokens, declarations};

/// The percentage of its tokens that a member keeps if it was only renamed and edited.
const RENAMED_OVERLAP: u32 = 70;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum MemberKind {
    Class,
    Method,
    Field,
    Initialiser,
    /// All constants of an enum.
    Constants,
}

#[derive(Clone)]
pub struct ClassMember {
    pub kind: MemberKind,
    /// The binary name of the class that holds it, or for a class its own.
    pub class: String,
    pub name: String,
    pub name_token: usize,
    pub tokens: Range<usize>,
    /// Its opening brace, else its end.
    pub body: usize,
    /// The types of a method's parameters.
    parameters: String,
}

/// The members of a class, or with `None` the classes of a file.
pub fn members_of(code: &JavaCode, class: Option<&ClassMember>) -> Vec<ClassMember> {
    let tokens = code.tokens();
    let owner = class.map_or_else(|| code.version.key(), |it| it.class.clone());
    let mut range = class.map_or(0..tokens.count(), |it| it.body + 1..tokens.closer(it.body));
    let member = |kind, name_token, tokens: Range<usize>, body| ClassMember {
        kind,
        class: owner.clone(),
        name: code.word(name_token).into(),
        name_token,
        tokens,
        body,
        parameters: String::new(),
    };
    let mut all = Vec::new();
    if let Some(class) = class.filter(|it| tokens.text(it.name_token.wrapping_sub(1)) == "enum") {
        let end = tokens.outermost(range.clone()).find(|&it| tokens.is(it, b';'));
        let end = end.map_or(range.end, |it| it + 1);
        all.push(member(MemberKind::Constants, class.name_token, range.start..end, end));
        range.start = end;
    }
    for declared in declarations(tokens, range) {
        let Range { start, end } = declared.tokens;
        let brace = tokens.outermost(start..end).find(|&it| tokens.is(it, b'{')).unwrap_or(end);
        let word_before = |at: usize| {
            (start..=at).rfind(|&it| tokens.kind(it) == TokenKind::Word).unwrap_or(start)
        };
        all.push(match declared.kind {
            DeclarationKind::Header { .. } => continue,
            DeclarationKind::Type { name, body } => {
                let prefix = match (class, code.package()) {
                    (Some(_), _) => format!("{owner}$"),
                    (None, "") => String::new(),
                    (None, package) => format!("{package}."),
                };
                let class = format!("{prefix}{}", tokens.text(name));
                ClassMember { class, ..member(MemberKind::Class, name, start..end, body) }
            }
            DeclarationKind::Method { name } => ClassMember {
                parameters: parameter_types(code, name + 1),
                ..member(MemberKind::Method, name, start..end, brace)
            },
            DeclarationKind::Field { name } => {
                member(MemberKind::Field, word_before(name), start..end, end)
            }
            DeclarationKind::Other if end - start < 2 => continue,
            DeclarationKind::Other if brace < end => {
                member(MemberKind::Initialiser, word_before(brace), start..end, brace)
            }
            DeclarationKind::Other => {
                member(MemberKind::Field, word_before(end - 1), start..end, end)
            }
        });
    }
    all
}

fn parameter_types(code: &JavaCode, open: usize) -> String {
    let tokens = code.tokens();
    let is_of_type = |&at: &usize| {
        let is_name = tokens.is(at + 1, b',') || tokens.is(at + 1, b')');
        let is_annotation = tokens.is(at, b'@') || tokens.is(at - 1, b'@') || tokens.is(at, b'(');
        !(is_name || is_annotation || tokens.text(at) == "final")
    };
    tokens
        .outermost(open + 1..tokens.closer(open))
        .filter(is_of_type)
        .map(|at| code.word(at))
        .collect()
}

impl ClassMember {
    pub fn signature(&self) -> (MemberKind, String, String) {
        (self.kind, self.name.clone(), self.parameters.clone())
    }

    pub fn bag(&self, code: &JavaCode) -> Bag {
        let tokens = code.tokens();
        let is_telling = |&at: &usize| {
            at != self.name_token
                && !matches!(tokens.kind(at), TokenKind::Symbol(_))
                && !matches!(
                    tokens.text(at),
                    "public" | "private" | "protected" | "static" | "final"
                )
        };
        Bag::of(self.tokens.clone().filter(is_telling).map(|at| code.word(at)))
    }

    /// Whether its place among the others decides when it runs, or how it is serialised.
    pub fn is_ordered(&self) -> bool {
        matches!(self.kind, MemberKind::Field | MemberKind::Initialiser)
    }
}

/// By signature, then by name, then by likeness. The rest stay in `members`.
pub fn pair(members: &mut [Vec<ClassMember>; 2], code: &[JavaCode; 2]) -> Vec<[ClassMember; 2]> {
    let mut pairs =
        pairing::by_key(members, |it| (it.kind != MemberKind::Initialiser).then(|| it.signature()));
    let mut rest = Side::BOTH.map(|side| {
        members[side].drain(..).map(|it| (it.bag(&code[side]), it)).collect::<Vec<_>>()
    });
    let alike = pairing::by_likeness(&mut rest, |(own_bag, own), (bag, other)| {
        let overlap = own_bag.overlap(bag);
        match own.kind {
            _ if own.kind != other.kind => None,
            _ if own.name == other.name => Some(100 + overlap),
            // A field that was renamed can stand beside its old self.
            MemberKind::Field => None,
            _ => (overlap >= RENAMED_OVERLAP && own.parameters == other.parameters)
                .then_some(overlap),
        }
    });
    pairs.extend(alike.into_iter().map(|pair| pair.map(|(_, member)| member)));
    *members = rest.map(|all| all.into_iter().map(|(_, member)| member).collect());
    pairs.sort_by_key(|[_, fixed]| fixed.tokens.start);
    pairs
}

/// The tokens that name a new variable, such as `b` in `List<A> b = c;`.
pub fn variables(tokens: &Tokens, range: Range<usize>) -> impl Iterator<Item = usize> {
    const NO_TYPES: [&str; 9] =
        ["return", "throw", "else", "case", "new", "yield", "assert", "instanceof", "throws"];
    range.filter(move |&at| {
        let before = at.wrapping_sub(1);
        let follows_type = match tokens.kind(before) {
            TokenKind::Word => !NO_TYPES.contains(&tokens.text(before)),
            TokenKind::Symbol(b']') => tokens.is(at.wrapping_sub(2), b'['),
            _ if matches!(tokens.text(before), ">" | ">>" | ">>>") => {
                let argument = tokens.text(at.wrapping_sub(2));
                argument.starts_with(char::is_uppercase) || matches!(argument, "?" | "]")
            }
            _ => tokens.text(before) == "...",
        };
        tokens.kind(at) == TokenKind::Word
            && follows_type
            && matches!(tokens.text(at + 1), "=" | ";" | "," | ")" | ":")
    })
}
