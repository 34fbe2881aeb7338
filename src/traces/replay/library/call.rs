//! A call in progress.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::lang::frameworks::Operands;
use crate::lang::jvm::{ConstantPool, Dynamic, Member, MethodDescriptor};
use crate::traces::replay::heap::Key;
use crate::traces::replay::journal::{Label, Provenance};
use crate::traces::replay::value::{JvmValue, ShadowValue};

pub struct PendingCall<'p> {
    pub member: Member<'p>,
    pub signature: Rc<MethodDescriptor<'p>>,
    pub has_receiver: bool,
    /// The receiver first.
    pub arguments: Vec<ShadowValue>,
    /// Sources besides the arguments: the lambda that it is called through, or the constants of a
    /// string concatenation.
    pub via: Vec<Provenance>,
    /// Set for an `invokedynamic`.
    pub site: Option<(&'p ConstantPool, Dynamic<'p>)>,
    pub assertion: Option<Operands>,
    /// Whether the code just before the call made its last argument, as it does for varargs.
    pub follows_new_array: bool,
    /// Whether the runtime prints its arguments, and their texts by position.
    pub shows_operands: bool,
    pub printed: Vec<(usize, String)>,
    /// The message of the failure that it handed to a collector of soft assertions.
    pub collected: Option<String>,
    /// How many guards had been passed when the call began.
    pub guards_before: usize,
    /// Whether the callee turned out to be traced, and if so what it returned.
    pub is_entered: bool,
    pub returned: Option<(Label, ShadowValue)>,
    pub callbacks: Vec<Callback<'p>>,
    pub(super) pipeline: Option<usize>,
    /// Whether its effect on the receiver has been applied already.
    pub(super) is_applied: bool,
    /// The sources of the values that the library could pass to a callback: by value, and as one node.
    pub(super) at_hand: Option<(FxHashMap<Key, Provenance>, Provenance)>,
}

/// A traced method that library code called.
pub struct Callback<'p> {
    pub name: &'p str,
    pub arguments: Vec<ShadowValue>,
    /// The exception, if it threw.
    pub result: ShadowValue,
    pub threw: bool,
}

impl<'p> PendingCall<'p> {
    pub fn new(
        member: Member<'p>,
        signature: Rc<MethodDescriptor<'p>>,
        has_receiver: bool,
        arguments: Vec<ShadowValue>,
    ) -> Self {
        Self {
            member,
            signature,
            has_receiver,
            arguments,
            via: Vec::new(),
            site: None,
            assertion: None,
            follows_new_array: false,
            shows_operands: false,
            printed: Vec::new(),
            collected: None,
            guards_before: 0,
            is_entered: false,
            returned: None,
            callbacks: Vec::new(),
            pipeline: None,
            is_applied: false,
            at_hand: None,
        }
    }

    /// Whether a method that starts with these values is the callee, not a callback.
    pub fn enters(&self, method: Member<'_>, seen: &[JvmValue]) -> bool {
        let is_same_target = match (self.is_constructor(), self.has_receiver) {
            (true, _) => method.owner == self.member.owner,
            (false, true) => seen.first() == Some(&self.receiver().val),
            (false, false) => self.site.is_none(),
        };
        (method.name, method.descriptor) == (self.member.name, self.member.descriptor)
            && is_same_target
            && !self.is_entered
    }

    pub fn receiver(&self) -> ShadowValue {
        self.arguments.first().copied().filter(|_| self.has_receiver).unwrap_or_default()
    }

    pub fn printed_at(&self, position: usize) -> Option<&str> {
        self.printed.iter().rfind(|(at, _)| *at == position).map(|(_, text)| text.as_str())
    }

    pub fn threw(&self) -> bool {
        self.callbacks.iter().any(|callback| callback.threw)
    }

    pub(super) fn is_constructor(&self) -> bool {
        self.member.name == "<init>"
    }

    /// The arguments after the receiver.
    pub(super) fn parameters(&self) -> &[ShadowValue] {
        self.arguments.get(usize::from(self.has_receiver)..).unwrap_or_default()
    }

    pub(super) fn argument_or_receiver(&self) -> ShadowValue {
        self.arguments.first().copied().unwrap_or_default()
    }

    /// Whether the first parameter is declared as an `int`, as an index is.
    pub(super) fn takes_index(&self) -> bool {
        self.signature.parameters.first() == Some(&"I")
    }

    pub fn callback_results(&self) -> impl Iterator<Item = Provenance> {
        self.callbacks.iter().map(|callback| callback.result.node)
    }
}
