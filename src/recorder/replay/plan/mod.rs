//! What the replay needs to know of a method, worked out when it first runs.

mod constants;
mod effects;
mod graph;

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

pub use effects::{Effect, Place};

use self::constants::Literal;
use self::effects::Effects;
use self::graph::Graph;
use super::journal::{Journal, Label};
use super::program::Program;
use crate::recorder::classfile::{Class, Code, Member, Method, Op, Signature, Sort};
use crate::recorder::probes::{self, Probe};
use crate::trace::{Operands, Site, SiteId, Text};

/// A branch, and the instruction that it went to.
type Way = (usize, usize);

pub struct Plan<'p> {
    pub number: usize,
    pub class: &'p Class,
    pub method: &'p Method,
    pub class_name: Text,
    pub code: Code,
    pub graph: Graph,
    /// `this` first, with the local that each arrives in.
    pub parameters: Vec<(u16, Label)>,
    pub result: Label,
    // These have one entry for each instruction.
    pub probes: Vec<Probe>,
    pub sites: Vec<SiteId>,
    pub literals: Vec<Vec<Literal>>,
    /// The local that it loads or stores, unless the compiler made that up.
    pub locals: Vec<Option<Label>>,
    // These go by pool index.
    pub fields: FxHashMap<u16, Field<'p>>,
    pub callees: FxHashMap<u16, Callee<'p>>,
    effects: Effects,
    skipped: RefCell<FxHashMap<Way, Rc<[Effect]>>>,
}

#[derive(Clone, Copy)]
pub struct Field<'p> {
    /// The same for every way to name the field.
    pub id: Text,
    pub label: Label,
    pub name: &'p str,
    pub is_traced: bool,
}

pub struct Callee<'p> {
    pub member: Member<'p>,
    pub signature: Rc<Signature<'p>>,
    pub assertion: Option<Operands>,
}

impl<'p> Plan<'p> {
    /// `None` if there is no such method, or if it could not have been instrumented.
    pub fn new(program: &'p Program<'p>, number: usize, journal: &mut Journal) -> Option<Self> {
        let (class, method, code) = program.method(number)?;
        let signature = Signature::parse(&method.descriptor)?;
        let effects = Effects::of(&code, &class.pool);
        let class_name = journal.texts.intern(&class.name.replace('/', "."));
        let sites = sites(class, class_name, method, &code, journal);
        let implicit = &effects.implicit_constants;
        let mut plan = Self {
            number,
            class,
            method,
            class_name,
            graph: Graph::of(&code),
            parameters: Vec::new(),
            result: journal.label(&method.name, signature.result),
            probes: probes::after_each(class, method, &code)?,
            literals: constants::literals(&code, &class.pool, &sites, implicit, &mut journal.texts),
            sites,
            locals: Vec::new(),
            fields: FxHashMap::default(),
            callees: FxHashMap::default(),
            effects,
            skipped: RefCell::default(),
            code,
        };
        plan.name_locals(&signature, journal)?;
        plan.resolve_members(program, journal)?;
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
        const MAX_EFFECTS: usize = 64;
        let all = || instructions.iter().filter_map(|at| self.effects.by_instruction.get(at));
        // What a local holds now says nothing about where it would have pointed by then.
        let assigned: Vec<u16> = all().filter_map(Effect::assigned_local).collect();
        let is_stale = |place: &Place| place.root().is_some_and(|slot| assigned.contains(&slot));
        let outlives = |slot| {
            let join = join.filter(|join| *join < self.code.instructions.len());
            join.is_some_and(|at| {
                self.code.variables.is_empty() || self.variable(slot, at).is_some()
            })
        };
        let mut effects = Vec::new();
        for effect in all().filter(|effect| effect.assigned_local().is_none_or(outlives)) {
            let effect = effect.without(is_stale);
            if effects.len() < MAX_EFFECTS && !effects.contains(&effect) {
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

    fn name_locals(&mut self, signature: &Signature<'p>, journal: &mut Journal) -> Option<()> {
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

    fn resolve_members(&mut self, program: &'p Program<'p>, journal: &mut Journal) -> Option<()> {
        let pool = &self.class.pool;
        for (_, op) in self.code.ops() {
            match *op {
                Op::GetField(at) | Op::PutField(at) | Op::GetStatic(at) | Op::PutStatic(at) => {
                    let member = pool.member(at)?;
                    let owner = program.field_owner(member);
                    let field = Field {
                        id: journal.texts.intern(&format!("{owner}.{}", member.name)),
                        label: journal.label(member.name, member.descriptor),
                        name: member.name,
                        is_traced: program.has(owner),
                    };
                    self.fields.insert(at, field);
                }
                Op::Invoke(_, at) => {
                    let member = pool.member(at)?;
                    let signature = Rc::new(Signature::parse(member.descriptor)?);
                    let assertion = probes::assertion(self.class, at);
                    self.callees.insert(at, Callee { member, signature, assertion });
                }
                _ => {}
            }
        }
        Some(())
    }
}

fn sites(
    class: &Class,
    name: Text,
    method: &Method,
    code: &Code,
    journal: &mut Journal,
) -> Vec<SiteId> {
    let site = Site {
        class: name,
        method: journal.texts.intern(&method.name),
        descriptor: journal.texts.intern(&method.descriptor),
        file: class.source_file.as_ref().map(|file| journal.texts.intern(file)),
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
