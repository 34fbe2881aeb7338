//! Which objects code that is not recorded can reach.
//!
//! Whatever an escaped object holds has escaped too, and so does whatever is put into it later.
//! Nothing comes back, so each object is visited only once for each [`EscapeLevel`].

use oxc_index::IndexVec;
use rustc_hash::FxHashMap;

use super::{Model, ShadowState};
use crate::traces::replay::value::JvmValue;
use crate::traces::trace::{CollectionEdit, ObjectId, ObjectKind, Symbol};

/// The most capable unrecorded code that has an object.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum EscapeLevel {
    #[default]
    Nobody,
    /// It can change arrays and collections, but cannot look into the project's objects.
    Jdk,
    /// Reflection, and any library that may use it. It can read and write fields too.
    Reflection,
    /// The project's own code. It also has what lambdas and inner objects captured.
    Project,
}

#[derive(Clone, Copy, Default)]
struct Exposure {
    /// Whether the replay has come across the object, and so knows who else has it.
    is_met: bool,
    itself: EscapeLevel,
    /// A copy of a list exposes the elements, but not the list.
    contents: EscapeLevel,
}

/// How an array or a library's object is tied to another object.
#[derive(Clone, Copy, PartialEq)]
enum Tie {
    Holds(ObjectId),
    /// They may hold the same things, as a list and its copy, stream or iterator do.
    SharesWith(ObjectId),
}

#[derive(Default)]
pub struct ReachGraph {
    exposures: IndexVec<ObjectId, Exposure>,
    ties: FxHashMap<ObjectId, Vec<Tie>>,
    /// By class, what its static fields have held that has not escaped through them yet.
    in_statics: FxHashMap<Symbol, Vec<ObjectId>>,
    /// How many of the first objects have escaped all together.
    given_up: usize,
}

impl ReachGraph {
    fn exposure(&mut self, id: ObjectId) -> &mut Exposure {
        if self.exposures.len() <= id.index() {
            self.exposures.resize(id.index() + 1, Exposure::default());
        }
        &mut self.exposures[id]
    }
}

impl ShadowState<'_> {
    /// The object, if it has anything that could change. An enum constant has fields.
    fn changeable(&self, val: JvmValue) -> Option<ObjectId> {
        self.heap.mutable(val).or(val.object().filter(|_| self.heap.kind(val) == ObjectKind::Enum))
    }

    pub(super) fn reach_of(&self, val: JvmValue) -> EscapeLevel {
        let exposure = val.object().and_then(|id| self.reach.exposures.get(id));
        exposure.map_or(EscapeLevel::Nobody, |it| it.itself)
    }

    /// Whether this is the first time that the replay comes across an object.
    pub fn meet(&mut self, val: JvmValue) -> bool {
        let Some(id) = self.changeable(val) else { return false };
        let is_new = !std::mem::replace(&mut self.reach.exposure(id).is_met, true);
        if is_new && self.is_foreign(val) {
            self.escape(val, EscapeLevel::Reflection);
        }
        is_new
    }

    /// An object that is new to the replay has come from unrecorded code, which may have kept it.
    pub fn receive(&mut self, val: JvmValue, from: EscapeLevel) {
        if self.meet(val) {
            self.escape(val, from);
        }
    }

    /// An array or a library's object has handed out an element.
    pub fn take_out(&mut self, container: JvmValue, element: JvmValue) {
        if self.meet(element) {
            self.hold(container, element);
            self.share(container, element);
        }
    }

    pub fn hold(&mut self, container: JvmValue, element: JvmValue) {
        if let Some((container, element)) =
            self.heap.mutable(container).zip(self.changeable(element))
        {
            self.tie(container, Tie::Holds(element));
        }
    }

    pub(super) fn share(&mut self, one: JvmValue, other: JvmValue) {
        if let Some((one, other)) = self.heap.mutable(one).zip(self.heap.mutable(other))
            && one != other
        {
            self.tie(one, Tie::SharesWith(other));
            self.tie(other, Tie::SharesWith(one));
        }
    }

    fn tie(&mut self, from: ObjectId, tie: Tie) {
        let ties = self.reach.ties.entry(from).or_default();
        if ties.last() != Some(&tie) {
            ties.push(tie);
        }
        let reach = self.reach.exposure(from).contents;
        if reach > EscapeLevel::Nobody {
            self.spread(tie, reach);
        }
    }

    /// A value has been stored in a field that the project declares.
    pub fn put_in_field(&mut self, owner: JvmValue, val: JvmValue) {
        let reach = self.reach_of(owner);
        if reach >= EscapeLevel::Reflection {
            self.escape(val, reach);
        }
    }

    pub fn put_in_static(&mut self, class: Symbol, val: JvmValue) {
        if let Some(id) = self.changeable(val) {
            self.reach.in_statics.entry(class).or_default().push(id);
        }
    }

    pub fn escape(&mut self, val: JvmValue, reach: EscapeLevel) {
        if let Some(id) = self.changeable(val) {
            self.spread(Tie::Holds(id), reach);
        }
    }

    pub(super) fn escape_statics_of(&mut self, class: Symbol) {
        for id in self.reach.in_statics.remove(&class).unwrap_or_default() {
            self.spread(Tie::Holds(id), EscapeLevel::Reflection);
        }
    }

    /// A test framework has made an instance of a test, and touches only its annotated fields.
    pub fn escape_annotated_fields(&mut self, class: &str, test: JvmValue) {
        for name in self.program.annotated_fields(class) {
            let field = self.journal.symbols.find(&name).zip(test.object());
            if let Some(held) = field.and_then(|(field, id)| self.heap.parts(id).field(field)) {
                self.escape(held.val, EscapeLevel::Reflection);
            }
        }
    }

    /// Code of the project's has run unrecorded. It had these values, and all static fields.
    pub fn ran_unrecorded(&mut self, given: impl IntoIterator<Item = JvmValue>) {
        let in_statics = std::mem::take(&mut self.reach.in_statics).into_values().flatten();
        for val in in_statics.map(JvmValue::Object).chain(given) {
            self.escape(val, EscapeLevel::Project);
        }
        self.journal.unseen_code_ran(true);
    }

    /// The same, where it is not known what the code had.
    pub fn give_up_all(&mut self) {
        let (first, end) = (self.reach.given_up, self.heap.object_count());
        self.reach.given_up = end;
        self.ran_unrecorded((first..end).map(|index| JvmValue::Object(ObjectId::new(index))));
    }

    fn spread(&mut self, first: Tie, reach: EscapeLevel) {
        let mut pending = vec![first];
        while let Some(tie) = pending.pop() {
            self.journal.charge(1);
            let (Tie::Holds(id) | Tie::SharesWith(id)) = tie;
            if tie == Tie::Holds(id) {
                let inside = self.expose(id, reach);
                pending.extend(
                    inside.into_iter().filter_map(|it| self.changeable(it)).map(Tie::Holds),
                );
            }
            let exposure = self.reach.exposure(id);
            if exposure.contents < reach {
                exposure.contents = reach;
                pending.extend(self.reach.ties.get(&id).into_iter().flatten());
            }
        }
    }

    /// Marks one object as escaped, and returns what the code can get from its fields.
    fn expose(&mut self, id: ObjectId, reach: EscapeLevel) -> Vec<JvmValue> {
        let parts = self.heap.parts(id);
        let captured = match &parts.model {
            Model::Function(function) if function.is_traced => Some(&function.captured),
            _ => None,
        };
        // All that a library can do with the project's lambda is to call it, and that is recorded.
        if self.reach.exposure(id).itself >= reach
            || captured.is_some() && reach < EscapeLevel::Project
        {
            return Vec::new();
        }
        self.reach.exposure(id).itself = reach;
        let mut inside: Vec<JvmValue> = captured.into_iter().flatten().map(|it| it.val).collect();
        if reach >= EscapeLevel::Reflection {
            for &(field, held) in &parts.fields {
                let name = &self.journal.symbols[field];
                if reach == EscapeLevel::Project
                    || !(name.contains(".this$") || name.contains(".val$"))
                {
                    inside.push(held.val);
                }
            }
        }
        if reach >= EscapeLevel::Reflection || self.heap.object(id).kind == ObjectKind::Array {
            self.journal.escaped(id);
        }
        if let Some(&collection) = self.followed.get(&id) {
            self.journal.edited(collection, CollectionEdit::Lost);
        }
        inside
    }
}
