//! Finds the methods that may keep a result, so that a later test uses it without computing it.

use rustc_hash::FxHashSet;

use crate::lang::frameworks::sharing::{is_lazy, memoizes, stores};
use crate::lang::jvm::{ClassFile, Code, Op};

/// Which later tests depend on all that has run within a call of a method.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Keeper {
    /// Those that use its class.
    Initialiser,
    /// Those that call it.
    Static,
    /// Those that call it, if objects of its class outlive a test.
    Instance,
}

/// By the index of the method.
pub fn keepers(class: &ClassFile, bytes: &[u8]) -> Vec<Option<Keeper>> {
    let codes: Vec<_> = class.methods.iter().map(|it| class.code(it, bytes)).collect();
    let mut changing = FxHashSet::default();
    for (method, code) in class.methods.iter().zip(&codes) {
        if let Some(code) = code.as_ref().filter(|_| method.name != "<clinit>") {
            changing.extend(changed_fields(class, code, method.is_constructor()));
        }
    }
    let keeper = |(index, code): (usize, &Option<Code>)| {
        if class.methods[index].name == "<clinit>" {
            return Some(Keeper::Initialiser);
        }
        keeper_of(class, code.as_ref()?, &changing)
    };
    codes.iter().enumerate().map(keeper).collect()
}

/// The names of the fields that some code assigns, or whose contents it may change.
fn changed_fields<'a>(class: &'a ClassFile, code: &Code, is_constructor: bool) -> Vec<&'a str> {
    let member = |index| class.pool.member(index);
    let has_store = code.ops().any(|(_, op)| match *op {
        Op::StoreElement => true,
        Op::Invoke(_, index) => member(index).is_some_and(|it| stores(it.name)),
        _ => false,
    });
    let field = |(_, op): (usize, &Op)| match *op {
        Op::PutStatic(index) => member(index),
        Op::PutField(index) if !is_constructor => member(index),
        Op::GetStatic(index) if has_store => member(index).filter(|it| is_container(it.descriptor)),
        Op::GetField(index) if has_store && !is_constructor => {
            member(index).filter(|it| is_container(it.descriptor))
        }
        _ => None,
    };
    code.ops().filter_map(field).map(|it| it.name).collect()
}

fn is_container(descriptor: &str) -> bool {
    let is_of_jdk = descriptor.starts_with("Ljava/util/")
        && !["Ljava/util/regex/", "Ljava/util/logging/"]
            .iter()
            .any(|it| descriptor.starts_with(it));
    is_of_jdk || descriptor.starts_with('[') || descriptor.ends_with("map;") || is_map(descriptor)
}

fn is_map(descriptor: &str) -> bool {
    ["Map;", "table;", "Table;", "Reference;"].iter().any(|it| descriptor.ends_with(it))
}

fn keeper_of(class: &ClassFile, code: &Code, changing: &FxHashSet<&str>) -> Option<Keeper> {
    let mut found = None;
    for (at, op) in code.ops() {
        let (Op::GetStatic(index)
        | Op::PutStatic(index)
        | Op::GetField(index)
        | Op::Invoke(_, index)) = *op
        else {
            continue;
        };
        let Some(used) = class.pool.member(index) else { continue };
        let may_change = changing.contains(used.name);
        match op {
            Op::GetStatic(_) | Op::PutStatic(_) if may_change || is_lazy(used.descriptor) => {
                return Some(Keeper::Static);
            }
            Op::Invoke(..) if memoizes(used.name) => return Some(Keeper::Static),
            Op::GetField(_) => {
                // The field is tested at once, or after it has been put into a variable.
                let mut next = code.instructions[at + 1..].iter().map(|it| &it.op).take(3);
                let is_tested = next.any(|it| matches!(it, Op::If { .. }));
                if is_lazy(used.descriptor) || may_change && (is_tested || is_map(used.descriptor))
                {
                    found = Some(Keeper::Instance);
                }
            }
            _ => {}
        }
    }
    found
}
