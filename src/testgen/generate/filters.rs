//! What JaCoCo leaves out of its figures, as javac wrote it and nobody can test it.

use std::ops::Range;

use crate::lang::jvm::{ClassFile, Code, Member, MethodInfo, Op};

pub struct MethodFilter<'a> {
    pub class: &'a ClassFile,
    pub method: &'a MethodInfo,
    pub code: &'a Code,
}

impl MethodFilter<'_> {
    fn op(&self, index: usize) -> Option<&Op> {
        self.code.instructions.get(index).map(|it| &it.op)
    }

    fn member(&self, index: usize) -> Option<Member<'_>> {
        match *self.op(index)? {
            Op::Invoke(_, used)
            | Op::GetField(used)
            | Op::GetStatic(used)
            | Op::PutStatic(used) => self.class.pool.member(used),
            _ => None,
        }
    }

    fn uses(&self, index: usize, name: &str) -> bool {
        self.member(index).is_some_and(|it| it.name == name)
    }

    pub fn ignores_all(&self) -> bool {
        let (MethodInfo { name, descriptor, .. }, length) =
            (self.method, self.code.instructions.len());
        let is_implicit = match self.class.superclass.as_deref() {
            Some("java/lang/Enum") => {
                let is_value_of =
                    name == "valueOf" && descriptor.starts_with("(Ljava/lang/String;)");
                let is_values = name == "values" && descriptor.starts_with("()");
                is_values || is_value_of || self.method.is_constructor() && length == 5
            }
            Some("java/lang/Record") => {
                let is_of_object = |it: Member<'_>| it.owner == "java/lang/runtime/ObjectMethods";
                (0..length).filter_map(|it| self.member(it)).any(is_of_object)
                    || length == 3 && self.uses(1, name)
            }
            _ => {
                self.method.is_private
                    && self.method.is_constructor()
                    && descriptor == "()V"
                    && length == 3
            }
        };
        let is_synthetic = self.method.is_synthetic && !name.starts_with("lambda$");
        let is_generated = [&self.method.annotations, &self.class.annotations]
            .iter()
            .any(|it| it.say_generated(&self.class.pool));
        is_implicit || is_synthetic || is_generated
    }

    /// The instructions that do not count.
    pub fn ignored(&self) -> Vec<Range<usize>> {
        let length = self.code.instructions.len();
        let closes_resources = (0..length).any(|it| self.uses(it, "addSuppressed"));
        let mut ignored = Vec::new();
        for (index, op) in self.code.ops() {
            match op {
                Op::If { .. } if index > 0 && self.uses(index - 1, "$assertionsDisabled") => {
                    ignored.push(index..index + 1);
                }
                Op::PutStatic(_) if self.uses(index, "$assertionsDisabled") => {
                    ignored.push(index.saturating_sub(6)..index + 1);
                }
                Op::If { .. } if closes_resources && self.code.compares_references(index) => {
                    let guards_close = (index..index + 5).any(|it| self.uses(it, "close"));
                    ignored.extend(guards_close.then_some(index..index + 1));
                }
                Op::Switch { default, .. } if self.picks_string(index, *default) => {
                    ignored.push(index..*default);
                }
                _ => {}
            }
        }
        for handler in &self.code.handlers {
            let Some(end) = self.rethrow(handler.start) else { continue };
            // On the way out of its block, a resource is closed at once.
            let mut next = handler.covers.end..handler.covers.end + 5;
            if let Some(close) = next.find(|&it| closes_resources && self.uses(it, "close")) {
                let jumps = matches!(self.op(close + 1), Some(Op::Goto(_)));
                ignored.push(handler.covers.end..close + 1 + usize::from(jumps));
            }
            let is_of_compiler =
                |it| self.uses(it, "addSuppressed") || self.op(it) == Some(&Op::Monitor);
            if closes_resources && end == handler.start + 4
                || (handler.start..end).any(is_of_compiler)
            {
                ignored.push(handler.start..end + 1);
            } else if handler.catches == 0 {
                ignored.extend([handler.start..handler.start + 1, end - 1..end + 1]);
            }
        }
        ignored
    }

    /// javac turns a switch on a string into one on its hash code, which leads to another.
    fn picks_string(&self, index: usize, default: usize) -> bool {
        let hashes = |it: Member<'_>| (it.owner, it.name) == ("java/lang/String", "hashCode");
        index > 0
            && self.member(index - 1).is_some_and(hashes)
            && matches!(self.op(default + 1), Some(Op::Switch { .. }))
    }

    /// Where a handler throws again what it has caught.
    fn rethrow(&self, handler: usize) -> Option<usize> {
        let &Op::Store(slot) = self.op(handler)? else { return None };
        let loads_it = |index| matches!(self.op(index), Some(&Op::Load(_, it)) if it == slot);
        (handler + 2..self.code.instructions.len())
            .find(|&it| self.op(it) == Some(&Op::Throw) && loads_it(it - 1))
    }

    /// Whether an instruction starts the default that javac adds to an exhaustive switch.
    pub fn is_impossible_case(&self, index: usize) -> bool {
        const ERRORS: [&str; 2] =
            ["java/lang/IncompatibleClassChangeError", "java/lang/MatchException"];
        matches!(self.op(index), Some(&Op::New(made)) if self.class.pool.class(made).is_some_and(|it| ERRORS.contains(&it)))
    }

    /// javac copies a `finally` block to each way out. Gives for each instruction the one that
    /// stands for all its copies.
    pub fn originals(&self) -> Vec<usize> {
        let length = self.code.instructions.len();
        let shape = |index| (self.code.encoded(index)[0], self.code.line_of(index));
        let mut originals = Vec::from_iter(0..length);
        for handler in self.code.handlers.iter().filter(|it| it.catches == 0) {
            let Some(end) = self.rethrow(handler.start) else { continue };
            let block = handler.start + 1..end - 1;
            // A copy keeps its variables in other slots, which changes their opcodes.
            let is_like = |one, other| {
                let is_local = |it| matches!(self.op(it), Some(Op::Load(..) | Op::Store(_)));
                shape(one) == shape(other) || is_local(one) && is_local(other)
            };
            for start in (0..length - block.len()).filter(|it| !block.contains(it)) {
                if !block.is_empty()
                    && shape(start).1 == shape(block.start).1
                    && block.clone().zip(start..).all(|(one, other)| is_like(one, other))
                {
                    block.clone().zip(start..).for_each(|(one, other)| originals[other] = one);
                }
            }
        }
        originals
    }
}
