//! What the replay needs to know of a method, worked out when it first runs.

mod constants;
mod effects;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::journal::{Journal, Label};
use super::program::TracedClasses;
use crate::lang::frameworks::library::HOUSEKEEPERS;
use crate::lang::frameworks::{AssertionCall, Operands, has_assertions};
use crate::lang::jvm::{
    ClassFile, Code, ControlFlowGraph, InvokeKind, Member, MethodDescriptor, MethodInfo, Op, Sort,
};
use crate::traces::recording::probes::{self, Probe};
use crate::traces::trace::{LocalScope, Location, ObjectId, Site, SiteId, Symbol};
use constants::{LiteralUse, PushedConstant};
use effects::Effects;

pub use effects::{AccessPath, Effect};

/// How many writes and calls are listed for one stretch of skipped code.
pub const MAX_PLANNED_EFFECTS: usize = 64;

/// A branch, and the instruction that it went to.
type Way = (usize, usize);

pub struct MethodPlan<'p> {
    pub number: usize,
    pub class: &'p ClassFile,
    pub method: &'p MethodInfo,
    pub class_name: Symbol,
    pub code: Code,
    pub graph: ControlFlowGraph,
    /// `this` first, with the local that each arrives in.
    pub parameters: Vec<(u16, Label)>,
    pub result: Label,
    // These have one entry for each instruction.
    pub probes: Vec<Probe>,
    pub sites: Vec<SiteId>,
    pub literals: Vec<Vec<PushedConstant>>,
    /// The local that it loads or stores, unless the compiler made that up.
    pub locals: Vec<Option<Label>>,
    // These go by pool index.
    pub fields: FxHashMap<u16, FieldRef<'p>>,
    pub callees: FxHashMap<u16, CallSite<'p>>,
    effects: Effects,
    literal_uses: Vec<Cell<LiteralUse>>,
    skipped: RefCell<FxHashMap<Way, Rc<[Effect]>>>,
}

#[derive(Clone, Copy)]
pub struct FieldRef<'p> {
    /// The same for every way to name the field.
    pub id: Symbol,
    /// The class that declares it.
    pub class: Symbol,
    pub label: Label,
    pub name: &'p str,
    pub is_traced: bool,
}

impl FieldRef<'_> {
    pub fn of_object(self, object: ObjectId) -> Location {
        Location::Field { object: Some(object), class: Some(self.class) }
    }

    pub fn of_class(self) -> Location {
        Location::Static { class: Some(self.class) }
    }
}

pub struct CallSite<'p> {
    pub member: Member<'p>,
    pub signature: Rc<MethodDescriptor<'p>>,
    pub assertion: Option<Operands>,
    pub shows_operands: bool,
    /// How to name what a library returns here, if that is worth showing.
    pub result: Option<Label>,
}

impl<'p> MethodPlan<'p> {
    /// `None` if there is no such method, or if it could not have been instrumented.
    pub fn new(
        program: &'p TracedClasses<'p>,
        number: usize,
        journal: &mut Journal,
    ) -> Option<Self> {
        let (class, method, code) = program.method(number)?;
        let signature = MethodDescriptor::parse(&method.descriptor)?;
        let effects = Effects::of(&code, &class.pool);
        let class_name = journal.symbols.intern(&class.name.replace('/', "."));
        let sites = sites(class, class_name, method, &code, journal);
        let implicit = &effects.implicit_constants;
        let mut plan = Self {
            number,
            class,
            method,
            class_name,
            graph: ControlFlowGraph::of(&code),
            parameters: Vec::new(),
            result: journal.label(&method.name, signature.result),
            probes: probes::after_each(class, method, &code)?,
            literals: constants::literals(
                &code,
                &class.pool,
                &sites,
                implicit,
                &mut journal.symbols,
            ),
            sites,
            locals: Vec::new(),
            fields: FxHashMap::default(),
            callees: FxHashMap::default(),
            effects,
            literal_uses: vec![Cell::default(); code.instructions.len()],
            skipped: RefCell::default(),
            code,
        };
        plan.name_locals(&signature, journal)?;
        plan.resolve_members(program, journal)?;
        plan.add_scopes(journal);
        Some(plan)
    }

    pub fn op(&self, index: usize) -> &Op {
        &self.code.instructions[index].op
    }

    pub fn member(&self) -> Member<'p> {
        Member {
            owner: &self.class.name,
            name: &self.method.name,
            descriptor: &self.method.descriptor,
        }
    }

    /// What the ways that a branch did not take would have written.
    pub fn skipped_by(&self, branch: usize, taken: usize) -> Rc<[Effect]> {
        let find = || self.effects_of(self.graph.untaken(branch, taken), self.graph.join(branch));
        self.skipped.borrow_mut().entry((branch, taken)).or_insert_with(find).clone()
    }

    /// What a call of this method may write, apart from its own locals.
    pub fn skipped_with_call(&self) -> Rc<[Effect]> {
        let end = self.code.instructions.len();
        let live = (0..end).filter(|index| self.graph.returns_from(*index));
        let find = || self.effects_of(live.collect(), Some(end));
        self.skipped.borrow_mut().entry((end, end)).or_insert_with(find).clone()
    }

    fn effects_of(&self, instructions: Vec<usize>, join: Option<usize>) -> Rc<[Effect]> {
        let all = || instructions.iter().filter_map(|at| self.effects.by_instruction.get(at));
        // A path through a local that the skipped code assigns cannot be resolved from its present value.
        let assigned: Vec<u16> = all().filter_map(Effect::assigned_local).collect();
        let is_stale =
            |place: &AccessPath| place.root().is_some_and(|slot| assigned.contains(&slot));
        let outlives = |slot| {
            let join = join.filter(|join| *join < self.code.instructions.len());
            join.is_some_and(|at| {
                self.code.variables.is_empty() || self.variable(slot, at).is_some()
            })
        };
        let mut effects = Vec::new();
        for effect in all().filter(|effect| effect.assigned_local().is_none_or(outlives)) {
            let effect = effect.without(is_stale);
            if effects.len() < MAX_PLANNED_EFFECTS && !effects.contains(&effect) {
                effects.push(effect);
            }
        }
        effects.into()
    }

    /// The name and descriptor of a local at an instruction.
    fn variable(&self, slot: u16, at: usize) -> Option<(&'p str, &'p str)> {
        let found =
            self.code.variables.iter().find(|it| it.slot == slot && it.scope.contains(&at))?;
        self.class.pool.utf8(found.name).zip(self.class.pool.utf8(found.descriptor))
    }

    fn name_locals(
        &mut self,
        signature: &MethodDescriptor<'p>,
        journal: &mut Journal,
    ) -> Option<()> {
        let this = format!("L{};", self.class.name);
        let receiver = (!self.method.is_static).then_some(this.as_str());
        let mut slot: u16 = 0;
        for descriptor in receiver.iter().chain(&signature.parameters) {
            let name = match self.variable(slot, 0) {
                Some((name, _)) => name.to_owned(),
                None => format!("local{slot}"),
            };
            self.parameters.push((slot, journal.label(&name, descriptor)));
            slot = slot.checked_add(Sort::of(descriptor)?.width())?;
        }
        let has_names = self.class.has_variable_names();
        let label = |(index, op): (usize, &Op)| {
            let (Op::Load(_, slot) | Op::Store(slot) | Op::Increment(slot, _)) = *op else {
                return None;
            };
            // A variable's scope starts after the store that initialises it.
            match self.variable(slot, index).or_else(|| self.variable(slot, index + 1)) {
                _ if slot == 0 && !self.method.is_static => None,
                Some((name, descriptor)) => Some(journal.label(name, descriptor)),
                None if has_names => None,
                None => Some(journal.label(&format!("local{slot}"), "")),
            }
        };
        self.locals = self.code.ops().map(label).collect();
        Some(())
    }

    fn add_scopes(&self, journal: &mut Journal) {
        let pool = &self.class.pool;
        let scopes = self.code.variables.iter().filter_map(|variable| {
            let name = pool.utf8(variable.name).filter(|&name| name != "this")?;
            let Label { name, type_name, .. } =
                journal.label(name, pool.utf8(variable.descriptor)?);
            let instructions = variable.scope.start as u16..variable.scope.end as u16;
            Some((variable.slot, LocalScope { name, type_name, instructions }))
        });
        let mut scopes: Vec<_> = scopes.collect();
        scopes.sort_by_key(|(slot, _)| *slot);
        let [method, descriptor] =
            [&self.method.name, &self.method.descriptor].map(|it| journal.symbols.intern(it));
        journal.scopes.insert(
            [self.class_name, method, descriptor],
            scopes.into_iter().map(|(_, scope)| scope).collect(),
        );
    }

    fn resolve_members(
        &mut self,
        program: &'p TracedClasses<'p>,
        journal: &mut Journal,
    ) -> Option<()> {
        let pool = &self.class.pool;
        for (_, op) in self.code.ops() {
            match *op {
                Op::GetField(at) | Op::PutField(at) | Op::GetStatic(at) | Op::PutStatic(at) => {
                    let member = pool.member(at)?;
                    let owner = program.field_owner(member);
                    let field = FieldRef {
                        id: journal.symbols.intern(&format!("{owner}.{}", member.name)),
                        class: journal.symbols.intern(&owner.replace('/', ".")),
                        label: journal.label(member.name, member.descriptor),
                        name: member.name,
                        is_traced: program.has(owner),
                    };
                    self.fields.insert(at, field);
                }
                Op::Invoke(how, at) => {
                    let member = pool.member(at)?;
                    let signature = Rc::new(MethodDescriptor::parse(member.descriptor)?);
                    let assertion = assertion(program, member, &signature);
                    let shows_operands = probes::shows_operands(self.class, how, member);
                    let is_shown = how != InvokeKind::Dynamic
                        && member.name != "<init>"
                        && !member.is_boxing()
                        && !HOUSEKEEPERS.matches(member.name);
                    let result = is_shown.then(|| journal.label(member.name, signature.result));
                    self.callees.insert(
                        at,
                        CallSite { member, signature, assertion, shows_operands, result },
                    );
                }
                _ => {}
            }
        }
        Some(())
    }
}

/// A test that extends `TestCase` or `Assert` names itself as the owner of their methods.
fn assertion(
    program: &TracedClasses<'_>,
    callee: Member<'_>,
    signature: &MethodDescriptor<'_>,
) -> Option<Operands> {
    let library = program.library_ancestor(callee.owner).replace('/', ".");
    // A base class from a library that we do not know most likely extends JUnit 3's.
    let is_unknown_base =
        program.has(callee.owner) && !has_assertions(&library) && library != "java.lang.Object";
    let call = AssertionCall {
        owner: if is_unknown_base { "junit.framework.TestCase" } else { &library },
        method: callee.name,
        arguments: signature.parameters.len(),
        first_is_string: signature.parameters.first() == Some(&"Ljava/lang/String;"),
    };
    call.operands()
}

fn sites(
    class: &ClassFile,
    name: Symbol,
    method: &MethodInfo,
    code: &Code,
    journal: &mut Journal,
) -> Vec<SiteId> {
    let site = Site {
        class: name,
        method: journal.symbols.intern(&method.name),
        descriptor: journal.symbols.intern(&method.descriptor),
        file: class.source_file.as_ref().map(|file| journal.symbols.intern(file)),
        line: 0,
    };
    let starts: FxHashMap<usize, u16> = code.lines.iter().copied().collect();
    let mut by_line = FxHashMap::default();
    // The code before the first line, such as a lambda's null check, belongs to that line.
    let mut line = code.lines.iter().min().map_or(0, |first| first.1);
    let site_of = |index| {
        line = starts.get(&index).copied().unwrap_or(line);
        *by_line.entry(line).or_insert_with(|| journal.add_site(Site { line: line.into(), ..site }))
    };
    (0..code.instructions.len()).map(site_of).collect()
}
