//! Logs what library calls do to collections and arrays, for a debugger to show.
//!
//! The summaries may be lenient, since they only say what a value depends on. This must be exact,
//! so whatever is not listed as harmless makes the contents unknown.

use rustc_hash::FxHashMap;

use super::{Model, PendingCall, ShadowState};
use crate::replay::value::{JvmValue, ShadowValue};
use crate::trace::{CollectionEdit, CollectionItem, ListPosition, ObjectId, ObjectKind, Value};

/// Classes of `java.util` that neither reorder nor evict a list's items, nor evict a table's.
const FOLLOWED: &str = "ArrayList LinkedList Vector Stack ArrayDeque HashMap LinkedHashMap TreeMap Hashtable \
    HashSet LinkedHashSet TreeSet concurrent.ConcurrentHashMap concurrent.CopyOnWriteArrayList";
/// Methods that leave their receiver as it is.
const QUERIES: &str = "get getOrDefault getFirst getLast getKey getValue peek peekFirst peekLast element elementAt \
    first last firstKey lastKey floorKey ceilingKey lowerKey higherKey floor ceiling lower higher firstEntry lastEntry \
    floorEntry ceilingEntry isEmpty empty size contains containsAll containsKey containsValue indexOf lastIndexOf \
    equals hashCode toString toArray clone getClass stream forEach hasNext hasPrevious ensureCapacity trimToSize";
/// Methods whose result can change their receiver.
const VIEWS: &str = "iterator listIterator descendingIterator keySet values entrySet subList";
/// Methods that leave their arguments as they are, and keep no way to change them.
const READERS: &str = "add addAll addFirst addLast offer push put putAll putIfAbsent set contains containsAll containsKey \
    get getOrDefault remove removeAll retainAll equals deepEquals hash hashCode toString deepToString valueOf copyValueOf \
    append insert print println printf format join requireNonNull isNull nonNull of ofNullable copyOf copyOfRange \
    singletonList stream binarySearch min max frequency getLength write update encode encodeToString decode";

/// For each collection that is followed and each view of one, the collection.
pub type Followed = FxHashMap<ObjectId, ObjectId>;

fn lists(words: &str, word: &str) -> bool {
    words.split(' ').any(|it| it == word)
}

/// Whether a call may write the fields of its arguments, as reflection does.
fn sets_fields(call: &PendingCall<'_>) -> bool {
    let (owner, name) = (call.member.owner, call.member.name);
    let is_handle = ["/reflect/Field", "FieldUpdater", "/VarHandle", "/Unsafe"]
        .iter()
        .any(|it| owner.ends_with(it));
    is_handle && (!name.starts_with("get") || name.starts_with("getAnd"))
        || lists(
            "setField writeField writeDeclaredField setInternalState openMocks initMocks copyProperties",
            name,
        )
}

impl<'p> ShadowState<'p> {
    pub(super) fn log_edits(&mut self, call: &PendingCall<'p>, result: JvmValue) {
        self.log_escapes(call, result);
        let Some(receiver) = call.receiver().object() else {
            self.log_factory(call, result);
            return;
        };
        if call.is_constructor() {
            return self.log_construction(receiver, call);
        }
        let Some(&id) = self.followed.get(&receiver) else { return };
        let name = call.member.name;
        let is_entry = matches!(name, "next" | "previous");
        if lists(VIEWS, name) || is_entry && self.heap.kind(result) == ObjectKind::Entry {
            self.followed.extend(result.object().map(|view| (view, id)));
        } else if let Some(edit) = self.edit_of(call, result).filter(|_| receiver == id) {
            edit.inspect(|&edit| self.journal.edited(id, edit));
        } else if !is_entry && !lists(QUERIES, name) {
            self.journal.edited(id, CollectionEdit::Lost);
            self.followed.remove(&receiver);
        }
    }

    /// A call that sorts or filters is under way while its callbacks run.
    pub(super) fn log_rearranging(&mut self, call: &PendingCall<'p>) {
        if matches!(call.member.name, "sort" | "removeIf" | "replaceAll")
            && let Some(&id) =
                call.argument_or_receiver().object().and_then(|it| self.followed.get(&it))
        {
            self.journal.edited(id, CollectionEdit::Lost);
        }
    }

    fn log_escapes(&mut self, call: &PendingCall<'p>, result: JvmValue) {
        for (position, argument) in call.parameters().iter().enumerate() {
            let Some(object) = argument.object() else { continue };
            let (is_array, followed) = (
                self.heap.object(object).kind == ObjectKind::Array,
                self.followed.get(&object).copied(),
            );
            if sets_fields(call) {
                self.journal.library_wrote(object);
            }
            if (is_array || followed.is_some()) && !self.only_reads(call, position, result) {
                match followed {
                    Some(id) => self.journal.edited(id, CollectionEdit::Lost),
                    None => self.journal.library_wrote(object),
                }
            }
        }
    }

    fn only_reads(&self, call: &PendingCall<'p>, position: usize, result: JvmValue) -> bool {
        let (owner, name) = (call.member.owner, call.member.name);
        match (self.heap.model(result), name) {
            (Model::Function(function), _) if call.site.is_some() => function.is_traced,
            _ if call.site.is_some() => true,
            (_, "<init>") => {
                owner == "java/lang/String"
                    || self.heap.kind(call.receiver().val) != ObjectKind::Plain
            }
            (_, "arraycopy") => position == 0,
            (_, "addAll") if owner == "java/util/Collections" => position > 0,
            _ if owner.ends_with("Buffer") && name == "get"
                || owner.starts_with("java/lang/reflect/") && name == "set" =>
            {
                false
            }
            _ => {
                owner.starts_with("java/")
                    && (lists(READERS, name) || name.starts_with("unmodifiable"))
            }
        }
    }

    fn log_construction(&mut self, id: ObjectId, call: &PendingCall<'p>) {
        let class = self.heap.class_name(JvmValue::Object(id), &self.journal.symbols);
        if !class.strip_prefix("java.util.").is_some_and(|it| lists(FOLLOWED, it)) {
            return;
        }
        let original = match (call.parameters(), &call.signature.parameters[..]) {
            (_, [] | ["I"] | ["I", "F"]) => None,
            ([original], ["Ljava/util/Collection;" | "Ljava/util/Map;"]) => original.object(),
            // A comparator may take two keys for one.
            _ => return,
        };
        self.follow(id);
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
            ("of" | "asList", [array]) if call.member.descriptor.starts_with("([") => {
                self.varargs(array.object()?)?
            }
            ("of", values) if call.member.owner != "java/util/EnumSet" => values.to_vec(),
            (_, values) if name.starts_with("singleton") || name.starts_with("empty") => {
                values.to_vec()
            }
            _ => return None,
        };
        self.follow(id);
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

    /// The elements of an array that no variable holds, so that nothing else can change it.
    fn varargs(&self, array: ObjectId) -> Option<Vec<ShadowValue>> {
        let (object, elements) = (self.heap.object(array), &self.heap.parts(array).elements);
        (object.variable.is_none() && elements.len() == object.detail)
            .then(|| elements.values().copied().collect())
    }

    fn follow(&mut self, id: ObjectId) {
        self.followed.insert(id, id);
        self.journal.edited(id, CollectionEdit::Made);
    }

    fn item(&self, key: Option<ShadowValue>, value: ShadowValue) -> CollectionItem {
        let key = key.map_or(Value::Unknown, |key| self.heap.value(key.val));
        CollectionItem { key, value: self.heap.value(value.val), node: value.node }
    }

    /// `None` for a call that is not known here, and `Some(None)` for one that changed nothing.
    fn edit_of(&self, call: &PendingCall<'p>, result: JvmValue) -> Option<Option<CollectionEdit>> {
        let kind = self.heap.kind(call.receiver().val);
        Some(Some(match (call.member.name, call.parameters()) {
            ("size", []) => CollectionEdit::HasSize(result.index()? as u32),
            ("clear", []) => CollectionEdit::Clear,
            ("addAll" | "putAll", [other]) => CollectionEdit::AddAll(other.object()?),
            _ if matches!(kind, ObjectKind::Set | ObjectKind::Map) => {
                return self.table_edit(call, result);
            }
            _ => return self.list_edit(call, result),
        }))
    }

    fn list_edit(
        &self,
        call: &PendingCall<'p>,
        result: JvmValue,
    ) -> Option<Option<CollectionEdit>> {
        use CollectionEdit::{Insert, Remove, RemoveEqual, Replace};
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
            // A null that was an item shows at the next look at the size.
            ("poll" | "pollFirst" | "pollLast", []) if result == JvmValue::Null => {
                return Some(None);
            }
            ("pop", []) => Remove(top),
            ("poll" | "pollFirst" | "remove" | "removeFirst", []) => Remove(At(0)),
            ("pollLast" | "removeLast", []) => Remove(Last),
            ("remove", &[at]) if call.takes_index() => Remove(At(index(at)?)),
            ("remove", [_]) if result == JvmValue::Int(0) => return Some(None),
            ("remove", &[old]) if call.callbacks.is_empty() => {
                RemoveEqual(self.heap.value(old.val))
            }
            _ => return None,
        }))
    }

    fn table_edit(
        &self,
        call: &PendingCall<'p>,
        result: JvmValue,
    ) -> Option<Option<CollectionEdit>> {
        use CollectionEdit::{Put, RemoveKey};
        let (&key, rest) = call.parameters().split_first()?;
        let (is_absent, key_value) =
            (matches!(result, JvmValue::Null | JvmValue::Int(0)), self.heap.value(key.val));
        let computed =
            ShadowValue { val: result, node: call.callbacks.last().and_then(|it| it.result.node) };
        Some(Some(match (call.member.name, rest) {
            ("add", []) if is_absent => return Some(None),
            ("add", []) => Put(self.item(Some(key), key), Some(false)),
            ("putIfAbsent", [_]) if !is_absent => return Some(None),
            ("put" | "putIfAbsent", &[value]) => Put(self.item(Some(key), value), Some(!is_absent)),
            ("remove", []) => RemoveKey(key_value, !is_absent),
            ("merge" | "compute" | "computeIfAbsent" | "computeIfPresent", _) if !is_absent => {
                Put(self.item(Some(key), computed), None)
            }
            _ => return None,
        }))
    }
}
