//! Static methods of the JDK that make, copy or rearrange collections and arrays.

use super::LibraryCall;
use crate::traces::microbat::infer::heap::{
    Array, Collection, InferredEntry, InferredKind, InferredObject, Order, Shape, Tracked,
};
use crate::traces::microbat::infer::interpreter::{Interpreter, SourceFrame};
use crate::traces::trace::known::Known;

/// Longer ranges are filled and copied as a whole.
const MAX_COPIED: usize = 1000;

impl Interpreter<'_> {
    /// `class` is empty for a method that was imported by name.
    pub fn static_call(
        &mut self,
        frame: &mut SourceFrame,
        class: &str,
        invocation: &LibraryCall,
    ) -> Option<Tracked> {
        let LibraryCall { name, arguments, .. } = *invocation;
        let knowns: Vec<Known> = arguments.iter().map(|argument| argument.known).collect();
        if let Some(known) = self.known_static(class, name, &knowns) {
            return Some(Tracked {
                node: self.merge(arguments.iter().map(|argument| argument.node)),
                known,
            });
        }
        match (class, name, arguments) {
            ("Objects" | "", "requireNonNull", [value, ..]) => Some(*value),
            ("Collections" | "", _, [wrapped])
                if name.starts_with("unmodifiable") || name.starts_with("synchronized") =>
            {
                Some(*wrapped)
            }
            ("Arrays" | "", "asList", _)
            | ("List", "of", _)
            | ("Collections" | "", "singletonList" | "emptyList", _) => {
                Some(self.collection_of(Shape::List, arguments))
            }
            ("Set", "of", _) | ("Collections" | "", "singleton" | "emptySet", _) => {
                Some(self.collection_of(Shape::Set, arguments))
            }
            ("Map", "of", _) | ("Collections" | "", "singletonMap" | "emptyMap", _) => {
                Some(self.collection_of(Shape::Map, arguments))
            }
            ("Collections", "addAll", [target, items @ ..]) => {
                let items = self.collection_of(Shape::List, items);
                self.collection_call(
                    *target,
                    &LibraryCall { name, arguments: &[items], starts_with_literal: false },
                )
            }
            ("Arrays", "copyOf", &[source, length]) => self.copy_of(source, length),
            ("Arrays", "fill", &[array, value]) => {
                let value = self.also(value, [self.control]);
                let array = self.as_array(array.object()?);
                (array.elements, array.rest) = (
                    Default::default(),
                    Tracked { known: value.known.convert(array.element), ..value },
                );
                Some(Tracked::default())
            }
            ("System", "arraycopy", &[source, from, target, to, count]) => {
                if self.copy_range(source, target, [from, to, count]).is_none() {
                    let seen = self.merge_contents(arguments);
                    self.blur(target.object()?, seen);
                }
                Some(Tracked::default())
            }
            (_, "values" | "valueOf", _) => self.enum_method(frame, class, arguments),
            _ => None,
        }
    }

    fn collection_of(&mut self, shape: Shape, items: &[Tracked]) -> Tracked {
        let spread = match items {
            [lone] => {
                lone.object().filter(|&id| matches!(self.heap[id].kind, InferredKind::Array(_)))
            }
            _ => None,
        };
        let (entries, is_exact) = match (spread, shape) {
            (Some(array), _) => self.entries_of(array),
            (None, Shape::Map) => (
                items
                    .chunks_exact(2)
                    .map(|pair| InferredEntry { key: pair[0], value: pair[1] })
                    .collect(),
                true,
            ),
            (None, _) => (
                items
                    .iter()
                    .map(|&key| InferredEntry { key, ..InferredEntry::default() })
                    .collect(),
                true,
            ),
        };
        let order = if shape == Shape::List { Order::Known } else { Order::Hashed };
        let state = if is_exact { None } else { self.merge_contents(items) };
        self.allocate(InferredObject {
            kind: InferredKind::Collection(Collection { shape, order, entries, is_exact }),
            state,
            ..InferredObject::default()
        })
    }

    fn copy_of(&mut self, source: Tracked, length: Tracked) -> Option<Tracked> {
        let mut array: Array = self.as_array(source.object()?).clone();
        array.length = length.known.as_index();
        array.elements.retain(|&index, _| array.length.is_none_or(|length| index < length));
        if array.rest.node.is_none() {
            array.rest.known = Known::default_of(array.element);
        }
        let copy = self.allocate(InferredObject {
            kind: InferredKind::Array(array),
            state: length.node,
            ..InferredObject::default()
        });
        Some(self.also(copy, [source.node]))
    }

    fn copy_range(&mut self, source: Tracked, target: Tracked, bounds: [Tracked; 3]) -> Option<()> {
        let [from, to, count] = bounds.map(|bound| bound.known.as_index());
        let (from, to, count) = (from?, to?, count.filter(|&count| count <= MAX_COPIED)?);
        let how =
            self.merge(bounds.iter().map(|bound| bound.node).chain([source.node, self.control]));
        let array = self.as_array(source.object()?);
        let copied: Vec<_> = (from..from + count)
            .map(|index| *array.elements.get(&index).unwrap_or(&array.rest))
            .collect();
        for (index, value) in (to..).zip(copied) {
            let value = self.also(value, [how]);
            self.as_array(target.object()?).elements.insert(index, value);
        }
        Some(())
    }

    /// The methods that the compiler adds to an enum.
    fn enum_method(
        &mut self,
        frame: &SourceFrame,
        class: &str,
        arguments: &[Tracked],
    ) -> Option<Tracked> {
        let name = self.program.symbols.find(class)?;
        let class = self
            .program
            .class_named(frame.method.class, name)
            .filter(|&class| self.program.classes[class].is_enum)?;
        self.initialise(class);
        let fields =
            self.program.classes[class].fields.iter().filter(|field| field.is_enum_constant);
        let mut constants =
            fields.filter_map(|field| Some((field.name, *self.statics.get(&(class, field.name))?)));
        match arguments {
            [wanted] => {
                let (_, constant) =
                    constants.find(|&(name, _)| wanted.known == Known::String(name))?;
                Some(self.also(constant, [wanted.node]))
            }
            _ => {
                let constants: Vec<_> = constants.map(|(_, constant)| constant).collect();
                Some(self.array_of(&constants, None, Tracked::default()))
            }
        }
    }
}
