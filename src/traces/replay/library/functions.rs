//! Lambdas and method references, and calls from library code back into traced code.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::pipeline::StageCall;
use super::{CallSummary, Callback, Model, PendingCall, ShadowState};
use crate::lang::jvm::{Member, MethodDescriptor, MethodHandle};
use crate::traces::replay::heap::Key;
use crate::traces::replay::journal::Provenance;
use crate::traces::replay::value::{JvmValue, ShadowValue};
use crate::traces::trace::ObjectId;

/// How far back to look for the lambda that another thread runs.
const MAX_SEARCHED: usize = 4096;
/// A function may refer to another's method, and so on.
const MAX_INDIRECTIONS: usize = 8;

#[derive(Clone)]
pub struct Function<'p> {
    /// The name of the interface's method.
    implements: &'p str,
    pub target: MethodHandle<'p>,
    signature: Rc<MethodDescriptor<'p>>,
    pub captured: Vec<ShadowValue>,
    pub is_traced: bool,
    has_run: bool,
    /// The futures whose results it will be passed.
    pub feeds: Vec<ShadowValue>,
}

/// How a callback starts.
pub struct CallbackStart {
    /// The lambda, or the object whose method it is.
    pub function: Option<ObjectId>,
    pub arguments: Vec<ShadowValue>,
    /// How many of the leading arguments the function captured.
    pub captured: usize,
    pub stage_call: Option<StageCall>,
}

impl<'p> ShadowState<'p> {
    /// What `invokedynamic` does, apart from concatenation, which needs no model.
    pub(super) fn dynamic_call(&mut self, call: &PendingCall<'p>, result: JvmValue) -> CallSummary {
        let (pool, site) = call.site.as_ref()?;
        match site.member.owner {
            "java/lang/invoke/LambdaMetafactory" => {
                let target = pool.handle(*site.arguments.get(1)?)?;
                let function = Function {
                    implements: site.member.name,
                    target,
                    signature: Rc::new(MethodDescriptor::parse(target.member.descriptor)?),
                    captured: call.arguments.clone(),
                    is_traced: self.is_traced(target, call.argument_or_receiver().val),
                    has_run: false,
                    feeds: Vec::new(),
                };
                self.heap.set_model(result, Model::Function(Box::new(function)));
                let made = self.derive(result, []);
                let Member { name, descriptor, .. } = target.member;
                self.functions.entry((name, descriptor)).or_default().push(made);
                Some(Vec::new())
            }
            // A record's `equals`, `hashCode` and `toString`.
            "java/lang/runtime/ObjectMethods" => {
                let records = call.arguments.iter().filter_map(|record| record.object());
                let fields =
                    records.flat_map(|id| &self.heap.parts(id).fields).map(|field| field.1);
                let fields: Vec<ShadowValue> = fields.collect();
                let mut sources = self.inputs(call);
                sources.extend(fields.into_iter().flat_map(|field| self.contents(field)));
                Some(sources)
            }
            "java/lang/runtime/SwitchBootstraps" => Some(vec![call.argument_or_receiver().node]),
            _ => None,
        }
    }

    /// Turns `function.apply(x)` into a call of what the function refers to.
    pub(super) fn call_through_function(&self, call: &mut PendingCall<'p>) {
        for _ in 0..MAX_INDIRECTIONS {
            let receiver = call.receiver();
            let Model::Function(function) = self.heap.model(receiver.val) else { return };
            if function.implements != call.member.name {
                return;
            }
            call.arguments.splice(..1, function.captured.iter().copied());
            (call.member, call.has_receiver) =
                (function.target.member, function.target.has_receiver);
            call.signature = Rc::clone(&function.signature);
            call.via.push(receiver.node);
        }
    }

    /// Whether calling a function shows in the trace.
    pub(super) fn calls_back(&self, function: JvmValue) -> bool {
        match self.heap.model(function) {
            Model::Function(function) => function.is_traced,
            _ => self
                .program
                .has(&self.heap.class_name(function, &self.journal.symbols).replace('.', "/")),
        }
    }

    /// Summarises an untraced function on an element: applies its effects, and returns its result.
    pub(super) fn apply_unseen(
        &mut self,
        function: ShadowValue,
        element: ShadowValue,
    ) -> ShadowValue {
        let Model::Function(found) = self.heap.model(function.val) else {
            let sources = [self.contents(function), self.contents(element)].concat();
            return self.derive(JvmValue::Unknown, sources);
        };
        let Function { target, signature, mut captured, .. } = (**found).clone();
        let wanted = signature.parameters.len() + usize::from(target.has_receiver);
        match (target.member.name, self.halves(element)) {
            ("getKey", Some((half, _))) | ("getValue", Some((_, half))) => {
                return self.pass_on(half, element.node);
            }
            (_, Some((key, value))) if wanted == captured.len() + 2 => {
                captured.extend([key, value])
            }
            _ if target.member.is_boxing() => return element,
            _ => captured.push(element),
        }
        captured.resize(wanted, ShadowValue::default());
        let mut call = PendingCall::new(target.member, signature, target.has_receiver, captured);
        call.via.push(function.node);
        ShadowValue::unknown(self.summarise(&mut call, JvmValue::Unknown))
    }

    /// Finds the sources of a callback's arguments, and sets the journal's control to what made it run.
    pub fn begin_callback(
        &mut self,
        call: Option<&mut PendingCall<'p>>,
        method: Member<'p>,
        seen: &[JvmValue],
    ) -> CallbackStart {
        let mut arguments: Vec<ShadowValue> =
            seen.iter().map(|&val| ShadowValue { val, node: None }).collect();
        let mut stage_call = self.find_stage(call.as_ref().map(|call| call.pipeline), method, seen);
        let staged = stage_call.as_ref().and_then(|stage_call| stage_call.function);
        let function = staged.or_else(|| self.find_function(call.as_deref(), method, seen));
        let captured =
            function.and_then(|it| self.captured_arguments(it, method, seen)).unwrap_or_default();
        arguments.iter_mut().zip(&captured).for_each(|(argument, from)| argument.node = from.node);

        let passed = &mut arguments[captured.len()..];
        let mut control = vec![function.and_then(|function| function.node)];
        match (&mut stage_call, call) {
            (Some(stage_call), _) => control.extend(self.pass_element(stage_call, passed)),
            _ if self.pass_outcomes(function, passed) => {}
            (None, Some(call)) => {
                passed.iter_mut().for_each(|it| it.node = self.source_of_argument(call, it.val))
            }
            (None, None) => {}
        }
        self.journal.control = self.journal.merge(control);
        let task = seen.first().filter(|_| matches!(method.name, "call" | "compute" | "get"));
        let function =
            function.map(|function| function.val).or(task.copied()).and_then(JvmValue::object);
        CallbackStart { function, arguments, captured: captured.len(), stage_call }
    }

    pub fn end_callback(
        &mut self,
        call: Option<&mut PendingCall<'p>>,
        function: Option<ObjectId>,
        stage_call: Option<StageCall>,
        callback: Callback<'p>,
    ) {
        if let Some(function) = function {
            self.heap.parts_mut(function).outcome = Some(callback.result);
        }
        match (stage_call, call) {
            (Some(stage_call), _) if !callback.threw => self.take_back(stage_call, callback.result),
            (_, Some(call)) => {
                if let Some((at_hand, _)) = &mut call.at_hand {
                    remember(
                        at_hand,
                        self.heap.key(callback.result.val),
                        callback.result.node,
                        self,
                    );
                }
                call.callbacks.push(callback);
            }
            _ => {}
        }
    }

    /// The leading arguments that a function supplies, if it is the one that starts this method.
    pub(super) fn captured_arguments(
        &self,
        function: ShadowValue,
        method: Member<'_>,
        seen: &[JvmValue],
    ) -> Option<Vec<ShadowValue>> {
        let Model::Function(found) = self.heap.model(function.val) else {
            let is_receiver =
                self.heap.mutable(function.val).is_some() && seen.first() == Some(&function.val);
            return is_receiver.then(|| vec![function]);
        };
        let target = found.target.member;
        // A reference to a method may reach an override of it.
        let may_differ = !target.name.starts_with("lambda$") && target.name != "<init>";
        let fits = (target.name, target.descriptor) == (method.name, method.descriptor)
            && (may_differ || target.owner == method.owner)
            && found.captured.len() <= seen.len()
            && found.captured.iter().zip(seen).all(|(captured, seen)| captured.val == *seen);
        fits.then(|| found.captured.clone())
    }

    /// The function behind a callback: an argument of the call, else one that was made earlier.
    fn find_function(
        &mut self,
        call: Option<&PendingCall<'p>>,
        method: Member<'p>,
        seen: &[JvmValue],
    ) -> Option<ShadowValue> {
        let fits =
            |function: &&ShadowValue| self.captured_arguments(**function, method, seen).is_some();
        if let Some(given) = call.iter().flat_map(|call| &call.arguments).find(fits) {
            return Some(*given);
        }
        let made = self.functions.get(&(method.name, method.descriptor))?;
        let recent = &made[made.len().saturating_sub(MAX_SEARCHED)..];
        // Tasks that captured equal values run in the order they were made.
        let is_waiting = |it: &&ShadowValue| matches!(self.heap.model(it.val), Model::Function(it) if !it.has_run);
        let waiting = call.is_none().then(|| recent.iter().filter(is_waiting).find(fits));
        let found = *waiting.flatten().or_else(|| recent.iter().rfind(fits))?;
        if let Model::Function(function) = &mut self.heap.parts_mut(found.object()?).model {
            function.has_run = true;
        }
        Some(found)
    }

    fn is_traced(&self, target: MethodHandle<'p>, receiver: JvmValue) -> bool {
        let class = self.heap.class_name(receiver, &self.journal.symbols).replace('.', "/");
        let overridden = target.has_receiver.then_some(Member { owner: &class, ..target.member });
        overridden.into_iter().chain([target.member]).any(|it| self.program.resolve(it).is_some())
    }

    /// Where a value that the library passes to a callback came from.
    fn source_of_argument(&mut self, call: &mut PendingCall<'p>, val: JvmValue) -> Provenance {
        let key = self.heap.key(val);
        if self.is_table(call.receiver().val) && !call.is_constructor() {
            // Only the one entry is involved, however large the table.
            let given = call.parameters().iter().copied().chain(self.value_under(call));
            let equal: Vec<Provenance> =
                given.filter(|it| self.heap.may_be(it.val, val)).map(|it| it.node).collect();
            return self.journal.merge(equal);
        }
        if call.at_hand.is_none() {
            let (mut by_value, mut all) = (FxHashMap::default(), Vec::new());
            let results = call.callbacks.iter().map(|callback| callback.result);
            for given in call.arguments.iter().copied().chain(results) {
                for item in self.members(given).items.into_iter().chain([given]) {
                    remember(&mut by_value, self.heap.key(item.val), item.node, self);
                }
                all.extend(self.contents(given));
            }
            call.at_hand = Some((by_value, self.journal.merge(all)));
        }
        let (by_value, all) = call.at_hand.as_ref()?;
        // An object of a traced class needs no fallback, since its fields have sources of their own.
        let fallback = all.filter(|_| !self.calls_back(val));
        by_value.get(&key).copied().unwrap_or(fallback)
    }
}

/// Equal values cannot be told apart, so each stands for all of them.
fn remember(
    by_value: &mut FxHashMap<Key, Provenance>,
    key: Key,
    node: Provenance,
    shadow: &mut ShadowState<'_>,
) {
    by_value.entry(key).and_modify(|known| shadow.journal.extend(known, [node])).or_insert(node);
}
