//! Lists that show part of another list or an array, as those of `subList` and `Arrays.asList` do.
//!
//! Each has a model of its own. After a write to one, the other depends on that write as a whole.

use rustc_hash::FxHashMap;

use super::{Model, PendingCall, ShadowState};
use crate::lang::frameworks::library::{REARRANGERS, mutates};
use crate::traces::replay::journal::Provenance;
use crate::traces::replay::value::{JvmValue, ShadowValue};
use crate::traces::trace::ObjectId;

/// A loop may take a new sublist in each turn, and only the latest are still in use.
const MAX_ALIASES: usize = 8;

/// For a list or an array, the latest of the others that have the same elements.
pub type Aliases = FxHashMap<ObjectId, Vec<ObjectId>>;

impl<'p> ShadowState<'p> {
    /// Notes a call that made an alias, or that changed a list or an array which has one.
    pub(super) fn follow_aliases(
        &mut self,
        call: &PendingCall<'p>,
        result: JvmValue,
    ) -> Option<()> {
        let (name, first) = (call.member.name, call.argument_or_receiver().object()?);
        let wraps_array = (call.member.owner, name) == ("java/util/Arrays", "asList");
        if name == "subList" || wraps_array && self.literal_array(call).is_none() {
            let (view, mut others) =
                (result.object()?, self.aliases.get(&first).cloned().unwrap_or_default());
            others.insert(0, first);
            others.truncate(MAX_ALIASES);
            for &other in &others {
                let known = self.aliases.entry(other).or_default();
                // The first is what a view was made from, so it stays.
                if known.len() == MAX_ALIASES {
                    known.remove(1);
                }
                known.push(view);
            }
            self.aliases.insert(view, others);
            return Some(());
        }
        let changed = match self.heap.model(JvmValue::Object(first)) {
            Model::Iterator(it) => {
                it.source.filter(|_| matches!(name, "set" | "add" | "remove"))?
            }
            _ => first,
        };
        let changes = || match call.has_receiver {
            true => mutates(name, call.member.descriptor),
            false => REARRANGERS.matches(name),
        };
        if self.aliases.contains_key(&changed) && changes() {
            let mut sources =
                self.contents(ShadowValue { val: JvmValue::Object(changed), node: None });
            sources.extend(call.parameters().iter().map(|it| it.node));
            let write = self.journal.merge(sources);
            self.write_to_aliases(changed, write);
        }
        Some(())
    }

    pub fn write_to_aliases(&mut self, changed: ObjectId, write: Provenance) {
        for &alias in self.aliases.get(&changed).into_iter().flatten() {
            let parts = self.heap.parts_mut(alias);
            self.journal.extend(&mut parts.state, [write]);
            if let Model::Sequence(list) = &mut parts.model {
                list.is_ordered = false;
            }
        }
    }
}
