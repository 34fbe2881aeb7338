//! Calls: matching those in the source with those in the trace, and replaying them.

use std::rc::Rc;

use super::cursor::StepCursor;
use super::eval::captures;
use super::heap::{InferredKind, InferredObject, Tracked};
use super::interpreter::{Eval, Interpreter, MAX_DEPTH, SourceFrame};
use super::ir::{CallExpr, ClassId, Expr, MethodKind, SourceMethod};
use super::program::simple_class_name;
use crate::traces::trace::known::Known;
use crate::traces::trace::{CallId, Location, NodeId, Role, Site, Symbol, Value};

/// Recursion that the trace does not show is cut off long before the stack would be.
const MAX_UNTRACED_DEPTH: usize = 400;

impl<'t> Interpreter<'t> {
    pub fn call(&mut self, frame: &mut SourceFrame, call: &CallExpr) -> Eval {
        let hint = self.hint.take();
        let receiver =
            call.receiver.as_ref().map(|receiver| self.eval(frame, receiver)).transpose()?;
        let arguments = self.eval_all(frame, &call.arguments)?;
        if let Some(receiver) = receiver {
            self.dereference(frame, receiver)?;
        }
        let this = receiver.unwrap_or_else(|| self.this(frame));
        if let Some(lambda) = receiver.and_then(|receiver| self.lambda_in(receiver)) {
            return match self.claim(frame, |interpreter, site, _| {
                interpreter.text(site.method).starts_with("lambda$")
            }) {
                Some(traced) => self.resume_after(traced, this, &arguments),
                None => self.replay_untraced(&lambda, this, &arguments),
            };
        }
        if receiver.is_none_or(|receiver| self.may_be_traced(receiver)) {
            let fits = |_: &Self, site: &Site, method: Option<&SourceMethod>| {
                site.method == call.name
                    && method.is_none_or(|method| method.accepts(arguments.len()))
            };
            if let Some(traced) = self.claim(frame, fits) {
                return self.resume_after(traced, this, &arguments);
            }
            if let Some(method) = self.resolve(frame, call, receiver) {
                return self.replay_untraced(&method, this, &arguments);
            }
        }
        if let Some(result) = self.assertion(frame, call, receiver, &arguments) {
            return result;
        }
        self.hint = hint;
        self.library_call(frame, call, receiver, &arguments)
    }

    pub fn lambda_in(&self, value: Tracked) -> Option<Rc<SourceMethod>> {
        if let InferredKind::Lambda(method) = &self.heap[value.object()?].kind {
            Some(method.clone())
        } else {
            None
        }
    }

    fn may_be_traced(&self, receiver: Tracked) -> bool {
        match receiver.known {
            Known::Object(id) => {
                matches!(self.heap[id].kind, InferredKind::Plain) || self.heap[id].class.is_some()
            }
            other => matches!(other, Known::Unknown | Known::Type(_) | Known::Null),
        }
    }

    /// The method of the program that a call would reach.
    fn resolve(
        &mut self,
        frame: &SourceFrame,
        call: &CallExpr,
        receiver: Option<Tracked>,
    ) -> Option<Rc<SourceMethod>> {
        let (own, count) = (frame.method.class, call.arguments.len());
        let class = match (call.receiver.as_deref(), receiver.map(|receiver| receiver.known)) {
            (None, _) => return self.program.visible_method(own, call.name, count),
            (Some(Expr::Super), _) => *self.program.lineage(own).get(1)?,
            (_, Some(Known::Type(name))) => self.program.class_named(own, name)?,
            (_, Some(Known::Object(id))) => self.heap[id].class?,
            _ => return None,
        };
        self.program.member_method(class, call.name, count)
    }

    pub fn instantiate(
        &mut self,
        frame: &mut SourceFrame,
        type_name: Symbol,
        arguments: &[Expr],
        body: Option<ClassId>,
    ) -> Eval {
        let arguments = self.eval_all(frame, arguments)?;
        let class = body.or_else(|| self.program.class_named(frame.method.class, type_name));
        let expected = if body.is_some() { "" } else { self.text(type_name) }.to_owned();
        let traced = self.claim(frame, |interpreter, site, _| {
            interpreter.text(site.method) == "<init>"
                && simple_class_name(interpreter.text(site.class)) == expected
        });
        if class.is_none() && traced.is_none() {
            let object = self.allocate(InferredObject::default());
            return self.library_constructor(frame, object, type_name, &arguments).map(|()| object);
        }
        let outer = self
            .this(frame)
            .object()
            .filter(|_| class.is_some_and(|class| self.program.classes[class].outer.is_some()));
        let fields = captures(frame).filter(|_| body.is_some()).collect();
        let object = self.allocate(InferredObject {
            class,
            outer,
            fields,
            is_seen_whole: true,
            ..InferredObject::default()
        });
        self.run_constructor(traced, class, object, &arguments)?;
        Ok(object)
    }

    pub fn construct(
        &mut self,
        frame: &mut SourceFrame,
        on_this: bool,
        arguments: Option<&[Expr]>,
    ) -> Eval {
        let arguments = match arguments {
            Some(arguments) => self.eval_all(frame, arguments)?,
            None => frame.locals[frame.method.locals.len()..].to_vec(),
        };
        let (own, this) = (frame.method.class, self.this(frame));
        let superclass = self.program.classes[own].supertypes.first().copied();
        let class = if on_this {
            Some(own)
        } else {
            superclass.and_then(|name| self.program.class_named(own, name))
        };
        let expected = if on_this { Some(self.program.classes[own].name) } else { superclass };
        let traced = self.claim(frame, |interpreter, site, _| {
            interpreter.text(site.method) == "<init>"
                && expected.is_some_and(|name| {
                    simple_class_name(interpreter.text(site.class)) == interpreter.text(name)
                })
        });
        match (class.is_some() || traced.is_some(), superclass) {
            (true, _) => self.run_constructor(traced, class, this, &arguments)?,
            (false, Some(library_class)) => {
                self.library_constructor(frame, this, library_class, &arguments)?
            }
            (false, None) => {}
        }
        Ok(this)
    }

    fn run_constructor(
        &mut self,
        traced: Option<CallId>,
        class: Option<ClassId>,
        object: Tracked,
        arguments: &[Tracked],
    ) -> Eval<()> {
        let name = self.program.symbols.intern("<init>");
        match (
            traced,
            class.and_then(|class| self.program.declared_method(class, name, arguments.len())),
        ) {
            (Some(traced), _) => self.resume_after(traced, object, arguments).map(drop),
            (None, Some(constructor)) => {
                self.replay_untraced(&constructor, object, arguments).map(drop)
            }
            (None, None) => Ok(()),
        }
    }

    /// Runs a class's static code before its first use. It usually ran before the recording did.
    pub fn initialise(&mut self, class: ClassId) {
        if !self.initialised.insert(class) {
            return;
        }
        let saved = (self.control, self.is_tentative, self.is_initialising);
        (self.control, self.is_tentative, self.is_initialising) = (None, false, true);
        let mut methods = self.program.classes[class].methods.clone();
        methods.retain(|method| {
            self.text(method.name) == "<clinit>" || method.kind == MethodKind::BeforeAll
        });
        for method in methods.iter().rev() {
            let is_traced =
                |site: &Site| site.method == method.name && self.program.is_class_of(site, class);
            if !self.trace.sites.iter().any(is_traced) {
                // It completed, or the test would not have run.
                let _ = self.replay_untraced(method, Tracked::default(), &[]);
            }
        }
        (self.control, self.is_tentative, self.is_initialising) = saved;
    }

    /// Takes the pending call that fits, after replaying any that came before it.
    fn claim(
        &mut self,
        frame: &mut SourceFrame,
        fits: impl Fn(&Self, &Site, Option<&SourceMethod>) -> bool,
    ) -> Option<CallId> {
        let cursor = self.cursor;
        let skipped = cursor.pending_calls().position(|call| {
            let (_, site, method) = self.target_of(call);
            site.is_some_and(|site| fits(self, site, method.as_deref()))
                && !self.is_rest_of_caller(call)
        })?;
        for _ in 0..skipped {
            let _ = self.replay_unasked(frame, None);
        }
        self.cursor.take_call()
    }

    /// The call that does the work, past any that the compiler put in between, with its method.
    pub fn target_of(
        &mut self,
        mut call: CallId,
    ) -> (CallId, Option<&'t Site>, Option<Rc<SourceMethod>>) {
        let trace = self.trace;
        loop {
            let Some(step) = self.calls.first_step(call) else { return (call, None, None) };
            let (id, site) = (trace.step(step).site, trace.site_of(step));
            // A constructor's first step is on its lowest line, which may be that of a field.
            let mut early_steps = self
                .calls
                .steps(call)
                .iter()
                .take(1 + usize::from(self.text(site.method) == "<init>"));
            let method = early_steps.find_map(|&step| {
                self.program.method_at(trace.step(step).site, trace.site_of(step))
            });
            let method = method.filter(|_| !self.is_bridge(call));
            match self.calls.callees(call) {
                [only] if method.is_none() && self.program.sources.of_site(id).is_some() => {
                    call = *only
                }
                _ => return (call, Some(site), method),
            }
        }
    }

    fn resume_after(&mut self, call: CallId, this: Tracked, arguments: &[Tracked]) -> Eval {
        let result = self.replay_call(call, this, Some(arguments));
        if result.is_ok() {
            self.cursor.resume();
        }
        result
    }

    /// Replays a traced call. Without `arguments` a library made it, and every parameter depends
    /// on `this.node`.
    pub fn replay_call(
        &mut self,
        call: CallId,
        this: Tracked,
        arguments: Option<&[Tracked]>,
    ) -> Eval {
        let (call, _, method) = self.target_of(call);
        let Some(cursor) = StepCursor::new(self.trace, self.calls, call) else {
            return Ok(Tracked::default());
        };
        if self.depth >= MAX_DEPTH {
            self.postponed.push(call);
            return Ok(Tracked::unknown(self.merge_contents(arguments.unwrap_or_default())));
        }
        let saved = (self.cursor, self.control, self.is_tentative);
        let control = self.merge([self.control, this.node]);
        self.depth += 1;
        let result = match method {
            Some(method) => {
                let mut frame = self.enter(&method, this, arguments, Some(control));
                (self.cursor, self.is_tentative) = (cursor, false);
                if !method.lines.contains(cursor.line()) {
                    self.cursor.advance();
                }
                if let Some(id) = frame.this.object().filter(|_| method.kind != MethodKind::Lambda)
                {
                    self.heap[id].class.get_or_insert(method.class);
                }
                let result = self.run(&mut frame);
                self.replay_rest(&mut frame);
                result
            }
            None => {
                let passed = self.merge_contents(arguments.unwrap_or_default());
                (self.cursor, self.control) = (cursor, control);
                self.replay_without_source(call, passed)
            }
        };
        self.depth -= 1;
        (self.cursor, self.control, self.is_tentative) = saved;
        result
    }

    /// Runs a method of the program that the trace does not show, by the computed values alone.
    pub fn replay_untraced(
        &mut self,
        method: &Rc<SourceMethod>,
        this: Tracked,
        arguments: &[Tracked],
    ) -> Eval {
        if self.is_tentative || self.depth >= MAX_UNTRACED_DEPTH {
            let seen = self.merge_contents(arguments);
            return Ok(Tracked::unknown(self.merge([seen, this.node])));
        }
        let outer = self.control;
        let mut frame = self.enter(method, this, Some(arguments), None);
        frame.call_control = self.merge([outer, this.node]);
        self.depth += 1;
        let result = self.run(&mut frame);
        self.depth -= 1;
        self.control = outer;
        // Only the trace can tell that something threw.
        Ok(result.unwrap_or_else(|thrown| Tracked::unknown(thrown.exception.node)))
    }

    /// A frame with its parameters set. `traced` holds the control of a traced call.
    fn enter(
        &mut self,
        method: &Rc<SourceMethod>,
        mut this: Tracked,
        arguments: Option<&[Tracked]>,
        traced: Option<Option<NodeId>>,
    ) -> SourceFrame {
        if method.kind == MethodKind::Lambda && self.lambda_in(this).is_none() {
            this.known = self
                .closures
                .get(&Rc::as_ptr(method))
                .map_or(Known::Unknown, |&id| Known::Object(id));
        }
        let mut frame = SourceFrame::new(method, this, traced.is_some(), traced.flatten());
        let Some(mut arguments) = arguments.map(<[_]>::to_vec) else {
            frame.locals[..method.parameters].fill(Tracked::unknown(this.node));
            return frame;
        };
        if method.kind == MethodKind::Implicit {
            // An anonymous class hands the arguments on to its superclass.
            frame.locals.extend(arguments);
            return frame;
        }
        if method.has_varargs
            && arguments.len() + 1 >= method.parameters
            && !self.is_spread_already(method, &arguments)
        {
            let rest = arguments.split_off(method.parameters - 1);
            arguments.push(self.array_of(&rest, None, Tracked::default()));
        }
        for ((slot, local), argument) in
            frame.locals.iter_mut().zip(&method.locals[..method.parameters]).zip(arguments)
        {
            let argument = Tracked { known: argument.known.convert(local.primitive), ..argument };
            let is_it = |write: &crate::traces::trace::Access, _: &_| {
                write.name == local.name && matches!(write.location, Location::Parameter { .. })
            };
            let recorded = (traced.is_some() && argument.known == Known::Unknown)
                .then(|| self.cursor.find_write(is_it));
            // Microbat mixes up the arguments of an inner class's constructor, and records null.
            let recorded = recorded.flatten().filter(|(write, _)| write.value != Value::Null);
            *slot = self.stored_as(Role::Stored(local.name), argument, recorded);
        }
        frame
    }

    fn is_spread_already(&self, method: &SourceMethod, arguments: &[Tracked]) -> bool {
        let is_array = |last: &Tracked| {
            last.known == Known::Null
                || last
                    .object()
                    .is_some_and(|id| matches!(self.heap[id].kind, InferredKind::Array(_)))
        };
        arguments.len() == method.parameters && arguments.last().is_some_and(is_array)
    }
}
