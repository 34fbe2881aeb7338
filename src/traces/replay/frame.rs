//! One activation of a traced method.

use std::rc::Rc;

use super::assertions::AssertStatement;
use super::gaps::OpenGap;
use super::journal::{Journal, Provenance};
use super::library::{PendingCall, StageCall};
use super::plan::MethodPlan;
use super::value::ShadowValue;
use crate::lang::jvm::Op;
use crate::traces::trace::{CallId, ObjectId, SiteId, StepId};

pub struct ShadowFrame<'p> {
    pub plan: Rc<MethodPlan<'p>>,
    pub entry: Caller,
    /// The instruction that runs, or that waits for its event.
    pub at: usize,
    pub stack: Vec<ShadowValue>,
    pub locals: Vec<ShadowValue>,
    /// The call that the instruction makes.
    pub call: Option<Box<PendingCall<'p>>>,
    /// The decisions whose arms have not met again yet, innermost last.
    pub decisions: Vec<Decision>,
    /// What made the method run.
    pub base_control: Provenance,
    /// The latest check that was passed, here or in a caller, whose other arm would have thrown.
    pub guard: Provenance,
    /// An exception that left a callee, or that a handler here holds.
    pub passing: Option<ObjectId>,
    /// How many guards had been passed when the latest `try` began.
    pub guards_before_try: usize,
    pub asserting: Option<Box<AssertStatement>>,
    /// Set when the events stop fitting the code, which a stack overflow inside a probe can cause.
    pub is_lost: bool,
    pub gap: Option<Box<OpenGap>>,
    pub id: CallId,
    /// The latest step, and its site for as long as it goes on.
    pub step: StepId,
    pub site: Option<SiteId>,
}

/// Who called a method.
pub enum Caller {
    /// The waiting instruction of the frame below.
    Direct,
    /// The JVM, to initialise a class.
    Initialiser,
    /// Library code, whether or not there is a frame below.
    Callback {
        function: Option<ObjectId>,
        arguments: Vec<ShadowValue>,
        stage_call: Option<StageCall>,
    },
}

#[derive(Clone, Copy)]
pub struct Decision {
    pub node: Provenance,
    pub made_at: usize,
    pub until: Option<usize>,
    /// The height of the stack after it, to tell whether its arms leave a value.
    pub depth: usize,
}

impl<'p> ShadowFrame<'p> {
    pub fn new(plan: Rc<MethodPlan<'p>>, id: CallId) -> Self {
        Self {
            entry: Caller::Initialiser,
            at: 0,
            stack: Vec::new(),
            locals: vec![ShadowValue::default(); plan.code.max_locals.into()],
            call: None,
            decisions: Vec::new(),
            base_control: None,
            guard: None,
            passing: None,
            guards_before_try: 0,
            asserting: None,
            is_lost: false,
            gap: None,
            id,
            step: StepId::new(0),
            site: None,
            plan,
        }
    }

    pub fn op(&self) -> &Op {
        self.plan.op(self.at)
    }

    pub fn control(&self) -> Provenance {
        self.decisions.last().map_or(self.base_control, |decision| decision.node)
    }

    /// The value this far below the top of the stack.
    pub fn peek(&self, depth: usize) -> Option<ShadowValue> {
        self.stack.iter().rev().nth(depth).copied()
    }

    pub fn pop_many(&mut self, count: usize) -> Option<Vec<ShadowValue>> {
        Some(self.stack.split_off(self.stack.len().checked_sub(count)?))
    }

    pub fn local(&mut self, slot: u16) -> Option<&mut ShadowValue> {
        self.locals.get_mut(usize::from(slot))
    }

    /// Makes new nodes and accesses belong to the current instruction, in a new step if its line is new.
    pub fn focus(&mut self, journal: &mut Journal) {
        let site = self.plan.sites[self.at];
        if self.site.replace(site) != Some(site) {
            self.step = journal.begin_step(site, self.id, self.at);
        }
        journal.step = self.step;
        journal.control = self.control();
        journal.guard = self.guard;
    }

    /// Opens a decision that holds until an instruction. It replaces the innermost one if that ends
    /// there too, since its node already has that one as its control.
    pub fn decide(&mut self, node: Provenance, until: Option<usize>) {
        let replaced = self.decisions.pop_if(|earlier| earlier.until == until);
        let depth =
            replaced.map_or(self.stack.len(), |earlier| earlier.depth.min(self.stack.len()));
        self.decisions.push(Decision { node, made_at: self.at, until, depth });
    }

    /// Ends the decisions whose arms meet at the current instruction, and returns the innermost
    /// if they chose the value on top of the stack.
    pub fn join(&mut self) -> Provenance {
        let first = self.decisions.iter().position(|it| it.until == Some(self.at))?;
        let (depth, innermost) = (self.decisions[first].depth, self.control());
        self.decisions.truncate(first);
        innermost.filter(|_| self.stack.len() > depth)
    }
}
