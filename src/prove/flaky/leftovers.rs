//! Guesses from what tests reach which of them has left something behind for a later one.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::lang::frameworks::globals::set_by;
use crate::lang::frameworks::library::mutates;
use crate::lang::jvm::{ClassFile, ClassPrint, Code, InvokeKind, Op};
use crate::run::recorder::Outcome;

/// The class and the name of a field.
type FieldName<'c> = (&'c str, &'c str);

/// What a method does to the state that outlives a test.
#[derive(Default)]
struct StateUse<'c> {
    reads: Vec<FieldName<'c>>,
    writes: Vec<FieldName<'c>>,
    sets_global: bool,
}

/// The indexes of the `earlier` tests, the likeliest first. That is one which runs a method that few
/// others run, and that writes what the victim only reads. Ties go to its own class, then to the latest.
pub fn likeliest_first(earlier: &[&Outcome], victim: &Outcome) -> Vec<usize> {
    let parsed =
        victim.classes().iter().filter_map(|it| Some((ClassFile::parse(it).ok()?, &it[..])));
    let classes: Vec<_> = parsed.collect();
    let uses = uses_by_first_line(&classes);
    let methods_of = |test: &Outcome| {
        let lines = test.reach().into_iter().flat_map(|it| it.lines);
        FxHashSet::from_iter(lines.filter(|it| uses.contains_key(it)))
    };
    let own = methods_of(victim);
    let read = FxHashSet::from_iter(own.iter().flat_map(|it| &uses[it].reads));
    let written = FxHashSet::from_iter(own.iter().flat_map(|it| &uses[it].writes));

    let methods: Vec<_> = earlier.iter().map(|it| methods_of(it)).collect();
    let mut tests_of = FxHashMap::<u64, usize>::default();
    methods.iter().flatten().for_each(|&it| *tests_of.entry(it).or_default() += 1);
    let unlikeliness = |method: &u64| {
        let StateUse { writes, sets_global, .. } = &uses[method];
        let seen = writes.iter().filter(|it| read.contains(it)).map(|it| written.contains(it));
        let is_overwritten = seen.chain(sets_global.then_some(own.contains(method))).min()?;
        Some((is_overwritten, tests_of[method]))
    };
    let mut order = Vec::from_iter((0..earlier.len()).rev());
    order.sort_by_cached_key(|&index| {
        let likeliest = methods[index].iter().filter_map(unlikeliness).min();
        (likeliest.is_none(), likeliest, earlier[index].target.runner != victim.target.runner)
    });
    order
}

fn uses_by_first_line<'c>(classes: &'c [(ClassFile, &[u8])]) -> FxHashMap<u64, StateUse<'c>> {
    let statics = classes.iter().flat_map(|(class, _)| &class.fields).filter(|it| it.is_static);
    let held = statics.filter_map(|it| it.descriptor.strip_prefix('L')?.strip_suffix(';'));
    let held = FxHashSet::from_iter(held);
    let mut uses = FxHashMap::default();
    for (class, bytes) in classes {
        for (&index, print) in &ClassPrint::of(class, bytes).methods {
            let method = &class.methods[index];
            if let Some(code) = class.code(method, bytes).filter(|_| method.name != "<clinit>") {
                let is_held = held.contains(&*class.name) && method.name != "<init>";
                uses.insert(print.line_hash(0), use_of(class, &code, is_held));
            }
        }
    }
    uses
}

/// The fields of objects count only if the class `is_held` by a static field, as a singleton is.
fn use_of<'c>(class: &'c ClassFile, code: &Code, is_held: bool) -> StateUse<'c> {
    let mut found = StateUse::default();
    // A call that changes its receiver is taken to change the last field that has one of its type.
    let mut loaded = FxHashMap::default();
    for (_, op) in code.ops() {
        let (Op::GetStatic(index)
        | Op::PutStatic(index)
        | Op::GetField(index)
        | Op::PutField(index)
        | Op::Invoke(_, index)) = *op
        else {
            continue;
        };
        let Some(member) = class.pool.member(index) else { continue };
        let field = (member.owner, member.name);
        match op {
            Op::GetField(_) | Op::PutField(_) if !is_held => {}
            Op::GetStatic(_) | Op::GetField(_) => {
                found.reads.push(field);
                loaded
                    .insert(member.descriptor.trim_start_matches('L').trim_end_matches(';'), field);
            }
            Op::Invoke(InvokeKind::Static, _) => found.sets_global |= set_by(member).is_some(),
            Op::Invoke(..) => found.writes.extend(
                loaded.get(member.owner).filter(|_| mutates(member.name, member.descriptor)),
            ),
            _ => found.writes.push(field),
        }
    }
    found
}
