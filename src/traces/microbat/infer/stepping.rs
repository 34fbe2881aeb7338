//! Runs the units of a method in step with the trace.

use super::heap::Tracked;
use super::interpreter::{Eval, Interpreter, SourceFrame, ThrowCause, Thrown};
use super::ir::{ControlRegion, Expr, MethodKind, SourceMethod, Target, Unit, UnitAction};
use crate::lang::java::layout::Lines;
use crate::traces::trace::known::Known;
use crate::traces::trace::{Location, NodeId, Role, StepId, Value};

/// How a way out of a branch fits the trace.
#[derive(Clone, Copy, PartialEq)]
enum Fit {
    /// It leads to the line of the next step.
    NextStep,
    /// It stays on the branch's line, so the trace need not show it.
    SameLine,
    No,
}

/// How a method has ended, unless a `finally` block or a handler changes that.
enum MethodExit {
    Returned { unit: usize, value: Tracked },
    Threw(Thrown),
}

impl Interpreter<'_> {
    pub fn run(&mut self, frame: &mut SourceFrame) -> Eval {
        let method = frame.method.clone();
        let (mut next, mut ending) = (0, None);
        loop {
            next = past_jumps(&method, next, None);
            let found = if frame.is_traced { self.find_place(frame, next) } else { Some(next) };
            let Some((index, unit)) =
                found.and_then(|index| Some((index, method.units.get(index)?)))
            else {
                break;
            };
            if !self.spend_fuel() {
                break;
            }
            next = usize::MAX;
            self.begin(frame, index);
            // After a `finally` block, the trace comes back to the `return` that led there.
            if matches!(ending, Some(MethodExit::Returned { unit, .. }) if unit == index) {
                continue;
            }
            match self.execute(frame, unit, &mut ending) {
                Ok(following) if !frame.will_throw => next = following,
                Ok(_) => ending = Some(MethodExit::Threw(self.suspect(frame))),
                Err(thrown) => ending = Some(MethodExit::Threw(thrown)),
            }
        }
        match ending {
            Some(MethodExit::Returned { value, .. }) => Ok(value),
            Some(MethodExit::Threw(thrown)) => Err(thrown),
            None if frame.is_traced && !self.has_completed(&method) => Err(self.suspect(frame)),
            None => Ok(Tracked::default()),
        }
    }

    fn spend_fuel(&mut self) -> bool {
        if self.fuel.is_multiple_of(4096) && self.progress.is_cancelled() {
            self.fuel = 0;
        }
        self.fuel = self.fuel.saturating_sub(1);
        self.fuel > 0
    }

    /// Moves the cursor to the step of the expected unit. If the trace goes elsewhere, returns the
    /// unit that it goes to; if it has ended, nothing.
    fn find_place(&mut self, frame: &mut SourceFrame, expected: usize) -> Option<usize> {
        let method = frame.method.clone();
        let is_expected =
            |line| method.units.get(expected).is_some_and(|unit| unit.lines.contains(line));
        let left = self.cursor.lines;
        while !is_expected(self.cursor.line()) {
            if !left.contains(self.cursor.line()) || frame.will_throw {
                let elsewhere = self
                    .handler_at(&method, self.cursor.step())
                    .filter(|&handler| handler != frame.unit);
                let elsewhere = elsewhere.or_else(|| {
                    unit_at(&method, self.cursor.line())
                        .filter(|_| !left.contains(self.cursor.line()))
                });
                if elsewhere.is_some() {
                    return elsewhere;
                }
            }
            self.replay_leftovers(frame);
            frame.has_guessed = false;
            if !self.cursor.advance() {
                return None;
            }
        }
        Some(expected)
    }

    /// The `catch` that a step enters.
    fn handler_at(&self, method: &SourceMethod, step: StepId) -> Option<usize> {
        let line = self.trace.site_of(step).line;
        method.units.iter().position(|unit| match unit.action {
            UnitAction::Catch { exception, .. } if unit.lines.contains(line) => {
                // An empty handler's variable has no name, and is recorded as `Class.method.line:pc`.
                let is_it =
                    |name| name == method.locals[exception].name || self.text(name).contains(':');
                self.trace
                    .writes(step)
                    .any(|write| write.location == Location::Local && is_it(write.name))
            }
            _ => false,
        })
    }

    fn has_completed(&self, method: &SourceMethod) -> bool {
        let is_bounded = matches!(method.kind, MethodKind::Written | MethodKind::BeforeAll);
        !is_bounded || self.trace.site_of(self.cursor.last_step()).line >= method.lines.last
    }

    fn begin(&mut self, frame: &mut SourceFrame, index: usize) {
        while frame.decisions.pop_if(|(units, _)| !units.contains(&index)).is_some() {}
        self.control = frame.decisions.last().map(|&(_, node)| node).or(frame.call_control);
        (frame.unit, frame.suspect) = (index, None);
        if frame.is_traced {
            self.cursor.begin_statement(frame.method.units[index].lines);
            frame.will_throw = self.will_throw(&frame.method, index);
        }
    }

    /// Whether the trace goes from a unit to a handler, or leaves the method where it should not.
    fn will_throw(&self, method: &SourceMethod, index: usize) -> bool {
        let unit = &method.units[index];
        let shares_its_line = method
            .units
            .get(past_jumps(method, index + 1, None))
            .is_some_and(|next| next.lines.overlaps(unit.lines));
        match (&unit.action, self.cursor.step_after_statement()) {
            (UnitAction::Catch { .. } | UnitAction::Leave(_) | UnitAction::Return(None), _) => {
                false
            }
            (UnitAction::Return(_), None) => {
                let rest = self.cursor.pending_calls().filter(|&call| self.is_rest_of_caller(call));
                let ends = rest
                    .filter_map(|call| self.calls.steps(call).last().copied())
                    .chain([self.cursor.last_step()]);
                let mut writes = ends.flat_map(|step| self.trace.writes(step));
                method.kind == MethodKind::Written
                    && !writes.any(|write| write.location == Location::Returned)
            }
            (UnitAction::Run(_) | UnitAction::Branch { .. }, _) if shares_its_line => false,
            (_, Some(step)) => self.handler_at(method, step).is_some(),
            (_, None) => !self.has_completed(method),
        }
    }

    fn suspect(&mut self, frame: &mut SourceFrame) -> Thrown {
        frame.suspect.take().unwrap_or_else(|| self.thrown(ThrowCause::Library, None))
    }

    /// Runs a unit, and returns the one that should follow.
    fn execute(
        &mut self,
        frame: &mut SourceFrame,
        unit: &Unit,
        ending: &mut Option<MethodExit>,
    ) -> Eval<usize> {
        let following = frame.unit + 1;
        match &unit.action {
            UnitAction::Run(expression) => self.eval(frame, expression).map(|_| following),
            UnitAction::Goto(target) | UnitAction::Leave(target) => Ok(*target),
            UnitAction::Branch { condition, otherwise, reach } => {
                let condition = self.eval(frame, condition)?;
                let holds = self.branch_holds(frame, condition.known, [following, *otherwise]);
                self.decide(frame, condition.node, Value::Bool(holds), reach);
                Ok(if holds { following } else { *otherwise })
            }
            UnitAction::Switch { subject, arms, default, reach } => {
                let subject = self.eval(frame, subject)?;
                let target = self.switch_target(frame, subject, arms, *default);
                let arm = arms.iter().position(|&(_, start)| start == target);
                self.decide(
                    frame,
                    subject.node,
                    Value::Int(arm.map_or(-1, |arm| arm as i64)),
                    reach,
                );
                Ok(target)
            }
            UnitAction::Return(value) => {
                let mut value = value
                    .as_ref()
                    .map_or(Ok(Tracked::default()), |value| self.eval(frame, value))?;
                value.known = value.known.convert(frame.method.returns);
                let recorded = self
                    .cursor
                    .find_write(|write, _| write.location == Location::Returned)
                    .filter(|_| frame.is_traced);
                *ending = Some(MethodExit::Returned {
                    unit: frame.unit,
                    value: self.stored_as(Role::Returned, value, recorded),
                });
                Ok(usize::MAX)
            }
            UnitAction::Throw(exception) => Err(self.throw(frame, exception)?),
            UnitAction::Catch { exception, reach } => {
                let caught = match ending.take() {
                    Some(MethodExit::Threw(thrown)) => thrown.exception,
                    _ => Tracked::default(),
                };
                self.store_local(frame, *exception, caught)?;
                self.decide(frame, caught.node, Value::Unknown, reach);
                Ok(following)
            }
        }
    }

    fn decide(
        &mut self,
        frame: &mut SourceFrame,
        condition: Option<NodeId>,
        way: Value,
        reach: &ControlRegion,
    ) {
        let node = self.add(Role::Branch, way, condition);
        let ControlRegion { units, targets } = reach;
        // Decisions whose region lies within the new one's are reached through its control edge.
        while frame
            .decisions
            .pop_if(|(old, _)| units.start <= old.start && old.end <= units.end)
            .is_some()
        {}
        frame.decisions.push((units.clone(), node));
        // A write that the decision skips would have changed these too.
        for &target in targets {
            self.add_potential_dependence(frame, target, node);
        }
    }

    fn fit(&self, frame: &SourceFrame, target: usize) -> Fit {
        let method = &frame.method;
        let next_line =
            self.cursor.step_after_statement().map(|step| self.trace.site_of(step).line);
        let own = self.cursor.lines;
        let closing = Lines { first: method.lines.last, last: method.lines.last };
        let lines = method
            .units
            .get(past_jumps(method, target, next_line))
            .map_or(closing, |unit| unit.lines);
        let is_silent = |line| unit_at(method, line).is_none() && line != closing.last;
        match next_line {
            _ if lines.overlaps(own) => Fit::SameLine,
            Some(line) if lines.contains(line) => Fit::NextStep,
            // A closing brace can have a step, for the jump that ends its block.
            Some(line) if is_silent(line) && line < lines.first && own.last < line => Fit::NextStep,
            _ => Fit::No,
        }
    }

    fn branch_holds(
        &mut self,
        frame: &mut SourceFrame,
        condition: Known,
        ways: [usize; 2],
    ) -> bool {
        let computed = if let Known::Bool(holds) = condition { Some(holds) } else { None };
        if !frame.is_traced {
            // Code that the trace does not show takes each unknown branch, but no loop twice.
            return computed.unwrap_or_else(|| !std::mem::replace(&mut frame.has_guessed, true));
        }
        let method = frame.method.clone();
        let is_tight = method.units[frame.unit].is_in_tight_loop;
        match ways.map(|way| self.fit(frame, way)) {
            [Fit::NextStep, Fit::No] => true,
            [Fit::No, Fit::NextStep] => false,
            [Fit::SameLine, Fit::No]
                if !is_tight && self.cursor.step_after_statement().is_some() =>
            {
                true
            }
            [Fit::SameLine, _] => {
                let shown = self.shows_a_run_of(frame, past_jumps(&method, ways[0], None));
                match (is_tight, computed, shown) {
                    (false, _, Some(ran)) | (true, None, Some(ran @ false)) => ran,
                    (_, Some(holds), _) => holds,
                    (false, None, None) => true,
                    (true, None, _) => {
                        self.cursor.pending_calls().next().is_some()
                            || !std::mem::replace(&mut frame.has_guessed, true)
                    }
                }
            }
            [Fit::NextStep, Fit::SameLine] => computed.unwrap_or(true),
            [Fit::No, Fit::SameLine] => false,
            _ => computed.unwrap_or(false),
        }
    }

    /// Whether a unit on the current line ran. `None` if the trace would look the same either way.
    fn shows_a_run_of(&self, frame: &SourceFrame, index: usize) -> Option<bool> {
        let unit = frame.method.units.get(index)?;
        let wrote = |name| self.cursor.writes().any(|write| write.name == name);
        let name_of =
            |call| self.calls.first_step(call).map(|step| self.trace.site_of(step).method);
        match &unit.action {
            UnitAction::Return(_) | UnitAction::Throw(_) => {
                let after = self.cursor.step_after_statement();
                let is_last = frame.method.units[index + 1..]
                    .iter()
                    .all(|later| !later.lines.overlaps(unit.lines));
                is_last.then(|| {
                    after.is_none_or(|step| self.handler_at(&frame.method, step).is_some())
                })
            }
            UnitAction::Run(Expr::Assign { target, .. }) => match **target {
                Expr::Local(slot) => Some(wrote(frame.method.locals[slot].name)),
                Expr::Name { name, .. } | Expr::Field { name, .. } => Some(wrote(name)),
                _ => None,
            }
            // Both arms of an `if` on one line may assign the same variable.
            .filter(|&wrote| !wrote || !assigns_again_on_its_line(&frame.method, index)),
            _ => self
                .cursor
                .pending_calls()
                .filter_map(name_of)
                .any(|name| unit.calls.contains(&name))
                .then_some(true),
        }
    }

    fn switch_target(
        &mut self,
        frame: &mut SourceFrame,
        subject: Tracked,
        arms: &[(Vec<Expr>, usize)],
        default: usize,
    ) -> usize {
        let targets = || arms.iter().map(|&(_, target)| target).chain([default]);
        if let Some(target) =
            targets().find(|&target| frame.is_traced && self.fit(frame, target) == Fit::NextStep)
        {
            return target;
        }
        let constant = subject.object().and_then(|id| self.heap[id].text);
        let matches = |label: &Expr| match *label {
            Expr::Literal { value, .. } => value == subject.known,
            Expr::Name { name, .. } => constant == Some(name),
            _ => false,
        };
        arms.iter()
            .find(|(labels, _)| labels.iter().any(matches))
            .map_or(default, |&(_, target)| target)
    }
}

/// The first unit from `index` on that does something. A `break` or a `continue` counts only if
/// it is on `line`, since the compiler may fold it into the branch before it.
fn past_jumps(method: &SourceMethod, mut index: usize, line: Option<u32>) -> usize {
    for _ in 0..=method.units.len() {
        match method.units.get(index) {
            Some(Unit { action: UnitAction::Leave(_), lines, .. })
                if line.is_some_and(|line| lines.contains(line)) =>
            {
                break;
            }
            Some(Unit { action: UnitAction::Goto(target) | UnitAction::Leave(target), .. }) => {
                index = *target
            }
            _ => break,
        }
    }
    index
}

/// The first unit of a line.
fn unit_at(method: &SourceMethod, line: u32) -> Option<usize> {
    let is_entry =
        |unit: &Unit| !matches!(unit.action, UnitAction::Catch { .. } | UnitAction::Goto(_));
    method.units.iter().position(|unit| unit.lines.contains(line) && is_entry(unit))
}

fn assigns_again_on_its_line(method: &SourceMethod, index: usize) -> bool {
    let unit = &method.units[index];
    let is_assignment = |target: &&Target| !matches!(target, Target::CallOn(..));
    let mut neighbours =
        method.units[index + 1..].iter().take(4).filter(|later| later.lines.overlaps(unit.lines));
    neighbours.any(|later| {
        later.targets.iter().filter(is_assignment).any(|target| unit.targets.contains(target))
    })
}
