//! Keeps the cost of library calls in proportion to the steps, and stands in for omitted code.
//!
//! A call that copies or searches a collection costs its size. In a loop that is quadratic, so past
//! a budget the collections of such calls are followed as a whole.

use rustc_hash::FxHashSet;

use super::{Model, PendingCall, ShadowState};
use crate::traces::replay::journal::Provenance;
use crate::traces::replay::value::{JvmValue, ShadowValue};
use crate::traces::trace::{ObjectId, ObjectKind};

/// A call that costs less than this, in the journal's units of work, is no bulk work.
const MIN_BULK_WORK: usize = 256;
/// The budget of a run, and what each step adds to it.
const FREE_WORK: usize = 1_000_000;
const WORK_PER_STEP: usize = 4;
const COPIERS: &[&str] = &["<init>", "clone", "copyOf", "copyOfRange", "toArray"];
/// A collection with fewer elements than this is always followed one by one.
const MIN_ELEMENTS: usize = 32;

#[derive(Default)]
pub struct BulkWork {
    spent: usize,
    /// Whether a collection has been given up.
    pub has_collapsed: bool,
    /// Those that have been given up, and their copies.
    whole: FxHashSet<ObjectId>,
}

impl<'p> ShadowState<'p> {
    /// Accounts for a call that has ended, and that cost so much.
    pub fn limit_bulk(&mut self, call: &PendingCall<'p>, result: JvmValue, work: usize) {
        let objects = || call.arguments.iter().map(|it| it.val).chain([result]);
        // Otherwise each copy would carry all elements written since the last collapse.
        let copies_whole = self.bulk.has_collapsed
            && COPIERS.contains(&call.member.name)
            && objects().filter_map(JvmValue::object).any(|id| self.bulk.whole.contains(&id));
        let is_bulk = work >= MIN_BULK_WORK;
        self.bulk.spent += if is_bulk { work } else { 0 };
        if copies_whole
            || is_bulk && self.bulk.spent > FREE_WORK + WORK_PER_STEP * self.journal.step_count()
        {
            for val in objects() {
                if let Some(id) = self.heap.mutable(val) {
                    self.collapse(id, copies_whole && val == result);
                }
            }
        }
    }

    fn collapse(&mut self, view: ObjectId, is_copy: bool) {
        let (id, _) = self.collection(view);
        let parts = self.heap.parts(id);
        let size = match &parts.model {
            Model::Sequence(list) => list.items.len(),
            Model::Table(table) => table.entries().take(MIN_ELEMENTS).count(),
            Model::None => parts.elements.len(),
            _ => 0,
        };
        let is_container = self.heap.object(id).kind != ObjectKind::Plain;
        if size >= MIN_ELEMENTS || is_copy && is_container {
            let contents = self.contents(ShadowValue { val: JvmValue::Object(id), node: None });
            let state = self.journal.merge(contents);
            let parts = self.heap.parts_mut(id);
            (parts.state, parts.model, parts.elements) = (state, Model::None, Default::default());
            self.bulk.has_collapsed = true;
            self.bulk.whole.insert(id);
        }
    }

    /// A node for code that was not recorded and had these values. It may have changed what they hold.
    pub fn stand_in_for_code(&mut self, read: Vec<ShadowValue>, may_write: bool) -> Provenance {
        let sources: Vec<_> = read.iter().flat_map(|&it| self.everything_in(it)).collect();
        let node = self.journal.merge(sources);
        let (mut pending, mut seen) =
            (if may_write { read } else { Vec::new() }, FxHashSet::default());
        while let Some(next) = pending.pop() {
            let Some(id) = self.heap.mutable(next.val).filter(|&id| seen.insert(id)) else {
                continue;
            };
            self.journal.library_wrote(id);
            let parts = self.heap.parts_mut(id);
            pending
                .extend(parts.fields.iter().map(|it| it.1).chain(parts.elements.values().copied()));
            parts.state = node;
            if let Model::Sequence(list) = &mut parts.model {
                list.is_ordered = false;
            }
        }
        node
    }

    /// A node for all that a call which never returned was given.
    pub fn awaited(&mut self, call: &PendingCall<'p>) -> Provenance {
        let inputs = self.inputs(call);
        self.journal.merge(inputs)
    }
}
