//! Chooses and numbers the instructions that get a probe.

use xxhash_rust::xxh3::xxh3_64;

use crate::lang::jvm::{Arithmetic, ClassFile, Code, Comparison, MethodInfo, Op};

/// As in `Coverage.java`.
const OTHER_SITES: usize = 1 << 14;

/// The order is that of `Site.Kind`.
#[derive(Clone, Copy)]
pub enum SiteKind {
    Branch,
    Case,
    Math,
    Negation,
    Increment,
    Return,
    Call,
    Mark,
}

/// An instruction of the class under test that has a probe. See `Site.java`.
pub struct ProbeSite {
    pub kind: SiteKind,
    pub line: u16,
    pub detail: String,
    /// Of a switch: each key, and how far its case's site lies from this one.
    pub cases: Vec<(i32, usize)>,
}

pub enum Numbering<'a> {
    Own(&'a mut Vec<ProbeSite>),
    /// These sites need no table, and the same class gets the same ones in every run.
    Hashed {
        first: usize,
        next: usize,
    },
}

/// The numbers of one method's sites, by instruction.
pub struct MethodSites {
    pub at: Vec<Option<usize>>,
    pub handlers: Vec<(usize, usize)>,
    pub is_own: bool,
}

impl Numbering<'_> {
    pub fn hashed(class: &ClassFile, first: usize) -> Self {
        Self::Hashed { first, next: xxh3_64(class.name.as_bytes()) as usize % OTHER_SITES }
    }

    pub fn number(&mut self, class: &ClassFile, method: &MethodInfo, code: &Code) -> MethodSites {
        let is_own = matches!(self, Self::Own(_));
        let mut sites =
            MethodSites { at: vec![None; code.instructions.len()], handlers: Vec::new(), is_own };
        if method.is_bridge || method.name.starts_with('$') || method.name.starts_with("access$") {
            return sites;
        }
        for (index, op) in code.ops() {
            sites.at[index] = match self {
                Self::Hashed { first, next } => {
                    let is_site = matches!(op, Op::If { .. } | Op::Switch { .. });
                    *next += usize::from(is_site);
                    is_site.then_some(*first + *next % OTHER_SITES)
                }
                Self::Own(all) => {
                    if code.handlers.iter().any(|it| it.start == index && it.catches != 0) {
                        sites.handlers.push((index, all.len()));
                        all.push(site(SiteKind::Mark, code, index, ""));
                    }
                    let first = all.len();
                    all.extend(own_sites(class, method, code, index));
                    (all.len() > first).then_some(first)
                }
            };
        }
        sites
    }
}

fn site(kind: SiteKind, code: &Code, index: usize, detail: &str) -> ProbeSite {
    let line = code.lines.iter().filter(|(start, _)| *start <= index).max().map_or(0, |it| it.1);
    ProbeSite { kind, line, detail: detail.to_owned(), cases: Vec::new() }
}

fn own_sites(class: &ClassFile, method: &MethodInfo, code: &Code, index: usize) -> Vec<ProbeSite> {
    let one = |kind, detail: &str| vec![site(kind, code, index, detail)];
    let previous = index.checked_sub(1).map(|it| &code.instructions[it].op);
    match &code.instructions[index].op {
        // Whether assertions are on is not for a test to choose.
        Op::If { .. }
            if matches!(previous, Some(Op::GetStatic(it) | Op::Invoke(_, it))
            if class.pool.member(*it).is_some_and(|it| matches!(it.name, "$assertionsDisabled" | "desiredAssertionStatus"))) =>
        {
            Vec::new()
        }
        Op::If { comparison, .. } => one(SiteKind::Branch, comparison_sign(*comparison)),
        Op::Switch { cases, default } => {
            let mut targets = vec![*default];
            let mut offsets = Vec::new();
            for (key, target) in cases.iter().filter(|(_, target)| target != default) {
                if !targets.contains(target) {
                    targets.push(*target);
                }
                offsets.extend(targets.iter().position(|it| it == target).map(|it| (*key, it)));
            }
            let mut sites: Vec<_> =
                targets.iter().map(|&it| site(SiteKind::Case, code, it, "")).collect();
            sites[0].cases = offsets;
            sites
        }
        _ if method.name == "<clinit>" => Vec::new(),
        Op::Arithmetic(operator, _) => one(SiteKind::Math, operator_sign(*operator)),
        Op::Negate(_) => one(SiteKind::Negation, ""),
        Op::Increment(_, amount) => one(SiteKind::Increment, &amount.to_string()),
        Op::Return(Some(_)) => {
            one(SiteKind::Return, method.descriptor.rsplit(')').next().unwrap_or(""))
        }
        Op::Return(None) | Op::Throw => one(SiteKind::Mark, ""),
        Op::Invoke(_, callee)
            if class
                .pool
                .member(*callee)
                .is_some_and(|it| it.descriptor.ends_with(")V") && it.name != "<init>") =>
        {
            one(SiteKind::Call, "")
        }
        _ => Vec::new(),
    }
}

fn comparison_sign(comparison: Comparison) -> &'static str {
    match comparison {
        Comparison::Equal => "==",
        Comparison::NotEqual => "!=",
        Comparison::Less => "<",
        Comparison::LessOrEqual => "<=",
        Comparison::Greater => ">",
        Comparison::GreaterOrEqual => ">=",
    }
}

pub fn operator_sign(operator: Arithmetic) -> &'static str {
    match operator {
        Arithmetic::Add => "+",
        Arithmetic::Subtract => "-",
        Arithmetic::Multiply => "*",
        Arithmetic::Divide => "/",
        Arithmetic::Remainder => "%",
        Arithmetic::ShiftLeft => "<<",
        Arithmetic::ShiftRight | Arithmetic::ShiftRightUnsigned => ">>",
        Arithmetic::And => "&",
        Arithmetic::Or => "|",
        Arithmetic::Xor => "^",
    }
}
