//! What each library call lets escape, and when library code may have changed what has escaped.

use super::reach::EscapeLevel;
use super::{Model, PendingCall, ShadowState};
use crate::lang::frameworks::conduct::{self, Conduct};
use crate::lang::frameworks::mocks;
use crate::lang::jvm::Member;
use crate::traces::replay::journal::Provenance;
use crate::traces::replay::value::{JvmValue, ShadowValue};
use crate::traces::trace::{ObjectKind, Value};

const OBJECT: &str = "Ljava/lang/Object;";

/// What is known of one call.
#[derive(Clone, Copy, PartialEq)]
enum Treatment {
    /// Never [`Conduct::Unknown`].
    Summarised(Conduct),
    /// Code of this reach gets all that the call is given.
    Opaque(EscapeLevel),
}

impl<'p> ShadowState<'p> {
    /// A library call has returned a value, which came from this node.
    pub fn library_returned(&mut self, call: &PendingCall<'p>, result: JvmValue, node: Provenance) {
        if call.member.is_boxing() && call.callbacks.is_empty() {
            return;
        }
        if call.is_constructor() {
            self.meet(result);
            // What a superclass's callbacks wrote is filed under an object that had no number yet.
            if !call.callbacks.is_empty() && self.calls_back(result) {
                self.escape(result, EscapeLevel::Reflection);
                self.journal.unseen_code_ran(false);
            }
        }
        self.log_edits(call, ShadowValue { val: result, node });
        match self.treatment(call, result) {
            Treatment::Opaque(reach) => {
                self.run_opaque(call, reach);
                self.meet(result);
                self.escape(result, reach);
            }
            Treatment::Summarised(Conduct::Reads) if conduct::is_value(call.member.owner) => {
                self.meet(result);
            }
            Treatment::Summarised(Conduct::Reads) => self.receive(result, EscapeLevel::Jdk),
            Treatment::Summarised(conduct) => self.tie_together(call, conduct, result),
        }
    }

    pub fn library_threw(&mut self, call: &PendingCall<'p>) {
        self.log_unfinished(call);
        let has_array = call.arguments.iter().any(|it| self.heap.kind(it.val) == ObjectKind::Array);
        match self.treatment(call, JvmValue::Unknown) {
            Treatment::Opaque(reach) => self.run_opaque(call, reach),
            // A copy may have stopped halfway.
            Treatment::Summarised(Conduct::Keeps | Conduct::Looks) if has_array => {
                self.run_opaque(call, EscapeLevel::Jdk);
            }
            Treatment::Summarised(conduct) => self.tie_together(call, conduct, JvmValue::Unknown),
        }
    }

    /// Library code is about to call traced code with these values. Without a call that waits, it
    /// is a framework or a pool's thread.
    pub fn library_calls_back(&mut self, call: Option<&PendingCall<'p>>, passed: &[JvmValue]) {
        let Some(call) = call else {
            self.journal.unseen_code_ran(false);
            passed.iter().for_each(|&it| self.receive(it, EscapeLevel::Reflection));
            return;
        };
        self.log_unfinished(call);
        match self.treatment(call, JvmValue::Unknown) {
            Treatment::Opaque(reach) => {
                self.run_opaque(call, reach);
                passed.iter().for_each(|&it| self.receive(it, reach));
            }
            Treatment::Summarised(Conduct::Reads) => {
                passed.iter().for_each(|&it| self.receive(it, EscapeLevel::Reflection));
            }
            Treatment::Summarised(_) => {
                passed.iter().for_each(|&it| self.take_out(call.argument_or_receiver().val, it));
            }
        }
    }

    /// Traced code has returned a value to the library code of this call.
    pub fn library_took(&mut self, call: &PendingCall<'p>, result: JvmValue) {
        match self.treatment(call, JvmValue::Unknown) {
            Treatment::Opaque(reach) => self.escape(result, reach),
            Treatment::Summarised(Conduct::Reads) => {}
            Treatment::Summarised(_) => self.hold(call.argument_or_receiver().val, result),
        }
    }

    /// Whether an object's class is neither the project's nor the JDK's.
    pub(super) fn is_foreign(&self, val: JvmValue) -> bool {
        let class = self.heap.class_name(val, &self.journal.symbols);
        let is_jdk = class.starts_with("java.")
            || class.starts_with("sun.")
            || class.starts_with("jdk.internal.");
        if is_jdk || class.is_empty() || class.ends_with(']') {
            return false;
        }
        let host = class.split_once("$$Lambda").map_or(class, |it| it.0);
        !self.program.has(&host.replace('.', "/"))
    }

    fn run_opaque(&mut self, call: &PendingCall<'p>, reach: EscapeLevel) {
        if reach == EscapeLevel::Project {
            return self.ran_unrecorded(call.arguments.iter().map(|it| it.val));
        }
        for argument in &call.arguments {
            self.escape(argument.val, reach);
            if let (EscapeLevel::Reflection, Value::Text(text)) =
                (reach, self.heap.value(argument.val))
                && let Some(class) = self.journal.symbols[text].strip_prefix("class ")
                && let Some(class) = self.journal.symbols.find(class)
            {
                self.escape_statics_of(class);
            }
        }
        self.journal.unseen_code_ran(reach == EscapeLevel::Reflection);
    }

    /// Notes who holds what after a call of a collection, a stream or the like.
    fn tie_together(&mut self, call: &PendingCall<'p>, conduct: Conduct, result: JvmValue) {
        let (name, first) = (call.member.name, call.argument_or_receiver().val);
        if conduct == Conduct::Keeps && (call.has_receiver || call.signature.result == "V") {
            self.tie_parameters(call, first);
        }
        if call.signature.result == OBJECT && name != "clone" {
            self.take_out(first, result);
        } else if self.meet(result) {
            self.share(result, call.receiver().val);
            self.tie_parameters(call, result);
            // A view of an escaped collection can change whatever lies behind that.
            if conduct::is_view(name) {
                self.escape(result, self.reach_of(first));
            }
        } else if name == "toArray" {
            self.share(result, first);
            result.object().inspect(|&it| self.journal.library_wrote(it));
        }
        // Whoever has the entries can change the map.
        if name == "entrySet" {
            self.hold(result, first);
        }
    }

    fn tie_parameters(&mut self, call: &PendingCall<'p>, container: JvmValue) {
        let are_arrays = call.member.name == "arraycopy";
        for (argument, &declared) in call.parameters().iter().zip(&call.signature.parameters) {
            if argument.object().is_none() {
                continue;
            }
            let is_lambda =
                matches!(self.heap.model(argument.val), Model::Function(it) if it.is_traced);
            let is_element = declared == OBJECT && !are_arrays || declared.ends_with("Entry;");
            if is_lambda || is_element || self.calls_back(argument.val) {
                self.hold(container, argument.val);
            }
            if !is_lambda && !is_element {
                self.share(container, argument.val);
            }
        }
    }

    fn treatment(&self, call: &PendingCall<'p>, result: JvmValue) -> Treatment {
        let (receiver, method) = (call.receiver().val, call.member);
        if self.omits_calls && !conduct::is_value(method.owner) {
            return Treatment::Opaque(EscapeLevel::Project);
        }
        if call.site.is_some() {
            return self.treatment_of_dynamic(call, result);
        }
        let owner = self.program.library_ancestor(method.owner);
        if self.is_projects(method, owner) {
            return self.treatment_of_replaced(receiver);
        }
        let mut conduct = self.conduct_of(Member { owner, ..method }, receiver);
        if method.name == "asList"
            && owner == "java/util/Arrays"
            && self.literal_array(call).is_some()
        {
            conduct = Conduct::Looks;
        }
        // A function or a collection that has escaped may stand for any code.
        let is_unsafe = conduct == Conduct::Keeps && self.reach_of(receiver) > EscapeLevel::Nobody;
        if conduct != Conduct::Unknown && !is_unsafe && !self.takes_escaped_function(call) {
            return Treatment::Summarised(conduct);
        }
        self.opaque(owner, &call.arguments)
    }

    fn opaque(&self, owner: &str, given: &[ShadowValue]) -> Treatment {
        let may_reflect = given.iter().any(|it| self.reach_of(it.val) >= EscapeLevel::Reflection);
        let is_plain = conduct::is_plain_jdk(owner) && !may_reflect;
        Treatment::Opaque(if is_plain { EscapeLevel::Jdk } else { EscapeLevel::Reflection })
    }

    fn conduct_of(&self, method: Member<'p>, receiver: JvmValue) -> Conduct {
        let conduct =
            *self.conducts.borrow_mut().entry(method).or_insert_with(|| conduct::of(method));
        if self.reach_of(receiver) < EscapeLevel::Reflection || conduct::is_of_object(method) {
            return conduct;
        }
        // A library may implement the JDK's interfaces in any way, and a stream may fill any buffer.
        let is_overridden = method.owner.starts_with("java/") && self.is_foreign(receiver);
        if is_overridden || method.owner.starts_with("java/io/") {
            Conduct::Unknown
        } else {
            conduct
        }
    }

    /// Whether the project declares a method, in its owner or in an interface.
    fn is_projects(&self, method: Member<'_>, library_ancestor: &str) -> bool {
        if library_ancestor == method.owner {
            return false;
        }
        let is_inherited = conduct::is_of_object(method)
            || matches!(method.name, "clone" | "wait" | "notify" | "notifyAll");
        self.program.resolve(method).is_some()
            || library_ancestor == "java/lang/Object" && !is_inherited
    }

    /// A method of the project's has run no traced code.
    fn treatment_of_replaced(&self, receiver: JvmValue) -> Treatment {
        if mocks::is_mock(self.heap.class_name(receiver, &self.journal.symbols)) {
            Treatment::Summarised(Conduct::Reads)
        } else if self.is_foreign(receiver) {
            Treatment::Opaque(EscapeLevel::Reflection)
        } else if receiver.object().is_some_and(|it| self.heap.parts(it).fields.is_empty())
            && self.reach_of(receiver) == EscapeLevel::Reflection
        {
            // A mock of the class itself, for which no constructor ran.
            Treatment::Summarised(Conduct::Reads)
        } else {
            Treatment::Opaque(EscapeLevel::Project)
        }
    }

    /// A reference to a library's method escapes at once, unless that method changes nothing.
    fn treatment_of_dynamic(&self, call: &PendingCall<'p>, result: JvmValue) -> Treatment {
        let Model::Function(function) = self.heap.model(result) else {
            return Treatment::Summarised(Conduct::Reads);
        };
        let target = function.target.member;
        if function.is_traced {
            return Treatment::Summarised(Conduct::Reads);
        }
        let owner = self.program.library_ancestor(target.owner);
        match self.conduct_of(Member { owner, ..target }, call.argument_or_receiver().val) {
            Conduct::Reads | Conduct::Looks if target.name != "toArray" => {
                Treatment::Summarised(Conduct::Looks)
            }
            Conduct::Keeps if target.name == "<init>" => Treatment::Summarised(Conduct::Looks),
            _ => self.opaque(owner, &call.arguments),
        }
    }

    fn takes_escaped_function(&self, call: &PendingCall<'p>) -> bool {
        call.parameters().iter().zip(&call.signature.parameters).any(|(argument, declared)| {
            self.reach_of(argument.val) > EscapeLevel::Nobody
                && match self.heap.model(argument.val) {
                    Model::Function(function) => !function.is_traced,
                    _ => {
                        conduct::is_function(declared.trim_start_matches('L').trim_end_matches(';'))
                    }
                }
        })
    }
}
