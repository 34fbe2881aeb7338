//! The values that a method's code spells out, numbered to be found again in the source.

use rustc_hash::FxHashMap;

use super::MethodPlan;
use crate::lang::jvm::{Code, Constant, ConstantPool, Dynamic, Op, Sort};
use crate::traces::replay::journal::{Journal, Provenance};
use crate::traces::trace::{NodeId, Role, SiteId, Symbols, Value};

/// In the recipe of a concatenation, these stand for an argument and for a further constant.
const RECIPE_TAGS: [char; 2] = ['\u{1}', '\u{2}'];

/// For a static field or an array the value is unknown until the instruction runs.
pub type PushedConstant = (Role, Value);

/// An operand that is pushed more often than this gets one node for all its further uses.
const MAX_OWN_NODES: u16 = 1000;

#[derive(Clone, Copy, Default)]
pub struct LiteralUse {
    count: u16,
    shared: Option<NodeId>,
}

impl MethodPlan<'_> {
    /// The node for the literal that an instruction pushes. In a long loop such nodes would be a
    /// third of the flow. Sharing one loses no dependence, as the operation has the same control.
    pub fn literal_node(&self, at: usize, journal: &mut Journal) -> Provenance {
        let &(role, value) = self.literals[at].first()?;
        let LiteralUse { count, mut shared } = self.literal_uses[at].get();
        let is_operand = self.code.instructions.get(at + 1).is_some_and(|next| {
            matches!(next.op, Op::Arithmetic(..) | Op::Compare(_) | Op::If { .. })
        });
        if count >= MAX_OWN_NODES && is_operand {
            shared = shared.or_else(|| journal.uncontrolled(role, value));
        }
        self.literal_uses[at].set(LiteralUse { count: count.saturating_add(1), shared });
        shared.or_else(|| journal.node(role, value, []))
    }
}

/// The literals of each instruction. Only a concatenation has more than one.
pub fn literals(
    code: &Code,
    pool: &ConstantPool,
    sites: &[SiteId],
    implicit: &[usize],
    symbols: &mut Symbols,
) -> Vec<Vec<PushedConstant>> {
    let mut counts: FxHashMap<(SiteId, String), u16> = FxHashMap::default();
    let of = |(index, op): (usize, &Op)| {
        let mut nth = |identity: String| {
            let count = counts.entry((sites[index], identity)).or_default();
            std::mem::replace(count, count.saturating_add(1))
        };
        match *op {
            _ if implicit.binary_search(&index).is_ok() => Vec::new(),
            Op::NewArray { .. } => vec![(Role::NewArray { nth: nth("[".into()) }, Value::Unknown)],
            Op::GetStatic(field) => {
                vec![(Role::Constant { nth: nth(field.to_string()) }, Value::Unknown)]
            }
            _ => {
                let numbered = |value| (Role::Constant { nth: nth(format!("{value:?}")) }, value);
                values(op, pool, symbols).into_iter().map(numbered).collect()
            }
        }
    };
    code.ops().map(of).collect()
}

fn values(op: &Op, pool: &ConstantPool, symbols: &mut Symbols) -> Vec<Value> {
    match *op {
        Op::Null => vec![Value::Null],
        Op::Push(Sort::Float, number) => vec![Value::Float(number.into())],
        Op::Push(Sort::Double, number) => vec![Value::Double(number.into())],
        Op::Push(_, number) => vec![Value::Int(number.into())],
        Op::Increment(_, step) if step.unsigned_abs() != 1 => {
            vec![Value::Int(i64::from(step).abs())]
        }
        Op::Constant(index) => value(pool.constant(index), symbols).into_iter().collect(),
        Op::Invoke(_, site) => match pool.dynamic(site) {
            Some(site) if site.member.name == "makeConcatWithConstants" => {
                pieces(&site, pool, symbols)
            }
            _ => Vec::new(),
        },
        _ => Vec::new(),
    }
}

fn pieces(site: &Dynamic<'_>, pool: &ConstantPool, symbols: &mut Symbols) -> Vec<Value> {
    let mut arguments = site.arguments.iter().map(|index| pool.constant(*index));
    let Some(Constant::String(recipe)) = arguments.next() else { return Vec::new() };
    let inline = recipe.split(RECIPE_TAGS).filter(|piece| !piece.is_empty()).map(Constant::String);
    inline.chain(arguments).filter_map(|piece| value(piece, symbols)).collect()
}

fn value(constant: Constant<'_>, symbols: &mut Symbols) -> Option<Value> {
    Some(match constant {
        Constant::Int(number) => Value::Int(number.into()),
        Constant::Long(number) => Value::Int(number),
        Constant::Float(number) => Value::Float(number),
        Constant::Double(number) => Value::Double(number),
        Constant::String(text) => Value::Text(symbols.intern(text)),
        Constant::Class(name) => {
            Value::Text(symbols.intern(&format!("class {}", name.replace('/', "."))))
        }
        Constant::Other => return None,
    })
}
