//! Logs what library calls do to collections, for a debugger to show.
//!
//! The summaries may be lenient, since they only say what a value depends on. This must be exact,
//! so whatever is not listed as harmless makes the contents unknown. So does an escape.

use rustc_hash::FxHashMap;

use super::{PendingCall, ShadowState};
use crate::lang::frameworks::conduct::{is_query, is_view};
use crate::traces::replay::value::{JvmValue, ShadowValue};
use crate::traces::trace::{
    CollectionEdit, CollectionItem, ItemOrder, ListPosition, ObjectId, ObjectKind, Value,
};

/// For each collection that is followed and each view of one, the collection.
pub type Followed = FxHashMap<ObjectId, ObjectId>;

/// `None` unless a class is known neither to move nor to drop its items by itself.
fn order_of(class: &str) -> Option<ItemOrder> {
    Some(match class.strip_prefix("java.util.")? {
        "ArrayList" | "LinkedList" | "Vector" | "Stack" | "ArrayDeque" => ItemOrder::Kept,
        "LinkedHashMap" | "LinkedHashSet" | "concurrent.CopyOnWriteArrayList" => ItemOrder::Kept,
        "TreeMap" | "TreeSet" => ItemOrder::Sorted,
        "HashMap" | "HashSet" | "Hashtable" | "concurrent.ConcurrentHashMap" => ItemOrder::Any,
        _ => return None,
    })
}

impl<'p> ShadowState<'p> {
    pub(super) fn log_edits(&mut self, call: &PendingCall<'p>, result: ShadowValue) {
        let Some(receiver) = call.receiver().object() else {
            self.log_factory(call, result.val);
            return;
        };
        if call.is_constructor() {
            return self.log_construction(receiver, call);
        }
        let Some(&id) = self.followed.get(&receiver) else { return };
        let name = call.member.name;
        if is_view(name) {
            self.followed.extend(result.object().map(|view| (view, id)));
        } else if receiver == id
            && let Some(edit) = self.edit_of(call, result)
        {
            edit.inspect(|&edit| self.journal.edited(id, edit));
        } else if !is_query(name) {
            self.journal.edited(id, CollectionEdit::Lost);
            self.followed.remove(&receiver);
        }
    }

    /// A call has thrown, or is calling back. If it changes many items, it may have changed some.
    pub(super) fn log_unfinished(&mut self, call: &PendingCall<'p>) {
        let name = call.member.name;
        if (name.ends_with("All") || matches!(name, "sort" | "removeIf"))
            && !is_query(name)
            && let Some(id) = call.receiver().object().and_then(|it| self.followed.remove(&it))
        {
            self.journal.edited(id, CollectionEdit::Lost);
        }
    }

    fn log_construction(&mut self, id: ObjectId, call: &PendingCall<'p>) {
        let class = self.heap.class_name(JvmValue::Object(id), &self.journal.symbols);
        let class = class.replace('.', "/");
        let ancestor = self.program.plain_ancestor(&class).map(|it| it.replace('/', "."));
        let Some(order) = ancestor.and_then(|it| order_of(&it)) else { return };
        let original = match (call.parameters(), &call.signature.parameters[..]) {
            (_, [] | ["I"] | ["I", "F"]) => None,
            ([original], ["Ljava/util/Collection;" | "Ljava/util/Map;"]) => original.object(),
            // A comparator may take two keys for one.
            _ => return,
        };
        self.follow(id, order);
        original.inspect(|&it| self.journal.edited(id, CollectionEdit::AddAll(it)));
    }

    fn log_factory(&mut self, call: &PendingCall<'p>, result: JvmValue) -> Option<()> {
        let (id, name) = (
            result.object().filter(|_| call.member.owner.starts_with("java/util/"))?,
            call.member.name,
        );
        let kind = self.heap.kind(result);
        if !matches!(
            kind,
            ObjectKind::List | ObjectKind::Set | ObjectKind::Map | ObjectKind::Collection
        ) || self.followed.contains_key(&id)
        {
            return None;
        }
        let values = match (name, call.parameters()) {
            (_, [whole]) if name.starts_with("unmodifiable") => {
                let whole = whole.object().filter(|it| self.followed.get(it) == Some(it))?;
                self.journal.edited(id, CollectionEdit::ViewOf(whole));
                return None;
            }
            ("of" | "asList", [_]) if call.member.descriptor.starts_with("([") => {
                self.heap.parts(self.literal_array(call)?).elements.values().copied().collect()
            }
            ("of", values) if call.member.owner != "java/util/EnumSet" => values.to_vec(),
            (_, values) if name.starts_with("singleton") || name.starts_with("empty") => {
                values.to_vec()
            }
            _ => return None,
        };
        self.follow(id, if kind == ObjectKind::List { ItemOrder::Kept } else { ItemOrder::Any });
        for part in values.chunks_exact(if kind == ObjectKind::Map { 2 } else { 1 }) {
            let edit = match kind {
                ObjectKind::List => {
                    CollectionEdit::Insert(ListPosition::Last, self.item(None, part[0]))
                }
                _ => {
                    CollectionEdit::Put(self.item(Some(part[0]), part[part.len() - 1]), Some(false))
                }
            };
            self.journal.edited(id, edit);
        }
        Some(())
    }

    /// The last argument, if it is an array that is spelled out in the call and that nothing else has.
    pub(super) fn literal_array(&self, call: &PendingCall<'p>) -> Option<ObjectId> {
        let array = call.parameters().last()?.object()?;
        let (object, elements) = (self.heap.object(array), &self.heap.parts(array).elements);
        (call.follows_new_array && object.variable.is_none() && elements.len() == object.detail)
            .then_some(array)
    }

    fn follow(&mut self, id: ObjectId, order: ItemOrder) {
        self.followed.insert(id, id);
        self.journal.edited(id, CollectionEdit::Made(order));
    }

    fn item(&self, key: Option<ShadowValue>, value: ShadowValue) -> CollectionItem {
        let class = |it: ShadowValue| self.heap.object(it.object()?).class;
        CollectionItem {
            key: key.map_or(Value::Unknown, |key| self.heap.value(key.val)),
            key_class: key.and_then(class),
            value: self.heap.value(value.val),
            class: class(value),
            node: value.node,
        }
    }

    /// Whether the trace can tell which values equal this one, if it calls no traced `equals`.
    fn has_plain_equality(&self, val: JvmValue) -> bool {
        let class = self.heap.class_name(val, &self.journal.symbols).replace('.', "/");
        self.heap.mutable(val).is_none()
            || self.heap.kind(val) == ObjectKind::Array
            || self.program.library_ancestor(&class) == "java/lang/Object"
    }

    /// `None` for a call that is not known here, and `Some(None)` for one that changed nothing.
    fn edit_of(
        &self,
        call: &PendingCall<'p>,
        result: ShadowValue,
    ) -> Option<Option<CollectionEdit>> {
        let kind = self.heap.kind(call.receiver().val);
        Some(Some(match (call.member.name, call.parameters()) {
            ("size", []) => CollectionEdit::HasSize(result.val.index()? as u32),
            ("clear", []) => CollectionEdit::Clear,
            ("addAll" | "putAll", [other]) => CollectionEdit::AddAll(other.object()?),
            _ if matches!(kind, ObjectKind::Set | ObjectKind::Map) => {
                return self.table_edit(call, result);
            }
            _ => return self.list_edit(call, result.val),
        }))
    }

    fn list_edit(
        &self,
        call: &PendingCall<'p>,
        result: JvmValue,
    ) -> Option<Option<CollectionEdit>> {
        use CollectionEdit::{Insert, Poll, Remove, RemoveEqual, Replace};
        use ListPosition::{At, Last};
        let is_stack =
            self.heap.class_name(call.receiver().val, &self.journal.symbols) == "java.util.Stack";
        let top = if is_stack { Last } else { At(0) };
        let index = |it: ShadowValue| it.val.index().map(|it| it as u32);
        Some(Some(match (call.member.name, call.parameters()) {
            ("add" | "addLast" | "addElement" | "offer" | "offerLast", &[new]) => {
                Insert(Last, self.item(None, new))
            }
            ("addFirst" | "offerFirst", &[new]) => Insert(At(0), self.item(None, new)),
            ("push", &[new]) => Insert(top, self.item(None, new)),
            ("add", &[at, new]) => Insert(At(index(at)?), self.item(None, new)),
            ("set", &[at, new]) => Replace(index(at)?, self.item(None, new)),
            ("poll" | "pollFirst", []) => Poll(At(0)),
            ("pollLast", []) => Poll(Last),
            ("pop", []) => Remove(top),
            ("remove" | "removeFirst", []) => Remove(At(0)),
            ("removeLast", []) => Remove(Last),
            ("remove", &[at]) if call.takes_index() => Remove(At(index(at)?)),
            ("remove", [_]) if result == JvmValue::Int(0) => return Some(None),
            ("remove", &[old]) if call.callbacks.is_empty() && self.has_plain_equality(old.val) => {
                RemoveEqual(self.item(None, old))
            }
            _ => return None,
        }))
    }

    fn table_edit(
        &self,
        call: &PendingCall<'p>,
        result: ShadowValue,
    ) -> Option<Option<CollectionEdit>> {
        use CollectionEdit::{Put, RemoveKey};
        let (&key, rest) = call.parameters().split_first()?;
        let is_absent = matches!(result.val, JvmValue::Null | JvmValue::Int(0));
        Some(Some(match (call.member.name, rest) {
            ("add", []) if is_absent => return Some(None),
            ("add", []) => Put(self.item(Some(key), key), Some(false)),
            ("putIfAbsent", [_]) if !is_absent => return Some(None),
            ("put" | "putIfAbsent", &[value]) => Put(self.item(Some(key), value), Some(!is_absent)),
            ("remove", []) => RemoveKey(self.item(Some(key), key), !is_absent),
            ("merge" | "compute" | "computeIfAbsent" | "computeIfPresent", _) if !is_absent => {
                Put(self.item(Some(key), result), None)
            }
            _ => return None,
        }))
    }
}
