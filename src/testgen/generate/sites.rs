//! Chooses and numbers the instructions that get a probe.

use std::collections::BTreeMap;

use xxhash_rust::xxh3::xxh3_64;

use super::conditions;
use super::tally::CoverageTally;
use crate::lang::frameworks::plumbing::is_logging;
use crate::lang::jvm::{
    Arithmetic, ClassFile, Code, Comparison, InvokeKind, MethodInfo, Op, Shuffle,
};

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
    Change,
}

/// The changed lines of a source, each with the number of its change.
pub type ChangedLines = BTreeMap<u32, usize>;

/// An instruction of the class under test that has a probe. See `Site.java`.
pub struct ProbeSite {
    pub kind: SiteKind,
    pub line: u16,
    pub detail: String,
    /// With its class, as in `demo.Gate.open`.
    pub method: String,
    /// For a test's name: what holds if a branch does not jump, and if it does. May be empty.
    pub conditions: [String; 2],
    /// Of a case: its first instruction.
    pub start: usize,
    /// Of a switch: each key, and how far its case's site lies from this one.
    pub cases: Vec<(i32, usize)>,
}

pub enum Numbering<'a> {
    Own(&'a mut Vec<ProbeSite>, &'a mut CoverageTally, &'a ChangedLines),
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
    /// The instructions that start a changed line, with their sites.
    pub changes: Vec<(usize, usize)>,
    /// See [`CoverageTally::add`]. Empty in other classes.
    pub marks: Vec<Option<usize>>,
    pub is_own: bool,
}

impl Numbering<'_> {
    pub fn hashed(class: &ClassFile, first: usize) -> Self {
        Self::Hashed { first, next: xxh3_64(class.name.as_bytes()) as usize % OTHER_SITES }
    }

    pub fn number(&mut self, class: &ClassFile, method: &MethodInfo, code: &Code) -> MethodSites {
        let is_own = matches!(self, Self::Own(..));
        let mut sites = MethodSites {
            at: vec![None; code.instructions.len()],
            handlers: Vec::new(),
            changes: Vec::new(),
            marks: Vec::new(),
            is_own,
        };
        if method.is_bridge || method.name.starts_with('$') || method.name.starts_with("access$") {
            return sites;
        }
        let site = |kind, index| site(kind, (class, method, code), index, "");
        for (index, op) in code.ops() {
            sites.at[index] = match self {
                Self::Hashed { first, next } => {
                    let is_site = matches!(op, Op::If { .. } | Op::Switch { .. });
                    *next += usize::from(is_site);
                    is_site.then_some(*first + *next % OTHER_SITES)
                }
                Self::Own(all, _, changed) => {
                    let line = code.lines.iter().find(|it| it.0 == index);
                    if let Some(change) = line.and_then(|it| changed.get(&it.1.into())) {
                        sites.changes.push((index, all.len()));
                        all.push(ProbeSite {
                            detail: change.to_string(),
                            ..site(SiteKind::Change, index)
                        });
                    }
                    if code.handlers.iter().any(|it| it.start == index && it.catches != 0) {
                        sites.handlers.push((index, all.len()));
                        all.push(site(SiteKind::Mark, index));
                    }
                    let first = all.len();
                    all.extend(own_sites(class, method, code, index));
                    (all.len() > first).then_some(first)
                }
            };
        }
        if let Self::Own(all, tally, _) = self {
            sites.marks = tally.add((class, method, code), &sites.at, all);
        }
        sites
    }
}

fn site(
    kind: SiteKind,
    (class, method, code): (&ClassFile, &MethodInfo, &Code),
    index: usize,
    detail: &str,
) -> ProbeSite {
    ProbeSite {
        kind,
        line: code.line_of(index),
        detail: detail.to_owned(),
        method: format!("{}.{}", class.name.replace('/', "."), method.name),
        conditions: conditions::of_branch(class, code, index).unwrap_or_default(),
        start: index,
        cases: Vec::new(),
    }
}

/// Whether a call is made for its effect alone.
pub fn drops_result(code: &Code, index: usize) -> bool {
    matches!(code.instructions.get(index + 1).map(|it| &it.op), Some(Op::Shuffle(Shuffle::Pop(_))))
}

fn own_sites(class: &ClassFile, method: &MethodInfo, code: &Code, index: usize) -> Vec<ProbeSite> {
    let one = |kind, detail: &str| vec![site(kind, (class, method, code), index, detail)];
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
            let mut sites: Vec<_> = targets
                .iter()
                .map(|&it| site(SiteKind::Case, (class, method, code), it, ""))
                .collect();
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
        Op::Invoke(kind, callee) => {
            let Some(callee) = class.pool.member(*callee) else { return Vec::new() };
            let is_dropped = drops_result(code, index) && !callee.owner.starts_with("java/");
            let is_command = callee.descriptor.ends_with(")V") || is_dropped;
            if !is_command || callee.name == "<init>" || is_logging(callee.owner) {
                return Vec::new();
            }
            let name = format!("{}.{}", callee.owner.replace('/', "."), callee.name);
            one(SiteKind::Call, if *kind == InvokeKind::Virtual { &name } else { "" })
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
