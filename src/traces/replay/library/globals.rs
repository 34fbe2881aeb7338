//! Follows values through what libraries keep for a whole JVM, such as its properties and its locale.

use rustc_hash::FxHashMap;

use super::{PendingCall, ShadowState};
use crate::lang::frameworks::globals::{Global, reads, set_by};
use crate::traces::replay::journal::Provenance;
use crate::traces::replay::value::JvmValue;
use crate::traces::trace::{GlobalWrite, Symbol, Value};

#[derive(Default)]
pub struct Globals(FxHashMap<(Global, Option<Symbol>), GlobalHistory>);

#[derive(Default)]
struct GlobalHistory {
    /// What traced code found there before it first wrote it.
    original: Option<Value>,
    /// The indexes of the writes since it last had that value.
    standing: Vec<usize>,
    latest: Provenance,
}

impl<'p> ShadowState<'p> {
    /// `node` is the source of the call's result so far.
    pub(super) fn through_globals(
        &mut self,
        call: &PendingCall<'p>,
        result: JvmValue,
        mut node: Provenance,
    ) -> Provenance {
        if let Some(global) = set_by(call.member).filter(|_| !call.has_receiver) {
            self.set_global(call, global, result);
            return node;
        }
        // Until something is set, only a call that saves the old value matters.
        if self.globals.0.is_empty() && !matches!(call.member.name, "getDefault" | "getProperty") {
            return node;
        }
        for global in [Global::Property, Global::Locale, Global::Zone, Global::OfClass] {
            if !reads(call.member, global) || global == Global::OfClass && call.has_receiver {
                continue;
            }
            let key = (global, self.key_of(call, global));
            let history = self.globals.0.entry(key).or_default();
            let Some(write) = history.latest else {
                history.original.get_or_insert(self.heap.value(result));
                continue;
            };
            self.journal
                .flow
                .untraced
                .pop_if(|it| Some(it.0) == node && global == Global::Property);
            node = self.derive(result, [node, Some(write)]).node;
            if call.is_constructor()
                && let Some(made) = self.heap.mutable(call.receiver().val)
            {
                self.journal.extend(&mut self.heap.parts_mut(made).state, [Some(write)]);
            }
        }
        node
    }

    fn set_global(&mut self, call: &PendingCall<'p>, global: Global, result: JvmValue) {
        let (key, inputs) = (self.key_of(call, global), self.inputs(call));
        let Some(node) = self.journal.merge(inputs) else { return };
        let new = match call.arguments.last() {
            Some(argument) if !call.member.name.starts_with("clear") => {
                self.heap.value(argument.val)
            }
            _ => Value::Null,
        };
        let (history, writes) =
            (self.globals.0.entry((global, key)).or_default(), &mut self.journal.global_writes);
        if global == Global::Property && history.latest.is_none() {
            history.original = Some(self.heap.value(result));
        }
        let is_restored =
            history.latest.is_some() && history.original.unwrap_or(Value::Null) == new;
        history.latest = Some(node);
        history.standing.push(writes.len());
        writes.push(GlobalWrite { node, global, key, is_undone: false });
        if is_restored {
            history.standing.drain(..).for_each(|it| writes[it].is_undone = true);
        }
    }

    /// The name of a property, or of a class.
    fn key_of(&mut self, call: &PendingCall<'p>, global: Global) -> Option<Symbol> {
        match (global, self.heap.value(call.argument_or_receiver().val)) {
            (Global::Property, Value::Text(name)) => Some(name),
            (Global::OfClass, _) => Some(self.journal.symbols.intern(call.member.owner)),
            _ => None,
        }
    }
}
