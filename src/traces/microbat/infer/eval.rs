//! Evaluates expressions.

use std::rc::Rc;

use super::heap::{Array, InferredKind, InferredObject, Tracked};
use super::interpreter::{Eval, Interpreter, MAX_DEPTH, SourceFrame, ThrowCause};
use super::ir::{Expr, SourceMethod};
use crate::traces::trace::known::{Known, Operator, Primitive};
use crate::traces::trace::{Role, Symbol};

/// The rows of a larger `new int[a][b]` are made when the trace shows them.
const MAX_ROWS: usize = 1000;

impl Interpreter<'_> {
    pub fn eval(&mut self, frame: &mut SourceFrame, expression: &Expr) -> Eval {
        if self.depth >= MAX_DEPTH {
            return Ok(Tracked::default());
        }
        self.depth += 1;
        let value = self.eval_at_depth(frame, expression);
        self.depth -= 1;
        value
    }

    pub fn eval_all(
        &mut self,
        frame: &mut SourceFrame,
        expressions: &[Expr],
    ) -> Eval<Vec<Tracked>> {
        expressions.iter().map(|expression| self.eval(frame, expression)).collect()
    }

    fn eval_at_depth(&mut self, frame: &mut SourceFrame, expression: &Expr) -> Eval {
        Ok(match expression {
            Expr::Literal { value, offset } => {
                self.written(frame, Tracked::constant(*value), *offset)
            }
            Expr::This | Expr::Super => self.this(frame),
            Expr::Local(_) | Expr::Name { .. } | Expr::Field { .. } | Expr::Element { .. } => {
                let place = self.place(frame, expression)?;
                self.load(frame, place)?
            }
            Expr::Assign { target, operator, value, yields_old } => {
                self.assign(frame, target, *operator, value, *yields_old)?
            }
            Expr::Binary(operator, operands) => {
                let left = self.eval(frame, &operands[0])?;
                let right = self.eval(frame, &operands[1])?;
                self.operate(frame, *operator, left, right)
            }
            Expr::Choice(parts) => self.choose(frame, parts)?,
            Expr::Cast(primitive, value) => {
                let value = self.eval(frame, value)?;
                self.may_throw(frame, value.node);
                Tracked { known: value.known.convert(*primitive), ..value }
            }
            Expr::Call(call) => self.call(frame, call)?,
            Expr::Construct { on_this, arguments } => {
                self.construct(frame, *on_this, arguments.as_deref())?
            }
            Expr::New { type_name, arguments, body } => {
                self.instantiate(frame, *type_name, arguments, *body)?
            }
            Expr::NewArray { lengths, element } => {
                let lengths = self.eval_all(frame, lengths)?;
                self.new_array(&lengths, *element)
            }
            Expr::ArrayOf { elements, element, offset } => {
                let elements = self.eval_all(frame, elements)?;
                let length = self.written(frame, Tracked::default(), *offset);
                self.array_of(&elements, *element, length)
            }
            Expr::Lambda(method) => self.close_over(frame, method),
            Expr::Blend(parts) => {
                let parts = self.tentatively(|interpreter| interpreter.eval_all(frame, parts))?;
                Tracked::unknown(self.merge(parts.iter().map(|part| part.node)))
            }
        })
    }

    /// The value as one that the test's author wrote at `offset`, if that is set.
    pub fn written(&mut self, frame: &SourceFrame, value: Tracked, offset: Option<u32>) -> Tracked {
        let Some(offset) = offset else { return value };
        let class = self.program.symbols.intern(&self.program.classes[frame.method.class].file.key);
        let name = value.object().and_then(|id| self.heap[id].text);
        let shown = name.map_or(value.known.to_value(), crate::traces::trace::Value::Text);
        Tracked {
            node: Some(self.add(Role::Written { class, offset }, shown, value.node)),
            ..value
        }
    }

    fn assign(
        &mut self,
        frame: &mut SourceFrame,
        target: &Expr,
        operator: Option<Operator>,
        value: &Expr,
        yields_old: bool,
    ) -> Eval {
        let place = self.place(frame, target)?;
        let old = operator.map(|operator| Ok((operator, self.load(frame, place)?))).transpose()?;
        if let (Expr::Local(slot), Expr::Call(_), None) = (target, value, old) {
            self.hint = self.recorded_local(frame, *slot);
        }
        let value = self.eval(frame, value);
        self.hint = None;
        let Some((operator, old)) = old else { return self.store(frame, place, value?) };
        let value = self.operate(frame, operator, old, value?);
        let new = self.store(frame, place, value)?;
        Ok(if yields_old { old } else { new })
    }

    fn operate(
        &mut self,
        frame: &mut SourceFrame,
        operator: Operator,
        left: Tracked,
        right: Tracked,
    ) -> Tracked {
        let known = operator.apply(left.known, right.known, self.program.symbols);
        if matches!(operator, Operator("/" | "%")) && known == Known::Unknown {
            self.may_throw(frame, right.node);
        }
        if operator == Operator("+") && left.object().or(right.object()).is_some() {
            // Concatenation calls `toString`.
            let seen = self.merge_contents(&[left, right]);
            let (printed, _) = self.replay_callbacks(frame, seen);
            return Tracked::unknown(self.merge([seen, printed]));
        }
        Tracked { node: self.merge([left.node, right.node]), known }
    }

    fn choose(&mut self, frame: &mut SourceFrame, [condition, yes, no]: &[Expr; 3]) -> Eval {
        let condition = self.eval(frame, condition)?;
        let outer = self.control;
        self.control = self.merge([outer, condition.node]);
        let value = match condition.known {
            Known::Bool(holds) => self.eval(frame, if holds { yes } else { no }),
            _ => self.tentatively(|interpreter| {
                let (yes, no) = (interpreter.eval(frame, yes)?, interpreter.eval(frame, no)?);
                let known = if yes.known == no.known { yes.known } else { Known::Unknown };
                Ok(Tracked { node: interpreter.merge([yes.node, no.node]), known })
            }),
        };
        self.control = outer;
        Ok(self.also(value?, [condition.node]))
    }

    fn tentatively<T>(&mut self, evaluate: impl FnOnce(&mut Self) -> T) -> T {
        let was_tentative = std::mem::replace(&mut self.is_tentative, true);
        let result = evaluate(self);
        self.is_tentative = was_tentative;
        result
    }

    fn new_array(&mut self, lengths: &[Tracked], element: Option<Primitive>) -> Tracked {
        let Some((length, inner)) = lengths.split_first() else { return Tracked::default() };
        let mut array = Array { length: length.known.as_index(), element, ..Array::default() };
        match array.length {
            _ if inner.is_empty() => array.rest.known = Known::default_of(element),
            Some(rows @ ..=MAX_ROWS) if inner.len() == 1 => {
                self.fuel = self.fuel.saturating_sub(rows);
                array.elements.extend((0..rows).map(|row| (row, self.new_array(inner, element))));
            }
            _ => array.rest.node = self.merge(inner.iter().map(|length| length.node)),
        }
        self.allocate(InferredObject {
            kind: InferredKind::Array(array),
            state: length.node,
            ..InferredObject::default()
        })
    }

    pub fn array_of(
        &mut self,
        elements: &[Tracked],
        element: Option<Primitive>,
        length: Tracked,
    ) -> Tracked {
        let converted =
            elements.iter().map(|value| Tracked { known: value.known.convert(element), ..*value });
        let array = Array {
            elements: converted.enumerate().collect(),
            length: Some(elements.len()),
            element,
            ..Array::default()
        };
        self.allocate(InferredObject {
            kind: InferredKind::Array(array),
            state: length.node,
            ..InferredObject::default()
        })
    }

    fn close_over(&mut self, frame: &mut SourceFrame, method: &Rc<SourceMethod>) -> Tracked {
        let closure = InferredObject {
            kind: InferredKind::Lambda(method.clone()),
            fields: captures(frame).collect(),
            outer: self.this(frame).object(),
            ..InferredObject::default()
        };
        let closure = self.allocate(closure);
        self.closures.extend(closure.object().map(|id| (Rc::as_ptr(method), id)));
        closure
    }

    /// If the trace shows that this unit throws, makes this operation the suspect. The last one wins.
    pub fn may_throw(
        &mut self,
        frame: &mut SourceFrame,
        node: Option<crate::traces::trace::NodeId>,
    ) {
        if frame.will_throw {
            frame.suspect = Some(self.thrown(ThrowCause::Library, node));
        }
    }
}

/// The local variables that code declared here can use later.
pub fn captures(frame: &SourceFrame) -> impl Iterator<Item = (Symbol, Tracked)> {
    let locals = frame.method.locals.iter().zip(&frame.locals);
    locals.filter(|(_, value)| value.node.is_some()).map(|(local, &value)| (local.name, value))
}
